__attribute__((noinline)) static void fill(int n, double scale, double *out) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < n; i++) {
    double own = i * scale;
    out[i] = own; // @loop
  }
}

int main(void) {
  double table[100];
  fill(100, 0.5, table);
  return table[99] != 49.5;
}
// gdb: break @loop
// gdb: condition 1 i == 75
// gdb: run
// gdb: printf "thread %d: %d %d %g %g %g\n", $_thread, i, n, own, scale, out[74]
// shows: thread 2: 75 100 37.5 0.5 37
// gdb: backtrace
// shows: #0  fill.parallel.2 () at
// shows: start_thread
// gdb: thread 1
// gdb: backtrace
// shows: in fill (n=100, scale=0.5,
// shows: in main () at
