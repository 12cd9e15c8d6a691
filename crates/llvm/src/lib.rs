//! The back end: exports lowered IR to LLVM, optimises it, and emits an object, assembly or PTX.
//!
//! This is the only crate that links LLVM, and no LLVM type leaves it. It knows neither C nor
//! directives. A module must have passed `ir::verify` and hold only exportable ops.
#![allow(unsafe_code)]

mod cpu;
mod device;
mod export;
mod missing;
mod passes;
mod split;
mod unit;

use std::ffi::{CStr, CString, c_char};
use std::path::PathBuf;

pub use cpu::Cpu;
use passes::Passes;
use source::Diagnostics;
use unit::{Machine, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeModel {
    #[default]
    Small,
    Medium,
    Large,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackProtector {
    Arrays,
    Strong,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Object,
    /// For a device, PTX.
    Assembly,
    /// LLVM's IR as text, after optimisation.
    Llvm,
}

/// An `Option<bool>` is `None` where the level decides.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    pub cpu: Cpu,
    /// The code may go into a shared library. Otherwise it is for a position-independent executable.
    pub shared_library: bool,
    pub code_model: CodeModel,
    pub fast_math: bool,
    /// Assume nothing about functions with the names of the C library's.
    pub no_builtins: bool,
    pub vectorize_loops: Option<bool>,
    pub vectorize_blocks: Option<bool>,
    pub unroll_loops: Option<bool>,
    /// Inline only what must be inlined.
    pub no_inlining: bool,
    pub frame_pointer: Option<bool>,
    /// In bits.
    pub preferred_vector_width: Option<u32>,
    pub stack_protector: Option<StackProtector>,
    pub stack_probes: bool,
    /// `-fcf-protection`: for indirect branches, and for returns.
    pub control_flow_protection: (bool, bool),
    /// Call other libraries' functions through the GOT.
    pub no_plt: bool,
    pub no_red_zone: bool,
    pub no_tail_calls: bool,
    pub no_jump_tables: bool,
    /// An object may be at address zero.
    pub null_is_valid: bool,
    /// `-fzero-call-used-regs`, in GCC's words.
    pub zeroed_registers: Option<&'static str>,
    pub function_align: Option<u32>,
    /// Emit DWARF: lines, and whatever else the module describes.
    pub debug: bool,
    pub dwarf_version: Option<u32>,
    pub debug_paths: source::PrefixMap,
    pub function_sections: bool,
    pub data_sections: bool,
    /// Where to look for `libdevice` before `CUDA_HOME`.
    pub cuda_path: Option<PathBuf>,
    /// Run LLVM's verifier, as a debug build always does. For IR that a user wrote.
    pub verify: bool,
}

/// Sets LLVM up, which the first compilation would do otherwise. It takes some milliseconds, on any thread.
pub fn prepare() {
    unit::initialize(Machine::Host);
}

/// Compiles a module for the host. `name` is its source file's. Gives nothing if there was an error.
pub fn compile(
    module: &ir::Module,
    name: &str,
    sources: &source::SourceMap,
    options: &Options,
    output: Output,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u8>> {
    run(Machine::Host, name, options, diagnostics, |unit| {
        let sources = options.debug.then_some(sources);
        if output == Output::Object && split::is_possible(module) {
            return split::Splitter { module, name, sources, options }.compile(unit);
        }
        export::export(module, sources, unit, options)?;
        Passes::new(unit, options).run_all();
        unit.emit(output)
    })
}

/// Compiles a module for an NVIDIA GPU, always with optimisation.
pub fn compile_device(
    module: &ir::Module,
    name: &str,
    options: &Options,
    output: Output,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u8>> {
    run(Machine::Nvptx, name, options, diagnostics, |unit| {
        export::export(module, None, unit, options)?;
        device::link_libdevice(unit, module, options)?;
        device::internalize(unit, module);
        Passes::new(unit, &Options { level: Level::O3, vectorize_loops: Some(false), ..Options::default() })
            .run_all();
        unit.emit(if output == Output::Llvm { Output::Llvm } else { Output::Assembly })
    })
}

type Result<T> = std::result::Result<T, Box<source::Diagnostic>>;

fn error<T>(span: source::Span, message: impl Into<String>) -> Result<T> {
    Err(source::Diagnostic::error(span, message).into())
}

fn run(
    machine: Machine,
    name: &str,
    options: &Options,
    diagnostics: &mut Diagnostics,
    steps: impl FnOnce(&Unit) -> Result<Vec<u8>>,
) -> Option<Vec<u8>> {
    let errors = diagnostics.error_count();
    let result = Unit::new(machine, name, options).and_then(|unit| {
        let result = steps(&unit);
        diagnostics.extend(unit.take_diagnostics());
        result
    });
    result.map_err(|error| diagnostics.push(*error)).ok().filter(|_| diagnostics.error_count() == errors)
}

/// As in C, the text ends at its first NUL.
fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

unsafe fn bytes<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the caller passes `length` bytes; the pointer may be null only without any.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}

/// Copies and frees a buffer that LLVM allocated for the caller.
unsafe fn take_buffer(buffer: llvm_sys::prelude::LLVMMemoryBufferRef) -> Vec<u8> {
    use llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
    // SAFETY: the caller owns the buffer.
    unsafe {
        let bytes = bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

/// Copies and frees a string, or null, that LLVM allocated for the caller.
unsafe fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: the caller owns the string.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}
