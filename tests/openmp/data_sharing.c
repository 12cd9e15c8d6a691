// flags: -fopenmp
// Private copies of every kind of variable start and end as their clauses say.
#include "../check.h"
#include <omp.h>

struct pair { long a; double b; };
static int counter = 5, table[3] = {1, 2, 3};
#pragma omp threadprivate(counter, table)
static double global = 2.5;

static void orphaned(int n, int *out) {
  int scale = 3, last = 0;
#pragma omp for firstprivate(scale) private(last)
  for (int i = 0; i < n; i++)
    last = scale * i, out[i] = last;
}

static void variable_length(int n) {
  int row[n], grid[n][n + 1];
  for (int i = 0; i < n; i++)
    row[i] = i;
#pragma omp parallel firstprivate(row) private(grid)
  {
    CHECK(sizeof grid == sizeof(int) * n * (n + 1) && row[n - 1] == n - 1);
    grid[n - 1][n] = row[0] = omp_get_thread_num() + 1;
#pragma omp barrier
    CHECK(grid[n - 1][n] == omp_get_thread_num() + 1 && row[0] == grid[n - 1][n]);
  }
  CHECK(row[0] == 0);
#pragma omp parallel for lastprivate(row)
  for (int i = 0; i < 10; i++)
    for (int k = 0; k < n; k++)
      row[k] = i + k;
  CHECK(row[n - 1] == 8 + n);
}

int main(void) {
  struct pair pair = {1, 2};
  long double wide = 4;
  _Complex double z = 3;
  int out[40], both = 7;
#pragma omp parallel firstprivate(pair, wide, z, global)
  {
    CHECK(pair.a == 1 && pair.b == 2 && wide == 4 && z == 3 && global == 2.5);
#pragma omp barrier
    pair.a = wide = z = global = 0;
    orphaned(40, out);
  }
  CHECK(pair.a == 1 && wide == 4 && z == 3 && global == 2.5 && out[39] == 117);

#pragma omp parallel for firstprivate(both) lastprivate(both, pair)
  for (int i = 0; i < 20; i++) {
    CHECK(both == 7);
    pair.a = i;
    if (i == 19)
      both = 8;
  }
  CHECK(both == 8 && pair.a == 19);
  variable_length(9);

  counter = 11, table[2] = 12;
#pragma omp parallel copyin(counter, table)
  {
    CHECK(counter == 11 && table[2] == 12);
    counter = 100 + omp_get_thread_num();
  }
#pragma omp parallel
  {
    CHECK(counter == 100 + omp_get_thread_num());
    int chosen;
#pragma omp single copyprivate(chosen, table)
    chosen = table[0] = 42;
    CHECK(chosen == 42 && table[0] == 42);
  }
}
