// flags: -fopenmp
// With unified shared memory a region follows the host's pointers, and no clause is needed.
#include "../check.h"
#include <omp.h>
#pragma omp requires unified_shared_memory

struct Link { int value; struct Link *next; };

int main(void) {
  struct Link last = {2}, *first = malloc(sizeof *first);
  *first = (struct Link){1, &last};
#pragma omp target
  for (struct Link *link = first; link; link = link->next) link->value *= 10;
#pragma omp target map(to : last)
  last.value += 1;
  CHECK(first->value == 10 && last.value == 21);
}
