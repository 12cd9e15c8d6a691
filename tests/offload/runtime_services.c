// flags: -fopenmp
// The OpenMP constructs and routines that need the device's own little runtime.
#include "../check.h"
#include <omp.h>
#include <stdint.h>

enum { N = 300 };

static void scans(void) {
  int sum = 5, inclusive[N];
#pragma omp target parallel for reduction(inscan, + : sum) map(from : inclusive) num_threads(7)
  for (int i = 0; i < N; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    inclusive[i] = sum;
  }
  for (int i = 0; i < N; i++)
    CHECK(inclusive[i] == 5 + i * (i + 1) / 2);
  CHECK(sum == inclusive[N - 1]);
}

static void wavefront(void) {
  long paths[20][20];
#pragma omp target parallel for ordered(2) map(from : paths)
  for (int i = 0; i < 20; i++)
    for (int j = 0; j < 20; j++) {
#pragma omp ordered doacross(sink : i - 1, j) doacross(sink : i, j - 1)
      paths[i][j] = i && j ? paths[i - 1][j] + paths[i][j - 1] : 1;
#pragma omp ordered doacross(source :)
    }
  CHECK(paths[19][19] == 35345263800);
}

static void last_assignment(void) {
  int last = -1;
#pragma omp target map(last)
#pragma omp parallel for lastprivate(conditional : last) num_threads(5)
  for (int i = 0; i < N; i++)
    if (i % 77 == 0)
      last = i;
  CHECK(last == 231);
}

static void tasks(void) {
  int sum = 0, cells[2] = {0};
#pragma omp target parallel map(sum, cells)
  {
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum)
      for (int i = 0; i < N; i++)
        sum += i;
#pragma omp task depend(iterator(i = 0 : 2), out : cells[i])
      cells[0] = cells[1] = 3;
#pragma omp task depend(inout : cells[1])
      cells[1] *= 2;
    }
#pragma omp cancellation point parallel
  }
  CHECK(sum == N * (N - 1) / 2 && cells[0] == 3 && cells[1] == 6);
}

static void nested_locks(void) {
  int count = 0;
#pragma omp target map(count)
  {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(9)
    for (int i = omp_get_thread_num(); i < 18; i += omp_get_num_threads()) {
      omp_set_nest_lock(&lock);
      count += omp_test_nest_lock(&lock);
      omp_unset_nest_lock(&lock);
      omp_unset_nest_lock(&lock);
    }
    omp_destroy_nest_lock(&lock);
  }
  CHECK(count == 36);
}

static void allocators(void) {
  int is_aligned = 0, is_full = 0, kept = 0;
#pragma omp target map(is_aligned, is_full, kept)
  {
    omp_alloctrait_t traits[] = {{omp_atk_alignment, 256}, {omp_atk_pool_size, 1024}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
    int *cells = omp_calloc(64, sizeof *cells, pool);
    is_aligned = (uintptr_t)cells % 256 == 0;
    is_full = !omp_alloc(1000, pool);
    cells[63] += 7;
    cells = omp_realloc(cells, 512, omp_null_allocator, omp_null_allocator);
    kept = cells[63];
    omp_free(cells, pool);
    omp_destroy_allocator(pool);
  }
  CHECK(is_aligned && is_full && kept == 7);
}

int main(void) { scans(), wavefront(), last_assignment(), tasks(), nested_locks(), allocators(); }
