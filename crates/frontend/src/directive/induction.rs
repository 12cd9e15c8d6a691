//! `induction`, and `linear` where no loop op carries it out: each iteration computes the closed form.

use ast::directive::ReductionOp;
use ast::{ExprId, Integer, Type, TypeKind, VariableId};
use directives::Clause::{self, *};
use directives::Word;

use super::clause::{Clauses, ParsedClause};
use super::operators::Operator;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;

/// The code that each iteration runs around the loop's own body.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub opening: Vec<Step>,
    pub closing: Vec<Step>,
}

impl Frame {
    pub fn around(&self, body: Vec<Step>) -> Vec<Step> {
        [&self.opening[..], &body, &self.closing].concat()
    }
}

impl Parser<'_> {
    /// Gives the items of these clauses, other than the loops' `counters`, their values in a logical iteration.
    pub(super) fn inductions(
        &mut self,
        clauses: Clauses,
        kinds: &[Clause],
        (logical, counters): (VariableId, &[VariableId]),
        prelude: &mut Vec<Step>,
    ) -> Option<Frame> {
        let mut frame = Frame::default();
        for clause in clauses.each(kinds) {
            clause.allow(&[Word::Relaxed]);
            if clause.kind == OmpInduction && clause.operand.is_none() {
                return self.refuse(clause.span, "'induction' needs a 'step'");
            }
            let (step, is_strict) = (
                self.held(clause.operand.map_or(term(1), term), prelude, clause.span),
                clause.has(Word::Strict),
            );
            for item in clause.items().iter().filter(|item| !counters.contains(&item.variable)) {
                let elements = self.elements_of(item, prelude);
                if self.declared_operator(clause, elements.ty).is_none() {
                    self.check_step(self.type_of(step), elements.ty, clause)?;
                }
                let initial = self.spare_row(&elements, prelude);
                prelude.push(self.copy_row(&elements, &initial, &elements.own));
                let mut after = |count: Term| {
                    self.each_element(&elements, |p, index| {
                        let place = elements.own.at(index);
                        let advance = p.advanced(clause, (place.clone(), elements.ty), step, count);
                        [vec![place.set(initial.at(index))], advance].concat()
                    })
                };
                frame.opening.push(after(term(logical)));
                // With `strict`, the final value owes nothing to the body.
                frame.closing.extend(is_strict.then(|| after(term(logical) + 1)));
            }
        }
        Some(frame)
    }

    /// An item that is rounded after each step has no closed form.
    fn check_step(&mut self, step: Type, item: Type, clause: &ParsedClause) -> Option<()> {
        let needs_integer = self.is_integer(item) || self.is_pointer(item);
        match () {
            () if item == Type::BOOL && clause.kind == OmpInduction => {
                self.refuse(clause.span, "no such induction is declared for 'bool'")
            }
            () if needs_integer && !self.is_integer(step) => {
                self.refuse(clause.span, "the step of an integer or a pointer must be an integer")
            }
            () => Some(()),
        }
    }

    /// The step, in a type in which many at once are as exact as one after another. For an integer item of at
    /// least `wraps_from` bits that type wraps, since a square that is never used may overflow.
    fn widened(&mut self, step: ExprId, item: Type, wraps_from: u16) -> Term {
        match self.unit.types.integer(item).map(|it| it.bits) {
            None if self.is_pointer(item) => term(step),
            None => {
                let sum = self.built(term(0).to(item) + step, self.span_of(step));
                term(step).to(self.type_of(sum))
            }
            Some(bits) if bits < wraps_from => term(step),
            Some(..=64) => term(step).to(Type::ULONG),
            Some(bits) => {
                term(step).to(self.unit.types.intern(TypeKind::BitInt(Integer { bits, signed: false })))
            }
        }
    }

    /// Takes `count` steps at once.
    fn advanced(
        &mut self,
        clause: &ParsedClause,
        (place, ty): (Term, Type),
        step: ExprId,
        count: Term,
    ) -> Vec<Step> {
        let (mut steps, span) = (Vec::new(), clause.span);
        match (self.declared_operator(clause, ty), clause.operator) {
            (Some(Operator::Induction { inductor, collector, step: ty }), _) => {
                let (distance, index) =
                    (self.storage(ty, &mut steps, span), self.temporary(count, &mut steps, span));
                let mut call = |function, a: Term, b| {
                    let operands = vec![a.address(), term(b).address()];
                    Step::Do(Term::Call(Box::new(self.function_term(function, span)), operands))
                };
                let advance = vec![call(collector, term(distance), index), call(inductor, place, distance)];
                steps.extend([term(distance).set(step), term(index).then(advance)]);
            }
            (_, Some(ReductionOp::Multiply)) => {
                let factor = self.widened(step, ty, 1);
                let [square, left] = [factor, count].map(|it| self.temporary(it, &mut steps, span));
                let next = vec![
                    (term(left) % 2).then(vec![place.clone().set(place * square)]),
                    term(square).set(term(square) * square),
                    term(left).set(term(left) / 2),
                ];
                steps.push(Step::While(term(left), next));
            }
            _ => steps.push(place.clone().set(place + self.widened(step, ty, 65) * count)),
        }
        steps
    }
}
