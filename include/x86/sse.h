/* A part of <immintrin.h>: what exists only for 128 bits. */

#define __X86_SSE __X86_FN("sse2")

/* Building vectors. `set` takes the highest lane first, and `setr` the lowest. */
#define __X86_LIST_2(T, n) T __a##n##0, T __a##n##1
#define __X86_LIST_4(T, n) __X86_LIST_2(T, n##0), __X86_LIST_2(T, n##1)
#define __X86_LIST_8(T, n) __X86_LIST_4(T, n##0), __X86_LIST_4(T, n##1)
#define __X86_LIST_16(T, n) __X86_LIST_8(T, n##0), __X86_LIST_8(T, n##1)
#define __X86_LIST_32(T, n) __X86_LIST_16(T, n##0), __X86_LIST_16(T, n##1)
#define __X86_SET(feature, prefix, width, M, name, T, lane, bits, count) \
  __X86_FN(feature) M prefix##setr_##name(__X86_LIST_##count(T, )) { \
    return (M)(__x##width##_##lane){__X86_LIST_##count(, )}; \
  } \
  __X86_FN(feature) M prefix##set_##name(__X86_LIST_##count(T, )) { \
    return (M)__builtin_shuffle((__x##width##_##lane){__X86_LIST_##count(, )}, count - 1 - __x##width##_lanes_u##bits); \
  }
__X86_SET("sse2", _mm_, 128, __m128i, epi8, char, i8, 8, 16)
__X86_SET("sse2", _mm_, 128, __m128i, epi16, short, i16, 16, 8)
__X86_SET("sse2", _mm_, 128, __m128i, epi32, int, i32, 32, 4)
__X86_SET("sse2", _mm_, 128, __m128, ps, float, f32, 32, 4)
__X86_SET("sse2", _mm_, 128, __m128d, pd, double, f64, 64, 2)
__X86_SSE __m128i _mm_set_epi64x(long long __b, long long __a) { return (__m128i){__a, __b}; }
__X86_SSE __m128i _mm_set_epi64(__m64 __b, __m64 __a) { return (__m128i){(long long)__a, (long long)__b}; }
__X86_SSE __m128i _mm_setr_epi64(__m64 __a, __m64 __b) { return _mm_set_epi64(__b, __a); }
__X86_SSE __m128i _mm_set1_epi64(__m64 __a) { return _mm_set_epi64(__a, __a); }

/* Parts of integer vectors. */
#define __X86_LOW(T, bits) \
  __X86_SSE __m128i _mm_loadu_si##bits(const void *__p) { return (__m128i)(__x128_i##bits){__X86_AT(T, __p)}; } \
  __X86_SSE void _mm_storeu_si##bits(void *__p, __m128i __a) { __X86_AT(T, __p) = ((__x128_i##bits)__a)[0]; }
__X86_LOW(short, 16)
__X86_LOW(int, 32)
__X86_LOW(long long, 64)
__X86_SSE __m128i _mm_loadl_epi64(const __m128i_u *__p) { return _mm_loadu_si64(__p); }
__X86_SSE void _mm_storel_epi64(__m128i_u *__p, __m128i __a) { _mm_storeu_si64(__p, __a); }
__X86_SSE __m128i _mm_move_epi64(__m128i __a) { return (__m128i){__a[0]}; }
__X86_SSE __m128i _mm_cvtsi32_si128(int __a) { return (__m128i)(__x128_i32){__a}; }
__X86_SSE __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i){__a}; }
__X86_SSE int _mm_cvtsi128_si32(__m128i __a) { return ((__x128_i32)__a)[0]; }
__X86_SSE long long _mm_cvtsi128_si64(__m128i __a) { return __a[0]; }
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
__X86_SSE void _mm_maskmoveu_si128(__m128i __a, __m128i __b, char *__p) {
  __X86("sse2.maskmov.dqu", void, (__x128_i8)__a, (__x128_i8)__b, __p);
}
__X86_SSE __m128i _mm_cmplt_epi8(__m128i __a, __m128i __b) { return _mm_cmpgt_epi8(__b, __a); }
__X86_SSE __m128i _mm_cmplt_epi16(__m128i __a, __m128i __b) { return _mm_cmpgt_epi16(__b, __a); }
__X86_SSE __m128i _mm_cmplt_epi32(__m128i __a, __m128i __b) { return _mm_cmpgt_epi32(__b, __a); }
__X86_FN("sse4.1") __m128i _mm_minpos_epu16(__m128i __a) {
  return (__m128i)__X86("sse41.phminposuw", __x128_i16, (__x128_i16)__a);
}
__X86_FN("sse4.1") int _mm_test_all_ones(__m128i __a) { return _mm_testc_si128(__a, _mm_set1_epi8(-1)); }
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128

/* Floating point. A scalar form, `s`, works on the first lane and keeps the first operand's others. */
#define __X86_FIRST(feature, M, name, ...) __X86_FN(feature) M name(M __a, M __b) { __a[0] = __VA_ARGS__; return __a; }
#define __X86_COMPARE(M, p, s, set, name, swapped, code) \
  __X86_SSE M _mm_cmp##name##_##p(M __a, M __b) { \
    return __X86(set ".cmp." #p, M, swapped ? __b : __a, swapped ? __a : __b, (char)code); \
  } \
  __X86_FIRST("sse2", M, _mm_cmp##name##_##s, \
              __X86(set ".cmp." #s, M, swapped ? __b : __a, swapped ? __a : __b, (char)code)[0])
#define __X86_FLAGS(M, s, set, name) \
  __X86_SSE int _mm_comi##name##_##s(M __a, M __b) { return __X86(set ".comi" #name "." #s, int, __a, __b); } \
  __X86_SSE int _mm_ucomi##name##_##s(M __a, M __b) { return __X86(set ".ucomi" #name "." #s, int, __a, __b); }
#define __X86_FUSE_FIRST(M, T, name, a, c) \
  __X86_FN("fma") M name(M __a, M __b, M __c) { __a[0] = __builtin_target("fma.", T, a[0], __b[0], c[0]); return __a; }
#define __X86_TO_INTEGER(M, s, set, name) \
  __X86_SSE int _mm_##name##s##_si32(M __a) { return __X86(set "." #name #s "2si", int, __a); } \
  __X86_SSE long long _mm_##name##s##_si64(M __a) { return __X86(set "." #name #s "2si64", long long, __a); }
#define __X86_SCALARS(M, T, p, s, set, ...) \
  __X86_SSE M _mm_set_##s(T __a) { return (M){__a}; } \
  __X86_SSE M _mm_set_##p##1(T __a) { return _mm_set1_##p(__a); } \
  __X86_SSE M _mm_load_##s(const T *__p) { return (M){__X86_AT(T, __p)}; } \
  __X86_SSE M _mm_load1_##p(const T *__p) { return _mm_set1_##p(__X86_AT(T, __p)); } \
  __X86_SSE M _mm_load_##p##1(const T *__p) { return _mm_load1_##p(__p); } \
  __X86_SSE M _mm_loadr_##p(const T *__p) { return __builtin_shufflevector(*(M *)__p, (M){0}, __VA_ARGS__); } \
  __X86_SSE void _mm_store_##s(T *__p, M __a) { __X86_AT(T, __p) = __a[0]; } \
  __X86_SSE void _mm_store1_##p(T *__p, M __a) { _mm_storeu_##p(__p, _mm_set1_##p(__a[0])); } \
  __X86_SSE void _mm_store_##p##1(T *__p, M __a) { _mm_store1_##p(__p, __a); } \
  __X86_SSE void _mm_storer_##p(T *__p, M __a) { *(M *)__p = __builtin_shufflevector(__a, __a, __VA_ARGS__); } \
  __X86_SSE M _mm_cvtsi32_##s(M __a, int __b) { __a[0] = __b; return __a; } \
  __X86_SSE M _mm_cvtsi64_##s(M __a, long long __b) { __a[0] = __b; return __a; } \
  __X86_TO_INTEGER(M, s, set, cvt) __X86_TO_INTEGER(M, s, set, cvtt) \
  __X86_FIRST("sse2", M, _mm_move_##s, __b[0]) \
  __X86_FIRST("sse2", M, _mm_add_##s, __a[0] + __b[0]) \
  __X86_FIRST("sse2", M, _mm_sub_##s, __a[0] - __b[0]) \
  __X86_FIRST("sse2", M, _mm_mul_##s, __a[0] * __b[0]) \
  __X86_FIRST("sse2", M, _mm_div_##s, __a[0] / __b[0]) \
  __X86_SSE M _mm_min_##s(M __a, M __b) { return __X86(set ".min." #s, M, __a, __b); } \
  __X86_SSE M _mm_max_##s(M __a, M __b) { return __X86(set ".max." #s, M, __a, __b); } \
  __X86_FN("sse4.1") M _mm_floor_##s(M __a, M __b) { return __X86("sse41.round." #s, M, __a, __b, 1); } \
  __X86_FN("sse4.1") M _mm_ceil_##s(M __a, M __b) { return __X86("sse41.round." #s, M, __a, __b, 2); } \
  __X86_FUSE_FIRST(M, T, _mm_fmadd_##s, __a, __c) __X86_FUSE_FIRST(M, T, _mm_fmsub_##s, __a, -__c) \
  __X86_FUSE_FIRST(M, T, _mm_fnmadd_##s, -__a, __c) __X86_FUSE_FIRST(M, T, _mm_fnmsub_##s, -__a, -__c) \
  __X86_COMPARE(M, p, s, set, eq, 0, 0) __X86_COMPARE(M, p, s, set, neq, 0, 4) \
  __X86_COMPARE(M, p, s, set, lt, 0, 1) __X86_COMPARE(M, p, s, set, nlt, 0, 5) \
  __X86_COMPARE(M, p, s, set, le, 0, 2) __X86_COMPARE(M, p, s, set, nle, 0, 6) \
  __X86_COMPARE(M, p, s, set, gt, 1, 1) __X86_COMPARE(M, p, s, set, ngt, 1, 5) \
  __X86_COMPARE(M, p, s, set, ge, 1, 2) __X86_COMPARE(M, p, s, set, nge, 1, 6) \
  __X86_COMPARE(M, p, s, set, unord, 0, 3) __X86_COMPARE(M, p, s, set, ord, 0, 7) \
  __X86_FLAGS(M, s, set, eq) __X86_FLAGS(M, s, set, neq) __X86_FLAGS(M, s, set, lt) \
  __X86_FLAGS(M, s, set, le) __X86_FLAGS(M, s, set, gt) __X86_FLAGS(M, s, set, ge)
__X86_SCALARS(__m128, float, ps, ss, "sse", 3, 2, 1, 0)
__X86_SCALARS(__m128d, double, pd, sd, "sse2", 1, 0)
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss

__X86_SSE __m128 _mm_sqrt_ss(__m128 __a) { __a[0] = __builtin_target("sqrt.", float, __a[0]); return __a; }
__X86_FIRST("sse2", __m128d, _mm_sqrt_sd, __builtin_target("sqrt.", double, __b[0]))
__X86_SSE __m128 _mm_rcp_ss(__m128 __a) { return __X86("sse.rcp.ss", __m128, __a); }
__X86_SSE __m128 _mm_rsqrt_ss(__m128 __a) { return __X86("sse.rsqrt.ss", __m128, __a); }
__X86_SSE __m128 _mm_cvtsd_ss(__m128 __a, __m128d __b) { __a[0] = __b[0]; return __a; }
__X86_SSE __m128d _mm_cvtss_sd(__m128d __a, __m128 __b) { __a[0] = __b[0]; return __a; }
__X86_SSE __m128 _mm_movehl_ps(__m128 __a, __m128 __b) { return __builtin_shufflevector(__a, __b, 6, 7, 2, 3); }
__X86_SSE __m128 _mm_movelh_ps(__m128 __a, __m128 __b) { return __builtin_shufflevector(__a, __b, 0, 1, 4, 5); }
__X86_FN("sse3") __m128d _mm_loaddup_pd(const double *__p) { return _mm_load1_pd(__p); }
__X86_FN("sse4.1") int _mm_extract_ps(__m128 __a, int __lane) { return ((__x128_i32)__a)[__lane & 3]; }
__X86_FN("f16c") float _cvtsh_ss(unsigned short __a) { return _mm_cvtph_ps(_mm_cvtsi32_si128(__a))[0]; }
#define __X86_HALF(name, index) \
  __X86_SSE __m128d _mm_load##name##_pd(__m128d __a, const double *__p) { __a[index] = __X86_AT(double, __p); return __a; } \
  __X86_SSE void _mm_store##name##_pd(double *__p, __m128d __a) { __X86_AT(double, __p) = __a[index]; } \
  __X86_SSE __m128 _mm_load##name##_pi(__m128 __a, const __m64 *__p) { \
    return (__m128)_mm_load##name##_pd((__m128d)__a, (const double *)__p); \
  } \
  __X86_SSE void _mm_store##name##_pi(__m64 *__p, __m128 __a) { _mm_store##name##_pd((double *)__p, (__m128d)__a); }
__X86_HALF(l, 0)
__X86_HALF(h, 1)

#define _MM_TRANSPOSE4_PS(a, b, c, d) \
  do { \
    __m128 __ab_low = _mm_unpacklo_ps(a, b), __ab_high = _mm_unpackhi_ps(a, b); \
    __m128 __cd_low = _mm_unpacklo_ps(c, d), __cd_high = _mm_unpackhi_ps(c, d); \
    (a) = _mm_movelh_ps(__ab_low, __cd_low), (b) = _mm_movehl_ps(__cd_low, __ab_low); \
    (c) = _mm_movelh_ps(__ab_high, __cd_high), (d) = _mm_movehl_ps(__cd_high, __ab_high); \
  } while (0)

#define __X86_AES(name) \
  __X86_FN("aes") __m128i _mm_##name##_si128(__m128i __a, __m128i __b) { return __X86("aesni." #name, __m128i, __a, __b); }
__X86_AES(aesenc) __X86_AES(aesenclast) __X86_AES(aesdec) __X86_AES(aesdeclast)
__X86_FN("aes") __m128i _mm_aesimc_si128(__m128i __a) { return __X86("aesni.aesimc", __m128i, __a); }

/* Those whose last operand the back end needs as a constant. */
#define __X86_PAIR(name, M, a, b, imm) __X86(name, M, (M)(a), (M)(b), __X86_BYTE(imm))
#define __X86_ROUND(name, M, a, imm) __X86(name, M, (M)(a), __X86_CONSTANT(int, imm))
#define _mm_round_ps(a, imm) __X86_ROUND("sse41.round.ps", __m128, a, imm)
#define _mm_round_pd(a, imm) __X86_ROUND("sse41.round.pd", __m128d, a, imm)
#define _mm_round_ss(a, b, imm) __X86("sse41.round.ss", __m128, (__m128)(a), (__m128)(b), __X86_CONSTANT(int, imm))
#define _mm_round_sd(a, b, imm) __X86("sse41.round.sd", __m128d, (__m128d)(a), (__m128d)(b), __X86_CONSTANT(int, imm))
#define _mm_cmp_ps(a, b, imm) __X86_PAIR("sse.cmp.ps", __m128, a, b, imm)
#define _mm_cmp_ss(a, b, imm) __X86_PAIR("sse.cmp.ss", __m128, a, b, imm)
#define _mm_cmp_pd(a, b, imm) __X86_PAIR("sse2.cmp.pd", __m128d, a, b, imm)
#define _mm_cmp_sd(a, b, imm) __X86_PAIR("sse2.cmp.sd", __m128d, a, b, imm)
#define _mm_dp_ps(a, b, imm) __X86_PAIR("sse41.dpps", __m128, a, b, imm)
#define _mm_dp_pd(a, b, imm) __X86_PAIR("sse41.dppd", __m128d, a, b, imm)
#define _mm_insert_ps(a, b, imm) __X86_PAIR("sse41.insertps", __m128, a, b, imm)
#define _mm_clmulepi64_si128(a, b, imm) __X86_PAIR("pclmulqdq", __m128i, a, b, imm)
#define _mm_aeskeygenassist_si128(a, imm) __X86("aesni.aeskeygenassist", __m128i, (__m128i)(a), __X86_BYTE(imm))
#define _mm_mpsadbw_epu8(a, b, imm) \
  ((__m128i)__X86("sse41.mpsadbw", __x128_i16, (__x128_i8)(a), (__x128_i8)(b), __X86_BYTE(imm)))
#define _mm_cvtps_ph(a, imm) ((__m128i)__X86("vcvtps2ph.128", __x128_i16, (__m128)(a), __X86_CONSTANT(int, imm)))
#define _cvtss_sh(a, imm) (((__x128_u16)_mm_cvtps_ph(_mm_set_ss(a), imm))[0])

#define __X86_IMPLICIT(name, R, a, b, imm) __X86("sse42.pcmpistr" name "128", R, (__x128_i8)(a), (__x128_i8)(b), __X86_BYTE(imm))
#define __X86_EXPLICIT(name, R, a, m, b, n, imm) \
  __X86("sse42.pcmpestr" name "128", R, (__x128_i8)(a), (int)(m), (__x128_i8)(b), (int)(n), __X86_BYTE(imm))
#define _mm_cmpistrm(a, b, imm) ((__m128i)__X86_IMPLICIT("m", __x128_i8, a, b, imm))
#define _mm_cmpestrm(a, m, b, n, imm) ((__m128i)__X86_EXPLICIT("m", __x128_i8, a, m, b, n, imm))
#define _mm_cmpistri(a, b, imm) __X86_IMPLICIT("i", int, a, b, imm)
#define _mm_cmpestri(a, m, b, n, imm) __X86_EXPLICIT("i", int, a, m, b, n, imm)
#define _mm_cmpistra(a, b, imm) __X86_IMPLICIT("ia", int, a, b, imm)
#define _mm_cmpestra(a, m, b, n, imm) __X86_EXPLICIT("ia", int, a, m, b, n, imm)
#define _mm_cmpistrc(a, b, imm) __X86_IMPLICIT("ic", int, a, b, imm)
#define _mm_cmpestrc(a, m, b, n, imm) __X86_EXPLICIT("ic", int, a, m, b, n, imm)
#define _mm_cmpistro(a, b, imm) __X86_IMPLICIT("io", int, a, b, imm)
#define _mm_cmpestro(a, m, b, n, imm) __X86_EXPLICIT("io", int, a, m, b, n, imm)
#define _mm_cmpistrs(a, b, imm) __X86_IMPLICIT("is", int, a, b, imm)
#define _mm_cmpestrs(a, m, b, n, imm) __X86_EXPLICIT("is", int, a, m, b, n, imm)
#define _mm_cmpistrz(a, b, imm) __X86_IMPLICIT("iz", int, a, b, imm)
#define _mm_cmpestrz(a, m, b, n, imm) __X86_EXPLICIT("iz", int, a, m, b, n, imm)
