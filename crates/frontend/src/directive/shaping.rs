//! Array shaping: `([n][m])p` takes what a pointer points to for an array. The item is rewritten as sections of
//! the pointer itself.

use ast::directive::{Item, Range};
use ast::shapes::same;
use ast::{ExprId, Type};
use directives::{Language, Shape};
use preprocess::TokenKind::{LeftBracket, LeftParen, RightBracket, RightParen};

use super::synthesis::term;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn at_shaped_array(&self) -> bool {
        let opens = |offset| self.peek(offset).kind == LeftParen;
        opens(0) && self.peek(1 + usize::from(opens(1))).kind == LeftBracket
    }

    /// shaped | "(" shaped ")" dimension*, where shaped := "(" ("[" extent "]")+ ")" pointer
    pub(super) fn shaped_item(&mut self) -> Option<Item> {
        let (first, start) = (self.position(), self.token.span);
        let (extents, pointer) = match self.peek(1).kind {
            LeftParen => self.directive_parentheses(Self::shaped_array)?,
            _ => self.shaped_array()?,
        };
        let (mut dimensions, mut binders) = (Vec::new(), Vec::new());
        while self.at(LeftBracket) {
            let Some(&extent) = extents.get(dimensions.len()) else {
                return self
                    .refuse(self.token.span, "this is one subscript more than the shape has dimensions");
            };
            let mut ty = self.type_of(pointer.base);
            dimensions.push(self.dimension(&mut ty, Language::OpenMp, Some(extent))?);
        }
        // Whole rows at the end are one stretch with the dimension before them.
        while let Some(last) = dimensions.last()
            && last.stride.is_none()
            && self.is_whole_extent(last.range, extents[dimensions.len() - 1])
        {
            dimensions.pop();
        }
        let (mut offset, mut length, count) = (term(0), term(1), dimensions.len());
        for (index, (dimension, &extent)) in dimensions.into_iter().zip(&extents).enumerate() {
            let is_stretch = (index + 1 == count && dimension.stride.is_none())
                || self.fold_integer(dimension.range.length) == Some(1);
            let range = if is_stretch {
                dimension.range
            } else {
                self.each_index(dimension.range, dimension.stride, &mut binders)
            };
            (offset, length) = (offset * extent + range.start, term(range.length));
        }
        let row = extents[count..].iter().fold(term(1), |size, &extent| size * extent);
        let (span, text) = (self.span_from(start), self.text_of(first..self.position()));
        let [start, length] = [offset, length].map(|it| self.built((it * row.clone()).to(Type::LONG), span));
        Some(Item { span, text, section: vec![Range { start, length }], binders, ..pointer })
    }

    fn shaped_array(&mut self) -> Option<(Vec<ExprId>, Item)> {
        self.expect(LeftParen).ok()?;
        let mut extents = Vec::new();
        while self.eat(LeftBracket) {
            let extent = self.section_bound()?;
            if self.fold_integer(extent).is_some_and(|known| known <= 0) {
                return self.refuse(self.span_of(extent), "the extents of a shape must be positive");
            }
            extents.push(extent);
            self.expect(RightBracket).ok()?;
        }
        self.expect(RightParen).ok()?;
        let mut pointer = self.list_item(Shape::Items)?;
        for range in std::mem::take(&mut pointer.section) {
            pointer.base = self.subscript(pointer.base, range.start, pointer.span);
        }
        let ty = self.type_of(pointer.base);
        let has_elements =
            self.is_array(ty) || self.unit.types.pointee(ty).is_some_and(|it| self.is_complete(it));
        if !has_elements || !pointer.binders.is_empty() {
            return self.refuse(pointer.span, "only a pointer to a complete type can be given a shape");
        }
        Some((extents, pointer))
    }

    /// Whether a range is known to be all of a dimension.
    pub(super) fn is_whole_extent(&self, range: Range, extent: ExprId) -> bool {
        let length = match self.unit[range.length].kind {
            ast::ExprKind::Binary(ast::BinaryOp::Subtract, rest, start)
                if same(&self.unit, start, range.start) =>
            {
                rest
            }
            _ => range.length,
        };
        self.fold_integer(range.start) == Some(0) && same(&self.unit, length, extent)
    }
}
