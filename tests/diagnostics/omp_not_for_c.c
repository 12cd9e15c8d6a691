// flags: -fopenmp
// What the tables know and OpenMP does not allow, here or in C at all.
int *table;
#pragma omp declare target enter(automap : table) // error: 'automap' is for Fortran's allocatable variables
#pragma omp declare simd linear(p : ref) // error: 'ref' is for references, which C does not have
void each(int *p);

struct { int *q; } s;
void forbidden(int n, int *p) {
#pragma omp taskloop lastprivate(conditional : n) nogroup // error: OpenMP does not allow 'conditional' on this 'taskloop'
  for (int i = 0; i < 9; i++) p[i] = 0;
#pragma omp teams distribute lastprivate(conditional : n) // error: OpenMP does not allow 'conditional' on a loop that teams share
  for (int i = 0; i < 9; i++) n = i;
#pragma omp target enter data map(ref_ptr, to : s.q) // error: 'ref_ptr' is for references, which C does not have
#pragma omp target enter data map(ref_ptee, to : s.q) // error: 'ref_ptee' is for references, which C does not have
#pragma omp parallel reduction(+ : s.q[0 : 2]) // error: only a variable, or an element or section of one, can have a copy
  ;
#pragma omp metadirective when(construct = {simd(simdlen(4))} : barrier) // error: 'simd' can have properties only in 'declare variant'
  ;
#pragma omp target update to(([n])n) // error: only a pointer to a complete type can be given a shape
#pragma omp target update to((([n])p)[0][1]) // error: one subscript more than the shape has dimensions
#pragma omp task depend(in : (([n][4])p)[0 : 2][1]) // error: the section is not contiguous
  ;
#pragma omp for collapse(2)
#pragma omp reverse
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < i; j++) p[j]++; // error: cannot depend on the code between the loops
}
