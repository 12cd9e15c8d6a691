//! The storage that a clause's item names.

use ast::directive::Item;
use ast::{Type, TypeKind};
use ir::{BinaryOp, CastKind, OpKind, Value};

use crate::function::Emitter;
use crate::place::{Address, Place};

#[derive(Clone, Copy)]
pub struct Extent {
    pub start: Address,
    /// In bytes.
    pub size: Value,
    /// From the array or pointer that a section applies to, to `start`, in bytes.
    pub offset: Value,
    /// The address of that pointer.
    pub pointer: Option<Value>,
    /// The type that is left when every array dimension is taken away.
    pub element: Type,
}

impl Emitter<'_, '_> {
    pub(super) fn extent(&mut self, item: &Item) -> Extent {
        let (types, mut ty) = (&self.unit.types, self.ty(item.base));
        let (mut base, mut pointer) = (self.address(item.base), None);
        if let (Some(pointee), false) = (types.pointee(ty), item.section.is_empty()) {
            pointer = Some(base.pointer);
            base = Address::new(self.load(Place::Memory(base), ty).scalar(), self.generator.align(pointee));
        }
        // The distance from the first element to the last, which has gaps if the rows are not whole.
        let (mut offset, mut reach, mut is_empty) = (self.b.i64(0), self.b.i64(0), self.b.bool(false));
        for range in &item.section {
            let (TypeKind::Pointer(element) | TypeKind::Array(element, _)) = types.kind(ty) else {
                unreachable!("a section applies to an array or a pointer")
            };
            ty = element;
            let (start, length, stride) =
                (self.scalar(range.start), self.scalar(range.length), self.size_of(ty));
            let skipped = self.b.binary(BinaryOp::Mul, start, stride);
            offset = self.b.binary(BinaryOp::Add, offset, skipped);
            // A negative length names nothing.
            let (none, last) = (
                self.b.compare_to(ir::Predicate::SLe, length, 0),
                self.b.binary_by(BinaryOp::Sub, length, 1),
            );
            let last = self.b.binary(BinaryOp::Mul, last, stride);
            (reach, is_empty) =
                (self.b.binary(BinaryOp::Add, reach, last), self.b.binary(BinaryOp::Or, is_empty, none));
        }
        let (each, zero) = (self.size_of(ty), self.b.i64(0));
        let size = self.b.binary(BinaryOp::Add, reach, each);
        let align =
            if item.section.is_empty() { base.align } else { base.align.min(self.generator.align(ty)) };
        Extent {
            start: Address::new(self.b.displace(base.pointer, offset), align),
            size: self.b.select(is_empty, zero, size),
            offset,
            pointer,
            element: types.innermost_element(ty),
        }
    }

    /// A slot that holds an address in `storage`. Lanes that each have their own storage each have their own slot.
    fn spill_beside(&mut self, storage: Address, address: Value) -> Value {
        let per_lane = matches!(
            self.b.body.defining_op(storage.pointer),
            Some(OpKind::Alloca { per_lane: true, .. } | OpKind::Allocate { per_lane: true, .. })
        );
        let slot = self.b.at_entry(OpKind::Alloca { size: 8, align: 8, per_lane }, &[ir::Type::PTR]);
        let slot = self.b.body.ops[slot].result();
        self.b.store_aligned(address, slot);
        slot
    }

    /// Makes the item's variable refer to a copy of `extent` at `storage`.
    pub(super) fn bind_copy(&mut self, item: &Item, extent: Extent, storage: Address) {
        let base = if self.b.body.constant(extent.offset) == Some(0) {
            storage
        } else {
            // The array's start lies outside the copy, which only an integer may express.
            let address = self.b.cast(CastKind::PointerToInt, storage.pointer, ir::Type::I64);
            let address = self.b.binary(BinaryOp::Sub, address, extent.offset);
            // An optimiser that saw where it came from would find the subscripts out of the copy's bounds.
            let slot = self.spill_beside(storage, address);
            let address =
                self.b.load(ir::Type::I64, slot, ir::Access { volatile: true, ..ir::Access::aligned(8) });
            Address::new(
                self.b.cast(CastKind::IntToPointer, address, ir::Type::PTR),
                self.generator.align(extent.element),
            )
        };
        let address = if extent.pointer.is_some() {
            Address::new(self.spill_beside(storage, base.pointer), 8)
        } else {
            base
        };
        self.bind(item.variable, address);
    }
}
