//! Choosing which of a compute construct's loops are shared out over gangs and over vector lanes.
//!
//! A loop that names no level is a gang loop if it is the outermost that can be one, and a vector loop if
//! it is the innermost that can. Lanes share their gang's scalars, so a loop that writes one can be a
//! vector loop only if that scalar is being reduced or is a temporary, of which each lane gets a copy.

use std::ops::Range;

use ast::directive::{Capture, Construct, Item, Loop, Private, Reduction};
use ast::{Node, StmtId, StmtKind, Storage, TypeKind, VariableId};
use directives::{Clause, Leaf};
use source::{Diagnostic, Span};

use super::device::Level;
use super::header::Header;
use super::regions::{Detail, is_acc_compute};
use super::sharing::listed;
use super::uses::{Mark, Uses};
use crate::parser::Parser;

/// What an `acc loop` says about its levels.
#[derive(Clone, Copy)]
pub(super) struct NamedLevels {
    /// The outermost and the innermost that it names.
    named: Option<[(Level, Span); 2]>,
    /// `seq`, or `auto`, which nothing proves independent yet.
    is_sequential: bool,
    /// The loop, once it is built.
    statement: Option<StmtId>,
}

impl NamedLevels {
    fn is_free(self) -> bool {
        !self.is_sequential && self.named.is_none()
    }

    fn gang(self) -> Option<Level> {
        Some(self.named?[0].0).filter(|level| level.is_gang() && !self.is_sequential)
    }

    fn innermost(self) -> Option<Level> {
        self.named.filter(|_| !self.is_sequential).map(|[_, (level, _)]| level)
    }
}

/// How a compute construct uses its gangs.
#[derive(Default)]
pub(super) struct Gangs {
    /// The dimension whose loops are shared out, if there are any.
    pub level: Option<Level>,
    pub has_orphans: bool,
}

/// A loop of a compute construct. The loops inside it come right after it.
struct Member {
    levels: NamedLevels,
    statement: StmtId,
    start: Mark,
    inside: Range<usize>,
    /// The outermost level of the routines that it calls, at any depth.
    calls: Option<Level>,
}

fn around(members: &[Member], index: usize) -> impl DoubleEndedIterator<Item = &Member> {
    members[..index].iter().filter(move |member| member.inside.contains(&index))
}

impl Parser<'_> {
    /// Also checks that gang, worker and vector loops nest in that order.
    pub(super) fn named_levels(&mut self, header: &Header) -> NamedLevels {
        let is_sequential = header.all().peek(&[Clause::AccSeq, Clause::AccAuto]).next().is_some();
        let all = self.levels_in(header);
        let named = all.first().zip(all.last()).map(|(&outermost, &innermost)| [outermost, innermost]);
        if let Some([(level, span), _]) = named {
            let routine = self.current_routine().filter(|_| self.regions.acc_compute().is_none());
            if let Some((outer, around)) = self.innermost_named_level().filter(|&(outer, _)| level <= outer) {
                let message =
                    format!("a '{}' loop cannot be nested in a '{}' loop", level.name(), outer.name());
                self.report(Diagnostic::error(span, message).label(around, "the enclosing loop"));
            } else if let Some((own, directive)) = routine.filter(|&(own, _)| level < own) {
                let message = format!("a '{}' loop cannot be in a '{}' routine", level.name(), own.name());
                self.report(Diagnostic::error(span, message).label(directive, "the routine's directive"));
            }
        }
        NamedLevels { named, is_sequential, statement: None }
    }

    fn innermost_named_level(&self) -> Option<(Level, Span)> {
        self.regions.enclosing().take_while(|region| !is_acc_compute(region.leaf)).find_map(|region| {
            match &region.detail {
                Detail::AccLoop(outer) => outer.named.map(|[_, innermost]| innermost),
                _ => None,
            }
        })
    }

    /// Also checks the calls in the loop's own body against its level.
    pub(super) fn note_loop(&mut self, region: usize, statement: StmtId) {
        if let Detail::AccLoop(levels) = &mut self.regions.all[region].detail {
            levels.statement = Some(statement);
        }
        let called = self.loop_at(statement).and_then(|nest| self.called_level(nest.body, false));
        if let Some(((called, call), (level, around))) = called.zip(self.innermost_named_level())
            && called <= level
        {
            let message =
                format!("a '{}' routine cannot be called in a '{}' loop", called.name(), level.name());
            self.report(Diagnostic::error(call, message).label(around, "the enclosing loop"));
        }
    }

    /// The loops of the compute construct that has just ended, which are the regions after its own.
    fn members(&self, compute: usize) -> Vec<Member> {
        let (mut members, mut regions): (Vec<Member>, Vec<usize>) = (Vec::new(), Vec::new());
        for (index, region) in self.regions.all.iter().enumerate().skip(compute) {
            let Detail::AccLoop(levels @ NamedLevels { statement: Some(statement), .. }) = region.detail
            else {
                continue;
            };
            let end = members.len() + 1;
            for outer in std::iter::successors(region.parent, |&outer| self.regions.all[outer].parent) {
                if let Ok(position) = regions.binary_search(&outer) {
                    members[position].inside.end = end;
                }
            }
            members.push(Member {
                levels,
                statement,
                start: region.start,
                inside: end..end,
                calls: self.called_level(statement, true).map(|(level, _)| level),
            });
            regions.push(index);
        }
        members
    }

    fn loop_at(&self, statement: StmtId) -> Option<&Loop> {
        let StmtKind::Directive(construct) = &self.unit[statement].kind else { return None };
        if let Construct::Loop(nest) = &**construct { Some(nest) } else { None }
    }

    pub(super) fn is_loop_counter(&self, variable: VariableId) -> bool {
        let loops = self.members(0).into_iter().filter_map(|member| self.loop_at(member.statement));
        loops.flat_map(|nest| &nest.nest).any(|level| level.counter == variable)
    }

    /// The loops of the outermost dimension that is named get the gangs, and any other runs in one gang.
    pub(super) fn choose_gang_loops(&mut self, compute: usize, body: StmtId) -> Gangs {
        let (members, leaf) = (self.members(compute), self.regions.all[compute].leaf);
        if leaf == Leaf::AccSerial {
            return Gangs::default();
        }
        let called = self.called_level(body, true).filter(|(level, _)| level.is_gang());
        let named = members
            .iter()
            .filter_map(|member| member.levels.gang())
            .chain(called.map(|(level, _)| level))
            .min();
        let mut gangs = Gangs { level: named, has_orphans: called.is_some() };
        if let Some((_, call)) = called.filter(|&(level, _)| Some(level) != named) {
            self.unsupported(
                call,
                "a call of a 'gang' routine beside loops over an outer dimension of gangs",
            );
        }
        for (index, member) in members.iter().enumerate() {
            let is_taken = |outer: &Member| {
                outer.levels.named.is_some()
                    || self.loop_at(outer.statement).is_some_and(|nest| nest.levels.team)
            };
            let can_be = !around(&members, index).any(is_taken)
                && members[member.inside.clone()]
                    .iter()
                    .all(|inner| inner.levels.named.is_none_or(|[(it, _), _]| !it.is_gang()))
                && member.calls.is_none_or(|level| !level.is_gang())
                && named.is_none_or(|level| level == Level::Gang);
            if let Some(Construct::Loop(nest)) = self.construct_mut(member.statement) {
                // The gangs of an orphaned loop have nowhere to join their results.
                let is_free =
                    member.levels.is_free() && (leaf != Leaf::AccLoop || nest.sharing.reductions.is_empty());
                nest.levels.team = (named.is_some() && member.levels.gang() == named) || (is_free && can_be);
                gangs.level = gangs.level.or(nest.levels.team.then_some(Level::Gang));
            }
            // The gangs would each take a stand-in that the region declares for their own.
            let shared = self.loop_at(member.statement).filter(|nest| nest.levels.team);
            let mut reduced = shared.iter().flat_map(|nest| &nest.sharing.reductions).map(|it| &it.item);
            let start = self.regions.all[compute].start;
            if let Some(item) =
                reduced.find(|it| self.is_stand_in(it.variable) && start.precedes(it.variable))
            {
                self.unsupported(
                    item.span,
                    "a gang loop's reduction of a member that its compute construct does not reduce",
                );
            }
        }
        gangs
    }

    /// Makes the loops of a nested compute construct sequential, and hides them from the one around it.
    pub(super) fn withdraw_loops(&mut self, compute: usize) {
        for member in self.members(compute) {
            if let Some(Construct::Loop(nest)) = self.construct_mut(member.statement) {
                (nest.levels, nest.team_chunk) = (Default::default(), None);
            }
        }
        for region in &mut self.regions.all[compute..] {
            if let Detail::AccLoop(levels) = &mut region.detail {
                levels.statement = None;
            }
        }
    }

    /// Chooses the levels of a loop and of those in it, if no construct encloses it: its routine's level does.
    pub(super) fn choose_orphan_levels(&mut self, region: usize) {
        let is_nested = self.regions.enclosing().skip(1).any(|outer| outer.leaf == Leaf::AccLoop);
        let Detail::AccLoop(NamedLevels { statement: Some(statement), .. }) = self.regions.all[region].detail
        else {
            return;
        };
        if is_nested || self.regions.acc_compute().is_some() {
            return;
        }
        let level = self.current_routine().map(|(level, _)| level);
        if level.is_some_and(Level::is_gang) {
            self.choose_gang_loops(region, statement);
        }
        if level != Some(Level::Seq) {
            self.choose_vector_loops(region, None, &[], &[]);
        }
    }

    /// The items of the loop reductions whose results belong to the whole compute construct.
    pub(super) fn reduced_across_gangs(
        &self,
        compute: usize,
        is_one_gang: bool,
        is_combined: bool,
    ) -> Vec<Item> {
        let (members, mut items) = (self.members(compute), Vec::new());
        for (index, member) in members.iter().enumerate() {
            let Some(nest) = self.loop_at(member.statement) else { continue };
            let outer: Vec<_> =
                around(&members, index).filter_map(|outer| self.loop_at(outer.statement)).collect();
            if nest.levels.team || (outer.is_empty() && (is_one_gang || is_combined)) {
                let is_original = |it: &&Reduction| {
                    !outer.iter().flat_map(|nest| listed(&nest.sharing)).any(|v| v == it.item.variable)
                };
                items.extend(nest.sharing.reductions.iter().filter(is_original).map(|it| it.item.clone()));
            }
        }
        items
    }

    /// Whether all iterations make an atomic access to one place, so that lanes would only take turns.
    fn contends(&self, nest: &Loop, start: Mark) -> bool {
        let mut found = false;
        self.unit.walk(Node::Stmt(nest.body), &mut |node| {
            if let Node::Stmt(id) = node
                && let StmtKind::Directive(construct) = &self.unit[id].kind
                && let Construct::Atomic(atomic) = &**construct
                && let ast::ExprKind::Update { target, .. } = self.unit[atomic.access].kind
            {
                let in_body = Uses::of(&self.unit, Node::Stmt(nest.body), start);
                found |= Uses::of(&self.unit, Node::Expr(target), Mark::NEVER).iter().all(|used| {
                    let is_counter = nest.nest.iter().any(|level| level.counter == used.variable);
                    let is_index = self.is_scalar(self.unit[used.variable].ty);
                    !is_counter
                        && in_body.get(used.variable).is_some_and(|it| !is_index || !it.written || it.atomic)
                });
            }
            !found
        });
        found
    }

    /// `reductions` are the compute construct's own, and `body` is its body. An orphaned loop has neither.
    pub(super) fn choose_vector_loops(
        &mut self,
        compute: usize,
        body: Option<StmtId>,
        reductions: &[Reduction],
        captures: &[(VariableId, Capture)],
    ) {
        let members = self.members(compute);
        let now = Mark::now(&self.unit);
        let everywhere = body.map(|body| Uses::of(&self.unit, Node::Stmt(body), now)).unwrap_or_default();
        let in_loop: Vec<_> =
            members.iter().map(|it| Uses::of(&self.unit, Node::Stmt(it.statement), it.start)).collect();
        for (index, member) in members.iter().enumerate().rev() {
            let is_busy = |inner: &Member| {
                self.loop_at(inner.statement).is_some_and(|it| it.levels.lane || it.levels.team)
            };
            let is_named = member.levels.innermost().is_some_and(|level| !level.is_gang());
            let Some(nest) = self.loop_at(member.statement) else { continue };
            if !(is_named || member.levels.is_free())
                || members[member.inside.clone()].iter().any(is_busy)
                || around(&members, index).any(|outer| outer.levels.innermost() == Some(Level::Vector))
                || member.calls.is_some()
                || (!is_named && !nest.levels.team && self.contends(nest, member.start))
            {
                continue;
            }

            // A temporary carries no value into or out of the loop: any other mention of it is in another
            // loop that sets it first.
            let is_temporary = |variable, own_mentions| {
                let (mut elsewhere, mut other) = (0, 0);
                while other < members.len() {
                    let used = in_loop[other].get(variable);
                    if members[other].inside.contains(&index) {
                        other += 1;
                        continue;
                    }
                    elsewhere += used
                        .filter(|it| other != index && (it.free.is_none() || it.assigned_first))
                        .map_or(0, |it| it.mentions);
                    other = members[other].inside.end;
                }
                everywhere.get(variable).is_some_and(|all| all.mentions == own_mentions + elsewhere)
            };
            let enclosing =
                || around(&members, index).rev().filter_map(|outer| self.loop_at(outer.statement));
            let (mut temporaries, mut inherited, mut is_safe) = (Vec::new(), Vec::new(), true);
            for used in
                Uses::of(&self.unit, Node::Stmt(nest.body), member.start).iter().filter(|used| used.written)
            {
                let variable = used.variable;
                if listed(&nest.sharing).any(|it| it == variable) || used.atomic {
                    continue;
                }
                let owner = enclosing().find(|outer| listed(&outer.sharing).any(|it| it == variable));
                let being_reduced = owner.map_or(reductions, |owner| &owner.sharing.reductions);
                let is_shared = match captures.iter().find(|(it, _)| *it == variable) {
                    Some((_, capture)) => *capture == Capture::Mapped && owner.is_none(),
                    None => matches!(self.unit[variable].storage, Storage::Static(_)),
                };
                if let Some(reduction) = being_reduced.iter().find(|it| it.item.variable == variable) {
                    inherited.push(reduction.clone());
                } else if is_shared || matches!(self.kind(self.unit[variable].ty), TypeKind::Array(..)) {
                    // The user says that the iterations are independent.
                } else if is_temporary(variable, used.mentions) {
                    temporaries.push(variable);
                } else {
                    is_safe = false;
                }
            }
            if !is_safe {
                continue;
            }
            let span = self.unit[member.statement].span;
            // A copy starts with the value, because the assignment may be under a condition.
            let privates: Vec<Private> =
                temporaries.into_iter().map(|it| self.implicit_copy(it, span, true)).collect();
            if let Some(Construct::Loop(nest)) = self.construct_mut(member.statement) {
                nest.levels.lane = true;
                nest.sharing.privates.extend(privates);
                nest.sharing.reductions.extend(inherited);
            }
        }
    }
}
