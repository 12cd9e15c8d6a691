//! Offloaded regions as NVIDIA kernels.
//!
//! A kernel is SPMD, with no state machine and no runtime. `kernel` maps a region's one launch onto the
//! grid, `reduce` folds across the grid, and `program` brings along the functions and constants that the
//! kernels use and reports what a GPU cannot run.

mod kernel;
mod library;
mod program;
mod reduce;

use hashbrown::HashMap;
use ir::{BinaryOp, Body, Builder, Intrinsic, Module, OpId, OpKind, SymbolId, Type, Value};
use source::Diagnostic;

/// What the host needs to launch a kernel. Its parameters are the region's translated addresses and then
/// its captures. The values here are the source body's, from inside the region.
#[derive(Default)]
pub struct Kernel {
    pub name: String,
    pub scratch_per_block: u64,
    /// The factors of the number of threads that have work, where it is known.
    pub iterations: Option<Vec<Value>>,
    /// The exact number of blocks.
    pub blocks: Option<Value>,
    pub one_block: bool,
    /// Upper bounds on the threads in a block.
    pub thread_limits: Vec<Value>,
}

/// By function and `Offload` op.
pub type Kernels = HashMap<(SymbolId, OpId), Kernel>;

/// The type in which a value is passed to a kernel: integers take whole bytes.
pub fn parameter_type(ty: Type) -> Type {
    if ty.is_int() && !ty.is_vector() { Type::int(8 * ty.size() as u16) } else { ty }
}

/// The least of some `i32` limits, where 0 is no limit.
pub fn least_limit(b: &mut Builder, limits: &[Value]) -> Value {
    let none = b.int(Type::I32, -1);
    let below = limits.iter().fold(none, |least, &limit| {
        let below = b.binary_by(BinaryOp::Sub, limit, 1);
        b.apply(Intrinsic::UnsignedMin, &[least, below])
    });
    b.binary_by(BinaryOp::Add, below, 1)
}

pub fn lower(host: &Module) -> Result<(Option<Module>, Kernels), Vec<Diagnostic>> {
    let mut regions = Vec::new();
    for (function, symbol) in host.symbols() {
        symbol.body().into_iter().for_each(|body| {
            body.walk(Body::ROOT, &mut |id, op| {
                regions.extend(matches!(op.kind, OpKind::Offload { .. }).then_some((function, id)))
            });
        });
    }
    if regions.is_empty() {
        return Ok(Default::default());
    }
    let mut program = program::Program::new(host);
    let kernels = regions
        .into_iter()
        .map(|(function, op)| ((function, op), program.add_kernel(function, op)))
        .collect();
    Ok((Some(program.finish()?), kernels))
}
