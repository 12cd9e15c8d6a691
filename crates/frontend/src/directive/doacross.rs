//! `ordered`: the block form in `simd`, and dependences between iterations.
//!
//! For each iteration of the shared loops, a *row*, the team's workspace holds how many iterations of
//! the loops inside have passed their `source`. A `sink` waits for that number.

use abi::Entry;
use ast::directive::Construct;
use ast::{CompareOp, StmtId, StmtKind, VariableId};
use directives::Clause::*;
use preprocess::TokenKind;
use source::Span;

use super::clause::Clauses;
use super::header::Header;
use super::nest::{Counted, Nest, positions, total};
use super::state::Inner;
use super::synthesis::{Step, Term, term};
use super::worksharing::Work;
use crate::parser::Parser;
use ast::shapes::named_variable;

const CURRENT: &str = "omp_cur_iteration";

pub(super) enum Crossing {
    Source,
    /// The iteration before this one.
    Previous,
    /// Each counter with its offset.
    Sink(Vec<(VariableId, i128)>, Span),
}

impl Parser<'_> {
    pub(super) fn ordered_block(&mut self, header: &Header, body: StmtId) -> StmtId {
        let (over_lanes, over_threads) =
            (self.flag(header.all(), OmpSimdLevel), self.flag(header.all(), OmpThreadsLevel));
        if let Some(region) = self.parent_region().filter(|_| over_lanes) {
            self.note_inner(region, Inner::OrderedLanes);
        }
        let is_loop = |&region: &usize| self.regions.is_ordered(region);
        if let Some(region) = self.parent_region().filter(is_loop) {
            self.note_inner(region, Inner::OrderedThreads);
        }
        if over_lanes && !over_threads {
            body
        } else {
            self.construct_statement(Construct::Ordered { body }, header)
        }
    }

    /// A statement that gets its code when the loops around it are known.
    pub(super) fn ordered_crossing(&mut self, header: &Header) -> Option<StmtId> {
        let mut crossings = Vec::new();
        for clause in header.all().each(&[OmpDoacross]) {
            crossings.push(self.reread(&clause.argument, Self::crossing_argument)?);
        }
        if crossings.len() > 1 && crossings.iter().any(|it| matches!(it, Crossing::Source)) {
            return self.refuse(header.span, "'source' cannot be used together with another 'doacross'");
        }
        let is_crossed = |&region: &usize| self.regions.is_ordered(region);
        let Some(region) = self.parent_region().filter(is_crossed) else {
            return self.refuse(header.span, "'doacross' must be closely nested in a loop with 'ordered'");
        };
        let statement = self.add_statement(StmtKind::Empty, header.span);
        self.note_inner(region, Inner::Crossings(statement, crossings));
        Some(statement)
    }

    /// "source" (":" "omp_cur_iteration"?)? | "sink" ":" ("omp_cur_iteration" "-" "1" | offset ("," offset)*)
    fn crossing_argument(&mut self) -> Option<Crossing> {
        let span = self.token.span;
        if self.eat_word("source") {
            _ = self.eat(TokenKind::Colon) && self.eat_word(CURRENT);
            return Some(Crossing::Source);
        }
        if !self.eat_word("sink") {
            return self.refuse(span, "expected 'source' or 'sink'");
        }
        self.expect(TokenKind::Colon).ok()?;
        if self.eat_word(CURRENT) {
            return match self.constant_offset(OmpDoacross)? {
                -1 => Some(Crossing::Previous),
                _ => self.refuse(span, "expected 'omp_cur_iteration - 1'"),
            };
        }
        let offsets = self.comma_list(|p| {
            let (name, span) = p.expect_identifier().ok()?;
            let counter = p.identifier_expression(name, span);
            let counter =
                named_variable(&p.unit, counter).or_else(|| p.refuse(span, "expected a loop's counter"))?;
            Some((counter, p.constant_offset(OmpDoacross)?))
        })?;
        Some(Crossing::Sink(offsets, self.span_from(span)))
    }

    /// Leaves one loop over the rows, and fills in the `ordered` directives of its body.
    pub(super) fn doacross(
        &mut self,
        clauses: Clauses,
        nest: &mut Nest,
        collapsed: usize,
        work: &mut Work,
        first_region: usize,
    ) -> Option<()> {
        let span = clauses.get(OmpOrderedLoops)?.span;
        self.require_regular(nest, "ordered")?;
        if let Some(clause) = clauses.peek(&[OmpLinear, OmpInduction]).next() {
            return self
                .refuse(clause.span, format!("'{}' cannot be used together with 'ordered(n)'", clause.kind));
        }
        let loops = self.measure(nest, span);
        let (shared, inner) = loops.split_at(collapsed);
        // A row that is written many times gets a cache line to itself.
        let spacing = if inner.is_empty() { 1 } else { 8 };
        let (row, workspace) = (self.new_counter(span), work.workspace(self, total(shared) * spacing, span));
        let columns: Vec<_> = inner.iter().map(|_| self.new_counter(span)).collect();
        let here: Vec<_> =
            positions(shared, row).into_iter().chain(columns.iter().map(|&it| term(it))).collect();
        let logical = |loops: &[Counted], at: &[Term]| {
            loops.iter().zip(at).fold(term(0), |outer, (each, at)| outer * each.count + at.clone())
        };
        let signal = |entry, row: Term, column: Term| {
            Step::Do(Term::Service(entry, vec![term(workspace) + row * spacing, column + 1]))
        };
        let column = || logical(inner, &here[collapsed..]);

        for found in self.take_inner(first_region, |inner| matches!(inner, Inner::Crossings(..))) {
            let Inner::Crossings(statement, crossings) = found else { continue };
            let mut steps = Vec::new();
            for crossing in crossings {
                steps.push(match crossing {
                    Crossing::Source => signal(Entry::DoacrossPost, term(row), column()),
                    // Within a row, the iteration before is this thread's own.
                    Crossing::Previous => (!column()).and(row).then(vec![signal(
                        Entry::DoacrossWait,
                        term(row) - 1,
                        total(inner) - 1,
                    )]),
                    Crossing::Sink(offsets, span) => {
                        if !offsets.iter().map(|offset| offset.0).eq(loops.iter().map(|each| each.counter)) {
                            return self.refuse(
                                span,
                                "'sink' must name the counters of the ordered loops, in order",
                            );
                        }
                        let (mut exists, mut there) = (term(1), Vec::new());
                        for ((each, at), (_, offset)) in loops.iter().zip(&here).zip(offsets) {
                            let at = at.clone() + term(offset) / each.step;
                            let is_inside = at
                                .clone()
                                .compare(CompareOp::GreaterEqual, 0)
                                .and(at.clone().below(each.count));
                            exists = exists.and(!(term(offset) % each.step)).and(is_inside);
                            there.push(at);
                        }
                        let (its_row, its_column) =
                            (logical(shared, &there), logical(inner, &there[collapsed..]));
                        exists.and(its_row.clone().below(row)).then(vec![signal(
                            Entry::DoacrossWait,
                            its_row,
                            its_column,
                        )])
                    }
                });
            }
            self.replace_statement(statement, steps);
        }

        let mut body: Vec<_> = loops.iter().zip(&here).map(|(each, at)| each.enter(at.clone())).collect();
        body.push(Step::Once(nest.body));
        for (each, &counter) in inner.iter().zip(&columns).rev() {
            body = vec![Step::counting(counter, each.count, body)];
        }
        // An iteration that skips its `source` still ends.
        body.push(signal(Entry::DoacrossPost, term(row), total(inner) - 1));
        nest.body = self.block_of(body, span);
        nest.loops = vec![self.counting_loop(row, total(shared), span)];
        Some(())
    }
}
