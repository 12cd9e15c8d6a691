// flags: -fopenacc
// A reduction applies to each member of a struct and to each element of an array, at every level.
#include "../check.h"

struct Tally { char small; double large; struct { int bins[3]; } inner; };

int main(int count, char **arguments) {
  struct Tally sums = {1, 0.5}, most[2] = {0};
  int bins[4] = {0}, *seeds = (int[]){1, 2, 3}, total = 0;
#pragma acc parallel loop gang reduction(+ : sums, bins) reduction(max : most)
  for (int i = 0; i < 12; i++) {
    bins[i % 4] += i;
    if (i > most[i % 2].large) most[i % 2].large = i;
#pragma acc loop vector reduction(+ : sums)
    for (int j = 0; j < 9; j++) sums.small += 1, sums.large += j, sums.inner.bins[j % 3] += 2;
  }
  CHECK(sums.small == 109 && sums.large == 432.5 && sums.inner.bins[2] == 72);
  CHECK(most[0].large == 10 && most[1].large == 11 && most[1].small == 0 && bins[3] == 21);

  // A private copy starts from the host's values, whatever the device holds and however late it runs.
#pragma acc data copyin(seeds[0:3])
  {
    seeds[2] = 30;
#pragma acc parallel num_gangs(2) firstprivate(seeds[count:2]) reduction(+ : total) async
    total += seeds[1] + seeds[2]++;
    seeds[1] = 0;
  }
#pragma acc wait
  CHECK(total == 64 && seeds[2] == 30);
}
