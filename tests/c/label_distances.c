// A table of distances between labels needs no relocations, so interpreters in shared libraries use one.
#include "../check.h"

static int run(const unsigned char *code) {
  static const int narrow[] = {&&add - &&stop, &&twice - &&stop, 0};
  static const struct { short tag; long distance; } wide = {7, (char *)&&twice - (char *)&&stop};
  int value = wide.tag;
  goto *(&&stop + wide.distance);
add:
  value += 1;
  goto *(&&stop + narrow[*code++]);
twice:
  value *= 2;
  goto *(&&stop + narrow[*code++]);
stop:
  return value;
}

int main(void) { CHECK(run((const unsigned char[]){0, 1, 0, 2}) == 31); }
