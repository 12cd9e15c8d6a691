// flags: -fopenacc
// The loops that the compiler puts on vector lanes keep the meaning of the scalars that they write.
#include "../check.h"

enum { N = 70 };

int main(int argc, char **argv) {
  int i, j, factor = 3, row = 0, never = argc > 99, a[N], b[N];
  long total = 0;

#pragma acc parallel loop
  for (i = 0; i < N; i++) {
    if (never) factor = 0;
    a[i] = factor * i;
  }
#pragma acc parallel loop reduction(+ : total)
  for (i = 0; i < N; i++) {
    row = 0;
#pragma acc loop
    for (j = 0; j < i; j++) row += a[j];
    b[i] = row;
#pragma acc loop
    for (j = 0; j < N; j++) total += j;
  }
  for (i = 0; i < N; i++) CHECK(b[i] == 3 * i * (i - 1) / 2);
  CHECK(total == N * N * (N - 1) / 2);

  // A sequential loop may have any form.
#pragma acc parallel loop gang
  for (i = 0; i < N; i++) {
#pragma acc loop seq private(row)
    for (j = 1; j < 1000; j *= 2) {
      a[i] = row = j;
      if (row > i) break;
    }
  }
  CHECK(a[0] == 1 && a[5] == 8 && a[64] == 128);
  return 0;
}
