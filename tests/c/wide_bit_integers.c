// flags: -std=c23
#include <limits.h>
#include <stdarg.h>
#include "../check.h"

typedef _BitInt(190) wide;
typedef unsigned _BitInt(256) word;
static_assert(BITINT_MAXWIDTH >= 256 && sizeof(wide) == 24 && alignof(word) == 8 && (wide)-3 * 2 < 0);

static wide negative = -5;
static struct { int tag : 3; wide low : 150; word all; } record = {1, -2, (word)1 << 100};

[[gnu::noinline]] static word power(word base, int count) { return count ? base * power(base, count - 1) : 1; }

[[gnu::noinline]] static wide sum(wide first, int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--)
    first += va_arg(list, wide);
  va_end(list);
  return first;
}

int main(void) {
  word big = power(10, 70);
  CHECK(big / power(10, 68) == 100 && big % 7 == 4 && big >> 232 == 1);
  CHECK((double)big == 1e70 && (word)0x1p200 == (word)1 << 200);
  CHECK((word)-1 >> 255 == 1 && ~(word)0 + 1 == 0 && (word)(unsigned __int128)-1 >> 127 == 1);
  CHECK(negative >> 180 == -1 && -negative == 5 && (int)negative++ == -5 && negative == -4);
  CHECK(record.low == -2 && record.all >> 99 == 2);
  record.low <<= 140;
  CHECK(record.low >> 141 == -1 && record.tag == 1);
  CHECK(sum((wide)1 << 170, 2, negative, (wide)-1 << 170) == -4);
  CHECK(__builtin_mul_overflow(big, big, &big));
}
