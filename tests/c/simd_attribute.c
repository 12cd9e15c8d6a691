// flags: -O2 -ffast-math -S
// check: call.*_ZGVbN2v_sin
// check: _ZGVdN8v_twice:
// check-not: _ZGV.M
#include <math.h>

void sines(double *restrict out, const double *in, int n) {
  for (int i = 0; i < n; i++) out[i] = sin(in[i]);
}

__attribute__((simd("notinbranch"))) float twice(float x) { return 2 * x; }
