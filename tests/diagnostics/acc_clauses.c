// flags: -fopenacc
// Which clauses OpenACC's directives take.
int scale(int);
#pragma acc routine(scale) seq
#pragma acc routine(scale) seq dtype(*) seq // error: 'seq' can appear only once
#pragma acc routine(missing) seq // error: 'routine' needs the name of a function

void clauses(int n, double *grid, double x) {
  const int limit = 4;
#pragma acc paralel // error: unknown OpenACC directive 'paralel'
#pragma acc parallel pcopy(grid[:n]) present_or_copyin(readonly : x) gang // error: 'gang' is not allowed on 'parallel'
  ;
#pragma acc serial num_gangs(2) // error: 'num_gangs' is not allowed on 'serial'
  ;
#pragma acc parallel dtype(*) copy(grid[0:n]) // error: 'copy' cannot follow 'device_type'
  ;
#pragma acc parallel if(n) if(x) // error: 'if' can appear only once
  ;
#pragma acc parallel vector_length(x) // error: 'vector_length' needs an integer
  ;
#pragma acc parallel default(shared) // error: 'default' takes one of 'none', 'present'
  ;
#pragma acc parallel copyout(readonly : x) // error: 'readonly' is not a modifier of 'copyout'
  ;
#pragma acc parallel deviceptr(x) // error: it is not a pointer
  ;
#pragma acc parallel private(limit) // error: it is const
  ;
#pragma acc parallel reduction(- : x) // error: '-' is not a reduction operator
  ;
#pragma acc data if(n) // error: 'data' needs one of the clauses
  ;
#pragma acc exit data copyout(zero : x) // error: 'zero' is not allowed in 'copyout' on 'exit data'
#pragma acc update self(grid[:]) // error: this section needs a length
#pragma acc update device(x) async(x) // error: 'async' needs an integer
#pragma acc data copy(grid[:n]) default(none)
#pragma acc parallel loop firstprivate(n)
  for (int i = 0; i < n; i++) grid[i] = x; // error: 'x' must be in a data clause
}
