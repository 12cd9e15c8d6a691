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

use super::header::Header;
use super::regions::Detail;
use super::sharing::listed;
use super::uses::{Mark, Uses};
use crate::parser::Parser;

const LEVELS: [Clause; 3] = [Clause::AccGang, Clause::AccWorker, Clause::AccVector];

/// What an `acc loop` says about its levels.
#[derive(Clone, Copy)]
pub(super) struct NamedLevels {
    /// Where each of [`LEVELS`] is named.
    named: [Option<Span>; 3],
    /// `seq`, or `auto`, which nothing proves independent yet.
    is_sequential: bool,
    /// The loop, once it is built.
    statement: Option<StmtId>,
}

impl NamedLevels {
    fn is_free(self) -> bool {
        !self.is_sequential && self.named == [None; 3]
    }

    fn names(self, level: usize) -> bool {
        !self.is_sequential && self.named[level].is_some()
    }
}

/// A loop of a compute construct. The loops inside it come right after it.
struct Member {
    levels: NamedLevels,
    statement: StmtId,
    start: Mark,
    inside: Range<usize>,
}

fn around(members: &[Member], index: usize) -> impl DoubleEndedIterator<Item = &Member> {
    members[..index].iter().filter(move |member| member.inside.contains(&index))
}

impl Parser<'_> {
    /// Also checks that gang, worker and vector loops nest in that order.
    pub(super) fn named_levels(&mut self, header: &Header) -> NamedLevels {
        let find = |kind| header.all().peek(&[kind]).next().map(|clause| clause.span);
        let is_sequential = find(Clause::AccSeq).or(find(Clause::AccAuto)).is_some();
        let levels = NamedLevels { named: LEVELS.map(find), is_sequential, statement: None };
        let out_of_order = self.regions.enclosing().find_map(|region| {
            let Detail::AccLoop(outer) = &region.detail else { return None };
            let (inner_level, outer_level) = (
                levels.named.iter().position(Option::is_some)?,
                outer.named.iter().rposition(Option::is_some)?,
            );
            let message = format!(
                "a '{}' loop cannot be nested in a '{}' loop",
                LEVELS[inner_level], LEVELS[outer_level]
            );
            let error = Diagnostic::error(levels.named[inner_level]?, message)
                .label(outer.named[outer_level]?, "the enclosing loop");
            (inner_level <= outer_level).then_some(error)
        });
        out_of_order.into_iter().for_each(|error| self.report(error));
        levels
    }

    pub(super) fn note_loop(&mut self, region: usize, statement: StmtId) {
        if let Detail::AccLoop(levels) = &mut self.regions.all[region].detail {
            levels.statement = Some(statement);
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
            members.push(Member { levels, statement, start: region.start, inside: end..end });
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

    /// Says whether there is any gang loop.
    pub(super) fn choose_gang_loops(&mut self, compute: usize) -> bool {
        let (members, mut any) = (self.members(compute), false);
        let is_parallel = self.regions.all[compute].leaf == Leaf::AccParallel;
        for (index, member) in members.iter().enumerate().filter(|_| is_parallel) {
            let is_taken = |outer: &Member| {
                outer.levels.named != [None; 3]
                    || self.loop_at(outer.statement).is_some_and(|nest| nest.levels.team)
            };
            let can_be = !around(&members, index).any(is_taken)
                && members[member.inside.clone()].iter().all(|inner| inner.levels.named[0].is_none());
            if let Some(Construct::Loop(nest)) = self.construct_mut(member.statement) {
                nest.levels.team = member.levels.names(0) || (member.levels.is_free() && can_be);
                any |= nest.levels.team;
            }
        }
        any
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

    /// `reductions` are the compute construct's own, and `body` is its body.
    pub(super) fn choose_vector_loops(
        &mut self,
        compute: usize,
        body: StmtId,
        reductions: &[Reduction],
        captures: &[(VariableId, Capture)],
    ) {
        let members = self.members(compute);
        let now = Mark::now(&self.unit);
        let everywhere = Uses::of(&self.unit, Node::Stmt(body), now);
        let in_loop: Vec<_> =
            members.iter().map(|it| Uses::of(&self.unit, Node::Stmt(it.statement), it.start)).collect();
        for (index, member) in members.iter().enumerate().rev() {
            let is_busy = |inner: &Member| {
                self.loop_at(inner.statement).is_some_and(|it| it.levels.lane || it.levels.team)
            };
            let is_named = member.levels.names(1) || member.levels.names(2);
            let Some(nest) = self.loop_at(member.statement) else { continue };
            if !(is_named || member.levels.is_free())
                || members[member.inside.clone()].iter().any(is_busy)
                || around(&members, index).any(|outer| outer.levels.names(2))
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
