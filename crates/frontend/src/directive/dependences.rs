//! `depend` and `depobj`.

use abi::{Entry, dependence};
use ast::directive::{DependenceKind, Item};
use ast::{StmtId, Type, VariableId};
use directives::Clause::*;
use directives::{Shape, Word};
use preprocess::TokenKind;
use source::Span;

use super::clause::{Argument, Clauses, ParsedClause};
use super::header::Header;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;

pub(super) const ALL_MEMORY: &str = "omp_all_memory";

const KINDS: [(Word, DependenceKind); 6] = [
    (Word::In, DependenceKind::In),
    (Word::Out, DependenceKind::Out),
    (Word::Inout, DependenceKind::Out),
    (Word::Mutexinoutset, DependenceKind::MutexInOutSet),
    (Word::Inoutset, DependenceKind::InOutSet),
    (Word::Depobj, DependenceKind::Object),
];

const _: () = assert!(DependenceKind::Event as u32 == dependence::EVENT);

fn number(kind: DependenceKind) -> Term {
    term(kind as i128)
}

/// The address of the item's first element.
pub(super) fn item_address(item: &Item) -> Term {
    item.section.iter().fold(term(item.base), |array, range| (array + range.start).pointee()).address()
}

impl Parser<'_> {
    pub(super) fn dependences(&mut self, clauses: Clauses) -> Vec<(DependenceKind, Item)> {
        let mut dependences = Vec::new();
        for clause in clauses.each(&[OmpDepend]) {
            let items = self.typed_items(clause);
            if clause.iterators().is_empty() {
                dependences.extend(items);
                continue;
            }
            let pointer = self.pointer_to(Type::VOID);
            let list = self.hidden_variable(pointer, None, clause.span);
            let appends =
                items.iter().map(|(kind, item)| self.append_dependence(list, *kind, item)).collect();
            let collect = self.over_iterators(clause.iterators(), appends, clause.span);
            dependences.push(self.dependence_list(list, collect, clause.span));
        }
        dependences
    }

    fn typed_items(&mut self, clause: &ParsedClause) -> Vec<(DependenceKind, Item)> {
        let Some(kind) = clause.choice(&KINDS) else {
            self.error(clause.span, "'depend' needs a type, such as 'in:'");
            return Vec::new();
        };
        clause
            .items()
            .iter()
            .filter_map(|item| Some((self.dependence_kind(kind, item)?, item.clone())))
            .collect()
    }

    fn dependence_kind(&mut self, kind: DependenceKind, item: &Item) -> Option<DependenceKind> {
        match (kind, item.text == ALL_MEMORY) {
            (DependenceKind::Out, true) => Some(DependenceKind::AllMemory),
            (_, true) => self.refuse(item.span, "'omp_all_memory' needs 'out' or 'inout'"),
            (DependenceKind::Object, _) => self.check_depend_object(item).map(|()| kind),
            _ => Some(kind),
        }
    }

    fn check_depend_object(&mut self, item: &Item) -> Option<()> {
        let ty = super::items::element_type(&self.unit, item);
        let tag = self.unit.types.record(ty).and_then(|record| record.name);
        if tag.is_none_or(|tag| self.name(tag) != "omp_depend_t") {
            return self.refuse(item.span, format!("'{}' must be an 'omp_depend_t'", item.text));
        }
        Some(())
    }

    /// An item whose address is this integer or pointer.
    pub(super) fn item_addressed(&mut self, address: Term, span: Span) -> Item {
        let (pointer, variable) = (self.pointer_to(Type::CHAR), self.hidden_variable(Type::CHAR, None, span));
        Item {
            base: self.built_place(address.to(pointer).pointee(), span),
            ..self.whole_item(variable, span)
        }
    }

    pub(super) fn append_dependence(&mut self, list: VariableId, kind: DependenceKind, item: &Item) -> Step {
        term(list)
            .set(Term::Service(Entry::DependenceAppend, vec![term(list), item_address(item), number(kind)]))
    }

    /// The one dependence that stands for all that `appends` add to `list`.
    pub(super) fn dependence_list(
        &mut self,
        list: VariableId,
        appends: Vec<Step>,
        span: Span,
    ) -> (DependenceKind, Item) {
        let steps = [vec![Step::Declare(list), term(list).set(0)], appends].concat();
        let list = self.value_after(steps, term(list), span);
        (DependenceKind::List, self.item_addressed(term(list), span))
    }

    /// Each clause acts on the object that it names, or else on the directive's.
    pub(super) fn depobj(&mut self, header: &Header) -> Option<StmtId> {
        let named = if let Argument::Items(items) = &header.argument { &items[..] } else { &[] };
        let mut steps = Vec::new();
        for clause in header.all().each(&[OmpDepend, OmpDependenceUpdate, OmpDestroy, OmpInit]) {
            let (kind, item, own) = match clause.kind {
                OmpDepend => match &self.typed_items(clause)[..] {
                    [(kind, item)] if *kind != DependenceKind::Object => {
                        (number(*kind), Some(item.clone()), Vec::new())
                    }
                    [] => return None,
                    _ => {
                        return self
                            .refuse(clause.span, "'depend' on 'depobj' takes one item that is no 'depobj'");
                    }
                },
                OmpInit => {
                    let (kind, item, object) = self.reread(&clause.argument, Self::depend_information)?;
                    (number(kind), Some(item), vec![object])
                }
                OmpDependenceUpdate => {
                    let (kind, object) = self.reread(&clause.argument, Self::updated_object)?;
                    (number(kind), None, Vec::from_iter(object))
                }
                _ => (term(i128::from(dependence::DESTROYED)), None, clause.items().to_vec()),
            };
            let mut objects = [named, &own].concat();
            objects.dedup_by(|a, b| a.text == b.text);
            let ([object], true) = (&objects[..], named.is_empty() || header.clauses.len() == 1) else {
                return self
                    .refuse(clause.span, "each clause of 'depobj' acts on exactly one object of its own");
            };
            self.fill_depend_object(object, item.as_ref(), kind, &mut steps)?;
        }
        Some(self.block_of(steps, header.span))
    }

    /// An `omp_depend_t` is an `abi::Dependence`.
    fn fill_depend_object(
        &mut self,
        object: &Item,
        item: Option<&Item>,
        kind: Term,
        steps: &mut Vec<Step>,
    ) -> Option<()> {
        self.check_depend_object(object)?;
        let (pointer, kinds) = (self.pointer_to(Type::VOID), self.pointer_to(Type::UINT));
        let (address, addresses) =
            (self.held(item_address(object), steps, object.span), self.pointer_to(pointer));
        steps.extend(item.map(|item| term(address).to(addresses).pointee().set(item_address(item))));
        steps.push((term(address).to(addresses) + 1).to(kinds).pointee().set(kind));
        Some(())
    }

    fn dependence_type(&mut self) -> Option<DependenceKind> {
        let found = KINDS[..5].iter().find(|(word, _)| self.eat_word(word.spelling())).map(|&(_, kind)| kind);
        found.or_else(|| self.refuse(self.token.span, "expected a type of dependence, such as 'in'"))
    }

    /// type (":" object)?
    fn updated_object(&mut self) -> Option<(DependenceKind, Option<Item>)> {
        let kind = self.dependence_type()?;
        Some((kind, if self.eat(TokenKind::Colon) { Some(self.list_item(Shape::Items)?) } else { None }))
    }

    /// type "(" item ")" ":" object
    fn depend_information(&mut self) -> Option<(DependenceKind, Item, Item)> {
        let kind = self.dependence_type()?;
        let item = self.directive_parentheses(|p| p.list_item(Shape::Items))?;
        self.expect(TokenKind::Colon).ok()?;
        Some((self.dependence_kind(kind, &item)?, item, self.list_item(Shape::Items)?))
    }
}
