//! The routines that `omp.h` and `openacc.h` declare.

pub mod acc;
pub mod allocators;
pub mod control;
pub mod devices;
pub mod interop;
mod memory;
pub mod omp;
pub mod partitions;
pub mod spaces;
pub mod target;

pub(crate) use omp::teams_thread_limit;
