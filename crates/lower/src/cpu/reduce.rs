//! Reductions over threads. All of a construct's partial results go to the runtime in one block.

use abi::Entry;
use ir::{BinaryOp, Builder, Levels, Partial, Predicate, Reduction, Type, Value};

use super::Cpu;
use super::outline::Arguments;
use crate::reduction::{constant_size, fill_with_identity, fold};
use crate::rewrite::{Lowering, add_procedure};

/// A larger accumulator goes on the heap.
const LARGEST_ON_STACK: u64 = 256 << 10;
/// A larger partial result stays where it is, and the block holds its address and count.
const LARGEST_IN_BLOCK: u64 = 64;

/// A partial result's place in the block.
#[derive(Clone, Copy)]
struct Item {
    offset: u64,
    /// The number of elements, if the block holds the elements themselves.
    count: Option<u64>,
}

impl Item {
    /// The address and count of the elements.
    fn elements(self, b: &mut Builder, block: Value) -> (Value, Value) {
        let field = b.field(block, self.offset);
        match self.count {
            Some(count) => (field, b.i64(count)),
            None => {
                let count = b.field(field, 8);
                (b.load_aligned(Type::PTR, field), b.load_aligned(Type::I64, count))
            }
        }
    }
}

impl Cpu<'_, '_> {
    fn stack_size(&mut self, reduction: &Reduction) -> Option<u64> {
        constant_size(self.b(), reduction).filter(|&size| size <= LARGEST_ON_STACK)
    }

    pub(super) fn accumulators(&mut self, reductions: &[Reduction]) -> Vec<Partial> {
        let accumulator = |&reduction: &Reduction| {
            let address = match self.stack_size(&reduction) {
                Some(size) => self.b().alloca(size, reduction.reducer.align),
                None => {
                    let size =
                        self.b().binary_by(BinaryOp::Mul, reduction.count, reduction.reducer.size as i64);
                    self.call(Entry::Allocate, &[size])[0]
                }
            };
            let partial = Partial { address, reduction };
            fill_with_identity(&mut self.frame.rewriter.b, self.module, &partial);
            partial
        };
        reductions.iter().map(accumulator).collect()
    }

    pub(super) fn release_accumulators(&mut self, partials: &[Partial]) {
        for partial in partials {
            if self.stack_size(&partial.reduction).is_none() {
                self.call(Entry::Release, &[partial.address]);
            }
        }
    }

    pub(super) fn reduce(&mut self, partials: &[Partial], levels: Levels) {
        if levels.thread {
            return self.reduce_over_threads(partials, 0);
        }
        for partial in partials {
            fold(&mut self.frame.rewriter.b, self.module, partial);
        }
    }

    pub(super) fn reduce_over_threads(&mut self, partials: &[Partial], mut flags: u32) {
        if partials.is_empty() {
            return;
        }
        let (b, mut layout) = (&mut self.frame.rewriter.b, Arguments::default());
        let item = |Partial { reduction, .. }: &Partial| match constant_size(b, reduction) {
            Some(size @ ..=LARGEST_IN_BLOCK) if reduction.reducer.align <= 16 => Item {
                offset: layout.reserve(size, reduction.reducer.align.into()),
                count: Some(size / reduction.reducer.size),
            },
            _ => Item { offset: layout.reserve(16, 8), count: None },
        };
        let items: Vec<_> = partials.iter().map(item).collect();
        let block = b.alloca(layout.size, 16);
        for (&Partial { address, reduction }, item) in partials.iter().zip(&items) {
            let field = b.field(block, item.offset);
            if let Some(count) = item.count {
                b.copy(field, address, count * reduction.reducer.size, reduction.reducer.align);
            } else {
                let count = b.field(field, 8);
                b.store_aligned(address, field);
                b.store_aligned(reduction.count, count);
                flags = abi::reduce::BORROWS;
            }
        }

        let mut combiner = Builder::new(&[Type::PTR; 2], b.span);
        let blocks = [combiner.argument(0), combiner.argument(1)];
        for (partial, item) in partials.iter().zip(&items) {
            let [(original, count), (address, _)] = blocks.map(|block| item.elements(&mut combiner, block));
            fold(
                &mut combiner,
                self.module,
                &Partial { address, reduction: Reduction { original, count, ..partial.reduction } },
            );
        }
        let combiner = add_procedure(self.module, "reduction.block", combiner, Default::default());

        let arguments = [block, b.i64(layout.size), b.address_of(combiner), b.i32(flags)];
        let has_total = self.call_in_context(Entry::Reduce, &arguments)[0];
        let b = &mut self.frame.rewriter.b;
        let has_total = b.compare_to(Predicate::Ne, has_total, 0);
        let after = b.when(has_total);
        for (partial, item) in partials.iter().zip(items) {
            let (address, _) = item.elements(b, block);
            fold(b, self.module, &Partial { address, ..*partial });
        }
        b.start(after);
    }
}
