//! `kernels` and `loop auto`: finding the loops whose iterations are independent.
//!
//! This runs when the whole file has been read, since it needs to know which values are used later and
//! what the called functions do. For one loop, `flow` and `reductions` account for each scalar that it
//! writes, `accesses` lists what it does to memory, and `dependence` decides, perhaps with a test at run
//! time. `nests` rewrites loops as the constructs that a user could have written, and `kernels` splits a
//! region into offloaded pieces. A loop that is not proved independent stays as it is.

mod accesses;
mod dependence;
mod flow;
mod kernels;
mod lanes;
mod nests;
mod polynomial;
mod reductions;

use ast::directive::{CanonicalLoop, Construct, Private, ReductionOp};
use ast::shapes::named_variable;
use ast::{ExprKind, FunctionId, Node, Qualifiers, StmtId, StmtKind, Storage, TypeKind, Unit, VariableId};
use hashbrown::{HashMap, HashSet};
use source::{Interner, SourceMap, Span};

use self::accesses::{Access, Accesses, Base, Collector, Meaning, is_pure_builtin};
use self::dependence::Conditions;
pub(super) use self::kernels::Kernels;
use super::uses::{Mark, Uses, holder};
use crate::constant::called_function;

/// What a `loop` directive says of its iterations.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Independent,
    Auto,
    Sequential,
}

/// What waits for the end of the file.
#[derive(Default)]
pub(crate) struct Pending {
    pub(super) claims: HashMap<StmtId, Claim>,
    pub(super) kernels: HashMap<StmtId, Kernels>,
}

/// Why a loop is sequential.
struct Obstacle {
    span: Span,
    why: String,
}

/// The functions of `math.h`, `complex.h` and `stdlib.h` that only compute, without their suffixes.
const PURE: &str = "abs labs llabs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
    fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp llrint llround log log10 log1p log2 logb lrint lround nearbyint \
    pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc cabs carg ccos cexp cimag clog conj cpow creal csin csqrt";

/// What is known of the function that a loop is in.
struct Facts<'f> {
    unit: &'f Unit,
    names: &'f Interner,
    map: &'f SourceMap,
    function: &'f ast::Body,
    /// Its canonical `for` statements that have no directive, each with its body.
    plain_loops: &'f HashMap<StmtId, (CanonicalLoop, StmtId)>,
    /// The variables whose addresses it takes.
    exposed: &'f HashSet<VariableId>,
    /// The pointers to whose targets the loop's own clauses give each iteration a copy.
    private_sections: Vec<VariableId>,
}

/// What lets a loop run in parallel.
struct Independence {
    /// Each with whether the last iteration's value is needed afterwards.
    privates: Vec<(VariableId, bool)>,
    reductions: Vec<(VariableId, ReductionOp)>,
    /// Absent if the user vouches for the loop and it could not be analysed.
    accesses: Option<Accesses>,
    conditions: Conditions,
    /// Whether every scalar that the loop writes is accounted for, which only the user's word can waive.
    is_settled: bool,
}

/// A loop to analyse.
struct Candidate {
    statement: StmtId,
    level: CanonicalLoop,
    body: StmtId,
    claim: Claim,
    /// The directive's, if there is one.
    nest: Option<ast::directive::Loop>,
}

impl Facts<'_> {
    /// Whether a function computes its result from its arguments and constants, and does nothing else.
    fn is_pure(&self, function: FunctionId) -> bool {
        let (unit, mut seen, mut pending, mut is_pure) = (self.unit, HashSet::new(), vec![function], true);
        while let Some(function) = pending.pop().map(|function| &unit[function]).filter(|_| is_pure) {
            let Some(body) = &function.body else {
                let name = self.names.get(function.name);
                let is_known = PURE.split_whitespace().any(|known| {
                    name.strip_prefix(known).is_some_and(|suffix| matches!(suffix, "" | "f" | "l"))
                });
                is_pure = is_known || function.attributes.constant;
                continue;
            };
            unit.walk(Node::Stmt(body.statement), &mut |node| {
                is_pure &= match node {
                    Node::Stmt(id) => !matches!(unit[id].kind, StmtKind::Asm(_) | StmtKind::Directive(_)),
                    Node::Expr(id) => match unit[id].kind {
                        ExprKind::Variable(variable) => {
                            !matches!(unit[variable].storage, Storage::Static(_))
                                || unit.types.innermost_element(unit[variable].ty).is(Qualifiers::CONST)
                        }
                        ExprKind::Deref(mut pointer) => {
                            while let ExprKind::PointerAdd { pointer: inner, .. } = unit[pointer].kind {
                                pointer = inner;
                            }
                            matches!(unit[pointer].kind, ExprKind::AddressOf(_))
                        }
                        ExprKind::Call { callee, .. } => called_function(unit, callee)
                            .inspect(|&callee| pending.extend(seen.insert(callee).then_some(callee)))
                            .is_some(),
                        ExprKind::Builtin { builtin, .. } => is_pure_builtin(builtin),
                        _ => true,
                    },
                };
                is_pure
            });
        }
        is_pure
    }

    fn name(&self, variable: VariableId) -> &str {
        self.unit[variable].name.map_or("", |name| self.names.get(name))
    }

    fn is_live_after(&self, statement: StmtId, variable: VariableId) -> bool {
        matches!(self.unit[variable].storage, Storage::Static(_))
            || self.exposed.contains(&variable)
            || flow::is_live_after(self.unit, self.function.statement, statement, variable)
    }

    /// With `are_apart`, a loop around this one has made sure that different arrays do not overlap.
    fn independence(&mut self, candidate: &Candidate, are_apart: bool) -> Result<Independence, Obstacle> {
        let (unit, &Candidate { statement, ref level, body, claim, .. }) = (self.unit, candidate);
        let (privates, reductions) = candidate
            .nest
            .as_ref()
            .map_or((&[][..], &[][..]), |nest| (&nest.sharing.privates, &nest.sharing.reductions));
        let items = || {
            privates
                .iter()
                .map(|private: &Private| &private.item)
                .chain(reductions.iter().map(|reduction| &reduction.item))
        };
        self.private_sections =
            items().filter(|item| !item.section.is_empty()).map(|item| item.variable).collect();
        let mut own: HashSet<_> = items().map(|item| item.variable).collect();
        let mut found = Independence {
            privates: Vec::new(),
            reductions: Vec::new(),
            accesses: None,
            conditions: Conditions::new(),
            is_settled: true,
        };
        if candidate.nest.is_none() && has_exit(unit, body, false) {
            return Err(Obstacle { span: unit[statement].span, why: "it may end early".into() });
        }

        let uses = Uses::of(unit, Node::Stmt(body), first_declared(unit, body));
        let is_scalar =
            |variable: VariableId| !matches!(unit.types.kind(unit[variable].ty), TypeKind::Array(..));
        for used in uses.iter().filter(|used| used.written && !used.atomic && is_scalar(used.variable)) {
            let (variable, span) = (used.variable, used.free.unwrap_or_default());
            if own.contains(&variable) || !assigns(unit, body, variable) {
                continue;
            }
            let in_bounds = [level.bound, level.step]
                .iter()
                .any(|&bound| Uses::of(unit, Node::Expr(bound), Mark::NEVER).get(variable).is_some());
            let iteration = flow::iteration(unit, body, variable);
            let why = match (iteration.reads_old_value, self.is_live_after(statement, variable)) {
                _ if in_bounds => "is in the loop's bounds, and changes",
                (false, is_live) if !is_live || iteration.always_assigns => {
                    found.privates.push((variable, is_live));
                    continue;
                }
                (false, _) => "is set in only some iterations, and used after the loop",
                (true, _) if let Some(op) = reductions::reduction_of(unit, self.names, body, variable) => {
                    found.reductions.push((variable, op));
                    continue;
                }
                (true, _) => "carries a value from one iteration to the next",
            };
            found.is_settled = false;
            if claim != Claim::Independent {
                return Err(Obstacle { span, why: format!("'{}' {why}", self.name(variable)) });
            }
        }
        let written: Vec<_> = found
            .privates
            .iter()
            .map(|each| each.0)
            .chain(found.reductions.iter().map(|each| each.0))
            .collect();
        own.extend(&written);
        let accesses = Collector::run(self, level, body, own);
        if claim == Claim::Independent {
            return Ok(Independence { accesses: accesses.ok(), ..found });
        }

        let mut accesses = accesses?;
        // A pointer may lead to a scalar whose address is known, which then cannot be private.
        for variable in
            written.into_iter().chain([level.counter]).filter(|variable| self.exposed.contains(variable))
        {
            accesses.symbols.push(Meaning::Address(variable));
            let (base, size) = (
                Base::Object(variable, accesses.symbols.len() - 1),
                unit.types.size_of(unit[variable].ty).unwrap_or(0) as i64,
            );
            accesses.list.push(Access {
                base,
                subscripts: Vec::new(),
                size,
                is_write: true,
                is_private: true,
                place: level.start,
                span: unit[variable].span,
            });
        }
        let is_parameter = |variable| {
            self.function.parameters.iter().any(|parameter| parameter.variable == variable)
                && !assigns(unit, self.function.statement, variable)
        };
        let text = |access: &Access| {
            String::from_utf8_lossy(self.map.text(self.map.outermost(access.span))).into_owned()
        };
        found.conditions = accesses.conditions(unit, are_apart, is_parameter, text)?;
        Ok(Independence { accesses: Some(accesses), ..found })
    }
}

/// Whether a statement assigns a whole variable, reduces into it, or takes a scalar's address.
fn assigns(unit: &Unit, statement: StmtId, variable: VariableId) -> bool {
    if let TypeKind::Array(..) = unit.types.kind(unit[variable].ty) {
        return false;
    }
    let (is_record, mut found) = (unit.types.record(unit[variable].ty).is_some(), false);
    unit.walk(Node::Stmt(statement), &mut |node| {
        if let Node::Expr(expr) = node {
            found |= match unit[expr].kind {
                ExprKind::Assign { target, .. } if is_record => {
                    named_variable(unit, target) == Some(variable)
                }
                ExprKind::Assign { target, .. }
                | ExprKind::Update { target, .. }
                | ExprKind::AddressOf(target) => !is_record && holder(unit, target) == Some(variable),
                _ => false,
            };
        }
        !found
    });
    found
}

/// The point before the first variable that a statement declares.
fn first_declared(unit: &Unit, statement: StmtId) -> Mark {
    let mut first = None;
    unit.walk(Node::Stmt(statement), &mut |node| {
        let declared = match node {
            Node::Stmt(id) if let StmtKind::Declare(variable) = unit[id].kind => Some(variable),
            Node::Expr(id)
                if let ExprKind::Let { variable, .. } | ExprKind::CompoundLiteral(variable) =
                    unit[id].kind =>
            {
                Some(variable)
            }
            _ => None,
        };
        first = first
            .into_iter()
            .chain(declared.filter(|&variable| matches!(unit[variable].storage, Storage::Automatic(_))))
            .min();
        true
    });
    first.map_or(Mark::NEVER, Mark::before)
}

/// Whether control can leave a statement, or enter it, other than at its ends. A `continue` counts only
/// with `continue_leaves`.
fn has_exit(unit: &Unit, statement: StmtId, continue_leaves: bool) -> bool {
    fn search(unit: &Unit, root: StmtId, [break_leaves, continue_leaves, case_enters]: [bool; 3]) -> bool {
        let mut found = false;
        unit.walk(Node::Stmt(root), &mut |node| {
            let Node::Stmt(id) = node else { return true };
            found |= match &unit[id].kind {
                StmtKind::Loop { body, .. } => search(unit, *body, [false, false, case_enters]),
                StmtKind::Switch { body, .. } => search(unit, *body, [false, continue_leaves, false]),
                StmtKind::Directive(_) => false,
                kind => {
                    use StmtKind::*;
                    found |= matches!(kind, Goto(_) | IndirectGoto(_) | Label(_) | Return(_))
                        || [
                            (break_leaves, matches!(kind, Break)),
                            (continue_leaves, matches!(kind, Continue)),
                            (case_enters, matches!(kind, Case(..) | Default)),
                        ]
                        .contains(&(true, true));
                    return !found;
                }
            };
            false
        });
        found
    }
    search(unit, statement, [true, continue_leaves, true])
}

fn loop_construct(unit: &Unit, statement: StmtId) -> Option<&ast::directive::Loop> {
    match &unit[statement].kind {
        StmtKind::Directive(construct) if let Construct::Loop(nest) = &**construct => Some(nest),
        _ => None,
    }
}
