/* Intel's intrinsics: SSE to SSE4.2, AES, PCLMUL, AVX, AVX2, FMA, F16C, BMI, BMI2, LZCNT and POPCNT.

   What C's vector operations can say is written with them. The rest names the back end's instruction, with
   __builtin_target(name, result type, operands...). A name that ends in a dot is completed by that type.

   An operand that selects lanes is an ordinary parameter, which becomes a constant when the call is inlined:
   __lane is a lane's number, __mask has a bit for each lane, and __imm is any byte. Only where the back end
   needs the constant at once is the intrinsic a macro. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

#define __X86_TYPES(bits, type, name) \
  typedef type __x##bits##_##name __attribute__((__vector_size__(bits / 8)));
#define __X86_REGISTER(bits, type, name) \
  typedef type name __attribute__((__vector_size__(bits / 8), __may_alias__)); \
  typedef type name##_u __attribute__((__vector_size__(bits / 8), __may_alias__, __aligned__(1)));
#define __X86_WIDTH(bits) \
  __X86_TYPES(bits, signed char, i8) __X86_TYPES(bits, unsigned char, u8) \
  __X86_TYPES(bits, short, i16) __X86_TYPES(bits, unsigned short, u16) \
  __X86_TYPES(bits, int, i32) __X86_TYPES(bits, unsigned, u32) \
  __X86_TYPES(bits, long long, i64) __X86_TYPES(bits, unsigned long long, u64) \
  __X86_TYPES(bits, float, f32) __X86_TYPES(bits, double, f64) \
  __X86_REGISTER(bits, float, __m##bits) __X86_REGISTER(bits, double, __m##bits##d) \
  __X86_REGISTER(bits, long long, __m##bits##i)
__X86_WIDTH(128)
__X86_WIDTH(256)
__X86_REGISTER(64, int, __m64)

/* The names that GCC gives these, which programs use too. */
typedef char __v16qi __attribute__((__vector_size__(16))), __v32qi __attribute__((__vector_size__(32)));
typedef __x128_i16 __v8hi;
typedef __x128_i32 __v4si;
typedef __x128_i64 __v2di;
typedef __x128_f32 __v4sf;
typedef __x128_f64 __v2df;
typedef __x256_i16 __v16hi;
typedef __x256_i32 __v8si;
typedef __x256_i64 __v4di;
typedef __x256_f32 __v8sf;
typedef __x256_f64 __v4df;

/* Each lane's own number. */
#define __X86_4(n) n, n + 1, n + 2, n + 3
#define __X86_8(n) __X86_4(n), __X86_4(n + 4)
#define __X86_16(n) __X86_8(n), __X86_8(n + 8)
static const __x128_u8 __x128_lanes_u8 = {__X86_16(0)};
static const __x128_u16 __x128_lanes_u16 = {__X86_8(0)};
static const __x128_u32 __x128_lanes_u32 = {__X86_4(0)};
static const __x128_u64 __x128_lanes_u64 = {0, 1};
static const __x256_u8 __x256_lanes_u8 = {__X86_16(0), __X86_16(16)};
static const __x256_u16 __x256_lanes_u16 = {__X86_16(0)};
static const __x256_u32 __x256_lanes_u32 = {__X86_8(0)};
static const __x256_u64 __x256_lanes_u64 = {__X86_4(0)};

#define __X86_FN(feature) static __inline__ __attribute__((__always_inline__, __target__(feature)))
#define __X86(name, ...) __builtin_target("x86." name, __VA_ARGS__)
/* An operand that must be a constant. */
#define __X86_CONSTANT(type, value) ((type)__builtin_choose_expr((value) | 1, value, 0))
#define __X86_BYTE(value) __X86_CONSTANT(char, value)
/* A scalar at any address, whatever is stored there. */
#define __X86_AT(type, address) \
  (((struct __attribute__((__packed__, __may_alias__)) { type __value; } *)(address))->__value)

#include <x86/constants.h>
#include <x86/scalar.h>

/* The same text defines the operations that differ only in width. */
#define __X86_NAME(name) _mm_##name
#define __X86_WHOLE(name) _mm_##name##_si128
#define __X86_V(lane) __x128_##lane
#define __X86_BY_WIDTH(narrow, wide) narrow
#include <x86/both_widths.h>
#define __X86_NAME(name) _mm256_##name
#define __X86_WHOLE(name) _mm256_##name##_si256
#define __X86_V(lane) __x256_##lane
#define __X86_BY_WIDTH(narrow, wide) wide
#include <x86/both_widths.h>

#include <x86/sse.h>
#include <x86/avx.h>

#endif
