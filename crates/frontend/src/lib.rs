//! Parses and checks C, OpenMP and OpenACC in one pass, and builds the typed tree.
//!
//! The parser is recursive descent over a vector of the preprocessor's tokens. A syntax error is reported and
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
use preprocess::{Dependency, Features, Input, Options};
use source::{Diagnostics, Interner, SourceMap};

/// The answers to `__has_builtin` and `__has_attribute`.
pub const FEATURES: Features =
    Features { has_builtin: builtin::is_builtin, has_attribute: decl::attribute::is_supported };

/// The stack that [`parse`] needs for the deepest nesting that it accepts.
pub const STACK_SIZE: usize = 1 << 30;

/// A translation unit. It means nothing if there were errors.
pub struct Translation {
    pub unit: ast::Unit,
    /// The names of its symbols.
    pub names: Interner,
    pub dependencies: Vec<Dependency>,
}

/// Preprocesses, parses and checks `input`.
pub fn parse(
    input: Input,
    options: &Options,
    map: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Translation {
    translate(parser::Parser::new(input, options, map, diagnostics))
}

/// Gives the same diagnostics as [`parse`], in less memory: a function's code is dropped once it is checked.
pub fn check(
    input: Input,
    options: &Options,
    map: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Vec<Dependency> {
    let mut parser = parser::Parser::new(input, options, map, diagnostics);
    parser.keeps_code = parser.has_directives();
    translate(parser).dependencies
}

fn translate(mut parser: parser::Parser) -> Translation {
    parser.translation_unit();
    parser.parallelize();
    parser.finish_device_code();
    Translation {
        unit: parser.unit,
        names: parser.spellings.names,
        dependencies: parser.stream.dependencies(),
    }
}
