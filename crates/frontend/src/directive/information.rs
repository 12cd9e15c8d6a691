//! `error` and the assumptions.

use abi::Entry;
use ast::{Builtin, ExprKind, Node, StmtId, Type};
use directives::Clause::*;
use directives::{Association, Language, Word};
use preprocess::literal::Encoding;
use source::Span;

use super::clause::Clauses;
use super::header::Header;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;

const NO_MESSAGE: &str = "an 'error' directive was reached";

pub(super) fn acts_at_execution(header: &Header) -> bool {
    header.all().get(OmpAt).is_some_and(|clause| clause.keyword() == Some(Word::Execution))
}

fn is_fatal(clauses: Clauses) -> bool {
    clauses.get(OmpSeverity).is_none_or(|clause| clause.keyword() == Some(Word::Fatal))
}

impl Parser<'_> {
    /// The step that reports as `message` and `severity` say. `before` evaluates the text.
    pub(super) fn runtime_message(
        &mut self,
        clauses: Clauses,
        default: &str,
        before: &mut Vec<Step>,
        span: Span,
    ) -> Step {
        let origin = self
            .map
            .position(span)
            .map_or(String::new(), |at| format!("{}:{}:{}", at.file, at.line, at.column));
        let [origin, default] =
            [&origin, default].map(|text| self.string(text.into(), Encoding::Plain, span));
        let text = clauses.value(OmpMessage).map_or(default, |text| self.held(text, before, span));
        if text != default && !self.is_pointer(self.type_of(text)) {
            self.error(self.span_of(text), "'message' needs a string");
        }
        Step::Do(Term::Service(
            Entry::Message,
            vec![term(origin), term(text), term(i128::from(is_fatal(clauses)))],
        ))
    }

    pub(super) fn error_at_execution(&mut self, header: &Header) -> StmtId {
        let mut steps = Vec::new();
        let report = self.runtime_message(header.all(), NO_MESSAGE, &mut steps, header.span);
        steps.push(report);
        self.block_of(steps, header.span)
    }

    pub(super) fn error_at_compilation(&mut self, header: &Header) {
        let (clauses, mut text) = (header.all(), Some(NO_MESSAGE.to_owned()));
        if let Some(message) = clauses.value(OmpMessage) {
            text = None;
            self.unit.walk(Node::Expr(message), &mut |node| match node {
                Node::Expr(expr) if let ExprKind::String(string) = self.unit[expr].kind => {
                    text = Some(
                        String::from_utf8_lossy(&self.unit.strings[string]).trim_end_matches('\0').to_owned(),
                    );
                    false
                }
                Node::Expr(expr) => {
                    matches!(self.unit[expr].kind, ExprKind::AddressOf(_) | ExprKind::Cast(_))
                }
                Node::Stmt(_) => false,
            });
        }
        match (text, is_fatal(clauses)) {
            _ if acts_at_execution(header) => {
                self.error(header.span, "'at(execution)' can be used only inside a function")
            }
            (None, _) => self.error(header.span, "a message at compilation must be a string literal"),
            (Some(text), true) => self.error(header.span, text),
            (Some(text), false) => self.warn(header.span, "openmp", text),
        }
    }

    /// Checks the assumptions. Only `holds` tells the optimiser something that it can use.
    pub(super) fn assumptions(&mut self, header: &Header) -> Vec<Step> {
        let (clauses, mut named) = (header.all(), Vec::new());
        clauses.allow(&[OmpNoOpenmp, OmpNoOpenmpConstructs, OmpNoOpenmpRoutines, OmpNoParallelism]);
        for clause in clauses.each(&[OmpAbsent, OmpContains]) {
            let name = |p: &mut Self| {
                let span = p.token.span;
                let found = p.directive_ahead(Language::OpenMp, 0).filter(|(directive, _)| {
                    matches!(
                        directive.association(),
                        Association::Block | Association::Loop | Association::Standalone
                    )
                });
                let (directive, words) =
                    found.or_else(|| p.refuse(span, "expected the name of an executable directive"))?;
                p.seek(p.position() + words);
                if named.iter().any(|&(other, kind)| other == directive && kind != clause.kind) {
                    p.error(span, format!("'{directive}' cannot be in both 'absent' and 'contains'"));
                }
                named.push((directive, clause.kind));
                Some(())
            };
            self.reread(&clause.argument, |p| p.comma_list(name));
        }
        let mut steps = Vec::new();
        for &condition in clauses.each(&[OmpHolds]).flat_map(|clause| clause.values()) {
            // The condition is not evaluated.
            if !self.has_side_effects(condition) {
                let never =
                    ExprKind::Builtin { builtin: Builtin::Unreachable, arguments: self.unit.expr_list(&[]) };
                steps.push((!term(condition)).then(vec![Step::Do(term(self.add(
                    never,
                    Type::VOID,
                    header.span,
                )))]));
            }
        }
        steps
    }
}
