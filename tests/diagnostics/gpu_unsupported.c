// flags: -fopenmp --offload=nvptx
// What a GPU cannot run is an error, in a region and in the functions that it calls.
int elsewhere(int);

static double widened(double x) {
  return (long double)x; // error: wider than 'double'
}

static int first(int count, ...) { return count; }

void kernels(int n, double *a) {
#pragma omp target teams distribute parallel for map(a[0 : n])
  for (int i = 0; i < n; i++) {
    a[i] = widened(a[i]);
    a[i] += elsewhere(i); // error: 'elsewhere' is not available on a GPU
    a[i] += first(1, 2); // error: the variadic function 'first'
    __asm__("pause"); // error: the host's assembly code
  }
}
