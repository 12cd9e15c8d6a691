// flags: -fopenmp-simd
// Only what concerns one thread takes effect.
#include "../check.h"

#ifdef _OPENMP
#error OpenMP itself is off
#endif

int main(void) {
  int sum = 0, entered = 0, first = -1;
#pragma omp parallel num_threads(4) private(entered)
  entered++;
#pragma omp target parallel for simd num_threads(4) if(parallel : 1), reduction(+ : sum) map(sum) safelen(4)
  for (int i = 0; i < 100; i++) sum += i;
#pragma omp reverse
  for (int i = 0; i < 5; i++) first = first < 0 ? i : first;
  CHECK(entered == 1 && sum == 4950 && first == 4);
}
