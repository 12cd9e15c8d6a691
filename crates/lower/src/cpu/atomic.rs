//! Atomic updates of floating values, which the CPU has no instruction for.

use ir::{Access, AtomicOp, BinaryOp, CastKind, Intrinsic, OpKind, Ordering, Type, Value};

use super::Cpu;
use crate::rewrite::Lowering;

/// A count of contention rises with each lost race and falls by one with each update. A loser pauses once for each
/// `PER_PAUSE` of it.
const PER_PAUSE: u64 = 16;
const RISE: i64 = 64;
const MOST: u64 = 4096;

pub fn is_floating_update(kind: &OpKind) -> bool {
    matches!(kind, OpKind::AtomicModify { op: AtomicOp::FAdd | AtomicOp::FSub, .. })
}

impl Cpu<'_, '_> {
    /// A thread that loses the race stays away for longer the more often that happens, so that the winner keeps the cache line.
    pub(super) fn update_floating(
        &mut self,
        op: AtomicOp,
        address: Value,
        value: Value,
        access: Access,
    ) -> Value {
        let b = self.b();
        let (ty, contention, zero) = (b.ty(value), b.alloca(8, 8), b.i64(0));
        b.at_entry(OpKind::Store { value: zero, address: contention, access: Access::aligned(8) }, &[]);
        let (bits, retry, before) =
            (Type::int(ty.bits()), b.body.add_block(&[Type::I64]), b.load_aligned(Type::I64, contention));
        b.jump(retry, &[before]);
        let count = b.start_with_argument(retry);
        let expected = b.load(bits, address, Access { ordering: Ordering::Relaxed, ..access });
        let old = b.cast(CastKind::Bits, expected, ty);
        let new = b.binary(if op == AtomicOp::FAdd { BinaryOp::FAdd } else { BinaryOp::FSub }, old, value);
        let new = b.cast(CastKind::Bits, new, bits);
        let exchange = OpKind::CompareExchange {
            address,
            expected,
            new,
            access,
            failure: Ordering::Relaxed,
            weak: true,
        };
        let replaced = b.op(exchange, &[bits, Type::I1]).results().last().expect("it has two results");
        let (done, lost, pause, again) = (b.block(), b.block(), b.body.add_block(&[Type::I64]), b.block());
        b.branch(replaced, done, lost);
        b.start(lost);
        let (doubled, most, per_pause) =
            (b.binary_by(BinaryOp::Mul, count, 2), b.i64(MOST), b.i64(PER_PAUSE));
        let raised = b.binary_by(BinaryOp::Add, doubled, RISE);
        let raised = b.apply(Intrinsic::UnsignedMin, &[raised, most]);
        let pauses = b.binary(BinaryOp::UDiv, raised, per_pause);
        b.jump(pause, &[pauses]);
        let left = b.start_with_argument(pause);
        b.effect(OpKind::Target { name: "x86.sse2.pause".into(), arguments: Vec::new() });
        let left = b.binary_by(BinaryOp::Sub, left, 1);
        let condition = b.compare_to(ir::Predicate::Ne, left, 0);
        let (then, hints) = (
            ir::Successor { block: pause, arguments: vec![left] },
            ir::LoopHints { unroll: Some(1), ..Default::default() },
        );
        b.effect(OpKind::Branch { condition, then, otherwise: again.into(), hints });
        b.start(again);
        b.jump(retry, &[raised]);
        b.start(done);
        let one = b.i64(1);
        let at_least_one = b.apply(Intrinsic::UnsignedMax, &[count, one]);
        let lowered = b.binary(BinaryOp::Sub, at_least_one, one);
        b.store_aligned(lowered, contention);
        old
    }
}
