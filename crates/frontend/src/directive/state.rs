//! What OpenMP's directives leave for later ones.

use ast::directive::Item;
use ast::{FunctionId, LabelId, StmtId};
use hashbrown::HashMap;
use source::Symbol;

use super::cancellation::Point;
use super::doacross::Crossing;
use super::nest::Setting;
use super::operators::Operator;
use super::selectors::Selector;
use super::variants::{Variant, VariantCall};
use super::vector_variants::VectorVariant;
use crate::parser::Parser;

/// A directive that the construct around it has to deal with.
pub(super) enum Inner {
    /// `ordered simd`
    OrderedLanes,
    /// The place of a `scan init_complete`.
    InitComplete(StmtId),
    OrderedThreads,
    Crossings(StmtId, Vec<Crossing>),
    Scan {
        statement: StmtId,
        is_inclusive: bool,
        items: Vec<Item>,
    },
    Cancellation(Point),
    /// `task iteration`: it appends to the list of dependences in this variable.
    Iteration(ast::VariableId, StmtId),
}

#[derive(Default)]
pub(crate) struct OpenMp {
    /// Each with the index of its region.
    pub(super) inner: Vec<(usize, Inner)>,
    /// For the statement of a transformation, the loops that it generates.
    pub(super) generated: HashMap<StmtId, (Setting, StmtId)>,
    /// The statements by which generated loops set the counters of the old ones, each with its counter.
    pub(super) entries: HashMap<StmtId, ast::VariableId>,
    /// The labels that directives have added to the current function.
    pub(crate) labels: Vec<LabelId>,
    /// The declared reductions and inductions, by the function that their names are bound to.
    pub(super) operators: HashMap<FunctionId, Operator>,
    /// Where the directives start that apply to the next declaration.
    pub(super) waiting: Vec<usize>,
    /// By the name of the base function.
    pub(super) variants: HashMap<Symbol, Vec<Variant>>,
    /// The latest call of a function that has variants, which a `dispatch` resolves again.
    pub(super) last_call: Option<VariantCall>,
    /// The open ranges of `begin declare variant`, and of `begin assumes`, which has no selector.
    pub(super) ranges: Vec<(source::Span, Option<Selector>)>,
    pub(super) vector_variants: Vec<VectorVariant>,
    /// The clauses of `requires`, as they are written.
    pub(super) requirements: Vec<String>,
}

impl Parser<'_> {
    /// The region around that of the directive that is being built.
    pub(super) fn parent_region(&self) -> Option<usize> {
        self.regions.all[self.regions.current?].parent
    }

    pub(super) fn note_inner(&mut self, region: usize, inner: Inner) {
        self.openmp.inner.push((region, inner));
    }

    /// Removes the chosen directives that belong to `first_region` or one inside it.
    pub(super) fn take_inner(&mut self, first_region: usize, chosen: impl Fn(&Inner) -> bool) -> Vec<Inner> {
        let found =
            self.openmp.inner.extract_if(.., |(region, inner)| *region >= first_region && chosen(inner));
        found.map(|(_, inner)| inner).collect()
    }
}
