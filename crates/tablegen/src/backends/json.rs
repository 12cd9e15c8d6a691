//! `--dump-json`. The output can be far larger than the records, so it is written def by def.

use std::io::{self, Write};

use hashbrown::HashMap;
use source::Span;

use crate::Description;
use crate::eval::Step;
use crate::print::FieldTexts;
use crate::record::{RecordId, RecordKind};
use crate::store::Store;
use crate::value::{Node, ValueId};

type Out = Vec<u8>;

fn string(out: &mut Out, text: &str) -> io::Result<()> {
    Ok(serde_json::to_writer(out, text)?)
}

fn array<T>(
    out: &mut Out,
    items: impl IntoIterator<Item = T>,
    mut each: impl FnMut(&mut Out, T) -> io::Result<()>,
) -> io::Result<()> {
    out.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        each(out, item)?;
    }
    out.write_all(b"]")
}

/// `"key":"text",`
fn member(out: &mut Out, key: &str, text: &str) -> io::Result<()> {
    write!(out, "\"{key}\":")?;
    string(out, text)?;
    out.write_all(b",")
}

fn value(out: &mut Out, store: &Store, id: ValueId) -> io::Result<()> {
    let mut variable = None;
    match store.node(id) {
        Node::Unset => return out.write_all(b"null"),
        Node::Bit(bit) => return out.write_all(if bit { b"1" } else { b"0" }),
        Node::Int(number) => return write!(out, "{number}"),
        Node::String { .. } => return string(out, store.text(id)),
        Node::Bits(items) | Node::List(items, _) => {
            return array(out, &store[items], |out, &item| value(out, store, item));
        }
        Node::Def(def) => {
            out.push(b'{');
            member(out, "def", store.text(store[def].name))?;
            member(out, "kind", "def")?;
        }
        Node::Var(name, _) => {
            out.write_all(br#"{"kind":"var","#)?;
            variable = Some(name);
        }
        Node::BitOf(whole, index) if let Node::Var(name, _) = store.node(whole) => {
            write!(out, r#"{{"index":{index},"kind":"varbit","#)?;
            variable = Some(name);
        }
        Node::Dag(pairs) => {
            let (operator, arguments) = store[pairs].split_at(2);
            out.write_all(br#"{"args":"#)?;
            array(out, arguments.chunks(2), |out, pair| array(out, pair, |out, &id| value(out, store, id)))?;
            out.write_all(br#","kind":"dag","#)?;
            if let Some(name) = store.as_str(operator[1]) {
                member(out, "name", name)?;
            }
            out.write_all(br#""operator":"#)?;
            value(out, store, operator[0])?;
            out.push(b',');
        }
        _ => out.write_all(br#"{"kind":"complex","#)?,
    }
    out.write_all(br#""printable":"#)?;
    string(out, &store.show(id).to_string())?;
    if let Some(name) = variable {
        out.write_all(br#","var":"#)?;
        string(out, store.text(name))?;
    }
    out.write_all(b"}")
}

impl Description {
    /// Writes the defs as `--dump-json` does.
    pub fn write_json(&self, sink: &mut dyn Write) -> io::Result<()> {
        let store = &*self.0;
        let name = |out: &mut Out, record: RecordId| string(out, store.text(store[record].name));
        let defs = store.by_name(&store.defs);
        let (mut out, mut classes) = (Out::new(), Vec::new());

        let mut instances: HashMap<RecordId, Vec<RecordId>> = HashMap::new();
        for &def in &defs {
            store.superclasses(def, &mut classes);
            classes.drain(..).for_each(|class| instances.entry(class).or_default().push(def));
        }
        out.write_all(br#"{"!instanceof":{"#)?;
        for (index, class) in store.by_name(&store.classes).into_iter().enumerate() {
            out.extend((index > 0).then_some(b','));
            name(&mut out, class)?;
            out.push(b':');
            array(&mut out, instances.remove(&class).unwrap_or_default(), name)?;
            sink.write_all(&out)?;
            out.clear();
        }
        sink.write_all(&out)?;
        sink.write_all(br#"},"!tablegen_json_version":1"#)?;

        // Most defs have the same field names as many others, so each set is sorted once.
        let mut orders: HashMap<Vec<ValueId>, Vec<u32>> = HashMap::new();
        let mut texts = FieldTexts::new();
        for def in defs {
            out.clear();
            self.heading(&mut out, def)?;
            let fields = &store[def].fields;
            let order = orders.entry(fields.iter().map(|field| field.name).collect()).or_insert_with(|| {
                let mut order: Vec<_> = (0..fields.len() as u32).collect();
                order.sort_unstable_by_key(|&index| store.text(fields[index as usize].name));
                order
            });
            for field in order.iter().map(|&index| fields[index as usize]) {
                texts.append(&mut out, field, |out| {
                    out.push(b',');
                    string(out, store.text(field.name))?;
                    out.push(b':');
                    value(out, store, field.value)
                })?;
            }
            out.push(b'}');
            sink.write_all(&out)?;
        }
        sink.write_all(b"}\n")
    }

    /// A def's key and the members whose names start with `!`.
    fn heading(&self, out: &mut Out, def: RecordId) -> io::Result<()> {
        let (store, record) = (&*self.0, &self.0[def]);
        out.push(b',');
        string(out, store.text(record.name))?;
        write!(out, r#":{{"!anonymous":{},"!fields":"#, record.kind == RecordKind::AnonymousDef)?;
        let open = record.fields.iter().filter(|field| field.may_stay_open);
        array(out, open, |out, field| string(out, store.text(field.name)))?;
        out.write_all(br#","!locs":"#)?;
        let defms = store.steps(record.origin).filter_map(|step| match step {
            Step::Multiclass { span, is_a_place: true, .. } => Some(span),
            _ => None,
        });
        let places = [record.span].into_iter().chain(defms).filter_map(|span: Span| self.map.position(span));
        array(out, places, |out, place| {
            string(out, &format!("{}:{}", place.file.rsplit('/').next().unwrap_or_default(), place.line))
        })?;
        out.push(b',');
        member(out, "!name", store.text(record.name))?;
        out.write_all(br#""!superclasses":"#)?;
        let mut classes = Vec::new();
        store.superclasses(def, &mut classes);
        array(out, classes, |out, class| string(out, store.text(store[class].name)))
    }
}
