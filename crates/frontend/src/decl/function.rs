//! Function definitions.

use ast::{ArrayLength, Body, FunctionId, Parameter, StmtKind, StringId, Type, TypeKind, VariableId};
use preprocess::{TokenKind, Version};
use source::Diagnostic;

use super::Declaration;
use super::declarator::{Naming, Parameters};
use super::specifiers::Context;
use crate::keyword::StorageClass;
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Namespace};
use crate::stmt::Jumps;

pub(crate) struct FunctionState {
    pub(crate) id: FunctionId,
    pub(crate) result: Type,
    pub(crate) is_variadic: bool,
    pub(crate) jumps: Jumps,
    /// `__func__`, once it has been used.
    pub(crate) name_string: Option<StringId>,
}

impl Parser<'_> {
    /// function-definition, after the declarator: declaration* compound-statement
    pub(super) fn function_definition(
        &mut self,
        mut declaration: Declaration,
        list: Box<Parameters>,
    ) -> Parsed<()> {
        let Declaration { name, span, .. } = declaration;
        if !self.scopes.is_file_scope() {
            self.declare_function(&declaration, false);
            return Err(self.fail(span, "nested functions are not supported"));
        }
        if declaration.specifiers.storage == Some(StorageClass::Typedef) {
            return Err(self.fail(span, "a function definition cannot be a typedef"));
        }
        let (base, name) = (name, self.variant_name(name).unwrap_or(name));
        if name != base {
            if self.scopes.lookup(base).is_none() {
                self.declare_function(&declaration, false);
            }
            declaration.name = name;
        }
        // An old-style definition is checked against an earlier prototype parameter by parameter.
        let earlier = match self.scopes.linked.get(&name) {
            Some(&Entity::Function(id)) => Some(id),
            _ => None,
        };
        let result =
            self.unit.types.signature(declaration.ty).map_or(Type::ERROR, |signature| signature.result);
        let prototype = earlier.filter(|_| !list.is_prototype).map(|id| self.unit[id].ty).filter(|&ty| {
            let signature = self.unit.types.signature(ty);
            signature
                .is_some_and(|signature| signature.prototype && self.compatible(signature.result, result))
        });
        declaration.ty = prototype.unwrap_or(declaration.ty);
        if let Some(id) = earlier.filter(|&id| self.unit[id].body.is_some() && !self.is_replaceable(id)) {
            let error = Diagnostic::error(span, format!("redefinition of '{}'", self.name(name)));
            self.report(error.label(self.unit[id].span, "previous definition"));
        }
        let id = self.declare_function(&declaration, true);
        let function = &mut self.unit.functions[id];
        function.span = span;
        function.attributes.target = function.attributes.target.or(self.pragmas.target);
        function.attributes.strictness |= self.pragmas.strictness;
        function.attributes.strictness.never_fuses |= self.pragmas.never_fuses;
        let is_variadic =
            self.unit.types.signature(declaration.ty).is_some_and(|signature| signature.variadic);
        let mut state = FunctionState { id, result, is_variadic, jumps: Jumps::default(), name_string: None };
        if !self.is_void(result) && !self.is_complete(result) {
            self.error(span, format!("the function returns the incomplete type {}", self.quote(result)));
            state.result = Type::ERROR;
        }
        let is_announced =
            earlier.is_some() || !self.unit[id].linkage.external || self.unit[id].attributes.inline;
        if !is_announced && self.name(name) != "main" {
            self.warn(span, "missing-prototypes", format!("'{}' has no earlier prototype", self.name(name)));
        }
        let (errors, extent) = (self.diagnostics.error_count(), self.unit.extent());
        self.has_statement_expression = false;
        self.undeclared.clear();
        self.function = Some(state);
        let body = self.scoped(|p| p.function_body(&declaration, *list, prototype));
        self.function = None;
        if name != base {
            self.define_variant(base, id);
        }
        self.unit.functions[id].body = Some(body?);
        if self.diagnostics.error_count() == errors && !self.is_error(result) {
            self.lint_function(id);
        }
        // The end of the unit looks into the bodies of inline functions.
        if !self.keeps_code && !self.unit[id].attributes.inline {
            for variable in self.unit.forget_code(extent) {
                self.variable_facts[variable] = Default::default();
                self.discouraged.remove(&Entity::Variable(variable));
            }
            (self.parenthesized, self.last_operator) = (None, None);
            let statement = self.add_statement(StmtKind::Empty, span);
            self.unit.functions[id].body.iter_mut().for_each(|body| body.statement = statement);
        }
        Ok(())
    }

    fn function_body(
        &mut self,
        declaration: &Declaration,
        list: Parameters,
        prototype: Option<Type>,
    ) -> Parsed<Body> {
        let first_item = self.items.len();
        let lengths = self.lengths.len();
        for binding in &list.bindings {
            self.scopes.bind(binding.name, binding.entity, binding.span);
        }
        self.lengths.extend(&list.lengths);
        let variables = if list.is_old_style() { self.old_style_parameters(&list)? } else { list.variables };
        self.define_lengths(lengths);
        let mut parameters: Vec<Parameter> =
            variables.into_iter().map(|id| self.parameter(id, list.is_prototype)).collect();
        if let Some(prototype) = prototype {
            self.match_prototype(declaration, &mut parameters, prototype);
        }
        let start = self.expect(TokenKind::LeftBrace)?;
        let end = self.block_items()?;
        let statements = self.take_items(first_item);
        let statement = self.add_statement(StmtKind::Block(statements), start.to(end));
        let labels = [self.finish_jumps(), std::mem::take(&mut self.openmp.labels)].concat();
        Ok(Body { parameters, statement, end, labels })
    }

    fn parameter(&mut self, variable: VariableId, is_prototype: bool) -> Parameter {
        let ast::Variable { mut ty, span, .. } = self.unit[variable];
        if self.has_unspecified_length(ty) {
            self.error(span, "'[*]' cannot appear in a function definition");
            ty = Type::ERROR;
        } else if !self.is_complete(ty) {
            self.error(span, format!("the parameter has the incomplete type {}", self.quote(ty)));
            ty = Type::ERROR;
        }
        self.unit.variables[variable].ty = ty;
        Parameter {
            variable,
            passed_as: if is_prototype { ty.unqualified() } else { self.argument_type(ty) },
        }
    }

    fn has_unspecified_length(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array(_, ArrayLength::Unspecified) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => self.has_unspecified_length(inner),
            _ => false,
        }
    }

    /// The declarations between an identifier list and the body.
    fn old_style_parameters(&mut self, list: &Parameters) -> Parsed<Vec<VariableId>> {
        let names: hashbrown::HashSet<_> = list.names.iter().map(|entry| entry.0).collect();
        self.warn(list.names[0].1, "old-style-definition", "old-style function definition");
        while !self.at(TokenKind::LeftBrace) {
            let specifiers = self.specifiers(Context::Parameter)?;
            loop {
                let declarator = self.declarator(&specifiers, Naming::Required)?;
                if let Some(name) = declarator.name.filter(|name| !names.contains(name)) {
                    self.error(
                        declarator.span,
                        format!("'{}' is not in the parameter list", self.name(name)),
                    );
                }
                self.declare_parameter(&specifiers, &declarator);
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect_semicolon()?;
        }
        if names.len() < list.names.len() {
            self.error(list.names[0].1, "a name appears twice in the parameter list");
        }
        let mut variables = Vec::new();
        for &(name, span) in &list.names {
            if let Some(Entity::Variable(id)) =
                self.scopes.local(name, Namespace::Ordinary).map(|local| local.entity)
            {
                variables.push(id);
                continue;
            }
            if self.is_at_least(Version::C99) {
                self.warn(
                    span,
                    "implicit-int",
                    format!("the type of '{}' defaults to 'int'", self.name(name)),
                );
            }
            let id = self.hidden_variable(Type::INT, None, span);
            self.unit.variables[id].name = Some(name);
            self.variable_facts[id].is_parameter = true;
            self.scopes.bind(name, Entity::Variable(id), span);
            variables.push(id);
        }
        Ok(variables)
    }

    /// As in GNU C, the prototype may have a parameter's declared type in place of its promoted one.
    fn match_prototype(&mut self, declaration: &Declaration, parameters: &mut [Parameter], prototype: Type) {
        let types = self
            .unit
            .types
            .signature(prototype)
            .map(|signature| signature.parameters.clone())
            .unwrap_or_default();
        let mut fits = types.len() == parameters.len();
        for (parameter, ty) in parameters.iter_mut().zip(types) {
            fits &= self.compatible(parameter.passed_as, ty)
                || self.compatible(self.unit[parameter.variable].ty.unqualified(), ty);
            parameter.passed_as = ty;
        }
        if !fits {
            let message = format!(
                "the parameters of '{}' do not match its prototype {}",
                self.name(declaration.name),
                self.quote(prototype)
            );
            self.error(declaration.span, message);
        }
    }
}
