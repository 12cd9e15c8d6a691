int twice(int x) {
  return 2 * x;
}

int main(void) {
  int total = 0;
  for (int i = 0; i < 2; i++) {
    if (i == 1)
      total += twice(i);
  }
  return total - 2;
}
// gdb: break main
// gdb: run
// shows: int total = 0;
// gdb: next
// shows: for (int i
// gdb: next
// shows: if (i == 1)
// gdb: next
// gdb: info line
// shows: Line 7 of
// gdb: next 2
// shows: total += twice(i);
// gdb: step
// shows: twice (x=1)
// shows: return 2 * x;
// gdb: backtrace
// shows: in main () at
// shows: steps.c:9
// gdb: finish
// shows: Value returned is $1 = 2
