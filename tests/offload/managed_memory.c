// flags: -fopenacc -fopenmp --offload-managed
// Regions of both languages follow the host's pointers, and data clauses make no copies.
#include "../check.h"

struct Row { int length; double *cells; struct Row *next; };

int main(void) {
  struct Row last = {3, calloc(3, sizeof(double))}, *first = malloc(sizeof *first);
  *first = (struct Row){2, calloc(2, sizeof(double)), &last};
#pragma acc parallel loop
  for (int i = 0; i < 3; i++) first->next->cells[i] = i + 1;
#pragma omp target
  for (struct Row *row = first; row; row = row->next) row->cells[1] += 10;
#pragma acc serial copyin(last)
  last.length = 7;
  CHECK(first->cells[1] == 10 && last.cells[1] == 12 && last.cells[2] == 3 && last.length == 7);
}
