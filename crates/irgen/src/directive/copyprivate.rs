//! `copyprivate`. The values travel in a buffer, since on a GPU no thread can read another's variables.

use abi::Entry;
use ast::VariableId;
use ir::{BinaryOp, OpKind, Predicate, Type, Value};

use crate::function::Emitter;

/// Each variable with its offset in the buffer.
type Layout = [(VariableId, Value)];

impl Emitter<'_, '_> {
    pub(super) fn copy_from_chosen(&mut self, chosen: Value, variables: &[VariableId]) {
        let (mut size, mut layout) = (self.b.i64(0), Vec::new());
        for &variable in variables {
            layout.push((variable, size));
            let own = self.size_of(self.unit[variable].ty);
            size = self.b.binary(BinaryOp::Add, size, own);
        }
        let (careful, quick, after) = (self.b.block(), self.b.block(), self.b.block());
        let may_cancel = self.answer("omp_get_cancellation", &[], Type::I32);
        let may_cancel = self.b.compare_to(Predicate::Ne, may_cancel, 0);
        self.b.branch(may_cancel, careful, quick);
        self.b.start(careful);
        self.through_workspace(chosen, &layout, size);
        self.b.jump(after, &[]);
        self.b.start(quick);
        self.through_broadcast(chosen, &layout, size);
        self.b.start(after);
    }

    fn answer(&mut self, routine: &str, arguments: &[Value], ty: Type) -> Value {
        self.call_library(routine, arguments, Some(ty)).expect("it has a result")
    }

    fn transfer(&mut self, layout: &Layout, buffer: Value, is_sent: bool) {
        for &(variable, offset) in layout {
            let (own, part) = (self.variable(variable).pointer, self.b.element(buffer, offset, 1));
            let ((to, from), size) =
                (if is_sent { (part, own) } else { (own, part) }, self.size_of(self.unit[variable].ty));
            self.b.effect(OpKind::Copy { to, from, size, align: 1, volatile: false });
        }
    }

    fn through_broadcast(&mut self, chosen: Value, layout: &Layout, size: Value) {
        let (fill, join, null) =
            (self.b.block(), self.b.body.add_block(&[Type::PTR]), self.b.zero(Type::PTR));
        self.b.branch(chosen, fill, ir::Successor { block: join, arguments: vec![null] });
        self.b.start(fill);
        let buffer = self.b.value(OpKind::Allocate { size, per_lane: false }, Type::PTR);
        self.transfer(layout, buffer, true);
        self.b.jump(join, &[buffer]);
        let address = self.b.start_with_argument(join);
        let buffer = self.b.value(OpKind::Broadcast { address }, Type::PTR);
        self.transfer(layout, buffer, false);
        self.b.effect(OpKind::Barrier {});
        let after = self.b.when(chosen);
        self.b.effect(OpKind::Release { address: buffer });
        self.b.start(after);
    }

    /// In a cancelled region no barrier waits. The buffer must then outlive every reader, and may not be filled.
    fn through_workspace(&mut self, chosen: Value, layout: &Layout, size: Value) {
        let buffer = self.answer(Entry::WorkspaceEnter.symbol(), &[size], Type::PTR);
        let after = self.b.when(chosen);
        self.transfer(layout, buffer, true);
        self.b.start(after);
        self.b.effect(OpKind::Barrier {});
        let question = [self.b.i32(abi::cancel::PARALLEL), self.b.zero(Type::PTR), self.b.i32(0)];
        let is_cancelled = self.answer(Entry::Cancel.symbol(), &question, Type::I32);
        let is_filled = self.b.compare_to(Predicate::Eq, is_cancelled, 0);
        let after = self.b.when(is_filled);
        self.transfer(layout, buffer, false);
        self.b.start(after);
        self.call_library(Entry::WorkspaceLeave.symbol(), &[buffer], None);
    }
}
