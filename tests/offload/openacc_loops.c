// flags: -fopenacc
// Compute regions with data clauses, private variables and reductions at each level.
#include "../check.h"
#include <math.h>

enum { N = 1500, ROWS = 37, COLUMNS = 45 };
static double grid[ROWS][COLUMNS];
static const float weights[] = {1, 2, 4};
struct point { float x, y; };

static struct point mirrored(struct point p) { return (struct point){p.y, p.x}; }

static void axpy(int n, float scale, const float *x, float *y) {
#pragma acc parallel loop copyin(x[0 : n]) copy(y[0 : n])
  for (int i = 0; i < n; i++)
    y[i] += scale * x[i];
}

int main(void) {
  float x[N], y[N];
#pragma acc parallel loop copyout(x, y)
  for (int i = 0; i < N; i++)
    x[i] = i, y[i] = weights[i % 3];
  axpy(N - 100, 2, x + 50, y + 100);
  axpy(0, 2, x, y);
  for (int i = 0; i < N; i++)
    CHECK(y[i] == weights[i % 3] + (i < 100 ? 0 : 2 * (i - 50)));

  double sum = 1, most = -1, row_sums[ROWS];
  char any = 0;
  int bins[3] = {0};
#pragma acc data create(grid) copyout(row_sums)
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < ROWS; i++)
      for (int j = COLUMNS - 1; j >= 0; j--)
        grid[i][j] = mirrored((struct point){j, i}).x * 100 + j;
#pragma acc parallel loop gang reduction(+ : sum, bins) reduction(max : most) reduction(|| : any)
    for (int i = 0; i < ROWS; i++) {
      double row = 0;
#pragma acc loop vector reduction(+ : row) reduction(max : most)
      for (int j = 0; j < COLUMNS; j++)
        row += grid[i][j], most = fmax(most, sqrt(grid[i][j] * grid[i][j]));
      row_sums[i] = row, sum += row, any = any || i == 20, bins[i % 3]++;
    }
  }
  CHECK(row_sums[2] == 200 * COLUMNS + 990 && sum == 1 + 666 * 100 * COLUMNS + 990 * ROWS);
  CHECK(most == 3644 && any == 1 && bins[0] == 13 && bins[2] == 12);

  // Each gang runs the region, and a loop's reduction ends with the region.
  int gangs = 0, start = 5, total = 100;
#pragma acc parallel num_gangs(70) reduction(+ : gangs) copy(total)
  {
    gangs = start++;
#pragma acc loop gang reduction(+ : total)
    for (int i = 0; i < N; i++)
      total += start;
  }
  CHECK(gangs == 350 && start == 5 && total == 100 + 6 * N);

  double energy = 0;
#pragma acc parallel loop num_gangs(3) vector_length(64) reduction(+ : energy) copyin(x[10 : 20])
  for (int i = 10; i < 30; i++)
    energy += exp(log(x[i]));
  CHECK(fabs(energy - 390) < 1e-3);
}
