//! The routines that `omp.h` and `openacc.h` declare.

pub mod acc;
pub mod allocators;
pub mod control;
mod memory;
pub mod omp;

pub(crate) use omp::teams_thread_limit;
