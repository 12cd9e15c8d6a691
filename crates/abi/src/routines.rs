//! The routines of `omp.h` and `openacc.h`.

/// The routines that the runtime implements. A reference to one is compiled to its name behind
/// [`crate::PREFIX`], so that libraries built for another OpenMP runtime never bind to ours by accident.
pub const ROUTINES: &[&str] = &[];
