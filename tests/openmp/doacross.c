// flags: -fopenmp
// A sink waits for its source, under any schedule.
#include "../check.h"

enum { N = 60 };
static unsigned grid[N][N], chain[N * N];
#define WAVE(...) do { \
    for (int i = 0; i < N * N; i++) grid[i / N][i % N] = i < N || i % N == 0; \
    PRAGMA(omp parallel for ordered(2) __VA_ARGS__) \
    for (int i = 1; i < N; i++) \
      for (int j = 1; j < N; j++) { \
        PRAGMA(omp ordered doacross(sink : i - 1, j) depend(sink : i, j - 1)) \
        grid[i][j] = grid[i - 1][j] + grid[i][j - 1]; \
        PRAGMA(omp ordered doacross(source :)) \
      } \
    CHECK(grid[10][10] == 184756 && grid[N - 1][N - 2] == grid[N - 2][N - 1] && grid[N - 1][1] == N); \
  } while (0)

int main(void) {
  WAVE(schedule(static, 1));
  WAVE(schedule(dynamic));
  WAVE(collapse(2) schedule(guided));
#pragma omp parallel
  for (int round = 1; round <= 3; round++) {
#pragma omp for ordered schedule(static, 1)
    for (int i = N * N - 3; i >= 0; i -= 2) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
      chain[i] = chain[i + 2] + round;
#pragma omp ordered depend(source)
    }
  }
  CHECK(chain[1] == 3 * (N * N / 2 - 1));
  int next = 0;
#pragma omp simd
  for (int i = 0; i < N; i++) {
#pragma omp ordered simd
    chain[next++] = i;
  }
  CHECK(next == N && chain[N - 1] == N - 1);
}
