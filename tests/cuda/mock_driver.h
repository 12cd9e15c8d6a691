// A stand-in for libcuda.so.1. It has memory of its own, checks that it is called as NVIDIA documents, and
// prints what it is asked to do. It runs no kernel.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NOT_FOUND = 500, ILLEGAL_ADDRESS = 700, SIZE = 1 << 20 };
#define REQUIRE(condition) \
  if (!(condition))        \
  return printf("mock: not true: %s\n", #condition), INVALID_VALUE

static char memory[SIZE] __attribute__((aligned(256))), linked[SIZE], context;
static size_t used;
static int initialised, pending;
static _Thread_local void *current;

static int holds(const char *address, size_t size) { return current && address >= memory && address + size <= memory + used; }

int cuInit(unsigned flags) { REQUIRE(flags == 0); return initialised = 1, 0; }
int cuGetErrorString(int error, const char **text) { return *text = "mock error", 0; }
int cuDeviceGetCount(int *count) { REQUIRE(initialised); return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = 10 + ordinal, 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "mock"), 0; }
int cuDeviceGetUuid(char *uuid, int device) { return memset(uuid, device, 16), 0; }
int cuDriverGetVersion(int *version) { return *version = 12090, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  REQUIRE(device == 10 || device == 11);
  return *value = attribute == 75 ? 9 : attribute == 16 ? 4 : attribute == 39 ? 2048 : 0, 0;
}
int cuDevicePrimaryCtxRetain(void **handle, int device) { return printf("device %d\n", device - 10), *handle = &context, 0; }
int cuCtxSetCurrent(void *handle) { REQUIRE(handle == &context); return current = handle, 0; }
int cuCtxSetLimit(int limit, size_t value) { REQUIRE(current && limit == 2); return printf("heap %zu\n", value), 0; }
int cuMemGetInfo_v2(size_t *free, size_t *total) { REQUIRE(current); return *free = SIZE - used, *total = SIZE, 0; }
int cuStreamSynchronize(void *stream) { REQUIRE(current); return pending; }
int cuStreamCreate(void **stream, unsigned flags) { REQUIRE(current && flags <= 1); return *stream = malloc(1), 0; }
int cuStreamQuery(void *stream) { return cuStreamSynchronize(stream); }

int cuMemAlloc_v2(char **address, size_t size) {
  REQUIRE(current && size);
  if (size > SIZE - used)
    return OUT_OF_MEMORY;
  printf("allocate %zu\n", size);
  return *address = memset(memory + used, 0x55, size), used += (size + 255) & -256, 0;
}
int cuMemFree_v2(char *address) { REQUIRE(holds(address, 1)); return 0; }
int cuMemsetD8Async(char *to, unsigned char byte, size_t size, void *stream) { REQUIRE(holds(to, size)); return memset(to, byte, size), 0; }
int cuMemcpyHtoDAsync_v2(char *to, const char *from, size_t size, void *stream) {
  REQUIRE(holds(to, size) && !holds(from, 1));
  return printf("upload %zu\n", size), memcpy(to, from, size), 0;
}
int cuMemcpyDtoHAsync_v2(char *to, const char *from, size_t size, void *stream) {
  REQUIRE(holds(from, size) && !holds(to, 1));
  return printf("download %zu\n", size), memcpy(to, from, size), 0;
}

// A module is its PTX.
int cuModuleLoadDataEx(const char **module, const char *image, unsigned count, int *options, void **values) {
  REQUIRE(current && strstr(image, ".target sm_70") && (!count || (options[0] == 5 && options[1] == 6)));
  return *module = strdup(image), 0;
}
int cuLinkCreate_v2(unsigned count, int *options, void **values, char **link) { REQUIRE(current); return *link = linked, *linked = 0; }
int cuLinkAddData_v2(char *link, int type, const char *data, size_t size, const char *name, unsigned count, int *options, void **values) {
  REQUIRE(type == 1 && size == strlen(data) + 1);
  return printf("link\n"), strcat(link, data), 0;
}
int cuLinkComplete(char *link, char **image, size_t *size) { return *image = link, *size = strlen(link), 0; }
int cuLinkDestroy(char *link) { return *link = 0; }
int cuModuleGetGlobal_v2(char **address, size_t *size, const char *module, const char *name) {
  return strstr(module, name) ? cuMemAlloc_v2(address, *size = 256) : NOT_FOUND;
}
int cuModuleGetFunction(const char **function, const char *module, const char *name) {
  char entry[200];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  return (*function = strstr(module, entry)) ? 0 : NOT_FOUND;
}
int cuFuncGetAttribute(int *value, int attribute, const char *function) { REQUIRE(attribute == 0); return *value = 1024, 0; }

// Prints each parameter that the kernel declares.
int cuLaunchKernel(const char *function, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned ty, unsigned tz,
                   unsigned shared, void *stream, void **parameters, void **extra) {
  REQUIRE(current && x && y == 1 && z == 1 && threads % 32 == 0 && threads <= 1024 && ty == 1 && tz == 1 && !extra);
  printf("launch %u x %u:", x, threads);
  for (const char *end = strchr(function, ')'); (function = strstr(function + 1, ".param .")) && function < end; parameters++)
    if (strncmp(function + 9, "64", 2))
      printf(" %d", *(int *)*parameters);
    else
      printf(holds(*(char **)*parameters, 1) ? " device" : " other");
  pending = getenv("MOCK_FAULT") ? ILLEGAL_ADDRESS : 0;
  return printf("\n"), 0;
}
