//! Values: literals, names, lists, dags, and the suffixes `{…}`, `[…]`, `.field` and `#`.

use source::Span;

use super::{Parser, fail};
use crate::Result;
use crate::eval::{Context, MAX_LENGTH, brief};
use crate::lexer::{Keyword, Token};
use crate::record::RecordKind;
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Node, Op, ValueId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Value,
    /// In a record's name or after `#`: a name that is not a local variable stands for its spelling.
    Name,
}

impl Parser<'_> {
    pub(super) fn fold(&mut self, span: Span, op: Op, operands: &[ValueId], ty: TypeId) -> Result<ValueId> {
        let context = Context::of(self.record());
        self.eval_at(span).apply(op, operands, ty, context)
    }

    pub(super) fn type_of(&self, value: ValueId) -> TypeId {
        self.eval.store.type_of(value)
    }

    pub(super) fn element_type(&self, list: ValueId) -> Option<TypeId> {
        self.eval.store.types.element(self.type_of(list))
    }

    pub(super) fn wrong_type<T>(&self, span: Span, value: ValueId, wanted: &str) -> Result<T> {
        let store = &self.eval.store;
        fail(
            span,
            format!(
                "expected {wanted}, but '{}' has type '{}'",
                brief(store.show(value)),
                store.show(store.type_of(value))
            ),
        )
    }

    /// `hint` is the type that the value will be given, which is how `[]` gets one.
    pub(super) fn value(&mut self, hint: Option<TypeId>) -> Result<ValueId> {
        self.value_in(Mode::Value, hint)
    }

    /// value := simple ("{" ranges "}" | "[" slices "]" | "." name | "#" value?)*
    pub(super) fn value_in(&mut self, mode: Mode, hint: Option<TypeId>) -> Result<ValueId> {
        let start = self.span();
        self.eval_at(start).enter()?;
        let mut value = self.simple_value(mode, hint)?;
        loop {
            let span = self.span();
            value = if mode == Mode::Value && self.eat(b'{') {
                self.select_bits(value, span)?
            } else if self.eat(b'[') {
                self.slice(value, span)?
            } else if self.eat(b'.') {
                self.field(value)?
            } else if self.eat(b'#') {
                self.paste(value, span, hint)?
            } else {
                break;
            };
            self.eval.bounded(value)?;
        }
        self.eval.leave();
        Ok(value)
    }

    fn simple_value(&mut self, mode: Mode, hint: Option<TypeId>) -> Result<ValueId> {
        let span = self.span();
        if matches!(self.peek(), Token::Name(_)) && self.peek_second() == Token::Punct(b'<') {
            let class = self.class()?;
            let arguments = self.arguments(class)?;
            return self.eval_at(span).class_value(class, &arguments);
        }
        match self.bump() {
            Token::Int(number) => Ok(self.eval.store.int(number)),
            Token::Keyword(Keyword::True) => Ok(self.eval.store.int(1)),
            Token::Keyword(Keyword::False) => Ok(self.eval.store.int(0)),
            Token::Literal(value) => Ok(value),
            Token::String(mut text) => {
                while let Token::String(more) = self.peek() {
                    self.bump();
                    text = self.fold(span, Op::StrConcat, &[text, more], TypeId::STRING)?;
                }
                Ok(text)
            }
            Token::Name(name) => self.named_value(name, span, mode),
            Token::Bang(op) => self.operator(op, span, hint),
            Token::Punct(b'?') => Ok(ValueId::UNSET),
            Token::Punct(b'{') => self.bits_literal(span),
            Token::Punct(b'[') => self.list_literal(span, hint),
            Token::Punct(b'(') => self.dag_literal(),
            _ => fail(span, "expected a value"),
        }
    }

    fn named_value(&mut self, name: ValueId, span: Span, mode: Mode) -> Result<ValueId> {
        if let Some(value) =
            self.local(name).or_else(|| if mode == Mode::Name { Some(name) } else { self.global(name) })
        {
            return Ok(value);
        }
        // A def may mention itself, which resolves when it is finished.
        let (record, store) = (self.record(), &mut self.eval.store);
        match record.filter(|&record| store[record].name == name && store[record].kind == RecordKind::Def) {
            Some(record) if self.multiclass.is_none() => {
                let ty = store.type_of_record(record);
                Ok(store.pending(Op::Cast, &[name], ty))
            }
            _ => fail(span, format!("'{}' is not defined", self.text(name))),
        }
    }

    /// (value ("," value)* ","?)? close
    fn values_to(&mut self, close: u8, hint: Option<TypeId>) -> Result<Values> {
        let mut values = Values::new();
        while !self.at(close) {
            values.push(self.value(hint)?);
            if !self.eat(b',') {
                break;
            }
        }
        self.expect(close).map(|()| values)
    }

    fn bits_literal(&mut self, span: Span) -> Result<ValueId> {
        let mut bits = Values::new();
        for value in self.values_to(b'}', None)?.into_iter().rev() {
            let store = &mut self.eval.store;
            // An expression of one bit is cast, not indexed, which shows in a printed class.
            let is_indexed =
                |&width: &usize| width != 1 || matches!(store.node(value), Node::Bits(_) | Node::Var(..));
            if let Some(width) = store.types.width(store.type_of(value)).filter(is_indexed) {
                bits.extend((0..width as u32).map(|index| store.bit_of(value, index)));
            } else if let Some(bit) = store.cast(value, TypeId::BIT) {
                bits.push(bit);
            } else {
                return self.wrong_type(span, value, "a bit");
            }
            self.eval_at(span).check_length(bits.len())?;
        }
        Ok(self.eval.store.bits(&bits))
    }

    /// "[" values "]" ("<" type ">")?
    fn list_literal(&mut self, span: Span, hint: Option<TypeId>) -> Result<ValueId> {
        let hint = hint.and_then(|hint| self.eval.store.types.element(hint));
        let values = self.values_to(b']', hint)?;
        let stated = if self.at(b'<') { Some(self.type_argument()?) } else { None };
        let found = self.common_type(span, &values)?;
        let store = &mut self.eval.store;
        for (from, to) in [(found, stated), (stated.or(found), hint)] {
            if let Some((from, to)) = from.zip(to).filter(|&(from, to)| !store.convertible(from, to)) {
                return fail(
                    span,
                    format!("expected items of type '{}', not '{}'", store.show(to), store.show(from)),
                );
            }
        }
        match stated.or(found).or(hint) {
            Some(element) => Ok(store.list(&values, element)),
            None => fail(span, "the type of this list is not known; state it, as in []<int>"),
        }
    }

    /// The type that all of `values` convert to; `None` if all are `?`.
    pub(super) fn common_type(&mut self, span: Span, values: &[ValueId]) -> Result<Option<TypeId>> {
        let (store, mut common) = (&mut self.eval.store, None);
        for &value in values.iter().filter(|&&value| value != ValueId::UNSET) {
            let (so_far, ty) = (common.unwrap_or(store.type_of(value)), store.type_of(value));
            common = store.common_type(so_far, ty);
            if common.is_none() {
                return fail(
                    span,
                    format!("the types '{}' and '{}' do not agree", store.show(so_far), store.show(ty)),
                );
            }
        }
        Ok(common)
    }

    /// "(" argument (argument ("," argument)*)? ")", where argument := value (":" $name)? | $name
    fn dag_literal(&mut self) -> Result<ValueId> {
        if !matches!(self.peek(), Token::Name(_) | Token::Bang(_) | Token::Punct(b'?')) {
            return self.expected("the operator of a dag");
        }
        let mut pairs = Values::from_slice(&self.dag_argument()?);
        if !self.at(b')') {
            pairs.extend(self.dag_argument()?);
            while self.eat(b',') {
                pairs.extend(self.dag_argument()?);
            }
        }
        self.expect(b')')?;
        Ok(self.eval.store.dag(&pairs))
    }

    fn dag_argument(&mut self) -> Result<[ValueId; 2]> {
        let mut value = ValueId::UNSET;
        if !matches!(self.peek(), Token::DagName(_)) {
            value = self.value(None)?;
            if !self.eat(b':') {
                return Ok([value, ValueId::UNSET]);
            }
        }
        let Token::DagName(name) = self.peek() else { return self.expected("a name that starts with '$'") };
        self.bump();
        Ok([value, name])
    }

    /// The end of a range: "..." value, or the older "-" value, which a negative number hides.
    fn range_end(&mut self) -> Result<Option<ValueId>> {
        if self.eat_token(Token::Ellipsis) || self.eat(b'-') {
            return self.value(None).map(Some);
        }
        let Token::Int(negated) = self.peek() else { return Ok(None) };
        self.bump();
        Ok(Some(self.eval.store.int(negated.wrapping_neg())))
    }

    pub(super) fn range_from(&mut self, first: ValueId, span: Span, out: &mut Vec<i64>) -> Result<()> {
        let last = self.range_end()?.unwrap_or(first);
        let (Node::Int(first @ 0..), Node::Int(last @ 0..)) =
            (self.eval.store.node(first), self.eval.store.node(last))
        else {
            return fail(span, "expected a range of known numbers that are not negative");
        };
        self.eval_at(span).check_length(first.abs_diff(last) + out.len() as u64)?;
        if first <= last {
            out.extend(first..=last)
        } else {
            out.extend((last..=first).rev())
        }
        Ok(())
    }

    /// range ("," range)* close
    pub(super) fn ranges(&mut self, close: u8) -> Result<Vec<i64>> {
        let mut numbers = Vec::new();
        loop {
            let (span, first) = (self.span(), self.value(None)?);
            self.range_from(first, span, &mut numbers)?;
            if !self.eat(b',') {
                return self.expect(close).map(|()| numbers);
            }
        }
    }

    /// Bit positions, which are written most significant first, with the least significant first.
    pub(super) fn bit_positions(&mut self, close: u8) -> Result<Vec<u32>> {
        Ok(self
            .ranges(close)?
            .into_iter()
            .rev()
            .map(|position| position.min(MAX_LENGTH as i64) as u32)
            .collect())
    }

    fn select_bits(&mut self, value: ValueId, span: Span) -> Result<ValueId> {
        let positions = self.bit_positions(b'}')?;
        let store = &mut self.eval.store;
        let width = match store.types.width(store.type_of(value)) {
            Some(width) => width,
            None if store.type_of(value) == TypeId::INT => 64,
            None => return self.wrong_type(span, value, "bits or an int"),
        };
        if let Some(position) = positions.iter().find(|&&position| position as usize >= width) {
            return fail(span, format!("'{}' has no bit {position}", store.show(value)));
        }
        let bits: Values = positions.iter().map(|&position| store.bit_of(value, position)).collect();
        Ok(store.bits(&bits))
    }

    /// "[" value "]" for one item, or "[" (value | range) ("," …)* ","? "]" for a list of them.
    fn slice(&mut self, list: ValueId, span: Span) -> Result<ValueId> {
        let Some(element) = self.element_type(list) else { return self.wrong_type(span, list, "a list") };
        let (mut parts, mut singles) = (Values::new(), Values::new());
        loop {
            let (item_span, mut item) = (self.span(), self.value(None)?);
            if let Some(last) = self.range_end()? {
                item = self.fold(item_span, Op::ClosedRange, &[item, last], TypeId::INT_LIST)?;
            }
            match self.type_of(item) {
                TypeId::INT if parts.is_empty() && singles.is_empty() && self.eat(b']') => {
                    return self.fold(span, Op::Element, &[list, item], element);
                }
                TypeId::INT => singles.push(item),
                TypeId::INT_LIST => {
                    parts.extend((!singles.is_empty()).then(|| self.eval.store.list(&singles, TypeId::INT)));
                    singles.clear();
                    parts.push(item);
                }
                _ => return self.wrong_type(item_span, item, "an int or a list of ints"),
            }
            if !self.eat(b',') || self.at(b']') {
                break;
            }
        }
        self.expect(b']')?;
        parts.extend((!singles.is_empty()).then(|| self.eval.store.list(&singles, TypeId::INT)));
        let join = |all, &part| self.fold(span, Op::ListConcat, &[all, part], TypeId::INT_LIST);
        let indices = parts[1..].iter().try_fold(parts[0], join)?;
        self.fold(span, Op::Slice, &[list, indices], self.type_of(list))
    }

    fn field(&mut self, record: ValueId) -> Result<ValueId> {
        let (span, name) = (self.span(), self.name()?);
        let store = &self.eval.store;
        let classes = store.types.classes(store.type_of(record)).unwrap_or_default();
        let mut owners = store.as_def(record).into_iter().chain(classes.iter().copied());
        let Some(&field) = owners.find_map(|owner| store[owner].field(name)) else {
            return fail(span, format!("'{}' has no field '{}'", store.show(record), store.text(name)));
        };
        let context = Context::of(self.record());
        self.eval_at(span).field_of(record, name, field.ty, context)
    }

    /// `left # right` joins lists or strings. Nothing on the right stands for an empty one.
    fn paste(&mut self, left: ValueId, span: Span, hint: Option<TypeId>) -> Result<ValueId> {
        if self.element_type(left).is_some() {
            if self.at_record_body() {
                return Ok(left);
            }
            let right = self.value(hint)?;
            if self.element_type(right).is_none() {
                return self.wrong_type(span, right, "a list after '#'");
            }
            return self.fold(span, Op::ListConcat, &[left, right], self.type_of(left));
        }
        let left = self.pasted_text(left, span)?;
        let right =
            if self.at_record_body() { self.eval.store.string("") } else { self.value_in(Mode::Name, None)? };
        let right = self.pasted_text(right, span)?;
        self.fold(span, Op::StrConcat, &[left, right], TypeId::STRING)
    }

    fn pasted_text(&mut self, value: ValueId, span: Span) -> Result<ValueId> {
        match self.type_of(value) {
            TypeId::STRING => Ok(value),
            TypeId::NONE => fail(span, "'?' cannot be pasted"),
            _ => self.fold(span, Op::Cast, &[value], TypeId::STRING),
        }
    }
}
