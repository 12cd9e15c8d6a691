//! Files, spans, macro expansion chains, interned names and diagnostics.
//!
//! This crate knows no language. Every place in a compilation, in a file or in a macro expansion, is one
//! 32-bit position, and only the [`SourceMap`] can say what a position means.

mod diagnostic;
mod interner;
mod map;
mod paths;
mod policy;
mod render;
mod span;

pub use bytes::Bytes;
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use interner::{Interner, Symbol};
pub use map::{FileId, Position, SourceMap};
pub use paths::PrefixMap;
pub use policy::{WarningLevel, WarningPolicy};
pub use span::Span;
