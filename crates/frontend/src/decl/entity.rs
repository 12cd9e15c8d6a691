//! Binds names, and merges the declarations of one function or object.

use ast::{Function, FunctionAttributes, FunctionId, Linkage, Signature, Type};
use preprocess::Version;
use source::{Diagnostic, Span, Symbol};

use super::Declaration;
use super::attribute::{Attribute, Attributes};
use crate::keyword::StorageClass;
use crate::parser::Parser;
use crate::scope::{Binding, Entity, Namespace};

/// What only the front end needs to know about a variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct VariableFacts {
    pub(crate) is_used: bool,
    /// How often it is named, other than to be set by an assignment whose value is discarded.
    pub(crate) reads: u32,
    pub(crate) is_set: bool,
    pub(crate) is_parameter: bool,
    pub(crate) is_register: bool,
    pub(crate) is_constexpr: bool,
    pub(crate) has_linkage: bool,
    /// Declared `_Thread_local`, which `threadprivate` is not.
    pub(crate) is_thread_local: bool,
}

/// What only the front end needs to know about a function.
#[derive(Clone, Copy, Default)]
pub(crate) struct FunctionFacts {
    pub(crate) is_used: bool,
    pub(crate) must_use_result: bool,
    pub(crate) format: Option<crate::lint::Format>,
    pub(crate) origin: Origin,
    /// GNU's rules for `inline` apply.
    pub(super) is_gnu_inline: bool,
    /// Some declaration at file scope lacks `inline` or has `extern`.
    pub(crate) has_external_declaration: bool,
    /// Some declaration has `inline` without `extern`.
    pub(super) has_plain_inline: bool,
    /// The definition says `extern inline`.
    pub(super) is_defined_extern_inline: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Declared,
    /// So far it has only been called.
    Implicit,
    /// So far only a builtin has referred to it, so a declaration may give it any type.
    Library,
}

impl Parser<'_> {
    /// Binds a name in the innermost scope, and notes whether its use is discouraged.
    pub(super) fn bind(&mut self, name: Symbol, entity: Entity, span: Span, attributes: &Attributes) {
        for (attribute, _) in attributes.iter() {
            if let Attribute::Discouraged { reason, is_error } = attribute {
                let reason = reason.map(|reason| format!(": {}", self.name(reason))).unwrap_or_default();
                self.discouraged.insert(entity, (reason, is_error));
                self.scopes.mark_discouraged(name);
            }
        }
        self.scopes.bind(name, entity, span);
        self.note_device_declaration(entity);
    }

    /// Reports the use of a `deprecated` or `unavailable` entity.
    #[inline]
    pub(crate) fn note_use(&mut self, entity: Entity, name: Symbol, span: Span) {
        if !self.scopes.may_be_discouraged(name) {
            return;
        }
        match self.discouraged.get(&entity) {
            Some((reason, true)) => self.error(span, format!("'{}' is unavailable{reason}", self.name(name))),
            Some((reason, false)) => {
                self.warn(
                    span,
                    "deprecated-declarations",
                    format!("'{}' is deprecated{reason}", self.name(name)),
                );
            }
            None => {}
        }
    }

    pub(super) fn redeclared(&mut self, name: Symbol, span: Span, previous: Binding) {
        self.clash(span, format!("redeclaration of '{}'", self.name(name)), previous.span);
    }

    pub(super) fn clash(&mut self, span: Span, message: String, previous: Span) {
        self.report(Diagnostic::error(span, message).label(previous, "previous declaration"));
    }

    pub(super) fn conflicting_types(&mut self, declaration: &Declaration, old: Type, previous: Span) {
        let message = format!(
            "conflicting types for '{}': it is {} here",
            self.name(declaration.name),
            self.quote(declaration.ty)
        );
        let error = Diagnostic::error(declaration.span, message);
        self.report(error.label(previous, format!("previously declared as {}", self.quote(old))));
    }

    /// The entity with linkage that the name already denotes. One of the other kind, or a name without
    /// linkage in the same scope, is reported.
    pub(super) fn linked_entity(&mut self, name: Symbol, span: Span, is_function: bool) -> Option<Entity> {
        let linked = self.scopes.linked.get(&name).copied();
        if let Some(local) =
            self.scopes.local(name, Namespace::Ordinary).filter(|local| Some(local.entity) != linked)
        {
            self.redeclared(name, span, local);
            return None;
        }
        let previous = match linked? {
            Entity::Function(id) if !is_function && self.function_facts[id].origin == Origin::Library => {
                return None;
            }
            Entity::Function(id) if !is_function => self.unit[id].span,
            Entity::Variable(id) if is_function => self.unit[id].span,
            entity => return Some(entity),
        };
        self.clash(
            span,
            format!("'{}' is redeclared as a different kind of symbol", self.name(name)),
            previous,
        );
        None
    }

    /// Applies the `asm` label and the attributes that concern the linker.
    pub(super) fn apply_linkage_attributes(&mut self, declaration: &Declaration, linkage: &mut Linkage) {
        let mut is_reference = false;
        if linkage.external {
            linkage.visibility = linkage.visibility.or(self.pragmas.visibility.last().copied());
        }
        match (linkage.symbol, declaration.symbol) {
            (Some(old), Some(new)) if old != new => {
                self.warn(
                    declaration.span,
                    "pragmas",
                    "this 'asm' label is ignored, because an earlier one differs",
                );
            }
            (old, new) => linkage.symbol = new.or(old),
        }
        for (attribute, span) in declaration.attributes.iter() {
            match attribute {
                Attribute::Alias(target) => linkage.alias = Some(target),
                Attribute::Section(section) => linkage.section = Some(section),
                Attribute::Visibility(visibility) => linkage.visibility = Some(visibility),
                Attribute::Used => linkage.used = true,
                Attribute::Weak if linkage.external => linkage.weak = true,
                Attribute::Weak => self.error(span, "only a declaration with external linkage can be weak"),
                Attribute::WeakReference(target) => {
                    (is_reference, linkage.alias) = (true, target.or(linkage.alias))
                }
                _ => {}
            }
        }
        // A weak reference is a weak declaration of its target under another name.
        if is_reference {
            (linkage.symbol, linkage.external, linkage.weak) = (linkage.alias.take(), true, true);
        }
    }

    fn add_function(&mut self, name: Symbol, span: Span, ty: Type, origin: Origin) -> FunctionId {
        let returns_twice = matches!(
            self.name(name).trim_start_matches('_'),
            "setjmp" | "sigsetjmp" | "savectx" | "vfork" | "getcontext"
        );
        let attributes = FunctionAttributes { returns_twice, ..FunctionAttributes::default() };
        let linkage = Linkage { external: true, ..Linkage::default() };
        let id = self.unit.functions.push(Function { name, span, ty, linkage, attributes, body: None });
        self.function_facts[id].origin = origin;
        self.scopes.linked.insert(name, Entity::Function(id));
        id
    }

    /// The library function that a builtin calls, whether or not the program declares it.
    pub(crate) fn library_function(&mut self, name: Symbol, ty: Type, span: Span) -> FunctionId {
        match self.scopes.linked.get(&name).copied() {
            Some(Entity::Function(id)) => id,
            other => {
                let id = self.add_function(name, span, ty, Origin::Library);
                self.scopes.linked.extend(other.map(|entity| (name, entity)));
                id
            }
        }
    }

    /// Declares a function that is called without a declaration in scope.
    pub(crate) fn implicit_function(&mut self, name: Symbol, span: Span) -> FunctionId {
        let known = self.scopes.linked.get(&name).copied();
        let is_reported =
            matches!(known, Some(Entity::Function(id)) if self.function_facts[id].origin == Origin::Implicit);
        if !is_reported && self.is_at_least(Version::C99) {
            let message = format!("implicit declaration of function '{}'", self.name(name));
            self.report(match self.is_at_least(Version::C23) {
                true => Diagnostic::error(span, message),
                false => Diagnostic::warning(span, "implicit-function-declaration", message),
            });
        }
        let id = match self.linked_entity(name, span, true) {
            Some(Entity::Function(id)) => id,
            _ => {
                let unknown = Signature {
                    result: Type::INT,
                    parameters: Vec::new(),
                    variadic: false,
                    prototype: false,
                };
                let ty = self.library_type(name).unwrap_or_else(|| self.unit.types.function(unknown));
                self.add_function(name, span, ty, Origin::Implicit)
            }
        };
        if self.function_facts[id].origin == Origin::Library {
            self.function_facts[id].origin = Origin::Implicit;
        }
        id
    }

    pub(super) fn declare_function(&mut self, declaration: &Declaration, is_definition: bool) -> FunctionId {
        let &Declaration { specifiers, name, span, ty, .. } = declaration;
        let is_file_scope = self.scopes.is_file_scope();
        let is_static = specifiers.storage == Some(StorageClass::Static) && is_file_scope;
        let has_valid_storage = is_static || matches!(specifiers.storage, None | Some(StorageClass::Extern));
        if !has_valid_storage || specifiers.is_thread_local || specifiers.is_constexpr {
            self.error(span, format!("invalid storage class for function '{}'", self.name(name)));
        }
        if specifiers.align.is_some() {
            self.error(span, "'_Alignas' cannot be applied to a function");
        }
        let previous = match self.linked_entity(name, span, true) {
            Some(Entity::Function(id)) => self.merge_function(id, declaration, is_static).then_some(id),
            _ => None,
        };
        let id = previous.unwrap_or_else(|| self.add_function(name, span, ty, Origin::Declared));
        let mut linkage = self.unit[id].linkage.clone();
        linkage.external &= !is_static;
        self.apply_linkage_attributes(declaration, &mut linkage);
        self.unit.functions[id].linkage = linkage;
        self.apply_function_attributes(id, declaration);

        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let gnu_by_default = self.options.gnu89_inline || !self.is_at_least(Version::C99);
        let facts = &mut self.function_facts[id];
        facts.origin = Origin::Declared;
        facts.is_gnu_inline |= gnu_by_default;
        facts.has_external_declaration |= is_file_scope && (is_extern || !specifiers.is_inline);
        facts.has_plain_inline |= specifiers.is_inline && !is_extern;
        if is_definition {
            facts.is_defined_extern_inline = specifiers.is_inline && is_extern;
        }
        self.bind(name, Entity::Function(id), span, &declaration.attributes);
        id
    }

    /// Returns false if the declaration cannot be of the function `id`.
    fn merge_function(&mut self, id: FunctionId, declaration: &Declaration, is_static: bool) -> bool {
        let Function { ty: old, span: previous, ref linkage, .. } = self.unit[id];
        let (new, origin) = (declaration.ty, self.function_facts[id].origin);
        if is_static
            && linkage.external
            && !linkage.weak
            && origin != Origin::Library
            && !self.is_replaceable(id)
        {
            let message =
                format!("static declaration of '{}' follows a non-static one", self.name(declaration.name));
            self.clash(declaration.span, message, previous);
            return false;
        }
        let returns_void =
            self.unit.types.signature(new).is_some_and(|signature| self.is_void(signature.result));
        let is_guess = origin == Origin::Library
            || (origin == Origin::Implicit && self.library_type(declaration.name).is_some());
        self.unit.functions[id].ty = if self.compatible(old, new) {
            self.composite(old, new)
        } else if is_guess {
            new
        } else if origin == Origin::Implicit && returns_void {
            let message =
                format!("conflicting types for '{}', which was called earlier", self.name(declaration.name));
            self.warn(declaration.span, "", message);
            new
        } else {
            self.conflicting_types(declaration, old, previous);
            return false;
        };
        if origin != Origin::Declared {
            self.unit.functions[id].span = declaration.span;
        }
        true
    }

    /// Whether the function's body is GNU's `extern inline`, which another definition may replace.
    pub(super) fn is_replaceable(&self, id: FunctionId) -> bool {
        self.function_facts[id].is_gnu_inline && self.function_facts[id].is_defined_extern_inline
    }

    fn apply_function_attributes(&mut self, id: FunctionId, declaration: &Declaration) {
        let (to, facts) = (&mut self.unit.functions[id].attributes, &mut self.function_facts[id]);
        to.inline |= declaration.specifiers.is_inline;
        to.noreturn |= declaration.specifiers.is_noreturn;
        to.align = to.align.max(declaration.attributes.align());
        for (attribute, _) in declaration.attributes.iter() {
            match attribute {
                Attribute::AlwaysInline => to.always_inline = true,
                Attribute::Cold => to.cold = true,
                Attribute::Const => to.constant = true,
                Attribute::Constructor(priority) => to.constructor = Some(priority),
                Attribute::Destructor(priority) => to.destructor = Some(priority),
                Attribute::Format(format) => facts.format = Some(format),
                Attribute::GnuInline => facts.is_gnu_inline = true,
                Attribute::Hot => to.hot = true,
                Attribute::Malloc => to.malloc = true,
                Attribute::Noinline => to.noinline = true,
                Attribute::Noreturn => to.noreturn = true,
                Attribute::Optimize(strictness) => to.strictness |= strictness,
                Attribute::Pure => to.pure = true,
                Attribute::ReturnsTwice => to.returns_twice = true,
                Attribute::Target(list) => to.target = Some(list),
                Attribute::Unused => facts.is_used = true,
                Attribute::WarnUnusedResult => facts.must_use_result = true,
                _ => {}
            }
        }
        for (attribute, span) in declaration.attributes.iter() {
            if let Attribute::Simd(masks) = attribute {
                self.declare_plain_simd(id, masks, span);
            }
        }
    }
}
