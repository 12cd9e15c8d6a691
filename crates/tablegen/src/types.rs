//! The types of the language, interned, and the conversions between them.

use hashbrown::HashMap;

use crate::record::RecordId;
use crate::store::Store;

/// An interned type: equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct TypeId(u32);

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
    pub const NONE: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    pub const ANY_RECORD: Self = Self(5);
    pub const INT_LIST: Self = Self(6);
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
            TypeId(self.all.len() as u32 - 1)
        })
    }

    pub fn get(&self, id: TypeId) -> &Type {
        &self.all[id.0 as usize]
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
