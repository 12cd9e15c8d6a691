// flags: -fopenmp
// The closed form is computed in the item's type, not the step's.
#include "../check.h"

int main(void) {
  __int128 power = 1, sum = 0, powers[70], sums[70];
  double grown = 1, moved = 1, growth[70], motion[70];
  long big = -1L << 62;
#pragma omp parallel for num_threads(3) induction(step(-3), * : power) induction(step(big), + : sum) \
    induction(step(1.1f), * : grown) induction(step(0.1f), + : moved)
  for (int i = 0; i < 70; i++) {
    powers[i] = power, sums[i] = sum, growth[i] = grown, motion[i] = moved;
    power *= -3, sum += big, grown *= 1.1f, moved += 0.1f;
  }
  for (int i = 1; i < 70; i++) {
    CHECK(powers[i] == powers[i - 1] * -3 && sums[i] == sums[i - 1] + big);
    CHECK(__builtin_fabs(growth[i] / growth[i - 1] - 1.1f) < 1e-12);
    CHECK(__builtin_fabs(motion[i] - motion[i - 1] - 0.1f) < 1e-12);
  }
  CHECK(power == powers[69] * -3 && powers[0] == 1 && sums[0] == 0);
}
