//! From the typed tree to the IR.
//!
//! Directives become region ops, and private copies become plain slots and copies around them. This
//! crate knows neither the runtime nor the calling convention: aggregates are passed by address, with a
//! description of their layout.

mod alias;
mod arithmetic;
mod asm;
mod atomic;
mod builtin;
mod call;
mod complex;
mod convert;
mod debug;
mod directive;
mod expr;
mod function;
mod local;
mod math;
mod place;
mod stmt;
mod symbols;
mod types;

use source::{Diagnostic, Interner};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to record what only an optimiser uses.
    pub optimize: bool,
    pub strict_aliasing: bool,
    /// `-fwrapv`
    pub wrap: bool,
    pub fast_math: bool,
    /// `-fmath-errno`
    pub math_errno: bool,
    /// Whether multiplications and additions may fuse.
    pub contract: bool,
    /// Whether those of `_Float16` may, too: only if the user asks.
    pub contract_half: bool,
    /// False for `-fexcess-precision=16`.
    pub excess_precision: bool,
    /// False for `-fno-builtin`: library functions are not assumed to be the standard ones.
    pub builtins: bool,
    /// Whether to describe types and variables for a debugger.
    pub debug: bool,
    /// `-ftrivial-auto-var-init`: the byte that fills variables without an initialiser.
    pub initial_byte: Option<u8>,
    /// `-fexceptions`
    pub exceptions: bool,
    /// `-fcommon`
    pub common: bool,
    /// Of definitions that state none.
    pub visibility: ast::Visibility,
}

impl Options {
    fn restricted(mut self, strictness: ast::Strictness) -> Options {
        self.wrap |= strictness.wraps;
        self.strict_aliasing &= !strictness.aliases_freely;
        self.contract &= !strictness.never_fuses;
        self.contract_half &= !strictness.never_fuses;
        // Fast operations may fuse.
        self.fast_math &= !strictness.no_fast_math && !strictness.never_fuses;
        self
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            optimize: false,
            strict_aliasing: true,
            wrap: false,
            fast_math: false,
            math_errno: true,
            contract: true,
            contract_half: false,
            excess_precision: true,
            builtins: true,
            debug: false,
            initial_byte: None,
            exceptions: false,
            common: false,
            visibility: ast::Visibility::Default,
        }
    }
}

/// Translates a unit that has no errors.
pub fn generate(
    unit: &ast::Unit,
    names: &Interner,
    options: &Options,
) -> Result<ir::Module, Vec<Diagnostic>> {
    let mut generator = symbols::Generator::new(unit, names, options);
    generator.define_all();
    generator.finish_description();
    if generator.errors.is_empty() { Ok(generator.module) } else { Err(generator.errors) }
}
