//! Arithmetic operators and comparisons.

use ast::{CompareOp, ExprId, Type, UnaryOp};
use ir::{BinaryOp, Flags, OpKind, Predicate, Value};

use crate::function::{Emitter, Rvalue};
use crate::types::Number;

impl Emitter<'_, '_> {
    /// What an operation on this C type may assume.
    pub fn flags(&self, number: Number) -> Flags {
        let options = self.generator.options;
        if number.ty.is_float() {
            let contract =
                if number.ty.element() == ir::Type::F16 { options.contract_half } else { options.contract };
            return Flags { contract, fast: options.fast_math, ..Flags::NONE };
        }
        // Arithmetic in a narrow type stands for arithmetic in `int`, and so wraps.
        Flags {
            nsw: number.signed && !options.wrap && !number.ty.is_vector() && number.ty.bits() >= 32,
            ..Flags::NONE
        }
    }

    /// An operand, in the format in which its type is evaluated.
    pub fn operand(&mut self, id: ExprId) -> Rvalue {
        let (value, ty) = (self.unrounded(id), self.ty(id));
        self.promote(value, ty, ty)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ExprId) -> Rvalue {
        let number = self.generator.number(self.ty(operand));
        match (op, self.unrounded(operand)) {
            (UnaryOp::Negate, Rvalue::Complex(real, imaginary)) => {
                Rvalue::Complex(self.negate(real, number), self.negate(imaginary, number))
            }
            (UnaryOp::Negate, value) => Rvalue::Scalar(self.negate(value.scalar(), number)),
            (_, Rvalue::Complex(real, imaginary)) => Rvalue::Complex(real, self.negate(imaginary, number)),
            (_, value) => Rvalue::Scalar(self.b.binary_by(BinaryOp::Xor, value.scalar(), -1)),
        }
    }

    pub fn negate(&mut self, value: Value, number: Number) -> Value {
        let (ty, flags) = (self.b.ty(value), self.flags(number));
        if ty.is_float() {
            return self.b.value(OpKind::Negate { value, flags }, ty);
        }
        let zero = self.b.zero(ty);
        self.b.binary_with(BinaryOp::Sub, zero, value, flags)
    }

    pub fn binary(&mut self, op: ast::BinaryOp, left: ExprId, right: ExprId, ty: Type) -> Rvalue {
        let (left, right) = (self.operand(left), self.operand(right));
        self.combine(op, left, right, self.generator.number(ty))
    }

    /// Applies an operator of the C type `number` to operands that are in its evaluation format.
    pub fn combine(&mut self, op: ast::BinaryOp, left: Rvalue, right: Rvalue, number: Number) -> Rvalue {
        match (left, right) {
            (Rvalue::Scalar(left), Rvalue::Scalar(right)) => {
                Rvalue::Scalar(self.arithmetic(op, left, right, number))
            }
            _ => self.complex_arithmetic(op, left, right, number),
        }
    }

    pub fn arithmetic(&mut self, op: ast::BinaryOp, left: Value, mut right: Value, number: Number) -> Value {
        use ast::BinaryOp::*;
        let by_sign = |signed, unsigned| if number.signed { signed } else { unsigned };
        let flags = self.flags(number);
        if let (Add | Subtract, true) = (op, number.ty.is_float() && self.generator.options.optimize)
            && let Some(sum) = self.multiply_add(op == Subtract, [left, right], number)
        {
            return sum;
        }
        let (op, flags) = match (op, number.ty.is_float()) {
            (Add, true) => (BinaryOp::FAdd, flags),
            (Subtract, true) => (BinaryOp::FSub, flags),
            (Multiply, true) => (BinaryOp::FMul, flags),
            (Divide, true) => (BinaryOp::FDiv, flags),
            (Add, _) => (BinaryOp::Add, flags),
            (Subtract, _) => (BinaryOp::Sub, flags),
            (Multiply, _) => (BinaryOp::Mul, flags),
            (Divide, _) => (by_sign(BinaryOp::SDiv, BinaryOp::UDiv), Flags::NONE),
            (Remainder, _) => (by_sign(BinaryOp::SRem, BinaryOp::URem), Flags::NONE),
            (And, _) => (BinaryOp::And, Flags::NONE),
            (Or, _) => (BinaryOp::Or, Flags::NONE),
            (Xor, _) => (BinaryOp::Xor, Flags::NONE),
            (ShiftLeft | ShiftRight, _) => {
                right = self.b.resize(right, number.ty, false);
                (
                    if op == ShiftLeft { BinaryOp::Shl } else { by_sign(BinaryOp::AShr, BinaryOp::LShr) },
                    Flags::NONE,
                )
            }
        };
        self.b.binary_with(op, left, right, flags)
    }

    /// A sum of which one side is a product, as one operation. The back end would fuse them too, but only
    /// after the vectoriser has judged their cost.
    fn multiply_add(&mut self, subtracts: bool, sides: [Value; 2], number: Number) -> Option<Value> {
        let (side, mut factors) =
            sides.iter().enumerate().find_map(|(side, &value)| match self.b.body.defining_op(value)? {
                OpKind::Binary { op: BinaryOp::FMul, left, right, flags }
                    if (flags.contract && self.flags(number).contract)
                        || self.is_exact_product([*left, *right]) =>
                {
                    Some((side, [*left, *right]))
                }
                _ => None,
            })?;
        let mut addend = sides[1 - side];
        if subtracts {
            let negated = if side == 0 { &mut addend } else { &mut factors[0] };
            *negated = self.negate(*negated, number);
        }
        let (intrinsic, arguments) = (ir::Intrinsic::MultiplyAdd, vec![factors[0], factors[1], addend]);
        Some(
            self.b.value(
                OpKind::Intrinsic { intrinsic, arguments, flags: self.flags(number) },
                self.b.ty(addend),
            ),
        )
    }

    /// A `float` holds the product of a half with a half or a small integer, so fusing it changes no result.
    fn is_exact_product(&self, factors: [Value; 2]) -> bool {
        let body = &self.b.body;
        factors.into_iter().all(|factor| match body.defining_op(factor) {
            Some(&OpKind::Cast { kind, value }) if body.ty(factor) == ir::Type::F32 => match kind {
                ir::CastKind::FloatExtend => body.ty(value) == ir::Type::F16,
                ir::CastKind::SignedToFloat => body.constant(value).is_some_and(|integer| integer <= 1 << 11),
                _ => false,
            },
            _ => false,
        })
    }

    pub fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId) -> Value {
        let number = self.generator.number(self.ty(left));
        match (self.operand(left), self.operand(right)) {
            (Rvalue::Scalar(left), Rvalue::Scalar(right)) => self.compare_numbers(op, left, right, number),
            (left, right) => self.complex_compare(op, left, right, number),
        }
    }

    pub fn compare_numbers(&mut self, op: CompareOp, left: Value, right: Value, number: Number) -> Value {
        use Predicate::*;
        let [float, signed, unsigned] = match op {
            CompareOp::Equal => [FEq, Eq, Eq],
            CompareOp::NotEqual => [FNe, Ne, Ne],
            CompareOp::Less => [FLt, SLt, ULt],
            CompareOp::LessEqual => [FLe, SLe, ULe],
            CompareOp::Greater => [FGt, SGt, UGt],
            CompareOp::GreaterEqual => [FGe, SGe, UGe],
        };
        if number.ty.is_float() {
            return self.b.compare_with(float, left, right, Flags { contract: false, ..self.flags(number) });
        }
        self.b.compare(if number.signed { signed } else { unsigned }, left, right)
    }
}
