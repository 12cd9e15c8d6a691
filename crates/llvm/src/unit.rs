//! One LLVM module with its context and target machine: verifying and emitting it.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Once;

use llvm_sys::LLVMDiagnosticSeverity as Severity;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use source::{Diagnostic, Span};

use crate::{CodeModel, Level, Options, Output, Result, c_string, error, missing, take_message};

#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Host,
    Nvptx,
}

/// Owns its three handles, which are valid until it is dropped.
pub struct Unit {
    pub machine: Machine,
    pub context: LLVMContextRef,
    pub module: LLVMModuleRef,
    pub target: LLVMTargetMachineRef,
    /// Boxed, since the context holds its address.
    diagnostics: Box<RefCell<Vec<Diagnostic>>>,
}

/// The `srcloc` of an `asm` statement, which comes back with LLVM's diagnostics about it.
pub fn cookie(span: Span) -> u64 {
    u64::from(span.hi) << 32 | u64::from(span.lo)
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, list: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the list of the unit that owns the context.
    unsafe {
        let mut cookie = 0;
        let about_asm = missing::pragmacc_asm_diagnostic(info, &mut cookie);
        let is_error = match LLVMGetDiagInfoSeverity(info) {
            Severity::LLVMDSError => true,
            // The other warnings are about loop hints, which are only hints.
            Severity::LLVMDSWarning if about_asm => false,
            _ => return,
        };
        let text = take_message(LLVMGetDiagInfoDescription(info));
        let mut lines = text.lines();
        let mut message = lines.next().unwrap_or_default();
        if about_asm {
            // Drop LLVM's own idea of the place: `<inline asm>:1:2: ` before, or ` at line 7` after.
            message = message
                .strip_prefix("<inline asm>:")
                .and_then(|rest| rest.split_once(' '))
                .map_or(message, |x| x.1);
            message = message.rsplit_once(" at line ").map_or(message, |x| x.0);
        }
        let span = Span { lo: cookie as u32, hi: (cookie >> 32) as u32 };
        let mut diagnostic = if is_error {
            Diagnostic::error(span, message)
        } else {
            Diagnostic::warning(span, "inline-asm", message)
        };
        if let Some(line) = lines.next().filter(|_| about_asm) {
            diagnostic = diagnostic.note(format!("in the assembly line '{}'", line.trim()));
        }
        (*list.cast::<RefCell<Vec<Diagnostic>>>()).borrow_mut().push(diagnostic);
    }
}

/// LLVM cannot go on after one of these, and would abort. No output file has been opened yet.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    eprintln!("pragmacc: error: cannot generate code: {reason}");
    std::process::exit(1);
}

pub fn initialize(machine: Machine) {
    static HOST: Once = Once::new();
    static NVPTX: Once = Once::new();
    // SAFETY: each registration runs once, before its target is looked up.
    unsafe {
        HOST.call_once(|| {
            missing::pragmacc_run_late_constructors();
            llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(on_fatal_error));
            LLVMInitializeX86TargetInfo();
            LLVMInitializeX86Target();
            LLVMInitializeX86TargetMC();
            LLVMInitializeX86AsmPrinter();
            LLVMInitializeX86AsmParser();
            LLVMInitializeNVPTXTargetInfo();
        });
        if machine == Machine::Nvptx {
            NVPTX.call_once(|| {
                LLVMInitializeNVPTXTarget();
                LLVMInitializeNVPTXTargetMC();
                LLVMInitializeNVPTXAsmPrinter();
            });
        }
    }
}

impl Unit {
    pub fn new(machine: Machine, name: &str, options: &Options) -> Result<Unit> {
        use LLVMCodeGenOptLevel::*;
        initialize(machine);
        let (triple, cpu, features, level, model) = match machine {
            Machine::Host => {
                let cpu = &options.cpu;
                (c"x86_64-pc-linux-gnu", &*cpu.name, cpu.feature_string(), options.level, options.code_model)
            }
            // Newer drivers compile this PTX for any later GPU.
            Machine::Nvptx => (c"nvptx64-nvidia-cuda", "sm_70", "+ptx70".into(), Level::O3, CodeModel::Small),
        };
        let level = match level {
            Level::O0 => LLVMCodeGenLevelNone,
            Level::O1 => LLVMCodeGenLevelLess,
            Level::O2 | Level::Os | Level::Oz => LLVMCodeGenLevelDefault,
            Level::O3 => LLVMCodeGenLevelAggressive,
        };
        let model = match model {
            CodeModel::Small => LLVMCodeModel::LLVMCodeModelDefault,
            CodeModel::Medium => LLVMCodeModel::LLVMCodeModelMedium,
            CodeModel::Large => LLVMCodeModel::LLVMCodeModelLarge,
        };
        let (cpu, features, name) = (c_string(cpu), c_string(&features), c_string(name));
        // SAFETY: the strings outlive the calls, and every handle is one that LLVM has just made.
        unsafe {
            let (mut kind, mut message) = (null_mut(), null_mut());
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut kind, &mut message) != 0 {
                return error(Span::NONE, take_message(message));
            }
            let pic = LLVMRelocMode::LLVMRelocPIC;
            let target = LLVMCreateTargetMachine(
                kind,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level,
                pic,
                model,
            );
            missing::pragmacc_set_sections(target, options.function_sections, options.data_sections);
            let context = LLVMContextCreate();
            LLVMContextSetDiscardValueNames(context, 1);
            let module = LLVMModuleCreateWithNameInContext(name.as_ptr(), context);
            LLVMSetTarget(module, triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(target);
            LLVMSetModuleDataLayout(module, layout);
            LLVMDisposeTargetData(layout);
            let unit = Unit { machine, context, module, target, diagnostics: Box::default() };
            let list = std::ptr::from_ref(&*unit.diagnostics).cast_mut().cast();
            LLVMContextSetDiagnosticHandler(context, Some(on_diagnostic), list);
            Ok(unit)
        }
    }

    pub fn add_diagnostics(&self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.borrow_mut().extend(diagnostics);
    }

    /// What LLVM has reported so far. An `asm` statement that was inlined twice is reported once.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let mut seen = hashbrown::HashSet::new();
        let mut list = self.diagnostics.take();
        list.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
        list
    }

    pub fn verify(&self, is_needed: bool) -> Result<()> {
        if !is_needed && !cfg!(debug_assertions) {
            return Ok(());
        }
        let mut message = null_mut();
        // SAFETY: the module is live, and the message is the caller's.
        let (broken, message) = unsafe {
            let broken = LLVMVerifyModule(
                self.module,
                LLVMVerifierFailureAction::LLVMReturnStatusAction,
                &mut message,
            );
            (broken != 0, take_message(message))
        };
        if broken {
            error(Span::NONE, format!("LLVM rejects the module: {}", message.trim_end()))
        } else {
            Ok(())
        }
    }

    pub fn emit(&self, output: Output) -> Result<Vec<u8>> {
        // SAFETY: the handles are live, and the buffer is copied before it is freed.
        unsafe {
            let kind = match output {
                Output::Llvm => return Ok(take_message(LLVMPrintModuleToString(self.module)).into_bytes()),
                Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
                Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
            };
            let (mut message, mut buffer) = (null_mut(), null_mut());
            if LLVMTargetMachineEmitToMemoryBuffer(self.target, self.module, kind, &mut message, &mut buffer)
                != 0
            {
                return error(Span::NONE, take_message(message));
            }
            Ok(crate::take_buffer(buffer))
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: nothing uses the handles afterwards. The context frees its modules.
        unsafe {
            LLVMContextDispose(self.context);
            LLVMDisposeTargetMachine(self.target);
        }
    }
}
