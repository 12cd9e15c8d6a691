// flags: -fopenmp
// threads: default
// A team of 64 threads, far more than there are cores, passes 2000 barriers promptly and in step.
#include <omp.h>

enum { THREADS = 64, ROUNDS = 1000 };

int main(void) {
  int reached[THREADS] = {0}, errors = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : errors)
  {
    int me = omp_get_thread_num();
    for (int round = 1; round <= ROUNDS; round++) {
      reached[me] = round;
#pragma omp barrier
      errors += reached[(me + round) % THREADS] != round;
#pragma omp barrier
    }
  }
  return errors != 0;
}
