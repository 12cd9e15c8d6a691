// Multiplies matrices with OpenBLAS, outside a region and inside one, and says how many threads the process has.
#define NAME blas
#include "check.h"
#include "part.c"

enum { N = 400 };
void dgemm_(const char *, const char *, int *, int *, int *, double *, double *, int *, double *, int *, double *,
            double *, int *);

static void multiply(void) {
  double *a = malloc(2 * N * N * sizeof *a), *c = a + N * N, one = 1, zero = 0;
  int n = N;
  for (int i = 0; i < N * N; i++)
    a[i] = 2;
  dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n);
  for (int i = 0; i < N * N; i++)
    CHECK(c[i] == 4 * N);
  free(a);
}

int main(void) {
  multiply();
#pragma omp parallel
  multiply();
  multiply();
  printf("%d threads\n", threads_blas());
}
