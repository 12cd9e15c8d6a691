// flags: -fopenacc
// A kernels region gives the sequential result, in its arrays and in the scalars that it leaves behind.
#include "../check.h"
#include <math.h>

enum { N = 70 };
static double grid[N][N], next[N][N];
struct field { int count; double *cells; };

static double squared(double x) { return x * x; }

static int relax(double tolerance) {
  int i, j, steps = 0;
  double change = 1, moved;
#pragma acc kernels copy(grid) create(next)
  while (1) {
    change = 0;
    for (i = 1; i < N - 1; i++)
      for (j = 1; j < N - 1; j++) {
        next[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4;
        moved = squared(next[i][j] - grid[i][j]);
        change = fmax(change, moved);
      }
    for (i = 1; i < N - 1; i++)
      for (j = 1; j < N - 1; j++)
        grid[i][j] = next[i][j];
    steps++;
    if (change < tolerance)
      break;
  }
  return steps;
}

static void product(int n, const double *a, const double *b, double *c) {
#pragma acc kernels copyin(a[0 : n * n], b[0 : n * n]) copyout(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **) {
  for (int j = 0; j < N; j++)
    grid[0][j] = 1;
  CHECK(relax(1e-3) == 8 && grid[1][N / 2] > 0.6);
  product(N, grid[0], grid[0], next[0]);
  CHECK(next[0][5] > 1 && next[N - 1][5] == 0);

  int cells[N], i, last = -1, found = -1, odd = 0;
  long sum = 5;
#pragma acc kernels if (argc++ == 1)
  {
    cells[0] = 1;
    for (i = 1; i < N; i++)
      cells[i] = cells[i - 1] + 2;
    for (i = 0; i < N; i++) {
      last = cells[i];
      sum = sum - last + 2 * last;
      odd += last & 1;
    }
    for (int k = 0; k < N; k++)
      if (cells[k] == 41)
        found = k;
    cells[1] = i;
  }
  CHECK(argc == 2 && i == N && last == 2 * N - 1 && sum == 5 + N * N && odd == N && found == 20 && cells[1] == N);

  struct field field = {N, grid[3]};
#pragma acc kernels loop copyin(field) copy(field.cells[0 : N])
  for (int k = 0; k < field.count; k++)
    field.cells[k] = k;
#pragma acc kernels loop independent
  for (int k = 0; k < N; k++)
    cells[k * 3 % N] = grid[3][k];
#pragma acc parallel loop auto
  for (int k = 1; k < N; k++)
    cells[k] += cells[k - 1];
#pragma acc parallel loop auto
  for (int k = 0; k < N; k++)
    cells[k] *= 2;
  CHECK(cells[N - 1] == N * (N - 1));
}
