//! The binary and conditional operators.

use ast::{BinaryOp, CompareOp, ExprId, ExprKind, Type, TypeKind};
use source::{Diagnostic, Span};

use crate::constant::{compare_integers, integer_operation};
use crate::parser::Parser;
use crate::types::integer_of_size;

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Remainder => "%",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
    }
}

fn needs_integers(op: BinaryOp) -> bool {
    !matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide)
}

impl Parser<'_> {
    #[cold]
    fn invalid_operands(&mut self, operator: &str, left: ExprId, right: ExprId, span: Span) -> ExprId {
        if !self.is_invalid(left) && !self.is_invalid(right) {
            let (a, b) = (self.quote(self.type_of(left)), self.quote(self.type_of(right)));
            self.report(Diagnostic::error(span, format!("invalid operands to {operator}: {a} and {b}")));
        }
        self.invalid(span)
    }

    /// The common type of two promoted arithmetic values.
    fn common_type(&mut self, left: ExprId, right: ExprId) -> Type {
        let (a, b) = (self.type_of(left), self.type_of(right));
        let real = self.common_real_type(a, b);
        if self.is_complex(a) || self.is_complex(b) { self.complex_of(real) } else { real }
    }

    /// An arithmetic, shift or bitwise operator.
    pub(crate) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let is_vector = |p: &Self, expr| p.vector(p.type_of(expr)).is_some();
        if is_vector(self, left) || is_vector(self, right) {
            return self.vector_binary(op, left, right, span);
        }
        let (left, right) = (self.promote(left), self.promote(right));
        let (a, b) = (self.type_of(left), self.type_of(right));
        let are_integers = self.is_integer(a) && self.is_integer(b);
        if are_integers || (self.is_arithmetic(a) && self.is_arithmetic(b) && !needs_integers(op)) {
            return self.arithmetic(op, left, right, span);
        }
        let subtract = op == BinaryOp::Subtract;
        match op {
            BinaryOp::Add | BinaryOp::Subtract if self.is_pointer(a) && self.is_integer(b) => {
                self.pointer_add(left, right, subtract, span)
            }
            BinaryOp::Add if self.is_integer(a) && self.is_pointer(b) => {
                self.pointer_add(right, left, false, span)
            }
            BinaryOp::Subtract => match (self.kind(a), self.kind(b)) {
                (TypeKind::Pointer(x), TypeKind::Pointer(y)) if self.compatible_pointees(x, y) => {
                    if !self.check_stride(x, span) {
                        return self.invalid(span);
                    }
                    if self.unit.types.size_of(x) == Some(0) {
                        return self.reject(
                            span,
                            format!("cannot subtract pointers to {}, whose size is zero", self.quote(x)),
                        );
                    }
                    self.add(ExprKind::PointerDifference(left, right), Type::LONG, span)
                }
                _ => self.invalid_operands("'-'", left, right, span),
            },
            _ => self.invalid_operands(&format!("'{}'", symbol(op)), left, right, span),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, mut left: ExprId, mut right: ExprId, span: Span) -> ExprId {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let mut ty = self.type_of(left);
        if !is_shift {
            ty = self.common_type(left, right);
            for operand in [&mut left, &mut right] {
                let is_complex = self.is_complex(self.type_of(*operand));
                *operand = self.convert(*operand, if is_complex { ty } else { self.real_type(ty) });
            }
        }
        if let (Some(b), Some(integer)) = (self.constant_value(right), self.unit.types.integer(ty)) {
            if is_shift && !(0..integer.bits.into()).contains(&b) {
                let (flag, what) = if b < 0 {
                    ("shift-count-negative", "negative")
                } else {
                    ("shift-count-overflow", "too large for the type")
                };
                self.warn_if_evaluated(span, flag, &format!("the shift count is {what}"));
            } else if b == 0 && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                self.warn_if_evaluated(span, "div-by-zero", "division by zero");
            }
            if let Some(result) = self.constant_value(left).and_then(|a| integer_operation(op, a, b, integer))
            {
                return self.integer(result, ty, span);
            }
        }
        self.add(ExprKind::Binary(op, left, right), ty, span)
    }

    fn warn_if_evaluated(&mut self, span: Span, flag: &'static str, message: &str) {
        if !self.is_unevaluated {
            self.warn(span, flag, message);
        }
    }

    /// Whether a pointer to `pointee` can be stepped. GNU C gives `void` and functions the size 1.
    fn check_stride(&mut self, pointee: Type, span: Span) -> bool {
        if self.is_void(pointee) || self.is_function(pointee) {
            self.warn(span, "pointer-arith", format!("arithmetic on a pointer to {}", self.quote(pointee)));
        } else if !self.is_complete(pointee) {
            self.error(
                span,
                format!("arithmetic on a pointer to the incomplete type {}", self.quote(pointee)),
            );
            return false;
        }
        true
    }

    pub(super) fn pointer_add(
        &mut self,
        pointer: ExprId,
        index: ExprId,
        subtract: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(pointer);
        match self.unit.types.pointee(ty) {
            Some(pointee) if self.check_stride(pointee, span) => {
                self.add(ExprKind::PointerAdd { pointer, index, subtract }, ty, span)
            }
            _ => self.invalid(span),
        }
    }

    /// Brings two operands, of which one at least is a vector, to one vector type.
    fn vector_operands(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
        let (left, right) = (self.value(left), self.value(right));
        let ty = self.type_of(if self.vector(self.type_of(left)).is_some() { left } else { right });
        let (element, count) = self.vector(ty)?;
        let mut adapt = |operand: ExprId| {
            let from = self.type_of(operand);
            let size = |ty| self.unit.types.size_of(ty);
            if let Some((other, lanes)) = self.vector(from) {
                let is_alike = other == element
                    || (self.is_integer(other) && self.is_integer(element) && size(other) == size(element));
                return (is_alike && lanes == count).then(|| self.coerce(operand, ty));
            }
            (self.is_integer(from) || (self.is_float(from) && self.is_float(element))).then(|| {
                let scalar = self.coerce(operand, element);
                self.convert(scalar, ty)
            })
        };
        Some((adapt(left)?, adapt(right)?))
    }

    fn vector_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        if let Some((left, right)) = self.vector_operands(left, right) {
            let ty = self.type_of(left);
            if !needs_integers(op) || self.vector(ty).is_some_and(|vector| self.is_integer(vector.0)) {
                return self.add(ExprKind::Binary(op, left, right), ty, span);
            }
        }
        self.invalid_operands(&format!("'{}'", symbol(op)), left, right, span)
    }

    fn vector_compare(&mut self, op: CompareOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let (left, right) = self.vector_operands(left, right)?;
        let (element, count) = self.vector(self.type_of(left))?;
        let lane = integer_of_size(self.unit.types.size_of(element)?, true)?;
        let ty = self.unit.types.intern(TypeKind::Vector(lane, count));
        Some(self.add(ExprKind::Compare(op, left, right), ty, span))
    }

    /// A relational or equality operator.
    pub(crate) fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        use TypeKind::{NullPointer, Pointer, Vector};
        let (mut left, mut right) = (self.promote(left), self.promote(right));
        let (a, b) = (self.type_of(left), self.type_of(right));
        self.lint_comparison(op, left, right, span);
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        match (self.kind(a), self.kind(b)) {
            _ if (self.is_real(a) && self.is_real(b))
                || (is_equality && self.is_arithmetic(a) && self.is_arithmetic(b)) =>
            {
                let ty = self.common_type(left, right);
                (left, right) = (self.convert(left, ty), self.convert(right, ty));
            }
            (Pointer(x), Pointer(y)) => {
                if !(self.compatible_pointees(x, y) || (is_equality && (self.is_void(x) || self.is_void(y))))
                {
                    let message = format!(
                        "comparison of the distinct pointer types {} and {}",
                        self.quote(a),
                        self.quote(b)
                    );
                    self.warn(span, "compare-distinct-pointer-types", message);
                }
            }
            (Pointer(_) | NullPointer, _) | (_, Pointer(_) | NullPointer) => {
                let is_left = self.is_pointer(a) || (self.kind(a) == NullPointer && !self.is_pointer(b));
                let (ty, other) = if is_left { (a, right) } else { (b, left) };
                if !self.is_null_pointer_constant(other) {
                    if !self.is_integer(self.type_of(other)) || !self.is_pointer(ty) {
                        return self.invalid_operands("a comparison", left, right, span);
                    }
                    self.warn(span, "", "comparison between a pointer and an integer");
                }
                (left, right) = (self.coerce(left, ty), self.coerce(right, ty));
            }
            (Vector(..), _) | (_, Vector(..)) => {
                let result = self.vector_compare(op, left, right, span);
                return result.unwrap_or_else(|| self.invalid_operands("a comparison", left, right, span));
            }
            _ => return self.invalid_operands("a comparison", left, right, span),
        }
        match (self.constant_value(left), self.constant_value(right), self.representation(self.type_of(left)))
        {
            (Some(a), Some(b), Some(integer)) => {
                self.integer(compare_integers(op, a, b, integer).into(), Type::INT, span)
            }
            _ => self.add(ExprKind::Compare(op, left, right), Type::INT, span),
        }
    }

    /// `&&` if `is_and`, else `||`.
    pub(crate) fn logical(&mut self, is_and: bool, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (left, right) = (self.condition(left), self.condition(right));
        if self.is_invalid(left) || self.is_invalid(right) {
            return self.invalid(span);
        }
        let truth = |expr| self.constant_value(expr).map(|value| value != 0);
        match (truth(left), truth(right)) {
            (Some(known), _) if known != is_and => self.integer(known.into(), Type::INT, span),
            (Some(_), Some(known)) => self.integer(known.into(), Type::INT, span),
            _ => self.add(
                if is_and { ExprKind::And(left, right) } else { ExprKind::Or(left, right) },
                Type::INT,
                span,
            ),
        }
    }

    pub(crate) fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        let condition = self.condition(condition);
        let (mut then, mut otherwise) = (self.promote(then), self.promote(otherwise));
        let Some(ty) = self.conditional_type(then, otherwise, span) else {
            return self.invalid_operands("'?:'", then, otherwise, span);
        };
        if self.is_invalid(condition) {
            return self.invalid(span);
        }
        for arm in [&mut then, &mut otherwise] {
            if self.is_arithmetic(ty) {
                *arm = self.convert(*arm, ty);
            } else if !self.is_void(ty) {
                *arm = self.coerce(*arm, ty);
            }
        }
        let chosen = self.constant_value(condition).map(|value| if value != 0 { then } else { otherwise });
        match chosen.and_then(|arm| self.constant_value(arm)).filter(|_| !self.is_void(ty)) {
            Some(value) => self.integer(value, ty, span),
            None => self.add(ExprKind::Conditional { condition, then, otherwise }, ty, span),
        }
    }

    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, span: Span) -> Option<Type> {
        use TypeKind::{Error, NullPointer, Pointer, Void};
        let (a, b) = (self.type_of(then), self.type_of(otherwise));
        Some(match (self.kind(a), self.kind(b)) {
            (Error, _) | (_, Error) => return None,
            _ if self.is_arithmetic(a) && self.is_arithmetic(b) => self.common_type(then, otherwise),
            _ if self.plain(a) == self.plain(b) => a,
            (Void, _) | (_, Void) => Type::VOID,
            (Pointer(_), _) if self.is_null_pointer_constant(otherwise) => a,
            (_, Pointer(_)) if self.is_null_pointer_constant(then) => b,
            (NullPointer, _) if self.is_null_pointer_constant(otherwise) => a,
            (_, NullPointer) if self.is_null_pointer_constant(then) => b,
            (Pointer(x), Pointer(y)) => {
                let mut qualifiers = self.qualifiers_of(x) | self.qualifiers_of(y);
                let pointee = if self.compatible_pointees(x, y) {
                    let (x, y) = (self.unqualified(x), self.unqualified(y));
                    self.composite(x, y)
                } else {
                    if !self.is_void(x) && !self.is_void(y) {
                        let message = format!(
                            "the arms of '?:' have the distinct pointer types {} and {}",
                            self.quote(a),
                            self.quote(b)
                        );
                        self.warn(span, "incompatible-pointer-types", message);
                    }
                    qualifiers = qualifiers.without(ast::Qualifiers::ATOMIC);
                    Type::VOID
                };
                let pointee = self.unit.types.qualify(pointee, qualifiers);
                self.pointer_to(pointee)
            }
            (Pointer(_), _) | (_, Pointer(_)) if self.is_integer(a) || self.is_integer(b) => {
                self.warn(span, "int-conversion", "one arm of '?:' is a pointer and the other an integer");
                if self.is_pointer(a) { a } else { b }
            }
            _ => return None,
        })
    }
}
