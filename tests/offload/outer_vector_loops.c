// flags: -fopenacc -fopenmp
// A vector loop around sequential loops, and an inner `acc loop` that accumulates into an element or is not
// independent, give the sequential result.
#include "../check.h"

enum { N = 530, K = 7 };
static long a[K][N], b[N][K], sums[N], columns[N], chain[K][N];

int main(void) {
  int i, j, k, count = N;
  long total = 0, sum;
  for (k = 0; k < K; k++)
    for (j = 0; j < N; j++)
      b[j][k] = a[k][j] = j * 10 + k;
#pragma acc parallel loop private(sum) reduction(+ : total)
  for (j = 1; j < count; j++) {
    long twice = 2 * j;
    sum = 0;
    for (k = 0; k < K; k++) {
      long cell = a[k][j];
      for (int again = 0; again < 2; again++)
        sum += cell;
      total++;
    }
    sums[j] = sum + twice;
  }
  CHECK(total == K * (N - 1) && sums[0] == 0 && sums[N - 1] == 2 * (70 * (N - 1) + 21) + 2 * (N - 1));

#pragma acc parallel loop
  for (i = 0; i < N; i++) {
#pragma acc loop
    for (k = 0; k < K; k++)
      sums[i] = sums[i] - 2 * b[i][k];
  }
#pragma acc parallel loop
  for (j = 0; j < N; j++) {
#pragma acc loop
    for (k = 0; k < K; k++)
      columns[j] += a[k][j];
  }
#pragma acc parallel loop
  for (k = 0; k < K; k++) {
#pragma acc loop
    for (j = 1; j < N; j++)
      chain[k][j] = chain[k][j - 1] + k;
  }
#pragma omp simd
  for (int j = N - 1; j >= 0; j--) {
    long most = 0;
    for (int k = 0; k < K; k++)
      most = a[k][j] > most ? a[k][j] : most;
    columns[j] -= most;
  }
  for (j = 1; j < N; j++)
    CHECK(sums[j] == 2 * j && columns[j] == 60 * j + 15 && chain[3][j] == 3 * j);
}
