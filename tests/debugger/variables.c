typedef struct node { int key; struct node *next; unsigned low : 3; int high : 5; union { char c; float f; }; } node;
enum colour { RED, GREEN = 5 };
enum { ONLY_A_CONSTANT = -7 };
typedef float four __attribute__((vector_size(16)));
const char *const greeting = "hello";
_Thread_local long per_thread = 11;

static int sum(int n, int rows[n][n], node by_value) {
  static int calls = 40;
  int lengths[n];
  for (int i = 0; i < n; i++)
    lengths[i] = rows[i][i];
  calls++;
  {
    double n = 2.5;
    calls += n; // @inner
  }
  return lengths[0] + by_value.key + calls + *greeting; // @outer
}

int main(void) {
  node last = {2, 0, 5, -3, {'x'}}, first = {1, &last};
  enum colour colour = GREEN;
  int rows[2][2] = {{1, 2}, {3, 4}};
  four lanes = {1, 2, 3, 4};
  _Complex double z = 1 + 2i;
  _Float16 half = 1.5;
  long double wide = 0.25;
  int (*function)(int, int (*)[2], node) = sum;
  return function(2, rows, last) + ONLY_A_CONSTANT + per_thread;
}
// gdb: break @inner
// gdb: break @outer
// gdb: run
// gdb: print n
// shows: = 2.5
// gdb: continue
// gdb: print n
// shows: = 2
// gdb: print lengths
// shows: = {1, 4}
// gdb: print *rows
// shows: = {1, 2}
// gdb: print calls
// shows: = 43
// gdb: print by_value
// shows: = {key = 2, next = 0x0, low = 5, high = -3, {c = 120 'x', f =
// gdb: up
// gdb: print first.next->key
// shows: = 2
// gdb: info locals
// shows: colour = GREEN
// shows: rows = {{1, 2}, {3, 4}}
// shows: lanes = {1, 2, 3, 4}
// shows: z = 1 + 2i
// shows: half = 1.5
// shows: wide = 0.25
// shows: <sum>
// gdb: whatis greeting
// shows: const char * const
// gdb: whatis function
// shows: int (*)(int, int (*)[2], node)
// gdb: print per_thread + ONLY_A_CONSTANT
// shows: = 4
