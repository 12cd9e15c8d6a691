// flags: -O2 -march=x86-64-v3 -fopenacc --emit=llvm
// The loop over a row is vectorised, although the sum over `k` is inside it.
// check: @llvm\.fmuladd\.v4f64
// check-not: gather
void product(int n, const double *a, const double *b, double *c) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
