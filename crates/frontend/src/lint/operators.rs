//! Operators whose precedence or conversions are easily mistaken.

use ast::shapes::{unconverted, unpromoted};
use ast::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use preprocess::TokenKind;
use source::Diagnostic;

use crate::parser::Parser;

fn is_comparison(operator: TokenKind) -> bool {
    use TokenKind::*;
    matches!(operator, EqualEqual | BangEqual | Less | Greater | LessEqual | GreaterEqual)
}

impl Parser<'_> {
    /// The binary operator of the operand that has just been parsed, unless it is in parentheses.
    #[inline]
    pub(crate) fn bare_operator(&self, operand: ExprId) -> Option<TokenKind> {
        let (result, operator) = self.last_operator?;
        (result == operand && self.parenthesized != Some(operand)).then_some(operator)
    }

    /// `operand`, whose own operator is `inner`, stands without parentheses beside `outer`.
    pub(crate) fn lint_precedence(&mut self, outer: TokenKind, inner: TokenKind, operand: ExprId) {
        use TokenKind::*;
        let is_unclear = match (outer, inner) {
            (PipePipe, AmpAmp) | (Pipe, Caret | Amp) | (Caret, Amp) => true,
            (ShiftLeft | ShiftRight | Pipe | Caret | Amp, Plus | Minus) => true,
            _ => is_comparison(inner) && (matches!(outer, Pipe | Caret | Amp) || is_comparison(outer)),
        };
        if is_unclear && self.diagnostics.may_warn("parentheses") {
            let message = format!("this '{}' is evaluated before the '{}'", inner.text(), outer.text());
            let warning = Diagnostic::warning(self.span_of(operand), "parentheses", message);
            self.report(warning.help("add parentheses to say what is meant"));
        }
    }

    /// Both operands are promoted, and not yet converted to their common type.
    pub(crate) fn lint_comparison(&mut self, op: CompareOp, left: ExprId, right: ExprId, span: source::Span) {
        let is_string = |operand| {
            matches!(self.unit[unconverted(&self.unit, operand)].kind,
                ExprKind::AddressOf(place) if matches!(self.unit[place].kind, ExprKind::String(_)))
        };
        let is_constant = |operand| self.constant_value(operand).is_some();
        if (is_string(left) || is_string(right))
            && !is_constant(left)
            && !is_constant(right)
            && !self.map.is_from_macro(span)
        {
            let warning =
                Diagnostic::warning(span, "address", "this compares a string's address, not its text");
            return self.report(warning.help("use 'strcmp'"));
        }
        let integer = |operand| self.unit.types.integer(self.type_of(operand));
        let (Some(a), Some(b)) = (integer(left), integer(right)) else { return };
        let ((signed, narrow), (unsigned, wide)) =
            if a.signed { ((left, a), (right, b)) } else { ((right, b), (left, a)) };
        if !narrow.signed || wide.signed || narrow.bits > wide.bits || self.is_unevaluated {
            return;
        }
        let is_zero = self.constant_value(signed) == Some(0) && !is_constant(unsigned);
        let never_holds = if signed == right { CompareOp::Less } else { CompareOp::Greater };
        let always_holds = if signed == right { CompareOp::GreaterEqual } else { CompareOp::LessEqual };
        if is_zero && (op == never_holds || op == always_holds) {
            let is_enum =
                matches!(self.kind(self.type_of(unconverted(&self.unit, unsigned))), ast::TypeKind::Enum(_));
            if !is_enum && [span, self.span_of(signed)].iter().all(|&span| !self.map.is_from_macro(span)) {
                let message =
                    format!("an unsigned value is never negative, so this is always {}", op == always_holds);
                self.warn(span, "type-limits", message);
            }
            return;
        }
        // Equality with a small unsigned value means the same either way.
        let is_small = self.constant_value(unsigned).is_some_and(|value| value >> (wide.bits - 1) == 0)
            || matches!(self.kind(self.type_of(unpromoted(&self.unit, unsigned))), ast::TypeKind::Enum(_));
        let is_harmless = matches!(op, CompareOp::Equal | CompareOp::NotEqual) && is_small;
        if !is_harmless && self.diagnostics.may_warn("sign-compare") && !self.is_never_negative(signed) {
            let (from, to) = (self.quote(self.type_of(signed)), self.quote(self.type_of(unsigned)));
            self.warn(
                span,
                "sign-compare",
                format!("this comparison of {from} with {to} makes a negative value large"),
            );
        }
    }

    fn is_never_negative(&self, value: ExprId) -> bool {
        use ExprKind::*;
        let integer = |expr| self.unit.types.integer(self.type_of(expr));
        let Some(own) = integer(value) else { return false };
        !own.signed
            || match self.unit[value].kind {
                Constant(_) => self.constant_value(value) >= Some(0),
                Compare(..) | And(..) | Or(..) | Unary(UnaryOp::Not, _) => true,
                Convert(from) | Cast(from) => {
                    let bits =
                        self.bit_field(from).map(|field| field.width).or(integer(from).map(|it| it.bits));
                    let fits = bits.is_some_and(|bits| bits < own.bits || integer(from) == Some(own));
                    fits && self.is_never_negative(from)
                }
                Binary(BinaryOp::And, a, b) => self.is_never_negative(a) || self.is_never_negative(b),
                Binary(BinaryOp::ShiftRight | BinaryOp::Remainder, a, _)
                | Comma(_, a)
                | Assign { value: a, .. } => self.is_never_negative(a),
                Binary(
                    BinaryOp::Or | BinaryOp::Xor | BinaryOp::Divide | BinaryOp::Add | BinaryOp::Multiply,
                    a,
                    b,
                )
                | Conditional { then: a, otherwise: b, .. } => {
                    self.is_never_negative(a) && self.is_never_negative(b)
                }
                Builtin { builtin: ast::Builtin::Bits(operation), .. } => {
                    operation != ast::BitOperation::SwapBytes
                }
                Statements { value: Some(last), .. } | Let { body: last, .. } => self.is_never_negative(last),
                _ => false,
            }
    }
}
