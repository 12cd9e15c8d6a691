//! The compiler's stages as far as LLVM, with the verifier after each.

use std::sync::LazyLock;

use ir::Module;
use preprocess::{Input, Options, Standard};
use source::{Diagnostics, SourceMap};

/// Starts the message of a panic over IR that is not valid.
pub(crate) const INVALID: &str = "invalid IR: ";

/// An input's first line holds its flags.
pub fn has_flag(input: &[u8], flag: &str) -> bool {
    flags(input).any(|word| word == flag)
}

fn flags(input: &[u8]) -> impl Iterator<Item = &str> {
    let line = input.split(|&byte| byte == b'\n').next().unwrap_or_default();
    str::from_utf8(line).unwrap_or_default().split(' ')
}

/// Only the built-in headers and those of `fuzz/include` can be read.
pub fn options(input: &[u8]) -> Options {
    let folder = crate::in_repository("fuzz/include");
    let has_directives = !has_flag(input, "-fsyntax-only") && !has_flag(input, "-fopenmp-simd");
    Options {
        standard: flags(input)
            .find_map(|flag| Standard::from_name(flag.strip_prefix("-std=")?))
            .unwrap_or_default(),
        user_dirs: vec![folder.clone()],
        confined_to: Some(folder),
        openmp: has_directives.then_some(202411),
        openmp_simd: has_flag(input, "-fopenmp-simd"),
        openacc: has_directives.then_some(202506),
        offload: has_flag(input, "--offload"),
        optimize: has_flag(input, "-O2"),
        fast_math: has_flag(input, "-ffast-math"),
        ..Options::default()
    }
}

pub fn main_file(input: &[u8]) -> Input {
    Input { path: "input.c".into(), bytes: input.into() }
}

pub fn all_warnings() -> Diagnostics {
    let mut diagnostics = Diagnostics::new();
    for flag in ["-Wall", "-Wextra", "-Wshadow", "-Wundef"] {
        assert!(diagnostics.policy_mut().apply_flag(flag));
    }
    diagnostics
}

/// The IR of a C program that has no errors.
pub fn translate(input: &[u8]) -> Option<(Module, SourceMap)> {
    // The predefined macros take longer than most inputs.
    let needs_macros = input.windows(2).any(|pair| pair == b"__" || pair == b".h");
    let options = Options { preprocessed: !needs_macros, ..options(input) };
    let (optimize, fast_math) = (options.optimize, options.fast_math);
    let generation =
        irgen::Options { optimize, fast_math, debug: has_flag(input, "-g"), ..Default::default() };
    compile(input, include_bytes!("../include/library.h"), &options, &generation)
}

fn compile(
    input: &[u8],
    prelude: &[u8],
    options: &Options,
    generation: &irgen::Options,
) -> Option<(Module, SourceMap)> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), all_warnings());
    let file = main_file(&[prelude, input].concat());
    if has_flag(input, "-fsyntax-only") {
        frontend::check(file, options, &mut sources, &mut diagnostics);
        return None;
    }
    let frontend::Translation { unit, names, .. } =
        frontend::parse(file, options, &mut sources, &mut diagnostics);
    if !diagnostics.has_errors() {
        diagnostics.extend(frontend::explain(&unit, &names, &sources));
    }
    // Rendering is slow, and messages after the first few add little.
    let mut shown = Diagnostics::new();
    shown.extend(diagnostics.iter().take(2).cloned());
    shown.render(&sources);
    if diagnostics.has_errors() {
        return None;
    }
    let module = irgen::generate(&unit, &names, generation).ok()?;
    assert_valid(&module);
    Some((module, sources))
}

fn assert_valid(module: &Module) {
    if let Some(error) = ir::verify(module).first() {
        panic!("{INVALID}{}", error.message);
    }
}

static DEVICE_LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    compile(lower::DEVICE_LIBRARY.as_bytes(), b"", &Options::default(), &irgen::Options::default()).unwrap().0
});

/// Lowers a valid module as the flags of `input` ask.
pub fn lower(module: Module, sources: &SourceMap, input: &[u8]) {
    let gpu = if has_flag(input, "-g") { lower::Gpu::Simulated } else { lower::Gpu::Nvptx };
    let targets = module.symbols().filter_map(|(_, symbol)| symbol.function()?.attributes.target.clone());
    let options = lower::Options {
        offload: has_flag(input, "--offload").then(|| (gpu, DEVICE_LIBRARY.clone())),
        vector_bytes: 16,
        target_vector_bytes: targets.map(|target| (target, 32)).collect(),
        versions: has_flag(input, "-O2"),
    };
    if let Ok(lowered) = lower::lower(module, sources, &options) {
        lowered.device.iter().chain([&lowered.host]).for_each(assert_valid);
    }
}
