//! OpenACC's restrictions that the tables cannot state.

use ast::directive::{Item, ReductionOp};
use ast::{ArrayLength, ExprKind, Node, StmtId, StmtKind, TypeKind, VariableId};
use directives::Clause::*;
use directives::{Leaf, Word};
use source::{Diagnostic, Span};

use crate::directive::clause::{Argument, ParsedClause};
use crate::directive::header::Header;
use crate::directive::items::element_type;
use crate::parser::Parser;

/// What the loops in a compute construct need to know of it and of each other.
#[derive(Default)]
pub(super) struct Enclosing {
    /// The construct's `num_gangs`, `num_workers` and `vector_length`, each with how many counts it has.
    sizes: [Option<(Span, usize)>; 3],
    /// Each with its region.
    reductions: Vec<(usize, VariableId, ReductionOp, Span)>,
}

impl Parser<'_> {
    /// Before the directive's regions are opened.
    pub(super) fn check_acc_directive(&mut self, header: &Header) {
        let is_compute = matches!(header.leaves[0], Leaf::AccParallel | Leaf::AccSerial | Leaf::AccKernels);
        let compute =
            if is_compute { Some(header.leaves[0]) } else { self.regions.acc_compute().map(|it| it.leaf) };
        if is_compute || compute.is_none() {
            let size =
                |kind| header.all().peek(&[kind]).next().map(|clause| (clause.span, clause.values().len()));
            self.regions.declarations.enclosing.sizes =
                [AccNumGangs, AccNumWorkers, AccVectorLength].map(size);
        }
        if header.directive.innermost() == Leaf::AccLoop {
            header
                .all()
                .peek(&[AccGang, AccWorker, AccVector])
                .for_each(|clause| self.check_level(clause, compute));
            if matches!(self.word_ahead(0), Some("while" | "do"))
                && header.all().peek(&[AccSeq]).next().is_some()
            {
                self.error(self.token.span, format!("expected a 'for' loop after '{}'", header.directive));
            }
        }
        for clause in header.all().peek(&[AccReduction]) {
            let is_across_gangs =
                header.leaves.len() == 1 && is_compute || header.all().peek(&[AccGang]).next().is_some();
            match self.regions.declarations.enclosing.sizes[0] {
                _ if !is_across_gangs => {}
                _ if compute.is_none() => {
                    self.error(
                        clause.span,
                        "a 'gang' loop outside a compute construct cannot have a 'reduction'",
                    );
                }
                Some((span, 2..)) => {
                    let error = Diagnostic::error(
                        clause.span,
                        "gangs of more than one dimension cannot have a 'reduction'",
                    );
                    self.report(error.label(span, ""));
                }
                _ => {}
            }
            self.check_nested_reduction(header, clause);
        }
    }

    fn check_level(&mut self, clause: &ParsedClause, compute: Option<Leaf>) {
        let sizes = if let Argument::Labelled(sizes) = &clause.argument { &sizes[..] } else { &[] };
        let labels: Vec<_> = sizes.iter().map(|(label, _)| label.unwrap_or(Word::Num)).collect();
        let has_count = !clause.values().is_empty() || labels.contains(&Word::Num);
        let index = [AccGang, AccWorker].iter().position(|&kind| kind == clause.kind).unwrap_or(2);
        let problem = match compute {
            _ if labels.iter().enumerate().any(|(at, label)| labels[..at].contains(label)) => {
                "has the same argument twice"
            }
            _ if sizes.iter().any(|&(label, size)| size.is_none() && label != Some(Word::Static)) => {
                "takes '*' only after 'static:'"
            }
            Some(Leaf::AccKernels | Leaf::AccSerial) if labels.contains(&Word::Dim) => {
                "takes 'dim' only inside 'parallel' or a routine"
            }
            Some(Leaf::AccKernels)
                if has_count && self.regions.declarations.enclosing.sizes[index].is_some() =>
            {
                "cannot have a count, because 'kernels' gives one"
            }
            // Many programs give a loop of `parallel` a vector length, which is only a wish.
            Some(Leaf::AccParallel) if clause.kind == AccVector => return,
            _ if has_count && compute != Some(Leaf::AccKernels) => "takes a count only inside 'kernels'",
            _ => return,
        };
        self.error(clause.span, format!("'{}' {problem}", clause.kind));
    }

    fn check_nested_reduction(&mut self, header: &Header, clause: &ParsedClause) {
        let (first, Some(op)) = (self.regions.all.len(), clause.operator) else { return };
        for item in clause.items() {
            let mut around =
                std::iter::successors(self.regions.current, |&region| self.regions.all[region].parent);
            let owner = around.find(|&region| self.regions.all[region].private.contains(&item.variable));
            let known = &mut self.regions.declarations.enclosing.reductions;
            let outer = known.iter().rev().find(|it| Some(it.0) == owner && it.1 == item.variable).copied();
            known.push((first + header.leaves.len() - 1, item.variable, op, item.span));
            if let Some((.., span)) = outer.filter(|outer| outer.2 != op) {
                let message = format!("'{}' must have the same operator in nested reductions", item.text);
                self.report(Diagnostic::error(item.span, message).label(span, "the outer one"));
            }
        }
    }

    /// Forgets the constructs that have ended.
    pub(super) fn leave_acc_constructs(&mut self) {
        let open = self.regions.all.len();
        self.regions.declarations.enclosing.reductions.retain(|reduction| reduction.0 < open);
    }

    /// Whether `depth` loops stand one in the other, with any code but other loops beside them.
    pub(in crate::directive) fn check_forced_nest(&mut self, mut statement: StmtId, depth: usize) -> bool {
        for found in 0..depth {
            let mut loops = Vec::new();
            self.unit.walk(Node::Stmt(statement), &mut |node| {
                let Node::Stmt(id) = node else { return false };
                let is_loop = matches!(self.unit[id].kind, StmtKind::Loop { .. } | StmtKind::Directive(_));
                loops.extend(is_loop.then_some(id));
                !is_loop
            });
            let (span, message) = match loops[..] {
                [only] if let StmtKind::Loop { step: Some(_), body, .. } = self.unit[only].kind => {
                    statement = body;
                    continue;
                }
                [] => (
                    self.unit[statement].span,
                    format!("'collapse' needs {depth} nested loops, and there are {found}"),
                ),
                [.., last] => (
                    self.unit[last].span,
                    "the code between collapsed loops can hold no other loop or directive".into(),
                ),
            };
            self.error(span, message);
            return false;
        }
        true
    }

    /// Why a reduction cannot apply to each member of a struct.
    pub(in crate::directive) fn member_problem(
        &self,
        ty: ast::Type,
        op: ReductionOp,
    ) -> Option<&'static str> {
        use ReductionOp::*;
        let element = self.unit.types.innermost_element(ty);
        match self.unit.types.record(element) {
            Some(record) if record.is_union => Some("the members of a union overlap"),
            Some(record) if record.fields.iter().any(|field| field.bits.is_some()) => {
                Some("it has a bit-field")
            }
            Some(record) => record.fields.iter().find_map(|field| self.member_problem(field.ty, op)),
            None if !self.is_complete(ty) || !self.is_arithmetic(element) => {
                Some("it has a member that is not arithmetic")
            }
            None if element.is(ast::Qualifiers::CONST) => Some("it has a member that is const"),
            None if matches!(op, BitAnd | BitOr | BitXor) && !self.is_integer(element) => {
                Some("the operator needs integer members")
            }
            None if matches!(op, Min | Max) && self.is_complex(element) => {
                Some("complex numbers have no order")
            }
            None => None,
        }
    }

    /// What OpenMP allows in an item and OpenACC does not.
    pub(in crate::directive) fn acc_item_problem(
        &self,
        clause: &ParsedClause,
        item: &Item,
    ) -> Option<&'static str> {
        let start = item.section.first().and_then(|range| self.fold_integer(range.start));
        let is_past_end = matches!(self.kind(self.unit[item.base].ty), TypeKind::Array(_, ArrayLength::Fixed(length @ 1..))
            if start.is_some_and(|start| start >= length.into()));
        let is_computed =
            matches!(self.unit[item.base].kind, ExprKind::Deref(_)) && item.text.starts_with(['*', '(']);
        Some(match () {
            () if is_computed => "it is no variable, member, element or subarray",
            () if start.is_some_and(|start| start < 0) => "a subarray cannot start before its array",
            () if is_past_end => "the subarray starts past the end of its array",
            () if self.is_void(element_type(&self.unit, item)) => "its elements have no size",
            () if matches!(clause.kind, AccAttach | AccDetach) && item.text.contains(':') => {
                "it is not a pointer"
            }
            () => return None,
        })
    }
}
