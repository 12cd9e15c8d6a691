// flags: -fopenmp
// The C library's functions give on the device what they give on the host.
// check: ^text 7 2\.50 long 123456789012\nline\n$
#include "../check.h"
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <string.h>

enum { RESULTS = 22, POINTS = 6 };
static int doubled(int x) { return 2 * x; }
static int squared(int x) { return x * x; }
static int (*const operations[])(int) = {doubled, squared};
struct flags { unsigned low : 3, high : 4; char tag; double after_padding; };

static void evaluate(double complex z, double complex *out) {
  double complex w = 0.5 - 2 * I, all[RESULTS] = {
    z * w, z / w, csqrt(z), cexp(z), clog(z), cpow(z, w), csin(z), ccos(z), ctan(z), csinh(z), ccosh(z), ctanh(z),
    casin(z), cacos(z), catan(z), casinh(z), cacosh(z), catanh(z), cabs(z) + carg(z) * I, csqrtf(z) / (float complex)w,
    erf(creal(z)) + lround(cimag(z)) + powf(2, creal(z)), isinf(cabs(CMPLX(INFINITY, NAN) * z)) + isinf(cabs(z / (0 * w))),
  };
  memcpy(out, all, sizeof all);
}

int main(void) {
  double complex points[POINTS] = {1 + 2 * I, -0.3 + 0.1 * I, -2 - 1.5 * I, 0.7 - 3 * I, 0.25 + 0.5 * I, -4 + 0.01 * I};
  double complex got[POINTS][RESULTS], want[RESULTS];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < POINTS; i++)
    evaluate(points[i], got[i]);
  for (int i = 0; i < POINTS; i++) {
    evaluate(points[i], want);
    for (int k = 0; k < RESULTS; k++)
      CHECK(cabs(got[i][k] - want[k]) <= (k == 19 || k == 20 ? 1e-5 : 1e-12) * cabs(want[k]));
  }

  int result = 0;
  struct flags flags[2];
#pragma omp target map(result) map(from : flags)
  {
    char *text = calloc(8, 1);
    assert(text);
    strcpy(text, "text");
    printf("%s %d %.2f long %ld\n", text, 7, 2.5f, 123456789012L);
    puts("line");
    result = strlen(text) + operations[text[0] == 't'](abs(-5));
    free(text);
    flags[0].high = 9, flags[0].after_padding = 1;
    flags[1] = flags[0];
  }
  CHECK(result == 29 && flags[1].high == 9);
}
