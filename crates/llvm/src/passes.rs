//! LLVM's standard pipeline, with the choices that Clang makes at each level, in steps between which a module
//! can be split.

use std::ffi::{CStr, c_char, c_void};

use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::unit::{Machine, Unit};
use crate::{Level, Options};

unsafe extern "C" {
    fn pragmacc_new_passes(
        module: LLVMModuleRef,
        machine: LLVMTargetMachineRef,
        vectorize_loops: bool,
        vectorize_blocks: bool,
        unroll: bool,
    ) -> *mut c_void;
    fn pragmacc_delete_passes(passes: *mut c_void);
    fn pragmacc_run_named(passes: *mut c_void, text: *const c_char);
    fn pragmacc_simplify(passes: *mut c_void, level: u32);
    fn pragmacc_finish(passes: *mut c_void, level: u32);
    fn pragmacc_exempt_huge_functions(passes: *mut c_void);
    fn pragmacc_cut_long_blocks(passes: *mut c_void);
    fn pragmacc_tune(module: LLVMModuleRef);
    fn pragmacc_become_part(passes: *mut c_void);
}

/// The handle is valid until this is dropped.
pub struct Passes<'u> {
    handle: *mut c_void,
    level: Level,
    /// Then the code is tuned for the CPU, and the time spent on huge functions is bounded.
    optimizes_host: bool,
    unit: &'u Unit,
}

impl<'u> Passes<'u> {
    pub fn new(unit: &'u Unit, options: &Options) -> Passes<'u> {
        let level = options.level;
        let thorough = !matches!(level, Level::O0 | Level::O1);
        let loops = options.vectorize_loops.unwrap_or(thorough && level != Level::Oz);
        let [blocks, unroll] =
            [options.vectorize_blocks, options.unroll_loops].map(|it| it.unwrap_or(thorough));
        // SAFETY: the unit outlives the result.
        let handle = unsafe { pragmacc_new_passes(unit.module, unit.target, loops, blocks, unroll) };
        let optimizes_host = level != Level::O0 && unit.machine == Machine::Host;
        if optimizes_host {
            // SAFETY: the handle is valid.
            unsafe { pragmacc_exempt_huge_functions(handle) };
        }
        Passes { handle, level, optimizes_host, unit }
    }

    fn run_named(&self, text: &CStr) {
        // SAFETY: the handle is valid.
        unsafe { pragmacc_run_named(self.handle, text.as_ptr()) }
    }

    /// What is cheap and needs the whole module: constants across calls, what functions and variables are used
    /// for, and which of them are dead.
    pub fn survey(&self) {
        self.run_named(
            c"inferattrs,always-inline,function(lower-expect,simplifycfg,sroa,early-cse),ipsccp,globalopt,\
              globaldce,cgscc(function-attrs)",
        );
    }

    /// The first half, which inlines.
    pub fn simplify(&self) {
        match self.level {
            Level::O0 => self.run_named(c"always-inline"),
            // SAFETY: the handle is valid.
            level => unsafe { pragmacc_simplify(self.handle, level as u32) },
        }
    }

    /// The second half, which vectorises and unrolls each function alone.
    pub fn finish(&self) {
        if self.level != Level::O0 {
            // SAFETY: the handle is valid.
            unsafe { pragmacc_finish(self.handle, self.level as u32) }
        }
        if self.optimizes_host {
            // SAFETY: the handle and the module are valid.
            unsafe {
                pragmacc_tune(self.unit.module);
                pragmacc_cut_long_blocks(self.handle)
            }
        }
    }

    /// Call it while the module is still whole. It finds the variables that no pointer can reach, which a part
    /// could not, and the later passes go on using that. They also keep the data of other parts' constants.
    pub fn become_part(&self) {
        // SAFETY: the handle is valid.
        unsafe { pragmacc_become_part(self.handle) }
    }

    pub fn run_all(&self) {
        self.simplify();
        self.finish();
    }
}

impl Drop for Passes<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing uses the handle afterwards.
        unsafe { pragmacc_delete_passes(self.handle) }
    }
}
