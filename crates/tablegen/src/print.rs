//! The text of types, values and records, as `--print-records` shows them.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use hashbrown::HashMap;

use crate::record::{Field, RecordId};
use crate::store::Store;
use crate::types::{Type, TypeId};
use crate::value::{Node, Op, ValueId};

pub(crate) struct Shown<'a, T>(&'a Store, T);

impl Store {
    pub fn show<T>(&self, item: T) -> Shown<'_, T> {
        Shown(self, item)
    }

    /// A name without the quotes that a string value has.
    pub fn unquoted(&self, value: ValueId) -> impl Display {
        fmt::from_fn(move |f| match self.as_str(value) {
            Some(text) => f.write_str(text),
            None => self.show(value).fmt(f),
        })
    }
}

fn commas<T>(
    f: &mut Formatter,
    items: impl IntoIterator<Item = T>,
    mut each: impl FnMut(&mut Formatter, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        each(f, item)?;
    }
    Ok(())
}

impl Display for Shown<'_, TypeId> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let store = self.0;
        match store.types.get(self.1) {
            Type::None => f.write_str("?"),
            Type::Bit => f.write_str("bit"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::List(element) => write!(f, "list<{}>", store.show(*element)),
            Type::Record(classes) if classes.len() == 1 => f.write_str(store.text(store[classes[0]].name)),
            Type::Record(classes) => {
                f.write_str("{")?;
                commas(f, classes, |f, &class| f.write_str(store.text(store[class].name)))?;
                f.write_str("}")
            }
        }
    }
}

impl Display for Shown<'_, ValueId> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let store = self.0;
        let each = |f: &mut Formatter, value: &ValueId| store.show(*value).fmt(f);
        match store.node(self.1) {
            Node::Unset => f.write_str("?"),
            Node::Bit(bit) => f.write_str(if bit { "1" } else { "0" }),
            Node::Int(number) => write!(f, "{number}"),
            Node::String { code: false, .. } => write!(f, "\"{}\"", store.text(self.1)),
            Node::String { code: true, .. } => write!(f, "[{{{}}}]", store.text(self.1)),
            Node::AnonymousName(number) => write!(f, "anonymous_{number}"),
            Node::Def(record) => store.unquoted(store[record].name).fmt(f),
            Node::Var(name, _) => f.write_str(store.text(name)),
            Node::BitOf(value, index) => write!(f, "{}{{{index}}}", store.show(value)),
            Node::FieldOf(value, name, _) => write!(f, "{}.{}", store.show(value), store.text(name)),
            Node::Bits(bits) => {
                f.write_str("{ ")?;
                commas(f, store[bits].iter().rev(), each)?;
                f.write_str(" }")
            }
            Node::List(items, _) => {
                f.write_str("[")?;
                commas(f, &store[items], each)?;
                f.write_str("]")
            }
            Node::Dag(items) => {
                for (index, pair) in store[items].chunks(2).enumerate() {
                    f.write_str(["(", " ", ", "][index.min(2)])?;
                    each(f, &pair[0])?;
                    if pair[1] != ValueId::UNSET {
                        write!(f, ":${}", store.unquoted(pair[1]))?;
                    }
                }
                f.write_str(")")
            }
            Node::Instance(class, arguments, _) => {
                write!(f, "{}<", store.text(store[class].name))?;
                commas(f, store[arguments].chunks(2), |f, pair| {
                    write!(f, "{}: {}", store.show(pair[0]), store.show(pair[1]))
                })?;
                f.write_str(">")
            }
            Node::Op(op, operands, ty) => operator(f, store, op, &store[operands], ty),
        }
    }
}

fn operator(f: &mut Formatter, store: &Store, op: Op, operands: &[ValueId], ty: TypeId) -> fmt::Result {
    let operand = |index: usize| store.show(operands[index]);
    match op {
        Op::Element | Op::Slice => return write!(f, "{}[{}]", operand(0), operand(1)),
        Op::ClosedRange => return write!(f, "{}...{}", operand(0), operand(1)),
        Op::Cast | Op::Isa | Op::Exists | Op::GetDagArg => write!(f, "!{}<{}>(", op.name(), store.show(ty))?,
        Op::Instances => write!(f, "!instances<{}>(", store.show(store.types.element(ty).unwrap_or(ty)))?,
        _ => write!(f, "!{}(", op.name())?,
    }
    if op == Op::Cond {
        commas(f, operands.chunks(2), |f, arm| write!(f, "{}: {}", store.show(arm[0]), store.show(arm[1])))?;
    } else {
        commas(f, 0..operands.len(), |f, index| match (op, index) {
            (Op::Foreach | Op::Filter, 0) | (Op::Foldl, 2 | 3) => store.unquoted(operands[index]).fmt(f),
            _ => operand(index).fmt(f),
        })?;
    }
    f.write_str(")")
}

impl Display for Shown<'_, &Field> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(store, field) = *self;
        if field.may_stay_open {
            f.write_str("field ")?;
        }
        if store.is_code(field.value) { f.write_str("code") } else { store.show(field.ty).fmt(f) }?;
        write!(f, " {} = {}", store.text(field.name), store.show(field.value))
    }
}

impl Display for Shown<'_, RecordId> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let store = self.0;
        store.heading(self.1).fmt(f)?;
        store.printed_fields(self.1).try_for_each(|field| writeln!(f, "  {};", store.show(field)))?;
        f.write_str("}\n")
    }
}

/// The text of fields written lately. Most of a def's fields are the same in many other defs.
pub(crate) struct FieldTexts(Vec<(Option<Field>, Vec<u8>)>);

impl FieldTexts {
    const SLOT_BITS: u32 = 13;
    const LONGEST: usize = 512;

    pub fn new() -> Self {
        Self(vec![Default::default(); 1 << Self::SLOT_BITS])
    }

    /// Appends what `write` gives, or gave, for `field`.
    pub fn append(
        &mut self,
        out: &mut Vec<u8>,
        field: Field,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let hash =
            (u64::from(field.name.0) << 32 | u64::from(field.value.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (known, text) = &mut self.0[(hash >> (64 - Self::SLOT_BITS)) as usize];
        if *known == Some(field) {
            return out.write_all(text);
        }
        let start = out.len();
        write(out)?;
        if out.len() - start <= Self::LONGEST {
            *known = Some(field);
            out[start..].clone_into(text);
        }
        Ok(())
    }
}

impl Store {
    /// The first line of a record.
    fn heading(&self, id: RecordId) -> impl Display {
        fmt::from_fn(move |f| {
            let record = &self[id];
            self.unquoted(record.name).fmt(f)?;
            if !record.parameters.is_empty() {
                f.write_str("<")?;
                commas(f, &record.parameters, |f, parameter| self.show(parameter).fmt(f))?;
                f.write_str(">")?;
            }
            f.write_str(if record.parents.is_empty() { " {" } else { " {\t//" })?;
            let mut classes = Vec::new();
            self.superclasses(id, &mut classes);
            for class in classes {
                f.write_str(" ")?;
                f.write_str(self.text(self[class].name))?;
            }
            f.write_str("\n")
        })
    }

    /// Those declared with `field` come first.
    fn printed_fields(&self, record: RecordId) -> impl Iterator<Item = &Field> {
        let fields = self[record].fields.iter();
        fields.clone().filter(|field| field.may_stay_open).chain(fields.filter(|field| !field.may_stay_open))
    }

    /// The records of `table` in the order of their names' bytes.
    pub fn by_name(&self, table: &HashMap<ValueId, RecordId>) -> Vec<RecordId> {
        let mut records: Vec<_> = table.iter().map(|(&name, &record)| (self.text(name), record)).collect();
        records.sort_unstable_by_key(|&(name, _)| name);
        records.into_iter().map(|(_, record)| record).collect()
    }

    pub fn write_records(&self, sink: &mut dyn Write) -> io::Result<()> {
        let (mut texts, mut out) = (FieldTexts::new(), Vec::new());
        for (title, keyword, table) in [("Classes", "class", &self.classes), ("Defs", "def", &self.defs)] {
            writeln!(sink, "------------- {title} -----------------")?;
            for record in self.by_name(table) {
                out.clear();
                write!(out, "{keyword} {}", self.heading(record))?;
                for field in self.printed_fields(record) {
                    texts.append(&mut out, *field, |out| writeln!(out, "  {};", self.show(field)))?;
                }
                out.extend(b"}\n");
                sink.write_all(&out)?;
            }
        }
        Ok(())
    }
}
