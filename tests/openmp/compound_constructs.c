// flags: -fopenmp
// Compound directives from before and after 6.0 give what their leaves give when nested.
#include "../check.h"

enum { N = 100, SUM = N * (N - 1) / 2 };

int main(void) {
  int i, last = -1, scale = 2, val = 1, a[N];
  long sum = 0, position = 0;

#pragma omp target teams distribute parallel for simd reduction(+ : sum) lastprivate(last) firstprivate(scale) if(N > 1)
  for (i = 0; i < N; i++) sum += last = scale * i;
  CHECK(sum == 2 * SUM && last == 2 * (N - 1) && i == N);

  sum = 0;
#pragma omp target teams loop reduction(+ : sum)
  for (int k = 0; k < N; k++) sum += a[k] = k;
#pragma omp parallel loop reduction(+ : sum)
  for (int k = 0; k < N; k++) sum += a[k];
  CHECK(sum == 2 * SUM);

  sum = 0;
#pragma omp parallel single task shared(sum)
  sum++;
#pragma omp parallel masked simd reduction(+ : sum)
  for (int k = 0; k < N; k++) sum += k;
  CHECK(sum == 1 + SUM);

#pragma omp parallel for linear(position : val + 1) num_threads(parallel : 3)
  for (unsigned k = N; k > 0; k = k + -1) a[k - 1] = position, position += 2;
  CHECK(position == 2 * N && a[N - 1] == 0 && a[0] == 2 * (N - 1));

  sum = 0;
#pragma omp parallel sections reduction(+ : sum) lastprivate(last)
  {
    sum += 1;
#pragma omp section
    int ten = 10;
    sum += last = ten;
  }
  CHECK(sum == 11 && last == 10);
  return 0;
}
