// flags: -fopenmp
// Tasks take their values when they are created, and are waited for where the language says.
#include "../check.h"
#include <omp.h>

static long fib(int n) {
  long a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a) final(n < 6)
  a = fib(n - 1);
#pragma omp task shared(b) if (n % 3)
  b = fib(n - 2);
#pragma omp taskwait
  return a + b;
}

static void spread(int depth, int *leaves) {
  if (depth == 0) {
#pragma omp atomic
    ++*leaves;
    return;
  }
  for (int i = 0; i < 3; i++) {
#pragma omp task
    spread(depth - 1, leaves);
  }
}

static void snapshots(int n, long *results) {
  struct { _Alignas(64) char tag; long double wide; } record;
  int row[n];
  for (int i = 0; i < 200; i++) {
    record.tag = i % 100, record.wide = i, row[n - 1] = i;
#pragma omp task
    {
      CHECK((unsigned long)&record % 64 == 0 && sizeof row == n * sizeof *row);
      results[i] = record.tag + record.wide + row[n - 1]++;
    }
  }
}

int main(void) {
  long results[200], chain = 1;
  int leaves = 0;
  CHECK(fib(10) == 55);
#pragma omp parallel
#pragma omp single
  {
    CHECK(fib(20) == 6765);
#pragma omp taskgroup
    spread(7, &leaves);
    CHECK(leaves == 2187);
    snapshots(5, results);
    for (int i = 0; i < 30; i++) {
#pragma omp task depend(inout : chain)
      chain = chain * 3 % 1000003 + i;
    }
  }
  long want = 1;
  for (int i = 0; i < 30; i++)
    want = want * 3 % 1000003 + i;
  CHECK(chain == want);
  for (int i = 0; i < 200; i++)
    CHECK(results[i] == i % 100 + 2 * i);
}
