//! Tasks, which all run where they are created, and the control variables that each one has.
//!
//! A task that cannot reach `omp_set_num_threads` goes on using its creator's number, which cannot change meanwhile.

use ir::{BinaryOp, Predicate, Region, Task, Type, Value};

use super::emit::{Context, Emitter};
use crate::rewrite::Lowering;

/// The flags of [`Context::task`].
pub const EXPLICIT: u32 = 1;
pub const FINAL: u32 = 2;

impl Emitter<'_, '_> {
    pub fn task(&mut self, task: &Task, body: Region) {
        self.scope(|this| {
            let copy = |copy: &ir::TaskCopy| {
                let size = this.b().i64(copy.size);
                this.copy_of(copy.address, size, copy.align)
            };
            let copies: Vec<_> = task.copies.iter().map(copy).collect();
            let (outer, b) = (this.context.task, this.b());
            let mut flags = b.binary_by(BinaryOp::Or, outer, EXPLICIT.into());
            if let Some(is_final) = task.is_final {
                let with_final = b.i32(EXPLICIT | FINAL);
                flags = b.select(is_final, with_final, flags);
            }
            this.run_task(flags, body, &copies);
        });
    }

    /// Runs the body of a kernel, a team or a thread.
    pub fn implicit_task(&mut self, body: Region, arguments: &[Value]) {
        let flags = self.b().i32(0);
        self.scope(|this| this.run_task(flags, body, arguments));
    }

    fn run_task(&mut self, flags: Value, body: Region, arguments: &[Value]) {
        let mut context = Context { task: flags, ..self.context };
        if self.program.summaries.sets_threads(self.rewriter.source, body) {
            let (inherited, size) = (self.wanted_threads(), self.b().i64(4));
            context.wanted_threads = self.storage(size, 4, self.is_uniform);
            self.once(|this| this.b().store_aligned(inherited, context.wanted_threads));
        }
        self.with_context(context, |this| this.run(body, arguments));
    }

    /// How many threads a `parallel` region without a clause asks for, or 0 for all.
    pub fn wanted_threads(&mut self) -> Value {
        let initial = self.control_variable("omp_get_max_threads").unwrap_or_else(|| self.b().i32(0));
        let (cell, b) = (self.context.wanted_threads, self.b());
        if b.body.constant(cell) == Some(0) {
            return initial;
        }
        let (result, has_cell) = (b.spill(initial), b.compare_to(Predicate::Ne, cell, 0));
        let after = b.when(has_cell);
        let wanted = b.load_aligned(Type::I32, cell);
        b.store_aligned(wanted, result);
        b.start(after);
        b.load_aligned(Type::I32, result)
    }
}
