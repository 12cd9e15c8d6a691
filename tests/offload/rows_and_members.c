// flags: -fopenacc -fopenmp
// Data that is reached through pointers and members, or that has gaps.
#include "../check.h"
#include <openacc.h>

struct Vector { long tag; int length; double *values; struct Vector *next; };

static double *counting(int n) {
  double *values = malloc(n * sizeof *values);
  for (int i = 0; i < n; i++) values[i] = i;
  return values;
}

static void rows(int n, int m) {
  double **in = malloc(n * sizeof *in), *out[4], ***deep = malloc(2 * sizeof *deep);
  for (int i = 0; i < n; i++) in[i] = counting(m), out[i] = counting(m);
  double *first = out[0];
#pragma acc data copyin(in[0:n][0:m]) copyout(out[0:n][1:m - 1])
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++) out[i][j] = in[i][j] + i;
    in[2][3] = 40;
#pragma acc update device(in[1:2][3:1])
#pragma acc serial present(in[0:n][0:m])
    out[0][1] = in[2][3];
  }
  CHECK(out[0] == first && out[0][0] == 0 && out[0][1] == 40 && out[3][4] == 7);
  deep[0] = in, deep[1] = out;
#pragma acc parallel loop copy(deep[0:2][0:n][0:m])
  for (int i = 0; i < n; i++) deep[1][i][0] = deep[0][i][2];
  CHECK(out[3][0] == 2 && deep[1] == out);
}

static void gaps(int n, int m) {
  int grid[6][8] = {0};
#pragma acc parallel loop copyout(grid[1:n][2:m])
  for (int i = 1; i <= n; i++)
    for (int j = 2; j < 2 + m; j++) grid[i][j] = 10 * i + j;
  CHECK(grid[1][2] == 12 && grid[4][6] == 46 && grid[2][1] == 0 && grid[2][7] == 0);
#pragma acc enter data copyin(grid)
  for (int i = 0; i < 6; i++) grid[i][3] = -1;
#pragma acc update device(grid[0:6][3:1])
#pragma omp target update to(grid[1:2:2][::3])
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 6; i++) sum += grid[i][3] + grid[i][4];
  CHECK(sum == -6 + 14 + 24 + 34 + 44);
#pragma acc exit data delete(grid)
}

static void members(struct Vector *p, int n) {
  struct Vector s = {1, n, counting(n), p};
#pragma omp target map(p->length)
  p->length += 1;
#pragma omp target map(p->values[1:n - 1])
  p->values[2] += 10;
#pragma omp target map(to : s.tag, s.length) map(s.values[:n], s.next->values[:n])
  s.values[0] = s.tag + s.length, s.next->values[0] = 5;
  CHECK(p->length == n + 1 && p->values[2] == 12 && s.values[0] == 1 + n && p->values[0] == 5);
#pragma acc data copy(s.values[0:n], p->values[0:n])
#pragma acc parallel loop
  for (int i = 0; i < s.length; i++) s.values[i] = p->values[i];
  CHECK(s.values[2] == 12);
#pragma omp target data map(s.values[0:n])
#pragma omp target
  s.values[1] = s.length;
  CHECK(s.values[1] == n);
  double *values = s.values;
#pragma omp target map(values[0:1], values[3:1])
  values[3] = values[0];
  CHECK(values[3] == 5);
}

static void attachments(int n) {
  struct Vector s = {0, n, counting(n)};
  double *own = s.values, *alias = own, *nothing = 0;
#pragma acc enter data copyin(own[0:n], s, nothing[0:n])
#pragma acc enter data attach(s.values)
  acc_attach((void **)&s.values);
#pragma acc exit data detach(s.values)
#pragma acc serial present(s)
  s.values[1] = 8;
#pragma acc data copyin(alias)
#pragma acc data present(alias[0:n])
#pragma acc serial
  alias[2] = 9;
#pragma acc exit data detach(s.values) finalize
#pragma acc exit data copyout(own[0:n], s)
  CHECK(s.values == own && own[1] == 8 && own[2] == 9);
}

int main(void) {
  rows(4, 6);
  gaps(4, 5);
  members(&(struct Vector){0, 5, counting(5)}, 5);
  attachments(5);
}
