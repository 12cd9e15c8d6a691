// flags: -fopenmp
// How a taskloop divides its iterations, and what it copies in and out.
#include "../check.h"

static int sizes[101];
#define CHUNKS(...) do { \
    int size = 0, first = -1; \
    for (int i = 0; i <= 100; i++) sizes[i] = 0; \
    PRAGMA(omp taskloop firstprivate(size, first) __VA_ARGS__) \
    for (int i = 0; i < 100; i++) sizes[first = first < 0 ? i : first] = ++size; \
  } while (0)

static void fill_later(int *cells, int n) {
#pragma omp taskloop nogroup collapse(2) grainsize(1)
  for (int i = 0; i < n; i++)
    for (int *p = cells; p < cells + 2; p++) p[2 * i] = i;
}

int main(void) {
#pragma omp parallel masked
  {
    CHUNKS(grainsize(strict : 30));
    CHECK(sizes[0] == 30 && sizes[60] == 30 && sizes[90] == 10);
    CHUNKS(grainsize(30));
    CHECK(sizes[0] == 34 && sizes[34] == 33 && sizes[67] == 33);
    CHUNKS(num_tasks(500) if(0));
    CHECK(sizes[0] == 1 && sizes[99] == 1);

    int cells[200], last = 0, step = 3;
    unsigned char counter = 0;
    fill_later(cells, 100);
#pragma omp taskwait
    CHECK(cells[0] == 0 && cells[199] == 99);
#pragma omp taskloop simd lastprivate(last) linear(step : 2)
    for (counter = 200; counter > 10; counter -= 7) last = counter + step, step += 2;
    CHECK(counter == 4 && last == 11 + 3 + 54 && step == 59);
#pragma omp taskloop grainsize(4) shared(cells)
    for (int i = 1; i < 200; i++) {
#pragma omp task_iteration depend(in : cells[i - 1]) depend(out : cells[i])
      cells[i] = cells[i - 1] + 1;
    }
    CHECK(cells[199] == 199);
  }
}
