//! Warnings about programs that are valid but probably wrong. None of them changes the tree.
//!
//! Each is given only where the mistake is certain or GCC would give it too, so `-Werror` builds go on.

mod flow;
mod format;
mod operators;
mod uninitialized;

use ast::shapes::unconverted;
use ast::{ArrayLength, ExprId, ExprKind, FunctionId, Node, StmtId, StmtKind, Storage, TypeKind};
use source::Diagnostic;

pub(crate) use self::format::Format;
use crate::parser::Parser;

impl Parser<'_> {
    /// Checks a function whose body is complete and has no errors.
    pub(crate) fn lint_function(&mut self, id: FunctionId) {
        let function = &self.unit[id];
        let Some(body) = function.body.as_ref().filter(|_| !self.map.is_system_header(function.span)) else {
            return;
        };
        let mut found = Vec::new();
        let enters_expressions = self.has_statement_expression || self.diagnostics.may_warn("array-bounds");
        self.unit.walk(Node::Stmt(body.statement), &mut |node| {
            found.extend(match node {
                Node::Stmt(statement) => self.lint_statement(statement),
                Node::Expr(_) if !enters_expressions => return false,
                Node::Expr(expr) => self.index_out_of_bounds(expr),
            });
            true
        });
        if self.diagnostics.may_warn("uninitialized") {
            found.extend(uninitialized::reads(self, body.statement));
        }
        let (name, result) =
            (self.name(function.name), self.unit.types.signature(function.ty).map(|it| it.result));
        if self.diagnostics.may_warn("return-type")
            && name != "main"
            && result.is_some_and(|ty| !self.is_void(ty))
            && flow::reaches_end(self, body.statement)
        {
            let message = format!("'{name}' can reach its end without returning a value");
            found.push(Diagnostic::warning(body.end, "return-type", message));
        }
        found.into_iter().for_each(|warning| self.report(warning));
    }

    fn lint_statement(&self, id: StmtId) -> Option<Diagnostic> {
        let span = self.unit[id].span;
        match self.unit[id].kind {
            StmtKind::Expr(value) if self.is_wasted(value) => {
                Some(Diagnostic::warning(span, "unused-value", "the value of this expression is not used"))
            }
            StmtKind::Return(Some(value)) => self.local_address(value),
            StmtKind::Switch { value, body } if self.diagnostics.may_warn("switch") => {
                let missing = self.unhandled_enumerators(value, body).filter(|names| !names.is_empty())?;
                let more = if missing.len() > 4 { " and others" } else { "" };
                let message = format!(
                    "the 'switch' has no case for '{}'{more}",
                    missing[..missing.len().min(4)].join("', '")
                );
                Some(Diagnostic::warning(self.span_of(value), "switch", message))
            }
            StmtKind::If { then, otherwise, .. } => {
                let last = &self.unit[otherwise.unwrap_or(then)];
                let is_generated = self.map.is_from_macro(span) || self.map.is_from_macro(last.span);
                match (&last.kind, otherwise) {
                    _ if is_generated => None,
                    (StmtKind::Empty, _) if self.map.text(last.span) == b";" => {
                        Some(Diagnostic::warning(last.span, "empty-body", "the body is only this ';'"))
                    }
                    (StmtKind::If { otherwise: Some(_), .. }, None) => Some(
                        Diagnostic::warning(span, "dangling-else", "the 'else' belongs to the inner 'if'")
                            .help("put the inner 'if' in braces"),
                    ),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether a discarded expression computes something for nothing. What a macro gives may be ignored.
    fn is_wasted(&self, value: ExprId) -> bool {
        use ExprKind::*;
        let ast::Expr { kind, ty, span } = self.unit[value];
        !self.is_void(ty)
            && !self.map.is_from_macro(span)
            && match kind {
                Comma(_, last) => self.is_wasted(last),
                Binary(..) | Compare(..) | Unary(..) | PointerAdd { .. } | Constant(_) | AddressOf(_) => true,
                Load(_) => !self.has_side_effects(value),
                _ => false,
            }
    }

    fn local_address(&self, value: ExprId) -> Option<Diagnostic> {
        let ExprKind::AddressOf(place) = self.unit[unconverted(&self.unit, value)].kind else { return None };
        let ExprKind::Variable(id) = self.unit[self.whole_object(place)].kind else { return None };
        let is_local =
            matches!(self.unit[id].storage, Storage::Automatic(_)) && self.is_pointer(self.type_of(value));
        let message =
            format!("this returns the address of the local variable '{}'", self.name(self.unit[id].name?));
        is_local.then(|| Diagnostic::warning(self.span_of(value), "return-local-addr", message))
    }

    /// For a `switch` on an enumeration that has no `default`.
    fn unhandled_enumerators(&self, value: ExprId, body: StmtId) -> Option<Vec<&str>> {
        let TypeKind::Enum(id) = self.kind(self.type_of(ast::shapes::unpromoted(&self.unit, value))) else {
            return None;
        };
        let integer = self.unit.types.integer(self.type_of(value))?;
        let (mut ranges, mut has_default) = (Vec::new(), false);
        self.unit.walk(Node::Stmt(body), &mut |node| {
            let Node::Stmt(statement) = node else { return false };
            match self.unit[statement].kind {
                StmtKind::Case(low, high) => {
                    ranges.push([low, high].map(|end| crate::constant::wrap(end.get() as i128, integer)))
                }
                StmtKind::Default => has_default = true,
                StmtKind::Switch { .. } => return false,
                _ => {}
            }
            true
        });
        ranges.sort_unstable();
        let is_handled = |value: i128| {
            ranges[..ranges.partition_point(|range| range[0] <= value)]
                .last()
                .is_some_and(|range| value <= range[1])
        };
        let missing = self.unit.types.enums[id].enumerators.iter().filter(|(_, value)| !is_handled(*value));
        (!has_default).then(|| missing.map(|&(name, _)| self.name(name)).collect())
    }

    /// A read or write of a named array at a constant index. In a macro, the access may be a dead arm.
    fn index_out_of_bounds(&self, expr: ExprId) -> Option<Diagnostic> {
        use ExprKind::*;
        let (Load(place) | Assign { target: place, .. } | Update { target: place, .. }) =
            self.unit[expr].kind
        else {
            return None;
        };
        let Deref(address) = self.unit[place].kind else { return None };
        let PointerAdd { pointer, index, subtract: false } = self.unit[address].kind else { return None };
        let AddressOf(array) = self.unit[pointer].kind else { return None };
        let (Variable(id), TypeKind::Array(element, ArrayLength::Fixed(length))) =
            (self.unit[array].kind, self.kind(self.type_of(array)))
        else {
            return None;
        };
        let (index, span) = (self.constant_value(index)?, self.span_of(place));
        let is_outside = !(0..length.into()).contains(&index)
            && length > 0
            && self.plain(element) == self.plain(self.type_of(place));
        let name = self.name(self.unit[id].name?);
        (is_outside && !self.map.is_from_macro(span)).then(|| {
            Diagnostic::warning(
                span,
                "array-bounds",
                format!("index {index} is outside '{name}', whose length is {length}"),
            )
        })
    }
}
