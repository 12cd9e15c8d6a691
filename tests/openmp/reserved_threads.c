// flags: -fopenmp
// env: OMP_THREAD_LIMIT=6 OMP_THREADS_RESERVE=structured(2),free_agent(2) OMP_NUM_TEAMS=n_threads OMP_TEAMS_THREAD_LIMIT_DEV=3
// The threads that are reserved for free agents are in no team, and a device's variables are not the host's.
#include "../check.h"
#include <omp.h>

int main(void) {
#pragma omp parallel num_threads(9)
  CHECK(omp_get_num_threads() == 4 && omp_get_thread_limit() == 6);
  CHECK(omp_get_max_teams() == omp_get_num_places() && omp_get_teams_thread_limit() == 0);
  omp_set_device_num_teams(3, omp_initial_device), omp_set_device_teams_thread_limit(2, omp_get_initial_device());
#pragma omp teams
  CHECK(omp_get_num_teams() == 3 && omp_get_thread_limit() == 2);
  CHECK(omp_get_max_progress_width(omp_initial_device) == 1);
  CHECK(omp_get_device_from_uid(omp_get_uid_from_device(omp_initial_device)) == omp_get_initial_device());
}
