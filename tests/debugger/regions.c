int main(void) {
  int read_only = 7, written = 0, copied = 3, table[4] = {1, 2, 3, 4};
#pragma omp parallel num_threads(1) firstprivate(copied)
  {
    int inner = read_only + table[1];
    copied += 100;
    written = inner + copied;
    table[0] = written; // @region
#pragma omp for
    for (int i = 5; i < 6; i++)
      table[1] = i; // @loop
#pragma omp task firstprivate(inner) if (0)
    table[2] = ++inner; // @task
  }
  return copied - 3; // @after
}
// gdb: break @region
// gdb: break @loop
// gdb: break @task
// gdb: break @after
// gdb: run
// gdb: printf "%d %d %d %d %d\n", read_only, written, copied, inner, table[3]
// shows: 7 112 103 9 4
// gdb: continue
// gdb: printf "i is %d\n", i
// shows: i is 5
// gdb: continue
// gdb: printf "inner is %d\n", inner
// shows: inner is 9
// gdb: continue
// gdb: printf "copied is %d\n", copied
// shows: copied is 3
