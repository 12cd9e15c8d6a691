//! The constructs that share work out: `for`, `simd`, `distribute`, `loop`, `sections`, `single` and `scope`.

use abi::Entry;
use ast::directive::{Construct, Language, Levels, Loop, Reduction, Schedule, ScheduleKind, Scope, Sharing};
use ast::{ExprKind, Node, StmtId, StmtKind, Type};
use directives::Clause::*;
use directives::{Leaf, Word};

use super::clause::Clauses;
use super::header::Header;
use super::induction::Frame;
use super::nest::Nest;
use super::scan::Phases;
use super::state::Inner;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use ast::shapes::named_variable;

/// A construct with the code that each member runs around it. It has no barrier yet.
pub(super) struct Work {
    pub before: Vec<Step>,
    pub construct: Construct,
    pub after: Vec<Step>,
}

impl Work {
    pub fn of(construct: Construct) -> Work {
        Work { before: Vec::new(), construct, after: Vec::new() }
    }

    /// The levels whose members meet the construct.
    pub fn levels(&self) -> Levels {
        match &self.construct {
            Construct::Loop(nest) => nest.levels,
            _ => Levels { thread: true, ..Levels::default() },
        }
    }

    pub fn parts(&mut self) -> Option<(&mut Sharing, &mut [StmtId], Option<&mut bool>)> {
        use std::slice::from_mut;
        Some(match &mut self.construct {
            Construct::Loop(Loop { sharing, body, nowait, .. })
            | Construct::Single { sharing, body, nowait, .. } => (sharing, from_mut(body), Some(nowait)),
            Construct::Sections { sharing, sections, nowait } => (sharing, sections, Some(nowait)),
            Construct::Scope(Scope { sharing, body, .. }) => (sharing, from_mut(body), None),
            _ => return None,
        })
    }

    /// Has the team share `words` zeroed `long`s for the time of the construct.
    pub fn workspace(&mut self, parser: &mut Parser, words: Term, span: source::Span) -> ast::VariableId {
        let (ty, memory) =
            (parser.pointer_to(Type::LONG), Term::Service(Entry::WorkspaceEnter, vec![words * 8]));
        let workspace = parser.temporary(memory.to(ty), &mut self.before, span);
        self.after.push(Step::Do(Term::Service(Entry::WorkspaceLeave, vec![term(workspace)])));
        workspace
    }
}

impl Parser<'_> {
    pub(super) fn small_constant(&mut self, clauses: Clauses, kind: directives::Clause) -> Option<u32> {
        let value = clauses.value(kind)?;
        Some(u32::try_from(self.fold_integer(value)?).unwrap_or(u32::MAX))
    }

    /// The loop over `nest`, with what `simd` says of it and no other level.
    pub(super) fn lane_loop(
        &mut self,
        clauses: Clauses,
        nest: &Nest,
        sharing: Sharing,
        first_region: usize,
    ) -> Loop {
        // Where `if` may be false, one lane is right either way.
        let condition = Clauses { leaves: &[Leaf::OmpSimd], ..clauses }.value(OmpIf);
        let may_be_scalar = condition.is_some_and(|it| self.fold_integer(it).is_none_or(|known| known == 0));
        let is_ordered =
            !self.take_inner(first_region, |inner| matches!(inner, Inner::OrderedLanes)).is_empty();
        let lane = clauses.leaves.contains(&Leaf::OmpSimd) && !may_be_scalar && !is_ordered;
        let (safelen, simdlen) =
            (self.small_constant(clauses, OmpSafelen), self.small_constant(clauses, OmpSimdlen));
        if let Some(clause) =
            clauses.get(OmpSimdlen).filter(|_| safelen.is_some_and(|most| simdlen > Some(most)))
        {
            self.error(clause.span, "'simdlen' cannot be greater than 'safelen'");
        }
        clauses.allow(&[OmpAligned, OmpNontemporal]);
        clauses.each(&[OmpOrder]).for_each(|clause| clause.allow(&[Word::Unconstrained, Word::Reproducible]));
        let levels = Levels { lane, ..Levels::default() };
        Loop {
            levels,
            sharing,
            safelen,
            simdlen,
            ..Loop::sequential(Language::OpenMp, nest.loops.clone(), nest.body)
        }
    }

    /// The one loop of the `distribute`, `for`, `simd` and `loop` leaves in `clauses`.
    pub(super) fn omp_loop(
        &mut self,
        header: &Header,
        clauses: Clauses,
        statement: StmtId,
        first_region: usize,
    ) -> Option<Work> {
        let (has, span) = (|leaf| clauses.leaves.contains(&leaf), header.span);
        let collapsed = self.small_constant(clauses, OmpCollapse).unwrap_or(1) as usize;
        let crosses = self
            .openmp
            .inner
            .iter()
            .any(|(region, it)| *region >= first_region && matches!(it, Inner::Crossings(..)));
        let crossed = self
            .small_constant(clauses, OmpOrderedLoops)
            .map(|depth| depth as usize)
            .or(crosses.then_some(collapsed));
        let has_turns =
            !self.take_inner(first_region, |inner| matches!(inner, Inner::OrderedThreads)).is_empty();
        if crosses && has_turns {
            return self.refuse(span, "a loop cannot have both 'ordered doacross' and an 'ordered' block");
        }
        if let Some(clause) =
            clauses.get(OmpOrderedLoops).filter(|_| crossed.is_some_and(|it| it < collapsed))
        {
            return self.refuse(clause.span, "'ordered' cannot cover fewer loops than 'collapse'");
        }
        let mut nest = self.loop_nest(header, statement, crossed.unwrap_or(collapsed))?;
        let scanned = self.scanned_phases(header, clauses, &nest, first_region)?;
        if scanned.is_some() {
            // The phases take the body's place, between the code that computes the counters and that ends them.
            nest.body = self.add_statement(StmtKind::Empty, span);
        }
        let is_regular = nest.skew.is_none();
        let mut work = Work::of(Construct::Barrier);
        if crossed.is_some() {
            self.doacross(clauses, &mut nest, collapsed, &mut work, first_region)?;
        } else if !is_regular {
            self.flatten(&mut nest, span);
        }

        let (mut sharing, keeps_last) =
            (self.explicit_sharing(clauses), has(Leaf::OmpSimd) || has(Leaf::OmpLoop));
        let mut counters: Vec<_> = nest.loops.iter().map(|level| level.counter).collect();
        counters.extend(nest.setting.counters.iter().map(|&(counter, _)| counter));
        let is_stray =
            |item: &&ast::directive::Item| has(Leaf::OmpLoop) && !counters.contains(&item.variable);
        if let Some(item) = clauses.items(&[OmpLastprivate]).find(is_stray) {
            return self.refuse(item.span, "'lastprivate' on 'loop' takes only the counters of its loops");
        }
        self.regions.all[first_region + header.leaves.len() - 1].private.extend(&counters);
        let entering = scanned
            .is_some()
            .then(|| std::mem::replace(&mut nest.body, self.add_statement(StmtKind::Empty, span)));
        self.privatize_counters(header, &mut nest, &mut sharing, keeps_last);
        let mut shared = self.lane_loop(clauses, &nest, sharing, first_region);
        self.separate_counters(header, &mut shared, keeps_last);
        (shared.levels.team, shared.levels.thread) = (has(Leaf::OmpDistribute), has(Leaf::OmpFor));
        if has(Leaf::OmpLoop) {
            shared.levels = self.binding_levels(header, clauses);
        }
        let is_ordered = clauses.get(OmpOrderedLoops).is_some();
        shared.ordered = is_ordered && crossed.is_none();
        shared.levels.lane &= !is_ordered && is_regular;
        shared.schedule = self.schedule(clauses, is_ordered);
        shared.team_chunk = clauses.value(OmpDistSchedule);
        work.before.splice(0..0, std::mem::take(&mut nest.setting.prelude));

        let (mut frame, computed) = (
            Frame::default(),
            if scanned.is_some() { &[OmpInduction, OmpLinear][..] } else { &[OmpInduction] },
        );
        if clauses.peek(computed).next().is_some() {
            let logical = *shared.logical.get_or_insert_with(|| self.new_counter(span));
            frame = self.inductions(clauses, computed, (logical, &counters), &mut work.before)?;
        }
        if let Some((phases, entering)) = scanned.zip(entering) {
            frame.opening.push(Step::Node(entering));
            frame.closing.push(Step::Node(shared.body));
            return self.scan(header, clauses, Phases { frame, ..phases }, shared, work);
        }
        let body = if frame.closing.is_empty() { Step::Node(shared.body) } else { Step::Once(shared.body) };
        shared.body = self.block_of(frame.around(vec![body]), span);
        work.construct = Construct::Loop(shared);
        Some(work)
    }

    /// The levels of `omp loop`, from `bind` or else from the construct around it.
    fn binding_levels(&mut self, header: &Header, clauses: Clauses) -> Levels {
        let around = self.regions.enclosing().nth(1).map(|region| region.leaf);
        let binding = match (clauses.get(OmpBind).and_then(|clause| clause.keyword()), around) {
            (Some(word), _) => word,
            (None, Some(Leaf::OmpTeams)) => Word::Teams,
            (None, Some(Leaf::OmpParallel)) => Word::Parallel,
            (None, Some(_)) => Word::Thread,
            (None, None) => {
                self.error(header.span, "'loop' needs a 'bind' clause where no construct encloses it");
                Word::Thread
            }
        };
        // The teams that the same directive starts get threads too.
        let has_threads = header.leaves.ends_with(&[Leaf::OmpTeams, Leaf::OmpLoop]);
        let team = binding == Word::Teams;
        Levels { team, thread: binding == Word::Parallel || (team && has_threads), lane: false }
    }

    fn schedule(&mut self, clauses: Clauses, ordered: bool) -> Schedule {
        let Some(clause) = clauses.get(OmpSchedule) else {
            return Schedule { monotonic: true, ..Schedule::default() };
        };
        let mut kind = match clause.keyword() {
            Some(Word::Static) => ScheduleKind::Static,
            Some(Word::Dynamic) => ScheduleKind::Dynamic,
            Some(Word::Guided) => ScheduleKind::Guided,
            Some(Word::Runtime) => ScheduleKind::Runtime,
            _ => ScheduleKind::Auto,
        };
        let chunk = clause.values().first().copied();
        if let (Some(chunk), ScheduleKind::Runtime | ScheduleKind::Auto) = (chunk, kind) {
            self.error(self.unit[chunk].span, "a 'runtime' or 'auto' schedule takes no chunk size");
        }
        if clause.has(Word::Nonmonotonic) && ordered {
            self.error(clause.span, "a 'nonmonotonic' schedule cannot be used together with 'ordered'");
        }
        if clauses.peek(&[OmpOrder]).any(|order| order.has(Word::Reproducible)) {
            kind = ScheduleKind::Static;
        }
        // It rounds the chunk up to a multiple of a width that the implementation chooses: here 1.
        clause.allow(&[Word::Simd]);
        Schedule {
            kind,
            chunk,
            monotonic: clause.has(Word::Monotonic) || ordered || kind == ScheduleKind::Static,
        }
    }

    /// Completes a construct. Where the same directive launches its members, it has no barrier, and gives
    /// up its reductions to the launch.
    pub(super) fn finish_work(
        &mut self,
        header: &Header,
        clauses: Clauses,
        mut work: Work,
        first_region: usize,
        is_launched: bool,
    ) -> Option<(StmtId, Vec<Reduction>)> {
        let (levels, span) = (work.levels(), header.span);
        self.conditional_lastprivates(clauses, &mut work, span)?;
        let is_shared_out = levels.thread && !levels.team;
        let own = if is_shared_out { self.private_originals(header, clauses, false) } else { Vec::new() };
        let mut ahead = Vec::new();
        self.cancellable_work(clauses, &mut work, first_region, span);
        let offered = self.task_modified(clauses, levels.thread);
        let condition = clauses.get(OmpNowait).map(|clause| clause.values().first().copied());
        let waits = match condition {
            _ if is_launched || !levels.thread || levels.team => None,
            // Summing up for private originals ends with a barrier.
            _ if !own.is_empty() => None,
            None => Some(term(1)),
            Some(None) => None,
            Some(Some(nowait)) => Some(!term(self.held(!!term(nowait), &mut ahead, span))),
        };
        let is_plain = work.after.is_empty() && offered.is_empty() && condition.flatten().is_none();
        let (sharing, _, nowait) = work.parts()?;
        let has_own_barrier = is_plain && nowait.is_some();
        nowait.into_iter().for_each(|nowait| *nowait = !has_own_barrier || waits.is_none());
        let mut reductions = Vec::new();
        if is_launched || !offered.is_empty() {
            reductions = std::mem::take(&mut sharing.reductions);
        }

        let mut statement = self.construct_statement(work.construct, header);
        if !offered.is_empty() {
            statement = self.taskgroup(statement, offered, header);
            if !is_launched {
                let sharing = Sharing { reductions: std::mem::take(&mut reductions), ..Sharing::default() };
                let scope = Scope { sharing, over_threads: true, ..Scope::around(statement) };
                statement = self.construct_statement(Construct::Scope(scope), header);
            }
        }
        let barrier =
            waits.filter(|_| !has_own_barrier).map(|it| it.then(vec![Step::construct(Construct::Barrier)]));
        let steps = self.onto_private_originals(
            own,
            [work.before, vec![Step::Node(statement)], work.after].concat(),
            span,
        );
        let steps = [ahead, steps, Vec::from_iter(barrier)].concat();
        Some((self.block_of(steps, span), reductions))
    }

    /// The reductions with the `task` modifier, in which the tasks of each thread may take part.
    pub(super) fn task_modified(&mut self, clauses: Clauses, has_threads: bool) -> Vec<Reduction> {
        let mut offered = Vec::new();
        for clause in clauses.peek(&[OmpReduction]).filter(|clause| clause.has(Word::Task)) {
            if !has_threads || clauses.leaves.iter().any(|leaf| matches!(leaf, Leaf::OmpSimd | Leaf::OmpLoop))
            {
                self.error(
                    clause.span,
                    "the 'task' modifier needs 'parallel', 'for', 'sections' or 'scope' without 'simd'",
                );
            }
            offered.extend(self.reductions_of(clause));
        }
        offered
    }

    /// Each thread notes its latest iteration that assigns to the variable, and the latest of all wins.
    pub(super) fn conditional_lastprivates(
        &mut self,
        clauses: Clauses,
        work: &mut Work,
        span: source::Span,
    ) -> Option<()> {
        let levels = work.levels();
        let conditional = clauses.peek(&[OmpLastprivate]).filter(|clause| clause.has(Word::Conditional));
        for item in conditional.flat_map(|clause| clause.items()) {
            if levels.team {
                return self
                    .refuse(item.span, "OpenMP does not allow 'conditional' on a loop that teams share");
            }
            let (variable, ty) = (item.variable, self.conditional_scalar(item)?);
            let logical = match &mut work.construct {
                Construct::Loop(nest) if levels.thread => {
                    (nest.schedule.monotonic, nest.levels.lane) = (true, false);
                    Some(*nest.logical.get_or_insert_with(|| self.new_counter(span)))
                }
                _ => None,
            };
            let Some(private) =
                work.parts()?.0.privates.iter_mut().find(|it| it.last && it.item.variable == variable)
            else {
                continue;
            };
            if !levels.thread {
                // In sequence, a copy that starts as the original ends as the last assignment left it.
                private.first = true;
                continue;
            }
            let is_read_first = private.first;
            private.last = false;
            let (when, kept) =
                (self.temporary(0, &mut work.before, span), self.storage(ty, &mut work.before, span));
            for (section, body) in (0..).zip(work.parts()?.1) {
                self.before_assignments(
                    *body,
                    variable,
                    term(when).set(logical.map_or(term(section), term) + 1),
                );
                *body = self
                    .block_of(vec![Step::Once(*body), term(when).then(vec![term(kept).set(variable)])], span);
            }
            let leaving = std::mem::take(&mut work.after);
            let latest = term(work.workspace(self, term(1), span)).pointee();
            let offer = latest.clone().below(when).then(vec![latest.set(when), term(variable).set(kept)]);
            let offer = Construct::Critical {
                body: self.statement_of(offer, span),
                name: Some(self.intern(".lastprivate")),
            };
            let barrier = is_read_first.then(|| Step::construct(Construct::Barrier));
            work.after.splice(0..0, leaving.into_iter().chain(barrier).chain([Step::construct(offer)]));
        }
        Some(())
    }

    pub(super) fn conditional_scalar(&mut self, item: &ast::directive::Item) -> Option<Type> {
        let ty = self.unit[item.variable].ty;
        if !self.is_scalar(ty) {
            return self.refuse(item.span, format!("'{}' must be a scalar to be 'conditional'", item.text));
        }
        Some(ty)
    }

    pub(super) fn before_assignments(&mut self, body: StmtId, variable: ast::VariableId, step: Step) {
        let mut assignments = Vec::new();
        self.unit.walk(Node::Stmt(body), &mut |node| match node {
            Node::Expr(expr) => {
                if let ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } = self.unit[expr].kind
                    && named_variable(&self.unit, target) == Some(variable)
                {
                    assignments.push(expr);
                }
                true
            }
            Node::Stmt(statement) => !matches!(&self.unit[statement].kind,
                ast::StmtKind::Directive(inner) if matches!(**inner, Construct::Atomic(_) | Construct::Task(_) | Construct::Offload(_))),
        });
        for assignment in assignments {
            let original = self.unit.exprs.push(self.unit[assignment]);
            let noted = self.value_after(vec![step.clone()], term(original), self.unit[original].span);
            self.unit.exprs[assignment] = self.unit[noted];
        }
    }
}
