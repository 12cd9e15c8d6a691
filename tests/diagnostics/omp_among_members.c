// flags: -fopenmp
struct s {
  int a;
#pragma omp error message("too old") // error: too old
#pragma omp barrier // error: 'barrier' cannot stand among members
#pragma omp metadirective otherwise(declare simd) // error: 'declare simd' cannot stand among members
  int b;
};
