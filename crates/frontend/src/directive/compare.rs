//! `atomic compare`. Each form is one update that gives the old value, and plain code around it.

use ast::directive::{Atomic, Construct, MemoryOrder};
use ast::{CompareOp, ExprId, ExprKind, StmtId, StmtKind, Type};
use directives::Clause::*;

use super::header::Header;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use ast::shapes::{loaded_place, same, statements, unconverted};

/// `if (x test compared) x = desired;`
#[derive(Clone, Copy)]
struct Conditional {
    target: ExprId,
    test: CompareOp,
    compared: ExprId,
    /// None if it is the value compared.
    desired: Option<ExprId>,
}

/// The places that are given something.
#[derive(Default)]
struct Captures {
    old: Option<ExprId>,
    new: Option<ExprId>,
    old_on_failure: Option<ExprId>,
    outcome: Option<ExprId>,
}

impl Parser<'_> {
    pub(super) fn atomic_compare(
        &mut self,
        header: &Header,
        body: StmtId,
        order: MemoryOrder,
    ) -> Option<StmtId> {
        let (clauses, span) = (header.all(), self.unit[body].span);
        // A strong comparison, and one order for both outcomes, are what the clauses allow at most.
        clauses.allow(&[OmpHint, OmpUpdate, OmpWeak, OmpMemscope]);
        let order = match (clauses.get(OmpFail).and_then(|clause| clause.keyword()), order) {
            (Some(directives::Word::SeqCst), _) => MemoryOrder::SequentiallyConsistent,
            (Some(directives::Word::Acquire), MemoryOrder::Relaxed) => MemoryOrder::Acquire,
            (Some(directives::Word::Acquire), MemoryOrder::Release) => MemoryOrder::AcquireRelease,
            _ => order,
        };
        if self.has_invalid_part(body) {
            return None;
        }
        let captures = self.flag(clauses, OmpCapture);
        let found = self
            .compare_form(body)
            .filter(|(_, it)| captures == it.old.or(it.new).or(it.old_on_failure).or(it.outcome).is_some());
        let Some((Conditional { target, test, compared, desired }, captures)) = found else {
            let forms = match captures {
                true => "a conditional update of 'x' that also keeps 'x' or the outcome",
                false => "'if (x == e) x = d;', 'if (x < e) x = e;' or 'x = e > x ? e : x'",
            };
            return self.refuse(span, format!("the statement of this 'atomic' must be like {forms}"));
        };
        let ty = self.type_of(target).unqualified();
        if !self.is_scalar(ty) {
            return self.refuse(span, "'atomic' needs a scalar");
        }
        if let Some(clause) = clauses.get(OmpWeak).filter(|_| test != CompareOp::Equal) {
            return self.refuse(clause.span, "'weak' needs a comparison with '=='");
        }

        let mut steps = Vec::new();
        let compared = self.held(compared, &mut steps, span);
        let desired = self.held(term(desired.unwrap_or(compared)).to(ty), &mut steps, span);
        let current = self.add(ExprKind::Old, ty, span);
        let condition = self.atomic_test(term(current), test, compared);
        let condition = self.built(condition, span);
        let value =
            self.add(ExprKind::Conditional { condition, then: desired, otherwise: current }, ty, span);
        let access =
            self.add(ExprKind::Update { target, operand: desired, value, yields_old: true }, ty, span);
        let old = self.storage(ty, &mut steps, span);
        let place = self.built_place(term(old), span);
        let capture = Some(self.add(ExprKind::Assign { target: place, value: access }, ty, span));
        steps.push(Step::construct(Construct::Atomic(Atomic { access, capture, order })));
        let succeeded = self.atomic_test(term(old), test, compared);
        steps.extend(captures.outcome.map(|place| term(place).set(succeeded.clone())));
        steps.extend(captures.old.map(|place| term(place).set(old)));
        steps.extend(captures.new.map(|place| term(place).set(succeeded.clone().select(desired, old))));
        steps.extend(captures.old_on_failure.map(|place| (!succeeded).then(vec![term(place).set(old)])));
        Some(self.block_of(steps, header.span))
    }

    /// Floating values are equal if their representations are: the zeros differ, and a NaN equals itself.
    fn atomic_test(&mut self, old: Term, test: CompareOp, compared: ExprId) -> Term {
        let (ty, span) = (self.type_of(compared), self.span_of(compared));
        if test != CompareOp::Equal || !self.is_float(ty) {
            return old.compare(test, compared);
        }
        let old = self.built(old.to(ty), span);
        let [own_sign, other_sign] = [old, compared].map(|value| {
            let arguments = self.unit.expr_list(&[value]);
            !term(self.add(ExprKind::Builtin { builtin: ast::Builtin::SignBit, arguments }, Type::INT, span))
        });
        let is_nan = |value| term(value).compare(CompareOp::NotEqual, value);
        own_sign.equals(other_sign).and(is_nan(old).select(is_nan(compared), term(old).equals(compared)))
    }

    /// The place and the value of a statement that is one assignment.
    fn assignment_in(&self, statement: StmtId) -> Option<(ExprId, ExprId)> {
        let [only] = statements(&self.unit, statement)[..] else { return None };
        let StmtKind::Expr(expr) = self.unit[only].kind else { return None };
        self.assignment_parts(expr)
    }

    fn assignment_parts(&self, expr: ExprId) -> Option<(ExprId, ExprId)> {
        let ExprKind::Assign { target, value } = self.unit[unconverted(&self.unit, expr)].kind else {
            return None;
        };
        Some((target, value))
    }

    fn reads(&self, value: ExprId, place: ExprId) -> bool {
        loaded_place(&self.unit, value).is_some_and(|loaded| same(&self.unit, loaded, place))
    }

    fn compare_form(&self, body: StmtId) -> Option<(Conditional, Captures)> {
        let [first, second] = match statements(&self.unit, body)[..] {
            [only] => {
                return self.conditional_update(only, None).or_else(|| {
                    let (place, value) = self.assignment_in(only)?;
                    let update = self.conditional_assignment(self.assignment_parts(value)?)?;
                    Some((update, Captures { new: Some(place), ..Captures::default() }))
                });
            }
            [first, second] => [first, second],
            _ => return None,
        };
        let beside = |read, update, is_before: bool| {
            let ((place, value), (update, captures)) =
                (self.assignment_in(read)?, self.conditional_update(update, None)?);
            let (old, new) = (is_before.then_some(place), (!is_before).then_some(place));
            (self.reads(value, update.target) && captures.old_on_failure.is_none())
                .then_some((update, Captures { old, new, ..captures }))
        };
        beside(first, second, true)
            .or_else(|| beside(second, first, false))
            .or_else(|| self.conditional_update(second, Some(self.assignment_in(first)?)))
    }

    /// With `outcome`, an assignment `r = x == e` stands before `if (r)`.
    fn conditional_update(
        &self,
        statement: StmtId,
        outcome: Option<(ExprId, ExprId)>,
    ) -> Option<(Conditional, Captures)> {
        let [only] = statements(&self.unit, statement)[..] else { return None };
        let StmtKind::If { mut condition, then, otherwise } = self.unit[only].kind else {
            let update =
                self.conditional_assignment(self.assignment_in(only).filter(|_| outcome.is_none())?)?;
            return Some((update, Captures::default()));
        };
        if let Some((place, value)) = outcome {
            condition = self.reads(condition, place).then_some(value)?;
        }
        let (target, desired) = self.assignment_in(then)?;
        let update = self.comparison(condition, target, desired)?;
        let mut captures = Captures { outcome: outcome.map(|(place, _)| place), ..Captures::default() };
        if let Some(otherwise) = otherwise {
            captures.old_on_failure =
                Some(self.assignment_in(otherwise).filter(|&(_, value)| self.reads(value, target))?.0);
        }
        (update.test == CompareOp::Equal || (outcome.is_none() && otherwise.is_none()))
            .then_some((update, captures))
    }

    /// `x = condition ? desired : x`
    fn conditional_assignment(&self, (target, value): (ExprId, ExprId)) -> Option<Conditional> {
        let ExprKind::Conditional { condition, then, otherwise } =
            self.unit[unconverted(&self.unit, value)].kind
        else {
            return None;
        };
        self.comparison(condition, target, then).filter(|_| self.reads(otherwise, target))
    }

    fn comparison(&self, condition: ExprId, target: ExprId, desired: ExprId) -> Option<Conditional> {
        use CompareOp::*;
        let ExprKind::Compare(test, left, right) = self.unit[unconverted(&self.unit, condition)].kind else {
            return None;
        };
        let (test, compared) = match test {
            Equal | Less | Greater if self.reads(left, target) => (test, right),
            _ if !self.reads(right, target) => return None,
            Equal => (Equal, left),
            Less => (Greater, left),
            Greater => (Less, left),
            _ => return None,
        };
        if test == Equal {
            return Some(Conditional { target, test, compared, desired: Some(desired) });
        }
        let [a, b] = [compared, desired].map(|value| unconverted(&self.unit, value));
        let is_same_number = self.fold_integer(compared).is_some() && self.fold_integer(desired).is_some();
        (same(&self.unit, a, b) || is_same_number).then_some(Conditional {
            target,
            test,
            compared,
            desired: is_same_number.then_some(desired),
        })
    }
}
