//! `cancel` and `cancellation point`: a test, and a jump to the end of the construct's body.

use abi::{Entry, cancel};
use ast::directive::Construct;
use ast::{Label, LabelId, Node, StmtId, StmtKind, VariableId};
use directives::Clause::*;
use directives::Leaf;
use source::Span;

use super::clause::Clauses;
use super::header::Header;
use super::state::Inner;
use super::synthesis::{Step, Term, term};
use super::worksharing::Work;
use crate::parser::Parser;

/// A directive that gets its code when its construct is built.
pub(super) struct Point {
    statement: StmtId,
    /// Whether it cancels the construct, besides asking.
    request: Term,
}

fn is_cancelled(construct: u32, flag: Term, request: Term) -> Term {
    Term::Service(Entry::Cancel, vec![term(i128::from(construct)), flag, request])
}

impl Parser<'_> {
    pub(super) fn cancellation(&mut self, header: &Header) -> Option<StmtId> {
        let clauses = header.of(&header.leaves);
        let kinds = [OmpCancelParallel, OmpCancelFor, OmpCancelSections, OmpCancelTaskgroup];
        let kind = clauses.each(&kinds).next()?.kind;
        let leaves: &[Leaf] = match kind {
            OmpCancelParallel => &[Leaf::OmpParallel],
            OmpCancelFor => &[Leaf::OmpFor],
            OmpCancelSections => &[Leaf::OmpSections],
            _ => &[Leaf::OmpTask, Leaf::OmpTaskloop],
        };
        let Some(region) =
            self.parent_region().filter(|&region| leaves.contains(&self.regions.all[region].leaf))
        else {
            return self.refuse(
                header.span,
                format!("'{} {kind}' must stand directly in '{}'", header.directive, leaves[0]),
            );
        };
        let request = match header.directive.outermost() {
            Leaf::OmpCancel => clauses.value(OmpIf).map_or(term(1), |condition| !!term(condition)),
            _ => term(0),
        };
        // Until then it holds the condition, for the rules that look at which variables are used.
        let statement = self.statement_of(Step::Do(request.clone()), header.span);
        self.note_inner(region, Inner::Cancellation(Point { statement, request }));
        Some(statement)
    }

    fn points(&mut self, region: usize) -> Vec<Point> {
        let found = self.take_inner(region, |inner| matches!(inner, Inner::Cancellation(_)));
        found
            .into_iter()
            .filter_map(|it| if let Inner::Cancellation(point) = it { Some(point) } else { None })
            .collect()
    }

    /// Gives `body` an end that those of `points` inside it jump to, after setting `left`.
    fn with_exit(
        &mut self,
        body: &mut StmtId,
        points: &[Point],
        test: impl Fn(Term) -> Term,
        left: Option<VariableId>,
    ) -> LabelId {
        let (span, name) = (self.unit[*body].span, self.intern("cancelled"));
        let label = self.unit.labels.push(Label { name, span, address_taken: false });
        self.openmp.labels.push(label);
        let mut inside = Vec::new();
        self.unit.walk(Node::Stmt(*body), &mut |node| {
            inside.extend(
                points.iter().filter(|point| matches!(node, Node::Stmt(id) if id == point.statement)),
            );
            true
        });
        for point in inside {
            let leave =
                left.map(|left| term(left).set(1)).into_iter().chain([Step::Kind(StmtKind::Goto(label))]);
            self.replace_statement(point.statement, vec![test(point.request.clone()).then(leave.collect())]);
        }
        let guarded = left.map_or(Step::Node(*body), |left| (!term(left)).then(vec![Step::Node(*body)]));
        *body = self.block_of(vec![guarded, Step::Kind(StmtKind::Label(label))], span);
        label
    }

    /// A thread that has left passes over the rest of its iterations or sections.
    pub(super) fn cancellable_work(
        &mut self,
        clauses: Clauses,
        work: &mut Work,
        first_region: usize,
        span: Span,
    ) {
        let Some(region) = self.regions.current.filter(|&region| region >= first_region) else { return };
        let points = self.points(region);
        if points.is_empty() {
            return;
        }
        if let Some(clause) = clauses.peek(&[OmpNowait, OmpOrderedLoops]).next() {
            self.error(
                clause.span,
                format!("a construct that can be cancelled cannot have '{}'", clause.kind),
            );
        }
        let [flag, left] = [Term::Service(Entry::CancelFlag, Vec::new()), term(0)]
            .map(|it| self.temporary(it, &mut work.before, span));
        work.after.push(Step::Do(Term::Service(Entry::WorkspaceLeave, vec![term(flag)])));
        for body in work.parts().into_iter().flat_map(|parts| parts.1) {
            self.with_exit(
                body,
                &points,
                |request| is_cancelled(cancel::WORK, term(flag), request),
                Some(left),
            );
        }
    }

    /// For a `taskloop`, `prelude` gets the flag of a task that has left. A task of a cancelled group does
    /// not start.
    pub(super) fn cancellable_task(
        &mut self,
        body: &mut StmtId,
        region: usize,
        prelude: Option<&mut Vec<Step>>,
    ) {
        let (points, span) = (self.points(region), self.unit[*body].span);
        if points.is_empty() {
            return;
        }
        let test = |request| is_cancelled(cancel::TASKGROUP, term(0), request);
        let left = prelude.map(|prelude| self.temporary(0, prelude, span));
        self.with_exit(body, &points, test, left);
        *body = self.statement_of((!test(term(0))).then(vec![Step::Node(*body)]), span);
    }

    /// Once the region is cancelled no barrier waits, so each is followed by a cancellation point.
    pub(super) fn cancellable_parallel(&mut self, body: &mut StmtId, region: usize) {
        let points = self.points(region);
        if points.is_empty() {
            return;
        }
        let test = |request| is_cancelled(cancel::PARALLEL, term(0), request);
        let mut barriers = Vec::new();
        self.unit.walk(Node::Stmt(*body), &mut |node| {
            let Node::Stmt(statement) = node else { return false };
            let StmtKind::Directive(construct) = &self.unit[statement].kind else { return true };
            match &**construct {
                Construct::Loop(nest) if nest.nowait || !nest.levels.thread => {}
                Construct::Barrier
                | Construct::Loop(_)
                | Construct::Sections { nowait: false, .. }
                | Construct::Single { nowait: false, .. } => barriers.push(statement),
                _ => {}
            }
            false
        });
        let label = self.with_exit(body, &points, test, None);
        for barrier in barriers {
            let waiting = Step::Kind(self.unit[barrier].kind.clone());
            self.replace_statement(
                barrier,
                vec![waiting, test(term(0)).then(vec![Step::Kind(StmtKind::Goto(label))])],
            );
        }
    }
}
