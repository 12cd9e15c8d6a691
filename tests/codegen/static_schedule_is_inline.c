// flags: -O2 -fopenmp --emit=llvm
// A statically scheduled loop makes one runtime call, and its scalars arrive by value.
// check: call void @__pragmacc1_fork\(.*, i64 20,
// check: fmul <2 x double>
// check-not: __pragmacc1_(loop|barrier|context)
void scale(int n, double *cells, double factor) {
#pragma omp parallel
#pragma omp for
  for (int i = 0; i < n; i++)
    cells[i] *= factor;
}
