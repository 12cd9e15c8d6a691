/* A part of <immintrin.h>: bit manipulation, counters, fences and the control register. */

#define __X86_BITS(T, bits, count) \
  __X86_FN("bmi") T _andn_u##bits(T __a, T __b) { return ~__a & __b; } \
  __X86_FN("bmi") T _blsi_u##bits(T __a) { return __a & -__a; } \
  __X86_FN("bmi") T _blsmsk_u##bits(T __a) { return __a ^ (__a - 1); } \
  __X86_FN("bmi") T _blsr_u##bits(T __a) { return __a & (__a - 1); } \
  __X86_FN("bmi") T __bextr_u##bits(T __a, T __field) { return __X86("bmi.bextr." #bits, T, __a, __field); } \
  __X86_FN("bmi") T _bextr_u##bits(T __a, unsigned __start, unsigned __length) { \
    return __bextr_u##bits(__a, (__start & 255) | (__length & 255) << 8); \
  } \
  __X86_FN("bmi") T _tzcnt_u##bits(T __a) { return __a ? __builtin_ctz##count(__a) : bits; } \
  __X86_FN("bmi") T __tzcnt_u##bits(T __a) { return _tzcnt_u##bits(__a); } \
  __X86_FN("lzcnt") T _lzcnt_u##bits(T __a) { return __a ? __builtin_clz##count(__a) : bits; } \
  __X86_FN("lzcnt") T __lzcnt##bits(T __a) { return _lzcnt_u##bits(__a); } \
  __X86_FN("bmi2") T _bzhi_u##bits(T __a, T __b) { return __X86("bmi.bzhi." #bits, T, __a, __b); } \
  __X86_FN("bmi2") T _pdep_u##bits(T __a, T __b) { return __X86("bmi.pdep." #bits, T, __a, __b); } \
  __X86_FN("bmi2") T _pext_u##bits(T __a, T __b) { return __X86("bmi.pext." #bits, T, __a, __b); } \
  __X86_FN("sse2") unsigned char _addcarry_u##bits(unsigned char __carry, T __a, T __b, T *__out) { \
    return __builtin_add_overflow(__a, __b, &__a) | __builtin_add_overflow(__a, (T)!!__carry, __out); \
  } \
  __X86_FN("sse2") unsigned char _subborrow_u##bits(unsigned char __borrow, T __a, T __b, T *__out) { \
    return __builtin_sub_overflow(__a, __b, &__a) | __builtin_sub_overflow(__a, (T)!!__borrow, __out); \
  }
__X86_BITS(unsigned, 32, )
__X86_BITS(unsigned long long, 64, ll)

__X86_FN("bmi2") unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__high) {
  unsigned __int128 __product = (unsigned __int128)__a * __b;
  *__high = __product >> 64;
  return __product;
}
__X86_FN("popcnt") int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__X86_FN("popcnt") long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }
#define _popcnt32(a) __builtin_popcount(a)
#define _popcnt64(a) __builtin_popcountll(a)
#define _bit_scan_forward(a) __builtin_ctz(a)
#define _bit_scan_reverse(a) (31 - __builtin_clz(a))
#define _bswap(a) ((int)__builtin_bswap32(a))
#define _bswap64(a) ((long long)__builtin_bswap64(a))
__X86_FN("sse2") unsigned __rold(unsigned __a, int __n) { return __a << (__n & 31) | __a >> (-__n & 31); }
__X86_FN("sse2") unsigned __rord(unsigned __a, int __n) { return __a >> (__n & 31) | __a << (-__n & 31); }
#define _rotl(a, n) __rold(a, n)
#define _rotr(a, n) __rord(a, n)

#define __X86_CRC(R, T, sum_bits, bits) \
  __X86_FN("sse4.2") R _mm_crc32_u##bits(R __sum, T __a) { return __X86("sse42.crc32." #sum_bits "." #bits, R, __sum, __a); }
__X86_CRC(unsigned, unsigned char, 32, 8)
__X86_CRC(unsigned, unsigned short, 32, 16)
__X86_CRC(unsigned, unsigned, 32, 32)
__X86_CRC(unsigned long long, unsigned long long, 64, 64)

__X86_FN("sse2") unsigned long long __rdtsc(void) { return __X86("rdtsc", unsigned long long); }
__X86_FN("sse2") unsigned long long __rdtscp(unsigned *__core) {
  unsigned __low, __high;
  __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__core));
  return (unsigned long long)__high << 32 | __low;
}
#define _rdtsc() __rdtsc()
__X86_FN("xsave") long long _xgetbv(unsigned __register) { return __X86("xgetbv", long long, __register); }

__X86_FN("sse2") void _mm_pause(void) { __X86("sse2.pause", void); }
__X86_FN("sse2") void _mm_sfence(void) { __X86("sse.sfence", void); }
__X86_FN("sse2") void _mm_lfence(void) { __X86("sse2.lfence", void); }
__X86_FN("sse2") void _mm_mfence(void) { __X86("sse2.mfence", void); }
__X86_FN("sse2") void _mm_clflush(const void *__p) { __X86("sse2.clflush", void, __p); }
__X86_FN("sse2") void _mm_empty(void) { __X86("mmx.emms", void); }
#define _mm_prefetch(p, hint) __builtin_prefetch(p, (hint) >> 2 & 1, (hint) & 3)
__X86_FN("sse2") void _mm_stream_si32(int *__p, int __a) { __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)); }
__X86_FN("sse2") void _mm_stream_si64(long long *__p, long long __a) { __asm__("movnti %1, %0" : "=m"(*__p) : "r"(__a)); }

__X86_FN("sse2") unsigned _mm_getcsr(void) {
  unsigned __value;
  __X86("sse.stmxcsr", void, &__value);
  return __value;
}
__X86_FN("sse2") void _mm_setcsr(unsigned __value) { __X86("sse.ldmxcsr", void, &__value); }
