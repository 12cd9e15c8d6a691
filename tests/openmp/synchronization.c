// flags: -fopenmp
// The constructs that pick threads, exclude them and make them wait.
#include "../check.h"
#include <omp.h>

enum { ROUNDS = 300 };

int main(void) {
  int singles = 0, primaries = 0, filtered = -1, sections[3] = {0}, last = 0, team = 0;
  long named = 0, unnamed = 0;
#pragma omp parallel
  {
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single
      singles++;
      CHECK(singles >= round + 1);
#pragma omp master
      primaries += omp_get_thread_num() == 0;
#pragma omp critical(outer)
      {
        named++;
#pragma omp critical
        unnamed++;
      }
#pragma omp sections lastprivate(last)
      {
        sections[0]++;
#pragma omp section
        sections[1]++, last = 1;
#pragma omp section
        sections[2]++, last = 2;
      }
    }
#pragma omp masked filter(omp_get_num_threads() - 1)
    filtered = omp_get_thread_num(), team = omp_get_num_threads();
  }
  CHECK(singles == ROUNDS && primaries == ROUNDS && filtered == team - 1 && last == 2);
  CHECK(named == ROUNDS * team && unnamed == named && sections[0] + sections[1] + sections[2] == 3 * ROUNDS);

  int data = 0, ready = 0;
#pragma omp parallel num_threads(2) if (team > 0)
  if (omp_get_thread_num() == 0) {
    data = 42;
#pragma omp flush
#pragma omp atomic write
    ready = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read
      seen = ready;
    }
#pragma omp flush
    CHECK(data == 42);
  }
#pragma omp parallel if (team < 0)
  CHECK(omp_get_num_threads() == 1 && !omp_in_parallel());
}
