//! `acc routine`: which levels a function may share loops over, and which function stands for it on a device.

use ast::{ExprKind, FunctionId, Node, StmtId, StmtKind};
use directives::Clause::*;
use directives::Word;
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use crate::constant::called_function;
use crate::directive::clause::Argument;
use crate::directive::header::Header;
use crate::parser::Parser;
use crate::scope::Entity;

/// Outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::directive) enum Level {
    Gang3,
    Gang2,
    Gang,
    Worker,
    Vector,
    Seq,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["gang(dim:3)", "gang(dim:2)", "gang", "worker", "vector", "seq"][self as usize]
    }

    pub fn is_gang(self) -> bool {
        self <= Level::Gang
    }
}

#[derive(Clone, Copy)]
pub(super) struct Routine {
    pub span: Span,
    level: Level,
    pub bound: Option<(Symbol, Span)>,
}

impl Parser<'_> {
    /// name | string
    pub(super) fn bound_name(&mut self) -> Option<Argument> {
        let span = self.token.span;
        let name = match self.eat_identifier() {
            Some((name, _)) => name,
            None if self.at(TokenKind::RightParen) => {
                return self.refuse(span, "'bind' needs a name or a string");
            }
            None => self.plain_string().ok().map(|text| self.intern(&text))?,
        };
        Some(Argument::Name(name, span))
    }

    /// The levels that a directive's clauses name, outermost first.
    pub(in crate::directive) fn levels_in(&mut self, header: &Header) -> Vec<(Level, Span)> {
        let mut levels = Vec::new();
        for clause in header.all().peek(&[AccGang, AccWorker, AccVector]) {
            let sizes = if let Argument::Labelled(sizes) = &clause.argument { &sizes[..] } else { &[] };
            let dimension = sizes.iter().find(|(label, _)| *label == Some(Word::Dim));
            let level = match (clause.kind, dimension.map(|(_, value)| self.fold_integer((*value)?))) {
                (AccWorker, _) => Level::Worker,
                (AccVector, _) => Level::Vector,
                (_, None | Some(Some(1))) => Level::Gang,
                (_, Some(Some(2))) => Level::Gang2,
                (_, Some(Some(3))) => Level::Gang3,
                _ => {
                    self.error(clause.span, "'dim' in 'gang' needs the constant 1, 2 or 3");
                    Level::Gang
                }
            };
            levels.push((level, clause.span));
        }
        levels.sort_by_key(|&(level, _)| level);
        levels
    }

    pub(super) fn routine(&mut self, header: &mut Header) {
        let names_level = header.all().peek(&[AccGang, AccWorker, AccVector, AccSeq]).next().is_some();
        if !names_level {
            self.error(header.span, "'routine' needs one of the clauses 'gang', 'worker', 'vector', 'seq'");
        }
        self.choose_device_clauses(header, &mut Vec::new());
        // The cores are a device too, so the host's version is needed all the same.
        header.all().allow(&[AccSeq, AccNohost]);
        for clause in header.all().each(&[AccGang, AccWorker, AccVector]) {
            let is_dimension = |(label, _): &(Option<Word>, _)| *label == Some(Word::Dim);
            if !matches!(&clause.argument, Argument::None)
                && !matches!(&clause.argument, Argument::Labelled(sizes) if sizes.iter().all(is_dimension))
            {
                self.error(clause.span, format!("'{}' on 'routine' takes no count", clause.kind));
            }
        }
        let level = self.levels_in(header).first().map_or(Level::Seq, |&(level, _)| level);
        let bound = header.all().get(AccBind).and_then(|clause| match clause.argument {
            Argument::Name(name, span) => Some((name, span)),
            _ => None,
        });
        let routine = Routine { span: header.span, level, bound };
        match header.argument {
            Argument::Name(name, span) => match self.scopes.lookup(name) {
                Some(entity @ Entity::Function(_)) => self.apply_routine(routine, Some(entity)),
                _ => self.error(span, "'routine' needs the name of a function that has been declared"),
            },
            _ if !self.scopes.is_file_scope() && !self.at_declaration() => self.apply_routine(routine, None),
            _ => self.regions.declarations.next_routine = Some(routine),
        }
    }

    pub(super) fn apply_routine(&mut self, routine: Routine, entity: Option<Entity>) {
        let Some(Entity::Function(function)) = entity else {
            return self.error(routine.span, "'routine' without a name must stand just before a function");
        };
        let name = |routine: Routine| routine.bound.map(|(name, _)| name);
        match self.regions.declarations.routines.insert(function, routine) {
            Some(earlier) if (earlier.level, name(earlier)) != (routine.level, name(routine)) => {
                let message =
                    format!("'{}' already has a different 'routine'", self.name(self.unit[function].name));
                self.report(
                    Diagnostic::error(routine.span, message).label(earlier.span, "the other is here"),
                );
            }
            _ if routine.bound.is_none() => self.put_on_devices(Entity::Function(function)),
            _ => {}
        }
    }

    fn level_of(&self, function: FunctionId) -> Option<(Level, Span)> {
        self.regions.declarations.routines.get(&function).map(|routine| (routine.level, routine.span))
    }

    /// The level of the function that is being defined, if it has a `routine` directive.
    pub(in crate::directive) fn current_routine(&self) -> Option<(Level, Span)> {
        self.level_of(self.function.as_ref()?.id)
    }

    /// The outermost level that the routines which a statement calls may use, and such a call.
    pub(in crate::directive) fn called_level(
        &self,
        statement: StmtId,
        enters_constructs: bool,
    ) -> Option<(Level, Span)> {
        let mut found: Option<(Level, Span)> = None;
        if self.regions.declarations.routines.is_empty() {
            return None;
        }
        self.unit.walk(Node::Stmt(statement), &mut |node| match node {
            Node::Expr(id) => {
                if let ExprKind::Call { callee, .. } = self.unit[id].kind
                    && let Some((level, _)) =
                        called_function(&self.unit, callee).and_then(|it| self.level_of(it))
                    && level < found.map_or(Level::Seq, |(least, _)| least)
                {
                    found = Some((level, self.unit[id].span));
                }
                true
            }
            Node::Stmt(id) => enters_constructs || !matches!(self.unit[id].kind, StmtKind::Directive(_)),
        });
        found
    }

    /// Checks that no routine calls one of an outer level.
    pub(super) fn check_routine_calls(&mut self) {
        for function in self.unit.functions.keys() {
            if let Some(((level, span), body)) =
                self.level_of(function).zip(self.unit[function].body.as_ref())
                && let Some((called, call)) =
                    self.called_level(body.statement, true).filter(|(called, _)| *called < level)
            {
                let message =
                    format!("a '{}' routine cannot call a '{}' routine", level.name(), called.name());
                self.report(Diagnostic::error(call, message).label(span, "the caller's directive"));
            }
        }
    }
}
