/* Type-generic mathematics (C17 7.25).
   __builtin_tgmath takes a family of functions and then the arguments, and calls the member that fits. */
#ifndef _TGMATH_H
#define _TGMATH_H

#include <complex.h>
#include <math.h>

#define __tg_real(name) name##f, name, name##l
#define __tg_both(name) name##f, name, name##l, c##name##f, c##name, c##name##l

#undef acos
#define acos(x) __builtin_tgmath(__tg_both(acos), x)
#undef asin
#define asin(x) __builtin_tgmath(__tg_both(asin), x)
#undef atan
#define atan(x) __builtin_tgmath(__tg_both(atan), x)
#undef acosh
#define acosh(x) __builtin_tgmath(__tg_both(acosh), x)
#undef asinh
#define asinh(x) __builtin_tgmath(__tg_both(asinh), x)
#undef atanh
#define atanh(x) __builtin_tgmath(__tg_both(atanh), x)
#undef cos
#define cos(x) __builtin_tgmath(__tg_both(cos), x)
#undef sin
#define sin(x) __builtin_tgmath(__tg_both(sin), x)
#undef tan
#define tan(x) __builtin_tgmath(__tg_both(tan), x)
#undef cosh
#define cosh(x) __builtin_tgmath(__tg_both(cosh), x)
#undef sinh
#define sinh(x) __builtin_tgmath(__tg_both(sinh), x)
#undef tanh
#define tanh(x) __builtin_tgmath(__tg_both(tanh), x)
#undef exp
#define exp(x) __builtin_tgmath(__tg_both(exp), x)
#undef log
#define log(x) __builtin_tgmath(__tg_both(log), x)
#undef sqrt
#define sqrt(x) __builtin_tgmath(__tg_both(sqrt), x)
#undef pow
#define pow(x, y) __builtin_tgmath(__tg_both(pow), x, y)
#undef fabs
#define fabs(x) __builtin_tgmath(__tg_real(fabs), __tg_real(cabs), x)

#undef cbrt
#define cbrt(x) __builtin_tgmath(__tg_real(cbrt), x)
#undef ceil
#define ceil(x) __builtin_tgmath(__tg_real(ceil), x)
#undef erf
#define erf(x) __builtin_tgmath(__tg_real(erf), x)
#undef erfc
#define erfc(x) __builtin_tgmath(__tg_real(erfc), x)
#undef exp2
#define exp2(x) __builtin_tgmath(__tg_real(exp2), x)
#undef expm1
#define expm1(x) __builtin_tgmath(__tg_real(expm1), x)
#undef floor
#define floor(x) __builtin_tgmath(__tg_real(floor), x)
#undef ilogb
#define ilogb(x) __builtin_tgmath(__tg_real(ilogb), x)
#undef lgamma
#define lgamma(x) __builtin_tgmath(__tg_real(lgamma), x)
#undef llrint
#define llrint(x) __builtin_tgmath(__tg_real(llrint), x)
#undef llround
#define llround(x) __builtin_tgmath(__tg_real(llround), x)
#undef log10
#define log10(x) __builtin_tgmath(__tg_real(log10), x)
#undef log1p
#define log1p(x) __builtin_tgmath(__tg_real(log1p), x)
#undef log2
#define log2(x) __builtin_tgmath(__tg_real(log2), x)
#undef logb
#define logb(x) __builtin_tgmath(__tg_real(logb), x)
#undef lrint
#define lrint(x) __builtin_tgmath(__tg_real(lrint), x)
#undef lround
#define lround(x) __builtin_tgmath(__tg_real(lround), x)
#undef nearbyint
#define nearbyint(x) __builtin_tgmath(__tg_real(nearbyint), x)
#undef rint
#define rint(x) __builtin_tgmath(__tg_real(rint), x)
#undef round
#define round(x) __builtin_tgmath(__tg_real(round), x)
#undef tgamma
#define tgamma(x) __builtin_tgmath(__tg_real(tgamma), x)
#undef trunc
#define trunc(x) __builtin_tgmath(__tg_real(trunc), x)
#undef carg
#define carg(x) __builtin_tgmath(__tg_real(carg), x)
#undef cimag
#define cimag(x) __builtin_tgmath(__tg_real(cimag), x)
#undef conj
#define conj(x) __builtin_tgmath(__tg_real(conj), x)
#undef cproj
#define cproj(x) __builtin_tgmath(__tg_real(cproj), x)
#undef creal
#define creal(x) __builtin_tgmath(__tg_real(creal), x)
#undef atan2
#define atan2(x, y) __builtin_tgmath(__tg_real(atan2), x, y)
#undef copysign
#define copysign(x, y) __builtin_tgmath(__tg_real(copysign), x, y)
#undef fdim
#define fdim(x, y) __builtin_tgmath(__tg_real(fdim), x, y)
#undef fmax
#define fmax(x, y) __builtin_tgmath(__tg_real(fmax), x, y)
#undef fmin
#define fmin(x, y) __builtin_tgmath(__tg_real(fmin), x, y)
#undef fmod
#define fmod(x, y) __builtin_tgmath(__tg_real(fmod), x, y)
#undef frexp
#define frexp(x, y) __builtin_tgmath(__tg_real(frexp), x, y)
#undef hypot
#define hypot(x, y) __builtin_tgmath(__tg_real(hypot), x, y)
#undef ldexp
#define ldexp(x, y) __builtin_tgmath(__tg_real(ldexp), x, y)
#undef nextafter
#define nextafter(x, y) __builtin_tgmath(__tg_real(nextafter), x, y)
#undef nexttoward
#define nexttoward(x, y) __builtin_tgmath(__tg_real(nexttoward), x, y)
#undef remainder
#define remainder(x, y) __builtin_tgmath(__tg_real(remainder), x, y)
#undef scalbln
#define scalbln(x, y) __builtin_tgmath(__tg_real(scalbln), x, y)
#undef scalbn
#define scalbn(x, y) __builtin_tgmath(__tg_real(scalbn), x, y)
#undef fma
#define fma(x, y, z) __builtin_tgmath(__tg_real(fma), x, y, z)
#undef remquo
#define remquo(x, y, z) __builtin_tgmath(__tg_real(remquo), x, y, z)

#endif
