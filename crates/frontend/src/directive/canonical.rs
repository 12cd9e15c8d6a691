//! Canonical loop nests: recognising them in the typed tree, where a `for` is a block of its first
//! clause and a loop.

use ast::directive::CanonicalLoop;
use ast::{
    Automatic, BinaryOp, CompareOp, ExprId, ExprKind, Initializer, Integer, Node, Qualifiers, StmtId,
    StmtKind, Storage, Type, TypeKind, UnaryOp, VariableId,
};
use source::{Diagnostic, Span};

use super::header::Header;
use crate::constant::wrap;
use crate::parser::Parser;
use ast::shapes::{loaded_place, named_variable, statements, unconverted, unpromoted};

/// Why a loop is not canonical.
pub(super) type Found<T> = Result<T, Box<Diagnostic>>;

pub(super) fn not_canonical<T>(span: Span, message: impl Into<String>) -> Found<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

impl Parser<'_> {
    /// The loop that `statement` is, and its body, after `found` of the `depth` loops of a nest.
    pub(super) fn canonical_level(
        &mut self,
        header: &Header,
        statement: StmtId,
        found: usize,
        depth: usize,
    ) -> Found<(CanonicalLoop, StmtId)> {
        let (inner, span) = (statements(&self.unit, statement), self.unit[statement].span);
        let is_loop = |it: &StmtId| matches!(self.unit[*it].kind, StmtKind::Loop { test_first: true, .. });
        let (first_clause, repeat) = match inner[..] {
            [first_clause, repeat] if is_loop(&repeat) => (first_clause, repeat),
            [.., repeat] if matches!(self.unit[repeat].kind, StmtKind::Loop { step: Some(_), .. }) => {
                return not_canonical(span, "a canonical loop starts by setting one counter");
            }
            _ if found == 0 => {
                return not_canonical(span, format!("expected a 'for' loop after '{}'", header.directive));
            }
            _ => {
                return not_canonical(
                    span,
                    format!("'{}' needs {depth} nested loops here, and there are {found}", header.directive),
                );
            }
        };
        self.canonical_loop(first_clause, repeat)
    }

    /// The number of iterations is known beforehand, so the body neither changes a counter nor breaks.
    pub(super) fn check_body(&self, header: &Header, nest: &[CanonicalLoop], body: StmtId) -> Found<()> {
        let (mut change, mut leaves) = (None, None);
        self.unit.walk(Node::Stmt(body), &mut |node| match node {
            Node::Expr(expr) => {
                if let ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } =
                    self.unit[expr].kind
                    && nest.iter().any(|level| named_variable(&self.unit, target) == Some(level.counter))
                {
                    change = change.or(Some(self.unit[expr].span));
                }
                true
            }
            // A nested construct may have a copy of its own.
            Node::Stmt(statement) => !matches!(self.unit[statement].kind, StmtKind::Directive(_)),
        });
        self.unit.walk(Node::Stmt(body), &mut |node| {
            let Node::Stmt(statement) = node else { return true };
            if let StmtKind::Break = self.unit[statement].kind {
                leaves = leaves.or(Some(self.unit[statement].span));
            }
            !matches!(
                self.unit[statement].kind,
                StmtKind::Loop { .. } | StmtKind::Switch { .. } | StmtKind::Directive(_)
            )
        });
        match (change, leaves) {
            (Some(span), _) => not_canonical(span, "the body of a canonical loop cannot change its counter"),
            (_, Some(span)) => {
                not_canonical(span, format!("'break' cannot leave the loop of '{}'", header.directive))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn canonical_loop(
        &mut self,
        first_clause: StmtId,
        repeat: StmtId,
    ) -> Found<(CanonicalLoop, StmtId)> {
        let (counter, start) = self.counter_and_start(first_clause)?;
        let StmtKind::Loop { condition: Some(condition), step: Some(increment), body, .. } =
            self.unit[repeat].kind
        else {
            return not_canonical(self.unit[repeat].span, "a canonical loop needs a test and an increment");
        };
        let (test, bound) = self.test_and_bound(counter, condition)?;
        let span = self.unit[increment].span;
        let Some((amount, subtracts)) = self.loop_increment(counter, increment) else {
            let name = self.variable_name(counter);
            return not_canonical(
                span,
                format!("the increment of a canonical loop adds an integer to '{name}' or subtracts one"),
            );
        };
        let mut step = self.coerce(amount, Type::LONG);
        if subtracts {
            step = self.add(ExprKind::Unary(UnaryOp::Negate, step), Type::LONG, span);
        }
        let mut known = self.fold_integer(step);
        // An unsigned counter may count down by adding a number that has wrapped around.
        if let Some(integer) =
            self.unit.types.integer(self.unit[counter].ty).filter(|integer| !integer.signed)
            && !matches!(test, CompareOp::Less | CompareOp::LessEqual)
        {
            known = known
                .map(|step| if step > 0 { wrap(step, Integer { signed: true, ..integer }) } else { step });
        }
        if let Some(span) =
            [bound, step].into_iter().find_map(|it| self.mention_of(Node::Expr(it), &[counter]))
        {
            return not_canonical(
                span,
                "the bound and step of a canonical loop cannot depend on its counter",
            );
        }
        let counts_up = matches!(test, CompareOp::Less | CompareOp::LessEqual);
        let is_wide_unsigned = |ty| {
            self.unit.types.integer(ty).is_some_and(|it| !it.signed) && self.unit.types.size_of(ty) == Some(8)
        };
        // Such a step may be too large for its sign to show the direction.
        let has_direction = counts_up != subtracts
            && [self.unit[counter].ty, self.unit[amount].ty].into_iter().all(is_wide_unsigned);
        let never_runs = self
            .fold_integer(start)
            .zip(self.fold_integer(bound))
            .is_some_and(|(start, bound)| if counts_up { start > bound } else { start < bound });
        let problem = match (test, known) {
            (CompareOp::NotEqual, Some(1 | -1)) => None,
            (CompareOp::NotEqual, _) => Some("with '!=' the step must be 1 or -1"),
            (_, Some(step)) if step != 0 && (has_direction || never_runs) => None,
            (CompareOp::Less | CompareOp::LessEqual, Some(..=0)) => {
                Some("the step must be positive to reach the bound")
            }
            (CompareOp::Greater | CompareOp::GreaterEqual, Some(0..)) => {
                Some("the step must be negative to reach the bound")
            }
            _ => None,
        };
        problem.map_or(Ok(()), |problem| not_canonical(span, problem))?;
        let step = known.map_or(step, |known| self.long(known, span));
        Ok((CanonicalLoop { counter, start, test, bound, step }, body))
    }

    /// counter "=" start | type counter "=" start
    fn counter_and_start(&self, first_clause: StmtId) -> Found<(VariableId, ExprId)> {
        let (unit, span) = (&self.unit, self.unit[first_clause].span);
        let found = match unit[first_clause].kind {
            StmtKind::Declare(counter) => match unit[counter].storage {
                Storage::Automatic(Automatic {
                    initializer: Some(Initializer::Value(start)),
                    cleanup: None,
                    ..
                }) => Some((counter, start)),
                _ => None,
            },
            StmtKind::Expr(expr) => match unit[unconverted(unit, expr)].kind {
                ExprKind::Assign { target, value } => named_variable(unit, target).zip(Some(value)),
                _ => None,
            },
            _ => None,
        };
        let Some((counter, start)) = found else {
            return not_canonical(span, "a canonical loop starts by setting one counter");
        };
        let (ty, name) = (unit[counter].ty, self.variable_name(counter));
        if ty.is(Qualifiers::ATOMIC)
            || !(unit.types.integer(ty).is_some() || unit.types.pointee(ty).is_some())
        {
            return not_canonical(span, format!("the counter '{name}' must be an integer or a pointer"));
        }
        if unit.types.kind(ty) == TypeKind::Bool {
            return not_canonical(span, format!("the counter '{name}' cannot be a '_Bool'"));
        }
        if self.is_threadprivate(counter) {
            return not_canonical(span, format!("the counter '{name}' cannot be threadprivate"));
        }
        Ok((counter, start))
    }

    fn is_value_of(&self, expr: ExprId, variable: VariableId) -> bool {
        loaded_place(&self.unit, expr).and_then(|place| named_variable(&self.unit, place)) == Some(variable)
    }

    /// counter relation bound | bound relation counter
    fn test_and_bound(&self, counter: VariableId, condition: ExprId) -> Found<(CompareOp, ExprId)> {
        use CompareOp::*;
        let span = self.unit[condition].span;
        let (test, bound) = match self.unit[condition].kind {
            ExprKind::Compare(test, left, right) if test != Equal && self.is_value_of(left, counter) => {
                (test, right)
            }
            ExprKind::Compare(test, left, right) if test != Equal && self.is_value_of(right, counter) => {
                let mirrored = match test {
                    Less => Greater,
                    LessEqual => GreaterEqual,
                    Greater => Less,
                    GreaterEqual => LessEqual,
                    Equal | NotEqual => test,
                };
                (mirrored, left)
            }
            _ => {
                let name = self.variable_name(counter);
                return not_canonical(
                    span,
                    format!("the test of a canonical loop compares '{name}' by <, <=, >, >= or !="),
                );
            }
        };
        let (types, ty) = (&self.unit.types, self.unit[bound].ty);
        if types.integer(ty).is_none() && types.pointee(ty).is_none() {
            return not_canonical(span, "the bound of a canonical loop must be an integer or a pointer");
        }
        Ok((test, bound))
    }

    /// What the increment adds to the counter, or if the flag is set, subtracts.
    fn loop_increment(&self, counter: VariableId, increment: ExprId) -> Option<(ExprId, bool)> {
        let unit = &self.unit;
        let (target, value, operand) = match unit[unconverted(unit, increment)].kind {
            ExprKind::Update { target, value, operand, .. } => (target, value, Some(operand)),
            ExprKind::Assign { target, value } => (target, value, None),
            _ => return None,
        };
        let (left, right, subtracts) = match unit[unconverted(unit, value)].kind {
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), a, b) => {
                (a, b, op == BinaryOp::Subtract)
            }
            ExprKind::PointerAdd { pointer, index, subtract } => (pointer, index, subtract),
            _ => return None,
        };
        let amount = match operand {
            Some(operand) => operand,
            None if self.is_value_of(left, counter) => right,
            None if self.is_value_of(right, counter) && !subtracts => left,
            None => return None,
        };
        // Converted to an unsigned counter's type, a negative amount would lose its sign.
        let amount = unpromoted(unit, amount);
        let is_integer = unit.types.integer(unit[amount].ty).is_some();
        (named_variable(unit, target) == Some(counter) && is_integer).then_some((amount, subtracts))
    }
}
