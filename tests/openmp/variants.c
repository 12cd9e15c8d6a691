// flags: -fopenmp
// Context selectors choose functions and directives.
#include <omp.h>
#include "../check.h"

static int wanted;
int in_parallel(int *p) { return 1; }
int in_loop(int *p) { return 2; }
int on_gpu(int *p) { return 3; }
int dispatched(int *p) { return 4 + *p; }
int on_request(int *p) { return 9; }
#pragma omp declare variant(in_parallel) match(construct = {parallel})
#pragma omp declare variant(in_loop) match(construct = {parallel, for}, device = {kind(cpu), isa("sse2")})
#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
#pragma omp declare variant(dispatched) match(construct = {dispatch}) adjust_args(need_device_ptr : p)
#pragma omp declare variant(on_request) match(user = {condition(score(100) : wanted)})
int where(int *p) { return 0; }

int maker(void) { return 0; }
#pragma omp begin declare variant match(implementation = {vendor(pragmacc)})
int maker(void) { return 1; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {arch(amdgcn)})
This is never parsed.
#pragma omp end declare variant

int main(void) {
  int one = 1, found;
  CHECK(where(0) == 0 && maker() == 1);
#pragma omp parallel
  {
    CHECK(where(0) == 1);
#pragma omp for
    for (int i = 0; i < 4; i++) CHECK(where(0) == 2);
  }
  for (int plain = 0; plain < 2; plain++) {
#pragma omp dispatch novariants(plain) device(omp_initial_device)
    found = where(&one);
    CHECK(found == (plain ? 0 : 5));
  }
  for (wanted = 0; wanted < 2; wanted++) {
    CHECK(where(0) == 9 * wanted);
    int levels = 0;
#pragma omp metadirective when(user = {condition(wanted)} : parallel for reduction(+ : levels)) \
    when(device = {kind(nohost)} : simd) otherwise()
    for (int i = 0; i < 5; i++) levels += omp_get_level();
#pragma omp begin metadirective when(target_device = {kind(host)} : parallel num_threads(1))
    levels += omp_get_level();
    levels += omp_get_level();
#pragma omp end metadirective
#pragma omp assume holds(levels > 0) no_openmp
    CHECK(levels == 5 * wanted + 2);
  }
}
