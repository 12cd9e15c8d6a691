//! The prefix operators.

use ast::{ExprId, ExprKind, Storage, Type, TypeKind, UnaryOp};
use preprocess::TokenKind;
use source::Span;

use crate::constant::wrap;
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    /// unary-expression: postfix-expression | unary-operator cast-expression | `&&` identifier
    ///   | ( `sizeof` | `_Alignof` ) ( unary-expression | `(` type-name `)` )
    #[inline]
    pub(super) fn unary_expression(&mut self) -> Parsed<ExprId> {
        use TokenKind::*;
        let is_prefix = match self.token.kind {
            PlusPlus | MinusMinus | Amp | Star | Plus | Minus | Tilde | Bang | AmpAmp => true,
            Identifier => matches!(
                self.keyword(),
                Some(Keyword::Sizeof | Keyword::Alignof | Keyword::Extension | Keyword::Part { .. })
            ),
            _ => false,
        };
        if is_prefix {
            return self.nested(Self::prefix_expression);
        }
        let start = self.token.span;
        let primary = self.primary_expression()?;
        self.postfix_operators(primary, start)
    }

    fn prefix_expression(&mut self) -> Parsed<ExprId> {
        let keyword = self.keyword();
        let operator = self.advance();
        if let Some(keyword @ (Keyword::Sizeof | Keyword::Alignof)) = keyword {
            return self.size_or_alignment(keyword == Keyword::Sizeof, operator.span);
        }
        if operator.kind == TokenKind::AmpAmp {
            return self.label_address(operator.span);
        }
        let operand = self.cast_expression()?;
        let span = self.span_from(operator.span);
        Ok(match (operator.kind, keyword) {
            (TokenKind::PlusPlus, _) => self.increment(true, operand, false, span),
            (TokenKind::MinusMinus, _) => self.increment(false, operand, false, span),
            (TokenKind::Amp, _) => self.checked_address_of(operand, span),
            (TokenKind::Star, _) => self.dereference(operand, span),
            (TokenKind::Plus, _) => self.unary(None, operand, span),
            (TokenKind::Minus, _) => self.unary(Some(UnaryOp::Negate), operand, span),
            (TokenKind::Tilde, _) => self.unary(Some(UnaryOp::Complement), operand, span),
            (TokenKind::Bang, _) => self.unary(Some(UnaryOp::Not), operand, span),
            (_, Some(Keyword::Part { imaginary })) => self.part(operand, imaginary, span),
            _ => operand,
        })
    }

    /// `op` is `None` for `+`.
    pub(crate) fn unary(&mut self, op: Option<UnaryOp>, operand: ExprId, span: Span) -> ExprId {
        let value = if op == Some(UnaryOp::Not) { self.value(operand) } else { self.promote(operand) };
        let from = self.type_of(value);
        let lane = self.vector(from).map_or(from, |vector| vector.0);
        let (is_valid, symbol) = match op {
            None => (self.is_arithmetic(lane), '+'),
            Some(UnaryOp::Negate) => (self.is_arithmetic(lane), '-'),
            Some(UnaryOp::Complement) => (self.is_integer(lane) || self.is_complex(lane), '~'),
            Some(UnaryOp::Not) => (self.is_scalar(from), '!'),
        };
        if self.is_error(from) {
            return self.invalid(span);
        } else if !is_valid {
            return self.reject(span, format!("invalid operand to unary '{symbol}': {}", self.quote(from)));
        }
        let Some(op) = op else { return value };
        let ty = if op == UnaryOp::Not { Type::INT } else { from };
        let Some((number, integer)) = self.constant_value(value).zip(self.representation(ty)) else {
            return self.add(ExprKind::Unary(op, value), ty, span);
        };
        let result = match op {
            UnaryOp::Negate => number.wrapping_neg(),
            UnaryOp::Complement => !number,
            UnaryOp::Not => (number == 0).into(),
        };
        self.integer(wrap(result, integer), ty, span)
    }

    pub(crate) fn address_of(&mut self, place: ExprId, span: Span) -> ExprId {
        if self.is_invalid(place) {
            return self.invalid(span);
        }
        let ty = self.pointer_to(self.type_of(place));
        self.add(ExprKind::AddressOf(place), ty, span)
    }

    fn checked_address_of(&mut self, operand: ExprId, span: Span) -> ExprId {
        let problem = match self.unit[self.whole_object(operand)].kind {
            _ if self.is_invalid(operand) => return self.invalid(span),
            _ if !self.is_lvalue(operand) => "an expression that is not an lvalue",
            _ if self.bit_field(operand).is_some() => "a bit-field",
            ExprKind::Variable(id) if self.variable_facts[id].is_register => "a 'register' variable",
            _ => return self.address_of(operand, span),
        };
        self.reject(span, format!("cannot take the address of {problem}"))
    }

    pub(crate) fn dereference(&mut self, operand: ExprId, span: Span) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.type_of(pointer);
        match self.kind(ty) {
            TypeKind::Pointer(to) => self.add(ExprKind::Deref(pointer), to, span),
            TypeKind::Error => self.invalid(span),
            _ => self.reject(span, format!("cannot dereference {}, which is not a pointer", self.quote(ty))),
        }
    }

    /// `__real__` or `__imag__`.
    pub(crate) fn part(&mut self, base: ExprId, imaginary: bool, span: Span) -> ExprId {
        let ty = self.type_of(base);
        match self.kind(ty) {
            TypeKind::Error => self.invalid(span),
            TypeKind::Complex(part) => {
                let base = if ty.is(ast::Qualifiers::ATOMIC) { self.value(base) } else { base };
                self.add(ExprKind::Part { base, imaginary }, part.with(self.type_of(base).qualifiers()), span)
            }
            _ if !self.is_real(ty) => {
                self.reject(span, format!("{} has no real or imaginary part", self.quote(ty)))
            }
            _ if !imaginary => base,
            _ => {
                let (value, zero) = (self.value(base), self.integer(0, ty.unqualified(), span));
                if self.has_side_effects(value) {
                    self.add(ExprKind::Comma(value, zero), ty.unqualified(), span)
                } else {
                    zero
                }
            }
        }
    }

    /// After `sizeof` or `_Alignof`.
    fn size_or_alignment(&mut self, is_size: bool, start: Span) -> Parsed<ExprId> {
        let lengths = self.lengths.len();
        let (ty, operand) = if self.at_parenthesized_type() {
            let open = self.token.span;
            let ty = self.in_parentheses(Self::type_name)?;
            if self.at(TokenKind::LeftBrace) {
                let literal = self.compound_literal_expression(ty, lengths, open)?;
                (self.type_of(literal), Some(literal))
            } else {
                (ty, None)
            }
        } else {
            let operand = self.operand(true, Self::unary_expression)?;
            (self.type_of(operand), Some(operand))
        };
        let span = self.span_from(start);
        let name = if is_size { "sizeof" } else { "_Alignof" };
        let place = operand.filter(|&operand| self.unit[operand].kind.is_place());
        let has_size = self.is_complete(ty) || self.is_void(ty) || self.is_function(ty);
        let result = if self.is_error(ty) {
            self.invalid(span)
        } else if place.is_some_and(|place| self.bit_field(place).is_some()) {
            self.reject(span, format!("'{name}' cannot be applied to a bit-field"))
        } else if !has_size && (is_size || !self.is_array(ty)) {
            self.reject(span, format!("'{name}' cannot be applied to the incomplete type {}", self.quote(ty)))
        } else if !is_size {
            let align = place.and_then(|place| self.declared_alignment(place));
            self.integer(align.unwrap_or_else(|| self.unit.types.align_of(ty)).into(), Type::ULONG, span)
        } else if let Some(size) = self.unit.types.size_of(ty) {
            self.integer(size.into(), Type::ULONG, span)
        } else {
            let mut size = self.add(ExprKind::SizeOf(ty), Type::ULONG, span);
            if let Some(place) = place.filter(|&place| self.has_side_effects(place)) {
                let address = self.address_of(place, span);
                size = self.add(ExprKind::Comma(address, size), Type::ULONG, span);
            }
            return Ok(self.with_lengths(lengths, size));
        };
        self.lengths.truncate(lengths);
        Ok(result)
    }

    /// The alignment that a variable, function or member has by its declaration.
    fn declared_alignment(&self, place: ExprId) -> Option<u32> {
        match self.unit[place].kind {
            ExprKind::Variable(id) if !matches!(self.unit[id].storage, Storage::Length(_)) => {
                self.unit[id].align
            }
            ExprKind::Function(id) => self.unit[id].attributes.align,
            ExprKind::Member { base, field } => {
                Some(self.unit.types.record(self.type_of(base))?.fields[field as usize].align)
            }
            _ => None,
        }
    }
}
