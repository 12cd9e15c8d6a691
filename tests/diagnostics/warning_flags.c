// flags: -Wall -Wshadow -Wundef -Wno-unused-label -Werror=unused-function
#include <stdio.h>

#if NOT_DEFINED                 // warning: 'NOT_DEFINED' is not defined
#endif
#pragma omp parallel            // warning: ignoring '#pragma omp'

static int idle;                // warning: 'idle' is defined but not used
static void helper(void) {}     // error: 'helper' is defined but not used
static inline void spare(void) {}

int main(int count, char **arguments) {
  int unused;                   // warning: unused variable 'unused'
  int excused __attribute__((unused));
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
  int quiet;
#pragma GCC diagnostic error "-Wunused-variable"
  int loud;                     // error: unused variable 'loud'
#pragma GCC diagnostic pop
#define QUIET \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused\"") int in_macro; \
  _Pragma("GCC diagnostic pop") int after_pop;
  QUIET                         // warning: unused variable 'after_pop'
label:
  if (count = 1) {              // warning: an assignment is used as a condition
    int count = 2;              // warning: 'count' shadows an outer declaration
    return count;
  }
  if ((count = 2)) puts((unsigned char *)arguments[0]); // warning: changes the signedness
}
