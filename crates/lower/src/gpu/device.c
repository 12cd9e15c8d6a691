// The library functions that a GPU has from nowhere else. Device code that calls `name`, which the program
// does not define, calls `__device_name`. This file may hold only functions.

typedef __SIZE_TYPE__ size_t;
int printf(const char *, ...);

#define COMPLEX(real, S, MODE)                                                                               \
  real fabs##S(real), hypot##S(real, real), atan2##S(real, real), sqrt##S(real), exp##S(real), log##S(real), \
      sin##S(real), cos##S(real), sinh##S(real), cosh##S(real), tanh##S(real), tan##S(real),                 \
      copysign##S(real, real), fmax##S(real, real), logb##S(real), scalbn##S(real, int);                     \
                                                                                                             \
  /* An infinite part becomes 1 and any other 0, with its sign. */                                           \
  static real direction##S(real part) { return copysign##S(__builtin_isinf(part) ? 1 : 0, part); }           \
  static real number##S(real part) { return __builtin_isnan(part) ? copysign##S(0, part) : part; }           \
  static int infinite##S(real a, real b) { return __builtin_isinf(a) || __builtin_isinf(b); }                \
                                                                                                             \
  /* Called where the plain product has a NaN. An infinite factor makes it infinite all the same. */         \
  _Complex real __device___mul##MODE##c3(real a, real b, real c, real d) {                                   \
    real x = a * c - b * d, y = a * d + b * c;                                                               \
    int left = infinite##S(a, b), right = infinite##S(c, d);                                                 \
    if (x == x || y == y || !(left || right || infinite##S(a * c, b * d) || infinite##S(a * d, b * c)))      \
      return __builtin_complex(x, y);                                                                        \
    a = left ? direction##S(a) : number##S(a), b = left ? direction##S(b) : number##S(b);                    \
    c = right ? direction##S(c) : number##S(c), d = right ? direction##S(d) : number##S(d);                  \
    return __builtin_complex((real)__builtin_inf() * (a * c - b * d), (real)__builtin_inf() * (a * d + b * c)); \
  }                                                                                                          \
                                                                                                             \
  /* The divisor is scaled by a power of two, so that its norm neither overflows nor vanishes. */            \
  _Complex real __device___div##MODE##c3(real a, real b, real c, real d) {                                   \
    real infinity = __builtin_inf(), scale = logb##S(fmax##S(fabs##S(c), fabs##S(d)));                       \
    if (c == 0 && d == 0)                                                                                    \
      return __builtin_complex(copysign##S(infinity, c) * a, copysign##S(infinity, c) * b);                  \
    if (infinite##S(c, d) && __builtin_isfinite(a) && __builtin_isfinite(b)) {                               \
      c = direction##S(c), d = direction##S(d);                                                              \
      return __builtin_complex(0 * (a * c + b * d), 0 * (b * c - a * d));                                    \
    }                                                                                                        \
    if (infinite##S(a, b) && __builtin_isfinite(c) && __builtin_isfinite(d)) {                               \
      a = direction##S(a), b = direction##S(b);                                                              \
      return __builtin_complex(infinity * (a * c + b * d), infinity * (b * c - a * d));                      \
    }                                                                                                        \
    int shift = __builtin_isfinite(scale) ? -(int)scale : 0;                                                 \
    c = scalbn##S(c, shift), d = scalbn##S(d, shift);                                                        \
    real norm = c * c + d * d;                                                                               \
    return __builtin_complex(scalbn##S((a * c + b * d) / norm, shift), scalbn##S((b * c - a * d) / norm, shift)); \
  }                                                                                                          \
                                                                                                             \
  static _Complex real times_i##S(_Complex real z) { return __builtin_complex(-__imag__ z, __real__ z); }    \
  real __device_cabs##S(_Complex real z) { return hypot##S(__real__ z, __imag__ z); }                        \
  real __device_carg##S(_Complex real z) { return atan2##S(__imag__ z, __real__ z); }                        \
  _Complex real __device_cproj##S(_Complex real z) {                                                         \
    return infinite##S(__real__ z, __imag__ z) ? __builtin_complex((real)__builtin_inf(), copysign##S(0, __imag__ z)) : z; \
  }                                                                                                          \
  _Complex real __device_csqrt##S(_Complex real z) {                                                         \
    real x = __real__ z, y = __imag__ z;                                                                     \
    if (__builtin_isinf(y) || (x == 0 && y == 0))                                                            \
      return __builtin_complex(fabs##S(y), y);                                                               \
    real large = sqrt##S(fabs##S(x) / 2 + hypot##S(x / 2, y / 2)), small = fabs##S(y) / (2 * large);         \
    return x < 0 ? __builtin_complex(small, copysign##S(large, y)) : __builtin_complex(large, copysign##S(small, y)); \
  }                                                                                                          \
  _Complex real __device_cexp##S(_Complex real z) {                                                          \
    real size = exp##S(__real__ z), y = __imag__ z;                                                          \
    return __builtin_complex(size * cos##S(y), y == 0 ? y : size * sin##S(y));                               \
  }                                                                                                          \
  _Complex real __device_clog##S(_Complex real z) {                                                          \
    return __builtin_complex(log##S(__device_cabs##S(z)), __device_carg##S(z));                              \
  }                                                                                                          \
  _Complex real __device_cpow##S(_Complex real z, _Complex real power) {                                     \
    return z == 0 && __real__ power > 0 ? 0 : __device_cexp##S(power * __device_clog##S(z));                 \
  }                                                                                                          \
  _Complex real __device_csinh##S(_Complex real z) {                                                         \
    return __builtin_complex(sinh##S(__real__ z) * cos##S(__imag__ z), cosh##S(__real__ z) * sin##S(__imag__ z)); \
  }                                                                                                          \
  _Complex real __device_ccosh##S(_Complex real z) {                                                         \
    return __builtin_complex(cosh##S(__real__ z) * cos##S(__imag__ z), sinh##S(__real__ z) * sin##S(__imag__ z)); \
  }                                                                                                          \
  _Complex real __device_ctanh##S(_Complex real z) {                                                         \
    real x = tanh##S(__real__ z), y = tan##S(__imag__ z);                                                    \
    return __builtin_complex(x, y) / __builtin_complex((real)1, x * y);                                      \
  }                                                                                                          \
  _Complex real __device_csin##S(_Complex real z) { return -times_i##S(__device_csinh##S(times_i##S(z))); }  \
  _Complex real __device_ccos##S(_Complex real z) { return __device_ccosh##S(times_i##S(z)); }               \
  _Complex real __device_ctan##S(_Complex real z) { return -times_i##S(__device_ctanh##S(times_i##S(z))); }  \
  _Complex real __device_casinh##S(_Complex real z) {                                                        \
    _Complex real right = __builtin_signbit(__real__ z) ? -z : z;                                            \
    right = __device_clog##S(right + __device_csqrt##S(right * right + 1));                                  \
    return __builtin_signbit(__real__ z) ? -right : right;                                                   \
  }                                                                                                          \
  _Complex real __device_cacosh##S(_Complex real z) {                                                        \
    return __device_clog##S(z + __device_csqrt##S(z + 1) * __device_csqrt##S(z - 1));                        \
  }                                                                                                          \
  _Complex real __device_catanh##S(_Complex real z) {                                                        \
    return (__device_clog##S(1 + z) - __device_clog##S(1 - z)) / 2;                                          \
  }                                                                                                          \
  _Complex real __device_casin##S(_Complex real z) { return -times_i##S(__device_casinh##S(times_i##S(z))); } \
  _Complex real __device_catan##S(_Complex real z) { return -times_i##S(__device_catanh##S(times_i##S(z))); } \
  _Complex real __device_cacos##S(_Complex real z) { return (real)1.5707963267948966 - __device_casin##S(z); } \
  long __device_lround##S(real x) { return __builtin_round##S(x); }                                          \
  long __device_lrint##S(real x) { return __builtin_rint##S(x); }

COMPLEX(float, f, s)
COMPLEX(double, , d)

// As on the host, a quotient of halves rounds only at its end.
_Complex _Float16 __device___divhc3(_Float16 a, _Float16 b, _Float16 c, _Float16 d) { return __device___divsc3(a, b, c, d); }

int __device_abs(int x) { return x < 0 ? -x : x; }
long __device_labs(long x) { return x < 0 ? -x : x; }
long long __device_llabs(long long x) { return x < 0 ? -x : x; }

size_t __device_strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

int __device_memcmp(const unsigned char *a, const unsigned char *b, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (a[i] != b[i])
      return a[i] - b[i];
  return 0;
}

int __device_strcmp(const unsigned char *a, const unsigned char *b) {
  for (; *a && *a == *b; a++)
    b++;
  return *a - *b;
}

char *__device_strcpy(char *to, const char *from) { return __builtin_memcpy(to, from, __device_strlen(from) + 1); }

void *__device_memmove(char *to, const char *from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    size_t at = to < from ? i : size - 1 - i;
    __builtin_memcpy(to + at, from + at, 1);
  }
  return to;
}

void *__device_calloc(size_t count, size_t each) {
  void *storage = each && count > (size_t)-1 / each ? 0 : __builtin_malloc(count * each);
  return storage ? __builtin_memset(storage, 0, count * each) : storage;
}

int __device_putchar(int letter) {
  char format[3];
  format[0] = '%', format[1] = 'c', format[2] = 0;
  return printf(format, letter), letter;
}

int __device_puts(const char *text) {
  char format[4];
  format[0] = '%', format[1] = 's', format[2] = '\n', format[3] = 0;
  return printf(format, text), 0;
}
