// flags: -fopenmp
// User-defined reductions and task reductions, on every construct that takes them.
#include "../check.h"

typedef struct { int value, index; } best;
#pragma omp declare reduction(min : best : omp_out = omp_in.value < omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {1 << 30, -1})
typedef struct { int length, *bins; } histogram;
static void start(histogram *own, histogram *original) { *own = (histogram){original->length, calloc(original->length, sizeof(int))}; }
static void merge(histogram *into, histogram *from) {
  for (int i = 0; i < into->length; i++) into->bins[i] += from->bins[i];
  free(from->bins);
}
#pragma omp declare reduction(merge : histogram) combiner(merge(&omp_out, &omp_in)) initializer(start(&omp_priv, &omp_orig))

static long total;
static void add_tree(int depth) {
#pragma omp task in_reduction(+ : total)
  {
    total++;
    if (depth) add_tree(depth - 1), add_tree(depth - 1);
  }
}

#define BOTH(DIRECTIVE) do { \
    best least = {50, -1}; \
    int bins[3] = {1}; \
    histogram counts = {3, bins}; \
    PRAGMA(omp DIRECTIVE reduction(min : least) reduction(merge : counts)) \
    for (int i = 0; i < 300; i++) { \
      if (abs(i - 123) < least.value) least = (best){abs(i - 123), i}; \
      counts.bins[i % 3]++; \
    } \
    CHECK(least.index == 123 && bins[0] == 101 && bins[2] == 100); \
  } while (0)

int main(void) {
  BOTH(parallel for);
  BOTH(simd);
  BOTH(parallel masked taskloop);
  BOTH(parallel single taskloop simd grainsize(7));
  {
#pragma omp declare reduction(either : int, char : omp_out |= omp_in)
    int bits[4] = {0};
    char any = 0;
#pragma omp teams distribute parallel for reduction(either : bits[1 : 2], any)
    for (int i = 0; i < 8; i++) bits[1 + i % 2] |= 1 << i, any |= i == 5;
    CHECK(bits[1] == 0x55 && bits[2] == 0xaa && any);
  }

  int cells[4] = {0}, *middle = cells + 1, threads = 0;
#pragma omp parallel single
#pragma omp taskgroup task_reduction(+ : total, middle[0 : 2])
  {
    add_tree(9);
#pragma omp target in_reduction(+ : total) nowait
    total += 1000;
    for (int i = 0; i < 100; i++) {
#pragma omp task in_reduction(+ : middle[0 : 2])
      {
        middle[0]++;
#pragma omp task in_reduction(+ : middle[0 : 2])
        middle[1] += 2;
      }
    }
  }
  CHECK(total == 2023 && cells[1] == 100 && cells[2] == 200);
  total = 0;
#pragma omp parallel reduction(task, + : total)
  {
    total += 1000;
    add_tree(2);
#pragma omp scope reduction(+ : threads)
    threads++;
#pragma omp for reduction(task, + : cells[0])
    for (int i = 0; i < 50; i++) {
      cells[0]++;
#pragma omp task in_reduction(+ : cells[0])
      cells[0]++;
    }
    CHECK(cells[0] == 100);
  }
  CHECK(total == 1007 * threads);
}
