//! Rewriting independent loops as launches and shared loops.
//!
//! The outermost independent loop goes to gangs, together with the independent loops that are perfectly
//! nested in it. Below that, innermost loops that walk through memory in order go to vector lanes. The
//! statements that the user wrote are never changed, because a loop with a run-time test also keeps them.

use ast::directive::{
    CanonicalLoop, Construct, Language, Launch, Levels, Loop, Private, Reduction, Sharing, Teams,
};
use ast::shapes::statements;
use ast::{BinaryOp, CompareOp, ExprId, ExprKind, FunctionId, Node, StmtId, StmtKind, Type, VariableId};
use hashbrown::{HashMap, HashSet};
use source::Span;

use super::accesses::Meaning;
use super::polynomial::Polynomial;
use super::{Candidate, Claim, Facts, Independence, Obstacle, loop_construct};
use crate::directive::sharing::listed;
use crate::directive::uses::{Mark, Uses, holder};
use crate::parser::Parser;

/// The rewriting of one function's loops.
pub struct Rewriter<'r, 'a> {
    pub parser: &'r mut Parser<'a>,
    function: FunctionId,
    plain_loops: HashMap<StmtId, (CanonicalLoop, StmtId)>,
    pub exposed: HashSet<VariableId>,
    /// Whether loops without a directive are candidates, as they are in `kernels`.
    pub takes_plain_loops: bool,
    pub teams: Teams,
}

/// A loop that gangs share.
pub struct Parallel {
    /// What the sequential loop does before its first iteration, if that matters afterwards.
    pub first_clause: Option<StmtId>,
    pub launch: StmtId,
    /// If this is false at run time, the sequential loop must run instead.
    pub test: Option<ExprId>,
}

impl<'r, 'a> Rewriter<'r, 'a> {
    pub fn new(parser: &'r mut Parser<'a>, function: FunctionId, body: StmtId) -> Self {
        let (unit, mut exposed, mut blocks) = (&parser.unit, HashSet::new(), Vec::new());
        unit.walk(Node::Stmt(body), &mut |node| {
            match node {
                Node::Expr(id) if let ExprKind::AddressOf(place) = unit[id].kind => {
                    exposed.extend(holder(unit, place))
                }
                Node::Stmt(id)
                    if let StmtKind::Block(list) = unit[id].kind
                        && let [first, repeat] = unit[list] =>
                {
                    blocks.extend(
                        matches!(unit[repeat].kind, StmtKind::Loop { test_first: true, .. })
                            .then_some((id, first, repeat)),
                    );
                }
                _ => {}
            }
            true
        });
        let canonical = |(id, first, repeat)| {
            let (level, body) = parser.canonical_loop(first, repeat).ok()?;
            let is_steady = !super::assigns(&parser.unit, body, level.counter)
                && ![level.start, level.bound, level.step]
                    .iter()
                    .any(|&bound| parser.has_side_effects(bound));
            is_steady.then_some((id, (level, body)))
        };
        let plain_loops = blocks.into_iter().filter_map(canonical).collect();
        Rewriter { parser, function, plain_loops, exposed, takes_plain_loops: false, teams: Teams::default() }
    }

    pub fn plain_loop(&self, statement: StmtId) -> Option<(CanonicalLoop, StmtId)> {
        self.plain_loops.get(&statement).copied()
    }

    pub(super) fn facts(&self) -> Facts<'_> {
        let unit = &self.parser.unit;
        Facts {
            unit,
            names: &self.parser.spellings.names,
            map: self.parser.map,
            function: unit[self.function].body.as_ref().expect("the loop is in its body"),
            plain_loops: &self.plain_loops,
            exposed: &self.exposed,
            private_sections: Vec::new(),
        }
    }

    pub fn is_live_after(&self, statement: StmtId, variable: VariableId) -> bool {
        self.facts().is_live_after(statement, variable)
    }

    pub fn add(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.parser.add_statement(kind, span)
    }

    pub fn block(&mut self, items: &[StmtId], span: Span) -> StmtId {
        let list = self.parser.unit.stmt_list(items);
        self.add(StmtKind::Block(list), span)
    }

    fn candidate(&mut self, statement: StmtId) -> Option<Candidate> {
        if let Some(&(level, body)) = self.plain_loops.get(&statement).filter(|_| self.takes_plain_loops) {
            return Some(Candidate { statement, level, body, claim: Claim::Auto, nest: None });
        }
        let (nest, &claim) = (
            loop_construct(&self.parser.unit, statement)?.clone(),
            self.parser.regions.automatic.claims.get(&statement)?,
        );
        let (level, mut body) = (nest.nest[0], nest.body);
        // A collapsed nest is taken level by level.
        if nest.nest.len() > 1 {
            let inner = Loop { nest: nest.nest[1..].into(), sharing: Sharing::default(), ..nest.clone() };
            body = self
                .add(StmtKind::Directive(Box::new(Construct::Loop(inner))), self.parser.unit[statement].span);
            self.parser.regions.automatic.claims.insert(body, claim);
        }
        (claim != Claim::Sequential).then_some(Candidate { statement, level, body, claim, nest: Some(nest) })
    }

    /// A copy of a statement with each statement directly inside it replaced.
    pub fn with_parts(
        &mut self,
        statement: StmtId,
        mut replace: impl FnMut(&mut Self, StmtId) -> StmtId,
    ) -> StmtId {
        let (mut kind, span) = (self.parser.unit[statement].kind.clone(), self.parser.unit[statement].span);
        match &mut kind {
            StmtKind::Block(list) => {
                let mut items = self.parser.unit[*list].to_vec();
                items.iter_mut().for_each(|item| *item = replace(self, *item));
                *list = self.parser.unit.stmt_list(&items);
            }
            StmtKind::If { then, otherwise, .. } => [Some(then), otherwise.as_mut()]
                .into_iter()
                .flatten()
                .for_each(|arm| *arm = replace(self, *arm)),
            StmtKind::Loop { body, .. } | StmtKind::Switch { body, .. } => *body = replace(self, *body),
            StmtKind::Directive(construct) if let Construct::Loop(_) = **construct => {
                let Construct::Loop(nest) = &mut **construct else { unreachable!("it is a loop") };
                nest.body = replace(self, nest.body);
            }
            _ => return statement,
        }
        self.add(kind, span)
    }

    fn explain(&mut self, candidate: &Candidate, obstacle: Obstacle) {
        let span = self.parser.unit[candidate.statement].span;
        let line = self
            .parser
            .map
            .position(obstacle.span)
            .map_or(String::new(), |position| format!(" (line {})", position.line));
        self.parser.unit.remarks.push((
            span,
            format!(
                "loop over '{}' is sequential: {}{line}",
                self.parser.variable_name(candidate.level.counter),
                obstacle.why
            ),
        ));
    }

    /// The statement with a launch in place of each outermost independent loop.
    pub fn with_launches(&mut self, statement: StmtId) -> StmtId {
        let Some(parallel) = self.parallel(statement) else {
            return self.with_parts(statement, Self::with_launches);
        };
        let span = self.parser.unit[statement].span;
        let then = self.block(
            &[parallel.first_clause, Some(parallel.launch)].into_iter().flatten().collect::<Vec<_>>(),
            span,
        );
        parallel.test.map_or(then, |condition| {
            self.add(StmtKind::If { condition, then, otherwise: Some(statement) }, span)
        })
    }

    pub fn parallel(&mut self, statement: StmtId) -> Option<Parallel> {
        let candidate = self.candidate(statement)?;
        let found = self
            .facts()
            .independence(&candidate, false)
            .map_err(|obstacle| self.explain(&candidate, obstacle))
            .ok()?;
        let span = self.parser.unit[statement].span;
        let (mut nest, test) =
            (self.shared_loop(&candidate, &found), self.test(&candidate.level, &found, span));
        let are_apart = candidate.claim != Claim::Independent;
        while let Some((level, body)) = self.collapsible(&nest, are_apart) {
            nest.sharing.privates.retain(|private| private.item.variable != level.counter);
            (nest.body, _) = (body, nest.nest.push(level));
        }
        let mut has_lanes = false;
        nest.body = self.with_lanes(nest.body, are_apart, &mut has_lanes);
        (nest.levels, nest.nowait) =
            (Levels { team: true, thread: false, lane: !has_lanes || nest.nest.len() > 1 }, true);
        let sharing =
            Sharing { reductions: std::mem::take(&mut nest.sharing.reductions), ..Sharing::default() };
        let is_handed_back =
            nest.sharing.privates.iter().any(|private| private.item.variable == candidate.level.counter);
        let first_clause = is_handed_back.then(|| statements(&self.parser.unit, statement)[0]);
        if test.is_some() {
            self.parser.unit.remarks.push((
                span,
                "a test at run time chooses a sequential version if iterations may overlap".into(),
            ));
        }
        let body = self.add(StmtKind::Directive(Box::new(Construct::Loop(nest))), span);
        let launch =
            Launch { language: Language::OpenAcc, teams: Some(self.teams), threads: None, sharing, body };
        Some(Parallel {
            first_clause,
            launch: self.add(StmtKind::Directive(Box::new(Construct::Launch(launch))), span),
            test,
        })
    }

    /// The candidate as a loop construct without levels, with the clauses that make it independent.
    fn shared_loop(&mut self, candidate: &Candidate, found: &Independence) -> Loop {
        let (span, counter) = (self.parser.unit[candidate.statement].span, candidate.level.counter);
        let mut nest = candidate
            .nest
            .clone()
            .unwrap_or_else(|| Loop::sequential(Language::OpenAcc, Vec::new(), candidate.body));
        (nest.nest, nest.body) = (vec![candidate.level], candidate.body);
        let keeps_counter = candidate.nest.is_none() && self.is_live_after(candidate.statement, counter);
        for &(variable, last) in found.privates.iter().chain(keeps_counter.then_some(&(counter, true))) {
            nest.sharing.privates.push(Private { last, ..self.parser.implicit_copy(variable, span, false) });
        }
        for &(variable, op) in &found.reductions {
            nest.sharing.reductions.push(Reduction { item: self.parser.whole_item(variable, span), op });
        }
        nest
    }

    /// An inner loop that is independent without a test of its own.
    fn inner(&mut self, statement: StmtId, are_apart: bool) -> Option<(Candidate, Independence)> {
        let candidate = self.candidate(statement)?;
        let found = self.facts().independence(&candidate, are_apart).ok()?;
        found.conditions.is_empty().then_some((candidate, found))
    }

    /// The loop that is all of a nest's body, if it can join the nest.
    fn collapsible(&mut self, nest: &Loop, are_apart: bool) -> Option<(CanonicalLoop, StmtId)> {
        let mut only = nest.body;
        while let (StmtKind::Block(list), false) =
            (&self.parser.unit[only].kind, self.plain_loops.contains_key(&only))
        {
            let [inner] = self.parser.unit[*list] else { return None };
            only = inner;
        }
        let (candidate, found) = self.inner(only, are_apart)?;
        let (inner, unit) = (self.shared_loop(&candidate, &found), &self.parser.unit);
        let is_outer = |variable| {
            nest.nest.iter().any(|level| level.counter == variable)
                || listed(&nest.sharing).any(|own| own == variable)
        };
        let reads_memory = |bound| {
            let mut reads = false;
            unit.walk(Node::Expr(bound), &mut |node| (reads |= matches!(node, Node::Expr(id) if matches!(unit[id].kind, ExprKind::Deref(_) | ExprKind::Call { .. } | ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..))), true).1);
            reads
        };
        // The bounds move in front of the outer loop, which may have no iteration.
        let is_rectangular =
            [candidate.level.start, candidate.level.bound, candidate.level.step].iter().all(|&bound| {
                !reads_memory(bound)
                    && Uses::of(unit, Node::Expr(bound), Mark::NEVER)
                        .iter()
                        .all(|used| !is_outer(used.variable))
            });
        let privates_fit = inner.sharing.privates.iter().all(|own| {
            !own.last
                && own.item.section.is_empty()
                && nest.sharing.privates.iter().any(|outer| outer.item.variable == own.item.variable)
        });
        let reductions_fit = inner.sharing.reductions.iter().all(|own| {
            nest.sharing
                .reductions
                .iter()
                .any(|outer| (&outer.item.text, outer.op) == (&own.item.text, own.op))
        });
        // A value that is handed back needs the last outer iteration to run, even if the inner loop is empty.
        let hands_back = nest.sharing.privates.iter().any(|private| private.last);
        (is_rectangular && privates_fit && reductions_fit && !hands_back)
            .then_some((candidate.level, candidate.body))
    }

    fn with_lanes(&mut self, statement: StmtId, are_apart: bool, has_lanes: &mut bool) -> StmtId {
        let mut inside = false;
        let rebuilt = self.with_parts(statement, |this, part| this.with_lanes(part, are_apart, &mut inside));
        *has_lanes |= inside;
        let is_worth_it =
            |found: &Independence| found.accesses.as_ref().is_none_or(|accesses| accesses.is_contiguous());
        let Some((candidate, found)) = (!inside)
            .then(|| self.inner(statement, are_apart))
            .flatten()
            .filter(|(_, found)| is_worth_it(found))
        else {
            return rebuilt;
        };
        *has_lanes = true;
        let nest = Loop {
            levels: Levels { lane: true, ..Levels::default() },
            ..self.shared_loop(&candidate, &found)
        };
        self.add(StmtKind::Directive(Box::new(Construct::Loop(nest))), self.parser.unit[statement].span)
    }

    /// The conditions as an expression. It is evaluated only if the loop has an iteration.
    fn test(&mut self, level: &CanonicalLoop, found: &Independence, span: Span) -> Option<ExprId> {
        let symbols = &found.accesses.as_ref()?.symbols;
        let join = |this: &mut Self, parts: Vec<ExprId>, kind: fn(ExprId, ExprId) -> ExprKind| {
            parts.into_iter().reduce(|a, b| this.parser.add(kind(a, b), Type::INT, span))
        };
        let mut all = Vec::new();
        for ways in &found.conditions {
            let mut alternatives = Vec::new();
            for way in ways {
                let at_least_zero = |value| {
                    let (value, zero) = (self.expression(value, symbols, span), self.parser.long(0, span));
                    self.parser.add(ExprKind::Compare(CompareOp::GreaterEqual, value, zero), Type::INT, span)
                };
                let parts = way.iter().map(at_least_zero).collect();
                alternatives.extend(join(self, parts, ExprKind::And));
            }
            all.extend(join(self, alternatives, ExprKind::Or));
        }
        let holds = join(self, all, ExprKind::And)?;
        let start = self.parser.coerce(level.start, self.parser.unit[level.bound].ty);
        let runs = self.parser.add(ExprKind::Compare(level.test, start, level.bound), Type::INT, span);
        join(self, vec![runs, holds], ExprKind::And)
    }

    /// A polynomial as a `long`. It is computed without a sign, so that it wraps as addresses do.
    fn expression(&mut self, value: &Polynomial, symbols: &[Meaning], span: Span) -> ExprId {
        let p = &mut *self.parser;
        let mut sum = p.integer(0, Type::ULONG, span);
        for (factors, constant) in value.terms() {
            let mut product = p.integer((constant as u64).into(), Type::ULONG, span);
            for &symbol in factors {
                let factor = match symbols[symbol] {
                    Meaning::Invariant(expr) => expr,
                    Meaning::Length(variable) | Meaning::Address(variable) => {
                        let (place, ty) = (
                            p.add(ExprKind::Variable(variable), p.unit[variable].ty, span),
                            p.unit[variable].ty,
                        );
                        match symbols[symbol] {
                            Meaning::Length(_) => p.add(ExprKind::Load(place), Type::ULONG, span),
                            _ => {
                                let pointer = p.unit.types.pointer(ty);
                                p.add(ExprKind::AddressOf(place), pointer, span)
                            }
                        }
                    }
                    Meaning::Counter(_) => unreachable!("a condition holds no counter"),
                };
                let factor = p.add(ExprKind::Cast(factor), Type::ULONG, span);
                product = p.add(ExprKind::Binary(BinaryOp::Multiply, product, factor), Type::ULONG, span);
            }
            sum = p.add(ExprKind::Binary(BinaryOp::Add, sum, product), Type::ULONG, span);
        }
        p.add(ExprKind::Cast(sum), Type::LONG, span)
    }
}
