//! `task`, `taskloop`, `taskgroup` and `taskgraph`.

use abi::Entry;
use ast::directive::{Construct, DependenceKind, Item, Private, Reduction, Scope, Sharing, Task};
use ast::{CompareOp, Node, StmtId, StmtKind, Type, VariableId};
use directives::Clause::*;
use directives::{Leaf, Word};
use source::Span;

use super::clause::Clauses;
use super::header::Header;
use super::items::is_behind_pointer;
use super::state::Inner;
use super::synthesis::{Step, Term, query, term};
use crate::parser::Parser;

/// How many tasks for each thread, up to one thread for each CPU, a `taskloop` makes when no clause says.
const TASKS_PER_THREAD: i128 = 8;
/// The values of `omp_impex_t` that let dependences in and out.
const IMPORT: i128 = 1;
const EXPORT: i128 = 2;

/// The code that `lastprivate(conditional:)` adds to a `taskloop`.
#[derive(Default)]
struct Latest {
    before_chunk: Vec<Step>,
    after_chunk: Vec<Step>,
    after_tasks: Vec<Step>,
}

fn declared_in(steps: &[Step]) -> impl Iterator<Item = VariableId> {
    steps.iter().filter_map(|step| if let Step::Declare(it) = step { Some(*it) } else { None })
}

impl Parser<'_> {
    pub(super) fn task(
        &mut self,
        header: &Header,
        clauses: Clauses,
        mut body: StmtId,
        region: usize,
    ) -> StmtId {
        self.cancellable_task(&mut body, region, None);
        let (mut steps, mut privates) = (Vec::new(), self.explicit_sharing(clauses).privates);
        let mut dependences = self.dependences(clauses);
        dependences.extend(self.detached(clauses, &mut steps, &mut privates));
        let (condition, is_final) = (clauses.value(OmpIf), clauses.value(OmpFinal));
        let mut bounds = Vec::new();
        let joined = self.joined_reductions(clauses, &mut bounds);
        privates.extend(declared_in(&bounds).map(|variable| self.implicit_copy(variable, header.span, true)));
        steps.extend(bounds);
        let body = self.joining_reductions(joined, body);
        let task =
            Task { body, privates, condition, is_final, priority: clauses.value(OmpPriority), dependences };
        steps.push(Step::Node(self.finish_task(header, clauses, task, region)));
        self.block_of(steps, header.span)
    }

    /// The dependence that stands for `detach`. `steps` create its event.
    pub(super) fn detached(
        &mut self,
        clauses: Clauses,
        steps: &mut Vec<Step>,
        privates: &mut Vec<Private>,
    ) -> Option<(DependenceKind, Item)> {
        let clause = clauses.get(OmpDetach)?;
        let is_free = |event: &Item| privates.iter().all(|it| it.item.variable != event.variable);
        let event = match clause.items() {
            [event] if self.is_integer(self.type_of(event.base)) && is_free(event) => event,
            _ => {
                return self.refuse(
                    clause.span,
                    "'detach' takes one 'omp_event_handle_t' that is in no other clause",
                );
            }
        };
        steps.push(term(event.base).set(Term::Service(Entry::EventCreate, Vec::new())));
        privates.push(self.implicit_copy(event.variable, event.span, true));
        Some((DependenceKind::Event, self.item_addressed(term(event.base), event.span)))
    }

    /// `body`, taking part in the reductions of `in_reduction`.
    pub(super) fn joining(&mut self, clauses: Clauses, body: StmtId) -> StmtId {
        let joined: Vec<_> =
            clauses.each(&[OmpInReduction]).flat_map(|clause| self.reductions_of(clause)).collect();
        self.joining_reductions(joined, body)
    }

    /// Those of `in_reduction`. `steps` evaluate their bounds, which must not wait until a task runs.
    fn joined_reductions(&mut self, clauses: Clauses, steps: &mut Vec<Step>) -> Vec<Reduction> {
        let mut joined: Vec<_> =
            clauses.each(&[OmpInReduction]).flat_map(|clause| self.reductions_of(clause)).collect();
        joined.iter_mut().for_each(|reduction| self.hold_bounds(&mut reduction.item, steps));
        joined
    }

    fn joining_reductions(&mut self, joined: Vec<Reduction>, body: StmtId) -> StmtId {
        if joined.is_empty() {
            return body;
        }
        let scope = Construct::Scope(Scope { joined, ..Scope::around(body) });
        self.statement_of(Step::construct(scope), self.unit[body].span)
    }

    /// Applies the clauses that `task` and `taskloop` share.
    fn finish_task(&mut self, header: &Header, clauses: Clauses, mut task: Task, region: usize) -> StmtId {
        clauses.allow(&[OmpUntied, OmpMergeable, OmpThreadset, OmpReplayable]);
        clauses.each(&[OmpAffinity]).for_each(|clause| clause.allow(&[Word::Iterator]));
        for item in clauses.items(&[OmpInReduction]) {
            if is_behind_pointer(&self.unit, item)
                && task.privates.iter().all(|it| it.item.variable != item.variable)
            {
                task.privates.push(self.implicit_copy(item.variable, item.span, true));
            }
        }
        // A transparent task stands in for its children: it follows and precedes whatever they could.
        if let Some(clause) = clauses.get(OmpTransparent) {
            let kind =
                clause.values().first().and_then(|&kind| self.fold_integer(kind)).unwrap_or(IMPORT | EXPORT);
            if kind != 0 {
                task.dependences.push((DependenceKind::AllMemory, self.item_addressed(term(0), clause.span)));
            }
            if kind & EXPORT != 0 {
                task.body = self
                    .block_of(vec![Step::Node(task.body), Step::construct(Construct::Taskwait)], header.span);
            }
        }
        let undecided = self.apply_default(header, clauses, task.body, &mut task.privates);
        let copied = task.privates.iter().map(|private| private.item.variable);
        let reduced = clauses.items(&[OmpInReduction, OmpReduction]).map(|item| item.variable);
        self.regions.all[region].private.extend(copied.chain(reduced));
        let statement = self.construct_statement(Construct::Task(task), header);
        self.defer_task(statement, region, undecided);
        statement
    }

    pub(super) fn taskgroup(&mut self, mut body: StmtId, offered: Vec<Reduction>, header: &Header) -> StmtId {
        if !offered.is_empty() {
            body =
                self.construct_statement(Construct::Scope(Scope { offered, ..Scope::around(body) }), header);
        }
        self.construct_statement(Construct::Taskgroup { body }, header)
    }

    /// `body` in a taskgroup, unless `nogroup` says otherwise.
    pub(super) fn implicit_taskgroup(
        &mut self,
        header: &Header,
        clauses: Clauses,
        body: StmtId,
        offered: Vec<Reduction>,
    ) -> Step {
        let is_loose = clauses
            .get(OmpNogroup)
            .map_or(term(0), |clause| clause.values().first().map_or(term(1), |&it| !!term(it)));
        let is_loose = self.built(is_loose, header.span);
        match self.fold_integer(is_loose) {
            Some(0) => Step::Node(self.taskgroup(body, offered, header)),
            Some(_) => Step::Node(body),
            None => {
                let body = self.repeatable(body);
                Step::If(
                    term(is_loose),
                    vec![Step::Node(body)],
                    vec![Step::Node(self.taskgroup(body, offered, header))],
                )
            }
        }
    }

    /// A graph is never recorded, so every encounter runs the block.
    pub(super) fn taskgraph(&mut self, header: &Header, clauses: Clauses, body: StmtId) -> StmtId {
        let values = clauses.each(&[OmpIf, OmpGraphId, OmpGraphReset]).flat_map(|clause| clause.values());
        let mut steps: Vec<_> = values.map(|&value| Step::Do(term(value))).collect();
        steps.push(self.implicit_taskgroup(header, clauses, body, Vec::new()));
        self.block_of(steps, header.span)
    }

    pub(super) fn task_iteration(&mut self, header: &Header) -> Option<StmtId> {
        let clauses = header.all();
        let Some(region) = self.parent_region().filter(|&it| self.regions.all[it].leaf == Leaf::OmpTaskloop)
        else {
            return self
                .refuse(header.span, "'task iteration' must stand directly in the body of 'taskloop'");
        };
        clauses.each(&[OmpAffinity]).for_each(|clause| clause.allow(&[Word::Iterator]));
        let (pointer, dependences) = (self.pointer_to(Type::VOID), self.dependences(clauses));
        let list = self.hidden_variable(pointer, None, header.span);
        let appends =
            dependences.iter().map(|(kind, item)| self.append_dependence(list, *kind, item)).collect();
        let appends = clauses.value(OmpIf).map_or(term(1), term).then(appends);
        let appends = self.statement_of(appends, header.span);
        self.note_inner(region, Inner::Iteration(list, appends));
        Some(self.add_statement(StmtKind::Empty, header.span))
    }

    /// A loop that creates a task for each chunk of the logical iterations.
    pub(super) fn taskloop(
        &mut self,
        header: &Header,
        clauses: Clauses,
        statement: StmtId,
        region: usize,
    ) -> Option<StmtId> {
        let (span, own) = (header.span, header.of(&[Leaf::OmpTaskloop]));
        let depth = self.small_constant(clauses, OmpCollapse).unwrap_or(1) as usize;
        let mut nest = self.loop_nest(header, statement, depth)?;
        if !self.take_inner(region, |it| matches!(it, Inner::Scan { .. } | Inner::InitComplete(_))).is_empty()
        {
            return self.refuse(span, "'scan' cannot be used in a 'taskloop'");
        }
        self.cancellable_task(&mut nest.body, region, Some(&mut nest.setting.prelude));
        // The counters are set ahead of a body that stays open, so that `task iteration` can use them too.
        let (body, opening, is_regular) =
            (nest.body, self.add_statement(StmtKind::Empty, span), nest.skew.is_none());
        nest.body = opening;
        let whole = self.flatten(&mut nest, span);
        let (entering, counters) =
            (nest.body, nest.setting.counters.iter().map(|it| it.0).collect::<Vec<_>>());
        let mut prelude = std::mem::take(&mut nest.setting.prelude);
        let frame =
            self.inductions(clauses, &[OmpInduction, OmpLinear], (whole.counter, &counters), &mut prelude)?;
        let own_body = if frame.closing.is_empty() { Step::Node(body) } else { Step::Once(body) };
        nest.body = self.block_of(frame.around(vec![Step::Node(entering), own_body]), span);
        let mut sharing = self.explicit_sharing(clauses);
        self.privatize_counters(header, &mut nest, &mut sharing, clauses.leaves.contains(&Leaf::OmpSimd));

        let [begin, end] = [(); 2].map(|()| self.temporary(0, &mut prelude, span));
        (nest.loops[0].start, nest.loops[0].bound) =
            (self.built(term(begin), span), self.built(term(end), span));
        let mut chunk = self.lane_loop(clauses, &nest, Sharing::default(), region);
        chunk.levels.lane &= is_regular;
        let Sharing { mut privates, reductions: mut offered } = sharing;
        offered.iter_mut().for_each(|reduction| self.hold_bounds(&mut reduction.item, &mut prelude));
        let joined = [offered.clone(), self.joined_reductions(own, &mut prelude)].concat();
        // A copy of its own keeps a scalar in a register, but tasks inside could not find the reduction by it.
        let is_leaf = !self.has_directive(body);
        let is_local = |it: &&Reduction| {
            chunk.levels.lane
                || (is_leaf && self.is_scalar(self.type_of(it.item.base)) && it.item.section.is_empty())
        };
        chunk.sharing.reductions = joined.iter().filter(is_local).cloned().collect();
        let mut latest = Latest::default();
        let conditional = clauses.peek(&[OmpLastprivate]).filter(|clause| clause.has(Word::Conditional));
        for item in
            conditional.flat_map(|clause| clause.items()).filter(|it| !counters.contains(&it.variable))
        {
            if own.peek(&[OmpNogroup]).next().is_some() {
                return self.refuse(item.span, "OpenMP does not allow 'conditional' on this 'taskloop'");
            }
            self.keep_latest(item, chunk.body, end, &mut prelude, &mut latest)?;
            privates.iter_mut().filter(|it| it.item.variable == item.variable).for_each(|it| it.last = false);
            chunk.levels.lane = false;
        }
        let mut hand_back = Vec::new();
        for private in privates.iter_mut().filter(|private| private.last) {
            let elements = self.elements_of(&private.item, &mut prelude);
            let original = self.original_row(&elements, &mut prelude);
            hand_back.push(self.copy_row(&elements, &original, &elements.own));
            *private = elements.private(private.first, false);
        }
        let run =
            vec![Step::construct(Construct::Loop(chunk)), term(end).equals(whole.bound).then(hand_back)];
        let run = self.block_of([latest.before_chunk, run, latest.after_chunk].concat(), span);
        let body = self.joining_reductions(joined, run);

        let used: Vec<_> =
            declared_in(&prelude).filter(|&it| self.mention_of(Node::Stmt(body), &[it]).is_some()).collect();
        privates.extend(used.into_iter().map(|variable| self.implicit_copy(variable, span, true)));
        let [condition, is_final] =
            [OmpIf, OmpFinal].map(|kind| own.value(kind).map(|it| self.held(!!term(it), &mut prelude, span)));
        let priority = own.value(OmpPriority).map(|it| self.held(it, &mut prelude, span));
        let mut dependences = Vec::new();
        for inner in self.take_inner(region, |inner| matches!(inner, Inner::Iteration(..))) {
            let Inner::Iteration(list, appends) = inner else { continue };
            let copies = counters.iter().map(|&counter| self.implicit_copy(counter, span, false)).collect();
            let (range, each) =
                ([term(begin), term(end), term(1)], vec![Step::Node(entering), Step::Node(appends)]);
            let collect =
                Step::with_privates(copies, vec![Step::For(whole.counter, range, Default::default(), each)]);
            dependences.push(self.dependence_list(list, vec![collect], span));
        }
        let task = self.finish_task(
            header,
            own,
            Task { body, privates, condition, is_final, priority, dependences },
            region,
        );

        let (each, extra) = self.chunk_sizes(own, term(whole.bound), &mut prelude, span);
        let next = (term(end) + each + term(extra).compare(CompareOp::Greater, 0)).min(whole.bound);
        let create = vec![
            term(begin).set(end),
            term(end).set(next),
            term(extra).set(term(extra) - 1),
            Step::Node(task),
        ];
        let create = self.statement_of(Step::While(term(end).below(whole.bound), create), span);
        prelude.push(self.implicit_taskgroup(header, own, create, offered));
        prelude.extend(latest.after_tasks);
        Some(self.block_of(prelude, span))
    }

    /// Each task that assigns to the item offers its copy, and the one with the latest `end` wins. The
    /// original changes only after the last task, since `firstprivate` reads it for each.
    fn keep_latest(
        &mut self,
        item: &Item,
        body: StmtId,
        end: VariableId,
        prelude: &mut Vec<Step>,
        latest: &mut Latest,
    ) -> Option<()> {
        let (variable, span) = (item.variable, item.span);
        let ty = self.conditional_scalar(item)?;
        let (when, kept) = (self.temporary(0, prelude, span), self.storage(ty, prelude, span));
        let [shared_when, shared_kept] =
            [when, kept].map(|it| term(self.temporary(term(it).address(), prelude, span)).pointee());
        let is_assigned = self.temporary(0, &mut latest.before_chunk, span);
        self.before_assignments(body, variable, term(is_assigned).set(1));
        let offer =
            shared_when.clone().below(end).then(vec![shared_when.set(end), shared_kept.set(variable)]);
        let offer = Construct::Critical {
            body: self.statement_of(offer, span),
            name: Some(self.intern(".lastprivate")),
        };
        latest.after_chunk.push(term(is_assigned).then(vec![Step::construct(offer)]));
        latest.after_tasks.push(term(when).then(vec![term(variable).set(kept)]));
        Some(())
    }

    fn has_directive(&self, body: StmtId) -> bool {
        let mut found = false;
        self.unit.walk(Node::Stmt(body), &mut |node| {
            found |= matches!(node, Node::Stmt(id) if matches!(self.unit[id].kind, StmtKind::Directive(_)));
            !found
        });
        found
    }

    /// The iterations of each task, and a variable that says how many tasks get one more.
    fn chunk_sizes(
        &mut self,
        clauses: Clauses,
        count: Term,
        prelude: &mut Vec<Step>,
        span: Span,
    ) -> (Term, VariableId) {
        let clause = clauses.each(&[OmpGrainsize, OmpNumTasks]).next();
        let given = clause
            .and_then(|clause| clause.values().first())
            .map_or(query("omp_get_num_threads"), |&it| term(it));
        let given = term(self.held(given.to(Type::LONG), prelude, span)).max(1);
        let tasks = match clause.map(|clause| (clause.kind, clause.has(Word::Strict))) {
            Some((OmpGrainsize, true)) => return (given.min(count), self.temporary(0, prelude, span)),
            Some((OmpGrainsize, false)) => (count.clone() / given).max(1),
            Some(_) => given,
            None => {
                given.clone().equals(1).select(1, given.min(query("omp_get_num_procs")) * TASKS_PER_THREAD)
            }
        };
        let tasks = self.held(tasks, prelude, span);
        (term(self.held(count.clone() / tasks, prelude, span)), self.temporary(count % tasks, prelude, span))
    }
}
