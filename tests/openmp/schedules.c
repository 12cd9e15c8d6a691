// flags: -fopenmp
// env: OMP_SCHEDULE=guided,3
// Under every schedule each iteration runs once, and the last one's value is handed back.
#include "../check.h"
#include <omp.h>

enum { MOST = 203 };

#define SWEEP(...)                                                  \
  for (int count = 0; count <= MOST; count += 1 + count / 4) {      \
    int runs[MOST] = {0}, last = -1, i;                             \
    PRAGMA(omp parallel for lastprivate(last, i) __VA_ARGS__)       \
    for (i = 0; i < count; i++)                                     \
      runs[i]++, last = 3 * i;                                      \
    for (int k = 0; k < MOST; k++)                                  \
      CHECK(runs[k] == (k < count));                                \
    CHECK(count == 0 || (last == 3 * (count - 1) && i == count));   \
  }

int main(void) {
  long chunk = 5;
  SWEEP()
  SWEEP(schedule(static))
  SWEEP(schedule(static, 1))
  SWEEP(schedule(static, chunk))
  SWEEP(schedule(static, 0x7fffffffffffffff))
  SWEEP(schedule(dynamic))
  SWEEP(schedule(monotonic : dynamic, chunk))
  SWEEP(schedule(nonmonotonic : dynamic, 7))
  SWEEP(schedule(guided))
  SWEEP(schedule(guided, chunk))
  SWEEP(schedule(auto))
  SWEEP(schedule(runtime))

  // Static chunks go round the team in order.
  int owner[MOST], team;
#pragma omp parallel
  {
#pragma omp single nowait
    team = omp_get_num_threads();
#pragma omp for schedule(static, 4)
    for (int i = 0; i < MOST; i++)
      owner[i] = omp_get_thread_num();
  }
  for (int i = 0; i < MOST; i++)
    CHECK(owner[i] == i / 4 % team);

  int order[MOST], next = 0;
#pragma omp parallel for ordered schedule(dynamic, 3)
  for (int i = 0; i < MOST; i++) {
    if (i % 5 == 0)
      continue;
#pragma omp ordered
    order[next++] = i;
  }
  for (int i = 1; i < next; i++)
    CHECK(order[i - 1] < order[i]);
}
