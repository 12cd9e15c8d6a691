//! Atomic updates of floating values, which the CPU has no instruction for.

use ir::{Access, AtomicOp, BinaryOp, CastKind, Intrinsic, OpKind, Ordering, Type, Value};

use super::Cpu;
use crate::rewrite::Lowering;

/// The pauses after the first failed attempt, and the most after any.
const PAUSES: [u64; 2] = [16, 256];

pub fn is_floating_update(kind: &OpKind) -> bool {
    matches!(kind, OpKind::AtomicModify { op: AtomicOp::FAdd | AtomicOp::FSub, .. })
}

impl Cpu<'_, '_> {
    /// A thread that loses the race stays away for longer each time, so that the winner keeps the cache line.
    pub(super) fn update_floating(
        &mut self,
        op: AtomicOp,
        address: Value,
        value: Value,
        access: Access,
    ) -> Value {
        let b = self.b();
        let (ty, first, most) = (b.ty(value), b.i64(PAUSES[0]), b.i64(PAUSES[1]));
        let (bits, retry) = (Type::int(ty.bits()), b.body.add_block(&[Type::I64]));
        b.jump(retry, &[first]);
        let pauses = b.start_with_argument(retry);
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
        let doubled = b.binary_by(BinaryOp::Mul, pauses, 2);
        let pauses = b.apply(Intrinsic::UnsignedMin, &[doubled, most]);
        b.jump(retry, &[pauses]);
        b.start(done);
        old
    }
}
