//! Making vector loops pay.
//!
//! Programs often say `acc loop` of an inner loop that accumulates into an element, or that is not
//! independent at all. Which loops get lanes is the compiler's choice, so the first becomes a reduction and
//! the second loses its lanes. And where a vector loop holds sequential loops that walk across memory while
//! it walks along it, it runs in strips, which puts it innermost.

use ast::directive::{CanonicalLoop, Construct, Language, Loop, Reduction};
use ast::shapes::{same, statements, unconverted};
use ast::{
    Automatic, Expr, ExprId, ExprKind, Initializer, Node, StmtId, StmtKind, Storage, Variable, VariableId,
};
use hashbrown::HashSet;

use super::accesses::{Access, Accesses, Base};
use super::nests::Rewriter;
use super::{Candidate, Claim, assigns, flow, has_exit, loop_construct, reductions};
use crate::directive::sharing::listed;
use crate::directive::uses::{Mark, Uses};

impl Rewriter<'_, '_> {
    fn loop_mut(&mut self, statement: StmtId) -> &mut Loop {
        match self.parser.construct_mut(statement) {
            Some(Construct::Loop(nest)) => nest,
            _ => unreachable!("it is a loop construct"),
        }
    }

    /// What the innermost level of a loop construct does, on the user's word that it is independent.
    fn innermost_level(&self, statement: StmtId) -> Option<super::Independence> {
        let nest = loop_construct(&self.parser.unit, statement)?;
        let candidate = Candidate {
            statement,
            level: *nest.nest.last()?,
            body: nest.body,
            claim: Claim::Independent,
            nest: Some(nest.clone()),
        };
        self.facts().independence(&candidate, true).ok()
    }

    /// Checks the vector loops under a statement. Says whether one is left, and whether one was dropped
    /// although the loop around it might take its lanes.
    pub fn check_lanes(&mut self, root: StmtId) -> (bool, bool) {
        let (unit, mut loops) = (&self.parser.unit, Vec::new());
        unit.walk(Node::Stmt(root), &mut |node| !matches!(node, Node::Stmt(id) if loop_construct(unit, id).inspect(|nest| loops.push((id, nest.body))).is_some()));
        let (mut has_lanes, mut has_dropped) = (false, false);
        for (statement, body) in loops {
            let (inside, dropped_inside) = self.check_lanes(body);
            let nest = self.loop_mut(statement).clone();
            let is_open = nest.language == Language::OpenAcc
                && !inside
                && (nest.levels.lane || (dropped_inside && nest.levels.team));
            if let Some(found) = is_open.then(|| self.innermost_level(statement)).flatten()
                && let Some(accesses) = &found.accesses
            {
                let keeps = match (nest.levels.lane, self.conflict(accesses)) {
                    (true, None) => true,
                    (true, Some(place)) => {
                        !nest.levels.team
                            && accesses.is_contiguous()
                            && self.reduce_element(statement, place, accesses)
                    }
                    (false, conflict) => {
                        conflict.is_none()
                            && found.is_settled
                            && found.reductions.is_empty()
                            && found.privates.iter().all(|each| !each.1)
                            && accesses.is_contiguous()
                    }
                };
                if keeps && !nest.levels.lane {
                    let span = self.parser.unit[statement].span;
                    let privates: Vec<_> = found
                        .privates
                        .iter()
                        .map(|&(variable, _)| self.parser.implicit_copy(variable, span, false))
                        .collect();
                    self.loop_mut(statement).sharing.privates.extend(privates);
                }
                if loop_construct(&self.parser.unit, statement).is_some() {
                    self.loop_mut(statement).levels.lane = keeps;
                }
                (has_lanes, has_dropped) = (has_lanes | keeps, has_dropped | !keeps);
            } else {
                (has_lanes, has_dropped) =
                    (has_lanes | inside | nest.levels.lane, has_dropped | dropped_inside);
            }
        }
        (has_lanes, has_dropped)
    }

    /// A write whose subscripts are all known and plainly meet another iteration's.
    fn conflict(&self, accesses: &Accesses) -> Option<ExprId> {
        let is_known = |access: &&Access| access.base != Base::Unknown && access.offset().is_some();
        let known = || accesses.list.iter().filter(is_known);
        let meets = |write: &&Access| {
            known().any(|other| other.base == write.base && accesses.must_meet(write, other))
        };
        known().filter(|access| access.is_write).find(meets).map(|write| write.place)
    }

    /// Rewrites `for (…) a[i] += …`, where nothing else touches `a[i]`, as a reduction of a scalar.
    fn reduce_element(&mut self, statement: StmtId, place: ExprId, accesses: &Accesses) -> bool {
        let (nest, unit) = (self.loop_mut(statement).clone(), &self.parser.unit);
        let (Expr { ty, span, .. }, [level]) = (unit[place], &nest.nest[..]) else { return false };
        let (own, others): (Vec<_>, Vec<_>) =
            accesses.list.iter().partition(|access| same(unit, access.place, place));
        let is_target = |&step: &StmtId| {
            matches!(unit[step].kind, StmtKind::Expr(expr)
            if matches!(unit[unconverted(unit, expr)].kind, ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } if target == place))
        };
        let is_apart = |other: &&Access| {
            other.base != own[0].base || (!other.is_write && !accesses.must_meet(own[0], other))
        };
        let is_steady = Uses::of(unit, Node::Expr(place), Mark::NEVER).iter().all(|used| {
            used.variable != level.counter
                && !assigns(unit, nest.body, used.variable)
                && !super::first_declared(unit, nest.body).precedes(used.variable)
        });
        let repeats_bounds =
            !self.parser.has_side_effects(level.start) && !self.parser.has_side_effects(level.bound);
        let is_alone = others.iter().all(is_apart)
            && others.iter().filter(|other| other.is_write).all(|write| !accesses.must_meet(write, write));
        if !(is_steady && repeats_bounds && is_alone && statements(unit, nest.body).iter().any(is_target))
            || has_exit(unit, nest.body, true)
            || self.parser.bit_field(place).is_some()
        {
            return false;
        }

        let (p, ty) = (&mut *self.parser, ty.unqualified());
        let element = p.unit.exprs.push(p.unit[place]);
        let value = p.add(ExprKind::Load(element), ty, span);
        let storage = Storage::Automatic(Automatic {
            initializer: Some(Initializer::Value(value)),
            ..Default::default()
        });
        let variable = p.unit.variables.push(Variable { name: None, span, ty, align: None, storage });
        let originals: Vec<_> = own
            .iter()
            .map(|access| {
                (
                    access.place,
                    std::mem::replace(&mut p.unit.exprs[access.place].kind, ExprKind::Variable(variable)),
                )
            })
            .collect();
        let Some(op) = reductions::reduction_of(&p.unit, &p.spellings.names, nest.body, variable) else {
            originals.into_iter().rev().for_each(|(place, kind)| p.unit.exprs[place].kind = kind);
            return false;
        };
        let mut item = p.whole_item(variable, span);
        item.text = String::from_utf8_lossy(p.map.text(p.map.outermost(span))).into_owned();
        let (start, total) =
            (p.coerce(level.start, p.unit[level.bound].ty), p.add(ExprKind::Load(item.base), ty, span));
        let condition = p.add(ExprKind::Compare(level.test, start, level.bound), ast::Type::INT, span);
        let store = p.add(ExprKind::Assign { target: element, value: total }, ty, span);
        let mut nest = nest.clone();
        nest.sharing.reductions.push(Reduction { item, op });
        let whole = self.parser.unit[statement].span;
        let parts = [
            StmtKind::Declare(variable),
            StmtKind::Directive(Box::new(Construct::Loop(nest))),
            StmtKind::Expr(store),
        ]
        .map(|part| self.add(part, whole));
        let then = self.block(&parts, whole);
        self.parser.unit.stmts[statement].kind = StmtKind::If { condition, then, otherwise: None };
        true
    }

    /// Makes a vector loop run in strips, if that is valid and likely to be faster.
    pub fn strip(&mut self, statement: StmtId) -> Option<()> {
        let (nest, unit) = (self.loop_mut(statement).clone(), &self.parser.unit);
        let is_plain = nest.safelen.is_none()
            && !nest.ordered
            && !nest.sharing.privates.iter().any(|private| {
                private.last
                    || (private.first
                        && flow::iteration(unit, nest.body, private.item.variable).reads_old_value)
            })
            && !has_exit(unit, nest.body, true);
        let found = is_plain.then(|| self.innermost_level(statement))??;
        let accesses = found.accesses.as_ref()?;
        if !accesses.is_contiguous()
            || !accesses.has_strided_inner_loop()
            || !found.is_settled
            || found.privates.iter().any(|each| each.1)
        {
            return None;
        }
        let mut splitter = Splitter {
            own: listed(&nest.sharing).collect(),
            counter: nest.nest.last()?.counter,
            whole: nest.body,
            segments: Vec::new(),
            declared: Vec::new(),
        };
        splitter.own.extend(found.privates.iter().map(|each| each.0));
        let body = splitter.split(self, nest.body)?;

        // What a lane keeps from one segment to the next needs a place for each lane.
        let unit = &self.parser.unit;
        let uses: Vec<_> = splitter.segments.iter().map(|&segment| mentioned(unit, segment)).collect();
        let candidates = nest
            .sharing
            .privates
            .iter()
            .map(|private| private.item.variable)
            .chain(found.privates.iter().map(|each| each.0))
            .chain(splitter.declared);
        let carried: Vec<_> = candidates
            .filter(|variable| uses.iter().filter(|used| used.contains(variable)).count() > 1)
            .collect();
        let is_simple = |&variable: &VariableId| {
            unit.types.size_of(unit[variable].ty).is_some_and(|size| size <= 16)
                && !self.exposed.contains(&variable)
                && nest
                    .sharing
                    .privates
                    .iter()
                    .all(|private| private.item.variable != variable || private.item.section.is_empty())
        };
        if splitter.segments.len() == 1
            && matches!(&unit[body].kind, StmtKind::Block(list) if unit[*list] == splitter.segments[..])
            || !carried.iter().all(is_simple)
        {
            return None;
        }
        let nest = self.loop_mut(statement);
        (nest.body, nest.strips) = (body, Some(carried));
        Some(())
    }
}

/// The variables that a statement names or declares.
fn mentioned(unit: &ast::Unit, statement: StmtId) -> HashSet<VariableId> {
    let mut found = HashSet::new();
    unit.walk(Node::Stmt(statement), &mut |node| {
        match node {
            Node::Expr(id) => found.extend(ast::shapes::named_variable(unit, id)),
            Node::Stmt(id) if let StmtKind::Declare(variable) = unit[id].kind => _ = found.insert(variable),
            Node::Stmt(_) => {}
        }
        true
    });
    found
}

/// Splits a vector loop's body into the sequential loops that all lanes run alike, and segments between them.
struct Splitter {
    /// The variables that the vector loop has copies of.
    own: HashSet<VariableId>,
    counter: VariableId,
    whole: StmtId,
    segments: Vec<StmtId>,
    declared: Vec<VariableId>,
}

impl Splitter {
    fn uniform_loop(&self, rewriter: &Rewriter, statement: StmtId) -> Option<(Vec<CanonicalLoop>, StmtId)> {
        let unit = &rewriter.parser.unit;
        let (levels, body) = match loop_construct(unit, statement) {
            // In sequence, a reduction of the lane's own variable needs no clause.
            Some(nest) if nest.levels == Default::default() && nest.sharing.privates.is_empty() => {
                let is_own = |reduction: &Reduction| {
                    self.own.contains(&reduction.item.variable)
                        || self.declared.contains(&reduction.item.variable)
                };
                nest.sharing.reductions.iter().all(is_own).then(|| (nest.nest.clone(), nest.body))?
            }
            Some(_) => return None,
            None => rewriter
                .plain_loop(statement)
                .filter(|(level, _)| !rewriter.is_live_after(statement, level.counter))
                .map(|(level, body)| (vec![level], body))?,
        };
        let is_uniform = |bound: ExprId| {
            let mut is_uniform = true;
            unit.walk(Node::Expr(bound), &mut |node| {
                is_uniform &= !matches!(node, Node::Expr(id) if match unit[id].kind {
                    ExprKind::Variable(variable) => variable == self.counter || self.own.contains(&variable) || self.declared.contains(&variable) || assigns(unit, self.whole, variable),
                    kind => matches!(kind, ExprKind::Deref(_) | ExprKind::Call { .. }),
                });
                is_uniform
            });
            is_uniform
        };
        (levels.iter().flat_map(|level| [level.start, level.bound, level.step]).all(is_uniform)
            && !has_exit(unit, body, true))
        .then_some((levels, body))
    }

    fn split(&mut self, rewriter: &mut Rewriter, body: StmtId) -> Option<StmtId> {
        let (unit, span) = (&rewriter.parser.unit, rewriter.parser.unit[body].span);
        let (mut items, mut parts, mut segment) = (vec![body], Vec::new(), Vec::new());
        while let [only] = items[..]
            && let (StmtKind::Block(list), None) = (&unit[only].kind, rewriter.plain_loop(only))
        {
            items = unit[*list].to_vec();
        }
        for item in items.into_iter().map(Some).chain([None]) {
            let inner = item.and_then(|item| self.uniform_loop(rewriter, item));
            if let (Some(item), None) = (item, &inner) {
                if let StmtKind::Declare(variable) = rewriter.parser.unit[item].kind {
                    matches!(
                        rewriter.parser.unit[variable].storage,
                        Storage::Automatic(Automatic { cleanup: None, .. })
                    )
                    .then_some(())?;
                    self.declared.push(variable);
                }
                segment.push(item);
                continue;
            }
            if !segment.is_empty() {
                let body = rewriter.block(&std::mem::take(&mut segment), span);
                parts.push(rewriter.add(StmtKind::Directive(Box::new(Construct::Lanes { body })), span));
                self.segments.extend(parts.last());
            }
            if let Some(((levels, body), item)) = inner.zip(item) {
                let nest = Loop::sequential(Language::OpenAcc, levels, self.split(rewriter, body)?);
                parts.push(rewriter.add(
                    StmtKind::Directive(Box::new(Construct::Loop(nest))),
                    rewriter.parser.unit[item].span,
                ));
            }
        }
        Some(rewriter.block(&parts, span))
    }
}
