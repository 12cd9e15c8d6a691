// flags: -fopenacc --offload=sim
// status: 1
// `create` should have been `copyin`, so the marked line reads device memory that nothing wrote.
int main(void) {
  int in[64], out[64];
  for (int i = 0; i < 64; i++) in[i] = i;
#pragma acc parallel loop create(in) copyout(out)
  for (int i = 0; i < 64; i++)
    out[i] = 2 * in[i]; // fault
  return out[5] != 10;
}
// check: filled.c:9:\d+: error: 'in\[i\]' reads device memory that nothing wrote\n.*help: .*copyin
