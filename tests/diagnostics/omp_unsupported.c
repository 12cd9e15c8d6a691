// flags: -fopenmp
// What the tables allow and the compiler cannot do yet is refused, never ignored.
void later(int n, int *p) {
#pragma omp taskloop lastprivate(conditional : n) nogroup // error: 'conditional' together with 'nogroup' is not supported yet
  for (int i = 0; i < 9; i++) p[i] = 0;
#pragma omp for reduction(original(private), + : p[0 : 2]) // error: a section with 'original(private)' is not supported yet
  for (int i = 0; i < 9; i++) n++;
#pragma omp simd reduction(inscan, + : p[0 : 2]) // error: a section in a reduction with 'inscan' is not supported yet
  for (int i = 0; i < n; i++) {
#pragma omp scan inclusive(p[0 : 2])
  }
}
