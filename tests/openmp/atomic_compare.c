// flags: -fopenmp
// Every form of 'atomic compare'.
#include "../check.h"

int main(void) {
  int most = 0, owner = -1, winners = 0;
  double least = 1e9;
  long double wide = 0;
#pragma omp parallel for reduction(+ : winners)
  for (int i = 0; i < 1000; i++) {
    int won;
#pragma omp atomic compare
    if (most < i) most = i;
#pragma omp atomic compare seq_cst
    least = i + 0.5 < least ? i + 0.5 : least;
#pragma omp atomic compare
    wide = wide < i ? i : wide;
#pragma omp atomic compare capture weak fail(acquire)
    { won = owner == -1; if (won) { owner = i; } }
    winners += won;
  }
  CHECK(most == 999 && least == 0.5 && wide == 999 && winners == 1);

  short x = 1;
  int v = 0, r;
#pragma omp atomic compare capture
  { v = x; x = x == 1 ? 2 : x; }
  CHECK(v == 1 && x == 2);
#pragma omp atomic compare capture
  { if (5 > x) x = 5; v = x; }
  CHECK(v == 5 && x == 5);
#pragma omp atomic compare capture
  v = x = x > 3 ? 3 : x;
  CHECK(v == 3 && x == 3);
#pragma omp atomic compare capture
  if (x == 3) x = 4; else v = x;
  CHECK(v == 3 && x == 4);
#pragma omp atomic compare capture
  { r = x == 65540; if (r) x = 9; else v = x; }
  CHECK(!r && v == 4 && x == 4);
}
