// flags: -fopenmp
// Code at the level of a team runs once, between parallel regions that share its variables.
#include "../check.h"
#include <omp.h>

enum { ROWS = 11, COLUMNS = 150 };
struct scale { double factor; long offset; };

// A parallel region in a function that a team calls.
static double scaled_sum(struct scale scale, const double *row, int count) {
  double sum = 0;
  scale.offset++;
#pragma omp parallel for reduction(+ : sum)
  for (int j = 0; j < count; j++)
    sum += scale.factor * row[j] + scale.offset;
  return sum;
}

// Worksharing in a function that a parallel region calls.
static void mirror(int *cells, int count, int *total) {
#pragma omp for
  for (int j = 0; j < count; j++)
    cells[j] = j;
#pragma omp for reduction(+ : total[0 : 1])
  for (int j = 0; j < count; j++)
    *total += cells[count - 1 - j];
}

static int depth(int n) { return n ? 1 + depth(n - 1) : 0; }

int main(void) {
  static double grid[ROWS][COLUMNS], sums[ROWS];
  int visits[ROWS] = {0}, most = 0, length = COLUMNS;
#pragma omp target teams distribute reduction(max : most) thread_limit(40)
  for (int i = 0; i < ROWS; i++) {
    double staged[COLUMNS], large[5000], varying[length];
    int flag = 0;
    visits[i] += depth(1);
#pragma omp parallel for
    for (int j = 0; j < COLUMNS; j++)
      staged[j] = large[4999 - j] = varying[j] = i + j, j == 77 ? flag = i : 0;
#pragma omp parallel for
    for (int j = 0; j < COLUMNS; j++)
      grid[i][j] = staged[COLUMNS - 1 - j] + large[4999 - j] + varying[0] - flag;
    sums[i] = scaled_sum((struct scale){2, 0}, grid[i], COLUMNS);
    most = most > flag ? most : flag;
  }
  for (int i = 0; i < ROWS; i++)
    CHECK(visits[i] == 1 && sums[i] == COLUMNS * (2.0 * (2 * i + COLUMNS - 1) + 1));
  CHECK(most == ROWS - 1);

  int total = 0, cells[COLUMNS], singles = 0, guarded = 0, team = 0, order[20], next = 0, copied = 0, nested = 0;
#pragma omp target map(total, singles, guarded, team, next, copied, nested)
  {
    int sections = 0;
#pragma omp parallel num_threads(5)
    {
      int chosen;
      mirror(cells, COLUMNS, &total);
#pragma omp single copyprivate(chosen)
      singles++, team = chosen = omp_get_num_threads();
#pragma omp critical
      guarded++, copied += chosen;
#pragma omp sections reduction(+ : sections)
      {
        sections += 1;
#pragma omp section
        sections += 2;
      }
#pragma omp for ordered
      for (int i = 0; i < 20; i++)
#pragma omp ordered
        order[next++] = i;
#pragma omp masked
#pragma omp parallel
#pragma omp task
      nested = omp_get_level() * 10 + omp_get_thread_num();
    }
    singles += 10 * sections;
  }
  CHECK(total == COLUMNS * (COLUMNS - 1) / 2 && singles == 31 && guarded == team && copied == team * team);
  CHECK(next == 20 && order[13] == 13 && nested == 20);

  // All teams share the region's one copy of a scalar.
  int tickets = 0, taken[300] = {0};
#pragma omp target teams distribute parallel for num_teams(3)
  for (int i = 0; i < 300; i++) {
    int mine;
#pragma omp atomic capture
    mine = tickets++;
    taken[mine]++;
  }
  for (int i = 0; i < 300; i++)
    CHECK(taken[i] == 1 && tickets == 0);

  int last = 0;
#pragma omp target teams distribute num_teams(1) map(last)
  for (int i = 0; i < 2; i++) {
#pragma omp simd lastprivate(last)
    for (int j = 0; j < 70; j++)
      last = j + i;
  }
  CHECK(last == 70);
}
