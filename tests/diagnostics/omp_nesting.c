// flags: -fopenmp
// Where a directive may stand.
#pragma omp barrier // error: can be used only inside a function

void nesting(int n, int *p) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp barrier // error: 'barrier' cannot be closely nested in 'for'
#pragma omp single // error: 'single' cannot be closely nested in 'for'
    p[i] = 0;
#pragma omp masked // error: 'masked' cannot be closely nested in 'for'
    p[i] = 0;
#pragma omp ordered // error: needs a loop with an 'ordered' clause
    p[i] = 0;
#pragma omp parallel
    {
#pragma omp barrier
    }
  }
#pragma omp critical(table)
  {
#pragma omp critical
    p[0]++;
#pragma omp critical(table) // error: would wait forever
    p[0]++;
  }
#pragma omp simd
  for (int i = 0; i < n; i++) {
#pragma omp parallel // error: 'parallel' cannot be closely nested in 'simd'
    p[i] = 0;
  }
#pragma omp parallel
  {
#pragma omp teams // error: can be nested only in 'target'
    ;
#pragma omp distribute // error: can be nested only in 'teams'
    for (int i = 0; i < n; i++) p[i] = 0;
  }
#pragma omp loop // error: 'loop' needs a 'bind' clause
  for (int i = 0; i < n; i++) p[i] = 0;
}

void placement(int n) {
  if (n)
#pragma omp barrier // error: must stand directly in a block
    ;
#pragma omp section // error: 'section' must stand directly in the block of 'sections'
  n++;
#pragma omp sections
  n++; // error: expected '{'
}
