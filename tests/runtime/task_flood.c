// flags: -fopenmp
// threads: default
// Two million tasks from one producer all run within 64 MB, even while the other thread is held up.
#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TASKS = 2000000, MAX_RSS_KB = 64 * 1024 };

int main(void) {
  long sum = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    for (long i = 0; i < TASKS; i++) {
      long payload[8] = {[7] = i};
#pragma omp task firstprivate(payload) shared(sum)
#pragma omp atomic
      sum += payload[7];
    }
  } else {
    usleep(300000);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak %ld MB\n", usage.ru_maxrss / 1024);
  if (sum != (long)TASKS * (TASKS - 1) / 2)
    return 1;
  return usage.ru_maxrss > MAX_RSS_KB ? 2 : 0;
}
