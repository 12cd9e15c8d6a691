//! List items: variables, members, elements and array sections.

use ast::directive::{Binder, Item, Range};
use ast::{ArrayLength, BinaryOp, ExprId, ExprKind, Node, Type, TypeKind, VariableId};
use directives::{Language, Shape};
use preprocess::TokenKind;
use source::Span;

use super::dependences::ALL_MEMORY;
use super::member_copies::owner;
use super::synthesis::term;
use crate::parser::Parser;
use ast::shapes::named_variable;

/// One pair of brackets.
pub(super) struct Dimension {
    pub range: Range,
    /// It has a colon; else it is one element.
    is_section: bool,
    pub stride: Option<ExprId>,
    has_assumed_size: bool,
    span: Span,
}

impl Parser<'_> {
    /// item := variable ("." name | "->" name | "[" index "]" | "[" start? ":" length? "]")* | "*" operand
    /// An item of an OpenMP clause.
    pub(super) fn list_item(&mut self, shape: Shape) -> Option<Item> {
        self.item_in(Language::OpenMp, shape)
    }

    pub(super) fn item_in(&mut self, language: Language, shape: Shape) -> Option<Item> {
        let (first, start) = (self.position(), self.token.span);
        if self.word_ahead(0) == Some(ALL_MEMORY) {
            self.advance();
            return Some(Item { text: ALL_MEMORY.into(), ..self.item_addressed(term(0), start) });
        }
        if language == Language::OpenMp && shape == Shape::Items && self.at_shaped_array() {
            return self.shaped_item();
        }
        let starts_with_call = shape == Shape::Items
            && self.peek(1).kind == TokenKind::LeftParen
            && self.word_ahead(0).is_some();
        let mut base = match (!starts_with_call).then(|| self.eat_identifier()).flatten() {
            Some((name, span)) => self.identifier_expression(name, span),
            None => self.conditional_expression().ok()?,
        };
        if self.is_invalid(base) {
            return None;
        }
        let variable = if starts_with_call {
            Some(self.hidden_variable(Type::CHAR, None, start))
        } else {
            self.first_variable(base)
        };
        let Some(variable) = variable.filter(|_| self.unit[base].kind.is_place()) else {
            return self.refuse(start, "expected a variable");
        };
        // The brackets since the last member or pointer; `ty` is what they leave.
        let (mut dimensions, mut ty) = (Vec::new(), self.unit[base].ty);
        let (mut binders, mut rows) = (Vec::new(), None);
        let item = |p: &Self, base, dimensions: &[Dimension], binders: &[Binder], rows: Option<Box<Item>>| {
            let text = p.tokens.get(first..p.position())?.iter().map(|&it| p.spellings.display(it)).collect();
            let (section, binders) = (dimensions.iter().map(|it| it.range).collect(), binders.to_vec());
            let (span, is_row) = (p.span_from(start), rows.is_some());
            Some(Item {
                span,
                text,
                variable: owner(&p.unit, base).unwrap_or(variable),
                base,
                section,
                is_implicit: false,
                allocation: None,
                binders,
                rows,
                is_row,
                has_assumed_size: dimensions.iter().any(|it| it.has_assumed_size),
            })
        };
        while let next @ (TokenKind::LeftBracket | TokenKind::Dot | TokenKind::Arrow) = self.token.kind {
            if next == TokenKind::LeftBracket
                && self.is_pointer(ty)
                && dimensions.iter().any(|it: &Dimension| it.is_section)
            {
                rows = Some(Box::new(item(self, base, &dimensions, &binders, rows)?));
                for dimension in dimensions.iter_mut().filter(|it| it.is_section) {
                    dimension.range = self.each_index(dimension.range, dimension.stride.take(), &mut binders);
                    dimension.is_section = false;
                }
            }
            if next != TokenKind::LeftBracket || self.is_pointer(ty) {
                base = self.element_at(base, &std::mem::take(&mut dimensions))?;
            }
            if next == TokenKind::LeftBracket {
                dimensions.push(self.dimension(&mut ty, language, None)?);
            } else {
                base = self.item_member(base)?;
                ty = self.unit[base].ty;
            }
        }
        let strided = dimensions.iter().rposition(|it| it.stride.is_some()).map_or(0, |last| last + 1);
        for dimension in &mut dimensions[..strided] {
            dimension.range = self.each_index(dimension.range, dimension.stride, &mut binders);
        }
        let item = item(self, base, &dimensions, &binders, rows)?;
        let (span, text) = (item.span, &item.text);
        if shape == Shape::Variables && (named_variable(&self.unit, base).is_none() || !dimensions.is_empty())
        {
            return self.refuse(span, format!("expected a whole variable, not '{text}'"));
        }
        if self.bit_field(base).is_some() {
            return self.refuse(span, format!("'{text}' is a bit-field, which has no storage of its own"));
        }
        Some(item)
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
            allocation: None,
            binders: Vec::new(),
            rows: None,
            is_row: false,
            has_assumed_size: false,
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
                return self.refuse(dimension.span, "a section of an array cannot be followed by a member");
            }
            Some(self.subscript(base, dimension.range.start, dimension.span))
                .filter(|&it| !self.is_invalid(it))
        })
    }

    /// Reads brackets that apply to `ty`, which becomes the type of the elements. `shaped` is the extent that a
    /// pointer has been given.
    pub(super) fn dimension(
        &mut self,
        ty: &mut Type,
        language: Language,
        shaped: Option<ExprId>,
    ) -> Option<Dimension> {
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
        let extent = shaped.or(extent);
        if !self.is_complete(element) && self.kind(element) != TypeKind::Void {
            return self.refuse(open, "the elements have an incomplete type");
        }
        let on_array = self.unit.types.pointee(*ty).is_none();
        *ty = element;
        let start = if self.at(TokenKind::Colon) { self.long(0, open) } else { self.section_bound()? };
        let is_section = self.eat(TokenKind::Colon);
        let is_given = |p: &Self| !p.at(TokenKind::RightBracket) && !p.at(TokenKind::Colon);
        let length = if is_section && is_given(self) { Some(self.section_bound()?) } else { None };
        if language == Language::OpenAcc && self.at(TokenKind::Colon) {
            return self.refuse(self.token.span, "a subarray has no stride");
        }
        let has_stride = is_section && self.eat(TokenKind::Colon) && is_given(self);
        let stride = if has_stride { Some(self.section_bound()?) } else { None };
        if stride.and_then(|stride| self.fold_integer(stride)).is_some_and(|stride| stride <= 0) {
            return self.refuse(open, "the stride of a section must be positive");
        }
        let stride = stride.filter(|&stride| self.fold_integer(stride) != Some(1));
        let has_assumed_size = is_section && length.or(extent).is_none();
        let length = match (length, extent) {
            (Some(length), _) => length,
            _ if !is_section => self.long(1, open),
            (_, Some(extent)) => {
                let rest = self.add(ExprKind::Binary(BinaryOp::Subtract, extent, start), Type::LONG, open);
                stride.map_or(rest, |stride| {
                    let one = self.long(1, open);
                    let steps =
                        [(BinaryOp::Add, stride), (BinaryOp::Subtract, one), (BinaryOp::Divide, stride)];
                    steps.into_iter().fold(rest, |left, (op, right)| self.binary(op, left, right, open))
                })
            }
            _ => self.long(0, open),
        };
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
        Some(Dimension { range: Range { start, length }, is_section, stride, has_assumed_size, span })
    }

    pub(super) fn section_bound(&mut self) -> Option<ExprId> {
        let value = self.directive_expression()?;
        if !self.is_integer(self.unit[value].ty) {
            return self.refuse(self.unit[value].span, "the bounds of a section must be integers");
        }
        Some(self.coerce(value, Type::LONG))
    }

    /// Whether a section is known to have gaps: part of a row, for more than one row.
    pub(super) fn has_gaps(&self, item: &Item) -> bool {
        let (mut ty, mut has_many_rows) = (self.unit[item.base].ty, false);
        item.section.iter().any(|range| {
            let (first, count) = (self.fold_integer(range.start), self.fold_integer(range.length));
            let mut is_partial = first.is_some_and(|first| first != 0);
            if let TypeKind::Array(_, ArrayLength::Fixed(extent)) = self.kind(ty) {
                is_partial |= count.is_some_and(|count| count != extent.into());
            }
            if let TypeKind::Array(element, _) | TypeKind::Pointer(element) = self.kind(ty) {
                ty = element;
            }
            let is_repeated = has_many_rows;
            has_many_rows |= count.is_some_and(|count| count > 1);
            is_repeated && is_partial
        })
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
