//! Square roots in parallel loops.
//!
//! `sqrt` sets `errno` for a negative operand, and that call would keep a loop scalar. Where nothing in the loop
//! could see `errno`, the loop only notes such an operand, and one call after it has the effect of them all.

use ast::directive::Construct;
use ast::{ExprKind, Node, StmtId, StmtKind};
use ir::{BinaryOp, Predicate, Type, Value};

use crate::function::Emitter;

impl Emitter<'_, '_> {
    /// `emit` builds the loop that has this body.
    pub(super) fn with_late_errno<T>(&mut self, body: StmtId, emit: impl FnOnce(&mut Self) -> T) -> T {
        let options = self.generator.options;
        let matters = options.optimize && options.math_errno && !self.directives.offloaded;
        if !matters || self.directives.negative_root.is_some() || !self.calls_only_roots(body) {
            return emit(self);
        }
        let no = self.b.bool(false);
        let noted = self.b.spill(no);
        self.directives.negative_root = Some(noted);
        let result = emit(self);
        self.directives.negative_root = None;
        let was_negative = self.b.load_aligned(Type::I1, noted);
        let (after, operand) =
            (self.b.when(was_negative), self.b.constant(Type::F64, (-1f64).to_bits().into()));
        self.call_library("sqrt", &[operand], Some(Type::F64));
        self.b.start(after);
        result
    }

    pub fn note_root(&mut self, operand: Value) {
        let Some(noted) = self.directives.negative_root else { return };
        let (zero, before) = (self.b.zero(self.b.ty(operand)), self.b.load_aligned(Type::I1, noted));
        let is_negative = self.b.compare(Predicate::FLt, operand, zero);
        let either = self.b.binary(BinaryOp::Or, before, is_negative);
        self.b.store_aligned(either, noted);
    }

    /// Whether the code takes a square root, makes no other call, and stays on its thread and in its loop.
    fn calls_only_roots(&self, body: StmtId) -> bool {
        let (mut has_root, mut is_plain) = (false, true);
        self.unit.walk(Node::Stmt(body), &mut |node| {
            is_plain &= match node {
                Node::Expr(id) if let ExprKind::Call { callee, .. } = self.unit[id].kind => {
                    let name =
                        self.named_function(callee).and_then(|function| self.generator.math_name(function));
                    has_root |= name == Some("sqrt");
                    name.is_some_and(crate::math::has_instruction)
                }
                Node::Expr(_) => true,
                Node::Stmt(id) => match &self.unit[id].kind {
                    StmtKind::Directive(construct) => {
                        matches!(**construct, Construct::Loop(_) | Construct::Lanes { .. })
                    }
                    kind => !matches!(kind, StmtKind::Goto(_) | StmtKind::Asm(_)),
                },
            };
            is_plain
        });
        has_root && is_plain
    }
}
