// flags: -fopenmp
// An induction applies to each element of an array or section, and `strict` gives a final value by itself.
#include "../check.h"

typedef struct { int x, y; } Point;
#pragma omp declare induction(walk : (Point, int)) inductor(omp_var.x += omp_step, omp_var.y -= omp_step) \
    collector(omp_step * omp_idx)

static void run(int length) {
  int grid[2][2] = {{1, 2}, {3, 4}}, store[5] = {0, 10, 20, 30, 40}, *cells = store, seen[20], plain = 5;
  double powers[2] = {1, 3};
  Point points[2] = {{0, 0}, {5, 5}};
#pragma omp target parallel for schedule(static, 3) induction(step(2), + : grid, cells[1 : length]) map(from : seen) \
    induction(strict, step(2), * : powers) induction(strict, step(3), walk : points) induction(strict, step(4), + : plain)
  for (int i = 0; i < 20; i++) {
    seen[i] = grid[1][0] == 3 + 2 * i && cells[length] == 10 * length + 2 * i && powers[1] == 3 << i &&
              points[1].y == 5 - 3 * i && plain == 5 + 4 * i;
    for (int k = 0; k < 4; k++) grid[k / 2][k % 2] += 2;
    for (int k = 1; k <= length; k++) cells[k] += 2;
    if (i % 2) continue;
  }
  for (int i = 0; i < 20; i++) CHECK(seen[i]);
  CHECK(grid[0][1] == 42 && store[0] == 0 && store[length] == 10 * length + 40 && store[4] == 40);
  CHECK(powers[0] == 1 << 20 && points[0].x == 60 && plain == 85);

#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(3) induction(strict, step(-2), + : cells[1 : length]) shared(seen)
  for (int i = 0; i < 20; i++) seen[i] = cells[1];
  for (int i = 0; i < 20; i++) CHECK(seen[i] == 50 - 2 * i);
  CHECK(store[length] == 10 * length && store[4] == 40);
}

int main(void) { run(1), run(3); }
