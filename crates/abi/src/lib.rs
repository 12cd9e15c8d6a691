//! The interface between compiled programs and the runtime, stated once.
//!
//! `lower` emits calls from [`Entry`] and takes offsets from the structs; `runtime` implements the
//! same entries on the same structs. This crate knows nothing else.
//!
//! Object files outlive the compiler that wrote them, so every symbol starts with [`PREFIX`], which
//! holds the interface's version. Within a version, entries and flags are only ever added.
#![no_std]

mod device;
mod entry;
mod host;
mod routines;
pub mod sim;

pub use device::*;
pub use entry::*;
pub use host::*;
pub use routines::*;

/// Builds a runtime symbol's name as a literal, for `export_name`.
#[macro_export]
macro_rules! symbol {
    ($name:expr) => {
        concat!("__pragmacc1_", $name)
    };
}

/// The start of every symbol that the runtime exports.
pub const PREFIX: &str = symbol!("");

/// Where a directive stands in the source, for errors and profiles. Constant data.
#[repr(C)]
pub struct Site {
    pub file: *const core::ffi::c_char,
    pub line: u32,
    pub column: u32,
}
