//! Offloaded regions and data directives.
//!
//! An offloaded region uses nothing from outside but scalar values and translated addresses, so it can
//! run on a device with its own memory.

use ast::VariableId;
use ast::directive::{Capture, Device, Map, Offload};
use ir::{Direction, Levels, MapKind, OpKind, Translation, Value};

use super::item::Extent;
use super::sharing::Copies;
use crate::function::{Emitter, Rvalue};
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
        }
    }

    fn map(&mut self, map: &Map) -> (ir::Map, Extent) {
        let ast::directive::MapKind { to, from, always, present, no_create, zero, finalize, implicit } =
            map.kind;
        let kind = MapKind { to, from, always, present, no_create, zero, finalize, implicit };
        let extent = self.extent(&map.item);
        // Nothing can have changed a constant, which may lie in memory that cannot be written.
        let is_constant = extent.pointer.is_none() && extent.element.is(ast::Qualifiers::CONST);
        let kind = MapKind { from: from && !is_constant, ..kind };
        let name = map.item.text.clone();
        (
            ir::Map { name, address: extent.start.pointer, size: extent.size, pointer: extent.pointer, kind },
            extent,
        )
    }

    /// A local pointer whose address is never taken cannot be present, so it needs no attaching. Leaving
    /// its address out lets it stay in a register.
    fn attachable(&self, map: &Map, pointer: Option<Value>, maps: &[Map]) -> Option<Value> {
        let is_local = matches!(self.unit[map.item.base].kind, ast::ExprKind::Variable(id)
            if matches!(self.unit[id].storage, ast::Storage::Automatic(_)));
        let is_mapped =
            |other: &Map| other.item.variable == map.item.variable && other.item.section.is_empty();
        pointer.filter(|_| !is_local || maps.iter().any(is_mapped))
    }

    fn maps_with_extents(&mut self, maps: &[Map]) -> (Vec<ir::Map>, Vec<Extent>) {
        let each = maps.iter().map(|source| {
            let (map, extent) = self.map(source);
            (ir::Map { pointer: self.attachable(source, map.pointer, maps), ..map }, extent)
        });
        each.unzip()
    }

    pub(super) fn maps(&mut self, maps: &[Map]) -> Vec<ir::Map> {
        self.maps_with_extents(maps).0
    }

    pub(super) fn move_data(&mut self, direction: Direction, device: &Device, maps: &[Map]) {
        let (device, maps) = (self.device(device), self.maps(maps));
        self.b.effect(OpKind::Move { direction, device, maps });
    }

    pub(super) fn offload(&mut self, source: &Offload) {
        let (device, (maps, extents)) = (self.device(&source.device), self.maps_with_extents(&source.maps));
        let mut offload = ir::Offload { device, maps, translations: Vec::new() };
        self.with_bindings(|this| {
            this.freeze_lengths();
            let mut outer_copies = Copies::default();
            let passed: Vec<_> = (source.captures.iter())
                .map(|&(variable, capture)| {
                    let is_section = |map: &Map| matches!(this.unit[map.item.base].kind, ast::ExprKind::Variable(id) if id == variable);
                    let section = source.maps.iter().position(is_section).map(|index| extents[index]);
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
                (
                    Passed::Pointer(number),
                    pointer,
                    self.b.i64(0),
                    section.filter(|each| each.pointer.is_some()),
                )
            }
            Capture::Value if self.generator.class(ty) != Class::Aggregate && !is_shared => {
                return Passed::Value(self.load(Place::Memory(address), ty));
            }
            // The original may be present with other contents, so a copy is what gets mapped.
            Capture::Value => {
                let (copy, size) = (self.storage_for(variable, false, copies), self.size_of(ty));
                self.copy_variable(variable, copy, address);
                let name = self.unit[variable].name.map_or("", |name| self.generator.names.get(name)).into();
                let kind = MapKind { to: true, ..MapKind::default() };
                offload.maps.push(ir::Map { name, address: copy.pointer, size, pointer: None, kind });
                (Passed::Address(number), copy.pointer, size, None)
            }
            _ => (
                Passed::Address(number),
                address.pointer,
                self.size_of(ty),
                section.filter(|each| each.pointer.is_none()),
            ),
        };
        let (within, size) = section.map_or((pointer, size), |section| (section.start.pointer, section.size));
        offload.translations.push(Translation { pointer, within, size });
        passed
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
