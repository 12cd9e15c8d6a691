//! A reduction across the grid, in one launch and in an order that depends only on the grid's shape.
//!
//! Each block folds its threads' results, through warp shuffles and then shared memory, and writes the
//! outcome to its part of the scratch memory. The block that finishes last folds those parts in the same
//! way, and its first thread folds the total into the original.

use abi::{SCRATCH_HEADER, WARP_SIZE};
use ir::{
    Access, AtomicOp, BinaryOp, Body, Builder, Module, OpKind, Ordering, Partial, Predicate, Reducer,
    Reduction,
};
use ir::{Type, Value};

use super::library::{Registers, add_shared};
use crate::reduction::call_reducer;

/// Values move between threads as 32-bit words.
const WORD: u64 = 4;
/// An access that bypasses the cache that a block has to itself.
const VISIBLE: Access =
    Access { align: 4, volatile: true, ordering: Ordering::NotAtomic, tag: None, group: None };

fn padded(reducer: Reducer) -> u64 {
    reducer.size.next_multiple_of(WORD)
}

fn part_size(body: &Body, reduction: &Reduction) -> u64 {
    padded(reduction.reducer).saturating_mul(body.constant(reduction.count).unwrap_or(0) as u64)
}

/// The scratch bytes of one block.
pub fn scratch_size(body: &Body, reductions: &[Reduction]) -> u64 {
    let size = reductions.iter().map(|reduction| part_size(body, reduction)).fold(0, u64::saturating_add);
    if reductions.is_empty() { 0 } else { size.max(WORD) }
}

fn target(b: &mut Builder, name: &str, arguments: &[Value], results: &[Type]) -> Option<Value> {
    b.op(OpKind::Target { name: format!("nvvm.{name}"), arguments: arguments.into() }, results)
        .results()
        .next()
}

fn synchronize_block(b: &mut Builder) {
    let barrier = b.i32(0);
    target(b, "barrier.cta.sync.aligned.all", &[barrier], &[]);
}

/// The code for one reducer's elements.
struct Folder<'m> {
    module: &'m Module,
    reducer: Reducer,
    registers: Registers,
    /// In shared memory: one element for each warp.
    by_warp: ir::SymbolId,
}

impl Folder<'_> {
    /// A private element that holds the identity.
    fn identity(&self, b: &mut Builder) -> Value {
        let (element, byte, size) = (
            b.alloca(padded(self.reducer), self.reducer.align.max(4)),
            b.zero(Type::I8),
            b.i64(padded(self.reducer)),
        );
        b.effect(OpKind::Fill { to: element, byte, size, align: 4, volatile: false });
        call_reducer(b, self.module, self.reducer.identity, &[element]);
        element
    }

    /// The addresses of the words at each offset of two elements.
    fn words(&self, b: &mut Builder, elements: [Value; 2]) -> Vec<[Value; 2]> {
        let offsets = (0..padded(self.reducer)).step_by(WORD as usize);
        offsets.map(|offset| elements.map(|element| b.field(element, offset))).collect()
    }

    fn publish(&self, b: &mut Builder, shared: Value, private: Value) {
        for [shared, private] in self.words(b, [shared, private]) {
            let word = b.load_aligned(Type::I32, private);
            b.store(word, shared, VISIBLE);
        }
    }

    fn fetch(&self, b: &mut Builder, private: Value, shared: Value) {
        for [private, shared] in self.words(b, [private, shared]) {
            let word = b.load(Type::I32, shared, VISIBLE);
            b.store_aligned(word, private);
        }
    }

    /// Leaves the warp's total in its first lane's `element`.
    fn across_warp(&self, b: &mut Builder, element: Value) {
        let other = self.identity(b);
        for distance in (0..WARP_SIZE.ilog2()).rev().map(|step| 1 << step) {
            for [theirs, own] in self.words(b, [other, element]) {
                let arguments =
                    [b.i32(u32::MAX), b.load_aligned(Type::I32, own), b.i32(distance), b.i32(WARP_SIZE - 1)];
                let word = target(b, "shfl.sync.down.i32", &arguments, &[Type::I32])
                    .expect("a shuffle has a result");
                b.store_aligned(word, theirs);
            }
            call_reducer(b, self.module, self.reducer.combiner, &[element, other]);
        }
    }

    /// Goes on in the block's first thread, with the block's total, until the returned block is started.
    fn across_block(&self, b: &mut Builder, element: Value) -> (Value, ir::Block) {
        let Registers { thread, threads, .. } = self.registers;
        let slot_of = |b: &mut Builder, warp| {
            let (by_warp, warp) = (b.address_of(self.by_warp), b.resize(warp, Type::I64, false));
            b.element(by_warp, warp, padded(self.reducer))
        };
        let [warp, warps] =
            [thread, threads].map(|number| b.binary_by(BinaryOp::UDiv, number, WARP_SIZE.into()));
        let lane = b.binary_by(BinaryOp::URem, thread, WARP_SIZE.into());
        self.across_warp(b, element);
        let is_first_lane = b.compare_to(Predicate::Eq, lane, 0);
        let after = b.when(is_first_lane);
        let slot = slot_of(b, warp);
        self.publish(b, slot, element);
        b.start(after);
        synchronize_block(b);

        // Every warp folds the warps' totals, which keeps the shuffles out of divergent code.
        let (total, has_warp) = (self.identity(b), b.compare(Predicate::ULt, lane, warps));
        let after = b.when(has_warp);
        let slot = slot_of(b, lane);
        self.fetch(b, total, slot);
        b.start(after);
        // The slots are free for the next element.
        synchronize_block(b);
        self.across_warp(b, total);
        let is_first = b.compare_to(Predicate::Eq, thread, 0);
        (total, b.when(is_first))
    }
}

/// Runs `each` with the index of every element.
fn for_each_index(b: &mut Builder, count: Value, each: impl FnOnce(&mut Builder, Value)) {
    let zero = b.i64(0);
    if b.body.constant(count) == Some(1) { each(b, zero) } else { b.for_each(zero, count, each) }
}

/// Every thread of the grid must come here.
pub fn across_grid(b: &mut Builder, module: &mut Module, partials: &[Partial], scratch: Value) {
    let reductions: Vec<_> = partials.iter().map(|partial| partial.reduction).collect();
    let widest = reductions.iter().map(|reduction| padded(reduction.reducer)).fold(WORD, u64::max);
    let (by_warp, is_last) = (
        add_shared(module, "by_warp", widest * u64::from(WARP_SIZE), 4),
        add_shared(module, "is_last", 4, 4),
    );
    let (registers, per_block) = (Registers::read(b), scratch_size(&b.body, &reductions));
    let [thread, threads, block, blocks] =
        [registers.thread, registers.threads, registers.block, registers.blocks]
            .map(|number| b.resize(number, Type::I64, false));
    let offsets: Vec<_> = reductions
        .iter()
        .scan(SCRATCH_HEADER, |next, each| Some(std::mem::replace(next, *next + part_size(&b.body, each))))
        .collect();
    let folder = |reducer| Folder { module, reducer, registers, by_warp };
    let in_scratch = |b: &mut Builder, block, offset, index, reducer| {
        let own = b.element(scratch, block, per_block);
        let part = b.field(own, offset);
        b.element(part, index, padded(reducer))
    };

    for (&Partial { address, reduction: Reduction { count, reducer, .. } }, &offset) in
        partials.iter().zip(&offsets)
    {
        for_each_index(b, count, |b, index| {
            let folder = folder(reducer);
            let (element, own) = (folder.identity(b), b.element(address, index, reducer.size));
            b.copy(element, own, reducer.size, reducer.align);
            let (total, after) = folder.across_block(b, element);
            let slot = in_scratch(b, block, offset, index, reducer);
            folder.publish(b, slot, total);
            b.start(after);
        });
    }

    // The fence before the count publishes this block's part, and the one after it orders the reads of all.
    let (is_last, is_first) = (b.address_of(is_last), b.compare_to(Predicate::Eq, thread, 0));
    let after = b.when(is_first);
    target(b, "membar.gl", &[], &[]);
    let (one, access) = (b.i32(1), Access { ordering: Ordering::Relaxed, ..Access::aligned(4) });
    let before =
        b.value(OpKind::AtomicModify { op: AtomicOp::Add, address: scratch, value: one, access }, Type::I32);
    target(b, "membar.gl", &[], &[]);
    let finished = b.binary(BinaryOp::Add, before, one);
    let flag = b.compare(Predicate::Eq, finished, registers.blocks);
    let flag = b.resize(flag, Type::I32, false);
    b.store_aligned(flag, is_last);
    b.start(after);
    synchronize_block(b);
    let flag = b.load_aligned(Type::I32, is_last);
    let flag = b.compare_to(Predicate::Ne, flag, 0);
    let done = b.when(flag);

    for (&Reduction { original, count, reducer }, &offset) in reductions.iter().zip(&offsets) {
        for_each_index(b, count, |b, index| {
            let folder = folder(reducer);
            let (element, other) = (folder.identity(b), folder.identity(b));
            let each = b.open_loop(thread, blocks, threads);
            let slot = in_scratch(b, each.index, offset, index, reducer);
            folder.fetch(b, other, slot);
            call_reducer(b, module, reducer.combiner, &[element, other]);
            b.close_loop(each);
            let (total, after) = folder.across_block(b, element);
            let original = b.element(original, index, reducer.size);
            call_reducer(b, module, reducer.combiner, &[original, total]);
            b.start(after);
        });
    }
    let zero = b.i32(0);
    b.store_aligned(zero, scratch);
    b.start(done);
}
