//! Building OpenACC's constructs, and the implicit data attributes of a compute construct.

use ast::directive::{Capture, Construct, Item, Language, Launch, Map, MapKind, Offload, Sharing, Teams};
use ast::{Node, StmtId, VariableId};
use directives::Clause::*;
use directives::{Leaf, Word};
use source::Span;

use super::Associated;
use super::device::Level;
use super::header::Header;
use super::items::is_behind_pointer;
use super::mapping::{Category, moving};
use super::regions::{Detail, is_acc_compute};
use super::sharing::listed;
use super::uses::Uses;
use crate::parser::Parser;
use ast::shapes::{home, named_variable};

/// What the `data` constructs around a compute construct say.
#[derive(Default)]
pub(super) struct Visible {
    pub items: Vec<Item>,
    pub device_pointers: Vec<VariableId>,
    pub default: Option<(Word, Span)>,
}

impl Parser<'_> {
    /// The regions of the directive's leaves are open, from `first_region` on.
    pub(super) fn acc_constructs(
        &mut self,
        header: &Header,
        associated: Associated,
        first_region: usize,
    ) -> Option<StmtId> {
        let (leaf, mut body) = (header.directive.outermost(), None);
        if let Associated::Statement(statement) = associated {
            body = Some(statement);
            if header.directive.innermost() == Leaf::AccLoop {
                let nest = self.acc_loop(header, statement)?;
                let statement = self.construct_statement(Construct::Loop(nest), header);
                self.note_claim(header, statement);
                self.note_loop(first_region + header.leaves.len() - 1, statement);
                body = Some(statement);
            }
        }
        let leaves = [leaf];
        let clauses = header.of(&leaves);
        let construct = match leaf {
            Leaf::AccLoop => {
                self.choose_orphan_levels(first_region);
                return body;
            }
            Leaf::AccWait => return Some(self.wait_directive(header)),
            Leaf::AccInit | Leaf::AccShutdown | Leaf::AccSet => return Some(self.device_control(header)),
            Leaf::AccHostData => return Some(self.host_data(header, body?, first_region)),
            _ if is_acc_compute(leaf) && self.regions.is_in_nested_compute() => {
                return self.nested_compute(header, body?, first_region);
            }
            Leaf::AccParallel | Leaf::AccSerial => {
                Construct::Offload(self.compute(header, body?, first_region))
            }
            Leaf::AccKernels => return Some(self.kernels(header, body?, first_region)),
            Leaf::AccAtomic => {
                // An access that is atomic anyway serves where the condition is false.
                let effects =
                    clauses.value(AccIf).map(|it| self.add_statement(ast::StmtKind::Expr(it), header.span));
                let atomic = Construct::Atomic(self.atomic(header, body?)?);
                let atomic = self.construct_statement(atomic, header);
                return Some(self.preceded(effects.into_iter().collect(), atomic));
            }
            _ => {
                let (device, maps) = (self.device(clauses, Language::OpenAcc), self.explicit_maps(clauses));
                // These speak to the compute constructs inside.
                clauses.allow(&[AccDefault, AccDeviceptr]);
                match leaf {
                    Leaf::AccEnterData => Construct::EnterData { device, maps },
                    Leaf::AccExitData => Construct::ExitData { device, maps },
                    Leaf::AccUpdate => Construct::Update { device, maps },
                    _ if device.queue.is_some() => Construct::Data { device, maps, body: body? },
                    _ => Construct::Data { body: self.drained(header, &maps, body?), device, maps },
                }
            }
        };
        Some(self.construct_statement(construct, header))
    }

    /// What a compute construct with these clauses sees.
    pub(super) fn visible_for(&self, clauses: super::clause::Clauses, region: usize) -> Visible {
        let mut visible = Visible::default();
        for region in self.regions.outwards(Some(region)) {
            if let Detail::AccData { items, device_pointers, default, .. } = &region.detail {
                visible.items.extend_from_slice(items);
                visible.device_pointers.extend(device_pointers);
                visible.default = visible.default.or(default.zip(Some(region.span)));
            }
        }
        self.add_declared_data(&mut visible);
        visible.device_pointers.extend(clauses.items(&[AccDeviceptr]).map(|item| item.variable));
        visible.default =
            clauses.get(AccDefault).and_then(|it| it.keyword().zip(Some(it.span))).or(visible.default);
        visible
    }

    /// `acc parallel` and `acc serial`.
    pub(super) fn compute(&mut self, header: &Header, body: StmtId, region: usize) -> Offload {
        let clauses = header.of(&header.leaves[..1]);
        let (mut maps, mut sharing) = (self.explicit_maps(clauses), self.explicit_sharing(clauses));
        // An implementation may use fewer workers than are asked for.
        clauses.allow(&[AccNumWorkers]);
        let gangs = self.choose_gang_loops(region, body);
        let mut count = self.gang_count(clauses, gangs.level);
        let is_one_gang = count.is_none() && gangs.level.is_none();
        if is_one_gang {
            count = Some(self.long(1, header.span));
        }

        // What is reduced for the construct as a whole goes back to the host.
        let mut reduced: Vec<Item> =
            sharing.reductions.iter().map(|reduction| reduction.item.clone()).collect();
        let is_combined = header.directive.is_combined();
        reduced.extend(self.reduced_across_gangs(region, is_one_gang, is_combined));
        reduced.retain(|item| !header.start.precedes(item.variable));
        reduced.retain(|item| sharing.privates.iter().all(|private| private.item.variable != item.variable));
        let copied_sections = sharing.privates.iter().filter(|it| it.first && !it.item.section.is_empty());
        let implied: Vec<_> = reduced
            .iter()
            .map(|item| (item, true))
            .chain(copied_sections.map(|it| (&it.item, false)))
            .collect();
        let visible = self.visible_for(clauses, region);
        for (item, from) in implied {
            let is_named = maps.iter().any(|map| map.item.variable == item.variable)
                || visible.device_pointers.contains(&item.variable);
            if !is_named && !self.depends_on_region(header, item) {
                self.add_map(
                    &mut maps,
                    item.clone(),
                    MapKind { implicit: true, temporary: !from, ..moving(true, from) },
                );
            }
        }

        let teams = Some(Teams { count, limit: clauses.value(AccVectorLength), orphans: gangs.has_orphans });
        let launch =
            Launch { language: Language::OpenAcc, teams, threads: None, sharing: sharing.clone(), body };
        let launch = self.construct_statement(Construct::Launch(launch), header);
        let (uses, mut captures) = (Uses::of(&self.unit, Node::Stmt(launch), header.start), Vec::new());
        for used in uses.iter() {
            if !self.is_captured(header, used) {
                continue;
            }
            let variable = used.variable;
            let is_reduced = reduced.iter().any(|item| item.variable == variable);
            let capture = match (used.free, self.capture_by_items(maps.iter().map(|map| &map.item), variable))
            {
                (None, _) => Capture::Private,
                (Some(span), Some(capture)) => {
                    self.map_holders(&mut maps, variable, span);
                    capture
                }
                _ if visible.device_pointers.contains(&variable) => Capture::Value,
                _ if listed(&sharing).any(|listed| listed == variable) => {
                    if self.capture_by_items(visible.items.iter(), variable) == Some(Capture::Pointer) {
                        Capture::Pointer
                    } else {
                        Capture::Value
                    }
                }
                (Some(span), _) => self.implicit_capture(&visible, &mut maps, variable, span),
            };
            if matches!(capture, Capture::Value | Capture::Pointer)
                && !is_reduced
                && listed(&sharing).all(|it| it != variable)
            {
                sharing.privates.push(self.implicit_copy(variable, header.span, true));
            }
            captures.push((variable, capture));
        }

        // A member lies in its struct's storage, if the construct maps that too.
        maps.sort_by_key(|map| self.is_stand_in(map.item.variable));

        if header.directive.outermost() == Leaf::AccParallel && !self.regions.is_in_nested_compute() {
            self.choose_vector_loops(region, Some(body), &sharing.reductions, &captures);
        }
        self.finish_launch(launch, sharing, is_combined);
        Offload { device: self.device(clauses, Language::OpenAcc), maps, captures, body: launch }
    }

    /// Whether the item's bounds use a variable that exists only inside the construct.
    fn depends_on_region(&self, header: &Header, item: &Item) -> bool {
        let mut depends = false;
        for bound in item.section.iter().flat_map(|range| [range.start, range.length]) {
            self.unit.walk(Node::Expr(bound), &mut |node| {
                let variable =
                    if let Node::Expr(expr) = node { named_variable(&self.unit, expr) } else { None };
                depends |= variable.is_some_and(|it| header.start.precedes(it) || self.is_loop_counter(it));
                !depends
            });
        }
        depends
    }

    pub(super) fn implicit_capture(
        &mut self,
        visible: &Visible,
        maps: &mut Vec<Map>,
        variable: VariableId,
        span: Span,
    ) -> Capture {
        let mut items =
            visible.items.iter().filter(|item| item.variable == variable && item.binders.is_empty());
        let only_attaches = MapKind { no_create: true, implicit: true, ..MapKind::default() };
        // What members point to needs them attached, though no clause may have put them on the device.
        for item in
            items.clone().filter(|item| home(&self.unit, item).is_none() && self.is_fixed_path(item.base))
        {
            maps.push(Map { item: item.clone(), kind: only_attaches });
        }
        if items.clone().next().is_none()
            && let Some(capture) = self.declared_capture(maps, variable, span)
        {
            return capture;
        }
        let by_data = self.capture_by_items(items.clone(), variable);
        let is_aggregate = self.category(self.unit[variable].ty) == Category::Aggregate;
        if by_data == Some(Capture::Pointer)
            || (by_data.is_some() && !self.is_complete(self.unit[variable].ty))
        {
            // The section leads to the device's copy where the variable alone does not: when it starts
            // further on, or the array's size is not known.
            let is_needed = |item: &&Item| {
                !is_behind_pointer(&self.unit, item)
                    || (named_variable(&self.unit, item.base).is_none()
                        && home(&self.unit, item).is_some()
                        && self.is_fixed_path(item.base))
                    || item.section.first().is_some_and(|range| {
                        named_variable(&self.unit, item.base).is_some()
                            && self.fold_integer(range.start) != Some(0)
                    })
            };
            if let Some(item) = items.find(is_needed) {
                self.add_map(maps, item.clone(), only_attaches);
            }
            return if is_aggregate { Capture::Mapped } else { Capture::Pointer };
        }
        let is_named = self.unit[variable].name.is_some();
        match visible.default {
            _ if by_data.is_some() => self.map_implicitly(maps, variable, span, moving(true, true)),
            Some((Word::None, default)) if is_named => {
                self.report_unlisted(variable, span, default, "data", "default");
                Capture::Private
            }
            Some((Word::Present, _)) if is_aggregate && is_named => {
                self.map_implicitly(maps, variable, span, MapKind { present: true, ..MapKind::default() })
            }
            _ if is_aggregate => self.map_implicitly(maps, variable, span, moving(true, true)),
            _ => self.capture_by_value(variable),
        }
    }

    /// Whether a place is reached by members alone, with no subscript that may have changed.
    fn is_fixed_path(&self, place: ast::ExprId) -> bool {
        use ast::ExprKind::*;
        match self.unit[place].kind {
            Member { base, .. } | Deref(base) | Load(base) => self.is_fixed_path(base),
            kind => matches!(kind, Variable(_)),
        }
    }

    /// Only one dimension of gangs has more than one: that of the loops which are shared out. Without
    /// such loops nothing tells the dimensions apart, and the gangs are their product.
    pub(super) fn gang_count(
        &mut self,
        clauses: super::clause::Clauses,
        level: Option<Level>,
    ) -> Option<ast::ExprId> {
        let counts = clauses.get(AccNumGangs)?.values();
        if let Some(&fourth) = counts.get(3) {
            self.error(self.span_of(fourth), "'num_gangs' takes at most three counts");
        }
        let Some(level) = level else {
            let counts: Vec<_> = counts.iter().map(|&count| self.coerce(count, ast::Type::LONG)).collect();
            return counts
                .into_iter()
                .reduce(|a, b| self.binary(ast::BinaryOp::Multiply, a, b, self.span_of(b)));
        };
        let count = counts.get(Level::Gang as usize - level as usize).copied();
        count.or_else(|| Some(self.long(1, self.span_of(counts[0]))))
    }

    /// Gives the launch its copies. The gangs of a combined construct's gang loop reduce once, at their end.
    fn finish_launch(&mut self, statement: StmtId, mut sharing: Sharing, is_combined: bool) {
        let Some(&mut Construct::Launch(Launch { body, .. })) = self.construct_mut(statement) else { return };
        if is_combined
            && let Some(Construct::Loop(nest)) = self.construct_mut(body)
            && nest.levels.team
        {
            nest.nowait = true;
            let is_gangs_own =
                |variable| sharing.privates.iter().any(|private| private.item.variable == variable);
            let hoisted: Vec<_> =
                nest.sharing.reductions.extract_if(.., |it| !is_gangs_own(it.item.variable)).collect();
            sharing.reductions.extend(hoisted);
        }
        if let Some(Construct::Launch(launch)) = self.construct_mut(statement) {
            launch.sharing = sharing;
        }
    }
}
