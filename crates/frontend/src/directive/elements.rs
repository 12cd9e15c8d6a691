//! Code that treats a variable, an array and a section alike, element by element.

use ast::directive::{Item, Private};
use ast::{ArrayLength, ExprId, Storage, Type, Variable};
use source::Span;

use super::dependences::item_address;
use super::items::element_type;
use super::synthesis::{Step, Term, term};
use super::worksharing::Work;
use crate::parser::Parser;

/// Storage for as many elements as an item has.
#[derive(Clone)]
pub(super) enum Row {
    /// The place of the only one.
    One(Term),
    /// A pointer to the first.
    Many(Term),
}

impl Row {
    pub fn at(&self, index: &Term) -> Term {
        match self {
            Row::One(place) => place.clone(),
            Row::Many(first) => (first.clone() + index.clone()).pointee(),
        }
    }

    pub fn first(&self) -> Term {
        match self {
            Row::One(place) => place.clone().address(),
            Row::Many(first) => first.clone(),
        }
    }
}

pub(super) struct Elements {
    /// Its bounds have been evaluated.
    pub item: Item,
    /// Unqualified, and no array.
    pub ty: Type,
    /// A `long`.
    pub count: ExprId,
    /// The item itself, or inside a construct that copies it, the copy.
    pub own: Row,
}

impl Elements {
    pub fn private(&self, first: bool, last: bool) -> Private {
        Private { item: self.item.clone(), first, last, linear: None }
    }
}

impl Parser<'_> {
    pub(super) fn hold_bounds(&mut self, item: &mut Item, steps: &mut Vec<Step>) {
        for range in &mut item.section {
            [range.start, range.length] =
                [range.start, range.length].map(|it| self.held(it, steps, item.span));
        }
    }

    /// `steps` evaluate the item's bounds.
    pub(super) fn elements_of(&mut self, item: &Item, steps: &mut Vec<Step>) -> Elements {
        let (mut item, span) = (item.clone(), item.span);
        let part = element_type(&self.unit, &item);
        let element = self.unit.types.innermost_element(part);
        let mut count = term(1);
        if self.is_array(part) {
            count = (self.size_term(part, span) / self.size_term(element, span).max(1)).to(Type::LONG);
        }
        self.hold_bounds(&mut item, steps);
        for range in &item.section {
            count = count * term(range.length).max(0);
        }
        let own = match item.section.is_empty() && !self.is_array(part) {
            true => Row::One(term(item.variable)),
            false => Row::Many(item_address(&item).to(self.pointer_to(element))),
        };
        Elements { item, ty: self.unqualified(element), count: self.held(count, steps, span), own }
    }

    /// The storage that the item has here, under a name that no copy hides.
    pub(super) fn original_row(&mut self, of: &Elements, steps: &mut Vec<Step>) -> Row {
        Row::Many(term(self.temporary(of.own.first(), steps, of.item.span)))
    }

    /// Hidden storage that `steps` declare.
    pub(super) fn spare_row(&mut self, of: &Elements, steps: &mut Vec<Step>) -> Row {
        let span = of.item.span;
        let length = match (&of.own, self.fold_integer(of.count).and_then(|it| u32::try_from(it).ok())) {
            (Row::One(_), _) => return Row::One(term(self.storage(of.ty, steps, span))),
            (_, Some(count)) => ArrayLength::Fixed(count.into()),
            (_, None) => {
                let storage = Storage::Length(self.built(term(of.count).to(Type::ULONG), span));
                let length = Variable { name: None, span, ty: Type::ULONG, align: None, storage };
                let length = self.unit.variables.push(length);
                steps.push(Step::Declare(length));
                ArrayLength::Variable(length)
            }
        };
        let array = self.array_of(of.ty, length);
        Row::Many(term(self.storage(array, steps, span)))
    }

    /// Storage that the team shares for the time of `work`.
    pub(super) fn team_row(&mut self, of: &Elements, work: &mut Work) -> ast::VariableId {
        let (span, align) = (of.item.span, i128::from(self.unit.types.align_of(of.ty)));
        let words = (self.bytes_of(of) + align) / 8 + 1;
        let start = term(work.workspace(self, words, span)).to(Type::LONG);
        let aligned = ((start + (align - 1)) / align * align).to(self.pointer_to(of.ty));
        self.temporary(aligned, &mut work.before, span)
    }

    pub(super) fn bytes_of(&mut self, of: &Elements) -> Term {
        self.size_term(of.ty, of.item.span).to(Type::LONG) * of.count
    }

    /// Runs the steps that `body` gives for an index, for each index.
    pub(super) fn each_element(
        &mut self,
        of: &Elements,
        body: impl FnOnce(&mut Self, &Term) -> Vec<Step>,
    ) -> Step {
        if let Row::One(_) = of.own {
            return Step::Block(body(self, &term(0)));
        }
        let index = self.new_counter(of.item.span);
        Step::counting(index, of.count, body(self, &term(index)))
    }

    pub(super) fn copy_row(&mut self, of: &Elements, to: &Row, from: &Row) -> Step {
        self.each_element(of, |_, index| vec![to.at(index).set(from.at(index))])
    }

    pub(super) fn size_term(&mut self, ty: Type, span: Span) -> Term {
        match self.unit.types.size_of(ty) {
            Some(size) => term(i128::from(size)),
            None => term(self.add(ast::ExprKind::SizeOf(ty), Type::ULONG, span)),
        }
    }
}
