#include <float.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define IS(expr, ...) _Static_assert(_Generic((expr), __typeof__(__VA_ARGS__): 1, default: 0), #expr)
#define HOLDS(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)

IS(2147483647, int);
IS(2147483648, long);
IS(0x80000000, unsigned);
IS(1ull, unsigned long long);
IS('a', int);
IS(u'a', unsigned short);
IS(L"a", wchar_t *);
IS(1.0if, _Complex float);
IS(UINT64_C(1), uint64_t);

short s;
_Float16 h;
_Complex float z;
struct { unsigned narrow : 31, full : 32; } bits;
enum small { A } e;
enum big { B = -1, C = 1L << 40 };
IS(s + s, int);
IS(s << 1L, int);
IS(1u + 1L, long);
IS(1ul + 1LL, unsigned long long);
IS(h * 2, _Float16);
IS(h + 1.0f, float);
IS(z * 1.0, _Complex double);
IS(__imag__ z, float);
IS(bits.narrow + 0, int);
IS(bits.full + 0, unsigned);
IS((unsigned)bits.narrow + 0, unsigned);
IS(A, int);
IS(e + 0, unsigned);
IS(C + 0, long);

const int *c;
volatile void *v;
int (*open)[], (*closed)[3];
const struct { int row[2]; } table;
IS(c - c, ptrdiff_t);
IS(s ? c : v, const volatile void *);
IS(s ? c : NULL, const int *);
IS(table.row, const int *);
HOLDS(sizeof *(s ? open : closed) == 12);

int (*(*pick(int))[4])(char);
IS(pick(0)[0][0], int (*)(char));
typedef int shadowed;
void adjusted(int row[const 3], int call(void), int(shadowed));
IS(adjusted, void (*)(int *, int (*)(void), int (*)(int)));
extern int later[];
int later[] = {[4] = 1, 2};
HOLDS(sizeof later == 24 && sizeof "a\0" "b" == 4 && sizeof u"\U0001F600" == 6);

HOLDS(-1 > 0u && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && (char)200 < 0 && (_Bool)256);
HOLDS((int)2.9 == 2 && '\377' == -1 && (unsigned __int128)-1 / 3 > UINT64_MAX && (1 || 1 / 0));
HOLDS(INT_MIN == -2147483647 - 1 && DBL_MANT_DIG == 53 && LDBL_MAX_10_EXP == 4932 && FLT_DIG == 6);
HOLDS(sizeof(va_list) == 24 && _Alignof(max_align_t) == 16 && sizeof(atomic_long) == 8);

void scopes(int n, shadowed shadowed) {
  IS(shadowed, int);
  double grid[n][n + 1];
  IS(sizeof grid, size_t);
  _Atomic(int *) pointer;
  IS(atomic_fetch_add(&pointer, 1), int *);
}
