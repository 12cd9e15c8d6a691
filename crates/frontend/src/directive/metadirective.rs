//! `metadirective`. The statement after it is parsed once for each directive that may be chosen.

use std::ops::Range;

use ast::{StmtId, StmtKind};
use directives::Clause::*;
use directives::{Association, Language, Leaf};
use preprocess::TokenKind;

use super::clause::Argument;
use super::header::Header;
use super::selectors::Choice;
use super::synthesis::Step;
use crate::parser::{Parsed, Parser};

/// The tokens of each `when`'s directive, and last those of `otherwise`. An empty one is `nothing`.
struct Candidates {
    directives: Vec<Range<usize>>,
    /// Where the statement starts.
    start: usize,
    takes_statement: bool,
}

impl Candidates {
    fn tokens(&self, made: Option<usize>) -> Range<usize> {
        self.directives[made.unwrap_or(self.directives.len() - 1)].clone()
    }
}

impl Parser<'_> {
    pub(super) fn metadirective(&mut self, header: &Header, is_block_item: bool) -> Parsed<StmtId> {
        let is_delimited = header.directive.outermost() == Leaf::OmpBeginMetadirective;
        let Some((mut candidates, choice)) = self.candidates(header) else {
            return Err(crate::parser::Reported);
        };
        if !is_delimited {
            candidates.takes_statement =
                !is_block_item || choice.includes(&|made| self.has_statement(candidates.tokens(made)));
            return self.chosen_statement(header, &candidates, choice);
        }
        let Some(end) = self.matching_end(Leaf::OmpBeginMetadirective, Leaf::OmpEndMetadirective) else {
            return Err(self.fail(header.span, "this directive has no 'end' to match"));
        };
        // The ends of the two lines become braces.
        (candidates.start, candidates.takes_statement) = (candidates.start - 1, true);
        let statement = self.with_token(candidates.start, TokenKind::LeftBrace, |p| {
            p.with_token(end, TokenKind::RightBrace, |p| p.chosen_statement(header, &candidates, choice))
        });
        self.seek(end);
        self.skip_pragma();
        statement
    }

    /// Where no statement can stand, only what is known at compilation can choose.
    pub(super) fn declarative_metadirective(
        &mut self,
        header: &Header,
        apply: fn(&mut Self, &mut Header),
    ) -> Option<()> {
        let (candidates, Choice::Made(made)) = self.candidates(header)? else {
            return self.refuse(
                header.span,
                "outside a function, 'metadirective' needs a choice that is always the same",
            );
        };
        if !candidates.tokens(made).is_empty() {
            let chosen = self.inner_header(candidates.tokens(made));
            self.seek(candidates.start);
            apply(self, &mut chosen?);
        }
        Some(())
    }

    fn candidates(&mut self, header: &Header) -> Option<(Candidates, Choice)> {
        let rest = |p: &mut Self| {
            let tokens = p.position()..p.end_of_argument(false);
            p.seek(tokens.end);
            Some(tokens)
        };
        let (mut selectors, mut directives) = (Vec::new(), Vec::new());
        for clause in header.all().each(&[OmpWhen]) {
            directives.push(self.reread(&clause.argument, |p| {
                selectors.push(p.selector()?);
                p.expect(TokenKind::Colon).ok()?;
                rest(p)
            })?);
        }
        if let Some(span) = selectors.iter().find_map(|selector| selector.simd_properties) {
            return self.refuse(span, "'simd' can have properties only in 'declare variant'");
        }
        directives.push(match header.all().get(OmpOtherwise).map(|clause| &clause.argument) {
            None | Some(Argument::None) => 0..0,
            Some(argument) => self.reread(argument, rest)?,
        });
        let choice = self.choose(&selectors.iter().collect::<Vec<_>>(), false);
        Some((Candidates { directives, start: self.position(), takes_statement: false }, choice))
    }

    fn has_statement(&self, tokens: Range<usize>) -> bool {
        let words: Vec<_> =
            self.tokens[tokens].iter().map_while(|token| Some(self.name(token.identifier()?))).collect();
        let found = directives::Directive::lookup(Language::OpenMp, &words);
        found.is_some_and(|(directive, _)| {
            matches!(directive.association(), Association::Block | Association::Loop)
        })
    }

    fn chosen_statement(
        &mut self,
        header: &Header,
        candidates: &Candidates,
        choice: Choice,
    ) -> Parsed<StmtId> {
        let tokens = match choice {
            Choice::Made(made) => candidates.tokens(made),
            Choice::Test(condition, choices) => {
                let [then, otherwise] = *choices;
                let errors = self.diagnostics.error_count();
                let then = self.scoped(|p| p.chosen_statement(header, candidates, then))?;
                if self.diagnostics.error_count() > errors {
                    return Ok(then);
                }
                let otherwise = self.scoped(|p| p.chosen_statement(header, candidates, otherwise))?;
                let either = Step::If(condition, vec![Step::Node(then)], vec![Step::Node(otherwise)]);
                return Ok(self.statement_of(either, header.span));
            }
        };
        let (chosen, has_statement) = (
            (!tokens.is_empty()).then(|| self.inner_header(tokens.clone())).flatten(),
            self.has_statement(tokens),
        );
        self.seek(candidates.start);
        let first = match chosen {
            Some(chosen) if has_statement => return self.headed_statement(chosen, header.span, true),
            Some(chosen) => self.headed_statement(chosen, header.span, true)?,
            None => self.add_statement(StmtKind::Empty, header.span),
        };
        if !candidates.takes_statement {
            return Ok(first);
        }
        let steps = vec![Step::Node(first), Step::Node(self.statement()?)];
        Ok(self.block_of(steps, header.span))
    }
}
