// An argument on the stack keeps its alignment after an array of any length has moved the stack pointer.
#include "../check.h"

typedef struct { _Alignas(64) double cells[8]; } Line;

__attribute__((noinline)) double last_of(Line line, double *scale) {
  void *volatile address = &line;
  CHECK((unsigned long)address % 64 == 0);
  return line.cells[7] * *scale;
}

int main(void) {
  for (volatile int length = 1; length < 9; length++) {
    double scales[length];
    scales[0] = length;
    CHECK(last_of((Line){{[7] = 3}}, scales) == 3 * length);
  }
}
