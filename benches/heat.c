// flags: -O3 -march=native -fopenacc
// Jacobi iteration with a convergence test, in the ways that people write it.
#include "bench.h"

enum { SIDE = 512, STEPS = 600 };

static void heat_one_edge(int n, double *plate, double *next) {
  for (int at = 0; at < n * n; at++)
    plate[at] = next[at] = at < n ? 100 : 1;
}

static double collapsed_fmax(int n, double *from, double *to) {
  double change = 0;
  heat_one_edge(n, from, to);
#pragma acc data copy(from[0 : n * n], to[0 : n * n])
  for (int step = 0; step < STEPS; step++) {
    change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change) present(from[0 : n * n], to[0 : n * n])
    for (int row = 1; row < n - 1; row++)
      for (int column = 1; column < n - 1; column++) {
        int at = row * n + column;
        to[at] = 0.25 * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
        change = fmax(change, fabs(to[at] - from[at]));
      }
    double *swap = from;
    from = to, to = swap;
  }
  return change;
}

static double nested_if(int n, double from[n][n], double to[n][n]) {
  double change = 0;
  heat_one_edge(n, from[0], to[0]);
#pragma acc data copy(from[0 : n], to[0 : n])
  for (int step = 0; step < STEPS; step++) {
    change = 0;
#pragma acc parallel loop reduction(max : change)
    for (int row = 1; row < n - 1; row++) {
#pragma acc loop reduction(max : change)
      for (int column = 1; column < n - 1; column++) {
        to[row][column] =
            0.25 * (from[row - 1][column] + from[row][column - 1] + from[row][column + 1] + from[row + 1][column]);
        double moved = fabs(to[row][column] - from[row][column]);
        if (moved > change)
          change = moved;
      }
    }
#pragma acc parallel loop
    for (int row = 1; row < n - 1; row++)
#pragma acc loop
      for (int column = 1; column < n - 1; column++)
        from[row][column] = to[row][column];
  }
  return change;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : SIDE;
  void *plate = random_array((size_t)n * n), *next = random_array((size_t)n * n);
  MEASURE(collapsed_fmax, n, plate, next);
  MEASURE(nested_if, n, plate, next);
}
