// flags: -fopenmp
// threads: default
// A statically scheduled floating-point sum gives identical bits over 200 repeats (expected by users, not promised by OpenMP).
#include <stdio.h>
#include <string.h>

enum { COUNT = 10000, REPEATS = 200 };
static double terms[COUNT];

static double sum_with(int threads) {
  double sum = 0;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : sum)
  for (int i = 0; i < COUNT; i++)
    sum += terms[i];
  return sum;
}

int main(void) {
  // Mixed signs and magnitudes make the result depend on the order of the partial sums.
  unsigned state = 1;
  for (int i = 0; i < COUNT; i++) {
    state = state * 1664525u + 1013904223u;
    terms[i] = ((double)state - 2147483648.0) / (i + 1);
  }
  int failed = 0;
  for (int threads = 4; threads <= 8; threads *= 2) {
    double first = sum_with(threads);
    int differing = 0;
    for (int i = 0; i < REPEATS; i++) {
      double again = sum_with(threads);
      differing += memcmp(&first, &again, sizeof first) != 0;
    }
    printf("%d threads: %d differ\n", threads, differing);
    failed |= differing != 0;
  }
  return failed;
}
