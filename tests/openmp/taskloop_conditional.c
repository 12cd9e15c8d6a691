// flags: -fopenmp
// After a taskloop, a conditional lastprivate has the value of the latest iteration that assigned to it.
#include "../check.h"

static void search(int count, int grain) {
  int found = -1, never = 7, seeded = 5, plain = 0, fresh = 0;
#pragma omp taskloop lastprivate(conditional : found, never) lastprivate(plain) grainsize(grain)
  for (int i = 0; i < count; i++) {
    plain = i;
    if (i < 0) never = i;
    if (i % 37 != 3) continue;
    found = i;
  }
  CHECK(found == (count > 3 ? (count - 4) / 37 * 37 + 3 : -1) && never == 7 && (!count || plain == count - 1));
#pragma omp taskloop firstprivate(seeded) lastprivate(conditional : seeded) grainsize(strict : 1) reduction(+ : fresh)
  for (int i = 0; i < count; i++) {
    fresh += seeded == 5;
    if (i < 2) seeded += i + 1;
  }
  CHECK(fresh == count && seeded == (count > 1 ? 7 : 5 + count));
}

int main(void) {
  int counts[] = {0, 1, 4, 100, 5000};
  for (int i = 0; i < 5; i++) {
    search(counts[i], 9);
#pragma omp parallel num_threads(4)
#pragma omp single
    search(counts[i], i + 1);
  }
  double cell = 0;
#pragma omp parallel masked taskloop simd collapse(2) lastprivate(conditional : cell) num_tasks(7) num_threads(3)
  for (int i = 20; i > 0; i--)
    for (int j = 0; j < 20; j++)
      if (i * j == 36) cell = i + j / 100.0;
  CHECK(cell == 2 + 18 / 100.0);
}
