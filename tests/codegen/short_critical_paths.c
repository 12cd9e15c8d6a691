// flags: -O2 -march=x86-64-v3 -S
// check: dot:
// check: vmulsd
// check: vaddsd
// check: horner:
// check: vfmadd

double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

double horner(int n, const double *coefficients, double x) {
  double value = 0;
  for (int i = 0; i < n; i++)
    value = value * x + coefficients[i];
  return value;
}
