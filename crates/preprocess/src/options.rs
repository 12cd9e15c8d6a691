//! What the command line says to the preprocessor.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    C89,
    C94,
    C99,
    C11,
    C17,
    C23,
}

/// The argument of `-std`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standard {
    pub version: Version,
    pub gnu: bool,
}

impl Default for Standard {
    fn default() -> Standard {
        Standard { version: Version::C17, gnu: true }
    }
}

impl Standard {
    /// Reads a name such as `gnu11`, `c2x` or `iso9899:1999`.
    pub fn from_name(name: &str) -> Option<Standard> {
        let year = ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let version = match year {
            "89" | "90" | "1990" => Version::C89,
            "199409" => Version::C94,
            "99" | "9x" | "1999" => Version::C99,
            "11" | "1x" | "2011" => Version::C11,
            "17" | "18" | "2017" | "2018" => Version::C17,
            "23" | "2x" | "2024" => Version::C23,
            _ => return None,
        };
        Some(Standard { version, gnu: name.starts_with("gnu") })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// The text after `-D`: `NAME`, `NAME=value` or `NAME(x)=value`.
    Define(String),
    /// The text after `-U`.
    Undefine(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pic {
    None,
    /// `-fPIE`.
    #[default]
    Executable,
    /// `-fPIC`.
    Library,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub standard: Standard,
    /// `-iquote`.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub user_dirs: Vec<PathBuf>,
    /// `-isystem`: searched before the built-in headers.
    pub system_dirs: Vec<PathBuf>,
    /// The host's directories, such as `/usr/include`, then `-idirafter`: searched after the built-in headers.
    pub standard_dirs: Vec<PathBuf>,
    /// For input that is not trusted: files outside this directory do not exist.
    pub confined_to: Option<PathBuf>,
    /// `-nostdinc`.
    pub no_builtin_headers: bool,
    /// The target's own macros, such as `__AVX2__`, in the form that `-D` takes. They precede `macros`.
    pub target_macros: Vec<String>,
    /// The macros that the features in a `#pragma GCC target` define.
    pub macros_of_target: Option<fn(&str) -> Vec<String>>,
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroFlag>,
    /// `-fmacro-prefix-map`.
    pub macro_paths: source::PrefixMap,
    /// `-include`.
    pub includes: Vec<PathBuf>,
    /// The value of `_OPENMP`, when OpenMP is on.
    pub openmp: Option<u32>,
    /// `-fopenmp-simd`: OpenMP's pragmas are passed on even if it is off.
    pub openmp_simd: bool,
    /// The value of `_OPENACC`, when OpenACC is on.
    pub openacc: Option<u32>,
    /// There is device code for a GPU, real or simulated.
    pub offload: bool,
    /// `--offload-managed`.
    pub managed_memory: bool,
    /// Any level but `-O0`.
    pub optimize: bool,
    pub optimize_size: bool,
    pub fast_math: bool,
    pub pic: Pic,
    pub freestanding: bool,
    pub unsigned_char: bool,
    /// `-fgnu89-inline`. C89 implies it.
    pub gnu89_inline: bool,
    /// `-fexcess-precision=16`.
    pub half_evaluates_as_half: bool,
    /// The input is the output of `-E`, so nothing is predefined or included.
    pub preprocessed: bool,
}

/// What the compiler behind the preprocessor implements.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    pub has_builtin: fn(&str) -> bool,
    /// Is given a GNU attribute's name without the surrounding underscores.
    pub has_attribute: fn(&str) -> bool,
}

impl Features {
    pub const NONE: Features = Features { has_builtin: |_| false, has_attribute: |_| false };
}
