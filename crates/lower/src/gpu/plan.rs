//! How a region uses the grid.
//!
//! | The region's one launch | A team or gang is | Its threads or lanes are |
//! |---|---|---|
//! | starts threads, alone or in teams | a block, in solo mode | the block's threads |
//! | starts teams whose work is not shared further | a thread, in solo mode | |
//! | starts other teams | a block, in uniform mode | the block's threads |
//!
//! A region of any other shape is one block in uniform mode.

use hashbrown::HashMap;
use ir::{Body, Launch, Module, OpId, OpKind, Region, SymbolId};

use super::Kernel;
use super::library::{TEAM_BARRIER, WANTED_THREADS, substitute};
use super::program::base_of;

/// Private storage beyond this size comes from the device's heap.
pub const LARGEST_LOCAL: u64 = 16 << 10;
/// A kernel whose threads need the heap gets few blocks.
const BLOCKS_WITH_HEAP: u32 = 16;

/// What a function may do, itself or through its callees.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// It has work for all of a block's threads.
    pub shares_work: bool,
    pub has_barrier: bool,
    pub is_recursive: bool,
    /// It may use a groupprivate variable, of which a block has one copy.
    pub uses_group: bool,
    /// It may call `omp_set_num_threads`.
    pub sets_threads: bool,
}

pub struct Summaries<'h> {
    module: &'h Module,
    known: HashMap<SymbolId, Summary>,
}

impl<'h> Summaries<'h> {
    pub fn new(module: &'h Module) -> Self {
        Summaries { module, known: HashMap::new() }
    }

    pub fn of(&mut self, function: SymbolId) -> Summary {
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        let module = self.module;
        let (mut summary, mut seen, mut pending) =
            (Summary::default(), hashbrown::HashSet::new(), vec![function]);
        while let Some(next) = pending.pop() {
            let symbol = &module[substitute(module, next).unwrap_or(next)];
            let Some(body) = symbol.body() else {
                summary.has_barrier |=
                    symbol.link.device || symbol.name.strip_prefix(abi::PREFIX) == Some(TEAM_BARRIER);
                summary.uses_group |= symbol.link.device || symbol.name == abi::Entry::GroupCopy.symbol();
                summary.sets_threads |=
                    symbol.link.device || symbol.name.strip_prefix(abi::PREFIX) == Some(WANTED_THREADS);
                continue;
            };
            body.walk(Body::ROOT, &mut |_, op| {
                summary.shares_work |= shares_work(&op.kind);
                summary.has_barrier |= has_barrier(body, &op.kind);
                summary.sets_threads |= is_indirect_call(body, &op.kind);
                pending.extend(callee(body, &op.kind).filter(|&callee| seen.insert(callee)));
            });
        }
        summary.is_recursive = seen.contains(&function);
        *self.known.entry(function).or_insert(summary)
    }

    /// Whether a call in uniform mode takes the whole block into the function. Its variables are then in
    /// static shared memory, which rules recursion out.
    pub fn is_collective(&mut self, function: SymbolId) -> bool {
        let summary = self.of(function);
        summary.shares_work && !summary.is_recursive
    }

    pub fn has_barrier(&mut self, body: &Body, region: Region) -> bool {
        body.any(region, &mut |kind| {
            has_barrier(body, kind) || callee(body, kind).is_some_and(|callee| self.of(callee).has_barrier)
        })
    }

    /// Whether the task that runs a region may call `omp_set_num_threads` itself.
    pub fn sets_threads(&mut self, body: &Body, region: Region) -> bool {
        body.ops_in(region).any(|(_, op)| match &op.kind {
            OpKind::Launch { .. } | OpKind::Task { .. } => false,
            kind if let Some(inner) = kind.region() => self.sets_threads(body, inner),
            kind if let Some(callee) = callee(body, kind) => self.of(callee).sets_threads,
            kind => is_indirect_call(body, kind),
        })
    }

    /// Whether one team's work in a region is for more than one thread. A loop over teams and lanes at
    /// once is not, if there may as well be a team for each thread.
    fn needs_block(&mut self, body: &Body, region: Region, teams_are_free: bool) -> bool {
        body.any(region, &mut |kind| match kind {
            OpKind::Loop { nest, .. } if nest.levels.team && teams_are_free => false,
            _ => shares_work(kind) || callee(body, kind).is_some_and(|callee| self.is_collective(callee)),
        })
    }
}

fn callee(body: &Body, kind: &OpKind) -> Option<SymbolId> {
    if let OpKind::Call { callee, .. } = kind { body.symbol(*callee) } else { None }
}

fn is_indirect_call(body: &Body, kind: &OpKind) -> bool {
    matches!(kind, OpKind::Call { callee, .. } if body.symbol(*callee).is_none())
}

fn shares_work(kind: &OpKind) -> bool {
    match kind {
        OpKind::Launch { launch, .. } => launch.levels.thread,
        OpKind::Loop { nest, .. } => nest.levels.lane && !nest.levels.thread,
        _ => false,
    }
}

fn has_barrier(body: &Body, kind: &OpKind) -> bool {
    match kind {
        OpKind::Barrier {} | OpKind::Broadcast { .. } => true,
        OpKind::Reduce { levels, .. } => levels.thread,
        _ => is_indirect_call(body, kind),
    }
}

/// The one op of a region that does work, if it runs at most once and all else only fills the region's own
/// variables, so that each block may do that for itself.
fn only_work(source: &Body, region: Region) -> Option<OpId> {
    let slots = source
        .ops_in(region)
        .filter(|(_, op)| matches!(op.kind, OpKind::Alloca { .. } | OpKind::Allocate { .. }));
    let own: hashbrown::HashSet<_> = slots.map(|(_, op)| op.result()).collect();
    let mut work = source.ops_in(region).filter(|(_, op)| {
        use OpKind::*;
        match &op.kind {
            Store { address, .. } | Copy { to: address, .. } | Fill { to: address, .. } => {
                !own.contains(&base_of(source, *address))
            }
            Alloca { .. }
            | Allocate { .. }
            | Release { .. }
            | Load { .. }
            | Offset { .. }
            | Reduce { .. }
            | Intrinsic { .. } => false,
            Binary { .. } | Compare { .. } | Cast { .. } | Select { .. } | Negate { .. } => false,
            Jump { .. } | Branch { .. } | Yield {} => false,
            _ => true,
        }
    });
    let (only, _) = work.next().filter(|_| work.next().is_none())?;
    let blocks = &source.regions[region];
    let position = blocks.iter().position(|&block| source.blocks[block].ops.contains(&only))?;
    let mut later = blocks[position..].iter().filter_map(|&block| source.terminator(block));
    let repeats = later
        .any(|op| source.ops[op].kind.successors().iter().any(|to| blocks[..=position].contains(&to.block)));
    (!repeats).then_some(only)
}

/// The launch that the grid carries out.
#[derive(Clone, Copy)]
pub struct Grid {
    pub launch: OpId,
    pub team_is_thread: bool,
}

pub fn plan(summaries: &mut Summaries, source: &Body, region: Region, kernel: &mut Kernel) -> Option<Grid> {
    let Some((op, OpKind::Launch { launch, body })) =
        only_work(source, region).map(|op| (op, &source.ops[op].kind))
    else {
        kernel.most_blocks = Some(1);
        kernel.iterations = (!summaries.needs_block(source, region, false)).then(Vec::new);
        return None;
    };
    let uses_group = launch.language == ir::Language::OpenMp
        && source.any(*body, &mut |kind| {
            callee(source, kind).is_some_and(|callee| summaries.of(callee).uses_group)
        });
    let team_is_thread =
        !launch.levels.thread && !uses_group && !summaries.needs_block(source, *body, launch.teams.is_none());
    let nest = only_work(source, *body).and_then(|op| match &source.ops[op].kind {
        OpKind::Loop { nest, .. } if nest.levels.team || nest.levels.thread => Some(nest),
        _ => None,
    });
    kernel.scratch_per_block = super::reduce::scratch_size(source, &launch.reductions);
    kernel.thread_limits = [launch.limit, launch.threads].into_iter().flatten().collect();
    kernel.iterations = nest.map(|nest| nest.dimensions.iter().map(|dimension| dimension.count).collect());
    kernel.iteration_per_block =
        !team_is_thread && nest.is_some_and(|nest| !nest.levels.lane && !nest.levels.thread);
    match launch.teams {
        Some(teams) if team_is_thread => kernel.iterations = Some(vec![teams]),
        teams => kernel.blocks = teams,
    }
    kernel.most_blocks = if launch.levels.team {
        needs_heap(source, launch, region).then_some(BLOCKS_WITH_HEAP)
    } else {
        Some(1)
    };
    Some(Grid { launch: op, team_is_thread })
}

fn needs_heap(source: &Body, launch: &Launch, region: Region) -> bool {
    let is_large = |reduction: &ir::Reduction| {
        source
            .constant(reduction.count)
            .is_none_or(|count| count.saturating_mul(reduction.reducer.size.into()) > LARGEST_LOCAL.into())
    };
    launch.reductions.iter().any(is_large)
        || source.any(region, &mut |kind| {
            matches!(kind, OpKind::Allocate { .. })
                || matches!(kind, OpKind::Alloca { size, .. } if *size > LARGEST_LOCAL)
        })
}
