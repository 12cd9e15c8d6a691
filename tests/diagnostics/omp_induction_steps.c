// flags: -fopenmp
void rounded(int k, _Bool b) {
#pragma omp for induction(step(0.5), + : k) // error: the step of an integer or a pointer must be an integer
  for (int i = 0; i < 9; i++) k += 0.5;
#pragma omp for induction(step(2), * : b) // error: no such induction is declared for 'bool'
  for (int i = 0; i < 9; i++) b *= 2;
}
