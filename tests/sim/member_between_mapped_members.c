// flags: -fopenacc --offload=sim
// status: 1
// check: 's\.b' .* lies between members that are on the device without it
int main(void) {
  struct { int a, b, c; } s = {1, 2, 3};
#pragma acc data copyin(s.a) copyout(s.c)
#pragma acc serial copy(s.b)
  s.c = s.b += s.a;
  return s.b != 3;
}
