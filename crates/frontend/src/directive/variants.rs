//! `declare variant` and `dispatch`: which function a call means.

use ast::directive::{Construct, Task};
use ast::{ExprId, ExprKind, FunctionId, Node, StmtId, StmtKind, Storage, Type, VariableId};
use directives::Clause::*;
use directives::{Language, Leaf, Shape};
use preprocess::TokenKind;
use source::{Span, Symbol};

use super::clause::Clauses;
use super::header::Header;
use super::selectors::{Choice, Selector};
use super::synthesis::{Step, Term, query, term};
use super::uses::Mark;
use crate::parser::Parser;
use crate::scope::Binding;
use ast::shapes::{loaded_place, named_variable, unconverted};

#[derive(Clone)]
pub(super) struct Variant {
    function: FunctionId,
    selector: Selector,
    /// The numbers of the arguments that a `dispatch` turns into device pointers.
    on_device: Vec<usize>,
    appended: Appended,
}

/// The parameters that `append_args` gives a variant after the named ones of its base function.
#[derive(Clone, Copy, Default)]
pub(super) struct Appended {
    pub position: usize,
    pub count: usize,
}

pub(super) struct VariantCall {
    result: ExprId,
    callee: ExprId,
    arguments: Vec<ExprId>,
    variants: Vec<Variant>,
}

/// The function that directives stand before.
pub(crate) struct Declared<'d> {
    pub name: Symbol,
    pub ty: Type,
    pub parameters: &'d [VariableId],
    pub bindings: &'d [Binding],
}

impl Parser<'_> {
    /// Sets a directive aside if it names the parameters of the declaration that follows.
    pub(super) fn waits_for_declaration(&mut self) -> bool {
        let leaf = self.directive_ahead(Language::OpenMp, 1).map(|(directive, _)| directive.outermost());
        let waits = self.at(TokenKind::OmpPragma)
            && matches!(leaf, Some(Leaf::OmpDeclareSimd | Leaf::OmpDeclareVariant));
        if waits {
            self.openmp.waiting.push(self.position());
            self.skip_pragma();
            if !self.at_declaration() && !self.token.kind.opens_pragma() {
                self.before_declarator(None);
            }
        }
        waits
    }

    /// Applies the directives that stand before a declarator.
    #[inline]
    pub(crate) fn before_declarator(&mut self, function: Option<Declared>) {
        for start in std::mem::take(&mut self.openmp.waiting) {
            let Some(function) = &function else {
                self.error(
                    self.tokens[start].span,
                    "this directive must stand before the declaration of a function",
                );
                continue;
            };
            let (resume, outer) = (self.position(), Mark::now(&self.unit));
            self.seek(start);
            self.scoped(|p| {
                function.bindings.iter().for_each(|it| p.scopes.bind(it.name, it.entity, it.span));
                let Some(header) = p.header().filter(|header| header.is_sound) else { return };
                let declared = match header.directive.outermost() {
                    Leaf::OmpDeclareSimd => p.declare_simd(&header, function),
                    _ => p.declare_variant(&header, function, outer),
                };
                declared.inspect(|()| p.refuse_unused_clauses(&header));
            });
            self.seek(resume);
        }
    }

    fn declare_variant(&mut self, header: &Header, base: &Declared, outer: Mark) -> Option<()> {
        let (clauses, first) = (header.all(), self.unit.exprs.len());
        let (function, span) = self.reread(&header.argument, |p| {
            if p.peek(1).kind == TokenKind::Colon && p.token.identifier() == Some(base.name) {
                p.seek(p.position() + 2);
            }
            let name = p.directive_expression()?;
            let function = p
                .called_function(name)
                .or_else(|| p.refuse(p.span_of(name), "expected the name of a function"));
            Some((function?, p.span_of(name)))
        })?;
        let (append, mut appended) = (clauses.get(OmpAppendArgs), Appended::default());
        let mut ty = self.unit[function].ty;
        if let Some(clause) = append {
            let count = self.reread(&clause.argument, Self::appended_objects)?;
            let mut signature = self.unit.types.signature(ty)?.clone();
            let fits =
                |&position: &usize| signature.parameters[position..].iter().all(|&it| self.is_interop(it));
            let Some(position) = signature.parameters.len().checked_sub(count).filter(fits) else {
                return self
                    .refuse(span, "the variant must end with an 'omp_interop_t' for each of 'append_args'");
            };
            signature.parameters.truncate(position);
            (ty, appended) = (self.unit.types.function(signature), Appended { position, count });
        }
        if !self.compatible(ty, base.ty) {
            return self.refuse(
                span,
                format!("the variant must have the type of its base function, {}", self.quote(base.ty)),
            );
        }
        let selector = self.reread(&clauses.get(OmpMatch)?.argument, Self::selector)?;
        let is_local = |it: &&ast::Expr| {
            matches!(it.kind, ExprKind::Variable(variable)
            if !outer.precedes(variable) && !matches!(self.unit[variable].storage, Storage::Static(_)))
        };
        if let Some(local) = self.unit.exprs.values().skip(first).find(is_local) {
            return self.refuse(local.span, "a parameter or local variable in 'match' is not supported yet");
        }
        if let Some(clause) = append.filter(|_| !selector.has_dispatch()) {
            return self.refuse(clause.span, "'append_args' needs 'construct={dispatch}' in 'match'");
        }
        let mut on_device = Vec::new();
        for clause in clauses.each(&[OmpAdjustArgs]) {
            if !selector.has_dispatch() {
                return self.refuse(clause.span, "'adjust_args' needs 'construct={dispatch}' in 'match'");
            }
            on_device.extend(self.reread(&clause.argument, |p| p.adjusted_arguments(base))?);
        }
        self.openmp.variants.entry(base.name).or_default().push(Variant {
            function,
            selector,
            on_device,
            appended,
        });
        Some(())
    }

    /// ("nothing" | "need_device_ptr") ":" (parameter | number) ("," …)*
    fn adjusted_arguments(&mut self, base: &Declared) -> Option<Vec<usize>> {
        if self.word_ahead(0) == Some("need_device_addr") {
            return self
                .refuse(self.token.span, "'need_device_addr' is for references; C has 'need_device_ptr'");
        }
        let is_adjusted = self.eat_word("need_device_ptr");
        if !is_adjusted && !self.eat_word("nothing") {
            return self.refuse(self.token.span, "expected 'nothing' or 'need_device_ptr'");
        }
        self.expect(TokenKind::Colon).ok()?;
        let numbers = self.comma_list(|p| {
            let (span, index) = (
                p.token.span,
                match p.at(TokenKind::Number) {
                    true => usize::try_from(
                        p.clause_constant(OmpAdjustArgs, directives::Value::PositiveConstant)? - 1,
                    )
                    .ok(),
                    false => p
                        .list_item(Shape::Variables)
                        .map(|item| base.parameters.iter().position(|&it| it == item.variable))?,
                },
            );
            let fits = |&index: &usize| {
                base.parameters.get(index).is_some_and(|&it| !is_adjusted || p.is_pointer(p.unit[it].ty))
            };
            index
                .filter(fits)
                .or_else(|| p.refuse(span, "expected a parameter, which for 'need_device_ptr' is a pointer"))
        })?;
        Some(if is_adjusted { numbers } else { Vec::new() })
    }

    /// `begin declare variant`. If the selector can never hold, its range is skipped.
    pub(super) fn begin_variants(&mut self, header: &Header) -> Option<()> {
        let own = self.reread(&header.all().get(OmpMatch)?.argument, Self::selector);
        let (can_hold, own) = (own.as_ref().is_some_and(Selector::can_hold), own.unwrap_or_default());
        let selector = self.range_selector().map_or(own.clone(), |outer| own.and(outer));
        self.openmp.ranges.push((header.span, Some(selector)));
        if !can_hold {
            self.seek(
                self.matching_end(Leaf::OmpBeginDeclareVariant, Leaf::OmpEndDeclareVariant)
                    .unwrap_or(self.position()),
            );
        }
        Some(())
    }

    /// Where the directive starts that closes the range that the cursor is in.
    pub(super) fn matching_end(&self, begin: Leaf, end: Leaf) -> Option<usize> {
        let (here, mut depth) = (self.position(), 1);
        (here..self.tokens.len()).filter(|&index| self.tokens[index].kind == TokenKind::OmpPragma).find(
            |&index| {
                let leaf = self
                    .directive_ahead(Language::OpenMp, index + 1 - here)
                    .map(|(found, _)| found.outermost());
                depth += i32::from(leaf == Some(begin)) - i32::from(leaf == Some(end));
                depth == 0
            },
        )
    }

    fn range_selector(&self) -> Option<&Selector> {
        self.openmp.ranges.iter().rev().find_map(|(_, selector)| selector.as_ref())
    }

    pub(super) fn end_range(&mut self, header: &Header, has_selector: bool) {
        if self.openmp.ranges.pop_if(|(_, selector)| selector.is_some() == has_selector).is_none() {
            self.error(header.span, format!("'{}' has no 'begin' to match", header.directive));
        }
    }

    /// Inside `begin declare variant`, the name under which a definition is kept apart from its base function.
    pub(crate) fn variant_name(&mut self, base: Symbol) -> Option<Symbol> {
        self.range_selector()?;
        Some(self.intern(&format!("{}.variant.{}", self.name(base), self.unit.functions.len())))
    }

    pub(crate) fn define_variant(&mut self, base: Symbol, function: FunctionId) {
        let selector = self.range_selector().cloned().unwrap_or_default();
        self.function_facts[function].is_used = true;
        self.unit.functions[function].linkage.external = false;
        self.openmp.variants.entry(base).or_default().push(Variant {
            function,
            selector,
            on_device: Vec::new(),
            appended: Appended::default(),
        });
    }

    pub(crate) fn finish_openmp(&mut self) {
        self.before_declarator(None);
        for (span, _) in std::mem::take(&mut self.openmp.ranges) {
            self.error(span, "this directive has no 'end' to match");
        }
        self.define_vector_variants();
    }

    /// A call, of the variant that fits here if the callee has any.
    pub(crate) fn call_in_context(&mut self, callee: ExprId, arguments: &mut [ExprId], span: Span) -> ExprId {
        let name = (!self.openmp.variants.is_empty())
            .then(|| self.value(callee))
            .and_then(|it| self.called_function(it));
        let variants = name.and_then(|function| self.openmp.variants.get(&self.unit[function].name)).cloned();
        let result = self.call(callee, arguments, span);
        let Some(variants) = variants.filter(|_| !self.is_invalid(result)) else { return result };
        let mut call = VariantCall { result, callee, arguments: arguments.to_vec(), variants };
        call.result = self.resolved(&call, false, None);
        self.openmp.last_call.insert(call).result
    }

    fn resolved(&mut self, call: &VariantCall, in_dispatch: bool, dispatch: Option<Clauses>) -> ExprId {
        let choice = self
            .choose(&call.variants.iter().map(|variant| &variant.selector).collect::<Vec<_>>(), in_dispatch);
        self.chosen_call(call, choice, dispatch)
    }

    fn chosen_call(&mut self, call: &VariantCall, choice: Choice, dispatch: Option<Clauses>) -> ExprId {
        let (span, mut arguments) = (self.span_of(call.result), call.arguments.clone());
        let variant = match choice {
            Choice::Made(None) => return self.call(call.callee, &mut arguments, span),
            Choice::Made(Some(index)) => &call.variants[index],
            Choice::Test(condition, choices) => {
                let calls = choices.map(|choice| self.chosen_call(call, choice, dispatch));
                return self.either(condition, calls, span);
            }
        };
        let given: Vec<_> = dispatch
            .iter()
            .flat_map(|it| it.items(&[OmpIsDevicePtr, OmpHasDeviceAddr]))
            .map(|it| it.variable)
            .collect();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let variable =
                loaded_place(&self.unit, *argument).and_then(|place| named_variable(&self.unit, place));
            if variant.on_device.contains(&index)
                && variable.is_none_or(|variable| !given.contains(&variable))
            {
                let pointer = self.pointer_to(Type::VOID);
                let operands = vec![term(*argument).to(pointer), query("omp_get_default_device")];
                *argument = self.built(Term::Routine("omp_get_mapped_ptr", pointer, operands), span);
            }
        }
        let callee = self.function_term(variant.function, span);
        let objects: Vec<_> = dispatch.iter().flat_map(|it| it.items(&[OmpInteropObjects])).collect();
        if let Some(extra) = objects.get(variant.appended.count).filter(|_| variant.selector.has_dispatch()) {
            self.error(extra.span, "'interop' has more objects than the variant's 'append_args'");
        }
        self.call_with_objects(
            callee,
            arguments.into_iter().map(term).collect(),
            variant.appended,
            &objects,
            span,
        )
    }

    fn either(&mut self, condition: Term, [then, otherwise]: [ExprId; 2], span: Span) -> ExprId {
        let condition = self.built(condition, span);
        self.add(ExprKind::Conditional { condition, then, otherwise }, self.type_of(then), span)
    }

    pub(super) fn dispatch(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let (clauses, span, mut steps) = (header.all(), header.span, Vec::new());
        let mut found = if let StmtKind::Expr(expr) = self.unit[statement].kind {
            Some(unconverted(&self.unit, expr))
        } else {
            None
        };
        if let Some(ExprKind::Assign { value, .. }) = found.map(|expr| self.unit[expr].kind) {
            found = Some(unconverted(&self.unit, value));
        }
        let call = self.openmp.last_call.take().filter(|call| Some(call.result) == found);
        let mut is_call = call.is_some();
        self.unit.walk(found.map_or(Node::Stmt(statement), Node::Expr), &mut |node| {
            is_call |= matches!(node, Node::Expr(expr) if matches!(self.unit[expr].kind, ExprKind::Call { .. } | ExprKind::Error));
            false
        });
        if !is_call {
            return self.refuse(
                self.unit[statement].span,
                "the statement of 'dispatch' must be like 'f(…)' or 'x = f(…)'",
            );
        }
        clauses.allow(&[OmpNowait, OmpIsDevicePtr, OmpHasDeviceAddr]);
        if clauses.peek(&[OmpDepend]).next().is_some() {
            steps.push(Step::construct(self.dependent_wait(header, clauses, false)));
        }
        let [no_variants, no_context] = [OmpNovariants, OmpNocontext]
            .map(|kind| clauses.value(kind).map(|it| self.held(!!term(it), &mut steps, span)));
        if let Some(call) = call {
            let mut result = self.resolved(&call, true, Some(clauses));
            if let Some(condition) = no_context {
                let plain = self.resolved(&call, false, Some(clauses));
                result = self.either(term(condition), [plain, result], span);
            }
            if let Some(condition) = no_variants {
                let base = self.chosen_call(&call, Choice::Made(None), None);
                result = self.either(term(condition), [base, result], span);
            }
            self.unit.exprs[call.result] = self.unit[result];
        }
        let use_device = |device: Term| {
            Step::Do(Term::Routine("omp_set_default_device", Type::VOID, vec![device.to(Type::INT)]))
        };
        match self.dispatch_device(clauses) {
            Some(device) => {
                let outer = self.held(query("omp_get_default_device"), &mut steps, span);
                steps.extend([use_device(device), Step::Node(statement), use_device(term(outer))]);
            }
            None => steps.push(Step::Node(statement)),
        }
        self.refuse_unused_clauses(header);
        Some(self.block_of(steps, span))
    }

    /// A task that only has the dependences of the clauses.
    pub(super) fn dependent_wait(
        &mut self,
        header: &Header,
        clauses: Clauses,
        is_deferred: bool,
    ) -> Construct {
        let (body, condition) = (
            self.add_statement(StmtKind::Empty, header.span),
            (!is_deferred).then(|| self.long(0, header.span)),
        );
        Construct::Task(Task {
            body,
            privates: Vec::new(),
            condition,
            is_final: None,
            dependences: self.dependences(clauses),
        })
    }
}
