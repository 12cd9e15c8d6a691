// flags: -fopenmp
// The statement forms of atomic.
struct pair { int a, b; } left, right;

void forms(int *x, int v, char small) {
#pragma omp atomic
  x[v] = 2 * v - x[v];
#pragma omp atomic capture
  { v = small; small = small << 1; }
#pragma omp atomic capture seq_cst
  { v = left.a; left.a = 0; }
#pragma omp atomic
  *x = v + 1; // error: must be like 'x++'
#pragma omp atomic update
  x[0] = x[1] + 1; // error: must be like 'x++'
#pragma omp atomic read
  v = *x + 1; // error: must be like 'v = x'
#pragma omp atomic write
  *x += 1; // error: must be like 'x = expr'
#pragma omp atomic capture
  { v = x[0]; x[1]++; } // error: a block that reads and updates 'x'
#pragma omp atomic capture
  { *x = 1; v = *x; } // error: a block that reads and updates 'x'
#pragma omp atomic write
  left = right; // error: 'atomic' needs a scalar
#pragma omp atomic read release // error: 'release' cannot be used together with 'read'
  v = *x;
#pragma omp flush acquire(v) // error: 'acquire' needs an integer constant
}
