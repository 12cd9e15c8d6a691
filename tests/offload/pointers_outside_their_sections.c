// flags: -fopenmp
// A pointer that no clause names finds its data from just past the end, and from before a section's start.
#include "../check.h"

int main(void) {
  int *old = calloc(10, sizeof(int)), *new = calloc(10, sizeof(int)), *end = old + 10, first = 2;
#pragma omp target map(old[0:10])
  for (int *p = old; p < end; p++) *p = 1;
  CHECK(old[0] == 1 && old[9] == 1);
#pragma omp target data map(old[first:6], new[first:6])
#pragma omp parallel
#pragma omp single
  for (int step = 0; step < 3; step++) {
#pragma omp target teams loop nowait
    for (int i = 2; i < 8; i++) new[i] = old[i] + 1;
#pragma omp taskwait
    int *swapped = old;
    old = new, new = swapped, first = 0;
  }
  CHECK(old[1] == 0 && old[2] == 4 && old[7] == 4 && new[7] == 3);
}
