//! Enumeration specifiers.

use ast::{Enum, EnumId, Type, TypeKind};
use preprocess::TokenKind;
use source::Span;

use super::attribute::{Attribute, Attributes};
use super::specifiers::Context;
use crate::constant::wrap;
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Namespace};
use crate::types::integer_of_size;

impl Parser<'_> {
    /// `enum` attribute* identifier? ( `:` specifiers )? ( `{` enumerators `}` attribute* )?
    pub(super) fn enum_specifier(&mut self) -> Parsed<Type> {
        let keyword = self.advance().span;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.eat_identifier();
        let span = tag.map_or(keyword, |tag| tag.1);
        let fixed = self.fixed_underlying_type()?;
        let has_body = self.at(TokenKind::LeftBrace);
        if tag.is_none() && !has_body {
            return Err(self.expected("an identifier or '{'"));
        }
        let mut known = None;
        if let Some((ty, _)) =
            tag.and_then(|(name, _)| self.find_tag(name, span, has_body || fixed.is_some(), "enum"))
            && let TypeKind::Enum(id) = self.kind(ty)
        {
            let old = &self.unit.types.enums[id];
            if has_body && !old.enumerators.is_empty() {
                self.redefined_tag(ty, span, old.span);
            } else {
                if fixed.is_some_and(|fixed| fixed != old.underlying || !old.complete) {
                    self.error(span, format!("{} was declared with another underlying type", self.quote(ty)));
                }
                known = Some((id, ty));
            }
        }
        let (id, ty) = known.unwrap_or_else(|| {
            let (name, underlying) = (tag.map(|tag| tag.0), fixed.unwrap_or(Type::UINT));
            let id = self.unit.types.enums.push(Enum {
                name,
                span,
                complete: fixed.is_some(),
                underlying,
                enumerators: Vec::new(),
            });
            let ty = self.unit.types.intern(TypeKind::Enum(id));
            name.into_iter().for_each(|name| self.scopes.bind(name, Entity::Tag(ty), span));
            if fixed.is_some() {
                self.fixed_enums.insert(id);
            }
            (id, ty)
        });
        if has_body {
            let parsed = self.enumerators(id).and_then(|()| self.gnu_attributes(&mut attributes));
            self.complete_enum(id, &attributes, span);
            parsed?;
        }
        Ok(ty)
    }

    fn fixed_underlying_type(&mut self) -> Parsed<Option<Type>> {
        if !(self.at(TokenKind::Colon) && self.starts_type_name(self.peek(1))) {
            return Ok(None);
        }
        self.advance();
        let specifiers = self.specifiers(Context::TypeName)?;
        if matches!(self.kind(specifiers.ty), TypeKind::Int(_) | TypeKind::Bool) {
            return Ok(Some(self.plain(specifiers.ty)));
        }
        self.error(specifiers.span, "the underlying type of an enumeration must be an integer type");
        Ok(Some(Type::INT))
    }

    /// enumerators: enumerator ( `,` enumerator )* `,`?
    ///
    /// enumerator: identifier attribute* ( `=` constant-expression )?
    fn enumerators(&mut self, id: EnumId) -> Parsed<()> {
        self.advance();
        let mut next = 0i128;
        loop {
            let (name, span) = self.expect_identifier()?;
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            if self.eat(TokenKind::Equal) {
                next = self.integer_constant_expression("the value of an enumerator")?.unwrap_or(next);
            }
            let fixed = self.fixed_enums.contains(&id).then(|| self.unit.types.enums[id].underlying);
            let fits = match fixed.and_then(|ty| self.unit.types.integer(ty)) {
                Some(integer) => wrap(next, integer) == next,
                None => (i128::from(i64::MIN)..=u64::MAX.into()).contains(&next),
            };
            if !fits {
                self.error(
                    span,
                    format!("the value of '{}' does not fit the enumeration's type", self.name(name)),
                );
                next = 0;
            }
            if let Some(previous) = self.scopes.local(name, Namespace::Ordinary) {
                self.redeclared(name, span, previous);
            }
            let enumerators = &mut self.unit.types.enums[id].enumerators;
            enumerators.push((name, next));
            let entity = Entity::Enumerator(id, enumerators.len() as u32 - 1);
            self.bind(name, entity, span, &attributes);
            next = next.wrapping_add(1);
            if !self.eat(TokenKind::Comma) || self.at(TokenKind::RightBrace) {
                return self.expect(TokenKind::RightBrace).map(drop);
            }
        }
    }

    /// GCC's choice: the narrowest type from `int` up that holds the values, unsigned if it can be.
    fn complete_enum(&mut self, id: EnumId, attributes: &Attributes, span: Span) {
        let enumeration = &self.unit.types.enums[id];
        if enumeration.complete {
            return;
        }
        let values = || enumeration.enumerators.iter().map(|entry| entry.1);
        let signed = values().any(|value| value < 0);
        let holds = |ty: &Type| {
            self.unit
                .types
                .integer(*ty)
                .is_some_and(|integer| values().all(|value| wrap(value, integer) == value))
        };
        let sizes: &[u64] = if attributes.has(Attribute::Packed) { &[1, 2, 4, 8] } else { &[4, 8] };
        let underlying = sizes.iter().filter_map(|&size| integer_of_size(size, signed)).find(holds);
        if underlying.is_none() {
            self.warn(span, "", "the enumeration's values exceed the range of the largest integer type");
        }
        if attributes.align().is_some() {
            self.error(span, "the 'aligned' attribute is not implemented for enumerations");
        }
        let underlying = self.apply_type_attributes(underlying.unwrap_or(Type::LONG), attributes, true);
        let underlying = if self.is_integer(underlying) { underlying } else { Type::INT };
        let enumeration = &mut self.unit.types.enums[id];
        (enumeration.underlying, enumeration.complete) = (underlying, true);
    }

    /// An enumerator's value and type.
    pub(crate) fn enumerator(&mut self, id: EnumId, index: u32) -> (i128, Type) {
        let enumeration = &self.unit.types.enums[id];
        let value = enumeration.enumerators[index as usize].1;
        let ty = match () {
            _ if i32::try_from(value).is_ok() && !self.fixed_enums.contains(&id) => Type::INT,
            _ if enumeration.complete => self.unit.types.intern(TypeKind::Enum(id)),
            _ if u32::try_from(value).is_ok() => Type::UINT,
            _ if i64::try_from(value).is_ok() => Type::LONG,
            _ => Type::ULONG,
        };
        (value, ty)
    }
}
