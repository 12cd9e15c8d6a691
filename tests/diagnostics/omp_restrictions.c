// flags: -fopenmp
// The restrictions on transformations, scans, doacross, cancellation, declarations and variants.
#include <omp.h>

#pragma omp error severity(warning) message("mind this") // warning: mind this
#pragma omp error message("stop here") // error: stop here
#pragma omp declare reduction(+ : int : omp_out += omp_in) // error: '+' is already defined for 'int'
#pragma omp declare reduction(r : int[2] : 0) // error: neither an array nor a function
#pragma omp declare simd // error: must stand before the declaration of a function
int variable;
#pragma omp declare simd linear(a : b) // error: a constant or a 'uniform' parameter
int stepped(int a, int b);
#pragma omp declare variant(stepped) match(device = {kind(cpu)}) // error: must have the type of its base
void base(void);
#pragma omp declare variant(base) match(device = {colour(red)}) // error: 'colour' is not a trait of 'device'
void other(void);
#pragma omp end assumes // error: has no 'begin' to match

void restrictions(int n, int *p) {
  int sum = 0;
#pragma omp declare reduction(r : int : omp_out += n) // error: only 'omp_out' and 'omp_in' can be used here
#pragma omp parallel reduction(unknown : sum) // error: no such reduction is declared
  ;
#pragma omp tile sizes(2, 2)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) p[j] = 0; // error: with 'tile', no loop can depend on an outer counter
#pragma omp unroll full // error: a constant number of iterations
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp interchange permutation(1, 3) // error: 'permutation' lists each number
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp reverse apply(for) // error: 'for' is no loop transformation
  for (int i = 0; i < n; i++) p[i] = 0;
#pragma omp for collapse(2)
  for (int i = 0; i < n; i++) {
    int limit = p[i];
    for (int j = 0; j < limit; j++) p[j] = 0; // error: cannot depend on the code between the loops
  }
#pragma omp simd reduction(inscan, + : sum) // error: needs exactly one 'scan'
  for (int i = 0; i < n; i++) sum++;
#pragma omp simd reduction(inscan, + : sum)
  for (int i = 0; i < n; i++) {
    int local = sum += i;
#pragma omp scan inclusive(sum)
    p[i] = local; // error: scope ends at the 'scan'
  }
#pragma omp for ordered(1)
  for (int i = 0; i < n; i++) {
#pragma omp ordered doacross(sink : n - 1) // error: must name the counters
  }
#pragma omp for nowait // error: a construct that can be cancelled cannot have 'nowait'
  for (int i = 0; i < n; i++) {
#pragma omp cancel for
#pragma omp cancel parallel // error: must stand directly in 'parallel'
  }
#pragma omp task depend(in : omp_all_memory) // error: needs 'out' or 'inout'
  ;
#pragma omp task depend(depobj : sum) // error: must be an 'omp_depend_t'
  ;
#pragma omp parallel allocate(sum) // error: a clause must make it private
  ;
#pragma omp allocate(n) // error: it is a parameter
#pragma omp atomic compare
  if (sum <= n) sum = n; // error: must be like 'if (x == e) x = d;'
#pragma omp critical hint(omp_sync_hint_contended) // error: with a hint needs a name
  ;
#pragma omp parallel loop lastprivate(sum) // error: takes only the counters
  for (int i = 0; i < n; i++) sum = i;
#pragma omp for order(concurrent)
  for (int i = 0; i < n; i++) {
#pragma omp task // error: cannot be closely nested in 'for'
    ;
  }
#pragma omp dispatch
  sum++; // error: must be like 'f(…)'
}
