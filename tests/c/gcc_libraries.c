// flags: -std=gnu17 -Wall -lquadmath
#include <quadmath.h>
#include <string.h>
#include <unwind.h>

#include "../check.h"

int main(void);

static _Unwind_Reason_Code find_main(struct _Unwind_Context *frame, void *found) {
  *(int *)found |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main && _Unwind_GetIP(frame) > (_Unwind_Ptr)main;
  return _URC_NO_REASON;
}

int main(void) {
  int found = 0;
  CHECK(_Unwind_Backtrace(find_main, &found) == _URC_END_OF_STACK && found);
  CHECK(sizeof(struct _Unwind_Exception) == 32 && _Alignof(struct _Unwind_Exception) == 16);

  char text[64];
  quadmath_snprintf(text, sizeof text, "%.30Qf", sqrtq(strtoflt128("2", NULL)));
  CHECK(!strcmp(text, "1.414213562373095048801688724210"));
  CHECK(fabsq(4 * atanq(1) - M_PIq) <= 2 * FLT128_EPSILON && logq(M_Eq) == 1 && isinfq(HUGE_VALQ));
  CHECK(cabsq(3 + 4.0Qi) == 5 && cimagq(conjq(cexpiq(M_PI_2q))) == -1 && fmaq(2, 3, 4) == 10 && llroundq(2.5Q) == 3);
}
