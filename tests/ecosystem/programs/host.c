// Prints "shared" if `part.c` runs on the same runtime. It is C and C++; with LOADS it opens the library itself.
#include "check.h"
#include <omp.h>
#include <sched.h>

#ifdef LOADS
#include <dlfcn.h>
#define PART(name) ((__typeof__(&name))dlsym(dlopen("./libpart.so", RTLD_NOW), #name))
#else
#define PART(name) name
#endif

#ifdef __cplusplus
extern "C" {
#endif
int number_part(void), visit_part(int (*)(void)), threads_part(void);
void orphans_part(int *, int *);
#ifdef __cplusplus
}
#endif

static int number(void) { return omp_get_thread_num(); }

int main(void) {
  int runs[100] = {0}, counts[4] = {0};
#pragma omp parallel num_threads(3)
  {
    CHECK(PART(number_part)() == omp_get_thread_num());
    PART(orphans_part)(runs, counts);
    for (int i = 0; i < 50; i++) {
#pragma omp critical
      counts[0] = (counts[2] = counts[0], sched_yield(), counts[2] + 1);
#pragma omp critical(name)
      counts[1] = (counts[3] = counts[1], sched_yield(), counts[3] + 1);
    }
  }
  for (int i = 0; i < 100; i++)
    CHECK(runs[i] == 2);
  CHECK(counts[0] == 300 && counts[1] == 300);
  CHECK(PART(visit_part)(number) == 7);
  CHECK(PART(threads_part)() == 3);
  puts("shared");
}
