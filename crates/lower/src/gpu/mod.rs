//! Offloaded regions as GPU kernels.
//!
//! A kernel is SPMD, with no state machine and no runtime. Its code is in one of two modes:
//!
//! - **Solo:** each thread runs it for itself. This is the inside of a parallel region or a lane loop.
//! - **Uniform:** a block runs it as if it were one thread. Every thread follows the same path and computes
//!   the same values; what has an effect is done by the first, between barriers (`uniform`).
//!
//! `plan` decides how a region uses the grid, `launch` and `loops` share the work out, and `reduce` folds
//! results. `program` brings along what the kernels use, and `legality` reports what a GPU cannot run. The
//! simulated GPU runs the same code, which `simulate` turns into checked host code.

mod calls;
mod emit;
mod launch;
mod legality;
mod library;
mod loops;
mod machine;
mod plan;
mod program;
mod queries;
mod reduce;
mod simulate;
mod tasks;
mod uniform;

use hashbrown::HashMap;
use ir::{BinaryOp, Body, Builder, Intrinsic, Module, OpId, OpKind, SymbolId, Type, Value};
pub use program::Image;
use source::{Diagnostic, SourceMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gpu {
    Nvptx,
    Simulated,
}

/// What the host needs to launch a kernel. Its parameters are the region's translated addresses and then
/// its captures. The values here are the source body's, from inside the region, and only shape the grid: a
/// kernel is right on any grid.
#[derive(Default)]
pub struct Kernel {
    pub name: String,
    /// On the simulated GPU, the function that takes the array of parameters.
    pub entry: Option<SymbolId>,
    pub scratch_per_block: u64,
    /// The factors of the number of iterations, where it is known.
    pub iterations: Option<Vec<Value>>,
    pub iteration_per_block: bool,
    pub blocks: Option<Value>,
    /// The exception: this many blocks at most.
    pub most_blocks: Option<u32>,
    /// Upper bounds on the threads in a block.
    pub thread_limits: Vec<Value>,
}

/// One object's device code.
#[derive(Default)]
pub struct DeviceCode {
    /// By function and `Offload` op.
    pub kernels: HashMap<(SymbolId, OpId), Kernel>,
    /// None if the object was not compiled for a device.
    pub image: Option<Image>,
}

/// The type in which a value is passed to a kernel: integers take whole bytes.
pub fn parameter_type(ty: Type) -> Type {
    if ty.is_int() && !ty.is_vector() { Type::int(8 * ty.size() as u16) } else { ty }
}

/// The least of some `i32` limits, where 0 is no limit.
pub fn least_limit(b: &mut Builder, limits: &[Value]) -> Value {
    let Some((&first, rest)) = limits.split_first() else { return b.i32(0) };
    rest.iter().fold(first, |least, &limit| {
        let below = [least, limit].map(|each| b.binary_by(BinaryOp::Sub, each, 1));
        let below = b.apply(Intrinsic::UnsignedMin, &below);
        b.binary_by(BinaryOp::Add, below, 1)
    })
}

/// Gives the NVIDIA GPU's module, if there is anything in it. The simulated GPU's code is added to `host`.
pub fn lower(
    host: &mut Module,
    gpu: Gpu,
    library: &Module,
    sources: &SourceMap,
) -> Result<(Option<Module>, DeviceCode), Vec<Diagnostic>> {
    queries::declare_queries(host);
    let mut source = host.clone();
    library::import(&mut source, library);
    let mut program = program::Program::new(&source, gpu, sources);
    let mut kernels = HashMap::new();
    for function in host.symbol_ids() {
        let Some(body) = source[function].body() else { continue };
        body.walk(Body::ROOT, &mut |id, op| {
            if let OpKind::Offload { .. } = op.kind {
                kernels.insert((function, id), program.add_kernel(function, id));
            }
        });
        program.export(function);
    }
    let (mut module, mut image) = program.finish()?;
    let first = source.symbol_ids().count();
    let device = match gpu {
        Gpu::Nvptx => Some(module).filter(|module| module.symbol_ids().count() > first),
        Gpu::Simulated => {
            simulate::adapt(&mut module, first, &mut kernels, &mut image, sources);
            // The library is there only to be copied from.
            for id in module.symbol_ids().take(first).skip(host.symbol_ids().count()) {
                module[id].function_mut().into_iter().for_each(|function| function.body = None);
            }
            *host = module;
            None
        }
    };
    Ok((device, DeviceCode { kernels, image: Some(image) }))
}
