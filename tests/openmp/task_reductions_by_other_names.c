// flags: -fopenmp
// A task finds its reduction through any pointer to the original, with the bounds that it was created with.
#include "../check.h"

static long *global;

static void add(long amount) {
#pragma omp task in_reduction(+ : global[1 : 2])
  global[2] += amount;
}

int main(void) {
  long cells[4] = {0}, length = 2, start = 1;
  global = cells;
#pragma omp parallel reduction(task, + : global[1 : 2])
  {
#pragma omp single
    for (int i = 0; i < 50; i++) add(i);
  }
#pragma omp parallel
#pragma omp for reduction(task, + : cells[1 : 3])
  for (int i = 0; i < 50; i++) add(1), cells[3]++;
  CHECK(cells[2] == 1275 && cells[3] == 50);
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(+ : cells[start : length])
  {
    for (int i = 0; i < 50; i++) {
#pragma omp task in_reduction(+ : cells[start : length])
      cells[1]++;
    }
    start = 0;
  }
  CHECK(cells[1] == 50);
}
