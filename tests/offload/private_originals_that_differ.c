// flags: -fopenmp
// Each thread's own original, whatever it holds, has the whole team's result folded in.
#include "../check.h"
#include <omp.h>

static int sections_of(int n, int length) {
  int me = omp_get_thread_num(), own[8], *cells = own, grid[2][3] = {{me}}, least = 5 - me, wrong = 0;
  for (int i = 0; i < 8; i++) own[i] = 100 * me + i;
#pragma omp for reduction(original(private), + : cells[2 : length]) reduction(+ : grid) reduction(min : least) nowait
  for (int i = 0; i < n * length; i++) cells[2 + i % length]++, grid[1][2] += 2, least = least < i + 4 ? least : i + 4;
  for (int i = 0; i < 8; i++) wrong += own[i] != 100 * me + i + (i >= 2 && i < 2 + length ? n : 0);
  return wrong + (grid[0][0] != me) + (grid[1][2] != 2 * n * length) + (least != (n && me < 1 ? 4 : 5 - me));
}

static int scanned(int *sums, int n) {
  int sum = 7, count = omp_get_thread_num();
#pragma omp for reduction(inscan, + : sum) reduction(+ : count)
  for (int i = 0; i < n; i++) {
    sum += i, count++;
#pragma omp scan inclusive(sum)
    sums[i] = sum, count++;
  }
  return (sum != 7 + n * (n - 1) / 2) + (count != omp_get_thread_num() + 2 * n);
}

int main(void) {
  for (int threads = 1; threads <= 5; threads += 2) {
    int wrong = 0, sums[40], total = 0, members = 0;
#pragma omp target parallel num_threads(threads) reduction(+ : wrong, total, members) map(from : sums)
    {
      wrong += sections_of(0, 3) + sections_of(9, 4) + scanned(sums, 40);
      members++;
#pragma omp for reduction(+ : total)
      for (int i = 0; i < 10; i++) total++;
    }
    CHECK(wrong == 0 && total == 10 * members);
    for (int i = 0; i < 40; i++) CHECK(sums[i] == 7 + i * (i + 1) / 2);
  }
}
