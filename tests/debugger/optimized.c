volatile int sink;

__attribute__((noinline)) void record(int value) {
  sink = value; // @record
}

static inline void twice(int value) {
  record(2 * value);
  sink = value;
}

int main(int count, char **arguments) {
  twice(count + 20);
  return 0;
}
// gdb: break @record
// gdb: run
// gdb: backtrace
// shows: #0  record (value=
// shows: 42)
// shows: twice (value=21)
// shows: main (count=
