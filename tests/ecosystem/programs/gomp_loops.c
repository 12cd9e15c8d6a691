// For GCC: every kind of loop that it asks its runtime for, and the other constructs of a team.
#include "check.h"
#include <limits.h>
#include <omp.h>
#include <string.h>

enum { N = 500 };
static int runs[N];
static volatile long zero;

static void ran(int times) {
  for (int i = 0; i < N; i++)
    CHECK(runs[i] == times);
  memset(runs, 0, sizeof runs);
}

#define SHARED(...) \
  { \
    long last = 0; \
    unsigned long long top = ULLONG_MAX - 3 - zero, wide_last = 0; \
    PRAGMA(omp parallel for __VA_ARGS__) \
    for (int i = 0; i < N; i++) runs[i]++; \
    PRAGMA(omp parallel) { \
      PRAGMA(omp for lastprivate(last) __VA_ARGS__) \
      for (long i = 7 + zero; i > 8 - 3 * N; i -= 3) runs[(7 - i) / 3]++, last = i; \
      PRAGMA(omp for nowait __VA_ARGS__) \
      for (long i = 0; i < zero; i++) runs[0]++; \
      PRAGMA(omp for lastprivate(wide_last) __VA_ARGS__) \
      for (unsigned long long i = top - 2 * N; i < top; i += 2) runs[(top - i) / 2 - 1]++, wide_last = i; \
      PRAGMA(omp for __VA_ARGS__) \
      for (unsigned long long i = top; i > top - N; i--) runs[top - i]++; \
    } \
    ran(4); \
    CHECK(last == 10 - 3 * N && wide_last == top - 2); \
  }

#define IN_ORDER(type, ...) \
  { \
    type next = 0, n = 20 + zero; \
    static long paths[20][20]; \
    PRAGMA(omp parallel for ordered __VA_ARGS__) \
    for (type i = 0; i < n * 3; i++) \
      if (i % 3 == 1) { \
        PRAGMA(omp ordered) \
        CHECK(i / 3 == next++); \
      } \
    PRAGMA(omp parallel for ordered(2) __VA_ARGS__) \
    for (type i = 1; i < n; i++) \
      for (type j = 1; j < n; j++) { \
        PRAGMA(omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)) \
        paths[i][j] = (i > 1 ? paths[i - 1][j] : 1) + (j > 1 ? paths[i][j - 1] : 1); \
        PRAGMA(omp ordered depend(source)) \
      } \
    CHECK(next == 20 && paths[19][19] == 35345263800); \
  }

#define ALL(...) SHARED(__VA_ARGS__) IN_ORDER(long, __VA_ARGS__) IN_ORDER(unsigned long long, __VA_ARGS__)

// Some of the indices are on the stack.
static void deep_doacross(void) {
  static int depth[40][2];
#define ONCE(i) for (int i = 0; i < 1; i++)
#pragma omp parallel for ordered(8) schedule(static, 1)
  for (int i = 0; i < 40; i++)
    ONCE(a) ONCE(b) ONCE(c) ONCE(d) ONCE(e) ONCE(f) for (int j = 0; j < 2; j++) {
#pragma omp ordered depend(sink : i - 1, a, b, c, d, e, f, j)
      depth[i][j] = i ? depth[i - 1][j] + 1 : j;
#pragma omp ordered depend(source)
    }
  CHECK(depth[39][0] == 39 && depth[39][1] == 40);
}

static void with_shared_memory(void) {
  int sum = 0, last = -1, section = 0;
#pragma omp parallel
  {
#pragma omp for reduction(inscan, + : sum)
    for (int i = 0; i < N; i++) {
      sum += 2;
#pragma omp scan inclusive(sum)
      runs[i] = sum - 2 * i;
    }
#pragma omp for lastprivate(conditional : last) schedule(dynamic, 3)
    for (int i = 0; i < N; i++)
      if (i % 70 == 0)
        last = i;
#pragma omp sections lastprivate(conditional : section)
    {
      section = 1;
#pragma omp section
      section = 2;
#pragma omp section
      if (zero)
        section = 3;
    }
  }
  ran(2);
  CHECK(sum == 2 * N && last == 490 && section == 2);
}

static void team_constructs(void) {
  long double total = 0;
  int threads = 0, bits = 0;
  omp_nest_lock_t lock;
  omp_init_nest_lock(&lock);
#pragma omp parallel
  {
    int value = 0;
#pragma omp single copyprivate(value)
    value = 9;
#pragma omp atomic
    total += value;
    omp_set_nest_lock(&lock);
    CHECK(omp_test_nest_lock(&lock) == 2);
    threads++;
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
  }
  CHECK(threads == omp_get_max_threads() && total == 9 * threads);
#pragma omp parallel sections reduction(+ : bits)
  {
    bits += 1;
#pragma omp section
    bits += 2;
#pragma omp section
    bits += 4;
  }
  CHECK(bits == 7);
  // An inner team's loop leaves the outer one's place alone.
  omp_set_max_active_levels(2);
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int i = 0; i < N; i += 100)
#pragma omp parallel for schedule(guided) num_threads(2)
    for (int j = 99; j >= 0; j--)
      runs[i + j]++;
  ran(1);
}

static void cancellation(void) {
  for (int round = 0; round < 3; round++) {
    int after = 0;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < N; i++) {
#pragma omp cancel for
#pragma omp atomic
        after++;
      }
#pragma omp for
      for (int i = 0; i < N; i++) {
#pragma omp cancel for if (i == 3)
      }
#pragma omp for schedule(dynamic)
      for (int i = 0; i < N; i++) {
#pragma omp cancellation point for
        runs[i]++;
#pragma omp cancel for if (zero)
      }
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
#pragma omp barrier
#pragma omp atomic
      after++;
    }
    ran(1);
    CHECK(after == (omp_get_cancellation() ? 0 : N + omp_get_max_threads()));
  }
}

// What GCC before 4.9 made of a region.
void GOMP_parallel_start(void (*)(void *), void *, unsigned), GOMP_parallel_end(void);

static void old_region(void *depth) {
#pragma omp for schedule(dynamic)
  for (int i = 0; i < N; i++)
#pragma omp atomic
    runs[i]++;
  if (depth && omp_get_thread_num() == 0) {
    GOMP_parallel_start(old_region, NULL, 2);
    CHECK(omp_get_level() == 2);
    old_region(NULL);
    GOMP_parallel_end();
  }
}

int main(void) {
  omp_set_schedule(omp_sched_dynamic, 3);
  ALL(schedule(static, 3))
  ALL(schedule(dynamic))
  ALL(schedule(monotonic : dynamic, 7))
  ALL(schedule(guided, 2))
  ALL(schedule(runtime))
  SHARED(schedule(nonmonotonic : runtime))
  SHARED(schedule(monotonic : runtime))
  SHARED(schedule(auto))
  deep_doacross();
  with_shared_memory();
  team_constructs();
  cancellation();
  GOMP_parallel_start(old_region, runs, 3);
  CHECK(omp_get_num_threads() == 3);
  old_region(runs);
  GOMP_parallel_end();
  CHECK(omp_get_level() == 0);
  ran(2);
}
