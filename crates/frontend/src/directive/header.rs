//! A directive's line: its name and clauses, checked against the tables.

use directives::{Clause, Directive, Language, Leaf, Leaves, Shape, Version};
use preprocess::TokenKind;
use source::{Diagnostic, Span};

use super::clause::{Argument, Clauses, ParsedClause};
use super::uses::Mark;
use crate::parser::Parser;

pub(super) struct Header {
    pub directive: Directive,
    pub leaves: Leaves,
    /// Of the name.
    pub span: Span,
    pub start: Mark,
    /// What stands in parentheses after the name.
    pub argument: Argument,
    pub clauses: Vec<ParsedClause>,
    /// False after an error on the line. Nothing is built then, so that one mistake gives one message.
    pub is_sound: bool,
}

impl Header {
    /// The clauses that apply to any of `leaves`.
    pub fn of<'a>(&'a self, leaves: &'a [Leaf]) -> Clauses<'a> {
        Clauses { all: &self.clauses, leaves }
    }

    pub fn all(&self) -> Clauses<'_> {
        self.of(&self.leaves)
    }
}

/// The leaves that the typed tree can express.
fn is_supported(leaf: Leaf) -> bool {
    use Leaf::*;
    matches!(
        leaf,
        OmpParallel
            | OmpTeams
            | OmpFor
            | OmpSimd
            | OmpDistribute
            | OmpLoop
            | OmpSections
            | OmpSection
            | OmpSingle
            | OmpMasked
            | OmpMaster
            | OmpCritical
            | OmpOrdered
            | OmpAtomic
            | OmpBarrier
            | OmpFlush
            | OmpTask
            | OmpTaskwait
            | OmpTaskyield
            | OmpTaskgroup
            | OmpThreadprivate
            | OmpNothing
            | OmpScope
            | OmpScan
            | OmpTile
            | OmpStripe
            | OmpSplit
            | OmpUnroll
            | OmpInterchange
            | OmpFuse
            | OmpReverse
            | OmpTaskloop
            | OmpTaskIteration
            | OmpTaskgraph
            | OmpDepobj
            | OmpCancel
            | OmpCancellationPoint
            | OmpAllocate
            | OmpDeclareReduction
            | OmpDeclareInduction
            | OmpDeclareVariant
            | OmpDeclareSimd
            | OmpBeginDeclareVariant
            | OmpEndDeclareVariant
            | OmpDispatch
            | OmpMetadirective
            | OmpBeginMetadirective
            | OmpEndMetadirective
            | OmpAssume
            | OmpAssumes
            | OmpBeginAssumes
            | OmpEndAssumes
            | OmpError
            | OmpTarget
            | OmpTargetData
            | OmpTargetEnterData
            | OmpTargetExitData
            | OmpTargetUpdate
            | AccParallel
            | AccSerial
            | AccKernels
            | AccLoop
            | AccData
            | AccEnterData
            | AccExitData
            | AccUpdate
            | AccAtomic
            | AccRoutine
            | AccHostData
            | AccDeclare
            | AccCache
            | AccWait
            | AccInit
            | AccShutdown
            | AccSet
            | OmpDeclareTarget
            | OmpBeginDeclareTarget
            | OmpEndDeclareTarget
            | OmpDeclareMapper
            | OmpGroupprivate
            | OmpRequires
            | OmpInterop
    )
}

impl Parser<'_> {
    /// The directive that the words `offset` tokens ahead name, and how many words that takes.
    pub(super) fn directive_ahead(&self, language: Language, offset: usize) -> Option<(Directive, usize)> {
        // No name is longer, and a longer run of words is a list of clauses.
        const MOST_WORDS: usize = 12;
        let words: Vec<_> =
            (offset..offset + MOST_WORDS).map_while(|offset| self.word_ahead(offset)).collect();
        Directive::lookup(language, &words)
    }

    /// pragma-start name ("(" argument ")")? (","? clause)* pragma-end
    pub(super) fn header(&mut self) -> Option<Header> {
        let errors = self.diagnostics.error_count();
        let language =
            if self.advance().kind == TokenKind::OmpPragma { Language::OpenMp } else { Language::OpenAcc };
        let first = self.token.span;
        let Some((directive, words)) = self.directive_ahead(language, 0) else {
            match self.word_ahead(0) {
                Some(word) => self.error(first, format!("unknown {language} directive '{word}'")),
                None => self.error(first, format!("expected the name of an {language} directive")),
            }
            self.skip_pragma();
            return None;
        };
        let span = (0..words).fold(first, |span, _| span.to(self.advance().span));
        let (leaves, start) = (directive.leaves(), Mark::now(&self.unit));
        let mut header = Header {
            directive,
            leaves,
            span,
            start,
            argument: Argument::None,
            clauses: Vec::new(),
            is_sound: true,
        };
        match header.leaves.iter().find(|&&leaf| !is_supported(leaf)) {
            Some(leaf) => self.unsupported(span, format!("the {language} directive '{leaf}'")),
            None if header.leaves[0] == Leaf::OmpDeclareMapper => {
                self.scoped(|p| p.rest_of_header(&mut header))
            }
            None => self.rest_of_header(&mut header),
        }
        self.skip_pragma();
        header.is_sound &= self.diagnostics.error_count() == errors;
        Some(header)
    }

    /// The directive that these tokens of another's clause spell. It ends at the token after them.
    pub(super) fn inner_header(&mut self, tokens: std::ops::Range<usize>) -> Option<Header> {
        let header = self.with_token(tokens.start - 1, TokenKind::OmpPragma, |p| {
            p.with_token(tokens.end, TokenKind::PragmaEnd, |p| {
                p.seek(tokens.start - 1);
                p.header()
            })
        });
        self.seek(tokens.end);
        header.filter(|header| header.is_sound)
    }

    fn rest_of_header(&mut self, header: &mut Header) {
        let (errors, language) = (self.diagnostics.error_count(), header.directive.language());
        self.check_version(language, header.directive.since(), header.span, || {
            format!("'{}'", header.directive)
        });
        let info = header.directive.innermost().info();
        if info.argument != Shape::Nothing && (self.at(TokenKind::LeftParen) || !info.optional_argument) {
            let own = self.device_directive_argument(header.directive.innermost());
            let Some(argument) = own
                .unwrap_or_else(|| self.directive_parentheses(|p| p.plain_argument(language, info.argument)))
            else {
                return;
            };
            header.argument = argument;
        }
        while !self.at_line_end() {
            self.eat(TokenKind::Comma);
            let (span, start) = (self.token.span, self.position());
            let Some(name) = self.word_ahead(0).map(str::to_owned) else {
                return self.error(span, "expected a clause");
            };
            self.advance();
            if let Some(kind) = header.directive.clause_named(&name) {
                let clause = self.clause(header.directive, kind, span);
                if header.directive == Leaf::OmpRequires.into() {
                    self.openmp.requirements.push(self.text_of(start..self.position()));
                }
                header.is_sound &= clause.is_some();
                header.clauses.extend(clause);
                continue;
            }
            if Clause::exists(language, &name) {
                self.error(span, format!("'{name}' is not allowed on '{}'", header.directive));
            } else {
                self.error(span, format!("unknown {language} clause '{name}'"));
            }
            self.skip_parentheses();
        }
        if header.is_sound && self.diagnostics.error_count() == errors {
            self.check_clause_set(header);
        }
        if self.diagnostics.error_count() == errors {
            self.check_sharing_clauses(header);
            self.assign_allocations(header);
        }
    }

    pub(super) fn version_of(&self, language: Language) -> Version {
        let date = if language == Language::OpenMp { self.options.openmp } else { self.options.openacc };
        language.version_at(date.unwrap_or(u32::MAX))
    }

    pub(super) fn has_openmp_6(&self) -> bool {
        self.version_of(Language::OpenMp) >= Language::OpenMp.version_at(202411)
    }

    pub(super) fn check_version(
        &mut self,
        language: Language,
        since: Version,
        span: Span,
        what: impl Fn() -> String,
    ) {
        if since > self.version_of(language) {
            self.error(span, format!("{} needs {language} {since} or later", what()));
        }
    }

    /// The rules for which clauses may stand together. In OpenACC they hold for each device type.
    fn check_clause_set(&mut self, header: &Header) {
        let mut device_type: Option<(usize, &ParsedClause)> = None;
        for (index, clause) in header.clauses.iter().enumerate() {
            if clause.kind == Clause::AccDeviceType
                && header.leaves[0].takes(clause.kind).is_none_or(|it| !it.once)
            {
                device_type = Some((index + 1, clause));
                continue;
            }
            if let Some((_, group)) = device_type.filter(|_| !clause.kind.info().may_follow_device_type) {
                let error =
                    Diagnostic::error(clause.span, format!("'{}' cannot follow 'device_type'", clause.kind));
                self.report(
                    error.label(group.span, "").help(format!("move '{}' before 'device_type'", clause.kind)),
                );
            }
            // A type's own clause replaces a general one of its kind, but cannot contradict another. Nothing
            // replaces `seq`, or a routine's level.
            let general = header.clauses.iter().take_while(|other| other.kind != Clause::AccDeviceType);
            let is_level = clause.kind == Clause::AccSeq
                || header.leaves[0] == Leaf::AccRoutine && clause.kind != Clause::AccBind;
            let general =
                general.filter(|other| device_type.is_some() && (is_level || other.kind != clause.kind));
            let mut earlier =
                general.chain(&header.clauses[device_type.map_or(0, |(start, _)| start)..index]);
            if let Some((other, message)) = earlier.find_map(|other| Some((other, conflict(other, clause)?)))
            {
                self.report(Diagnostic::error(clause.span, message).label(other.span, "the other is here"));
            }
        }
        for set in header.leaves.iter().flat_map(|leaf| leaf.info().required) {
            if !header.clauses.iter().any(|clause| set.contains(&clause.kind)) {
                let names: Vec<_> = set.iter().map(|clause| format!("'{clause}'")).collect();
                let which = if names.len() == 1 { "the clause" } else { "one of the clauses" };
                self.error(header.span, format!("'{}' needs {which} {}", header.directive, names.join(", ")));
            }
        }
    }

    /// Reports each clause and modifier that building the constructs did not ask for.
    pub(super) fn refuse_unused_clauses(&mut self, header: &Header) {
        for clause in &header.clauses {
            if !clause.is_used() {
                self.unsupported(clause.span, format!("'{}' on '{}'", clause.kind, header.directive));
            } else if let Some((word, span)) = clause.unused_modifier() {
                self.unsupported(span, format!("'{word}' in '{}'", clause.kind));
            }
        }
    }

    pub(super) fn unsupported(&mut self, span: Span, what: impl std::fmt::Display) {
        self.error(span, format!("{what} is not supported yet"));
    }

    fn at_line_end(&self) -> bool {
        matches!(self.token.kind, TokenKind::PragmaEnd | TokenKind::End)
    }
}

/// Why two clauses cannot both apply to a leaf.
fn conflict(earlier: &ParsedClause, later: &ParsedClause) -> Option<String> {
    later.leaves.iter().filter(|leaf| earlier.leaves.contains(leaf)).find_map(|leaf| {
        if earlier.kind == later.kind {
            let once = leaf.takes(later.kind)?.once;
            return once.then(|| format!("'{}' can appear only once on '{leaf}'", later.kind));
        }
        let excludes =
            leaf.info().exclusive.iter().any(|set| set.contains(&earlier.kind) && set.contains(&later.kind));
        excludes.then(|| format!("'{}' cannot be used together with '{}'", later.kind, earlier.kind))
    })
}
