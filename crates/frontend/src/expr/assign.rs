//! Assignment, compound assignment, `++` and `--`.

use ast::{BinaryOp, ExprId, ExprKind, Type};
use source::{Diagnostic, Span};

use super::Purpose;
use crate::parser::Parser;

impl Parser<'_> {
    /// The place or value that a member, complex part or vector lane belongs to, at the outermost.
    pub(crate) fn whole_object(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Member { base, .. } | ExprKind::Part { base, .. } | ExprKind::Lane { base, .. } =
            self.unit[expr].kind
        {
            expr = base;
        }
        expr
    }

    /// Whether the expression is an lvalue or a function designator.
    pub(crate) fn is_lvalue(&self, expr: ExprId) -> bool {
        self.unit[self.whole_object(expr)].kind.is_place()
    }

    /// Whether `target` is a modifiable lvalue. If it is not, that has been reported.
    pub(crate) fn check_modifiable(&mut self, target: ExprId) -> bool {
        let (ty, span) = (self.type_of(target), self.span_of(target));
        let error = |message: String| Diagnostic::error(span, message);
        let error = match self.unit[target].kind {
            _ if self.is_error(ty) => return false,
            _ if !self.is_lvalue(target) || self.is_function(ty) => {
                error("this expression is not an lvalue, so it cannot be modified".into())
            }
            _ if self.is_array(ty) => {
                error(format!("an array of type {} cannot be modified as a whole", self.quote(ty)))
            }
            _ if !self.is_complete(ty) => {
                error(format!("an object of the incomplete type {} cannot be modified", self.quote(ty)))
            }
            _ if !self.is_read_only(ty) => return true,
            ExprKind::Variable(id) if let Some(name) = self.unit[id].name => {
                error(format!("'{}' is read-only, so it cannot be modified", self.name(name)))
                    .label(self.unit[id].span, "declared here")
            }
            _ => error(format!(
                "this object of type {} is read-only, so it cannot be modified",
                self.quote(ty)
            )),
        };
        self.report(error);
        false
    }

    pub(crate) fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        if !self.check_modifiable(target) {
            return self.invalid(span);
        }
        let ty = self.type_of(target).unqualified();
        let value = self.assignment_conversion(value, ty, Purpose::Assignment);
        self.add(ExprKind::Assign { target, value }, ty, span)
    }

    /// `target op= operand`.
    pub(crate) fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        let operand = self.promote(operand);
        if !self.check_modifiable(target) {
            return self.invalid(span);
        }
        let ty = self.type_of(target).unqualified();
        let old = self.add(ExprKind::Old, ty, self.span_of(target));
        let old = self.convert(old, self.promoted_field_type(ty, self.bit_field(target)));
        let right = self.add(ExprKind::Operand, self.type_of(operand), self.span_of(operand));
        let result = self.binary(op, old, right, span);
        let value = self.assignment_conversion(result, ty, Purpose::Assignment);
        self.add(ExprKind::Update { target, operand, value, yields_old }, ty, span)
    }

    /// `++` or `--`.
    pub(super) fn increment(&mut self, is_up: bool, target: ExprId, yields_old: bool, span: Span) -> ExprId {
        let ty = self.type_of(target);
        if self.unit.types.record(ty).is_some() {
            return self.reject(span, format!("{} cannot be incremented or decremented", self.quote(ty)));
        }
        let one = self.integer(1, Type::INT, span);
        self.update(if is_up { BinaryOp::Add } else { BinaryOp::Subtract }, target, one, yields_old, span)
    }
}
