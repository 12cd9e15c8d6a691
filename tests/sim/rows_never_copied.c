// flags: -fopenacc --offload=sim
// status: 1
// Only the row pointers reach the device, so the marked line reads host memory.
#include <stdlib.h>

int main(void) {
  double *row[4], sum = 0;
  for (int i = 0; i < 4; i++) row[i] = calloc(8, sizeof(double));
#pragma acc parallel loop copyin(row[0 : 4]) reduction(+ : sum)
  for (int i = 0; i < 4; i++)
    sum += row[i][3]; // fault
  return sum != 0;
}
// check: copied.c:11:\d+: error: 'row\[i\]\[3\]' touches host memory
