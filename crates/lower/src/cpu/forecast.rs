//! Computing, before a region runs, values that it will compute. They only guide how it is started.

use hashbrown::HashMap;
use ir::{BinaryOp, Intrinsic, OpKind, Remap, Value};

use super::Cpu;
use crate::rewrite::Lowering;

/// The region's values that have been tried, starting with its captures.
pub type Known = HashMap<Value, Option<Value>>;

impl Cpu<'_, '_> {
    /// A value of the region, or none if it depends on more than scalars that are known here.
    pub(super) fn beforehand(&mut self, value: Value, known: &mut Known) -> Option<Value> {
        struct Operands<'k>(&'k Known);
        impl Remap for Operands<'_> {
            fn value(&mut self, value: Value) -> Value {
                self.0[&value].expect("each operand was computed")
            }
        }

        // The first answer also ends a cycle through a slot.
        if let Some(&known) = known.get(&value) {
            return known;
        }
        known.insert(value, None);
        let source = self.source();
        let result = match source.defining_op(value) {
            None if source.is_immediate(value) => self.rewriter().value(value),
            Some(OpKind::Load { address, .. })
                if let Some(&Some(slot)) =
                    known.get(address).filter(|_| self.slots.is_contained(*address)) =>
            {
                self.b().load(source.ty(value), slot, ir::Access::aligned(1))
            }
            Some(OpKind::Load { address, .. }) => self.beforehand(self.slots.only_value(*address)?, known)?,
            Some(kind) if is_harmless(source, kind) => {
                let mut operands = Vec::new();
                kind.parts(&mut |part| {
                    if let ir::Part::Value(operand) = part {
                        operands.push(operand);
                    }
                });
                operands.into_iter().try_for_each(|operand| self.beforehand(operand, known).map(drop))?;
                let mut kind = kind.clone();
                kind.remap(&mut Operands(known));
                self.b().value(kind, source.ty(value))
            }
            _ => return None,
        };
        known.insert(value, Some(result));
        Some(result)
    }
}

/// Whether an op only computes, and cannot trap.
fn is_harmless(body: &ir::Body, kind: &OpKind) -> bool {
    match kind {
        OpKind::Binary {
            op: BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem,
            right,
            ..
        } => {
            body.constant(*right).is_some_and(|divisor| divisor != 0)
                || matches!(
                    body.defining_op(*right),
                    Some(OpKind::Intrinsic { intrinsic: Intrinsic::UnsignedMax, .. })
                )
        }
        OpKind::Binary { .. } | OpKind::Compare { .. } | OpKind::Cast { .. } | OpKind::Select { .. } => true,
        OpKind::Intrinsic { intrinsic, .. } => *intrinsic == Intrinsic::UnsignedMax,
        _ => false,
    }
}
