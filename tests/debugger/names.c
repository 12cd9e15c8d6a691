#include <execinfo.h>
#include <stdio.h>

static volatile int rounds = 100000000;

// Prints the return addresses of its callers, the outermost last.
__attribute__((noinline)) static void print_callers(void) {
  void *frames[64];
  for (int count = backtrace(frames, 64), i = 1; i < count; i++)
    printf("%p\n", frames[i]);
}

int main(void) {
  double sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int i = 0; i < rounds; i++)
    sum += 1.0 / (i + 1);
#pragma omp parallel num_threads(1)
  {
#pragma omp task if (0)
    print_callers(), rounds++;
    rounds += sum;
  }
}
