// flags: -fopenmp
// Each caller has its own `sum`, and each gets the team's total.
#include "../check.h"

static int total(int n) {
  int sum = 0;
#pragma omp for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += i;
  return sum;
}

int main(void) {
  CHECK(total(10) == 45);
#pragma omp parallel
  CHECK(total(100) == 4950);
}
