//! Telling the profiler where the constructs inside a region start and end.
//!
//! Each mark is a test of the context and a cold call. A source line gets marks once, for its outermost
//! construct, so `parallel for` and the barrier at the end of a loop have none of their own.

use std::mem::offset_of;

use abi::{Entry, Timed};
use hashbrown::HashMap;
use ir::{Block, OpId, OpKind, Predicate, Region, Type, Value};
use source::Span;

use super::Cpu;
use crate::rewrite::Lowering;

/// Of one source function.
#[derive(Default)]
pub struct Marks {
    /// The op that stands for each line.
    lines: HashMap<u32, OpId>,
    /// The block that follows each `single` or `masked` region, and its directive.
    ends: HashMap<Block, Span>,
}

impl Cpu<'_, '_> {
    /// Lowers an op with `lower`, between its marks if it has any.
    pub(super) fn with_marks(&mut self, op: OpId, kind: OpKind, lower: fn(&mut Self, OpId, OpKind)) {
        let (source, span) = (&self.source().ops[op].kind, self.source().ops[op].span);
        if let OpKind::Jump { to, .. } = source
            && let Some(&directive) = self.marks.ends.get(&to.block)
        {
            self.mark(None, directive, None);
        }
        let construct = self.construct(source).filter(|_| self.frame.group.is_none());
        let is_first = (construct.is_some() || matches!(source, OpKind::Launch { .. })) && {
            let line = self.shared.constants.sources.position(span).map_or(0, |at| at.line);
            *self.marks.lines.entry(line).or_insert(op) == op
        };
        let Some(construct) = construct.filter(|_| is_first) else { return lower(self, op, kind) };
        if let (OpKind::Branch { otherwise, .. }, &OpKind::Branch { condition, .. }) = (source, &kind) {
            self.marks.ends.insert(otherwise.block, span);
            self.mark(Some(construct), span, Some(condition));
            return lower(self, op, kind);
        }
        self.mark(Some(construct), span, None);
        lower(self, op, kind);
        self.mark(None, span, None);
    }

    /// `single` and `masked` are branches on which thread is chosen.
    fn construct(&self, kind: &OpKind) -> Option<Timed> {
        let origin = |value: Value| self.source().defining_op(value);
        Some(match kind {
            OpKind::Loop { nest, body } if nest.levels.thread || nest.levels.team => {
                if self.picks_a_section(*body) { Timed::Sections } else { Timed::Loop }
            }
            OpKind::Branch { condition, .. } => match *origin(*condition)? {
                OpKind::Single {} => Timed::Single,
                OpKind::Compare { left, .. } if matches!(origin(left)?, OpKind::ThreadNumber {}) => {
                    Timed::Masked
                }
                _ => return None,
            },
            // The other locks are those of wide atomic accesses.
            OpKind::Critical { name, .. } if !name.starts_with('.') => Timed::Critical,
            OpKind::Ordered { .. } => Timed::Ordered,
            OpKind::Barrier {} => Timed::Barrier,
            OpKind::Taskgroup { .. } => Timed::Taskgroup,
            _ => return None,
        })
    }

    fn picks_a_section(&self, body: Region) -> bool {
        let source = self.source();
        source.ops_in(body).next().is_some_and(
            |(_, op)| matches!(op.kind, OpKind::Switch { value, .. } if source.arguments(body).contains(&value)),
        )
    }

    /// The start of a construct, or the end if there is none.
    fn mark(&mut self, construct: Option<Timed>, directive: Span, condition: Option<Value>) {
        let context = self.context();
        let flag = self.load_field(Type::I32, context, offset_of!(abi::Context, is_profiled));
        let site = self.shared.constants.site(self.module, directive);
        let b = self.b();
        let is_on = b.compare_to(Predicate::Ne, flag, 0);
        let is_due = condition.map_or(is_on, |condition| b.binary(ir::BinaryOp::And, is_on, condition));
        let (after, site) = (b.when(is_due), b.address_of(site));
        match construct.map(|construct| b.i32(construct as u32)) {
            Some(construct) => self.call(Entry::ProfileEnter, &[site, construct]),
            None => self.call(Entry::ProfileLeave, &[site]),
        };
        self.b().start(after);
    }
}
