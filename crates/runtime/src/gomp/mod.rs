//! libgomp's host interface on top of our own teams, loops and tasks, so that code from GCC shares them.
//!
//! `symbols.txt` lists what is exported, with its versions and aliases. Each entry only translates: GCC's
//! loop bounds to logical iterations, its argument blocks to our bodies, and its arrays to our dependences.
#![allow(non_snake_case)]

/// Defines functions under their plain names.
macro_rules! gomp {
    ($($(#[$meta:meta])* fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$meta])*
        #[unsafe(no_mangle)]
        #[allow(clippy::too_many_arguments, unused_unsafe)]
        pub(super) unsafe extern "C" fn $name($($parameter: $ty),*) $(-> $result)? {
            // SAFETY: GCC's code passes what libgomp's function of this name takes.
            unsafe { $body }
        }
    )*};
}

mod doacross;
mod fortran;
mod loops;
mod reductions;
mod regions;
mod services;
mod split;
mod target;
mod tasks;

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicBool;

pub use services::undo_binding;

/// An outlined region or task.
type Function = unsafe extern "C" fn(data: *mut u8);

/// A member's part.
#[derive(Default)]
pub struct Local {
    /// The loop or `sections` that the member is in.
    space: Cell<loops::Space>,
    /// The sections that the member was given and has not started.
    sections: Cell<(u64, u64)>,
    /// The workspace that GCC's code asked for with its loop.
    scratch: Cell<usize>,
    doacross: RefCell<doacross::Progress>,
    /// Of the primary member: whether the team's current loop or `sections` is cancelled.
    is_work_cancelled: AtomicBool,
}
