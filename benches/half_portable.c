// flags: -O2 -fopenmp
// The half-precision loops, built to run on any x86-64 CPU.
#include "half.c"
