//! IR to IR: from directives and aggregates to what a back end takes.
//!
//! ```text
//! module ─┬─▶ gpu (kernels and their callees) ─▶ device calling convention ─▶ legalise ─▶ device module
//!         └─▶ cpu (outlining, runtime calls) ──▶ x86-64 calling convention ─▶ legalise ─▶ host module
//! ```
//!
//! The two targets share how regions are copied, loops divided and reductions folded. This crate knows
//! neither the tree nor LLVM.

mod cpu;
mod gpu;
mod legalize;
mod loops;
mod reduction;
mod rewrite;
mod runtime;
mod slots;
mod x86_64;

pub use gpu::Gpu;
use ir::Module;
use source::{Diagnostic, SourceMap};

/// C source for the library functions that a GPU lacks.
pub const DEVICE_LIBRARY: &str = concat!(include_str!("gpu/device.c"), include_str!("gpu/openmp.c"));

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What offloaded regions are also compiled for, with the IR of [`DEVICE_LIBRARY`].
    pub offload: Option<(Gpu, Module)>,
    /// The size in bytes of the host's widest vector registers, which the calling convention depends on.
    pub vector_bytes: u64,
    /// The same in the functions with each `target` attribute.
    pub target_vector_bytes: std::collections::HashMap<String, u64>,
    /// Compile parallel loops for wider vectors too.
    pub versions: bool,
}

pub struct Lowered {
    pub host: Module,
    /// The kernels, if there are any. Their PTX must be embedded before the host module is exported.
    pub device: Option<Module>,
}

impl Lowered {
    pub fn embed_ptx(&mut self, ptx: &str) {
        cpu::embed_ptx(&mut self.host, ptx);
    }
}

pub type Pass = fn(&mut Module);

/// The passes that can be run alone.
pub const PASSES: &[(&str, Pass)] = &[("legalize-for-export", legalize::legalize_for_export)];

/// Lowers a module that passes the verifier.
pub fn lower(mut host: Module, sources: &SourceMap, options: &Options) -> Result<Lowered, Vec<Diagnostic>> {
    let (mut device, code) = match &options.offload {
        Some((gpu, library)) => gpu::lower(&mut host, *gpu, library, sources)?,
        None => Default::default(),
    };
    cpu::lower(&mut host, sources, &code, options.versions);
    x86_64::apply_calling_convention(&mut host, options);
    for module in device.iter_mut().chain([&mut host]) {
        legalize::legalize_for_export(module);
    }
    Ok(Lowered { host, device })
}
