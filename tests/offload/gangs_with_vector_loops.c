// flags: -fopenacc
// A gang's own code runs once, around vector loops that share its arrays.
#include "../check.h"

enum { ROWS = 9, COLUMNS = 130 };

int main(void) {
  static double matrix[ROWS][COLUMNS];
  double norms[ROWS], total = 0;
  long bins[2000] = {0}, *slots = calloc(50, sizeof *slots);
  int gangs = 0, count = 37;
#pragma acc parallel num_gangs(4) vector_length(96) copy(gangs) copyout(matrix, norms) reduction(+ : total)
  {
    double cached[COLUMNS];
#pragma acc atomic
    gangs++;
#pragma acc loop gang
    for (int i = 0; i < ROWS; i++) {
#pragma acc loop vector
      for (int j = 0; j < COLUMNS; j++)
        matrix[i][j] = (i + 1) * (j + 2);
      for (int sweep = 0; sweep < 3; sweep++) {
        double pivot = matrix[i][0];
#pragma acc loop vector
        for (int j = 0; j < COLUMNS; j++)
          cached[j] = matrix[i][j] = matrix[i][j] / pivot;
      }
      double norm = 0;
#pragma acc loop vector reduction(+ : norm)
      for (int j = 0; j < COLUMNS; j++)
        norm += cached[COLUMNS - 1 - j];
      total += norms[i] = norm;
    }
  }
  double norm = (COLUMNS + 3) * COLUMNS / 4.0;
  CHECK(gangs == 4 && norms[5] == norm && total == ROWS * norm && matrix[8][4] == 3);

#pragma acc parallel loop reduction(+ : bins, slots[3 : count])
  for (int i = 0; i < 5000; i++)
    bins[i % 2000]++, slots[3 + i % count] += 2;
  CHECK(bins[0] == 3 && bins[1999] == 2 && slots[2] == 0 && slots[3] == 272 && slots[39] == 270 && slots[40] == 0);
}
