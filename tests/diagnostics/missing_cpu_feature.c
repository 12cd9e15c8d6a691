#include <immintrin.h>

__m128i product(__m128i a, __m128i b) {
  return _mm_mullo_epi32(a, b); // error: '_mm_mullo_epi32' needs the CPU feature 'sse4.1'
}
