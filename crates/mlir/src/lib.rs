//! Reads a module of MLIR 22's `llvm` and `omp` dialects into the IR. `docs/mlir.md` lists the subset.
//!
//! There is no tree: each op is built as it is read. The tokens can be read in any order, so symbols are
//! declared before any body is built, and a declaration's region is read again where it is used.
//! The reader checks what only MLIR's text says. The IR's verifier checks the rest, so the caller must run it.

mod arithmetic;
mod clauses;
mod memory;
mod openmp;
mod region;
mod symbols;
mod tokens;
mod types;

use hashbrown::HashMap;
use source::{Diagnostic, FileId, SourceMap, Span};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(span, message).into())
}

/// An MLIR value. An aggregate is its scalars, in order.
#[derive(Clone)]
struct Operand {
    ty: types::Type,
    scalars: Vec<ir::Value>,
}

struct Reader<'s> {
    tokens: Vec<tokens::Token<'s>>,
    at: usize,
    depth: usize,
    module: ir::Module,
    declarations: HashMap<&'s str, symbols::Declaration>,
    b: ir::Builder,
    values: HashMap<&'s str, Operand>,
    /// The names in `values`, in order of definition.
    defined: Vec<&'s str>,
    region: region::Region<'s>,
}

/// Stops at the first error.
pub fn read(sources: &SourceMap, file: FileId) -> Result<ir::Module> {
    let mut reader = Reader {
        tokens: tokens::split(sources, file)?,
        at: 0,
        depth: 0,
        module: ir::Module::default(),
        declarations: HashMap::new(),
        b: ir::Builder::new(&[], Span::NONE),
        values: HashMap::new(),
        defined: Vec::new(),
        region: region::Region::default(),
    };
    reader.module()?;
    Ok(reader.module)
}

impl Reader<'_> {
    /// An error at the op that is being read.
    fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        error(self.b.span, message)
    }

    fn require(&self, condition: bool, message: &str) -> Result<()> {
        if condition { Ok(()) } else { self.refuse(message) }
    }

    /// Bounds the recursion of the reader and of every later pass.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.require(self.depth < 256, "this is nested more than 256 deep")?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn scalar(&self, value: ir::Value) -> Operand {
        Operand { ty: types::Type::Scalar(self.b.ty(value)), scalars: vec![value] }
    }
}
