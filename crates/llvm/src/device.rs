//! Gives a device module its maths functions, from NVIDIA's `libdevice`.

use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use llvm_sys::LLVMLinkage;
use llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use source::{Diagnostic, Span};

use crate::unit::Unit;
use crate::{Options, Result, error};

/// Where NVIDIA's installer and Debian's package put the toolkit.
const USUAL_ROOTS: &[&str] = &["/usr/local/cuda", "/usr/lib/cuda"];

/// The functions of a module that outlives the list.
unsafe fn functions(module: LLVMModuleRef) -> Vec<LLVMValueRef> {
    let present = |function: LLVMValueRef| (!function.is_null()).then_some(function);
    // SAFETY: the caller's module is live.
    unsafe {
        std::iter::successors(present(LLVMGetFirstFunction(module)), |&last| {
            present(LLVMGetNextFunction(last))
        })
        .collect()
    }
}

unsafe fn name_of(function: LLVMValueRef) -> String {
    let mut length = 0;
    // SAFETY: the caller's function is live, and its name is copied at once.
    unsafe {
        String::from_utf8_lossy(crate::bytes(LLVMGetValueName2(function, &mut length), length)).into_owned()
    }
}

/// The functions that the module calls and does not define, apart from intrinsics.
fn undefined(unit: &Unit) -> Vec<String> {
    // SAFETY: the unit's module is live, and each name is copied at once.
    unsafe {
        let needed = |&f: &LLVMValueRef| {
            LLVMIsDeclaration(f) != 0 && LLVMGetIntrinsicID(f) == 0 && !LLVMGetFirstUse(f).is_null()
        };
        functions(unit.module).into_iter().filter(needed).map(|function| name_of(function)).collect()
    }
}

/// Where the module first refers to a symbol.
fn first_use(module: &ir::Module, name: &str) -> Span {
    let (wanted, mut place) = (module.lookup(name), None);
    for (_, symbol) in module.symbols() {
        symbol.references(&mut |used, span| place = place.or((Some(used) == wanted).then_some(span)));
    }
    place.unwrap_or_default()
}

pub fn link_libdevice(unit: &Unit, module: &ir::Module, options: &Options) -> Result<()> {
    let Some(needed) = undefined(unit).into_iter().find(|name| name.starts_with("__nv_")) else {
        return Ok(());
    };
    let chosen = options.cuda_path.clone().or_else(|| std::env::var_os("CUDA_HOME").map(PathBuf::from));
    let roots = chosen.map_or_else(|| USUAL_ROOTS.iter().map(PathBuf::from).collect(), |root| vec![root]);
    let paths: Vec<_> = roots.iter().map(|root| root.join("nvvm/libdevice/libdevice.10.bc")).collect();
    let Some(path) = paths.iter().find(|path| path.exists()) else {
        let message =
            format!("'{}' on a GPU needs NVIDIA's libdevice, which was not found", &needed["__nv_".len()..]);
        let searched: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Diagnostic::error(first_use(module, &needed), message)
            .note(format!("looked for {}", searched.join(" and ")))
            .help(
                "run 'pip install --target DIR nvidia-cuda-nvcc-cu12' and pass --cuda-path=DIR/nvidia/cuda_nvcc, \
                 or set CUDA_HOME to a CUDA toolkit",
            )
            .into());
    };
    link_needed(unit, path)
}

fn link_needed(unit: &Unit, path: &Path) -> Result<()> {
    let failed =
        |why: &dyn std::fmt::Display| error(Span::NONE, format!("cannot use {}: {why}", path.display()));
    let bitcode = match std::fs::read(path) {
        Ok(bitcode) => bitcode,
        Err(why) => return failed(&why),
    };
    // SAFETY: the lazily read module owns its copy of the bitcode, and linking consumes that module.
    unsafe {
        let buffer =
            LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr());
        let mut library = null_mut();
        if LLVMGetBitcodeModuleInContext2(unit.context, buffer, &mut library) != 0 {
            return failed(&"it is not LLVM bitcode");
        }
        LLVMSetTarget(library, LLVMGetTarget(unit.module));
        LLVMSetDataLayout(library, LLVMGetDataLayoutStr(unit.module));
        // The linker reads and copies a function with this linkage only if something refers to it.
        for function in functions(library) {
            if LLVMIsDeclaration(function) == 0
                && LLVMGetLinkage(function) == LLVMLinkage::LLVMExternalLinkage
            {
                LLVMSetLinkage(function, LLVMLinkage::LLVMLinkOnceODRLinkage);
            }
        }
        if llvm_sys::linker::LLVMLinkModules2(unit.module, library) != 0 {
            return failed(&"it does not link with the program");
        }
    }
    Ok(())
}

/// Hides what came from libdevice.
pub fn internalize(unit: &Unit, module: &ir::Module) {
    // SAFETY: the unit's module is live.
    unsafe {
        for function in functions(unit.module) {
            let is_own = module.lookup(&name_of(function)).is_some_and(|symbol| module[symbol].is_defined());
            if LLVMIsDeclaration(function) == 0 && !is_own {
                LLVMSetLinkage(function, LLVMLinkage::LLVMInternalLinkage);
            }
        }
    }
}
