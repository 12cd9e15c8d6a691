// flags: -fopenmp
// Declared variables and functions, mappers, target tasks, and the addresses of device memory.
#include "../check.h"
#include <omp.h>

#pragma omp begin declare target
int calls = 4;
static int counted(int x) { return calls++, x; }
#pragma omp end declare target
int linked, per_team;
static int negated(int x) { return -x; }
#pragma omp declare target link(linked)
#pragma omp declare target enter(negated) indirect
#pragma omp groupprivate(per_team)

typedef struct { int length, *values; } Vector;
#pragma omp declare mapper(Vector v) map(v, v.values[0:v.length])
#pragma omp declare mapper(input : Vector v) map(to : v, v.values[0:v.length])
typedef struct { Vector *parts; int count; } Bundle;
#pragma omp declare mapper(Bundle b) map(b, b.parts[0:b.count])

static void declared(void) {
  int (*function)(int) = negated, results[4];
#pragma omp target
  calls += 10, linked = counted(function(3));
#pragma omp target update from(calls)
  CHECK(calls == 15 && linked == -3);
#pragma omp target teams num_teams(4)
  {
    per_team = omp_get_team_num();
#pragma omp parallel num_threads(2)
#pragma omp masked
    results[omp_get_team_num()] = per_team;
  }
  for (int i = 0; i < 4; i++) CHECK(results[i] == i);
}

static void mappers(void) {
  Vector parts[] = {{2, (int[]){1, 2}}, {0, 0}, {3, (int[]){3, 4, 5}}}, out = {1, (int[]){0}};
  Bundle bundle = {parts, 3};
#pragma omp target map(mapper(input), tofrom : parts[2])
  out.values[0] = parts[2].values[2];
  CHECK(out.values[0] == 5);
#pragma omp target enter data map(to : bundle)
  parts[0].values[1] = 20;
#pragma omp target update to(parts[0:1])
#pragma omp target teams distribute
  for (int i = 0; i < bundle.count; i++)
    for (int j = 0; j < bundle.parts[i].length; j++) bundle.parts[i].values[j] *= 2;
#pragma omp target exit data map(from : bundle)
  CHECK(bundle.parts == parts && parts[0].values[1] == 40 && parts[2].values[2] == 10 && !parts[1].values);
}

static void tasks(void) {
  int cells[8] = {0}, *p = cells, limit = 2;
#pragma omp parallel
#pragma omp single
  {
#pragma omp target enter data map(to : cells) nowait depend(out : cells)
    for (int i = 0; i < 8; i++) {
#pragma omp target nowait depend(inout : cells) map(p[i:1])
      p[i] = i;
#pragma omp target update from(cells[i:1]) nowait depend(inout : cells)
    }
#pragma omp target exit data map(delete : cells) depend(inout : cells)
    for (int i = 0; i < 8; i++) CHECK(cells[i] == i);
  }
#pragma omp target thread_limit(limit) map(from : limit)
#pragma omp parallel num_threads(5)
#pragma omp masked
  limit = omp_get_num_threads();
  CHECK(limit == 1 || limit == 2);
}

static void iterators(int n) {
  int cells[10] = {0}, *p = cells, *rows[3] = {cells, cells + 4, cells + 8}, sum = 0;
#pragma omp target map(iterator(i = 3 : n : 2), from : p[i])
  p[3] = 3, p[5] = 5, p[7] = 7;
  CHECK(cells[3] == 3 && cells[4] == 0 && cells[7] == 7);
#pragma omp target map(iterator(i = 2 : -1 : -1), tofrom : rows[i][:2])
  for (int i = 0; i < 3; i++) rows[i][0] = rows[i][1] + 1;
  CHECK(cells[0] == 1 && cells[4] == 6 && cells[8] == 1 && rows[1] == cells + 4);
#pragma omp target data map(to : cells)
  {
#pragma omp target
    cells[1] = cells[2] = 9;
#pragma omp target update from(iterator(int *q = cells : cells + 2) : q[0])
  }
  CHECK(cells[1] == 9 && cells[2] == (omp_get_num_devices() ? 0 : 9));
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(+ : sum)
  for (int i = 0; i < n; i++)
#pragma omp target in_reduction(+ : sum) nowait
    sum += i;
  CHECK(sum == 28);
}

static void interop(void) {
  omp_interop_t object;
  int order = 0, code;
#pragma omp task depend(out : order) shared(order)
  order = 1;
#pragma omp interop init(prefer_type("cuda"), targetsync : object) depend(in : order)
  CHECK(order == 1);
  void *stream = omp_get_interop_ptr(object, omp_ipr_targetsync, &code);
  CHECK(object == omp_interop_none ? code == omp_irc_empty : stream && code == omp_irc_success);
#pragma omp interop use(object)
#pragma omp interop destroy(object)
  CHECK(object == omp_interop_none);
}

static void addresses(void) {
  int cells[4] = {0}, *p = cells, scalar = 1, device = omp_get_default_device();
#pragma omp target data map(cells, scalar) use_device_ptr(p) use_device_addr(scalar)
  {
    CHECK(p == omp_get_mapped_ptr(cells, device));
#pragma omp target is_device_ptr(p) has_device_addr(scalar)
    p[2] = scalar++;
  }
  CHECK(cells[2] == 1 && scalar == 2);
  int *seen;
#pragma omp target map(self : scalar) map(from : seen)
  seen = &scalar, scalar = 3;
  CHECK(seen == &scalar && scalar == 3);
}

int main(void) {
  declared();
  mappers();
  tasks();
  iterators(8);
  interop();
  addresses();
}
