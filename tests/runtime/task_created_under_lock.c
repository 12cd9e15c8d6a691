// flags: -fopenmp
// threads: default
// A task that needs a lock which its creator holds is deferred, not run in place (common practice, not promised by OpenMP).
#include <omp.h>

int main(void) {
  omp_lock_t lock;
  int count = 0;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_set_lock(&lock);
    for (int i = 0; i < 40; i++) {
#pragma omp task
      {
        omp_set_lock(&lock);
        count++;
        omp_unset_lock(&lock);
      }
    }
    omp_unset_lock(&lock);
  }
  return count != 40;
}
