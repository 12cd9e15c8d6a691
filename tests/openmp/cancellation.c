// flags: -fopenmp
// env: OMP_CANCELLATION=true
// A cancelled construct ends early, and the team is whole again afterwards.
#include <omp.h>
#include "../check.h"

int main(void) {
  CHECK(omp_get_cancellation());
  for (int round = 0; round < 20; round++) {
    int after = 0, ran = 0, big[40] = {0};
#pragma omp parallel
    {
#pragma omp barrier
#pragma omp cancel parallel if(omp_get_thread_num() == round % omp_get_num_threads())
#pragma omp for schedule(dynamic) ordered reduction(+ : big)
      for (int i = 0; i < 100; i++) big[i % 40]++;
      after = 1;
    }
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) reduction(+ : ran)
      for (int i = 0; i < 100; i++) ran++;
#pragma omp for
      for (int i = 0; i < 100; i++) {
#pragma omp cancel for if(i == 0)
        for (;;) {
#pragma omp cancellation point for
        }
      }
#pragma omp sections
      {
#pragma omp cancel sections
        after = 2;
      }
#pragma omp single
#pragma omp taskgroup
      for (int i = 0; i < 100; i++) {
#pragma omp task
        {
#pragma omp atomic
          ran++;
#pragma omp cancel taskgroup
          after = 3;
        }
      }
    }
    CHECK(after == 0 && ran > 100 && ran <= 100 + omp_get_max_threads());
  }
}
