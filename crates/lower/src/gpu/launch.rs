//! Teams and threads on the grid, and the constructs in which threads wait for each other.

use ir::{
    Access, BinaryOp, Language, Launch, Levels, OpId, Partial, Predicate, Reduction, Region, Type, Value,
};

use super::emit::{Context, Emitter};
use super::least_limit;
use super::machine::{Registers, meet, synchronize};
use super::program::Version;
use crate::loops::Member;
use crate::reduction::{fill_with_identity, fold};
use crate::rewrite::Lowering;

impl Emitter<'_, '_> {
    fn on_device(&mut self, reduction: &mut Reduction) {
        let span = self.b().span;
        for function in [&mut reduction.reducer.identity, &mut reduction.reducer.combiner] {
            *function = self.program.function(*function, Version::Plain, span);
        }
    }

    /// Storage that holds each reduction's identity, for the block or for each thread.
    pub fn accumulators(&mut self, reductions: &[Reduction], for_team: bool) -> Vec<Partial> {
        let accumulator = |&reduction: &Reduction| {
            let size = self.b().binary_by(BinaryOp::Mul, reduction.count, reduction.reducer.size as i64);
            let partial =
                Partial { address: self.storage(size, reduction.reducer.align, for_team), reduction };
            let fill =
                |this: &mut Self| fill_with_identity(&mut this.rewriter.b, &this.program.module, &partial);
            if for_team {
                self.once(fill)
            } else {
                fill(self)
            }
            partial
        };
        reductions.iter().map(accumulator).collect()
    }

    fn fold_once(&mut self, partials: &[Partial]) {
        if !partials.is_empty() {
            self.once(|this| {
                partials.iter().for_each(|partial| fold(&mut this.rewriter.b, &this.program.module, partial))
            });
        }
    }

    pub fn with_context(&mut self, context: Context, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        inside(self);
        self.context = outer;
    }

    /// The device's control variables speak where no clause does. Each is 0 unless it has been set.
    fn apply_variables(&mut self, launch: &mut Launch) {
        if launch.levels.team {
            launch.teams = launch.teams.or_else(|| self.control_variable("omp_get_max_teams"));
            launch.limit = launch.limit.or_else(|| self.control_variable("omp_get_teams_thread_limit"));
        }
        if launch.levels.thread && self.is_uniform {
            launch.threads = launch.threads.or_else(|| Some(self.wanted_threads()));
            let limits = [launch.limit.or(self.thread_limit), self.control_variable("omp_get_thread_limit")];
            launch.limit = Some(least_limit(self.b(), &limits.into_iter().flatten().collect::<Vec<_>>()));
        }
    }

    pub fn launch(&mut self, op: OpId, mut launch: Launch, body: Region) {
        launch.reductions.iter_mut().for_each(|reduction| self.on_device(reduction));
        if launch.language == Language::OpenMp {
            self.apply_variables(&mut launch);
        }
        let grid = self.grid.filter(|grid| grid.launch == op);
        let team_is_thread = grid.is_some_and(|grid| grid.team_is_thread);
        let uses_threads = self.is_uniform && (launch.levels.thread || team_is_thread);
        let b = &mut self.rewriter.b;
        let registers = Registers::read(b);
        let (block, thread) = (
            Member::from_i32(b, registers.block, registers.blocks),
            Member::from_i32(b, registers.thread, registers.threads),
        );
        let carrier = match grid {
            Some(_) if team_is_thread => block.around(b, thread),
            Some(_) => block,
            None => Member::alone(b),
        };
        // Only a launch that is the whole kernel has nothing before it to wait for.
        let has_prologue = self.is_uniform && grid.is_none();
        let outer_limit = self.thread_limit;
        self.thread_limit = launch.limit.or(outer_limit);
        self.scope(|this| {
            let partials = this.accumulators(&launch.reductions, this.is_uniform && !uses_threads);
            let addresses: Vec<_> = partials.iter().map(|partial| partial.address).collect();
            has_prologue.then(|| synchronize(this.b()));
            this.each_team(&launch, carrier, |this| match launch.levels.thread {
                true => this.threads(&launch, thread, body, &addresses),
                false if team_is_thread => this.solo(|this| this.implicit_task(body, &addresses)),
                false => this.implicit_task(body, &addresses),
            });
            has_prologue.then(|| synchronize(this.b()));
            match (grid, uses_threads) {
                (Some(_), _) => this.reduce_across_grid(partials, uses_threads),
                (None, true) => this.reduce_across_block(&partials),
                (None, false) => this.fold_once(&partials),
            }
        });
        self.thread_limit = outer_limit;
    }

    /// Runs `inside` for each team that falls to `carrier`. By default there is one for each carrier.
    fn each_team(&mut self, launch: &Launch, carrier: Member, inside: impl FnOnce(&mut Self)) {
        let b = &mut self.rewriter.b;
        let Some(teams) = launch.teams else {
            let team = if launch.levels.team { carrier } else { self.context.team };
            return self.with_context(Context { team, ..self.context }, inside);
        };
        let teams = b.resize(teams, Type::I64, false);
        let is_default = b.compare_to(Predicate::Eq, teams, 0);
        let count = b.select(is_default, carrier.count, teams);
        let each = b.open_loop(carrier.index, count, carrier.count);
        self.with_context(Context { team: Member { index: each.index, count }, ..self.context }, inside);
        self.b().close_loop(each);
    }

    /// A parallel region. In solo mode the block's threads are taken, so its team is the caller alone.
    fn threads(&mut self, launch: &Launch, mut thread: Member, body: Region, accumulators: &[Value]) {
        let b = &mut self.rewriter.b;
        let level = b.binary_by(BinaryOp::Add, self.context.level, 1);
        if !self.is_uniform {
            let context = Context { thread: Member::alone(b), level, ..self.context };
            return self.with_context(context, |this| this.implicit_task(body, accumulators));
        }
        // A block has whole warps, so it may have more threads than were asked for.
        let available = b.resize(thread.count, Type::I32, false);
        let limits: Vec<_> =
            [Some(available), self.thread_limit, launch.threads].into_iter().flatten().collect();
        let active = least_limit(b, &limits);
        thread.count = b.resize(active, Type::I64, false);
        let is_active = if limits.len() == 1 {
            b.bool(true)
        } else {
            b.compare(Predicate::ULt, thread.index, thread.count)
        };
        let (run, idle, after) = (b.block(), b.block(), b.block());
        b.branch(is_active, run, idle);
        b.start(run);
        self.with_context(Context { thread, level, ..self.context }, |this| {
            this.solo(|this| this.implicit_task(body, accumulators))
        });

        // The idle threads join in every barrier, until the one at which the others say that they are done.
        let has_barrier = self.program.summaries.has_barrier(self.rewriter.source, body);
        let b = self.b();
        has_barrier.then(|| meet(b, true));
        b.jump(after, &[]);
        b.start(idle);
        if has_barrier {
            let span = std::mem::take(&mut b.span);
            let is_done = meet(b, false);
            b.branch(is_done, after, idle);
            b.span = span;
        }
        b.start(after);
    }

    pub fn barrier(&mut self) {
        let b = &mut self.rewriter.b;
        let has_company = b.compare_to(Predicate::UGt, self.context.thread.count, 1);
        if b.body.constant(has_company) != Some(0) {
            let after = b.when(has_company);
            meet(b, false);
            b.start(after);
        }
    }

    pub fn broadcast(&mut self, address: Value) -> Value {
        let cell = self.program.shared("broadcast", 8);
        let b = &mut self.rewriter.b;
        let (cell, has_company) =
            (b.address_of(cell), b.compare_to(Predicate::UGt, self.context.thread.count, 1));
        let (is_given, own) = (b.compare_to(Predicate::Ne, address, 0), b.spill(address));
        let cell = b.select(has_company, cell, own);
        let after = b.when(is_given);
        b.store(address, cell, Access::aligned(8));
        b.start(after);
        self.barrier();
        self.b().load_aligned(Type::PTR, cell)
    }

    pub fn reduce(&mut self, mut partials: Vec<Partial>, levels: Levels) {
        partials.iter_mut().for_each(|partial| self.on_device(&mut partial.reduction));
        if self.is_uniform && levels.lane {
            return self.reduce_across_block(&partials);
        }
        if self.is_uniform || !levels.thread {
            return self.fold_once(&partials);
        }
        // The team need not fill its warps, so its threads take turns.
        let (thread, b) = (self.context.thread, self.b());
        let (zero, one) = (b.i64(0), b.i64(1));
        let turn = b.open_loop(zero, thread.count, one);
        self.barrier();
        let is_mine = self.b().compare(Predicate::Eq, turn.index, thread.index);
        let after = self.b().when(is_mine);
        self.fold_once(&partials);
        self.b().start(after);
        self.b().close_loop(turn);
    }
}
