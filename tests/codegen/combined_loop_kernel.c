// flags: -O2 -fopenacc --offload=nvptx --emit=ptx
// A combined loop is one kernel with no calls and no local memory, and reduces through shuffles.
// check: \.entry dot_region
// check: ld\.global
// check: shfl\.sync\.down
// check-not: \.local|call
double dot(int n, const double *a, const double *b) {
  double sum = 0;
#pragma acc parallel loop copyin(a[0 : n], b[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}
