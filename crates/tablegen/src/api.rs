//! The finished records, as a back end sees them.

use std::sync::Arc;
use std::{fmt, io};

use source::{Diagnostic, Span};

use crate::record::RecordId;
use crate::store::Store;
use crate::value::{Node, ValueId};

/// Every class and def of an evaluated file.
pub struct Records(pub(crate) Arc<Store>);

/// A class or a def.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    store: &'a Store,
    id: RecordId,
}

/// The value of a field, or a part of one.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    store: &'a Store,
    id: ValueId,
}

/// A dag's operator and arguments, each with its `$name` if it has one.
pub struct Dag<'a> {
    /// What stands first in the parentheses.
    pub operator: (Value<'a>, Option<&'a str>),
    /// What follows it.
    pub arguments: Vec<(Value<'a>, Option<&'a str>)>,
}

/// A Rust type that values can be read as. `Option<T>` reads `?` as `None`.
pub trait FromValue<'a>: Sized {
    /// `None` if the value is of another type, or out of range.
    fn from_value(value: Value<'a>) -> Option<Self>;
}

impl Records {
    /// The def of this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let id = *self.0.defs.get(&self.0.find_string(name, false)?)?;
        Some(Record { store: &self.0, id })
    }

    /// Every def, in the order of [`derived_from`](Self::derived_from).
    pub fn defs(&self) -> Vec<Record<'_>> {
        self.0.defs_where(|_| true).into_iter().map(|id| Record { store: &self.0, id }).collect()
    }

    /// The paths of the included files, sorted, each once.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        self.0.includes.iter().map(String::as_str)
    }

    /// Writes every class and def as `--print-records` does.
    pub fn write_records(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        self.0.write_records(sink)
    }

    /// The class of this name. Its fields may still mention its template arguments.
    pub fn class(&self, name: &str) -> Option<Record<'_>> {
        let id = *self.0.classes.get(&self.0.find_string(name, false)?)?;
        Some(Record { store: &self.0, id })
    }

    /// The defs that derive from the class, by name with runs of digits compared as numbers.
    pub fn derived_from(&self, class: &str) -> Vec<Record<'_>> {
        let Some(Record { store, id: class }) = self.class(class) else { return Vec::new() };
        store.defs_where(|def| store.derives(def, class)).into_iter().map(|id| Record { store, id }).collect()
    }
}

impl<'a> Record<'a> {
    /// The name, which for an anonymous def is `anonymous_N`.
    pub fn name(self) -> &'a str {
        self.store.text(self.store[self.id].name)
    }

    /// Where the record's name is written.
    pub fn span(self) -> Span {
        self.store[self.id].span
    }

    /// The classes that the record derives from at any depth, each after its own superclasses.
    pub fn superclasses(self) -> Vec<Record<'a>> {
        let mut classes = Vec::new();
        self.store.superclasses(self.id, &mut classes);
        classes.into_iter().map(|id| Record { id, ..self }).collect()
    }

    /// Whether the record derives from the class, at any depth.
    pub fn is_a(self, class: &str) -> bool {
        let class = self.store.find_string(class, false).and_then(|name| self.store.classes.get(&name));
        class.is_some_and(|&class| self.store.derives(self.id, class))
    }

    /// Each field's name and value, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let store = self.store;
        store[self.id]
            .fields
            .iter()
            .map(move |field| (store.text(field.name), Value { store, id: field.value }))
    }

    /// The field as a `T`, or an error at the record that says why it is not one.
    pub fn get<T: FromValue<'a>>(self, field: &str) -> Result<T, Box<Diagnostic>> {
        let fail = |why: String| Box::new(Diagnostic::error(self.span(), format!("'{}' {why}", self.name())));
        let found = self.store.find_string(field, false).and_then(|name| self.store[self.id].field(name));
        let value = Value {
            store: self.store,
            id: found.ok_or_else(|| fail(format!("has no field '{field}'")))?.value,
        };
        T::from_value(value).ok_or_else(|| fail(format!("has an unexpected value in '{field}': {value}")))
    }
}

impl<'a> Value<'a> {
    /// The value as a `T`, if it is one.
    pub fn get<T: FromValue<'a>>(self) -> Option<T> {
        T::from_value(self)
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.store, other.store)
    }
}

impl Eq for Record<'_> {}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.store.show(self.id).fmt(f)
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        Some(value)
    }
}

/// An `int` or a `bit` as it is, and known `bits` as an unsigned number.
fn number(Value { store, id }: Value) -> Option<i128> {
    let Node::Bits(bits) = store.node(id) else { return store.as_int(id).map(i128::from) };
    store[bits]
        .iter()
        .rev()
        .try_fold(0i128, |sum, &bit| Some(sum.checked_mul(2)? + i128::from(store.as_int(bit)?)))
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl FromValue<'_> for $integer {
            fn from_value(value: Value) -> Option<Self> {
                number(value)?.try_into().ok()
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 u8 u16 u32 u64 usize);

impl FromValue<'_> for bool {
    fn from_value(value: Value) -> Option<Self> {
        i64::from_value(value).filter(|number| matches!(number, 0 | 1)).map(|number| number == 1)
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Option<Self> {
        value.store.as_str(value.id)
    }
}

impl<'a> FromValue<'a> for Record<'a> {
    fn from_value(Value { store, id }: Value<'a>) -> Option<Self> {
        store.as_def(id).map(|id| Record { store, id })
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if value.id == ValueId::UNSET { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// A list's items, or the bits of a `bits` with the least significant first.
impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(Value { store, id }: Value<'a>) -> Option<Self> {
        let (Node::List(items, _) | Node::Bits(items)) = store.node(id) else { return None };
        store[items].iter().map(|&id| T::from_value(Value { store, id })).collect()
    }
}

impl<'a> FromValue<'a> for Dag<'a> {
    fn from_value(Value { store, id }: Value<'a>) -> Option<Self> {
        let mut pairs = store[store.as_dag(id)?]
            .chunks(2)
            .map(|pair| (Value { store, id: pair[0] }, store.as_str(pair[1])));
        Some(Dag { operator: pairs.next()?, arguments: pairs.collect() })
    }
}
