//! From the IR to an LLVM module.
//!
//! Symbols are declared first, then bodies are built, then variables get their data, which may hold the
//! address of any symbol or label. Memory has no types in the IR, so LLVM sees it as arrays of bytes.
//!
//! Every `unsafe` block here relies on one invariant, called *valid handles*: all handles belong to the
//! unit's live context, and the IR's verifier has checked that operands have the types their ops need.

mod asm;
mod attributes;
mod body;
mod debug;
mod features;
mod metadata;
mod ops;
mod symbols;
mod types;

use std::ffi::c_char;

use cranelift_entity::SecondaryMap;
use hashbrown::HashMap;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::unit::{Machine, Unit};
use crate::{Options, Result};

const UNNAMED: *const c_char = c"".as_ptr();

struct Exporter<'a> {
    ir: &'a ir::Module,
    options: &'a Options,
    on_device: bool,
    context: LLVMContextRef,
    module: LLVMModuleRef,
    builder: LLVMBuilderRef,
    /// Each symbol's address, as a generic pointer.
    symbols: SecondaryMap<ir::SymbolId, LLVMValueRef>,
    signatures: HashMap<ir::SignatureId, std::rc::Rc<types::Signature>>,
    labels: HashMap<u32, LLVMValueRef>,
    metadata: metadata::Cache,
    debug: Option<debug::Debug<'a>>,
    /// The attributes that every defined function has.
    common_attributes: Vec<LLVMAttributeRef>,
    /// The alignment that each dynamic allocation leaves the stack with.
    stack_align: u32,
    names_instructions: bool,
}

/// LLVM takes the stack to be aligned for a call's arguments, but aligns it only on entry and for what it
/// allocates. Inlining may bring any call after any allocation.
fn argument_align(ir: &ir::Module) -> u32 {
    let parameters = ir.signatures().flat_map(|signature| &signature.parameters);
    let on_stack = parameters.filter(|parameter| parameter.passing == ir::Passing::Stack);
    on_stack.filter_map(|parameter| Some(parameter.layout.as_ref()?.align)).fold(1, u32::max)
}

/// With `sources`, it adds debug information.
pub fn export(
    ir: &ir::Module,
    sources: Option<&source::SourceMap>,
    unit: &Unit,
    options: &Options,
) -> Result<()> {
    unit.verify(export_some(ir, sources, unit, options, &|_| true)?)
}

/// Leaves out the bodies that are not wanted. Gives whether LLVM has to verify the result.
pub fn export_some(
    ir: &ir::Module,
    sources: Option<&source::SourceMap>,
    unit: &Unit,
    options: &Options,
    is_wanted: &dyn Fn(ir::SymbolId) -> bool,
) -> Result<bool> {
    let mut exporter = Exporter {
        ir,
        options,
        on_device: unit.machine == Machine::Nvptx,
        context: unit.context,
        module: unit.module,
        // SAFETY: valid handles.
        builder: unsafe { LLVMCreateBuilderInContext(unit.context) },
        symbols: SecondaryMap::with_default(std::ptr::null_mut()),
        signatures: HashMap::new(),
        labels: HashMap::new(),
        metadata: metadata::Cache::new(unit.context, ir),
        debug: sources.map(|sources| debug::Debug::new(ir, sources, unit, options)),
        common_attributes: Vec::new(),
        stack_align: argument_align(ir),
        names_instructions: false,
    };
    exporter.common_attributes = exporter.attributes_from_options();
    if !exporter.on_device {
        features::check(ir, &options.cpu, is_wanted)?;
    }
    let globals = exporter.declare_symbols()?;
    for (id, symbol) in ir.symbols() {
        if let Some(body) = symbol.body().filter(|_| is_wanted(id)) {
            body::export(&mut exporter, id, body)?;
        }
    }
    exporter.define_variables(&globals)?;
    exporter.finish_module();
    if let Some(debug) = exporter.debug.take() {
        debug.finish(&globals);
    }
    // Only LLVM knows the types of its instructions, which a program can name.
    Ok(options.verify || exporter.names_instructions)
}

impl Drop for Exporter<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is the exporter's own.
        unsafe { LLVMDisposeBuilder(self.builder) }
    }
}
