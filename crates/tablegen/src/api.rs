//! The finished records, as a back end sees them.

use std::fmt;

use source::{Diagnostic, Span};

use crate::record::RecordId;
use crate::store::Store;
use crate::value::{Node, ValueId};

/// Every class and def of an evaluated file. It displays as `--print-records` does.
pub struct Records(pub(crate) Store);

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
    pub operator: (Value<'a>, Option<&'a str>),
    pub arguments: Vec<(Value<'a>, Option<&'a str>)>,
}

/// A Rust type that values can be read as. `Option<T>` reads `?` as `None`.
pub trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Option<Self>;
}

impl Records {
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let id = *self.0.defs.get(&self.0.find_string(name, false)?)?;
        Some(Record { store: &self.0, id })
    }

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

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.store.text(self.store[self.id].name)
    }

    /// Where the record's name is written.
    pub fn span(self) -> Span {
        self.store[self.id].span
    }

    pub fn is_a(self, class: &str) -> bool {
        let class = self.store.find_string(class, false).and_then(|name| self.store.classes.get(&name));
        class.is_some_and(|&class| self.store.derives(self.id, class))
    }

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

impl FromValue<'_> for i64 {
    fn from_value(value: Value) -> Option<Self> {
        value.store.as_int(value.id)
    }
}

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
