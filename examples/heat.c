// Steady heat flow in a square plate with one hot edge, by Jacobi iteration.
// Usage: heat [POINTS-PER-SIDE [TOLERANCE]]
//
// flags: -fopenacc
// arguments: 40 0.01
// check: ^796 steps, centre 20\.8888\d+ degrees
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Averages each inner point's neighbours, and returns the largest change.
static double relax(int n, const double *from, double *to) {
  double change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change) present(from[0 : n * n], to[0 : n * n])
  for (int row = 1; row < n - 1; row++)
    for (int column = 1; column < n - 1; column++) {
      int at = row * n + column;
      to[at] = 0.25 * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
      change = fmax(change, fabs(to[at] - from[at]));
    }
  return change;
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 512;
  double tolerance = argc > 2 ? atof(argv[2]) : 0.003;
  if (n < 3 || n > 40000 || !(tolerance > 0)) {
    fprintf(stderr, "usage: heat [POINTS-PER-SIDE [TOLERANCE]]\n");
    return 1;
  }
  double *plate = calloc((size_t)n * n, sizeof *plate), *next = calloc((size_t)n * n, sizeof *next);
  if (!plate || !next) {
    perror("heat");
    return 1;
  }
  for (int column = 0; column < n; column++)
    plate[column] = next[column] = 100;

  int steps = 0;
  double start = seconds();
#pragma acc data copy(plate[0 : n * n]) copyin(next[0 : n * n])
  for (double change = INFINITY; change > tolerance; steps += 2) {
    relax(n, plate, next);
    change = relax(n, next, plate);
  }
  double elapsed = seconds() - start;

  printf("%d steps, centre %.6f degrees, %.3f s\n", steps, plate[n / 2 * n + n / 2], elapsed);
  free(plate);
  free(next);
  return 0;
}
