//! Starting teams, gangs and threads.
//!
//! Threads go where they help: to the league, unless each of its teams starts threads of its own. Then the
//! teams run one after another, and each gets every core.

use abi::Entry;
use ir::{Bind, Language, Launch, OpId, OpKind, Partial, Predicate, Region, Remap, Type, Value};

use super::forecast::Known;
use super::{Context, Cpu};
use crate::loops::{Member, Range};
use crate::reduction;
use crate::rewrite::Lowering;

impl Cpu<'_, '_> {
    pub(super) fn launch(&mut self, op: OpId, launch: &Launch, body: Region) {
        let mut launch = launch.clone();
        if launch.levels.team && launch.language == Language::OpenMp && launch.teams.is_none() {
            launch.teams = Some(self.call(Entry::DefaultTeams, &[])[0]);
        }
        let launch = &launch;
        let has_threads = self.source().any(body, &mut |kind| matches!(kind, OpKind::Launch { .. }));
        let is_alone = launch.teams.is_some_and(|teams| self.b().body.constant(teams) == Some(1));
        let alone = Member::alone(self.b());
        match (launch.levels.team, launch.levels.thread) {
            (false, _) => self.fork_threads(op, launch, body),
            (true, true) => self.each_team(launch, alone, |this| this.fork_threads(op, launch, body)),
            (true, false) if has_threads || is_alone => {
                let partials = self.accumulators(&launch.reductions);
                self.each_team(launch, alone, |this| this.run_with(body, &partials));
                for partial in &partials {
                    reduction::fold(&mut self.frame.rewriter.b, self.module, partial);
                }
                self.release_accumulators(&partials);
            }
            (true, false) => {
                let is_free = launch.language == Language::OpenAcc;
                let threads = launch.teams.or_else(|| is_free.then(|| self.gangs_for_work(body))?);
                self.fork(op, launch, body, threads, abi::fork::LEAGUE, |this, launch, partials| {
                    let thread = this.thread();
                    this.each_team(launch, thread, |this| this.run_with(body, partials));
                })
            }
        }
    }

    /// One gang for a region with too little work to repay a fork, and else 0. None if the work is unknown.
    fn gangs_for_work(&mut self, body: Region) -> Option<Value> {
        /// A fork and join take about as long as this many ops, most of which cost nothing once optimised.
        const FORK_COST: i64 = 16_000;
        let mut known = self
            .source()
            .captures(body)
            .into_iter()
            .map(|capture| (capture, Some(self.rewriter().value(capture))))
            .collect();
        let work = self.work(body, &mut known)?;
        let is_small = self.b().compare_to(Predicate::ULt, work, FORK_COST);
        Some(self.b().resize(is_small, Type::I32, false))
    }

    /// How many ops a region runs, if it has no calls and its only loops are loop ops.
    fn work(&mut self, region: Region, known: &mut Known) -> Option<Value> {
        let source = self.source();
        let mut ahead = &source.regions[region][1..];
        let mut total = self.b().i64(source.ops_in(region).count() as u64);
        for (_, op) in source.ops_in(region) {
            let repeats = op.kind.successors().iter().any(|to| !ahead.contains(&to.block));
            if repeats || matches!(op.kind, OpKind::Call { .. }) {
                return None;
            }
            if op.kind.is_terminator() {
                ahead = ahead.get(1..).unwrap_or_default();
            }
            let Some(inner) = op.kind.region() else { continue };
            let mut inner = self.work(inner, known)?;
            if let OpKind::Loop { nest, .. } = &op.kind {
                for dimension in &nest.dimensions {
                    let count = self.beforehand(dimension.count, known)?;
                    inner = self.b().binary(ir::BinaryOp::Mul, inner, count);
                }
            }
            total = self.b().binary(ir::BinaryOp::Add, total, inner);
        }
        Some(total)
    }

    fn run_with(&mut self, body: Region, partials: &[Partial]) {
        self.inline(body, &partials.iter().map(|partial| partial.address).collect::<Vec<_>>());
    }

    /// Runs `inside` for each team that falls to `thread`. By default there is one for each thread.
    fn each_team(&mut self, launch: &Launch, thread: Member, inside: impl FnOnce(&mut Self)) {
        let b = self.b();
        let (team, open) = match launch.teams {
            None => (thread, None),
            Some(teams) => {
                let (teams, begin, one) = (b.resize(teams, Type::I64, false), b.i64(0), b.i64(1));
                let is_default = b.compare_to(Predicate::Eq, teams, 0);
                let count = b.select(is_default, thread.count, teams);
                let own = Range { begin, end: count }.block(b, thread);
                let each = b.open_loop(own.begin, own.end, one);
                (Member { index: each.index, count }, Some(each))
            }
        };
        let outer = self.frame.team.replace(team);
        match launch.language {
            Language::OpenMp => self.in_team(team, launch.limit, inside),
            Language::OpenAcc if launch.orphans => self.in_team(team, None, inside),
            Language::OpenAcc => inside(self),
        }
        self.frame.team = outer;
        if let Some(open) = open {
            self.b().close_loop(open);
        }
    }

    /// Runs `inside` as the initial thread of an OpenMP team.
    pub(super) fn in_team(&mut self, team: Member, limit: Option<Value>, inside: impl FnOnce(&mut Self)) {
        let b = self.b();
        let [index, count] = [team.index, team.count].map(|number| b.resize(number, Type::I32, false));
        let limit = limit.unwrap_or_else(|| b.i32(0));
        let context = self.call_in_context(Entry::TeamEnter, &[index, count, limit])[0];
        let outer = std::mem::replace(&mut self.frame.context, Context::Known(context));
        inside(self);
        self.call_in_context(Entry::TeamLeave, &[]);
        self.frame.context = outer;
    }

    fn fork_threads(&mut self, op: OpId, launch: &Launch, body: Region) {
        let bind = match launch.bind {
            Bind::None => 0,
            Bind::Primary => 1,
            Bind::Close => 2,
            Bind::Spread => 3,
        };
        self.redundant_barriers.extend(self.final_barrier(launch, body));
        self.fork(op, launch, body, launch.threads, bind << abi::fork::BIND_SHIFT, |this, _, partials| {
            this.run_with(body, partials)
        });
    }

    /// A barrier that ends a region adds nothing to the join, unless a task may still use the region's
    /// own storage.
    fn final_barrier(&self, launch: &Launch, body: Region) -> Option<OpId> {
        let source = self.source();
        let last = &source.blocks[*source.regions[body].last()?].ops;
        let barrier =
            *last.iter().rev().nth(1).filter(|&&op| matches!(source.ops[op].kind, OpKind::Barrier {}))?;
        let ends = matches!(source.ops[*last.last()?].kind, OpKind::Yield {});
        let exposes_storage = self.slots.has_memory(source, body) || !launch.reductions.is_empty();
        let may_leave_tasks = source.any(body, &mut |kind| match kind {
            OpKind::Task { .. } => true,
            OpKind::Call { .. } => exposes_storage,
            _ => false,
        });
        (ends && !may_leave_tasks).then_some(barrier)
    }

    /// Runs `inside` on each of some threads, with the launch as it is seen there and the accumulators.
    fn fork(
        &mut self,
        op: OpId,
        launch: &Launch,
        body: Region,
        threads: Option<Value>,
        flags: u32,
        inside: impl FnOnce(&mut Self, &Launch, &[Partial]),
    ) {
        // One order of values serves to hand them over and to take them back.
        let (mut launch, mut team) = (launch.clone(), self.frame.team);
        if flags & abi::fork::LEAGUE == 0 {
            (launch.teams, launch.limit) = (None, None);
        }
        let extra: Vec<_> = needed(&mut launch, &mut team).map(|value| *value).collect();
        let arguments = self.arguments(op, body, &extra);
        let function = self.outline(
            if launch.levels.thread { "parallel" } else { "teams" },
            &arguments,
            |this, _, extra| {
                needed(&mut launch, &mut team).zip(extra).for_each(|(value, &inner)| *value = inner);
                (this.frame.team, this.frame.is_parallel) = (team, true);
                let partials = this.accumulators(&launch.reductions);
                inside(this, &launch, &partials);
                this.reduce_over_threads(&partials, abi::reduce::AT_JOIN);
                this.release_accumulators(&partials);
            },
        );
        let (site, block, b) = (self.site(), self.pack(&arguments, 1), self.b());
        let threads = threads.unwrap_or_else(|| b.i32(0));
        let arguments = [site, b.address_of(function), block, b.i64(arguments.size), threads, b.i32(flags)];
        self.call(Entry::Fork, &arguments);
    }
}

/// The values, other than the region's captures, that forked threads use.
fn needed<'v>(launch: &'v mut Launch, team: &'v mut Option<Member>) -> impl Iterator<Item = &'v mut Value> {
    let reductions = launch.reductions.iter_mut().flat_map(|each| [&mut each.original, &mut each.count]);
    let team = team.iter_mut().flat_map(|team| [&mut team.index, &mut team.count]);
    reductions.chain(team).chain(&mut launch.teams).chain(&mut launch.limit)
}
