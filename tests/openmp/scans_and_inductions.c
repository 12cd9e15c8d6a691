// flags: -fopenmp
// Values that each iteration gets from those before it.
#include "../check.h"

enum { N = 1000 };
static long before[N], upto[N];
#define SCAN(DIRECTIVE) do { \
    long sum = 7, most[2] = {0, 5}; \
    PRAGMA(omp DIRECTIVE reduction(inscan, + : sum) reduction(inscan, max : most)) \
    for (int i = 0; i < n; i++) { \
      sum += i, most[0] = i % 300; \
      PRAGMA(omp scan inclusive(sum, most)) \
      upto[i] = sum + most[0] + most[1]; \
    } \
    CHECK(sum == 7 + n * (n - 1) / 2); \
    sum = 0; \
    PRAGMA(omp DIRECTIVE reduction(inscan, + : sum)) \
    for (int i = 0; i < n; i++) { \
      before[i] = sum; \
      PRAGMA(omp scan exclusive(sum)) \
      sum = i; \
    } \
    for (int i = 0; i < n; i++) CHECK(before[i] == i * (i - 1) / 2 && upto[i] == before[i] + i + 12 + (i < 300 ? i : 299)); \
  } while (0)

typedef struct { int x, y; } point;
#pragma omp declare induction(diagonal : (point, int)) collector(omp_step * omp_idx) \
    inductor((omp_var.x += omp_step, omp_var.y -= omp_step))

static int last_multiple;
static void find_last(void) {
#pragma omp for lastprivate(conditional : last_multiple) schedule(dynamic, 3)
  for (int i = 0; i < N; i++)
    if (i % 77 == 0) last_multiple = i;
  CHECK(last_multiple == 924);
}

int main(void) {
  for (int n = 0; n <= N; n = n * 10 + 3) {
    SCAN(simd);
    SCAN(parallel for);
    SCAN(parallel for simd);
  }
  unsigned power = 1;
  double x = 1;
  point at = {0, 0};
#pragma omp parallel for induction(step(3), * : power) induction(step(0.5), + : x) induction(step(2), diagonal : at)
  for (int i = 0; i < 12; i++) {
    CHECK(x == 1 + i / 2.0 && at.x == 2 * i && at.y == -2 * i);
    upto[i] = power;
    power *= 3, x += 0.5, at.x += 2, at.y -= 2;
  }
  CHECK(upto[5] == 243 && power == 531441 && x == 7 && at.y == -24);

#pragma omp parallel
  find_last();
  int chosen = 5, never = 6;
#pragma omp parallel sections lastprivate(conditional : chosen, never)
  {
    chosen = 1;
#pragma omp section
    chosen = 2;
#pragma omp section
    if (x < 0) chosen = never = 3;
  }
#pragma omp simd lastprivate(conditional : never)
  for (int i = 0; i < N; i++)
    if (before[i] < 0) never = i;
  CHECK(chosen == 2 && never == 6);
}
