// flags: -fopenmp
// Selectors that read parameters, local variables, the lanes of a `simd` loop and a device's name.
#include "../check.h"
#include <omp.h>
#include <stdarg.h>

typedef struct { int size; } Shape;
static int small(int n, Shape shape) { return 1; }
static int empty(int n, Shape shape) { return 2; }
#pragma omp declare variant(small) match(user = {condition(n < 10)})
#pragma omp declare variant(empty) match(user = {condition(score(5) : shape.size == 0)})
static int general(int n, Shape shape) { return n > 100 ? 10 * general(n - 100, shape) + 3 : 3; }

typedef float Four __attribute__((vector_size(16)));
static float by_four(float x) { return 4; }
static float masked(float x) { return -1; }
static Four as_vector(Four x) { return x; }
#pragma omp declare variant(by_four) match(construct = {simd(simdlen(4), notinbranch)})
#pragma omp declare variant(masked) match(construct = {simd(inbranch)})
#pragma omp declare variant(as_vector) match(construct = {simd(simdlen(4), uniform(x))})
static float lanes(float x) { return 1; }

static int on_host(void) { return 1; }
static int elsewhere(void) { return 2; }
#pragma omp declare variant(on_host) match(target_device = {device_num(-1), uid("HOST")})
#pragma omp declare variant(elsewhere) match(target_device = {uid("other"), kind(any)})
static int named(void) { return 0; }

static int last(int count, ...) { return count; }
#pragma omp declare variant(last) match(construct = {dispatch}) adjust_args(need_device_ptr : 2 : omp_num_args - 1, 9)
static int listed(int count, ...) { return -1; }

int scoped(void) { return 0; }
static int inner(void) { return 1; }

int main(int count, char **) {
  int n = 9;
  CHECK(general(n++, (Shape){1}) == 1 && n == 10 && general(n, (Shape){1}) == 3 && general(5, (Shape){0}) == 2);
  CHECK(general(105, (Shape){1}) == 13);
#pragma omp parallel default(none) shared(stderr)
  CHECK(general(3, (Shape){1}) == 1);
#pragma omp dispatch novariants(count > 0)
  n = general(--n, (Shape){1});
  CHECK(n == 3);

  float sums[3] = {0};
#pragma omp simd simdlen(8) reduction(+ : sums)
  for (int i = 0; i < 8; i++) sums[0] += lanes(i);
#pragma omp simd simdlen(2) reduction(+ : sums)
  for (int i = 0; i < 8; i++) sums[1] += lanes(i);
  CHECK(sums[0] == 32 && sums[1] == 8 && lanes(0) == 1 && named() == 1);
#pragma omp dispatch
  n = listed(3, &n, 1.5, &n);
  CHECK(n == 3);
  {
    int is_on = count;
#pragma omp declare variant(inner) match(user = {condition(is_on)})
    int scoped(void);
    CHECK(scoped() == 1);
    is_on = 0;
    CHECK(scoped() == 0);
  }
  CHECK(scoped() == 0);
}
