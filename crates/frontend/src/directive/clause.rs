//! A parsed clause, and the view of a directive's clauses from which one construct is built.
//!
//! Asking for a clause or a modifier marks it as used. Whatever is unmarked when a directive has been
//! built is reported as not supported, so nothing that the tables allow can be ignored by accident.

use std::cell::Cell;

use ast::ExprId;
use ast::directive::{Item, ReductionOp};
use directives::{Clause, Leaf, Leaves, Word};
use source::{Span, Symbol};

use super::iterators::RangeIterator;

/// One variant for each family of [`directives::Shape`].
pub(super) enum Argument {
    None,
    Values(Vec<ExprId>),
    Keyword(Word, Option<ExprId>),
    Items(Vec<Item>),
    Name(Symbol, Span),
    /// An expression, or none for `*`, each with its label.
    Labelled(Vec<(Option<Word>, Option<ExprId>)>),
    /// `devnum`, and the queues to wait for.
    Queues(Option<ExprId>, Vec<ExprId>),
    DeviceTypes(Vec<super::device::DeviceType>),
    /// Variables and functions.
    Entities(Vec<(crate::scope::Entity, Span)>),
    /// A mapper's name, unless it is the default one, and its variable.
    Mapper(Option<Symbol>, ast::VariableId),
    /// Where an argument with a grammar of its own starts, for its construct to read.
    Tokens(usize),
}

pub(super) struct Modifier {
    pub word: Word,
    pub span: Span,
    pub used: Cell<bool>,
}

pub(super) struct ParsedClause {
    pub kind: Clause,
    /// Of the name.
    pub span: Span,
    /// The leaves that it applies to.
    pub leaves: Leaves,
    pub modifiers: Vec<Modifier>,
    /// The reduction or induction that it names, and that one if it is built in.
    pub identifier: Option<Symbol>,
    pub operator: Option<ReductionOp>,
    pub alignment: Option<ExprId>,
    pub ranges: Vec<RangeIterator>,
    /// The modifier that is an expression: a step, an alignment or a lower bound.
    pub operand: Option<ExprId>,
    /// The name in the `mapper` modifier; none for `default`.
    pub mapper: Option<(Option<Symbol>, Span)>,
    pub argument: Argument,
    pub used: Cell<bool>,
}

impl ParsedClause {
    pub fn has(&self, word: Word) -> bool {
        self.modifiers
            .iter()
            .find(|modifier| modifier.word == word)
            .inspect(|found| found.used.set(true))
            .is_some()
    }

    /// The first of `choices` that is among the modifiers, as what it stands for.
    pub fn choice<T: Copy>(&self, choices: &[(Word, T)]) -> Option<T> {
        choices.iter().find(|(word, _)| self.has(*word)).map(|&(_, meaning)| meaning)
    }

    /// Accepts modifiers that ask for nothing beyond what is done anyway.
    pub fn allow(&self, words: &[Word]) {
        for modifier in self.modifiers.iter().filter(|modifier| words.contains(&modifier.word)) {
            modifier.used.set(true);
        }
    }

    pub fn iterators(&self) -> &[RangeIterator] {
        self.allow(&[Word::Iterator]);
        &self.ranges
    }

    pub fn is_used(&self) -> bool {
        self.used.get()
    }

    pub fn unused_modifier(&self) -> Option<(Word, Span)> {
        self.modifiers
            .iter()
            .find(|modifier| !modifier.used.get())
            .map(|modifier| (modifier.word, modifier.span))
    }

    pub fn items(&self) -> &[Item] {
        if let Argument::Items(items) = &self.argument { items } else { &[] }
    }

    pub fn values(&self) -> &[ExprId] {
        match &self.argument {
            Argument::Values(values) => values,
            Argument::Keyword(_, value) => value.as_slice(),
            _ => &[],
        }
    }

    pub fn keyword(&self) -> Option<Word> {
        if let Argument::Keyword(word, _) = self.argument { Some(word) } else { None }
    }
}

/// The clauses that apply to some leaves.
#[derive(Clone, Copy)]
pub(super) struct Clauses<'a> {
    pub all: &'a [ParsedClause],
    pub leaves: &'a [Leaf],
}

impl<'a> Clauses<'a> {
    /// The clauses of these kinds in source order, without marking them.
    pub fn peek(self, kinds: &[Clause]) -> impl Iterator<Item = &'a ParsedClause> {
        let applies =
            move |clause: &ParsedClause| clause.leaves.iter().any(|leaf| self.leaves.contains(leaf));
        self.all.iter().filter(move |clause| kinds.contains(&clause.kind) && applies(clause))
    }

    pub fn each(self, kinds: &[Clause]) -> impl Iterator<Item = &'a ParsedClause> {
        self.peek(kinds).inspect(|clause| clause.used.set(true))
    }

    pub fn get(self, kind: Clause) -> Option<&'a ParsedClause> {
        self.each(&[kind]).next()
    }

    pub fn value(self, kind: Clause) -> Option<ExprId> {
        self.get(kind)?.values().first().copied()
    }

    pub fn items(self, kinds: &[Clause]) -> impl Iterator<Item = &'a Item> {
        self.each(kinds).flat_map(ParsedClause::items)
    }

    /// Accepts clauses that only permit or suggest something, which the specification lets an
    /// implementation decline.
    pub fn allow(self, kinds: &[Clause]) {
        self.peek(kinds).for_each(|clause| clause.used.set(true));
    }
}
