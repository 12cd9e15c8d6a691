//! Floating `min` and `max` reductions that are written with a comparison.
//!
//! A comparison makes each step depend on the order of the operands, so it cannot be vectorised. The
//! `reduction` clause says that order does not matter, so the step becomes the operation itself. As with
//! `if (x > most) most = x`, a NaN is passed over.

use ast::directive::ReductionOp;
use ast::shapes::{loaded_place, named_variable, same, statements, unconverted, unpromoted};
use ast::{CompareOp, ExprId, ExprKind, Node, Qualifiers, StmtId, StmtKind};
use ir::{Intrinsic, Value};

use crate::function::{Binding, Emitter, Rvalue};
use crate::types::Class;

impl Emitter<'_, '_> {
    /// Emits `if (condition) partial = x;` as one operation, if it is one.
    pub fn extremum_update(&mut self, condition: ExprId, then: StmtId) -> Option<()> {
        let unit = self.unit;
        let ExprKind::Compare(_, left, right) = unit[condition].kind else { return None };
        let [only] = (self.directives.depth > 0).then(|| statements(unit, then))?[..] else { return None };
        let StmtKind::Expr(assignment) = unit[only].kind else { return None };
        let ExprKind::Assign { target, value } = unit[assignment].kind else { return None };
        let is_target = |side| loaded_place(unit, side).is_some_and(|place| same(unit, place, target));
        let (kept, chosen) = [(left, right), (right, left)].into_iter().find(|&(side, _)| is_target(side))?;
        // The assignment may convert the value that was compared, but only once.
        let is_chosen = |value| same(unit, unpromoted(unit, value), unpromoted(unit, chosen));
        let is_converted = matches!(unit[value].kind, ExprKind::Cast(inner) if is_chosen(inner));
        let result = (is_chosen(value) || is_converted).then(|| self.extremum(condition, chosen, kept))??;
        let (result, place) =
            (self.cast(Rvalue::Scalar(result), self.ty(kept), self.ty(target)), self.place(target));
        self.store(result, place, self.ty(target));
        Some(())
    }

    /// Emits `condition ? then : otherwise` as one operation, if it is one.
    pub fn extremum(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Option<Value> {
        let unit = self.unit;
        let ExprKind::Compare(test, left, right) = unit[condition].kind else { return None };
        let op = [left, right].into_iter().find_map(|side| self.partial_operator(side))?;
        let picks_left = same(unit, then, left) && same(unit, otherwise, right);
        let picks_right = same(unit, then, right) && same(unit, otherwise, left);
        let picks_larger = match test {
            CompareOp::Greater | CompareOp::GreaterEqual => picks_left,
            CompareOp::Less | CompareOp::LessEqual => picks_right,
            CompareOp::Equal | CompareOp::NotEqual => return None,
        };
        let intrinsic = match (op, picks_larger) {
            (ReductionOp::Max, true) => Intrinsic::MaxNumber,
            (ReductionOp::Min, false) => Intrinsic::MinNumber,
            _ => return None,
        };
        let is_real = matches!(self.generator.class(self.ty(left)), Class::Scalar(number) if matches!(number.ty, ir::Type::F32 | ir::Type::F64));
        (is_real && (picks_left || picks_right) && self.is_repeatable(condition)).then(|| {
            let operands = [self.scalar(left), self.scalar(right)];
            self.b.apply(intrinsic, &operands)
        })
    }

    /// The operator, if this is the value of a reduction's floating private copy, at most promoted.
    fn partial_operator(&self, value: ExprId) -> Option<ReductionOp> {
        let unit = self.unit;
        let place =
            loaded_place(unit, value).filter(|_| unpromoted(unit, value) == unconverted(unit, value))?;
        unit.types.float(self.ty(place))?;
        let Binding::Memory(address) = self.bindings.get(&named_variable(unit, place)?)? else { return None };
        self.directives.partials.get(&address.pointer).copied()
    }

    /// Whether evaluating an expression once does what evaluating it twice would.
    fn is_repeatable(&self, expr: ExprId) -> bool {
        let mut repeatable = true;
        self.unit.walk(Node::Expr(expr), &mut |node| {
            let Node::Expr(id) = node else { return false };
            repeatable &= match self.unit[id].kind {
                ExprKind::Load(place) => {
                    !self.ty(place).is(Qualifiers::VOLATILE) && !self.ty(place).is(Qualifiers::ATOMIC)
                }
                ExprKind::Call { callee, .. } => {
                    self.named_function(callee).is_some_and(|each| self.generator.is_repeatable(each))
                }
                ExprKind::Assign { .. }
                | ExprKind::Update { .. }
                | ExprKind::Builtin { .. }
                | ExprKind::Statements { .. } => false,
                _ => true,
            };
            repeatable
        });
        repeatable
    }
}
