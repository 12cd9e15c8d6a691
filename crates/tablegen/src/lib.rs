//! An evaluator for LLVM 22's TableGen language, with its general back ends. It knows nothing of C,
//! and needs no LLVM.
//!
//! A [`Description`] is an evaluated file. A back end reads its fields with [`Record::get`], as any
//! type that is [`FromValue`]:
//!
//! ```
//! use pragmacc_tablegen::{Description, Error, Options};
//!
//! let text = "class Reg<int n> { int Mask = !shl(1, n); } foreach i = 0...3 in def R#i : Reg<i>;";
//! let registers = Description::parse("regs.td", text, &Options::default())?;
//! let mut code = String::new();
//! for register in registers.derived_from("Reg") {
//!     code += &format!("const {}: u8 = {};\n", register.name(), register.get::<u8>("Mask")?);
//! }
//! assert!(code.ends_with("const R3: u8 = 8;\n"));
//! # Ok::<(), Error>(())
//! ```
//!
//! In a `build.rs`, [`Description::load`] reads a file, [`Records::includes`] names the other files to
//! watch, and [`Description::render`] fills in a Jinja template. [`evaluate`] is for a caller that keeps
//! its own source map and diagnostics.

#![warn(missing_docs)]

mod api;
mod backends;
mod description;
mod eval;
mod lexer;
mod parse;
mod print;
mod record;
mod store;
mod types;
mod value;

use std::path::PathBuf;

use source::{Diagnostic, Diagnostics, FileId, SourceMap, Span};

pub use crate::api::{Dag, FromValue, Record, Records, Value};
pub use crate::description::{Description, Error};
use crate::eval::Evaluator;

/// Room for the deepest nesting that the evaluator allows, in an unoptimised build too.
const STACK_BYTES: usize = 256 << 20;

/// How many links are shown at each end of a long chain, such as that of an endless recursion.
const CHAIN_ENDS: usize = 8;

/// What `-I` and `-D` say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where `include` looks after the current folder.
    pub include_dirs: Vec<PathBuf>,
    /// The macros that `#ifdef` finds defined from the start.
    pub defines: Vec<String>,
}

struct Message {
    span: Span,
    text: String,
    /// What led here, innermost first.
    chain: Vec<(Option<Span>, String)>,
}

impl Message {
    #[cold]
    fn boxed(span: Span, text: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, text: text.into(), chain: Vec::new() })
    }

    fn into_error(mut self, map: &SourceMap) -> Diagnostic {
        if self.chain.len() > 2 * CHAIN_ENDS + 1 {
            let middle = CHAIN_ENDS..self.chain.len() - CHAIN_ENDS;
            self.chain.splice(middle.clone(), [(None, format!("… {} more", middle.len()))]);
        }
        self.chain.into_iter().fold(Diagnostic::error(self.span, self.text), |error, (span, text)| match span
            .and_then(|span| map.position(span))
        {
            Some(place) => error.note(format!("{text}, at {place}")),
            None => error.note(text),
        })
    }
}

type Result<T> = std::result::Result<T, Box<Message>>;

/// Evaluates `file`. What `dump` says and any errors go to `diagnostics`; after an error there are
/// no records.
pub fn evaluate(
    map: &mut SourceMap,
    file: FileId,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Records> {
    let start = map.span(file, 0..0);
    let mut eval = Evaluator::new(start);
    let run = || {
        lexer::tokenize(map, file, options, &mut eval.store)
            .and_then(|tokens| parse::parse(&mut eval, tokens))
    };
    let result = std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => Err(Message::boxed(start, format!("cannot start the evaluator: {error}"))),
        }
    });
    eval.failures.extend(result.err().map(|error| *error));
    let succeeded = eval.failures.is_empty();
    diagnostics.extend(eval.dumps.into_iter().map(|dump| Diagnostic::remark(dump.span, dump.text)));
    diagnostics.extend(eval.failures.into_iter().map(|error| error.into_error(map)));
    succeeded.then(|| Records(eval.store.into()))
}
