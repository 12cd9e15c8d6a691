//! Reductions across a block and across the grid, in an order that depends only on the grid's shape.
//!
//! A block folds its threads' results through warp shuffles and then shared memory. Across the grid, each
//! block writes its total to its part of the scratch memory. The block that finishes last folds those parts
//! in the same way, and its first thread folds the total into the original. A large array has no part there:
//! each block folds its total straight into the original, under a lock.

use abi::{SCRATCH_HEADER, WARP_SIZE};
use ir::{
    Access, AtomicOp, BinaryOp, Block, Body, Builder, Module, OpKind, Ordering, Partial, Predicate, Reducer,
};
use ir::{Reduction, SymbolId, Type, Value};

use super::emit::Emitter;
use super::machine::{Registers, fence, shuffle_down, synchronize};
use crate::reduction::{call_reducer, fold};
use crate::rewrite::Lowering;

/// Values move between threads as 32-bit words.
const WORD: u64 = 4;
/// An access that bypasses the cache that a block has to itself.
const VISIBLE: Access = Access {
    align: 4,
    volatile: true,
    streaming: false,
    ordering: Ordering::NotAtomic,
    tag: None,
    group: None,
};
const LARGEST_PART: u64 = 4 << 10;

fn padded(reducer: Reducer) -> u64 {
    reducer.size.next_multiple_of(WORD)
}

/// The size of a reduction's part of a block's scratch memory, if it has one.
fn part_size(body: &Body, reduction: &Reduction) -> Option<u64> {
    let count = u64::try_from(body.constant(reduction.count)?).ok()?;
    padded(reduction.reducer).checked_mul(count).filter(|size| (1..=LARGEST_PART).contains(size))
}

/// The scratch bytes of one block.
pub fn scratch_size(body: &Body, reductions: &[Reduction]) -> u64 {
    reductions.iter().filter_map(|reduction| part_size(body, reduction)).sum()
}

/// The code for one reducer's elements.
struct Folder<'m> {
    module: &'m Module,
    reducer: Reducer,
    registers: Registers,
    /// In shared memory: one element for each warp.
    by_warp: SymbolId,
}

impl Folder<'_> {
    /// A private element, padded to whole words, that holds the identity.
    fn identity(&self, b: &mut Builder) -> Value {
        let element = b.alloca(padded(self.reducer), self.reducer.align.max(4));
        let (byte, size) = (b.zero(Type::I8), b.i64(padded(self.reducer)));
        b.effect(OpKind::Fill { to: element, byte, size, align: 4, volatile: false });
        call_reducer(b, self.module, self.reducer.identity, &[element]);
        element
    }

    fn combine(&self, b: &mut Builder, into: Value, from: Value) {
        call_reducer(b, self.module, self.reducer.combiner, &[into, from]);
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
                let word = b.load_aligned(Type::I32, own);
                let word = shuffle_down(b, word, distance);
                b.store_aligned(word, theirs);
            }
            self.combine(b, element, other);
        }
    }

    /// Goes on in the block's first thread, with the block's total, until the returned block is started.
    fn across_block(&self, b: &mut Builder, element: Value) -> (Value, Block) {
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
        synchronize(b);

        // Every warp folds the warps' totals, which keeps the shuffles out of divergent code.
        let (total, has_warp) = (self.identity(b), b.compare(Predicate::ULt, lane, warps));
        let after = b.when(has_warp);
        let slot = slot_of(b, lane);
        self.fetch(b, total, slot);
        b.start(after);
        // The slots are free for the next element.
        synchronize(b);
        self.across_warp(b, total);
        let is_first = b.compare_to(Predicate::Eq, thread, 0);
        (total, b.when(is_first))
    }
}

impl Emitter<'_, '_> {
    /// Runs `each` for every element of a reduction, with its index.
    fn for_each_element(&mut self, reduction: &Reduction, each: impl FnOnce(&mut Builder, &Folder, Value)) {
        let Reduction { count, reducer, .. } = *reduction;
        let by_warp = self.program.shared("by_warp", padded(reducer) * u64::from(WARP_SIZE));
        let b = &mut self.rewriter.b;
        let (folder, zero) = (
            Folder { module: &self.program.module, reducer, registers: Registers::read(b), by_warp },
            b.i64(0),
        );
        match b.body.constant(count) {
            Some(1) => each(b, &folder, zero),
            _ => b.for_each(zero, count, |b, index| each(b, &folder, index)),
        }
    }

    /// Runs `finish` on the block's first thread, with the index and the block's total of each element.
    fn for_each_total(
        &mut self,
        partial: &Partial,
        finish: impl FnOnce(&mut Builder, &Folder, Value, Value),
    ) {
        self.for_each_element(&partial.reduction, |b, folder, index| {
            let (element, own) = (folder.identity(b), b.element(partial.address, index, folder.reducer.size));
            b.copy(element, own, folder.reducer.size, folder.reducer.align);
            let (total, after) = folder.across_block(b, element);
            finish(b, folder, index, total);
            b.start(after);
        });
    }

    /// Folds every thread's partial results into originals that the block has to itself.
    pub fn reduce_across_block(&mut self, partials: &[Partial]) {
        for partial in partials {
            self.for_each_total(partial, |b, folder, index, total| {
                let original = b.element(partial.reduction.original, index, folder.reducer.size);
                folder.combine(b, original, total);
            });
            synchronize(self.b());
        }
    }

    /// The partial results are each thread's if `per_thread` is set, and else each block's.
    pub fn reduce_across_grid(&mut self, partials: Vec<Partial>, per_thread: bool) {
        let (small, large): (Vec<_>, Vec<_>) = partials
            .into_iter()
            .partition(|each| part_size(&self.rewriter.b.body, &each.reduction).is_some());
        for partial in &large {
            if per_thread {
                self.for_each_total(partial, |b, folder, index, total| {
                    let own = b.element(partial.address, index, folder.reducer.size);
                    b.copy(own, total, folder.reducer.size, folder.reducer.align);
                });
            }
            self.exclusively(".reduction", |this| fold(&mut this.rewriter.b, &this.program.module, partial));
        }
        if small.is_empty() {
            return;
        }

        let b = self.b();
        let scratch = b.body.add_argument(b.body.regions[Body::ROOT][0], Type::PTR);
        let registers = Registers::read(b);
        let [thread, threads, block, blocks] =
            [registers.thread, registers.threads, registers.block, registers.blocks]
                .map(|number| b.resize(number, Type::I64, false));
        let sizes: Vec<_> =
            small.iter().filter_map(|partial| part_size(&b.body, &partial.reduction)).collect();
        let in_scratch = |b: &mut Builder, folder: &Folder, block, number: usize, index| {
            let own = b.element(scratch, block, sizes.iter().sum());
            let part = b.field(own, SCRATCH_HEADER + sizes[..number].iter().sum::<u64>());
            b.element(part, index, padded(folder.reducer))
        };
        for (number, partial) in small.iter().enumerate() {
            let publish = |b: &mut Builder, folder: &Folder, index, total| {
                let slot = in_scratch(b, folder, block, number, index);
                folder.publish(b, slot, total);
            };
            if per_thread {
                self.for_each_total(partial, publish);
                continue;
            }
            self.once(|this| {
                this.for_each_element(&partial.reduction, |b, folder, index| {
                    let (total, own) =
                        (folder.identity(b), b.element(partial.address, index, folder.reducer.size));
                    b.copy(total, own, folder.reducer.size, folder.reducer.align);
                    publish(b, folder, index, total);
                });
            });
        }

        // The fence before the count publishes this block's part, and the one after it orders the reads of all.
        let is_last = self.once_with_results(&[Type::I1], |this| {
            let b = this.b();
            let (one, access) = (b.i32(1), Access { ordering: Ordering::Relaxed, ..Access::aligned(4) });
            fence(b);
            let before = b.value(
                OpKind::AtomicModify { op: AtomicOp::Add, address: scratch, value: one, access },
                Type::I32,
            );
            fence(b);
            let finished = b.binary(BinaryOp::Add, before, one);
            vec![b.compare(Predicate::Eq, finished, registers.blocks)]
        });
        let done = self.b().when(is_last[0]);
        for (number, Partial { reduction, .. }) in small.iter().enumerate() {
            self.for_each_element(reduction, |b, folder, index| {
                let (element, other) = (folder.identity(b), folder.identity(b));
                let each = b.open_loop(thread, blocks, threads);
                let slot = in_scratch(b, folder, each.index, number, index);
                folder.fetch(b, other, slot);
                folder.combine(b, element, other);
                b.close_loop(each);
                let (total, after) = folder.across_block(b, element);
                let original = b.element(reduction.original, index, folder.reducer.size);
                folder.combine(b, original, total);
                b.start(after);
            });
        }
        let zero = self.b().i32(0);
        self.b().store_aligned(zero, scratch);
        self.b().start(done);
    }
}
