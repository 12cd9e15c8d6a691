//! The bang operators on numbers, strings, lists and records.
//!
//! Each returns `None` while its operands are not known well enough.

use std::cmp::Ordering;

use super::{Context, Evaluator};
use crate::Result;
use crate::record::RecordId;
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Node, Op, ValueId};

pub(super) type Folded = Result<Option<ValueId>>;

/// Unwraps an operand, or leaves the operator pending.
macro_rules! known {
    ($operand:expr) => {
        match $operand {
            Some(operand) => operand,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

impl Evaluator {
    /// The operator's result, or the operator itself as a node if that is not known yet.
    pub fn apply(&mut self, op: Op, operands: &[ValueId], ty: TypeId, context: Context) -> Result<ValueId> {
        use Op::*;
        let folded = match op {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl | Not | LogTwo => {
                self.arithmetic(op, operands)
            }
            Eq | Ne | Lt | Le | Gt | Ge => Ok(self.comparison(op, operands[0], operands[1])),
            StrConcat | Interleave | Substr | Find | ToLower | ToUpper | Match | Repr | Subst => {
                self.string_op(op, operands)
            }
            Head | Tail | Size | Empty | ListConcat | ListSplat | ListRemove | ListFlatten | Element
            | Slice => self.list_op(op, operands),
            Range | ClosedRange => self.range(op, operands),
            Foreach | Filter | Foldl => self.iterate(op, operands, ty, context),
            If | Cond | Initialized => self.choice(op, operands, ty),
            Cast => self.cast(operands[0], ty, context),
            Isa | Exists | Instances => self.query(op, operands[0], ty, context),
            Con | Dag | GetDagArg | GetDagName | GetDagOp | GetDagOpName | SetDagArg | SetDagName
            | SetDagOp | SetDagOpName => self.dag_op(op, operands, ty),
        }?;
        let value = folded.unwrap_or_else(|| self.store.pending(op, operands, ty));
        self.bounded(value)
    }

    fn arithmetic(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        let a = known!(self.store.as_int(operands[0]));
        let b = known!(self.store.as_int(operands[operands.len() - 1]));
        let result = match op {
            Op::Not => (a == 0).into(),
            Op::LogTwo if a <= 0 => return self.fail("the operand of !logtwo must be positive"),
            Op::LogTwo => a.ilog2().into(),
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::Div if b == 0 => return self.fail("division by zero"),
            Op::Div if a == i64::MIN && b == -1 => return self.fail("this division overflows"),
            Op::Div => a / b,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a.wrapping_shl(b as u32),
            Op::Sra => a.wrapping_shr(b as u32),
            _ => (a as u64).wrapping_shr(b as u32) as i64,
        };
        Ok(Some(self.store.int(result)))
    }

    fn comparison(&self, op: Op, a: ValueId, b: ValueId) -> Option<ValueId> {
        let store = &self.store;
        let order = if let (Some(a), Some(b)) = (store.as_int(a), store.as_int(b)) {
            a.cmp(&b)
        } else if let (Some(a), Some(b)) = (store.as_str(a), store.as_str(b)) {
            a.cmp(b)
        } else if store.as_def(a)? == store.as_def(b)? {
            Ordering::Equal
        } else {
            Ordering::Less
        };
        Some(ValueId::bit(match op {
            Op::Eq => order.is_eq(),
            Op::Ne => order.is_ne(),
            Op::Lt => order.is_lt(),
            Op::Le => order.is_le(),
            Op::Gt => order.is_gt(),
            _ => order.is_ge(),
        }))
    }

    fn string_op(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        let store = &self.store;
        let text = |index: usize| store.as_str(operands[index]);
        let (result, code) = match op {
            Op::StrConcat => (
                [known!(text(0)), known!(text(1))].concat(),
                operands.iter().any(|&part| store.is_code(part)),
            ),
            Op::ToLower => (known!(text(0)).to_ascii_lowercase(), false),
            Op::ToUpper => (known!(text(0)).to_ascii_uppercase(), false),
            Op::Repr if !store.is_concrete(operands[0]) => return Ok(None),
            Op::Repr => match store.as_def(operands[0]) {
                Some(def) => (store.show(def).to_string(), false),
                None => (store.show(operands[0]).to_string(), false),
            },
            Op::Interleave => {
                let (items, separator) = (&store[known!(store.as_list(operands[0]))], known!(text(1)));
                let part = |&item| {
                    store
                        .as_str(item)
                        .map(str::to_owned)
                        .or_else(|| store.as_int(item).map(|int| int.to_string()))
                };
                let parts: Vec<_> = known!(items.iter().map(part).collect());
                self.check_length(parts.iter().map(|part| part.len() + separator.len()).sum::<usize>())?;
                (parts.join(separator), items.iter().skip(1).any(|&item| store.is_code(item)))
            }
            Op::Substr => {
                let (start, length) = (known!(store.as_int(operands[1])), known!(store.as_int(operands[2])));
                let rest = self.text_from(known!(text(0)), start, op)?;
                let Ok(length) = usize::try_from(length) else {
                    return self.fail("the length in !substr cannot be negative");
                };
                (String::from_utf8_lossy(&rest[..length.min(rest.len())]).into(), store.is_code(operands[0]))
            }
            Op::Find => {
                let (needle, start) = (known!(text(1)), known!(store.as_int(operands[2])));
                let found =
                    memchr::memmem::find(self.text_from(known!(text(0)), start, op)?, needle.as_bytes());
                return Ok(Some(self.store.int(found.map_or(-1, |offset| start + offset as i64))));
            }
            Op::Match => {
                known!(text(0).and(text(1)));
                let pattern = self.pattern(operands[1])?;
                return Ok(Some(ValueId::bit(pattern.is_match(self.store.text(operands[0])))));
            }
            _ => match [0, 1, 2].map(|index| store.node(operands[index])) {
                [Node::Def(_), Node::Def(_), Node::Def(_)] => {
                    return Ok(Some(operands[if operands[0] == operands[2] { 1 } else { 2 }]));
                }
                [Node::Var(target, _), Node::Var(..), Node::Var(subject, _)] => {
                    return Ok(Some(operands[if target == subject { 1 } else { 2 }]));
                }
                _ => match (known!(text(0)), known!(text(1)), known!(text(2))) {
                    ("", _, _) => return self.fail("!subst cannot replace the empty string"),
                    (target, replacement, subject) => {
                        self.check_length(subject.matches(target).count() * replacement.len())?;
                        (subject.replace(target, replacement), false)
                    }
                },
            },
        };
        self.check_length(result.len())?;
        Ok(Some(self.store.string_or_code(&result, code)))
    }

    fn text_from<'a>(&self, text: &'a str, start: i64, op: Op) -> Result<&'a [u8]> {
        match usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..)) {
            Some(rest) => Ok(rest),
            None => self.fail(format!("!{} starts at {start}, outside 0...{}", op.name(), text.len())),
        }
    }

    fn pattern(&mut self, source: ValueId) -> Result<regex_lite::Regex> {
        if !self.patterns.contains_key(&source) {
            let text = self.store.text(source);
            match regex_lite::Regex::new(text) {
                Ok(pattern) => self.patterns.insert(source, pattern),
                Err(error) => return self.fail(format!("invalid regular expression '{text}': {error}")),
            };
        }
        Ok(self.patterns[&source].clone())
    }

    fn list_op(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        let store = &self.store;
        if op == Op::ListSplat {
            let count = self.check_length(known!(store.as_int(operands[1])))?;
            let element = store.type_of(operands[0]);
            return Ok((element != TypeId::NONE).then(|| self.store.list(&vec![operands[0]; count], element)));
        }
        if let Op::Size | Op::Empty = op {
            let size = match store.node(operands[0]) {
                Node::List(items, _) => items.len,
                Node::Dag(pairs) => pairs.len / 2 - 1,
                Node::String { len, .. } => len,
                _ => return Ok(None),
            };
            return Ok(Some(self.store.int(if op == Op::Size { size.into() } else { (size == 0).into() })));
        }
        let Node::List(items, mut element) = store.node(operands[0]) else { return Ok(None) };
        let items = &store[items];
        // An index outside the list is an error only if a def's field needs the item in the end.
        let item_at = |index| items.get(usize::try_from(store.as_int(index)?).ok()?).copied();
        let mut result = Values::new();
        match op {
            Op::Head | Op::Tail if items.is_empty() => {
                return self.fail(format!("!{} of an empty list", op.name()));
            }
            Op::Head => return Ok(Some(items[0])),
            Op::Tail => result.extend_from_slice(&items[1..]),
            Op::Element => return Ok(item_at(operands[1])),
            Op::Slice => {
                for &index in &store[known!(store.as_list(operands[1]))] {
                    result.push(known!(item_at(index)));
                }
            }
            Op::ListConcat => {
                let rest = &store[known!(store.as_list(operands[1]))];
                result.extend_from_slice(items);
                result.extend_from_slice(rest);
            }
            Op::ListRemove => {
                let unwanted = &store[known!(store.as_list(operands[1]))];
                let equal = |a, b| self.comparison(Op::Eq, a, b) == Some(ValueId::TRUE);
                let is_unwanted = |a| match store.as_def(a) {
                    Some(_) => unwanted.contains(&a),
                    None => unwanted.iter().any(|&b| equal(a, b)),
                };
                result.extend(items.iter().copied().filter(|&a| !is_unwanted(a)));
            }
            _ => {
                let Some(inner) = store.types.element(element) else { return Ok(Some(operands[0])) };
                element = inner;
                for &item in items {
                    result.extend_from_slice(&store[known!(store.as_list(item))]);
                    self.check_length(result.len())?;
                }
            }
        }
        self.check_length(result.len())?;
        Ok(Some(self.store.list(&result, element)))
    }

    fn range(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        let number = |index: usize| self.store.as_int(operands[index]).map(i128::from);
        let (start, end) = (known!(number(0)), known!(number(1)));
        let (count, step) = if op == Op::ClosedRange {
            ((end - start).abs() + 1, if start <= end { 1 } else { -1 })
        } else {
            match known!(number(2)) {
                0 => return self.fail("the step of !range cannot be 0"),
                step => (((end - start + step - step.signum()) / step).max(0), step),
            }
        };
        self.check_length(count)?;
        Ok(Some(self.store.int_list((0..count).map(|index| (start + index * step) as i64))))
    }

    fn iterate(&mut self, op: Op, operands: &[ValueId], ty: TypeId, context: Context) -> Folded {
        let body = operands[operands.len() - 1];
        if op == Op::Foreach && self.store.as_dag(operands[1]).is_some() {
            return self.map_dag(operands[1], operands[0], body, context).map(Some);
        }
        let items = self.store.values(known!(self.store.as_list(operands[1])));
        if op == Op::Foldl {
            let step =
                |sum, &item| self.substitute(body, &[(operands[2], sum), (operands[3], item)], context);
            return items.iter().try_fold(operands[0], step).map(Some);
        }
        let mut result = Values::new();
        for item in items {
            let mapped = self.substitute(body, &[(operands[0], item)], context)?;
            if op == Op::Foreach {
                result.push(mapped);
            } else if known!(self.store.as_int(mapped)) != 0 {
                result.push(item);
            }
        }
        Ok(self.store.types.element(ty).map(|element| self.store.list(&result, element)))
    }

    fn choice(&mut self, op: Op, operands: &[ValueId], ty: TypeId) -> Folded {
        match op {
            Op::If => Ok(self
                .store
                .as_int(operands[0])
                .map(|condition| operands[if condition != 0 { 1 } else { 2 }])),
            Op::Initialized if !self.store.is_concrete(operands[0]) => Ok(None),
            Op::Initialized => Ok(Some(self.store.int((operands[0] != ValueId::UNSET).into()))),
            _ => {
                for arm in operands.chunks(2) {
                    if known!(self.store.as_int(arm[0])) != 0 {
                        return Ok(self.store.cast(arm[1], ty));
                    }
                }
                self.fail("no condition of this !cond is true")
            }
        }
    }

    /// Whether `name` is that of the record being built, which is not among the defs yet.
    fn names_itself(&mut self, name: ValueId, context: Context) -> Option<RecordId> {
        context.record.filter(|&record| self.settled_name(self.store[record].name) == name)
    }

    fn def_named(&self, name: ValueId) -> Option<RecordId> {
        let plain = if self.store.is_code(name) {
            self.store.find_string(self.store.text(name), false)?
        } else {
            name
        };
        self.store.defs.get(&plain).copied()
    }

    fn cast(&mut self, value: ValueId, to: TypeId, context: Context) -> Folded {
        if to == TypeId::STRING {
            if let Some(def) = self.store.as_def(value) {
                return Ok(Some(self.settled_name(self.store[def].name)));
            }
            if let Some(number) = self.store.as_int(value) {
                return Ok(Some(self.store.string(&number.to_string())));
            }
        } else if self.store.types.classes(to).is_some() && self.store.as_str(value).is_some() {
            let def = match self.def_named(value) {
                Some(def) => def,
                None if !context.is_final => return Ok(None),
                None => match self.names_itself(value, context) {
                    Some(def) => def,
                    None => return self.fail(format!("there is no def named '{}'", self.store.text(value))),
                },
            };
            let def = self.store.def(def);
            return self.expect_type(def, to).map(Some);
        }
        Ok(self.store.convert(value, to))
    }

    pub(super) fn expect_type(&self, value: ValueId, ty: TypeId) -> Result<ValueId> {
        let store = &self.store;
        if store.is_subtype(store.type_of(value), ty) {
            return Ok(value);
        }
        let found = store.show(store.type_of(value));
        self.fail(format!("'{}' has type '{found}', not '{}'", store.show(value), store.show(ty)))
    }

    fn query(&mut self, op: Op, operand: ValueId, ty: TypeId, context: Context) -> Folded {
        let answer = match op {
            Op::Isa => {
                let (store, actual) = (&self.store, self.store.type_of(operand));
                let is_ruled_out = store.types.classes(ty).is_none()
                    || store.as_def(operand).is_some()
                    || (store.is_concrete(operand) && !store.convertible(ty, actual));
                if actual == TypeId::NONE || !(store.convertible(actual, ty) || is_ruled_out) {
                    return Ok(None);
                }
                store.convertible(actual, ty)
            }
            Op::Exists => {
                known!(self.store.as_str(operand));
                let def = self.def_named(operand);
                if def.is_none() && !context.is_final {
                    return Ok(None);
                }
                def.or_else(|| self.names_itself(operand, context)).is_some_and(|def| {
                    let actual = self.store.type_of_record(def);
                    self.store.is_subtype(actual, ty)
                })
            }
            _ => {
                known!(self.store.as_str(operand));
                if context.record.is_some() && !context.is_final {
                    return Ok(None);
                }
                let (pattern, element) = (self.pattern(operand)?, known!(self.store.types.element(ty)));
                let (store, classes) = (&self.store, known!(self.store.types.classes(element)));
                let (seen, members) = self.members.entry(element).or_default();
                let fresh = &self.published[std::mem::replace(seen, self.published.len())..];
                members.extend(
                    fresh.iter().filter(|&&def| classes.iter().all(|&class| store.derives(def, class))),
                );
                let mut defs = members.clone();
                defs.retain(|&def| pattern.is_match(store.text(store[def].name)));
                store.sort_defs(&mut defs);
                let defs: Values = defs.into_iter().map(|def| self.store.def(def)).collect();
                return Ok(Some(self.store.list(&defs, element)));
            }
        };
        Ok(Some(self.store.int(answer.into())))
    }

    /// `record.name`
    pub fn field_of(
        &mut self,
        record: ValueId,
        name: ValueId,
        ty: TypeId,
        context: Context,
    ) -> Result<ValueId> {
        if let Some(def) = self.store.as_def(record) {
            if context.record == Some(def) {
                return self.fail(format!(
                    "'{}' cannot read its own field through its name",
                    self.store.show(record)
                ));
            }
            let value = self.position(def, name).map(|index| self.store[def].fields[index].value);
            if let Some(value) = value.filter(|&value| self.store.is_concrete(value)) {
                return Ok(value);
            }
        }
        Ok(self.store.intern(Node::FieldOf(record, name, ty)))
    }
}
