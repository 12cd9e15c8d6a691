// flags: -fopenmp
// threads: default
// Three active levels of nesting, entered repeatedly, run every combination of thread numbers once.
#include <omp.h>

enum { ROUNDS = 50, OUTER = 2, MIDDLE = 3, INNER = 2 };
static int visits[OUTER][MIDDLE][INNER];

int main(void) {
  omp_set_max_active_levels(3);
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(OUTER)
#pragma omp parallel num_threads(MIDDLE)
#pragma omp parallel num_threads(INNER)
    if (omp_get_active_level() == 3)
      visits[omp_get_ancestor_thread_num(1)][omp_get_ancestor_thread_num(2)]
            [omp_get_thread_num()]++;
  }
  for (int i = 0; i < OUTER; i++)
    for (int j = 0; j < MIDDLE; j++)
      for (int k = 0; k < INNER; k++)
        if (visits[i][j][k] != ROUNDS)
          return 1;
  return 0;
}
