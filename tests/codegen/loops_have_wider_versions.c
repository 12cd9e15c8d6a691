// flags: -O2 -fopenmp -S
// check: (?s)mulpd.*axpy\.parallel\.\d+\.avx512:.*vmulpd.*%zmm.*axpy\.parallel\.\d+\.avx2:.*vmulpd.*%ymm
// check-not: vfmadd
// check-not: greet.*\.avx
int puts(const char *);

static double scaled(double a, double x, double y) { return a * x + y; }

void axpy(int n, double a, const double *x, double *y) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    y[i] = scaled(a, x[i], y[i]);
}

void greet(int n, const char **names) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    puts(names[i]);
}
