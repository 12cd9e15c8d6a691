//! An evaluator for LLVM 22's TableGen language. It knows nothing of C or of any one back end.
//!
//! [`evaluate`] turns a file into [`Records`], which a back end reads through [`Record::get`]:
//!
//! ```
//! use pragmacc_tablegen::{Options, evaluate};
//!
//! let text = "class Reg<int n> { int Mask = !shl(1, n); } foreach i = 0...3 in def R#i : Reg<i>;";
//! let (mut map, mut diagnostics) = (source::SourceMap::new(), source::Diagnostics::new());
//! let file = map.add_file("regs.td", text.as_bytes());
//! let records = evaluate(&mut map, file, &Options::default(), &mut diagnostics).unwrap();
//! let masks: Vec<i64> = records.derived_from("Reg").iter().map(|reg| reg.get("Mask").unwrap()).collect();
//! assert_eq!(masks, [1, 2, 4, 8]);
//! ```

mod api;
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
use crate::eval::Evaluator;

/// Room for the deepest nesting that the evaluator allows, in an unoptimised build too.
const STACK_BYTES: usize = 256 << 20;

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
}

impl Message {
    #[cold]
    fn boxed(span: Span, text: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, text: text.into() })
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
    diagnostics.extend(eval.failures.into_iter().map(|error| Diagnostic::error(error.span, error.text)));
    succeeded.then_some(Records(eval.store))
}
