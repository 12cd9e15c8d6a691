//! The statement forms of `atomic`, which both languages share.

use ast::directive::{Atomic, MemoryOrder};
use ast::{ExprId, ExprKind, StmtId, StmtKind};
use directives::Clause::*;

use super::clause::Clauses;
use super::header::Header;
use crate::parser::Parser;
use ast::shapes::{loaded_place, same, statements, unconverted, unpromoted};

/// The access and the capture of an [`Atomic`].
type Form = Option<(ExprId, Option<ExprId>)>;

impl Parser<'_> {
    pub(super) fn memory_order(&mut self, clauses: Clauses) -> Option<MemoryOrder> {
        let orders = [
            (OmpRelaxed, MemoryOrder::Relaxed),
            (OmpAcquire, MemoryOrder::Acquire),
            (OmpRelease, MemoryOrder::Release),
            (OmpAcqRel, MemoryOrder::AcquireRelease),
            (OmpSeqCst, MemoryOrder::SequentiallyConsistent),
        ];
        orders.into_iter().find(|&(kind, _)| self.flag(clauses, kind)).map(|(_, order)| order)
    }

    /// From a clause, or else from `requires`.
    pub(super) fn atomic_order(&mut self, clauses: Clauses) -> MemoryOrder {
        let default = self
            .regions
            .declarations
            .atomic_order
            .filter(|_| clauses.leaves == [directives::Leaf::OmpAtomic]);
        self.memory_order(clauses).or(default).unwrap_or(MemoryOrder::Relaxed)
    }

    pub(super) fn atomic(&mut self, header: &Header, body: StmtId) -> Option<Atomic> {
        let clauses = header.all();
        if let Some(clause) = clauses.peek(&[OmpFail, OmpWeak]).next() {
            return self.refuse(clause.span, format!("'{}' needs 'compare'", clause.kind));
        }
        clauses.allow(&[OmpHint, OmpMemscope, OmpUpdate, AccAtomicUpdate]);
        let [reads, writes, captures] = [(OmpRead, AccRead), (OmpWrite, AccWrite), (OmpCapture, AccCapture)]
            .map(|(omp, acc)| self.flag(clauses, omp) || self.flag(clauses, acc));
        let expression = |statement: StmtId| match self.unit[statement].kind {
            StmtKind::Expr(expr) => Some(unconverted(&self.unit, expr)),
            _ => None,
        };
        let expressions: Option<Vec<_>> = statements(&self.unit, body).into_iter().map(expression).collect();
        let form = match *expressions.unwrap_or_default() {
            [only] if reads => self.read_of(only).map(|(load, _)| (load, Some(only))),
            [only] if writes => {
                matches!(self.unit[only].kind, ExprKind::Assign { .. }).then_some((only, None))
            }
            [only] if captures => self.captured_update(only),
            [first, second] if captures => self.captured_pair(first, second),
            [only] => self.as_update(only).map(|update| (update, None)),
            _ => None,
        };
        let span = self.unit[body].span;
        if self.has_invalid_part(body) {
            return None;
        }
        let Some((access, capture)) = form else {
            let forms = match (reads, writes, captures) {
                (true, ..) => "'v = x'",
                (_, true, _) => "'x = expr'",
                (.., true) => "'v = x op= expr', 'v = x++', or a block that reads and updates 'x'",
                _ => "'x++', 'x op= expr', 'x = x op expr' or 'x = expr op x'",
            };
            return self.refuse(span, format!("the statement of this 'atomic' must be like {forms}"));
        };
        if !self.is_scalar(self.unit[access].ty) {
            return self.refuse(span, "'atomic' needs a scalar");
        }
        let order = match self.atomic_order(clauses) {
            MemoryOrder::Release if reads => MemoryOrder::Relaxed,
            MemoryOrder::Acquire if writes => MemoryOrder::Relaxed,
            MemoryOrder::AcquireRelease if reads => MemoryOrder::Acquire,
            MemoryOrder::AcquireRelease if writes => MemoryOrder::Release,
            order => order,
        };
        Some(Atomic { access, capture, order })
    }

    /// The load of `x`, and `x`, in `v = x`.
    fn read_of(&self, assignment: ExprId) -> Option<(ExprId, ExprId)> {
        let ExprKind::Assign { value, .. } = self.unit[assignment].kind else { return None };
        Some((unconverted(&self.unit, value), loaded_place(&self.unit, value)?))
    }

    fn with_kind(&mut self, expr: ExprId, kind: ExprKind) -> ExprId {
        self.add(kind, self.unit[expr].ty, self.unit[expr].span)
    }

    /// The conversions of `expr` around `core`, in place of what they convert now.
    fn with_core(&mut self, expr: ExprId, core: ExprId) -> ExprId {
        let kind = match self.unit[expr].kind {
            ExprKind::Convert(inner) => ExprKind::Convert(self.with_core(inner, core)),
            ExprKind::Cast(inner) => ExprKind::Cast(self.with_core(inner, core)),
            _ => return core,
        };
        self.with_kind(expr, kind)
    }

    /// `v = …` with `access` as the value.
    fn capturing(&mut self, assignment: ExprId, access: ExprId) -> Form {
        let ExprKind::Assign { target, value } = self.unit[assignment].kind else { return None };
        let value = self.with_core(value, access);
        Some((access, Some(self.with_kind(assignment, ExprKind::Assign { target, value }))))
    }

    /// `x++`, `x op= e`, `x = x op e` or `x = e op x` as an `Update`.
    fn as_update(&mut self, expr: ExprId) -> Option<ExprId> {
        let (target, value) = match self.unit[expr].kind {
            ExprKind::Update { .. } => return Some(expr),
            ExprKind::Assign { target, value } => (target, value),
            _ => return None,
        };
        let mut value = value;
        if let Some(regrouped) = self.regrouped(target, unconverted(&self.unit, value)) {
            value = self.coerce(regrouped, self.unit[value].ty);
        }
        let operation = unconverted(&self.unit, value);
        let (ExprKind::Binary(_, left, right) | ExprKind::PointerAdd { pointer: left, index: right, .. }) =
            self.unit[operation].kind
        else {
            return None;
        };
        let is_target =
            |side| loaded_place(&self.unit, side).is_some_and(|place| same(&self.unit, place, target));
        let (own, operand) = [(left, right), (right, left)].into_iter().find(|&(own, _)| is_target(own))?;
        let old = self.with_kind(unconverted(&self.unit, own), ExprKind::Old);
        let (old, other) = (self.with_core(own, old), self.with_kind(operand, ExprKind::Operand));
        let (left, right) = if own == left { (old, other) } else { (other, old) };
        let kind = match self.unit[operation].kind {
            ExprKind::Binary(op, ..) => ExprKind::Binary(op, left, right),
            ExprKind::PointerAdd { subtract, .. } => {
                ExprKind::PointerAdd { pointer: left, index: right, subtract }
            }
            _ => return None,
        };
        let operation = self.with_kind(operation, kind);
        let value = self.with_core(value, operation);
        Some(self.with_kind(expr, ExprKind::Update { target, operand, value, yields_old: false }))
    }

    /// `x + a - b` as `x + (a - b)`, and likewise a chain of one other associative operator.
    fn regrouped(&mut self, target: ExprId, chain: ExprId) -> Option<ExprId> {
        use ast::BinaryOp::*;
        let (mut first, mut rest) = (chain, Vec::new());
        while let ExprKind::Binary(op, left, right) = self.unit[first].kind {
            rest.push((op, right));
            first = unpromoted(&self.unit, left);
        }
        let ((op, operand), (ty, span)) = (rest.pop()?, (self.unit[chain].ty, self.unit[chain].span));
        let fits = |&(other, _): &(_, _)| match op {
            Add | Subtract => matches!(other, Add | Subtract),
            _ => other == op && matches!(op, Multiply | And | Or | Xor),
        };
        let is_target =
            matches!(self.unit[first].kind, ExprKind::Load(place) if same(&self.unit, place, target));
        if rest.is_empty() || !is_target || !rest.iter().all(fits) {
            return None;
        }
        let operand = self.coerce(operand, ty);
        let operand = rest.into_iter().rev().fold(operand, |left, (next, right)| {
            let flipped = if next == Add { Subtract } else { Add };
            self.binary(if op == Subtract { flipped } else { next }, left, right, span)
        });
        Some(self.binary(op, first, operand, span))
    }

    /// `x = e` as an `Update`.
    fn as_swap(&mut self, expr: ExprId) -> Option<ExprId> {
        let ExprKind::Assign { target, value: operand } = self.unit[expr].kind else { return None };
        let value = self.with_kind(operand, ExprKind::Operand);
        Some(self.with_kind(expr, ExprKind::Update { target, operand, value, yields_old: true }))
    }

    /// `v = update`
    fn captured_update(&mut self, assignment: ExprId) -> Form {
        let ExprKind::Assign { value, .. } = self.unit[assignment].kind else { return None };
        let access = self.as_update(unconverted(&self.unit, value))?;
        self.capturing(assignment, access)
    }

    /// `{ v = x; update; }`, `{ v = x; x = e; }` or `{ update; v = x; }`
    fn captured_pair(&mut self, first: ExprId, second: ExprId) -> Form {
        [(first, second, true), (second, first, false)].into_iter().find_map(|(read, change, yields_old)| {
            let (_, place) = self.read_of(read)?;
            let update = self.as_update(change).or_else(|| self.as_swap(change).filter(|_| yields_old))?;
            let ExprKind::Update { target, operand, value, .. } = self.unit[update].kind else { return None };
            let access = self.with_kind(update, ExprKind::Update { target, operand, value, yields_old });
            self.capturing(read, access).filter(|_| same(&self.unit, place, target))
        })
    }
}
