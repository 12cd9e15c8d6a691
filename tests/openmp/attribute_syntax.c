// flags: -fopenmp -std=c23
// Directives as attributes, and a vector variant under its name in the ABI.
#include <omp.h>
#include "../check.h"

[[omp::decl(threadprivate)]] int first = 1, second[2];
int third [[omp::decl(threadprivate)]];
[[omp::directive(declare simd, uniform(by) linear(i) notinbranch), maybe_unused]] double scaled(double x, double by, int i) {
  return x * by + i;
}
typedef double pair __attribute__((vector_size(16)));
pair scaled_pair(pair, double, int) __asm__("_ZGVbN2vul_scaled");

int main(void) {
  int sum = 0;
  [[omp::sequence(directive(parallel num_threads(3)), omp::directive(for, reduction(+ : sum)))]]
  for (int i = 0; i < 9; i++) sum += i;
  CHECK(sum == 36);
  [[omp::directive(parallel num_threads(3))]] {
    first = second[1] = third = omp_get_thread_num();
    if (sum) [[omp::directive(barrier)]];
    CHECK(first == omp_get_thread_num() && second[1] == first && third == first);
  }
  pair result = scaled_pair((pair){1, 2}, 10, 5);
  CHECK(result[0] == 15 && result[1] == 26);
}
