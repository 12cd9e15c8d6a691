// flags: -fopenmp
// Since 6.0 the block of `target data` is a task in a taskgroup.
#include "../check.h"
#include <omp.h>

int main(void) {
  int cells[4] = {0}, own = 5, scratch = 6, sum = 1;
#pragma omp parallel
#pragma omp single
  {
#pragma omp target data map(cells) firstprivate(own) private(scratch)
    {
      scratch = ++own;
#pragma omp target nowait
      cells[0] = scratch;
    }
    CHECK(cells[0] == 6 && own == 5 && scratch == 6);
    omp_event_handle_t event;
#pragma omp target data map(cells) detach(event)
    {
#pragma omp target
      cells[1] = 7;
      omp_fulfill_event(event);
    }
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp target data map(cells) in_reduction(+ : sum) nogroup(own > 0)
    sum += 2;
  }
  CHECK(cells[1] == 7 && sum == 3);
}
