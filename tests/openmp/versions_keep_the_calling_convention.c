// flags: -fopenmp -w
// A version for wider vectors calls plain functions that take and give such vectors.
#include "../check.h"

typedef double four __attribute__((vector_size(32)));
typedef double eight __attribute__((vector_size(64)));

__attribute__((noinline, weak)) four twice(four x) { return x + x; }
__attribute__((noinline, weak)) eight square(eight x) { return x * x; }

int main(void) {
  double sums[64];
#pragma omp parallel for
  for (int i = 0; i < 64; i++) {
    four a = twice((four){1, 2, 3, i});
    eight b = square((eight){1, 2, 3, 4, 5, 6, 7, i});
    sums[i] = a[0] + a[3] + b[4] + b[7];
  }
  for (int i = 0; i < 64; i++)
    CHECK(sums[i] == 27 + 2 * i + i * i);
}
