// flags: -fopenmp
// The inline product of complex halves agrees with the library's on every special value.
#include "../check.h"

_Complex float __mulsc3(float, float, float, float);

static int same(_Float16 a, _Float16 b) { return a != a ? b != b : a == b; }

int main(void) {
  enum { KINDS = 7, N = KINDS * KINDS };
  const _Float16 kinds[KINDS] = {0, -0.0, 1.5, -60000, __builtin_inff(), -__builtin_inff(), __builtin_nanf("")};
  _Complex _Float16 z[N], product[N];
  for (int i = 0; i < N; i++)
    z[i] = __builtin_complex(kinds[i / KINDS], kinds[i % KINDS]);
  for (int j = 0; j < N; j++) {
#pragma omp simd
    for (int i = 0; i < N; i++)
      product[i] = z[i] * z[j];
    for (int i = 0; i < N; i++) {
      _Complex float expected = __mulsc3(__real__ z[i], __imag__ z[i], __real__ z[j], __imag__ z[j]);
      CHECK(same(__real__ product[i], __real__ expected) && same(__imag__ product[i], __imag__ expected));
    }
  }
}
