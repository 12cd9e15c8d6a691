// flags: -fopenmp
// What precedes `scan init_complete` reads an element before the scan phase overwrites it.
#include "../check.h"

long cells[1000];

#define IN_PLACE(count, ...) { \
    long total = 10, expected = 10, saved; \
    for (int i = 0; i < count; i++) cells[i] = i % 7 + 1; \
    PRAGMA(omp __VA_ARGS__ reduction(inscan, + : total) private(saved)) \
    for (int i = 0; i < count; i++) { \
      long own = cells[i]; \
      saved = 2 * own; \
      PRAGMA(omp scan init_complete) \
      cells[i] = total; \
      PRAGMA(omp scan exclusive(total)) \
      total += own + saved; \
    } \
    for (int i = 0; i < count; expected += 3 * (i++ % 7 + 1)) CHECK(cells[i] == expected); \
    CHECK(total == expected); \
  }

int main(void) {
  for (int count = 0; count <= 1000; count = 9 * count + 1) {
    IN_PLACE(count, simd)
    IN_PLACE(count, parallel for num_threads(3))
    IN_PLACE(count, parallel for simd num_threads(4))
  }
}
