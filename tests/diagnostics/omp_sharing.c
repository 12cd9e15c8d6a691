// flags: -fopenmp
// Which variables the data-sharing clauses take.
struct pair { int a, b; unsigned flag : 1; } pair;
extern int unsized[];
const int limit = 4;
int counter, global;
#pragma omp threadprivate(counter)
#pragma omp threadprivate(unsized) // error: its type is incomplete

void lists(int n, int *p, double x, double _Complex z) {
#pragma omp threadprivate(global) // error: it is declared in another scope
#pragma omp threadprivate(n) // error: it is not static
#pragma omp parallel private(missing) // error: missing
  ;
#pragma omp parallel private(lists) // error: expected a variable
  ;
#pragma omp parallel private(pair.a) // error: expected a whole variable, not 'pair.a'
  ;
#pragma omp parallel private(limit) // error: it is const
  ;
#pragma omp parallel firstprivate(limit) private(unsized) // error: its type is incomplete
  ;
#pragma omp parallel private(counter) // error: it is threadprivate
  ;
#pragma omp parallel copyin(global) // error: it is not threadprivate
  ;
#pragma omp parallel private(n) shared(n) // error: 'n' is already in 'private'
  ;
#pragma omp parallel for firstprivate(x) lastprivate(x) linear(z) // error: neither an integer nor a pointer
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp parallel reduction(& : x) // error: the operator needs an integer type
  ;
#pragma omp parallel reduction(max : z) // error: complex numbers have no order
  ;
#pragma omp parallel reduction(+ : p) // error: its type is not arithmetic
  ;
#pragma omp parallel reduction(/ : n) // error: '/' is not a reduction operator
  ;
#pragma omp parallel reduction(n) // error: expected an operator
  ;
#pragma omp target map(n) private(n) // error: 'n' is already in 'map'
  ;
#pragma omp target map(pair.flag) // error: is a bit-field
  ;
}

void sections(int n, int *p, int **rows) {
  int grid[4][8];
#pragma omp target update to(p[1:]) // error: this section needs a length
  ;
#pragma omp target map(grid[2:3]) // error: this section lies outside the array
  ;
#pragma omp target map(p[0:-1]) // error: cannot be negative
  ;
#pragma omp target map(p[0:1.5]) // error: must be integers
  ;
#pragma omp target map(n[0:1]) // error: only an array or a pointer has elements
  ;
#pragma omp target map(grid[0:2][0:4]) // error: the section is not contiguous
  ;
#pragma omp target map(grid[1][2:4], grid[2:][:], rows[n][:n])
  ;
#pragma omp target
  {
    unsized[0] = 1; // error: the size of 'unsized' is not known
    counter = 2; // error: 'counter' is thread-local
  }
}

void defaults(int n, int *p) {
  int i, t, sum = 0;
#pragma omp parallel for default(none) shared(p) reduction(+ : sum)
  for (i = 0; i < n; i++) { // error: 'n' must be in a data-sharing clause
    static int calls;
    int local = counter + calls;
    sum += p[i] + local;
#pragma omp task private(t)
    t = global; // error: 'global' must be in a data-sharing clause
  }
#pragma omp target defaultmap(none : scalar) map(p[:1])
  p[0] = t; // error: 't' must be in a map or data-sharing clause
#pragma omp parallel private(sum)
  {
#pragma omp for reduction(original(shared), + : sum) // error: it is private in the enclosing 'parallel'
    for (i = 0; i < n; i++) sum++;
#pragma omp single copyprivate(t) // error: it is shared in the enclosing region
    t = 1;
  }
}
