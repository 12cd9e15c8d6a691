//! Classes, defs and the prototypes that loops and multiclasses hold.

use smallvec::SmallVec;
use source::Span;

use crate::eval::Origin;
use crate::store::Store;
use crate::types::TypeId;
use crate::value::ValueId;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct RecordId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum RecordKind {
    Def,
    AnonymousDef,
    Class,
    Multiclass,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Field {
    pub name: ValueId,
    pub ty: TypeId,
    pub value: ValueId,
    /// Declared with `field`: it may stay unresolved in a finished def.
    pub may_stay_open: bool,
}

/// An `assert`, or a `dump`, which has no condition.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub span: Span,
    pub condition: Option<ValueId>,
    pub message: ValueId,
    /// The expansions that made a check which is outside any record.
    pub origin: Origin,
}

#[derive(Clone)]
pub(crate) struct RecordData {
    /// A string, or in a prototype an expression that will become one.
    pub name: ValueId,
    pub kind: RecordKind,
    pub span: Span,
    /// Template arguments, under their qualified names (`Class:arg`), with their defaults.
    pub parameters: Vec<Field>,
    pub fields: Vec<Field>,
    /// The direct superclasses.
    pub parents: SmallVec<[RecordId; 2]>,
    /// How many superclasses there are at any depth, with repeats.
    pub ancestors: usize,
    pub checks: Vec<Check>,
    pub origin: Origin,
    /// The `Node::Def`, once it is needed.
    pub value: Option<ValueId>,
}

impl RecordData {
    pub fn new(name: ValueId, kind: RecordKind, span: Span) -> Self {
        let (parameters, fields, parents, checks, origin) = Default::default();
        Self { name, kind, span, parameters, fields, parents, ancestors: 0, checks, origin, value: None }
    }

    pub fn position(&self, name: ValueId) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn field(&self, name: ValueId) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Store {
    pub fn add_record(&mut self, record: RecordData) -> RecordId {
        self.records.push(record);
        RecordId(self.records.len() as u32 - 1)
    }

    pub fn derives(&self, record: RecordId, base: RecordId) -> bool {
        self[record].parents.iter().any(|&parent| parent == base || self.derives(parent, base))
    }

    /// Appends every superclass, each after its own.
    pub fn superclasses(&self, record: RecordId, out: &mut Vec<RecordId>) {
        for &parent in &self[record].parents {
            self.superclasses(parent, out);
            out.push(parent);
        }
    }

    pub fn type_of_record(&mut self, record: RecordId) -> TypeId {
        let parents = self[record].parents.clone();
        self.record_type(&parents)
    }

    /// The name under which `name` is a template argument of `owner`.
    pub fn qualified(&mut self, owner: RecordId, name: ValueId) -> ValueId {
        let separator = if self[owner].kind == RecordKind::Multiclass { "::" } else { ":" };
        let text = [self.text(self[owner].name), separator, self.text(name)].concat();
        self.string(&text)
    }

    /// The finished defs that `keep` accepts, by name with runs of digits compared as numbers.
    pub fn defs_where(&self, keep: impl Fn(RecordId) -> bool) -> Vec<RecordId> {
        let mut defs: Vec<_> = self.defs.values().copied().filter(|&def| keep(def)).collect();
        self.sort_defs(&mut defs);
        defs
    }

    pub fn sort_defs(&self, defs: &mut [RecordId]) {
        defs.sort_by(|&a, &b| natural_order(self.text(self[a].name), self.text(self[b].name)));
    }
}

fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    for (index, (x, y)) in a.iter().zip(b).enumerate() {
        let longer_number = if x.is_ascii_digit() && y.is_ascii_digit() {
            digits(&a[index..]).cmp(&digits(&b[index..]))
        } else {
            std::cmp::Ordering::Equal
        };
        let order = longer_number.then(x.cmp(y));
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len())
}
