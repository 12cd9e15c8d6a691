// flags: -O3 -march=x86-64-v3 -fopenacc --emit=llvm
// The example's inner loop runs on vectors, reduction included, in the function that the gangs run.
// check: define [^\n]*@relax\.teams
// check: store <4 x double>
// check: @llvm\.max[a-z]*num\.v4f64
#include "../../examples/heat.c"
