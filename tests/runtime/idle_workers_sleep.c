// flags: -fopenmp
// threads: default
// An idle worker uses under 50 ms of CPU time while the program sleeps for 300 ms after a region.
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
  members++;
  clock_t before = clock();
  usleep(300000);
  double used_ms = 1000.0 * (double)(clock() - before) / CLOCKS_PER_SEC;
  printf("%.0f ms of CPU time\n", used_ms);
  return members != 2 || used_ms >= 50;
}
