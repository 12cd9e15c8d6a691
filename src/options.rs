//! What a command line asks for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Where to stop. If several are asked for, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// `-M` and `-MM`.
    Dependencies,
    Preprocess,
    Check,
    Ir,
    Llvm,
    Ptx,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    /// The output of `-E`.
    PreprocessedC,
    Ir,
    Mlir,
    Assembly,
    AssemblyWithDirectives,
}

impl Language {
    /// None for a file that is the linker's.
    pub fn of(path: &Path) -> Result<Option<Language>, String> {
        Ok(Some(match path.extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
            "c" | "h" => Language::C,
            "i" => Language::PreprocessedC,
            "pir" => Language::Ir,
            "mlir" => Language::Mlir,
            "s" => Language::Assembly,
            "S" | "sx" => Language::AssemblyWithDirectives,
            "cc" | "cp" | "cpp" | "cxx" | "c++" | "C" | "cu" | "m" | "f" | "F" | "f90" | "F90" | "ll" => {
                return Err(format!("{}: this file's language is not supported", path.display()));
            }
            _ => return Ok(None),
        }))
    }
}

/// The inputs and the linker's flags keep their order, which matters to the linker.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// The path `-` is standard input.
    Source(PathBuf, Language),
    LinkerFile(PathBuf),
    LinkerFlag(OsString),
}

/// The `-M` family.
#[derive(Debug, Default)]
pub struct DependencyOptions {
    /// `-MD` and `-MMD`: write them while compiling.
    pub alongside: bool,
    pub skip_system_headers: bool,
    pub file: Option<PathBuf>,
    /// Quoted for `make` already.
    pub targets: Vec<Vec<u8>>,
    pub phony_targets: bool,
}

/// What the program's operations mean.
#[derive(Debug, Default)]
pub struct Semantics {
    pub wrapping: bool,
    pub no_strict_aliasing: bool,
    pub no_math_errno: bool,
    pub contract: Option<bool>,
    pub initial_byte: Option<u8>,
    pub exceptions: bool,
    pub common: bool,
    pub visibility: ast::Visibility,
}

/// The `-m` flags as written. They are put together at the end, since `-march` may come last.
#[derive(Debug, Default)]
pub struct CpuFlags {
    pub arch: Option<String>,
    pub tune: Option<String>,
    pub features: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Options {
    /// Text to print in place of compiling.
    pub answer: Option<String>,
    /// A question about the system's tools and libraries, which its compiler answers.
    pub query: Option<String>,
    pub verbose: bool,
    /// `-g1`.
    pub only_lines: bool,
    pub sysroot: Option<PathBuf>,
    /// `-fopt-info`
    pub explain: bool,
    pub goal: Goal,
    pub inputs: Vec<Input>,
    /// The latest `-x`.
    pub language: Option<Language>,
    pub output: Option<PathBuf>,
    pub warnings: source::WarningPolicy,
    pub preprocess: preprocess::Options,
    pub text_format: preprocess::TextFormat,
    pub dependencies: DependencyOptions,
    pub semantics: Semantics,
    /// The latest `-ffast-math` or its opposite, which outranks `-Ofast`.
    pub fast_math: Option<bool>,
    /// Whether the latest level is `-Ofast`.
    pub fast_level: bool,
    /// The value of `_OPENMP` that `-fopenmp-version` asks for.
    pub openmp_version: Option<u32>,
    pub offload: Option<lower::Gpu>,
    pub passes: Option<Vec<String>>,
    pub cpu_flags: CpuFlags,
    pub backend: llvm::Options,
    pub assembler_flags: Vec<OsString>,
    pub link_shared: bool,
}

impl Options {
    pub fn stop_at(&mut self, goal: Goal) {
        self.goal = self.goal.min(goal);
    }

    pub fn pass_to_linker(&mut self, flag: impl Into<OsString>) {
        self.inputs.push(Input::LinkerFlag(flag.into()));
    }

    pub fn sources(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(path, language) => Some((path.as_path(), *language)),
            _ => None,
        })
    }

    pub fn is_parallel(&self) -> bool {
        self.preprocess.openmp.is_some() || self.preprocess.openacc.is_some()
    }
}
