// flags: -fopenmp
// A loop in any canonical form has the iterations that it has without the directive.
#include "../check.h"
#include <limits.h>

#define SAME(clauses, value, ...)                               \
  do {                                                          \
    unsigned long want = 0, got = 0;                            \
    __VA_ARGS__ want += 1000003 * (unsigned long)(value) + 1;   \
    PRAGMA(omp parallel for reduction(+ : got) clauses)         \
    __VA_ARGS__ got += 1000003 * (unsigned long)(value) + 1;    \
    CHECK(got == want);                                         \
    got = 0;                                                    \
    PRAGMA(omp simd reduction(+ : got) clauses)                 \
    __VA_ARGS__ got += 1000003 * (unsigned long)(value) + 1;    \
    CHECK(got == want);                                         \
  } while (0)

static int global_counter;

int main(void) {
  struct { char bytes[12]; } items[50];
  for (int low = -3; low < 8; low += 2)
    for (int high = -4; high < 30; high += 3)
      for (int step = 1; step < 6; step += 2) {
        SAME(, i, for (int i = low; i < high; i++));
        SAME(, i, for (int i = low; i <= high; i += step));
        SAME(, i, for (int i = low; high > i; i = step + i));
        SAME(, i, for (long i = high; i > low; i -= step));
        SAME(, i, for (short i = high; i >= low; i = i - step));
        SAME(, i, for (int i = high; low <= i; i += -step));
        SAME(, i, for (unsigned i = high + 20; i > low + 10; i -= step));
        SAME(, i, for (unsigned char i = low + 3; i < high + 200; i += step));
        SAME(, i, for (__int128 i = low; i < high; i += step));
        SAME(, i, for (int i = low; i != low + high + 4; ++i));
        SAME(, i, for (int i = low + high + 4; i != low; --i));
        SAME(, global_counter, for (global_counter = low; global_counter < high; global_counter++));
        SAME(, p - items, for (__typeof__(&*items) p = items + low + 3; p < items + high + 4; p += step));
        SAME(, p - items, for (__typeof__(&*items) p = items + high + 15; p > items + low + 10; p--));
        SAME(collapse(2), i * 64 + j, for (int i = low; i < high; i += step) for (long j = 7; j > low; j -= 2));
        SAME(collapse(3), (i * 64 + j) * 64 + k,
             for (int i = 0; i < step; i++) for (int j = low; j <= 3; j++) for (int k = high; k > 20; k--));
      }
  // The distance between the ends does not fit the counter's type.
  SAME(, i, for (int i = INT_MIN; i < INT_MAX - (1 << 28); i += 1 << 28));
  SAME(, i, for (long i = LONG_MAX; i > LONG_MIN + (1L << 60); i -= 1L << 60));
  SAME(, i, for (unsigned long i = 1; i < ULONG_MAX - (1UL << 61); i += 1UL << 60));
}
