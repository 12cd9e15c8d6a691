// One file holds code for several CPUs, and chooses when it runs.
#include <cpuid.h>
#include <immintrin.h>
#include "../check.h"

#pragma GCC push_options
#pragma GCC target("avx2")
#if !defined __AVX2__ || !defined __SSE4_1__
#error the pragma defines the macros of its features
#endif
__attribute__((noinline)) static __m256i twice(__m256i x) { return _mm256_add_epi32(x, x); }
static int wide(const int *lanes) { return _mm256_extract_epi32(twice(_mm256_loadu_si256((const void *)lanes)), 5); }
#pragma GCC pop_options
#if defined __AVX2__ || !defined __SSE2__
#error and only until its end
#endif

static int narrow(const int *lanes) { return 2 * _mm_cvtsi128_si32(_mm_srli_si128(_mm_loadu_si128((const void *)(lanes + 4)), 4)); }

int main(void) {
  int *lanes = _mm_malloc(8 * sizeof *lanes, 64);
  CHECK((size_t)lanes % 64 == 0);
  for (int i = 0; i < 8; i++)
    lanes[i] = i;
  __builtin_cpu_init();
  CHECK(narrow(lanes) == 10 && (__builtin_cpu_supports("avx2") ? wide : narrow)(lanes) == 10);
  unsigned a, b, c, d;
  CHECK(__get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2 && !(c & bit_SSE4_2) == !__builtin_cpu_supports("sse4.2"));
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  CHECK(_MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);
  _mm_free(lanes);
}
