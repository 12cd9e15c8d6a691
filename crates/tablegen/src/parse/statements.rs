//! Statements: what may stand at the top level, in a loop or in a multiclass.

use source::Span;

use super::values::Mode;
use super::{Let, Multiclass, Parser, Scope, fail};
use crate::Result;
use crate::eval::{Context, Defset, Entry, Link, Loop, Origin, Step};
use crate::lexer::{Keyword, Token};
use crate::record::{Check, RecordData, RecordKind};
use crate::types::TypeId;
use crate::value::{Node, Op, ValueId};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let span = self.span();
        let Token::Keyword(keyword) = self.bump() else { return fail(span, "expected a statement") };
        let is_nested = self.multiclass.is_some() || !self.loops.is_empty();
        self.eval_at(span).enter()?;
        match keyword {
            Keyword::Class | Keyword::Multiclass if is_nested => {
                fail(span, "a class cannot be defined inside a multiclass, 'foreach' or 'if'")
            }
            Keyword::Defset if self.multiclass.is_some() => fail(span, "a multiclass cannot hold a defset"),
            Keyword::Class => self.class_statement(),
            Keyword::Multiclass => self.multiclass_statement(),
            Keyword::Def => self.def(span),
            Keyword::Defm => self.defm(),
            Keyword::Defset => self.defset(),
            Keyword::Deftype => self.deftype(),
            Keyword::Defvar => self.defvar(),
            Keyword::Foreach => self.foreach(),
            Keyword::If => self.if_statement(),
            Keyword::Let => self.let_statement(),
            Keyword::Assert | Keyword::Dump => {
                let check = self.check(keyword, span)?;
                self.add_entry(Entry::Check(check))
            }
            _ => fail(span, "expected a statement"),
        }?;
        self.eval.leave();
        Ok(())
    }

    fn add_entry(&mut self, entry: Entry) -> Result<()> {
        match (self.loops.last_mut(), &mut self.multiclass, entry) {
            (Some(innermost), _, entry) => innermost.body.push(entry),
            (None, Some(multiclass), Entry::Loop(body)) => {
                self.eval.consume_loop(body, Some(&mut multiclass.body))?;
            }
            (None, Some(multiclass), entry) => multiclass.body.push(entry),
            (None, None, entry) => self.eval.run_entry(entry)?,
        }
        Ok(())
    }

    /// statement* "}"
    fn statements_to_brace(&mut self) -> Result<()> {
        while !self.eat(b'}') {
            if self.peek() == Token::End {
                return self.expected("'}'");
            }
            self.statement()?;
        }
        Ok(())
    }

    /// statement | "{" statement* "}"
    fn nested(&mut self, scope: Scope) -> Result<()> {
        self.in_scope(
            scope,
            |this| if this.eat(b'{') { this.statements_to_brace() } else { this.statement() },
        )
    }

    /// "class" name parameters? parents? body
    fn class_statement(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        let store = &mut self.eval.store;
        let class = match store.classes.get(&name) {
            Some(&class) => class,
            None => store.add_record(RecordData::new(name, RecordKind::Class, span)),
        };
        let data = &store[class];
        if !(data.fields.is_empty() && data.parameters.is_empty() && data.parents.is_empty()) {
            return fail(span, format!("there is already a class named '{}'", self.text(name)));
        }
        if self.aliases.contains_key(&name) {
            return fail(span, format!("there is already a type named '{}'", self.text(name)));
        }
        store.classes.insert(name, class);
        self.record_definition(class)
    }

    /// "multiclass" name parameters? (":" reference ("," reference)*)? ("{" statement+ "}" | ";")
    fn multiclass_statement(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        if self.multiclasses.contains_key(&name) {
            return fail(span, format!("there is already a multiclass named '{}'", self.text(name)));
        }
        let record = self.eval.store.add_record(RecordData::new(name, RecordKind::Multiclass, span));
        self.in_scope(Scope { owner: Some(record), ..Scope::default() }, |this| {
            this.parameters(record)?;
            let (mut body, inherits) = (Vec::new(), this.eat(b':'));
            if inherits {
                let name = this.eval.implicit_name(record);
                let name = this.eval.store.intern(Node::Var(name, TypeId::STRING));
                this.expand_multiclass(name, false, &mut body)?;
                while this.eat(b',') {
                    this.expand_multiclass(name, false, &mut body)?;
                }
            }
            this.multiclass = Some(Multiclass { record, body });
            if inherits && this.eat(b';') {
                return Ok(());
            }
            this.expect(b'{')?;
            if this.at(b'}') { this.expected("a statement") } else { this.statements_to_brace() }
        })?;
        self.multiclasses.extend(self.multiclass.take().map(|multiclass| (name, multiclass)));
        Ok(())
    }

    /// Reads a multiclass with its arguments, and expands it into `out` with `NAME` as `prefix`.
    fn expand_multiclass(&mut self, prefix: ValueId, is_defm: bool, out: &mut Vec<Entry>) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        let Some(&Multiclass { record, .. }) = self.multiclasses.get(&name) else {
            return fail(span, format!("there is no multiclass named '{}'", self.text(name)));
        };
        // LLVM does not convert the arguments of an inherited multiclass, so `C<0>` may be two defs.
        let arguments = self.arguments_as(record, is_defm)?;
        let mut pairs = self.eval_at(span).bind_arguments(record, &arguments)?;
        pairs.push((self.eval.implicit_name(record), prefix));
        // Inside a loop, the multiclass may yet branch on the loop's variable.
        let is_final = is_defm && self.multiclass.is_none() && self.loops.is_empty();
        let step = Step::Multiclass {
            span,
            record,
            arguments: self.eval.store.items(&arguments),
            is_a_place: is_defm,
        };
        self.eval.origin = self.eval.store.link(Link::Step(step, Origin::default()));
        self.eval.expand(&self.multiclasses[&name].body, &mut pairs, is_final, Some(out))?;
        self.eval.origin = Origin::default();
        Ok(())
    }

    /// The name of a `def` or `defm`, if it has one.
    fn object_name(&mut self) -> Result<Option<ValueId>> {
        if self.at_record_body() {
            return Ok(None);
        }
        let span = self.span();
        let name = self.value_in(Mode::Name, Some(TypeId::STRING))?;
        if self.eval.store.type_of(name) != TypeId::STRING {
            return fail(span, "the name of a record must be a string");
        }
        self.with_prefix(name).map(Some)
    }

    /// Inside a multiclass, a name that does not mention `NAME` starts with it.
    fn with_prefix(&mut self, name: ValueId) -> Result<ValueId> {
        let Some(multiclass) = &self.multiclass else { return Ok(name) };
        let prefix = self.eval.implicit_name(multiclass.record);
        if self.eval.mentions(name, Some(prefix))? {
            return Ok(name);
        }
        let prefix = self.eval.store.intern(Node::Var(prefix, TypeId::STRING));
        Ok(self.eval.store.pending(Op::StrConcat, &[prefix, name], TypeId::STRING))
    }

    /// "def" value? parents? body
    fn def(&mut self, keyword: Span) -> Result<()> {
        let span = self.span();
        let data = match self.object_name()? {
            Some(name) => RecordData::new(name, RecordKind::Def, span),
            None => RecordData::new(self.eval.anonymous_name(), RecordKind::AnonymousDef, keyword),
        };
        let record = self.eval.store.add_record(data);
        self.record_definition(record)?;
        self.add_entry(Entry::Record(record))
    }

    /// "defm" value? ":" multiclass ("," multiclass)* ("," class)* ";"
    fn defm(&mut self) -> Result<()> {
        let name = match self.object_name()? {
            Some(name) => name,
            None => {
                let name = self.eval.anonymous_name();
                self.with_prefix(name)?
            }
        };
        self.expect(b':')?;
        let (mut entries, mut reached_classes) = (Vec::new(), false);
        self.expand_multiclass(name, true, &mut entries)?;
        while self.eat(b',') {
            reached_classes |=
                matches!(self.peek(), Token::Name(name) if self.eval.store.classes.contains_key(&name));
            if !reached_classes {
                self.expand_multiclass(name, true, &mut entries)?;
                continue;
            }
            let (span, class) = (self.span(), self.class()?);
            let arguments = self.arguments(class)?;
            for entry in &entries {
                entry.for_each_record(&mut |record| self.eval_at(span).inherit(record, class, &arguments))?;
            }
        }
        for entry in entries {
            entry.for_each_record(&mut |record| self.apply_lets(record))?;
            self.add_entry(entry)?;
        }
        self.expect(b';')
    }

    fn check_new_global(&mut self, name: ValueId, span: Span) -> Result<()> {
        match self.global(name) {
            Some(_) => {
                fail(span, format!("there is already a def or global variable named '{}'", self.text(name)))
            }
            None => Ok(()),
        }
    }

    /// "defset" type name "=" "{" statement* "}"
    fn defset(&mut self) -> Result<()> {
        let (type_span, ty) = (self.span(), self.ty()?);
        let Some(element) = self.eval.store.types.element(ty) else {
            return fail(type_span, "a defset must have a list type");
        };
        let (span, name) = (self.span(), self.name()?);
        self.check_new_global(name, span)?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        self.eval.defsets.push(Defset { element, defs: Vec::new() });
        self.statements_to_brace()?;
        let defs = self.eval.defsets.pop().map(|set| set.defs).unwrap_or_default();
        self.globals.insert(name, self.eval.store.list(&defs, element));
        Ok(())
    }

    /// "deftype" name "=" type ";"
    fn deftype(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        if self.aliases.contains_key(&name) || self.eval.store.classes.contains_key(&name) {
            return fail(span, format!("there is already a type named '{}'", self.text(name)));
        }
        self.expect(b'=')?;
        let (type_span, ty) = (self.span(), self.ty()?);
        if self.eval.store.types.classes(ty).is_some() {
            return fail(type_span, "a class cannot be given another name");
        }
        self.aliases.insert(name, ty);
        self.expect(b';')
    }

    /// "defvar" name "=" value ";"
    pub(super) fn defvar(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        let is_field = self.record().is_some_and(|record| self.eval.store[record].field(name).is_some());
        match self.scopes.last() {
            Some(scope) if is_field || scope.variables.contains_key(&name) => {
                return fail(span, format!("'{}' is already defined here", self.text(name)));
            }
            Some(_) => {}
            None => self.check_new_global(name, span)?,
        }
        self.expect(b'=')?;
        let value = self.value(None)?;
        self.scopes.last_mut().map_or(&mut self.globals, |scope| &mut scope.variables).insert(name, value);
        self.expect(b';')
    }

    /// "foreach" name "=" ("{" ranges "}" | range | value) "in" nested
    fn foreach(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.name()?);
        self.expect(b'=')?;
        let list = if self.eat(b'{') {
            let numbers = self.ranges(b'}')?;
            self.eval.store.int_list(numbers)
        } else {
            let (span, first) = (self.span(), self.value(None)?);
            if self.element_type(first).is_some() {
                first
            } else {
                let mut numbers = Vec::new();
                self.range_from(first, span, &mut numbers)?;
                self.eval.store.int_list(numbers)
            }
        };
        self.expect_keyword(Keyword::In, "'in'")?;
        let scope = self.scope_of(&[(name, self.element_type(list).unwrap_or(TypeId::INT))]);
        self.loop_body(
            Loop { span, variable: Some(name), list, body: Vec::new(), origin: Origin::default() },
            scope,
        )
    }

    fn loop_body(&mut self, head: Loop, scope: Scope) -> Result<()> {
        self.loops.push(head);
        self.nested(scope)?;
        self.loops.pop().map_or(Ok(()), |finished| self.add_entry(Entry::Loop(finished)))
    }

    /// "if" value "then" nested ("else" nested)?
    fn if_statement(&mut self) -> Result<()> {
        let (span, condition) = (self.span(), self.value(None)?);
        self.expect_keyword(Keyword::Then, "'then'")?;
        let store = &mut self.eval.store;
        let (once, never) = (store.list(&[ValueId::TRUE], TypeId::BIT), store.list(&[], TypeId::BIT));
        let ty = store.type_of(once);
        let arm = |this: &mut Self, operands: [ValueId; 3]| {
            let list = this.eval_at(span).apply(Op::If, &operands, ty, Context::default())?;
            this.loop_body(
                Loop { span, variable: None, list, body: Vec::new(), origin: Origin::default() },
                Scope::default(),
            )
        };
        arm(self, [condition, once, never])?;
        if self.eat_token(Token::Keyword(Keyword::Else)) {
            arm(self, [condition, never, once])
        } else {
            Ok(())
        }
    }

    /// "let" name ("<" ranges ">")? "=" value ("," …)* "in" nested
    fn let_statement(&mut self) -> Result<()> {
        let outer = self.lets.len();
        loop {
            let (span, name) = (self.span(), self.name()?);
            let bits = if self.eat(b'<') { self.bit_positions(b'>')? } else { Vec::new() };
            self.expect(b'=')?;
            let value = self.value(None)?;
            self.lets.push(Let { name, bits, value, span });
            if !self.eat(b',') {
                break;
            }
        }
        self.expect_keyword(Keyword::In, "'in'")?;
        if self.at(b'{') { self.nested(Scope::default()) } else { self.statement() }?;
        self.lets.truncate(outer);
        Ok(())
    }

    /// "assert" value "," value ";" | "dump" value ";"
    pub(super) fn check(&mut self, keyword: Keyword, keyword_span: Span) -> Result<Check> {
        let (span, first) = (self.span(), self.value(None)?);
        let origin = Origin::default();
        let check = if keyword == Keyword::Assert {
            self.expect(b',')?;
            Check { span, condition: Some(first), message: self.value(None)?, origin }
        } else if self.eval.store.as_def(first).is_some() {
            let message = self.fold(span, Op::Repr, &[first], TypeId::STRING)?;
            Check { span: keyword_span, condition: None, message, origin }
        } else {
            Check { span: keyword_span, condition: None, message: first, origin }
        };
        self.expect(b';')?;
        Ok(check)
    }
}
