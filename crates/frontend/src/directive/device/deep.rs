//! Items that stand for more than one stretch of storage: rows behind pointers, and sections with gaps.

use ast::directive::{Binder, Item, Map, MapKind, Range};
use ast::shapes::{loaded_place, named_variable, same};
use ast::{ArrayLength, ExprId, ExprKind, Type, TypeKind};
use source::Span;

use crate::directive::mapping::moving;
use crate::parser::Parser;

impl Parser<'_> {
    /// The one index that stands for each of a range's in turn.
    pub(in crate::directive) fn each_index(
        &mut self,
        range: Range,
        step: Option<ExprId>,
        binders: &mut Vec<Binder>,
    ) -> Range {
        let span = self.span_of(range.start);
        let (variable, one) = (self.hidden_variable(Type::LONG, None, span), self.long(1, span));
        binders.push(Binder::Counter {
            variable,
            start: range.start,
            count: range.length,
            step: step.unwrap_or(one),
        });
        Range { start: self.value_of_variable(variable, span), length: one }
    }

    /// The item that attaches a pointer and names no storage.
    pub(in crate::directive) fn target_of(&mut self, pointer: &Item) -> Item {
        let mut base = pointer.base;
        for range in &pointer.section {
            base = self.subscript(base, range.start, pointer.span);
        }
        let zero = self.long(0, pointer.span);
        Item { base, section: vec![Range { start: zero, length: zero }], rows: None, ..pointer.clone() }
    }

    pub(super) fn item_at(&mut self, place: ExprId, like: &Item, span: Span) -> Item {
        Item { span, base: place, section: Vec::new(), rows: None, ..like.clone() }
    }

    /// Whether a range is known to be the whole of an array of this type.
    fn is_whole(&self, range: Range, array: Type) -> bool {
        let is_same = |length: ExprId| match self.kind(array) {
            TypeKind::Array(_, ArrayLength::Fixed(extent)) => {
                self.fold_integer(length) == Some(extent.into())
            }
            TypeKind::Array(_, ArrayLength::Variable(extent)) => {
                loaded_place(&self.unit, length).and_then(|place| named_variable(&self.unit, place))
                    == Some(extent)
            }
            _ => false,
        };
        let length = match self.unit[range.length].kind {
            ExprKind::Binary(ast::BinaryOp::Subtract, extent, start)
                if same(&self.unit, start, range.start) =>
            {
                extent
            }
            _ => range.length,
        };
        self.fold_integer(range.start) == Some(0) && is_same(length)
    }

    /// How many of an item's first dimensions may leave gaps between their elements' parts.
    fn dimensions_with_gaps(&self, item: &Item) -> usize {
        let (mut ty, mut count) = (self.unit[item.base].ty, 0);
        for (index, &range) in item.section.iter().enumerate() {
            if index > 0 && !self.is_whole(range, ty) {
                count = index;
            }
            if let TypeKind::Array(element, _) | TypeKind::Pointer(element) = self.kind(ty) {
                ty = element;
            }
        }
        let is_single = |range: &Range| self.fold_integer(range.length) == Some(1);
        if item.section[..count].iter().all(is_single) { 0 } else { count }
    }

    /// Adds the arrays of pointers that lead to rows, and splits each section that may have gaps into its
    /// storage and the rows that move. An update needs no storage.
    pub(in crate::directive) fn expand_maps(&mut self, maps: Vec<Map>, is_update: bool) -> Vec<Map> {
        let mut all = Vec::new();
        for Map { mut item, kind } in maps {
            let storage = kind.without_motion();
            if let Some(rows) = item.rows.take().filter(|_| !is_update) {
                // The pointers to rows that are null or empty keep their values.
                all.extend(
                    self.expand_maps(vec![Map { item: *rows, kind: MapKind { to: true, ..storage } }], false),
                );
            }
            let gaps = self.dimensions_with_gaps(&item);
            if gaps == 0 || (!is_update && !kind.to && !kind.from) {
                all.push(Map { item, kind });
                continue;
            }
            all.extend((!is_update).then(|| Map { item: item.clone(), kind: storage }));
            for index in 0..gaps {
                item.section[index] = self.each_index(item.section[index], None, &mut item.binders);
            }
            all.push(Map { item, kind: MapKind { rows_of_section: true, ..kind } });
        }
        all
    }

    /// Maps the members and elements that a region has to follow from a variable to an item.
    pub(super) fn map_base_pointers(&mut self, maps: &mut Vec<Map>) {
        for index in 0..maps.len() {
            let item = maps[index].item.clone();
            if item.binders.iter().any(|binder| matches!(binder, Binder::Element { .. })) || item.is_row {
                continue;
            }
            let mut place = item.base;
            let mut is_pointer = !item.section.is_empty() && self.is_pointer(self.unit[place].ty);
            loop {
                let inner = match self.unit[place].kind {
                    ExprKind::Member { base, .. } | ExprKind::Deref(base) | ExprKind::AddressOf(base) => base,
                    ExprKind::PointerAdd { pointer: base, .. } | ExprKind::Load(base) => base,
                    _ => break,
                };
                if std::mem::replace(&mut is_pointer, matches!(self.unit[place].kind, ExprKind::Load(_))) {
                    let item = Item { is_implicit: true, ..self.item_at(place, &item, item.span) };
                    maps.push(Map { item, kind: MapKind { implicit: true, ..moving(true, false) } });
                    maps.extend(self.attachment_to(place, &maps[index].item));
                }
                place = inner;
            }
            if !self.is_pointer(self.unit[item.base].ty) || item.section.is_empty() {
                maps.extend(self.attachment_to(item.base, &item));
            }
        }
    }

    /// Attaches the member or element that points to the object in which a place lies.
    fn attachment_to(&mut self, mut place: ExprId, like: &Item) -> Option<Map> {
        let mut start = None;
        let pointer = loop {
            (place, start) = match self.unit[place].kind {
                ExprKind::Load(pointer) if named_variable(&self.unit, pointer).is_none() => break pointer,
                ExprKind::Member { base, .. } | ExprKind::Deref(base) | ExprKind::AddressOf(base) => {
                    (base, None)
                }
                ExprKind::PointerAdd { pointer, index, subtract: false } => (pointer, Some(index)),
                _ => return None,
            };
        };
        // Any part of the object that is present leads to its copy.
        let mut map = self.attachment(pointer, like);
        let range = &mut map.item.section[0];
        (range.start, range.length) =
            (start.map_or(range.start, |start| self.coerce(start, Type::LONG)), self.long(1, like.span));
        Some(map)
    }

    pub(super) fn attachment(&mut self, pointer: ExprId, like: &Item) -> Map {
        let pointer = Item { is_implicit: true, ..self.item_at(pointer, like, like.span) };
        Map {
            item: self.target_of(&pointer),
            kind: MapKind { implicit: true, attach: true, no_create: true, ..MapKind::default() },
        }
    }
}
