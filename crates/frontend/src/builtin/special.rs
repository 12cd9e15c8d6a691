//! The builtins with a grammar of their own.

use ast::{BinaryOp, Builtin, ExprId, Type, TypeKind};
use preprocess::TokenKind;
use source::Span;

use super::table::Special;
use crate::parser::{Parsed, Parser, Reported};

impl Parser<'_> {
    /// What is between the builtin's parentheses.
    pub(super) fn special_builtin(&mut self, special: Special, start: Span) -> Parsed<ExprId> {
        match special {
            Special::VaArg => self.va_arg(start),
            Special::Offsetof => self.offsetof(start),
            Special::TypesCompatible => self.types_compatible(start),
            Special::ChooseExpr => self.choose_expression(start),
            Special::Target => self.target_instruction(start),
            Special::ConvertVector => {
                let vector = self.assignment_expression()?;
                self.expect(TokenKind::Comma)?;
                let ty = self.unevaluated_type_name()?;
                Ok(self.convert_vector(vector, ty, self.span_from(start)))
            }
        }
    }

    /// assignment-expression `,` type-name
    fn va_arg(&mut self, start: Span) -> Parsed<ExprId> {
        let list = self.assignment_expression()?;
        self.expect(TokenKind::Comma)?;
        let lengths = self.lengths.len();
        let ty = self.type_name()?.unqualified();
        let span = self.span_from(start);
        let result = match self.va_list(list) {
            None => self.invalid(span),
            Some(_) if !self.is_complete(ty) || self.is_array(ty) => {
                self.reject(span, format!("'va_arg' cannot give the type {}", self.quote(ty)))
            }
            Some(list) => {
                let passed = self.argument_type(ty);
                if self.unit.types.size_of(passed) != self.unit.types.size_of(ty) {
                    let message = format!(
                        "{} is promoted to {} when passed through '...'",
                        self.quote(ty),
                        self.quote(passed)
                    );
                    self.warn(span, "varargs", message);
                }
                let value = self.builtin(Builtin::VaArg, &[list], passed, span);
                self.coerce(value, ty)
            }
        };
        Ok(self.with_lengths(lengths, result))
    }

    /// type-name `,` identifier ( `.` identifier | `[` expression `]` )*
    fn offsetof(&mut self, start: Span) -> Parsed<ExprId> {
        let mut ty = self.unevaluated_type_name()?;
        self.expect(TokenKind::Comma)?;
        let mut offset = self.integer(0, Type::ULONG, start);
        let mut is_member = true;
        loop {
            let step = if is_member { self.member_offset(&mut ty)? } else { self.element_offset(&mut ty)? };
            offset = self.binary(BinaryOp::Add, offset, step, self.span_from(start));
            is_member = self.eat(TokenKind::Dot);
            if !is_member && !self.at(TokenKind::LeftBracket) {
                return Ok(offset);
            }
        }
    }

    fn member_offset(&mut self, ty: &mut Type) -> Parsed<ExprId> {
        let (name, span) = self.expect_identifier()?;
        let mut offset = 0;
        loop {
            let (_, field) = self.find_member(*ty, name, span).ok_or(Reported)?;
            (*ty, offset) = (field.ty, offset + field.offset);
            if field.bits.is_some() {
                return Err(self.fail(span, "'offsetof' cannot be applied to a bit-field"));
            }
            if field.name.is_some() {
                return Ok(self.integer(offset.into(), Type::ULONG, span));
            }
        }
    }

    fn element_offset(&mut self, ty: &mut Type) -> Parsed<ExprId> {
        let start = self.advance().span;
        let index = self.expression()?;
        let span = start.to(self.expect(TokenKind::RightBracket)?);
        let index = self.value(index);
        match self.kind(*ty) {
            TypeKind::Array(element, _) if self.is_integer(self.type_of(index)) => *ty = element,
            _ if self.is_error(*ty) || self.is_invalid(index) => return Err(Reported),
            _ => return Err(self.fail(span, "a subscript in 'offsetof' needs an array and an integer")),
        }
        let size = self.integer(self.unit.types.size_of(*ty).unwrap_or(0).into(), Type::ULONG, span);
        let index = self.convert(index, Type::ULONG);
        Ok(self.binary(BinaryOp::Multiply, index, size, span))
    }

    /// type-name `,` type-name
    fn types_compatible(&mut self, start: Span) -> Parsed<ExprId> {
        let a = self.unevaluated_type_name()?;
        self.expect(TokenKind::Comma)?;
        let b = self.unevaluated_type_name()?;
        let (a, b) = (self.unqualified(a), self.unqualified(b));
        Ok(self.integer(self.compatible(a, b).into(), Type::INT, self.span_from(start)))
    }

    /// constant-expression `,` assignment-expression `,` assignment-expression
    fn choose_expression(&mut self, start: Span) -> Parsed<ExprId> {
        let condition = self.integer_constant_expression("the condition of '__builtin_choose_expr'")?;
        self.expect(TokenKind::Comma)?;
        let then = self.operand(condition == Some(0), Self::assignment_expression)?;
        self.expect(TokenKind::Comma)?;
        let otherwise = self.operand(condition != Some(0), Self::assignment_expression)?;
        Ok(condition
            .map_or_else(|| self.invalid(start), |condition| if condition != 0 { then } else { otherwise }))
    }
}
