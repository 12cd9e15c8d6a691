// The kernels of kernels.c as a CUDA programmer would write them. Clang compiles this with no toolkit.
#include "kernels.h"
#include <__clang_cuda_builtin_vars.h>

#define KERNEL(name) extern "C" __attribute__((global)) void name(int n, const double *a, const double *b, double *out)
#define INDEX(axis) int(blockIdx.axis * blockDim.axis + threadIdx.axis)

KERNEL(triad) {
  if (int i = INDEX(x); i < n)
    out[i] = a[i] + 3 * b[i];
}

KERNEL(dot) {
  __attribute__((shared)) double sums[256];
  double sum = 0;
  for (int i = INDEX(x); i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  sums[threadIdx.x] = sum;
  for (unsigned half = 128; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    __nvvm_atom_add_gen_d(out, sums[0]);
}

KERNEL(stencil_2d) {
  int x = INDEX(x) + 1, y = INDEX(y) + 1, at = y * n + x;
  if (x < n - 1 && y < n - 1)
    out[at] = 0.25 * (a[at - n] + a[at - 1] + a[at + 1] + a[at + n]);
}

KERNEL(stencil_3d) {
  int x = INDEX(x) + 1, y = INDEX(y) + 1, z = INDEX(z) + 1, at = (z * n + y) * n + x;
  if (x < n - 1 && y < n - 1 && z < n - 1)
    out[at] = 0.125 * (a[at - n * n] + a[at - n] + a[at - 1] + a[at + 1] + a[at + n] + a[at + n * n]);
}

KERNEL(sparse) {
  const unsigned *columns = (const unsigned *)b;
  if (int row = INDEX(x); row < n) {
    double sum = 0;
    for (int k = row * PER_ROW; k < (row + 1) * PER_ROW; k++)
      sum += a[k] * a[columns[k] % n];
    out[row] = sum;
  }
}

KERNEL(n_body) {
  if (int i = INDEX(x); i < n) {
    double pull = 0, x = a[i], y = b[i];
    for (int j = 0; j < n; j++) {
      double dx = a[j] - x, dy = b[j] - y, squared = dx * dx + dy * dy + 0.01;
      pull += dx / (squared * __builtin_sqrt(squared));
    }
    out[i] = pull;
  }
}

KERNEL(half_axpy) {
  _Float16 *y = (_Float16 *)out, *x = y + n;
  if (int i = INDEX(x); i < n)
    y[i] = 0.5f * float(x[i]) + float(y[i]) + 1;
}

KERNEL(launch) {
  if (int i = INDEX(x); i < n)
    out[i] = i;
}
