// flags: -fopenmp
// env: OMP_CANCELLATION=true
// A thread that goes on after `copyprivate` has the values, even while another cancels the region.
#include "../check.h"
#include <omp.h>

static void orphan(void) {
  static _Thread_local char large[300000];
#pragma omp single copyprivate(large)
  large[0] = 1;
}

int main(void) {
  for (int round = 0; round < 60; round++) {
    int rounds = 0;
#pragma omp parallel
    for (int step = 0; step < 5; step++) {
      if (omp_get_thread_num() == round % omp_get_num_threads() && step == round % 7) {
#pragma omp cancel parallel
      }
      int value = -1;
#pragma omp single copyprivate(value)
      value = step, rounds++;
      CHECK(value == step);
      orphan();
    }
    CHECK(round % 7 < 5 || rounds == 5);
  }
}
