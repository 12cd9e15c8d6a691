//! The library behind every compiled OpenMP and OpenACC program: teams, loops, tasks and devices.
//!
//! [`entries`] implements `abi::Entry` and [`routines`] implements `abi::ROUTINES`. They and `gomp`, which
//! serves code from GCC, are thin layers over the other modules. The runtime knows nothing of the compiler.
//! It starts no thread, reads no variable and loads no driver before the program needs one, and no panic
//! crosses into C.
#![allow(unsafe_code)]
// What callers must guarantee is stated once, in `abi` and in the specifications.
#![allow(clippy::missing_safety_doc)]

/// Defines C functions whose symbols are their names behind `abi::PREFIX`.
macro_rules! export {
    ($($(#[$meta:meta])* $(@$unsafe:ident)? fn $name:ident($($parameter:ident: $ty:ty),* $(,)?)
        $(-> $result:ty)? $body:block)*) => {$(
        $(#[$meta])*
        #[unsafe(export_name = abi::symbol!(stringify!($name)))]
        pub $($unsafe)? extern "C" fn $name($($parameter: $ty),*) $(-> $result)? $body
    )*};
}

mod allocator;
mod device;
mod display;
pub mod entries;
mod gomp;
mod groupprivate;
mod lock;
mod loops;
mod places;
mod profile;
mod report;
pub mod routines;
pub mod services;
mod settings;
mod signal;
mod sync;
mod task;
mod team;
mod wait;

/// Keeps a value apart from its neighbours' cache lines, the adjacent prefetched one included.
#[derive(Default)]
#[repr(C, align(128))]
struct Padded<T>(T);

impl<T> std::ops::Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
