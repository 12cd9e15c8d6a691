// flags: -fopenacc --offload=sim
// The message names the region that made the mistake, and not the first one with such a reduction.
// status: 1
// check: fault_in_a_later_reduction\.c:10:\d+: error: .* reads device memory that nothing wrote
int main(void) {
  int good = 0, bad = 0;
#pragma acc parallel loop reduction(+ : good)
  for (int i = 0; i < 9; i++) good += i;
#pragma acc data create(bad)
#pragma acc parallel loop reduction(+ : bad)
  for (int i = 0; i < 9; i++) bad += i;
  return good + bad;
}
