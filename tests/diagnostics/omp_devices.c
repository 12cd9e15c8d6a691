// flags: -fopenmp
// The rules for declare target, mappers, groupprivate and requires.
int entered, started = 1;
#pragma omp declare target enter(entered)
#pragma omp declare target link(entered) // error: both 'link' and 'enter'
#pragma omp declare target enter(missing) // error: is not a variable or function
#pragma omp declare target device_type(any) // error: needs one of the clauses
#pragma omp end declare target // error: has no 'declare target' before it
#pragma omp groupprivate(started) // error: it has an initializer

struct List { int length, *cells; };
#pragma omp declare mapper(int v) map(v) // error: a mapper is for a complete struct
#pragma omp declare mapper(struct List v) map(v, v.cells[:v.length])
#pragma omp declare mapper(default : struct List w) map(w) // error: already has a mapper of this name
#pragma omp declare mapper(other : struct List v) map(entered) // error: must map 'v' or a part of it

void regions(struct List list, int *p) {
  int local;
#pragma omp declare target enter(local) // error: it is not static
  {
#pragma omp declare mapper(inner : struct List v) map(v)
  }
#pragma omp target map(mapper(inner), to : list) // error: no mapper 'inner' is declared
  ;
#pragma omp target map(p[0:4:2]) // error: the section is not contiguous
  ;
#pragma omp target update to(p[0:4:0]) // error: the stride of a section must be positive
#pragma omp target device(ancestor : 1) // error: 'requires reverse_offload'
  ;
}
#pragma omp requires unified_shared_memory // error: must come before any device construct
#pragma omp begin declare target // error: has no 'end declare target'
