//! Function calls.

use ast::{ExprId, ExprKind, FunctionId, Type};
use preprocess::TokenKind;
use smallvec::SmallVec;
use source::{Diagnostic, Span};

use super::Purpose;
use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    /// `(` ( assignment-expression ( `,` assignment-expression )* )? `)`
    pub(crate) fn arguments(&mut self) -> Parsed<SmallVec<[ExprId; 8]>> {
        self.in_parentheses(|p| {
            let mut arguments = SmallVec::new();
            while !(arguments.is_empty() && p.at(TokenKind::RightParen)) {
                arguments.push(p.assignment_expression()?);
                if !p.eat(TokenKind::Comma) {
                    break;
                }
            }
            Ok(arguments)
        })
    }

    /// The function that a callee names directly.
    pub(crate) fn called_function(&self, callee: ExprId) -> Option<FunctionId> {
        crate::constant::called_function(&self.unit, callee)
    }

    pub(crate) fn call(&mut self, callee: ExprId, arguments: &mut [ExprId], span: Span) -> ExprId {
        let callee = self.value(callee);
        let ty = self.unit.types.pointee(self.type_of(callee)).unwrap_or(self.type_of(callee));
        let Some(signature) = self.unit.types.signature(ty) else {
            if self.is_error(ty) {
                return self.invalid(span);
            }
            return self.reject(
                self.span_of(callee),
                format!("cannot call {}, which is not a function", self.quote(self.type_of(callee))),
            );
        };
        let (result, wanted, given) = (signature.result, signature.parameters.len(), arguments.len());
        if signature.prototype && (given < wanted || (given > wanted && !signature.variadic)) {
            let function = self.called_function(callee).map(|id| &self.unit[id]);
            let name =
                function.map_or("the function".into(), |function| format!("'{}'", self.name(function.name)));
            let (amount, least) = (
                if given < wanted { "few" } else { "many" },
                if signature.variadic { "at least " } else { "" },
            );
            let error = Diagnostic::error(
                span,
                format!("too {amount} arguments: {name} takes {least}{wanted}, but is given {given}"),
            );
            self.report(error.label(function.map_or(Span::NONE, |function| function.span), "declared here"));
            return self.invalid(span);
        }
        if !self.is_void(result) && !self.is_complete(result) {
            return self
                .reject(span, format!("the function returns the incomplete type {}", self.quote(result)));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument =
                match self.unit.types.signature(ty).and_then(|signature| signature.parameters.get(index)) {
                    Some(&parameter) => self.pass(*argument, parameter, index),
                    None => self.promote_argument(*argument),
                };
        }
        self.called_function(callee).and_then(|function| self.lint_format(function, arguments, span));
        let arguments = self.unit.expr_list(arguments);
        self.add(ExprKind::Call { callee, arguments }, result, span)
    }

    pub(crate) fn pass(&mut self, argument: ExprId, parameter: Type, index: usize) -> ExprId {
        let value = self.value(argument);
        let (from, span) = (self.type_of(value), self.span_of(value));
        if !self.is_complete(parameter) {
            return self
                .reject(span, format!("the parameter has the incomplete type {}", self.quote(parameter)));
        }
        // A transparent union is passed in the same register as its members.
        if let Some(union) = self.unit.types.record(parameter).filter(|record| record.transparent)
            && self.is_scalar(from)
        {
            let takes =
                |field: &ast::Field| match (self.unit.types.pointee(from), self.unit.types.pointee(field.ty))
                {
                    (Some(from), Some(to)) => {
                        self.is_void(from) || self.is_void(to) || self.compatible_pointees(from, to)
                    }
                    (None, Some(_)) => self.is_null_pointer_constant(value),
                    _ => self.compatible(from, field.ty.unqualified()),
                };
            if let Some(field) = union.fields.iter().position(takes) {
                return self.union_of(parameter, field, value, span);
            }
        }
        self.assignment_conversion(value, parameter, Purpose::Argument(index))
    }
}
