// flags: -fopenmp
// threads: default
// With two threads, a task spinning on a flag does not starve the later sibling that sets it (common practice, not promised by OpenMP).

int main(void) {
  for (int round = 0; round < 20; round++) {
    int flag = 0, finished = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
      {
        int seen;
        do {
#pragma omp atomic read acquire
          seen = flag;
        } while (!seen);
        finished = 1;
      }
#pragma omp task
      {
#pragma omp atomic write release
        flag = 1;
      }
    }
    if (!finished)
      return 1;
  }
  return 0;
}
