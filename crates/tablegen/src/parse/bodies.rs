//! The parts of a class or def: template arguments, superclasses and the body.

use super::{Parser, Scope, fail};
use crate::Result;
use crate::lexer::{Keyword, Token};
use crate::record::{Field, RecordId, RecordKind};
use crate::store::Values;
use crate::value::ValueId;

impl Parser<'_> {
    pub(super) fn at_record_body(&self) -> bool {
        matches!(self.peek(), Token::Punct(b':' | b';' | b'{'))
    }

    /// parameters? (":" class arguments? ("," class arguments?)*)? (";" | "{" item* "}")
    pub(super) fn record_definition(&mut self, record: RecordId) -> Result<()> {
        self.in_scope(Scope { owner: Some(record), ..Scope::default() }, |this| {
            if this.eval.store[record].kind == RecordKind::Class {
                this.parameters(record)?;
            }
            let mut separator = b':';
            while this.eat(separator) {
                let (span, class) = (this.span(), this.class()?);
                let arguments = this.arguments(class)?;
                this.eval_at(span).inherit(record, class, &arguments)?;
                separator = b',';
            }
            this.apply_lets(record)?;
            if this.eat(b';') {
                return Ok(());
            }
            if !this.eat(b'{') {
                return this.expected("'{' or ';'");
            }
            while !this.eat(b'}') {
                this.body_item(record)?;
            }
            if this.at(b';') { fail(this.span(), "a body in braces takes no ';'") } else { Ok(()) }
        })
    }

    pub(super) fn apply_lets(&mut self, record: RecordId) -> Result<()> {
        for binding in &self.lets {
            self.eval.at = binding.span;
            self.eval.set_field(record, binding.name, &binding.bits, binding.value)?;
        }
        Ok(())
    }

    /// item := declaration ("=" value)? ";" | "let" name ("{" ranges "}")? "=" value ";" | defvar | check
    fn body_item(&mut self, record: RecordId) -> Result<()> {
        let span = self.span();
        match self.peek() {
            Token::Keyword(Keyword::Defvar) => {
                self.bump();
                return self.defvar();
            }
            Token::Keyword(keyword @ (Keyword::Assert | Keyword::Dump)) => {
                self.bump();
                let check = self.check(keyword, span)?;
                self.eval.store[record].checks.push(check);
                return Ok(());
            }
            Token::Keyword(Keyword::Let) => {
                self.bump();
                let (span, name) = (self.span(), self.name()?);
                let bits = if self.eat(b'{') { self.bit_positions(b'}')? } else { Vec::new() };
                self.expect(b'=')?;
                let index = self.eval_at(span).field_position(record, name)?;
                let store = &mut self.eval.store;
                let ty = if bits.is_empty() {
                    store[record].fields[index].ty
                } else {
                    store.types.bits(bits.len())
                };
                let value = self.value(Some(ty))?;
                self.eval_at(span).set_field(record, name, &bits, value)?;
            }
            _ => {
                let field = self.declaration()?;
                if self.scopes.last().is_some_and(|scope| scope.variables.contains_key(&field.name)) {
                    return fail(span, format!("'{}' is already defined here", self.text(field.name)));
                }
                self.eval_at(span).add_field(record, field)?;
                if self.eat(b'=') {
                    let (span, value) = (self.span(), self.value(Some(field.ty))?);
                    self.eval_at(span).set_field(record, field.name, &[], value)?;
                }
            }
        }
        self.expect(b';')
    }

    /// declaration := "field"? type name
    fn declaration(&mut self) -> Result<Field> {
        let may_stay_open = self.eat_token(Token::Keyword(Keyword::Field));
        let (ty, span, name) = (self.ty()?, self.span(), self.name()?);
        if name == ValueId::NAME {
            return fail(span, "'NAME' is reserved");
        }
        let field = Field { name, ty, value: ValueId::UNSET, may_stay_open };
        Ok(Field { value: self.eval.value_for(field, ValueId::UNSET)?, ..field })
    }

    /// parameters := "<" declaration ("=" value)? ("," …)* ">"
    pub(super) fn parameters(&mut self, owner: RecordId) -> Result<()> {
        let mut separator = b'<';
        while self.eat(separator) {
            let (span, mut parameter) = (self.span(), self.declaration()?);
            parameter.name = self.eval.store.qualified(owner, parameter.name);
            let parameters = &self.eval.store[owner].parameters;
            if parameters.iter().any(|other| other.name == parameter.name) {
                return fail(span, format!("'{}' is declared twice", self.text(parameter.name)));
            }
            // A parameter is not in scope in its own default, where its name may be a def's.
            if self.eat(b'=') {
                let (span, default) = (self.span(), self.value(Some(parameter.ty))?);
                parameter.value = self.eval_at(span).value_for(parameter, default)?;
            }
            self.eval.store[owner].parameters.push(parameter);
            separator = b',';
        }
        if separator == b',' { self.expect(b'>') } else { Ok(()) }
    }

    /// arguments := "<" (value ("," value)*)? ("," name "=" value)* ">"
    ///
    /// Returns pairs of a key, which is a position or a qualified name, and a value.
    pub(super) fn arguments(&mut self, owner: RecordId) -> Result<Values> {
        self.arguments_as(owner, true)
    }

    /// Unless `are_converted`, each value keeps its own type.
    pub(super) fn arguments_as(&mut self, owner: RecordId, are_converted: bool) -> Result<Values> {
        let (mut pairs, mut given, mut has_named) = (Values::new(), Values::new(), false);
        if !self.eat(b'<') || self.eat(b'>') {
            return Ok(pairs);
        }
        loop {
            let span = self.span();
            let (key, parameter) = if let (Token::Name(name), Token::Punct(b'=')) =
                (self.peek(), self.peek_second())
            {
                self.next += 2;
                has_named = true;
                let key = self.eval.store.qualified(owner, name);
                (key, self.eval.store[owner].parameters.iter().find(|parameter| parameter.name == key))
            } else if has_named {
                return fail(span, "a positional argument cannot follow a named one");
            } else {
                (self.eval.store.int(given.len() as i64), self.eval.store[owner].parameters.get(given.len()))
            };
            let Some(&parameter) = parameter else {
                let owner = self.text(self.eval.store[owner].name);
                return fail(span, format!("'{owner}' has no such template argument"));
            };
            if given.contains(&parameter.name) {
                return fail(span, format!("'{}' is given twice", self.text(parameter.name)));
            }
            given.push(parameter.name);
            let value = self.value(Some(parameter.ty))?;
            if has_named && value == ValueId::UNSET {
                return fail(span, "a named argument cannot be '?'");
            }
            let Some(value) =
                (if are_converted { self.eval.store.cast(value, parameter.ty) } else { Some(value) })
            else {
                return self.eval_at(span).mismatch(parameter, value);
            };
            pairs.extend([key, value]);
            if !self.eat(b',') {
                return self.expect(b'>').map(|()| pairs);
            }
        }
    }
}
