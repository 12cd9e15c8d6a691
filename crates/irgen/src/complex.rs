//! Complex arithmetic (C17 Annex G). A real operand has no imaginary part, not even a zero one.

use ast::BinaryOp::{self, Add, Divide, Multiply, Subtract};
use ast::CompareOp;
use ir::{Intrinsic, Layout, LayoutScalar, Parameter, Passing, Predicate, Scalar, Signature, Value};

use crate::function::{Emitter, Rvalue};
use crate::types::Number;

fn parts(value: Rvalue) -> (Value, Option<Value>) {
    match value {
        Rvalue::Complex(real, imaginary) => (real, Some(imaginary)),
        _ => (value.scalar(), None),
    }
}

impl Emitter<'_, '_> {
    pub fn complex_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Rvalue,
        right: Rvalue,
        number: Number,
    ) -> Rvalue {
        let ((a, b), (c, d)) = (parts(left), parts(right));
        let [real, imaginary] = match (op, b, d) {
            (Multiply, Some(b), Some(d)) => self.complex_product([a, b, c, d], number),
            (Divide, _, Some(d)) => {
                let b = b.unwrap_or_else(|| self.b.zero(self.b.ty(a)));
                self.complex_quotient([a, b, c, d], number)
            }
            (Multiply | Divide, Some(b), None) => [a, b].map(|part| self.arithmetic(op, part, c, number)),
            (Multiply, None, Some(d)) => [c, d].map(|part| self.arithmetic(op, a, part, number)),
            (_, Some(b), Some(d)) => [self.arithmetic(op, a, c, number), self.arithmetic(op, b, d, number)],
            (Subtract, None, Some(d)) => [self.arithmetic(op, a, c, number), self.negate(d, number)],
            (_, Some(only), None) | (_, None, Some(only)) => [self.arithmetic(op, a, c, number), only],
            (_, None, None) => unreachable!("an operand is complex"),
        };
        Rvalue::Complex(real, imaginary)
    }

    /// `w * x op y * z`
    fn two_products(
        &mut self,
        [w, x]: [Value; 2],
        op: BinaryOp,
        [y, z]: [Value; 2],
        number: Number,
    ) -> Value {
        let (left, right) =
            (self.arithmetic(Multiply, w, x, number), self.arithmetic(Multiply, y, z, number));
        self.arithmetic(op, left, right, number)
    }

    fn complex_product(&mut self, [a, b, c, d]: [Value; 4], number: Number) -> [Value; 2] {
        let real = self.two_products([a, c], Subtract, [b, d], number);
        let imaginary = self.two_products([a, d], Add, [b, c], number);
        if !number.ty.is_float() || self.generator.options.fast_math {
            return [real, imaginary];
        }
        // A NaN may hide an infinite product.
        let ty = self.b.ty(real);
        let (recover, join) = (self.b.block(), self.b.body.add_block(&[ty, ty]));
        let is_nan = self.b.compare(Predicate::FUnordered, real, imaginary);
        self.b.branch(is_nan, recover, ir::Successor { block: join, arguments: vec![real, imaginary] });
        self.b.start(recover);
        // A call would keep a loop scalar, and a loop over halves has the most to lose by that.
        let recovered = match [a, b, c, d].iter().any(|&part| self.comes_from_half(part)) {
            true => self.recovered_product([a, b, c, d], [real, imaginary], number),
            false => self.complex_library_call("mul", [a, b, c, d]),
        };
        self.b.jump(join, &recovered);
        self.b.start(join);
        [0, 1].map(|index| self.b.body.blocks[join].arguments[index])
    }

    fn comes_from_half(&self, part: Value) -> bool {
        match self.b.body.defining_op(part) {
            Some(&ir::OpKind::Cast { value, .. }) if self.b.ty(value) == ir::Type::F16 => true,
            _ => self.b.ty(part) == ir::Type::F16,
        }
    }

    /// What the library's product does with a `plain` one that has a NaN, without branches.
    fn recovered_product(&mut self, parts: [Value; 4], plain: [Value; 2], number: Number) -> [Value; 2] {
        let [a, b, c, d] = parts;
        let products = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.arithmetic(Multiply, x, y, number));
        let (ty, builder) = (self.b.ty(a), &mut self.b);
        let [zero, one, infinity] = [0.0, 1.0, f32::INFINITY].map(|value| {
            let single = builder.constant(ir::Type::F32, value.to_bits().into());
            builder.cast(
                if ty.bits() < 32 { ir::CastKind::FloatTruncate } else { ir::CastKind::FloatExtend },
                single,
                ty,
            )
        });
        let [infinite, overflowed] = [parts, products].map(|values| {
            values.map(|value| {
                let size = builder.apply(Intrinsic::Abs, &[value]);
                builder.compare(Predicate::FEq, size, infinity)
            })
        });
        let mut any = |flags: &[Value]| {
            flags[1..].iter().fold(flags[0], |any, &flag| builder.binary(ir::BinaryOp::Or, any, flag))
        };
        let factor_is_infinite = [any(&infinite[..2]), any(&infinite[2..])];
        let has_infinity = any(&[&factor_is_infinite[..], &overflowed].concat());
        let is_lost = plain.iter().fold(has_infinity, |all, &part| {
            let is_nan = builder.compare(Predicate::FUnordered, part, part);
            builder.binary(ir::BinaryOp::And, all, is_nan)
        });
        // An infinite factor keeps only its direction, and any other loses its NaNs.
        let [a, b, c, d] = std::array::from_fn(|index| {
            let (part, is_nan) =
                (parts[index], builder.compare(Predicate::FUnordered, parts[index], parts[index]));
            let (direction, kept) =
                (builder.select(infinite[index], one, zero), builder.select(is_nan, zero, part));
            let size = builder.select(factor_is_infinite[index / 2], direction, kept);
            builder.apply(Intrinsic::CopySign, &[size, part])
        });
        let directions = [
            self.two_products([a, c], Subtract, [b, d], number),
            self.two_products([a, d], Add, [b, c], number),
        ];
        [0, 1].map(|index| {
            let recovered = self.arithmetic(Multiply, infinity, directions[index], number);
            self.b.select(is_lost, recovered, plain[index])
        })
    }

    fn complex_quotient(&mut self, [a, b, c, d]: [Value; 4], number: Number) -> [Value; 2] {
        if number.ty.is_float() && !self.generator.options.fast_math {
            return self.complex_library_call("div", [a, b, c, d]);
        }
        let norm = self.two_products([c, c], Add, [d, d], number);
        [self.two_products([a, c], Add, [b, d], number), self.two_products([b, c], Subtract, [a, d], number)]
            .map(|part| self.arithmetic(Divide, part, norm, number))
    }

    /// Calls one of libgcc's `__muldc3` family.
    fn complex_library_call(&mut self, operation: &str, operands: [Value; 4]) -> [Value; 2] {
        let ty = self.b.ty(operands[0]);
        let mode = match ty.scalar {
            Scalar::F16 => 'h',
            Scalar::F32 => 's',
            Scalar::F64 => 'd',
            Scalar::F80 => 'x',
            _ => 't',
        };
        let (size, align) = (2 * ty.size(), ty.size() as u32);
        let scalars = [0, ty.size()].map(|offset| LayoutScalar { offset, ty }).into();
        let mut signature = Signature::direct(&[ty; 4], &[]);
        signature.parameters.insert(
            0,
            Parameter::by_address(Passing::Result, Layout { size, align, scalars, complex: true }),
        );
        let signature = self.generator.module.signature(signature);
        let attributes = ir::FunctionAttributes { cold: operation == "mul", ..Default::default() };
        let function =
            self.generator.module.declare(&format!("__{operation}{mode}c3"), signature, attributes);
        let result = self.b.alloca(size, align);
        self.b.call(function, signature, &[&[result], &operands[..]].concat(), &[]);
        [0, ty.size()].map(|offset| {
            let part = self.b.field(result, offset);
            self.b.load_aligned(ty, part)
        })
    }

    pub fn complex_compare(&mut self, op: CompareOp, left: Rvalue, right: Rvalue, number: Number) -> Value {
        let ((a, b), (c, d)) = (parts(left), parts(right));
        let zero = self.b.zero(self.b.ty(a));
        let real = self.compare_numbers(op, a, c, number);
        let imaginary = self.compare_numbers(op, b.unwrap_or(zero), d.unwrap_or(zero), number);
        self.b.binary(
            if op == CompareOp::Equal { ir::BinaryOp::And } else { ir::BinaryOp::Or },
            real,
            imaginary,
        )
    }
}
