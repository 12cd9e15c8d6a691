// Stands in for the C library's headers and for tests/check.h, which would take most of each run.
typedef unsigned long size_t;
int printf(const char *, ...), strcmp(const char *, const char *), memcmp(const void *, const void *, size_t);
void *malloc(size_t), *calloc(size_t, size_t), free(void *), exit(int);
double sqrt(double), fabs(double), fmax(double, double);
#define NULL ((void *)0)
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : exit(1))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
