//! Sharing a loop out. A static schedule is arithmetic in the caller; any other asks the runtime.

use std::mem::offset_of;

use abi::{Entry, schedule};
use ir::{BinaryOp, Block, Loop, LoopHints, OpId, Predicate, Region, Schedule, Type, Value};

use super::Cpu;
use crate::loops::{Member, Range, close_all, run_range};
use crate::rewrite::Lowering;

impl Cpu<'_, '_> {
    /// Gives whether the caller ran the last iteration.
    pub(super) fn share_loop(&mut self, op: OpId, nest: &Loop, body: Region) -> Value {
        let b = self.b();
        let (whole, no) = (Range::whole(b, &nest.dimensions), b.bool(false));
        let (ran_last, mut range, mut open, mut asking) = (b.spill(no), whole, Vec::new(), None);
        if nest.levels.team {
            let team = self.team();
            range = range.share(self.b(), team, nest.team_chunk, &mut open);
        }
        if nest.levels.thread && matches!(nest.schedule, Schedule::Auto | Schedule::Static) && !nest.ordered {
            let thread = self.thread();
            range = range.share(self.b(), thread, nest.chunk, &mut open);
        } else if nest.levels.thread {
            let blocks = (self.b().block(), self.b().block());
            (range, asking) = (self.next_chunk(nest, range, blocks), Some(blocks));
        }

        let hints = self.vector_hints(op, nest);
        run_range(self, &nest.dimensions, range, (whole.end, ran_last), |this, row| {
            if nest.strips {
                return this.run_strips(row, hints, body);
            }
            let outer = this.frame.group;
            this.frame.group = hints.group.or(outer);
            row.run(this, hints, |this, arguments| this.inline(body, arguments));
            this.frame.group = outer;
        });

        let b = self.b();
        if let Some((ask, done)) = asking {
            b.jump(ask, &[]);
            b.start(done);
        }
        close_all(b, open);
        b.load_aligned(Type::I1, ran_last)
    }

    /// A `distribute` loop may stand in a function that a team calls.
    fn team(&mut self) -> Member {
        self.frame.team.unwrap_or_else(|| {
            let signature = self.module.signature(ir::Signature::direct(&[], &[Type::I32]));
            let [index, count] = ["omp_get_team_num", "omp_get_num_teams"].map(|name| {
                let routine = self.module.declare(name, signature, Default::default());
                self.b().call(routine, signature, &[], &[Type::I32]).result()
            });
            Member::from_i32(self.b(), index, count)
        })
    }

    /// Goes on with each chunk that the runtime hands out at `ask`, and at `done` when there is none.
    fn next_chunk(&mut self, nest: &Loop, range: Range, (ask, done): (Block, Block)) -> Range {
        let kind = match nest.schedule {
            Schedule::Auto | Schedule::Static => schedule::STATIC,
            Schedule::Dynamic => schedule::DYNAMIC,
            Schedule::Guided => schedule::GUIDED,
            Schedule::Runtime => schedule::RUNTIME,
        };
        let modifiers = match (nest.ordered, nest.monotonic) {
            (true, _) => schedule::ORDERED | schedule::MONOTONIC,
            (false, true) => schedule::MONOTONIC,
            (false, false) => 0,
        };
        let b = self.b();
        let arguments = [b.i32(kind | modifiers), range.len(b), nest.chunk.unwrap_or_else(|| b.i64(0))];
        self.call_in_context(Entry::LoopStart, &arguments);
        let chunk = self.array_of::<abi::Chunk>(&[Vec::new()]);
        self.b().start(ask);
        let has_chunk = self.call_in_context(Entry::LoopNext, &[chunk])[0];
        let b = self.b();
        let (has_chunk, run) = (b.compare_to(Predicate::Ne, has_chunk, 0), b.block());
        b.branch(has_chunk, run, done);
        b.start(run);
        let [begin, end] = [offset_of!(abi::Chunk, begin), offset_of!(abi::Chunk, end)].map(|offset| {
            let relative = self.load_field(Type::I64, chunk, offset);
            self.b().binary(BinaryOp::Add, range.begin, relative)
        });
        Range { begin, end }
    }

    fn vector_hints(&mut self, op: OpId, nest: &Loop) -> LoopHints {
        if !nest.levels.lane {
            return LoopHints::default();
        }
        // With a `safelen` some iterations do depend on each other, and the vectoriser has to find out which.
        let group = (self.vectorizable.contains(&op) && nest.safelen.is_none() && !nest.ordered).then(|| {
            self.shared.groups += 1;
            self.shared.groups
        });
        let width = nest
            .simdlen
            .or(nest.safelen)
            .filter(|width| (1..=64).contains(width))
            .map(|width| 1 << width.ilog2());
        LoopHints { vectorize: true, width, group, ..LoopHints::default() }
    }
}
