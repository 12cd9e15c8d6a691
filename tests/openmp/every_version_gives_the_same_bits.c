// flags: -fopenmp
// Hides CPU features from the program, so that each version of the loops runs.
#include "../check.h"

extern unsigned __cpu_model[4];
enum { N = 1000, AVX2 = 1 << 10, AVX512 = 1 << 15 };

struct span {
  double low, high, sum;
};

__attribute__((noinline)) static struct span widen(struct span span, int n, const _Float16 *x) {
  double low = span.low, high = span.high;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (int i = 0; i < n; i++) {
    low = x[i] < low ? x[i] : low;
    high = x[i] > high ? x[i] : high;
  }
  return (struct span){low, high, span.sum};
}

int main(void) {
  static double x[N], y[N];
  static _Float16 h[N];
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < N; i++)
      x[i] = 1.0 / (i + 3), y[i] = -(x[i] * 0.1);
#pragma omp parallel for simd
    for (int i = 0; i < N; i++) {
      y[i] += x[i] * 0.1;
      h[i] = i + 1 + 0x1p-11 + 0x1p-40;
    }
    for (int i = 0; i < N; i++)
      CHECK(y[i] == 0);
    // Rounding through float would lose the last term and give 1.
    CHECK(h[0] == 1 + 0x1p-10);
    struct span span = widen((struct span){5, 5, 7}, N, h);
    CHECK(span.low == h[0] && span.high == N && span.sum == 7);
    __cpu_model[3] &= round ? ~AVX2 : ~AVX512;
  }
}
