// flags: -fopenmp --offload=sim
// status: 1
// check: short.c:8:\d+: error: 'cells\[i \+ 1\]' runs past a mapped section: it touches byte 200 of 200
int main(void) {
  int cells[100] = {0}, sum = 0;
#pragma omp target teams distribute parallel for map(to : cells[0 : 50]) reduction(+ : sum)
  for (int i = 0; i < 50; i++)
    sum += cells[i + 1];
}
