/* Each function needs its own CPU feature, so one header can declare them all. */
#include <immintrin.h>
