//! OpenMP's loop nests in all their forms, and how each is reduced to a rectangular, perfect one.
//!
//! - Code between the loops sinks into the innermost body, since it may run any number of times.
//! - A loop that a transformation generated stands for itself, after the code that prepares it.
//! - A nest whose bounds depend on its counters becomes one loop over its logical iterations.

use ast::directive::{CanonicalLoop, Sharing};
use ast::{CompareOp, ExprId, Node, StmtId, StmtKind, Type, VariableId};
use source::Span;

use super::canonical::{Found, not_canonical};
use super::header::Header;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use crate::types::integer_of_size;
use ast::shapes::statements;

/// What loops that the compiler wrote need around them.
#[derive(Clone, Default)]
pub(super) struct Setting {
    pub prelude: Vec<Step>,
    /// The user's counters, which the body now computes, each with what gives it its final value.
    pub counters: Vec<(VariableId, Step)>,
}

impl Setting {
    pub fn add(&mut self, other: Setting) {
        self.prelude.extend(other.prelude);
        self.counters.extend(other.counters);
    }
}

pub(super) struct Nest {
    pub loops: Vec<CanonicalLoop>,
    pub body: StmtId,
    pub setting: Setting,
    /// Where a bound first depends on an outer counter.
    pub skew: Option<Span>,
    /// Where code first stands between two loops.
    pub gap: Option<Span>,
}

impl Nest {
    pub fn of(loops: Vec<CanonicalLoop>, body: StmtId) -> Nest {
        Nest { loops, body, setting: Setting::default(), skew: None, gap: None }
    }
}

/// A loop whose iterations have been counted.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub counter: VariableId,
    start: ExprId,
    pub step: ExprId,
    /// A `long`.
    pub count: ExprId,
    /// The type in which the distance from the start is computed.
    wide: Type,
}

impl Counted {
    /// Gives the counter its value in the iteration with this number.
    pub fn enter(self, position: impl Into<Term>) -> Step {
        let distance = position.into().to(self.wide) * term(self.step).to(self.wide);
        term(self.counter).set(term(self.start) + distance)
    }
}

pub(super) fn total(loops: &[Counted]) -> Term {
    loops.iter().map(|each| term(each.count)).reduce(|product, count| product * count).unwrap_or(term(1))
}

/// The position in each loop of a logical iteration.
pub(super) fn positions(loops: &[Counted], logical: VariableId) -> Vec<Term> {
    let position = |(index, each): (usize, &Counted)| {
        let rows =
            if index + 1 == loops.len() { term(logical) } else { term(logical) / total(&loops[index + 1..]) };
        if index == 0 { rows } else { rows % each.count }
    };
    loops.iter().enumerate().map(position).collect()
}

impl Parser<'_> {
    /// The loops that a transformation left, if `statement` is one in any braces.
    pub(super) fn generated(&self, mut statement: StmtId) -> Option<&(Setting, StmtId)> {
        loop {
            if let Some(generated) = self.openmp.generated.get(&statement) {
                return Some(generated);
            }
            let StmtKind::Block(list) = self.unit[statement].kind else { return None };
            let mut inner =
                self.unit[list].iter().filter(|&&it| !matches!(self.unit[it].kind, StmtKind::Empty));
            statement = *inner.next().filter(|_| inner.next().is_none())?;
        }
    }

    /// The first clause and the loop of a `for` statement.
    pub(super) fn for_parts(&self, statement: StmtId) -> Option<[StmtId; 2]> {
        let parts: [StmtId; 2] = statements(&self.unit, statement).try_into().ok()?;
        matches!(self.unit[parts[1]].kind, StmtKind::Loop { test_first: true, step: Some(_), .. })
            .then_some(parts)
    }

    /// As [`Self::find_nest`], reporting what is wrong.
    pub(super) fn loop_nest(&mut self, header: &Header, whole: StmtId, depth: usize) -> Option<Nest> {
        let found = self.find_nest(header, whole, depth);
        found.map_err(|error| (!self.has_invalid_part(whole)).then(|| self.report(*error))).ok()
    }

    /// The outer `depth` loops of `whole`.
    pub(super) fn find_nest(&mut self, header: &Header, whole: StmtId, depth: usize) -> Found<Nest> {
        let (mut nest, mut between) = (Nest::of(Vec::new(), whole), Vec::new());
        while nest.loops.len() < depth {
            if let Some((setting, loops)) = self.generated(nest.body).cloned() {
                let span = self.unit[nest.body].span;
                let prelude = self.statement_of(Step::Block(setting.prelude.clone()), span);
                if self.varies(Node::Stmt(prelude), &nest.loops, &between).is_some() {
                    return not_canonical(
                        span,
                        "a transformed loop cannot depend on the loops around it here",
                    );
                }
                nest.setting.add(setting);
                nest.body = loops;
                continue;
            }
            let inner = statements(&self.unit, nest.body);
            let is_loop = |it: &StmtId| self.for_parts(*it).is_some() || self.generated(*it).is_some();
            // A transformation sets the old counters ahead of the old body, which may go on with the nest.
            let is_entered = self.openmp.entries.contains_key(&inner.first().copied().unwrap_or(whole));
            let position = if is_entered { Some(inner.len() - 1) } else { inner.iter().position(is_loop) };
            if let Some(index) = position.filter(|_| !nest.loops.is_empty() && inner.len() > 1) {
                if let Some(&second) = inner[index + 1..].iter().find(|it| is_loop(it)) {
                    return not_canonical(
                        self.unit[second].span,
                        "only one loop can stand at each level of the nest",
                    );
                }
                nest.gap = nest.gap.or((!is_entered).then(|| self.unit[inner[usize::from(index == 0)]].span));
                between.push((inner[..index].to_vec(), inner[index + 1..].to_vec()));
                nest.body = inner[index];
                continue;
            }
            let (level, body) = self.canonical_level(header, nest.body, nest.loops.len(), depth)?;
            if nest.loops.iter().any(|outer| outer.counter == level.counter) {
                return not_canonical(
                    self.unit[level.start].span,
                    "collapsed loops cannot have the same counter",
                );
            }
            for part in [level.start, level.bound, level.step] {
                if let Some(span) = self.varies(Node::Expr(part), &[], &between) {
                    return not_canonical(
                        span,
                        "a collapsed loop cannot depend on the code between the loops",
                    );
                }
                nest.skew = nest.skew.or(self.varies(Node::Expr(part), &nest.loops, &[]));
            }
            nest.loops.push(level);
            nest.body = body;
        }
        for &statement in
            between.iter().flat_map(|(before, after)| before.iter().chain(after)).chain([&nest.body])
        {
            self.check_body(header, &nest.loops, statement)?;
        }
        for (before, after) in between.into_iter().rev() {
            let steps = before.into_iter().map(Step::Node).chain([Step::Once(nest.body)]);
            nest.body = self.block_of(steps.chain(after.into_iter().map(Step::Node)).collect(), header.span);
        }
        Ok(nest)
    }

    /// Where the code mentions a counter of `loops`, or a variable that is declared or computed between them.
    fn varies(
        &self,
        code: Node,
        loops: &[CanonicalLoop],
        between: &[(Vec<StmtId>, Vec<StmtId>)],
    ) -> Option<Span> {
        let computed =
            between.iter().flat_map(|(before, _)| before).filter_map(|it| self.openmp.entries.get(it));
        let declared =
            between.iter().flat_map(|(before, _)| self.declared_by(before)).chain(computed.copied());
        self.mention_of(code, &loops.iter().map(|level| level.counter).chain(declared).collect::<Vec<_>>())
    }

    pub(super) fn declared_by(&self, statements: &[StmtId]) -> Vec<VariableId> {
        let declared = |&statement: &StmtId| match self.unit[statement].kind {
            StmtKind::Declare(variable)
                if !matches!(self.unit[variable].storage, ast::Storage::Static(_)) =>
            {
                Some(variable)
            }
            _ => None,
        };
        statements.iter().filter_map(declared).collect()
    }

    pub(super) fn mention_of(&self, code: Node, variables: &[VariableId]) -> Option<Span> {
        let mut found = None;
        self.unit.walk(code, &mut |node| {
            if let Node::Expr(expr) = node
                && ast::shapes::named_variable(&self.unit, expr).is_some_and(|it| variables.contains(&it))
            {
                found = Some(self.unit[expr].span);
            }
            found.is_none()
        });
        found
    }

    /// Refuses a nest that is not rectangular, or has code between its loops.
    pub(super) fn require_regular(&mut self, nest: &Nest, what: impl std::fmt::Display) -> Option<()> {
        match (nest.skew, nest.gap) {
            (Some(span), _) => {
                self.refuse(span, format!("with '{what}', no loop can depend on an outer counter"))
            }
            (_, Some(span)) => {
                self.refuse(span, format!("with '{what}', no code can stand between the loops"))
            }
            _ => Some(()),
        }
    }

    /// The distance between the ends is unsigned, so it cannot overflow.
    fn trip_count(&mut self, level: &CanonicalLoop, [start, bound, step]: [ExprId; 3]) -> Term {
        let (ty, compared_as) = (self.unit[level.counter].ty, self.type_of(bound));
        let counts_up = match level.test {
            CompareOp::NotEqual => self.fold_integer(step) == Some(1),
            test => matches!(test, CompareOp::Less | CompareOp::LessEqual),
        };
        let unsigned = |ty, least| {
            integer_of_size(self.unit.types.size_of(ty).unwrap_or(8).clamp(least, 16), false)
                .unwrap_or(Type::ULONG)
        };
        let (first, wide) = (term(start).to(compared_as), unsigned(compared_as, 8));
        let (high, low) = if counts_up { (term(bound), first.clone()) } else { (first.clone(), term(bound)) };
        let distance = if self.is_pointer(ty) { (high - low).to(wide) } else { high.to(wide) - low.to(wide) };
        let stride = if counts_up { term(step) } else { term(0) - step };
        let is_exclusive = !matches!(level.test, CompareOp::LessEqual | CompareOp::GreaterEqual);
        let count = (distance - i128::from(is_exclusive)) / stride.to(unsigned(ty, 1)).to(wide) + 1;
        first.compare(level.test, bound).select(count.to(Type::LONG), 0)
    }

    fn counted(&self, level: &CanonicalLoop, [start, step, count]: [ExprId; 3]) -> Counted {
        let ty = self.unit[level.counter].ty;
        let wide = match (self.unit.types.integer(ty), self.unit.types.size_of(ty)) {
            (Some(_), Some(9..)) => ty.unqualified(),
            (Some(integer), size) if !integer.signed || size == Some(8) => Type::ULONG,
            _ => Type::LONG,
        };
        Counted { counter: level.counter, start, step, count, wide }
    }

    /// Has the prelude count each loop of a rectangular nest. The caller replaces the loops.
    pub(super) fn measure(&mut self, nest: &mut Nest, span: Span) -> Vec<Counted> {
        let mut loops = Vec::new();
        for level in std::mem::take(&mut nest.loops) {
            let prelude = &mut nest.setting.prelude;
            let parts = [level.start, level.bound, level.step].map(|part| self.held(part, prelude, span));
            let count = self.trip_count(&level, parts);
            let count = self.held(count, prelude, span);
            let counted = self.counted(&level, [parts[0], parts[2], count]);
            nest.setting.counters.push((level.counter, total(&loops).then(vec![counted.enter(count)])));
            loops.push(counted);
        }
        loops
    }

    /// `for (long counter = 0; counter < count; counter++)`
    pub(super) fn counting_loop(&mut self, counter: VariableId, count: Term, span: Span) -> CanonicalLoop {
        let [start, bound, step] =
            [term(0), count.to(Type::LONG), term(1)].map(|part| self.built(part, span));
        CanonicalLoop { counter, start, test: CompareOp::Less, bound, step }
    }

    /// Turns the nest into one loop whose counter is the logical iteration.
    pub(super) fn flatten(&mut self, nest: &mut Nest, span: Span) -> CanonicalLoop {
        let logical = self.new_counter(span);
        let (mut steps, count) = if nest.skew.take().is_some() {
            self.walk_skewed(nest, logical, span)
        } else {
            let loops = self.measure(nest, span);
            let enter = loops.iter().zip(positions(&loops, logical)).map(|(each, at)| each.enter(at));
            (enter.collect(), total(&loops))
        };
        steps.push(Step::Node(nest.body));
        nest.body = self.block_of(steps, span);
        let count = self.held(count, &mut nest.setting.prelude, span);
        nest.loops = vec![self.counting_loop(logical, term(count), span)];
        nest.loops[0]
    }

    /// The prelude counts a skewed nest's iterations row by row. Each thread then keeps a cursor on a row,
    /// which it moves forwards until the row holds its iteration, so an iteration costs one comparison.
    fn walk_skewed(&mut self, nest: &mut Nest, logical: VariableId, span: Span) -> (Vec<Step>, Term) {
        let (levels, prelude) = (std::mem::take(&mut nest.loops), &mut nest.setting.prelude);
        let (mut loops, mut measures, mut cursor, mut records) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for level in &levels {
            let parts = [level.start, level.bound, level.step]
                .map(|part| self.storage(self.type_of(part), prelude, span));
            let count = self.temporary(0, prelude, span);
            let [start, bound, step, length] =
                [parts[0], parts[1], parts[2], count].map(|it| self.built(term(it), span));
            let step = if self.fold_integer(level.step).is_some() { level.step } else { step };
            let mut measure: Vec<_> = parts
                .iter()
                .zip([level.start, level.bound, level.step])
                .map(|(&to, from)| term(to).set(from))
                .collect();
            measure.push(term(count).set(self.trip_count(level, [start, bound, step])));
            let (counted, last) = (
                self.counted(level, [start, step, length]),
                self.storage(self.type_of(start), prelude, span),
            );
            nest.setting.counters.push((level.counter, term(level.counter).set(last)));
            records.push(vec![counted.enter(length), term(last).set(level.counter)]);
            cursor.push((self.temporary(0, prelude, span), count));
            loops.push(counted);
            measures.push(measure);
        }
        let [sum, begin, end] = [(); 3].map(|()| self.temporary(0, prelude, span));
        let rows = loops.len() - 1;

        let mut counting = vec![term(sum).set(term(sum) + loops[rows].count)];
        for depth in (0..=rows).rev() {
            if depth < rows {
                let position = self.new_counter(span);
                counting.insert(0, loops[depth].enter(position));
                counting = vec![Step::counting(position, loops[depth].count, counting)];
            }
            counting = [measures[depth].clone(), records[depth].clone(), counting].concat();
        }
        let privates = levels.iter().map(|level| self.implicit_copy(level.counter, span, false)).collect();
        prelude.push(Step::with_privates(privates, counting));
        let mut rewind = vec![term(cursor[0].0).set(-1), term(begin).set(0), term(end).set(0)];
        rewind.extend(cursor[1..].iter().map(|&(_, count)| term(count).set(0)));
        prelude.extend(rewind.clone());

        let enter =
            |depth: usize| (0..depth).map(|outer| loops[outer].enter(cursor[outer].0)).collect::<Vec<_>>();
        let mut advance = Vec::new();
        for (depth, &(position, count)) in cursor[..rows].iter().enumerate() {
            let mut steps = vec![term(position).set(term(position) + 1)];
            if depth > 0 {
                let next =
                    [advance, enter(depth), measures[depth].clone(), vec![term(position).set(0)]].concat();
                steps.push(Step::While(!term(position).below(count), next));
            }
            advance = steps;
        }
        let extend = vec![term(begin).set(end), term(end).set(term(end) + loops[rows].count)];
        let next_row = [advance, enter(rows), measures[rows].clone(), extend].concat();
        let seek =
            vec![term(logical).below(begin).then(rewind), Step::While(!term(logical).below(end), next_row)];
        let is_in_row = (term(logical) - begin).to(Type::ULONG).below((term(end) - begin).to(Type::ULONG));
        (
            [vec![(!is_in_row).then(seek)], enter(rows), vec![loops[rows].enter(term(logical) - begin)]]
                .concat(),
            term(sum),
        )
    }

    /// Makes the counters that the body computes private. One that is handed back gets its final value
    /// at the end of every iteration.
    pub(super) fn privatize_counters(
        &mut self,
        header: &Header,
        nest: &mut Nest,
        sharing: &mut Sharing,
        keeps_last: bool,
    ) {
        let mut steps = vec![Step::Once(nest.body)];
        for (counter, finish) in std::mem::take(&mut nest.setting.counters) {
            let copy = self.separate_counter(header, sharing, counter, keeps_last);
            steps.extend(copy.last.then_some(finish));
            sharing.privates.push(copy);
        }
        if steps.len() > 1 {
            nest.body = self.block_of(steps, header.span);
        }
    }
}
