//! Members of structs in OpenACC's `private`, `firstprivate` and `reduction`.
//!
//! A hidden variable at the member's address stands in for it, in the clause and wherever the construct's code
//! names the member. The construct then copies that variable as it would any other.

use ast::directive::{Construct, Item};
use ast::shapes::{named_variable, same};
use ast::{ExprId, ExprKind, StmtId, TypeKind, Unit, VariableId};
use directives::{Clause, Language, Leaf};

use super::clause::Argument;
use super::header::Header;
use super::sharing::COPYING;
use super::synthesis::{Step, term};
use super::uses::Mark;
use crate::parser::Parser;

/// A place and the structs that it is a member of, innermost first.
fn path(unit: &Unit, place: ExprId) -> impl Iterator<Item = ExprId> {
    std::iter::successors(Some(place), |&place| match unit[place].kind {
        ExprKind::Member { base, .. } => Some(base),
        _ => None,
    })
}

/// The variable from which `.` alone leads to the place.
pub(super) fn owner(unit: &Unit, place: ExprId) -> Option<VariableId> {
    named_variable(unit, path(unit, place).last()?)
}

/// Whether two places are members of variables, and neither holds the other.
pub(super) fn are_apart(unit: &Unit, a: ExprId, b: ExprId) -> bool {
    let is_outside = |a, b| owner(unit, a).is_some() && !path(unit, a).any(|outer| same(unit, outer, b));
    is_outside(a, b) && is_outside(b, a)
}

impl Parser<'_> {
    /// Whether a variable can take the member's place in this clause.
    pub(super) fn can_stand_in(&self, item: &Item, clause: Clause) -> bool {
        let (unit, ty) = (&self.unit, self.unit[item.base].ty);
        let is_aligned = |place: ExprId| match unit[place].kind {
            ExprKind::Member { base, field } if let TypeKind::Record(record) = self.kind(unit[base].ty) => {
                unit.types.records[record].fields[field as usize].align >= unit.types.align_of(ty)
            }
            _ => true,
        };
        // Its value on a device depends on whether the member is attached.
        let is_pointer_value =
            clause == Clause::AccFirstprivate && item.section.is_empty() && self.is_pointer(ty);
        owner(unit, item.base).is_some()
            && self.is_complete(ty)
            && !is_pointer_value
            && path(unit, item.base).all(is_aligned)
    }

    pub(super) fn is_stand_in(&self, variable: VariableId) -> bool {
        self.regions.stand_ins.iter().any(|&(it, _)| it == variable)
    }

    /// Puts stand-ins in the directive's clauses, and returns the statements that place them.
    pub(super) fn stand_in_for_members(&mut self, header: &mut Header) -> Vec<StmtId> {
        let mut statements = Vec::new();
        if header.directive.language() != Language::OpenAcc || !header.is_sound {
            return statements;
        }
        // The dependence analysis takes different variables for different storage.
        let is_analysed = header.leaves[0] == Leaf::AccKernels
            || self.regions.enclosing().any(|region| region.leaf == Leaf::AccKernels)
            || header.all().peek(&[Clause::AccAuto]).next().is_some();
        let first = self.regions.stand_ins.len();
        for clause in header.clauses.iter_mut().filter(|clause| COPYING.contains(&clause.kind)) {
            let Argument::Items(items) = &mut clause.argument else { continue };
            for item in items {
                let (member, span, ty) = (item.base, item.span, self.unit[item.base].ty);
                if named_variable(&self.unit, member).is_some() {
                    continue;
                }
                if is_analysed {
                    self.unsupported(span, "a copy of a member in 'kernels' or 'loop auto'");
                }
                let earlier =
                    self.regions.stand_ins[first..].iter().find(|it| same(&self.unit, it.1, member));
                let variable = earlier.map(|it| it.0).unwrap_or_else(|| {
                    let variable = self.hidden_variable(ty, None, span);
                    let address = self.built(term(member).address(), span);
                    let placed = Construct::Relocate { variable, address, has_value: false };
                    statements.push(self.statement_of(Step::construct(placed), span));
                    self.regions.stand_ins.push((variable, member));
                    variable
                });
                (item.variable, item.base) = (variable, self.add(ExprKind::Variable(variable), ty, span));
            }
        }
        if !statements.is_empty() {
            header.start = Mark::now(&self.unit);
        }
        statements
    }

    /// What the member means inside the constructs that are open.
    pub(crate) fn member_or_stand_in(&mut self, member: ExprId) -> ExprId {
        let (unit, stand_ins) = (&self.unit, &self.regions.stand_ins);
        if stand_ins.is_empty() {
            return member;
        }
        let whole = owner(unit, member);
        let regions = self
            .regions
            .enclosing()
            .take_while(|region| whole.is_some_and(|it| !region.private.contains(&it)));
        let stands_in =
            |variable: &VariableId| stand_ins.iter().any(|it| it.0 == *variable && same(unit, it.1, member));
        let found = regions.flat_map(|region| region.private.iter().copied()).find(stands_in);
        let (ty, span) = (unit[member].ty, unit[member].span);
        found.map_or(member, |variable| self.add(ExprKind::Variable(variable), ty, span))
    }
}
