//! Tasks. [`abi::Context`] gives the protocol by which one runs as a plain call.

use std::mem::offset_of;

use abi::{Entry, dependence};
use ir::{Access, BinaryOp, DependenceKind, OpId, Ordering, Predicate, Region, SymbolId, Task, Type, Value};

use super::Cpu;
use super::outline::Arguments;
use crate::rewrite::Lowering;

const TASK_DEPTH: usize = offset_of!(abi::Context, task_depth);

/// An outlined task and the layout of its arguments.
struct Outlined<'t> {
    task: &'t Task,
    function: SymbolId,
    arguments: Arguments,
    /// Of the task's copies.
    offsets: Vec<u64>,
    align: u32,
}

impl Cpu<'_, '_> {
    pub(super) fn task(&mut self, op: OpId, task: &Task, body: Region) {
        let mut arguments = self.arguments(op, body, &[]);
        let offsets: Vec<_> =
            task.copies.iter().map(|copy| arguments.reserve(copy.size, copy.align.into())).collect();
        let function = self.outline("task", &arguments, |this, block, _| {
            let copies: Vec<_> = offsets.iter().map(|&offset| this.b().field(block, offset)).collect();
            this.inline(body, &copies);
        });
        let align = task.copies.iter().map(|copy| copy.align).fold(8, u32::max);
        let outlined = Outlined { task, function, arguments, offsets, align };
        if !task.dependences.is_empty() || task.is_final.is_some() || task.priority.is_some() {
            return self.submit(&outlined);
        }

        let context = self.context();
        let depth = self.load_field(Type::I32, context, TASK_DEPTH);
        let b = self.b();
        let limit = b.field(context, offset_of!(abi::Context, inline_limit) as u64);
        let limit = b.load(Type::I32, limit, Access { ordering: Ordering::Relaxed, ..Access::aligned(4) });
        let (has_enough_work, call, submit, after) =
            (b.compare(Predicate::ULt, depth, limit), b.block(), b.block(), b.block());
        b.branch(has_enough_work, call, submit);
        b.start(call);
        self.run_as_call(&outlined, context, depth);
        self.b().jump(after, &[]);
        self.b().start(submit);
        self.submit(&outlined);
        self.b().start(after);
    }

    fn pack_task(&mut self, outlined: &Outlined) -> Value {
        let block = self.pack(&outlined.arguments, outlined.align);
        for (copy, &offset) in outlined.task.copies.iter().zip(&outlined.offsets) {
            let to = self.b().field(block, offset);
            self.b().copy(to, copy.address, copy.size, copy.align);
        }
        block
    }

    fn run_as_call(&mut self, outlined: &Outlined, context: Value, depth: Value) {
        let (block, deeper) = (self.pack_task(outlined), self.b().binary_by(BinaryOp::Add, depth, 1));
        self.store_field(deeper, context, TASK_DEPTH);
        let signature = self.module.signature(ir::Signature::direct(&[Type::PTR; 2], &[]));
        self.b().call(outlined.function, signature, &[context, block], &[]);
        self.if_task_has_record(context, deeper, Entry::TaskRetire, &[]);
        self.store_field(depth, context, TASK_DEPTH);
    }

    fn if_task_has_record(&mut self, context: Value, depth: Value, entry: Entry, rest: &[Value]) {
        let record_depth = self.load_field(Type::I32, context, offset_of!(abi::Context, record_depth));
        let has_record = self.b().compare(Predicate::Eq, record_depth, depth);
        let after = self.b().when(has_record);
        self.call(entry, &[&[context], rest].concat());
        self.b().start(after);
    }

    fn submit(&mut self, outlined: &Outlined) {
        let (task, site) = (outlined.task, self.site());
        let fields = |each: &ir::Dependence| {
            let kind = self.b().i32(match each.kind {
                DependenceKind::In => dependence::IN,
                DependenceKind::Out => dependence::OUT,
                DependenceKind::MutexInOutSet => dependence::MUTEXINOUTSET,
                DependenceKind::InOutSet => dependence::INOUTSET,
                DependenceKind::AllMemory => dependence::ALL_MEMORY,
                DependenceKind::Object => dependence::OBJECT,
                DependenceKind::List => dependence::LIST,
                DependenceKind::Event => dependence::EVENT,
            });
            vec![
                (offset_of!(abi::Dependence, address), each.address),
                (offset_of!(abi::Dependence, kind), kind),
            ]
        };
        let dependences: Vec<_> = task.dependences.iter().map(fields).collect();
        let (block, dependences, b) =
            (self.pack_task(outlined), self.array_of::<abi::Dependence>(&dependences), self.b());
        let (none, undeferred, is_final) = (b.i32(0), b.i32(abi::task::UNDEFERRED), b.i32(abi::task::FINAL));
        let undeferred = task.condition.map_or(none, |condition| b.select(condition, none, undeferred));
        let is_final = task.is_final.map_or(none, |condition| b.select(condition, is_final, none));
        let (size, align) = (b.i64(outlined.arguments.size), b.i64(outlined.align.into()));
        let (flags, count) =
            (b.binary(BinaryOp::Or, undeferred, is_final), b.i32(task.dependences.len() as u32));
        let flags = task.priority.map_or(flags, |priority| {
            let most = b.i32(abi::task::MAX_PRIORITY);
            let priority = b.apply(ir::Intrinsic::UnsignedMin, &[priority, most]);
            let shifted = b.binary_by(BinaryOp::Shl, priority, abi::task::PRIORITY_SHIFT.into());
            b.binary(BinaryOp::Or, flags, shifted)
        });
        let arguments =
            [b.address_of(outlined.function), block, size, align, flags, dependences, count, site];
        self.call_in_context(Entry::Task, &arguments);
    }

    pub(super) fn taskwait(&mut self) {
        let context = self.context();
        let depth = self.load_field(Type::I32, context, TASK_DEPTH);
        let site = self.site();
        self.if_task_has_record(context, depth, Entry::Taskwait, &[site]);
    }
}
