// flags: -fopenmp
// Every operator, on every kind of type and construct, gives the sequential result.
#include "../check.h"
#include <string.h>

enum { N = 101 };

#define ON(directive, type, op, start, update)  \
  {                                             \
    type x = start;                             \
    for (int i = 0; i < N; i++)                 \
      update;                                   \
    type want = x;                              \
    x = start;                                  \
    PRAGMA(omp directive reduction(op : x))     \
    for (int i = 0; i < N; i++)                 \
      update;                                   \
    CHECK(x == want);                           \
  }
#define SAME(...) ON(parallel for, __VA_ARGS__) ON(simd, __VA_ARGS__) ON(parallel for simd, __VA_ARGS__)
#define ARITHMETIC(type)                      \
  SAME(type, +, 3, x += i % 3 == 0)           \
  SAME(type, *, 3, x *= i % 40 ? 1 : 2)       \
  SAME(type, &&, 1, x = x && i != 77)         \
  SAME(type, &&, 1, x = x && i >= 0)          \
  SAME(type, ||, 0, x = x || i == 77)
#define REAL(type)                                           \
  ARITHMETIC(type)                                           \
  SAME(type, max, -9, x = (type)(-8 + i % 5) > x ? -8 + i % 5 : x) \
  SAME(type, min, 99, x = 50 + i % 7 < x ? 50 + i % 7 : x)
#define INTEGER(type)                \
  REAL(type)                         \
  SAME(type, &, -1, x &= ~(i & 20))  \
  SAME(type, |, 1, x |= i & 20)      \
  SAME(type, ^, 5, x ^= i)

static void arrays(int start, int length) {
  long bins[40] = {[39] = 1}, want[40] = {[39] = 1}, *pointer = bins;
  double grid[3][4] = {{0}};
  static int large[100000];
#pragma omp parallel for reduction(+ : bins, grid, large)
  for (int i = 0; i < N; i++)
    bins[i % 40] += i, grid[i % 3][i % 4]++, large[i * 900]++;
#pragma omp parallel
  {
#pragma omp for reduction(+ : pointer[start : length]) nowait
    for (int i = 0; i < N; i++)
      pointer[start + i % length]++;
#pragma omp barrier
#pragma omp for reduction(max : bins[start : 2])
    for (int i = 0; i < N; i++)
      bins[start + 1] = bins[start + 1] > 100 * i ? bins[start + 1] : 100 * i;
  }
  for (int i = 0; i < N; i++)
    want[i % 40] += i, want[start + i % length]++;
  want[start + 1] = 100 * (N - 1);
  CHECK(memcmp(bins, want, sizeof bins) == 0 && grid[2][3] == 8 && large[900] == 1 && large[1] == 0);
}

int main(void) {
  INTEGER(signed char) INTEGER(unsigned short) INTEGER(int) INTEGER(unsigned long) INTEGER(__int128)
  REAL(float) REAL(double) REAL(long double) REAL(_Float16)
  ARITHMETIC(_Bool) ARITHMETIC(_Complex double)
  arrays(7, 11);

  int sum = 1, product = 1;
#pragma omp parallel sections reduction(+ : sum) reduction(* : product)
  {
    sum += 2, product *= 3;
#pragma omp section
    sum += 4, product *= 5;
  }
  CHECK(sum == 7 && product == 15);
}
