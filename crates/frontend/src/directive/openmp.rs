//! Building the nested constructs of an OpenMP directive, from the innermost leaf outwards.

use ast::directive::{Construct, MemoryOrder, Scope};
use ast::{StmtId, Storage};
use directives::Clause::*;
use directives::Leaf;

use super::Associated;
use super::clause::Argument;
use super::header::Header;
use super::information::acts_at_execution;
use super::launch::Launched;
use super::regions::critical_name;
use super::synthesis::Step;
use super::transform::is_transformation;
use super::worksharing::Work;
use crate::parser::{Parsed, Parser};
use crate::scope::Namespace;

fn is_loop(leaf: &Leaf) -> bool {
    matches!(leaf, Leaf::OmpDistribute | Leaf::OmpFor | Leaf::OmpSimd | Leaf::OmpLoop | Leaf::OmpTaskloop)
}

impl Parser<'_> {
    /// The statement of a directive that is no part of how constructs nest. None for any other directive.
    pub(super) fn without_region(
        &mut self,
        header: &Header,
        is_block_item: bool,
    ) -> Option<Parsed<Option<StmtId>>> {
        let leaf = header.directive.outermost();
        let built = match leaf {
            Leaf::OmpMetadirective | Leaf::OmpBeginMetadirective => {
                return Some(self.metadirective(header, is_block_item).map(Some));
            }
            _ if is_transformation(leaf) || (leaf == Leaf::OmpNothing && !header.clauses.is_empty()) => {
                return Some(
                    self.structured_block(Self::statement).map(|loops| self.transform(header, loops)),
                );
            }
            Leaf::OmpDispatch => {
                return Some(self.structured_block(Self::statement).map(|call| self.dispatch(header, call)));
            }
            Leaf::OmpAssume => {
                let facts = self.assumptions(header);
                let body = self.structured_block(Self::statement);
                return Some(
                    body.map(|body| {
                        Some(self.block_of([facts, vec![Step::Node(body)]].concat(), header.span))
                    }),
                );
            }
            Leaf::OmpScan if is_block_item => self.scan_separator(header),
            Leaf::OmpError if is_block_item && acts_at_execution(header) => {
                Some(self.error_at_execution(header))
            }
            _ => return None,
        };
        Some(Ok(built.inspect(|_| self.refuse_unused_clauses(header))))
    }

    /// Does nothing for a directive that is another's concern.
    pub(super) fn omp_declarative(&mut self, header: &Header) -> Option<()> {
        match header.directive.outermost() {
            Leaf::OmpThreadprivate => self.threadprivate(header),
            Leaf::OmpAllocate => self.allocate_directive(header)?,
            Leaf::OmpDeclareReduction => self.declare_reduction(header)?,
            Leaf::OmpDeclareInduction => self.declare_induction(header)?,
            Leaf::OmpError => self.error_at_compilation(header),
            Leaf::OmpAssumes => _ = self.assumptions(header),
            Leaf::OmpBeginAssumes => {
                self.assumptions(header);
                self.openmp.ranges.push((header.span, None));
            }
            Leaf::OmpBeginDeclareVariant => self.begin_variants(header)?,
            leaf @ (Leaf::OmpEndAssumes | Leaf::OmpEndDeclareVariant) => {
                self.end_range(header, leaf == Leaf::OmpEndDeclareVariant)
            }
            Leaf::OmpBeginMetadirective
            | Leaf::OmpEndMetadirective
            | Leaf::OmpDeclareSimd
            | Leaf::OmpDeclareVariant => {
                return self.refuse(header.span, format!("'{}' cannot stand here", header.directive));
            }
            _ => {}
        }
        Some(())
    }

    /// The regions of the directive's leaves are open, from `first_region` on.
    pub(super) fn omp_constructs(
        &mut self,
        header: &Header,
        associated: Associated,
        first_region: usize,
    ) -> Option<StmtId> {
        let (mut own, mut outer): (Vec<_>, Vec<_>) = header.leaves.iter().copied().partition(is_loop);
        let work = match associated {
            Associated::Statement(body) if own.is_empty() => {
                return self.omp_around(header, &outer, body, first_region);
            }
            Associated::Statement(statement) if own[0] == Leaf::OmpTaskloop => {
                let body = self.taskloop(header, header.of(&own), statement, first_region + outer.len())?;
                return self.omp_around(header, &outer, body, first_region);
            }
            Associated::Statement(statement) => {
                self.omp_loop(header, header.of(&own), statement, first_region)?
            }
            Associated::Sections(sections) => {
                own.extend(outer.pop());
                Work::of(Construct::Sections {
                    sections,
                    sharing: self.explicit_sharing(header.of(&own)),
                    nowait: true,
                })
            }
            Associated::Nothing => {
                let body = self.omp_leaf_statement(header, outer.pop()?)?;
                return self.omp_around(header, &outer, body, first_region);
            }
        };
        // The members that the same directive launches each reduce once, when they end, and the end
        // of the launch is their barrier.
        let levels = work.levels();
        let is_launched = match outer.last() {
            Some(Leaf::OmpParallel) => levels.thread,
            Some(Leaf::OmpTeams) => levels.team,
            _ => false,
        };
        let (mut body, reductions) =
            self.finish_work(header, header.of(&own), work, first_region, is_launched)?;
        if is_launched {
            let needs_threads = levels.team && levels.thread;
            let merges = needs_threads && outer.ends_with(&[Leaf::OmpTeams, Leaf::OmpParallel]);
            let leaves = outer.split_off(outer.len() - 1 - usize::from(merges));
            body = self.launch(
                header,
                header.of(&leaves),
                body,
                first_region + outer.len(),
                Launched { reductions, needs_threads },
            );
        }
        self.omp_around(header, &outer, body, first_region)
    }

    /// A directive that applies to no statement.
    fn omp_leaf_statement(&mut self, header: &Header, leaf: Leaf) -> Option<StmtId> {
        match leaf {
            Leaf::OmpCancel | Leaf::OmpCancellationPoint => self.cancellation(header),
            _ if let Some(statement) = self.data_motion(header) => Some(statement),
            Leaf::OmpDepobj => self.depobj(header),
            Leaf::OmpOrdered => self.ordered_crossing(header),
            Leaf::OmpTaskIteration => self.task_iteration(header),
            _ => {
                self.omp_standalone(header, leaf).map(|construct| self.construct_statement(construct, header))
            }
        }
    }

    /// The statement of a leaf that is more than one construct, or none for any other leaf.
    fn omp_expansion(
        &mut self,
        header: &Header,
        leaf: &[Leaf],
        body: StmtId,
        region: usize,
    ) -> Option<Option<StmtId>> {
        let clauses = header.of(leaf);
        Some(Some(match leaf[0] {
            Leaf::OmpParallel | Leaf::OmpTeams => {
                self.launch(header, clauses, body, region, Launched::default())
            }
            Leaf::OmpTask => self.task(header, clauses, body, region),
            Leaf::OmpTaskgraph => self.taskgraph(header, clauses, body),
            Leaf::OmpTaskgroup => {
                let offered =
                    clauses.each(&[OmpTaskReduction]).flat_map(|clause| self.reductions_of(clause)).collect();
                self.taskgroup(body, offered, header)
            }
            Leaf::OmpOrdered => self.ordered_block(header, body),
            Leaf::OmpAtomic if self.flag(clauses, OmpCompare) => {
                let order = self.atomic_order(clauses);
                self.atomic_compare(header, body, order)?
            }
            Leaf::OmpSingle | Leaf::OmpScope => {
                let (sharing, copyprivate) =
                    (self.explicit_sharing(clauses), clauses.items(&[OmpCopyprivate]));
                let construct = match leaf[0] {
                    Leaf::OmpScope => {
                        Construct::Scope(Scope { sharing, over_threads: true, ..Scope::around(body) })
                    }
                    _ => Construct::Single {
                        body,
                        sharing,
                        copyprivate: copyprivate.map(|item| item.variable).collect(),
                        nowait: true,
                    },
                };
                self.finish_work(header, clauses, Work::of(construct), usize::MAX, false)?.0
            }
            _ => return Some(None),
        }))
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
            if let Some(statement) = self.omp_expansion(header, clauses.leaves, body, region)? {
                body = statement;
                continue;
            }
            let construct = match leaves[index] {
                Leaf::OmpTarget => {
                    body = self.with_allocators(header, body);
                    body = self.target_statement(header, clauses, body, region);
                    continue;
                }
                Leaf::OmpTargetData => {
                    body = self.target_data(header, clauses, body, region);
                    continue;
                }
                Leaf::OmpMasked | Leaf::OmpMaster => {
                    Construct::Masked { body, filter: clauses.value(OmpFilter) }
                }
                Leaf::OmpCritical => {
                    let hint = clauses.value(OmpHint).filter(|&hint| self.fold_integer(hint) != Some(0));
                    if let Some(hint) = hint.filter(|_| critical_name(header).is_none()) {
                        self.error(self.span_of(hint), "a 'critical' with a hint needs a name");
                    }
                    Construct::Critical { body, name: critical_name(header) }
                }
                Leaf::OmpAtomic => Construct::Atomic(self.atomic(header, body)?),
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
                clauses.allow(&[OmpMemscope]);
                if order.is_some() && matches!(header.argument, Argument::Items(_)) {
                    self.error(header.span, "a 'flush' with a memory order takes no list");
                }
                Construct::Flush(order.unwrap_or(MemoryOrder::SequentiallyConsistent))
            }
            Leaf::OmpTaskwait if clauses.get(OmpDepend).is_some() => {
                clauses.allow(&[OmpReplayable]);
                self.dependent_wait(header, clauses, clauses.get(OmpNowait))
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
