// flags: -fopenmp
int prefix(int n, int *cells) {
  int sum = 0, last = 0;
#pragma omp parallel for reduction(inscan, + : sum) lastprivate(last)
  for (int i = 0; i < n; i++) {
    sum += last = cells[i]; // error: in a team's input phase is not supported yet
#pragma omp scan inclusive(sum)
    cells[i] = sum;
  }
  return last;
}
