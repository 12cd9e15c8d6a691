// flags: -fopenacc
// The rules for queues, device types, declared data, routines and their levels.
int global, *pointer;
struct Mixed { int count; double *values; } mixed;
#pragma acc declare copy(global) // error: 'copy' cannot declare a variable of the whole program
#pragma acc declare create(pointer[0:4]) // error: can be declared only inside a function
#pragma acc declare create(mixed.count) // error: not members
#pragma acc declare create(global) link(global) // error: 'global' is already in a 'declare'
#pragma acc routine seq // error: must stand just before a function
int not_a_function;

#pragma acc routine gang
void by_gangs(int n, int *p) {
#pragma acc loop gang reduction(+ : n) // error: outside a compute construct cannot have a 'reduction'
  for (int i = 0; i < 4; i++) n += p[i];
}
#pragma acc routine(by_gangs) worker // error: already has a different 'routine'
#pragma acc routine vector(4) // error: 'vector' on 'routine' takes no count
void by_lanes(int n, int *p) {
#pragma acc loop worker // error: a 'worker' loop cannot be in a 'vector' routine
  for (int i = 0; i < n; i++) p[i] = 0;
}
#pragma acc routine seq
void alone(int *p) { by_lanes(1, p); } // error: a 'seq' routine cannot call a 'vector' routine

void regions(int n, int *p, int **rows, double x) {
  int a[8];
#pragma acc declare link(n) // error: 'link' takes global and 'extern' variables
#pragma acc declare create(pointer) // error: declared in another scope
  if (n) goto inside; // error: cannot enter the scope of a 'declare' directive
  {
    int local;
#pragma acc declare create(local)
  inside:;
  }
#pragma acc wait(x) // error: 'wait' needs an integer
#pragma acc wait(devnum : 0) // error: expected ':'
#pragma acc update device(n) async(-9) // error: cannot be negative
#pragma acc set device_type(host, nvidia) // error: names one type
#pragma acc init device_type(quantum) // error: 'device_type' takes '*', or any of
#pragma acc enter data attach(a) // error: it is not a pointer
#pragma acc enter data copyin(p[-1:2]) // error: cannot start before its array
#pragma acc enter data copyin(a[8:]) // error: starts past the end
#pragma acc update host(a[0:2:2]) // error: a subarray has no stride
#pragma acc update host(a[0:2:1]) // error: a subarray has no stride
#pragma acc enter data copyin(*p) // error: it is no variable, member, element or subarray
#pragma acc cache(n) // error: 'cache' takes elements and subarrays
#pragma acc parallel private(rows[0:2][0:2]) // error: its rows are behind pointers
  ;
#pragma acc parallel reduction(+ : mixed) // error: it has a member that is not arithmetic
  ;
#pragma acc parallel num_gangs(1, 2, 3, 4) // error: at most three counts
  ;
#pragma acc parallel num_gangs(2, 2) reduction(+ : n) // error: gangs of more than one dimension
  ;
#pragma acc parallel loop seq dtype(nvidia) gang // error: 'gang' cannot be used together with 'seq'
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma acc parallel loop gang(dim : n) // error: needs the constant 1, 2 or 3
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma acc serial loop gang(dim : 2) // error: takes 'dim' only inside 'parallel'
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma acc kernels loop num_workers(2) worker(2) // error: because 'kernels' gives one
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma acc parallel loop gang(static : 1, static : *) // error: has the same argument twice
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma acc parallel loop vector
  for (int i = 0; i < n; i++) by_lanes(n, p); // error: a 'vector' routine cannot be called in a 'vector' loop
#pragma acc parallel loop gang reduction(+ : x)
  for (int i = 0; i < n; i++)
#pragma acc loop reduction(* : x) // error: the same operator in nested reductions
    for (int j = 0; j < n; j++) x *= 2;
#pragma acc parallel loop collapse(force : 2)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) p[j] = 0;
    for (int j = 0; j < n; j++) p[j] = 1; // error: can hold no other loop
  }
}
