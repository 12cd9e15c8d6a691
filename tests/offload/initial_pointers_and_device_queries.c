// flags: -fopenmp
// What a device variable points to at start-up is on the device too, and device code can ask for time and levels.
#include "../check.h"
#include <omp.h>

int last = 7, cells[4] = {1, 2, 3, 4};
int *middle = &last, **first = &middle;
#pragma omp declare target enter(first)
#pragma omp begin declare target
struct { const char *name; int *from, *end; } range = {"cells", cells + 1, cells + 4};
#pragma omp end declare target

int main(void) {
  int sum = 0, is_right = 0, sizes[3], array[2] = {0};
#pragma omp target map(sum, is_right)
  {
    double start = omp_get_wtime();
    for (int *each = range.from; each < range.end; each++) sum += *each;
    is_right = *first == &last && **first == 7 && range.name[4] == 's' && omp_get_wtime() >= start && omp_get_wtick() > 0;
  }
#pragma omp target update from(range)
  CHECK(sum == 9 && is_right && range.from == cells + 1);
#pragma omp target parallel num_threads(3) map(from : sizes)
  sizes[omp_get_ancestor_thread_num(1)] = 100 * omp_get_team_size(0) + 10 * omp_get_team_size(1) + omp_get_team_size(2);
  CHECK(sizes[0] == 129 && sizes[2] == 129);
#pragma omp target data map(array) use_device_addr(array)
#pragma omp target is_device_ptr(array)
  array[1] = 5;
  CHECK(array[1] == 5);
}
