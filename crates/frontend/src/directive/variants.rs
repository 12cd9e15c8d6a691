//! `declare variant` and `dispatch`: which function a call means.

use ast::directive::{Construct, Task};
use ast::{ExprId, ExprKind, FunctionId, Node, StmtId, StmtKind, Storage, Type, TypeKind, VariableId};
use cranelift_entity::EntityRef;
use directives::Clause::*;
use directives::{Language, Leaf};
use preprocess::TokenKind;
use source::{Span, Symbol};

use super::clause::{Clauses, ParsedClause};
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
    /// The arguments that a `dispatch` turns into device pointers.
    on_device: Vec<Positions>,
    appended: Appended,
    /// The parameters that the selector reads, each with its index.
    parameters: Vec<(usize, VariableId)>,
    /// The position of the last token at which the variables of the selector are in scope.
    end: usize,
}

impl Variant {
    fn plain(function: FunctionId, selector: Selector) -> Variant {
        let appended = Appended::default();
        Variant {
            function,
            selector,
            on_device: Vec::new(),
            appended,
            parameters: Vec::new(),
            end: usize::MAX,
        }
    }
}

/// The first and the last of some arguments. Each is a number from 1, or with true, an offset from `omp_num_args`.
type Positions = [(i128, bool); 2];

/// Whether the argument with this index is, in a call with `count`.
fn is_among(positions: Positions, index: usize, count: usize) -> bool {
    let [first, last] =
        positions.map(|(number, from_end)| if from_end { count as i128 + number } else { number });
    (first..=last).contains(&(index as i128 + 1))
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
    /// For each argument, the variable whose value it is.
    named: Vec<Option<VariableId>>,
    /// Evaluates the arguments that selectors read.
    prelude: Vec<Step>,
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
        let mut selector = self.reread(&clauses.get(OmpMatch)?.argument, Self::selector)?;
        if !self.compatible(ty, base.ty) {
            // A variant with vector operands is for loops with other lanes than the one that a call here sees.
            let is_vector = |&ty: &Type| matches!(self.kind(ty), TypeKind::Vector(..));
            let has_vectors = self
                .unit
                .types
                .signature(ty)
                .is_some_and(|it| is_vector(&it.result) || it.parameters.iter().any(is_vector));
            if has_vectors && selector.has(Leaf::OmpSimd) {
                return Some(());
            }
            return self.refuse(
                span,
                format!("the variant must have the type of its base function, {}", self.quote(base.ty)),
            );
        }
        let read: Vec<_> = (first..self.unit.exprs.len())
            .filter_map(|id| named_variable(&self.unit, ExprId::new(id)))
            .collect();
        let parameters =
            base.parameters.iter().copied().enumerate().filter(|(_, it)| read.contains(it)).collect();
        let is_local = |it: &VariableId| {
            !outer.precedes(*it)
                && !base.parameters.contains(it)
                && !matches!(self.unit[*it].storage, Storage::Static(_))
        };
        let end = if read.iter().any(is_local) { self.end_of_scope() } else { usize::MAX };
        if let Some(clause) = append.filter(|_| !selector.has(Leaf::OmpDispatch)) {
            return self.refuse(clause.span, "'append_args' needs 'construct={dispatch}' in 'match'");
        }
        let mut on_device = Vec::new();
        for clause in clauses.each(&[OmpAdjustArgs]) {
            if !selector.has(Leaf::OmpDispatch) {
                return self.refuse(clause.span, "'adjust_args' needs 'construct={dispatch}' in 'match'");
            }
            on_device.extend(self.reread(&clause.argument, |p| p.adjusted_arguments(base))?);
        }
        if append.is_some() || !on_device.is_empty() {
            selector.keep_to_host();
        }
        let variant = Variant { function, selector, on_device, appended, parameters, end };
        self.openmp.variants.entry(base.name).or_default().push(variant);
        Some(())
    }

    /// ("nothing" | "need_device_ptr") ":" (parameter | number | bound? ":" bound?) ("," …)*
    fn adjusted_arguments(&mut self, base: &Declared) -> Option<Vec<Positions>> {
        if self.word_ahead(0) == Some("need_device_addr") {
            return self
                .refuse(self.token.span, "'need_device_addr' is for references; C has 'need_device_ptr'");
        }
        let is_adjusted = self.eat_word("need_device_ptr");
        if !is_adjusted && !self.eat_word("nothing") {
            return self.refuse(self.token.span, "expected 'nothing' or 'need_device_ptr'");
        }
        self.expect(TokenKind::Colon).ok()?;
        let positions = self.comma_list(|p| {
            let (span, positions) = (p.token.span, p.argument_positions(base)?);
            let is_listed = |index: usize| positions.iter().all(|it| !it.1) && is_among(positions, index, 0);
            let mut listed = base.parameters.iter().enumerate().filter(|&(index, _)| is_listed(index));
            if is_adjusted && listed.any(|(_, &it)| !p.is_pointer(p.unit[it].ty)) {
                return p.refuse(span, "expected a parameter, which for 'need_device_ptr' is a pointer");
            }
            Some(positions)
        })?;
        Some(if is_adjusted { positions } else { Vec::new() })
    }

    fn argument_positions(&mut self, base: &Declared) -> Option<Positions> {
        let name = self.token.identifier();
        if let Some(index) =
            base.parameters.iter().position(|&it| name.is_some() && self.unit[it].name == name)
        {
            self.advance();
            return Some([(index as i128 + 1, false); 2]);
        }
        // bound := number | "omp_num_args" (("+" | "-") number)?
        let bound = |p: &mut Self| match p.eat_word("omp_num_args") {
            true => Some((p.constant_offset(OmpAdjustArgs)?, true)),
            false => Some((p.clause_constant(OmpAdjustArgs, directives::Value::PositiveConstant)?, false)),
        };
        let first = if self.at(TokenKind::Colon) { (1, false) } else { bound(self)? };
        if !self.eat(TokenKind::Colon) {
            return Some([first; 2]);
        }
        let is_open = self.at(TokenKind::Comma) || self.at(TokenKind::RightParen);
        Some([first, if is_open { (0, true) } else { bound(self)? }])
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
        self.openmp.variants.entry(base).or_default().push(Variant::plain(function, selector));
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
        let Some(mut variants) = variants.filter(|_| !self.is_invalid(result)) else { return result };
        let is_complete =
            |variant: &Variant| variant.parameters.iter().all(|&(index, _)| index < arguments.len());
        variants.retain(|variant| self.position() <= variant.end && is_complete(variant));
        let variable = |&argument: &ExprId| named_variable(&self.unit, loaded_place(&self.unit, argument)?);
        let (named, mut arguments, mut prelude) =
            (arguments.iter().map(variable).collect(), arguments.to_vec(), Vec::new());
        for (index, argument) in arguments.iter_mut().enumerate() {
            if variants.iter().flat_map(|variant| &variant.parameters).any(|parameter| parameter.0 == index) {
                *argument = self.held(*argument, &mut prelude, span);
            }
        }
        let mut call = VariantCall { result, callee, arguments, named, prelude, variants };
        let resolved = self.resolved(&call, false, None);
        call.result = self.after_prelude(&call, resolved);
        self.openmp.last_call.insert(call).result
    }

    fn after_prelude(&mut self, call: &VariantCall, result: ExprId) -> ExprId {
        if call.prelude.is_empty() {
            result
        } else {
            self.value_after(call.prelude.clone(), term(result), self.span_of(result))
        }
    }

    /// A selector's condition, with each parameter standing for its argument.
    fn with_arguments(&mut self, call: &VariantCall, condition: Term, span: Span) -> Term {
        let mut parameters: Vec<_> =
            call.variants.iter().flat_map(|variant| variant.parameters.clone()).collect();
        parameters.sort_unstable();
        parameters.dedup();
        if parameters.is_empty() {
            return condition;
        }
        let mut steps = Vec::new();
        let holds = self.temporary(0, &mut steps, span);
        let copies =
            parameters.iter().map(|&(_, parameter)| self.implicit_copy(parameter, span, false)).collect();
        let passing = parameters.iter().map(|&(index, parameter)| term(parameter).set(call.arguments[index]));
        steps.push(Step::with_privates(copies, passing.chain([term(holds).set(!!condition)]).collect()));
        term(self.value_after(steps, term(holds), span))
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
                let condition = self.with_arguments(call, condition, span);
                return self.either(condition, calls, span);
            }
        };
        let given: Vec<_> = dispatch
            .iter()
            .flat_map(|it| it.items(&[OmpIsDevicePtr, OmpHasDeviceAddr]))
            .map(|it| it.variable)
            .collect();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if variant.on_device.iter().any(|&positions| is_among(positions, index, call.arguments.len()))
                && self.is_pointer(self.type_of(*argument))
                && call.named[index].is_none_or(|variable| !given.contains(&variable))
            {
                let pointer = self.pointer_to(Type::VOID);
                let operands = vec![term(*argument).to(pointer), query("omp_get_default_device")];
                *argument = self.built(Term::Routine("omp_get_mapped_ptr", pointer, operands), span);
            }
        }
        let callee = self.function_term(variant.function, span);
        let objects: Vec<_> = dispatch.iter().flat_map(|it| it.items(&[OmpInteropObjects])).collect();
        if let Some(extra) =
            objects.get(variant.appended.count).filter(|_| variant.selector.has(Leaf::OmpDispatch))
        {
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
            steps.push(Step::construct(self.dependent_wait(header, clauses, None)));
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
            let result = self.after_prelude(&call, result);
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
        nowait: Option<&ParsedClause>,
    ) -> Construct {
        let (body, condition) = (
            self.add_statement(StmtKind::Empty, header.span),
            nowait.map_or_else(|| Some(self.long(0, header.span)), |clause| clause.values().first().copied()),
        );
        Construct::Task(Task {
            body,
            privates: Vec::new(),
            condition,
            is_final: None,
            priority: None,
            dependences: self.dependences(clauses),
        })
    }
}
