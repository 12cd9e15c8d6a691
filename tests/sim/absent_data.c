// flags: -fopenacc --offload=sim
// status: 1
// check: data.c:6:\d+: error: 'cells\[0 ?: ?8\]' .* is not present on the device
int main(void) {
  int cells[8];
#pragma acc parallel loop present(cells[0 : 8])
  for (int i = 0; i < 8; i++)
    cells[i] = i;
}
