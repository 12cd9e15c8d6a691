// flags: -fopenacc -fopenmp -fopt-info
// Each loop's mapping, or what stopped it, in the user's own names.
double noisy(double);
double table[100][100];

void loops(int n, double *a, double *b, const int *index, double *restrict only) {
  double sum = 0, scratch;
#pragma acc kernels // note: implicit copy(table)
  {
    for (int i = 0; i < n; i++) // note: loop over 'i' is shared by gangs and vector lanes // note: a test at run time // note: passed by value: n
      a[i] = b[i];
    for (int i = 1; i < n; i++) // note: 'a[i]' and 'a[i - 1]' may be the same memory // note: passed by value: n
      a[i] = a[i - 1];
    for (int i = 0; i < n; i++) // note: several iterations may write the same 'a[index[i]]' // note: passed by value: n
      a[index[i]] = 0;
    for (int i = 0; i < n; i++) // note: it calls 'noisy' // note: passed by value: n
      only[i] = noisy(i);
    for (int j = 0; j < n; j++) // note: loop over 'j' is shared by gangs // note: a test at run time // note: passed by value: n
      for (int i = 0; i < n; i++) // note: loop over 'i' is sequential
        only[i * n + j] = b[i];
    for (int i = 0; i < 100; i++) { // note: shared by gangs // note: implicit private(scratch) // note: implicit reduction(+:sum) // note: implicit copy(sum, table)
      scratch = table[i][i];
      sum += scratch;
    }
  }
#pragma omp parallel for simd schedule(dynamic) // note: loop over 'i' is shared by threads and SIMD lanes, dynamically
  for (int i = 0; i < n; i++)
    a[i] = sum;
}

void rows(int n, const double (*a)[n], const double *x, double *y) {
#pragma acc parallel loop // note: loop over 'i' is shared by gangs // note: passed by value: n // note: implicit firstprivate(n, y, a, x)
  for (int i = 0; i < n; i++)
#pragma acc loop // note: loop over 'j' is shared by vector lanes // note: implicit reduction(+:y[i])
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
}
