//! Building one kernel or device function, op by op.

use hashbrown::{HashMap, HashSet};
use ir::{
    Access, AtomicOp, Body, Builder, OpId, OpKind, Ordering, Passing, Predicate, Region, Remap, SymbolId,
    Type, Value,
};
use source::Span;

use super::plan::{Grid, plan};
use super::program::{Program, Version};
use super::{Kernel, legality, machine, parameter_type, uniform};
use crate::loops::Member;
use crate::rewrite::{Lowering, Rewriter};

/// Where a thread stands, as the languages see it. A device function gets this as more parameters.
#[derive(Clone, Copy)]
pub struct Context {
    pub team: Member,
    pub thread: Member,
    /// The number of parallel regions around, as an `i64`.
    pub level: Value,
    /// The running task's flags, which `tasks` defines.
    pub task: Value,
    /// The address of the number that `omp_set_num_threads` sets. It is null where nothing can have set one.
    pub wanted_threads: Value,
}

pub const CONTEXT_WORDS: [Type; 7] =
    [Type::I32, Type::I32, Type::I32, Type::I32, Type::I32, Type::I32, Type::PTR];

impl Context {
    fn alone(b: &mut Builder) -> Context {
        let (team, thread) = (Member::alone(b), Member::alone(b));
        Context { team, thread, level: b.i64(0), task: b.i32(0), wanted_threads: b.zero(Type::PTR) }
    }

    fn from_words(b: &mut Builder, words: &[Value]) -> Context {
        let (team, thread) =
            (Member::from_i32(b, words[0], words[1]), Member::from_i32(b, words[2], words[3]));
        let level = b.resize(words[4], Type::I64, false);
        Context { team, thread, level, task: words[5], wanted_threads: words[6] }
    }

    pub fn words(self, b: &mut Builder) -> impl Iterator<Item = Value> + use<> {
        let numbers = [self.team.index, self.team.count, self.thread.index, self.thread.count, self.level];
        numbers
            .map(|word| b.resize(word, Type::I32, false))
            .into_iter()
            .chain([self.task, self.wanted_threads])
    }
}

pub struct Emitter<'s, 'h> {
    pub rewriter: Rewriter<'s>,
    pub program: &'s mut Program<'h>,
    pub context: Context,
    pub is_uniform: bool,
    /// The `thread_limit` of the teams around this point.
    pub thread_limit: Option<Value>,
    pub grid: Option<Grid>,
    /// The source's slots that a block needs one of, where it makes them in uniform mode.
    pub team_slots: HashSet<Value>,
    /// The new slots of which each thread has its own, even in uniform mode.
    pub thread_slots: HashSet<Value>,
    /// The shared memory that this function may still take.
    pub shared_budget: u64,
    /// The cells that hold heap storage to free when its scope ends, each with whether it is the block's.
    pub on_heap: Vec<(Value, bool)>,
    /// The cell of each variable-length array.
    pub dynamic_cells: HashMap<OpId, Value>,
}

impl<'s, 'h> Emitter<'s, 'h> {
    fn new(program: &'s mut Program<'h>, source: &'s Body, parameters: &[Type], span: Span) -> Self {
        let mut rewriter = Rewriter::new(source, parameters, span);
        Emitter {
            context: Context::alone(&mut rewriter.b),
            rewriter,
            program,
            is_uniform: false,
            thread_limit: None,
            grid: None,
            team_slots: HashSet::new(),
            thread_slots: HashSet::new(),
            shared_budget: uniform::FUNCTION_BUDGET,
            on_heap: Vec::new(),
            dynamic_cells: HashMap::new(),
        }
    }

    pub fn kernel(program: &'s mut Program<'h>, source: &'s Body, op: OpId) -> (Builder, Kernel) {
        let region = source.ops[op].kind.region().expect("an offload has a region");
        let (addresses, captures) = (source.arguments(region).len(), source.captures(region));
        let mut parameters = vec![Type::PTR; addresses];
        parameters.extend(captures.iter().map(|&capture| parameter_type(source.ty(capture))));
        let mut kernel = Kernel::default();
        let grid = plan(&mut program.summaries, source, region, &mut kernel);
        let mut this = Emitter::new(program, source, &parameters, source.ops[op].span);
        (this.grid, this.is_uniform, this.shared_budget) = (grid, true, uniform::KERNEL_BUDGET);
        this.team_slots = uniform::team_slots(source, region, grid);
        let parameters = this.b().body.arguments(Body::ROOT).to_vec();
        for (&capture, &parameter) in captures.iter().zip(&parameters[addresses..]) {
            let value = this.b().resize(parameter, source.ty(capture), false);
            this.rewriter.map(capture, value);
        }
        let run = |this: &mut Self| this.implicit_task(region, &parameters[..addresses]);
        // A region that is all sequential needs only one thread.
        if grid.is_none() && kernel.iterations.is_some() {
            this.by_first_thread(run)
        } else {
            run(&mut this)
        }
        (this.rewriter.b, kernel)
    }

    /// The body of `copy`, which is a version of `function`.
    pub fn function(
        program: &'s mut Program<'h>,
        function: SymbolId,
        copy: SymbolId,
        version: Version,
    ) -> Body {
        let (host, signature) =
            (program.host, |symbol: &ir::Symbol| symbol.function().expect("it is a function").signature);
        let (source, declared) =
            (host[function].body().expect("it is defined"), &host[signature(&host[function])]);
        let types: Vec<_> =
            program.module[signature(&program.module[copy])].parameters.iter().map(|each| each.ty).collect();
        let mut this = Emitter::new(program, source, &types, host[function].span);
        let mut parameters = this.b().body.arguments(Body::ROOT).to_vec();
        if version != Version::Plain {
            this.context = Context::from_words(this.b(), &parameters.split_off(declared.parameters.len()));
        }
        if version == Version::Collective {
            (this.is_uniform, this.team_slots) = (true, uniform::team_slots(source, Body::ROOT, None));
            for (parameter, declared) in parameters.iter_mut().zip(&declared.parameters) {
                if let (Passing::Aggregate, Some(layout)) = (declared.passing, &declared.layout) {
                    let size = this.b().i64(layout.size);
                    *parameter = this.copy_of(*parameter, size, layout.align);
                }
            }
        }
        this.prepare_dynamic_slots(Body::ROOT);
        this.inline(Body::ROOT, &parameters);
        this.rewriter.b.body
    }

    /// Runs `inside`, and frees the heap storage that its slots took.
    pub fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let depth = self.on_heap.len();
        inside(self);
        self.free_heap_slots(depth);
        self.on_heap.truncate(depth);
    }

    fn critical(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        let lock = self.program.lock(name);
        let (b, access) = (self.b(), Access { ordering: Ordering::Relaxed, ..Access::aligned(4) });
        let (address, free, taken, retry, enter) =
            (b.address_of(lock), b.i32(0), b.i32(1), b.block(), b.block());
        b.start(retry);
        let before = b
            .value(OpKind::AtomicModify { op: AtomicOp::Exchange, address, value: taken, access }, Type::I32);
        let was_free = b.compare(Predicate::Eq, before, free);
        b.branch(was_free, enter, retry);
        b.start(enter);
        machine::fence(b);
        inside(self);
        machine::fence(self.b());
        self.b()
            .value(OpKind::AtomicModify { op: AtomicOp::Exchange, address, value: free, access }, Type::I32);
    }

    /// Runs `inside` under a lock that the whole grid shares, once for the caller or its block.
    pub fn exclusively(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        self.once(|this| this.critical(name, inside));
    }

    /// An op that reads, writes or orders memory that others may use.
    fn memory(&mut self, op: OpId, mut kind: OpKind) {
        use OpKind::*;
        let is_own = match &kind {
            Load { address, access } => access.is_plain() || self.is_thread_slot(*address),
            Store { address: to, .. } | Copy { to, .. } | Fill { to, .. } => self.is_thread_slot(*to),
            _ => false,
        };
        // The back end drops the orderings of read-modify-write instructions, so fences stand for them.
        let mut is_ordered = false;
        if let AtomicModify { access, .. } | CompareExchange { access, .. } = &mut kind {
            is_ordered = std::mem::replace(&mut access.ordering, Ordering::Relaxed) != Ordering::Relaxed;
        }
        if let CompareExchange { failure, .. } = &mut kind {
            *failure = Ordering::Relaxed;
        }
        let types = self.result_types(op);
        let emit = |this: &mut Self| {
            let fence = |this: &mut Self| is_ordered.then(|| machine::fence(this.b()));
            fence(this);
            let results = this.b().op(kind, &types).results().collect();
            fence(this);
            results
        };
        let results = if is_own { emit(self) } else { self.once_with_results(&types, emit) };
        self.rewriter.map_results(op, results);
    }

    pub fn result_types(&self, op: OpId) -> Vec<Type> {
        let source = self.rewriter.source;
        source.ops[op].results().map(|result| source.ty(result)).collect()
    }

    /// Stands in for an op that was reported.
    pub fn skip(&mut self, op: OpId) {
        let results: Vec<_> = self.result_types(op).into_iter().map(|ty| self.b().undefined(ty)).collect();
        self.rewriter.map_results(op, results);
        if self.rewriter.source.ops[op].kind.is_terminator() {
            self.b().effect(OpKind::Unreachable {});
        }
    }
}

/// Replaces the addresses of the host's symbols.
impl Remap for Emitter<'_, '_> {
    fn value(&mut self, value: Value) -> Value {
        match self.rewriter.b.body.symbol(value) {
            Some(symbol) if self.program.is_host_symbol(symbol) => self.device_address(symbol),
            _ => value,
        }
    }
}

impl<'s> Lowering<'s> for Emitter<'s, '_> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.rewriter
    }

    fn run(&mut self, region: Region, arguments: &[Value]) {
        self.scope(|this| {
            this.prepare_dynamic_slots(region);
            this.inline(region, arguments);
        });
    }

    fn lower(&mut self, op: OpId, mut kind: OpKind) {
        use OpKind::*;
        if let Some(error) = legality::fault(self.rewriter.source, op) {
            self.program.report(error);
            return self.skip(op);
        }
        if let Call { callee, arguments, signature, .. } = kind {
            let arguments: Vec<_> = arguments.into_iter().map(|argument| self.value(argument)).collect();
            return self.call(op, callee, arguments, signature);
        }
        kind.remap(self);
        let result = match kind {
            Alloca { size, align, .. } => self.slot(op, size, align),
            DynamicAlloca { size, align } => return self.dynamic_slot(op, size, align),
            Allocate { size, .. } => self.allocate(size, self.is_team_slot(op)),
            Release { address } => return self.release(address),
            Load { .. }
            | Store { .. }
            | Copy { .. }
            | Fill { .. }
            | AtomicModify { .. }
            | CompareExchange { .. } => {
                return self.memory(op, kind);
            }
            Fence { signal: false, .. } => return machine::fence(self.b()),
            Intrinsic { intrinsic: ir::Intrinsic::StackSave, .. } => self.b().zero(Type::PTR),
            Intrinsic { intrinsic: ir::Intrinsic::StackRestore | ir::Intrinsic::Prefetch, .. } => return,
            // The slot may have moved to memory that has no lifetime.
            Intrinsic { intrinsic: ir::Intrinsic::LifetimeStart | ir::Intrinsic::LifetimeEnd, .. } => return,
            Return { .. } => {
                self.free_heap_slots(0);
                return self.rewriter.keep(op, kind);
            }
            Launch { launch, body } => return self.launch(op, *launch, body),
            Loop { nest, body } => self.share_loop(op, &nest, body),
            Reduce { partials, levels } => return self.reduce(partials, levels),
            Barrier {} => return self.barrier(),
            ThreadNumber {} => self.rewriter.b.resize(self.context.thread.index, Type::I32, false),
            Single {} => self.rewriter.b.compare_to(Predicate::Eq, self.context.thread.index, 0),
            Broadcast { address } => self.broadcast(address),
            Critical { name, body } => return self.exclusively(&name, |this| this.run(body, &[])),
            // One thread runs the whole of an ordered loop, and every task runs where it is created.
            // A strip is one iteration.
            Ordered { body } | Taskgroup { body } | Lanes { body } => return self.run(body, &[]),
            Task { task, body } => return self.task(&task, body),
            Taskwait {} | Taskyield {} | Fence { .. } => return,
            _ if kind.is_directive() => {
                self.program.report(legality::unsupported(self.rewriter.b.span, "this directive"));
                return self.skip(op);
            }
            _ => return self.rewriter.keep(op, kind),
        };
        self.rewriter.map_results(op, [result]);
    }
}
