//! `scan`, and the reductions with `inscan`.
//!
//! A team runs the loop twice under one static schedule. The first time each thread runs the input phases
//! and keeps its own running results. The threads then pass the total along in order, and the second time
//! each adds what came before it and runs the scan phases.

use abi::Entry;
use ast::directive::{Construct, Loop, Private, Reduction, ScheduleKind};
use ast::{ExprKind, Node, StmtId, StmtKind, Type};
use directives::Clause::*;
use directives::{Leaf, Word};
use source::Span;

use super::clause::Clauses;
use super::header::Header;
use super::nest::{Nest, Setting, total};
use super::state::Inner;
use super::synthesis::{Step, Term, query, term};
use super::worksharing::Work;
use crate::parser::Parser;

pub(super) struct Phases {
    reductions: Vec<Reduction>,
    /// What precedes `scan init_complete`. It runs ahead of both phases, in the pass of the input phase.
    setup: Vec<Step>,
    input: Step,
    scan: Step,
    is_inclusive: bool,
}

impl Parser<'_> {
    pub(super) fn scan_separator(&mut self, header: &Header) -> Option<StmtId> {
        let is_loop = |&region: &usize| matches!(self.regions.all[region].leaf, Leaf::OmpFor | Leaf::OmpSimd);
        let Some(region) = self.regions.current.filter(is_loop) else {
            return self
                .refuse(header.span, "'scan' must stand directly in the body of a 'for' or 'simd' loop");
        };
        let statement = self.add_statement(StmtKind::Empty, header.span);
        if let Some(clause) = header.all().each(&[OmpInclusive, OmpExclusive]).next() {
            let (is_inclusive, items) = (clause.kind == OmpInclusive, clause.items().to_vec());
            self.note_inner(region, Inner::Scan { statement, is_inclusive, items });
        } else if self.flag(header.all(), OmpInitComplete) {
            self.note_inner(region, Inner::InitComplete(statement));
        }
        Some(statement)
    }

    /// The two halves of the body, if it has a `scan`.
    pub(super) fn scanned_phases(
        &mut self,
        header: &Header,
        clauses: Clauses,
        nest: &Nest,
        first_region: usize,
    ) -> Option<Option<Phases>> {
        let inscan: Vec<_> =
            clauses.peek(&[OmpReduction]).filter(|clause| clause.has(Word::Inscan)).collect();
        let mut separators = self.take_inner(first_region, |inner| matches!(inner, Inner::Scan { .. }));
        let setups = self.take_inner(first_region, |inner| matches!(inner, Inner::InitComplete(_)));
        let (Some(Inner::Scan { statement, is_inclusive, items }), true) =
            (separators.pop(), separators.is_empty())
        else {
            if inscan.is_empty() && separators.is_empty() && setups.is_empty() {
                return Some(None);
            }
            let is_reported = self.has_invalid_part(nest.body);
            return if is_reported {
                None
            } else {
                self.refuse(header.span, "'inscan' needs exactly one 'scan' in the loop's body")
            };
        };
        let (span, reductions) = (
            self.unit[statement].span,
            inscan.iter().flat_map(|it| self.reductions_of(it)).collect::<Vec<_>>(),
        );
        if let Some(item) =
            items.iter().find(|item| reductions.iter().all(|it| it.item.variable != item.variable))
        {
            return self.refuse(item.span, format!("'{}' must be in a reduction with 'inscan'", item.text));
        }
        for Reduction { item, .. } in &reductions {
            if items.iter().all(|scanned| scanned.variable != item.variable) {
                return self
                    .refuse(item.span, format!("'{}' must be in the clause of the 'scan'", item.text));
            }
            if !item.section.is_empty() {
                return self.refuse(item.span, "a section in a reduction with 'inscan' is not supported yet");
            }
        }
        let other = clauses.peek(&[OmpReduction]).find(|clause| !clause.has(Word::Inscan));
        if let Some(clause) = other.or(clauses.peek(&[OmpSchedule, OmpOrderedLoops, OmpLinear]).next()) {
            return self.refuse(
                clause.span,
                format!("this '{}' cannot be used together with 'inscan'", clause.kind),
            );
        }
        if clauses.leaves.contains(&Leaf::OmpDistribute) {
            return self.refuse(header.span, "'inscan' cannot be used on 'distribute'");
        }
        let list = if let StmtKind::Block(list) = self.unit[nest.body].kind {
            self.unit[list].to_vec()
        } else {
            Vec::new()
        };
        let Some(index) = list.iter().position(|&it| it == statement) else {
            return self.refuse(span, "'scan' must stand directly in the body of its loop");
        };
        let start = self.setup_length(&setups, &list[..index], is_inclusive)?;
        let declared = self.declared_by(&list[start..index]);
        if let Some(span) = list[index..].iter().find_map(|&it| self.mention_of(Node::Stmt(it), &declared)) {
            return self.refuse(span, "this variable's scope ends at the 'scan'");
        }
        // A team's second pass would hand back copies that only its first one set.
        let kept = clauses.peek(&[OmpLastprivate]).filter(|_| clauses.leaves.contains(&Leaf::OmpFor));
        let kept = kept.flat_map(|clause| clause.items()).map(|item| item.variable);
        let kept: Vec<_> = kept.filter(|&it| nest.loops.iter().all(|each| each.counter != it)).collect();
        let inputs = if is_inclusive { &list[start..index] } else { &list[index..] };
        if let Some(span) = inputs.iter().find_map(|&it| self.mention_of(Node::Stmt(it), &kept)) {
            return self
                .refuse(span, "a 'lastprivate' variable in a team's input phase is not supported yet");
        }
        let [first, second] = [&list[start..index], &list[index..]].map(|half| {
            Step::Once(self.statement_of(Step::Block(half.iter().copied().map(Step::Node).collect()), span))
        });
        let (input, scan) = if is_inclusive { (first, second) } else { (second, first) };
        let setup = list[..start].iter().copied().map(Step::Node).collect();
        Some(Some(Phases { reductions, setup, input, scan, is_inclusive }))
    }

    /// How many of the statements ahead of the `scan` precede a `scan init_complete`.
    fn setup_length(&mut self, setups: &[Inner], ahead: &[StmtId], is_inclusive: bool) -> Option<usize> {
        let Some(&Inner::InitComplete(separator)) = setups.last() else { return Some(0) };
        let position = ahead.iter().position(|&it| it == separator);
        let Some(length) = position.filter(|_| setups.len() == 1 && !is_inclusive) else {
            return self.refuse(
                self.unit[separator].span,
                "'scan init_complete' must stand once, ahead of a 'scan exclusive' in the same block",
            );
        };
        let (setup, scan) = ahead.split_at(length);
        let declared = self.declared_by(setup);
        if let Some(span) = scan.iter().find_map(|&it| self.mention_of(Node::Stmt(it), &declared)) {
            return self.refuse(span, "a variable of the initialization phase is only for the input phase");
        }
        let mut jump = None;
        for &statement in setup {
            self.unit.walk(Node::Stmt(statement), &mut |node| {
                let Node::Stmt(id) = node else { return true };
                if matches!(self.unit[id].kind, StmtKind::Continue) {
                    jump = Some(self.unit[id].span);
                }
                !matches!(self.unit[id].kind, StmtKind::Loop { .. })
            });
        }
        jump.map_or(Some(length), |span| {
            self.refuse(span, "'continue' cannot leave the initialization phase")
        })
    }

    pub(super) fn scan(&mut self, phases: Phases, mut shared: Loop, mut work: Work, span: Span) -> Work {
        let Phases { reductions, setup, input, scan, is_inclusive } = phases;
        let copy =
            |each: &Reduction, last| Private { item: each.item.clone(), first: true, last, linear: None };
        let copies = |last| reductions.iter().map(|each| copy(each, last)).collect::<Vec<_>>();
        let in_order = |input: Step, rest: Step| {
            [setup.clone(), if is_inclusive { vec![input, rest] } else { vec![rest, input] }].concat()
        };
        let input = Step::reducing(&reductions, vec![input]);
        shared.sharing.reductions.clear();
        shared.levels.lane = false;
        if !shared.levels.thread {
            shared.sharing.privates.extend(copies(true));
            shared.body =
                self.block_of(in_order(input, Step::with_privates(copies(false), vec![scan])), span);
            return Work { construct: Construct::Loop(shared), ..work };
        }

        shared.schedule.kind = ScheduleKind::Static;
        let before = &mut work.before;
        let mut nest = Nest {
            loops: shared.nest.clone(),
            body: shared.body,
            setting: Setting::default(),
            skew: None,
            gap: None,
        };
        let count = total(&self.measure(&mut nest, span));
        before.append(&mut nest.setting.prelude);
        let (threads, next) =
            (self.held(query("omp_get_num_threads"), before, span), self.temporary(0, before, span));
        let [mut keep, mut sum_up, mut receive, mut add_own, mut send, mut restore, mut add_kept] =
            [const { Vec::new() }; 7];
        for each in &reductions {
            let (variable, ty) = (each.item.variable, self.unit[each.item.variable].ty);
            let (size, pointer) = (self.size_term(ty, span), self.pointer_to(ty));
            let buffer =
                Term::Service(Entry::Allocate, vec![(count.clone() / threads + 1) * size.to(Type::LONG)]);
            let [original, buffer] =
                [term(variable).address(), buffer.to(pointer)].map(|it| self.temporary(it, before, span));
            let [own, earlier] = [(); 2].map(|()| self.storage(ty, before, span));
            keep.push((term(buffer) + next).pointee().set(variable));
            sum_up.push(term(own).set(variable));
            receive.extend([term(earlier).set(term(original).pointee()), term(variable).set(earlier)]);
            add_own.push(term(variable).set(own));
            send.push(term(original).pointee().set(variable));
            restore.push(term(variable).set(earlier));
            add_kept.push(term(variable).set((term(buffer) + next).pointee()));
            work.after.push(Step::Do(Term::Service(Entry::Release, vec![term(buffer)])));
        }
        let advance = term(next).set(term(next) + 1);
        keep.push(advance.clone());
        let inputs = Loop {
            body: self.block_of(in_order(input, Step::Block(keep)), span),
            nowait: true,
            ..shared.clone()
        };
        let first_pass =
            Step::reducing(&reductions, [vec![Step::construct(Construct::Loop(inputs))], sum_up].concat());

        // Each thread in turn takes the total so far and adds its own.
        let mut turns = Work::of(Construct::Barrier);
        let (turn, thread) =
            (turns.workspace(self, term(1), span), || query("omp_get_thread_num").to(Type::LONG));
        let signal = |entry, count| vec![Step::Do(Term::Service(entry, vec![term(turn), count]))];
        let chain = [
            turns.before,
            signal(Entry::DoacrossWait, thread()),
            receive,
            vec![Step::reducing(&reductions, add_own)],
            send,
            signal(Entry::DoacrossPost, thread() + 1),
            turns.after,
        ];
        let (barrier, chain) = (Step::construct(Construct::Barrier), Step::Block(chain.concat()));
        before.extend([
            Step::with_privates(copies(false), vec![first_pass, barrier, chain]),
            term(next).set(0),
        ]);

        shared
            .sharing
            .privates
            .extend(copies(false).into_iter().map(|copy| Private { first: false, ..copy }));
        shared.body = self
            .block_of([restore, vec![Step::reducing(&reductions, add_kept), advance, scan]].concat(), span);
        Work { construct: Construct::Loop(shared), ..work }
    }

    pub(super) fn size_term(&mut self, ty: Type, span: Span) -> Term {
        match self.unit.types.size_of(ty) {
            Some(size) => term(i128::from(size)),
            None => term(self.add(ExprKind::SizeOf(ty), Type::ULONG, span)),
        }
    }
}
