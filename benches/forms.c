// flags: -O2 -fopenmp
// OpenMP's less plain loops, and reductions over tasks.
#include "bench.h"

static double triangle(const double *x, int n) {
  double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum += x[i] * x[j];
  return sum;
}

static double tiled(double *to, const double *from, int n) {
#pragma omp parallel for
#pragma omp tile sizes(32, 32)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
  return to[n + 2];
}

static double prefix(double *to, const double *from, int n) {
  double sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < n; i++) {
    sum += from[i];
#pragma omp scan inclusive(sum)
    to[i] = sum;
  }
  return to[n / 2] + sum;
}

static double wavefront(double *grid, int n) {
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      grid[i * n + j] = (grid[(i - 1) * n + j] + grid[i * n + j - 1]) / 2;
#pragma omp ordered depend(source)
    }
  return grid[n * n - 1];
}

static double taskloop(double *y, const double *x, int n, int rounds) {
  double sum = 0;
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < rounds; round++) {
#pragma omp taskloop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += y[i] = x[i] * round;
  }
  return sum;
}

static double task_reduction(const double *x, int n) {
  double sum = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma omp task in_reduction(+ : sum)
    sum += x[i];
  }
  return sum;
}

int main(void) {
  enum { SIDE = 2000 };
  double *x = random_array(SIDE * SIDE), *y = random_array(SIDE * SIDE);
  MEASURE(triangle, x, 4 * SIDE);
  MEASURE(tiled, y, x, SIDE);
  // Clang keeps a value for each iteration on the stack.
  MEASURE(prefix, y, x, SIDE * SIDE / 8);
  MEASURE(wavefront, y, SIDE / 2);
  MEASURE(taskloop, y, x, 20000, 1000);
  MEASURE(task_reduction, x, 300000);
}
