// flags: -fopenmp -march=native
// Each lane has its own private arrays, and `safelen` keeps a real dependence in order.
#include "../check.h"

enum { N = 1000 };
static int input[N], output[N];

__attribute__((noinline)) static void inside(int *to, const int *from) {
#pragma omp simd
  for (int i = 0; i < N; i++) {
    int scratch[4];
    scratch[from[i] & 3] = i;
    to[i] = scratch[from[N - 1 - i] & 3];
  }
}

__attribute__((noinline)) static void by_clause(int *to, const int *from) {
  int scratch[4];
#pragma omp simd private(scratch)
  for (int i = 0; i < N; i++) {
    scratch[from[i] & 3] = i;
    to[i] = scratch[from[N - 1 - i] & 3];
  }
}

__attribute__((noinline)) static void histogram(int *to, const int *from) {
#pragma omp parallel for simd reduction(+ : to[0 : 4])
  for (int i = 0; i < N; i++)
    to[from[i] & 3]++;
}

__attribute__((noinline)) static void shifted(int *cells, int distance) {
#pragma omp simd safelen(4)
  for (int i = distance; i < N; i++)
    cells[i] = cells[i - distance] + 1;
}

int main(void) {
  inside(output, input);
  for (int i = 0; i < N; i++)
    CHECK(output[i] == i), output[i] = 0;
  by_clause(output, input);
  for (int i = 0; i < N; i++)
    CHECK(output[i] == i);
  histogram(output, input);
  CHECK(output[0] == N);
  shifted(input, 4);
  CHECK(input[N - 1] == (N - 1) / 4);
}
