//! Private copies: making them, filling them, and handing their values back.

use ast::VariableId;
use ast::directive::{Item, Private, Reduction, Sharing};
use ir::{Levels, OpKind, Partial, Value};

use super::item::Extent;
use crate::function::Emitter;
use crate::place::Address;

/// Larger copies go on the heap.
const LARGEST_ON_STACK: u128 = 256 << 10;

/// The copies that one construct has made.
#[derive(Default)]
pub struct Copies<'c> {
    /// Each with its original and its storage.
    pub last: Vec<(&'c Private, Extent, Address)>,
    pub partials: Vec<Partial>,
    pub allocated: Vec<Value>,
    /// From an OpenMP allocator.
    pub placed: Vec<Value>,
}

impl Emitter<'_, '_> {
    pub(super) fn private_storage(
        &mut self,
        size: Value,
        align: u32,
        per_lane: bool,
        copies: &mut Copies,
    ) -> Address {
        let pointer = match self.b.body.constant(size) {
            Some(size) if size <= LARGEST_ON_STACK || align > 64 => {
                let op =
                    self.b.at_entry(OpKind::Alloca { size: size as u64, align, per_lane }, &[ir::Type::PTR]);
                self.b.body.ops[op].result()
            }
            _ => {
                let pointer = self.b.value(OpKind::Allocate { size, per_lane }, ir::Type::PTR);
                copies.allocated.push(pointer);
                pointer
            }
        };
        Address::new(pointer, align)
    }

    pub(super) fn storage_for(
        &mut self,
        variable: VariableId,
        per_lane: bool,
        copies: &mut Copies,
    ) -> Address {
        let ty = self.unit[variable].ty;
        let align = self.generator.variable_align(variable).max(self.generator.preferred_align(ty));
        let size = self.size_of(ty);
        self.private_storage(size, align, per_lane, copies)
    }

    fn storage_for_item(
        &mut self,
        item: &Item,
        extent: Extent,
        per_lane: bool,
        copies: &mut Copies,
    ) -> Address {
        if let Some(allocation) = item.allocation {
            return self.placed_storage(item, extent.size, allocation, per_lane, copies);
        }
        if item.section.is_empty() {
            return self.storage_for(item.variable, per_lane, copies);
        }
        self.private_storage(extent.size, self.generator.align(extent.element), per_lane, copies)
    }

    pub(super) fn copy_item(&mut self, item: &Item, extent: Extent, to: Address, from: Address) {
        if item.section.is_empty() {
            return self.copy_variable(item.variable, to, from);
        }
        let align = to.align.min(from.align);
        self.b.effect(OpKind::Copy {
            to: to.pointer,
            from: from.pointer,
            size: extent.size,
            align,
            volatile: false,
        });
    }

    /// The originals of the copies that need theirs. Every clause sees the variables as they were.
    pub(super) fn originals(&mut self, privates: &[Private]) -> Vec<Option<Extent>> {
        let needs_original =
            |private: &Private| private.first || private.last || !private.item.section.is_empty();
        privates.iter().map(|private| needs_original(private).then(|| self.extent(&private.item))).collect()
    }

    pub(super) fn make_private<'c>(
        &mut self,
        private: &'c Private,
        original: Option<Extent>,
        per_lane: bool,
        copies: &mut Copies<'c>,
    ) {
        let item = &private.item;
        let Some(original) = original else {
            let storage = match item.allocation {
                Some(allocation) => {
                    let size = self.size_of(self.unit[item.variable].ty);
                    self.placed_storage(item, size, allocation, per_lane, copies)
                }
                None => self.storage_for(item.variable, per_lane, copies),
            };
            return self.bind(item.variable, storage);
        };
        let storage = self.storage_for_item(item, original, per_lane, copies);
        if private.first {
            self.copy_item(item, original, storage, original.start);
        }
        if private.last {
            copies.last.push((private, original, storage));
        }
        self.bind_copy(item, original, storage);
    }

    /// Makes a copy that starts as the identity and is folded into `into` at the construct's end.
    pub(super) fn make_partial(
        &mut self,
        reduction: &Reduction,
        original: Extent,
        into: Value,
        per_lane: bool,
        copies: &mut Copies,
    ) {
        let storage = self.storage_for_item(&reduction.item, original, per_lane, copies);
        let folded = ir::Reduction { original: into, ..self.reduction(reduction.op, original) };
        self.fill_with_identity(reduction.op, original, storage, folded.count);
        copies.partials.push(Partial { address: storage.pointer, reduction: folded });
        self.bind_partial(reduction, original, storage);
    }

    pub(super) fn bind_partial(&mut self, reduction: &Reduction, original: Extent, storage: Address) {
        self.directives.partials.insert(storage.pointer, reduction.op);
        self.bind_copy(&reduction.item, original, storage);
        let bound = self.variable(reduction.item.variable).pointer;
        self.directives.originals.insert(bound, original);
    }

    /// Makes the copies of a construct that shares its work over `levels`.
    pub(super) fn privatize<'c>(&mut self, sharing: &'c Sharing, levels: Levels) -> Copies<'c> {
        let mut copies = Copies::default();
        let originals = self.originals(&sharing.privates);
        let reduced: Vec<_> =
            sharing.reductions.iter().map(|reduction| self.extent(&reduction.item)).collect();
        for (private, original) in sharing.privates.iter().zip(originals) {
            self.make_private(private, original, levels.lane, &mut copies);
        }
        for (reduction, original) in sharing.reductions.iter().zip(reduced) {
            let accumulator = self.directives.gang_accumulators.get(&reduction.item.base).copied();
            self.make_partial(
                reduction,
                original,
                accumulator.unwrap_or(original.start.pointer),
                levels.lane,
                &mut copies,
            );
        }
        // No thread may hand its value back while another has yet to read the original.
        if levels.thread && sharing.privates.iter().any(|private| private.first && private.last) {
            self.b.effect(OpKind::Barrier {});
        }
        copies
    }

    /// `ran_last` is whether the caller ran the last iteration.
    pub(super) fn end_private_copies(&mut self, copies: Copies, ran_last: Option<Value>, levels: Levels) {
        if let (Some(ran_last), false) = (ran_last, copies.last.is_empty()) {
            let after = self.b.when(ran_last);
            for (private, original, storage) in copies.last {
                self.copy_item(&private.item, original, original.start, storage);
            }
            self.b.start(after);
        }
        if !copies.partials.is_empty() {
            self.b.effect(OpKind::Reduce {
                partials: copies.partials,
                levels: Levels { team: false, ..levels },
            });
        }
        for address in copies.placed {
            self.call_library(abi::Entry::ReleaseWith.symbol(), &[address], None);
        }
        for address in copies.allocated {
            self.b.effect(OpKind::Release { address });
        }
    }
}
