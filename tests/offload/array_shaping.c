// flags: -fopenmp
// `([n][m])p` makes rows and columns of what a pointer points to.
#include "../check.h"
#include <omp.h>

static void columns(int *p, int n, int m) {
  int is_host;
  for (int i = 0; i < n * m; i++) p[i] = 0;
#pragma omp target enter data map(to : p[0 : n * m])
#pragma omp target map(from : is_host)
  {
    is_host = omp_is_initial_device();
    for (int i = 0; i < n * m; i++) p[i] = i + 1;
  }
#pragma omp target update from((([n][m])p)[0 : n][1], (([n][m])p)[2], (([n][m])p)[ : : 3][m - 2 :])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int is_named = j == 1 || i == 2 || (i % 3 == 0 && j >= m - 2);
      CHECK(p[i * m + j] == (is_named || is_host ? i * m + j + 1 : 0));
    }
#pragma omp target update from(([n][m])p)
  for (int i = 0; i < n * m; i++) CHECK(p[i] == i + 1);
#pragma omp target exit data map(release : p[0 : n * m])
}

int main(void) {
  int cells[35], *p = cells;
  columns(p, 5, 7);
#pragma omp parallel
#pragma omp single
  for (int step = 0; step < 50; step++) {
#pragma omp task depend(inout : (([5][7])p)[1 : 2][0 : 7])
    p[7] = p[7] == 8 + 2 * step ? p[7] + 1 : 0;
#pragma omp task depend(inout : p[7 : 14])
    p[7]++;
  }
  CHECK(p[7] == 108);
}
