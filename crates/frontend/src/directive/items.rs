//! List items: variables, members, elements and array sections.

use ast::directive::{Item, Range};
use ast::{ArrayLength, BinaryOp, ExprId, ExprKind, Node, Type, TypeKind, VariableId};
use directives::Shape;
use preprocess::TokenKind;
use source::Span;

use crate::parser::Parser;
use ast::shapes::named_variable;

/// One pair of brackets.
struct Dimension {
    range: Range,
    /// It has a colon; else it is one element.
    is_section: bool,
    /// The length of the array that it applies to.
    extent: Option<i128>,
    span: Span,
}

impl Parser<'_> {
    /// item := variable ("." name | "->" name | "[" index "]" | "[" start? ":" length? "]")* | "*" operand
    pub(super) fn list_item(&mut self, shape: Shape) -> Option<Item> {
        let (first, start) = (self.position(), self.token.span);
        if self.word_ahead(0) == Some("omp_all_memory") {
            return self.refuse(start, "'omp_all_memory' is not supported yet");
        }
        let mut base = match self.eat_identifier() {
            Some((name, span)) => self.identifier_expression(name, span),
            None => self.conditional_expression().ok()?,
        };
        if self.is_invalid(base) {
            return None;
        }
        let Some(variable) = self.first_variable(base).filter(|_| self.unit[base].kind.is_place()) else {
            return self.refuse(start, "expected a variable");
        };
        // The brackets since the last member or pointer; `ty` is what they leave.
        let (mut dimensions, mut ty) = (Vec::new(), self.unit[base].ty);
        while let next @ (TokenKind::LeftBracket | TokenKind::Dot | TokenKind::Arrow) = self.token.kind {
            if next != TokenKind::LeftBracket || self.is_pointer(ty) {
                base = self.element_at(base, &std::mem::take(&mut dimensions))?;
            }
            if next == TokenKind::LeftBracket {
                dimensions.push(self.dimension(&mut ty)?);
            } else {
                base = self.item_member(base)?;
                ty = self.unit[base].ty;
            }
        }
        let span = self.span_from(start);
        let text: String =
            self.tokens.get(first..self.position())?.iter().map(|&it| self.spellings.display(it)).collect();
        if shape == Shape::Variables && (named_variable(&self.unit, base).is_none() || !dimensions.is_empty())
        {
            return self.refuse(span, format!("expected a whole variable, not '{text}'"));
        }
        if self.bit_field(base).is_some() {
            return self.refuse(span, format!("'{text}' is a bit-field, which has no storage of its own"));
        }
        self.check_contiguous(&dimensions)?;
        Some(Item {
            span,
            text,
            variable,
            base,
            section: dimensions.iter().map(|it| it.range).collect(),
            is_implicit: false,
        })
    }

    /// An item for a variable that no clause names.
    pub(super) fn whole_item(&mut self, variable: VariableId, span: Span) -> Item {
        let base = self.add(ExprKind::Variable(variable), self.unit[variable].ty, span);
        Item {
            span,
            text: self.variable_name(variable),
            variable,
            base,
            section: Vec::new(),
            is_implicit: true,
        }
    }

    fn item_member(&mut self, base: ExprId) -> Option<ExprId> {
        let operator = self.advance();
        let (name, span) = self.expect_identifier().ok()?;
        let record = if operator.kind == TokenKind::Arrow { self.arrow(base, operator.span) } else { base };
        Some(self.member(record, name, span)).filter(|&member| !self.is_invalid(member))
    }

    fn first_variable(&self, place: ExprId) -> Option<VariableId> {
        let mut found = None;
        self.unit.walk(Node::Expr(place), &mut |node| {
            if let (Node::Expr(expr), None) = (node, found) {
                found = named_variable(&self.unit, expr);
            }
            found.is_none()
        });
        found
    }

    /// `base` with the dimensions as ordinary subscripts, because the item goes on from there.
    fn element_at(&mut self, base: ExprId, dimensions: &[Dimension]) -> Option<ExprId> {
        dimensions.iter().try_fold(base, |base, dimension| {
            if dimension.is_section {
                return self.refuse(
                    dimension.span,
                    "a member or pointer within an array section is not supported yet",
                );
            }
            Some(self.subscript(base, dimension.range.start, dimension.span))
                .filter(|&it| !self.is_invalid(it))
        })
    }

    /// Reads brackets that apply to `ty`, which becomes the type of the elements.
    fn dimension(&mut self, ty: &mut Type) -> Option<Dimension> {
        let open = self.advance().span;
        let (element, extent) = match self.kind(*ty) {
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                (element, Some(self.long(length.into(), open)))
            }
            TypeKind::Array(element, ArrayLength::Variable(length)) => {
                let place = self.add(ExprKind::Variable(length), self.unit[length].ty, open);
                let value = self.add(ExprKind::Load(place), Type::ULONG, open);
                (element, Some(self.coerce(value, Type::LONG)))
            }
            TypeKind::Array(element, _) | TypeKind::Pointer(element) => (element, None),
            _ => return self.refuse(open, "only an array or a pointer has elements"),
        };
        if !self.is_complete(element) && self.kind(element) != TypeKind::Void {
            return self.refuse(open, "the elements have an incomplete type");
        }
        let on_array = self.unit.types.pointee(*ty).is_none();
        *ty = element;
        let start = if self.at(TokenKind::Colon) { self.long(0, open) } else { self.section_bound()? };
        let is_section = self.eat(TokenKind::Colon);
        let length = match extent {
            _ if !is_section => self.long(1, open),
            _ if !self.at(TokenKind::RightBracket) && !self.at(TokenKind::Colon) => self.section_bound()?,
            Some(extent) => self.add(ExprKind::Binary(BinaryOp::Subtract, extent, start), Type::LONG, open),
            None => {
                return self.refuse(open, "this section needs a length, because the array's is not known");
            }
        };
        if self.at(TokenKind::Colon) {
            return self.refuse(self.token.span, "a stride in an array section is not supported yet");
        }
        let span = open.to(self.token.span);
        self.expect(TokenKind::RightBracket).ok()?;
        let (first, count) = (self.fold_integer(start), self.fold_integer(length));
        let extent = extent.and_then(|extent| self.fold_integer(extent));
        let is_past_end = extent
            .is_some_and(|extent| extent > 0 && first.unwrap_or(0) + count.unwrap_or(0).max(0) > extent);
        if is_past_end || (on_array && first.is_some_and(|first| first < 0)) {
            return self.refuse(span, "this section lies outside the array");
        }
        if count.is_some_and(|count| count < 0) {
            return self.refuse(span, "the length of a section cannot be negative");
        }
        Some(Dimension { range: Range { start, length }, is_section, extent, span })
    }

    fn section_bound(&mut self) -> Option<ExprId> {
        let value = self.directive_expression()?;
        if !self.is_integer(self.unit[value].ty) {
            return self.refuse(self.unit[value].span, "the bounds of a section must be integers");
        }
        Some(self.coerce(value, Type::LONG))
    }

    /// Refuses a section that is known to have gaps: part of a row, for more than one row.
    fn check_contiguous(&mut self, dimensions: &[Dimension]) -> Option<()> {
        let mut has_many_rows = false;
        for dimension in dimensions {
            let (first, count) =
                (self.fold_integer(dimension.range.start), self.fold_integer(dimension.range.length));
            let is_partial = first.is_some_and(|first| first != 0)
                || count.zip(dimension.extent).is_some_and(|(count, extent)| count != extent);
            if has_many_rows && is_partial {
                return self.refuse(dimension.span, "this section is not contiguous");
            }
            has_many_rows |= count.is_some_and(|count| count > 1);
        }
        Some(())
    }
}

/// The type of the item, or of its elements if it is a section.
pub(super) fn element_type(unit: &ast::Unit, item: &Item) -> Type {
    item.section.iter().fold(unit[item.base].ty, |ty, _| match unit.types.kind(ty) {
        TypeKind::Array(element, _) | TypeKind::Pointer(element) => element,
        _ => ty,
    })
}

/// Whether the item lies in what its variable points to, and not in the variable.
pub(super) fn is_behind_pointer(unit: &ast::Unit, item: &Item) -> bool {
    let is_whole = item.section.is_empty() && named_variable(unit, item.base).is_some();
    !is_whole && unit.types.pointee(unit[item.variable].ty).is_some()
}
