// flags: -fopenmp -fexcess-precision=16
#include "half_precision.c"
