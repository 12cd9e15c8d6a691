// Each kernel returns a result to compare, and `cargo xtask bench` reads the line that MEASURE prints.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

#define MEASURE(kernel, ...)                                       \
  do {                                                             \
    double start = seconds(), result = kernel(__VA_ARGS__);        \
    printf("%s %.9f %.17g\n", #kernel, seconds() - start, result); \
  } while (0)

// Values in [0, 1) that the compiler cannot know.
static inline double *random_array(size_t count) {
  static unsigned state = 1;
  double *array = malloc(count * sizeof *array);
  if (!array)
    abort();
  for (size_t i = 0; i < count; i++)
    array[i] = (state = state * 1664525u + 1013904223u) / 4294967296.0;
  return array;
}
