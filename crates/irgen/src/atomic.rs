//! Atomic accesses: of `_Atomic` objects, by builtins, and by the `atomic` directives.
//!
//! An object of 1, 2, 4, 8 or 16 bytes is accessed as an integer of that size. Any other goes through
//! libatomic.

use ast::{AtomicOperation, ExprId, ExprKind, Qualifiers, Type};
use ir::{Access, AtomicOp, BinaryOp, CastKind, OpKind, Ordering, Successor, Value};

use crate::expr::Update;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};
use crate::types::Class;

fn for_load(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Acquire,
        _ => ordering,
    }
}

fn for_store(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Acquire => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Release,
        _ => ordering,
    }
}

/// An atomic object.
#[derive(Clone, Copy)]
struct Object {
    address: Value,
    ty: Type,
    /// The integer type that it is accessed as.
    bits: Option<ir::Type>,
    access: Access,
}

impl Emitter<'_, '_> {
    fn object(&self, address: Value, ty: Type, ordering: Ordering) -> Object {
        let size = self.generator.size(ty);
        let bits = matches!(size, 1 | 2 | 4 | 8 | 16).then(|| ir::Type::int(8 * size as u16));
        let access = Access {
            align: size as u32,
            volatile: ty.is(Qualifiers::VOLATILE),
            ordering,
            ..Access::default()
        };
        Object { address, ty: ty.unqualified(), bits, access }
    }

    /// The value as the object's integer type, or else the address of a temporary that holds it.
    fn encode(&mut self, value: Rvalue, object: Object) -> Value {
        match (value, object.bits) {
            (Rvalue::Scalar(value), Some(bits)) if self.b.ty(value) != ir::Type::F80 => {
                match self.b.ty(value) {
                    ir::Type::PTR => self.b.cast(CastKind::PointerToInt, value, bits),
                    ty if ty.is_float() || ty.is_vector() => self.b.cast(CastKind::Bits, value, bits),
                    _ => self.b.resize(value, bits, self.generator.number(object.ty).signed),
                }
            }
            (_, Some(bits)) => {
                // Padding takes part in comparisons.
                let (temporary, zero) = (self.temporary(object.ty), self.b.zero(bits));
                self.b.store(zero, temporary.pointer, Access::aligned(temporary.align));
                self.store_plain(value, Place::Memory(temporary), object.ty);
                self.b.load(bits, temporary.pointer, Access::aligned(temporary.align))
            }
            (_, None) => self.copy_to_temporary(value, object.ty).pointer,
        }
    }

    fn decode(&mut self, encoded: Value, object: Object) -> Rvalue {
        let address = match (self.generator.class(object.ty), object.bits) {
            (Class::Scalar(number), Some(_)) if number.ty != ir::Type::F80 => {
                return Rvalue::Scalar(match number.ty {
                    ir::Type::PTR => self.b.cast(CastKind::IntToPointer, encoded, number.ty),
                    ty if ty.is_float() || ty.is_vector() => self.b.cast(CastKind::Bits, encoded, ty),
                    ty => self.b.resize(encoded, ty, false),
                });
            }
            (_, Some(_)) => self.b.spill(encoded),
            (_, None) => encoded,
        };
        let address = Address { path: crate::alias::Path::Any, ..Address::new(address, 1) };
        self.load_plain(Place::Memory(address), object.ty)
    }

    /// Calls one of libatomic's functions for objects of any size, with the strongest orders.
    fn libatomic(&mut self, name: &str, object: Object, operands: &[Value], orders: usize) -> Option<Value> {
        const SEQUENTIALLY_CONSISTENT: u32 = 5;
        let mut arguments = vec![self.size_of(object.ty), object.address];
        arguments.extend(operands);
        arguments.extend(vec![self.b.i32(SEQUENTIALLY_CONSISTENT); orders]);
        self.call_library(&format!("__atomic_{name}"), &arguments, (orders == 2).then_some(ir::Type::I1))
    }

    fn load_encoded(&mut self, object: Object, ordering: Ordering) -> Value {
        let Some(bits) = object.bits else {
            let into = self.temporary(object.ty).pointer;
            self.libatomic("load", object, &[into], 1);
            return into;
        };
        self.b.load(bits, object.address, Access { ordering: for_load(ordering), ..object.access })
    }

    pub fn atomic_load(&mut self, address: Address, ty: Type, ordering: Ordering) -> Rvalue {
        let object = self.object(address.pointer, ty, ordering);
        let encoded = self.load_encoded(object, ordering);
        self.decode(encoded, object)
    }

    pub fn atomic_store(&mut self, value: Rvalue, address: Address, ty: Type, ordering: Ordering) {
        let object = self.object(address.pointer, ty, for_store(ordering));
        let encoded = self.encode(value, object);
        match object.bits {
            Some(_) => self.b.store(encoded, object.address, object.access),
            None => _ = self.libatomic("store", object, &[encoded], 1),
        }
    }

    fn modify(&mut self, op: AtomicOp, object: Object, value: Value) -> Value {
        self.b.value(
            OpKind::AtomicModify { op, address: object.address, value, access: object.access },
            self.b.ty(value),
        )
    }

    fn exchange(&mut self, object: Object, value: Rvalue) -> Rvalue {
        let new = self.encode(value, object);
        let old = if object.bits.is_some() {
            self.modify(AtomicOp::Exchange, object, new)
        } else {
            let old = self.temporary(object.ty).pointer;
            self.libatomic("exchange", object, &[new, old], 1);
            old
        };
        self.decode(old, object)
    }

    /// Takes and gives encoded values: the one that was found, and whether it was replaced.
    fn compare_exchange(
        &mut self,
        object: Object,
        [expected, new]: [Value; 2],
        failure: Ordering,
        weak: bool,
    ) -> [Value; 2] {
        let Some(bits) = object.bits else {
            let replaced = self.libatomic("compare_exchange", object, &[expected, new], 2);
            return [expected, replaced.expect("it has a result")];
        };
        let (address, access, failure) = (object.address, object.access, for_load(failure));
        let op = self.b.op(
            OpKind::CompareExchange { address, expected, new, access, failure, weak },
            &[bits, ir::Type::I1],
        );
        let results: Vec<_> = op.results().collect();
        [results[0], results[1]]
    }

    /// Applies an instruction that gives the old value, and gives the old or the new one.
    fn fetch(&mut self, op: AtomicOp, object: Object, value: Value, yields_old: bool) -> Value {
        let old = self.modify(op, object, value);
        let binary = match op {
            _ if yields_old => return old,
            AtomicOp::Exchange => return value,
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Sub => BinaryOp::Sub,
            AtomicOp::And | AtomicOp::Nand => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
            AtomicOp::FAdd => BinaryOp::FAdd,
            AtomicOp::FSub => BinaryOp::FSub,
        };
        let new = self.b.binary(binary, old, value);
        if op == AtomicOp::Nand { self.b.binary_by(BinaryOp::Xor, new, -1) } else { new }
    }

    /// The one instruction that does an update, if there is one, and the expression for its operand.
    fn instruction_for(&self, value: ExprId, ty: Type) -> Option<(AtomicOp, ExprId)> {
        let Class::Scalar(number) = self.generator.class(ty) else { return None };
        let is_integer =
            |ty| self.unit.types.integer(ty).is_some_and(|integer| integer.bits >= number.ty.bits());
        // Conversions that keep the bits of the target's type.
        let strip = |mut id: ExprId| loop {
            let keeps = if number.ty.is_float() {
                self.generator.class(self.ty(id)) == Class::Scalar(number)
            } else {
                is_integer(self.ty(id))
            };
            match self.unit[id].kind {
                _ if !keeps => return None,
                ExprKind::Cast(inner) | ExprKind::Convert(inner) => id = inner,
                kind => return Some(kind),
            }
        };
        let ExprKind::Binary(op, left, right) = strip(value)? else { return None };
        let mut uses_old = false;
        self.unit.walk(ast::Node::Expr(right), &mut |node| {
            uses_old |= matches!(node, ast::Node::Expr(id) if matches!(self.unit[id].kind, ExprKind::Old));
            true
        });
        let op = match (op, number.ty) {
            _ if uses_old
                || !matches!(strip(left)?, ExprKind::Old)
                || number.ty != self.generator.stored(ty) =>
            {
                return None;
            }
            (ast::BinaryOp::Add, ir::Type::F32 | ir::Type::F64) => AtomicOp::FAdd,
            (ast::BinaryOp::Subtract, ir::Type::F32 | ir::Type::F64) => AtomicOp::FSub,
            _ if !number.ty.is_int() || number.ty.bits() > 64 => return None,
            (ast::BinaryOp::Add, _) => AtomicOp::Add,
            (ast::BinaryOp::Subtract, _) => AtomicOp::Sub,
            (ast::BinaryOp::And, _) => AtomicOp::And,
            (ast::BinaryOp::Or, _) => AtomicOp::Or,
            (ast::BinaryOp::Xor, _) => AtomicOp::Xor,
            _ => return None,
        };
        Some((op, right))
    }

    pub fn atomic_update(
        &mut self,
        address: Address,
        ty: Type,
        update: Update,
        ordering: Ordering,
    ) -> Rvalue {
        let object = self.object(address.pointer, ty, ordering);
        if let Some((op, operand)) = self.instruction_for(update.value, ty) {
            let operand = self.updated(Rvalue::Void, Update { value: operand, ..update }).scalar();
            let operand = self.b.resize(operand, self.generator.number(ty).ty, false);
            return Rvalue::Scalar(self.fetch(op, object, operand, update.yields_old));
        }
        let first = self.load_encoded(object, Ordering::Relaxed);
        let (retry, done) = (self.b.body.add_block(&[self.b.ty(first)]), self.b.block());
        self.b.jump(retry, &[first]);
        let expected = self.b.start_with_argument(retry);
        let old = self.decode(expected, object);
        // A conditional update that changes nothing leaves the cache line shared.
        if let ExprKind::Conditional { condition, otherwise, .. } = self.unit[update.value].kind
            && matches!(self.unit[otherwise].kind, ExprKind::Old)
            && update.yields_old
            && ordering == Ordering::Relaxed
        {
            let (changes, change) =
                (self.updated(old, Update { value: condition, ..update }), self.b.block());
            let changes = self.truth(changes);
            self.b.branch(changes, change, done);
            self.b.start(change);
        }
        let new = self.updated(old, update);
        let encoded = self.encode(new, object);
        let [found, replaced] = self.compare_exchange(object, [expected, encoded], Ordering::Relaxed, true);
        self.b.branch(replaced, done, Successor { block: retry, arguments: vec![found] });
        self.b.start(done);
        if update.yields_old { old } else { new }
    }

    fn ordering(&mut self, order: ExprId) -> Ordering {
        let order = self.scalar(order);
        // The high bits are hints for lock elision.
        match self.b.body.constant(order).map(|order| order & 0xffff) {
            Some(0) => Ordering::Relaxed,
            Some(1 | 2) => Ordering::Acquire,
            Some(3) => Ordering::Release,
            Some(4) => Ordering::AcquireRelease,
            _ => Ordering::SequentiallyConsistent,
        }
    }

    pub fn fence(&mut self, ordering: Ordering, signal: bool) {
        if ordering != Ordering::Relaxed {
            self.b.effect(OpKind::Fence { ordering, signal });
        }
    }

    pub fn atomic_builtin(
        &mut self,
        operation: AtomicOperation,
        arguments: &[ExprId],
        result: Type,
    ) -> Rvalue {
        let last = self.ordering(arguments[arguments.len() - 1]);
        if let AtomicOperation::Fence | AtomicOperation::SignalFence = operation {
            self.fence(last, operation == AtomicOperation::SignalFence);
            return Rvalue::Void;
        }
        let ty =
            self.unit.types.pointee(self.ty(arguments[0])).expect("an atomic object is given by address");
        let address = Address::new(self.scalar(arguments[0]), self.generator.align(ty));
        let object = self.object(address.pointer, ty, last);
        let value = match operation {
            AtomicOperation::Store => {
                let value = self.value(arguments[1]);
                self.atomic_store(value, address, ty, last);
                Rvalue::Void
            }
            AtomicOperation::Exchange => {
                let value = self.value(arguments[1]);
                self.exchange(object, value)
            }
            AtomicOperation::CompareExchange { weak } => {
                let (slot, new, success) =
                    (self.scalar(arguments[1]), self.value(arguments[2]), self.ordering(arguments[3]));
                let (object, unaligned) = (self.object(address.pointer, ty, success), Access::aligned(1));
                let expected = object.bits.map_or(slot, |bits| self.b.load(bits, slot, unaligned));
                let new = self.encode(new, object);
                let [found, replaced] = self.compare_exchange(object, [expected, new], last, weak);
                if object.bits.is_some() {
                    let failed = self.b.binary_by(BinaryOp::Xor, replaced, 1);
                    let after = self.b.when(failed);
                    self.b.store(found, slot, unaligned);
                    self.b.start(after);
                }
                return self.cast(Rvalue::Scalar(replaced), Type::BOOL, result);
            }
            AtomicOperation::Modify { op, yields_old } => {
                let op = match op {
                    ast::AtomicOp::Add => AtomicOp::Add,
                    ast::AtomicOp::Subtract => AtomicOp::Sub,
                    ast::AtomicOp::And => AtomicOp::And,
                    ast::AtomicOp::Or => AtomicOp::Or,
                    ast::AtomicOp::Xor => AtomicOp::Xor,
                    ast::AtomicOp::Nand => AtomicOp::Nand,
                };
                let Some(bits) = object.bits else {
                    self.error("an atomic operation on an integer this wide is not supported");
                    return self.atomic_load(address, ty, last);
                };
                let operand = self.integer(arguments[1], bits);
                let encoded = self.fetch(op, object, operand, yields_old);
                self.decode(encoded, object)
            }
            _ => self.atomic_load(address, ty, last),
        };
        self.cast(value, ty, result)
    }
}
