// flags: -fopenmp
#include "../check.h"
#include <errno.h>
#include <math.h>

static double sum_of_roots(const double *x, int n) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += sqrt(x[i]);
  return sum;
}

int main(void) {
  double x[100];
  float y[100];
  for (int i = 0; i < 100; i++)
    x[i] = i * i;
  x[0] = -0.0, errno = 0;
  CHECK(sum_of_roots(x, 100) == 4950 && errno == 0);
  x[37] = NAN;
  CHECK(isnan(sum_of_roots(x, 100)) && errno == 0);
  x[37] = -1;
  CHECK(isnan(sum_of_roots(x, 100)) && errno == EDOM);

  int failed = 0, seen = 0;
#pragma omp parallel reduction(+ : failed, seen)
  {
    errno = 0;
#pragma omp for
    for (int i = 0; i < 100; i++)
      y[i] = sqrtf(x[i]);
    failed += errno == EDOM;
#pragma omp for
    for (int i = 0; i < 100; i++) {
      errno = 0;
      y[i] = sqrtf(x[i]);
      seen += errno == EDOM ? i : 0;
    }
  }
  CHECK(failed == 1 && seen == 37 && y[99] == 99);
}
