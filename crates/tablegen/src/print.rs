//! The text of types, values and records, as `--print-records` shows them.

use std::fmt::{self, Display, Formatter};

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
        let (store, record) = (self.0, &self.0[self.1]);
        store.unquoted(record.name).fmt(f)?;
        if !record.parameters.is_empty() {
            f.write_str("<")?;
            commas(f, &record.parameters, |f, parameter| store.show(parameter).fmt(f))?;
            f.write_str(">")?;
        }
        f.write_str(if record.parents.is_empty() { " {" } else { " {\t//" })?;
        let mut classes = Vec::new();
        store.superclasses(self.1, &mut classes);
        for class in classes {
            write!(f, " {}", store.text(store[class].name))?;
        }
        f.write_str("\n")?;
        for open in [true, false] {
            for field in record.fields.iter().filter(|field| field.may_stay_open == open) {
                writeln!(f, "  {};", store.show(field))?;
            }
        }
        f.write_str("}\n")
    }
}

impl Display for Store {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (title, keyword, table) in [("Classes", "class", &self.classes), ("Defs", "def", &self.defs)] {
            writeln!(f, "------------- {title} -----------------")?;
            let mut records: Vec<_> =
                table.iter().map(|(&name, &record)| (self.text(name), record)).collect();
            records.sort_unstable_by_key(|&(name, _)| name);
            for (_, record) in records {
                write!(f, "{keyword} {}", self.show(record))?;
            }
        }
        Ok(())
    }
}
