// flags: -fopenmp
// A body that a directive repeats keeps its labels, and a transformation can reach the loops below generated ones.
#include "../check.h"

int main(int count, char **) {
  int cells[10] = {0};
#pragma omp split counts(3, omp_fill, 2)
  for (int i = 0; i < 10; i++) {
    if (i % 2) goto odd;
  again:
    if (++cells[i] < i) goto again;
    continue;
  odd:
    cells[i] = -i;
  }
  for (int i = 0; i < 10; i++) CHECK(cells[i] == (i % 2 ? -i : i ? i : 1));

  for (int loose = 0; loose <= count; loose++) {
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop nogroup(loose)
      for (int i = 0; i < 10; i++) {
        if (i == 4) goto skip;
        cells[i] = loose + 1;
      skip:;
      }
      if (loose) {
#pragma omp taskwait
      }
      CHECK(cells[9] == loose + 1 && cells[0] == loose + 1 && cells[4] == 4);
    }
  }

  int order[12], next = 0;
#pragma omp tile sizes(2) apply(intratile : interchange)
  for (int j = 0; j < 4; j++)
    for (int k = 0; k < 3; k++) order[next++] = 10 * j + k;
  for (int i = 0; i < 12; i++) CHECK(order[i] == 10 * (i / 6 * 2 + i % 2) + i % 6 / 2);
}
