//! Statements and blocks.

mod asm;
mod jump;
mod switch;

use ast::{ExprId, ExprKind, List, LoopHints, Stmt, StmtId, StmtKind};
use preprocess::{TokenKind, Version};
use source::{Diagnostic, Span};

pub(crate) use self::jump::Jumps;
use crate::decl::attribute::Attributes;
use crate::expr::Purpose;
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    pub(crate) fn add_statement(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.unit.stmts.push(Stmt { kind, span })
    }

    /// Appends a statement to the innermost block.
    pub(crate) fn push_item(&mut self, kind: StmtKind, span: Span) {
        let statement = self.add_statement(kind, span);
        self.items.push(statement);
    }

    /// Removes the items from index `first` on, and makes a list of them.
    pub(crate) fn take_items(&mut self, first: usize) -> List<StmtId> {
        let list = self.unit.stmt_list(&self.items[first..]);
        self.items.truncate(first);
        list
    }

    /// Runs `parse`. If it has appended items, they and its statement become a block.
    #[inline]
    fn with_items(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<StmtId>) -> Parsed<StmtId> {
        let (first, start) = (self.items.len(), self.token.span);
        let statement = parse(self).inspect_err(|_| self.items.truncate(first))?;
        if self.items.len() == first {
            return Ok(statement);
        }
        self.items.push(statement);
        let statements = self.take_items(first);
        Ok(self.add_statement(StmtKind::Block(statements), self.span_from(start)))
    }

    /// compound-statement: `{` block-item* `}`
    pub(crate) fn block(&mut self) -> Parsed<StmtId> {
        let (first, start) = (self.items.len(), self.expect(TokenKind::LeftBrace)?);
        let end = self.scoped(Self::block_items);
        let statements = self.take_items(first);
        Ok(self.add_statement(StmtKind::Block(statements), start.to(end?)))
    }

    /// block-item* `}`, in the current scope. Appends them to [`Parser::items`], and returns the brace's span.
    pub(crate) fn block_items(&mut self) -> Parsed<Span> {
        while !matches!(self.token.kind, TokenKind::RightBrace | TokenKind::End) {
            self.recovering(|p| p.nested(Self::block_item));
        }
        let end = self.expect(TokenKind::RightBrace)?;
        self.check_unused_variables();
        Ok(end)
    }

    /// block-item: label | declaration | unlabeled-statement | `__label__` identifier ( `,` identifier )* `;`
    pub(crate) fn block_item(&mut self) -> Parsed<()> {
        if self.label()? {
            return Ok(());
        }
        if self.at_attribute() && !self.attributes_start_declaration()? {
            return self.attributes(&mut Attributes::default());
        }
        let statement = match self.token.kind {
            TokenKind::Pragma => {
                self.pragma();
                return Ok(());
            }
            TokenKind::OmpPragma | TokenKind::AccPragma => self.directive_statement(true)?,
            _ if self.keyword() == Some(Keyword::Label) => return self.local_labels(),
            _ if self.at_declaration() => return self.declaration(),
            _ => self.unlabeled_statement()?,
        };
        self.items.push(statement);
        Ok(())
    }

    /// Whether a declaration follows the attributes at the cursor.
    fn attributes_start_declaration(&mut self) -> Parsed<bool> {
        let start = self.position();
        while self.at_attribute() {
            self.eat_keyword(Keyword::Attribute);
            self.skip_balanced()?;
        }
        let is_declaration = self.at_declaration();
        self.seek(start);
        Ok(is_declaration)
    }

    /// statement: label* unlabeled-statement
    pub(crate) fn statement(&mut self) -> Parsed<StmtId> {
        self.nested(|p| {
            p.with_items(|p| {
                loop {
                    p.attributes(&mut Attributes::default())?;
                    if p.label()? {
                        continue;
                    }
                    match p.token.kind {
                        TokenKind::Pragma => p.pragma(),
                        TokenKind::OmpPragma | TokenKind::AccPragma => return p.directive_statement(false),
                        _ if p.at_declaration() => {
                            let error = Diagnostic::error(
                                p.token.span,
                                "a declaration cannot be the body of a statement",
                            );
                            p.report(error.help("put it in braces"));
                            p.declaration()?;
                            return Ok(p.add_statement(StmtKind::Empty, p.previous_span()));
                        }
                        _ => return p.unlabeled_statement(),
                    }
                }
            })
        })
    }

    fn unlabeled_statement(&mut self) -> Parsed<StmtId> {
        let start = self.token.span;
        let hints = std::mem::take(&mut self.pragmas.hints);
        let kind = match self.keyword() {
            Some(Keyword::For) => return self.scoped(|p| p.with_items(|p| p.for_statement(hints))),
            Some(Keyword::While) => self.scoped(|p| p.while_statement(hints))?,
            Some(Keyword::Do) => self.scoped(|p| p.do_statement(hints))?,
            _ if hints.unroll.is_some() || hints.independent => {
                return Err(self.expected("a loop after the pragma"));
            }
            Some(Keyword::If) => self.scoped(Self::if_statement)?,
            Some(Keyword::Switch) => self.scoped(Self::switch_statement)?,
            Some(Keyword::Goto) => self.goto_statement()?,
            Some(Keyword::Break) => self.break_statement()?,
            Some(Keyword::Continue) => self.continue_statement()?,
            Some(Keyword::Return) => self.return_statement()?,
            Some(Keyword::Asm) => self.asm_statement()?,
            Some(Keyword::Else) => return Err(self.fail(start, "'else' without a previous 'if'")),
            _ if self.at(TokenKind::LeftBrace) => return self.block(),
            _ if self.eat(TokenKind::Semicolon) => StmtKind::Empty,
            _ => {
                let value = self.discarded_expression()?;
                self.expect_semicolon()?;
                StmtKind::Expr(value)
            }
        };
        Ok(self.add_statement(kind, self.span_from(start)))
    }

    fn discarded_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.expression()?;
        Ok(self.discarded(expr))
    }

    fn controlling_expression(&mut self) -> Parsed<ExprId> {
        let expr = self.expression()?;
        if matches!(self.unit[expr].kind, ExprKind::Assign { .. }) && self.parenthesized != Some(expr) {
            let warning = Diagnostic::warning(
                self.span_of(expr),
                "parentheses",
                "an assignment is used as a condition",
            );
            self.report(warning.help("write '==' to compare, or put the assignment in parentheses"));
        }
        Ok(self.condition(expr))
    }

    /// `if` `(` expression `)` statement ( `else` statement )?
    fn if_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let condition = self.in_parentheses(Self::controlling_expression)?;
        let then = self.statement()?;
        let otherwise = if self.eat_keyword(Keyword::Else) { Some(self.statement()?) } else { None };
        Ok(StmtKind::If { condition, then, otherwise })
    }

    /// `while` `(` expression `)` statement
    fn while_statement(&mut self, hints: LoopHints) -> Parsed<StmtKind> {
        self.advance();
        let condition = Some(self.in_parentheses(Self::controlling_expression)?);
        Ok(StmtKind::Loop { condition, step: None, body: self.loop_body()?, test_first: true, hints })
    }

    /// `do` statement `while` `(` expression `)` `;`
    fn do_statement(&mut self, hints: LoopHints) -> Parsed<StmtKind> {
        self.advance();
        let body = self.loop_body()?;
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("'while'"));
        }
        let condition = Some(self.in_parentheses(Self::controlling_expression)?);
        self.expect_semicolon()?;
        Ok(StmtKind::Loop { condition, step: None, body, test_first: false, hints })
    }

    /// `for` `(` ( declaration | expression? `;` ) expression? `;` expression? `)` statement
    fn for_statement(&mut self, hints: LoopHints) -> Parsed<StmtId> {
        let start = self.advance().span;
        self.expect(TokenKind::LeftParen)?;
        if self.at_declaration() {
            self.for_declaration()?;
        } else if !self.eat(TokenKind::Semicolon) {
            let value = self.discarded_expression()?;
            self.push_item(StmtKind::Expr(value), self.span_of(value));
            self.expect(TokenKind::Semicolon)?;
        }
        let condition =
            if self.at(TokenKind::Semicolon) { None } else { Some(self.controlling_expression()?) };
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::RightParen) { None } else { Some(self.discarded_expression()?) };
        self.expect(TokenKind::RightParen)?;
        let body = self.loop_body()?;
        self.check_unused_variables();
        Ok(self.add_statement(
            StmtKind::Loop { condition, step, body, test_first: true, hints },
            self.span_from(start),
        ))
    }

    fn for_declaration(&mut self) -> Parsed<()> {
        let start = self.token.span;
        self.declaration()?;
        let is_automatic = |binding: &crate::scope::Binding| match binding.entity {
            crate::scope::Entity::Variable(id) => matches!(self.unit[id].storage, ast::Storage::Automatic(_)),
            _ => false,
        };
        if !self.is_at_least(Version::C99) {
            self.error(start, "a declaration in a 'for' statement needs C99 or later");
        } else if !self.is_at_least(Version::C23) && !self.scopes.innermost().iter().all(is_automatic) {
            self.error(start, "a 'for' statement can only declare automatic variables");
        }
        Ok(())
    }

    /// `return` expression? `;`
    fn return_statement(&mut self) -> Parsed<StmtKind> {
        let span = self.advance().span;
        let result = self.function.as_ref().map_or(ast::Type::ERROR, |function| function.result);
        self.check_return(span);
        let mut value = None;
        if !self.at(TokenKind::Semicolon) {
            let expr = self.expression()?;
            value = Some(if self.is_void(result) {
                if !self.is_void(self.type_of(expr)) && !self.is_invalid(expr) {
                    self.warn(
                        span,
                        "return-mismatch",
                        "'return' has a value, but the function returns 'void'",
                    );
                }
                self.cast(expr, ast::Type::VOID, self.span_of(expr))
            } else {
                self.assignment_conversion(expr, result, Purpose::Return)
            });
        } else if !self.is_void(result) && !self.is_error(result) && self.is_at_least(Version::C99) {
            self.warn(
                span,
                "return-mismatch",
                format!("'return' has no value, but the function returns {}", self.quote(result)),
            );
        }
        self.expect_semicolon()?;
        Ok(StmtKind::Return(value))
    }
}
