// flags: -O2 -fopenmp -mavx2 --emit=llvm
// check: llvm.sqrt.v4f64
#include <math.h>

void lengths(int n, double *to, const double *x, const double *y) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    to[i] = sqrt(x[i] * x[i] + y[i] * y[i]);
}
