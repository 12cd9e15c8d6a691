//! `parallel`, `teams` and OpenACC's gangs.

use ast::directive::{Bind, Construct, Language, Launch, Reduction};
use ast::{ExprId, Node, StmtId, StmtKind, Storage, VariableId};
use ir::{Levels, OpKind, Predicate, Value};

use super::sharing::Copies;
use crate::function::Emitter;
use crate::place::Address;

impl<'a> Emitter<'_, 'a> {
    /// A count as an `i32`. One that is not positive asks for the default.
    fn count(&mut self, count: Option<ExprId>) -> Option<Value> {
        let count = self.integer(count?, ir::Type::I64);
        let (zero, most) = (self.b.i64(0), self.b.i64(i32::MAX as u64));
        let (too_small, too_large) =
            (self.b.compare(Predicate::SLt, count, zero), self.b.compare(Predicate::SGt, count, most));
        let count = self.b.select(too_large, most, count);
        let count = self.b.select(too_small, zero, count);
        Some(self.b.resize(count, ir::Type::I32, false))
    }

    pub(super) fn launch(&mut self, launch: &Launch) {
        let levels = Levels { team: launch.teams.is_some(), thread: launch.threads.is_some(), lane: false };
        let (teams, threads) = (launch.teams.unwrap_or_default(), launch.threads.clone().unwrap_or_default());
        let (team_count, limit, mut thread_count) =
            (self.count(teams.count), self.count(teams.limit), self.count(threads.count));
        if let Some(condition) = threads.condition {
            let (condition, default, one) = (self.condition(condition), self.b.i32(0), self.b.i32(1));
            thread_count = Some(self.b.select(condition, thread_count.unwrap_or(default), one));
        }
        let own = &launch.sharing.reductions;
        let of_loops = self.reductions_of_loops(launch);
        let all = || own.iter().chain(of_loops.iter().copied());
        let originals: Vec<_> = all().map(|reduction| self.extent(&reduction.item)).collect();
        let reductions: Vec<_> =
            all().zip(&originals).map(|(reduction, &extent)| self.reduction(reduction.op, extent)).collect();
        let primary_copies: Vec<_> = threads.copyin.iter().map(|&variable| self.variable(variable)).collect();

        let body = self.region(&vec![ir::Type::PTR; reductions.len()], |this, accumulators| {
            this.copy_in(&threads.copyin, &primary_copies);
            let mut copies = Copies::default();
            for (private, original) in
                launch.sharing.privates.iter().zip(this.originals(&launch.sharing.privates))
            {
                this.make_private(private, original, false, &mut copies);
            }
            for ((reduction, &original), &accumulator) in own.iter().zip(&originals).zip(accumulators) {
                let has_turns =
                    team_count.is_some() || (launch.language == Language::OpenMp && !levels.thread);
                if has_turns || reduction.item.allocation.is_some() {
                    // One thread may run several teams in turn, and each starts from the identity.
                    this.make_partial(reduction, original, accumulator, false, &mut copies);
                } else {
                    let align =
                        this.generator.align(this.unit.types.canonical(original.element).unqualified());
                    this.bind_partial(reduction, original, Address::new(accumulator, align));
                }
            }
            let bases = of_loops.iter().map(|reduction| reduction.item.base);
            this.directives.gang_accumulators.extend(bases.zip(accumulators[own.len()..].iter().copied()));
            let span = this.b.span;
            this.statement(launch.body);
            this.b.span = span;
            this.end_private_copies(copies, None, Levels::default());
        });
        let bind = match threads.bind {
            None => ir::Bind::None,
            Some(Bind::Primary) => ir::Bind::Primary,
            Some(Bind::Close) => ir::Bind::Close,
            Some(Bind::Spread) => ir::Bind::Spread,
        };
        let language = super::language(launch.language);
        let launch = ir::Launch {
            language,
            levels,
            teams: team_count,
            limit,
            threads: thread_count,
            bind,
            orphans: teams.orphans,
            reductions,
        };
        self.b.effect(OpKind::Launch { launch: Box::new(launch), body });
    }

    fn copy_in(&mut self, variables: &[VariableId], primary_copies: &[Address]) {
        if variables.is_empty() {
            return;
        }
        let number = self.b.value(OpKind::ThreadNumber {}, ir::Type::I32);
        let is_other = self.b.compare_to(Predicate::Ne, number, 0);
        let after = self.b.when(is_other);
        for (&variable, &from) in variables.iter().zip(primary_copies) {
            let to = self.variable(variable);
            self.copy_variable(variable, to, from);
        }
        self.b.start(after);
        self.b.effect(OpKind::Barrier {});
    }

    /// The reductions of an OpenACC region's loops whose originals all gangs share. Gangs cannot wait for
    /// each other, so each keeps an accumulator until the region ends.
    fn reductions_of_loops(&self, launch: &Launch) -> Vec<&'a Reduction> {
        let mut found = Vec::new();
        if launch.language == Language::OpenAcc {
            let whole = launch
                .sharing
                .privates
                .iter()
                .map(|private| (private.item.variable, !private.item.section.is_empty()));
            let mut private: Vec<_> = whole
                .chain(launch.sharing.reductions.iter().map(|each| (each.item.variable, true)))
                .collect();
            self.find_shared_reductions(launch.body, false, &mut private, &mut found);
        }
        found
    }

    /// `private` holds the variables that have copies here, each with whether what it points to has one.
    fn find_shared_reductions(
        &self,
        body: StmtId,
        in_gang_loop: bool,
        private: &mut Vec<(VariableId, bool)>,
        found: &mut Vec<&'a Reduction>,
    ) {
        let unit = self.unit;
        unit.walk(Node::Stmt(body), &mut |node| {
            let Node::Stmt(id) = node else { return true };
            let StmtKind::Directive(construct) = &unit[id].kind else { return true };
            let Construct::Loop(nest) = &**construct else { return true };
            for reduction in &nest.sharing.reductions {
                let (variable, is_section) = (reduction.item.variable, !reduction.item.section.is_empty());
                let through_pointer = is_section && unit.types.pointee(unit[variable].ty).is_some();
                let is_outer = self.bindings.contains_key(&variable)
                    || matches!(unit[variable].storage, Storage::Static(_));
                let has_copy =
                    private.iter().any(|&(other, deep)| other == variable && (deep || !through_pointer));
                // A section in a gang's own iteration is that gang's business.
                if is_outer && !has_copy && (nest.levels.team || (in_gang_loop && !is_section)) {
                    found.push(reduction);
                }
            }
            let depth = private.len();
            private.extend(
                nest.sharing.privates.iter().map(|each| (each.item.variable, !each.item.section.is_empty())),
            );
            private.extend(nest.sharing.reductions.iter().map(|each| (each.item.variable, true)));
            self.find_shared_reductions(nest.body, in_gang_loop || nest.levels.team, private, found);
            private.truncate(depth);
            false
        });
    }
}
