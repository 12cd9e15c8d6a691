// flags: -fopenmp
// A team has one copy of a groupprivate variable, for all its threads and all the functions that it calls.
#include "../check.h"
#include <omp.h>

int tile[16];
static int owner;
#pragma omp groupprivate(tile, owner)

static void fill(int i) { tile[i] = owner * 100 + i; }

static int *counter(void) {
  static int count;
#pragma omp groupprivate(count)
  return &count;
}

static int sum(void) {
  int total = 0;
  for (int i = 0; i < 16; i++) total += tile[i];
  return total;
}

int main(void) {
  int sums[5], counts[70];
  owner = -1;
#pragma omp target teams num_teams(5) map(from : sums)
  {
    owner = omp_get_team_num();
#pragma omp parallel for
    for (int i = 0; i < 16; i++) fill(i);
    sums[owner] = sum() + tile[1];
  }
  for (int team = 0; team < 5; team++) CHECK(sums[team] == 1700 * team + 121);
#pragma omp target teams distribute map(from : counts)
  for (int i = 0; i < 70; i++) {
    *counter() = i;
    for (int k = 0; k < 1000; k++) __atomic_fetch_add(counter(), 1, __ATOMIC_RELAXED);
    counts[i] = *counter();
  }
  for (int i = 0; i < 70; i++) CHECK(counts[i] == i + 1000);
  fill(3);
  CHECK(owner == -1 && tile[3] == -97);
}
