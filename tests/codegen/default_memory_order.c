// flags: -fopenmp -O1 --emit=llvm
// 'requires' gives its order to each 'atomic' that names none.
#pragma omp requires atomic_default_mem_order(acq_rel)

// check: load atomic i32.* acquire
// check: atomicrmw add.* acq_rel
// check: store atomic i32.* monotonic
int orders(int *x, int *y, int *z) {
  int v;
#pragma omp atomic read
  v = *x;
#pragma omp atomic
  *y += v;
#pragma omp atomic write relaxed
  *z = 1;
  return v;
}
