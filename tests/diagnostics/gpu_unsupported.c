// flags: -fopenmp --offload=nvptx
// What a GPU cannot run is an error, in a region and in the functions that it calls.
int elsewhere(int);
static int calls;

static double counted(double x) {
  calls++; // error: static variable 'calls'
  return x;
}

static double widened(double x) {
  return (long double)x / 3; // error: wider than 'double'
}

void kernels(int n, double *a, int (*pointer)(int)) {
#pragma omp target teams distribute parallel for map(a[0 : n])
  for (int i = 0; i < n; i++) {
    a[i] = counted(a[i]) + widened(a[i]);
    a[i] += elsewhere(i); // error: 'elsewhere', which is not defined in this file
    a[i] += pointer(i); // error: a call through a pointer
#pragma omp critical // error: 'critical'
    a[0]++;
  }
}
