//! Type-based alias information (C17 6.5p7).
//!
//! Integers of one size are one alias type, and so are all pointers. As in GCC, an access that names a
//! union member may alias anything.

use ast::{RecordId, Type, TypeKind};
use hashbrown::HashMap;
use ir::{AliasField, AliasTag, AliasType, AliasTypeData};

use crate::symbols::Generator;
use crate::types::Class;

/// How a place was reached.
#[derive(Clone, Copy)]
pub enum Path {
    /// Directly, or through a pointer.
    Plain,
    /// Through members, at this offset in the outermost struct.
    Member(RecordId, u64),
    /// In a way that says nothing of what else it may be.
    Any,
}

#[derive(Default)]
pub struct AliasTypes {
    scalars: HashMap<ir::Type, AliasType>,
    records: HashMap<RecordId, AliasType>,
}

impl Generator<'_> {
    pub fn may_alias(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        types.alias(ty).is_some_and(|alias| alias.may_alias)
            || types.record(ty).is_some_and(|record| record.is_union || record.may_alias)
    }

    /// The tag for an access of the scalar type `ty`.
    pub fn alias_tag(&mut self, ty: Type, path: Path) -> Option<AliasTag> {
        if !(self.options.optimize && self.options.strict_aliasing) || self.may_alias(ty) {
            return None;
        }
        let access = self.alias_type(ty);
        match path {
            Path::Plain => Some(AliasTag { base: access, access, offset: 0 }),
            Path::Member(record, offset) => {
                Some(AliasTag { base: self.record_alias_type(record), access, offset })
            }
            Path::Any => None,
        }
    }

    /// Whatever is neither a plain scalar nor a struct counts as `char`.
    fn alias_type(&mut self, ty: Type) -> AliasType {
        let scalar = match (self.unit.types.kind(ty), self.class(ty)) {
            _ if self.may_alias(ty) => ir::Type::I8,
            (TypeKind::Record(id), _) => return self.record_alias_type(id),
            (_, Class::Scalar(number)) if !number.ty.is_vector() => self.stored(ty),
            _ => ir::Type::I8,
        };
        *self.alias_types.scalars.entry(scalar).or_insert_with(|| {
            let name = if scalar == ir::Type::I8 { "char".into() } else { scalar.to_string() };
            self.module.alias_types.push(AliasTypeData { name, fields: Vec::new() })
        })
    }

    fn record_alias_type(&mut self, id: RecordId) -> AliasType {
        if let Some(&known) = self.alias_types.records.get(&id) {
            return known;
        }
        let record = &self.unit.types.records[id];
        let mut fields = Vec::new();
        for field in &record.fields {
            if field.bits.is_none() && self.size(field.ty) > 0 {
                fields.push(AliasField { offset: field.offset, ty: self.alias_type(field.ty) });
            }
        }
        let ty = if fields.is_empty() {
            self.alias_type(Type::CHAR)
        } else {
            let name = format!("struct {}", record.name.map_or("", |name| self.names.get(name)));
            self.module.alias_types.push(AliasTypeData { name, fields })
        };
        self.alias_types.records.insert(id, ty);
        ty
    }
}
