// flags: -fopenmp
// Collapsed nests that are not rectangular or not perfect visit what the plain loops visit.
#include <string.h>
#include "../check.h"

static int seen[40][40][40], wanted[40][40][40];
#define NEST(DIRECTIVE, LOOPS) do { \
    int i = 0, j = 0, k = 0; \
    memset(seen, 0, sizeof seen), memset(wanted, 0, sizeof wanted); \
    LOOPS wanted[i][j][k]++; \
    int last[] = {i, j, k}; \
    i = j = k = 0; \
    PRAGMA(omp DIRECTIVE) LOOPS seen[i][j][k]++; \
    CHECK(!memcmp(seen, wanted, sizeof seen)); \
    CHECK(n == 0 || (i == last[0] && j == last[1] && k == last[2])); \
  } while (0)
#define ALL(DEPTH, LOOPS, ...) \
  NEST(parallel for collapse(DEPTH) lastprivate(__VA_ARGS__), LOOPS); \
  NEST(parallel for collapse(DEPTH) schedule(dynamic) lastprivate(__VA_ARGS__), LOOPS); \
  NEST(simd collapse(DEPTH), LOOPS); \
  NEST(teams distribute parallel for collapse(DEPTH) lastprivate(__VA_ARGS__), LOOPS); \
  NEST(parallel single taskloop collapse(DEPTH) lastprivate(__VA_ARGS__), LOOPS)

int main(void) {
  for (int n = 0; n < 20; n += 9) {
    ALL(2, for (i = 0; i < n; i++) for (j = 0; j < i; j++), i, j);
    ALL(2, for (i = n; i > 0; i -= 2) for (j = 2 * i; j >= i; j -= 3), i, j);
    ALL(3, for (i = 0; i < n; i++) for (j = 3; j < i; j++) for (k = j; k <= i; k += 2), i, j, k);
  }
  int sum = 0, cells[10][10] = {0};
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int i = 0; i < 10; i++) {
    int *row = cells[i];
    for (int j = 0; j <= i; j++) {
      if (j == 1) continue;
      row[j]++, sum++;
    }
    CHECK(row == cells[i]);
  }
  CHECK(sum == 46 && cells[9][9] == 1 && cells[9][1] == 0);
}
