// flags: -fopenacc
// A compute construct inside another runs whole on the thread that meets it, with its own copies.
#include "../check.h"

enum { N = 70, M = 33 };
int a[N][M], sums[N], kept[N];

static void in_gang_and_vector_loops(void) {
#pragma acc parallel loop gang vector copyout(a, sums, kept)
  for (int i = 0; i < N; i++) {
    int sum = i, scalar = 5, pair[2] = {i, 1}, scratch[2];
#pragma acc parallel loop gang reduction(+ : sum) present(a) private(scratch)
    for (int j = 0; j < M; j++) {
      scratch[j % 2] = i * j;
      a[i][j] = scratch[j % 2];
      sum += j;
    }
#pragma acc serial firstprivate(pair)
    {
      scalar += 2;
      pair[1] += scalar;
      sums[i] = pair[0] + pair[1];
    }
    sums[i] += sum;
    kept[i] = scalar + pair[1];
  }
  for (int i = 0; i < N; i++) {
    CHECK(sums[i] == 2 * i + 8 + M * (M - 1) / 2 && kept[i] == 6);
    for (int j = 0; j < M; j++) CHECK(a[i][j] == i * j);
  }
}

static void scalars(void) {
  int total = 0, seen = 0, evaluated = 0;
#pragma acc serial copy(seen, evaluated)
  {
#pragma acc parallel if(++evaluated) num_gangs(4)
    {
#pragma acc loop gang reduction(+ : total)
      for (int j = 0; j < M; j++) total += 2;
    }
#pragma acc kernels
    total += 1;
#pragma acc parallel copy(total)
    total += 10;
    seen = total;
  }
  // The outer construct has its own copy.
  CHECK(total == 0 && seen == 2 * M + 11 && evaluated == 1);
}

static void in_kernels(void) {
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int j = 0; j < M; j++) {
#pragma acc kernels loop independent
      for (int k = 0; k < 1; k++) a[i][j] = i ? a[i - 1][j] + 1 : 0;
      sum += a[i][j];
    }
    sums[i] = sum;
  }
  for (int i = 0; i < N; i++) CHECK(sums[i] == i * M);
}

static void in_queued_data(void) {
#pragma acc data copy(sums) async(1)
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++) {
    int sum = 0;
#pragma acc parallel num_gangs(1) reduction(+ : sum)
#pragma acc loop vector reduction(+ : sum)
    for (int j = 0; j < i; j++) sum++;
    sums[i] = sum;
  }
#pragma acc wait
  for (int i = 0; i < N; i++) CHECK(sums[i] == i);
}

int main(void) {
  in_queued_data();
  in_gang_and_vector_loops();
  scalars();
  in_kernels();
}
