// flags: -O2 -mfma -S
double in_a_block(double a, double b, double c) {
#pragma STDC FP_CONTRACT OFF
  return a * b + c;
}
// check: in_a_block:
// check: vmulsd
float after_the_block(float a, float b, float c) { return a * b + c; }
// check: after_the_block:
// check: vfmadd...ss
#pragma STDC FP_CONTRACT OFF
double at_file_scope(double a, double b, double c) { return a * b + c; }
// check: at_file_scope:
// check: vmulsd
// check-not: vfmadd...sd
