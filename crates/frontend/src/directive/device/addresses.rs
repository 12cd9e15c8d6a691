//! The constructs in which host code names device memory, and `cache`.

use ast::directive::{Capture, Construct, Device, Item, Language, Map, MapKind, Offload};
use ast::shapes::named_variable;
use ast::{StmtId, StmtKind};
use directives::Clause::*;
use directives::Shape;

use crate::directive::clause::{Argument, Clauses};
use crate::directive::header::Header;
use crate::directive::mapping::Category;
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
    ) -> StmtId {
        let (mut device, maps, mut statements) =
            (self.device(clauses, Language::OpenMp), self.explicit_maps(clauses), Vec::new());
        device.number = device.number.map(|number| self.held_in(number, &mut statements));
        device.condition = device.condition.map(|condition| self.held_in(condition, &mut statements));
        clauses.allow(&[OmpNowait, OmpAffinity, OmpMergeable, OmpPriority, OmpNogroup, OmpShared]);
        let nothing = self.add_statement(StmtKind::Empty, header.span);
        statements
            .extend(Some(self.target_task(header, clauses, nothing, false)).filter(|&task| task != nothing));
        let mapped: Vec<_> = maps.iter().map(|map| map.item.clone()).collect();
        let body = self.using_device(header, device, &mapped, body).0;
        let data = self.construct_statement(Construct::Data { device, maps, body }, header);
        self.preceded(statements, data)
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
