#include <limits.h>
#include "../check.h"

__attribute__((noinline, optimize("-fno-strict-aliasing"))) int punned(int *a, float *b) {
  *a = 1;
  *b = 0;
  return *a;
}

#pragma GCC push_options
#pragma GCC optimize("O3", "wrapv")
__attribute__((noinline)) int grows(int x) { return x + 1 > x; }
#pragma GCC pop_options

int main(void) {
  static union { int i; float f; } both;
  CHECK(punned(&both.i, &both.f) == 0);
  CHECK(!grows(INT_MAX));
}
