//! Automatic variables: their storage, initial values and scopes.

use ast::{
    ArrayLength, ExprId, ExprKind, Initializer, InitializerItem, LabelId, Node, StmtId, StmtKind, Storage,
};
use ast::{Type, TypeKind, VariableId};
use hashbrown::HashSet;
use ir::{BinaryOp, Flags, Intrinsic, OpKind, Value};

use crate::alias::Path;
use crate::function::{Binding, Emitter, Rvalue};
use crate::place::{Address, Place};
use crate::types::Class;

/// What to do when a variable's scope is left.
pub struct Cleanup {
    action: Action,
    /// The labels inside the scope.
    labels: HashSet<LabelId>,
}

#[derive(Clone, Copy)]
pub enum Action {
    Call(ExprId),
    /// Of the slot that holds the stack pointer.
    RestoreStack(Value),
    EndLifetime(Value),
    /// Of an `acc declare`, by its number.
    EndData(usize),
}

impl Emitter<'_, '_> {
    pub fn scope<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (cleanups, lengths) = (self.cleanups.len(), self.lengths.len());
        let result = inside(self);
        self.run_cleanups(cleanups);
        self.cleanups.truncate(cleanups);
        self.lengths.truncate(lengths);
        result
    }

    /// Runs the cleanups from the innermost to number `depth`.
    pub fn run_cleanups(&mut self, depth: usize) {
        if !self.b.is_open() {
            return;
        }
        for index in (depth..self.cleanups.len()).rev() {
            match self.cleanups[index].action {
                Action::Call(call) => _ = self.value(call),
                Action::EndData(number) => self.end_scope_data(number),
                Action::RestoreStack(slot) => {
                    let pointer = self.b.load_aligned(ir::Type::PTR, slot);
                    self.b.intrinsic(Intrinsic::StackRestore, &[pointer], &[]);
                }
                Action::EndLifetime(slot) => _ = self.b.intrinsic(Intrinsic::LifetimeEnd, &[slot], &[]),
            }
        }
    }

    /// Runs the cleanups of the scopes that a jump to `label` leaves.
    pub fn run_cleanups_for(&mut self, label: LabelId) {
        let kept = self.cleanups.iter().rposition(|cleanup| cleanup.labels.contains(&label));
        self.run_cleanups(kept.map_or(0, |index| index + 1));
    }

    /// Notes that a jump can enter the scopes from cleanup number `depth` inwards.
    pub fn bypass(&mut self, depth: usize) {
        for cleanup in &self.cleanups[depth..] {
            if let Action::EndLifetime(slot) = cleanup.action {
                self.bypassed.insert(slot);
            }
        }
    }

    pub fn drop_bypassed_lifetimes(&mut self) {
        if self.bypassed.is_empty() {
            return;
        }
        let body = &mut self.b.body;
        for block in body.blocks.values_mut() {
            block.ops.retain(|&op| {
                !matches!(&body.ops[op].kind,
                    OpKind::Intrinsic { intrinsic: Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, arguments, .. }
                    if self.bypassed.contains(&arguments[0]))
            });
        }
    }

    pub fn push_cleanup(&mut self, action: Action, scope: &[StmtId]) {
        let mut labels = HashSet::new();
        for &statement in if self.has_labels { scope } else { &[] } {
            self.unit.walk(Node::Stmt(statement), &mut |node| {
                if let Node::Stmt(id) = node
                    && let StmtKind::Label(label) = self.unit[id].kind
                {
                    labels.insert(label);
                }
                true
            });
        }
        self.cleanups.push(Cleanup { action, labels });
    }

    /// Defines a variable whose scope is the statements that follow it.
    pub fn declare(&mut self, id: VariableId, scope: &[StmtId]) {
        let variable = &self.unit[id];
        let Storage::Automatic(automatic) = &variable.storage else { return self.define(id) };
        let address = if self.directives.strip.as_ref().is_some_and(|strip| strip.carried.contains(&id)) {
            self.variable(id)
        } else if self.unit.types.size_of(variable.ty).is_some() {
            let address = self.slot_for(id);
            if self.generator.options.optimize && self.generator.class(variable.ty) == Class::Aggregate {
                self.b.intrinsic(Intrinsic::LifetimeStart, &[address.pointer], &[]);
                self.push_cleanup(Action::EndLifetime(address.pointer), &[]);
            }
            address
        } else {
            let stack = self.b.intrinsic(Intrinsic::StackSave, &[], &[ir::Type::PTR]).result();
            let slot = self.b.spill(stack);
            self.push_cleanup(Action::RestoreStack(slot), scope);
            let (size, align) = (self.size_of(variable.ty), self.generator.variable_align(id).max(16));
            Address::new(self.b.value(OpKind::DynamicAlloca { size, align }, ir::Type::PTR), align)
        };
        self.initialize(id, address);
        if let Some(call) = automatic.cleanup {
            if self.generator.options.exceptions {
                self.error(
                    "running a 'cleanup' for an exception, as '-fexceptions' asks, is not implemented",
                );
            }
            self.push_cleanup(Action::Call(call), scope);
        }
    }

    /// Defines a variable that needs nothing done when its scope ends.
    pub fn define(&mut self, id: VariableId) {
        match self.unit[id].storage {
            Storage::Static(_) => {}
            Storage::Length(length) => {
                let length = self.integer(length, ir::Type::I64);
                let slot = self.b.spill(length);
                self.bindings.insert(id, Binding::Memory(Address::new(slot, 8)));
                self.describe(id, slot, self.unit[id].span, None);
                self.lengths.push(id);
            }
            Storage::Automatic(_) => {
                let address = self.slot_for(id);
                self.initialize(id, address);
            }
        }
    }

    pub fn slot_for(&mut self, id: VariableId) -> Address {
        let ty = self.unit[id].ty;
        let align = self.generator.variable_align(id).max(self.generator.preferred_align(ty));
        Address::new(self.b.alloca(self.generator.size(ty), align), align)
    }

    pub fn temporary(&mut self, ty: Type) -> Address {
        let align = self.generator.align(ty).max(self.generator.align(self.unit.types.canonical(ty)));
        Address { path: Path::Any, ..Address::new(self.b.alloca(self.generator.size(ty), align), align) }
    }

    fn initialize(&mut self, id: VariableId, address: Address) {
        self.bindings.insert(id, Binding::Memory(address));
        self.describe(id, address.pointer, self.unit[id].span, None);
        let ty = self.unit[id].ty;
        let Storage::Automatic(ast::Automatic { initializer: Some(initializer), .. }) =
            &self.unit[id].storage
        else {
            if let Some(byte) = self.generator.options.initial_byte {
                self.fill(address, ty, byte);
            }
            return;
        };
        match initializer {
            Initializer::Value(value) => {
                let value = self.value(*value);
                self.store_plain(value, Place::Memory(address), ty);
            }
            Initializer::Items(items) => self.initialize_items(address, ty, items),
            Initializer::Data(data) => {
                let (mut data, size) = (self.generator.data(data), self.generator.size(ty));
                let used = data.bytes.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
                let used = used
                    .max(data.relocations.last().map_or(0, |last| (last.offset + last.ty().size()) as usize))
                    as u64;
                // A short run of zeros is cheaper to copy than to set.
                let copied = if used > 0 && size.saturating_sub(used) < 64 { size } else { used };
                if copied < size {
                    self.fill(address, ty, 0);
                }
                if copied > 0 {
                    data.bytes.0.resize(copied as usize, 0);
                    let constant = self.generator.module.add_constant(".initial", data, address.align, 0);
                    let from = self.b.address_of(constant);
                    self.b.copy(address.pointer, from, copied, address.align);
                }
            }
        }
    }

    pub fn fill(&mut self, address: Address, ty: Type, byte: u8) {
        let (byte, size) = (self.b.constant(ir::Type::I8, byte.into()), self.size_of(ty));
        self.b.effect(OpKind::Fill {
            to: address.pointer,
            byte,
            size,
            align: address.align,
            volatile: false,
        });
    }

    fn initialize_items(&mut self, object: Address, ty: Type, items: &[InitializerItem]) {
        self.fill(object, ty, 0);
        for item in items {
            let (ty, address) =
                (self.ty(item.value), Address { path: Path::Any, ..self.offset(object, item.offset) });
            let value = match self.unit[item.value].kind {
                ExprKind::String(_) => Rvalue::Aggregate(self.address(item.value)),
                _ => self.value(item.value),
            };
            if item.repeat == 1 {
                self.store_plain(
                    value,
                    item.bits.map_or(Place::Memory(address), |bits| Place::Bits(address, bits)),
                    ty,
                );
                continue;
            }
            let (zero, one, count) = (self.b.i64(0), self.b.i64(1), self.b.i64(item.repeat));
            let each = self.b.open_loop(zero, count, one);
            let element = self.index(address, each.index, ty);
            self.store_plain(value, Place::Memory(element), ty);
            self.b.close_loop(each);
        }
    }

    pub fn length(&mut self, id: VariableId) -> Value {
        match self.bindings.get(&id) {
            Some(&Binding::Value(length)) => length,
            Some(&Binding::Memory(slot)) => self.b.load_aligned(ir::Type::I64, slot.pointer),
            None => {
                self.error("the length of this variable-length array is not known here");
                self.b.i64(0)
            }
        }
    }

    /// The size of any type, as an `i64`.
    pub fn size_of(&mut self, ty: Type) -> Value {
        let (count, unit) = self.elements_of(ty);
        let unit = self.b.i64(unit);
        self.b.binary_with(BinaryOp::Mul, count, unit, Flags::NUW)
    }

    /// A type's size as a count of pieces of a fixed size.
    pub fn elements_of(&mut self, ty: Type) -> (Value, u64) {
        let (element, length) = match (self.unit.types.size_of(ty), self.unit.types.kind(ty)) {
            (None, TypeKind::Array(element, ArrayLength::Fixed(length))) => (element, self.b.i64(length)),
            (None, TypeKind::Array(element, ArrayLength::Variable(length))) => (element, self.length(length)),
            (size, _) => return (self.b.i64(1), size.unwrap_or(0)),
        };
        let (count, unit) = self.elements_of(element);
        (self.b.binary_with(BinaryOp::Mul, length, count, Flags::NUW), unit)
    }
}
