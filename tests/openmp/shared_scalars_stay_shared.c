// flags: -fopenmp
// A shared scalar may travel by value only where nothing can write it while the region runs.
#include "../check.h"
#include <omp.h>

static int *escaped;
static void set_through_pointer(int value) { *escaped = value; }

int main(void) {
  int through_pointer = 0, by_one = 0, by_task = 0, reduced = 0, by_outer = 0;
  escaped = &through_pointer;
#pragma omp parallel
  {
#pragma omp single
    set_through_pointer(1), by_one = 2;
    CHECK(through_pointer == 1 && by_one == 2);
#pragma omp single
#pragma omp task
    by_task = 3;
    CHECK(by_task == 3);
#pragma omp for reduction(+ : reduced)
    for (int i = 0; i < 4; i++)
      reduced++;
    CHECK(reduced == 4);
  }

  // An inner region waits for what another thread of the outer one writes.
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp parallel num_threads(2)
    for (int seen = 0; !seen;) {
#pragma omp critical
      seen = by_outer;
    }
  } else {
#pragma omp critical
    by_outer = 1;
  }

  // A task that the join runs still reads the original.
  int only_read = 17, copy = 0;
#pragma omp parallel
#pragma omp masked
#pragma omp task
  copy = only_read;
  CHECK(copy == 17);
}
