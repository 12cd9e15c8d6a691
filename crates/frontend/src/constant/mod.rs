//! Constant evaluation.
//!
//! Integer operators are folded while parsing, with the functions here. The evaluator does the rest on
//! demand: floating and complex arithmetic, addresses, and reads of constant objects.

mod arithmetic;
mod data;
mod evaluate;
mod real;

use ast::{
    Address, BinaryOp, BitOperation, Bits, CompareOp, ExprId, ExprKind, FunctionId, Integer, StaticData,
    Type, TypeKind, Types, Unit,
};

use self::evaluate::Evaluator;
pub(crate) use self::real::Real;
use crate::parser::Parser;

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// Wrapped to its type; or exact, if that has more than 128 bits. An absolute address is one too.
    Integer(i128),
    /// In its type's format, or in a wider one while it has excess precision.
    Real(Real),
    Complex(Box<[Value; 2]>),
    Address(Address, i64),
    /// The first label's address, plus the number, minus the second's.
    Distance(ast::LabelId, i64, ast::LabelId),
    /// A struct, union, vector or the characters of a string.
    Bytes(StaticData),
}

/// None for a `_BitInt` that is wider than a `Constant`.
#[inline]
pub(crate) fn representation(types: &Types, ty: Type) -> Option<Integer> {
    match types.kind(ty) {
        TypeKind::Pointer(_) | TypeKind::NullPointer => Some(Integer { bits: 64, signed: false }),
        _ => types.integer(ty).filter(|integer| integer.bits <= 128),
    }
}

/// The value of the type that has the same low bits. An unsigned 128-bit value keeps its bits.
#[inline]
pub(crate) fn wrap(value: i128, integer: Integer) -> i128 {
    let unused = 128u32.saturating_sub(integer.bits.into());
    if integer.signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
}

/// Returns `None` for a division by zero or a negative shift count.
pub(crate) fn integer_operation(op: BinaryOp, a: i128, b: i128, integer: Integer) -> Option<i128> {
    let count = || (b >= 0).then(|| b.min(128) as u32);
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide | BinaryOp::Remainder if b == 0 => return None,
        BinaryOp::Divide if integer.signed => a.wrapping_div(b),
        BinaryOp::Divide => (a as u128 / b as u128) as i128,
        BinaryOp::Remainder if integer.signed => a.wrapping_rem(b),
        BinaryOp::Remainder => (a as u128 % b as u128) as i128,
        BinaryOp::ShiftLeft => a.unbounded_shl(count()?),
        BinaryOp::ShiftRight if integer.signed => a.unbounded_shr(count()?),
        BinaryOp::ShiftRight => (a as u128).unbounded_shr(count()?) as i128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
    };
    Some(wrap(result, integer))
}

pub(crate) fn compare_integers(op: CompareOp, a: i128, b: i128, integer: Integer) -> bool {
    holds(op, Some(if integer.signed { a.cmp(&b) } else { (a as u128).cmp(&(b as u128)) }))
}

/// `None` is unordered.
fn holds(op: CompareOp, order: Option<std::cmp::Ordering>) -> bool {
    order.map_or(op == CompareOp::NotEqual, |order| match op {
        CompareOp::Equal => order.is_eq(),
        CompareOp::NotEqual => order.is_ne(),
        CompareOp::Less => order.is_lt(),
        CompareOp::LessEqual => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterEqual => order.is_ge(),
    })
}

fn bit_operation(operation: BitOperation, value: i128, bits: u16) -> i128 {
    let (bits, unused) = (u32::from(bits), 128 - u32::from(bits));
    // The value's bits, at the top.
    let top = (value as u128) << unused;
    match operation {
        BitOperation::SwapBytes => return top.swap_bytes() as i128,
        BitOperation::LeadingZeros => top.leading_zeros().min(bits),
        BitOperation::TrailingZeros => top.trailing_zeros() - unused,
        BitOperation::LeadingSignBits => top.leading_zeros().max(top.leading_ones()).min(bits) - 1,
        BitOperation::FirstSet if top == 0 => 0,
        BitOperation::FirstSet => top.trailing_zeros() - unused + 1,
        BitOperation::Population => top.count_ones(),
        BitOperation::Parity => top.count_ones() % 2,
    }
    .into()
}

/// The function that a callee names directly.
pub(crate) fn called_function(unit: &Unit, callee: ExprId) -> Option<FunctionId> {
    match unit[callee].kind {
        ExprKind::AddressOf(place) | ExprKind::Cast(place) => called_function(unit, place),
        ExprKind::Function(id) => Some(id),
        _ => None,
    }
}

impl Parser<'_> {
    /// `is_required` where only a constant will do. Then `const` objects may be read, as GCC allows, and
    /// `__builtin_constant_p` has its last chance.
    fn evaluator(&self, is_required: bool) -> Evaluator<'_> {
        Evaluator::new(self, is_required)
    }

    /// The value of an expression that reads no variable but `constexpr` ones, and has no side effect.
    pub(crate) fn evaluate(&self, value: ExprId) -> Option<Value> {
        self.evaluator(false).value(value)
    }

    /// The value of an integer expression, if it can be computed now.
    pub(crate) fn fold_integer(&self, value: ExprId) -> Option<i128> {
        if !self.is_integer(self.type_of(value)) {
            return None;
        }
        self.constant_value(value).or_else(|| match self.evaluate(value)? {
            Value::Integer(number) => Some(number),
            _ => None,
        })
    }

    /// Like [`Self::fold_integer`], where only a constant will do.
    pub(crate) fn fold_integer_finally(&self, value: ExprId) -> Option<i128> {
        let mut evaluator = self.evaluator(false);
        evaluator.is_final = true;
        match evaluator.value(value)? {
            Value::Integer(number) if self.is_integer(self.type_of(value)) => Some(number),
            _ => None,
        }
    }

    /// A `Constant` in place of the value, if it is a number that can be computed now.
    pub(crate) fn folded(&mut self, value: ExprId, reads_constants: bool) -> ExprId {
        let ast::Expr { ty, span, .. } = self.unit[value];
        let bits = match (self.evaluator(reads_constants).value(value), self.unit.types.float(ty)) {
            (Some(Value::Integer(number)), _) if self.representation(ty).is_some() => number as u128,
            (Some(Value::Real(real)), Some(format)) if real.format == format => real.bits,
            _ => return value,
        };
        self.add(ExprKind::Constant(Bits::new(bits)), ty, span)
    }
}
