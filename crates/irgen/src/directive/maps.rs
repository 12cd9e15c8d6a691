//! The items of data clauses, as the maps of an op.

use ast::directive::{Binder, Item, Map};
use ast::shapes::{named_variable, same};
use ast::{ExprId, ExprKind, Storage};
use ir::{BinaryOp, Builder, CastKind, Intrinsic, MapKind, OpKind, Predicate, Type, Value};

use super::item::Extent;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};

/// An item's address, size and pointer, in a list.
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
    Offload,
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
                    let (address, size) = self.list(&map.item, attaches);
                    all.lists.push(address);
                    ir::Map { name, address, size, pointer: None, kind: MapKind { list: true, ..kind } }
                }
            });
        }
        if purpose != Purpose::Other {
            for (index, map) in source.iter().enumerate() {
                if !map.kind.rows_of_section && self.lies_in_one_array(&map.item) {
                    self.cover_list(map, index, &mut all);
                }
            }
            self.cover_parts(source, purpose, &mut all);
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

    /// The parts of an item with binders, and their number.
    fn list(&mut self, item: &Item, attaches: bool) -> (Value, Value) {
        let zero = self.b.i64(0);
        let counter = self.b.spill(zero);
        let next = |this: &mut Self| {
            let index = this.b.load_aligned(Type::I64, counter);
            let next = this.b.binary_by(BinaryOp::Add, index, 1);
            this.b.store_aligned(next, counter);
            index
        };
        self.for_each_binding(&item.binders, &|this| _ = next(this));
        let count = self.b.load_aligned(Type::I64, counter);
        let size = self.b.binary_by(BinaryOp::Mul, count, PART_SIZE as i64);
        let list = self.b.value(OpKind::Allocate { size, per_lane: false }, Type::PTR);
        self.b.store_aligned(zero, counter);
        self.for_each_binding(&item.binders, &|this| {
            let (extent, index) = (this.extent(item), next(this));
            // A bound with side effects may not give the same count twice.
            let fits = this.b.compare(Predicate::ULt, index, count);
            let (after, null) = (this.b.when(fits), this.b.zero(Type::PTR));
            let part = this.b.element(list, index, PART_SIZE);
            let pointer = extent.pointer.filter(|_| attaches).unwrap_or(null);
            for (offset, value) in [(0, extent.start.pointer), (8, extent.size), (16, pointer)] {
                let field = this.b.field(part, offset);
                this.b.store_aligned(value, field);
            }
            this.b.start(after);
        });
        let filled = self.b.load_aligned(Type::I64, counter);
        (list, self.b.apply(Intrinsic::UnsignedMin, &[count, filled]))
    }

    fn for_each_binding(&mut self, binders: &[Binder], inside: &dyn Fn(&mut Self)) {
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

    /// The object that an item is a part of, with whether that is what the place points to.
    fn whole_of(&self, item: &Item, purpose: Purpose) -> Option<(ExprId, bool)> {
        let (mut place, is_section) = (item.base, !item.section.is_empty());
        if is_section && self.unit.types.pointee(self.ty(place)).is_some() {
            return (purpose == Purpose::Offload).then_some((place, true));
        }
        while let ExprKind::Member { base, .. } = self.unit[place].kind {
            place = base;
        }
        (place != item.base || (is_section && purpose == Purpose::Offload)).then_some((place, false))
    }

    /// Whether an item's counters only choose among the elements of one array.
    fn lies_in_one_array(&self, item: &Item) -> bool {
        let mut is_fixed =
            !item.binders.is_empty() && item.binders.iter().all(|it| matches!(it, Binder::Counter { .. }));
        self.unit.walk(ast::Node::Expr(item.base), &mut |node| {
            let used = if let ast::Node::Expr(id) = node { named_variable(self.unit, id) } else { None };
            is_fixed &= !item
                .binders
                .iter()
                .any(|it| matches!(*it, Binder::Counter { variable, .. } if Some(variable) == used));
            is_fixed
        });
        is_fixed
    }

    /// Gives the parts of a list one block of storage.
    fn cover_list(&mut self, map: &Map, index: usize, all: &mut Maps) {
        let bounds = [-1, 0].map(|none| self.b.int(Type::I64, none)).map(|none| self.b.spill(none));
        self.for_each_binding(&map.item.binders, &|this| {
            let extent = this.extent(&map.item);
            let known = bounds.map(|slot| this.b.load_aligned(Type::I64, slot));
            let wider = widened(&mut this.b, known, extent.start.pointer, extent.size);
            wider.into_iter().zip(bounds).for_each(|(bound, slot)| this.b.store_aligned(bound, slot));
        });
        let bounds = bounds.map(|slot| self.b.load_aligned(Type::I64, slot));
        let mut cover = covering(&mut self.b, bounds, &all.maps[index]);
        (cover.kind.no_create, cover.kind.in_place) = (map.kind.present, map.kind.in_place);
        let (start, offset, element) = (Address::new(cover.address, 1), self.b.i64(0), ast::Type::VOID);
        all.extents[index] = Some(Extent { start, size: cover.size, offset, pointer: None, element });
        all.maps.push(cover);
    }

    /// Device code finds the parts of one object from one address, so they need one block of storage.
    fn cover_parts(&mut self, source: &[Map], purpose: Purpose, all: &mut Maps) {
        let mut groups: Vec<((ExprId, bool), Vec<usize>)> = Vec::new();
        for (index, map) in source.iter().enumerate() {
            let creates = !(map.kind.present
                || map.kind.no_create
                || map.kind.attach
                || map.kind.in_place
                || map.kind.temporary);
            let Some(whole) =
                self.whole_of(&map.item, purpose).filter(|_| creates && map.item.binders.is_empty())
            else {
                continue;
            };
            match groups.iter_mut().find(|(other, _)| other.1 == whole.1 && same(self.unit, other.0, whole.0))
            {
                Some((_, parts)) => parts.push(index),
                None => groups.push((whole, vec![index])),
            }
        }
        for (_, parts) in groups.into_iter().filter(|(_, parts)| parts.len() > 1) {
            let b = &mut self.b;
            let none = [b.int(Type::I64, -1), b.i64(0)];
            let each = parts.iter().map(|&index| &all.maps[index]);
            let bounds = each.fold(none, |known, part| widened(b, known, part.address, part.size));
            all.maps.push(covering(b, bounds, &all.maps[parts[0]]));
        }
    }
}

/// The first address and the end of the bytes that span `known` and another stretch, unless that is empty.
fn widened(b: &mut Builder, known: [Value; 2], address: Value, size: Value) -> [Value; 2] {
    let start = b.cast(CastKind::PointerToInt, address, Type::I64);
    let (end, is_empty) = (b.binary(BinaryOp::Add, start, size), b.compare_to(Predicate::Eq, size, 0));
    [(Intrinsic::UnsignedMin, known[0], start), (Intrinsic::UnsignedMax, known[1], end)].map(
        |(extreme, known, own)| {
            let new = b.apply(extreme, &[known, own]);
            b.select(is_empty, known, new)
        },
    )
}

fn covering(b: &mut Builder, [low, high]: [Value; 2], part: &ir::Map) -> ir::Map {
    let low = b.apply(Intrinsic::UnsignedMin, &[low, high]);
    let (address, size) =
        (b.cast(CastKind::IntToPointer, low, Type::PTR), b.binary(BinaryOp::Sub, high, low));
    ir::Map {
        name: part.name.clone(),
        address,
        size,
        pointer: None,
        kind: MapKind { implicit: true, ..MapKind::default() },
    }
}
