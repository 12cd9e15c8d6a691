//! The items of data clauses, as the maps of an op.

use ast::Storage;
use ast::directive::{Binder, Map};
use ast::shapes::named_variable;
use ir::{BinaryOp, Intrinsic, MapKind, OpKind, Predicate, Type, Value};

use super::item::Extent;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};

/// An item's address, size and pointer, in a list.
type Part = (Value, Value, Option<Value>);
const PART_SIZE: u64 = 24;

#[derive(Clone, Default)]
pub struct Maps {
    pub maps: Vec<ir::Map>,
    /// Of each source map that is one stretch of storage.
    pub(super) extents: Vec<Option<Extent>>,
    /// The storage of the lists, to release after the op.
    pub lists: Vec<Value>,
}

/// What a directive does with its maps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Enter,
    /// It makes nothing present.
    Other,
}

fn map_kind(kind: ast::directive::MapKind, is_constant: bool) -> MapKind {
    let ast::directive::MapKind {
        to, always, present, no_create, zero, finalize, implicit, in_place, ..
    } = kind;
    let from = kind.from && !is_constant;
    let motion = MapKind { to, from, always, zero, temporary: kind.temporary, ..MapKind::default() };
    MapKind { present, no_create, finalize, implicit, in_place, ..motion }
}

impl Emitter<'_, '_> {
    pub(super) fn maps(&mut self, source: &[Map], purpose: Purpose) -> Maps {
        let mut all = Maps::default();
        let whole = source.iter().filter(|map| map.item.section.is_empty());
        self.directives.mapped.extend(whole.filter_map(|map| named_variable(self.unit, map.item.base)));
        for map in source {
            let element = self.unit.types.innermost_element(self.ty(map.item.base));
            // Nothing can have changed a constant, which may lie in memory that cannot be written.
            let is_constant = element.is(ast::Qualifiers::CONST)
                && (map.item.section.is_empty() || self.unit.types.pointee(element).is_none());
            let (name, kind) = (map.item.text.clone(), map_kind(map.kind, is_constant));
            let attaches = self.attaches(map);
            let extent = map.item.binders.is_empty().then(|| self.extent(&map.item));
            all.extents.push(extent);
            all.maps.push(match extent {
                Some(Extent { start, size, pointer, .. }) => ir::Map {
                    name,
                    address: start.pointer,
                    size,
                    pointer: pointer.filter(|_| attaches),
                    kind,
                },
                None => {
                    let (address, size) = self.list(&map.item.binders, &|this| {
                        let Extent { start, size, pointer, .. } = this.extent(&map.item);
                        (start.pointer, size, pointer.filter(|_| attaches))
                    });
                    all.lists.push(address);
                    ir::Map { name, address, size, pointer: None, kind: MapKind { list: true, ..kind } }
                }
            });
        }
        if purpose == Purpose::Enter {
            self.cover_parts(source, &mut all);
        }
        all
    }

    pub fn release_lists(&mut self, lists: &[Value]) {
        lists.iter().for_each(|&address| self.b.effect(OpKind::Release { address }));
    }

    /// A local pointer that no directive has mapped is taken not to be present. Leaving its address out
    /// lets it stay in a register.
    fn attaches(&self, map: &Map) -> bool {
        let is_absent = named_variable(self.unit, map.item.base).is_some_and(|id| {
            matches!(self.unit[id].storage, Storage::Automatic(_)) && !self.directives.mapped.contains(&id)
        });
        !map.kind.rows_of_section && !map.kind.temporary && (map.kind.attach || !is_absent)
    }

    /// A part for each binding, and their number.
    pub(super) fn list(&mut self, binders: &[Binder], part: &dyn Fn(&mut Self) -> Part) -> (Value, Value) {
        let zero = self.b.i64(0);
        let counter = self.b.spill(zero);
        let next = |this: &mut Self| {
            let index = this.b.load_aligned(Type::I64, counter);
            let next = this.b.binary_by(BinaryOp::Add, index, 1);
            this.b.store_aligned(next, counter);
            index
        };
        self.for_each_binding(binders, &|this| _ = next(this));
        let count = self.b.load_aligned(Type::I64, counter);
        let size = self.b.binary_by(BinaryOp::Mul, count, PART_SIZE as i64);
        let list = self.b.value(OpKind::Allocate { size, per_lane: false }, Type::PTR);
        self.b.store_aligned(zero, counter);
        self.for_each_binding(binders, &|this| {
            let ((address, size, pointer), index) = (part(this), next(this));
            // A bound with side effects may not give the same count twice.
            let fits = this.b.compare(Predicate::ULt, index, count);
            let (after, null) = (this.b.when(fits), this.b.zero(Type::PTR));
            let part = this.b.element(list, index, PART_SIZE);
            for (offset, value) in [(0, address), (8, size), (16, pointer.unwrap_or(null))] {
                let field = this.b.field(part, offset);
                this.b.store_aligned(value, field);
            }
            this.b.start(after);
        });
        let filled = self.b.load_aligned(Type::I64, counter);
        (list, self.b.apply(Intrinsic::UnsignedMin, &[count, filled]))
    }

    pub(super) fn for_each_binding(&mut self, binders: &[Binder], inside: &dyn Fn(&mut Self)) {
        let Some((binder, rest)) = binders.split_first() else { return inside(self) };
        let (zero, one) = (self.b.i64(0), self.b.i64(1));
        self.with_bindings(|this| {
            let each = match binder {
                &Binder::Counter { variable, start, count, step } => {
                    let [start, count, step] = [start, count, step].map(|value| this.scalar(value));
                    let is_negative = this.b.compare(Predicate::SLt, count, zero);
                    let count = this.b.select(is_negative, zero, count);
                    let (each, slot) = (this.b.open_loop(zero, count, one), this.slot_for(variable));
                    let distance = this.b.binary(BinaryOp::Mul, each.index, step);
                    let (value, ty) = (this.b.binary(BinaryOp::Add, start, distance), this.unit[variable].ty);
                    let value = this.cast(Rvalue::Scalar(value), ast::Type::LONG, ty);
                    this.store_plain(value, Place::Memory(slot), ty);
                    this.bind(variable, slot);
                    each
                }
                Binder::Element { variable, of } => {
                    let (extent, size) = (this.extent(of), this.generator.size(this.unit[*variable].ty));
                    // Nothing lies behind a null pointer.
                    let is_null = this.b.compare_to(Predicate::Eq, extent.start.pointer, 0);
                    let (end, step) = (this.b.select(is_null, zero, extent.size), this.b.i64(size.max(1)));
                    let each = this.b.open_loop(zero, end, step);
                    let element = this.b.element(extent.start.pointer, each.index, 1);
                    this.bind(*variable, Address::new(element, 1));
                    each
                }
            };
            this.for_each_binding(rest, inside);
            this.b.close_loop(each);
        });
    }
}
