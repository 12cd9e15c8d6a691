//! Building records: fields, inheritance, classes used as values, and the last resolution of a def.

use smallvec::SmallVec;
use source::Span;

use super::resolve::Resolver;
use super::{Bindings, Context, Evaluator, MAX_DEPTH, brief};
use crate::record::{Check, Field, RecordData, RecordId, RecordKind};
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Node, ValueId};
use crate::{Message, Result};

/// Variables and their values.
pub(crate) type Pairs = SmallVec<[(ValueId, ValueId); 8]>;

/// Resolves a def's fields against each other.
struct OwnFields {
    record: RecordId,
    /// An anonymous name that was taken, and the name that replaces it.
    renaming: Option<(ValueId, ValueId)>,
    /// The answers so far, by position. A field on the way to its answer has `Some(None)`, which ends a cycle.
    answers: Vec<Option<Option<ValueId>>>,
}

/// How many assertions may fail before evaluation stops.
const MAX_FAILURES: usize = 100;
pub(super) const HINT_SLOTS: usize = 1 << 12;

impl Resolver for OwnFields {
    fn lookup(&mut self, eval: &mut Evaluator, _: Context, name: ValueId) -> Result<Option<ValueId>> {
        let Some(index) = eval.position(self.record, name) else {
            return Ok(self.renaming.filter(|&(old, _)| old == name).map(|(_, new)| eval.settled_name(new)));
        };
        let fields = &eval.store[self.record].fields;
        let value = fields[index].value;
        if let Some(&Some(answer)) = self.answers.get(index) {
            return Ok(answer);
        }
        if eval.store.is_concrete(value) && self.answers.is_empty() {
            return Ok(Some(value).filter(|&value| value != ValueId::UNSET));
        }
        self.answers.resize(fields.len(), None);
        self.answers[index] = Some(None);
        if value != ValueId::UNSET {
            let context = last_context(self.record);
            self.answers[index] = Some(Some(eval.resolve(value, self, context)?));
        }
        Ok(self.answers[index].flatten())
    }
}

fn last_context(record: RecordId) -> Context {
    Context { record: Some(record), is_final: true, keeps_unset_bits: true }
}

impl Evaluator {
    /// Where among the record's fields `name` is.
    pub fn position(&mut self, record: RecordId, name: ValueId) -> Option<usize> {
        let (record, hint) = (&self.store[record], &mut self.field_hints[name.0 as usize % HINT_SLOTS]);
        if record.fields.get(*hint as usize).is_none_or(|field| field.name != name) {
            *hint = record.position(name)? as u32;
        }
        Some(*hint as usize)
    }

    pub fn anonymous_name(&mut self) -> ValueId {
        self.anonymous_count += 1;
        self.store.intern(Node::AnonymousName(self.anonymous_count - 1))
    }

    /// `name`, with an anonymous name turned into its string.
    pub(super) fn settled_name(&mut self, name: ValueId) -> ValueId {
        match self.store.node(name) {
            Node::AnonymousName(number) => self.store.string(&format!("anonymous_{number}")),
            _ => name,
        }
    }

    /// `value` converted for the field or template argument `field`.
    pub fn value_for(&mut self, field: Field, value: ValueId) -> Result<ValueId> {
        self.store.cast_for_field(value, field.ty).map_or_else(|| self.mismatch(field, value), Ok)
    }

    pub fn mismatch<T>(&self, field: Field, value: ValueId) -> Result<T> {
        let store = &self.store;
        let (name, ty, found) =
            (store.text(field.name), store.show(field.ty), store.show(store.type_of(value)));
        self.fail(format!(
            "'{name}' has type '{ty}' and cannot hold '{}', of type '{found}'",
            brief(store.show(value))
        ))
    }

    /// Adds a field, or sets the one that has its name, and returns its position.
    pub fn add_field(&mut self, record: RecordId, field: Field) -> Result<usize> {
        if let Some(index) = self.position(record, field.name) {
            self.store[record].fields[index].value =
                self.value_for(self.store[record].fields[index], field.value)?;
            return Ok(index);
        }
        self.store[record].fields.push(field);
        Ok(self.store[record].fields.len() - 1)
    }

    pub fn field_position(&mut self, record: RecordId, name: ValueId) -> Result<usize> {
        let (position, record) = (self.position(record, name), &self.store[record]);
        position.map_or_else(
            || {
                self.fail(format!(
                    "'{}' has no field '{}'",
                    self.store.unquoted(record.name),
                    self.store.text(name)
                ))
            },
            Ok,
        )
    }

    /// `let name{bits} = value`, with the least significant of `bits` first.
    pub fn set_field(
        &mut self,
        record: RecordId,
        name: ValueId,
        bits: &[u32],
        mut value: ValueId,
    ) -> Result<()> {
        let index = self.field_position(record, name)?;
        let field = self.store[record].fields[index];
        if !bits.is_empty() {
            value = self.with_bits(field, bits, value)?;
        } else if matches!(self.store.node(value), Node::Var(other, _) if other == name) {
            return self.fail(format!("'{}' cannot be set to itself", self.store.text(name)));
        }
        self.store[record].fields[index].value = self.value_for(field, value)?;
        Ok(())
    }

    fn with_bits(&mut self, field: Field, positions: &[u32], value: ValueId) -> Result<ValueId> {
        let Node::Bits(old) = self.store.node(field.value) else {
            return self.fail(format!("'{}' does not have a bits type", self.store.text(field.name)));
        };
        let ty = self.store.types.bits(positions.len());
        let Some(part) = self.store.cast(value, ty) else {
            return self.mismatch(Field { ty, ..field }, value);
        };
        let mut new = vec![None; old.len()];
        for (index, &position) in positions.iter().enumerate() {
            match new.get_mut(position as usize) {
                Some(slot @ None) => *slot = Some(self.store.bit_of(part, index as u32)),
                Some(_) => return self.fail(format!("bit {position} is set twice")),
                None => return self.fail(format!("'{}' has no bit {position}", self.store.text(field.name))),
            }
        }
        let bits: Values = new.iter().zip(&self.store[old]).map(|(new, &old)| new.unwrap_or(old)).collect();
        Ok(self.store.bits(&bits))
    }

    /// A value for each template argument of `owner`, from `arguments` (keys and values) or defaults.
    pub fn bind_arguments(&mut self, owner: RecordId, arguments: &[ValueId]) -> Result<Pairs> {
        let store = &self.store;
        let mut pairs = Pairs::new();
        for (index, parameter) in store[owner].parameters.iter().enumerate() {
            let is_for_it = |key| key == parameter.name || store.node(key) == Node::Int(index as i64);
            let positional = arguments.get(2 * index..2 * index + 2);
            match positional.into_iter().chain(arguments.chunks(2)).find(|pair| is_for_it(pair[0])) {
                Some(pair) => pairs.push((parameter.name, pair[1])),
                None if self.is_complete(parameter.value) => pairs.push((parameter.name, parameter.value)),
                None => return self.fail(format!("no value is given for '{}'", store.text(parameter.name))),
            }
        }
        Ok(pairs)
    }

    fn is_complete(&self, value: ValueId) -> bool {
        match self.store.node(value) {
            Node::Unset => false,
            Node::Bits(items) | Node::List(items, _) => {
                self.store[items].iter().all(|&item| self.is_complete(item))
            }
            _ => true,
        }
    }

    pub fn inherit(&mut self, record: RecordId, class: RecordId, arguments: &[ValueId]) -> Result<()> {
        self.store[record].ancestors += 1 + self.store[class].ancestors;
        if self.store[record].ancestors > MAX_DEPTH {
            return self.fail(format!("a record can have at most {MAX_DEPTH} superclasses"));
        }
        if record == class || self.store.derives(class, record) {
            return self.fail("a class cannot derive from itself");
        }
        if self.store.derives(record, class) {
            return self
                .fail(format!("'{}' is already a superclass", self.store.text(self.store[class].name)));
        }
        if self.store[record].fields.is_empty() {
            self.store[record].fields = self.store[class].fields.clone();
        } else {
            for index in 0..self.store[class].fields.len() {
                self.add_field(record, self.store[class].fields[index])?;
            }
        }
        let checks = self.store[class].checks.clone();
        self.store[record].checks.extend(checks);
        let name = if self.store[record].kind == RecordKind::Class {
            let name = self.implicit_name(record);
            self.store.intern(Node::Var(name, TypeId::STRING))
        } else {
            self.store[record].name
        };
        let mut pairs = self.bind_arguments(class, arguments)?;
        pairs.push((self.implicit_name(class), name));
        let span = self.at;
        self.within(
            |this| this.resolve_record(record, &mut Bindings::new(&pairs), Context::of(Some(record))),
            |this, error| this.in_class(error, span, class, arguments),
        )?;
        self.store[record].parents.push(class);
        Ok(())
    }

    pub(super) fn resolve_record(
        &mut self,
        record: RecordId,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<()> {
        self.store[record].name = self.resolve(self.store[record].name, with, context)?;
        for index in 0..self.store[record].fields.len() {
            let field = self.store[record].fields[index];
            if self.store.is_concrete(field.value) {
                continue;
            }
            let value = self.resolve(field.value, with, context).and_then(|value| {
                if value == field.value { Ok(value) } else { self.value_for(field, value) }
            });
            self.store[record].fields[index].value =
                value.map_err(|error| self.in_field(error, record, field.name))?;
        }
        for index in 0..self.store[record].checks.len() {
            self.store[record].checks[index] =
                self.resolve_check(self.store[record].checks[index], with, context)?;
        }
        Ok(())
    }

    pub(super) fn resolve_check(
        &mut self,
        check: Check,
        with: &mut dyn Resolver,
        context: Context,
    ) -> Result<Check> {
        let condition =
            check.condition.map(|condition| self.resolve(condition, with, context)).transpose()?;
        Ok(Check { condition, message: self.resolve(check.message, with, context)?, ..check })
    }

    /// Carries out a `dump`, or returns the error of a failed assertion.
    pub(super) fn run_check(&mut self, check: Check) -> Option<Box<Message>> {
        let message = self.store.unquoted(check.message);
        let text = match check.condition.map(|condition| (condition, self.store.as_int(condition))) {
            None => {
                self.dumps.push(*Message::boxed(check.span, message.to_string()));
                return None;
            }
            Some((condition, None)) => format!(
                "the condition of an assertion must be a known bit, bits or int, not '{}'",
                brief(self.store.show(condition))
            ),
            Some((_, Some(0))) => format!("assertion failed: {message}"),
            Some(_) => return None,
        };
        Some(self.in_origin(Message::boxed(check.span, text), check.origin))
    }

    fn resolve_own_fields(&mut self, record: RecordId, new_name: Option<ValueId>) -> Result<()> {
        let renaming = new_name.map(|new| (self.store[record].name, new));
        let mut own = OwnFields { record, renaming, answers: Vec::new() };
        self.resolve_record(record, &mut own, last_context(record))
    }

    fn publish(&mut self, record: RecordId) -> Result<()> {
        self.store.defs.insert(self.store[record].name, record);
        self.store[record].fields.shrink_to_fit();
        self.published.push(record);
        for check in std::mem::take(&mut self.store[record].checks) {
            let failure = self.run_check(check);
            self.failures.extend(failure.map(|error| *error));
        }
        if self.failures.len() > MAX_FAILURES { self.fail("too many assertions have failed") } else { Ok(()) }
    }

    /// `Class<arguments>` as a value: an anonymous def once no argument waits for a variable.
    pub fn class_value(&mut self, class: RecordId, arguments: &[ValueId]) -> Result<ValueId> {
        self.bind_arguments(class, arguments)?;
        let ty = self.store.record_type(&[class]);
        let instance = self.store.instance(class, arguments, ty);
        for &argument in arguments {
            if self.mentions(argument, None)? {
                self.instance_spans.entry(instance).or_insert(self.at);
                return Ok(instance);
            }
        }
        self.instantiate(instance, class, arguments, instance)
    }

    pub(super) fn instance_span(&self, instance: ValueId) -> Span {
        self.instance_spans.get(&instance).copied().unwrap_or(self.at)
    }

    /// The def for `instance`, which `written` has resolved to.
    pub(super) fn instantiate(
        &mut self,
        instance: ValueId,
        class: RecordId,
        arguments: &[ValueId],
        written: ValueId,
    ) -> Result<ValueId> {
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        let span = self.instance_span(written);
        let make = |this: &mut Self| this.new_instance(class, arguments, span);
        let def = self.within(make, |this, error| this.in_class(error, span, class, arguments))?;
        self.instances.insert(instance, def);
        Ok(def)
    }

    fn new_instance(&mut self, class: RecordId, arguments: &[ValueId], span: Span) -> Result<ValueId> {
        self.enter()?;
        let mut data = RecordData::new(self.anonymous_name(), RecordKind::AnonymousDef, span);
        data.fields = self.store[class].fields.clone();
        data.checks = self.store[class].checks.clone();
        let record = self.store.add_record(data);
        let pairs = self.bind_arguments(class, arguments)?;
        self.resolve_record(record, &mut Bindings::new(&pairs), Context::of(Some(record)))?;
        self.store[record].parents.push(class);
        self.resolve_own_fields(record, None)?;
        self.publish(record)?;
        self.leave();
        Ok(self.store.def(record))
    }

    /// Resolves a def for the last time, checks it and adds it to the records.
    pub fn finish_def(&mut self, record: RecordId) -> Result<()> {
        self.within(|this| this.complete(record), |this, error| this.in_def(error, record))
    }

    fn complete(&mut self, record: RecordId) -> Result<()> {
        let outer = std::mem::replace(&mut self.at, self.store[record].span);
        let name = self.settled_name(self.store[record].name);
        let is_taken = self.store.defs.contains_key(&name);
        if is_taken && self.store[record].kind != RecordKind::AnonymousDef {
            return self.fail(format!("there is already a def named '{}'", self.store.text(name)));
        }
        let new_name = is_taken.then(|| self.anonymous_name());
        self.resolve_own_fields(record, new_name)?;
        self.check_resolved(record)?;
        self.publish(record)?;
        for index in 0..self.defsets.len() {
            let def = self.store.def(record);
            self.expect_type(def, self.defsets[index].element)?;
            self.defsets[index].defs.push(def);
        }
        self.at = outer;
        Ok(())
    }

    fn check_resolved(&self, id: RecordId) -> Result<()> {
        let (store, record) = (&self.store, &self.store[id]);
        let name = store.unquoted(record.name);
        if store.as_str(record.name).is_none() {
            return self.fail(format!("the name '{name}' could not be fully resolved"));
        }
        // An encoding may refer to the bits of an operand field, which stay unset.
        let is_settled_bit = |&bit: &ValueId| match store.node(bit) {
            Node::BitOf(whole, _) => {
                matches!(store.node(whole), Node::Var(name, _) if record.field(name).is_some())
            }
            Node::Var(..) => true,
            _ => store.is_concrete(bit),
        };
        for field in
            record.fields.iter().filter(|field| !field.may_stay_open && !store.is_concrete(field.value))
        {
            if !matches!(store.node(field.value), Node::Bits(bits) if store[bits].iter().all(is_settled_bit))
            {
                let text = format!(
                    "a field of '{name}' could not be fully resolved: {}",
                    brief(store.show(field.value))
                );
                return Err(self.in_field(Message::boxed(self.at, text), id, field.name));
            }
        }
        Ok(())
    }
}
