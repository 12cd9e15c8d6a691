//! Building the nested constructs of an OpenMP directive, from the innermost leaf outwards.

use ast::directive::{
    Bind, Construct, DependenceKind, Item, Language, Launch, MemoryOrder, Sharing, Task, Teams, Threads,
};
use ast::{ExprKind, StmtId, StmtKind, Storage, Type};
use directives::Clause::*;
use directives::{Leaf, Word};

use super::Associated;
use super::clause::{Argument, Clauses};
use super::header::Header;
use super::regions::critical_name;
use super::sharing::listed;
use crate::parser::Parser;
use crate::scope::Namespace;

fn is_loop(leaf: &Leaf) -> bool {
    matches!(leaf, Leaf::OmpDistribute | Leaf::OmpFor | Leaf::OmpSimd | Leaf::OmpLoop)
}

impl Parser<'_> {
    /// The regions of the directive's leaves are open, from `first_region` on.
    pub(super) fn omp_constructs(
        &mut self,
        header: &Header,
        associated: Associated,
        first_region: usize,
    ) -> Option<StmtId> {
        let (loop_leaves, mut outer): (Vec<_>, Vec<_>) = header.leaves.iter().copied().partition(is_loop);
        let mut inner = match associated {
            Associated::Statement(statement) if !loop_leaves.is_empty() => {
                Construct::Loop(self.omp_loop(header, header.of(&loop_leaves), statement)?)
            }
            Associated::Statement(body) => return self.omp_around(header, &outer, body, first_region),
            Associated::Sections(sections) => {
                outer.pop();
                let clauses = header.of(&[Leaf::OmpSections]);
                Construct::Sections {
                    sections,
                    sharing: self.explicit_sharing(clauses),
                    nowait: self.flag(clauses, OmpNowait),
                }
            }
            Associated::Nothing if let Some(statement) = self.data_motion(header) => return Some(statement),
            Associated::Nothing => self.omp_standalone(header, outer.pop()?)?,
        };
        if let Construct::Loop(nest) = &inner {
            let region = &mut self.regions.all[first_region + header.leaves.len() - 1];
            region.private.extend(nest.nest.iter().map(|level| level.counter));
        }
        // The members that the same directive launches each reduce once, when they end, and the end
        // of the launch is their barrier.
        let launch = outer.last().copied();
        let shared_work = match &mut inner {
            Construct::Loop(nest) if launch == Some(Leaf::OmpParallel) && nest.levels.thread => {
                Some((&mut nest.sharing, &mut nest.nowait))
            }
            Construct::Loop(nest) if launch == Some(Leaf::OmpTeams) && nest.levels.team => {
                Some((&mut nest.sharing, &mut nest.nowait))
            }
            Construct::Sections { sharing, nowait, .. } if launch.is_some() => Some((sharing, nowait)),
            _ => None,
        };
        let Some((sharing, nowait)) = shared_work else {
            let body = self.construct_statement(inner, header);
            return self.omp_around(header, &outer, body, first_region);
        };
        *nowait = true;
        let reductions = std::mem::take(&mut sharing.reductions);
        let over_both = matches!(&inner, Construct::Loop(nest) if nest.levels.team && nest.levels.thread);
        let merges = over_both && outer.ends_with(&[Leaf::OmpTeams, Leaf::OmpParallel]);
        let leaves = outer.split_off(outer.len() - 1 - usize::from(merges));
        let body = self.construct_statement(inner, header);
        let mut launch = self.launch(header, header.of(&leaves), body);
        launch.threads = launch.threads.or(over_both.then(Threads::default));
        for reduction in reductions {
            if listed(&launch.sharing).all(|variable| variable != reduction.item.variable) {
                launch.sharing.reductions.push(reduction);
            }
        }
        self.regions.all[first_region + outer.len()].private.extend(listed(&launch.sharing));
        let body = self.construct_statement(Construct::Launch(launch), header);
        self.omp_around(header, &outer, body, first_region)
    }

    /// Nests `body` in a construct for each of `leaves`, which the directive starts with.
    fn omp_around(
        &mut self,
        header: &Header,
        leaves: &[Leaf],
        mut body: StmtId,
        first_region: usize,
    ) -> Option<StmtId> {
        for index in (0..leaves.len()).rev() {
            let (clauses, region) = (header.of(&leaves[index..=index]), first_region + index);
            let construct = match leaves[index] {
                Leaf::OmpParallel | Leaf::OmpTeams => {
                    let launch = self.launch(header, clauses, body);
                    self.regions.all[region].private.extend(listed(&launch.sharing));
                    Construct::Launch(launch)
                }
                Leaf::OmpTarget => {
                    body = self.target_statement(header, clauses, body, region);
                    continue;
                }
                Leaf::OmpTask => {
                    body = self.task(header, clauses, body, region);
                    continue;
                }
                Leaf::OmpTargetData => {
                    body = self.target_data(header, clauses, body);
                    continue;
                }
                Leaf::OmpSingle => {
                    let copyprivate = clauses.items(&[OmpCopyprivate]).map(|item| item.variable).collect();
                    Construct::Single {
                        body,
                        sharing: self.explicit_sharing(clauses),
                        copyprivate,
                        nowait: self.flag(clauses, OmpNowait),
                    }
                }
                Leaf::OmpMasked | Leaf::OmpMaster => {
                    Construct::Masked { body, filter: clauses.value(OmpFilter) }
                }
                Leaf::OmpCritical => {
                    clauses.allow(&[OmpHint]);
                    Construct::Critical { body, name: critical_name(header) }
                }
                Leaf::OmpOrdered => {
                    self.flag(clauses, OmpThreadsLevel);
                    Construct::Ordered { body }
                }
                Leaf::OmpAtomic => Construct::Atomic(self.atomic(header, body)?),
                Leaf::OmpTaskgroup => Construct::Taskgroup { body },
                leaf => {
                    return self.refuse(
                        header.span,
                        format!("'{leaf}' in '{}' is not supported yet", header.directive),
                    );
                }
            };
            body = self.construct_statement(construct, header);
        }
        Some(body)
    }

    fn omp_standalone(&mut self, header: &Header, leaf: Leaf) -> Option<Construct> {
        let leaves = [leaf];
        let clauses = header.of(&leaves);
        Some(match leaf {
            Leaf::OmpFlush => {
                let order = self.memory_order(clauses);
                if order.is_some() && matches!(header.argument, Argument::Items(_)) {
                    self.error(header.span, "a 'flush' with a memory order takes no list");
                }
                Construct::Flush(order.unwrap_or(MemoryOrder::SequentiallyConsistent))
            }
            Leaf::OmpTaskwait if clauses.get(OmpDepend).is_some() => {
                let (body, condition) =
                    (self.add_statement(StmtKind::Empty, header.span), Some(self.long(0, header.span)));
                let dependences = self.dependences(clauses);
                Construct::Task(Task { body, privates: Vec::new(), condition, is_final: None, dependences })
            }
            Leaf::OmpTaskwait => Construct::Taskwait,
            Leaf::OmpTaskyield => Construct::Taskyield,
            Leaf::OmpBarrier => Construct::Barrier,
            _ => {
                return self
                    .refuse(header.span, format!("'{leaf}' as a directive on its own is not supported yet"));
            }
        })
    }

    /// `teams`, `parallel`, or both as one.
    fn launch(&mut self, header: &Header, clauses: Clauses, body: StmtId) -> Launch {
        let mut sharing: Sharing = self.explicit_sharing(clauses);
        self.apply_default(header, clauses, body, &mut sharing.privates);
        if clauses.leaves.contains(&Leaf::OmpTeams) {
            sharing.privates.extend(self.group_copies(header, body));
        }
        let teams = clauses.leaves.contains(&Leaf::OmpTeams).then(|| self.teams(header));
        let threads = clauses.leaves.contains(&Leaf::OmpParallel).then(|| self.threads(header));
        Launch { language: Language::OpenMp, teams, threads, sharing, body }
    }

    fn teams(&mut self, header: &Header) -> Teams {
        let clauses = header.of(&[Leaf::OmpTeams]);
        let mut count = clauses.value(OmpNumTeams);
        if let Some(condition) = clauses.value(OmpIf) {
            // A count of 0 asks for the default.
            let then = match count {
                Some(count) => self.coerce(count, Type::LONG),
                None => self.long(0, header.span),
            };
            let kind = ExprKind::Conditional { condition, then, otherwise: self.long(1, header.span) };
            count = Some(self.add(kind, Type::LONG, header.span));
        }
        Teams { count, limit: clauses.value(OmpThreadLimit), ..Teams::default() }
    }

    fn threads(&mut self, header: &Header) -> Threads {
        let clauses = header.of(&[Leaf::OmpParallel]);
        let bind = clauses.get(OmpProcBind).map(|clause| match clause.keyword() {
            Some(Word::Close) => Bind::Close,
            Some(Word::Spread) => Bind::Spread,
            _ => Bind::Primary,
        });
        let copyin = clauses.items(&[OmpCopyin]).map(|item| item.variable).collect();
        Threads {
            count: self.single_count(clauses, OmpNumThreads),
            condition: clauses.value(OmpIf),
            bind,
            copyin,
        }
    }

    fn task(&mut self, header: &Header, clauses: Clauses, body: StmtId, region: usize) -> StmtId {
        let mut privates = self.explicit_sharing(clauses).privates;
        let undecided = self.apply_default(header, clauses, body, &mut privates);
        self.regions.all[region].private.extend(privates.iter().map(|private| private.item.variable));
        clauses.allow(&[OmpUntied, OmpMergeable, OmpPriority, OmpAffinity]);
        let (condition, is_final) = (clauses.value(OmpIf), clauses.value(OmpFinal));
        let task = Task { body, privates, condition, is_final, dependences: self.dependences(clauses) };
        let statement = self.construct_statement(Construct::Task(task), header);
        self.defer_task(statement, region, undecided);
        statement
    }

    pub(super) fn dependences(&mut self, clauses: Clauses) -> Vec<(DependenceKind, Item)> {
        let kinds = [
            (Word::In, DependenceKind::In),
            (Word::Out, DependenceKind::Out),
            (Word::Inout, DependenceKind::Out),
            (Word::Mutexinoutset, DependenceKind::MutexInOutSet),
            (Word::Inoutset, DependenceKind::InOutSet),
        ];
        let mut dependences = Vec::new();
        for clause in clauses.each(&[OmpDepend]) {
            match clause.choice(&kinds) {
                Some(kind) => dependences.extend(clause.items().iter().map(|item| (kind, item.clone()))),
                None if clause.modifiers.is_empty() => {
                    self.error(clause.span, "'depend' needs a type, such as 'in:'")
                }
                None => {}
            }
        }
        dependences
    }

    /// `omp threadprivate`
    pub(super) fn threadprivate(&mut self, header: &Header) {
        let Argument::Items(items) = &header.argument else { return };
        for item in items {
            let variable = &self.unit[item.variable];
            let is_local =
                variable.name.is_some_and(|name| self.scopes.local(name, Namespace::Ordinary).is_some());
            let problem = match variable.storage {
                Storage::Static(_) if !self.is_complete(variable.ty) => "its type is incomplete",
                Storage::Static(_) if !is_local => "it is declared in another scope",
                Storage::Static(_) => {
                    if let Some(data) = self.static_mut(item.variable) {
                        data.thread_local = true;
                    }
                    continue;
                }
                _ => "it is not static",
            };
            self.error(item.span, format!("'{}' cannot be threadprivate: {problem}", item.text));
        }
    }
}
