// flags: -fopenmp
// What the tables allow and the compiler cannot do yet is refused, never ignored.
#pragma omp declare simd uniform(n) // error: the OpenMP directive 'declare simd' is not supported yet
int twice(int n);

void later(int n, int *p, int **rows) {
#pragma omp parallel masked taskloop // error: the OpenMP directive 'taskloop' is not supported yet
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp target nowait
  ;
#pragma omp for lastprivate(conditional : n) // error: 'conditional' in 'lastprivate' is not supported yet
  for (int i = 0; i < 9; i++) p[i] = 0;
#pragma omp for ordered(1) // error: 'ordered' on 'for' is not supported yet
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp task depend(iterator(k = 0 : n), in : p[k]) // error: 'iterator' in 'depend' is not supported yet
  ;
#pragma omp parallel num_threads(2, 2) // error: is not supported yet
  ;
#pragma omp target map(rows[:n][:n]) // error: its rows are behind pointers
  ;
#pragma omp for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) p[j] = 0; // error: depends on an outer counter is not supported yet
}
