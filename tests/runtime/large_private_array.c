// flags: -fopenmp
// threads: default
// A 4 MB private array fits on each worker's stack without setting OMP_STACKSIZE.
#include <omp.h>

enum { BYTES = 4 << 20, PAGE = 4096, TEAM = 4 };
static volatile char buffer[BYTES];

int main(void) {
  int intact = 0;
#pragma omp parallel num_threads(TEAM) private(buffer) reduction(+ : intact)
  {
    char mark = (char)(omp_get_thread_num() + 1);
    // Go downwards, so that a short stack meets its guard page.
    for (int i = BYTES - 1; i >= 0; i -= PAGE)
      buffer[i] = mark;
#pragma omp barrier
    for (int i = BYTES - 1; i >= 0; i -= PAGE)
      intact += buffer[i] == mark;
  }
  return intact != TEAM * (BYTES / PAGE);
}
