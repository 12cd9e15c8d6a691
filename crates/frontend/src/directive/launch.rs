//! `parallel` and `teams`.

use ast::directive::{
    Bind, Construct, Language, Launch, Reduction, ReductionOp, Scope, Sharing, Teams, Threads,
};
use ast::{CompareOp, StmtId, Type};
use directives::Clause::*;
use directives::{Leaf, Word};

use super::clause::Clauses;
use super::header::Header;
use super::sharing::listed;
use super::synthesis::{Step, Term, query, term};
use crate::parser::Parser;

/// What a launch takes over from the construct that the same directive puts inside it.
#[derive(Default)]
pub(super) struct Launched {
    pub reductions: Vec<Reduction>,
    pub needs_threads: bool,
}

impl Parser<'_> {
    /// `teams`, `parallel`, or both as one. `region` is that of the first.
    pub(super) fn launch(
        &mut self,
        header: &Header,
        clauses: Clauses,
        mut body: StmtId,
        region: usize,
        inner: Launched,
    ) -> StmtId {
        let (span, mut sharing) = (header.span, self.explicit_sharing(clauses));
        self.apply_default(header, clauses, body, &mut sharing.privates);
        for reduction in inner.reductions {
            if listed(&sharing).all(|variable| variable != reduction.item.variable) {
                sharing.reductions.push(reduction);
            }
        }
        self.regions.all[region].private.extend(listed(&sharing));
        let (mut before, mut first) = (Vec::new(), Vec::new());
        let teams = clauses.leaves.contains(&Leaf::OmpTeams).then(|| self.teams(header));
        let threads = clauses
            .leaves
            .contains(&Leaf::OmpParallel)
            .then(|| self.threads(header, &mut before, &mut first));
        if teams.is_none() {
            self.cancellable_parallel(&mut body, region);
            let offered = self.task_modified(clauses, true);
            if !offered.is_empty() {
                body = self.taskgroup(body, offered, header);
            }
        }
        // A launch starts its copies without their originals.
        let reads_original =
            |it: &mut Reduction| matches!(it.op, ReductionOp::Declared { reads_original: true, .. });
        let reductions: Vec<_> = sharing.reductions.extract_if(.., reads_original).collect();
        if teams.is_some() {
            body = reductions.iter().fold(body, |body, it| self.reduced_in_turn(it, body, &mut before));
            body = self.with_group_copies(body);
        } else if !reductions.is_empty() {
            let scope = Scope {
                sharing: Sharing { reductions, ..Sharing::default() },
                over_threads: true,
                ..Scope::around(body)
            };
            body = self.construct_statement(Construct::Scope(scope), header);
        }
        first.push(Step::Node(body));
        let (threads, body) =
            (threads.or(inner.needs_threads.then(Threads::default)), self.block_of(first, span));
        before.push(Step::construct(Construct::Launch(Launch {
            language: Language::OpenMp,
            teams,
            threads,
            sharing,
            body,
        })));
        self.block_of(before, span)
    }

    fn teams(&mut self, header: &Header) -> Teams {
        let clauses = header.of(&[Leaf::OmpTeams]);
        let mut count = clauses.value(OmpNumTeams);
        if let Some(condition) = clauses.value(OmpIf) {
            // A count of 0 asks for the default.
            let then = count.map_or(term(0), |count| term(count).to(Type::LONG));
            count = Some(self.built(term(condition).select(then, 1), header.span));
        }
        Teams { count, limit: clauses.value(OmpThreadLimit), ..Teams::default() }
    }

    /// Adds what has to run `before` the launch, and what each thread does `first`.
    fn threads(&mut self, header: &Header, before: &mut Vec<Step>, first: &mut Vec<Step>) -> Threads {
        let (clauses, span) = (header.of(&[Leaf::OmpParallel]), header.span);
        let bind = clauses.get(OmpProcBind).map(|clause| match clause.keyword() {
            Some(Word::Close) => Bind::Close,
            Some(Word::Spread) => Bind::Spread,
            _ => Bind::Primary,
        });
        // Threads always make progress on their own, as `safesync` asks.
        clauses.allow(&[OmpSafesync, OmpMessage, OmpSeverity]);
        let (mut count, mut condition) = (clauses.value(OmpNumThreads), clauses.value(OmpIf));
        if let Some((clause, wanted)) = clauses.get(OmpNumThreads).zip(count) {
            if clause.has(Word::Strict) {
                count = Some(self.held(term(wanted).to(Type::LONG), before, span));
                condition = condition.map(|condition| self.held(!!term(condition), before, span));
                let is_short =
                    query("omp_get_num_threads").compare(CompareOp::NotEqual, count.unwrap_or(wanted));
                let is_short =
                    condition.map_or(term(1), term).and(!query("omp_get_thread_num")).and(is_short);
                let complaint = self.runtime_message(
                    clauses,
                    "the team has fewer threads than 'strict' demands",
                    before,
                    span,
                );
                first.push(is_short.then(vec![complaint]));
            }
            let nested: Vec<_> =
                clause.values()[1..].iter().map(|&it| term(self.held(it, before, span))).collect();
            // The runtime keeps the list, which is handed over from its end.
            let push = |list, count| Term::Service(abi::Entry::ThreadCounts, vec![count, list]);
            if !nested.is_empty() {
                let list = self.held(nested.into_iter().rev().fold(term(0), push), before, span);
                first.push(Step::Do(Term::Service(abi::Entry::UseThreadCounts, vec![term(list)])));
            }
        }
        let copyin = clauses.items(&[OmpCopyin]).map(|item| item.variable).collect();
        Threads { count, condition, bind, copyin }
    }
}
