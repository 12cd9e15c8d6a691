//! Arithmetic on integer constants of at most 128 bits.

use crate::{BinaryOp, Predicate};

pub fn truncate(value: u128, bits: u16) -> u128 {
    if bits >= 128 { value } else { value & ((1 << bits) - 1) }
}

pub fn signed(value: u128, bits: u16) -> i128 {
    let unused = 128 - bits;
    (value as i128) << unused >> unused
}

/// The result, still to be truncated; none where the operation is undefined.
pub fn binary(op: BinaryOp, a: u128, b: u128, bits: u16) -> Option<u128> {
    let shift = (b < u128::from(bits)).then_some(b as u32);
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => signed(a, bits).checked_div(signed(b, bits))? as u128,
        BinaryOp::SRem => signed(a, bits).checked_rem(signed(b, bits))? as u128,
        BinaryOp::Shl => a << shift?,
        BinaryOp::LShr => a >> shift?,
        BinaryOp::AShr => (signed(a, bits) >> shift?) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv => return None,
    })
}

pub fn compare(predicate: Predicate, a: u128, b: u128, bits: u16) -> bool {
    use Predicate::*;
    let order = match predicate {
        SLt | SLe | SGt | SGe => signed(a, bits).cmp(&signed(b, bits)),
        _ => a.cmp(&b),
    };
    match predicate {
        Eq | FEq => order.is_eq(),
        Ne | FNe => order.is_ne(),
        SLt | ULt | FLt => order.is_lt(),
        SLe | ULe | FLe => order.is_le(),
        SGt | UGt | FGt => order.is_gt(),
        SGe | UGe | FGe => order.is_ge(),
        FUnordered => false,
    }
}
