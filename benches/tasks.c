// flags: -O2 -fopenmp
// Task programs with no cut-off.
#include "bench.h"
#include <string.h>

static long fib(int n) {
  if (n < 2)
    return n;
  long a, b;
#pragma omp task shared(a)
  a = fib(n - 1);
#pragma omp task shared(b)
  b = fib(n - 2);
#pragma omp taskwait
  return a + b;
}

static double recursion(int n) {
  long result;
#pragma omp parallel
#pragma omp single
  result = fib(n);
  return result;
}

static void sort(double *items, double *scratch, long count) {
  if (count < 2)
    return;
  long half = count / 2, left = 0, right = half;
#pragma omp task
  sort(items, scratch, half);
#pragma omp task
  sort(items + half, scratch + half, count - half);
#pragma omp taskwait
  for (long to = 0; to < count; to++)
    scratch[to] = right == count || (left < half && items[left] <= items[right]) ? items[left++] : items[right++];
  memcpy(items, scratch, count * sizeof *items);
}

static double merge_sort(double *items, double *scratch, long count) {
#pragma omp parallel
#pragma omp single
  sort(items, scratch, count);
  return items[count / 3];
}

// Most nodes are leaves and the others have seven children, so a few subtrees hold nearly all the work.
static long count_nodes(unsigned long seed, int children) {
  long counts[children + 1], total = 1;
  for (int child = 0; child < children; child++) {
    unsigned long next = seed + child + 1;
    for (int round = 0; round < 4; round++)
      next = (next ^ next >> 31) * 0x9e3779b97f4a7c15;
#pragma omp task shared(counts)
    counts[child] = count_nodes(next, (next >> 32) % 70000 < 9975 ? 7 : 0);
  }
#pragma omp taskwait
  for (int child = 0; child < children; child++)
    total += counts[child];
  return total;
}

static double lopsided_tree(int children) {
  long result;
#pragma omp parallel
#pragma omp single
  result = count_nodes(1, children);
  return result;
}

static double one_producer(double *items, long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp task
    items[i] = exp(items[i]);
  }
  return items[count / 2];
}

static double wavefront(int n, double cells[n][n]) {
#pragma omp parallel
#pragma omp single
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
#pragma omp task depend(in : cells[i - 1][j], cells[i][j - 1]) depend(inout : cells[i][j])
      for (int k = 0; k < 20; k++)
        cells[i][j] = sqrt(cells[i][j] + cells[i - 1][j] + cells[i][j - 1]);
    }
  return cells[n - 1][n - 1] + cells[1][1];
}

int main(void) {
  enum { COUNT = 400000, SIDE = 200 };
  double *items = random_array(COUNT), *scratch = random_array(COUNT);
  void *cells = random_array(SIDE * SIDE);
  MEASURE(recursion, 28);
  MEASURE(lopsided_tree, 3000);
  MEASURE(merge_sort, items, scratch, COUNT);
  MEASURE(one_producer, items, COUNT);
  MEASURE(wavefront, SIDE, cells);
}
