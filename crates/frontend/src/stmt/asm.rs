//! Inline assembly.

use std::fmt::Write;

use ast::{Asm, AsmOperand, ExprId, Qualifiers, StmtKind};
use preprocess::TokenKind;
use source::{Span, Symbol};

use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};

/// GCC's limit on the operands and labels of one statement.
const OPERAND_LIMIT: usize = 30;

fn allows_only_memory(constraint: &str) -> bool {
    let mut letters = constraint.chars().filter(|letter| !"=+&%,*?!<> ".contains(*letter)).peekable();
    letters.peek().is_some() && letters.all(|letter| matches!(letter, 'm' | 'o' | 'V'))
}

impl Parser<'_> {
    /// `asm` ( `volatile` | `inline` | `goto` )* `(` string ( `:` outputs ( `:` inputs ( `:` clobbers ( `:` labels )? )? )? )? `)` `;`
    pub(super) fn asm_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let (mut volatile, mut is_goto) = (false, false);
        loop {
            match self.keyword() {
                Some(Keyword::Qualifier(Qualifiers::VOLATILE)) => volatile = true,
                Some(Keyword::Goto) => is_goto = true,
                Some(Keyword::Inline) => {}
                _ => break,
            }
            self.advance();
        }
        self.expect(TokenKind::LeftParen)?;
        let span = self.token.span;
        let mut template = self.plain_string()?;
        let basic = !self.at(TokenKind::Colon);
        let mut names = Vec::new();
        let outputs = self.asm_section(|p| p.asm_operand(true, &mut names))?;
        let mut inputs = self.asm_section(|p| p.asm_operand(false, &mut names))?;
        let clobbers = self.asm_section(Self::plain_string)?;
        let labels = if is_goto { self.asm_section(Self::jump_target)? } else { Vec::new() };
        self.expect(TokenKind::RightParen)?;
        self.expect_semicolon()?;
        // An operand that is both read and written counts twice before the labels.
        names.extend(outputs.iter().filter(|output| output.constraint.contains('+')).map(|_| None));
        names.extend(labels.iter().map(|&label| Some(self.unit[label].name)));
        if names.len() > OPERAND_LIMIT {
            return Err(
                self.fail(span, format!("an 'asm' statement can have at most {OPERAND_LIMIT} operands"))
            );
        }
        for input in &mut inputs {
            input.constraint = self.number_constraint(&input.constraint, &names[..outputs.len()], span);
        }
        if !basic {
            template = self.number_template(&template, &names, span);
        }
        let volatile = volatile || is_goto || outputs.is_empty();
        Ok(StmtKind::Asm(Box::new(Asm { template, basic, volatile, outputs, inputs, clobbers, labels })))
    }

    /// ( `:` ( item ( `,` item )* )? )?
    fn asm_section<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(TokenKind::Colon) && !matches!(self.token.kind, TokenKind::Colon | TokenKind::RightParen)
        {
            items.push(item(self)?);
            while self.eat(TokenKind::Comma) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// ( `[` identifier `]` )? string `(` expression `)`
    fn asm_operand(&mut self, is_output: bool, names: &mut Vec<Option<Symbol>>) -> Parsed<AsmOperand> {
        let mut name = None;
        if self.eat(TokenKind::LeftBracket) {
            name = Some(self.expect_identifier()?.0);
            self.expect(TokenKind::RightBracket)?;
        }
        names.push(name);
        let span = self.token.span;
        let constraint = self.plain_string()?;
        let expr = self.in_parentheses(Self::expression)?;
        if is_output != constraint.contains(['=', '+']) {
            let message = if is_output {
                "an output constraint needs '=' or '+'"
            } else {
                "an input constraint cannot have '=' or '+'"
            };
            self.error(span, message);
        }
        let in_memory = allows_only_memory(&constraint);
        if in_memory && self.unit[expr].kind.is_place() && self.bit_field(expr).is_some() {
            self.error(self.span_of(expr), "a bit-field cannot be a memory operand");
        }
        let expr = match () {
            _ if is_output && in_memory && self.is_lvalue(expr) => expr,
            _ if is_output => {
                if self.check_modifiable(expr) {
                    expr
                } else {
                    self.invalid(span)
                }
            }
            _ if in_memory => self.in_memory(expr),
            _ => self.asm_input(expr),
        };
        Ok(AsmOperand { constraint, expr })
    }

    fn asm_input(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        match self.type_of(value) {
            ty if self.is_void(ty) => {
                self.reject(self.span_of(value), "an operand cannot have the type 'void'")
            }
            ty if self.is_integer(ty) => self.folded(value, true),
            _ => value,
        }
    }

    /// The place itself, or a temporary that holds the value.
    fn in_memory(&mut self, expr: ExprId) -> ExprId {
        if self.is_lvalue(expr) {
            return expr;
        }
        let value = self.asm_input(expr);
        let ast::Expr { ty, span, .. } = self.unit[value];
        let variable = self.hidden_variable(ty, Some(ast::Initializer::Value(value)), span);
        self.add(ast::ExprKind::CompoundLiteral(variable), ty, span)
    }

    /// The number of the operand that `text` starts with, as digits or as `[name]`, and the rest of the text.
    fn operand_number<'t>(
        &mut self,
        text: &'t str,
        names: &[Option<Symbol>],
        span: Span,
    ) -> Option<(usize, &'t str)> {
        let (written, rest, number) = match text.strip_prefix('[').and_then(|text| text.split_once(']')) {
            Some((name, rest)) => (
                name,
                rest,
                names.iter().position(|known| known.is_some_and(|known| self.name(known) == name)),
            ),
            None => {
                let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
                (
                    Some(digits).filter(|digits| !digits.is_empty())?,
                    rest,
                    digits.parse().ok().filter(|&number| number < names.len()),
                )
            }
        };
        if number.is_none() {
            self.error(span, format!("the 'asm' statement has no operand '{written}'"));
        }
        Some((number.unwrap_or(0), rest))
    }

    /// Replaces each `[name]` in an input's constraint by the number of that output.
    fn number_constraint(&mut self, mut rest: &str, outputs: &[Option<Symbol>], span: Span) -> String {
        let mut out = String::new();
        while let Some(letter) = rest.chars().next() {
            rest = match self.operand_number(rest, outputs, span) {
                Some((number, after)) => {
                    let _ = write!(out, "{number}");
                    after
                }
                None => {
                    out.push(letter);
                    &rest[letter.len_utf8()..]
                }
            };
        }
        out
    }

    /// Replaces each `%[name]` by the operand's number. A letter may follow the `%`.
    fn number_template(&mut self, mut rest: &str, names: &[Option<Symbol>], span: Span) -> String {
        let mut out = String::new();
        while let Some(percent) = rest.find('%') {
            let modifier = rest.as_bytes().get(percent + 1).copied().unwrap_or(0);
            let (head, tail) =
                rest.split_at(percent + 1 + usize::from(modifier == b'%' || modifier.is_ascii_alphabetic()));
            out.push_str(head);
            rest = tail;
            if modifier != b'%'
                && let Some((number, after)) = self.operand_number(tail, names, span)
            {
                let _ = write!(out, "{number}");
                rest = after;
            }
        }
        out + rest
    }
}
