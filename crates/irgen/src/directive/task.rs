//! Tasks. A `firstprivate` value is taken when the task is created.

use ast::directive::{DependenceKind, Private, Task};
use ir::{Levels, OpKind, TaskCopy};

use super::item::Extent;
use super::sharing::Copies;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};
use crate::types::Class;

/// How a `firstprivate` value gets into the task.
enum Taken {
    Value(Rvalue),
    /// As the task's copy with this number.
    Copy(Extent, usize),
    /// On the heap, because its size varies.
    Heap(Extent, Address),
}

impl Emitter<'_, '_> {
    pub(super) fn task(&mut self, source: &Task) {
        let dependences = source.dependences.iter().map(|(kind, item)| {
            let kind = match kind {
                DependenceKind::In => ir::DependenceKind::In,
                DependenceKind::Out => ir::DependenceKind::Out,
                DependenceKind::MutexInOutSet => ir::DependenceKind::MutexInOutSet,
                DependenceKind::InOutSet => ir::DependenceKind::InOutSet,
                DependenceKind::AllMemory => ir::DependenceKind::AllMemory,
                DependenceKind::Object => ir::DependenceKind::Object,
                DependenceKind::List => ir::DependenceKind::List,
                DependenceKind::Event => ir::DependenceKind::Event,
            };
            ir::Dependence { kind, address: self.extent(item).start.pointer }
        });
        let mut task = ir::Task {
            dependences: dependences.collect(),
            copies: Vec::new(),
            condition: source.condition.map(|condition| self.condition(condition)),
            is_final: source.is_final.map(|condition| self.condition(condition)),
            priority: source.priority.map(|priority| self.integer(priority, ir::Type::I32)),
        };
        self.with_bindings(|this| {
            this.freeze_lengths();
            let mut copies = Copies::default();
            let taken: Vec<_> = source
                .privates
                .iter()
                .map(|each| each.first.then(|| this.take(each, &mut task, &mut copies)))
                .collect();
            let body = this.region(&vec![ir::Type::PTR; task.copies.len()], |this, addresses| {
                for (private, taken) in source.privates.iter().zip(taken) {
                    let item = &private.item;
                    match taken {
                        None => this.make_private(private, None, false, &mut copies),
                        Some(Taken::Value(value)) => {
                            let slot = this.slot_for(item.variable);
                            this.store_plain(value, Place::Memory(slot), this.unit[item.variable].ty);
                            this.bind(item.variable, slot);
                        }
                        Some(Taken::Copy(extent, index)) => {
                            this.bind_copy(
                                item,
                                extent,
                                Address::new(addresses[index], task.copies[index].align),
                            );
                        }
                        Some(Taken::Heap(extent, storage)) => this.bind_copy(item, extent, storage),
                    }
                }
                for private in source.privates.iter().filter(|it| it.first && it.item.allocation.is_some()) {
                    let taken = this.extent(&private.item);
                    this.make_private(private, Some(taken), false, &mut copies);
                }
                this.statement(source.body);
                this.end_private_copies(copies, None, Levels::default());
            });
            this.b.effect(OpKind::Task { task: Box::new(task), body });
        });
    }

    fn take(&mut self, private: &Private, task: &mut ir::Task, copies: &mut Copies) -> Taken {
        let (item, extent) = (&private.item, self.extent(&private.item));
        let (ty, align) = (self.unit[item.variable].ty, self.generator.variable_align(item.variable));
        match self.b.body.constant(extent.size) {
            _ if item.section.is_empty() && self.generator.class(ty) != Class::Aggregate => {
                Taken::Value(self.load(Place::Memory(extent.start), ty))
            }
            Some(size) => {
                let align = align.min(extent.start.align);
                task.copies.push(TaskCopy { address: extent.start.pointer, size: size as u64, align });
                Taken::Copy(extent, task.copies.len() - 1)
            }
            None => {
                let storage = self.private_storage(extent.size, align, false, copies);
                self.copy_item(item, extent, storage, extent.start);
                Taken::Heap(extent, storage)
            }
        }
    }
}
