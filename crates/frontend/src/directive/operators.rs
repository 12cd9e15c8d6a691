//! The operators of reductions and inductions, built in and declared.
//!
//! A declared one is a pair of small functions, whose parameters point to `omp_out` and its like. Its name
//! is bound in the scope of the directive, together with its type.

use ast::directive::{Reduction, ReductionOp};
use ast::{
    Body, ExprId, ExprKind, Function, FunctionAttributes, FunctionId, Linkage, Parameter, Signature, Storage,
    Type, VariableId,
};
use cranelift_entity::EntityRef;
use directives::Clause::*;
use preprocess::TokenKind;
use source::{Span, Symbol};

use super::clause::{Argument, ParsedClause};
use super::header::Header;
use super::items::element_type;
use super::synthesis::{Step, Term, term};
use super::uses::Mark;
use crate::parser::Parser;
use crate::scope::{Entity, Namespace};

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Reduction(ReductionOp),
    Induction { inductor: FunctionId, collector: FunctionId, step: Type },
}

impl Parser<'_> {
    fn operator_key(&self, is_induction: bool, name: Symbol, ty: Type) -> String {
        format!("{is_induction} {} {:?}", self.name(name), self.unit.types.canonical(ty).unqualified())
    }

    /// The declared operator that the clause names, for elements of type `ty`.
    pub(super) fn declared_operator(&self, clause: &ParsedClause, ty: Type) -> Option<Operator> {
        let key = self.operator_key(clause.kind == OmpInduction, clause.identifier?, ty);
        let Entity::Function(function) = self.scopes.lookup(self.spellings.names.lookup(&key)?)? else {
            return None;
        };
        self.openmp.operators.get(&function).copied()
    }

    pub(super) fn reductions_of(&self, clause: &ParsedClause) -> Vec<Reduction> {
        let reduction = |item: &ast::directive::Item| {
            let op = match self
                .declared_operator(clause, self.unit.types.innermost_element(element_type(&self.unit, item)))
            {
                Some(Operator::Reduction(op)) => op,
                _ => clause.operator?,
            };
            Some(Reduction { item: item.clone(), op })
        };
        clause.items().iter().filter_map(reduction).collect()
    }

    /// The identifier or operator that names a reduction or an induction.
    pub(super) fn operator_name(&mut self) -> Option<Symbol> {
        use TokenKind::*;
        let name = match self.token.kind {
            kind @ (Plus | Minus | Star | Amp | Pipe | Caret | AmpAmp | PipePipe) => self.intern(kind.text()),
            _ if let Some(name) = self.identifier_of(self.token) => name,
            _ => {
                let message = format!("'{}' is not a reduction operator", self.spellings.display(self.token));
                return self.refuse(self.token.span, message);
            }
        };
        self.advance();
        Some(name)
    }

    /// name ":" type ("," type)* (":" combiner)?
    pub(super) fn declare_reduction(&mut self, header: &Header) -> Option<()> {
        let clauses = header.all();
        let (name, types, combiner) = self.reread(&header.argument, |p| {
            let name = p.operator_name()?;
            p.expect(TokenKind::Colon).ok()?;
            let types = p.comma_list(Self::operand_type)?;
            Some((name, types, p.eat(TokenKind::Colon).then(|| p.skip_argument())))
        })?;
        let initializer = clauses.get(OmpInitializer);
        let combiner = match (&combiner, clauses.get(OmpCombiner)) {
            (Some(combiner), None) | (None, Some(ParsedClause { argument: combiner, .. })) => combiner,
            _ => return self.refuse(header.span, "'declare reduction' needs exactly one combiner"),
        };
        for (ty, span) in types {
            let operands = [("omp_out", ty), ("omp_in", ty)];
            let (function, _) =
                self.operator_function(combiner, operands, span, |p, _| p.expression().ok())?;
            let mut reads_original = false;
            let mut first = None;
            if let Some(clause) = initializer {
                let operands = [("omp_priv", ty), ("omp_orig", ty)];
                let found = self.operator_function(&clause.argument, operands, span, |p, _| {
                    p.reduction_initializer(ty)
                })?;
                (first, reads_original) = (Some(found.0), found.1);
            }
            let op = ReductionOp::Declared { combiner: function, initializer: first, reads_original };
            self.bind_operator(name, (ty, span), function, Operator::Reduction(op))?;
        }
        Some(())
    }

    /// "omp_priv" "=" initializer | call
    fn reduction_initializer(&mut self, ty: Type) -> Option<ExprId> {
        if self.peek(1).kind != TokenKind::Equal || self.peek(2).kind != TokenKind::LeftBrace {
            return self.expression().ok();
        }
        let (name, span) = self.expect_identifier().ok()?;
        let target = self.identifier_expression(name, span);
        self.advance();
        let value = self.compound_literal(ty, span).ok()?;
        Some(self.assign(target, value, span))
    }

    /// name ":" (type | "(" type "," step-type ")") ("," …)*
    pub(super) fn declare_induction(&mut self, header: &Header) -> Option<()> {
        let (name, types) = self.reread(&header.argument, |p| {
            let name = p.operator_name()?;
            p.expect(TokenKind::Colon).ok()?;
            let pair = |p: &mut Self| {
                let variable = p.operand_type()?;
                p.expect(TokenKind::Comma).ok()?;
                Some((variable, p.operand_type()?.0))
            };
            let types = p.comma_list(|p| match p.at(TokenKind::LeftParen) {
                true => p.directive_parentheses(pair),
                false => p.operand_type().map(|variable| (variable, variable.0)),
            })?;
            Some((name, types))
        })?;
        let [inductor, collector] = [header.all().get(OmpInductor)?, header.all().get(OmpCollector)?];
        for ((ty, span), step) in types {
            let operands = [("omp_var", ty), ("omp_step", step)];
            let (inductor, _) =
                self.operator_function(&inductor.argument, operands, span, |p, _| p.expression().ok())?;
            let operands = [("omp_step", step), ("omp_idx", Type::LONG)];
            let (collector, _) = self.operator_function(&collector.argument, operands, span, |p, step| {
                let (value, step) = (p.expression().ok()?, p.built_place(term(step), span));
                Some(p.assign(step, value, span))
            })?;
            self.bind_operator(
                name,
                (ty, span),
                inductor,
                Operator::Induction { inductor, collector, step },
            )?;
        }
        Some(())
    }

    fn operand_type(&mut self) -> Option<(Type, Span)> {
        let start = self.token.span;
        let (ty, span) = (self.type_name().ok()?, self.span_from(start));
        let has_size = self.unit.types.size_of(ty).is_some_and(|size| size > 0) && self.is_complete(ty);
        if !has_size || self.is_array(ty) || self.is_function(ty) || ty != ty.unqualified() {
            return self.refuse(
                span,
                "this type must be complete, unqualified, and neither an array nor a function",
            );
        }
        Some((ty, span))
    }

    fn bind_operator(
        &mut self,
        name: Symbol,
        (ty, span): (Type, Span),
        function: FunctionId,
        operator: Operator,
    ) -> Option<()> {
        let key = self.operator_key(matches!(operator, Operator::Induction { .. }), name, ty);
        let (key, text) = (self.intern(&key), self.name(name));
        let is_built_in =
            !text.starts_with(|c: char| c.is_alphabetic() || c == '_') || matches!(text, "min" | "max");
        if self.scopes.local(key, Namespace::Ordinary).is_some() || (is_built_in && self.is_arithmetic(ty)) {
            return self.refuse(span, format!("'{text}' is already defined for {}", self.quote(ty)));
        }
        self.scopes.bind(key, Entity::Function(function), span);
        self.openmp.operators.insert(function, operator);
        Some(())
    }

    /// The function that evaluates an expression over two named operands, and whether it uses the second.
    fn operator_function(
        &mut self,
        argument: &Argument,
        operands: [(&str, Type); 2],
        span: Span,
        parse: impl FnOnce(&mut Self, VariableId) -> Option<ExprId>,
    ) -> Option<(FunctionId, bool)> {
        let (start, first) = (Mark::now(&self.unit), self.unit.exprs.len());
        let (variables, expr) = self.scoped(|p| {
            let variables = operands.map(|(name, ty)| {
                let (name, variable) = (p.intern(name), p.hidden_variable(ty, None, span));
                p.unit.variables[variable].name = Some(name);
                p.scopes.bind(name, Entity::Variable(variable), span);
                variable
            });
            (variables, p.reread(argument, |p| parse(p, variables[0]).map(|expr| p.discarded(expr))))
        });
        let (expr, mut parameters) = (expr?, Vec::new());
        for (_, ty) in operands {
            let passed_as = self.pointer_to(ty);
            parameters.push(Parameter { variable: self.hidden_variable(passed_as, None, span), passed_as });
        }
        for id in (first..self.unit.exprs.len()).map(ExprId::new) {
            let ExprKind::Variable(variable) = self.unit[id].kind else { continue };
            if let Some(index) = variables.iter().position(|&it| it == variable) {
                self.unit.exprs[id].kind =
                    ExprKind::Deref(self.built(term(parameters[index].variable), span));
            } else if !start.precedes(variable) && !matches!(self.unit[variable].storage, Storage::Static(_))
            {
                let message = format!("only '{}' and '{}' can be used here", operands[0].0, operands[1].0);
                return self.refuse(self.unit[id].span, message);
            }
        }
        let name = format!("{}.{}", operands[0].0, self.unit.functions.len());
        let function = self.define_function(&name, Type::VOID, parameters, vec![Step::Do(term(expr))], span);
        self.unit.functions[function].attributes.inline = true;
        Some((function, self.variable_facts[variables[1]].is_used))
    }

    /// Adds a function with internal linkage.
    pub(super) fn define_function(
        &mut self,
        name: &str,
        result: Type,
        parameters: Vec<Parameter>,
        body: Vec<Step>,
        span: Span,
    ) -> FunctionId {
        let types = parameters.iter().map(|parameter| parameter.passed_as).collect();
        let ty = self.unit.types.function(Signature {
            result,
            parameters: types,
            variadic: false,
            prototype: true,
        });
        let statement = self.statement_of(Step::Block(body), span);
        let (name, body) =
            (self.intern(name), Some(Body { parameters, statement, end: span, labels: Vec::new() }));
        let (linkage, attributes) = (Linkage::default(), FunctionAttributes::default());
        let function = self.unit.functions.push(Function { name, span, ty, linkage, attributes, body });
        self.function_facts[function].is_used = true;
        function
    }

    pub(super) fn function_term(&mut self, function: FunctionId, span: Span) -> Term {
        term(self.add(ExprKind::Function(function), self.unit[function].ty, span))
    }
}
