//! Expressions: the grammar from the comma operator down to casts.
//!
//! Each rule returns a place or a value, as written. The rule that uses an operand turns it into a value.
//! Operators on integer constants are folded as they are built, so an integer constant expression is
//! always one `Constant`.

mod assign;
mod binary;
mod call;
mod convert;
mod literal;
mod postfix;
mod primary;
mod unary;

use ast::{BinaryOp, Bits, CompareOp, Expr, ExprId, ExprKind, Type};
use preprocess::TokenKind;
use source::Span;

pub(crate) use self::convert::Purpose;
use crate::constant::wrap;
use crate::parser::{Parsed, Parser};

/// How many operators one expression may have. Later stages recurse on the tree, which is as deep as a
/// chain of operators is long.
const OPERATOR_LIMIT: u32 = 100_000;

#[derive(Clone, Copy)]
enum Infix {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    And,
    Or,
}

#[inline]
fn infix(kind: TokenKind) -> Option<(u8, Infix)> {
    use Infix::{Arithmetic, Compare};
    Some(match kind {
        TokenKind::PipePipe => (1, Infix::Or),
        TokenKind::AmpAmp => (2, Infix::And),
        TokenKind::Pipe => (3, Arithmetic(BinaryOp::Or)),
        TokenKind::Caret => (4, Arithmetic(BinaryOp::Xor)),
        TokenKind::Amp => (5, Arithmetic(BinaryOp::And)),
        TokenKind::EqualEqual => (6, Compare(CompareOp::Equal)),
        TokenKind::BangEqual => (6, Compare(CompareOp::NotEqual)),
        TokenKind::Less => (7, Compare(CompareOp::Less)),
        TokenKind::Greater => (7, Compare(CompareOp::Greater)),
        TokenKind::LessEqual => (7, Compare(CompareOp::LessEqual)),
        TokenKind::GreaterEqual => (7, Compare(CompareOp::GreaterEqual)),
        TokenKind::ShiftLeft => (8, Arithmetic(BinaryOp::ShiftLeft)),
        TokenKind::ShiftRight => (8, Arithmetic(BinaryOp::ShiftRight)),
        TokenKind::Plus => (9, Arithmetic(BinaryOp::Add)),
        TokenKind::Minus => (9, Arithmetic(BinaryOp::Subtract)),
        TokenKind::Star => (10, Arithmetic(BinaryOp::Multiply)),
        TokenKind::Slash => (10, Arithmetic(BinaryOp::Divide)),
        TokenKind::Percent => (10, Arithmetic(BinaryOp::Remainder)),
        _ => return None,
    })
}

#[inline]
fn compound_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        TokenKind::PlusEqual => BinaryOp::Add,
        TokenKind::MinusEqual => BinaryOp::Subtract,
        TokenKind::StarEqual => BinaryOp::Multiply,
        TokenKind::SlashEqual => BinaryOp::Divide,
        TokenKind::PercentEqual => BinaryOp::Remainder,
        TokenKind::ShiftLeftEqual => BinaryOp::ShiftLeft,
        TokenKind::ShiftRightEqual => BinaryOp::ShiftRight,
        TokenKind::AmpEqual => BinaryOp::And,
        TokenKind::PipeEqual => BinaryOp::Or,
        TokenKind::CaretEqual => BinaryOp::Xor,
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub(crate) fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, span })
    }

    /// A constant of an integer or pointer type.
    pub(crate) fn integer(&mut self, value: i128, ty: Type, span: Span) -> ExprId {
        self.add(ExprKind::Constant(Bits::new(value as u128)), ty, span)
    }

    /// Stands for an expression whose error has been reported.
    #[cold]
    pub(crate) fn invalid(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Error, Type::ERROR, span)
    }

    /// Reports an error and returns what stands for the expression.
    #[cold]
    pub(crate) fn reject(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.invalid(span)
    }

    #[inline]
    pub(crate) fn type_of(&self, expr: ExprId) -> Type {
        self.unit[expr].ty
    }

    #[inline]
    pub(crate) fn span_of(&self, expr: ExprId) -> Span {
        self.unit[expr].span
    }

    #[inline]
    pub(crate) fn is_invalid(&self, expr: ExprId) -> bool {
        self.is_error(self.type_of(expr))
    }

    /// The value of a `Constant` of an integer or pointer type.
    #[inline]
    pub(crate) fn constant_value(&self, expr: ExprId) -> Option<i128> {
        let Expr { kind: ExprKind::Constant(bits), ty, .. } = self.unit[expr] else { return None };
        Some(wrap(bits.get() as i128, self.representation(ty)?))
    }

    /// Counts one more link of a chain of operators.
    #[inline]
    fn count_operator(&mut self, result: ExprId) -> Parsed<ExprId> {
        self.operators += u32::from(!matches!(self.unit[result].kind, ExprKind::Constant(_)));
        if self.operators > OPERATOR_LIMIT {
            return Err(self
                .stop(self.token.span, &format!("the expression has more than {OPERATOR_LIMIT} operators")));
        }
        Ok(result)
    }

    /// Runs a rule that starts an expression or an operand of its own.
    #[inline]
    fn open_expression(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        if self.open_expressions == 0 {
            self.operators = 0;
        }
        self.open_expressions += 1;
        let result = self.nested(parse);
        self.open_expressions -= 1;
        result
    }

    /// Runs the rule of an operand that is never evaluated if `is_skipped`.
    #[inline]
    pub(crate) fn operand<T>(&mut self, is_skipped: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_unevaluated;
        self.is_unevaluated |= is_skipped;
        let result = parse(self);
        self.is_unevaluated = outer;
        result
    }

    /// expression: assignment-expression ( `,` assignment-expression )*
    pub(crate) fn expression(&mut self) -> Parsed<ExprId> {
        self.open_expression(|p| {
            let mut left = p.assignment()?;
            while p.eat(TokenKind::Comma) {
                left = p.discarded(left);
                let right = p.assignment()?;
                let right = p.value(right);
                let span = p.span_of(left).to(p.span_of(right));
                let comma = p.add(ExprKind::Comma(left, right), p.type_of(right), span);
                left = p.count_operator(comma)?;
            }
            Ok(left)
        })
    }

    pub(crate) fn assignment_expression(&mut self) -> Parsed<ExprId> {
        self.open_expression(Self::assignment)
    }

    /// The value of an integer constant expression, or `None` after reporting that `what` is not one.
    pub(crate) fn integer_constant_expression(&mut self, what: &str) -> Parsed<Option<i128>> {
        let expr = self.open_expression(Self::conditional_expression)?;
        Ok(self.required_integer(expr, what))
    }

    pub(crate) fn required_integer(&mut self, expr: ExprId, what: &str) -> Option<i128> {
        let expr = self.value(expr);
        let value = self.fold_integer_finally(expr);
        if value.is_none() && !self.contains_error(expr) {
            self.error(self.span_of(expr), format!("{what} must be an integer constant"));
        }
        value
    }

    /// assignment-expression: conditional-expression ( assignment-operator assignment-expression )?
    fn assignment(&mut self) -> Parsed<ExprId> {
        let start = self.token.span;
        let left = self.conditional_expression()?;
        let operator = compound_operator(self.token.kind);
        if operator.is_none() && !self.at(TokenKind::Equal) {
            return Ok(left);
        }
        self.advance();
        let right = self.assignment_expression()?;
        let span = self.span_from(start);
        Ok(match operator {
            Some(operator) => self.update(operator, left, right, false, span),
            None => self.assign(left, right, span),
        })
    }

    /// conditional-expression: binary-expression ( `?` expression? `:` conditional-expression )?
    pub(crate) fn conditional_expression(&mut self) -> Parsed<ExprId> {
        let start = self.token.span;
        let condition = self.binary_expression(1)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let known = self.constant_value(condition).map(|value| value != 0);
        let then = if self.at(TokenKind::Colon) {
            None
        } else {
            Some(self.operand(known == Some(false), Self::expression)?)
        };
        self.expect(TokenKind::Colon)?;
        let otherwise = self.operand(known == Some(true), |p| p.nested(Self::conditional_expression))?;
        let span = self.span_from(start);
        Ok(match then {
            Some(then) => self.conditional(condition, then, otherwise, span),
            None => self.with_temporary(condition, span, |p, read| {
                let (condition, then) = (read(p), read(p));
                p.conditional(condition, then, otherwise, span)
            }),
        })
    }

    /// binary-expression: cast-expression ( operator cast-expression )*, by precedence climbing
    fn binary_expression(&mut self, lowest: u8) -> Parsed<ExprId> {
        let start = self.token.span;
        let mut left = self.cast_expression()?;
        while let Some((level, operator)) = infix(self.token.kind).filter(|entry| entry.0 >= lowest) {
            let (token, in_left) = (self.advance().kind, self.bare_operator(left));
            let is_skipped = match operator {
                Infix::And => self.constant_value(left) == Some(0),
                Infix::Or => self.constant_value(left).is_some_and(|value| value != 0),
                _ => false,
            };
            let right = self.operand(is_skipped, |p| p.binary_expression(level + 1))?;
            let span = self.span_from(start);
            for (inner, operand) in [(in_left, left), (self.bare_operator(right), right)] {
                if let Some(inner) = inner {
                    self.lint_precedence(token, inner, operand);
                }
            }
            let result = match operator {
                Infix::Arithmetic(op) => self.binary(op, left, right, span),
                Infix::Compare(op) => self.compare(op, left, right, span),
                Infix::And => self.logical(true, left, right, span),
                Infix::Or => self.logical(false, left, right, span),
            };
            self.last_operator = Some((result, token));
            left = self.count_operator(result)?;
        }
        Ok(left)
    }

    /// cast-expression: `(` type-name `)` cast-expression | unary-expression
    #[inline]
    fn cast_expression(&mut self) -> Parsed<ExprId> {
        if self.at_parenthesized_type() {
            self.nested(Self::cast_or_compound_literal)
        } else {
            self.unary_expression()
        }
    }

    #[inline]
    fn at_parenthesized_type(&self) -> bool {
        self.at(TokenKind::LeftParen) && self.starts_type_name(self.peek(1))
    }

    fn cast_or_compound_literal(&mut self) -> Parsed<ExprId> {
        let (start, lengths) = (self.token.span, self.lengths.len());
        let ty = self.in_parentheses(Self::type_name)?;
        if self.at(TokenKind::LeftBrace) {
            return self.compound_literal_expression(ty, lengths, start);
        }
        let operand = self.cast_expression()?;
        let cast = self.cast(operand, ty, self.span_from(start));
        Ok(self.with_lengths(lengths, cast))
    }

    /// After the parenthesised type name. `lengths` is how many array lengths were waiting before it.
    fn compound_literal_expression(&mut self, ty: Type, lengths: usize, start: Span) -> Parsed<ExprId> {
        let mut literal = self.compound_literal(ty, start)?;
        if self.lengths.len() > lengths {
            let (ty, span) = (self.type_of(literal), self.span_of(literal));
            let address = self.address_of(literal, span);
            let address = self.with_lengths(lengths, address);
            literal = self.add(ExprKind::Deref(address), ty, span);
        }
        self.postfix_operators(literal, start)
    }

    /// Defines, around the value `body`, the array lengths made since there were `from` of them.
    pub(crate) fn with_lengths(&mut self, from: usize, mut body: ExprId) -> ExprId {
        while self.lengths.len() > from
            && let Some(variable) = self.lengths.pop()
        {
            body = self.add(ExprKind::Let { variable, body }, self.type_of(body), self.span_of(body));
        }
        body
    }

    /// Evaluates `expr` once, and gives `build` a way to read its value any number of times.
    pub(crate) fn with_temporary(
        &mut self,
        expr: ExprId,
        span: Span,
        build: impl FnOnce(&mut Self, &dyn Fn(&mut Self) -> ExprId) -> ExprId,
    ) -> ExprId {
        let value = self.value(expr);
        let value = if self.bit_field(value).is_some() { self.promote(value) } else { value };
        let value = self.folded(value, false);
        let Expr { kind, ty, span: value_span } = self.unit[value];
        if matches!(kind, ExprKind::Constant(_)) || !self.is_complete(ty) || self.is_error(ty) {
            return build(self, &|p| p.add(kind, ty, value_span));
        }
        let variable = self.hidden_variable(ty, Some(ast::Initializer::Value(value)), span);
        let body = build(self, &|p| {
            let place = p.add(ExprKind::Variable(variable), ty, value_span);
            p.value(place)
        });
        self.add(ExprKind::Let { variable, body }, self.type_of(body), span)
    }

    /// Whether some node at or below `expr` satisfies `holds`.
    fn any_node(&self, expr: ExprId, holds: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.unit.walk(ast::Node::Expr(expr), &mut |node| {
            found |= matches!(node, ast::Node::Expr(id) if holds(&self.unit[id]));
            !found
        });
        found
    }

    pub(crate) fn contains_error(&self, expr: ExprId) -> bool {
        self.diagnostics.has_errors() && self.any_node(expr, |expr| self.is_error(expr.ty))
    }

    pub(crate) fn has_side_effects(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        self.any_node(expr, |expr| match expr.kind {
            Assign { .. }
            | Update { .. }
            | Call { .. }
            | Statements { .. }
            | CompoundLiteral(_)
            | Let { .. } => true,
            Builtin { builtin, .. } => !crate::builtin::is_pure(builtin),
            Load(place) => {
                self.type_of(place).is(ast::Qualifiers::VOLATILE)
                    || self.type_of(place).is(ast::Qualifiers::ATOMIC)
            }
            _ => false,
        })
    }
}
