//! The `iterator` modifier, which repeats a clause's items over ranges.

use ast::directive::Binder;
use ast::{CompareOp, ExprId, Type, VariableId};
use preprocess::TokenKind;
use source::Span;

use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use crate::scope::Entity;

pub(super) struct RangeIterator {
    pub variable: VariableId,
    begin: ExprId,
    end: ExprId,
    step: Option<ExprId>,
}

fn count_between(begin: ExprId, end: ExprId, step: ExprId) -> Term {
    let counts_up = term(step).compare(CompareOp::Greater, 0);
    let (high, low) = (counts_up.clone().select(end, begin), counts_up.clone().select(begin, end));
    let distance = (high.clone() - low.clone()).to(Type::LONG) - 1;
    low.below(high).select(distance / counts_up.select(step, term(0) - step) + 1, 0)
}

impl Parser<'_> {
    /// The iterators as the binders of a mapped item. A pointer counts in bytes.
    pub(super) fn binders_of(&mut self, iterators: &[RangeIterator], span: Span) -> Vec<Binder> {
        let binder = |&RangeIterator { variable, begin, end, step }: &RangeIterator| {
            let step = self.built(step.map_or(term(1), term).to(Type::LONG), span);
            let stride = (term(begin) + step).to(Type::LONG) - term(begin).to(Type::LONG);
            let stride = if self.is_pointer(self.unit[variable].ty) { stride } else { term(step) };
            let parts = [term(begin), count_between(begin, end, step), stride];
            let [start, count, step] = parts.map(|part| self.built(part.to(Type::LONG), span));
            Binder::Counter { variable, start, count, step }
        };
        iterators.iter().map(binder).collect()
    }

    /// iterator := type? name "=" begin ":" end (":" step)?
    ///
    /// The names are bound in the current scope.
    pub(super) fn iterator_definitions(&mut self) -> Option<Vec<RangeIterator>> {
        let definitions = self.comma_list(|p| {
            let start = p.position();
            let equal = (0..).find(|&ahead| {
                matches!(p.peek(ahead).kind, TokenKind::Equal | TokenKind::PragmaEnd | TokenKind::End)
            })?;
            let mut ty = Type::INT;
            if equal > 1 {
                ty = p.with_token(start + equal - 1, TokenKind::RightParen, |p| p.type_name()).ok()?;
            }
            let (name, span) = p.expect_identifier().ok()?;
            if !p.is_integer(ty) && !p.is_pointer(ty) {
                return p.refuse(span, "an iterator must be an integer or a pointer");
            }
            p.expect(TokenKind::Equal).ok()?;
            let begin = p.directive_expression()?;
            p.expect(TokenKind::Colon).ok()?;
            let end = p.directive_expression()?;
            let step = if p.eat(TokenKind::Colon) { Some(p.directive_expression()?) } else { None };
            if step.is_some_and(|step| !p.is_integer(p.type_of(step)) || p.fold_integer(step) == Some(0)) {
                return p.refuse(span, "the step of an iterator must be an integer other than 0");
            }
            let [begin, end] = [begin, end].map(|bound| p.cast(bound, ty, p.span_of(bound)));
            let variable = p.hidden_variable(ty.unqualified(), None, span);
            p.unit.variables[variable].name = Some(name);
            Some((name, span, RangeIterator { variable, begin, end, step }))
        })?;
        let bind = |(name, span, iterator): (_, _, RangeIterator)| {
            self.scopes.bind(name, Entity::Variable(iterator.variable), span);
            iterator
        };
        Some(definitions.into_iter().map(bind).collect())
    }

    /// Runs `body` for each combination of the iterators' values.
    pub(super) fn over_iterators(
        &mut self,
        iterators: &[RangeIterator],
        mut body: Vec<Step>,
        span: Span,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        for &RangeIterator { variable, begin, end, step } in iterators.iter().rev() {
            let step = step.map_or(term(1), |step| term(step).to(Type::LONG));
            let [begin, end, step] =
                [term(begin), term(end), step].map(|part| self.held(part, &mut steps, span));
            let count = count_between(begin, end, step);
            let (count, position) = (self.held(count, &mut steps, span), self.new_counter(span));
            steps.push(Step::Declare(variable));
            body.insert(0, term(variable).set(term(begin) + term(position) * step));
            body = vec![Step::counting(position, count, body)];
        }
        vec![Step::Block([steps, body].concat())]
    }
}
