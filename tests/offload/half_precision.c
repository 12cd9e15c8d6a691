// flags: -fopenmp
// Half expressions give the host's bits on the device.
#include "../check.h"
#include <string.h>

enum { N = 512 };
struct results {
  _Float16 sum[N], narrowed[N];
  _Complex _Float16 product[N], quotient[N];
};

static void compute(struct results *out, int i) {
  _Float16 a = (_Float16)(i + 1) / 7, b = (_Float16)1 / (i + 3), c = -a * b;
  _Complex _Float16 z = __builtin_complex(a, b), w = __builtin_complex(c, a);
  out->sum[i] = a * b + c + a / (b + 1);
  out->narrowed[i] = 1 + i * 0x1p-11 + 0x1p-40;
  out->product[i] = z * w + b;
  out->quotient[i] = z / w;
}

int main(void) {
  static struct results host, device;
  for (int i = 0; i < N; i++)
    compute(&host, i);
#pragma omp target teams distribute parallel for map(from : device)
  for (int i = 0; i < N; i++)
    compute(&device, i);
  CHECK(host.narrowed[1] == 1 + 0x1p-10);
  CHECK(memcmp(&host, &device, sizeof host) == 0);
}
