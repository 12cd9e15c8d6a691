// flags: -fopenmp
// Atomic updates lose nothing, in any form and on any type.
#include "../check.h"

enum { N = 2000 };

#define COUNTS(type)                                        \
  {                                                         \
    type up = 0, down = N, flipped = 0, tickets = 0;        \
    char taken[N + 1] = {0};                                \
    PRAGMA(omp parallel for)                                \
    for (int i = 0; i < N; i++) {                           \
      type ticket;                                          \
      PRAGMA(omp atomic) up += 1;                           \
      PRAGMA(omp atomic update seq_cst) down = down - 1.0;  \
      PRAGMA(omp atomic) flipped = 1 - flipped;             \
      PRAGMA(omp atomic capture) ticket = tickets += 1;     \
      taken[(int)ticket]++;                                 \
    }                                                       \
    CHECK(up == N && down == 0 && flipped == 0);            \
    for (int i = 1; i <= N; i++)                            \
      CHECK(taken[i] == 1);                                 \
  }

int main(void) {
  COUNTS(short) COUNTS(unsigned) COUNTS(long) COUNTS(__int128)
  COUNTS(float) COUNTS(double) COUNTS(long double) COUNTS(_Complex float) COUNTS(_Complex double)

  struct { unsigned low : 13, high : 14; } bits = {0};
  int cells[N], *cursor = cells, mask = 0, swapped = -1;
  long swaps = 0;
#pragma omp parallel for reduction(+ : swaps)
  for (int i = 0; i < N; i++) {
    int *own, old;
#pragma omp atomic
    bits.low++;
#pragma omp atomic
    bits.high += 2;
#pragma omp atomic
    mask |= 1 << i % 9;
#pragma omp atomic capture
    { own = cursor; cursor++; }
    *own = 1;
#pragma omp atomic capture
    { old = swapped; swapped = i; }
    swaps += old;
  }
  CHECK(bits.low == N && bits.high == 2 * N && mask == 511 && cursor == cells + N);
  CHECK(swaps + swapped == N * (N - 1L) / 2 - 1);
}
