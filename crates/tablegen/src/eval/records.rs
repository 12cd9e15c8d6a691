//! Building records: fields, inheritance, classes used as values, and the last resolution of a def.

use smallvec::SmallVec;

use super::resolve::Resolver;
use super::{Bindings, Context, Evaluator, MAX_DEPTH};
use crate::record::{Check, Field, RecordData, RecordId, RecordKind};
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Items, Node, ValueId};
use crate::{Message, Result};

/// Variables and their values.
pub(crate) type Pairs = SmallVec<[(ValueId, ValueId); 8]>;

/// Resolves a def's fields against each other.
struct OwnFields {
    record: RecordId,
    /// The name that replaces an anonymous name that was taken.
    new_name: Option<ValueId>,
    /// The answers so far. A field on the way to its answer has `None`, which ends a cycle.
    answers: SmallVec<[(ValueId, Option<ValueId>); 16]>,
}

impl Resolver for OwnFields {
    fn lookup(&mut self, eval: &mut Evaluator, _: Context, name: ValueId) -> Result<Option<ValueId>> {
        if let Some(&(_, answer)) = self.answers.iter().find(|(known, _)| *known == name) {
            return Ok(answer);
        }
        let record = &eval.store[self.record];
        let value = match record.field(name) {
            Some(field) => Some(field.value).filter(|&value| value != ValueId::UNSET),
            None => self.new_name.filter(|_| name == record.name),
        };
        let index = self.answers.len();
        self.answers.push((name, None));
        if let Some(value) = value {
            let context = last_context(self.record);
            self.answers[index].1 = Some(eval.resolve(value, self, context)?);
        }
        Ok(self.answers[index].1)
    }
}

fn last_context(record: RecordId) -> Context {
    Context { record: Some(record), is_final: true, keeps_unset_bits: true }
}

impl Evaluator {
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
            store.show(value)
        ))
    }

    /// Adds a field, or sets the one that has its name, and returns its position.
    pub fn add_field(&mut self, record: RecordId, field: Field) -> Result<usize> {
        if let Some(index) = self.store[record].position(field.name) {
            self.store[record].fields[index].value =
                self.value_for(self.store[record].fields[index], field.value)?;
            return Ok(index);
        }
        self.store[record].fields.push(field);
        Ok(self.store[record].fields.len() - 1)
    }

    pub fn field_position(&self, record: RecordId, name: ValueId) -> Result<usize> {
        let record = &self.store[record];
        record.position(name).map_or_else(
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
        self.resolve_record(record, &mut Bindings::new(&pairs), Context::of(Some(record)))?;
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
            let value = self.resolve(field.value, with, context)?;
            if value != field.value {
                self.store[record].fields[index].value = self.value_for(field, value)?;
            }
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

    pub(super) fn run_check(&mut self, check: Check) {
        let message = self.store.unquoted(check.message).to_string();
        let text = match check.condition.map(|condition| self.store.as_int(condition)) {
            None => return self.dumps.push(Message { span: check.span, text: message }),
            Some(None) => "the condition of an assertion must be a known bit, bits or int".to_owned(),
            Some(Some(0)) => format!("assertion failed: {message}"),
            Some(Some(_)) => return,
        };
        self.failures.push(Message { span: check.span, text });
    }

    fn resolve_own_fields(&mut self, record: RecordId, new_name: Option<ValueId>) -> Result<()> {
        let mut own = OwnFields { record, new_name, answers: SmallVec::new() };
        self.resolve_record(record, &mut own, last_context(record))
    }

    fn publish(&mut self, record: RecordId) {
        self.store.defs.insert(self.store[record].name, record);
        for check in std::mem::take(&mut self.store[record].checks) {
            self.run_check(check);
        }
    }

    /// `Class<arguments>` as a value: an anonymous def once no argument waits for a variable.
    pub fn class_value(&mut self, class: RecordId, arguments: &[ValueId]) -> Result<ValueId> {
        self.bind_arguments(class, arguments)?;
        let (items, ty) = (self.store.items(arguments), self.store.record_type(&[class]));
        let instance = self.store.intern(Node::Instance(class, items, ty));
        for &argument in arguments {
            if self.mentions(argument, None)? {
                return Ok(instance);
            }
        }
        self.instantiate(instance, class, items)
    }

    pub(super) fn instantiate(
        &mut self,
        instance: ValueId,
        class: RecordId,
        arguments: Items,
    ) -> Result<ValueId> {
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        self.enter()?;
        let mut data = RecordData::new(self.anonymous_name(), RecordKind::AnonymousDef, self.at);
        data.fields = self.store[class].fields.clone();
        data.checks = self.store[class].checks.clone();
        let record = self.store.add_record(data);
        let pairs = self.bind_arguments(class, &self.store.values(arguments))?;
        self.resolve_record(record, &mut Bindings::new(&pairs), Context::of(Some(record)))?;
        self.store[record].parents.push(class);
        self.resolve_own_fields(record, None)?;
        self.publish(record);
        self.leave();
        let def = self.store.intern(Node::Def(record));
        self.instances.insert(instance, def);
        Ok(def)
    }

    /// Resolves a def for the last time, checks it and adds it to the records.
    pub fn finish_def(&mut self, record: RecordId) -> Result<()> {
        let outer = std::mem::replace(&mut self.at, self.store[record].span);
        let name = self.settled_name(self.store[record].name);
        let is_taken = self.store.defs.contains_key(&name);
        if is_taken && self.store[record].kind != RecordKind::AnonymousDef {
            return self.fail(format!("there is already a def named '{}'", self.store.text(name)));
        }
        let new_name = is_taken.then(|| self.anonymous_name());
        self.resolve_own_fields(record, new_name)?;
        self.check_resolved(record)?;
        self.publish(record);
        for index in 0..self.defsets.len() {
            let def = self.store.intern(Node::Def(record));
            self.expect_type(def, self.defsets[index].element)?;
            self.defsets[index].defs.push(def);
        }
        self.at = outer;
        Ok(())
    }

    fn check_resolved(&self, record: RecordId) -> Result<()> {
        let (store, record) = (&self.store, &self.store[record]);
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
                let (field, value) = (store.text(field.name), store.show(field.value));
                return self
                    .fail(format!("field '{field}' of '{name}' could not be fully resolved: {value}"));
            }
        }
        Ok(())
    }
}
