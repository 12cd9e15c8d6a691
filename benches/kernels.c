// flags: -O3 -march=native -fopenacc
// Plain loop nests under `acc kernels`, with no `restrict` and no hint of what is parallel.
#include "bench.h"

static double product(int n, const double *a, const double *b, double *c) {
#pragma acc kernels copyin(a[0 : n * n], b[0 : n * n]) copyout(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  return c[n * n / 3];
}

static double jacobi(int n, double *grid, double *next) {
  double change = 0;
#pragma acc data copy(grid[0 : n * n]) create(next[0 : n * n])
  for (int round = 0; round < 400; round++) {
    change = 0;
#pragma acc kernels copy(change)
    {
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
          next[i * n + j] = (grid[(i - 1) * n + j] + grid[i * n + j - 1] + grid[i * n + j + 1] + grid[(i + 1) * n + j]) / 4;
          change = fmax(change, fabs(next[i * n + j] - grid[i * n + j]));
        }
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          grid[i * n + j] = next[i * n + j];
    }
  }
  return change;
}

static double matrix_vector(int n, const double *a, const double *x, double *y) {
  for (int round = 0; round < 400; round++) {
#pragma acc kernels copyin(a[0 : n * n], x[0 : n]) copyout(y[0 : n])
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int j = 0; j < n; j++)
        sum += a[i * n + j] * x[j];
      y[i] = sum;
    }
  }
  return y[n / 2];
}

static double polynomial(int n, const double *x, double *y) {
  for (int round = 0; round < 400; round++) {
#pragma acc kernels copyin(x[0 : n]) copyout(y[0 : n])
    for (int i = 0; i < n; i++) {
      double t = x[i] + round;
      y[i] = (((t * 0.1 + 0.2) * t + 0.3) * t + 0.4) / (t + 1);
    }
  }
  return y[n / 2];
}

static double variance(int n, const double *x) {
  double squares = 0;
  for (int round = 0; round < 400; round++) {
#pragma acc kernels copyin(x[0 : n]) copy(squares)
    for (int i = 0; i < n; i++)
      squares += (x[i] - 0.5) * (x[i] - 0.5);
  }
  return squares;
}

int main(void) {
  enum { N = 500 };
  double *a = random_array(N * N), *b = random_array(N * N), *c = random_array(N * N);
  MEASURE(product, N, a, b, c);
  MEASURE(matrix_vector, N, a, b, c);
  MEASURE(polynomial, N * N, a, c);
  MEASURE(variance, N * N, a);
  MEASURE(jacobi, N, a, b);
}
