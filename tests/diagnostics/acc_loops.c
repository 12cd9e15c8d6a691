// flags: -fopenacc
// Loop levels nest in order, and nothing leaves a compute construct.
void loops(int n, double (*a)[8]) {
#pragma acc parallel loop vector
  for (int i = 0; i < n; i++)
#pragma acc loop gang // error: a 'gang' loop cannot be nested in a 'vector' loop
    for (int j = 0; j < 8; j++) a[i][j] = 0;
#pragma acc parallel loop gang worker
  for (int i = 0; i < n; i++)
#pragma acc loop worker // error: a 'worker' loop cannot be nested in a 'worker' loop
    for (int j = 0; j < 8; j++) a[i][j] = 0;
#pragma acc parallel loop seq gang // error: 'gang' cannot be used together with 'seq'
  for (int i = 0; i < n; i++) a[i][0] = 0;
#pragma acc parallel loop gang(num : 4) // error: 'gang' takes a count only inside 'kernels'
  for (int i = 0; i < n; i++) a[i][0] = 0;
#pragma acc parallel loop gang(static : *)
  for (int i = 0; i < n; i++) {
#pragma acc loop seq
    for (int j = 1; j < 8; j *= 2)
      if (a[i][j]) break;
    if (a[i][0]) break; // error: 'break' cannot leave the loop of 'parallel loop'
  }
#pragma acc parallel loop seq
  for (int i = 0; i < n; i++)
    if (a[i][0]) break; // error: 'break' cannot leave the loop of 'parallel loop'
#pragma acc loop seq device_type(*) seq // error: 'seq' can appear only once
  for (int i = 0; i < n; i++) a[i][0] = 0;
#pragma acc parallel
  {
#pragma acc update self(a[0]) // error: 'update' is not supported yet inside 'parallel'
#pragma acc serial async // error: 'async' on a nested compute construct is not supported yet
    a[0][0] = 1;
  }
#pragma acc data copy(a[:n])
  {
    if (n) return; // error: 'return' cannot leave the structured block
  }
#pragma acc loop vector
  for (int i = 0; i < n; i++) a[i][0] = 0;
}
