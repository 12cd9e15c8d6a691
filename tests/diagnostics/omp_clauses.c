// flags: -fopenmp
// What the tables say: which clauses a directive takes, how often, and with which arguments.
struct pair { int a, b; } pair;

void names(void) {
#pragma omp paralel // error: unknown OpenMP directive 'paralel'
#pragma omp // error: expected the name of an OpenMP directive
#pragma omp parallel privat(pair) // error: unknown OpenMP clause 'privat'
  ;
#pragma omp parallel schedule(static) // error: 'schedule' is not allowed on 'parallel'
  ;
#pragma omp barrier nowait // error: 'nowait' is not allowed on 'barrier'
#pragma omp parallel num_threads(2) + // error: expected a clause
  ;
#pragma omp parallel num_threads(2 // error: expected ')'
  ;
#pragma omp parallel private // error: expected '('
  ;
}

void sets(int n, int *p) {
#pragma omp parallel num_threads(2), num_threads(3) // error: 'num_threads' can appear only once
  ;
#pragma omp parallel default(shared) default(none) // error: 'default' can appear only once
  ;
#pragma omp parallel for simd if(parallel : n) if(simd : n)
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp parallel for simd if(n) if(simd : n) // error: 'if' can appear only once on 'simd'
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp parallel if(task : n) // error: 'task' is no part of 'parallel'
  ;
#pragma omp atomic read write // error: 'write' cannot be used together with 'read'
  n = *p;
#pragma omp single copyprivate(n) nowait // error: 'nowait' cannot be used together with 'copyprivate'
  ;
#pragma omp target update // error: 'target update' needs one of the clauses 'from', 'to'
#pragma omp target enter data map(from : n) // error: 'from' is not allowed in 'map' on 'target enter data'
#pragma omp target map(to, from : n) // error: 'from' cannot follow 'to'
  ;
#pragma omp target map(both : n) // error: 'both' is not a modifier of 'map'
  ;
#pragma omp task depend(n) // error: 'depend' needs a type
  ;
}

void values(int n, double x, int *p) {
#pragma omp parallel if(pair) // error: 'if' needs a scalar condition
  ;
#pragma omp parallel num_threads(x) // error: 'num_threads' needs an integer
  ;
#pragma omp parallel num_threads(1 - 1) // error: 'num_threads' needs a positive number
  ;
#pragma omp parallel num_threads(n > 1 ? n : 1) proc_bind(far) // error: 'proc_bind' takes one of
  ;
#pragma omp for collapse(n) // error: 'collapse' needs an integer constant
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp for schedule(runtime, 4) // error: takes no chunk size
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp for schedule(nonmonotonic : dynamic) ordered // error: cannot be used together with 'ordered'
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp simd safelen(4) simdlen(8) // error: 'simdlen' cannot be greater than 'safelen'
  for (int i = 0; i < n; i++) p[i] = 0;
}
