//! The functions of `missing.cpp`.

use std::ffi::c_char;

use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::c_string;

type Visit = unsafe extern "C" fn(list: &mut Vec<String>, name: *const u8, length: usize);

#[allow(improper_ctypes)] // C++ only passes the list back.
unsafe extern "C" {
    fn pragmacc_cpus(tune: bool, visit: Visit, list: &mut Vec<String>);
    fn pragmacc_cpu_features(cpu: *const c_char, visit: Visit, list: &mut Vec<String>);
    fn pragmacc_implied_features(feature: *const c_char, enabled: bool, visit: Visit, list: &mut Vec<String>);

    /// Must precede any use of LLVM but for its tables of CPUs, which need no constructor.
    pub fn pragmacc_run_late_constructors();
    /// Also selects `.init_array` over `.ctors`, and lets DWARF describe the arguments of calls.
    pub fn pragmacc_set_sections(machine: LLVMTargetMachineRef, per_function: bool, per_variable: bool);
    /// Says that the symbol is defined in the same executable or shared library.
    pub fn pragmacc_set_dso_local(global: LLVMValueRef);
    pub fn pragmacc_instruction_count(function: LLVMValueRef) -> usize;
    /// Leaves a declaration with external linkage.
    pub fn pragmacc_delete_body(function: LLVMValueRef);
    /// Adds globals to `llvm.compiler.used`.
    pub fn pragmacc_keep(module: LLVMModuleRef, globals: *mut LLVMValueRef, count: usize);
    /// The value of the `memory` attribute for a function that only reads, or touches nothing.
    pub safe fn pragmacc_memory_effects(reads: bool) -> u64;
    /// A node that equals no other. Its first operand, if it has any, becomes the node itself.
    pub fn pragmacc_distinct_node(
        context: LLVMContextRef,
        operands: *mut LLVMMetadataRef,
        count: usize,
    ) -> LLVMMetadataRef;
    /// A unit of C, without an index of names.
    pub fn pragmacc_compile_unit(
        builder: LLVMDIBuilderRef,
        file: LLVMMetadataRef,
        producer: *const c_char,
        optimized: bool,
        kind: llvm_sys::debuginfo::LLVMDWARFEmissionKind,
    ) -> LLVMMetadataRef;
    /// A pointer type that names no address space.
    pub fn pragmacc_pointer_type(builder: LLVMDIBuilderRef, to: LLVMMetadataRef) -> LLVMMetadataRef;
    /// An array's range, whose length is in a variable.
    pub fn pragmacc_variable_range(builder: LLVMDIBuilderRef, count: LLVMMetadataRef) -> LLVMMetadataRef;
    /// Makes a temporary node permanent, and equal to no other.
    pub fn pragmacc_make_distinct(temporary: LLVMMetadataRef) -> LLVMMetadataRef;
    pub fn pragmacc_set_members(record: LLVMMetadataRef, members: LLVMMetadataRef);
    /// Whether the diagnostic is about assembly text, and if so its statement's `srcloc`.
    pub fn pragmacc_asm_diagnostic(diagnostic: LLVMDiagnosticInfoRef, cookie: &mut u64) -> bool;
}

fn collect(call: impl FnOnce(Visit, &mut Vec<String>)) -> Vec<String> {
    unsafe extern "C" fn push(list: &mut Vec<String>, name: *const u8, length: usize) {
        // SAFETY: LLVM passes a string with its length.
        list.push(String::from_utf8_lossy(unsafe { crate::bytes(name.cast(), length) }).into_owned());
    }
    let mut list = Vec::new();
    call(push, &mut list);
    list
}

/// The 64-bit CPUs that `-march`, or else `-mtune`, may name.
pub fn cpus(tune: bool) -> Vec<String> {
    // SAFETY: the function only calls `visit` with `list`.
    collect(|visit, list| unsafe { pragmacc_cpus(tune, visit, list) })
}

/// None if there is no such CPU.
pub fn cpu_features(cpu: &str) -> Option<Vec<String>> {
    cpus(false).iter().any(|known| known == cpu).then(|| {
        // SAFETY: LLVM knows the CPU.
        collect(|visit, list| unsafe { pragmacc_cpu_features(c_string(cpu).as_ptr(), visit, list) })
    })
}

/// The features that follow one on or off. Turning off a feature that exists gives at least itself.
pub fn implied_features(feature: &str, enabled: bool) -> Vec<String> {
    // SAFETY: any name may be asked about.
    collect(|visit, list| unsafe {
        pragmacc_implied_features(c_string(feature).as_ptr(), enabled, visit, list)
    })
}
