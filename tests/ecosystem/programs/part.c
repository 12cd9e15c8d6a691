// A library. Each function's name ends in NAME, so that two copies can meet in one process.
#include <dirent.h>
#include <omp.h>
#include <sched.h>

#define JOIN(a, b) a##_##b
#define EXPAND(a, b) JOIN(a, b)
#define OWN(name) EXPAND(name, NAME)

int OWN(number)(void) { return omp_get_thread_num(); }

// A bit for each number that `number` gives in a team of three.
int OWN(visit)(int (*number)(void)) {
  int bits = 0;
#pragma omp parallel num_threads(3) reduction(| : bits)
  bits |= 1 << number();
  return bits;
}

// Constructs for the caller's team. The counts are right only if its locks are the caller's too.
void OWN(orphans)(int *runs, int *counts) {
#pragma omp for schedule(dynamic)
  for (int i = 0; i < 100; i++)
    runs[i]++;
#pragma omp single
  for (int i = 0; i < 100; i++) {
#pragma omp task
    runs[i]++;
  }
  for (int i = 0; i < 50; i++) {
#pragma omp critical
    counts[0] = (counts[2] = counts[0], sched_yield(), counts[2] + 1);
#pragma omp critical(name)
    counts[1] = (counts[3] = counts[1], sched_yield(), counts[3] + 1);
  }
}

int OWN(threads)(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}
