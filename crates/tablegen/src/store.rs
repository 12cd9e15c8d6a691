//! The arena that owns every type, value and record, and interns the first two.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::SmallVec;

use crate::eval::Link;
use crate::record::{RecordData, RecordId};
use crate::types::{Type, TypeId, Types};
use crate::value::{Items, Node, Op, ValueId};

pub(crate) type Values = SmallVec<[ValueId; 8]>;
pub(crate) type Bits = SmallVec<[ValueId; 64]>;

/// What is worked out once about a node, so that resolving never walks a finished value.
#[derive(Clone, Copy)]
struct Facts {
    ty: TypeId,
    depth: u16,
    concrete: bool,
    /// The `name_bit` of every variable in the node, bound or free.
    names: u64,
}

/// A name's place in a 64-bit summary of a set of names, which may hold too many but never too few.
pub(crate) fn name_bit(name: ValueId) -> u64 {
    1 << (name.0 % 64)
}

#[derive(Default)]
pub(crate) struct Store {
    pub types: Types,
    pub records: Vec<RecordData>,
    pub classes: HashMap<ValueId, RecordId>,
    pub defs: HashMap<ValueId, RecordId>,
    /// What origins are made of.
    pub links: Vec<Link>,
    /// The paths of the included files.
    pub includes: BTreeSet<String>,
    nodes: Vec<Node>,
    facts: Vec<Facts>,
    text: String,
    pool: Vec<ValueId>,
    hasher: DefaultHashBuilder,
    node_ids: HashTable<(ValueId, u32)>,
    string_ids: HashTable<(ValueId, u32)>,
    /// The nodes of the numbers from 0 up.
    small_ints: Vec<ValueId>,
}

const SMALL_INTS: i64 = 256;

/// The tables keep 32 bits of each hash, so that growing them reads no node.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Store {
    pub fn new() -> Self {
        let mut store = Self::default();
        for node in [Node::Unset, Node::Bit(false), Node::Bit(true)] {
            store.intern(node);
        }
        store.string("NAME");
        store.small_ints = (0..SMALL_INTS).map(|number| store.push(Node::Int(number))).collect();
        store
    }

    pub fn node(&self, value: ValueId) -> Node {
        self.nodes[value.0 as usize]
    }

    pub fn type_of(&self, value: ValueId) -> TypeId {
        self.facts[value.0 as usize].ty
    }

    /// Whether nothing in `value` is left to resolve.
    pub fn is_concrete(&self, value: ValueId) -> bool {
        self.facts[value.0 as usize].concrete
    }

    pub fn names_in(&self, value: ValueId) -> u64 {
        self.facts[value.0 as usize].names
    }

    pub fn depth(&self, value: ValueId) -> usize {
        self.facts[value.0 as usize].depth.into()
    }

    /// The bytes that values take, which the evaluator bounds.
    pub fn size(&self) -> usize {
        self.types.size()
            + self.text.len()
            + 4 * self.pool.len()
            + 32 * self.nodes.len()
            + 32 * self.links.len()
            + 128 * self.records.len()
    }

    /// For a node without items. Numbers and defs have `int` and `def`.
    pub fn intern(&mut self, node: Node) -> ValueId {
        let hash = self.hasher.hash_one(node) as u32;
        let same = |&(id, other): &(ValueId, u32)| other == hash && self.nodes[id.0 as usize] == node;
        if let Some(&(id, _)) = self.node_ids.find(spread(hash), same) {
            return id;
        }
        let id = self.push(node);
        self.node_ids.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    fn push(&mut self, node: Node) -> ValueId {
        let leaf = |ty, concrete| Facts { ty, depth: 0, concrete, names: 0 };
        let facts = match node {
            Node::Unset => leaf(TypeId::NONE, true),
            Node::Bit(_) => leaf(TypeId::BIT, true),
            Node::Int(_) => leaf(TypeId::INT, true),
            Node::String { .. } => leaf(TypeId::STRING, true),
            Node::AnonymousName(_) => Facts { names: !0, ..leaf(TypeId::STRING, false) },
            Node::Def(record) => leaf(self.type_of_record(record), true),
            Node::Var(name, ty) => Facts { names: name_bit(name), ..leaf(ty, false) },
            Node::Bits(items) => {
                let ty = self.types.bits(items.len());
                self.facts_over(&self[items], ty, true)
            }
            Node::List(items, element) => {
                let ty = self.types.list(element);
                self.facts_over(&self[items], ty, true)
            }
            Node::Dag(items) => self.facts_over(&self[items], TypeId::DAG, true),
            Node::BitOf(value, _) => self.facts_over(&[value], TypeId::BIT, false),
            Node::FieldOf(value, _, ty) => self.facts_over(&[value], ty, false),
            Node::Op(Op::Isa | Op::Exists, items, _) => self.facts_over(&self[items], TypeId::INT, false),
            // Any substitution folds these, whichever variables it has.
            Node::Op(op @ (Op::And | Op::Or), items, ty)
                if self.as_int(self[items][0]) == Some(if op == Op::And { 0 } else { -1 }) =>
            {
                Facts { names: !0, ..self.facts_over(&self[items], ty, false) }
            }
            Node::Instance(_, items, ty) | Node::Op(_, items, ty) => self.facts_over(&self[items], ty, false),
        };
        self.nodes.push(node);
        self.facts.push(facts);
        ValueId(self.nodes.len() as u32 - 1)
    }

    fn facts_over(&self, children: &[ValueId], ty: TypeId, is_container: bool) -> Facts {
        let mut facts = Facts { ty, depth: 1, concrete: is_container, names: 0 };
        for child in children {
            let child = self.facts[child.0 as usize];
            facts.depth = facts.depth.max(child.depth.saturating_add(1));
            facts.concrete &= child.concrete;
            facts.names |= child.names;
        }
        facts
    }

    /// The node that `make` builds around `values`.
    #[inline]
    fn compound(&mut self, values: &[ValueId], make: impl Fn(Items) -> Node) -> ValueId {
        let hash = self.hasher.hash_one((make(Items { start: 0, len: 0 }), values)) as u32;
        let same = |&(id, other): &(ValueId, u32)| {
            other == hash
                && self
                    .node(id)
                    .items()
                    .is_some_and(|items| self.node(id) == make(items) && self[items] == *values)
        };
        if let Some(&(id, _)) = self.node_ids.find(spread(hash), same) {
            return id;
        }
        let items = self.items(values);
        let id = self.push(make(items));
        self.node_ids.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    pub fn items(&mut self, values: &[ValueId]) -> Items {
        let items = Items { start: self.pool.len() as u32, len: values.len() as u32 };
        self.pool.extend_from_slice(values);
        items
    }

    pub fn values(&self, items: Items) -> Values {
        Values::from_slice(&self[items])
    }

    pub fn find_string(&self, text: &str, code: bool) -> Option<ValueId> {
        self.find_hashed_string(self.hasher.hash_one(text) as u32, text, code)
    }

    fn find_hashed_string(&self, hash: u32, text: &str, code: bool) -> Option<ValueId> {
        let same = |&(id, other): &(ValueId, u32)| {
            other == hash && self.text(id) == text && self.is_code(id) == code
        };
        self.string_ids.find(spread(hash), same).map(|&(id, _)| id)
    }

    pub fn string_or_code(&mut self, text: &str, code: bool) -> ValueId {
        let hash = self.hasher.hash_one(text) as u32;
        self.find_hashed_string(hash, text, code).unwrap_or_else(|| {
            let id = self.push(Node::String { start: self.text.len() as u32, len: text.len() as u32, code });
            self.text.push_str(text);
            self.string_ids.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
            id
        })
    }

    pub fn string(&mut self, text: &str) -> ValueId {
        self.string_or_code(text, false)
    }

    pub fn int(&mut self, value: i64) -> ValueId {
        let small = usize::try_from(value).ok().and_then(|index| self.small_ints.get(index).copied());
        small.unwrap_or_else(|| self.intern(Node::Int(value)))
    }

    /// The record as a value.
    pub fn def(&mut self, record: RecordId) -> ValueId {
        let value = self[record].value.unwrap_or_else(|| self.push(Node::Def(record)));
        self[record].value = Some(value);
        value
    }

    /// `Class<arguments>` as a node, not evaluated.
    pub fn instance(&mut self, class: RecordId, arguments: &[ValueId], ty: TypeId) -> ValueId {
        self.compound(arguments, |items| Node::Instance(class, items, ty))
    }

    pub fn bits(&mut self, bits: &[ValueId]) -> ValueId {
        self.compound(bits, Node::Bits)
    }

    pub fn list(&mut self, values: &[ValueId], element: TypeId) -> ValueId {
        self.compound(values, |items| Node::List(items, element))
    }

    pub fn int_list(&mut self, values: impl IntoIterator<Item = i64>) -> ValueId {
        let values: Values = values.into_iter().map(|value| self.int(value)).collect();
        self.list(&values, TypeId::INT)
    }

    pub fn dag(&mut self, pairs: &[ValueId]) -> ValueId {
        self.compound(pairs, Node::Dag)
    }

    /// The operator as a node, not evaluated.
    pub fn pending(&mut self, op: Op, operands: &[ValueId], ty: TypeId) -> ValueId {
        self.compound(operands, |items| Node::Op(op, items, ty))
    }

    pub fn as_str(&self, value: ValueId) -> Option<&str> {
        match self.node(value) {
            Node::String { start, len, .. } => Some(&self.text[start as usize..][..len as usize]),
            _ => None,
        }
    }

    /// The text of a name.
    pub fn text(&self, name: ValueId) -> &str {
        self.as_str(name).unwrap_or_default()
    }

    pub fn is_code(&self, value: ValueId) -> bool {
        matches!(self.node(value), Node::String { code: true, .. })
    }

    /// The number that an `int`, a `bit` or fully known `bits` stand for.
    pub fn as_int(&self, value: ValueId) -> Option<i64> {
        match self.node(value) {
            Node::Int(value) => Some(value),
            Node::Bit(bit) => Some(bit.into()),
            Node::Bits(bits) => self[bits].iter().rev().try_fold(0i64, |sum, &bit| match bit {
                ValueId::FALSE => Some(sum << 1),
                ValueId::TRUE => Some(sum << 1 | 1),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn as_list(&self, value: ValueId) -> Option<Items> {
        if let Node::List(items, _) = self.node(value) { Some(items) } else { None }
    }

    pub fn as_dag(&self, value: ValueId) -> Option<Items> {
        if let Node::Dag(items) = self.node(value) { Some(items) } else { None }
    }

    pub fn as_def(&self, value: ValueId) -> Option<RecordId> {
        if let Node::Def(record) = self.node(value) { Some(record) } else { None }
    }

    pub fn bit_of(&mut self, value: ValueId, index: u32) -> ValueId {
        match self.node(value) {
            Node::Unset => value,
            Node::Bits(bits) => self[bits].get(index as usize).copied().unwrap_or(ValueId::UNSET),
            Node::Int(number) => ValueId::bit(index < 64 && number >> index & 1 == 1),
            _ if self.type_of(value) == TypeId::BIT => value,
            _ => self.intern(Node::BitOf(value, index)),
        }
    }

    /// `value` as a `to`, if that needs no further evaluation.
    pub fn convert(&mut self, value: ValueId, to: TypeId) -> Option<ValueId> {
        if value == ValueId::UNSET || self.type_of(value) == to {
            return Some(value);
        }
        match (self.node(value), self.types.get(to)) {
            (Node::Bit(_) | Node::Bits(_), Type::Int) => self.as_int(value).map(|number| self.int(number)),
            (Node::Bits(bits), Type::Bit) if bits.len == 1 => Some(self[bits][0]),
            (Node::Int(number @ (0 | 1)), Type::Bit) => Some(ValueId::bit(number == 1)),
            (Node::Int(number), &Type::Bits(width)) => {
                let fits = width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1);
                let bits: Bits =
                    (0..width).map(|index| ValueId::bit(index < 64 && number >> index & 1 == 1)).collect();
                fits.then(|| self.bits(&bits))
            }
            (Node::List(items, _), &Type::List(element)) => {
                let mut values = self.values(items);
                for value in &mut values {
                    *value = self.convert(*value, element)?;
                }
                Some(if self[items] == *values { value } else { self.list(&values, element) })
            }
            (_, Type::Bits(1)) if self.type_of(value) == TypeId::BIT => Some(self.bits(&[value])),
            _ => self.is_subtype(self.type_of(value), to).then_some(value),
        }
    }

    /// `value` as a `to`, under a pending `!cast` if only its evaluation can tell.
    pub fn cast(&mut self, value: ValueId, to: TypeId) -> Option<ValueId> {
        let from = self.type_of(value);
        if from == to || self.is_subtype(from, to) {
            return Some(value);
        }
        self.convert(value, to)
            .or_else(|| self.convertible(from, to).then(|| self.pending(Op::Cast, &[value], to)))
    }

    /// `value` as a field of type `ty` holds it: `bits` are always spelled out bit by bit.
    pub fn cast_for_field(&mut self, value: ValueId, ty: TypeId) -> Option<ValueId> {
        let value = self.cast(value, ty)?;
        match self.types.width(ty) {
            Some(width) if !matches!(self.node(value), Node::Bits(_)) => {
                let bits: Bits = (0..width as u32).map(|index| self.bit_of(value, index)).collect();
                Some(self.bits(&bits))
            }
            _ => Some(value),
        }
    }
}

impl Index<Items> for Store {
    type Output = [ValueId];

    fn index(&self, items: Items) -> &[ValueId] {
        &self.pool[items.start as usize..][..items.len()]
    }
}

impl Index<RecordId> for Store {
    type Output = RecordData;

    fn index(&self, record: RecordId) -> &RecordData {
        &self.records[record.0 as usize]
    }
}

impl IndexMut<RecordId> for Store {
    fn index_mut(&mut self, record: RecordId) -> &mut RecordData {
        &mut self.records[record.0 as usize]
    }
}
