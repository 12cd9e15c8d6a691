#include "../check.h"

__attribute__((noinline)) static void fill(int *a, int value) {
  for (int i = 0; i < 8; i++) a[i] = value;
}

__attribute__((noinline)) static int last(int *a) { return a[7]; }

// An object lives from the entry of its block, so a jump back over its declaration keeps it.
__attribute__((noinline)) static int jump_back(void) {
  int *kept = 0;
again:
  if (kept) {
    int other[8];
    fill(other, 2);
    return 10 * last(kept) + last(other);
  }
  int array[8];
  fill(array, 1);
  kept = array;
  goto again;
}

struct wide { long m[4]; } source = {{1}}, target;

static int change_source(void) { return source.m[0] = 2; }
static long first(struct wide w, int unused) { return w.m[0]; }

int main(void) {
  CHECK(jump_back() == 12);
  // Whichever argument is evaluated first, an assignment gives what it stored.
  long given = first(target = source, change_source());
  CHECK(given == target.m[0]);
  struct wide copies[3];
  source.m[0] = 1;
  copies[change_source()] = target = source;
  CHECK(copies[2].m[0] == target.m[0]);
}
