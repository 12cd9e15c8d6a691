//! Declarations of objects, and the hidden objects that expressions need.

use ast::{
    Automatic, Definition, ExprId, ExprKind, FunctionId, Initializer, Static, StmtKind, Storage, Type,
    Variable, VariableId,
};
use preprocess::TokenKind;
use source::{Diagnostic, Span};

use super::Declaration;
use super::attribute::Attribute;
use crate::expr::Purpose;
use crate::keyword::StorageClass;
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Namespace};

impl Parser<'_> {
    /// The part of a variable that only static and thread storage duration have.
    pub(crate) fn static_mut(&mut self, id: VariableId) -> Option<&mut Static> {
        match &mut self.unit.variables[id].storage {
            Storage::Static(data) => Some(data),
            _ => None,
        }
    }

    fn automatic_mut(&mut self, id: VariableId) -> Option<&mut Automatic> {
        match &mut self.unit.variables[id].storage {
            Storage::Automatic(data) => Some(data),
            _ => None,
        }
    }

    /// An automatic variable without a name.
    pub(crate) fn hidden_variable(
        &mut self,
        ty: Type,
        initializer: Option<Initializer>,
        span: Span,
    ) -> VariableId {
        let storage = Storage::Automatic(Automatic { initializer, ..Automatic::default() });
        self.unit.variables.push(Variable { name: None, span, ty, align: None, storage })
    }

    /// init-declarator, after the declarator: ( `=` initializer )?
    pub(super) fn variable_declaration(&mut self, mut declaration: Declaration) -> Parsed<()> {
        let Declaration { specifiers, name, span, .. } = declaration;
        let has_initializer = self.eat(TokenKind::Equal);
        let mut inferred = None;
        if specifiers.is_inferred && has_initializer {
            let value = self.assignment_expression()?;
            let value = self.value(value);
            declaration.ty = self.type_of(value).with(specifiers.ty.qualifiers());
            inferred = Some(value);
        } else if (specifiers.is_inferred || specifiers.is_constexpr) && !has_initializer {
            self.error(span, format!("'{}' needs an initializer", self.name(name)));
        }
        self.check_variable_specifiers(&mut declaration, has_initializer);
        let has_linkage = self.scopes.is_file_scope() || specifiers.storage == Some(StorageClass::Extern);
        let id = if has_linkage {
            self.declare_linked(&declaration, has_initializer)
        } else {
            self.declare_local(&declaration)
        };
        let align =
            declaration.attributes.align().max(self.checked_alignment(specifiers, declaration.ty, span));
        let natural = self.unit.types.align_of(declaration.ty);
        let variable = &mut self.unit.variables[id];
        variable.align = variable.align.max(align.map(|align| align.max(natural)));
        let facts = &mut self.variable_facts[id];
        facts.is_used |= declaration.attributes.has(Attribute::Unused);
        let is_kept =
            |(attribute, _)| matches!(attribute, Attribute::Unused | Attribute::Used | Attribute::Cleanup(_));
        facts.reads += u32::from(declaration.attributes.iter().any(is_kept));
        facts.is_constexpr = specifiers.is_constexpr;
        self.bind(name, Entity::Variable(id), span, &declaration.attributes);
        self.enter_variably_modified_scope(declaration.ty, span);

        if has_initializer {
            self.initialize(id, inferred)?;
        } else if !has_linkage && !self.is_complete(declaration.ty) {
            self.error(
                span,
                format!("'{}' has the incomplete type {}", self.name(name), self.quote(declaration.ty)),
            );
            self.unit.variables[id].ty = Type::ERROR;
        }
        for (attribute, span) in declaration.attributes.iter() {
            if let Attribute::Cleanup(function) = attribute {
                self.add_cleanup(id, function, span);
            }
        }
        if !has_linkage {
            self.push_item(StmtKind::Declare(id), span);
        }
        Ok(())
    }

    fn check_variable_specifiers(&mut self, declaration: &mut Declaration, has_initializer: bool) {
        use StorageClass::*;
        let &mut Declaration { specifiers, name, span, ty, .. } = declaration;
        let is_file_scope = self.scopes.is_file_scope();
        let is_static = is_file_scope || matches!(specifiers.storage, Some(Static | Extern));
        let problem = match specifiers.storage {
            Some(Register) if is_file_scope && declaration.symbol.is_some() => {
                "is a global register variable, which is not implemented"
            }
            Some(Auto | Register) if is_file_scope => "cannot be 'auto' or 'register' at file scope",
            Some(Extern) if has_initializer && !is_file_scope => {
                "cannot have both 'extern' and an initializer"
            }
            Some(Register) if specifiers.align.is_some() => "cannot have both 'register' and '_Alignas'",
            _ if specifiers.is_thread_local && !is_static => {
                "must be 'static' or 'extern' to be thread-local"
            }
            Some(Extern) if self.is_variably_modified(ty) => {
                "has linkage, so its type cannot be variably modified"
            }
            _ if is_static && self.has_variable_length(ty) => {
                "has static storage, so its length cannot be variable"
            }
            _ => "",
        };
        if !problem.is_empty() {
            self.error(span, format!("'{}' {problem}", self.name(name)));
            declaration.ty = Type::ERROR;
        }
        if specifiers.is_inline || specifiers.is_noreturn {
            self.warn(span, "", format!("variable '{}' has a function specifier", self.name(name)));
        }
    }

    fn declare_local(&mut self, declaration: &Declaration) -> VariableId {
        let &Declaration { specifiers, name, span, ty, .. } = declaration;
        if let Some(previous) = self.scopes.local(name, Namespace::Ordinary) {
            self.redeclared(name, span, previous);
        } else if let Some(&hidden) = self.scopes.binding(name, Namespace::Ordinary)
            && !matches!(hidden.entity, Entity::Function(_))
            && self.diagnostics.may_warn("shadow")
        {
            let warning = Diagnostic::warning(
                span,
                "shadow",
                format!("'{}' shadows an outer declaration", self.name(name)),
            );
            self.report(warning.label(hidden.span, "the outer declaration"));
        }
        let is_register = specifiers.storage == Some(StorageClass::Register);
        let storage = if specifiers.storage == Some(StorageClass::Static) {
            let mut data = Static {
                thread_local: specifiers.is_thread_local,
                definition: Definition::Tentative,
                ..Static::default()
            };
            self.apply_linkage_attributes(declaration, &mut data.linkage);
            Storage::Static(Box::new(data))
        } else {
            if declaration.symbol.is_some() && !is_register {
                self.warn(span, "", "an 'asm' label on an automatic variable is ignored without 'register'");
            }
            Storage::Automatic(Automatic {
                register: declaration.symbol.filter(|_| is_register),
                ..Automatic::default()
            })
        };
        let id = self.unit.variables.push(Variable { name: Some(name), span, ty, align: None, storage });
        self.variable_facts[id].is_register = is_register;
        id
    }

    fn declare_linked(&mut self, declaration: &Declaration, has_initializer: bool) -> VariableId {
        let &Declaration { specifiers, name, span, ty, .. } = declaration;
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let is_internal = specifiers.storage == Some(StorageClass::Static) || specifiers.is_constexpr;
        let previous = match self.linked_entity(name, span, false) {
            Some(Entity::Variable(id)) => {
                self.merge_variable(id, declaration, is_internal, has_initializer).then_some(id)
            }
            _ => None,
        };
        let id = previous.unwrap_or_else(|| {
            let mut data = Static { thread_local: specifiers.is_thread_local, ..Static::default() };
            data.linkage.external = !is_internal;
            let storage = Storage::Static(Box::new(data));
            let id = self.unit.variables.push(Variable { name: Some(name), span, ty, align: None, storage });
            self.variable_facts[id].has_linkage = true;
            self.variable_facts[id].is_thread_local = specifiers.is_thread_local;
            self.scopes.linked.insert(name, Entity::Variable(id));
            id
        });
        let mut data = self.static_mut(id).map(std::mem::take).unwrap_or_default();
        self.apply_linkage_attributes(declaration, &mut data.linkage);
        let is_reference =
            declaration.attributes.iter().any(|entry| matches!(entry.0, Attribute::WeakReference(_)));
        if data.linkage.alias.is_some() || is_reference {
            data.definition = Definition::None;
        } else if !is_extern && matches!(data.definition, Definition::None) {
            data.definition = Definition::Tentative;
        }
        self.unit.variables[id].storage = Storage::Static(Box::new(data));
        if has_initializer {
            self.unit.variables[id].span = span;
        }
        id
    }

    /// Returns false if the declaration cannot be of the variable `id`.
    fn merge_variable(
        &mut self,
        id: VariableId,
        declaration: &Declaration,
        is_internal: bool,
        defines: bool,
    ) -> bool {
        let Variable { ty: old, span: previous, storage: Storage::Static(ref data), .. } = self.unit[id]
        else {
            return false;
        };
        let (specifiers, name) = (declaration.specifiers, self.name(declaration.name));
        let message = if !self.compatible(old, declaration.ty) {
            self.conflicting_types(declaration, old, previous);
            return false;
        } else if is_internal && data.linkage.external {
            format!("static declaration of '{name}' follows a non-static one")
        } else if specifiers.storage.is_none() && !is_internal && !data.linkage.external {
            format!("non-static declaration of '{name}' follows a static one")
        } else if specifiers.is_thread_local != self.variable_facts[id].is_thread_local {
            format!("'{name}' is thread-local in only one of its declarations")
        } else if defines && matches!(data.definition, Definition::Data(_)) {
            format!("redefinition of '{name}'")
        } else {
            self.unit.variables[id].ty = self.composite(old, declaration.ty);
            return true;
        };
        self.clash(declaration.span, message, previous);
        false
    }

    /// Parses the variable's initialiser, unless it is the `value` given, and completes the type.
    fn initialize(&mut self, id: VariableId, value: Option<ExprId>) -> Parsed<()> {
        let Variable { ty, span, ref storage, .. } = self.unit[id];
        let is_static = matches!(storage, Storage::Static(_));
        let parsed = match value {
            Some(value) => {
                Ok((ty, Initializer::Value(self.assignment_conversion(value, ty, Purpose::Initialization))))
            }
            None => self.initializer(ty, is_static, span),
        };
        let (ty, initializer) = parsed.inspect_err(|_| self.unit.variables[id].ty = Type::ERROR)?;
        self.unit.variables[id].ty = ty;
        let must_be_constant = is_static || self.variable_facts[id].is_constexpr;
        let data = must_be_constant.then(|| self.required_static_data(&initializer, ty));
        if let (Some(to), Some(data)) = (self.static_mut(id), data) {
            to.definition = Definition::Data(data);
            return Ok(());
        }
        let initializer = self.compact(initializer);
        if let Some(to) = self.automatic_mut(id) {
            to.initializer = Some(initializer);
        }
        Ok(())
    }

    /// compound-literal, after `(` type-name `)`: braced-initializer
    pub(crate) fn compound_literal(&mut self, ty: Type, start: Span) -> Parsed<ExprId> {
        let is_static = self.function.is_none() && self.scopes.is_file_scope();
        let storage = if is_static {
            Storage::Static(Box::default())
        } else {
            Storage::Automatic(Automatic::default())
        };
        let id = self.unit.variables.push(Variable { name: None, span: start, ty, align: None, storage });
        if self.has_variable_length(ty) {
            self.error(start, "a compound literal cannot have a variable length");
            self.unit.variables[id].ty = Type::ERROR;
        }
        self.initialize(id, None)?;
        let kind = if is_static { ExprKind::Variable(id) } else { ExprKind::CompoundLiteral(id) };
        Ok(self.add(kind, self.unit[id].ty, self.span_from(start)))
    }

    fn add_cleanup(&mut self, id: VariableId, function: FunctionId, span: Span) {
        if self.automatic_mut(id).is_none() {
            return self.warn(span, "attributes", "'cleanup' is ignored on a variable that is not automatic");
        }
        self.variable_facts[id].is_used = true;
        let callee = self.add(ExprKind::Function(function), self.unit[function].ty, span);
        let variable = self.add(ExprKind::Variable(id), self.unit[id].ty, span);
        let address = self.address_of(variable, span);
        let call = self.call(callee, &mut [address], span);
        self.automatic_mut(id).into_iter().for_each(|automatic| automatic.cleanup = Some(call));
    }

    /// Warns of the unused variables of the innermost scope.
    pub(crate) fn check_unused_variables(&mut self) {
        for index in 0..self.scopes.innermost().len() {
            let binding = self.scopes.innermost()[index];
            let Entity::Variable(id) = binding.entity else { continue };
            let facts = self.variable_facts[id];
            let (flag, what) = if facts.is_parameter {
                ("unused-parameter", "parameter")
            } else {
                ("unused-variable", "variable")
            };
            if !facts.is_used
                && !facts.has_linkage
                && !self.is_error(self.unit[id].ty)
                && self.diagnostics.may_warn(flag)
            {
                self.warn(binding.span, flag, format!("unused {what} '{}'", self.name(binding.name)));
            } else if facts.is_set
                && facts.reads == 0
                && !facts.has_linkage
                && !facts.is_parameter
                && !self.unit[id].ty.is(ast::Qualifiers::VOLATILE)
            {
                let message = format!("variable '{}' is set but never read", self.name(binding.name));
                self.warn(binding.span, "unused-but-set-variable", message);
            }
        }
    }
}
