#define HOLDS(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)

typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));
typedef unsigned word __attribute__((mode(DI)));
typedef union { int *number; char *text; } either __attribute__((transparent_union));
union number { int whole; double real; };
struct grid { int size; struct { char tag; long cells[4]; } rows[3]; };

HOLDS(sizeof(word) == 8 && sizeof(void) == 1 && _Alignof(floats) == 16);
HOLDS(__builtin_offsetof(struct grid, rows[1].cells[2]) == 72);
HOLDS(__builtin_types_compatible_p(const int[], int[3]) && !__builtin_types_compatible_p(char, signed char));
HOLDS(__builtin_clz(1) == 31 && __builtin_ctzl(8) == 3 && __builtin_popcountll(-1) == 64);
HOLDS(__builtin_ffs(0) == 0 && __builtin_clrsb(-1) == 31 && __builtin_bswap16(0x1234) == 0x3412);
HOLDS(__builtin_constant_p(1.5 * 2) && __builtin_strlen("four") == 4 && (0 ?: 7) == 7);
HOLDS(__builtin_isinf_sign(-__builtin_inf()) == -1 && __builtin_isnan(__builtin_nanf("")));
HOLDS(__builtin_fpclassify(0, 1, 2, 3, 4, 1e-310) == 3 && __builtin_mul_overflow_p(1 << 16, 1 << 15, 0));
HOLDS(__has_builtin(__builtin_expect) && __has_attribute(__packed__));

float sinef(float);
double sine(double);
_Complex double csine(_Complex double);
HOLDS(sizeof __builtin_tgmath(sinef, sine, csine, 1.0f) == 4 && sizeof __builtin_tgmath(sinef, sine, csine, 1) == 8);
HOLDS(sizeof __builtin_tgmath(sinef, sine, csine, 1.0i) == 16);

void take(either), release(int *);
int renamed(void) __asm__("other_name");

int statements(int n, floats v, ...) {
  __label__ done;
  static void *targets[] = {&&again, &&done};
  __auto_type copy = n;
  int guard __attribute__((cleanup(release))) = 0;
  union number number = (union number)1.5;
  ints mask = v * 2 < v;
  v = __builtin_shuffle(v, mask);
  v[1] = __builtin_convertvector(mask, floats)[0];
  take(&n), take("text"), take(0);
again: __attribute__((unused));
  switch (n) {
  case 1 ... 9:
    __attribute__((fallthrough));
  default:
    goto *targets[n & 1];
  }
  __asm__ goto("test %[n], %[n]; jz %l[done]" : : [n] "r"(n), "m"(guard) : "cc" : done);
  __sync_val_compare_and_swap(&n, 1, 2);
done:
  return __extension__({ __typeof__(copy) twice = 2 * copy; twice; }) + number.whole;
}
