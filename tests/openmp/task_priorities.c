// flags: -fopenmp
// env: OMP_MAX_TASK_PRIORITY=50
#include "../check.h"

static int fib(int n) {
  int a = n, b = 0;
  if (n > 1) {
#pragma omp task shared(a) priority(n)
    a = fib(n - 1);
#pragma omp task shared(b) priority(n % 3)
    b = fib(n - 2);
#pragma omp taskwait
  }
  return a + b;
}

int main(void) {
  int order[45], done = 0, gate, result;
#pragma omp parallel num_threads(1)
  {
    for (int i = 0; i < 40; i++) {
#pragma omp task priority(i * 7 % 40 + 1)
      order[done++] = i * 7 % 40 + 1;
    }
#pragma omp task priority(1000) depend(out : gate)
    order[done++] = 50;
#pragma omp task priority(49) depend(in : gate)
    order[done++] = 49;
#pragma omp taskloop nogroup num_tasks(2) priority(45)
    for (int i = 0; i < 2; i++)
      order[done++] = 45;
#pragma omp task
    order[done++] = 0;
  }
  CHECK(done == 45);
  for (int i = 1; i < done; i++)
    CHECK(order[i - 1] >= order[i]);

#pragma omp parallel
#pragma omp single
  result = fib(18);
  CHECK(result == 2584);
}
