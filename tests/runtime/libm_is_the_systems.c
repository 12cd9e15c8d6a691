// flags: -fopenmp
// threads: default
// Linking the runtime leaves the C library's maths functions in place, errno included.
#include <errno.h>
#include <math.h>

int main(void) {
  volatile double negative = -1, zero = 0, sink;
  int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong) private(sink)
  {
    errno = 0;
    sink = sqrt(negative);
    wrong += errno != EDOM;
    errno = 0;
    sink = fmod(1, zero);
    wrong += errno != EDOM;
  }
  return wrong;
}
