// flags: -fopenmp -O2 --emit=llvm
// A 'simd' loop calls a vector variant. A plain loop does not, since its calls may depend on each other.
#pragma omp declare simd uniform(by) notinbranch
float scaled(float x, float by);
#pragma omp declare simd notinbranch
float counted(float x);

// check: call.* <4 x float> @_ZGVbN4vu_scaled\(<4 x float>
// check-not: call.*@_ZGVbN4v_counted
void lanes(float *restrict y, const float *restrict x, int n) {
#pragma omp simd
  for (int i = 0; i < n; i++) y[i] = scaled(x[i], 3);
  for (int i = 0; i < n; i++) y[i] = counted(y[i]);
}
