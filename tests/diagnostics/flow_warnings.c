// flags: -Wall
#include <assert.h>
#include <stdlib.h>

enum colour { RED, GREEN, BLUE };
void set(int *);

int falls(int x) {
  if (x)
    return 1;
} // warning: 'falls' can reach its end
int breaks(int x) {
  for (;;)
    if (x--)
      break;
} // warning: 'breaks' can reach its end
int some(enum colour colour) {
  switch (colour) { // warning: no case for 'GREEN', 'BLUE'
  case RED:
    return 1;
  }
} // warning: 'some' can reach its end

int spins(int x) { while (1) switch (x) { case 1: break; case 2: return 2; } }
int all(enum colour colour) { switch (colour) { case RED: return 1; case GREEN ... BLUE: return 2; } }
int exits(int x) { if (x) return 1; else exit(1); }
int asserts(int x) { if (x) return 1; assert(!"unreachable"); }
int once(int x) { do return x; while (0); }

int unset(int count) {
  int sum, plain, self;
  for (int i = 0; i < count; i++)
    sum += i;        // warning: 'sum' is read before it has a value
  self = self + 1;   // warning: 'self' is read before
  return sum + self + plain; // warning: 'plain' is read before
}

int set_somehow(int count) {
  int by_call, previous, skipped, maybe, ignored, total = 0;
  set(&by_call);
  (void)ignored;
  if (count)
    maybe = 1;
  for (int i = 0; i < count; i++) {
    total += i ? previous : 0;
    previous = i;
  }
  for (int i = 0; i < count; skipped = i++) {
    if (!i)
      continue;
    total += skipped;
  }
  return total + by_call + maybe;
}

int *local(void) {
  int table[4], written; // warning: 'written' is set but never read
  written = table[4];    // warning: index 4 is outside 'table'
  return table;          // warning: address of the local variable 'table'
}
