//! OpenMP and OpenACC directives.
//!
//! A directive is read in three steps. `header` reads its line with the one table-driven clause parser
//! (`arguments`, `items`). Then the code that it applies to is parsed as any other, inside a region for
//! each leaf (`regions`). Last, `openmp` or `openacc` builds the nested constructs from the inside out,
//! looking at the typed tree of that code for its form (`canonical`, `atomic`) and for the variables that
//! it uses (`uses`, `sharing`, `mapping`, `levels`).
//!
//! Much of OpenMP is written out as simpler directives and plain C (`synthesis`), so that later stages and
//! the GPU need not know it.
//!
//! A function that returns `None` has reported an error.

mod allocation;
mod arguments;
mod atomic;
mod auto;
mod cancellation;
mod canonical;
mod clause;
mod compare;
mod dependences;
mod device;
mod doacross;
mod elements;
mod explain;
mod header;
mod induction;
mod information;
mod items;
mod iterators;
mod launch;
mod levels;
mod loops;
mod mapping;
mod member_copies;
mod metadirective;
mod nest;
mod nested_compute;
mod openacc;
mod openmp;
mod operators;
mod originals;
mod regions;
mod scan;
mod selectors;
mod shaping;
mod sharing;
mod spelling;
mod state;
mod synthesis;
mod tasks;
mod transform;
mod uses;
mod variants;
mod vector_variants;
mod worksharing;

use ast::directive::Construct;
use ast::{ExprId, Node, StmtId, StmtKind, Type, VariableId};
use directives::{Association, Clause, Language, Leaf};
use preprocess::TokenKind;
use source::{Diagnostic, Span};

pub use self::explain::explain;
use self::header::Header;
pub(crate) use self::regions::Regions;
pub(crate) use self::state::OpenMp;
pub(crate) use self::variants::Declared;
use crate::parser::{Parsed, Parser};

/// What follows a directive's line.
enum Associated {
    Nothing,
    Statement(StmtId),
    Sections(Vec<StmtId>),
}

impl Parser<'_> {
    /// At the token that opens a directive at file scope.
    pub(crate) fn directive_declaration(&mut self) -> Parsed<()> {
        if !self.waits_for_declaration()
            && let Some(mut header) = self.header().filter(|header| header.is_sound)
        {
            self.file_scope_directive(&mut header);
        }
        Ok(())
    }

    fn file_scope_directive(&mut self, header: &mut Header) {
        match header.directive.association() {
            _ if header.directive == Leaf::OmpMetadirective.into() => {
                _ = self.declarative_metadirective(header, Self::file_scope_directive)
            }
            Association::Declaration | Association::Declarative | Association::Delimiter => {
                _ = self.declarative(header)
            }
            _ => {
                self.error(header.span, format!("'{}' can be used only inside a function", header.directive))
            }
        }
    }

    /// At the token that opens a directive in the member list of a struct or union.
    pub(crate) fn directive_among_members(&mut self) {
        if let Some(mut header) = self.header().filter(|header| header.is_sound) {
            self.member_directive(&mut header);
        }
    }

    fn member_directive(&mut self, header: &mut Header) {
        match header.directive.outermost() {
            Leaf::OmpMetadirective => _ = self.declarative_metadirective(header, Self::member_directive),
            Leaf::OmpNothing | Leaf::OmpError => _ = self.declarative(header),
            _ => self.error(header.span, format!("'{}' cannot stand among members", header.directive)),
        }
    }

    /// At the token that opens a directive, where a statement or, if `is_block_item`, a declaration may be.
    pub(crate) fn directive_statement(&mut self, is_block_item: bool) -> Parsed<StmtId> {
        let span = self.token.span;
        match (!self.waits_for_declaration()).then(|| self.header()).flatten() {
            Some(header) => self.headed_statement(header, span, is_block_item),
            None => self.after_non_statement(span, is_block_item),
        }
    }

    /// After a directive's line.
    fn headed_statement(&mut self, mut header: Header, span: Span, is_block_item: bool) -> Parsed<StmtId> {
        if header.is_sound
            && let Some(statement) = self.without_region(&header, is_block_item)
        {
            return statement.map(|built| built.unwrap_or_else(|| self.invalid_statement(header.span)));
        }
        let association = match header.all().peek(&[Clause::OmpDoacross]).next() {
            Some(_) => Association::Standalone,
            None => header.directive.association(),
        };
        if !matches!(association, Association::Block | Association::Loop) {
            let name = header.directive;
            if !header.is_sound {
                return self.after_non_statement(span, is_block_item);
            }
            if association == Association::Separator {
                self.error(header.span, format!("'{name}' must stand directly in the block of 'sections'"));
            } else if !is_block_item && !matches!(name.outermost(), Leaf::OmpNothing | Leaf::AccCache) {
                let error =
                    Diagnostic::error(header.span, format!("'{name}' must stand directly in a block"));
                self.report(error.help("put it in braces"));
            } else if association == Association::Standalone && name != Leaf::AccCache.into() {
                return self.executable(&mut header, association);
            } else if let Some(statement) = self.declarative(&mut header) {
                return Ok(statement);
            }
            return self.after_non_statement(span, is_block_item);
        }
        self.executable(&mut header, association)
    }

    /// Where a statement is needed and the directive was none, the next one serves.
    fn after_non_statement(&mut self, span: Span, is_block_item: bool) -> Parsed<StmtId> {
        if is_block_item || self.at(TokenKind::RightBrace) && self.diagnostics.has_errors() {
            return Ok(self.add_statement(StmtKind::Empty, span));
        }
        self.statement()
    }

    fn declarative(&mut self, header: &mut Header) -> Option<StmtId> {
        self.omp_declarative(header)?;
        let statement = self.device_declaration(header);
        self.refuse_unused_clauses(header);
        statement
    }

    fn executable(&mut self, header: &mut Header, association: Association) -> Parsed<StmtId> {
        if header.is_sound {
            header.is_sound = self.check_nesting(header);
            self.check_originals_are_shared(header);
        }
        let mut before = self.stand_in_for_members(header);
        before.extend(self.before_construct(header));
        let outer = self.regions.current;
        let first_region = self.open_regions(header);
        let built =
            self.associated(header, association).map(|associated| match header.directive.language() {
                _ if !header.is_sound => None,
                Language::OpenMp => self.omp_constructs(header, associated, first_region),
                Language::OpenAcc => self.acc_constructs(header, associated, first_region),
            });
        self.regions.current = outer;
        if outer.is_none() {
            self.resolve_tasks();
            self.openmp.inner.clear();
            self.regions.all.clear();
            self.regions.stand_ins.clear();
        }
        Ok(match built? {
            Some(statement) => {
                self.refuse_unused_clauses(header);
                self.preceded(before, statement)
            }
            None => self.invalid_statement(header.span),
        })
    }

    fn invalid_statement(&mut self, span: Span) -> StmtId {
        let invalid = self.invalid(span);
        self.add_statement(StmtKind::Expr(invalid), span)
    }

    fn associated(&mut self, header: &Header, association: Association) -> Parsed<Associated> {
        match association {
            Association::Standalone => Ok(Associated::Nothing),
            _ if header.directive.innermost() == Leaf::OmpSections => {
                self.sections().map(Associated::Sections)
            }
            _ => self.structured_block(Self::statement).map(Associated::Statement),
        }
    }

    /// `{` block-item* ( `#pragma omp section` block-item+ )* `}`
    fn sections(&mut self) -> Parsed<Vec<StmtId>> {
        self.expect(TokenKind::LeftBrace)?;
        let at_separator = |p: &Self| p.at(TokenKind::OmpPragma) && p.word_ahead(1) == Some("section");
        let at_end = |p: &Self| matches!(p.token.kind, TokenKind::RightBrace | TokenKind::End);
        let mut sections = Vec::new();
        while !at_end(self) {
            if at_separator(self) {
                self.header();
            }
            sections.push(self.structured_block(|p| {
                let (first, start) = (p.items.len(), p.token.span);
                while !at_end(p) && !at_separator(p) {
                    p.recovering(|p| p.nested(Self::block_item));
                }
                p.check_unused_variables();
                let statements = p.take_items(first);
                Ok(p.add_statement(StmtKind::Block(statements), p.span_from(start)))
            })?);
        }
        self.expect(TokenKind::RightBrace).map(|_| sections)
    }

    /// The text of the identifier or keyword that is `offset` tokens ahead.
    fn word_ahead(&self, offset: usize) -> Option<&str> {
        self.peek(offset).identifier().map(|name| self.name(name))
    }

    fn refuse<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.error(span, message);
        None
    }

    /// Whether an error has been reported for a part of the statement, which may then have any form.
    fn has_invalid_part(&self, statement: StmtId) -> bool {
        let mut found = false;
        self.unit.walk(Node::Stmt(statement), &mut |node| {
            found |= matches!(node, Node::Expr(expr) if self.is_invalid(expr));
            !found
        });
        found
    }

    fn construct_statement(&mut self, construct: Construct, header: &Header) -> StmtId {
        self.add_statement(StmtKind::Directive(Box::new(construct)), header.span)
    }

    fn construct_mut(&mut self, statement: StmtId) -> Option<&mut Construct> {
        if let StmtKind::Directive(construct) = &mut self.unit.stmts[statement].kind {
            Some(construct)
        } else {
            None
        }
    }

    fn variable_name(&self, variable: VariableId) -> String {
        self.unit[variable].name.map_or("", |name| self.name(name)).to_owned()
    }

    fn long(&mut self, value: i128, span: Span) -> ExprId {
        self.integer(value, Type::LONG, span)
    }
}
