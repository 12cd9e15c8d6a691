//! Conversions (C17 6.3). A value's own IR type says what precision it has.

use ast::Type;
use ir::{BinaryOp, CastKind, OpKind, Predicate, Value};

use crate::function::{Emitter, Rvalue};
use crate::types::{Class, Number};

impl Emitter<'_, '_> {
    /// Converts to exactly the type `to`.
    pub fn cast(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        match (value, self.generator.class(to)) {
            (Rvalue::Scalar(value), Class::Scalar(to))
                if to.ty.is_vector() || self.b.ty(value).is_vector() =>
            {
                Rvalue::Scalar(self.b.cast(CastKind::Bits, value, to.ty))
            }
            (_, class) => self.convert(value, from, class),
        }
    }

    /// Converts to the format in which `to` is evaluated.
    pub fn promote(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        match (value, self.generator.class(to)) {
            (Rvalue::Scalar(value), Class::Scalar(to)) if to.ty.is_vector() => {
                Rvalue::Scalar(self.splat(value, from, to))
            }
            (_, Class::Scalar(to)) => self.convert(value, from, Class::Scalar(self.generator.evaluated(to))),
            (_, Class::Complex(to)) => {
                self.convert(value, from, Class::Complex(self.generator.evaluated(to)))
            }
            (_, class) => self.convert(value, from, class),
        }
    }

    fn splat(&mut self, value: Value, from: Type, to: Number) -> Value {
        if self.b.ty(value).is_vector() {
            return self.b.cast(CastKind::Bits, value, to.ty);
        }
        let element = self.convert_number(
            value,
            self.generator.number(from).signed,
            Number { ty: to.ty.element(), ..to },
        );
        let (vector, index) = (self.b.undefined(to.ty), self.b.i32(0));
        let left = self.b.value(OpKind::Insert { vector, element, index }, to.ty);
        self.b.value(OpKind::Shuffle { left, right: vector, lanes: vec![0; to.ty.lanes.into()] }, to.ty)
    }

    fn convert(&mut self, value: Rvalue, from: Type, to: Class) -> Rvalue {
        let (real, imaginary) = match (value, to) {
            (_, Class::Void) => return Rvalue::Void,
            (Rvalue::Void | Rvalue::Aggregate(_), _) | (_, Class::Aggregate) => return value,
            (_, Class::Scalar(Number { ty: ir::Type::I1, .. })) => return Rvalue::Scalar(self.truth(value)),
            (Rvalue::Scalar(real), _) => (real, None),
            (Rvalue::Complex(real, imaginary), _) => (real, Some(imaginary)),
        };
        let signed = self.generator.number(from).signed;
        match to {
            Class::Complex(to) => {
                let real = self.convert_number(real, signed, to);
                Rvalue::Complex(
                    real,
                    match imaginary {
                        Some(imaginary) => self.convert_number(imaginary, signed, to),
                        None => self.b.zero(to.ty),
                    },
                )
            }
            Class::Scalar(to) => Rvalue::Scalar(self.convert_number(real, signed, to)),
            Class::Void | Class::Aggregate => value,
        }
    }

    /// Converts a scalar, or each lane of a vector.
    pub fn convert_number(&mut self, value: Value, signed: bool, to: Number) -> Value {
        let from = self.b.ty(value);
        let kind = match (from.is_float(), to.ty.is_float()) {
            _ if from == to.ty => return value,
            _ if from == ir::Type::PTR => CastKind::PointerToInt,
            _ if to.ty == ir::Type::PTR => {
                let address = self.b.resize(value, ir::Type::I64, signed);
                return self.b.cast(CastKind::IntToPointer, address, to.ty);
            }
            (false, false) => return self.b.resize(value, to.ty, signed),
            (false, true) if signed => CastKind::SignedToFloat,
            (false, true) => CastKind::UnsignedToFloat,
            (true, false) if to.signed => CastKind::FloatToSigned,
            (true, false) => CastKind::FloatToUnsigned,
            (true, true) if to.ty.bits() < from.bits() => CastKind::FloatTruncate,
            (true, true) => CastKind::FloatExtend,
        };
        self.b.cast(kind, value, to.ty)
    }

    /// Whether a value is not zero.
    pub fn truth(&mut self, value: Rvalue) -> Value {
        if let Rvalue::Complex(real, imaginary) = value {
            let [real, imaginary] = [real, imaginary].map(|part| self.truth(Rvalue::Scalar(part)));
            return self.b.binary(BinaryOp::Or, real, imaginary);
        }
        let value = value.scalar();
        match (self.b.ty(value), self.b.body.defining_op(value)) {
            (ir::Type::I1, _) => value,
            (_, Some(&OpKind::Cast { kind: CastKind::ZeroExtend, value }))
                if self.b.ty(value) == ir::Type::I1 =>
            {
                value
            }
            (ty, _) => {
                self.b.compare_to(if ty.is_float() { Predicate::FNe } else { Predicate::Ne }, value, 0)
            }
        }
    }
}
