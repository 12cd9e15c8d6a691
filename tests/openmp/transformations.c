// flags: -fopenmp
// Each transformation runs the iterations in its own order, and leaves the counters as the loops would.
#include <string.h>
#include "../check.h"

static char trace[200];
static void note(int value) { sprintf(strchr(trace, 0), "%d ", value); }
#define TRACED(text) (CHECK(!strcmp(trace, text " ")), *trace = 0)

int main(int three, char **arguments) {
  int i, j;
  three += 2;
#pragma omp tile sizes(2, three - 1)
  for (i = 1; i <= three; i++)
    for (j = 5; j > 0; j -= 2) note(10 * i + j);
  TRACED("15 13 25 23 11 21 35 33 31");
  CHECK(i == 4 && j == -1);
#pragma omp stripe sizes(3)
  for (unsigned k = 0; k < 7; k++) note(k);
  TRACED("0 3 6 1 4 2 5");
#pragma omp interchange
  for (int k = 0; k < 2; k++)
    for (char *p = trace; p < trace + 2; p++) note(10 * k + (p - trace));
  TRACED("0 10 1 11");
#pragma omp reverse
  for (i = 0; i < 10; i += three) {
    if (i == 6) continue;
    note(i);
  }
  TRACED("9 3 0");
#pragma omp fuse looprange(2, 2)
  {
    for (i = 0; i < 2; i++) note(i);
    for (i = 10; i < 13; i++) note(i);
#pragma omp reverse
    for (int k = 20; k < 22; k++) note(k);
  }
  TRACED("0 1 10 21 11 20 12");
#pragma omp split counts(2, omp_fill, 1) apply(split(2) : reverse)
  for (i = 0; i < 6; i++) note(i);
  TRACED("0 1 4 3 2 5");
#pragma omp tile sizes(3) apply(grid : reverse) apply(intratile : unroll partial(2))
  for (i = 0; i < 7; i++) note(i);
  TRACED("6 3 4 5 0 1 2");
#pragma omp reverse
#pragma omp unroll partial(2)
  for (i = 0; i < 5; i++) note(i);
  TRACED("4 2 3 0 1");
#pragma omp unroll full
  for (i = 0; i < 3; i++) note(i);
  TRACED("0 1 2");

  long sum = 0;
#pragma omp parallel for collapse(4) reduction(+ : sum) lastprivate(i)
#pragma omp tile sizes(4, 4)
  for (i = 0; i < 10; i++)
    for (j = 0; j < 9; j++) sum += i * j;
  CHECK(sum == 45 * 36 && i == 10);
}
