//! Generates a large module's machine code on several threads.
//!
//! The module is optimised whole, so splitting does not change its code. The parts depend only on the module,
//! and so the object is the same for any number of threads. Each thread reads the part that it takes from
//! bitcode, into a context of its own.

use std::iter::successors;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Mutex;

use llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMVisibility};
use source::{Diagnostic, Span};

use crate::unit::{Machine, Unit};
use crate::{Options, Output, Result, error, missing};

/// Makes one object of several, in which the named symbols are local.
pub type Join = fn(objects: &[Vec<u8>], locals: &[String]) -> std::io::Result<Vec<u8>>;

/// In instructions. A smaller part does not repay reading and joining it.
const PART_SIZE: usize = 25_000;
const MOST_PARTS: usize = 8;

/// Aliases, label addresses, assembler directives and DWARF all tie functions and variables together.
pub fn is_possible(module: &ir::Module, options: &Options) -> bool {
    let has_directive = |op: &ir::Op| match &op.kind {
        ir::OpKind::Asm { asm } | ir::OpKind::AsmJump { asm, .. } => asm.template.contains(['.', ':']),
        _ => false,
    };
    let is_tied = |symbol: &ir::Symbol| match symbol.body() {
        Some(body) => {
            body.blocks.values().any(|block| block.label.is_some()) || body.ops.values().any(has_directive)
        }
        None => matches!(symbol.definition, ir::Definition::Alias(_)),
    };
    !options.debug && module.assembly.is_empty() && !module.symbols().any(|(_, symbol)| is_tied(symbol))
}

fn list(first: LLVMValueRef, next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> Vec<LLVMValueRef> {
    let live = |value: LLVMValueRef| (!value.is_null()).then_some(value);
    // SAFETY: each value is in its module's list.
    successors(live(first), |&value| live(unsafe { next(value) })).collect()
}

fn functions_and_variables(unit: &Unit) -> [Vec<LLVMValueRef>; 2] {
    // SAFETY: the module is live.
    unsafe {
        [
            list(LLVMGetFirstFunction(unit.module), LLVMGetNextFunction),
            list(LLVMGetFirstGlobal(unit.module), LLVMGetNextGlobal),
        ]
    }
}

/// Divides the functions into runs of about equal size. Their number is a power of two, as most core counts are.
fn divide(sizes: &[usize]) -> Vec<Range<usize>> {
    let total: usize = sizes.iter().sum();
    let count = 1 << (total / PART_SIZE).clamp(1, MOST_PARTS).ilog2();
    let (mut parts, mut start, mut done) = (Vec::new(), 0, 0);
    for (index, size) in sizes.iter().enumerate() {
        done += size;
        if parts.len() + 1 < count && done < total && done * count >= total * (parts.len() + 1) {
            parts.push(std::mem::replace(&mut start, index + 1)..index + 1);
        }
    }
    parts.push(start..sizes.len());
    parts
}

pub fn emit(unit: &Unit, name: &str, options: &Options, join: Join) -> Result<Vec<u8>> {
    let [functions, variables] = functions_and_variables(unit);
    // SAFETY: these are functions.
    let sizes: Vec<_> =
        functions.iter().map(|&f| unsafe { missing::pragmacc_instruction_count(f) }).collect();
    let parts = divide(&sizes);
    if parts.len() == 1 {
        return unit.emit(Output::Object);
    }
    let locals: Vec<_> = functions.into_iter().chain(variables).filter_map(expose).collect();
    // SAFETY: the module is live, and the buffer is the caller's.
    let bitcode = unsafe { crate::take_buffer(LLVMWriteBitcodeToMemoryBuffer(unit.module)) };

    let (waiting, results) = (Mutex::new(parts.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || waiting.lock().expect("no thread panics").next();
    let work = || {
        while let Some((index, part)) = next() {
            let result = emit_part(&bitcode, part, name, options);
            results.lock().expect("no thread panics").push((index, result));
        }
    };
    std::thread::scope(|scope| {
        for token in spare_cores().take(parts.len() - 1) {
            // If no thread starts, this one does its work.
            _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                work();
                drop(token);
            });
        }
        work();
    });
    let mut results = results.into_inner().expect("no thread panics");
    results.sort_by_key(|&(index, _)| index);
    let mut objects = Vec::new();
    for (_, result) in results {
        let (object, diagnostics) = result?;
        unit.add_diagnostics(diagnostics);
        objects.push(object);
    }
    join(&objects, &locals)
        .or_else(|cause| error(Span::NONE, format!("cannot join the parts of {name}: {cause}")))
}

const STACK_SIZE: usize = 64 << 20;

/// One item for each thread that may start. Under a parallel `make`, it holds that thread's job slot.
fn spare_cores() -> impl Iterator<Item = Option<jobserver::Acquired>> {
    // SAFETY: the descriptors are checked to be pipes, and the compiler has opened none itself.
    let server = unsafe { jobserver::Client::from_env_ext(true) }.client;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (1..cores).map_while(move |_| match &server {
        Ok(server) => server.try_acquire().ok()?.map(Some),
        Err(error) => {
            use jobserver::FromEnvErrorKind::{NoEnvVar, NoJobserver};
            matches!(error.kind(), NoEnvVar | NoJobserver).then_some(None)
        }
    })
}

/// Lets other parts refer to a symbol. Gives its name if it was local.
fn expose(global: LLVMValueRef) -> Option<String> {
    use LLVMLinkage::*;
    // SAFETY: the global is live, and names come with their lengths.
    unsafe {
        if !matches!(LLVMGetLinkage(global), LLVMInternalLinkage | LLVMPrivateLinkage) {
            return None;
        }
        let mut length = 0;
        LLVMGetValueName2(global, &mut length);
        if length == 0 {
            LLVMSetValueName2(global, c".".as_ptr(), 1);
        }
        LLVMSetLinkage(global, LLVMExternalLinkage);
        LLVMSetVisibility(global, LLVMVisibility::LLVMHiddenVisibility);
        let name = LLVMGetValueName2(global, &mut length);
        Some(String::from_utf8_lossy(crate::bytes(name, length)).into_owned())
    }
}

/// The first part also defines every variable.
fn emit_part(
    bitcode: &[u8],
    part: &Range<usize>,
    name: &str,
    options: &Options,
) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let mut unit = Unit::new(Machine::Host, name, options)?;
    // SAFETY: the bitcode outlives the unit, whose context owns the new module, which owns the buffer.
    unsafe {
        let buffer =
            LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr(), 0);
        let mut module = null_mut();
        assert_eq!(LLVMGetBitcodeModuleInContext2(unit.context, buffer, &mut module), 0, "LLVM wrote it");
        unit.module = module;
        let [functions, variables] = functions_and_variables(&unit);
        for (index, function) in functions.into_iter().enumerate() {
            missing::pragmacc_settle_body(function, part.contains(&index));
        }
        for variable in
            variables.into_iter().filter(|&variable| part.start > 0 && LLVMIsDeclaration(variable) == 0)
        {
            if LLVMGetLinkage(variable) == LLVMLinkage::LLVMAppendingLinkage {
                LLVMDeleteGlobal(variable);
            } else {
                LLVMSetInitializer(variable, null_mut());
                LLVMSetLinkage(variable, LLVMLinkage::LLVMExternalLinkage);
            }
        }
    }
    Ok((unit.emit(Output::Object)?, unit.take_diagnostics()))
}
