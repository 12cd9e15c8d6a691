// flags: -O1
// The stores of the arms become one, through a table of addresses that the source never took.
#include "../check.h"

static int a[8], b[8], c[8], d[8], e[8];

__attribute__((noinline)) int run(int n, const char *steps, int k) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    int j = i & 3;
    switch (steps[i]) {
    case 0: a[j] = i; break;
    case 1: b[j] = i; break;
    case 2: c[j] = i; break;
    case 3: d[j] = i; break;
    case 4: a[j] = i; break;
    default: e[j] = i;
    }
    sum += a[k] + b[k] + c[k] + d[k] + e[k];
  }
  return sum;
}

int main(void) { CHECK(run(8, "\1\0\2\0\3\0\4\0", 1) == 19); }
