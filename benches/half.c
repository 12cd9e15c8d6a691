// flags: -O3 -march=native -fopenmp
// Loops over _Float16, real and complex. Every value is exact, so all compilers' rounding rules agree.
#include "bench.h"

typedef _Float16 half;
typedef _Complex _Float16 complex_half;
enum { ROUNDS = 300 };

static double axpy(int n, half *out, const half *x, const half *y, half scale) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      out[i] = scale * x[i] + y[i];
  }
  return out[n / 3];
}

static double dot(int n, const half *x, const half *y) {
  double total = 0;
  for (int round = 0; round < ROUNDS; round++) {
    float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += x[i] * y[i];
    total += sum;
  }
  return total;
}

static double smooth(int n, half *out, const half *x) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp simd
    for (int i = 1; i < n - 1; i++)
      out[i] = (x[i - 1] + 2 * x[i] + x[i + 1]) / 4;
  }
  return out[n / 3];
}

static double complex_axpy(int n, complex_half *out, const complex_half *x, const complex_half *y, half scale) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
      out[i] = scale * x[i] + y[i];
  }
  return __imag__ out[n / 3];
}

static double complex_product(int n, complex_half *out, const complex_half *x, const complex_half *y) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
      out[i] = x[i] * y[i];
  }
  return __imag__ out[n / 3];
}

static void *small_integers(int n) {
  double *samples = random_array(n);
  half *values = malloc(n * sizeof *values);
  for (int i = 0; i < n; i++)
    values[i] = (int)(samples[i] * 8) + 1;
  free(samples);
  return values;
}

int main(void) {
  enum { COUNT = 100000 };
  void *out = small_integers(COUNT), *x = small_integers(COUNT), *y = small_integers(COUNT);
  MEASURE(axpy, COUNT, out, x, y, x == y ? 1 : 3);
  MEASURE(dot, COUNT, x, y);
  MEASURE(smooth, COUNT, out, x);
  MEASURE(complex_axpy, COUNT / 2, out, x, y, x == y ? 1 : 3);
  MEASURE(complex_product, COUNT / 2, out, x, y);
}
