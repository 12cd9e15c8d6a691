/* The interface of libquadmath, which has <math.h> and <complex.h> for __float128. Link with -lquadmath. */
#ifndef __PRAGMACC_QUADMATH_H
#define __PRAGMACC_QUADMATH_H

#include <stdlib.h>

typedef _Complex _Float128 __complex128;

#define FLT128_MANT_DIG __FLT128_MANT_DIG__
#define FLT128_DIG __FLT128_DIG__
#define FLT128_MIN_EXP __FLT128_MIN_EXP__
#define FLT128_MAX_EXP __FLT128_MAX_EXP__
#define FLT128_MIN_10_EXP __FLT128_MIN_10_EXP__
#define FLT128_MAX_10_EXP __FLT128_MAX_10_EXP__
#define FLT128_MIN __FLT128_MIN__
#define FLT128_MAX __FLT128_MAX__
#define FLT128_EPSILON __FLT128_EPSILON__
#define FLT128_DENORM_MIN __FLT128_DENORM_MIN__
#define HUGE_VALQ __builtin_huge_valf128()

#define M_Eq 2.7182818284590452353602874713526624977572Q
#define M_LOG2Eq 1.4426950408889634073599246810018921374266Q
#define M_LOG10Eq 0.4342944819032518276511289189166050822944Q
#define M_LN2q 0.6931471805599453094172321214581765680755Q
#define M_LN10q 2.3025850929940456840179914546843642076011Q
#define M_PIq 3.1415926535897932384626433832795028841972Q
#define M_PI_2q 1.5707963267948966192313216916397514420986Q
#define M_PI_4q 0.7853981633974483096156608458198757210493Q
#define M_1_PIq 0.3183098861837906715377675267450287240689Q
#define M_2_PIq 0.6366197723675813430755350534900574481378Q
#define M_2_SQRTPIq 1.1283791670955125738961589031215451716881Q
#define M_SQRT2q 1.4142135623730950488016887242096980785697Q
#define M_SQRT1_2q 0.7071067811865475244008443621048490392848Q

typedef __float128 __quad_unary(__float128), __quad_binary(__float128, __float128), __quad_part(__complex128);
typedef __complex128 __quad_complex(__complex128);

__quad_unary acosq, acoshq, asinq, asinhq, atanq, atanhq, cbrtq, ceilq, cosq, coshq, erfq, erfcq, expq, exp2q,
    expm1q, fabsq, floorq, j0q, j1q, lgammaq, logq, log10q, log1pq, log2q, logbq, nearbyintq, rintq, roundq, sinq,
    sinhq, sqrtq, tanq, tanhq, tgammaq, truncq, y0q, y1q;
__quad_binary atan2q, copysignq, fdimq, fmaxq, fminq, fmodq, hypotq, nextafterq, powq, remainderq;
__quad_part cabsq, cargq, cimagq, crealq;
__quad_complex cacosq, cacoshq, casinq, casinhq, catanq, catanhq, ccosq, ccoshq, cexpq, clogq, clog10q, conjq,
    cprojq, csinq, csinhq, csqrtq, ctanq, ctanhq;

int finiteq(__float128), ilogbq(__float128), isinfq(__float128), isnanq(__float128), issignalingq(__float128),
    signbitq(__float128);
long lrintq(__float128), lroundq(__float128);
long long llrintq(__float128), llroundq(__float128);
__float128 ldexpq(__float128, int), scalbnq(__float128, int);
__float128 scalblnq(__float128, long);
__float128 jnq(int, __float128), ynq(int, __float128);
__float128 fmaq(__float128, __float128, __float128);
__float128 frexpq(__float128, int *);
__float128 modfq(__float128, __float128 *);
__float128 remquoq(__float128, __float128, int *);
__float128 nanq(const char *);
void sincosq(__float128, __float128 *, __float128 *);
__complex128 cexpiq(__float128);
__complex128 cpowq(__complex128, __complex128);

__float128 strtoflt128(const char *, char **);
int quadmath_snprintf(char *, size_t, const char *, ...);

#endif
