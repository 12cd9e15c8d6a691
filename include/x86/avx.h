/* A part of <immintrin.h>: what exists only for 256 bits, and the gathers. */

#define __X86_AVX __X86_FN("avx")
#define __X86_AVX2 __X86_FN("avx2")

__X86_SET("avx", _mm256_, 256, __m256i, epi8, char, i8, 8, 32)
__X86_SET("avx", _mm256_, 256, __m256i, epi16, short, i16, 16, 16)
__X86_SET("avx", _mm256_, 256, __m256i, epi32, int, i32, 32, 8)
__X86_SET("avx", _mm256_, 256, __m256i, epi64x, long long, i64, 64, 4)
__X86_SET("avx", _mm256_, 256, __m256, ps, float, f32, 32, 8)
__X86_SET("avx", _mm256_, 256, __m256d, pd, double, f64, 64, 4)

/* Moving halves. `low` and `high` are their lanes. */
#define __X86_HALVES(M, N, T, name, m, narrow, wide, low, high) \
  __X86_AVX M _mm256_setr_##m(N __a, N __b) { return __builtin_shufflevector(__a, __b, low, high); } \
  __X86_AVX M _mm256_set_##m(N __b, N __a) { return _mm256_setr_##m(__a, __b); } \
  __X86_AVX M _mm256_zext##narrow(N __a) { return _mm256_setr_##m(__a, (N){0}); } \
  __X86_AVX M _mm256_cast##narrow(N __a) { return _mm256_zext##narrow(__a); } \
  __X86_AVX N _mm256_cast##wide(M __a) { return __builtin_shufflevector(__a, __a, low); } \
  __X86_AVX N _mm256_extractf128_##name(M __a, int __half) { \
    return __half & 1 ? __builtin_shufflevector(__a, __a, high) : _mm256_cast##wide(__a); \
  } \
  __X86_AVX M _mm256_insertf128_##name(M __a, N __b, int __half) { \
    N __kept = _mm256_extractf128_##name(__a, ~__half); \
    return __half & 1 ? _mm256_setr_##m(__kept, __b) : _mm256_setr_##m(__b, __kept); \
  } \
  __X86_AVX N __x256_select_##name(M __a, M __b, int __control) { \
    return __control & 8 ? (N){0} : _mm256_extractf128_##name(__control & 2 ? __b : __a, __control); \
  } \
  __X86_AVX M _mm256_permute2f128_##name(M __a, M __b, int __imm) { \
    return _mm256_setr_##m(__x256_select_##name(__a, __b, __imm), __x256_select_##name(__a, __b, __imm >> 4)); \
  } \
  __X86_AVX M _mm256_loadu2_##m(const T *__high, const T *__p) { \
    return _mm256_setr_##m(*(const N##_u *)__p, *(const N##_u *)__high); \
  } \
  __X86_AVX void _mm256_storeu2_##m(T *__high, T *__p, M __a) { \
    *(N##_u *)__p = _mm256_extractf128_##name(__a, 0); \
    *(N##_u *)__high = _mm256_extractf128_##name(__a, 1); \
  }
#define __X86_2(n) n, n + 1
__X86_HALVES(__m256, __m128, float, ps, m128, ps128_ps256, ps256_ps128, __X86_4(0), __X86_4(4))
__X86_HALVES(__m256d, __m128d, double, pd, m128d, pd128_pd256, pd256_pd128, __X86_2(0), __X86_2(2))
__X86_HALVES(__m256i, __m128i, __m128i_u, si256, m128i, si128_si256, si256_si128, __X86_2(0), __X86_2(2))
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

__X86_AVX2 __m256i _mm256_broadcastsi128_si256(__m128i __a) { return _mm256_setr_m128i(__a, __a); }
__X86_AVX __m256 _mm256_broadcast_ps(const __m128 *__p) { return _mm256_loadu2_m128((float *)__p, (float *)__p); }
__X86_AVX __m256d _mm256_broadcast_pd(const __m128d *__p) { return (__m256d)_mm256_broadcast_ps((const __m128 *)__p); }
__X86_AVX __m256d _mm256_broadcast_sd(const double *__p) { return _mm256_set1_pd(__X86_AT(double, __p)); }
__X86_AVX int _mm256_cvtsi256_si32(__m256i __a) { return ((__x256_i32)__a)[0]; }
__X86_AVX void _mm256_zeroupper(void) { __X86("avx.vzeroupper", void); }
__X86_AVX void _mm256_zeroall(void) { __X86("avx.vzeroall", void); }

__X86_AVX2 __m256i _mm256_permute4x64_epi64(__m256i __a, int __imm) {
  return __builtin_shuffle(__a, (__imm & 255) >> 2 * __x256_lanes_u64 & 3);
}
__X86_AVX2 __m256d _mm256_permute4x64_pd(__m256d __a, int __imm) {
  return __builtin_shuffle(__a, (__imm & 255) >> 2 * __x256_lanes_u64 & 3);
}
__X86_AVX2 __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__X86("avx2.permd", __x256_i32, (__x256_i32)__a, (__x256_i32)__b);
}
__X86_AVX2 __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __b) {
  return __X86("avx2.permps", __m256, __a, (__x256_i32)__b);
}

#define _mm256_round_ps(a, imm) __X86_ROUND("avx.round.ps.256", __m256, a, imm)
#define _mm256_round_pd(a, imm) __X86_ROUND("avx.round.pd.256", __m256d, a, imm)
#define _mm256_cmp_ps(a, b, imm) __X86_PAIR("avx.cmp.ps.256", __m256, a, b, imm)
#define _mm256_cmp_pd(a, b, imm) __X86_PAIR("avx.cmp.pd.256", __m256d, a, b, imm)
#define _mm256_dp_ps(a, b, imm) __X86_PAIR("avx.dp.ps.256", __m256, a, b, imm)
#define _mm256_mpsadbw_epu8(a, b, imm) \
  ((__m256i)__X86("avx2.mpsadbw", __x256_i16, (__x256_i8)(a), (__x256_i8)(b), __X86_BYTE(imm)))
#define _mm256_cvtps_ph(a, imm) ((__m128i)__X86("vcvtps2ph.256", __x128_i16, (__m256)(a), __X86_CONSTANT(int, imm)))

/* `M` is the result, `V` its lanes, and `I` those of the indices. */
#define __X86_GATHER(name, M, V, I, old, base, index, mask, scale) \
  ((M)__X86("avx2.gather." name, __x##V, (__x##V)(old), (const void *)(base), (__x##I)(index), (__x##V)(mask), __X86_BYTE(scale)))
#define __X86_GATHER_ALL(gather, M, base, index, scale) \
  gather((M){0}, base, index, (M){0} == (M){0}, scale)
#define _mm_mask_i32gather_ps(o, b, i, m, s) __X86_GATHER("d.ps", __m128, 128_f32, 128_i32, o, b, i, m, s)
#define _mm_i32gather_ps(b, i, s) __X86_GATHER_ALL(_mm_mask_i32gather_ps, __m128, b, i, s)
#define _mm_mask_i32gather_pd(o, b, i, m, s) __X86_GATHER("d.pd", __m128d, 128_f64, 128_i32, o, b, i, m, s)
#define _mm_i32gather_pd(b, i, s) __X86_GATHER_ALL(_mm_mask_i32gather_pd, __m128d, b, i, s)
#define _mm_mask_i32gather_epi32(o, b, i, m, s) __X86_GATHER("d.d", __m128i, 128_i32, 128_i32, o, b, i, m, s)
#define _mm_i32gather_epi32(b, i, s) __X86_GATHER_ALL(_mm_mask_i32gather_epi32, __m128i, b, i, s)
#define _mm_mask_i32gather_epi64(o, b, i, m, s) __X86_GATHER("d.q", __m128i, 128_i64, 128_i32, o, b, i, m, s)
#define _mm_i32gather_epi64(b, i, s) __X86_GATHER_ALL(_mm_mask_i32gather_epi64, __m128i, b, i, s)
#define _mm_mask_i64gather_ps(o, b, i, m, s) __X86_GATHER("q.ps", __m128, 128_f32, 128_i64, o, b, i, m, s)
#define _mm_i64gather_ps(b, i, s) __X86_GATHER_ALL(_mm_mask_i64gather_ps, __m128, b, i, s)
#define _mm_mask_i64gather_pd(o, b, i, m, s) __X86_GATHER("q.pd", __m128d, 128_f64, 128_i64, o, b, i, m, s)
#define _mm_i64gather_pd(b, i, s) __X86_GATHER_ALL(_mm_mask_i64gather_pd, __m128d, b, i, s)
#define _mm_mask_i64gather_epi32(o, b, i, m, s) __X86_GATHER("q.d", __m128i, 128_i32, 128_i64, o, b, i, m, s)
#define _mm_i64gather_epi32(b, i, s) __X86_GATHER_ALL(_mm_mask_i64gather_epi32, __m128i, b, i, s)
#define _mm_mask_i64gather_epi64(o, b, i, m, s) __X86_GATHER("q.q", __m128i, 128_i64, 128_i64, o, b, i, m, s)
#define _mm_i64gather_epi64(b, i, s) __X86_GATHER_ALL(_mm_mask_i64gather_epi64, __m128i, b, i, s)
#define _mm256_mask_i32gather_ps(o, b, i, m, s) __X86_GATHER("d.ps.256", __m256, 256_f32, 256_i32, o, b, i, m, s)
#define _mm256_i32gather_ps(b, i, s) __X86_GATHER_ALL(_mm256_mask_i32gather_ps, __m256, b, i, s)
#define _mm256_mask_i32gather_pd(o, b, i, m, s) __X86_GATHER("d.pd.256", __m256d, 256_f64, 128_i32, o, b, i, m, s)
#define _mm256_i32gather_pd(b, i, s) __X86_GATHER_ALL(_mm256_mask_i32gather_pd, __m256d, b, i, s)
#define _mm256_mask_i32gather_epi32(o, b, i, m, s) __X86_GATHER("d.d.256", __m256i, 256_i32, 256_i32, o, b, i, m, s)
#define _mm256_i32gather_epi32(b, i, s) __X86_GATHER_ALL(_mm256_mask_i32gather_epi32, __m256i, b, i, s)
#define _mm256_mask_i32gather_epi64(o, b, i, m, s) __X86_GATHER("d.q.256", __m256i, 256_i64, 128_i32, o, b, i, m, s)
#define _mm256_i32gather_epi64(b, i, s) __X86_GATHER_ALL(_mm256_mask_i32gather_epi64, __m256i, b, i, s)
#define _mm256_mask_i64gather_ps(o, b, i, m, s) __X86_GATHER("q.ps.256", __m128, 128_f32, 256_i64, o, b, i, m, s)
#define _mm256_i64gather_ps(b, i, s) __X86_GATHER_ALL(_mm256_mask_i64gather_ps, __m128, b, i, s)
#define _mm256_mask_i64gather_pd(o, b, i, m, s) __X86_GATHER("q.pd.256", __m256d, 256_f64, 256_i64, o, b, i, m, s)
#define _mm256_i64gather_pd(b, i, s) __X86_GATHER_ALL(_mm256_mask_i64gather_pd, __m256d, b, i, s)
#define _mm256_mask_i64gather_epi32(o, b, i, m, s) __X86_GATHER("q.d.256", __m128i, 128_i32, 256_i64, o, b, i, m, s)
#define _mm256_i64gather_epi32(b, i, s) __X86_GATHER_ALL(_mm256_mask_i64gather_epi32, __m128i, b, i, s)
#define _mm256_mask_i64gather_epi64(o, b, i, m, s) __X86_GATHER("q.q.256", __m256i, 256_i64, 256_i64, o, b, i, m, s)
#define _mm256_i64gather_epi64(b, i, s) __X86_GATHER_ALL(_mm256_mask_i64gather_epi64, __m256i, b, i, s)
