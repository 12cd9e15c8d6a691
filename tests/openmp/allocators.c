// flags: -fopenmp
// env: OMP_ALLOCATOR=omp_default_mem_space:alignment=256
// Allocators honour their traits, for blocks, variables and private copies.
#include <omp.h>
#include <stdint.h>
#include "../check.h"

#define ALIGNED(pointer, to) ({ void *volatile address = (pointer); address && (uintptr_t)address % (to) == 0; })

int main(void) {
  omp_alloctrait_t traits[] = {{omp_atk_pool_size, 1000}, {omp_atk_fallback, omp_atv_null_fb}, {omp_atk_alignment, 512}};
  omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
  char *block = omp_calloc(600, 1, pool);
  CHECK(ALIGNED(block, 512) && !block[599] && !omp_alloc(600, pool));
  block[7] = 7;
  block = omp_realloc(block, 5000, omp_default_mem_alloc, pool);
  CHECK(block[7] == 7);
  omp_free(block, omp_null_allocator);
  for (int round = 0; round < 3; round++) {
    int cells[200] = {round};
#pragma omp allocate(cells) allocator(pool)
    CHECK(ALIGNED(cells, 512) && cells[0] == round && !omp_alloc(600, pool));
  }
  int x = 4, sum = 0, y;
#pragma omp parallel for firstprivate(x) private(y) reduction(+ : sum) allocate(pool : x, sum) allocate(y)
  for (int i = 0; i < 10; i++) sum += x * ALIGNED(&x, 512) * ALIGNED(&y, 256);
#pragma omp task firstprivate(x) shared(sum) allocate(align(1024), allocator(omp_low_lat_mem_alloc) : x)
  sum += x * ALIGNED(&x, 1024);
#pragma omp taskwait
  omp_allocator_handle_t own;
#pragma omp target uses_allocators(traits(traits) : own) firstprivate(x) allocate(own : x) map(sum)
  sum += x * ALIGNED(&x, 512);
#pragma omp target uses_allocators(own(traits)) firstprivate(x) allocate(own : x) map(sum)
  sum += x * ALIGNED(&x, 512);
  CHECK(sum == 52);
  omp_set_default_allocator(pool);
  CHECK(omp_get_default_allocator() == pool && !omp_alloc(1001, omp_null_allocator));
  traits[2].value = 3;
  CHECK(omp_init_allocator(omp_default_mem_space, 3, traits) == omp_null_allocator);
  omp_destroy_allocator(pool);
}
