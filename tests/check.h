// CHECK(condition) ends a test that has gone wrong, and says where.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(...) \
  ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
