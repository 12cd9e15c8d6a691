//! What stands around and just inside an OpenMP `target`: its task, and its limit on threads.

use ast::directive::{Capture, Construct, Language, Launch, Map, Sharing, Task, Teams};
use ast::shapes::statements;
use ast::{Node, StmtId, StmtKind, Storage};
use directives::Clause::*;
use directives::Leaf;

use crate::directive::clause::Clauses;
use crate::directive::header::Header;
use crate::directive::mapping::Category;
use crate::directive::uses::Uses;
use crate::parser::Parser;

impl Parser<'_> {
    /// `omp target`, whose region is `region`.
    pub(in crate::directive) fn target_statement(
        &mut self,
        header: &Header,
        clauses: Clauses,
        body: StmtId,
        region: usize,
    ) -> StmtId {
        self.follow_initial_values();
        let body = self.with_thread_limit(header, clauses, body);
        let mut offload = self.target(header, body);
        for index in 0..offload.maps.len() {
            let Map { item, kind } = offload.maps[index].clone();
            if let Some(parts) = kind.implicit.then(|| self.apply_mapper(&item, kind, None)).flatten() {
                offload.maps[index].kind = kind.without_motion();
                offload.maps.extend(parts);
            }
        }
        let copied = offload.captures.iter().filter(|(_, capture)| *capture != Capture::Mapped);
        self.regions.all[region].private.extend(copied.map(|&(variable, _)| variable));
        let statement = self.construct_statement(Construct::Offload(offload), header);
        self.target_task(header, clauses, statement, true)
    }

    /// The limit goes to the region's teams. A region without any is one team.
    fn with_thread_limit(&mut self, header: &Header, clauses: Clauses, body: StmtId) -> StmtId {
        let limit = clauses.value(OmpThreadLimit);
        if let [only] = statements(&self.unit, body)[..]
            && let Some(Construct::Launch(Launch { teams: Some(teams), .. })) = self.construct_mut(only)
        {
            teams.limit = teams.limit.or(limit);
            return body;
        }
        let body = self.with_group_copies(body);
        if limit.is_none() {
            return body;
        }
        let teams = Some(Teams { count: Some(self.long(1, header.span)), limit, ..Teams::default() });
        let sharing = Sharing::default();
        let launch = Launch { language: Language::OpenMp, teams, threads: None, sharing, body };
        self.construct_statement(Construct::Launch(launch), header)
    }

    /// The directive, if it is `target enter data`, `target exit data`, `target update` or `interop`.
    pub(in crate::directive) fn data_motion(&mut self, header: &Header) -> Option<StmtId> {
        let construct: fn(_, _) -> _ = match header.directive.innermost() {
            Leaf::OmpTargetEnterData => |device, maps| Construct::EnterData { device, maps },
            Leaf::OmpTargetExitData => |device, maps| Construct::ExitData { device, maps },
            Leaf::OmpTargetUpdate => |device, maps| Construct::Update { device, maps },
            Leaf::OmpInterop => {
                return Some(
                    self.interop(header).unwrap_or_else(|| self.add_statement(StmtKind::Empty, header.span)),
                );
            }
            _ => return None,
        };
        let clauses = header.of(&header.leaves[header.leaves.len() - 1..]);
        let construct = construct(self.device(clauses, Language::OpenMp), self.explicit_maps(clauses));
        let statement = self.construct_statement(construct, header);
        Some(self.target_task(header, clauses, statement, true))
    }

    /// A device construct in the task that its clauses ask for, if they do.
    pub(in crate::directive) fn target_task(
        &mut self,
        header: &Header,
        clauses: Clauses,
        body: StmtId,
        may_defer: bool,
    ) -> StmtId {
        clauses.allow(&[OmpPriority, OmpReplayable]);
        let (nowait, dependences) = (clauses.get(OmpNowait).filter(|_| may_defer), self.dependences(clauses));
        let privates = if nowait.is_some() { self.taken_at_creation(header, body) } else { Vec::new() };
        // The region maps its task's share of a reduction.
        let body = self.joining(clauses, body);
        if nowait.is_none() && dependences.is_empty() {
            return body;
        }
        let condition = match nowait {
            Some(clause) => clause.values().first().copied(),
            None => Some(self.long(0, header.span)),
        };
        let task = Task {
            body,
            privates,
            condition,
            is_final: None,
            priority: clauses.value(OmpPriority),
            dependences,
        };
        self.construct_statement(Construct::Task(task), header)
    }

    /// A deferred construct shares what it maps. It takes the values that it passes, and those that its
    /// clauses read, when it is met.
    fn taken_at_creation(&mut self, header: &Header, statement: StmtId) -> Vec<ast::directive::Private> {
        let StmtKind::Directive(construct) = &self.unit[statement].kind else { return Vec::new() };
        let (maps, captures) = match &**construct {
            Construct::Offload(offload) => (&offload.maps[..], &offload.captures[..]),
            Construct::EnterData { maps, .. }
            | Construct::ExitData { maps, .. }
            | Construct::Update { maps, .. } => (&maps[..], &[][..]),
            _ => return Vec::new(),
        };
        let mut taken: Vec<_> = Uses::of(&self.unit, Node::Stmt(statement), header.start).free().collect();
        taken.retain(|&(variable, _)| match captures.iter().find(|(it, _)| *it == variable) {
            Some((_, capture)) => matches!(capture, Capture::Value | Capture::Pointer),
            None => {
                self.category(self.unit[variable].ty) != Category::Aggregate
                    && self.capture_by_items(maps.iter().map(|map| &map.item), variable)
                        != Some(Capture::Mapped)
                    && !self.is_on_every_device(variable)
                    && !(header.start.precedes(variable)
                        && matches!(self.unit[variable].storage, Storage::Static(_)))
            }
        });
        taken.into_iter().map(|(variable, span)| self.implicit_copy(variable, span, true)).collect()
    }
}
