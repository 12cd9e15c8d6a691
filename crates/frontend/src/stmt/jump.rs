//! Labels and jumps, and where a jump may not go.
//!
//! The regions that a jump must not enter form a tree: the scope of a variably modified type, a statement
//! expression, and the structured block of a directive, which a jump must not leave either. Each label
//! and each `goto` notes the innermost one around it, and the two are compared at the function's end.

use ast::{ExprId, ExprKind, Label, LabelId, StmtId, StmtKind, Type};
use hashbrown::HashMap;
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use super::switch::Switch;
use crate::decl::attribute::{Attribute, Attributes};
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Namespace};

#[derive(Clone, Copy, PartialEq, Eq)]
enum BarrierKind {
    VariablyModified,
    StatementExpression,
    DataScope,
    StructuredBlock,
}

/// An index into [`Jumps::barriers`]; `None` is the whole function. An outer one is less than an inner one.
pub(crate) type BarrierId = Option<usize>;

struct Barrier {
    kind: BarrierKind,
    span: Span,
    parent: BarrierId,
}

#[derive(Default)]
struct LabelState {
    defined_in: Option<BarrierId>,
    /// The first reference.
    used_at: Option<Span>,
    may_be_unused: bool,
}

/// What `break` or `continue` would do here.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Target {
    #[default]
    Nothing,
    Statement,
    LeavesStructuredBlock,
}

#[derive(Default)]
pub(crate) struct Jumps {
    barriers: Vec<Barrier>,
    pub(crate) barrier: BarrierId,
    by_name: HashMap<Symbol, LabelId>,
    labels: std::collections::BTreeMap<LabelId, LabelState>,
    gotos: Vec<(LabelId, BarrierId, Span)>,
    pub(super) on_break: Target,
    on_continue: Target,
    structured_blocks: u32,
    pub(super) switches: Vec<Switch>,
}

impl Jumps {
    fn enter(&mut self, kind: BarrierKind, span: Span) {
        self.barriers.push(Barrier { kind, span, parent: self.barrier });
        self.barrier = Some(self.barriers.len() - 1);
    }

    /// The error for a jump at `span` from inside one barrier to inside another.
    pub(super) fn crossing(
        &self,
        mut from: BarrierId,
        to: BarrierId,
        what: &str,
        span: Span,
    ) -> Option<Diagnostic> {
        while from != to {
            let barrier = &self.barriers[from.max(to)?];
            let region = match barrier.kind {
                BarrierKind::VariablyModified => "the scope of a variably modified type",
                BarrierKind::DataScope => "the scope of a 'declare' directive",
                BarrierKind::StatementExpression => "a statement expression",
                BarrierKind::StructuredBlock => "the structured block of a directive",
            };
            if to > from || barrier.kind == BarrierKind::StructuredBlock {
                let verb = if to > from { "enter" } else { "leave" };
                return Some(
                    Diagnostic::error(span, format!("{what} cannot {verb} {region}"))
                        .label(barrier.span, "it starts here"),
                );
            }
            from = barrier.parent;
        }
        None
    }
}

impl Parser<'_> {
    /// Statements are only parsed inside a function.
    pub(super) fn jumps(&mut self) -> Parsed<&mut Jumps> {
        self.function.as_mut().map(|function| &mut function.jumps).ok_or(Reported)
    }

    /// Notes that the rest of the scope is that of a name of type `ty`.
    #[inline]
    pub(crate) fn enter_variably_modified_scope(&mut self, ty: Type, span: Span) {
        if self.function.is_some()
            && self.is_variably_modified(ty)
            && let Ok(jumps) = self.jumps()
        {
            jumps.enter(BarrierKind::VariablyModified, span);
        }
    }

    /// Notes that the rest of the scope is a statement expression.
    pub(crate) fn enter_statement_expression(&mut self, span: Span) {
        self.jumps().into_iter().for_each(|jumps| jumps.enter(BarrierKind::StatementExpression, span));
    }

    /// Notes that the rest of the scope is a data region.
    pub(crate) fn enter_data_scope(&mut self, span: Span) {
        self.jumps().into_iter().for_each(|jumps| jumps.enter(BarrierKind::DataScope, span));
    }

    fn with_targets<T>(
        &mut self,
        targets: (Target, Target),
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let jumps = self.jumps()?;
        let outer = (jumps.on_break, jumps.on_continue);
        (jumps.on_break, jumps.on_continue) = targets;
        let result = parse(self);
        let jumps = self.jumps()?;
        (jumps.on_break, jumps.on_continue) = outer;
        result
    }

    /// Runs `parse` in a scope that no jump may enter or leave.
    pub(crate) fn structured_block<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let span = self.token.span;
        self.scoped(|p| {
            let jumps = p.jumps()?;
            jumps.enter(BarrierKind::StructuredBlock, span);
            jumps.structured_blocks += 1;
            let leaving =
                |target| if target == Target::Nothing { target } else { Target::LeavesStructuredBlock };
            let targets = (leaving(jumps.on_break), leaving(jumps.on_continue));
            let result = p.with_targets(targets, parse);
            p.jumps()?.structured_blocks -= 1;
            result
        })
    }

    pub(crate) fn loop_body(&mut self) -> Parsed<StmtId> {
        self.with_targets((Target::Statement, Target::Statement), Self::statement)
    }

    pub(super) fn switch_body(&mut self) -> Parsed<StmtId> {
        let on_continue = self.jumps()?.on_continue;
        self.with_targets((Target::Statement, on_continue), Self::statement)
    }

    fn check_target(&mut self, target: Target, outside: &str) -> Parsed<()> {
        match target {
            Target::Statement => {}
            Target::Nothing => {
                self.error(self.token.span, format!("'{}' is not inside {outside}", self.word()))
            }
            Target::LeavesStructuredBlock => {
                self.error(
                    self.token.span,
                    format!("'{}' cannot leave the structured block of a directive", self.word()),
                );
            }
        }
        self.advance();
        self.expect_semicolon()
    }

    /// `break` `;`
    pub(super) fn break_statement(&mut self) -> Parsed<StmtKind> {
        let target = self.jumps()?.on_break;
        self.check_target(target, "a loop or 'switch'").map(|()| StmtKind::Break)
    }

    /// `continue` `;`
    pub(super) fn continue_statement(&mut self) -> Parsed<StmtKind> {
        let target = self.jumps()?.on_continue;
        self.check_target(target, "a loop").map(|()| StmtKind::Continue)
    }

    pub(super) fn check_return(&mut self, span: Span) {
        if self.jumps().is_ok_and(|jumps| jumps.structured_blocks > 0) {
            self.error(span, "'return' cannot leave the structured block of a directive");
        }
    }

    fn label_named(&mut self, name: Symbol, span: Span) -> Parsed<(LabelId, &mut LabelState)> {
        let local = self.scopes.binding(name, Namespace::Label).map(|binding| binding.entity);
        let jumps = &mut self.function.as_mut().ok_or(Reported)?.jumps;
        let id = match local {
            Some(Entity::Label(id)) => id,
            _ => *jumps
                .by_name
                .entry(name)
                .or_insert_with(|| self.unit.labels.push(Label { name, span, address_taken: false })),
        };
        Ok((id, jumps.labels.entry(id).or_default()))
    }

    fn used_label(&mut self) -> Parsed<LabelId> {
        let (name, span) = self.expect_identifier()?;
        let (id, state) = self.label_named(name, span)?;
        state.used_at.get_or_insert(span);
        Ok(id)
    }

    /// The identifier that a `goto` or an `asm goto` jumps to.
    pub(super) fn jump_target(&mut self) -> Parsed<LabelId> {
        let (span, id) = (self.token.span, self.used_label()?);
        let jumps = self.jumps()?;
        jumps.gotos.push((id, jumps.barrier, span));
        Ok(id)
    }

    /// `goto` identifier `;` | `goto` `*` expression `;`
    pub(super) fn goto_statement(&mut self) -> Parsed<StmtKind> {
        let span = self.advance().span;
        let kind = if self.eat(TokenKind::Star) {
            let target = self.expression()?;
            let target = self.value(target);
            if !self.is_pointer(self.type_of(target)) && !self.is_invalid(target) {
                self.error(self.span_of(target), "the target of a computed 'goto' must be a pointer");
            }
            if self.jumps()?.structured_blocks > 0 {
                self.error(
                    span,
                    "a computed 'goto' in the structured block of a directive is not implemented",
                );
            }
            StmtKind::IndirectGoto(target)
        } else {
            StmtKind::Goto(self.jump_target()?)
        };
        self.expect_semicolon()?;
        Ok(kind)
    }

    /// After `&&`: identifier
    pub(crate) fn label_address(&mut self, start: Span) -> Parsed<ExprId> {
        if self.function.is_none() {
            return Err(self.fail(start, "the address of a label can only be taken inside a function"));
        }
        let id = self.used_label()?;
        self.unit.labels[id].address_taken = true;
        let ty = self.pointer_to(Type::VOID);
        Ok(self.add(ExprKind::LabelAddress(id), ty, self.span_from(start)))
    }

    /// `__label__` identifier ( `,` identifier )* `;`
    pub(super) fn local_labels(&mut self) -> Parsed<()> {
        self.advance();
        loop {
            let (name, span) = self.expect_identifier()?;
            let id = self.unit.labels.push(Label { name, span, address_taken: false });
            self.scopes.bind(name, Entity::Label(id), span);
            if !self.eat(TokenKind::Comma) {
                return self.expect_semicolon();
            }
        }
    }

    /// label: identifier `:` attribute* | case-label
    ///
    /// Appends it to [`Parser::items`]. Returns false if there is none.
    #[inline]
    pub(super) fn label(&mut self) -> Parsed<bool> {
        match self.keyword() {
            Some(Keyword::Case | Keyword::Default) => self.case_label()?,
            None if self.at(TokenKind::Identifier) && self.peek(1).kind == TokenKind::Colon => {
                self.named_label()?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn named_label(&mut self) -> Parsed<()> {
        let (name, span) = self.expect_identifier()?;
        self.advance();
        let mut attributes = Attributes::default();
        if self.keyword() == Some(Keyword::Attribute) {
            self.attributes(&mut attributes)?;
        }
        let barrier = self.jumps()?.barrier;
        let (id, state) = self.label_named(name, span)?;
        state.may_be_unused = attributes.has(Attribute::Unused);
        if state.defined_in.replace(barrier).is_some() {
            let error = Diagnostic::error(span, format!("duplicate label '{}'", self.name(name)));
            self.report(error.label(self.unit[id].span, "previous definition"));
        }
        self.unit.labels[id].span = span;
        self.push_item(StmtKind::Label(id), span);
        Ok(())
    }

    /// Checks the function's jumps, and returns its labels.
    pub(crate) fn finish_jumps(&mut self) -> Vec<LabelId> {
        let jumps = self.jumps().map(std::mem::take).unwrap_or_default();
        for (&id, state) in &jumps.labels {
            let Label { name, span, .. } = self.unit[id];
            match (state.defined_in, state.used_at) {
                (None, Some(span)) => {
                    self.error(span, format!("label '{}' is used but not defined", self.name(name)))
                }
                (Some(_), None) if !state.may_be_unused => {
                    self.warn(span, "unused-label", format!("unused label '{}'", self.name(name)))
                }
                _ => {}
            }
        }
        for &(id, from, span) in &jumps.gotos {
            let error = jumps.labels[&id].defined_in.and_then(|to| jumps.crossing(from, to, "'goto'", span));
            error.into_iter().for_each(|error| self.report(error));
        }
        jumps.labels.into_keys().collect()
    }
}
