//! Device code finds the parts of one object from one address, so they need one stretch of storage. A cover is a
//! map that spans such parts. It moves nothing, and makes nothing present.

use ast::directive::{Binder, Item, Map};
use ast::shapes::{loaded_place, named_variable, same};
use ast::{ExprId, ExprKind, Node, Unit, VariableId};
use ir::{BinaryOp, CastKind, Intrinsic, MapKind, Type, Value};

use super::item::Extent;
use super::maps::Maps;
use crate::function::Emitter;
use crate::place::Address;

/// A place, or what the pointer in it points to.
#[derive(Clone, Copy)]
struct Object {
    place: ExprId,
    is_pointee: bool,
}

struct Cover {
    object: Object,
    /// There is one object for each binding of these.
    binders: Vec<Binder>,
    kind: MapKind,
    /// Each source map, with the binders that choose among the parts of one object.
    parts: Vec<(usize, Vec<Binder>)>,
}

/// The object that an item lies in.
fn object_of(unit: &Unit, item: &Item) -> Object {
    let mut place = item.base;
    if !item.section.is_empty() && unit.types.pointee(unit[place].ty).is_some() {
        return Object { place, is_pointee: true };
    }
    loop {
        place = match unit[place].kind {
            ExprKind::Member { base, .. }
            | ExprKind::Deref(base)
            | ExprKind::AddressOf(base)
            | ExprKind::PointerAdd { pointer: base, .. } => base,
            ExprKind::Load(place) => return Object { place, is_pointee: true },
            _ => match loaded_place(unit, place) {
                Some(place) => return Object { place, is_pointee: true },
                None => return Object { place, is_pointee: false },
            },
        };
    }
}

/// What tells a binder from the others of its directive. Each use of a mapper binds the same variable.
fn identity(binder: &Binder) -> (VariableId, Option<ExprId>) {
    match binder {
        Binder::Counter { variable, .. } => (*variable, None),
        Binder::Element { variable, of } => (*variable, Some(of.base)),
    }
}

/// The binders that a place depends on, and the others.
fn partition(unit: &Unit, binders: &[Binder], place: ExprId) -> (Vec<Binder>, Vec<Binder>) {
    let (mut needed, mut outer, mut inner) = (vec![place], Vec::new(), Vec::new());
    for binder in binders.iter().rev() {
        let mut is_needed = false;
        for &root in &needed {
            unit.walk(Node::Expr(root), &mut |node| {
                is_needed |=
                    matches!(node, Node::Expr(id) if named_variable(unit, id) == Some(identity(binder).0));
                true
            });
        }
        if !is_needed {
            inner.insert(0, binder.clone());
            continue;
        }
        match binder {
            &Binder::Counter { start, count, step, .. } => needed.extend([start, count, step]),
            Binder::Element { of, .. } => {
                needed
                    .extend(of.section.iter().flat_map(|range| [range.start, range.length]).chain([of.base]));
            }
        }
        outer.insert(0, binder.clone());
    }
    (outer, inner)
}

fn covers(unit: &Unit, source: &[Map]) -> Vec<Cover> {
    let mut covers: Vec<Cover> = Vec::new();
    for (index, Map { item, kind }) in source.iter().enumerate() {
        let (no_create, is_list) = (kind.present || kind.no_create, !item.binders.is_empty());
        if kind.attach || kind.temporary || kind.rows_of_section || (!is_list && (no_create || kind.in_place))
        {
            continue;
        }
        let object = object_of(unit, item);
        // The item that a mapper applies to has its storage already.
        let is_mapped = |binder: &Binder| matches!(*binder, Binder::Element { variable, .. } if Some(variable) == named_variable(unit, object.place));
        if !object.is_pointee && item.binders.iter().any(is_mapped) {
            continue;
        }
        let (binders, inner) = partition(unit, &item.binders, object.place);
        let kind = MapKind { cover: true, no_create, in_place: kind.in_place, ..MapKind::default() };
        let is_same = |other: &&mut Cover| {
            (other.kind, other.object.is_pointee) == (kind, object.is_pointee)
                && same(unit, other.object.place, object.place)
                && other.binders.iter().map(identity).eq(binders.iter().map(identity))
        };
        match covers.iter_mut().find(is_same) {
            Some(cover) => cover.parts.push((index, inner)),
            None => covers.push(Cover { object, binders, kind, parts: vec![(index, inner)] }),
        }
    }
    covers.retain(|cover| cover.parts.len() > 1 || !cover.parts[0].1.is_empty());
    covers
}

impl Emitter<'_, '_> {
    pub(super) fn cover_parts(&mut self, source: &[Map], all: &mut Maps) {
        for cover in covers(self.unit, source) {
            let (name, list) = (all.maps[cover.parts[0].0].name.clone(), !cover.binders.is_empty());
            let (address, size) = if list {
                self.list(&cover.binders, &|this| {
                    let (address, size) = this.span_of_parts(&cover, source, all);
                    (address, size, None)
                })
            } else {
                self.span_of_parts(&cover, source, all)
            };
            if list {
                all.lists.push(address);
            } else {
                let (start, offset) = (Address::new(address, 1), self.b.i64(0));
                for &(index, _) in cover.parts.iter().filter(|(_, binders)| !binders.is_empty()) {
                    all.extents[index] =
                        Some(Extent { start, size, offset, pointer: None, element: ast::Type::VOID });
                }
            }
            all.maps.push(ir::Map {
                name,
                address,
                size,
                pointer: None,
                kind: MapKind { list, ..cover.kind },
            });
        }
    }

    /// The address and the size of the bytes that span the parts which are not empty.
    fn span_of_parts(&mut self, cover: &Cover, source: &[Map], all: &Maps) -> (Value, Value) {
        let bounds = [-1, 0].map(|none| self.b.int(Type::I64, none)).map(|none| self.b.spill(none));
        for (index, binders) in &cover.parts {
            self.for_each_binding(binders, &|this| {
                let extent = all.extents[*index].unwrap_or_else(|| this.extent(&source[*index].item));
                let b = &mut this.b;
                let start = b.cast(CastKind::PointerToInt, extent.start.pointer, Type::I64);
                let end = b.binary(BinaryOp::Add, start, extent.size);
                let is_empty = b.compare_to(ir::Predicate::Eq, extent.size, 0);
                for (extreme, slot, own) in
                    [(Intrinsic::UnsignedMin, bounds[0], start), (Intrinsic::UnsignedMax, bounds[1], end)]
                {
                    let known = b.load_aligned(Type::I64, slot);
                    let wider = b.apply(extreme, &[known, own]);
                    let bound = b.select(is_empty, known, wider);
                    b.store_aligned(bound, slot);
                }
            });
        }
        let [low, high] = bounds.map(|slot| self.b.load_aligned(Type::I64, slot));
        let low = self.b.apply(Intrinsic::UnsignedMin, &[low, high]);
        (self.b.cast(CastKind::IntToPointer, low, Type::PTR), self.b.binary(BinaryOp::Sub, high, low))
    }
}
