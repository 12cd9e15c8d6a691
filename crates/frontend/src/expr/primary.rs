//! Primary expressions.

use ast::{ArrayLength, ExprId, ExprKind, Qualifiers, StmtKind, Type, TypeKind};
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use crate::decl::entity::Origin;
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};
use crate::scope::Entity;

impl Parser<'_> {
    /// primary-expression: identifier | constant | string-literal+ | `(` expression `)` | `(` block `)`
    ///   | generic-selection
    #[inline]
    pub(super) fn primary_expression(&mut self) -> Parsed<ExprId> {
        match self.token.kind {
            TokenKind::Identifier => match self.eat_identifier() {
                Some((name, span)) => self.identifier_or_builtin(name, span),
                None => self.keyword_expression(),
            },
            TokenKind::Number => Ok(self.number()),
            TokenKind::Character => Ok(self.character()),
            TokenKind::String => self.string_literal(),
            TokenKind::LeftParen if self.peek(1).kind == TokenKind::LeftBrace => self.statement_expression(),
            TokenKind::LeftParen => {
                let inner = self.in_parentheses(Self::expression)?;
                self.parenthesized = Some(inner);
                Ok(inner)
            }
            _ => Err(self.expected("an expression")),
        }
    }

    #[inline]
    fn identifier_or_builtin(&mut self, name: Symbol, span: Span) -> Parsed<ExprId> {
        let entity = self.scopes.lookup(name);
        if let Some(Entity::Typedef(_)) = entity {
            return Err(
                self.fail(span, format!("expected an expression, but '{}' names a type", self.name(name)))
            );
        }
        let may_be_builtin = match entity {
            None => true,
            // Programs declare `alloca` and the `__builtin_` functions themselves.
            Some(Entity::Function(id)) => self.unit[id].body.is_none() && self.unit[id].linkage.external,
            _ => false,
        };
        if may_be_builtin && let Some(builtin) = self.builtin_expression(name, span)? {
            return Ok(builtin);
        }
        if entity.is_none() && self.at(TokenKind::LeftParen) {
            let id = self.implicit_function(name, span);
            return Ok(self.add(ExprKind::Function(id), self.unit[id].ty, span));
        }
        Ok(self.identifier_expression(name, span))
    }

    /// What an identifier denotes, as an expression.
    #[inline]
    pub(crate) fn identifier_expression(&mut self, name: Symbol, span: Span) -> ExprId {
        let Some(entity) = self.scopes.lookup(name) else { return self.undeclared_identifier(name, span) };
        self.note_use(entity, name, span);
        match entity {
            Entity::Variable(id) => {
                self.variable_facts[id].is_used = true;
                self.variable_facts[id].reads += 1;
                self.add(ExprKind::Variable(id), self.unit[id].ty, span)
            }
            Entity::Function(id) => {
                self.function_facts[id].is_used = true;
                self.add(ExprKind::Function(id), self.unit[id].ty, span)
            }
            Entity::Enumerator(id, index) => {
                let (value, ty) = self.enumerator(id, index);
                self.integer(value, ty, span)
            }
            _ => self.reject(span, format!("expected an expression, but '{}' names a type", self.name(name))),
        }
    }

    #[cold]
    fn undeclared_identifier(&mut self, name: Symbol, span: Span) -> ExprId {
        // A call has declared it.
        if let Some(&Entity::Function(id)) = self.scopes.linked.get(&name)
            && self.function_facts[id].origin == Origin::Implicit
        {
            return self.add(ExprKind::Function(id), self.unit[id].ty, span);
        }
        if self.undeclared.insert(name) {
            let error = Diagnostic::error(span, format!("'{}' is undeclared", self.name(name)));
            let header = match self.name(name) {
                "NULL" | "size_t" => Some("stddef.h"),
                "true" | "false" | "bool" => Some("stdbool.h"),
                "stdin" | "stdout" | "stderr" | "EOF" => Some("stdio.h"),
                "errno" => Some("errno.h"),
                _ => None,
            };
            self.report(
                header.into_iter().fold(error, |error, header| error.help(format!("include <{header}>"))),
            );
        }
        self.invalid(span)
    }

    fn keyword_expression(&mut self) -> Parsed<ExprId> {
        let span = self.token.span;
        let expr = match self.keyword() {
            Some(Keyword::Generic) => return self.generic_selection(),
            Some(Keyword::Boolean(value)) => self.integer(value.into(), Type::BOOL, span),
            Some(Keyword::Nullptr) => {
                let ty = self.unit.types.intern(TypeKind::NullPointer);
                self.integer(0, ty, span)
            }
            Some(Keyword::FunctionName) => self.function_name(span),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(expr)
    }

    /// `__func__`.
    pub(crate) fn function_name(&mut self, span: Span) -> ExprId {
        let name = self.function.as_ref().map_or("", |function| self.name(self.unit[function.id].name));
        let bytes: Box<[u8]> = name.bytes().chain([0]).collect();
        let ty =
            self.array_of(self.char_type.with(Qualifiers::CONST), ArrayLength::Fixed(bytes.len() as u64));
        let id = match &mut self.function {
            Some(function) => *function.name_string.get_or_insert_with(|| self.unit.strings.push(bytes)),
            None => self.unit.strings.push(bytes),
        };
        self.add(ExprKind::String(id), ty, span)
    }

    /// generic-selection: `_Generic` `(` assignment-expression ( `,` ( type-name | `default` ) `:` assignment-expression )+ `)`
    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let start = self.advance().span;
        self.expect(TokenKind::LeftParen)?;
        let control = self.assignment_expression()?;
        let control = self.value(control);
        let control = self.type_of(control);
        let (mut chosen, mut default, mut seen) = (None, None, Vec::new());
        self.expect(TokenKind::Comma)?;
        loop {
            let span = self.token.span;
            let ty =
                if self.eat_keyword(Keyword::Default) { None } else { Some(self.unevaluated_type_name()?) };
            self.expect(TokenKind::Colon)?;
            let expr = self.assignment_expression()?;
            match ty {
                None if default.replace(expr).is_some() => {
                    self.error(span, "'_Generic' has more than one 'default'")
                }
                Some(ty) if !self.is_complete(ty) || self.is_variably_modified(ty) => {
                    self.error(
                        span,
                        format!("a '_Generic' association cannot have the type {}", self.quote(ty)),
                    );
                }
                Some(ty) if !self.is_error(ty) => {
                    if seen.iter().any(|&other| self.compatible(ty, other)) {
                        self.error(span, format!("'_Generic' has two associations for {}", self.quote(ty)));
                    }
                    seen.push(ty);
                    chosen = chosen.or(self.compatible(ty, control).then_some(expr));
                }
                _ => {}
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        let span = start.to(self.expect(TokenKind::RightParen)?);
        Ok(match chosen.or(default) {
            _ if self.is_error(control) => self.invalid(span),
            Some(expr) => expr,
            None => self.reject(span, format!("'_Generic' has no association for {}", self.quote(control))),
        })
    }

    /// `(` `{` block-item* `}` `)`
    fn statement_expression(&mut self) -> Parsed<ExprId> {
        let start = self.advance().span;
        if self.function.is_none() {
            return Err(self.fail(start, "a statement expression can only appear inside a function"));
        }
        self.advance();
        self.has_statement_expression = true;
        let (first, errors) = (self.items.len(), self.diagnostics.error_count());
        self.scoped(|p| {
            p.enter_statement_expression(start);
            p.block_items()
        })?;
        while self.items.len() > first
            && self.items.last().is_some_and(|&last| matches!(self.unit[last].kind, StmtKind::Empty))
        {
            self.items.pop();
        }
        let value = match self.items[first..].last().map(|&last| &self.unit[last].kind) {
            Some(&StmtKind::Expr(value)) => self.items.pop().map(|_| value),
            _ => None,
        };
        let statements = self.take_items(first);
        let span = start.to(self.expect(TokenKind::RightParen)?);
        let no_value = if self.diagnostics.error_count() > errors { Type::ERROR } else { Type::VOID };
        let ty = value.map_or(no_value, |value| self.type_of(value));
        Ok(self.add(ExprKind::Statements { statements, value }, ty, span))
    }
}
