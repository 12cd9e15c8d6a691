// flags: -fopenmp -fopenmp-version=6.0
// env: OMP_PLACES=threads
// env: OMP_NUM_TEAMS=3
// env: OMP_MAX_ACTIVE_LEVELS=3
// status: 1
// Leagues, places, lists of team sizes, the affinity format, and last a team that is too small.
#include <omp.h>
#include <string.h>
#include "../check.h"

#define HOLDS(...) ((__VA_ARGS__) ? (void)0 : abort())

int main(void) {
  int teams = 0, leaves = 0, cpu = -1;
#pragma omp teams reduction(+ : teams)
  teams++;
  omp_set_num_teams(5);
#pragma omp teams reduction(+ : teams)
  teams++;
  HOLDS(teams == 8 && omp_get_max_teams() == 5);
#pragma omp parallel num_threads(2, 1, 3) reduction(+ : leaves)
#pragma omp parallel reduction(+ : leaves)
#pragma omp parallel reduction(+ : leaves)
  leaves++;
  HOLDS(leaves == 6);
#pragma omp parallel num_threads(2) proc_bind(close)
  {
    char text[32], wanted[32];
    HOLDS(omp_get_place_num() == omp_get_thread_num() % omp_get_num_places());
    HOLDS(omp_capture_affinity(text, sizeof text, "%0.3n/%.2{num_threads}/%3L|%%") == 12);
    sprintf(wanted, "00%d/ 2/1  |%%", omp_get_thread_num());
    HOLDS(!strcmp(text, wanted));
  }
  omp_get_place_proc_ids(0, &cpu);
  HOLDS(omp_get_place_num_procs(0) == 1 && cpu >= 0 && omp_pause_resource_all(omp_pause_hard) == 0);
  omp_set_max_active_levels(0);
#pragma omp error at(execution) severity(warning) message("a warning lets the program go on")
#pragma omp parallel num_threads(strict : 2) message("two threads are needed")
  ;
  abort();
}
