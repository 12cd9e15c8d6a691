//! `--template`: the records as the values of a Jinja template. Fields are converted as they are read.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Enumerator, Object, ObjectRepr, Value};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};

use crate::record::RecordId;
use crate::store::Store;
use crate::value::{Items, Node, ValueId};
use crate::{Description, Error};

type Answer<T> = Result<T, minijinja::Error>;

fn refuse(message: String) -> minijinja::Error {
    minijinja::Error::new(ErrorKind::InvalidOperation, message)
}

/// Defines an object that is a part of the store.
macro_rules! view {
    ($name:ident($part:ty)) => {
        struct $name(Arc<Store>, $part);

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }
    };
}

view!(Def(RecordId));
view!(Dag(ValueId));
view!(Argument([ValueId; 2]));
view!(List(Items));

fn def(store: &Arc<Store>, id: RecordId) -> Value {
    Value::from_object(Def(store.clone(), id))
}

fn convert(store: &Arc<Store>, id: ValueId) -> Value {
    match store.node(id) {
        Node::Unset => Value::from(()),
        Node::Bit(bit) => Value::from(i64::from(bit)),
        Node::Int(number) => Value::from(number),
        Node::Bits(items) | Node::List(items, _) => Value::from_object(List(store.clone(), items)),
        Node::Def(record) => def(store, record),
        Node::Dag(_) => Value::from_object(Dag(store.clone(), id)),
        _ => Value::from(store.unquoted(id).to_string()),
    }
}

impl Object for Def {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (store, record) = (&self.0, &self.0[self.1]);
        let name = store.find_string(key.as_str()?, false)?;
        Some(convert(store, if name == ValueId::NAME { record.name } else { record.field(name)?.value }))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0[self.1].fields.iter().map(|field| self.0.text(field.name).into()).collect())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    /// Two defs with equal fields are still two defs.
    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let name = |def: &Self| def.0[def.1].name;
        Some(self.0.text(name(self)).cmp(self.0.text(name(other.downcast_ref()?))))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.text(self.0[self.1].name))
    }
}

impl Object for Dag {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let pairs = &self.0[self.0.as_dag(self.1)?];
        let argument = |pair: &[ValueId]| Value::from_object(Argument(self.0.clone(), [pair[0], pair[1]]));
        match key.as_str()? {
            "operator" => Some(convert(&self.0, pairs[0])),
            "name" => Some(convert(&self.0, pairs[1])),
            "args" => Some(pairs[2..].chunks(2).map(argument).collect()),
            _ => None,
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(&["operator", "name", "args"])
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.show(self.1))
    }
}

const ARGUMENT_KEYS: &[&str] = &["value", "name"];

impl Object for Argument {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let index = ARGUMENT_KEYS.iter().position(|&known| key.as_str() == Some(known))?;
        Some(convert(&self.0, self.1[index]))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(ARGUMENT_KEYS)
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(convert(&self.0, *self.0[self.1].get(key.as_usize()?)?))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.1.len())
    }
}

fn class_named(store: &Store, name: &str) -> Answer<RecordId> {
    let class = store.find_string(name, false).and_then(|name| store.classes.get(&name));
    class.copied().ok_or_else(|| refuse(format!("there is no class named '{name}'")))
}

fn as_def(value: &Value) -> Answer<&Def> {
    value.downcast_object_ref().ok_or_else(|| refuse(format!("'{value}' is not a def")))
}

fn superclasses(value: &Value) -> Answer<Vec<String>> {
    let (Def(store, id), mut classes) = (as_def(value)?, Vec::new());
    store.superclasses(*id, &mut classes);
    Ok(classes.into_iter().map(|class| store.text(store[class].name).to_owned()).collect())
}

fn is_a(value: &Value, class: &str) -> Answer<bool> {
    let Some(Def(store, id)) = value.downcast_object_ref() else { return Ok(false) };
    Ok(store.derives(*id, class_named(store, class)?))
}

/// The unsigned number that bits stand for, the least significant first.
fn number(bits: Vec<Value>) -> Answer<Value> {
    let shift_in = |sum: u128, bit: &Value| match bit.as_i64() {
        Some(bit @ (0 | 1)) if sum.leading_zeros() > 0 => Ok(sum << 1 | bit as u128),
        Some(0 | 1) => Err(refuse("the number does not fit in 128 bits".into())),
        _ => Err(refuse(format!("'{bit}' is not a known bit"))),
    };
    bits.iter().rev().try_fold(0, shift_in).map(Value::from)
}

impl Description {
    /// Renders the Jinja template `text`, which messages call `name`. `docs/tablegen.md` lists what a
    /// template sees.
    pub fn render(&self, name: &str, text: &str) -> Result<String, Error> {
        let mut jinja = Environment::new();
        jinja.set_debug(true);
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.set_auto_escape_callback(|_| AutoEscape::None);
        jinja.set_keep_trailing_newline(true);
        jinja.set_trim_blocks(true);
        jinja.set_lstrip_blocks(true);
        jinja.add_filter("superclasses", superclasses);
        jinja.add_filter("number", number);
        jinja.add_test("a", is_a);
        jinja.add_function("fail", |message: String| Answer::<Value>::Err(refuse(message)));
        let store = self.0.clone();
        jinja.add_function("defs", move |class: Option<&str>| -> Answer<Value> {
            let class = class.map(|class| class_named(&store, class)).transpose()?;
            let defs = store.defs_where(|id| class.is_none_or(|class| store.derives(id, class)));
            Ok(defs.into_iter().map(|id| def(&store, id)).collect())
        });
        let store = self.0.clone();
        jinja.add_function("def", move |name: &str| {
            let id = store.find_string(name, false).and_then(|name| store.defs.get(&name));
            id.map(|&id| def(&store, id)).ok_or_else(|| refuse(format!("there is no def named '{name}'")))
        });
        jinja.render_named_str(name, text, ()).map_err(|error| {
            let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
            let line = error.line().unwrap_or(1);
            let excerpt = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            Error(format!("{name}:{line}: error: {cause}\n{line} | {excerpt}"))
        })
    }
}
