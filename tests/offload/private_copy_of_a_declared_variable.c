// flags: -fopenmp
// A private copy of a variable that is on every device reaches a region as any other scalar does.
#include "../check.h"

int value = 6;
#pragma omp declare target(value)

int main(void) {
  int seen = 0;
#pragma omp parallel private(value) num_threads(1)
  {
    value = 20;
#pragma omp target map(from : seen)
    seen = ++value;
    CHECK(seen == 21 && value == 20);
  }
#pragma omp target map(from : seen)
  seen = value;
  CHECK(seen == 6);
}
