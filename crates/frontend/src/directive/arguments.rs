//! The one parser of clauses for both languages, driven by each clause's row in the tables.
//!
//! clause := name ("(" (modifiers ":")? argument (":" modifiers)? ")")?

use std::cell::Cell;

use ast::ExprId;
use ast::directive::ReductionOp;
use directives::{Clause, Directive, Language, Leaves, Operand, Shape, Value, Word, WordInfo};
use preprocess::TokenKind;
use source::Span;

use super::clause::{Argument, Clauses, Modifier, ParsedClause};
use super::spelling::length_before;
use crate::parser::Parser;

impl Parser<'_> {
    /// Reads what follows a clause's name. After an error it is past the clause and returns none.
    pub(super) fn clause(&mut self, directive: Directive, kind: Clause, span: Span) -> Option<ParsedClause> {
        let info = kind.info();
        let mut clause = ParsedClause {
            kind,
            span,
            leaves: directive.leaves_for(kind, None),
            modifiers: Vec::new(),
            identifier: None,
            operator: None,
            alignment: None,
            ranges: Vec::new(),
            operand: None,
            mapper: None,
            argument: Argument::None,
            used: Cell::new(false),
        };
        if info.shape != Shape::Nothing && (self.at(TokenKind::LeftParen) || !info.optional_argument) {
            self.scoped(|p| p.directive_parentheses(|p| p.clause_contents(directive, &mut clause)))?;
        }
        // An old clause that a leaf gained later does not apply to that leaf in the versions between.
        let since = |leaves: &Leaves| {
            leaves.iter().filter_map(|leaf| leaf.takes(kind)).map(|taken| taken.since).min()
        };
        let first = since(&clause.leaves).map_or(info.since, |since| since.max(info.since));
        self.check_version(info.language, first, span, || format!("'{kind}' on '{directive}'"));
        let version = self.version_of(info.language);
        clause.leaves.retain(|leaf| leaf.takes(kind).is_some_and(|taken| taken.since <= version));
        for (leaf, modifier) in
            clause.leaves.iter().flat_map(|leaf| clause.modifiers.iter().map(move |it| (leaf, it)))
        {
            if leaf.takes(kind)?.refused.contains(&modifier.word) {
                self.error(
                    modifier.span,
                    format!("'{}' is not allowed in '{kind}' on '{leaf}'", modifier.word),
                );
            }
        }
        Some(clause)
    }

    /// "(" contents ")". After an error it is past the closing parenthesis.
    pub(super) fn directive_parentheses<T>(
        &mut self,
        contents: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let (open, errors) = (self.position(), self.diagnostics.error_count());
        self.expect(TokenKind::LeftParen).ok()?;
        let result = contents(self).filter(|_| self.diagnostics.error_count() == errors);
        let result = result.filter(|_| self.expect(TokenKind::RightParen).is_ok());
        if result.is_none() {
            self.seek(open);
            self.skip_parentheses();
        }
        result
    }

    pub(super) fn skip_parentheses(&mut self) {
        if self.eat(TokenKind::LeftParen) {
            self.skip_argument();
            self.eat(TokenKind::RightParen);
        }
    }

    pub(super) fn skip_argument(&mut self) -> Argument {
        let start = self.position();
        self.seek(start + self.argument_extent().0);
        Argument::Tokens(start)
    }

    /// Reads an argument that was skipped, and comes back.
    pub(super) fn reread<T>(
        &mut self,
        argument: &Argument,
        parse: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let &Argument::Tokens(start) = argument else { return None };
        let resume = self.position();
        self.seek(start - 1);
        let open = |p: &mut Self| {
            p.seek(start - 1);
            p.directive_parentheses(parse)
        };
        let result = self.with_token(start - 1, TokenKind::LeftParen, open);
        self.seek(resume);
        result
    }

    /// Runs `parse` while the token at `index` is of another kind.
    pub(super) fn with_token<T>(
        &mut self,
        index: usize,
        kind: TokenKind,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let own = std::mem::replace(&mut self.tokens[index].kind, kind);
        let result = parse(self);
        self.tokens[index].kind = own;
        self.seek(self.position());
        result
    }

    /// The index of the parenthesis that closes the clause, or if `at_comma`, of a comma before it.
    pub(super) fn end_of_argument(&self, at_comma: bool) -> usize {
        let ends = [TokenKind::PragmaEnd, TokenKind::Comma];
        self.position() + length_before(&self.tokens[self.position()..], &ends[..1 + usize::from(at_comma)])
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.advance()).is_some()
    }

    pub(super) fn clause_constant(&mut self, kind: Clause, wanted: Value) -> Option<i128> {
        self.clause_value(kind, wanted).and_then(|value| self.fold_integer(value))
    }

    /// (("+" | "-") constant)?
    pub(super) fn constant_offset(&mut self, kind: Clause) -> Option<i128> {
        if !self.at(TokenKind::Plus) && !self.at(TokenKind::Minus) {
            return Some(0);
        }
        let sign = if self.advance().kind == TokenKind::Plus { 1 } else { -1 };
        Some(sign * self.clause_constant(kind, Value::NonNegativeConstant)?)
    }

    /// How many tokens there are before the parenthesis that closes the clause, and how many of them
    /// are colons that set off modifiers.
    pub(super) fn argument_extent(&self) -> (usize, usize) {
        use TokenKind::*;
        let (mut length, mut colons, mut depth, mut questions) = (0, 0, 0usize, 0);
        loop {
            match self.peek(length).kind {
                PragmaEnd | End => break,
                RightParen if depth == 0 => break,
                LeftParen | LeftBracket | LeftBrace => depth += 1,
                RightParen | RightBracket | RightBrace => depth = depth.saturating_sub(1),
                Question if depth == 0 => questions += 1,
                Colon if depth == 0 && questions > 0 => questions -= 1,
                Colon if depth == 0 => colons += 1,
                _ => {}
            }
            length += 1;
        }
        (length, colons)
    }

    fn clause_contents(&mut self, directive: Directive, clause: &mut ParsedClause) -> Option<()> {
        let info = clause.kind.info();
        let has_after = !info.after.is_empty() || info.operand_after != Operand::No;
        let owns_its_colons = matches!(info.shape, Shape::Labelled | Shape::Special);
        if !owns_its_colons && self.argument_extent().1 > usize::from(has_after) {
            while !self.eat(TokenKind::Colon) {
                self.modifier(Some(directive), info.before, info.operand_before, clause)?;
                self.eat(TokenKind::Comma);
            }
        }
        if info.operand_before == Operand::Operator && clause.identifier.is_none() {
            return self
                .refuse(self.token.span, format!("expected an operator and ':' in '{}'", clause.kind));
        }
        clause.argument = match info.shape {
            _ if let Some(argument) = self.device_clause_argument(clause.kind) => argument?,
            // Before OpenMP 5.2 the modifier stood around the list.
            _ if clause.kind == Clause::OmpLinear
                && self.peek(1).kind == TokenKind::LeftParen
                && let Some(kind) = self.word_among(info.after).filter(|it| !it.takes_arguments) =>
            {
                self.word_modifier(&WordInfo { since: info.since, ..*kind }, info.after, clause)?;
                self.directive_parentheses(|p| p.plain_argument(info.language, info.shape))?
            }
            Shape::Expression => Argument::Values(vec![self.clause_value(clause.kind, info.value)?]),
            Shape::Expressions => {
                Argument::Values(self.comma_list(|p| p.clause_value(clause.kind, info.value))?)
            }
            Shape::Keyword | Shape::KeywordAndExpression => {
                let keyword = self.clause_keyword(clause.kind)?;
                let has_value = info.shape == Shape::KeywordAndExpression && self.eat(TokenKind::Comma);
                Argument::Keyword(
                    keyword,
                    if has_value { Some(self.clause_value(clause.kind, info.value)?) } else { None },
                )
            }
            Shape::Labelled => Argument::Labelled(self.comma_list(|p| p.labelled_value(clause.kind))?),
            shape => self.plain_argument(info.language, shape)?,
        };
        if has_after && self.eat(TokenKind::Colon) {
            self.comma_list(|p| p.modifier(None, info.after, info.operand_after, clause))?;
        }
        Some(())
    }

    /// An argument that needs nothing more from the tables.
    pub(super) fn plain_argument(&mut self, language: Language, shape: Shape) -> Option<Argument> {
        Some(match shape {
            Shape::Variables | Shape::Items => {
                Argument::Items(self.comma_list(|p| p.item_in(language, shape))?)
            }
            Shape::Name => match self.token.identifier() {
                Some(name) => Argument::Name(name, self.advance().span),
                None => return self.refuse(self.token.span, "expected a name"),
            },
            _ => self.skip_argument(),
        })
    }

    pub(super) fn comma_list<T>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut list = vec![element(self)?];
        while self.eat(TokenKind::Comma) {
            list.push(element(self)?);
        }
        Some(list)
    }

    /// The one of `words` that the next token is.
    fn word_among(&self, words: &'static [WordInfo]) -> Option<&'static WordInfo> {
        words.iter().find(|info| self.word_ahead(0) == Some(info.word.spelling()))
    }

    fn take_word(&mut self, kind: Clause, info: &WordInfo) -> Span {
        let span = self.advance().span;
        self.check_version(kind.info().language, info.since, span, || format!("'{}' in '{kind}'", info.word));
        span
    }

    fn clause_keyword(&mut self, kind: Clause) -> Option<Word> {
        let Some(info) = self.word_among(kind.info().keywords) else {
            let names: Vec<_> = kind.info().keywords.iter().map(|info| format!("'{}'", info.word)).collect();
            return self.refuse(self.token.span, format!("'{kind}' takes one of {}", names.join(", ")));
        };
        self.take_word(kind, info);
        Some(info.word)
    }

    /// (keyword ":")? ("*" | expression)
    fn labelled_value(&mut self, kind: Clause) -> Option<(Option<Word>, Option<ExprId>)> {
        let mut label = None;
        if self.peek(1).kind == TokenKind::Colon && self.word_ahead(0).is_some() {
            label = Some(self.clause_keyword(kind)?);
            self.advance();
        }
        if self.at(TokenKind::Star) && matches!(self.peek(1).kind, TokenKind::Comma | TokenKind::RightParen) {
            self.advance();
            return Some((label, None));
        }
        Some((label, Some(self.clause_value(kind, kind.info().value)?)))
    }

    /// modifier := word ("(" … ")")? | directive-name | operator | expression
    fn modifier(
        &mut self,
        directive: Option<Directive>,
        words: &'static [WordInfo],
        operand: Operand,
        clause: &mut ParsedClause,
    ) -> Option<()> {
        let (kind, span, next) = (clause.kind, self.token.span, self.peek(1).kind);
        let is_operator = operand == Operand::Operator && next == TokenKind::Colon;
        let word =
            self.word_among(words).filter(|info| info.takes_arguments == (next == TokenKind::LeftParen));
        // In `linear(x : val + 1)` it is a variable.
        let ends_here = matches!(
            next,
            TokenKind::Comma | TokenKind::Colon | TokenKind::LeftParen | TokenKind::RightParen
        );
        if let Some(info) = word.filter(|_| !is_operator && (ends_here || operand != Operand::Expression)) {
            return self.word_modifier(info, words, clause);
        }
        if let Some(directive) = directive.filter(|it| it.language() == Language::OpenMp && !is_operator)
            && let Some((named, count)) = self.directive_ahead(Language::OpenMp, 0)
            && matches!(self.peek(count).kind, TokenKind::Comma | TokenKind::Colon)
        {
            clause.leaves = directive.leaves_for(kind, Some(named));
            if clause.leaves.is_empty() {
                return self
                    .refuse(span, format!("'{named}' is no part of '{directive}' that takes '{kind}'"));
            }
            self.seek(self.position() + count);
            return Some(());
        }
        match operand {
            Operand::Operator if is_operator => {
                clause.operator = self.built_in_operator(kind);
                if clause.operator.is_none() && kind.info().language != Language::OpenMp {
                    return self.refuse(
                        span,
                        format!("'{}' is not a reduction operator", self.spellings.display(self.token)),
                    );
                }
                clause.identifier = Some(self.operator_name()?);
            }
            Operand::Expression if clause.operand.is_none() => {
                clause.operand = Some(self.clause_value(kind, Value::Integer)?);
            }
            _ => {
                return self.refuse(
                    span,
                    format!("'{}' is not a modifier of '{kind}'", self.spellings.display(self.token)),
                );
            }
        }
        Some(())
    }

    fn word_modifier(
        &mut self,
        info: &WordInfo,
        words: &[WordInfo],
        clause: &mut ParsedClause,
    ) -> Option<()> {
        let (kind, word) = (clause.kind, info.word);
        let span = self.take_word(kind, info);
        let excludes = |other: Word| {
            words.iter().any(|it| it.word == other && it.group == info.group && !it.group.is_empty())
        };
        if let Some(other) = clause.modifiers.iter().find(|other| other.word == word || excludes(other.word))
        {
            return self.refuse(span, format!("'{word}' cannot follow '{}' in '{kind}'", other.word));
        }
        match word {
            Word::Step | Word::Allocator if info.takes_arguments => {
                let wanted = if kind == Clause::OmpInduction { Value::Anything } else { Value::Integer };
                clause.operand = Some(self.directive_parentheses(|p| p.clause_value(kind, wanted))?);
            }
            Word::Align => {
                clause.alignment =
                    Some(self.directive_parentheses(|p| p.clause_value(kind, Value::PositiveConstant))?);
            }
            Word::Iterator => {
                clause.ranges = self.directive_parentheses(Self::iterator_definitions)?;
                clause.modifiers.push(Modifier { word, span, used: Cell::new(false) });
            }
            Word::Original => {
                let sharing = self.directive_parentheses(Self::original_sharing)?;
                let words = [word].into_iter().chain(sharing);
                clause.modifiers.extend(words.map(|word| Modifier { word, span, used: Cell::new(true) }));
            }
            Word::RefPtr | Word::RefPtee | Word::RefPtrPtee | Word::Ref | Word::Uval => {
                return self.refuse(span, format!("'{word}' is for references, which C does not have"));
            }
            Word::Automap => return self.refuse(span, "'automap' is for Fortran's allocatable variables"),
            Word::Mapper => clause.mapper = Some(self.directive_parentheses(Self::mapper_name)?),
            // What it declares or names is needed to read the rest of the clause.
            _ if info.takes_arguments => {
                return self.refuse(span, format!("'{word}' in '{kind}' is not supported yet"));
            }
            _ => clause.modifiers.push(Modifier { word, span, used: Cell::new(false) }),
        }
        Some(())
    }

    fn built_in_operator(&self, kind: Clause) -> Option<ReductionOp> {
        Some(match (self.token.kind, self.word_ahead(0)) {
            (TokenKind::Plus, _) => ReductionOp::Add,
            (TokenKind::Minus, _) if kind.info().language == Language::OpenMp => ReductionOp::Add,
            (TokenKind::Star, _) => ReductionOp::Multiply,
            (TokenKind::Amp, _) => ReductionOp::BitAnd,
            (TokenKind::Pipe, _) => ReductionOp::BitOr,
            (TokenKind::Caret, _) => ReductionOp::BitXor,
            (TokenKind::AmpAmp, _) => ReductionOp::And,
            (TokenKind::PipePipe, _) => ReductionOp::Or,
            (_, Some("min")) => ReductionOp::Min,
            (_, Some("max")) => ReductionOp::Max,
            _ => return None,
        })
    }

    pub(super) fn directive_expression(&mut self) -> Option<ExprId> {
        let expr = self.assignment_expression().ok()?;
        Some(self.value(expr)).filter(|&value| !self.contains_error(value))
    }

    /// Whether a clause such as `nowait` is there, and not turned off by its argument.
    pub(super) fn flag(&mut self, clauses: Clauses, kind: Clause) -> bool {
        let Some(clause) = clauses.get(kind) else { return false };
        let known = clause.values().first().map_or(Some(1), |&value| self.fold_integer(value));
        if known.is_none() {
            self.unsupported(clause.span, format!("'{kind}' with a condition that is not constant"));
        }
        known != Some(0)
    }

    /// The count of a clause that could give one for each dimension.
    pub(super) fn single_count(&mut self, clauses: Clauses, kind: Clause) -> Option<ExprId> {
        if let Some(&[_, second, ..]) = clauses.get(kind).map(ParsedClause::values) {
            self.unsupported(self.span_of(second), format!("more than one count in '{kind}'"));
        }
        clauses.value(kind)
    }

    /// An expression that is what the clause asks for.
    pub(super) fn clause_value(&mut self, kind: Clause, wanted: Value) -> Option<ExprId> {
        let value = self.directive_expression()?;
        let (ty, span, constant) = (self.unit[value].ty, self.unit[value].span, self.fold_integer(value));
        let (is_integer, is_scalar) = (self.is_integer(ty), self.is_scalar(ty));
        let needs = match wanted {
            Value::Anything => return Some(value),
            Value::Condition | Value::ConstantCondition if !is_scalar => "a scalar condition",
            Value::Condition => return Some(value),
            _ if !is_integer => "an integer",
            Value::ConstantCondition | Value::NonNegativeConstant | Value::PositiveConstant
                if constant.is_none() =>
            {
                "an integer constant"
            }
            Value::Positive | Value::PositiveConstant if constant.is_some_and(|number| number <= 0) => {
                "a positive number"
            }
            Value::NonNegative | Value::NonNegativeConstant if constant.is_some_and(|number| number < 0) => {
                "a number that is not negative"
            }
            _ => return Some(value),
        };
        self.refuse(span, format!("'{kind}' needs {needs}"))
    }
}
