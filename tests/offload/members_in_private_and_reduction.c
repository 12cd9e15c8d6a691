// flags: -fopenacc
// A clause copies one member of a struct, and the other members stay shared.
#include "../check.h"

enum { N = 1000, SUM = N * (N - 1) / 2 };
typedef struct { int step; long sum; struct { int most, scratch; } inner; int bins[4], *cells, out[N]; } State;
State global = {.step = 3};

static void reductions(void) {
  int cells[2] = {1, 2};
  State s = {.step = 2, .sum = 5, .cells = cells};
#pragma acc parallel loop reduction(+ : s.sum, s.bins, global.sum) reduction(max : s.inner.most)
  for (int i = 0; i < N; i++) {
    s.sum += i * s.step;
    s.bins[i % 4]++;
    global.sum += global.step;
    if (i > s.inner.most) s.inner.most = i;
    s.out[i] = i;
  }
  CHECK(s.sum == 5 + 2 * SUM && s.bins[3] == N / 4 && s.inner.most == N - 1 && global.sum == 3 * N);
  for (int i = 0; i < N; i++) CHECK(s.out[i] == i);
#pragma acc parallel loop reduction(+ : s.cells[0:2])
  for (int i = 0; i < N; i++) s.cells[i % 2] += s.step;
  CHECK(s.cells == cells && cells[0] == N + 1 && cells[1] == N + 2);
  s.sum = 0;
#pragma acc data copy(s)
#pragma acc parallel reduction(+ : s.sum)
  {
#pragma acc loop gang reduction(+ : s.sum)
    for (int i = 0; i < 10; i++) {
#pragma acc loop vector reduction(+ : s.sum)
      for (int j = 0; j < N; j++) s.sum += s.out[j];
    }
  }
  CHECK(s.sum == 10 * SUM);
}

static void copies(void) {
  State s = {.step = 2, .inner = {7, 9}};
#pragma acc parallel loop private(s.inner.scratch) firstprivate(s.step)
  for (int i = 0; i < N; i++) {
    s.inner.scratch = i * s.step;
    s.out[i] = s.inner.scratch + s.inner.most;
  }
  for (int i = 0; i < N; i++) CHECK(s.out[i] == 2 * i + 7);
#pragma acc serial firstprivate(s.inner)
  s.sum = s.inner.most += 1;
  CHECK(s.sum == 8 && s.inner.most == 7 && s.inner.scratch == 9);
#pragma acc parallel loop gang
  for (int i = 0; i < 50; i++) {
    struct { int count, sum; } row = {N, i};
#pragma acc loop vector reduction(+ : row.sum)
    for (int j = 0; j < row.count; j++) row.sum += j;
    s.out[i] = row.sum;
  }
  for (int i = 0; i < 50; i++) CHECK(s.out[i] == SUM + i);
}

static void with_data_clauses(void) {
  State s = {.step = 2};
#pragma acc parallel loop copy(s.sum) copyin(s.step) reduction(+ : s.sum) default(none)
  for (int i = 0; i < N; i++) s.sum += s.step;
  CHECK(s.sum == 2 * N);
#pragma acc parallel loop copyin(s.step) copyout(s.out) reduction(+ : s.sum)
  for (int i = 0; i < N; i++) s.sum += s.out[i] = s.step;
  CHECK(s.sum == 4 * N && s.out[N - 1] == 2);
#pragma acc data copyin(s.step)
#pragma acc parallel loop reduction(+ : s.bins[1:2])
  for (int i = 0; i < N; i++) s.bins[1 + i % 2] += s.step;
  CHECK(s.bins[0] == 0 && s.bins[2] == N);
#pragma acc parallel loop reduction(+ : s.sum) async(1)
  for (int i = 0; i < N; i++) s.sum += s.out[i]++;
#pragma acc wait
  CHECK(s.sum == 6 * N && s.out[0] == 3);
#pragma acc serial
#pragma acc loop reduction(+ : s.sum)
  for (int i = 0; i < N; i++) s.sum += 1;
  CHECK(s.sum == 7 * N);
}

int main(void) {
  with_data_clauses();
  reductions();
  copies();
}
