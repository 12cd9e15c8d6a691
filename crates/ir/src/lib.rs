//! The region IR: modules, ops, regions and blocks with arguments, a verifier and a text form.
//!
//! A directive is an op that holds a region, and a region may use any value of the regions around it.
//! `lower` turns a module into one that holds only the ops for which [`OpKind::is_exportable`] holds.
//! This crate knows neither C's syntax nor LLVM.

#[macro_use]
mod field;
mod access;
mod body;
mod builder;
pub mod debug;
mod fold;
mod module;
mod op;
mod parallel;
mod signature;
mod text;
mod types;
mod verify;

pub use access::*;
pub use body::*;
pub use builder::{Builder, OpenLoop};
pub use field::{Part, Remap};
pub use module::*;
pub use op::*;
pub use parallel::*;
pub use signature::*;
pub use text::{parse, print};
pub use types::*;
pub use verify::verify;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    )*};
}
ids!(Value, OpId, Block, Region, SymbolId, SignatureId, AliasType);
