// flags: -fopenmp
// Tasks run in place only while the stack has room, however large their frames are.

static long links;

static void chain(int left) {
  volatile char frame[40000];
  frame[0] = frame[sizeof frame - 1] = 1;
  if (left > 0) {
#pragma omp task
    chain(left - 1);
  }
#pragma omp atomic
  links += frame[0];
}

int main(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 200; i++) {
#pragma omp task
    chain(i % 50 == 49 ? 2000 : 0);
  }
  return links != 200 + 4 * 2000;
}
