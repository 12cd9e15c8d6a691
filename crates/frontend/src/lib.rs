//! Parses and checks C, OpenMP and OpenACC in one pass, and builds the typed tree.
//!
//! The parser is recursive descent over the preprocessor's token vector. A syntax error is reported and
//! returned as `Err`, up to the enclosing block item or declaration, which skips to its end. Any other
//! error is reported and gives an expression or type that fits everywhere, so nothing cascades. This
//! crate knows nothing of the IR or of LLVM.

mod builtin;
mod constant;
mod decl;
mod directive;
mod expr;
mod keyword;
mod lint;
mod parser;
mod pragma;
mod recover;
mod scope;
mod stmt;
mod types;

pub use directive::explain;
use preprocess::{Features, Options, Tokens};
use source::{Diagnostics, Interner, SourceMap};

/// The answers to `__has_builtin` and `__has_attribute`.
pub const FEATURES: Features =
    Features { has_builtin: builtin::is_builtin, has_attribute: decl::attribute::is_supported };

/// The stack that [`parse`] needs for the deepest nesting that it accepts.
pub const STACK_SIZE: usize = 1 << 30;

/// Returns the unit and the names of its symbols. The unit means nothing if `diagnostics` has errors.
pub fn parse(
    tokens: Tokens,
    options: &Options,
    map: &SourceMap,
    diagnostics: &mut Diagnostics,
) -> (ast::Unit, Interner) {
    let is_complete = tokens.is_complete;
    let mut parser = parser::Parser::new(tokens, options, map, diagnostics);
    if is_complete {
        parser.translation_unit();
        parser.parallelize();
        parser.finish_device_code();
    }
    (parser.unit, parser.spellings.names)
}
