// flags: -fopenmp
// `append_args` and `interop` must fit the variant.
#include <omp.h>
void with(int *p, omp_interop_t object);
#pragma omp declare variant(with) match(construct = {dispatch}) append_args(interop(target), interop(target)) // error: the variant must end with an 'omp_interop_t' for each of 'append_args'
#pragma omp declare variant(with) match(construct = {parallel}) append_args(interop(target)) // error: 'append_args' needs 'construct={dispatch}' in 'match'
#pragma omp declare variant(with) match(construct = {dispatch}) append_args(interop()) // error: 'interop' needs 'target' or 'targetsync', and then ')'
#pragma omp declare variant(with) match(construct = {dispatch}) append_args(interop(target)) adjust_args(need_device_addr : p) // error: 'need_device_addr' is for references; C has 'need_device_ptr'
#pragma omp declare variant(with) match(construct = {dispatch}) append_args(interop(target))
void base(int *p);

void calls(int *p, omp_interop_t a, omp_interop_t b) {
#pragma omp dispatch interop(a, b) device(0) // error: 'interop' has more objects than the variant's 'append_args'
  base(p);
#pragma omp dispatch interop(a, b) // error: several objects in 'interop' need a 'device' clause
  calls(p, a, b);
#pragma omp dispatch interop(p) // error: 'p' must be an 'omp_interop_t'
  calls(p, a, b);
}
