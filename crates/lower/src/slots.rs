//! Escape analysis of stack slots.
//!
//! A slot is *contained* if its address is only ever read and written through, so that every access to it
//! is in sight. That answers three questions:
//!
//! - Can a shared scalar travel into a region by value? Yes, if nothing that runs beside the region writes it.
//! - Can a shared scalar be told apart from arrays of its type? Yes: it gets an alias type of its own.
//! - Will a private variable live in a register, so that the lanes of a vector loop each get their own?

use hashbrown::{HashMap, HashSet};
use ir::{Body, Intrinsic, OpId, OpKind, Part, Region, Type, Value};

#[derive(Default)]
struct Slot {
    /// How many launches and tasks are around it.
    depth: usize,
    escapes: bool,
    /// Some access is not a plain load or store of the whole slot as `ty`.
    irregular: bool,
    ty: Option<Type>,
    in_task: bool,
    shared: bool,
    /// What is stored in it, where that is one value.
    stores: Vec<Option<Value>>,
}

#[derive(Default)]
pub struct Slots {
    slots: HashMap<Value, Slot>,
    /// Addresses at constant offsets in a slot.
    parts: HashMap<Value, Value>,
    /// Each slot with each outermost launch that writes it.
    written: HashSet<(Value, OpId)>,
    /// For each slot and launch that uses it, the outermost launch around that use that is not around the slot.
    outermost: HashMap<(Value, OpId), OpId>,
    /// The launches and tasks around the op that is being visited.
    forks: Vec<OpId>,
}

impl Slots {
    pub fn analyze(body: &Body) -> Slots {
        let mut slots = Slots::default();
        slots.visit(body, Body::ROOT);
        slots
    }

    fn visit(&mut self, body: &Body, region: Region) {
        for (id, op) in body.ops_in(region) {
            let forks = matches!(op.kind, OpKind::Launch { .. } | OpKind::Task { .. });
            let accounted = self.accesses(body, id);
            let mut uses = Vec::new();
            op.kind.parts(&mut |part| {
                if let Part::Value(value) = part {
                    uses.push(value);
                }
            });
            for address in accounted {
                uses.swap_remove(uses.iter().position(|&value| value == address).expect("it is an operand"));
            }
            for value in uses {
                if let Some(slot) = self.slots.get_mut(self.parts.get(&value).unwrap_or(&value)) {
                    slot.escapes = true;
                }
            }
            if let Some(inner) = op.kind.region() {
                self.forks.extend(forks.then_some(id));
                self.visit(body, inner);
                self.forks.pop_if(|_| forks);
            }
        }
    }

    /// Records what an op does to slots, and gives the operands that it only uses as addresses.
    fn accesses(&mut self, body: &Body, id: OpId) -> Vec<Value> {
        let op = &body.ops[id];
        let (reads, writes, ty): (Vec<Value>, Vec<Value>, _) = match &op.kind {
            OpKind::Alloca { .. } => {
                self.slots.insert(op.result(), Slot { depth: self.forks.len(), ..Slot::default() });
                return Vec::new();
            }
            OpKind::Offset { base, index, .. } if body.is_immediate(*index) => {
                let whole = *self.parts.get(base).unwrap_or(base);
                if let Some(slot) = self.slots.get_mut(&whole) {
                    slot.irregular = true;
                    self.parts.insert(op.result(), whole);
                }
                return vec![*base];
            }
            OpKind::Load { address, access } if access.is_plain() => {
                (vec![*address], Vec::new(), Some(body.ty(op.result())))
            }
            OpKind::Store { value, address, access } if access.is_plain() => {
                self.slots.get_mut(address).into_iter().for_each(|slot| slot.stores.push(Some(*value)));
                (Vec::new(), vec![*address], Some(body.ty(*value)))
            }
            OpKind::Copy { to, from, size, volatile: false, .. } if body.is_immediate(*size) => {
                (vec![*from], vec![*to], None)
            }
            OpKind::Fill { to, size, volatile: false, .. } if body.is_immediate(*size) => {
                (Vec::new(), vec![*to], None)
            }
            OpKind::Intrinsic {
                intrinsic: Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd,
                arguments,
                ..
            } => (Vec::new(), arguments.clone(), None),
            OpKind::Reduce { partials, .. } => {
                let scalars =
                    partials.iter().filter(|partial| body.constant(partial.reduction.count) == Some(1));
                let addresses = scalars.flat_map(|partial| [partial.address, partial.reduction.original]);
                return addresses.inspect(|&address| self.fold_into(body, address, None)).collect();
            }
            OpKind::Launch { launch, .. } => {
                let scalars =
                    launch.reductions.iter().filter(|reduction| body.constant(reduction.count) == Some(1));
                return scalars
                    .map(|each| each.original)
                    .inspect(|&address| self.fold_into(body, address, Some(id)))
                    .collect();
            }
            _ => return Vec::new(),
        };
        for (addresses, is_write) in [(&reads, false), (&writes, true)] {
            for &address in addresses {
                if let Some(slot) = self.touch(body, address, is_write) {
                    slot.irregular |= ty.is_none() || slot.ty.is_some_and(|known| Some(known) != ty);
                    slot.ty = ty;
                }
            }
        }
        [reads, writes].concat()
    }

    fn touch(&mut self, body: &Body, address: Value, is_write: bool) -> Option<&mut Slot> {
        let whole = *self.parts.get(&address).unwrap_or(&address);
        let slot = self.slots.get_mut(&whole)?;
        let around = &self.forks[slot.depth..];
        if let Some(&outermost) = around.first() {
            slot.shared = true;
            slot.in_task |= around.iter().any(|&fork| matches!(body.ops[fork].kind, OpKind::Task { .. }));
            self.outermost.extend(around.iter().map(|&fork| ((whole, fork), outermost)));
            self.written.extend(is_write.then_some((whole, outermost)));
        }
        Some(slot)
    }

    /// A reduction writes its original, as part of `launch` if that is given.
    fn fold_into(&mut self, body: &Body, address: Value, launch: Option<OpId>) {
        self.forks.extend(launch);
        if let Some(slot) = self.touch(body, address, true) {
            slot.stores.push(None);
        }
        self.forks.pop_if(|_| launch.is_some());
    }

    fn scalar(&self, address: Value) -> Option<&Slot> {
        self.slots.get(&address).filter(|slot| !slot.escapes && !slot.irregular)
    }

    /// The type of a slot's value, if `launch` may take that in place of the address.
    pub fn by_value(&self, address: Value, launch: OpId) -> Option<Type> {
        let slot = self.scalar(address).filter(|slot| !slot.in_task)?;
        let outermost = *self.outermost.get(&(address, launch))?;
        slot.ty.filter(|_| !self.written.contains(&(address, outermost)))
    }

    /// Whether this is a scalar slot that a launch or task shares, and that nothing else can point to.
    pub fn is_distinct(&self, address: Value) -> bool {
        self.scalar(address).is_some_and(|slot| slot.shared)
    }

    pub fn is_contained(&self, address: Value) -> bool {
        self.slots.get(self.parts.get(&address).unwrap_or(&address)).is_some_and(|slot| !slot.escapes)
    }

    /// The one value that a scalar slot is ever given.
    pub fn only_value(&self, address: Value) -> Option<Value> {
        match self.scalar(address)?.stores[..] {
            [value] => value,
            _ => None,
        }
    }

    /// Whether a region, at any depth, has storage of its own that stays in memory.
    pub fn has_memory(&self, body: &Body, region: Region) -> bool {
        let mut found = false;
        body.walk(region, &mut |_, op| {
            found |= match op.kind {
                OpKind::Alloca { .. } => !self.is_contained(op.result()),
                OpKind::DynamicAlloca { .. } | OpKind::Allocate { .. } => true,
                _ => false,
            };
        });
        found
    }
}
