//! The flags that build systems and distributions add: debugging, hardening, tuning and questions.

use super::table::Action::*;
use super::table::{Flag, Outcome, flag, set};
use crate::options::Options;

fn debug(options: &mut Options, level: &str) -> Outcome {
    (options.backend.debug, options.only_lines) = match level.strip_prefix("gdb").unwrap_or(level) {
        "0" => (false, false),
        "1" | "line-tables-only" => (true, true),
        "" | "2" | "3" | "dwarf" => (true, false),
        _ => return Err(format!("'-g{level}' is not supported")),
    };
    Ok(())
}

fn prefix_map(options: &mut Options, text: &str, in_macros: bool, in_dwarf: bool) -> Outcome {
    let (old, new) = text.rsplit_once('=').ok_or(format!("a prefix map is OLD=NEW, not '{text}'"))?;
    options.preprocess.macro_paths.0.extend(in_macros.then(|| (old.into(), new.into())));
    options.backend.debug_paths.0.extend(in_dwarf.then(|| (old.into(), new.into())));
    Ok(())
}

fn function_align(options: &mut Options, text: &str) -> Outcome {
    let bytes = text.split(':').next().and_then(|bytes| bytes.parse::<u16>().ok());
    let bytes = u32::from(bytes.ok_or(format!("'{text}' is no alignment"))?);
    options.backend.function_align = (bytes > 1).then(|| bytes.next_power_of_two());
    Ok(())
}

const ZEROED: &[&str] =
    &["skip", "used-gpr-arg", "used-gpr", "used-arg", "used", "all-gpr-arg", "all-gpr", "all-arg", "all"];

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    flag("-g", "\tDescribe the program for a debugger; -g1 gives only lines", Joined(debug)),
    flag("-gdwarf-", "", Choice(&["2", "3", "4", "5"], |o, n| {
        (o.backend.debug, o.backend.dwarf_version) = (true, Some(n as u32 + 2))
    })),
    flag("-ffile-prefix-map=", "", Joined(|o, text| prefix_map(o, text, true, true))),
    flag("-fmacro-prefix-map=", "", Joined(|o, text| prefix_map(o, text, true, false))),
    flag("-fdebug-prefix-map=", "", Joined(|o, text| prefix_map(o, text, false, true))),

    flag("-fcf-protection", "", Plain(|o| o.backend.control_flow_protection = (true, true))),
    flag("-fcf-protection=", "", Choice(&["none", "branch", "return", "full"],
        |o, n| o.backend.control_flow_protection = (n & 1 != 0, n & 2 != 0))),
    flag("-ftrivial-auto-var-init=", "", Choice(&["uninitialized", "zero", "pattern"],
        |o, n| o.semantics.initial_byte = [None, Some(0), Some(0xfe)][n])),
    flag("-fzero-call-used-regs=", "", Choice(ZEROED, |o, n| o.backend.zeroed_registers = Some(ZEROED[n]))),
    flag("-fdelete-null-pointer-checks", "", Switch(|o, on| o.backend.null_is_valid = !on)),
    flag("-fexceptions", "", Switch(|o, on| o.semantics.exceptions = on)),
    flag("-fplt", "", Switch(|o, on| o.backend.no_plt = !on)),
    flag("-mred-zone", "", Plain(|o| o.backend.no_red_zone = false)),
    flag("-mno-red-zone", "", Plain(|o| o.backend.no_red_zone = true)),
    flag("-foptimize-sibling-calls", "", Switch(|o, on| o.backend.no_tail_calls = !on)),
    flag("-fjump-tables", "", Switch(|o, on| o.backend.no_jump_tables = !on)),
    flag("-falign-functions=", "", Joined(function_align)),
    flag("-funroll-all-loops", "", Plain(|o| o.backend.unroll_loops = Some(true))),
    // Assuming nothing of any library function covers the one that is named.
    flag("-fno-builtin-", "", Joined(|o, _| { o.backend.no_builtins = true; Ok(()) })),

    flag("--sysroot -isysroot", "", Value(|o, path| set(&mut o.sysroot, path))),
    flag("-print- --print-", "", Joined(|o, what| set(&mut o.query, format!("-print-{what}")))),
    flag("-dumpfullversion", "", Plain(|o| o.answer = Some(format!("{}.2.0\n", super::GCC_VERSION)))),

    // These permit an optimisation or steer one of GCC's passes, and the program means the same.
    flag("--param", "", Value(|_, _| Ok(()))),
    flag("-flto -falign- -fno-align- -ftree- -fno-tree- -fipa- -fno-ipa- -fgcse -fno-gcse -fschedule- -fno-schedule- \
          -fsched- -floop- -fgraphite -finline-limit -fvect-cost-model= -freorder- -fno-reorder- -fstrict-flex-arrays \
          -frandom-seed= -ftls-model= -mtls-dialect= -fvar-tracking -fno-var-tracking", "", SatisfiedFamily),
    flag("-ffat-lto-objects -fno-fat-lto-objects -fuse-linker-plugin -fno-use-linker-plugin -fexpensive-optimizations \
          -fstrength-reduce -fno-strength-reduce -fpeel-loops -funswitch-loops -fprefetch-loop-arrays -fweb \
          -frename-registers -fno-crossjumping -fno-defer-pop -fmerge-constants -fmerge-all-constants \
          -fno-merge-constants -fno-merge-all-constants -fno-inline-functions -fno-inline-functions-called-once \
          -fno-inline-small-functions -fno-partial-inlining -fconserve-stack -fstrict-enums -fno-ident -fident \
          -funsafe-math-optimizations -fassociative-math -fno-associative-math -freciprocal-math -fno-reciprocal-math \
          -ffinite-math-only -fno-signed-zeros -fcx-limited-range -fno-cx-limited-range -fcx-fortran-rules \
          -fno-signaling-nans -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-short-enums -fsigned-bitfields \
          -fdollars-in-identifiers -finput-charset=UTF-8 -fexec-charset=UTF-8 -fno-sanitize=all -fno-stack-check \
          -fvisibility-inlines-hidden -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mieee-fp -masm=att \
          -maccumulate-outgoing-args", "", Satisfied),
    // These change only how messages and debug information are presented.
    flag("-fdiagnostics-color -fdiagnostics-show- -fno-diagnostics-show- -fdiagnostics-urls= -fmessage-length= \
          -fmax-errors= -ftrack-macro-expansion -gz", "", SatisfiedFamily),
    flag("-gcolumn-info -gno-column-info -grecord-gcc-switches -gno-record-gcc-switches -gstrict-dwarf \
          -gno-strict-dwarf -fno-eliminate-unused-debug-types -feliminate-unused-debug-types", "", Satisfied),
];
