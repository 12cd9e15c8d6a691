//! Data-sharing clauses, and OpenMP's rules for the variables that no clause names.

use ast::directive::{Construct, Item, Private, ReductionOp, Sharing};
use ast::{Node, Qualifiers, StmtId, StmtKind, Storage, Type, TypeKind, VariableId};
use directives::Clause::{self, *};
use directives::{Leaf, Word};
use source::{Diagnostic, Span};

use super::clause::{Clauses, ParsedClause};
use super::dependences::ALL_MEMORY;
use super::header::Header;
use super::items::{element_type, is_behind_pointer};
use super::mapping::Category;
use super::member_copies::are_apart;
use super::regions::{Detail, Region};
use super::uses::{Mark, Uses};
use crate::parser::Parser;
use ast::shapes::named_variable;

/// The clauses that give a construct its own copy of a variable.
pub(super) const COPYING: &[Clause] = &[
    OmpPrivate,
    OmpFirstprivate,
    OmpLastprivate,
    OmpLinear,
    OmpInduction,
    OmpReduction,
    AccPrivate,
    AccFirstprivate,
    AccReduction,
];

/// The clauses by which a construct changes the original variable when it ends.
pub(super) const WRITING_BACK: &[Clause] = &[OmpLastprivate, OmpLinear, OmpInduction, OmpReduction];

/// A task, and the variables that are `firstprivate` unless the constructs around it share them.
pub(super) struct PendingTask {
    statement: StmtId,
    region: usize,
    undecided: Vec<(VariableId, Span)>,
}

impl Parser<'_> {
    pub(super) fn is_threadprivate(&self, variable: VariableId) -> bool {
        matches!(&self.unit[variable].storage, Storage::Static(data) if data.thread_local)
    }

    /// Checks each listed variable against its clause and against the other clauses.
    pub(super) fn check_sharing_clauses(&mut self, header: &Header) {
        let is_attribute =
            |kind| COPYING.contains(&kind) || matches!(kind, OmpShared | OmpCopyprivate | OmpIsDevicePtr);
        let mut listed: Vec<(&ParsedClause, &Item)> = Vec::new();
        for (clause, item) in
            header.clauses.iter().flat_map(|clause| clause.items().iter().map(move |it| (clause, it)))
        {
            if let Some(problem) = self.item_problem(clause, item) {
                self.error(item.span, format!("'{}' cannot be in '{}': {problem}", item.text, clause.kind));
                continue;
            }
            let clashes = |(other, other_item): &&(&ParsedClause, &Item)| {
                let shares_a_leaf = clause.leaves.iter().any(|leaf| other.leaves.contains(leaf));
                other_item.variable == item.variable
                    && !are_apart(&self.unit, item.base, other_item.base)
                    && match (other.kind, clause.kind) {
                        (OmpFirstprivate, OmpLastprivate) | (OmpLastprivate, OmpFirstprivate) => false,
                        (OmpMap, kind) | (kind, OmpMap) => {
                            let is_whole = |item: &Item| item.section.is_empty();
                            is_attribute(kind)
                                && header.leaves.len() == 1
                                && is_whole(item)
                                && is_whole(other_item)
                        }
                        // OpenACC's `private` on a combined construct is the loop's alone.
                        (AccFirstprivate, _) | (_, AccFirstprivate) if !shares_a_leaf => false,
                        (earlier, later) => is_attribute(earlier) && is_attribute(later),
                    }
            };
            if let Some((other, other_item)) = listed.iter().find(clashes) {
                let error =
                    Diagnostic::error(item.span, format!("'{}' is already in '{}'", item.text, other.kind));
                self.report(error.label(other_item.span, "first listed here"));
            }
            listed.push((clause, item));
        }
    }

    fn item_problem(&self, clause: &ParsedClause, item: &Item) -> Option<&'static str> {
        let (types, kind) = (&self.unit.types, clause.kind);
        let ty = element_type(&self.unit, item);
        let scalar = types.innermost_element(ty);
        let is_reduced = matches!(kind, OmpTaskReduction | OmpInReduction);
        let (is_copied, is_threadprivate) =
            (COPYING.contains(&kind) || is_reduced, self.is_threadprivate(item.variable));
        let is_pointer = types.pointee(ty).is_some();
        let is_update = matches!(kind, OmpTo | OmpFrom | AccHost | AccDevice);
        let is_acc_data = super::mapping::ACC_MAPPING.contains(&kind);
        let is_acc = kind.info().language == directives::Language::OpenAcc;
        let may_assume_size = matches!(kind, OmpMap | OmpUseDeviceAddr | OmpHasDeviceAddr);
        Some(match kind {
            _ if item.text == ALL_MEMORY && kind != OmpDepend => "it is no variable",
            _ if is_acc && let Some(problem) = self.acc_item_problem(clause, item) => problem,
            _ if (item.has_assumed_size || item.outermost().has_assumed_size) && !may_assume_size => {
                "this section needs a length, because the array's is not known"
            }
            _ if item.is_row && !is_acc_data && !is_update => {
                "the section is not contiguous, because its rows are behind pointers"
            }
            _ if !is_update && !item.is_row && (self.has_gaps(item) || !item.binders.is_empty()) => {
                "the section is not contiguous"
            }
            OmpCopyin if !is_threadprivate => "it is not threadprivate",
            OmpCopyin | OmpDepend | OmpAffinity => return None,
            OmpCopyprivate if !is_threadprivate && self.is_shared_here(item.variable) => {
                "it is shared in the enclosing region"
            }
            _ if is_threadprivate && kind != OmpCopyprivate => "it is threadprivate",
            OmpShared => return None,
            _ if item.section.is_empty() && !self.is_complete(ty) => "its type is incomplete",
            _ if is_copied
                && named_variable(&self.unit, item.base).is_none()
                && !(is_acc && self.can_stand_in(item, kind)) =>
            {
                if is_acc {
                    "a copy of this kind of member or element is not supported yet"
                } else {
                    "only a variable, or an element or section of one, can have a copy"
                }
            }
            OmpPrivate | OmpLastprivate | OmpLinear | OmpInduction | OmpTaskReduction | OmpInReduction
            | OmpReduction | OmpCopyprivate | AccPrivate | AccReduction
                if scalar.is(Qualifiers::CONST) && !clause.leaves.contains(&Leaf::OmpDeclareSimd) =>
            {
                "it is const"
            }
            OmpLinear if !is_pointer && types.integer(ty).is_none() => {
                "it is neither an integer nor a pointer"
            }
            OmpIsDevicePtr if self.is_array(ty) => return None,
            OmpIsDevicePtr | AccDeviceptr | AccAttach | AccDetach if !is_pointer => "it is not a pointer",
            OmpAligned if !is_pointer && scalar == ty => "it is neither an array nor a pointer",
            _ if self.declared_operator(clause, scalar).is_some() => return None,
            OmpInduction => match clause.operator {
                Some(ReductionOp::Add) if self.is_pointer(scalar) => return None,
                Some(ReductionOp::Add | ReductionOp::Multiply) if self.is_arithmetic(scalar) => return None,
                _ => "no such induction is declared for its type",
            },
            _ if clause.identifier.is_some() && clause.operator.is_none() => {
                "no such reduction is declared for its type"
            }
            OmpReduction | OmpTaskReduction | OmpInReduction | AccReduction => {
                use ReductionOp::*;
                match (types.kind(scalar), clause.operator?) {
                    _ if types.integer(scalar).is_some() => return None,
                    (TypeKind::Float(_) | TypeKind::Complex(_), BitAnd | BitOr | BitXor) => {
                        "the operator needs an integer type"
                    }
                    (TypeKind::Complex(_), Min | Max) => "complex numbers have no order",
                    (TypeKind::Float(_) | TypeKind::Complex(_), _) => return None,
                    (TypeKind::Record(_), op) if kind == AccReduction => {
                        return self.member_problem(scalar, op);
                    }
                    _ => "its type is not arithmetic",
                }
            }
            _ => return None,
        })
    }

    /// Whether the threads of the team that runs this code are known to share the variable.
    fn is_shared_here(&self, variable: VariableId) -> bool {
        let is_automatic = matches!(self.unit[variable].storage, Storage::Automatic(_));
        for region in self.regions.enclosing() {
            if region.private.contains(&variable) || (is_automatic && region.start.precedes(variable)) {
                return false;
            }
            if region.leaf == Leaf::OmpParallel {
                return !self.is_copied_by_default(variable, region);
            }
        }
        !is_automatic
    }

    /// A worksharing construct reads or writes one original, which its team must therefore share.
    pub(super) fn check_originals_are_shared(&mut self, header: &Header) {
        let leaves = [header.directive.outermost()];
        let team = match leaves[0] {
            Leaf::OmpFor | Leaf::OmpSections | Leaf::OmpSingle | Leaf::OmpScope => Leaf::OmpParallel,
            Leaf::OmpDistribute => Leaf::OmpTeams,
            _ => return,
        };
        let Some(region) = self
            .regions
            .enclosing()
            .find(|it| matches!(it.leaf, Leaf::OmpParallel | Leaf::OmpTeams | Leaf::OmpTarget))
        else {
            return;
        };
        let mut errors = Vec::new();
        for clause in header
            .of(&leaves)
            .peek(&[OmpFirstprivate, OmpLastprivate, OmpReduction])
            .filter(|clause| region.leaf == team && !self.allows_private_originals(clause))
        {
            // A section through a pointer has one original however many copies the pointer has.
            for item in clause.items().iter().filter(|item| !is_behind_pointer(&self.unit, item)) {
                let is_automatic = matches!(self.unit[item.variable].storage, Storage::Automatic(_));
                if region.private.contains(&item.variable)
                    || (is_automatic && region.start.precedes(item.variable))
                {
                    let message = format!(
                        "'{}' cannot be in '{}': it is private in the enclosing '{team}'",
                        item.text, clause.kind
                    );
                    errors.push(
                        Diagnostic::error(item.span, message).label(region.span, "the enclosing construct"),
                    );
                }
            }
        }
        errors.into_iter().for_each(|error| self.report(error));
    }

    /// The copies that the clauses ask for.
    pub(super) fn explicit_sharing(&mut self, clauses: Clauses) -> Sharing {
        let mut sharing = Sharing::default();
        for clause in clauses.each(COPYING) {
            // No graph is replayed, so no value has to be `saved` for one.
            clause.allow(&[Word::Default, Word::Val, Word::Saved]);
            if clause.identifier.is_some() && clause.kind != OmpInduction {
                sharing.reductions.extend(self.reductions_of(clause));
                continue;
            }
            for item in clause.items() {
                let linear = (clause.kind == OmpLinear).then(|| match clause.operand {
                    Some(step) => self.coerce(step, Type::LONG),
                    None => self.long(1, item.span),
                });
                let first =
                    matches!(clause.kind, OmpFirstprivate | AccFirstprivate | OmpLinear | OmpInduction);
                let last = matches!(clause.kind, OmpLastprivate | OmpLinear | OmpInduction);
                match sharing.privates.iter_mut().find(|other| other.item.variable == item.variable) {
                    Some(other) => (other.first, other.last) = (other.first || first, other.last || last),
                    None => sharing.privates.push(Private { item: item.clone(), first, last, linear }),
                }
            }
        }
        sharing
    }

    pub(super) fn implicit_copy(&mut self, variable: VariableId, span: Span, first: bool) -> Private {
        if !self.is_complete(self.unit[variable].ty) {
            self.error(
                span,
                format!("'{}' cannot be private: its type is incomplete", self.variable_name(variable)),
            );
        }
        Private { item: self.whole_item(variable, span), first, last: false, linear: None }
    }

    /// Whether it is a static variable that the code after `start` declares, or that has no name.
    pub(super) fn is_own_static(&self, variable: VariableId, start: Mark) -> bool {
        let is_local =
            matches!(&self.unit[variable].storage, Storage::Static(data) if !data.linkage.external);
        is_local && (start.precedes(variable) || self.unit[variable].name.is_none())
    }

    /// Applies the `default` clauses of a `parallel`, `teams` or `task` to the variables of `body` that
    /// have no attribute yet, and returns those that no `default` covers.
    pub(super) fn apply_default(
        &mut self,
        header: &Header,
        clauses: Clauses,
        body: StmtId,
        privates: &mut Vec<Private>,
    ) -> Vec<(VariableId, Span)> {
        // A variable that a leaf inside copies is shared by this one, which holds the original.
        let listed: Vec<_> =
            header.all().peek(COPYING).flat_map(ParsedClause::items).map(|item| item.variable).collect();
        let shared =
            clauses.items(&[OmpShared, OmpInReduction]).chain(privates.iter().map(|private| &private.item));
        let shared: Vec<_> = shared.map(|item| item.variable).collect();
        let defaults: Vec<_> =
            clauses.each(&[OmpDefault]).map(|clause| (clause, Category::named_in(clause))).collect();
        self.check_categories(&defaults);
        if defaults.is_empty() && !matches!(clauses.leaves, [Leaf::OmpTask | Leaf::OmpTaskloop]) {
            return Vec::new();
        }
        let written_back = self.counters_written_back(header, body);
        let mut undecided = Vec::new();
        for (variable, span) in Uses::of(&self.unit, Node::Stmt(body), header.start).free() {
            if [&listed, &shared, &written_back].iter().any(|list| list.contains(&variable))
                || self.is_threadprivate(variable)
                || self.regions.declarations.groupprivate.contains(&variable)
                || self.is_own_static(variable, header.start)
            {
                continue;
            }
            match self.clause_for_category(&defaults, variable).map(|clause| (clause, clause.keyword())) {
                None => undecided.push((variable, span)),
                Some((_, Some(Word::Shared))) => {}
                Some((_, Some(word @ (Word::Private | Word::Firstprivate)))) => {
                    privates.push(self.implicit_copy(variable, span, word == Word::Firstprivate));
                }
                Some((clause, _)) => {
                    self.report_unlisted(variable, span, clause.span, "data-sharing", "default")
                }
            }
        }
        undecided
    }

    pub(super) fn report_unlisted(
        &mut self,
        variable: VariableId,
        span: Span,
        default: Span,
        family: &str,
        clause: &str,
    ) {
        let message = format!(
            "'{}' must be in a {family} clause, because of '{clause}(none)'",
            self.variable_name(variable)
        );
        self.report(Diagnostic::error(span, message).label(default, ""));
    }

    /// The counters whose final values the loop of this same directive, somewhere in `body`, writes back.
    pub(super) fn counters_written_back(&self, header: &Header, mut body: StmtId) -> Vec<VariableId> {
        while self.unit[body].span == header.span {
            let construct = match &self.unit[body].kind {
                StmtKind::Directive(construct) => construct,
                // The code that the directive needs around a construct.
                StmtKind::Block(list) => {
                    return self.unit[*list]
                        .iter()
                        .flat_map(|&inner| self.counters_written_back(header, inner))
                        .collect();
                }
                _ => break,
            };
            body = match &**construct {
                Construct::Launch(launch) => launch.body,
                Construct::Task(task) => task.body,
                Construct::Scope(scope) => scope.body,
                Construct::Offload(offload) => offload.body,
                Construct::Masked { body, .. }
                | Construct::Single { body, .. }
                | Construct::Data { body, .. } => *body,
                Construct::Loop(nest) => {
                    let last = nest.sharing.privates.iter().filter(|private| private.last);
                    return last.map(|private| private.item.variable).collect();
                }
                _ => break,
            };
        }
        Vec::new()
    }

    /// The rest of a task's sharing waits for the end of the outermost directive, when the loop counters
    /// and implicit copies of every construct around it are known.
    pub(super) fn defer_task(
        &mut self,
        statement: StmtId,
        region: usize,
        undecided: Vec<(VariableId, Span)>,
    ) {
        self.regions.tasks.push(PendingTask { statement, region, undecided });
    }

    pub(super) fn resolve_tasks(&mut self) {
        // The last to end is the outermost.
        while let Some(PendingTask { statement, region, undecided }) = self.regions.tasks.pop() {
            for (variable, span) in undecided {
                if self.is_shared_by_team(variable, self.regions.all[region].parent) {
                    continue;
                }
                let private = self.implicit_copy(variable, span, true);
                self.regions.all[region].private.push(variable);
                if let Some(Construct::Task(task)) = self.construct_mut(statement) {
                    task.privates.push(private);
                }
            }
        }
    }

    pub(super) fn is_shared_by_team(&self, variable: VariableId, from: Option<usize>) -> bool {
        let is_automatic = matches!(self.unit[variable].storage, Storage::Automatic(_));
        for region in self.regions.outwards(from) {
            if region.private.contains(&variable) || (is_automatic && region.start.precedes(variable)) {
                return false;
            }
            if matches!(region.leaf, Leaf::OmpParallel | Leaf::OmpTeams | Leaf::OmpTarget) {
                return !self.is_copied_by_default(variable, region);
            }
        }
        !is_automatic
    }

    /// The answer is there before the region's construct is built.
    fn is_copied_by_default(&self, variable: VariableId, region: &Region) -> bool {
        let Detail::CopiesByDefault { categories, shared } = &region.detail else { return false };
        let category = self.category(self.unit[variable].ty);
        !shared.contains(&variable)
            && !self.is_own_static(variable, region.start)
            && categories.iter().any(|named| named.is_none_or(|named| named == category))
    }
}

/// The variables that `sharing` lists.
pub(super) fn listed(sharing: &Sharing) -> impl Iterator<Item = VariableId> {
    let privates = sharing.privates.iter().map(|private| private.item.variable);
    privates.chain(sharing.reductions.iter().map(|reduction| reduction.item.variable))
}
