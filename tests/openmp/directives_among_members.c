// flags: -fopenmp
// The utility directives may stand in a member list.
#include "../check.h"

struct pair {
#pragma omp nothing
  int first;
#pragma omp metadirective when(user = {condition(sizeof(int) != 4)} : error) otherwise(nothing)
  union {
    int second;
    _Pragma("omp nothing")
  };
};

int main(void) {
#pragma omp parallel
  {
    struct {
#pragma omp nothing
      struct pair inner;
    } outer = {{1, {2}}};
    CHECK(sizeof outer == 8 && outer.inner.second == 2);
  }
}
