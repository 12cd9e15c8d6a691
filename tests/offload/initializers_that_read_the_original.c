// flags: -fopenmp
// Over teams too, each copy starts from the original as it was before the construct.
#include "../check.h"

typedef struct { int modulus, sum; } Residue;
#pragma omp declare reduction(add : Residue : omp_out.sum = (omp_out.sum + omp_in.sum) % omp_out.modulus) \
    initializer(omp_priv = (Residue){omp_orig.modulus, 0})
#pragma omp declare reduction(most : int : omp_out = omp_in > omp_out ? omp_in : omp_out) initializer(omp_priv = omp_orig)

int main(void) {
  Residue one = {7, 3}, many[3] = {{5, 1}, {11, 2}, {13, 3}}, *some = many;
  int largest = -50;
#pragma omp target teams distribute parallel for num_teams(3) reduction(add : one, some[1 : 2]) reduction(most : largest)
  for (int i = 0; i < 100; i++) {
    one.sum = (one.sum + i) % one.modulus, some[1 + i % 2].sum += 1;
    largest = -i - 9 > largest ? -i - 9 : largest;
  }
  CHECK(one.sum == (3 + 4950) % 7 && many[0].sum == 1 && many[1].sum == 52 % 11 && many[2].sum == 53 % 13 && largest == -9);
  one.sum = 0;
#pragma omp target teams num_teams(4) reduction(add : one)
#pragma omp distribute
  for (int i = 0; i < 9; i++) one.sum += one.modulus == 7;
  CHECK(one.sum == 2);
}
