// flags: -O2 -fopenmp
// The numeric loops, built to run on any x86-64 CPU.
#include "loops.c"
