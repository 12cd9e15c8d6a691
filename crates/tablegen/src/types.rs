//! The types of the language, interned, and the conversions between them.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;

use crate::record::RecordId;
use crate::store::Store;

/// An interned type: equal types have equal ids. With three bytes, a field takes 12 and a node 16.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct TypeId([u8; 3]);

impl Hash for TypeId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.index());
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Type {
    /// What `?` has in place of a type.
    None,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(TypeId),
    /// A record that derives from all these classes, sorted by name.
    Record(Box<[RecordId]>),
}

impl TypeId {
    pub const NONE: Self = Self::at(0);
    pub const BIT: Self = Self::at(1);
    pub const INT: Self = Self::at(2);
    pub const STRING: Self = Self::at(3);
    pub const DAG: Self = Self::at(4);
    pub const ANY_RECORD: Self = Self::at(5);
    pub const INT_LIST: Self = Self::at(6);

    const fn at(index: usize) -> Self {
        Self([index as u8, (index >> 8) as u8, (index >> 16) as u8])
    }

    fn index(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], 0])
    }
}

pub(crate) struct Types {
    all: Vec<Type>,
    ids: HashMap<Type, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { all: Vec::new(), ids: HashMap::new() };
        let any_record = Type::Record(Box::new([]));
        for ty in [Type::None, Type::Bit, Type::Int, Type::String, Type::Dag, any_record] {
            types.intern(ty);
        }
        types.list(TypeId::INT);
        types
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.all.push(ty.clone());
            TypeId::at(self.all.len() - 1)
        })
    }

    /// The share of the store's size, counted so that its bound keeps every id within 24 bits.
    pub fn size(&self) -> usize {
        256 * self.all.len()
    }

    pub fn get(&self, id: TypeId) -> &Type {
        &self.all[id.index() as usize]
    }

    pub fn list(&mut self, element: TypeId) -> TypeId {
        self.intern(Type::List(element))
    }

    pub fn bits(&mut self, width: usize) -> TypeId {
        self.intern(Type::Bits(width as u32))
    }

    pub fn element(&self, id: TypeId) -> Option<TypeId> {
        if let Type::List(element) = self.get(id) { Some(*element) } else { None }
    }

    pub fn width(&self, id: TypeId) -> Option<usize> {
        if let Type::Bits(width) = self.get(id) { Some(*width as usize) } else { None }
    }

    pub fn classes(&self, id: TypeId) -> Option<&[RecordId]> {
        if let Type::Record(classes) = self.get(id) { Some(classes) } else { None }
    }
}

impl Store {
    pub fn record_type(&mut self, classes: &[RecordId]) -> TypeId {
        let mut classes = classes.to_vec();
        classes.sort_by_key(|&class| self.text(self[class].name));
        classes.dedup();
        self.types.intern(Type::Record(classes.into()))
    }

    fn any_derives(&self, classes: &[RecordId], base: RecordId) -> bool {
        classes.iter().any(|&class| class == base || self.derives(class, base))
    }

    /// Whether some values of type `from` convert to `to`.
    pub fn convertible(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || match (self.types.get(from), self.types.get(to)) {
                (Type::Bit, Type::Int | Type::Bits(1))
                | (Type::Bits(1), Type::Bit)
                | (Type::Bits(_), Type::Int)
                | (Type::Int, Type::Bit | Type::Bits(_)) => true,
                (Type::List(from), Type::List(to)) => self.convertible(*from, *to),
                _ => self.is_subtype(from, to),
            }
    }

    /// Whether every value of type `from` is a `to` as it stands.
    pub fn is_subtype(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || match (self.types.get(from), self.types.get(to)) {
                (Type::List(from), Type::List(to)) => self.is_subtype(*from, *to),
                (Type::Record(from), Type::Record(to)) => to.iter().all(|&base| self.any_derives(from, base)),
                _ => false,
            }
    }

    /// The type that values of both `a` and `b` convert to.
    pub fn common_type(&mut self, a: TypeId, b: TypeId) -> Option<TypeId> {
        if a == b {
            return Some(a);
        }
        if let (Some(left), Some(right)) = (self.types.classes(a), self.types.classes(b)) {
            let (mut pending, mut common) = (left.to_vec(), Vec::new());
            while let Some(class) = pending.pop() {
                if self.any_derives(right, class) {
                    common.push(class);
                } else {
                    pending.extend(&self[class].parents);
                }
            }
            return Some(self.record_type(&common));
        }
        if self.convertible(a, b) {
            return Some(b);
        }
        if self.convertible(b, a) {
            return Some(a);
        }
        let element = self.common_type(self.types.element(a)?, self.types.element(b)?)?;
        Some(self.types.list(element))
    }
}
