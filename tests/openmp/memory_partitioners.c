// flags: -fopenmp
// A partitioner is asked about each allocation, and its partition is released with the memory.
#include "../check.h"
#include <omp.h>

static int live;

static void compute(omp_memspace_handle_t space, size_t size, omp_alloctrait_val_t argument, omp_mempartition_t *partition) {
  size_t page = omp_get_memspace_pagesize(space), *kept = malloc(sizeof *kept);
  CHECK(space == omp_large_cap_mem_space && argument == 42);
  *kept = size, live++;
  omp_init_mempartition(partition, 2, kept);
  CHECK(omp_mempartition_set_part(partition, 0, 0, page + 1) == -1 && omp_mempartition_set_part(partition, 2, 0, page) == -1);
  CHECK(omp_mempartition_set_part(partition, 0, omp_get_memspace_num_resources(space), page) == -1);
  CHECK(omp_mempartition_set_part(partition, 0, 0, page) == 0 && omp_mempartition_set_part(partition, 1, 0, size - page) == 0);
}

static size_t released;
static void release(omp_mempartition_t *partition) {
  size_t *kept = omp_mempartition_get_user_data(partition);
  released = *kept, live--;
  free(kept), omp_destroy_mempartition(partition);
}

int main(void) {
  omp_mempartitioner_t partitioner;
  omp_init_mempartitioner(&partitioner, omp_dynamic_mempartition, compute, release);
  for (int by_address = 0; by_address < 2; by_address++) {
    omp_alloctrait_t traits[] = {
        {omp_atk_partition, omp_atv_partitioner},
        {omp_atk_partitioner_arg, 42},
        {omp_atk_partitioner, by_address ? (omp_uintptr_t)&partitioner : (omp_uintptr_t)partitioner}};
    CHECK(omp_init_allocator(omp_large_cap_mem_space, 2, traits) == omp_null_allocator);
    omp_allocator_handle_t allocator = omp_init_allocator(omp_large_cap_mem_space, 3, traits);
    char *first = omp_alloc(10000, allocator), *second = omp_calloc(2, 10000, allocator);
    first[9999] = 7;
    CHECK(live == 2 && second[19999] == 0);
    first = omp_realloc(first, 30000, allocator, allocator);
    CHECK(live == 2 && released == 10000 && first[9999] == 7);
    omp_free(first, allocator), omp_free(second, omp_null_allocator);
    CHECK(live == 0 && released == 20000);
    omp_destroy_allocator(allocator);
  }
  omp_destroy_mempartitioner(&partitioner);
  CHECK(omp_init_allocator(omp_null_mem_space, 0, 0) != omp_null_allocator);
}
