#include <string.h>
#include "../check.h"

// Where only a constant will do, `__builtin_constant_p` answers at once, at every level.
static int chosen(int x) {
  switch (x) {
  case __builtin_constant_p(x) ? 1 : 2:
    return __builtin_choose_expr(__builtin_constant_p(x), 10, 20);
  }
  return 0;
}

// The buffer lies in the frame that the jump leaves.
__attribute__((noinline)) static void jump_through_a_copy(void *buffer) {
  void *copy[5];
  memcpy(copy, buffer, sizeof copy);
  __builtin_longjmp(copy, 1);
}

int main(void) {
  CHECK(chosen(2) == 20);
  volatile long negative = -5;
  CHECK(labs(negative) == 5 && abs((int)negative + 7) == 2);
  void *buffer[5];
  if (!__builtin_setjmp(buffer)) {
    jump_through_a_copy(buffer);
    CHECK(0);
  }
}
