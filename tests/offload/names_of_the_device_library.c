// flags: -fopenmp
// The private names of the device's own library are free for programs to use.
#include "../check.h"

double number(double x) { return x + 1; }
static int present(int x) { return 2 * x; }
int charge = 5;

int main(void) {
  double result = 0;
#pragma omp target map(result)
  result = number(present(charge));
  CHECK(result == 11 && number(present(charge)) == 11);
}
