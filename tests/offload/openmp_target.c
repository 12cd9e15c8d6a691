// flags: -fopenmp
// Target regions with map clauses, teams, threads and reductions.
#include "../check.h"
#include <omp.h>

enum { N = 2100 };
struct field { int count; double *cells; };

static double dot(int n, const double *a, const double *b) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : a[0 : n], b[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

int main(void) {
  static double a[N], b[N];
  double scale = 2, table[2] = {1, 3};
#pragma omp target teams distribute parallel for simd map(from : a, b) firstprivate(table)
  for (int i = 0; i < N; i++)
    a[i] = scale * i, b[i] = table[i % 2];
  CHECK(a[N - 1] == 2 * (N - 1) && dot(4, a, b) == 28 && dot(0, a, b) == 0 && dot(N, b, b) == 5 * N);

  int team[N], thread[N], last = 0, teams = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(5) dist_schedule(static, 100) \
    lastprivate(last) reduction(max : teams)
  for (int i = 0; i < N; i++)
    team[i] = omp_get_team_num(), thread[i] = omp_get_thread_num(), last = i, teams = omp_get_num_teams();
  CHECK(last == N - 1 && teams == 3);
  for (int i = 0; i < N; i++)
    CHECK(team[i] == i / 100 % 3 && thread[i] < 5);

  struct field field = {N, a};
  int count = 0;
#pragma omp target data map(to : field) map(tofrom : field.cells[0 : N])
  {
#pragma omp target teams distribute
    for (int i = 0; i < field.count; i++)
      field.cells[i] = -i;
#pragma omp target parallel for map(count)
    for (int i = 0; i < N; i++) {
#pragma omp atomic
      count += field.cells[i] == -i;
    }
  }
  CHECK(count == N && a[7] == -7 && field.cells == a);

  // A scalar that is not mapped is the region's own.
#pragma omp target map(from : count)
  count = ++scale + omp_get_num_teams();
  CHECK(count == 4 && scale == 2);
}
