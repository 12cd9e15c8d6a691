//! Every flag, once: how it is written, what it does, and its line in `--help`.

use std::ffi::{OsStr, OsString};

use llvm::{CodeModel, Level, StackProtector};
use preprocess::{MacroFlag, Pic, Standard, TextFormat};

use crate::options::{Goal, Language, Options};
use crate::{dependencies, host};

const OPENMP_6_0: u32 = 202411;
const OPENACC_3_4: u32 = 202506;

pub type Outcome = Result<(), String>;

#[derive(Clone, Copy)]
pub enum Action {
    Plain(fn(&mut Options)),
    /// `-fname` or `-fno-name`.
    Switch(fn(&mut Options, bool)),
    /// Text follows the name in the same argument.
    Joined(fn(&mut Options, &str) -> Outcome),
    /// A value follows in the same argument, after `=` for a long flag, or in the next.
    Value(fn(&mut Options, &OsStr) -> Outcome),
    /// One of several words follows the name. The function is given its index.
    Choice(&'static [&'static str], fn(&mut Options, usize)),
    /// The flag goes to the linker as it is.
    Linker,
    /// The flag and its value go to the linker.
    LinkerValue,
    /// The flag asks for what the compiler does anyway, or allows what it never does.
    Satisfied,
    /// So does any flag that starts with the name.
    SatisfiedFamily,
    /// Any flag that starts with the name would have an effect that is not implemented.
    Unsupported,
}

pub struct Flag {
    /// Separated by spaces.
    pub names: &'static str,
    pub action: Action,
    /// The value's name, a tab, and the description. A flag without one is listed by name only.
    pub help: &'static str,
}

pub const fn flag(names: &'static str, help: &'static str, action: Action) -> Flag {
    Flag { names, action, help }
}

fn push<T: From<OsString>>(list: &mut Vec<T>, value: &OsStr) -> Outcome {
    list.push(value.to_owned().into());
    Ok(())
}

pub fn set<T: From<V>, V>(place: &mut Option<T>, value: V) -> Outcome {
    *place = Some(value.into());
    Ok(())
}

fn macro_flag(options: &mut Options, kind: fn(String) -> MacroFlag, value: &OsStr) -> Outcome {
    let text = value.to_str().ok_or(format!("the macro '{}' is not UTF-8", value.display()))?;
    options.preprocess.macros.push(kind(text.into()));
    Ok(())
}

fn language(options: &mut Options, name: &OsStr) -> Outcome {
    options.language = match name.to_str().unwrap_or_default() {
        "none" => None,
        "c" | "c-header" => Some(Language::C),
        "cpp-output" => Some(Language::PreprocessedC),
        "ir" => Some(Language::Ir),
        "mlir" => Some(Language::Mlir),
        "assembler" => Some(Language::Assembly),
        "assembler-with-cpp" => Some(Language::AssemblyWithDirectives),
        _ => return Err(format!("the language '{}' is not supported", name.display())),
    };
    Ok(())
}

fn standard(options: &mut Options, name: &str) -> Outcome {
    options.preprocess.standard =
        Standard::from_name(name).ok_or(format!("unknown C standard '{name}'; try c11, gnu17 or c23"))?;
    Ok(())
}

fn optimization(options: &mut Options, level: &str) -> Outcome {
    options.backend.level = match (level, level.parse::<u32>()) {
        (_, Ok(0)) => Level::O0,
        ("" | "g", _) | (_, Ok(1)) => Level::O1,
        (_, Ok(2)) => Level::O2,
        ("fast", _) | (_, Ok(_)) => Level::O3,
        ("s", _) => Level::Os,
        ("z", _) => Level::Oz,
        _ => return Err(format!("unknown optimisation level '-O{level}'")),
    };
    options.fast_level = level == "fast";
    Ok(())
}

/// Our warnings, and the others that builds for GCC may ask for.
const WARNING_NAMES: &str = include_str!("warning_names.txt");

/// As in GCC, any name may be turned off, so that builds can silence other compilers' warnings.
fn warning(options: &mut Options, name: &str) -> Outcome {
    let bare = name.strip_prefix("error=").or_else(|| name.strip_prefix("error-")).unwrap_or(name);
    let (bare, known) = (bare.split('=').next().unwrap_or(bare), WARNING_NAMES.split_whitespace());
    if !(name.is_empty()
        || name.starts_with("no-")
        || bare.starts_with("analyzer-")
        || known.clone().any(|it| it == bare))
    {
        let flags = known.map(|it| format!("-W{it}"));
        return Err(format!("unknown flag '-W{name}'{}", super::suggestion(&format!("-W{bare}"), flags)));
    }
    options.warnings.apply_flag(&format!("-W{name}"));
    Ok(())
}

fn preprocessor_flags(options: &mut Options, list: &str) -> Outcome {
    // Here `-MD` and `-MMD` take the file's name.
    let words =
        list.split(',').flat_map(|word| [Some(word), matches!(word, "-MD" | "-MMD").then_some("-MF")]);
    super::apply_all(options, words.flatten().map(OsString::from).collect())
}

fn dependencies(options: &mut Options, alongside: bool, skip_system_headers: bool) {
    if alongside {
        options.dependencies.alongside = true;
    } else {
        options.stop_at(Goal::Dependencies);
    }
    options.dependencies.skip_system_headers = skip_system_headers;
}

fn target(options: &mut Options, name: Vec<u8>) -> Outcome {
    options.dependencies.targets.push(name);
    Ok(())
}

fn feature(options: &mut Options, name: &str) -> Outcome {
    options.cpu_flags.features.push(name.into());
    Ok(())
}

use Action::*;

/// Where several names fit an argument, the longest wins.
#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    flag("-o", "FILE\tWrite the result to FILE; '-' is standard output", Value(|o, path| set(&mut o.output, path))),
    flag("-c", "\tCompile to an object file", Plain(|o| o.stop_at(Goal::Object))),
    flag("-S", "\tCompile to assembly", Plain(|o| o.stop_at(Goal::Assembly))),
    flag("-E", "\tOnly preprocess", Plain(|o| o.stop_at(Goal::Preprocess))),
    flag("-fsyntax-only", "\tOnly check the program", Plain(|o| o.stop_at(Goal::Check))),
    flag("--emit=", "\tWrite that stage and stop",
        Choice(&["ir", "llvm", "ptx"], |o, n| o.stop_at([Goal::Ir, Goal::Llvm, Goal::Ptx][n]))),
    flag("--passes=", "A,B\tWith --emit=ir, run these IR passes first",
        Joined(|o, list| set(&mut o.passes, list.split_terminator(',').map(String::from).collect::<Vec<_>>()))),
    flag("-x", "LANGUAGE\tRead the next inputs as c, cpp-output, ir or assembler", Value(language)),

    flag("-fopenmp", "\tRun OpenMP directives", Switch(|o, on| o.preprocess.openmp = on.then_some(o.openmp_version.unwrap_or(OPENMP_6_0)))),
    flag("-fopenmp-simd", "\tRun only OpenMP's simd directives and loop transformations", Switch(|o, on| o.preprocess.openmp_simd = on)),
    flag("-fopenmp-version=", "N\tAccept OpenMP up to this version, from 3.1 to 6.0 (the default)", Joined(openmp_version)),
    flag("-fopenacc", "\tRun OpenACC directives", Switch(|o, on| o.preprocess.openacc = on.then_some(OPENACC_3_4))),
    flag("-fopt-info", "\tSay what became of each loop, and what is copied", Switch(|o, on| o.explain = on)),
    flag("--offload=", "\tAlso embed code for NVIDIA GPUs, or for the simulated GPU", Choice(&["nvptx", "sim", "none"],
        |o, n| o.offload = [lower::Gpu::Nvptx, lower::Gpu::Simulated].get(n).copied())),
    flag("--offload-managed", "\tLet the GPU use the host's memory, so that data clauses are not needed",
        Switch(|o, on| o.preprocess.managed_memory = on)),
    flag("--cuda-path", "DIR\tFind libdevice under DIR, not under CUDA_HOME",
        Value(|o, path| set(&mut o.backend.cuda_path, path))),

    flag("-O", "LEVEL\tOptimise: 0, 1, 2, 3, s, z or fast", Joined(optimization)),
    flag("-march=", "CPU\tUse that CPU's instructions; 'native' is this machine's",
        Joined(|o, name| set(&mut o.cpu_flags.arch, name))),
    flag("-mtune=", "CPU\tSchedule for that CPU", Joined(|o, name| set(&mut o.cpu_flags.tune, name))),
    flag("-m", "FEATURE\tTurn a CPU feature on or off, as in -mavx2 and -mno-fma", Joined(feature)),
    flag("-mprefer-vector-width=", "", Choice(&["128", "256", "512", "none"],
        |o, n| o.backend.preferred_vector_width = [128, 256, 512].get(n).copied())),
    flag("-mcmodel=", "", Choice(&["small", "medium", "large"],
        |o, n| o.backend.code_model = [CodeModel::Small, CodeModel::Medium, CodeModel::Large][n])),
    flag("-ffast-math", "\tLet floating-point results differ from IEEE's", Switch(|o, on| o.fast_math = Some(on))),
    flag("-ffp-contract=", "\tLet a multiply and an add fuse; 'on' is 'off', as in GCC 12",
        Choice(&["off", "on", "fast"], |o, n| o.semantics.contract = Some(n == 2))),
    flag("-fexcess-precision=", "\tHow _Float16 expressions round",
        Choice(&["standard", "fast", "16"], |o, n| o.preprocess.half_evaluates_as_half = n == 2)),
    flag("-fmath-errno", "", Switch(|o, on| o.semantics.no_math_errno = !on)),
    flag("-fwrapv", "\tMake signed overflow wrap around", Switch(|o, on| o.semantics.wrapping = on)),
    flag("-fstrict-overflow", "", Switch(|o, on| o.semantics.wrapping = !on)),
    flag("-fstrict-aliasing", "", Switch(|o, on| o.semantics.no_strict_aliasing = !on)),
    flag("-fcommon", "\tMerge tentative definitions across files", Switch(|o, on| o.semantics.common = on)),
    flag("-fvisibility=", "", Choice(&["default", "protected", "hidden"], |o, n| {
        o.semantics.visibility = [ast::Visibility::Default, ast::Visibility::Protected, ast::Visibility::Hidden][n]
    })),
    flag("-fPIC -fpic", "\tCompile for a shared library", Plain(|o| o.preprocess.pic = Pic::Library)),
    flag("-fPIE -fpie", "", Plain(|o| o.preprocess.pic = Pic::Executable)),
    flag("-fno-PIC -fno-pic -fno-PIE -fno-pie", "", Plain(|o| o.preprocess.pic = Pic::None)),
    flag("-ftree-vectorize -fvectorize", "", Switch(|o, on| {
        (o.backend.vectorize_loops, o.backend.vectorize_blocks) = (Some(on), Some(on))
    })),
    flag("-ftree-loop-vectorize", "", Switch(|o, on| o.backend.vectorize_loops = Some(on))),
    flag("-ftree-slp-vectorize -fslp-vectorize", "", Switch(|o, on| o.backend.vectorize_blocks = Some(on))),
    flag("-funroll-loops", "", Switch(|o, on| o.backend.unroll_loops = Some(on))),
    flag("-finline", "", Switch(|o, on| o.backend.no_inlining = !on)),
    flag("-fbuiltin", "", Switch(|o, on| o.backend.no_builtins = !on)),
    flag("-fomit-frame-pointer", "", Switch(|o, on| o.backend.frame_pointer = Some(!on))),
    flag("-fstack-protector", "", Switch(|o, on| o.backend.stack_protector = on.then_some(StackProtector::Arrays))),
    flag("-fstack-protector-strong", "", Plain(|o| o.backend.stack_protector = Some(StackProtector::Strong))),
    flag("-fstack-protector-all", "", Plain(|o| o.backend.stack_protector = Some(StackProtector::All))),
    flag("-fstack-clash-protection", "", Switch(|o, on| o.backend.stack_probes = on)),
    flag("-ffunction-sections", "", Switch(|o, on| o.backend.function_sections = on)),
    flag("-fdata-sections", "", Switch(|o, on| o.backend.data_sections = on)),

    flag("-std=", "STANDARD\tThe C standard, such as c11; the default is gnu17", Joined(standard)),
    flag("-ansi", "", Plain(|o| o.preprocess.standard = Standard { version: preprocess::Version::C89, gnu: false })),
    flag("-ffreestanding", "", Plain(|o| (o.preprocess.freestanding, o.backend.no_builtins) = (true, true))),
    flag("-funsigned-char", "", Switch(|o, on| o.preprocess.unsigned_char = on)),
    flag("-fsigned-char", "", Switch(|o, on| o.preprocess.unsigned_char = !on)),
    flag("-fgnu89-inline", "", Switch(|o, on| o.preprocess.gnu89_inline = on)),
    flag("-D", "NAME[=VALUE]\tDefine a macro", Value(|o, text| macro_flag(o, MacroFlag::Define, text))),
    flag("-U", "NAME\tUndefine a macro", Value(|o, text| macro_flag(o, MacroFlag::Undefine, text))),
    flag("-I", "DIR\tSearch DIR for headers", Value(|o, path| push(&mut o.preprocess.user_dirs, path))),
    flag("-iquote", "DIR\tSearch DIR for headers in quotes", Value(|o, path| push(&mut o.preprocess.quote_dirs, path))),
    flag("-isystem", "DIR\tSearch DIR for system headers", Value(|o, path| push(&mut o.preprocess.system_dirs, path))),
    flag("-idirafter", "", Value(|o, path| push(&mut o.preprocess.standard_dirs, path))),
    flag("-include", "FILE\tInclude FILE first", Value(|o, path| push(&mut o.preprocess.includes, path))),
    flag("-nostdinc", "", Plain(|o| o.preprocess.no_builtin_headers = true)),
    flag("-P", "", Plain(|o| if o.text_format != TextFormat::Macros { o.text_format = TextFormat::Plain })),
    flag("-dM", "", Plain(|o| o.text_format = TextFormat::Macros)),
    flag("-Wp,", "", Joined(preprocessor_flags)),
    flag("-M", "\tPrint the headers used, as a rule for make", Plain(|o| dependencies(o, false, false))),
    flag("-MM", "", Plain(|o| dependencies(o, false, true))),
    flag("-MD", "\tWrite that rule to a .d file while compiling", Plain(|o| dependencies(o, true, false))),
    flag("-MMD", "", Plain(|o| dependencies(o, true, true))),
    flag("-MF", "", Value(|o, path| set(&mut o.dependencies.file, path))),
    flag("-MT", "", Value(|o, name| target(o, name.as_encoded_bytes().into()))),
    flag("-MQ", "", Value(|o, name| target(o, dependencies::quote(name.as_ref())))),
    flag("-MP", "", Plain(|o| o.dependencies.phony_targets = true)),

    flag("-W", "WARNING\tTurn a warning on, as in -Wall, -Wno-unused and -Werror", Joined(warning)),
    flag("-w", "\tPrint no warnings", Plain(|o| _ = o.warnings.apply_flag("-w"))),
    flag("-pedantic", "", Plain(|o| _ = o.warnings.apply_flag("-pedantic"))),
    flag("-pedantic-errors", "", Plain(|o| _ = o.warnings.apply_flag("-pedantic-errors"))),

    flag("-l", "NAME\tLink with a library", LinkerValue),
    flag("-L", "DIR\tSearch DIR for libraries", LinkerValue),
    flag("-Wl,", "A,B\tPass flags to the linker", Joined(|o, list| { o.pass_to_linker(format!("-Wl,{list}")); Ok(()) })),
    flag("-fuse-ld=", "", Joined(|o, name| { o.pass_to_linker(format!("-fuse-ld={name}")); Ok(()) })),
    flag("-Wa,", "", Joined(|o, list| push(&mut o.assembler_flags, format!("-Wa,{list}").as_ref()))),
    flag("-Xlinker -z -T -u", "", LinkerValue),
    flag("-static", "\tLink without shared libraries", Linker),
    flag("-shared", "\tLink a shared library", Plain(|o| o.link_shared = true)),
    flag("--print-link-flags", "\tPrint what g++ or gfortran needs to link our objects; also with -shared",
        Plain(|o| o.query = Some("-print-link-flags".into()))),
    flag("-pthread", "", Plain(|o| {
        o.preprocess.target_macros.push("_REENTRANT".into());
        o.pass_to_linker("-pthread")
    })),
    flag("-pie -no-pie -static-pie -static-libgcc -rdynamic -s -r -shared-libgcc -nostdlib -nostartfiles -nodefaultlibs", "", Linker),

    flag("-v", "\tShow the commands that are run", Plain(|o| o.verbose = true)),
    flag("--version", "\tPrint the version", Plain(|o| o.answer = Some(super::version()))),
    flag("--help", "\tPrint this text", Plain(|o| o.answer = Some(super::help()))),
    flag("-dumpmachine", "", Plain(|o| o.answer = Some(format!("{}\n", host::TRIPLE)))),
    flag("-dumpversion", "", Plain(|o| o.answer = Some(format!("{}\n", super::GCC_VERSION)))),

    flag("-pipe -m64 -mfpmath=sse -fhosted -fno-lto -finline-functions -fno-trapping-math \
          -fsigned-zeros -fno-rounding-math -fno-semantic-interposition -fasynchronous-unwind-tables -funwind-tables \
          -fno-finite-math-only -fno-unsafe-math-optimizations \
          -fno-diagnostics-color", "", Satisfied),
    flag("-pg -fsanitize -fprofile --coverage -ftrapv -fshort- -fpack-struct -frounding-math \
          -fopenmp-target -foffload -m32 -mx32 -masm= -mfpmath= -MG -imacros \
          -undef -trigraphs -save-temps", "", Unsupported),
];

/// Written with a dot, or without one as Clang has it.
fn openmp_version(options: &mut Options, version: &str) -> Outcome {
    let dates = [
        ("31", 201107),
        ("40", 201307),
        ("45", 201511),
        ("50", 201811),
        ("51", 202011),
        ("52", 202111),
        ("60", OPENMP_6_0),
    ];
    let found = dates.into_iter().find(|(name, _)| *name == version.replace('.', ""));
    options.openmp_version = Some(found.ok_or("the versions are 3.1, 4.0, 4.5, 5.0, 5.1, 5.2 and 6.0")?.1);
    options.preprocess.openmp = options.preprocess.openmp.and(options.openmp_version);
    Ok(())
}
