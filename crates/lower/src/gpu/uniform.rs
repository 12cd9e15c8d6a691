//! Uniform mode, in which a block acts as one thread, and the storage that goes with each mode.
//!
//! A variable that only uniform code writes, and whose address goes nowhere, is simply kept by every thread.
//! Any other is the block's: in shared memory while that lasts, then on the heap. Writing it, like any other
//! effect, is left to the first thread. A barrier before lets the others finish reading, and one after lets
//! them see the result.

use hashbrown::HashSet;
use ir::{Access, BinaryOp, Body, CastKind, OpId, OpKind, Predicate, Region, Type, Value};

use super::emit::Emitter;
use super::machine::{Registers, synchronize};
use super::plan::{Grid, LARGEST_LOCAL};
use super::program::base_of;
use crate::rewrite::Lowering;
use crate::slots::Slots;

/// Bytes of shared memory, of the 48 KB that a block may have.
pub const KERNEL_BUDGET: u64 = 24 << 10;
pub const FUNCTION_BUDGET: u64 = 1 << 10;
/// What `malloc` promises on the device.
const HEAP_ALIGN: u32 = 16;

/// The slots under `region` that a block needs one of, if they are made in uniform mode.
pub fn team_slots(source: &Body, region: Region, grid: Option<Grid>) -> HashSet<Value> {
    let mut finder = Finder { source, slots: Slots::analyze(source), grid, team: HashSet::new() };
    finder.visit(region, true);
    finder.team.retain(|&slot| !is_per_lane(source, slot));
    finder.team
}

fn is_per_lane(source: &Body, address: Value) -> bool {
    matches!(
        source.defining_op(base_of(source, address)),
        Some(OpKind::Alloca { per_lane: true, .. } | OpKind::Allocate { per_lane: true, .. })
    )
}

struct Finder<'s> {
    source: &'s Body,
    slots: Slots,
    grid: Option<Grid>,
    team: HashSet<Value>,
}

impl Finder<'_> {
    fn visit(&mut self, region: Region, is_uniform: bool) {
        let source = self.source;
        let from_lane = |value| matches!(source.defining_op(value), Some(OpKind::Load { address, .. }) if is_per_lane(source, *address));
        for (id, op) in source.ops_in(region) {
            let written = match &op.kind {
                OpKind::Alloca { .. } | OpKind::Allocate { .. } if !self.slots.is_contained(op.result()) => {
                    vec![op.result()]
                }
                OpKind::Store { address, value, .. } if !is_uniform || from_lane(*value) => vec![*address],
                OpKind::Copy { to, from, .. } if !is_uniform || is_per_lane(source, *from) => vec![*to],
                OpKind::Fill { to, .. } if !is_uniform => vec![*to],
                OpKind::Reduce { partials, .. } => {
                    partials.iter().map(|partial| partial.reduction.original).collect()
                }
                OpKind::Launch { launch, .. } => {
                    launch.reductions.iter().map(|reduction| reduction.original).collect()
                }
                _ => Vec::new(),
            };
            self.team.extend(written.into_iter().map(|address| base_of(source, address)));
            let is_solo = match &op.kind {
                OpKind::Launch { launch, .. } => {
                    launch.levels.thread
                        || self.grid.is_some_and(|grid| grid.launch == id && grid.team_is_thread)
                }
                OpKind::Loop { nest, .. } => nest.levels.lane,
                OpKind::Critical { .. } => true,
                _ => false,
            };
            if let Some(inner) = op.kind.region() {
                self.visit(inner, is_uniform && !is_solo);
            }
        }
    }
}

impl Emitter<'_, '_> {
    pub fn solo<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_uniform, false);
        let result = inside(self);
        self.is_uniform = outer;
        result
    }

    /// Runs `inside` on the block's first thread, with no barrier.
    pub fn by_first_thread(&mut self, inside: impl FnOnce(&mut Self)) {
        let b = self.b();
        let thread = Registers::read(b).thread;
        let is_first = b.compare_to(Predicate::Eq, thread, 0);
        let after = b.when(is_first);
        self.solo(inside);
        self.b().start(after);
    }

    /// Runs `inside` once: for the caller in solo mode, and for its block in uniform mode.
    pub fn once(&mut self, inside: impl FnOnce(&mut Self)) {
        if !self.is_uniform {
            return inside(self);
        }
        synchronize(self.b());
        self.by_first_thread(inside);
        synchronize(self.b());
    }

    /// Like [`Self::once`], and gives every thread the results.
    pub fn once_with_results(
        &mut self,
        types: &[Type],
        inside: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if !self.is_uniform {
            return inside(self);
        }
        let cell = |(index, ty): (usize, &Type)| {
            let cell = self.program.shared(&format!("result{index}_"), ty.size());
            self.rewriter.b.address_of(cell)
        };
        let cells: Vec<_> = types.iter().enumerate().map(cell).collect();
        let access = |ty: Type| Access::aligned(ty.size().min(16) as u32);
        self.once(|this| {
            for ((result, &cell), &ty) in inside(this).into_iter().zip(&cells).zip(types) {
                this.b().store(result, cell, access(ty));
            }
        });
        cells.into_iter().zip(types).map(|(cell, &ty)| self.b().load(ty, cell, access(ty))).collect()
    }

    pub fn is_thread_slot(&self, address: Value) -> bool {
        self.thread_slots.contains(&base_of(&self.rewriter.b.body, address))
    }

    pub fn is_team_slot(&self, op: OpId) -> bool {
        self.is_uniform && self.team_slots.contains(&self.rewriter.source.ops[op].result())
    }

    pub fn slot(&mut self, op: OpId, size: u64, align: u32) -> Value {
        let size = self.b().i64(size);
        self.storage(size, align, self.is_team_slot(op))
    }

    /// Storage that lasts until the current scope ends, for the block or for each thread.
    pub fn storage(&mut self, size: Value, align: u32, for_team: bool) -> Value {
        match self.b().body.constant(size).map(|size| size as u64) {
            Some(size) if for_team && size.next_multiple_of(align.into()) <= self.shared_budget => {
                self.shared_budget -= size.next_multiple_of(align.into());
                let symbol = self.program.add_shared("team", size, align);
                self.b().address_of(symbol)
            }
            Some(size @ ..=LARGEST_LOCAL) if !for_team => {
                let slot = self.b().alloca(size, align);
                self.thread_slots.insert(slot);
                slot
            }
            _ => {
                let size = self.b().binary_by(BinaryOp::Add, size, align.saturating_sub(HEAP_ALIGN).into());
                let address = self.allocate(size, for_team);
                let cell = self.b().spill(address);
                self.on_heap.push((cell, for_team));
                self.aligned(address, align)
            }
        }
    }

    fn aligned(&mut self, address: Value, align: u32) -> Value {
        if align <= HEAP_ALIGN {
            return address;
        }
        let b = self.b();
        let (number, zero) = (b.cast(CastKind::PointerToInt, address, Type::I64), b.i64(0));
        let negated = b.binary(BinaryOp::Sub, zero, number);
        let padding = b.binary_by(BinaryOp::And, negated, i64::from(align) - 1);
        b.element(address, padding, 1)
    }

    /// A variable-length array keeps its heap storage until it is made again or its function's scope ends.
    pub fn dynamic_slot(&mut self, op: OpId, size: Value, align: u32) {
        let cell = self.dynamic_cells[&op];
        let previous = self.b().load_aligned(Type::PTR, cell);
        self.free(previous, self.is_uniform);
        let size = self.b().binary_by(BinaryOp::Add, size, align.saturating_sub(HEAP_ALIGN).into());
        let address = self.allocate(size, self.is_uniform);
        self.b().store_aligned(address, cell);
        let address = self.aligned(address, align);
        self.rewriter.map_results(op, [address]);
    }

    /// A copy of some bytes, in storage that fits the mode.
    pub fn copy_of(&mut self, from: Value, size: Value, align: u32) -> Value {
        let to = self.storage(size, align, self.is_uniform);
        self.once(|this| this.b().effect(OpKind::Copy { to, from, size, align, volatile: false }));
        to
    }

    pub fn allocate(&mut self, size: Value, for_team: bool) -> Value {
        let allocate = |this: &mut Self| vec![this.allocate_or_trap(size)];
        if for_team {
            return self.once_with_results(&[Type::PTR], allocate)[0];
        }
        let address = allocate(self)[0];
        self.thread_slots.insert(address);
        address
    }

    pub fn release(&mut self, address: Value) {
        self.free(address, !self.is_thread_slot(address));
    }

    fn free(&mut self, address: Value, for_team: bool) {
        let free = |this: &mut Self| _ = this.call_heap("free", address, &[]);
        if for_team { self.once(free) } else { free(self) }
    }

    pub fn free_heap_slots(&mut self, depth: usize) {
        for index in depth..self.on_heap.len() {
            let (cell, for_team) = self.on_heap[index];
            let address = self.b().load_aligned(Type::PTR, cell);
            self.free(address, for_team);
        }
    }

    /// Gives each variable-length array that stands directly in a region an empty cell for its address.
    pub fn prepare_dynamic_slots(&mut self, region: Region) {
        for (id, op) in self.rewriter.source.ops_in(region) {
            if let OpKind::DynamicAlloca { .. } = op.kind {
                let null = self.b().zero(Type::PTR);
                let cell = self.b().spill(null);
                self.dynamic_cells.insert(id, cell);
                self.on_heap.push((cell, self.is_uniform));
            }
        }
    }
}
