// flags: -fopenmp
// threads: default
// A worker that calls exit() while its team waits at a barrier ends the process with that status.
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() == 1) {
      usleep(20000);
      exit(0);
    }
#pragma omp barrier
    _exit(2);
  }
  return 1;
}
