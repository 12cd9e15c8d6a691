//! Rebuilding an expression with some of its variables replaced.
//!
//! Values share their parts, so a plain walk can take exponential time. Two things cut it short: a part
//! that has none of the wanted variables is skipped, and a deep part that was just rebuilt is recalled.

use smallvec::SmallVec;

use super::Evaluator;
use crate::Result;
use crate::record::RecordId;
use crate::store::{Bits, Values, name_bit};
use crate::types::TypeId;
use crate::value::{Items, Node, Op, ValueId};

/// What folding may assume.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// The record that the expression belongs to.
    pub record: Option<RecordId>,
    /// There will be no later chance: a def that is not known now is not known at all.
    pub is_final: bool,
    /// A bit that refers to an unset bit of another field stays a reference.
    pub keeps_unset_bits: bool,
}

impl Context {
    pub fn of(record: Option<RecordId>) -> Self {
        Self { record, ..Self::default() }
    }
}

pub(crate) trait Resolver {
    fn lookup(&mut self, eval: &mut Evaluator, context: Context, name: ValueId) -> Result<Option<ValueId>>;

    /// The `name_bit`s of the variables whose lookup can have an effect.
    fn wanted(&self) -> u64 {
        !0
    }

    /// A number that is the same only while lookups give the same answers. `issued` counts them.
    fn key(&mut self, _issued: &mut u64) -> Option<u64> {
        None
    }

    /// Whether the resolver has yet to learn of a variable that is left without a value.
    fn is_watching(&self) -> bool {
        false
    }

    /// Tells it of one.
    fn alert(&mut self) {}
}

/// A part that was rebuilt lately.
#[derive(Clone, Copy)]
pub(super) struct Rebuilt {
    key: u64,
    from: ValueId,
    to: ValueId,
    /// Whether a variable was left without a value, if anyone watched.
    left_open: Option<bool>,
}

pub(super) const REBUILT_SLOTS: usize = 1 << 11;
/// A shallower part is rebuilt as quickly as it is recalled.
const RECALL_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Fresh,
    Resolving,
    Resolved,
}

/// Values for variables. One value may use another variable, as a default argument does.
#[derive(Default)]
pub(crate) struct Bindings {
    names: SmallVec<[ValueId; 8]>,
    values: SmallVec<[(ValueId, Progress); 8]>,
    wanted: u64,
    key: Option<u64>,
    /// How many values are `Resolving`.
    resolving: u32,
}

impl Bindings {
    pub fn new(pairs: &[(ValueId, ValueId)]) -> Self {
        let mut bindings = Self::default();
        for &(name, value) in pairs {
            match bindings.names.iter().position(|&known| known == name) {
                Some(index) => bindings.values[index].0 = value,
                None => {
                    bindings.names.push(name);
                    bindings.wanted |= name_bit(name);
                    bindings.values.push((value, Progress::Fresh));
                }
            }
        }
        bindings
    }
}

impl Resolver for Bindings {
    fn lookup(&mut self, eval: &mut Evaluator, context: Context, name: ValueId) -> Result<Option<ValueId>> {
        let Some(index) = self.names.iter().position(|&known| known == name) else { return Ok(None) };
        match self.values[index] {
            (_, Progress::Resolving) => return Ok(None),
            (value, Progress::Fresh) if self.names.len() > 1 && !eval.store.is_concrete(value) => {
                self.resolving += 1;
                self.values[index].1 = Progress::Resolving;
                let context = Context { keeps_unset_bits: false, ..context };
                self.values[index] = (eval.resolve(value, self, context)?, Progress::Resolved);
                self.resolving -= 1;
            }
            _ => {}
        }
        Ok(Some(self.values[index].0))
    }

    fn wanted(&self) -> u64 {
        self.wanted
    }

    fn key(&mut self, issued: &mut u64) -> Option<u64> {
        if self.key.is_none() {
            *issued += 1;
            self.key = Some(*issued);
        }
        self.key.filter(|_| self.resolving == 0)
    }
}

/// Hides the variables that `!foreach`, `!filter` and `!foldl` bind.
struct Shadow<'a>(&'a mut dyn Resolver, &'a [ValueId]);

impl Resolver for Shadow<'_> {
    fn lookup(&mut self, eval: &mut Evaluator, context: Context, name: ValueId) -> Result<Option<ValueId>> {
        if self.1.contains(&name) { Ok(None) } else { self.0.lookup(eval, context, name) }
    }

    fn wanted(&self) -> u64 {
        self.0.wanted()
    }
}

/// Notes whether a variable is left without a value, directly or in the value given for another.
struct Watch<'a> {
    inner: Option<(&'a mut dyn Resolver, Context)>,
    /// Only this variable counts.
    only: Option<ValueId>,
    found: bool,
}

impl Resolver for Watch<'_> {
    fn lookup(&mut self, eval: &mut Evaluator, _: Context, name: ValueId) -> Result<Option<ValueId>> {
        let value = match &mut self.inner {
            Some((inner, context)) => inner.lookup(eval, *context, name)?,
            None => None,
        };
        self.found = self.found
            || match value {
                Some(value) => eval.mentions(value, None)?,
                None => self.only.is_none_or(|only| only == name),
            };
        Ok(value)
    }

    fn wanted(&self) -> u64 {
        match (&self.inner, self.found) {
            (_, false) => self.only.map_or(!0, name_bit),
            (Some((inner, _)), true) => inner.wanted(),
            (None, true) => 0,
        }
    }

    fn key(&mut self, issued: &mut u64) -> Option<u64> {
        self.inner.as_mut().filter(|(_, context)| !context.is_final)?.0.key(issued)
    }

    fn is_watching(&self) -> bool {
        !self.found
    }

    fn alert(&mut self) {
        self.found = true;
        if let Some((inner, _)) = &mut self.inner {
            inner.alert();
        }
    }
}

impl Evaluator {
    /// Whether the variable `name`, or with `None` any variable, is free in `value`.
    pub fn mentions(&mut self, value: ValueId, name: Option<ValueId>) -> Result<bool> {
        let mut watch = Watch { inner: None, only: name, found: false };
        self.resolve(value, &mut watch, Context::default())?;
        Ok(watch.found)
    }

    #[inline]
    pub fn resolve(&mut self, value: ValueId, with: &mut dyn Resolver, context: Context) -> Result<ValueId> {
        if self.store.is_concrete(value)
            || !context.is_final && self.store.names_in(value) & with.wanted() == 0
        {
            return Ok(value);
        }
        let Node::Var(name, _) = self.store.node(value) else {
            return self.recall_or_rebuild(value, with, context);
        };
        self.enter()?;
        let found = with.lookup(self, context, name)?;
        self.leave();
        Ok(found.unwrap_or(value))
    }

    #[inline(never)]
    fn recall_or_rebuild(
        &mut self,
        from: ValueId,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<ValueId> {
        let is_worth_keeping = !context.is_final && self.store.depth(from) >= RECALL_DEPTH;
        let key = if is_worth_keeping { with.key(&mut self.keys_issued) } else { None };
        let (slot, is_watched) = (from.0 as usize % REBUILT_SLOTS, key.is_some() && with.is_watching());
        if let Some(key) = key
            && let Some(known) = self.rebuilt[slot]
            && (known.key, known.from) == (key, from)
            && (known.left_open.is_some() || !is_watched)
        {
            if known.left_open == Some(true) {
                with.alert();
            }
            return Ok(known.to);
        }
        self.enter()?;
        let to = self.rebuild(from, with, context)?;
        self.leave();
        if let Some(key) = key {
            let left_open = is_watched.then(|| !with.is_watching());
            self.rebuilt[slot] = Some(Rebuilt { key, from, to, left_open });
        }
        if to == from { Ok(to) } else { self.bounded(to) }
    }

    /// The resolved items, or `None` if none changed.
    fn resolve_items(
        &mut self,
        items: Items,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<Option<Values>> {
        let (mut values, mut has_changed) = (Values::with_capacity(items.len()), false);
        for index in 0..items.len() {
            let before = self.store[items][index];
            let after = self.resolve(before, with, context)?;
            has_changed |= after != before;
            values.push(after);
        }
        Ok(has_changed.then_some(values))
    }

    fn rebuild(&mut self, value: ValueId, with: &mut dyn Resolver, context: Context) -> Result<ValueId> {
        Ok(match self.store.node(value) {
            Node::Unset | Node::Bit(_) | Node::Int(_) | Node::String { .. } | Node::Def(_) => value,
            Node::Var(name, _) => with.lookup(self, context, name)?.unwrap_or(value),
            Node::AnonymousName(_) => {
                let name = with.lookup(self, context, value)?.unwrap_or(value);
                if context.is_final { self.settled_name(name) } else { name }
            }
            Node::Bits(bits) => self.resolve_bits(bits, with, context)?.unwrap_or(value),
            Node::List(items, element) => self
                .resolve_items(items, with, context)?
                .map_or(value, |items| self.store.list(&items, element)),
            Node::Dag(items) => self.resolve_dag(items, with, context)?.unwrap_or(value),
            Node::BitOf(whole, index) => match self.resolve(whole, with, context)? {
                same if same == whole => value,
                whole => self.store.bit_of(whole, index),
            },
            Node::FieldOf(record, name, ty) => match self.resolve(record, with, context)? {
                same if same == record => value,
                record => self.field_of(record, name, ty, context)?,
            },
            Node::Instance(class, arguments, ty) => {
                let mut watch = Watch { inner: Some((with, context)), only: None, found: false };
                let Some(arguments) =
                    self.resolve_items(arguments, &mut watch, Context::of(context.record))?
                else {
                    return Ok(value);
                };
                let instance = self.store.instance(class, &arguments, ty);
                if watch.found {
                    let span = self.instance_span(value);
                    self.instance_spans.entry(instance).or_insert(span);
                    instance
                } else {
                    self.instantiate(instance, class, &arguments, value)?
                }
            }
            Node::Op(op, operands, ty) => self
                .resolve_op(op, operands, ty, with, context)
                .map_err(|error| self.in_expression(error, value))?
                .unwrap_or(value),
        })
    }

    /// The arguments come before the operator, which decides the numbers of anonymous records.
    fn resolve_dag(
        &mut self,
        items: Items,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<Option<ValueId>> {
        let mut pairs = self.store.values(items);
        for index in (2..pairs.len()).step_by(2).chain([0]) {
            pairs[index] = self.resolve(pairs[index], with, context)?;
        }
        Ok((self.store[items] != *pairs).then(|| self.store.dag(&pairs)))
    }

    #[inline(never)]
    fn resolve_bits(
        &mut self,
        items: Items,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<Option<ValueId>> {
        let mut bits = Bits::from_slice(&self.store[items]);
        // Neighbouring bits mostly come from one value, which is resolved once.
        let mut last = (ValueId::UNSET, ValueId::UNSET);
        for bit in &mut bits {
            if self.store.is_concrete(*bit) {
                continue;
            }
            let (whole, index) = match self.store.node(*bit) {
                Node::BitOf(whole, index) => (whole, index),
                _ => (*bit, 0),
            };
            if whole != last.0 {
                last = (whole, self.resolve(whole, with, context)?);
            }
            if last.1 != whole {
                let new = self.store.bit_of(last.1, index);
                if new != ValueId::UNSET || !context.keeps_unset_bits {
                    *bit = new;
                }
            }
        }
        Ok((self.store[items] != *bits).then(|| self.store.bits(&bits)))
    }

    fn resolve_op(
        &mut self,
        op: Op,
        items: Items,
        ty: TypeId,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<Option<ValueId>> {
        let mut operands = self.store.values(items);
        let last = operands.len() - 1;
        let bound = match op {
            Op::Foreach | Op::Filter => Some([operands[0]; 2]),
            Op::Foldl => Some([operands[2], operands[3]]),
            _ => None,
        };
        for index in 0..=last {
            let before = operands[index];
            operands[index] = match bound {
                Some(bound) if index == last => self.resolve(
                    before,
                    &mut Shadow(with, &bound),
                    Context { keeps_unset_bits: false, ..context },
                )?,
                _ => self.resolve(before, with, context)?,
            };
            if index == 0 && matches!(op, Op::If | Op::And | Op::Or) {
                match (op, self.store.as_int(operands[0])) {
                    (Op::If, Some(condition)) if operands[0] != before => {
                        return self
                            .resolve(operands[if condition != 0 { 1 } else { 2 }], with, context)
                            .map(Some);
                    }
                    (Op::And, Some(decided @ 0)) | (Op::Or, Some(decided @ -1)) => {
                        return Ok(Some(self.store.int(decided)));
                    }
                    _ => {}
                }
            }
        }
        let waits_for_defs = context.is_final && matches!(op, Op::Cast | Op::Exists | Op::Instances);
        if self.store[items] == *operands && !waits_for_defs {
            return Ok(None);
        }
        self.apply(op, &operands, ty, context).map(Some)
    }

    /// `body` with the given variables bound.
    pub(super) fn substitute(
        &mut self,
        body: ValueId,
        pairs: &[(ValueId, ValueId)],
        context: Context,
    ) -> Result<ValueId> {
        self.resolve(body, &mut Bindings::new(pairs), Context::of(context.record))
    }
}
