// flags: -O3 -march=native -fopenmp
// Numeric loops, where the generated code sets the time.
#include "bench.h"

static double triad(int n, double *a, const double *b, const double *c, double scale) {
  for (int round = 0; round < 10000; round++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] = b[i] + scale * c[i];
  }
  return a[n / 2];
}

static double dot(int n, const double *a, const double *b) {
  double sum = 0;
  for (int round = 0; round < 10000; round++) {
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[i] * b[i];
  }
  return sum;
}

static double matrix_product(int n, const double *a, const double *b, double *c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  return c[n * n / 3];
}

static double stencil(int n, double from[n][n][n], double to[n][n][n]) {
  for (int round = 0; round < 200; round++) {
#pragma omp parallel for collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          to[i][j][k] = (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] + from[i][j + 1][k] +
                         from[i][j][k - 1] + from[i][j][k + 1]) / 8;
    double(*swap)[n][n] = from;
    from = to, to = swap;
  }
  return from[1][1][1];
}

static double n_body(int n, const double *x, const double *y, const double *z) {
  double energy = 0;
#pragma omp parallel for reduction(+ : energy)
  for (int i = 0; i < n; i++) {
#pragma omp simd reduction(+ : energy)
    for (int j = 0; j < n; j++) {
      double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
      energy += 1 / sqrt(dx * dx + dy * dy + dz * dz + 1e-3);
    }
  }
  return energy;
}

static double histogram(int n, const double *samples) {
  long bins[256] = {0};
  for (int round = 0; round < 200; round++) {
#pragma omp parallel for reduction(+ : bins)
    for (int i = 0; i < n; i++)
      bins[(int)(samples[i] * 256)]++;
  }
  return bins[17];
}

int main(void) {
  enum { COUNT = 1 << 20 };
  void *a = random_array(COUNT), *b = random_array(COUNT), *c = random_array(COUNT);
  MEASURE(histogram, COUNT / 2, a);
  MEASURE(n_body, 6000, a, b, c);
  MEASURE(triad, 30000, a, b, c, 3);
  MEASURE(dot, 50000, a, b);
  MEASURE(matrix_product, 800, a, b, c);
  MEASURE(stencil, 90, a, b);
}
