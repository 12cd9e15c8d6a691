// flags: -fopenmp
// What the front end writes out as simpler directives also runs on a device, where variants differ.
#include <omp.h>
#include "../check.h"

typedef struct { int low, high; } span;
#pragma omp declare reduction(cover : span : omp_out = (span){omp_in.low < omp_out.low ? omp_in.low : omp_out.low, \
    omp_in.high > omp_out.high ? omp_in.high : omp_out.high}) initializer(omp_priv = {1000, -1000})

static int on_device(void) { return 0; }
#pragma omp declare variant(on_device) match(device = {kind(nohost)})
static int on_host(void) { return 1; }

int main(void) {
  int sum = 0, most = 0, agrees = 0;
  span range = {50, 50};
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum) reduction(cover : range) map(most)
  for (int i = 0; i < 40; i++)
    for (int j = i; j < 40; j++) {
      sum++, range.low = i + j < range.low ? i + j : range.low, range.high = i + j > range.high ? i + j : range.high;
#pragma omp atomic compare
      if (most < i * j) most = i * j;
    }
  CHECK(sum == 820 && range.low == 0 && range.high == 78 && most == 39 * 39);
#pragma omp target parallel map(sum, agrees)
  {
#pragma omp for reduction(+ : sum)
#pragma omp tile sizes(4)
    for (int i = 0; i < 10; i++) sum += i;
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum)
      for (int i = 0; i < 10; i++) sum += i;
      agrees = on_host() == omp_is_initial_device();
    }
#pragma omp for
    for (int i = 0; i < 10; i++) {
#pragma omp cancel for if(i == 20)
    }
  }
  CHECK(sum == 910 && agrees);
}
