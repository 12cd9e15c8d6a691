//! Evaluation: substituting variables, folding operators, and finishing records.
//!
//! Evaluation is by rewriting. The parser folds what it can and leaves the rest as nodes. Each time
//! variables get values (template arguments, a loop's variable, and last a def's own fields) the
//! nodes are rebuilt with those values and folded again. The order of these steps is observable,
//! through the numbers of anonymous records and through `let`, so it is that of LLVM's TableGen.

mod dags;
mod entries;
mod fold;
mod records;
mod resolve;
mod trace;

use hashbrown::HashMap;
use source::Span;

pub(crate) use self::entries::{Entry, Loop};
pub(crate) use self::resolve::{Bindings, Context};
pub(crate) use self::trace::{Link, Origin, Step, brief};
use crate::record::RecordId;
use crate::store::Store;
use crate::types::TypeId;
use crate::value::ValueId;
use crate::{Message, Result};

/// How deeply expressions, statements and class instances may nest.
const MAX_DEPTH: usize = 4000;
/// The most items in one list, bits in one value, or bytes in one string.
pub(crate) const MAX_LENGTH: usize = 1 << 24;
/// The most bytes of values in all, which also keeps every id within 32 bits.
const MAX_STORE: usize = 3 << 30;

/// An open `defset` and the defs that it has collected.
pub(crate) struct Defset {
    pub element: TypeId,
    pub defs: Vec<ValueId>,
}

#[derive(Default)]
pub(crate) struct Evaluator {
    pub store: Store,
    /// Where an error that has no better place is reported.
    pub at: Span,
    pub defsets: Vec<Defset>,
    /// What `dump` statements said.
    pub dumps: Vec<Message>,
    /// Failed assertions, after which evaluation goes on.
    pub failures: Vec<Message>,
    /// The def made for each `Class<…>` node.
    instances: HashMap<ValueId, ValueId>,
    /// Where each `Class<…>` node that is not a def yet was first written.
    instance_spans: HashMap<ValueId, Span>,
    /// The expansions under way.
    pub origin: Origin,
    /// `Class:NAME` for each class.
    implicit_names: HashMap<RecordId, ValueId>,
    patterns: HashMap<ValueId, regex_lite::Regex>,
    rebuilt: Vec<Option<resolve::Rebuilt>>,
    keys_issued: u64,
    /// The finished defs, oldest first.
    published: Vec<RecordId>,
    /// For each class of an `!instances`, how many of `published` were looked at, and which are of it.
    members: HashMap<TypeId, (usize, Vec<RecordId>)>,
    /// Where a field with about this name was last found. Related records have theirs in the same places.
    field_hints: Vec<u32>,
    anonymous_count: u32,
    depth: usize,
}

impl Evaluator {
    pub fn new(at: Span) -> Self {
        let (rebuilt, field_hints) = (vec![None; resolve::REBUILT_SLOTS], vec![0; records::HINT_SLOTS]);
        Self { at, store: Store::new(), rebuilt, field_hints, ..Self::default() }
    }

    #[cold]
    pub fn fail<T>(&self, text: impl Into<String>) -> Result<T> {
        Err(Message::boxed(self.at, text))
    }

    /// Counts one level of recursion; `leave` undoes it. An error ends evaluation, so needs no `leave`.
    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.fail("nesting is too deep; is there a recursion that never ends?");
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn check_length(&self, length: impl TryInto<usize>) -> Result<usize> {
        match length.try_into() {
            Ok(length) if length <= MAX_LENGTH => Ok(length),
            _ => self.fail(format!("the length of a value must be between 0 and {MAX_LENGTH}")),
        }
    }

    /// Passes `value` on if it and the store are within their bounds.
    #[inline]
    pub fn bounded(&self, value: ValueId) -> Result<ValueId> {
        if self.store.depth(value) > MAX_DEPTH {
            return self.fail("this value is nested too deeply");
        }
        self.check_size().map(|()| value)
    }

    #[inline]
    pub fn check_size(&self) -> Result<()> {
        if self.store.size() > MAX_STORE { self.fail("the records take too much memory") } else { Ok(()) }
    }

    /// The qualified name of the `NAME` argument of a class or multiclass.
    pub fn implicit_name(&mut self, owner: RecordId) -> ValueId {
        *self.implicit_names.entry(owner).or_insert_with(|| self.store.qualified(owner, ValueId::NAME))
    }
}
