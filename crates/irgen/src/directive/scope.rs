//! Copies around any statement, task reductions, and storage from OpenMP's allocators.

use abi::Entry;
use ast::directive::{Allocation, Item, Reduction, Scope};
use ast::{ExprId, Storage, VariableId};
use ir::{Levels, Value};

use super::sharing::Copies;
use crate::function::{Binding, Emitter};
use crate::place::Address;

impl Emitter<'_, '_> {
    pub(super) fn scope_construct(&mut self, scope: &Scope) {
        let levels = Levels { thread: scope.over_threads, ..Levels::default() };
        self.with_bindings(|this| {
            let (copies, span) = (this.privatize(&scope.sharing, levels), this.b.span);
            scope.offered.iter().for_each(|reduction| this.offer(reduction));
            for Reduction { item, .. } in &scope.joined {
                let named = this.extent(item);
                let own = this.call_library(
                    Entry::ReductionJoin.symbol(),
                    &[named.start.pointer],
                    Some(ir::Type::PTR),
                );
                let own = Address::new(own.expect("it has a result"), this.generator.align(named.element));
                this.bind_copy(item, named, own);
            }
            scope.grouped.iter().for_each(|&variable| this.bind_group_copy(variable));
            this.statement(scope.body);
            scope.labels.iter().for_each(|label| _ = this.labels.remove(label));
            this.b.span = span;
            this.end_private_copies(copies, None, levels);
        });
    }

    fn bind_group_copy(&mut self, variable: VariableId) {
        let (symbol, align) = (self.generator.variable(variable), self.generator.variable_align(variable));
        let arguments =
            [self.b.address_of(symbol), self.size_of(self.unit[variable].ty), self.b.i64(align.into())];
        let copy = self.call_library(Entry::GroupCopy.symbol(), &arguments, Some(ir::Type::PTR));
        self.bind(variable, Address::new(copy.expect("it has a result"), align));
    }

    fn offer(&mut self, Reduction { item, op }: &Reduction) {
        let extent = self.extent(item);
        let ir::Reduction { original, count, reducer } = self.reduction(*op, extent);
        // A task in another function may name the original itself, and not this thread's copy of it.
        let bound = self.variable(item.variable).pointer;
        let is_static = matches!(self.unit[item.variable].storage, Storage::Static(_));
        let alias = if let Some(&outer) = self.directives.originals.get(&bound) {
            let distance = self.b.binary(ir::BinaryOp::Sub, extent.offset, outer.offset);
            self.b.displace(outer.start.pointer, distance)
        } else if is_static && extent.pointer.is_none() && !self.directives.offloaded {
            let variable = self.generator.variable(item.variable);
            let variable = self.b.address_of(variable);
            self.b.displace(variable, extent.offset)
        } else {
            original
        };
        let initializer = self.copy_initializer(*op, self.unit.types.canonical(extent.element).unqualified());
        let [size, align] = [reducer.size, reducer.align.into()].map(|number| self.b.i64(number));
        let [initializer, combiner] =
            [initializer, reducer.combiner].map(|function| self.b.address_of(function));
        self.call_library(
            Entry::ReductionOffer.symbol(),
            &[original, alias, count, size, align, initializer, combiner],
            None,
        );
    }

    pub(super) fn placed_storage(
        &mut self,
        item: &Item,
        size: Value,
        allocation: Allocation,
        per_lane: bool,
        copies: &mut Copies,
    ) -> Address {
        let element = self.unit.types.innermost_element(self.unit[item.variable].ty);
        let align = allocation
            .align
            .max(self.generator.variable_align(item.variable))
            .max(self.generator.align(element))
            .max(16);
        let allocator =
            allocation.allocator.map_or(self.b.i64(0), |allocator| self.integer(allocator, ir::Type::I64));
        // The predefined allocators all give ordinary memory, which is also a device's default.
        let is_ordinary =
            self.b.body.constant(allocator).is_some_and(|handle| handle != 0 || self.directives.offloaded);
        if is_ordinary && (align <= 64 || self.b.body.constant(size).is_some()) {
            return self.private_storage(size, align, per_lane, copies);
        }
        let arguments = [size, self.b.i64(align.into()), allocator];
        let storage = self
            .call_library(Entry::AllocateWith.symbol(), &arguments, Some(ir::Type::PTR))
            .expect("it has a result");
        copies.placed.push(storage);
        Address::new(storage, align)
    }

    pub(super) fn relocate(&mut self, variable: VariableId, address: ExprId, has_value: bool) {
        let new = Address::new(self.scalar(address), self.generator.variable_align(variable));
        if has_value {
            let old = self.variable(variable);
            self.copy_variable(variable, new, old);
        }
        self.bindings.insert(variable, Binding::Memory(new));
    }
}
