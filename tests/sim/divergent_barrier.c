// flags: -fopenmp --offload=sim
// status: 1
// check: barrier.c:9:\d+: error: .* is a barrier that some of the team's threads do not reach
#include <omp.h>

int main(void) {
#pragma omp target parallel num_threads(8)
  if (omp_get_thread_num() != 3) {
#pragma omp barrier
  }
}
