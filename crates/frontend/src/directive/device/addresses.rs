//! The constructs in which host code names device memory, and `cache`.

use ast::directive::{Capture, Construct, Device, Item, Language, Map, MapKind, Offload, Task};
use ast::shapes::named_variable;
use ast::{StmtId, StmtKind};
use directives::Clause::*;
use directives::Shape;

use crate::directive::clause::{Argument, Clauses};
use crate::directive::header::Header;
use crate::directive::mapping::Category;
use crate::directive::synthesis::Step;
use crate::parser::Parser;

impl Parser<'_> {
    /// `body`, with the variables of the clauses standing for the device's copies. `mapped` holds the sections
    /// that are known to be present, which lead to the copy where a variable alone does not.
    fn using_device(
        &mut self,
        header: &Header,
        device: Device,
        mapped: &[Item],
        body: StmtId,
    ) -> (StmtId, Vec<Item>) {
        let (mut items, mut unknown) = (Vec::new(), Vec::new());
        for clause in header.all().each(&[AccUseDevice, OmpUseDevicePtr, OmpUseDeviceAddr]) {
            for item in clause.items() {
                let category = self.category(self.unit[item.variable].ty);
                let is_element =
                    clause.kind == AccUseDevice && !item.section.is_empty() && !item.text.contains(':');
                if named_variable(&self.unit, item.base).is_none() || is_element {
                    self.error(item.span, format!("'{}' takes variables and their sections", clause.kind));
                }
                let is_pointer = category == Category::Pointer
                    && (clause.kind != OmpUseDeviceAddr || !item.section.is_empty());
                let is_part = |other: &&Item| {
                    named_variable(&self.unit, other.base) == Some(item.variable)
                        && (other.binders.is_empty() && !other.section.is_empty())
                        && (is_pointer || category != Category::Pointer)
                };
                let found = match mapped.iter().find(is_part) {
                    _ if !item.section.is_empty() => item.clone(),
                    Some(section) => section.clone(),
                    None if is_pointer => self.target_of(item),
                    None => item.clone(),
                };
                unknown.push(found.clone());
                items.push((found, if is_pointer { Capture::Pointer } else { Capture::Mapped }));
            }
        }
        if items.is_empty() {
            return (body, unknown);
        }
        (self.construct_statement(Construct::UseDevice { device, items, body }, header), unknown)
    }

    /// `acc host_data`
    pub(in crate::directive) fn host_data(&mut self, header: &Header, body: StmtId, region: usize) -> StmtId {
        let (clauses, mut statements) = (header.all(), Vec::new());
        let mut device = self.device(clauses, Language::OpenAcc);
        device.condition = device.condition.map(|condition| self.held_in(condition, &mut statements));
        let visible = self.visible_for(clauses, region);
        let (inner, mut items) = self.using_device(header, device, &visible.items, body);
        items.retain(|item| !visible.device_pointers.contains(&item.variable));
        if clauses.get(AccIfPresent).is_none() {
            let kind = MapKind { present: true, implicit: true, ..MapKind::default() };
            let maps = items.into_iter().map(|item| Map { item, kind }).collect();
            statements.push(self.construct_statement(Construct::Update { device, maps }, header));
        }
        self.preceded(statements, inner)
    }

    /// The body of a synchronous `acc data`. A device lets queued work finish before it takes data away. The
    /// cores do not know what would be taken away, so they wait if the region holds any such work.
    pub(in crate::directive) fn drained(&mut self, header: &Header, maps: &[Map], body: StmtId) -> StmtId {
        let mut has_queued_work = false;
        self.unit.walk(ast::Node::Stmt(body), &mut |node| {
            let ast::Node::Stmt(id) = node else { return false };
            if let StmtKind::Directive(construct) = &self.unit[id].kind
                && let Construct::Offload(Offload { device, .. }) | Construct::Data { device, .. } =
                    &**construct
            {
                has_queued_work |= device.queue.is_some();
            }
            !has_queued_work
        });
        if !has_queued_work
            || maps.iter().all(|map| map.kind.present || map.kind.no_create || map.kind.attach)
        {
            return body;
        }
        let (condition, then) =
            (self.device_is_host(header.span), self.routine_statement("acc_wait_all", &[], header.span));
        let wait = self.add_statement(StmtKind::If { condition, then, otherwise: None }, header.span);
        self.preceded(vec![body], wait)
    }

    /// `omp target data`. Its task runs at once, so dependences are only waited for.
    pub(in crate::directive) fn target_data(
        &mut self,
        header: &Header,
        clauses: Clauses,
        body: StmtId,
        region: usize,
    ) -> StmtId {
        let (mut device, maps, mut statements) =
            (self.device(clauses, Language::OpenMp), self.explicit_maps(clauses), Vec::new());
        device.number = device.number.map(|number| self.held_in(number, &mut statements));
        device.condition = device.condition.map(|condition| self.held_in(condition, &mut statements));
        clauses.allow(&[OmpNowait, OmpAffinity, OmpMergeable, OmpPriority, OmpShared, OmpTransparent]);
        if clauses.peek(&[OmpDepend]).next().is_some() {
            let wait = self.dependent_wait(header, clauses, None);
            statements.push(self.construct_statement(wait, header));
        }
        let mapped: Vec<_> = maps.iter().map(|map| map.item.clone()).collect();
        let body = self.sharing_task(header, clauses, body, region);
        let body = self.using_device(header, device, &mapped, body).0;
        let data = self.construct_statement(Construct::Data { device, maps, body }, header);
        let data = self.joining(clauses, data);
        self.preceded(statements, data)
    }

    /// The block of `target data`, which since OpenMP 6.0 is a task in a taskgroup.
    fn sharing_task(&mut self, header: &Header, clauses: Clauses, body: StmtId, region: usize) -> StmtId {
        if !self.has_openmp_6() {
            return body;
        }
        let (mut steps, mut privates) = (Vec::new(), self.explicit_sharing(clauses).privates);
        let event = self.detached(clauses, &mut steps, &mut privates);
        self.apply_default(header, clauses, body, &mut privates);
        self.regions.all[region].private.extend(privates.iter().map(|private| private.item.variable));
        if event.is_none() {
            let body = self.statement_of(Step::with_privates(privates, vec![Step::Node(body)]), header.span);
            let grouped = self.implicit_taskgroup(header, clauses, body, Vec::new());
            return self.statement_of(grouped, header.span);
        }
        // The data stays until the event is fulfilled, with or without `nogroup`.
        clauses.allow(&[OmpNogroup]);
        let condition = Some(self.long(0, header.span));
        let task = Task {
            body,
            privates,
            condition,
            is_final: None,
            priority: None,
            dependences: Vec::from_iter(event),
        };
        steps.push(Step::construct(Construct::Task(task)));
        let body = self.block_of(steps, header.span);
        self.taskgroup(body, Vec::new(), header)
    }

    /// ("readonly" ":")? item ("," item)*. The hardware's caches do what `cache` suggests.
    pub(super) fn cached_items(&mut self) -> Option<Argument> {
        self.eat_label("readonly");
        let items = self.comma_list(|p| p.list_item(Shape::Items))?;
        if let Some(item) = items.iter().find(|item| item.section.is_empty() || item.has_assumed_size) {
            return self
                .refuse(item.span, format!("'cache' takes elements and subarrays, not '{}'", item.text));
        }
        Some(Argument::Items(items))
    }
}
