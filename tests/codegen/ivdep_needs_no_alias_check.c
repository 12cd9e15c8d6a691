// flags: -O2 --emit=llvm
void shift(float *to, const float *from, int n) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++)
    to[i] = 2 * from[i];
}
// check: fmul.* <4 x float>
// check-not: ptrtoint|ptrtoaddr
