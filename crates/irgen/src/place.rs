//! Places: where an lvalue is, and how to read and write it.

use ast::{BitField, ExprId, ExprKind, Qualifiers, Storage, Type, TypeKind, VariableId};
use ir::{Access, BinaryOp, Flags, OpKind, Ordering, Value};

use crate::alias::Path;
use crate::function::{Binding, Emitter, Rvalue};
use crate::types::{Class, bit_field_bytes};

#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    pub align: u32,
    pub path: Path,
}

impl Address {
    pub fn new(pointer: Value, align: u32) -> Address {
        Address { pointer, align, path: Path::Plain }
    }

    /// The alignment at any multiple of `offset` from here.
    fn align_at(self, offset: u64) -> u32 {
        1 << (offset | u64::from(self.align)).trailing_zeros()
    }

    /// The path of a part of an object that has no alias type of its own.
    fn inner_path(self) -> Path {
        if matches!(self.path, Path::Any) { Path::Any } else { Path::Plain }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Memory(Address),
    Bits(Address, BitField),
}

impl Emitter<'_, '_> {
    pub fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.unit[id];
        Place::Memory(match expr.kind {
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Function(function) => {
                let symbol = self.generator.function(function);
                Address::new(self.b.address_of(symbol), 1)
            }
            ExprKind::String(string) => {
                let align = self.generator.align(expr.ty);
                let symbol = self.generator.string(string, align, align as u8);
                Address::new(self.b.address_of(symbol), align)
            }
            ExprKind::CompoundLiteral(variable) => {
                self.define(variable);
                self.variable(variable)
            }
            ExprKind::Deref(pointer) => self.pointee(pointer, expr.ty),
            ExprKind::Member { base, field } => return self.member(base, field as usize),
            ExprKind::Part { base, imaginary } => {
                let whole = self.address(base);
                self.part(whole, expr.ty, imaginary)
            }
            ExprKind::Lane { base, index } => {
                let (vector, index) = (self.address(base), self.integer(index, ir::Type::I64));
                Address { path: Path::Any, ..self.index(vector, index, expr.ty) }
            }
            _ => {
                let value = self.value(id);
                self.in_memory(value, expr.ty)
            }
        })
    }

    /// The address of a place, or of a temporary that holds a value.
    pub fn address(&mut self, id: ExprId) -> Address {
        let (Place::Memory(address) | Place::Bits(address, _)) = self.place(id);
        address
    }

    pub fn in_memory(&mut self, value: Rvalue, ty: Type) -> Address {
        match value {
            Rvalue::Aggregate(address) => address,
            _ => self.copy_to_temporary(value, ty),
        }
    }

    pub fn copy_to_temporary(&mut self, value: Rvalue, ty: Type) -> Address {
        let temporary = self.temporary(ty);
        self.store_plain(value, Place::Memory(temporary), ty.unqualified());
        temporary
    }

    pub fn variable(&mut self, id: VariableId) -> Address {
        let pointer = match (self.bindings.get(&id), &self.unit[id].storage) {
            (Some(&Binding::Memory(address)), _) => return address,
            (Some(&Binding::Value(length)), _) => self.b.spill(length),
            (None, Storage::Static(statics)) => {
                let symbol = self.generator.variable(id);
                match statics.thread_local {
                    true => self.b.value(OpKind::ThreadLocal { symbol }, ir::Type::PTR),
                    false => self.b.address_of(symbol),
                }
            }
            (None, _) => {
                let name = self.unit[id].name.map_or("", |name| self.generator.names.get(name));
                self.error(format!("'{name}' has no value yet where this clause is evaluated"));
                self.b.zero(ir::Type::PTR)
            }
        };
        Address::new(pointer, self.generator.variable_align(id))
    }

    /// What a pointer points to. A subscript of an array keeps what is known of the array: it may be
    /// packed, or in a union.
    fn pointee(&mut self, pointer: ExprId, ty: Type) -> Address {
        match self.unit[pointer].kind {
            ExprKind::AddressOf(array)
                if matches!(self.unit.types.kind(self.ty(array)), TypeKind::Array(..)) =>
            {
                let array = self.address(array);
                Address { path: array.inner_path(), ..array }
            }
            ExprKind::PointerAdd { pointer, index, subtract } => {
                let (base, mut index) = (self.pointee(pointer, ty), self.integer(index, ir::Type::I64));
                if subtract {
                    let zero = self.b.i64(0);
                    index = self.b.binary(BinaryOp::Sub, zero, index);
                }
                self.index(base, index, ty)
            }
            _ => Address::new(self.scalar(pointer), self.generator.align(ty)),
        }
    }

    /// The value of a [`ExprKind::PointerAdd`].
    pub fn pointer_sum(&mut self, sum: ExprId) -> Value {
        self.pointee(sum, self.unit.types.pointee(self.ty(sum)).unwrap_or(Type::CHAR)).pointer
    }

    /// Element number `index` of type `ty`.
    pub fn index(&mut self, base: Address, index: Value, ty: Type) -> Address {
        let (count, stride) = self.elements_of(ty);
        let inbounds = !self.generator.options.wrap && self.b.body.constant(base.pointer).is_none();
        let index = self.b.binary_with(BinaryOp::Mul, index, count, Flags { nsw: inbounds, ..Flags::NONE });
        let pointer =
            self.b.value(OpKind::Offset { base: base.pointer, index, stride, inbounds }, ir::Type::PTR);
        Address { pointer, align: base.align_at(stride), path: base.inner_path() }
    }

    pub fn offset(&mut self, base: Address, offset: u64) -> Address {
        // `&((T *)0)->member` is in no object.
        let pointer = match self.b.body.constant(base.pointer) {
            Some(bits) => self.b.constant(ir::Type::PTR, bits + u128::from(offset)),
            None => self.b.field(base.pointer, offset),
        };
        Address { pointer, align: base.align_at(offset), path: base.path }
    }

    fn member(&mut self, base: ExprId, index: usize) -> Place {
        let (whole, ty) = (self.address(base), self.ty(base));
        let TypeKind::Record(record) = self.unit.types.kind(ty) else {
            unreachable!("members are in records")
        };
        let field = &self.unit.types.records[record].fields[index];
        let path = match whole.path {
            _ if self.generator.may_alias(ty) => Path::Any,
            Path::Plain => Path::Member(record, field.offset),
            Path::Member(outer, offset) => Path::Member(outer, offset + field.offset),
            Path::Any => Path::Any,
        };
        let address = Address { path, ..self.offset(whole, field.offset) };
        field.bits.map_or(Place::Memory(address), |bits| Place::Bits(address, bits))
    }

    fn part(&mut self, whole: Address, part: Type, imaginary: bool) -> Address {
        let offset = if imaginary { self.generator.size(part) } else { 0 };
        Address { path: whole.inner_path(), ..self.offset(whole, offset) }
    }

    fn parts(&mut self, whole: Address, ty: Type) -> (Type, [Place; 2]) {
        let TypeKind::Complex(part) = self.unit.types.kind(ty) else { unreachable!("the type is complex") };
        let whole = if self.generator.may_alias(ty) { Address { path: Path::Any, ..whole } } else { whole };
        (
            part.with(ty.qualifiers()),
            [false, true].map(|imaginary| Place::Memory(self.part(whole, part, imaginary))),
        )
    }

    fn access(&mut self, place: Place, ty: Type) -> Access {
        let (address, tag) = match place {
            Place::Memory(address) => (address, self.generator.alias_tag(ty, address.path)),
            Place::Bits(address, _) => (address, None),
        };
        Access { align: address.align, volatile: ty.is(Qualifiers::VOLATILE), tag, ..Access::default() }
    }

    pub fn load(&mut self, place: Place, ty: Type) -> Rvalue {
        match place {
            Place::Memory(address) if ty.is(Qualifiers::ATOMIC) => {
                self.atomic_load(address, ty, Ordering::SequentiallyConsistent)
            }
            _ => self.load_plain(place, ty),
        }
    }

    pub fn store(&mut self, value: Rvalue, place: Place, ty: Type) {
        match place {
            Place::Memory(address) if ty.is(Qualifiers::ATOMIC) => {
                self.atomic_store(value, address, ty, Ordering::SequentiallyConsistent);
            }
            _ => self.store_plain(value, place, ty),
        }
    }

    /// A load that is not atomic, whatever the type.
    pub fn load_plain(&mut self, place: Place, ty: Type) -> Rvalue {
        match (place, self.generator.class(ty)) {
            (_, Class::Void) => Rvalue::Void,
            (Place::Bits(address, bits), _) => {
                let access = self.access(place, ty);
                let bytes = self.b.load(ir::Type::int(8 * bit_field_bytes(bits)), address.pointer, access);
                let shifted = self.b.binary_by(BinaryOp::LShr, bytes, bits.shift.into());
                Rvalue::Scalar(self.as_bit_field(shifted, bits, ty))
            }
            (Place::Memory(address), Class::Scalar(number)) => {
                let access = self.access(place, ty);
                let stored = self.b.load(self.generator.stored(ty), address.pointer, access);
                Rvalue::Scalar(self.b.resize(stored, number.ty, false))
            }
            (Place::Memory(address), Class::Complex(_)) => {
                let (part, places) = self.parts(address, ty);
                let [real, imaginary] = places.map(|place| self.load_plain(place, part).scalar());
                Rvalue::Complex(real, imaginary)
            }
            (Place::Memory(address), Class::Aggregate) if ty.is(Qualifiers::VOLATILE) => {
                let temporary = self.temporary(ty);
                self.store_plain(Rvalue::Aggregate(address), Place::Memory(temporary), ty);
                Rvalue::Aggregate(temporary)
            }
            (Place::Memory(address), Class::Aggregate) => Rvalue::Aggregate(address),
        }
    }

    /// What a bit-field of type `ty` holds once `value` is stored in it.
    pub fn as_bit_field(&mut self, value: Value, bits: BitField, ty: Type) -> Value {
        let number = self.generator.number(ty);
        let narrow = self.b.resize(value, ir::Type::int(bits.width), false);
        self.b.resize(narrow, number.ty, number.signed)
    }

    pub fn store_plain(&mut self, value: Rvalue, place: Place, ty: Type) {
        match (place, value) {
            (_, Rvalue::Void) => {}
            (Place::Bits(address, bits), _) => {
                let (access, unit) = (self.access(place, ty), ir::Type::int(8 * bit_field_bytes(bits)));
                let narrow = self.b.resize(value.scalar(), ir::Type::int(bits.width), false);
                let mut bytes = self.b.resize(narrow, unit, false);
                if bits.width != unit.bits() {
                    let ones = self.b.int(ir::Type::int(bits.width), -1);
                    let ones = self.b.resize(ones, unit, false);
                    let [field, mask] =
                        [bytes, ones].map(|each| self.b.binary_by(BinaryOp::Shl, each, bits.shift.into()));
                    let (old, mask) = (
                        self.b.load(unit, address.pointer, access),
                        self.b.binary_by(BinaryOp::Xor, mask, -1),
                    );
                    let kept = self.b.binary(BinaryOp::And, old, mask);
                    bytes = self.b.binary(BinaryOp::Or, kept, field);
                }
                self.b.store(bytes, address.pointer, access);
            }
            (Place::Memory(address), Rvalue::Scalar(value)) => {
                let stored =
                    self.b.resize(value, self.generator.stored(ty), self.generator.number(ty).signed);
                let access = self.access(place, ty);
                self.b.store(stored, address.pointer, access);
            }
            (Place::Memory(address), Rvalue::Complex(real, imaginary)) => {
                let (part, places) = self.parts(address, ty);
                for (place, value) in places.into_iter().zip([real, imaginary]) {
                    self.store_plain(Rvalue::Scalar(value), place, part);
                }
            }
            (Place::Memory(to), Rvalue::Aggregate(from)) => {
                let (size, volatile) = (self.size_of(ty), ty.is(Qualifiers::VOLATILE));
                let align = to.align.min(from.align);
                self.b.effect(OpKind::Copy { to: to.pointer, from: from.pointer, size, align, volatile });
            }
        }
    }
}
