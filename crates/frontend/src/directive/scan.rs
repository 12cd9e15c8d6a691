//! `scan`, and the reductions with `inscan`.
//!
//! A team runs the loop twice under one static schedule. The first time each thread runs the input phases
//! and keeps its own running results. The threads then pass the total along in order, and the second time
//! each adds what came before it and runs the scan phases.

use abi::Entry;
use ast::directive::{Construct, Loop, Private, Reduction, ScheduleKind};
use ast::{Node, StmtId, StmtKind, Type, VariableId};
use directives::Clause::*;
use directives::{Leaf, Word};

use super::clause::Clauses;
use super::elements::Row;
use super::header::Header;
use super::induction::Frame;
use super::nest::{Nest, total};
use super::state::Inner;
use super::synthesis::{Step, Term, query, term};
use super::uses::{Mark, Uses};
use super::worksharing::Work;
use crate::parser::Parser;

pub(super) struct Phases {
    pub reductions: Vec<Reduction>,
    /// What precedes `scan init_complete`. It runs ahead of both phases, in the pass of the input phase.
    pub setup: Vec<StmtId>,
    pub input: StmtId,
    pub scan: StmtId,
    pub is_inclusive: bool,
    /// It runs in both passes.
    pub frame: Frame,
}

impl Phases {
    fn in_order(&self, input: Step, rest: Step) -> Vec<Step> {
        let setup = self.setup.iter().copied().map(Step::Node);
        self.frame
            .around(setup.chain(if self.is_inclusive { [input, rest] } else { [rest, input] }).collect())
    }

    fn input_step(&self) -> Step {
        Step::reducing(&self.reductions, vec![Step::Once(self.input)])
    }
}

/// The code of a team's scan, for all its items.
#[derive(Default)]
struct Passes {
    /// In the first pass, each iteration keeps the thread's result so far.
    keep: Vec<Step>,
    /// The thread's own result, after that pass.
    sum_up: Vec<Step>,
    /// In its turn, a thread receives the total of those before it, adds its own and sends that on.
    receive: Vec<Step>,
    add_own: Vec<Step>,
    send: Vec<Step>,
    /// After the last turn, private originals take the total.
    finish: Vec<Step>,
    /// In the second pass, each iteration starts from what was received and adds what it kept.
    restore: Vec<Step>,
    add_kept: Vec<Step>,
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
        }
        if let Some(clause) = clauses.peek(&[OmpSchedule, OmpOrderedLoops]).next() {
            return self
                .refuse(clause.span, format!("'{}' cannot be used together with 'inscan'", clause.kind));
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
        let [first, second] = [&list[start..index], &list[index..]]
            .map(|half| self.statement_of(Step::Block(half.iter().copied().map(Step::Node).collect()), span));
        let (input, scan) = if is_inclusive { (first, second) } else { (second, first) };
        let (setup, frame) = (list[..start].to_vec(), Frame::default());
        Some(Some(Phases { reductions, setup, input, scan, is_inclusive, frame }))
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

    pub(super) fn scan(
        &mut self,
        header: &Header,
        clauses: Clauses,
        phases: Phases,
        mut shared: Loop,
        mut work: Work,
    ) -> Option<Work> {
        let (span, reductions) = (header.span, &phases.reductions);
        let copy =
            |each: &Reduction, first, last| Private { item: each.item.clone(), first, last, linear: None };
        let copies = |first, last| reductions.iter().map(|each| copy(each, first, last)).collect::<Vec<_>>();
        shared
            .sharing
            .reductions
            .retain(|other| reductions.iter().all(|it| it.item.variable != other.item.variable));
        shared.sharing.privates.iter_mut().for_each(|private| private.linear = None);
        shared.levels.lane = false;
        if !shared.levels.thread {
            shared.sharing.privates.extend(copies(true, true));
            shared.body = self.block_of(phases.in_order(phases.input_step(), Step::Once(phases.scan)), span);
            return Some(Work { construct: Construct::Loop(shared), ..work });
        }

        shared.schedule.kind = ScheduleKind::Static;
        let mut nest = Nest::of(shared.nest.clone(), shared.body);
        let count = total(&self.measure(&mut nest, span));
        work.before.append(&mut nest.setting.prelude);
        let threads = self.held(query("omp_get_num_threads").to(Type::LONG), &mut work.before, span);
        let (next, mut turns) = (self.temporary(0, &mut work.before, span), Work::of(Construct::Barrier));
        let turn = turns.workspace(self, term(1), span);
        let (own, mut passes) = (self.private_originals(header, clauses, true), Passes::default());
        for each in reductions {
            let is_private = own.iter().any(|it| it.item.variable == each.item.variable);
            let rounds = (next, count.clone() / threads + 1);
            self.plan_passes(each, rounds, &mut work, is_private.then_some(&mut turns), &mut passes);
        }
        let Passes { mut keep, sum_up, receive, add_own, send, finish, restore, add_kept } = passes;
        let advance = term(next).set(term(next) + 1);
        keep.push(advance.clone());
        let body = self.block_of(phases.in_order(phases.input_step(), Step::Block(keep)), span);
        let mut inputs = Loop { body, nowait: true, ..shared.clone() };
        self.divide_last_values(&phases, &mut inputs, &mut shared);
        let mut inputs = Work::of(Construct::Loop(inputs));
        self.conditional_lastprivates(clauses, &mut inputs, span)?;
        let first_pass =
            [inputs.before, vec![Step::construct(inputs.construct)], inputs.after, sum_up].concat();

        let thread = || query("omp_get_thread_num").to(Type::LONG);
        let signal = |entry, count| vec![Step::Do(Term::Service(entry, vec![term(turn), count]))];
        let chain = [
            vec![Step::reducing(reductions, first_pass), Step::construct(Construct::Barrier)],
            signal(Entry::DoacrossWait, thread()),
            receive,
            vec![Step::reducing(reductions, add_own)],
            send,
            signal(Entry::DoacrossPost, thread() + 1),
            if finish.is_empty() {
                finish
            } else {
                [signal(Entry::DoacrossWait, term(threads)), finish].concat()
            },
        ];
        let chain = Step::with_privates(copies(true, false), chain.concat());
        work.before.extend([turns.before, vec![chain, term(next).set(0)], turns.after].concat());

        shared.sharing.privates.extend(copies(false, false));
        let results = [restore, vec![Step::reducing(reductions, add_kept), advance, Step::Once(phases.scan)]];
        shared.body = self.block_of(phases.frame.around(results.concat()), span);
        Some(Work { construct: Construct::Loop(shared), ..work })
    }

    /// Adds one item's code. A thread has at most `rounds` iterations, and `next` counts them. The total travels
    /// in the original, or if that is private, in storage of `turns`.
    fn plan_passes(
        &mut self,
        each: &Reduction,
        (next, rounds): (VariableId, Term),
        work: &mut Work,
        turns: Option<&mut Work>,
        passes: &mut Passes,
    ) {
        let (span, elements) = (each.item.span, self.elements_of(&each.item, &mut work.before));
        let buffer = Term::Service(Entry::Allocate, vec![rounds * self.bytes_of(&elements)]);
        let buffer = buffer.to(self.pointer_to(elements.ty));
        let buffer = self.temporary(buffer, &mut work.before, span);
        work.after.push(Step::Do(Term::Service(Entry::Release, vec![term(buffer)])));
        let kept = Row::Many(term(buffer) + term(next) * elements.count);
        let original = self.original_row(&elements, &mut work.before);
        let [own, earlier] = [(); 2].map(|()| self.spare_row(&elements, &mut work.before));
        let mut carrier = original.clone();
        if let Some(turns) = turns {
            carrier = Row::Many(term(self.team_row(&elements, turns)));
            turns.before.push(
                (!query("omp_get_thread_num")).then(vec![self.copy_row(&elements, &carrier, &original)]),
            );
            passes.finish.push(self.copy_row(&elements, &original, &carrier));
        }
        let (item, mut copy) = (&elements.own, |to: &Row, from: &Row| self.copy_row(&elements, to, from));
        passes.keep.push(copy(&kept, item));
        passes.sum_up.push(copy(&own, item));
        passes.receive.extend([copy(&earlier, &carrier), copy(item, &earlier)]);
        passes.add_own.push(copy(item, &own));
        passes.send.push(copy(&carrier, item));
        passes.restore.push(copy(item, &earlier));
        passes.add_kept.push(copy(item, &kept));
    }

    /// A `lastprivate` value comes from the pass whose phase is the last to set it.
    fn divide_last_values(&self, phases: &Phases, inputs: &mut Loop, results: &mut Loop) {
        let uses = |statement| Uses::of(&self.unit, Node::Stmt(statement), Mark::NEVER);
        let writes = |uses: &Uses, variable| uses.get(variable).is_some_and(|used| used.written);
        let (setup, input, scan) =
            (Vec::from_iter(phases.setup.iter().map(|&it| uses(it))), uses(phases.input), uses(phases.scan));
        for (first, second) in inputs.sharing.privates.iter_mut().zip(&mut results.sharing.privates) {
            let (variable, is_section) = (first.item.variable, !first.item.section.is_empty());
            let sets = |uses: &Uses| writes(uses, variable) || (is_section && uses.get(variable).is_some());
            let is_input_last = match (sets(&input), sets(&scan)) {
                (true, true) => !phases.is_inclusive,
                (by_input, by_scan) => by_input || (!by_scan && setup.iter().any(sets)),
            };
            (first.last, second.last) = (first.last && is_input_last, second.last && !is_input_last);
        }
    }
}
