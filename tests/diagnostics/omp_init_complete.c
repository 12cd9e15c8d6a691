// flags: -fopenmp
// The initialization phase comes first, and feeds the input phase alone.
void phases(int n, int *p) {
#pragma omp simd reduction(inscan, + : n)
  for (int i = 0; i < 9; i++) {
#pragma omp scan exclusive(n)
#pragma omp scan init_complete // error: 'scan init_complete' must stand once, ahead of a 'scan exclusive' in the same block
  }
#pragma omp simd reduction(inscan, + : n)
  for (int i = 0; i < 9; i++) {
    int own = p[i];
#pragma omp scan init_complete
    p[i] = own; // error: a variable of the initialization phase is only for the input phase
#pragma omp scan exclusive(n)
  }
#pragma omp simd reduction(inscan, + : n)
  for (int i = 0; i < 9; i++) {
    if (p[i]) continue; // error: 'continue' cannot leave the initialization phase
#pragma omp scan init_complete
#pragma omp scan exclusive(n)
  }
#pragma omp taskloop simd // error: 'scan' cannot be used in a 'taskloop'
  for (int i = 0; i < 9; i++) {
#pragma omp scan init_complete
  }
}
