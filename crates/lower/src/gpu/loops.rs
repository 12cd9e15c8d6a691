//! Sharing a loop out. Unless a clause says otherwise, iterations are dealt out one by one, so that
//! neighbouring threads touch neighbouring memory.

use ir::{BinaryOp, Body, Loop, LoopHints, OpId, OpKind, Predicate, Region, Schedule, Type, Value};

use super::emit::Emitter;
use super::machine::{Registers, synchronize};
use crate::loops::{Member, Range, close_all, run_one, run_range};
use crate::rewrite::Lowering;

/// Whether any thread may take any iteration.
fn is_free(nest: &Loop) -> bool {
    nest.chunk.is_none() && nest.schedule != Schedule::Static && !nest.ordered
}

impl Emitter<'_, '_> {
    /// Gives whether the caller ran the last iteration.
    pub fn share_loop(&mut self, op: OpId, nest: &Loop, body: Region) -> Value {
        let (alone, context) = (Member::alone(self.b()), self.context);
        let team = if nest.levels.team { context.team } else { alone };
        if !(self.is_uniform && nest.levels.lane) {
            return self.divide(nest, team, if nest.levels.thread { context.thread } else { alone }, body);
        }
        // Only the first thread's copies can be handed back, and only one thread keeps iterations in order.
        let (source, result) = (self.rewriter.source, self.rewriter.source.ops[op].result());
        let hands_back = source.any(
            Body::ROOT,
            &mut |kind| matches!(kind, OpKind::Branch { condition, .. } if *condition == result),
        );
        if hands_back || nest.safelen.is_some() || nest.ordered {
            return self.once_with_results(&[Type::I1], |this| vec![this.divide(nest, team, alone, body)])[0];
        }
        let registers = Registers::read(self.b());
        let lane = Member::from_i32(self.b(), registers.thread, registers.threads);
        synchronize(self.b());
        let ran_last = self.solo(|this| this.divide(nest, team, lane, body));
        synchronize(self.b());
        ran_last
    }

    fn divide(&mut self, nest: &Loop, team: Member, thread: Member, body: Region) -> Value {
        let b = self.b();
        let (whole, no) = (Range::whole(b, &nest.dimensions), b.bool(false));
        let (ran_last, mut open) = (b.spill(no), Vec::new());
        let (range, member) = match nest.team_chunk {
            None if is_free(nest) => (whole, team.around(b, thread)),
            chunk => (whole.share(b, team, chunk, &mut open), thread),
        };
        if is_free(nest) && b.body.constant(member.count) != Some(1) {
            let first = b.binary(BinaryOp::Add, range.begin, member.index);
            let each = b.open_loop(first, range.end, member.count);
            let (logical, next) = (each.index, b.binary_by(BinaryOp::Add, each.index, 1));
            let is_last = b.compare(Predicate::Eq, next, whole.end);
            b.store_aligned(is_last, ran_last);
            open.push(each);
            run_one(self, &nest.dimensions, logical, body);
        } else {
            let mut range = range;
            if nest.ordered {
                let is_first = b.compare_to(Predicate::Eq, thread.index, 0);
                range.end = b.select(is_first, range.end, range.begin);
            } else {
                range = range.share(b, member, nest.chunk, &mut open);
            }
            run_range(self, &nest.dimensions, range, (whole.end, ran_last), |this, row| {
                row.run(this, LoopHints::default(), |this, arguments| this.run(body, arguments))
            });
        }
        close_all(self.b(), open);
        self.b().load_aligned(Type::I1, ran_last)
    }
}
