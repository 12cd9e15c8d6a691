//! Offloaded regions and data directives.
//!
//! An offloaded region uses nothing from outside but scalar values and translated addresses, so it can
//! run on a device with its own memory.

use ast::directive::{Capture, Device, Item, Map, Offload};
use ast::{StmtId, VariableId};
use ir::{Direction, Levels, MapKind, OpKind, Translation, Value};

use super::item::Extent;
use super::maps::{Maps, Purpose};
use super::sharing::Copies;
use crate::function::{Emitter, Rvalue};
use crate::local::Action;
use crate::place::{Address, Place};
use crate::types::Class;

/// How a variable's value or address gets into the region. A number is that of a translation.
enum Passed {
    Address(usize),
    Pointer(usize),
    Value(Rvalue),
    Nothing,
}

impl Emitter<'_, '_> {
    pub(super) fn device(&mut self, device: &Device) -> ir::Device {
        ir::Device {
            language: super::language(device.language),
            number: device.number.map(|number| self.integer(number, ir::Type::I32)),
            condition: device.condition.map(|condition| self.condition(condition)),
            queue: device.queue.map(|queue| self.integer(queue, ir::Type::I32)),
            shares_memory: device.shares_memory,
        }
    }

    pub(super) fn move_data(&mut self, direction: Direction, device: &Device, maps: &[Map]) {
        let purpose = if direction == Direction::Enter { Purpose::Enter } else { Purpose::Other };
        let (device, Maps { maps, lists, .. }) = (self.device(device), self.maps(maps, purpose));
        self.b.effect(OpKind::Move { direction, device, maps });
        self.release_lists(&lists);
    }

    pub(super) fn data_region(&mut self, device: &Device, source: &[Map], body: StmtId) {
        let (device, Maps { maps, lists, extents }) =
            (self.device(device), self.maps(source, Purpose::Enter));
        let outer = self.directives.sections.len();
        for (map, extent) in source.iter().zip(extents) {
            if let Some((variable, true)) = ast::shapes::home(self.unit, &map.item) {
                let extent = extent.filter(|extent| extent.pointer.is_some() && !map.kind.attach);
                self.directives.sections.extend(extent.map(|extent| (variable, extent)));
            }
        }
        self.block_op(body, |body| OpKind::Data { device, maps, body });
        self.directives.sections.truncate(outer);
        self.release_lists(&lists);
    }

    /// Makes data present for `scope`, the rest of the block.
    pub fn scope_data(&mut self, device: &Device, maps: &[Map], scope: &[StmtId]) {
        let (device, maps) = (self.device(device), self.maps(maps, Purpose::Enter));
        self.b.effect(OpKind::Move { direction: Direction::Begin, device, maps: maps.maps.clone() });
        self.push_cleanup(Action::EndData(self.directives.scope_data.len()), scope);
        self.directives.scope_data.push((device, maps));
    }

    pub fn end_scope_data(&mut self, number: usize) {
        let (device, Maps { maps, lists, .. }) = self.directives.scope_data[number].clone();
        self.b.effect(OpKind::Move { direction: Direction::End, device, maps });
        self.release_lists(&lists);
    }

    pub(super) fn use_device(&mut self, device: &Device, items: &[(Item, Capture)], body: StmtId) {
        let device = self.device(device);
        let on_device = |(item, capture): &(Item, Capture)| {
            let (extent, mut pointer) = (self.extent(item), self.variable(item.variable).pointer);
            if *capture == Capture::Pointer {
                pointer = self.b.load_aligned(ir::Type::PTR, pointer);
            }
            // Data that only ends at the address does not count.
            let one = self.b.i64(1);
            let size = self.b.apply(ir::Intrinsic::UnsignedMax, &[extent.size, one]);
            let translation = Translation { pointer, within: extent.start.pointer, size };
            let address = self.b.value(OpKind::DeviceAddress { device, translation }, ir::Type::PTR);
            let address = if *capture == Capture::Pointer { self.b.spill(address) } else { address };
            (item.variable, Address::new(address, self.generator.variable_align(item.variable)))
        };
        let addresses: Vec<_> = items.iter().map(on_device).collect();
        self.with_bindings(|this| {
            addresses.into_iter().for_each(|(variable, address)| this.bind(variable, address));
            this.statement(body);
        });
    }

    pub(super) fn offload(&mut self, source: &Offload) {
        let (device, Maps { maps, extents, lists }) =
            (self.device(&source.device), self.maps(&source.maps, Purpose::Enter));
        // A fault in an operator is reported at the region that it was made for.
        self.generator.reducers.clear();
        let mut offload = ir::Offload { device, maps, translations: Vec::new() };
        self.with_bindings(|this| {
            this.freeze_lengths();
            let mut outer_copies = Copies::default();
            let passed: Vec<_> = (source.captures.iter())
                .map(|&(variable, capture)| {
                    let home = Some((variable, capture == Capture::Pointer));
                    let parts = source
                        .maps
                        .iter()
                        .zip(&extents)
                        .filter(|(map, _)| ast::shapes::home(this.unit, &map.item) == home);
                    let section =
                        parts.filter_map(|(map, extent)| extent.filter(|_| !map.kind.attach)).next();
                    let is_shared = capture == Capture::Value && this.teams_may_write(source, variable);
                    this.pass(variable, (capture, is_shared), section, &mut offload, &mut outer_copies)
                })
                .collect();
            let body = this.region(&vec![ir::Type::PTR; offload.translations.len()], |this, addresses| {
                let mut copies = Copies::default();
                for (&(variable, _), passed) in source.captures.iter().zip(passed) {
                    this.receive(variable, passed, addresses, &mut copies);
                }
                let outer = std::mem::replace(&mut this.directives.offloaded, true);
                this.statement(source.body);
                this.directives.offloaded = outer;
                this.end_private_copies(copies, None, Levels::default());
            });
            this.b.effect(OpKind::Offload { offload: Box::new(offload), body });
            this.end_private_copies(outer_copies, None, Levels::default());
        });
        self.release_lists(&lists);
    }

    /// Whether the teams of an OpenMP region may change the one copy of a variable that they all share.
    /// It must then be in the device's memory, and not each block's own.
    fn teams_may_write(&self, source: &Offload, variable: VariableId) -> bool {
        use ast::directive::{Construct, Language, Launch};
        use ast::{ExprKind, Node, StmtKind};
        let (unit, mut has_teams, mut is_written) = (self.unit, false, false);
        unit.walk(Node::Stmt(source.body), &mut |node| {
            match node {
                Node::Stmt(id) if let StmtKind::Directive(construct) = &unit[id].kind => {
                    let Construct::Launch(Launch {
                        language: Language::OpenMp, teams: Some(_), sharing, ..
                    }) = &**construct
                    else {
                        return true;
                    };
                    has_teams |= sharing.privates.iter().all(|private| private.item.variable != variable);
                }
                Node::Expr(id)
                    if let ExprKind::Assign { target, .. }
                    | ExprKind::Update { target, .. }
                    | ExprKind::AddressOf(target) = unit[id].kind =>
                {
                    is_written |= ast::shapes::named_variable(unit, target) == Some(variable);
                }
                _ => {}
            }
            true
        });
        has_teams && is_written
    }

    /// `section` is what a clause maps of the variable itself, or of what it points to.
    fn pass(
        &mut self,
        variable: VariableId,
        (capture, is_shared): (Capture, bool),
        section: Option<Extent>,
        offload: &mut ir::Offload,
        copies: &mut Copies,
    ) -> Passed {
        if capture == Capture::Private {
            return Passed::Nothing;
        }
        let (ty, address, number) =
            (self.unit[variable].ty, self.variable(variable), offload.translations.len());
        let (passed, pointer, size, section) = match capture {
            Capture::Pointer => {
                let pointer = self.load(Place::Memory(address), ty).scalar();
                (Passed::Pointer(number), pointer, self.b.i64(0), section)
            }
            Capture::Value if self.generator.class(ty) != Class::Aggregate && !is_shared => {
                return Passed::Value(self.load(Place::Memory(address), ty));
            }
            Capture::Value => {
                let (copy, size) = (self.storage_for(variable, false, copies), self.size_of(ty));
                self.copy_variable(variable, copy, address);
                let name = self.unit[variable].name.map_or("", |name| self.generator.names.get(name)).into();
                let kind = MapKind { to: true, temporary: true, ..MapKind::default() };
                offload.maps.push(ir::Map { name, address: copy.pointer, size, pointer: None, kind });
                (Passed::Address(number), copy.pointer, size, None)
            }
            _ => (Passed::Address(number), address.pointer, self.size_of(ty), section),
        };
        let (within, size) = match section {
            Some(section) => (section.start.pointer, section.size),
            None if capture == Capture::Pointer => (self.section_start(variable, pointer), size),
            None => (pointer, size),
        };
        offload.translations.push(Translation { pointer, within, size });
        passed
    }

    /// The start of the section that a data region around has mapped through a pointer of this value, or else
    /// the pointer. The variable's own sections prevail, and then the innermost.
    fn section_start(&mut self, variable: VariableId, pointer: Value) -> Value {
        let (mut sections, b) = (self.directives.sections.clone(), &mut self.b);
        if sections.iter().all(|(_, section)| b.body.constant(section.offset) == Some(0)) {
            return pointer;
        }
        sections.sort_by_key(|&(named, _)| named == variable);
        sections.into_iter().fold(pointer, |found, (_, section)| {
            let start = b.displace(pointer, section.offset);
            let is_same = b.compare(ir::Predicate::Eq, start, section.start.pointer);
            let is_filled = b.compare_to(ir::Predicate::Ne, section.size, 0);
            let matches = b.binary(ir::BinaryOp::And, is_same, is_filled);
            b.select(matches, start, found)
        })
    }

    fn receive(&mut self, variable: VariableId, passed: Passed, addresses: &[Value], copies: &mut Copies) {
        let value = match passed {
            Passed::Address(number) => {
                return self.bind(
                    variable,
                    Address::new(addresses[number], self.generator.variable_align(variable)),
                );
            }
            Passed::Pointer(number) => Rvalue::Scalar(addresses[number]),
            Passed::Value(value) => value,
            Passed::Nothing => Rvalue::Void,
        };
        let storage = self.storage_for(variable, false, copies);
        self.store_plain(value, Place::Memory(storage), self.unit[variable].ty);
        self.bind(variable, storage);
    }
}
