//! The `__atomic` and `__sync` builtins.

use ast::{
    AtomicOp, AtomicOperation, BinaryOp, Builtin, ExprId, ExprKind, Initializer, IntKind, Qualifiers, Type,
    TypeKind,
};

use super::Call;
use super::table::Atomic;
use crate::parser::Parser;

const ACQUIRE: i128 = 2;
const RELEASE: i128 = 3;
const SEQUENTIALLY_CONSISTENT: i128 = 5;

/// The pointer to an atomic object, and that object's unqualified type.
#[derive(Clone, Copy)]
struct Object {
    pointer: ExprId,
    ty: Type,
}

impl Parser<'_> {
    pub(super) fn atomic_builtin(&mut self, atomic: Atomic, call: &Call) -> Option<ExprId> {
        let span = call.span;
        let byte = Type::int(IntKind::UChar);
        Some(match atomic {
            Atomic::Load(by_pointer) => {
                let count = 2 + usize::from(by_pointer);
                let arguments = self.count_between(call, count, count)?;
                let object = self.atomic_object(call, false)?;
                let order = self.order(call, count - 1);
                let value =
                    self.atomic_operation(AtomicOperation::Load, &[object.pointer, order], object.ty, call)?;
                if by_pointer { self.store_through(call, arguments[1], object, value)? } else { value }
            }
            Atomic::Store(by_pointer) => {
                self.exactly::<3>(call)?;
                let object = self.atomic_object(call, true)?;
                let operands =
                    [object.pointer, self.atomic_operand(call, 1, object, by_pointer)?, self.order(call, 2)];
                self.atomic_operation(AtomicOperation::Store, &operands, Type::VOID, call)?
            }
            Atomic::Exchange(by_pointer) => {
                let count = 3 + usize::from(by_pointer);
                let arguments = self.count_between(call, count, count)?;
                let object = self.atomic_object(call, true)?;
                let operands = [
                    object.pointer,
                    self.atomic_operand(call, 1, object, by_pointer)?,
                    self.order(call, count - 1),
                ];
                let old = self.atomic_operation(AtomicOperation::Exchange, &operands, object.ty, call)?;
                if by_pointer { self.store_through(call, arguments[2], object, old)? } else { old }
            }
            Atomic::CompareExchange(by_pointer) => {
                let [_, expected, _, weak, _, _] = self.exactly(call)?;
                let object = self.atomic_object(call, true)?;
                let (expected, value) = (
                    self.companion(call, expected, object)?,
                    self.atomic_operand(call, 2, object, by_pointer)?,
                );
                let operands = [object.pointer, expected, value, self.order(call, 4), self.order(call, 5)];
                let operation = AtomicOperation::CompareExchange {
                    weak: self.fold_integer(weak).is_some_and(|weak| weak != 0),
                };
                let result = self.atomic_operation(operation, &operands, Type::BOOL, call)?;
                self.after(&[weak], result)
            }
            Atomic::Modify { op, yields_old, scales } => {
                self.exactly::<3>(call)?;
                let order = self.order(call, 2);
                self.modify(call, op, yields_old, scales, order)?
            }
            Atomic::TestAndSet | Atomic::Clear => {
                let [flag, _] = self.exactly(call)?;
                self.require(self.is_pointer(self.type_of(flag)), call, flag, "a pointer")?;
                let sets = matches!(atomic, Atomic::TestAndSet);
                let pointer = self.pointer_to(byte);
                let operands =
                    [self.coerce(flag, pointer), self.integer(sets.into(), byte, span), self.order(call, 1)];
                if !sets {
                    return self.atomic_operation(AtomicOperation::Store, &operands, Type::VOID, call);
                }
                let old = self.atomic_operation(AtomicOperation::Exchange, &operands, byte, call)?;
                self.coerce(old, Type::BOOL)
            }
            Atomic::Fence { is_signal } => {
                self.exactly::<1>(call)?;
                let order = self.order(call, 0);
                self.atomic_operation(
                    if is_signal { AtomicOperation::SignalFence } else { AtomicOperation::Fence },
                    &[order],
                    Type::VOID,
                    call,
                )?
            }
            Atomic::IsLockFree => {
                let [size, _] = self.exactly(call)?;
                let size = self.constant_argument(call, size, u32::MAX)?;
                self.integer(matches!(size, 1 | 2 | 4 | 8).into(), Type::BOOL, span)
            }
            _ => self.sync_builtin(atomic, call)?,
        })
    }

    /// Each may be followed by a list of variables, which means nothing.
    fn sync_builtin(&mut self, atomic: Atomic, call: &Call) -> Option<ExprId> {
        let span = call.span;
        let (count, order) = match atomic {
            Atomic::SyncFence => (0, SEQUENTIALLY_CONSISTENT),
            Atomic::SyncRelease => (1, RELEASE),
            Atomic::SyncLock => (2, ACQUIRE),
            Atomic::SyncCompareAndSwap { .. } => (3, SEQUENTIALLY_CONSISTENT),
            _ => (2, SEQUENTIALLY_CONSISTENT),
        };
        let arguments = self.count_between(call, count, usize::MAX)?;
        let [order, failure_order] = [order; 2].map(|order| self.integer(order, Type::INT, span));
        if count == 0 {
            return self.atomic_operation(AtomicOperation::Fence, &[order], Type::VOID, call);
        }
        let object = self.atomic_object(call, true)?;
        self.require(
            self.representation(object.ty).is_some(),
            call,
            object.pointer,
            "a pointer to an integer or a pointer",
        )?;
        match atomic {
            Atomic::SyncModify { op, yields_old } => self.modify(call, op, yields_old, false, order),
            Atomic::SyncCompareAndSwap { yields_old } => {
                let [old, new] = [arguments[1], arguments[2]].map(|value| self.cast(value, object.ty, span));
                let variable = self.hidden_variable(object.ty, Some(Initializer::Value(old)), span);
                let [place, result] =
                    [(); 2].map(|()| self.add(ExprKind::Variable(variable), object.ty, span));
                let operands = [object.pointer, self.address_of(place, span), new, order, failure_order];
                let mut body = self.atomic_operation(
                    AtomicOperation::CompareExchange { weak: false },
                    &operands,
                    Type::BOOL,
                    call,
                )?;
                if yields_old {
                    let seen = self.value(result);
                    body = self.add(ExprKind::Comma(body, seen), object.ty, span);
                }
                Some(self.add(ExprKind::Let { variable, body }, self.type_of(body), span))
            }
            Atomic::SyncLock => {
                let value = self.cast(arguments[1], object.ty, span);
                self.atomic_operation(
                    AtomicOperation::Exchange,
                    &[object.pointer, value, order],
                    object.ty,
                    call,
                )
            }
            _ => {
                let zero = self.integer(0, object.ty, span);
                self.atomic_operation(
                    AtomicOperation::Store,
                    &[object.pointer, zero, order],
                    Type::VOID,
                    call,
                )
            }
        }
    }

    fn atomic_operation(
        &mut self,
        operation: AtomicOperation,
        operands: &[ExprId],
        ty: Type,
        call: &Call,
    ) -> Option<ExprId> {
        let is_valid = operands.iter().all(|&operand| !self.is_invalid(operand));
        is_valid.then(|| self.builtin(Builtin::Atomic(operation), operands, ty, call.span))
    }

    /// What the first argument points to.
    fn atomic_object(&mut self, call: &Call, is_written: bool) -> Option<Object> {
        let pointer = call.arguments[0];
        let has_size = |ty: &Type| {
            self.is_complete(*ty)
                && !self.is_array(*ty)
                && self.unit.types.size_of(*ty).is_some_and(|size| size > 0)
        };
        let ty = self.unit.types.pointee(self.type_of(pointer)).filter(has_size);
        self.require(ty.is_some(), call, pointer, "a pointer to an object of a fixed size")?;
        self.require(
            !(is_written && ty?.is(Qualifiers::CONST)),
            call,
            pointer,
            "a pointer to a modifiable object",
        )?;
        Some(Object { pointer, ty: ty?.unqualified() })
    }

    fn order(&mut self, call: &Call, index: usize) -> ExprId {
        let order = self.pass(call.arguments[index], Type::INT, index);
        self.folded(order, false)
    }

    /// A pointer to a plain object as large as the atomic one, converted to point to that object's type.
    fn companion(&mut self, call: &Call, pointer: ExprId, object: Object) -> Option<ExprId> {
        let size = |ty| self.unit.types.size_of(ty);
        let fits = self
            .unit
            .types
            .pointee(self.type_of(pointer))
            .is_some_and(|to| self.is_void(to) || size(to) == size(object.ty));
        self.require(fits, call, pointer, "a pointer to an object as large as the atomic one")?;
        let ty = self.pointer_to(object.ty);
        Some(self.coerce(pointer, ty))
    }

    fn atomic_operand(
        &mut self,
        call: &Call,
        index: usize,
        object: Object,
        by_pointer: bool,
    ) -> Option<ExprId> {
        let argument = call.arguments[index];
        if !by_pointer {
            return Some(self.pass(argument, object.ty, index));
        }
        let pointer = self.companion(call, argument, object)?;
        let place = self.dereference(pointer, call.span);
        Some(self.value(place))
    }

    fn store_through(
        &mut self,
        call: &Call,
        pointer: ExprId,
        object: Object,
        value: ExprId,
    ) -> Option<ExprId> {
        let pointer = self.companion(call, pointer, object)?;
        let target = self.dereference(pointer, call.span);
        let store = self.add(ExprKind::Assign { target, value }, object.ty, call.span);
        Some(self.coerce(store, Type::VOID))
    }

    fn modify(
        &mut self,
        call: &Call,
        op: AtomicOp,
        yields_old: bool,
        scales: bool,
        order: ExprId,
    ) -> Option<ExprId> {
        let object = self.atomic_object(call, true)?;
        let is_valid = self.representation(object.ty).is_some() && self.kind(object.ty) != TypeKind::Bool;
        self.require(is_valid, call, object.pointer, "a pointer to an integer or a pointer")?;
        let value = match self.unit.types.pointee(object.ty) {
            None => self.pass(call.arguments[1], object.ty, 1),
            Some(pointee) => {
                let size = if scales { self.unit.types.size_of(pointee) } else { Some(1) };
                self.require(
                    size.is_some(),
                    call,
                    object.pointer,
                    "a pointer to a pointer to an object of a fixed size",
                )?;
                let (count, size) = (
                    self.cast(call.arguments[1], Type::LONG, call.span),
                    self.integer(size?.into(), Type::LONG, call.span),
                );
                self.binary(BinaryOp::Multiply, count, size, call.span)
            }
        };
        self.atomic_operation(
            AtomicOperation::Modify { op, yields_old },
            &[object.pointer, value, order],
            object.ty,
            call,
        )
    }
}
