//! Builtins other than the atomic ones.

use ast::{BitOperation, Builtin, ExprId, ExprKind, Type};
use ir::{BinaryOp, CastKind, Intrinsic, OpKind, Predicate, Value};

use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};
use crate::types::Class;

impl Emitter<'_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], ty: Type) -> Rvalue {
        match builtin {
            Builtin::Atomic(operation) => return self.atomic_builtin(operation, arguments, ty),
            Builtin::VaArg => return self.variadic_argument(arguments[0], ty),
            Builtin::Complex => return Rvalue::Complex(self.scalar(arguments[0]), self.scalar(arguments[1])),
            _ => {}
        }
        let values: Vec<_> = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        let Class::Scalar(result) = self.generator.class(ty) else {
            self.builtin_effect(builtin, &values);
            return Rvalue::Void;
        };
        let value = self.builtin_value(builtin, arguments, &values, ty);
        let is_integer = result.ty.is_int() && !result.ty.is_vector();
        Rvalue::Scalar(if is_integer { self.b.resize(value, result.ty, false) } else { value })
    }

    fn builtin_effect(&mut self, builtin: Builtin, values: &[Value]) {
        match builtin {
            Builtin::VaStart => _ = self.b.intrinsic(Intrinsic::VaStart, values, &[]),
            Builtin::VaEnd => _ = self.b.intrinsic(Intrinsic::VaEnd, values, &[]),
            Builtin::VaCopy => _ = self.b.intrinsic(Intrinsic::VaCopy, values, &[]),
            Builtin::Prefetch { write, locality } => {
                let arguments =
                    [values[0], self.b.i32(write.into()), self.b.i32(locality.into()), self.b.i32(1)];
                self.b.intrinsic(Intrinsic::Prefetch, &arguments, &[]);
            }
            Builtin::Target(name) => {
                let name = self.generator.names.get(name).into();
                self.b.effect(OpKind::Target { name, arguments: values.into() });
            }
            Builtin::StreamStore => {
                let access = ir::Access::aligned(self.b.ty(values[0]).size() as u32);
                self.b.store(values[0], values[1], ir::Access { streaming: true, ..access });
            }
            Builtin::CpuInit => _ = self.call_library("__cpu_indicator_init", &[], None),
            Builtin::Trap | Builtin::LongJump | Builtin::Unreachable => {
                match builtin {
                    Builtin::Trap => _ = self.b.intrinsic(Intrinsic::Trap, &[], &[]),
                    Builtin::LongJump => {
                        // The jump replaces the frame pointer, so the buffer's address must not be based on it.
                        let (slot, access) = (self.b.spill(values[0]), ir::Access::aligned(8));
                        let buffer =
                            self.b.load(ir::Type::PTR, slot, ir::Access { volatile: true, ..access });
                        self.b.intrinsic(Intrinsic::LongJump, &[buffer], &[]);
                    }
                    _ => {}
                }
                self.b.effect(OpKind::Unreachable {});
            }
            _ => unreachable!("{builtin:?} has a value"),
        }
    }

    /// An integer result may have any width.
    fn builtin_value(&mut self, builtin: Builtin, arguments: &[ExprId], values: &[Value], ty: Type) -> Value {
        let result = self.generator.number(ty);
        match builtin {
            Builtin::Alloca => self.b.value(OpKind::DynamicAlloca { size: values[0], align: 16 }, result.ty),
            Builtin::Expect if self.generator.options.optimize => self.b.apply(Intrinsic::Expect, values),
            Builtin::Expect => values[0],
            Builtin::IsConstant if !self.generator.options.optimize => self.b.bool(false),
            Builtin::IsConstant => self.b.intrinsic(Intrinsic::IsConstant, values, &[ir::Type::I1]).result(),
            Builtin::ObjectSize { minimum, dynamic } => {
                let arguments = [values[0], self.b.bool(minimum), self.b.bool(true), self.b.bool(dynamic)];
                self.b.intrinsic(Intrinsic::ObjectSize, &arguments, &[ir::Type::I64]).result()
            }
            Builtin::AssumeAligned(align) => {
                let address = self.b.cast(CastKind::PointerToInt, values[0], ir::Type::I64);
                let excess = self.b.binary_by(BinaryOp::And, address, i64::from(align) - 1);
                let aligned = self.b.compare_to(Predicate::Eq, excess, 0);
                self.b.intrinsic(Intrinsic::Assume, &[aligned], &[]);
                values[0]
            }
            Builtin::FrameAddress(level) => self.frame_intrinsic(Intrinsic::FrameAddress, level),
            Builtin::ReturnAddress(level) => self.frame_intrinsic(Intrinsic::ReturnAddress, level),
            Builtin::SetJump => {
                let frame = self.frame_intrinsic(Intrinsic::FrameAddress, 0);
                self.b.store_aligned(frame, values[0]);
                let stack = self.b.intrinsic(Intrinsic::StackSave, &[], &[ir::Type::PTR]).result();
                let stack_slot = self.b.field(values[0], 16);
                self.b.store_aligned(stack, stack_slot);
                self.b.intrinsic(Intrinsic::SetJump, values, &[ir::Type::I32]).result()
            }
            Builtin::Bits(operation) => self.bit_operation(operation, values[0]),
            Builtin::Overflow(op) => self.overflow(op, arguments, values),
            Builtin::FloatClass(classes) => {
                let classes = self.b.i32(classes.into());
                self.b.intrinsic(Intrinsic::FloatClass, &[values[0], classes], &[ir::Type::I1]).result()
            }
            Builtin::SignBit => {
                let bits = self.b.cast(CastKind::Bits, values[0], ir::Type::int(self.b.ty(values[0]).bits()));
                self.b.compare_to(Predicate::SLt, bits, 0)
            }
            Builtin::Unordered => self.b.compare(Predicate::FUnordered, values[0], values[1]),
            Builtin::Shuffle => self.shuffle(values, result.ty),
            Builtin::ShuffleConstant => {
                let lanes = arguments[2..].iter().map(|&lane| match self.unit[lane].kind {
                    ExprKind::Constant(bits) => bits.get() as i32,
                    _ => -1,
                });
                self.b.value(
                    OpKind::Shuffle { left: values[0], right: values[1], lanes: lanes.collect() },
                    result.ty,
                )
            }
            Builtin::ConvertVector => {
                self.convert_number(values[0], self.generator.number(self.ty(arguments[0])).signed, result)
            }
            Builtin::BuildVector => self.build_vector(values, result.ty),
            Builtin::Target(name) => {
                let name = self.generator.names.get(name).into();
                self.b.value(OpKind::Target { name, arguments: values.into() }, result.ty)
            }
            Builtin::CpuSupports(feature) => self.b.cpu_supports(&mut self.generator.module, feature),
            Builtin::VaArgPack => {
                self.error("'__builtin_va_arg_pack' is supported only in an 'extern inline' wrapper of a library function");
                self.b.zero(result.ty)
            }
            _ => unreachable!("{builtin:?} has no scalar value"),
        }
    }

    fn frame_intrinsic(&mut self, intrinsic: Intrinsic, level: u32) -> Value {
        let level = self.b.i32(level);
        self.b.intrinsic(intrinsic, &[level], &[ir::Type::PTR]).result()
    }

    fn variadic_argument(&mut self, list: ExprId, ty: Type) -> Rvalue {
        let (list, parameter) = (self.scalar(list), Box::new(self.generator.parameter(ty)));
        if let Class::Scalar(number) = self.generator.class(ty) {
            return Rvalue::Scalar(self.b.value(OpKind::VaArg { list, parameter, into: None }, number.ty));
        }
        let temporary = self.temporary(ty);
        self.b.effect(OpKind::VaArg { list, parameter, into: Some(temporary.pointer) });
        self.load_plain(Place::Memory(temporary), ty)
    }

    fn bit_operation(&mut self, operation: BitOperation, value: Value) -> Value {
        let (zero_is_undefined, zero_is_defined) = (self.b.bool(true), self.b.bool(false));
        match operation {
            BitOperation::LeadingZeros => self.b.apply(Intrinsic::LeadingZeros, &[value, zero_is_undefined]),
            BitOperation::TrailingZeros => {
                self.b.apply(Intrinsic::TrailingZeros, &[value, zero_is_undefined])
            }
            BitOperation::Population => self.b.apply(Intrinsic::Population, &[value]),
            BitOperation::SwapBytes => self.b.apply(Intrinsic::SwapBytes, &[value]),
            BitOperation::Parity => {
                let count = self.b.apply(Intrinsic::Population, &[value]);
                self.b.binary_by(BinaryOp::And, count, 1)
            }
            BitOperation::LeadingSignBits => {
                let sign = self.b.binary_by(BinaryOp::AShr, value, i64::from(self.b.ty(value).bits()) - 1);
                let magnitude = self.b.binary(BinaryOp::Xor, value, sign);
                let zeros = self.b.apply(Intrinsic::LeadingZeros, &[magnitude, zero_is_defined]);
                self.b.binary_by(BinaryOp::Sub, zeros, 1)
            }
            BitOperation::FirstSet => {
                let zeros = self.b.apply(Intrinsic::TrailingZeros, &[value, zero_is_undefined]);
                let (position, is_zero) =
                    (self.b.binary_by(BinaryOp::Add, zeros, 1), self.b.compare_to(Predicate::Eq, value, 0));
                self.b.select(is_zero, value, position)
            }
        }
    }

    /// Computes in a type that holds all three, and then checks that the result fits its own.
    fn overflow(&mut self, op: ast::BinaryOp, arguments: &[ExprId], values: &[Value]) -> Value {
        let target =
            self.unit.types.pointee(self.ty(arguments[2])).expect("the result goes through a pointer");
        let numbers =
            [self.ty(arguments[0]), self.ty(arguments[1]), target].map(|ty| self.generator.number(ty));
        let signed = numbers.iter().any(|number| number.signed);
        let bits = numbers.iter().map(|number| number.ty.bits() + u16::from(signed && !number.signed)).max();
        let wide = ir::Type::int(bits.unwrap_or(1));
        let operands = [0, 1].map(|index| self.b.resize(values[index], wide, numbers[index].signed));
        let intrinsic = match (op, signed) {
            (ast::BinaryOp::Add, true) => Intrinsic::SignedAddOverflow,
            (ast::BinaryOp::Add, false) => Intrinsic::UnsignedAddOverflow,
            (ast::BinaryOp::Subtract, true) => Intrinsic::SignedSubOverflow,
            (ast::BinaryOp::Subtract, false) => Intrinsic::UnsignedSubOverflow,
            (_, true) => Intrinsic::SignedMulOverflow,
            (_, false) => Intrinsic::UnsignedMulOverflow,
        };
        let results: Vec<_> =
            self.b.intrinsic(intrinsic, &operands, &[wide, ir::Type::I1]).results().collect();
        let narrow = self.b.resize(results[0], numbers[2].ty, false);
        let address = Address::new(values[2], self.generator.align(target));
        self.store_plain(Rvalue::Scalar(narrow), Place::Memory(address), target);
        let restored = self.b.resize(narrow, wide, numbers[2].signed);
        let lost = self.b.compare(Predicate::Ne, restored, results[0]);
        self.b.binary(BinaryOp::Or, results[1], lost)
    }

    fn shuffle(&mut self, values: &[Value], result: ir::Type) -> Value {
        let (both, indices) = (self.b.ty(values[0]).lanes * 2, values[2]);
        let joined = OpKind::Shuffle { left: values[0], right: values[1], lanes: (0..both.into()).collect() };
        let vector = self.b.value(joined, result.with_lanes(both));
        let elements: Vec<_> = (0..result.lanes)
            .map(|lane| {
                let index = self.b.i32(lane.into());
                let index =
                    self.b.value(OpKind::Extract { vector: indices, index }, self.b.ty(indices).element());
                let index = self.b.binary_by(BinaryOp::And, index, i64::from(both) - 1);
                self.b.value(OpKind::Extract { vector, index }, result.element())
            })
            .collect();
        self.build_vector(&elements, result)
    }

    fn build_vector(&mut self, elements: &[Value], ty: ir::Type) -> Value {
        let zero = self.b.zero(ty);
        (0..).zip(elements).fold(zero, |vector, (lane, &element)| {
            let index = self.b.i32(lane);
            self.b.value(OpKind::Insert { vector, element, index }, ty)
        })
    }
}
