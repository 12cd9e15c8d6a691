//! Subscripts, members and the other postfix operators.

use ast::{ExprId, ExprKind, Field, Qualifiers, Type, TypeKind};
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    /// postfix-expression: primary-expression
    ///   ( `[` expression `]` | `(` arguments `)` | `.` identifier | `->` identifier | `++` | `--` )*
    #[inline]
    pub(super) fn postfix_operators(&mut self, mut expr: ExprId, start: Span) -> Parsed<ExprId> {
        use TokenKind::*;
        while matches!(self.token.kind, LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus) {
            let result = self.postfix_operator(expr, start)?;
            expr = self.count_operator(result)?;
        }
        Ok(expr)
    }

    fn postfix_operator(&mut self, base: ExprId, start: Span) -> Parsed<ExprId> {
        if self.at(TokenKind::LeftParen) {
            let mut arguments = self.arguments()?;
            return Ok(self.call_in_context(base, &mut arguments, self.span_from(start)));
        }
        let operator = self.advance();
        Ok(match operator.kind {
            TokenKind::LeftBracket => {
                let index = self.expression()?;
                self.expect(TokenKind::RightBracket)?;
                self.subscript(base, index, self.span_from(start))
            }
            TokenKind::Dot | TokenKind::Arrow => {
                let (name, span) = self.expect_identifier()?;
                let base =
                    if operator.kind == TokenKind::Arrow { self.arrow(base, operator.span) } else { base };
                self.member(base, name, span)
            }
            kind => self.increment(kind == TokenKind::PlusPlus, base, true, self.span_from(start)),
        })
    }

    pub(crate) fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let base_type = self.type_of(base);
        let index = self.value(index);
        if let Some((element, _)) = self.vector(base_type).filter(|_| self.is_integer(self.type_of(index))) {
            return self.add(ExprKind::Lane { base, index }, element.with(base_type.qualifiers()), span);
        }
        let base = self.value(base);
        let (pointer, index) =
            if self.is_pointer(self.type_of(index)) { (index, base) } else { (base, index) };
        if self.is_invalid(pointer) || self.is_invalid(index) {
            return self.invalid(span);
        }
        let Some(element) =
            self.unit.types.pointee(self.type_of(pointer)).filter(|&to| !self.is_function(to))
        else {
            return self.reject(
                span,
                format!(
                    "cannot subscript {}, which is neither an array nor a pointer to an object",
                    self.quote(base_type)
                ),
            );
        };
        if !self.is_integer(self.type_of(index)) {
            return self.reject(
                self.span_of(index),
                format!("a subscript must be an integer, not {}", self.quote(self.type_of(index))),
            );
        }
        let address = self.pointer_add(pointer, index, false, span);
        if self.is_invalid(address) { address } else { self.add(ExprKind::Deref(address), element, span) }
    }

    /// What the left operand of `->` points to.
    pub(crate) fn arrow(&mut self, base: ExprId, span: Span) -> ExprId {
        let pointer = self.value(base);
        let ty = self.type_of(pointer);
        if self.is_pointer(ty) || self.is_error(ty) {
            return self.dereference(pointer, self.span_of(base));
        }
        let error = Diagnostic::error(span, format!("'->' needs a pointer, not {}", self.quote(ty)));
        self.report(if self.unit.types.record(ty).is_some() { error.help("use '.'") } else { error });
        self.invalid(span)
    }

    /// The field of `ty` that has the name, or the anonymous one that holds it. Reports it if there is none.
    pub(crate) fn find_member(&mut self, ty: Type, name: Symbol, span: Span) -> Option<(u32, Field)> {
        let message = match self.kind(ty) {
            TypeKind::Record(id) => match self.members.get(&(id, name)) {
                Some(&index) => return Some((index, self.unit.types.records[id].fields[index as usize])),
                None if self.is_complete(ty) => {
                    format!("{} has no member named '{}'", self.quote(ty), self.name(name))
                }
                None => format!("the incomplete type {} has no members", self.quote(ty)),
            },
            TypeKind::Error => return None,
            _ => format!(
                "{} is not a struct or union, so it has no member '{}'",
                self.quote(ty),
                self.name(name)
            ),
        };
        let points_to_record =
            self.unit.types.pointee(ty).is_some_and(|to| self.unit.types.record(to).is_some());
        let error = Diagnostic::error(span, message);
        self.report(if points_to_record { error.help("use '->'") } else { error });
        None
    }

    /// `base.name`, where `span` is the name's.
    pub(crate) fn member(&mut self, mut base: ExprId, name: Symbol, span: Span) -> ExprId {
        let whole = self.span_of(base).to(span);
        loop {
            let ty = self.type_of(base);
            let Some((index, field)) = self.find_member(ty, name, span) else { return self.invalid(whole) };
            let inherited = ty.qualifiers().without(Qualifiers::ATOMIC);
            let ty = self.unit.types.qualify(field.ty, inherited);
            base = self.add(ExprKind::Member { base, field: index }, ty, whole);
            base = self.member_or_stand_in(base);
            if field.name.is_some() {
                return base;
            }
        }
    }
}
