// flags: -fopenmp
// A struct that has no mapper of its own uses the default mappers of its members.
#include "../check.h"

typedef struct { int length, *values; } Vector;
#pragma omp declare mapper(Vector v) map(v, v.values[0:v.length])
typedef struct { Vector position, speeds[2]; int steps; } State;
typedef struct { unsigned ready : 1; struct { State state; }; } Model;
#pragma omp declare mapper(Model m) map(m)

static int totals[2];
static const Vector constant = {2, totals};

static Vector vector(void) { return (Vector){2, calloc(2, sizeof(int))}; }

int main(void) {
  State state = {vector(), {vector(), vector()}, 5}, *states = &state;
#pragma omp target
  state.position.values[0] = state.speeds[1].values[1] = state.steps++;
  CHECK(state.position.values[0] == 5 && state.speeds[1].values[1] == 5 && state.steps == 6);
#pragma omp target enter data map(to : states[0:1])
  state.speeds[0].values[1] = 8;
#pragma omp target update to(state)
#pragma omp target
  states->speeds[0].values[1] *= 2;
#pragma omp target exit data map(from : state)
  CHECK(state.speeds[0].values[1] == 16);

  Model model = {0, {state}};
#pragma omp target map(model, constant)
  model.ready = 1, constant.values[1] = ++model.state.position.values[0];
  CHECK(model.ready && state.position.values[0] == 6 && totals[1] == 6);
}
