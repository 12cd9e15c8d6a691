// flags: -fopenmp
// env: OMP_TARGET_OFFLOAD=mandatory
// Valid spellings that few programs use.
#include "../check.h"
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>

#pragma omp declare simd linear(val(k) : 2) uniform(i)
static int scaled(const int i, const int k) { return i * k; }

static int cells[8], calls;
static int *cell(int index) { return cells + index; }

static void atomics(void) {
  int sum = 0, product = 1;
  double mixed = 0;
#pragma omp parallel for
  for (int i = 1; i <= 8; i++) {
#pragma omp atomic
    sum = sum - i + 2 * i - 1;
#pragma omp atomic
    product = product * 2 * (i % 4 ? 1 : -3);
#pragma omp atomic
    mixed = mixed + i + 0.5;
  }
#pragma omp atomic
  cells[cell(0), 7] = cells[cell(0), 7] + 4;
  CHECK(sum == 28 && product == 256 * 9 && mixed == 40 && cells[7] == 4);
  double zero = 0.0, odd = NAN;
  int swapped;
#pragma omp atomic compare
  zero = zero == -0.0 ? 5 : zero;
#pragma omp atomic compare capture
  { swapped = odd == NAN; if (swapped) odd = 1; }
  CHECK(zero == 0 && swapped && odd == 1);
}

static void loops(int first) {
  int count = 0, i, x = 1;
#pragma omp parallel for reduction(+ : count) collapse(2)
  for (int j = 0; j < 9; j++)
    for (long k = 10; k < 0; k--) count++;
#pragma omp parallel for reduction(+ : count)
  for (unsigned long long j = 20; j <= LLONG_MAX; j += LLONG_MAX + 50ull) count += j;
#pragma omp parallel for reduction(+ : count)
  for (unsigned long long j = ULLONG_MAX; j > 1ull << 63; j -= LLONG_MAX + 50ull) count++;
#pragma omp split counts(first, omp_fill, first + 1)
  for (int j = 0; j < 9; j++) count += scaled(2, j);
  CHECK(count == 21 + 72);
#pragma omp parallel for lastprivate(i) allocate(align(256) : i)
  for (i = 0; i < 9; i++) CHECK((uintptr_t)&i % 256 == 0);
  CHECK(i == 9);
#pragma omp parallel default(firstprivate) shared(stderr)
  {
#pragma omp for reduction(+ : x)
    for (int j = 0; j < 10; j++) x++;
    CHECK(x == 11);
  }
}

static void dependences(void) {
  omp_depend_t objects[2];
#pragma omp depobj init(in(cells[0]) : objects[0]) init(inout(cells[1]) : objects[1])
#pragma omp depobj update(inout : objects[0])
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 40; i++) {
#pragma omp task depend(depobj : objects[i % 2])
    cells[i % 2] += cells[i % 2] == i / 2 * 2;
#pragma omp task depend(inout : cell(i % 2)[0])
    cells[i % 2]++;
  }
#pragma omp depobj destroy(objects[0]) destroy(objects[1])
  CHECK(cells[0] == 40 && cells[1] == 40);
}

int main(void) {
  atomics(), loops(2), dependences();
  omp_alloctrait_t traits[] = {{omp_atk_pool_size, 4096}, {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
  void *block = omp_realloc(omp_alloc(3000, pool), 3500, pool, pool);
  CHECK(block && !omp_realloc(block, 5000, pool, pool) && !omp_alloc(1000, pool) && omp_alloc(500, pool));

  CHECK(omp_get_default_device() == omp_invalid_device);
  omp_set_default_device(omp_get_initial_device());
#pragma omp target map(calls)
  calls = -1;
  CHECK(calls == -1);
}
