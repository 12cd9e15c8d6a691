//! Recognising a scalar that a loop only accumulates into.

use ast::directive::{Construct, ReductionOp};
use ast::shapes::{loaded_place, named_variable, same, statements, unconverted, unpromoted};
use ast::{BinaryOp, CompareOp, ExprId, ExprKind, Node, StmtId, StmtKind, Type, TypeKind, Unit, VariableId};
use source::Interner;

use crate::constant::called_function;

/// The operator, if every mention of the variable in `body` is a step of one reduction.
pub fn reduction_of(
    unit: &Unit,
    names: &Interner,
    body: StmtId,
    variable: VariableId,
) -> Option<ReductionOp> {
    let finder = Finder { unit, names, variable, ty: unit[variable].ty };
    let (mut ops, mut is_plain) = (Vec::new(), true);
    unit.walk(Node::Stmt(body), &mut |node| match node {
        Node::Stmt(statement) => finder.step(statement).map(|op| ops.push(op)).is_none(),
        Node::Expr(expr) => {
            is_plain &= named_variable(unit, expr) != Some(variable);
            true
        }
    });
    ops.first().copied().filter(|first| is_plain && ops.iter().all(|op| op == first))
}

struct Finder<'u> {
    unit: &'u Unit,
    names: &'u Interner,
    variable: VariableId,
    ty: Type,
}

impl Finder<'_> {
    fn is_free(&self, expr: ExprId) -> bool {
        let mut is_free = true;
        self.unit.walk(Node::Expr(expr), &mut |node| {
            is_free &=
                !matches!(node, Node::Expr(expr) if named_variable(self.unit, expr) == Some(self.variable));
            is_free
        });
        is_free
    }

    fn is_old(&self, expr: ExprId) -> bool {
        let expr = unpromoted(self.unit, expr);
        match self.unit[expr].kind {
            ExprKind::Old => true,
            ExprKind::Load(place) => named_variable(self.unit, place) == Some(self.variable),
            _ => false,
        }
    }

    /// Whether steps may be reordered if they are computed in this type and then stored in the variable.
    fn commutes(&self, computed: Type) -> bool {
        let types = &self.unit.types;
        let is_floating = |ty| {
            types.float(ty).is_some()
                || matches!(types.kind(ty), TypeKind::Complex(part) if types.float(part).is_some())
        };
        match (types.integer(self.ty), types.integer(computed)) {
            (Some(own), Some(other)) => own.bits > 1 && other.bits >= own.bits,
            _ => is_floating(self.ty) && is_floating(computed),
        }
    }

    fn step(&self, statement: StmtId) -> Option<ReductionOp> {
        let unit = self.unit;
        let is_target = |target| named_variable(unit, target) == Some(self.variable);
        match &unit[statement].kind {
            StmtKind::Expr(expr) => match unit[unconverted(unit, *expr)].kind {
                ExprKind::Update { target, operand, value, .. }
                    if is_target(target) && self.is_free(operand) =>
                {
                    self.operator(value)
                }
                ExprKind::Assign { target, value } if is_target(target) => self.operator(value),
                _ => None,
            },
            StmtKind::If { condition, then, otherwise: None } => {
                let [only] = statements(unit, *then)[..] else { return None };
                let StmtKind::Expr(assignment) = unit[only].kind else { return None };
                let ExprKind::Assign { target, value } = unit[assignment].kind else { return None };
                is_target(target).then(|| self.extremum(*condition, value, None))?
            }
            StmtKind::Directive(construct) if let Construct::Loop(nest) = &**construct => {
                let bounds_are_free = nest
                    .nest
                    .iter()
                    .flat_map(|level| [level.start, level.bound, level.step])
                    .all(|bound| self.is_free(bound));
                let own = nest
                    .sharing
                    .reductions
                    .iter()
                    .find(|each| each.item.variable == self.variable && each.item.section.is_empty());
                own.filter(|_| bounds_are_free).map(|reduction| reduction.op)
            }
            _ => None,
        }
    }

    /// The operator of a new value that is the old one, combined with what does not depend on it.
    fn operator(&self, value: ExprId) -> Option<ReductionOp> {
        let unit = self.unit;
        let value = if let ExprKind::Cast(inner) = unit[value].kind { inner } else { value };
        let with_old = |a, b| (self.is_old(a) && self.is_free(b)) || (self.is_free(a) && self.is_old(b));
        match unit[value].kind {
            ExprKind::Binary(op, ..) if self.commutes(unit[value].ty) => {
                let op = reduction_op(op)?;
                self.is_chain(value, op).then_some(op)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.extremum(condition, then, Some(otherwise))
            }
            ExprKind::Call { callee, arguments } if let [a, b] = unit[arguments] => {
                let function = &unit[called_function(unit, callee)?];
                let [a, b] = [a, b].map(|argument| {
                    if let ExprKind::Cast(inner) = unit[argument].kind { inner } else { argument }
                });
                let op = match self.names.get(function.name) {
                    "fmax" | "fmaxf" | "fmaxl" => ReductionOp::Max,
                    "fmin" | "fminf" | "fminl" => ReductionOp::Min,
                    _ => return None,
                };
                let keeps_precision = unit
                    .types
                    .float(self.ty)
                    .zip(unit.types.float(unit[value].ty))
                    .is_some_and(|(own, other)| own <= other);
                (function.body.is_none() && keeps_precision && with_old(a, b)).then_some(op)
            }
            _ => None,
        }
    }

    /// Whether the old value is one operand of a chain such as `a + old - b`, and is not negated.
    fn is_chain(&self, expr: ExprId, op: ReductionOp) -> bool {
        let inner = unpromoted(self.unit, expr);
        match self.unit[inner].kind {
            ExprKind::Binary(own, a, b)
                if reduction_op(own) == Some(op)
                    && self.commutes(self.unit[inner].ty)
                    && self.unit[inner].ty == self.unit[expr].ty =>
            {
                (self.is_chain(a, op) && self.is_free(b))
                    || (own != BinaryOp::Subtract && self.is_free(a) && self.is_chain(b, op))
            }
            _ => self.is_old(expr),
        }
    }

    /// `condition ? then : otherwise`, where no `otherwise` keeps the old value.
    fn extremum(&self, condition: ExprId, then: ExprId, otherwise: Option<ExprId>) -> Option<ReductionOp> {
        let unit = self.unit;
        let ExprKind::Compare(test, left, right) = unit[condition].kind else { return None };
        let (other, is_left) = if loaded_place(unit, left).is_some() && self.is_old(left) {
            (right, false)
        } else {
            (left, true)
        };
        let fits = self.is_old(if is_left { right } else { left }) && self.is_free(other);
        let is_other = |arm| same(unit, unconverted(unit, arm), unconverted(unit, other));
        let takes_other = match otherwise {
            _ if is_other(then) && otherwise.is_none_or(|arm| self.is_old(arm)) => true,
            Some(arm) if is_other(arm) && self.is_old(then) => false,
            _ => return None,
        };
        let other_is_larger = match test {
            CompareOp::Greater | CompareOp::GreaterEqual => is_left,
            CompareOp::Less | CompareOp::LessEqual => !is_left,
            CompareOp::Equal | CompareOp::NotEqual => return None,
        };
        // Rounding keeps the order of floating values, but a narrower integer type would wrap.
        let (types, compared) = (&unit.types, unit[left].ty);
        let is_plain = unpromoted(unit, other) == unconverted(unit, other)
            && unpromoted(unit, then) == unconverted(unit, then)
            || types.float(self.ty).is_some();
        let keeps_order = types.float(self.ty).is_some()
            || types.integer(self.ty).is_some() && types.integer(self.ty) == types.integer(compared);
        (fits && is_plain && keeps_order).then_some(if other_is_larger == takes_other {
            ReductionOp::Max
        } else {
            ReductionOp::Min
        })
    }
}

fn reduction_op(op: BinaryOp) -> Option<ReductionOp> {
    Some(match op {
        BinaryOp::Add | BinaryOp::Subtract => ReductionOp::Add,
        BinaryOp::Multiply => ReductionOp::Multiply,
        BinaryOp::And => ReductionOp::BitAnd,
        BinaryOp::Or => ReductionOp::BitOr,
        BinaryOp::Xor => ReductionOp::BitXor,
        _ => return None,
    })
}
