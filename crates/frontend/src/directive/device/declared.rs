//! The directives that put variables and functions on devices for a scope or for the whole program.

use ast::directive::{Capture, Construct, Item, Language, Map, MemoryOrder, Scope};
use ast::shapes::named_variable;
use ast::{Node, StmtId, Storage, VariableId};
use directives::Clause::*;
use directives::{Leaf, Word};
use source::{Diagnostic, Span};

use crate::directive::clause::{Argument, ParsedClause};
use crate::directive::header::Header;
use crate::directive::mapping::moving;
use crate::directive::openacc::Visible;
use crate::directive::synthesis::Step;
use crate::directive::uses::{Mark, Uses};
use crate::parser::Parser;
use crate::scope::{Entity, Namespace};

/// An item of an `acc declare`.
pub(super) struct Data {
    item: Item,
    is_device_pointer: bool,
    /// The position of the token at which its scope ends.
    end: usize,
}

impl Parser<'_> {
    pub(in crate::directive) fn is_on_every_device(&self, variable: VariableId) -> bool {
        matches!(&self.unit[variable].storage, Storage::Static(data) if data.linkage.device)
    }

    /// How a variable that no clause names reaches a region, if a declarative directive says so.
    pub(in crate::directive) fn declared_capture(
        &mut self,
        maps: &mut Vec<Map>,
        variable: VariableId,
        span: Span,
    ) -> Option<Capture> {
        // A private copy is an ordinary variable.
        if self.regions.enclosing().any(|region| region.private.contains(&variable)) {
            return None;
        }
        if self.regions.declarations.links.contains(&variable) {
            return Some(self.map_implicitly(maps, variable, span, moving(true, true)));
        }
        self.is_on_every_device(variable).then_some(Capture::Mapped)
    }

    pub(super) fn put_on_devices(&mut self, entity: Entity) {
        match entity {
            Entity::Function(id) => self.unit.functions[id].linkage.device = true,
            Entity::Variable(id) if !self.regions.declarations.links.contains(&id) => {
                self.static_mut(id).into_iter().for_each(|data| data.linkage.device = !data.thread_local);
            }
            _ => {}
        }
    }

    fn make_target(&mut self, entity: Entity) {
        self.put_on_devices(entity);
        if let Entity::Variable(variable) = entity {
            self.regions.declarations.unfollowed.push(variable);
        }
    }

    /// What a variable of `declare target` points to at start-up is on the devices too.
    pub(in crate::directive) fn follow_initial_values(&mut self) {
        let mut pending = std::mem::take(&mut self.regions.declarations.unfollowed);
        while let Some(variable) = pending.pop() {
            let Storage::Static(own) = &self.unit[variable].storage else { continue };
            let ast::Definition::Data(data) = &own.definition else {
                // Its definition may be still to come.
                self.regions.declarations.unfollowed.push(variable);
                continue;
            };
            for relocation in if own.linkage.device { data.relocations.clone() } else { Vec::new() } {
                if let ast::Address::Variable(target) = relocation.target
                    && !self.is_on_every_device(target)
                {
                    self.put_on_devices(Entity::Variable(target));
                    pending.push(target);
                }
            }
        }
    }

    /// Applies the directives that stand before a declaration, or around it.
    #[inline]
    pub(crate) fn note_device_declaration(&mut self, entity: Entity) {
        if self.regions.declarations.ranges.last().is_some_and(|&(_, is_for_devices)| is_for_devices) {
            self.make_target(entity);
        }
        if let Some(routine) = self.regions.declarations.next_routine.take() {
            self.apply_routine(routine, Some(entity));
        }
    }

    /// Adds what the `declare` directives in scope say.
    pub(in crate::directive) fn add_declared_data(&self, visible: &mut Visible) {
        for data in self.regions.declarations.data.iter().filter(|data| self.position() <= data.end) {
            match data.is_device_pointer {
                true => visible.device_pointers.push(data.item.variable),
                false if self.is_on_every_device(data.item.variable) => {}
                false => visible.items.push(data.item.outermost().clone()),
            }
        }
    }

    fn declare_problem(&self, clause: &ParsedClause, item: &Item) -> Option<String> {
        let (variable, is_file_scope) = (&self.unit[item.variable], self.scopes.is_file_scope());
        let is_extern = matches!(&variable.storage, Storage::Static(data) if data.linkage.external);
        let is_local =
            variable.name.is_some_and(|name| self.scopes.local(name, Namespace::Ordinary).is_some());
        let mut earlier = self.regions.declarations.data.iter().filter(|data| self.position() <= data.end);
        let lasts = !matches!(clause.kind, AccCopy | AccCopyout | AccPresent);
        Some(match () {
            () if named_variable(&self.unit, item.base).is_none() && item.rows.is_none() => {
                "'declare' takes variables and subarrays, not members".into()
            }
            () if !item.section.is_empty() && !item.text.contains(':') => {
                "'declare' takes variables and subarrays, not elements".into()
            }
            () if (is_file_scope || is_extern) && !lasts => {
                format!("'{}' cannot declare a variable of the whole program", clause.kind)
            }
            () if clause.kind == AccLink && !is_file_scope && !is_extern => {
                "'link' takes global and 'extern' variables".into()
            }
            () if !is_local => format!("'{}' is declared in another scope than this 'declare'", item.text),
            () if earlier.any(|data| data.item.variable == item.variable) => {
                format!("'{}' is already in a 'declare' directive", item.text)
            }
            () => return None,
        })
    }

    /// A static variable is on the device for good. Any other is there until its scope ends.
    pub(super) fn acc_declare(&mut self, header: &mut Header) -> Option<StmtId> {
        let end = self.end_of_scope();
        for clause in &mut header.clauses {
            let Argument::Items(items) = std::mem::replace(&mut clause.argument, Argument::None) else {
                continue;
            };
            let mut for_scope = Vec::new();
            for item in items {
                if let Some(problem) = self.declare_problem(clause, &item) {
                    self.error(item.span, problem);
                    continue;
                }
                let is_static = matches!(self.unit[item.variable].storage, Storage::Static(_));
                let is_pointed_to = !item.section.is_empty() && self.is_pointer(self.unit[item.variable].ty);
                match clause.kind {
                    AccLink => _ = self.regions.declarations.links.insert(item.variable),
                    _ if is_pointed_to && self.scopes.is_file_scope() => {
                        self.error(
                            item.span,
                            "what a pointer points to can be declared only inside a function",
                        );
                    }
                    AccCreate | AccCopyin | AccDeviceResident | AccDeviceptr
                        if is_static && !is_pointed_to =>
                    {
                        self.put_on_devices(Entity::Variable(item.variable));
                    }
                    _ => for_scope.push(item.clone()),
                }
                self.regions.declarations.data.push(Data {
                    item,
                    is_device_pointer: clause.kind == AccDeviceptr,
                    end,
                });
            }
            clause.argument = Argument::Items(for_scope);
        }
        header.all().allow(&[AccLink, AccDeviceptr]);
        let (device, maps) = (self.device(header.all(), Language::OpenAcc), self.explicit_maps(header.all()));
        if maps.is_empty() || !self.check_nesting(header) {
            return None;
        }
        self.enter_data_scope(header.span);
        Some(self.construct_statement(Construct::ScopeData { device, maps }, header))
    }

    /// The variables and functions of `declare target`.
    pub(super) fn declared_names(&mut self) -> Option<Argument> {
        let entities = self.comma_list(|p| {
            let (name, span) = p.expect_identifier().ok()?;
            match p.scopes.lookup(name) {
                Some(entity @ (Entity::Function(_) | Entity::Variable(_))) => Some((entity, span)),
                _ => p.refuse(
                    span,
                    format!("'{}' is not a variable or function that has been declared", p.name(name)),
                ),
            }
        });
        entities.map(Argument::Entities)
    }

    fn is_static_and_shared(&mut self, variable: VariableId, span: Span, what: &str) -> bool {
        let problem = match &self.unit[variable].storage {
            Storage::Static(data) if data.thread_local => "it is threadprivate",
            Storage::Static(_) => return true,
            _ => "it is not static",
        };
        self.error(span, format!("'{}' cannot be {what}: {problem}", self.variable_name(variable)));
        false
    }

    pub(super) fn declare_target(&mut self, header: &Header) {
        let clauses = header.all();
        let kind = clauses.get(OmpDeviceType).and_then(ParsedClause::keyword);
        // Device code can call any of the device's functions through the host's pointer.
        if self.flag(clauses, OmpIndirect) && kind.is_some_and(|kind| kind != Word::Any) {
            self.error(header.span, "'indirect' needs 'device_type(any)'");
        }
        let lists: Vec<_> = clauses.each(&[OmpEnter, OmpLink, OmpLocal]).collect();
        match (&header.argument, &lists[..]) {
            (Argument::None, [])
                if header.clauses.is_empty() || header.leaves[0] == Leaf::OmpBeginDeclareTarget =>
            {
                return self.regions.declarations.ranges.push((header.span, kind != Some(Word::Host)));
            }
            (Argument::None, []) => {
                self.error(header.span, "'declare target' needs one of the clauses 'enter', 'link', 'local'")
            }
            (Argument::Entities(_), _) if !header.clauses.is_empty() => {
                self.error(header.span, "'declare target' with a list takes no clauses");
            }
            _ => {}
        }
        let arguments = lists.iter().map(|clause| (&clause.argument, clause.kind == OmpLink));
        for (argument, is_link) in arguments.chain([(&header.argument, false)]) {
            let entities = match argument {
                Argument::Entities(entities) => entities.clone(),
                Argument::Items(items) => {
                    items.iter().map(|item| (Entity::Variable(item.variable), item.span)).collect()
                }
                _ => continue,
            };
            for (entity, span) in entities {
                if let Entity::Variable(variable) = entity {
                    if !self.is_static_and_shared(variable, span, "in 'declare target'") {
                        continue;
                    }
                    let links = &self.regions.declarations.links;
                    if if is_link { self.is_on_every_device(variable) } else { links.contains(&variable) } {
                        self.error(span, "a variable cannot be in both 'link' and 'enter'");
                    }
                    self.regions.declarations.links.extend(is_link.then_some(variable));
                }
                if kind != Some(Word::Host) {
                    self.make_target(entity);
                }
            }
        }
    }

    pub(super) fn end_declare_target(&mut self, header: &Header) {
        if self.regions.declarations.ranges.pop().is_none() {
            self.error(header.span, "'end declare target' has no 'declare target' before it");
        }
    }

    pub(super) fn groupprivate(&mut self, header: &Header) {
        header.all().allow(&[OmpDeviceType]);
        let Argument::Items(items) = &header.argument else { return };
        for item in items {
            if matches!(&self.unit[item.variable].storage, Storage::Static(data) if matches!(data.definition, ast::Definition::Data(_)))
            {
                self.error(
                    item.span,
                    format!("'{}' cannot be groupprivate: it has an initializer", item.text),
                );
            } else if !self.is_complete(self.unit[item.variable].ty) {
                self.error(
                    item.span,
                    format!("'{}' cannot be groupprivate: its type is incomplete", item.text),
                );
            } else if self.is_static_and_shared(item.variable, item.span, "groupprivate") {
                self.regions.declarations.groupprivate.insert(item.variable);
            }
        }
    }

    /// The body of a function, a `teams` or a `target`, in which groupprivate variables mean the group's copies.
    pub(in crate::directive) fn with_group_copies(&mut self, body: StmtId) -> StmtId {
        if self.regions.declarations.groupprivate.is_empty() {
            return body;
        }
        let uses = Uses::of(&self.unit, Node::Stmt(body), Mark::NEVER);
        let grouped = uses.free().map(|(variable, _)| variable);
        let grouped: Vec<_> =
            grouped.filter(|it| self.regions.declarations.groupprivate.contains(it)).collect();
        if grouped.is_empty() {
            return body;
        }
        let scope = Step::construct(Construct::Scope(Scope { grouped, ..Scope::around(body) }));
        self.statement_of(Step::Block(vec![scope]), self.unit[body].span)
    }

    pub(super) fn requires(&mut self, header: &Header) {
        let clauses = header.all();
        if !self.scopes.is_file_scope() {
            self.error(header.span, "'requires' can be used only at file scope");
        }
        // Addresses are unified, allocators are dynamic and warps make independent progress anyway.
        clauses.allow(&[OmpDynamicAllocators]);
        let wishes = [OmpUnifiedSharedMemory, OmpSelfMaps, OmpUnifiedAddress, OmpDeviceSafesync];
        let is_on = wishes.map(|kind| self.flag(clauses, kind));
        if let Some(first) = self.regions.declarations.first_construct.filter(|_| is_on.contains(&true)) {
            let error =
                Diagnostic::error(header.span, "this 'requires' must come before any device construct");
            self.report(error.label(first, "the first one"));
        }
        if self.flag(clauses, OmpReverseOffload) {
            self.regions.declarations.has_reverse_offload = true;
            if self.options.offload {
                self.unsupported(header.span, "'reverse_offload' from a GPU");
            }
        }
        self.regions.declarations.shares_memory |= is_on[0] || is_on[1];
        if let Some(clause) = clauses.get(OmpAtomicDefaultMemOrder) {
            let order = match clause.keyword() {
                Some(Word::SeqCst) => MemoryOrder::SequentiallyConsistent,
                Some(Word::AcqRel) => MemoryOrder::AcquireRelease,
                Some(Word::Acquire) => MemoryOrder::Acquire,
                Some(Word::Release) => MemoryOrder::Release,
                _ => MemoryOrder::Relaxed,
            };
            if self.regions.declarations.atomic_order.replace(order).is_some() {
                self.error(clause.span, "a file can have only one 'atomic_default_mem_order'");
            }
        }
    }
}
