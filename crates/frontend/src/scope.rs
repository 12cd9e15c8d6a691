//! What each name means here.
//!
//! A symbol indexes straight to its innermost binding. The bindings of all open scopes lie in one stack,
//! and each links to the one that it hides.

use ast::{EnumId, FunctionId, LabelId, Type, VariableId};
use source::{Span, Symbol};

use crate::keyword::Keyword;
use crate::parser::Parser;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entity {
    Variable(VariableId),
    Function(FunctionId),
    Typedef(Type),
    /// With its index in the enumeration.
    Enumerator(EnumId, u32),
    Tag(Type),
    /// Declared by `__label__`.
    Label(LabelId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    Ordinary,
    Tag,
    Label,
}

impl Entity {
    fn namespace(self) -> Namespace {
        match self {
            Entity::Tag(_) => Namespace::Tag,
            Entity::Label(_) => Namespace::Label,
            _ => Namespace::Ordinary,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub(crate) name: Symbol,
    pub(crate) entity: Entity,
    pub(crate) span: Span,
    /// One more than the index of the binding that this one hides; 0 for none.
    hidden: u32,
}

#[derive(Clone, Copy, Default)]
struct Name {
    /// For each namespace, one more than the index of the innermost binding; 0 for none.
    innermost: [u32; 3],
    keyword: Option<Keyword>,
    /// Some entity of this name is deprecated or unavailable.
    is_discouraged: bool,
}

#[derive(Default)]
pub(crate) struct Scopes {
    names: Vec<Name>,
    bindings: Vec<Binding>,
    /// Where the bindings of each scope inside the file's start.
    starts: Vec<usize>,
    /// The function or variable with linkage that each name denotes, in scope or not.
    pub(crate) linked: hashbrown::HashMap<Symbol, Entity>,
}

impl Scopes {
    fn entry(&mut self, name: Symbol) -> &mut Name {
        if self.names.len() <= name.index() {
            self.names.resize(name.index() + 1, Name::default());
        }
        &mut self.names[name.index()]
    }

    pub(crate) fn set_keyword(&mut self, name: Symbol, keyword: Keyword) {
        self.entry(name).keyword = Some(keyword);
    }

    #[inline]
    pub(crate) fn keyword(&self, name: Symbol) -> Option<Keyword> {
        self.names.get(name.index())?.keyword
    }

    pub(crate) fn mark_discouraged(&mut self, name: Symbol) {
        self.entry(name).is_discouraged = true;
    }

    #[inline]
    pub(crate) fn may_be_discouraged(&self, name: Symbol) -> bool {
        self.names.get(name.index()).is_some_and(|name| name.is_discouraged)
    }

    pub(crate) fn is_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    fn index(&self, name: Symbol, namespace: Namespace) -> Option<usize> {
        (self.names.get(name.index())?.innermost[namespace as usize] as usize).checked_sub(1)
    }

    #[inline]
    pub(crate) fn binding(&self, name: Symbol, namespace: Namespace) -> Option<&Binding> {
        self.index(name, namespace).map(|index| &self.bindings[index])
    }

    /// What an ordinary identifier denotes.
    #[inline]
    pub(crate) fn lookup(&self, name: Symbol) -> Option<Entity> {
        self.binding(name, Namespace::Ordinary).map(|binding| binding.entity)
    }

    /// The name's binding, if the innermost scope made it.
    pub(crate) fn local(&self, name: Symbol, namespace: Namespace) -> Option<Binding> {
        self.index(name, namespace).filter(|&index| index >= self.start()).map(|index| self.bindings[index])
    }

    fn start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    /// The bindings of the innermost scope.
    pub(crate) fn innermost(&self) -> &[Binding] {
        &self.bindings[self.start()..]
    }

    pub(crate) fn bind(&mut self, name: Symbol, entity: Entity, span: Span) {
        let index = self.bindings.len() as u32 + 1;
        let hidden = std::mem::replace(&mut self.entry(name).innermost[entity.namespace() as usize], index);
        self.bindings.push(Binding { name, entity, span, hidden });
    }

    fn pop(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for binding in self.bindings.drain(start..).rev() {
            self.names[binding.name.index()].innermost[binding.entity.namespace() as usize] = binding.hidden;
        }
    }
}

impl Parser<'_> {
    /// Runs `parse` in a new scope.
    #[inline]
    pub(crate) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let barrier = self.function.as_ref().map(|function| function.jumps.barrier);
        self.scopes.starts.push(self.scopes.bindings.len());
        let result = parse(self);
        self.scopes.pop();
        if let (Some(function), Some(barrier)) = (&mut self.function, barrier) {
            function.jumps.barrier = barrier;
        }
        result
    }

    /// The type that the token names, if it is a typedef name.
    #[inline]
    pub(crate) fn typedef_of(&self, token: preprocess::Token) -> Option<Type> {
        match self.scopes.lookup(token.identifier()?)? {
            Entity::Typedef(ty) => Some(ty),
            _ => None,
        }
    }
}
