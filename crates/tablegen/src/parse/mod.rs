//! The parser, which evaluates as it reads: there is no syntax tree, only values and records.

mod bodies;
mod operators;
mod statements;
mod values;

use hashbrown::HashMap;
use source::Span;

use crate::eval::{Entry, Evaluator, Loop};
use crate::lexer::{Keyword, Token, Tokens};
use crate::record::{RecordId, RecordKind};
use crate::types::TypeId;
use crate::value::{Node, ValueId};
use crate::{Message, Result};

#[derive(Default)]
struct Scope {
    /// `defvar`s, loop variables and the variables of `!foreach`, `!filter` and `!foldl`.
    variables: HashMap<ValueId, ValueId>,
    /// The def, class or multiclass whose fields and template arguments are in scope.
    owner: Option<RecordId>,
}

/// One binding of an enclosing `let … in`.
struct Let {
    name: ValueId,
    bits: Vec<u32>,
    value: ValueId,
    span: Span,
}

struct Multiclass {
    /// Holds the name and the template arguments.
    record: RecordId,
    body: Vec<Entry>,
}

pub(crate) struct Parser<'a> {
    eval: &'a mut Evaluator,
    tokens: Tokens,
    next: usize,
    scopes: Vec<Scope>,
    /// Top-level `defvar`s and `defset`s.
    globals: HashMap<ValueId, ValueId>,
    aliases: HashMap<ValueId, TypeId>,
    multiclasses: HashMap<ValueId, Multiclass>,
    /// The multiclass being read.
    multiclass: Option<Multiclass>,
    loops: Vec<Loop>,
    lets: Vec<Let>,
}

pub(crate) fn parse(eval: &mut Evaluator, tokens: Tokens) -> Result<()> {
    let (scopes, globals, aliases, multiclasses, multiclass, loops, lets) = Default::default();
    let mut parser =
        Parser { eval, tokens, next: 0, scopes, globals, aliases, multiclasses, multiclass, loops, lets };
    while parser.peek() != Token::End {
        parser.statement()?;
    }
    Ok(())
}

impl Parser<'_> {
    fn peek(&self) -> Token {
        self.tokens[self.next].0
    }

    fn peek_second(&self) -> Token {
        self.tokens.get(self.next + 1).map_or(Token::End, |token| token.0)
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        self.next += usize::from(token != Token::End);
        token
    }

    fn eat_token(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn at(&self, punct: u8) -> bool {
        self.peek() == Token::Punct(punct)
    }

    fn eat(&mut self, punct: u8) -> bool {
        self.eat_token(Token::Punct(punct))
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        fail(self.span(), format!("expected {what}"))
    }

    fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { self.expected(&format!("'{}'", punct as char)) }
    }

    fn expect_keyword(&mut self, keyword: Keyword, spelling: &str) -> Result<()> {
        if self.eat_token(Token::Keyword(keyword)) { Ok(()) } else { self.expected(spelling) }
    }

    fn name(&mut self) -> Result<ValueId> {
        let Token::Name(name) = self.peek() else { return self.expected("a name") };
        self.bump();
        Ok(name)
    }

    /// The evaluator, set to report errors at `span`.
    fn eval_at(&mut self, span: Span) -> &mut Evaluator {
        self.eval.at = span;
        self.eval
    }

    fn text(&self, name: ValueId) -> &str {
        self.eval.store.text(name)
    }

    fn in_scope<T>(&mut self, scope: Scope, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        let result = body(self);
        self.scopes.pop();
        result
    }

    /// A scope in which each name is a variable of its type.
    fn scope_of(&mut self, variables: &[(ValueId, TypeId)]) -> Scope {
        let variables =
            variables.iter().map(|&(name, ty)| (name, self.eval.store.intern(Node::Var(name, ty))));
        Scope { variables: variables.collect(), owner: None }
    }

    /// The def or class being read.
    fn record(&self) -> Option<RecordId> {
        let owner = self.scopes.iter().rev().find_map(|scope| scope.owner);
        owner.filter(|&owner| self.eval.store[owner].kind != RecordKind::Multiclass)
    }

    fn local(&mut self, name: ValueId) -> Option<ValueId> {
        let store = &mut self.eval.store;
        for scope in self.scopes.iter().rev() {
            if let Some(&value) = scope.variables.get(&name) {
                return Some(value);
            }
            let Some(owner) = scope.owner else { continue };
            if let Some(field) = store[owner].field(name) {
                return Some(store.intern(Node::Var(name, field.ty)));
            }
            if matches!(store[owner].kind, RecordKind::Class | RecordKind::Multiclass) {
                let is_named = |qualified| {
                    store
                        .text(qualified)
                        .strip_suffix(store.text(name))
                        .is_some_and(|owner| owner.ends_with(':'))
                };
                if let Some(parameter) =
                    store[owner].parameters.iter().find(|parameter| is_named(parameter.name))
                {
                    return Some(store.intern(Node::Var(parameter.name, parameter.ty)));
                }
                if name == ValueId::NAME {
                    let qualified = store.qualified(owner, name);
                    return Some(store.intern(Node::Var(qualified, TypeId::STRING)));
                }
            }
        }
        None
    }

    fn global(&mut self, name: ValueId) -> Option<ValueId> {
        match self.eval.store.defs.get(&name) {
            Some(&def) => Some(self.eval.store.def(def)),
            None => self.globals.get(&name).copied(),
        }
    }

    fn class(&mut self) -> Result<RecordId> {
        let (span, name) = (self.span(), self.name()?);
        match self.eval.store.classes.get(&name) {
            Some(&class) => Ok(class),
            None => fail(span, format!("there is no class named '{}'", self.text(name))),
        }
    }

    /// type := "bit" | "int" | "string" | "code" | "dag" | "bits" "<" int ">" | "list" "<" type ">" | name
    fn ty(&mut self) -> Result<TypeId> {
        let span = self.span();
        self.eval_at(span).check_size()?;
        if let Token::Name(name) = self.peek() {
            if let Some(&ty) = self.aliases.get(&name) {
                self.bump();
                return Ok(ty);
            }
            let class = self.class()?;
            return Ok(self.eval.store.record_type(&[class]));
        }
        Ok(match self.bump() {
            Token::Keyword(Keyword::Bit) => TypeId::BIT,
            Token::Keyword(Keyword::Int) => TypeId::INT,
            Token::Keyword(Keyword::String | Keyword::Code) => TypeId::STRING,
            Token::Keyword(Keyword::Dag) => TypeId::DAG,
            Token::Keyword(Keyword::Bits) => {
                self.expect(b'<')?;
                let Token::Int(width) = self.peek() else { return self.expected("a number of bits") };
                self.bump();
                self.expect(b'>')?;
                let width = self.eval_at(span).check_length(width)?;
                self.eval.store.types.bits(width)
            }
            Token::Keyword(Keyword::List) => {
                self.eval_at(span).enter()?;
                let element = self.type_argument()?;
                self.eval.leave();
                self.eval.store.types.list(element)
            }
            _ => return fail(span, "expected a type"),
        })
    }

    /// "<" type ">"
    fn type_argument(&mut self) -> Result<TypeId> {
        self.expect(b'<')?;
        let ty = self.ty()?;
        self.expect(b'>')?;
        Ok(ty)
    }
}

fn fail<T>(span: Span, text: impl Into<String>) -> Result<T> {
    Err(Message::boxed(span, text))
}
