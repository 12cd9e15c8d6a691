// flags: -O2 -fopenmp
// What OpenMP's constructs cost when there is almost no work in them.
#include "bench.h"
#include <omp.h>

enum { ROUNDS = 100000, ITEMS = 64, LINE = 16 };
static double cells[1024 * LINE];

static double take_cells(void) {
  double sum = 0;
  for (int i = 0; i < 1024 * LINE; i++)
    sum += cells[i], cells[i] = 0;
  return sum;
}

static double region(void) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
    cells[omp_get_thread_num() % 1024 * LINE]++;
  }
  return take_cells();
}

static double short_loop(void) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
    for (int i = 0; i < ITEMS; i++)
      cells[i] += i;
  }
  return take_cells();
}

static double barrier(void) {
#pragma omp parallel
  for (int round = 0; round < 2 * ROUNDS; round++) {
    cells[omp_get_thread_num() % 1024 * LINE]++;
#pragma omp barrier
  }
  return take_cells();
}

static double single(void) {
  long count = 0;
#pragma omp parallel
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp single
    count++;
  }
  return count;
}

static double reduction(void) {
  double sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < ITEMS; i++)
      sum += i;
  }
  return sum;
}

#define SCHEDULED(kind)                                        \
  static double kind##_loop(void) {                            \
    long sum = 0;                                              \
    _Pragma("omp parallel reduction(+ : sum)")                 \
    for (int round = 0; round < ROUNDS / 50; round++) {        \
      PRAGMA(omp for schedule(kind))                           \
      for (int i = 0; i < 1000; i++)                           \
        sum += i ^ round;                                      \
    }                                                          \
    return sum;                                                \
  }
#define PRAGMA(text) _Pragma(#text)
SCHEDULED(dynamic)
SCHEDULED(guided)

static double critical(void) {
  long count = 0;
#pragma omp parallel
  for (int round = 0; round < 5 * ROUNDS; round++) {
#pragma omp critical
    count++;
  }
  return count;
}

static double free_lock(void) {
  omp_lock_t locks[1024 * LINE];
  for (int i = 0; i < 1024; i++)
    omp_init_lock(&locks[i * LINE]);
#pragma omp parallel
  for (int round = 0, own = omp_get_thread_num() % 1024 * LINE; round < 20 * ROUNDS; round++) {
    omp_set_lock(&locks[own]);
    cells[own]++;
    omp_unset_lock(&locks[own]);
  }
  return take_cells();
}

static double atomic(void) {
  double sum = 0;
#pragma omp parallel
  for (int round = 0; round < 5 * ROUNDS; round++) {
#pragma omp atomic
    sum += round;
  }
  return sum;
}

int main(void) {
  region();
  MEASURE(region);
  MEASURE(short_loop);
  MEASURE(barrier);
  MEASURE(single);
  MEASURE(reduction);
  MEASURE(dynamic_loop);
  MEASURE(guided_loop);
  MEASURE(critical);
  MEASURE(free_lock);
  MEASURE(atomic);
}
