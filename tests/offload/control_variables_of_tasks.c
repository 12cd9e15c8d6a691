// flags: -fopenmp
// Each task knows its kind and has its own number of threads, also in the functions that it calls.
#include "../check.h"
#include <omp.h>

static int kind(void) { return omp_in_explicit_task() + 2 * omp_in_final(); }
static void ask_for(int threads) { omp_set_num_threads(threads); }
static int team_size(void) {
  int size;
#pragma omp parallel
#pragma omp single
  size = omp_get_num_threads();
  return size;
}

static void kinds(int yes) {
  int seen[8];
#pragma omp target map(from : seen)
  {
    seen[0] = kind();
#pragma omp task final(!yes) shared(seen)
    seen[1] = kind();
#pragma omp task final(yes) shared(seen)
    {
      seen[2] = omp_in_final();
#pragma omp task final(!yes) shared(seen)
      seen[3] = kind();
#pragma omp parallel num_threads(2)
#pragma omp single
      seen[4] = kind();
    }
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop final(yes)
    for (int i = 5; i < 7; i++) seen[i] = kind();
    seen[7] = kind();
  }
  for (int i = 0; i < 8; i++) CHECK(seen[i] == "01130330"[i] - '0');
}

static void numbers(void) {
  int seen[9], wrong = 0;
#pragma omp target map(from : seen) map(wrong)
  {
    omp_set_num_threads(3);
    seen[0] = omp_get_max_threads(), seen[1] = team_size();
    ask_for(2);
    seen[2] = team_size();
#pragma omp task shared(seen) if (0)
    {
      seen[3] = omp_get_max_threads();
      ask_for(5);
      seen[4] = team_size();
    }
    seen[5] = omp_get_max_threads();
#pragma omp parallel num_threads(4) reduction(+ : wrong)
    {
      wrong += omp_get_max_threads() != 2;
      ask_for(1 + omp_get_thread_num());
#pragma omp barrier
      wrong += omp_get_max_threads() != 1 + omp_get_thread_num();
    }
    seen[6] = team_size();
    void (*volatile indirect)(int) = ask_for;
    indirect(4);
    seen[7] = team_size();
    omp_sched_t schedule = 0;
    int chunk = -1;
    omp_get_schedule(&schedule, &chunk);
    seen[8] = schedule == (omp_is_initial_device() ? omp_sched_static : omp_sched_auto) && chunk == 0;
  }
  for (int i = 0; i < 9; i++) CHECK(seen[i] == "332252241"[i] - '0');
#pragma omp target teams distribute parallel for reduction(+ : wrong)
  for (int i = 0; i < 100; i++) ask_for(1), wrong += omp_get_max_threads() != 1;
  CHECK(!wrong);
}

int main(void) {
  kinds(1);
  numbers();
}
