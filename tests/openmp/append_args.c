// flags: -fopenmp
// A dispatch hands a variant its own interop objects, and new ones for the rest of `append_args`.
#include <omp.h>
#include <stdarg.h>
#include "../check.h"

typedef struct { long sum; omp_interop_t first, second; } seen;
int stored, device;

seen add_there(int a, omp_interop_t first, omp_interop_t second, ...) {
  va_list rest;
  va_start(rest, second);
  long b = va_arg(rest, long);
  va_end(rest);
  return (seen){a + b, first, second};
}
#pragma omp declare variant(add_there) match(construct = {dispatch}) \
    append_args(interop(target), interop(prefer_type("cuda"), targetsync))
seen add(int a, ...) { return (seen){-1}; }

void store_there(int value, omp_interop_t object) { stored = value, device = omp_get_default_device(); }
#pragma omp declare variant(store_there) match(construct = {dispatch}) append_args(interop(targetsync))
void store(int value) { stored = -value; }

int main(int count, char **words) {
  int host = omp_get_initial_device(), calls = 0;
  // The objects of a clause are only passed on, so any address shows where each one goes.
  omp_interop_t one = (omp_interop_t)&stored, two = (omp_interop_t)&device, real = omp_interop_none;
  seen got = add(1, 2L);
  CHECK(got.sum == -1);
#pragma omp dispatch device(host)
  got = add(++calls, 20L);
  CHECK(got.sum == 21 && calls == 1 && got.first == omp_interop_none && got.second == omp_interop_none);
#pragma omp dispatch device(host) interop(one)
  got = add(3, 4L);
  CHECK(got.sum == 7 && got.first == one && got.second == omp_interop_none);
#pragma omp dispatch device(host) interop(two, one)
  got = add(5, 6L);
  CHECK(got.sum == 11 && got.first == two && got.second == one);

#pragma omp dispatch novariants(count > 0)
  store(3);
  CHECK(stored == -3);
#pragma omp dispatch nocontext(count < 0)
  store(4);
  CHECK(stored == 4);
#pragma omp interop init(targetsync : real)
#pragma omp dispatch interop(real)
  store(5);
  CHECK(stored == 5 && device == omp_get_default_device());
#pragma omp interop destroy(real)
}
