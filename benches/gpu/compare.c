// Times each OpenACC kernel beside its CUDA twin, and checks that they agree. Both wait for each launch.
// Usage: compare TWINS.PTX
#include "../bench.h"
#include "kernels.h"
#include <dlfcn.h>
#include <openacc.h>
#include <string.h>

enum { CELLS = 1 << 26, SAMPLE = 1 << 16 };
typedef void Kernel(int, const double *, const double *, double *);
#define DECLARE(name, ...) Kernel name;
KERNELS(DECLARE)

static void *driver, *module;
static double *a, *b, *out;

#define CUDA(function, types, ...)                                           \
  do {                                                                       \
    int status = ((int(*) types)dlsym(driver, #function))(__VA_ARGS__);      \
    if (status)                                                              \
      fprintf(stderr, #function " failed with error %d\n", status), exit(1); \
  } while (0)

static void run_twin(const char *name, int n, int dimensions, int rounds) {
  void *function, *parameters[] = {&n, &a, &b, &out};
  CUDA(cuModuleGetFunction, (void **, void *, const char *), &function, module, name);
  int x = dimensions == 1 ? 256 : 32, y = 256 / x, blocks = strcmp(name, "dot") ? (n + x - 1) / x : 2048;
  int (*start)(void *, int, int, int, int, int, int, int, void *, void **, void **) = dlsym(driver, "cuLaunchKernel");
  int (*finish)(void *) = dlsym(driver, "cuStreamSynchronize");
  while (rounds--)
    if (start(function, blocks, dimensions > 1 ? (n + y - 1) / y : 1, dimensions > 2 ? n : 1, x, y, 1, 0, 0, parameters, 0) || finish(0))
      fprintf(stderr, "the twin of %s failed\n", name), exit(1);
}

// Gives the microseconds of one launch, and a sum over the first results of a single one.
static double measure(Kernel *ours, const char *name, int n, int dimensions, int rounds, double *checksum) {
  static double sample[SAMPLE];
  double start = 0;
  CUDA(cuMemsetD8_v2, (void *, int, size_t), out, 0, CELLS * sizeof *out);
  CUDA(cuCtxSynchronize, (void));
  for (int timed = 0; timed < 2; timed++) {
    start = seconds();
    for (int round = 0; ours && round < (timed ? rounds : 1); round++)
      ours(n, a, b, out);
    if (!ours)
      run_twin(name, n, dimensions, timed ? rounds : 1);
    if (!timed) {
      acc_memcpy_from_device(sample, out + (dimensions == 3 ? n * n : 0), sizeof sample);
      *checksum = 0;
      for (int i = 0; i < SAMPLE; i++)
        *checksum += fabs(sample[i]);
    }
  }
  return 1e6 * (seconds() - start) / rounds;
}

static int compare(Kernel *ours, const char *name, int n, int dimensions, int rounds) {
  double own_sum, twin_sum, own = INFINITY, twin = INFINITY;
  for (int turn = 0; turn < 3; turn++) {
    own = fmin(own, measure(ours, name, n, dimensions, rounds, &own_sum));
    twin = fmin(twin, measure(0, name, n, dimensions, rounds, &twin_sum));
  }
  int agrees = fabs(own_sum - twin_sum) <= 1e-6 * twin_sum;
  printf("%-12s%12.1f%12.1f%9.2f  %s\n", name, own, twin, own / twin, agrees ? "" : "RESULTS DIFFER");
  return !agrees;
}

int main(int argc, char **argv) {
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (argc != 2 || !driver || acc_get_device_type() != acc_device_nvidia)
    return fprintf(stderr, "usage: compare TWINS.PTX, on a machine with an NVIDIA GPU\n"), 1;
  double **arrays[] = {&a, &b, &out};
  for (int i = 0; i < 3; i++) {
    double *values = random_array(CELLS);
    acc_memcpy_to_device(*arrays[i] = acc_malloc(CELLS * sizeof *a), values, CELLS * sizeof *a);
    free(values);
  }
  CUDA(cuModuleLoad, (void **, const char *), &module, argv[1]);
  printf("%-12s%12s%12s%9s\n", "microseconds", "OpenACC", "CUDA", "ratio");
  int failed = 0;
#define COMPARE(name, ...) failed |= compare(name, #name, __VA_ARGS__);
  KERNELS(COMPARE)
  return failed;
}
