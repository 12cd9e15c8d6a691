//! `declare mapper`. A mapper's items are kept as they were written, and each use binds its variable to
//! every element of the item that it maps.

use ast::directive::{Binder, Item, Map, MapKind};
use ast::shapes::{home, named_variable};
use ast::{ExprKind, Qualifiers, Type, VariableId};
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use crate::directive::clause::Argument;
use crate::directive::header::Header;
use crate::directive::items::element_type;
use crate::directive::mapping::moving;
use crate::parser::Parser;
use crate::scope::Entity;

pub(super) struct Mapper {
    /// None for the default one.
    name: Option<Symbol>,
    span: Span,
    variable: VariableId,
    maps: Vec<Map>,
    /// The position of the token at which its scope ends.
    end: usize,
}

impl Parser<'_> {
    /// name | "default"
    pub(in crate::directive) fn mapper_name(&mut self) -> Option<(Option<Symbol>, Span)> {
        match self.token.identifier() {
            Some(name) => Some(((self.name(name) != "default").then_some(name), self.advance().span)),
            None => self.refuse(self.token.span, "expected the name of a mapper"),
        }
    }

    /// (name ":")? type variable. The variable is declared in the scope of the directive's line.
    pub(super) fn mapper_argument(&mut self) -> Option<Argument> {
        let mut name = None;
        if self.peek(1).kind == TokenKind::Colon {
            name = self.mapper_name()?.0;
            self.advance();
        }
        let ty = self.specified_type().ok()?;
        let (own_name, span) = self.expect_identifier().ok()?;
        if self.unit.types.record(ty).is_none() || !self.is_complete(ty) {
            return self.refuse(span, "a mapper is for a complete struct or union");
        }
        let variable = self.hidden_variable(ty, None, span);
        self.unit.variables[variable].name = Some(own_name);
        self.scopes.bind(own_name, Entity::Variable(variable), span);
        Some(Argument::Mapper(name, variable))
    }

    fn find_mapper(&self, name: Option<Symbol>, ty: Type) -> Option<&Mapper> {
        self.regions.declarations.mappers.iter().rev().find(|mapper| {
            (mapper.name == name && self.position() <= mapper.end)
                && self.compatible(self.plain(self.unit[mapper.variable].ty), self.plain(ty))
        })
    }

    pub(super) fn declare_mapper(&mut self, header: &Header) {
        let Argument::Mapper(name, variable) = header.argument else { return };
        let (maps, end) = (self.explicit_maps(header.all()), self.end_of_scope());
        if let Some(other) = self.find_mapper(name, self.unit[variable].ty).filter(|other| other.end == end) {
            let error = Diagnostic::error(header.span, "this type already has a mapper of this name");
            self.report(error.label(other.span, "the other is here"));
        }
        if maps.iter().all(|map| map.item.variable != variable) {
            self.error(
                header.span,
                format!("a mapper must map '{}' or a part of it", self.variable_name(variable)),
            );
        }
        self.regions.declarations.mappers.push(Mapper { name, span: header.span, variable, maps, end });
    }

    /// The maps that a mapper makes of an item, if one applies. Data moves only where both say that it does.
    pub(in crate::directive) fn apply_mapper(
        &mut self,
        item: &Item,
        kind: MapKind,
        named: Option<(Option<Symbol>, Span)>,
    ) -> Option<Vec<Map>> {
        let ty = self.unit.types.innermost_element(element_type(&self.unit, item));
        let name = named.and_then(|(name, _)| name);
        let (variable, maps) = match (self.find_mapper(name, ty), name) {
            (Some(mapper), _) => (mapper.variable, mapper.maps.clone()),
            (None, None) => self.mapper_of_members(ty, item.span)?,
            (None, Some(name)) => {
                let message = format!("no mapper '{}' is declared for {}", self.name(name), self.quote(ty));
                return self.refuse(named?.1, message);
            }
        };
        // A constant may lie in memory that cannot be written.
        let is_in_variable = |item: &Item| matches!(home(&self.unit, item), Some((_, false)));
        let is_constant = ty.is(Qualifiers::CONST) && is_in_variable(item);
        let of = Box::new(Item { binders: Vec::new(), ..item.clone() });
        let outer = [&item.binders[..], &[Binder::Element { variable, of }]].concat();
        let each = |map: &Map| {
            let kind = MapKind {
                to: kind.to && map.kind.to,
                from: kind.from && map.kind.from && !(is_constant && is_in_variable(&map.item)),
                always: kind.always || map.kind.always,
                present: kind.present || map.kind.present,
                finalize: kind.finalize,
                ..map.kind
            };
            let is_whole = named_variable(&self.unit, map.item.base) == Some(variable);
            let text =
                if is_whole { item.text.clone() } else { format!("{} of {}", map.item.text, item.text) };
            Map {
                item: Item { text, binders: [&outer[..], &map.item.binders].concat(), ..map.item.clone() },
                kind,
            }
        };
        Some(maps.iter().map(each).collect())
    }

    fn holds_type_with_mapper(&self, ty: Type) -> bool {
        let fields =
            self.unit.types.record(ty).filter(|record| !record.is_union).map(|record| &record.fields);
        fields.into_iter().flatten().any(|field| {
            let ty = self.unit.types.innermost_element(field.ty);
            self.find_mapper(None, ty).is_some() || self.holds_type_with_mapper(ty)
        })
    }

    /// The variable and the maps for a struct that has no mapper, if it holds a member that has.
    fn mapper_of_members(&mut self, ty: Type, span: Span) -> Option<(VariableId, Vec<Map>)> {
        if self.regions.declarations.mappers.is_empty() || !self.holds_type_with_mapper(ty) {
            return None;
        }
        let (variable, kind) = (self.hidden_variable(ty.unqualified(), None, span), moving(true, true));
        let (whole, fields) = (self.whole_item(variable, span), self.unit.types.record(ty)?.fields.clone());
        // A bit-field has no storage of its own, so it moves with all the rest.
        let moves_whole = fields.iter().any(|field| field.bits.is_some());
        let mut maps = Vec::from_iter(moves_whole.then(|| Map { item: whole.clone(), kind }));
        for (index, field) in (0..).zip(fields) {
            if !self.is_complete(field.ty) {
                continue;
            }
            let base = self.add(ExprKind::Member { base: whole.base, field: index }, field.ty, span);
            let text = field.name.map_or("a member", |name| self.name(name)).into();
            let item = Item { base, text, ..whole.clone() };
            match self.apply_mapper(&item, kind, None) {
                Some(parts) => maps.extend(parts),
                None => maps.extend((!moves_whole).then_some(Map { item, kind })),
            }
        }
        Some((variable, maps))
    }
}
