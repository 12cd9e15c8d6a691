//! The routines that `omp.h` and `openacc.h` declare.

pub mod acc;
mod memory;
pub mod omp;

pub(crate) use omp::teams_thread_limit;
