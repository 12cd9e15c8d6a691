// flags: -fopenacc -fopenmp
// Each lane has its own copy of a section that starts past the first element.
#include "../check.h"

int main(int one, char **) {
  int bins[4] = {0}, *p = bins, work[4], *q = work, out[64];
#pragma acc parallel loop vector reduction(+ : bins[1:2])
  for (int i = 0; i < 64; i++) bins[1 + i % 2]++;
  CHECK(bins[0] == 0 && bins[1] == 32 && bins[2] == 32 && bins[3] == 0);
#pragma acc parallel loop vector reduction(+ : p[one:one + 1])
  for (int i = 0; i < 64; i++) p[1 + i % 2]++;
#pragma omp target simd reduction(+ : p[2:2])
  for (int i = 0; i < 64; i++) p[2 + i % 2]++;
  CHECK(bins[0] == 0 && bins[1] == 64 && bins[2] == 96 && bins[3] == 32);
#pragma acc parallel loop vector private(work[1:2], q[0:2])
  for (int i = 0; i < 64; i++) {
    int sum = 0, **alias = &q;
    work[1] = work[2] = q[0] = q[1] = i;
    for (int j = 0; j < 8 * one; j++) sum += work[1 + j % 2] + (*alias)[j % 2];
    out[i] = sum;
  }
  for (int i = 0; i < 64; i++) CHECK(out[i] == 16 * i);
}
