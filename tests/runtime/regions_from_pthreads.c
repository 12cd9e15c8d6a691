// flags: -fopenmp
// threads: default
// Parallel regions started from several pthreads at once each get a team of their own.
#include <omp.h>
#include <pthread.h>

enum { CALLERS = 4, TEAM = 3, ROUNDS = 200 };
static pthread_barrier_t start;

static void *caller(void *result) {
  int errors = 0;
  pthread_barrier_wait(&start);
  for (int round = 0; round < ROUNDS; round++) {
    int members = 0, sum = 0;
#pragma omp parallel num_threads(TEAM) reduction(+ : members, sum)
    {
      members += 1 << omp_get_thread_num();
#pragma omp for schedule(dynamic, 7)
      for (int i = 1; i <= 100; i++)
        sum += i;
    }
    errors += members != (1 << TEAM) - 1 || sum != 5050;
  }
  *(int *)result = errors;
  return 0;
}

int main(void) {
  pthread_t threads[CALLERS];
  int errors[CALLERS], total = 0;
  pthread_barrier_init(&start, 0, CALLERS);
  for (int i = 0; i < CALLERS; i++)
    if (pthread_create(&threads[i], 0, caller, &errors[i]))
      return 2;
  for (int i = 0; i < CALLERS; i++) {
    pthread_join(threads[i], 0);
    total += errors[i];
  }
  return total != 0;
}
