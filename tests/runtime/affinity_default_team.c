// flags: -fopenmp
// threads: default
// With OMP_NUM_THREADS unset, a one-CPU affinity mask set before the first region gives a default team of one.
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

int main(void) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  CPU_SET(sched_getcpu(), &allowed);
  if (sched_setaffinity(0, sizeof allowed, &allowed))
    return 2;
  int members = 0;
#pragma omp parallel reduction(+ : members)
  members++;
  printf("team of %d\n", members);
  return members != 1;
}
