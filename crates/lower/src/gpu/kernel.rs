//! Mapping a region onto the grid.
//!
//! | The region | A team or gang is | A thread is |
//! |---|---|---|
//! | has no launch | the grid's first thread | |
//! | launches teams or gangs | each thread of the grid | |
//! | launches threads, or teams of threads | a block | each thread of the block |
//!
//! What stands around the launch only fills private variables, so every thread runs it for itself. A shared
//! loop deals its iterations out one by one, so that neighbouring threads touch neighbouring memory. The
//! loops inside it run in sequence.

use ir::{BinaryOp, Body, Builder, Language, Launch, Loop, LoopHints, OpId, OpKind, Part, Partial};
use ir::{Predicate, Region, Scalar, Schedule, Type, Value};
use source::Span;

use super::library::Registers;
use super::program::Program;
use super::{Kernel, least_limit, parameter_type, reduce};
use crate::loops::{Member, Range, close_all, run_one, run_range};
use crate::reduction::{constant_size, fill_with_identity, fold};
use crate::rewrite::{Lowering, Rewriter};

/// The most local memory that one private copy may take.
const LARGEST_PRIVATE: u64 = 256 << 10;

pub struct Gpu<'s, 'h> {
    pub rewriter: Rewriter<'s>,
    program: &'s mut Program<'h>,
    /// The launch that the grid carries out.
    grid: Option<Grid>,
    team: Option<Member>,
    thread: Option<Member>,
    /// One fault often shows in several ops.
    last_fault: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct Grid {
    launch: OpId,
    /// Whether the launch is one loop over gangs and their lanes, so that the gangs need not be told apart.
    flat: bool,
}

/// The one op of a region that does work, if it runs exactly once and all else only fills the region's own
/// variables, so that each thread may do that for itself.
fn only_work(source: &Body, region: Region) -> Option<OpId> {
    let own: Vec<_> = source
        .ops_in(region)
        .filter(|(_, op)| matches!(op.kind, OpKind::Alloca { .. }))
        .map(|(_, op)| op.result())
        .collect();
    let is_own = |mut address| {
        while let Some(OpKind::Offset { base, .. }) = source.defining_op(address) {
            address = *base;
        }
        own.contains(&address)
    };
    let mut work = source.ops_in(region).filter(|(_, op)| {
        use OpKind::*;
        match &op.kind {
            Store { address, .. } | Copy { to: address, .. } | Fill { to: address, .. } => !is_own(*address),
            Intrinsic { intrinsic, .. } => *intrinsic != ir::Intrinsic::UnsignedMax,
            Alloca { .. }
            | Load { .. }
            | Offset { .. }
            | Reduce { .. }
            | Jump { .. }
            | Branch { .. }
            | Yield {} => false,
            Binary { .. } | Compare { .. } | Cast { .. } | Select { .. } | Negate { .. } => false,
            _ => true,
        }
    });
    let (only, _) = work.next().filter(|_| work.next().is_none())?;
    let blocks = &source.regions[region];
    let position = blocks.iter().position(|&block| source.blocks[block].ops.contains(&only))?;
    // No jump leads back to it.
    let mut later = blocks[position..].iter().filter_map(|&block| source.terminator(block));
    let repeats = later
        .any(|op| source.ops[op].kind.successors().iter().any(|to| blocks[..=position].contains(&to.block)));
    (!repeats).then_some(only)
}

impl<'s, 'h> Gpu<'s, 'h> {
    pub fn new(program: &'s mut Program<'h>, source: &'s Body, parameters: &[Type], span: Span) -> Self {
        Gpu {
            rewriter: Rewriter::new(source, parameters, span),
            program,
            grid: None,
            team: None,
            thread: None,
            last_fault: None,
        }
    }

    pub fn kernel(program: &'s mut Program<'h>, source: &'s Body, op: OpId) -> (Builder, Kernel) {
        let region = source.ops[op].kind.region().expect("an offload has a region");
        let (addresses, captures) = (source.arguments(region).len(), source.captures(region));
        let mut parameters = vec![Type::PTR; addresses];
        parameters.extend(captures.iter().map(|&capture| parameter_type(source.ty(capture))));
        let mut gpu = Gpu::new(program, source, &parameters, source.ops[op].span);
        let parameters = gpu.b().body.arguments(Body::ROOT).to_vec();
        for (&capture, &parameter) in captures.iter().zip(&parameters[addresses..]) {
            let value = gpu.b().resize(parameter, source.ty(capture), false);
            gpu.rewriter.map(capture, value);
        }

        let mut kernel = Kernel::default();
        if let Some(launch) =
            only_work(source, region).filter(|&op| matches!(source.ops[op].kind, OpKind::Launch { .. }))
        {
            gpu.grid = Some(plan(source, launch, &mut kernel));
            gpu.inline(region, &parameters[..addresses]);
        } else {
            (kernel.one_block, kernel.iterations) = (true, Some(Vec::new()));
            let (alone, b) = (Member::alone(gpu.b()), gpu.b());
            let registers = Registers::read(b);
            let is_first = b.compare_to(Predicate::Eq, registers.thread, 0);
            let after = b.when(is_first);
            gpu.set_shape(alone.count, alone.count);
            gpu.inline(region, &parameters[..addresses]);
            gpu.b().start(after);
        }
        (gpu.rewriter.b, kernel)
    }

    fn unsupported(&mut self, what: &'static str) {
        if self.last_fault.replace(what) != Some(what) {
            self.program.unsupported(self.rewriter.b.span, what);
        }
    }

    fn set_shape(&mut self, team_size: Value, teams: Value) {
        for (value, symbol) in [(team_size, self.program.shape.team_size), (teams, self.program.shape.teams)]
        {
            let b = self.b();
            let (value, address) = (b.resize(value, Type::I32, false), b.address_of(symbol));
            b.store_aligned(value, address);
        }
    }

    fn launch(&mut self, launch: &Launch, body: Region, flat: bool) {
        let mut partials = Vec::new();
        for &reduction in &launch.reductions {
            let Some(size @ ..=LARGEST_PRIVATE) = constant_size(self.b(), &reduction) else {
                return self
                    .unsupported("a reduction on an array of this size, or of a size that is not constant,");
            };
            partials.push(Partial { address: self.b().alloca(size, reduction.reducer.align), reduction });
        }
        let b = &mut self.rewriter.b;
        partials.iter().for_each(|partial| fill_with_identity(b, &self.program.module, partial));
        let registers = Registers::read(b);
        let block = Member::from_i32(b, registers.block, registers.blocks);
        let mut thread = Member::from_i32(b, registers.thread, registers.threads);
        let accumulators: Vec<_> = partials.iter().map(|partial| partial.address).collect();
        if launch.levels.thread {
            // A block has whole warps, so it may have more threads than were asked for.
            let limit =
                least_limit(b, &[launch.limit, launch.threads].into_iter().flatten().collect::<Vec<_>>());
            let active = least_limit(b, &[limit, registers.threads]);
            thread.count = b.resize(active, Type::I64, false);
            let is_active = b.compare(Predicate::ULt, thread.index, thread.count);
            let after = b.when(is_active);
            (self.team, self.thread) = (Some(block), Some(thread));
            self.set_shape(thread.count, block.count);
            self.inline(body, &accumulators);
            self.b().start(after);
        } else {
            let (in_grid, zero) = (within(b, block, thread), b.i64(0));
            let (team, open) = match launch.teams.filter(|_| !flat) {
                None => (in_grid, None),
                Some(teams) => {
                    let teams = b.resize(teams, Type::I64, false);
                    let is_default = b.compare_to(Predicate::Eq, teams, 0);
                    let count = b.select(is_default, in_grid.count, teams);
                    let each = b.open_loop(in_grid.index, count, in_grid.count);
                    (Member { index: each.index, count }, Some(each))
                }
            };
            self.team = Some(team);
            self.set_shape(zero, team.count);
            self.inline(body, &accumulators);
            close_all(self.b(), open.into_iter().collect());
        }
        if !partials.is_empty() {
            let b = &mut self.rewriter.b;
            let scratch = b.body.add_argument(b.body.regions[Body::ROOT][0], Type::PTR);
            reduce::across_grid(b, &mut self.program.module, &partials, scratch);
        }
    }

    /// Gives whether the caller ran the last iteration.
    fn share_loop(&mut self, nest: &Loop, body: Region) -> Value {
        let alone = Member::alone(self.b());
        let [team, thread] =
            [(nest.levels.team, self.team), (nest.levels.thread, self.thread)].map(|(is_shared, member)| {
                if is_shared && member.is_none() {
                    self.unsupported("a shared loop outside the region that starts its teams or threads");
                }
                member.filter(|_| is_shared).unwrap_or(alone)
            });
        if nest.ordered {
            self.unsupported("an ordered loop");
        }
        let b = self.b();
        let (whole, no) = (Range::whole(b, &nest.dimensions), b.bool(false));
        let (ran_last, mut open) = (b.spill(no), Vec::new());
        let is_free = nest.team_chunk.is_none() && nest.chunk.is_none() && nest.schedule != Schedule::Static;
        if is_free && (nest.levels.team || nest.levels.thread) {
            let member = within(b, team, thread);
            let each = b.open_loop(member.index, whole.end, member.count);
            let next = b.binary_by(BinaryOp::Add, each.index, 1);
            let is_last = b.compare(Predicate::Eq, next, whole.end);
            b.store_aligned(is_last, ran_last);
            run_one(self, &nest.dimensions, each.index, body);
            open.push(each);
        } else {
            let range =
                whole.share(b, team, nest.team_chunk, &mut open).share(b, thread, nest.chunk, &mut open);
            run_range(self, &nest.dimensions, range, (whole.end, ran_last), LoopHints::default(), body);
        }
        close_all(self.b(), open);
        self.b().load_aligned(Type::I1, ran_last)
    }

    /// What a plain op has that a GPU lacks.
    fn fault(&self, op: OpId) -> Option<&'static str> {
        let (source, op) = (self.rewriter.source, &self.rewriter.source.ops[op]);
        let is_wide = |value| matches!(source.ty(value).scalar, Scalar::F80 | Scalar::F128);
        let mut has_wide_float = op.results().any(is_wide);
        op.kind.parts(&mut |part| has_wide_float |= matches!(part, Part::Value(value) if is_wide(value)));
        Some(match &op.kind {
            _ if has_wide_float => "a floating type wider than 'double'",
            OpKind::Call { callee, .. } if source.symbol(*callee).is_none() => "a call through a pointer",
            OpKind::Call { signature, callee, .. }
                if self.program.host[*signature].variadic.is_some()
                    && source
                        .symbol(*callee)
                        .is_some_and(|callee| self.program.host[callee].is_defined()) =>
            {
                "a variadic call"
            }
            OpKind::DynamicAlloca { .. } | OpKind::Allocate { .. } => {
                "private storage of this size, or of a size that is not constant,"
            }
            OpKind::ThreadLocal { .. } => "a thread-local variable",
            OpKind::Asm { .. } | OpKind::AsmJump { .. } | OpKind::Target { .. } => "host assembly",
            OpKind::IndirectJump { .. } => "a computed 'goto'",
            OpKind::VaArg { .. } => "'va_arg'",
            OpKind::Load { access, .. }
            | OpKind::Store { access, .. }
            | OpKind::CompareExchange { access, .. }
            | OpKind::AtomicModify { access, .. }
                if access.ordering != ir::Ordering::NotAtomic && access.align > 8 =>
            {
                "an atomic access of more than 8 bytes"
            }
            OpKind::Intrinsic { intrinsic, .. } => {
                use ir::Intrinsic::*;
                matches!(
                    intrinsic,
                    FrameAddress | ReturnAddress | SetJump | LongJump | VaStart | VaEnd | VaCopy | Prefetch
                )
                .then_some("this builtin")?
            }
            _ => return None,
        })
    }
}

/// The position of `inner` among all those of every `outer`.
fn within(b: &mut Builder, outer: Member, inner: Member) -> Member {
    let before = b.binary(BinaryOp::Mul, outer.index, inner.count);
    Member {
        index: b.binary(BinaryOp::Add, before, inner.index),
        count: b.binary(BinaryOp::Mul, outer.count, inner.count),
    }
}

/// Whether a region's own code sets a partial result to more than the identity.
fn contributes_outside_loop(source: &Body, region: Region) -> bool {
    let stores_to = |partial: Value| {
        source
            .ops_in(region)
            .filter(|(_, op)| matches!(op.kind, OpKind::Store { address, .. } if address == partial))
            .count()
    };
    source.ops_in(region).any(|(_, op)| {
        matches!(&op.kind, OpKind::Reduce { partials, .. }
            if partials.iter().any(|each| source.constant(each.reduction.count) != Some(1) || stores_to(each.address) > 1))
    })
}

/// Decides how the grid carries a launch out, and tells the host.
fn plan(source: &Body, op: OpId, kernel: &mut Kernel) -> Grid {
    let OpKind::Launch { launch, body } = &source.ops[op].kind else { unreachable!("it is a launch") };
    let nest = match only_work(source, *body).map(|op| &source.ops[op].kind) {
        Some(OpKind::Loop { nest, .. }) if nest.levels.team || nest.levels.thread => Some(nest),
        _ => None,
    };
    // With a reduction, each gang may also contribute outside the loop.
    let is_lanes = launch.language == Language::OpenAcc && nest.is_some_and(|nest| nest.levels.lane);
    let flat = is_lanes && !contributes_outside_loop(source, *body);
    kernel.scratch_per_block = reduce::scratch_size(source, &launch.reductions);
    kernel.one_block = !launch.levels.team;
    kernel.thread_limits = [launch.limit, launch.threads].into_iter().flatten().collect();
    kernel.iterations = nest.map(|nest| nest.dimensions.iter().map(|dimension| dimension.count).collect());
    match launch.teams {
        Some(teams) if launch.levels.thread => kernel.blocks = Some(teams),
        Some(teams) if !flat => kernel.iterations = Some(vec![teams]),
        _ => {}
    }
    Grid { launch: op, flat }
}

impl<'s> Lowering<'s> for Gpu<'s, '_> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.rewriter
    }

    fn lower(&mut self, op: OpId, mut kind: OpKind) {
        let fault = match kind {
            OpKind::Launch { launch, body }
                if let Some(grid) = self.grid.filter(|grid| grid.launch == op) =>
            {
                return self.launch(&launch, body, grid.flat);
            }
            OpKind::Loop { nest, body } => {
                let ran_last = self.share_loop(&nest, body);
                return self.rewriter.map_results(op, [ran_last]);
            }
            OpKind::Reduce { partials, levels } if !levels.thread => {
                return partials
                    .iter()
                    .for_each(|partial| fold(&mut self.rewriter.b, &self.program.module, partial));
            }
            OpKind::Release { .. } => return,
            OpKind::Launch { .. } => {
                Some("a parallel region that is not combined with its 'target' or 'teams'")
            }
            OpKind::Critical { .. } => Some("'critical', or 'atomic' on a wide type or a bit-field,"),
            OpKind::Barrier {} | OpKind::Reduce { .. } => {
                Some("a construct in which threads wait for each other")
            }
            _ => self.fault(op).or(kind.is_directive().then_some("this directive")),
        };
        let Some(fault) = fault else {
            self.program.convert_call(&mut kind);
            return self.rewriter.keep(op, kind);
        };
        self.unsupported(fault);
        let source = self.rewriter.source;
        let results: Vec<_> =
            source.ops[op].results().map(|result| self.b().undefined(source.ty(result))).collect();
        self.rewriter.map_results(op, results);
        if kind.is_terminator() {
            self.b().effect(OpKind::Unreachable {});
        }
    }
}
