/* A part of <immintrin.h>, read once for 128 bits and once for 256. The wide forms of most shuffles work in
   each half separately. */

#define __X_MI __X86_BY_WIDTH(__m128i, __m256i)
#define __X_MF __X86_BY_WIDTH(__m128, __m256)
#define __X_MD __X86_BY_WIDTH(__m128d, __m256d)
#define __X_V __X86_V
#define __X_N __X86_NAME
#define __X_LANES(bits) __X86_V(lanes_u##bits)
#define __X_COUNT(bits) (__X86_BY_WIDTH(128, 256) / bits)
/* The feature for 128 bits is given. For 256, it is AVX2 for integers and AVX for the rest. */
#define __X_INTEGER(set) __X86_FN(__X86_BY_WIDTH(set, "avx2"))
#define __X_FLOATING(set) __X86_FN(__X86_BY_WIDTH(set, "avx"))
#define __X_SUFFIX __X86_BY_WIDTH("", ".256")

/* A function of `__x` and `__y`, which are its operands as vectors of `lane`. */
#define __X_UNARY(head, M, name, lane, ...) \
  head M name(M __a) { __X_V(lane) __x = (__X_V(lane))__a; return (M)(__VA_ARGS__); }
#define __X_BINARY(head, M, name, lane, ...) \
  head M name(M __a, M __b) { __X_V(lane) __x = (__X_V(lane))__a, __y = (__X_V(lane))__b; return (M)(__VA_ARGS__); }
#define __X_INTEGERS(set, name, lane, ...) __X_BINARY(__X_INTEGER(set), __X_MI, __X_N(name), lane, __VA_ARGS__)
#define __X_GENERIC(set, name, lane, operation) \
  __X_INTEGERS(set, name, lane, __builtin_target(operation ".", __X_V(lane), __x, __y))
#define __X_INSTRUCTION(set, name, lane, result, prefix, operation, suffix) \
  __X_INTEGERS(set, name, lane, __X86(__X86_BY_WIDTH(prefix "." operation suffix, "avx2." operation), __X_V(result), __x, __y))

/* Memory and constants. */
#define __X_MEMORY(M, U, T, loadu, load, storeu, store, stream, zero, undefined, aligned) \
  __X_FLOATING("sse2") M loadu(const T *__p) { return *(const U *)__p; } \
  __X_FLOATING("sse2") M load(const aligned *__p) { return *(const M *)__p; } \
  __X_FLOATING("sse2") void storeu(T *__p, M __a) { *(U *)__p = __a; } \
  __X_FLOATING("sse2") void store(aligned *__p, M __a) { *(M *)__p = __a; } \
  __X_FLOATING("sse2") void stream(aligned *__p, M __a) { __builtin_nontemporal_store(__a, (M *)__p); } \
  __X_FLOATING("sse2") M zero(void) { return (M){0}; } \
  __X_FLOATING("sse2") M undefined(void) { return (M){0}; }
#define __X_MI_U __X86_BY_WIDTH(__m128i_u, __m256i_u)
__X_MEMORY(__X_MI, __X_MI_U, __X_MI_U, __X86_WHOLE(loadu), __X86_WHOLE(load), __X86_WHOLE(storeu), __X86_WHOLE(store),
         __X86_WHOLE(stream), __X86_WHOLE(setzero), __X86_WHOLE(undefined), __X_MI)
__X_FLOATING("sse3") __X_MI __X86_WHOLE(lddqu)(const __X_MI *__p) { return *(const __X_MI_U *)__p; }
__X_INTEGER("sse4.1") __X_MI __X86_WHOLE(stream_load)(const __X_MI *__p) { return *__p; }

/* Integers. */
#define __X_WRAPPING(bits, T, equal_set, greater_set, set1, broadcast) \
  __X_FLOATING("sse2") __X_MI __X_N(set1)(T __a) { return (__X_MI)((__X_V(i##bits)){0} + __a); } \
  __X86_FN("avx2") __X_MI __X_N(broadcast)(__m128i __a) { return __X_N(set1)(((__x128_i##bits)__a)[0]); } \
  __X_INTEGERS("sse2", add_epi##bits, u##bits, __x + __y) \
  __X_INTEGERS("sse2", sub_epi##bits, u##bits, __x - __y) \
  __X_INTEGERS(equal_set, cmpeq_epi##bits, i##bits, __x == __y) \
  __X_INTEGERS(greater_set, cmpgt_epi##bits, i##bits, __x > __y) \
  __X_INTEGERS("sse2", unpacklo_epi##bits, u##bits, __X_UNPACK(bits, 0)) \
  __X_INTEGERS("sse2", unpackhi_epi##bits, u##bits, __X_UNPACK(bits, 64 / bits))
#define __X_HALF(bits) (__X_LANES(bits) & -(128 / bits))
#define __X_UNPACK(bits, first) \
  __builtin_shuffle(__x, __y, __X_HALF(bits) + first + __X_LANES(bits) % (128 / bits) / 2 + __X_LANES(bits) % 2 * __X_COUNT(bits))
__X_WRAPPING(8, char, "sse2", "sse2", set1_epi8, broadcastb_epi8)
__X_WRAPPING(16, short, "sse2", "sse2", set1_epi16, broadcastw_epi16)
__X_WRAPPING(32, int, "sse2", "sse2", set1_epi32, broadcastd_epi32)
__X_WRAPPING(64, long long, "sse4.1", "sse4.2", set1_epi64x, broadcastq_epi64)

#define __X_ORDERED(bits, letter, signed_set, unsigned_set) \
  __X_GENERIC(signed_set, min_epi##bits, i##bits, "smin") \
  __X_GENERIC(signed_set, max_epi##bits, i##bits, "smax") \
  __X_GENERIC(unsigned_set, min_epu##bits, i##bits, "umin") \
  __X_GENERIC(unsigned_set, max_epu##bits, i##bits, "umax") \
  __X_UNARY(__X_INTEGER("ssse3"), __X_MI, __X_N(abs_epi##bits), i##bits, __builtin_target("abs.", __X_V(i##bits), __x, (_Bool)0)) \
  __X_INSTRUCTION("ssse3", sign_epi##bits, i##bits, i##bits, "ssse3", "psign." letter, ".128")
__X_ORDERED(8, "b", "sse4.1", "sse2")
__X_ORDERED(16, "w", "sse2", "sse4.1")
__X_ORDERED(32, "d", "sse4.1", "sse4.1")

#define __X_SATURATING(bits, letter) \
  __X_GENERIC("sse2", adds_epi##bits, i##bits, "sadd.sat") \
  __X_GENERIC("sse2", subs_epi##bits, i##bits, "ssub.sat") \
  __X_GENERIC("sse2", adds_epu##bits, i##bits, "uadd.sat") \
  __X_GENERIC("sse2", subs_epu##bits, i##bits, "usub.sat") \
  __X_INSTRUCTION("sse2", avg_epu##bits, i##bits, i##bits, "sse2", "pavg." letter, "")
__X_SATURATING(8, "b")
__X_SATURATING(16, "w")

__X_BINARY(__X_INTEGER("sse2"), __X_MI, __X86_WHOLE(and), u64, __x & __y)
__X_BINARY(__X_INTEGER("sse2"), __X_MI, __X86_WHOLE(andnot), u64, ~__x & __y)
__X_BINARY(__X_INTEGER("sse2"), __X_MI, __X86_WHOLE(or), u64, __x | __y)
__X_BINARY(__X_INTEGER("sse2"), __X_MI, __X86_WHOLE(xor), u64, __x ^ __y)
__X_INTEGERS("sse2", mullo_epi16, u16, __x * __y)
__X_INTEGERS("sse4.1", mullo_epi32, u32, __x * __y)
__X_INTEGERS("sse2", mul_epu32, u64, (__x & 0xffffffff) * (__y & 0xffffffff))
__X_INTEGERS("sse4.1", mul_epi32, i64, (__x << 32 >> 32) * (__y << 32 >> 32))
__X_INSTRUCTION("sse2", mulhi_epi16, i16, i16, "sse2", "pmulh.w", "")
__X_INSTRUCTION("sse2", mulhi_epu16, i16, i16, "sse2", "pmulhu.w", "")
__X_INSTRUCTION("sse2", madd_epi16, i16, i32, "sse2", "pmadd.wd", "")
__X_INSTRUCTION("sse2", sad_epu8, i8, i64, "sse2", "psad.bw", "")
__X_INSTRUCTION("sse2", packs_epi16, i16, i8, "sse2", "packsswb", ".128")
__X_INSTRUCTION("sse2", packs_epi32, i32, i16, "sse2", "packssdw", ".128")
__X_INSTRUCTION("sse2", packus_epi16, i16, i8, "sse2", "packuswb", ".128")
__X_INSTRUCTION("sse4.1", packus_epi32, i32, i16, "sse41", "packusdw", "")
#define __X_SSSE3(name, lane, result, operation) __X_INSTRUCTION("ssse3", name, lane, result, "ssse3", operation, ".128")
__X_SSSE3(hadd_epi16, i16, i16, "phadd.w")
__X_SSSE3(hadd_epi32, i32, i32, "phadd.d")
__X_SSSE3(hadds_epi16, i16, i16, "phadd.sw")
__X_SSSE3(hsub_epi16, i16, i16, "phsub.w")
__X_SSSE3(hsub_epi32, i32, i32, "phsub.d")
__X_SSSE3(hsubs_epi16, i16, i16, "phsub.sw")
__X_SSSE3(maddubs_epi16, i8, i16, "pmadd.ub.sw")
__X_SSSE3(mulhrs_epi16, i16, i16, "pmul.hr.sw")
__X_SSSE3(shuffle_epi8, i8, i8, "pshuf.b")

__X_INTEGER("sse2") int __X_N(movemask_epi8)(__X_MI __a) {
  return __X86(__X86_BY_WIDTH("sse2.pmovmskb.128", "avx2.pmovmskb"), int, (__X_V(i8))__a);
}
#define __X_TEST(name) \
  __X_FLOATING("sse4.1") int __X86_WHOLE(name)(__X_MI __a, __X_MI __b) { \
    return __X86(__X86_BY_WIDTH("sse41", "avx") ".p" #name __X_SUFFIX, int, __a, __b); \
  }
__X_TEST(testz) __X_TEST(testc) __X_TEST(testnzc)

#define __X_SHIFT(name, bits, letter) \
  __X_INTEGER("sse2") __X_MI __X_N(name##_epi##bits)(__X_MI __a, __m128i __count) { \
    return (__X_MI)__X86(__X86_BY_WIDTH("sse2", "avx2") ".p" #name "." letter, __X_V(i##bits), (__X_V(i##bits))__a, (__x128_i##bits)__count); \
  } \
  __X_INTEGER("sse2") __X_MI __X_N(name##i_epi##bits)(__X_MI __a, int __imm) { \
    return (__X_MI)__X86(__X86_BY_WIDTH("sse2", "avx2") ".p" #name "i." letter, __X_V(i##bits), (__X_V(i##bits))__a, __imm); \
  }
#define __X_SHIFT_LANES(name, bits, letter) \
  __X_SHIFT(name, bits, letter) \
  __X_BINARY(__X86_FN("avx2"), __X_MI, __X_N(name##v_epi##bits), i##bits, __X86("avx2.p" #name "v." letter __X_SUFFIX, __X_V(i##bits), __x, __y))
__X_SHIFT(sll, 16, "w") __X_SHIFT_LANES(sll, 32, "d") __X_SHIFT_LANES(sll, 64, "q")
__X_SHIFT(srl, 16, "w") __X_SHIFT_LANES(srl, 32, "d") __X_SHIFT_LANES(srl, 64, "q")
__X_SHIFT(sra, 16, "w") __X_SHIFT_LANES(sra, 32, "d")

/* The bytes of `__b` and then `__a`, from number `__imm` on. */
__X_INTEGER("sse2") __X_MI __X86_V(align)(__X_MI __a, __X_MI __b, unsigned char __imm) {
  __X_V(u8) __from;
  if (__imm > 16)
    __b = __imm < 32 ? __a : (__X_MI){0}, __a = (__X_MI){0}, __imm &= 15;
  __from = __X_LANES(8) % 16 + __imm;
  return (__X_MI)__builtin_shuffle((__X_V(u8))__b, (__X_V(u8))__a, __X_HALF(8) + __from % 16 + __from / 16 * __X_COUNT(8));
}
__X_INTEGER("ssse3") __X_MI __X_N(alignr_epi8)(__X_MI __a, __X_MI __b, int __imm) { return __X_V(align)(__a, __b, __imm); }
#define __X_SHIFT_BYTES(right, left) \
  __X_INTEGER("sse2") __X_MI right(__X_MI __a, int __imm) { return __X_V(align)((__X_MI){0}, __a, __imm); } \
  __X_INTEGER("sse2") __X_MI left(__X_MI __a, int __imm) { return __X_V(align)(__a, (__X_MI){0}, __imm & 0xf0 ? 0 : 16 - __imm); }
__X_SHIFT_BYTES(__X86_WHOLE(srli), __X86_WHOLE(slli))
__X_SHIFT_BYTES(__X86_BY_WIDTH(_mm_bsrli_si128, _mm256_bsrli_epi128), __X86_BY_WIDTH(_mm_bslli_si128, _mm256_bslli_epi128))

/* Each lane's field of `__imm`, in groups of four lanes. */
#define __X_FIELDS(bits) ((__X_LANES(bits) & -4) + ((__imm & 255) >> __X_LANES(bits) % 4 * 2 & 3))
#define __X_SHUFFLE(head, M, name, bits, ...) \
  head M name(M __a, int __imm) { return (M)__builtin_shuffle((__X_V(u##bits))__a, __VA_ARGS__); }
#define __X_CHOOSE(bits, condition, yes, no) ((no) ^ (((no) ^ (yes)) & (__X_V(u##bits))(condition)))
__X_SHUFFLE(__X_INTEGER("sse2"), __X_MI, __X_N(shuffle_epi32), 32, __X_FIELDS(32))
__X_SHUFFLE(__X_INTEGER("sse2"), __X_MI, __X_N(shufflelo_epi16), 16, __X_CHOOSE(16, __X_LANES(16) % 8 < 4, __X_FIELDS(16), __X_LANES(16)))
__X_SHUFFLE(__X_INTEGER("sse2"), __X_MI, __X_N(shufflehi_epi16), 16, __X_CHOOSE(16, __X_LANES(16) % 8 < 4, __X_LANES(16), __X_FIELDS(16)))

#define __X_BIT(bits, byte) ((byte & 255) >> __X_LANES(bits) % 8 & 1)
#define __X_BLEND(head, M, name, lane, bits) \
  head M name(M __a, M __b, int __mask) { \
    return (M)__builtin_shuffle((__X_V(lane))__a, (__X_V(lane))__b, __X_LANES(bits) + __X_BIT(bits, __mask) * __X_COUNT(bits)); \
  }
__X_BLEND(__X_INTEGER("sse4.1"), __X_MI, __X_N(blend_epi16), u16, 16)
__X_BLEND(__X86_FN("avx2"), __X_MI, __X_N(blend_epi32), u32, 32)
__X_INTEGER("sse4.1") __X_MI __X_N(blendv_epi8)(__X_MI __a, __X_MI __b, __X_MI __c) {
  return (__X_MI)__X86(__X86_BY_WIDTH("sse41", "avx2") ".pblendvb", __X_V(i8), (__X_V(i8))__a, (__X_V(i8))__b, (__X_V(i8))__c);
}

#define __X_LANE_ACCESS(bits, set, R, T) \
  __X_FLOATING(set) R __X_N(extract_epi##bits)(__X_MI __a, int __lane) { return ((__X_V(u##bits))__a)[__lane & __X_COUNT(bits) - 1]; } \
  __X_FLOATING(set) __X_MI __X_N(insert_epi##bits)(__X_MI __a, T __b, int __lane) { \
    __X_V(u##bits) __x = (__X_V(u##bits))__a; \
    __x[__lane & __X_COUNT(bits) - 1] = __b; \
    return (__X_MI)__x; \
  }
__X_LANE_ACCESS(8, "sse4.1", int, int)
__X_LANE_ACCESS(16, "sse2", int, int)
__X_LANE_ACCESS(32, "sse4.1", int, int)
__X_LANE_ACCESS(64, "sse4.1", long long, long long)

#define __X_EXTEND(sign, from, to, ...) \
  __X_INTEGER("sse4.1") __X_MI __X_N(cvtep##sign##from##_epi##to)(__m128i __a) { \
    __x128_##sign##from __x = (__x128_##sign##from)__a; \
    return (__X_MI)__builtin_convertvector(__builtin_shufflevector(__x, __x, __VA_ARGS__), __X_V(i##to)); \
  }
#define __X_FIRST_2 0, 1
#define __X_EXTENSIONS(sign) \
  __X_EXTEND(sign, 8, 16, __X86_BY_WIDTH(__X86_8(0), __X86_16(0))) \
  __X_EXTEND(sign, 8, 32, __X86_BY_WIDTH(__X86_4(0), __X86_8(0))) \
  __X_EXTEND(sign, 16, 32, __X86_BY_WIDTH(__X86_4(0), __X86_8(0))) \
  __X_EXTEND(sign, 8, 64, __X86_BY_WIDTH(__X_FIRST_2, __X86_4(0))) \
  __X_EXTEND(sign, 16, 64, __X86_BY_WIDTH(__X_FIRST_2, __X86_4(0))) \
  __X_EXTEND(sign, 32, 64, __X86_BY_WIDTH(__X_FIRST_2, __X86_4(0)))
__X_EXTENSIONS(i)
__X_EXTENSIONS(u)

#define __X_MASKED(feature, prefix, M, T, name, lane, bits, letters) \
  __X86_FN(feature) M __X_N(maskload_##name)(const T *__p, __X_MI __b) { \
    return (M)__X86(prefix ".maskload." letters __X_SUFFIX, __X_V(lane), __p, (__X_V(i##bits))__b); \
  } \
  __X86_FN(feature) void __X_N(maskstore_##name)(T *__p, __X_MI __b, M __a) { \
    __X86(prefix ".maskstore." letters __X_SUFFIX, void, __p, (__X_V(i##bits))__b, (__X_V(lane))__a); \
  }
__X_MASKED("avx2", "avx2", __X_MI, int, epi32, i32, 32, "d")
__X_MASKED("avx2", "avx2", __X_MI, long long, epi64, i64, 64, "q")

/* Floating point. `p` is `ps` or `pd`. */
#define __X_FLOAT_NAME(set, name) __X86_BY_WIDTH(set, "avx") "." name __X_SUFFIX
#define __X_FLOATS(set, M, name, lane, ...) __X_BINARY(__X_FLOATING(set), M, __X_N(name), lane, __VA_ARGS__)
#define __X_FUSED(M, name, ...) __X86_FN("fma") M __X_N(name)(M __a, M __b, M __c) { return __VA_ARGS__; }
#define __X_ALTERNATE(bits, even, odd) \
  __builtin_shuffle(even(__a, __b, __c), odd(__a, __b, __c), __X_LANES(bits) + __X_LANES(bits) % 2 * __X_COUNT(bits))
#define __X_FLOAT_TEST(M, name, p) \
  __X86_FN("avx") int __X_N(name##_##p)(M __a, M __b) { return __X86("avx.v" #name "." #p __X_SUFFIX, int, __a, __b); }
#define __X_FLOATING_POINT(M, U, narrow, T, p, s, bits, set) \
  __X_MEMORY(M, U, T, __X_N(loadu_##p), __X_N(load_##p), __X_N(storeu_##p), __X_N(store_##p), __X_N(stream_##p), \
           __X_N(setzero_##p), __X_N(undefined_##p), T) \
  __X_MASKED("avx", "avx", M, T, p, f##bits, bits, #p) \
  __X_FLOATING("sse2") M __X_N(set1_##p)(T __a) { return __builtin_shuffle((M){__a}, (__X_V(u##bits)){0}); } \
  __X86_FN("avx2") M __X_N(broadcast##s##_##p)(narrow __a) { return __X_N(set1_##p)(__a[0]); } \
  __X_FLOATS("sse2", M, add_##p, f##bits, __x + __y) \
  __X_FLOATS("sse2", M, sub_##p, f##bits, __x - __y) \
  __X_FLOATS("sse2", M, mul_##p, f##bits, __x * __y) \
  __X_FLOATS("sse2", M, div_##p, f##bits, __x / __y) \
  __X_FLOATS("sse2", M, and_##p, u##bits, __x & __y) \
  __X_FLOATS("sse2", M, andnot_##p, u##bits, ~__x & __y) \
  __X_FLOATS("sse2", M, or_##p, u##bits, __x | __y) \
  __X_FLOATS("sse2", M, xor_##p, u##bits, __x ^ __y) \
  __X_FLOATS("sse2", M, unpacklo_##p, f##bits, __X_UNPACK(bits, 0)) \
  __X_FLOATS("sse2", M, unpackhi_##p, f##bits, __X_UNPACK(bits, 64 / bits)) \
  __X_FLOATS("sse2", M, min_##p, f##bits, __X86(__X_FLOAT_NAME(set, "min." #p), M, __x, __y)) \
  __X_FLOATS("sse2", M, max_##p, f##bits, __X86(__X_FLOAT_NAME(set, "max." #p), M, __x, __y)) \
  __X_FLOATS("sse3", M, hadd_##p, f##bits, __X86(__X_FLOAT_NAME("sse3", "hadd." #p), M, __x, __y)) \
  __X_FLOATS("sse3", M, hsub_##p, f##bits, __X86(__X_FLOAT_NAME("sse3", "hsub." #p), M, __x, __y)) \
  __X_FLOATS("sse3", M, addsub_##p, f##bits, __X86(__X_FLOAT_NAME("sse3", "addsub." #p), M, __x, __y)) \
  __X_FLOATING("sse2") M __X_N(sqrt_##p)(M __a) { return __builtin_target("sqrt.", M, __a); } \
  __X_FLOATING("sse4.1") M __X_N(floor_##p)(M __a) { return __X86(__X_FLOAT_NAME("sse41", "round." #p), M, __a, 1); } \
  __X_FLOATING("sse4.1") M __X_N(ceil_##p)(M __a) { return __X86(__X_FLOAT_NAME("sse41", "round." #p), M, __a, 2); } \
  __X_FLOATING("sse2") int __X_N(movemask_##p)(M __a) { return __X86(__X_FLOAT_NAME(set, "movmsk." #p), int, __a); } \
  __X_BLEND(__X_FLOATING("sse4.1"), M, __X_N(blend_##p), f##bits, bits) \
  __X_FLOATING("sse4.1") M __X_N(blendv_##p)(M __a, M __b, M __c) { \
    return __X86(__X86_BY_WIDTH("sse41.blendv" #p, "avx.blendv." #p ".256"), M, __a, __b, __c); \
  } \
  __X86_FN("avx") M __X_N(permutevar_##p)(M __a, __X_MI __b) { \
    return __X86("avx.vpermilvar." #p __X_SUFFIX, M, __a, (__X_V(i##bits))__b); \
  } \
  __X_FLOAT_TEST(M, testz, p) __X_FLOAT_TEST(M, testc, p) __X_FLOAT_TEST(M, testnzc, p) \
  __X_FUSED(M, fmadd_##p, __builtin_target("fma.", M, __a, __b, __c)) \
  __X_FUSED(M, fmsub_##p, __X_N(fmadd_##p)(__a, __b, -__c)) \
  __X_FUSED(M, fnmadd_##p, __X_N(fmadd_##p)(-__a, __b, __c)) \
  __X_FUSED(M, fnmsub_##p, __X_N(fmadd_##p)(-__a, __b, -__c)) \
  __X_FUSED(M, fmaddsub_##p, __X_ALTERNATE(bits, __X_N(fmsub_##p), __X_N(fmadd_##p))) \
  __X_FUSED(M, fmsubadd_##p, __X_ALTERNATE(bits, __X_N(fmadd_##p), __X_N(fmsub_##p))) \
  __X_FLOATING("sse2") __X_MI __X86_WHOLE(cast##p)(M __a) { return (__X_MI)__a; } \
  __X_FLOATING("sse2") M __X86_BY_WIDTH(_mm_castsi128_##p, _mm256_castsi256_##p)(__X_MI __a) { return (M)__a; }
__X_FLOATING_POINT(__X_MF, __X86_BY_WIDTH(__m128_u, __m256_u), __m128, float, ps, ss, 32, "sse")
__X_FLOATING_POINT(__X_MD, __X86_BY_WIDTH(__m128d_u, __m256d_u), __m128d, double, pd, sd, 64, "sse2")

__X_FLOATING("sse2") __X_MD __X_N(castps_pd)(__X_MF __a) { return (__X_MD)__a; }
__X_FLOATING("sse2") __X_MF __X_N(castpd_ps)(__X_MD __a) { return (__X_MF)__a; }
__X_FLOATING("sse2") __X_MF __X_N(rcp_ps)(__X_MF __a) { return __X86(__X_FLOAT_NAME("sse", "rcp.ps"), __X_MF, __a); }
__X_FLOATING("sse2") __X_MF __X_N(rsqrt_ps)(__X_MF __a) { return __X86(__X_FLOAT_NAME("sse", "rsqrt.ps"), __X_MF, __a); }
__X_FLOATING("sse3") __X_MF __X_N(moveldup_ps)(__X_MF __a) { return __builtin_shuffle(__a, __X_LANES(32) & -2); }
__X_FLOATING("sse3") __X_MF __X_N(movehdup_ps)(__X_MF __a) { return __builtin_shuffle(__a, __X_LANES(32) | 1); }
__X_FLOATING("sse3") __X_MD __X_N(movedup_pd)(__X_MD __a) { return __builtin_shuffle(__a, __X_LANES(64) & -2); }
__X_FLOATING("sse2") __X_MF __X_N(shuffle_ps)(__X_MF __a, __X_MF __b, int __imm) {
  return __builtin_shuffle(__a, __b, __X_FIELDS(32) + __X_LANES(32) / 2 % 2 * __X_COUNT(32));
}
__X_FLOATING("sse2") __X_MD __X_N(shuffle_pd)(__X_MD __a, __X_MD __b, int __mask) {
  return __builtin_shuffle(__a, __b, __X_HALF(64) + __X_BIT(64, __mask) + __X_LANES(64) % 2 * __X_COUNT(64));
}
__X86_FN("avx") __X_MF __X_N(permute_ps)(__X_MF __a, int __imm) { return __X_N(shuffle_ps)(__a, __a, __imm); }
__X86_FN("avx") __X_MD __X_N(permute_pd)(__X_MD __a, int __mask) { return __X_N(shuffle_pd)(__a, __a, __mask); }
__X86_FN("avx") __X_MF __X_N(broadcast_ss)(const float *__p) { return __X_N(set1_ps)(__X86_AT(float, __p)); }

#define __X_CONVERT(R, name, M, result, narrow, wide) \
  __X_FLOATING("sse2") R __X_N(name)(M __a) { return (R)__X86(__X86_BY_WIDTH("sse2." narrow, "avx." wide ".256"), result, __a); }
__X_CONVERT(__X_MI, cvtps_epi32, __X_MF, __X_V(i32), "cvtps2dq", "cvt.ps2dq")
__X_CONVERT(__X_MI, cvttps_epi32, __X_MF, __X_V(i32), "cvttps2dq", "cvtt.ps2dq")
__X_CONVERT(__m128i, cvtpd_epi32, __X_MD, __x128_i32, "cvtpd2dq", "cvt.pd2dq")
__X_CONVERT(__m128i, cvttpd_epi32, __X_MD, __x128_i32, "cvttpd2dq", "cvtt.pd2dq")
__X_CONVERT(__m128, cvtpd_ps, __X_MD, __m128, "cvtpd2ps", "cvt.pd2.ps")
#define __X_TO_DOUBLES(x) __builtin_convertvector(__builtin_shufflevector(x, x, __X86_BY_WIDTH(__X_FIRST_2, __X86_4(0))), __X_MD)
__X_FLOATING("sse2") __X_MF __X_N(cvtepi32_ps)(__X_MI __a) { return __builtin_convertvector((__X_V(i32))__a, __X_MF); }
__X_FLOATING("sse2") __X_MD __X_N(cvtepi32_pd)(__m128i __a) { return __X_TO_DOUBLES((__x128_i32)__a); }
__X_FLOATING("sse2") __X_MD __X_N(cvtps_pd)(__m128 __a) { return __X_TO_DOUBLES(__a); }
__X_FLOATING("sse2") float __X_N(cvtss_f32)(__X_MF __a) { return __a[0]; }
__X_FLOATING("sse2") double __X_N(cvtsd_f64)(__X_MD __a) { return __a[0]; }
__X86_FN("f16c") __X_MF __X_N(cvtph_ps)(__m128i __a) {
  _Float16 __attribute__((__vector_size__(16))) __x = (__typeof__(__x))__a;
  return __builtin_convertvector(__builtin_shufflevector(__x, __x, __X86_BY_WIDTH(__X86_4(0), __X86_8(0))), __X_MF);
}

#undef __X86_NAME
#undef __X86_WHOLE
#undef __X86_V
#undef __X86_BY_WIDTH
