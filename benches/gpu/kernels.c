// The OpenACC side of the GPU benchmarks. Every pointer is a device's.
#include "kernels.h"
#include <math.h>

void triad(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop deviceptr(a, b, out)
  for (int i = 0; i < n; i++)
    out[i] = a[i] + 3 * b[i];
}

void dot(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop deviceptr(a, b, out) reduction(+ : out[0 : 1])
  for (int i = 0; i < n; i++)
    out[0] += a[i] * b[i];
}

void stencil_2d(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop collapse(2) deviceptr(a, out)
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      int at = y * n + x;
      out[at] = 0.25 * (a[at - n] + a[at - 1] + a[at + 1] + a[at + n]);
    }
}

void stencil_3d(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop collapse(3) deviceptr(a, out)
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int at = (z * n + y) * n + x;
        out[at] = 0.125 * (a[at - n * n] + a[at - n] + a[at - 1] + a[at + 1] + a[at + n] + a[at + n * n]);
      }
}

// `b` holds each row's column numbers.
void sparse(int n, const double *a, const double *b, double *out) {
  const unsigned *columns = (const unsigned *)b;
#pragma acc parallel loop deviceptr(a, columns, out)
  for (int row = 0; row < n; row++) {
    double sum = 0;
    for (int k = row * PER_ROW; k < (row + 1) * PER_ROW; k++)
      sum += a[k] * a[columns[k] % n];
    out[row] = sum;
  }
}

void n_body(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop deviceptr(a, b, out)
  for (int i = 0; i < n; i++) {
    double pull = 0;
    for (int j = 0; j < n; j++) {
      double dx = a[j] - a[i], dy = b[j] - b[i], squared = dx * dx + dy * dy + 0.01;
      pull += dx / (squared * sqrt(squared));
    }
    out[i] = pull;
  }
}

void half_axpy(int n, const double *a, const double *b, double *out) {
  const _Float16 *x = (const _Float16 *)out + n;
  _Float16 *y = (_Float16 *)out;
#pragma acc parallel loop deviceptr(x, y)
  for (int i = 0; i < n; i++)
    y[i] = (_Float16)0.5 * x[i] + y[i] + 1;
}

void launch(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop deviceptr(out)
  for (int i = 0; i < n; i++)
    out[i] = i;
}
