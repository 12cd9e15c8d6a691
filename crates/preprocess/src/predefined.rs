//! The predefined macros: those of GCC 12 for x86-64 Linux, less the features that we lack.

use std::fmt::{Display, Write};

use crate::{MacroFlag, Options, Pic, Version};

/// Macros defined as 1.
const FLAGS: &str = "__pragmacc__ __STDC__ __ELF__ _LP64 __LP64__ __x86_64 __x86_64__ __amd64 __amd64__ __linux \
    __linux__ __gnu_linux__ __unix __unix__ __code_model_small__ __MMX__ __SSE__ __SSE2__ __FXSR__ __SSE_MATH__ \
    __SSE2_MATH__ __MMX_WITH_SSE__ __PRAGMA_REDEFINE_EXTNAME __STDC_UTF_16__ __STDC_UTF_32__ \
    __GCC_ATOMIC_TEST_AND_SET_TRUEVAL __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 \
    __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8";

const VALUES: &[(&str, &str)] = &[
    ("__BITINT_MAXWIDTH__", "4096"),
    ("__GNUC__", "12"),
    ("__GNUC_MINOR__", "2"),
    ("__GNUC_PATCHLEVEL__", "0"),
    ("__VERSION__", concat!("\"Pragmacc ", env!("CARGO_PKG_VERSION"), "\"")),
    ("__GNUC_EXECUTION_CHARSET_NAME", "\"UTF-8\""),
    ("__GNUC_WIDE_EXECUTION_CHARSET_NAME", "\"UTF-32LE\""),
    ("__GXX_ABI_VERSION", "1017"),
    ("__USER_LABEL_PREFIX__", ""),
    ("__REGISTER_PREFIX__", ""),
    ("__CHAR_BIT__", "8"),
    ("__BIGGEST_ALIGNMENT__", "16"),
    ("__GCC_CONSTRUCTIVE_SIZE", "64"),
    ("__GCC_DESTRUCTIVE_SIZE", "64"),
    ("__ORDER_LITTLE_ENDIAN__", "1234"),
    ("__ORDER_BIG_ENDIAN__", "4321"),
    ("__ORDER_PDP_ENDIAN__", "3412"),
    ("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
    ("__FLOAT_WORD_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
    ("__ATOMIC_RELAXED", "0"),
    ("__ATOMIC_CONSUME", "1"),
    ("__ATOMIC_ACQUIRE", "2"),
    ("__ATOMIC_RELEASE", "3"),
    ("__ATOMIC_ACQ_REL", "4"),
    ("__ATOMIC_SEQ_CST", "5"),
    ("__STDC_EMBED_NOT_FOUND__", "0"),
    ("__STDC_EMBED_FOUND__", "1"),
    ("__STDC_EMBED_EMPTY__", "2"),
    ("__FLT_RADIX__", "2"),
    ("__DECIMAL_DIG__", "21"),
    ("__CHAR16_TYPE__", "short unsigned int"),
    ("__CHAR32_TYPE__", "unsigned int"),
    ("__WCHAR_MIN__", "(-__WCHAR_MAX__ - 1)"),
    ("__WINT_MIN__", "0U"),
    ("__SIG_ATOMIC_MIN__", "(-__SIG_ATOMIC_MAX__ - 1)"),
];

const SIZES: &[(&str, u32)] = &[
    ("SHORT", 2),
    ("INT", 4),
    ("LONG", 8),
    ("LONG_LONG", 8),
    ("INT128", 16),
    ("FLOAT", 4),
    ("DOUBLE", 8),
    ("LONG_DOUBLE", 16),
    ("FLOAT80", 16),
    ("FLOAT128", 16),
    ("POINTER", 8),
    ("SIZE_T", 8),
    ("PTRDIFF_T", 8),
    ("WCHAR_T", 4),
    ("WINT_T", 4),
];

/// A binary floating-point format. Its limits follow from these two numbers.
#[derive(Clone, Copy)]
struct Format {
    precision: i32,
    max_exponent: i32,
    /// The largest value, the smallest normal one, epsilon and the smallest subnormal one, in decimal,
    /// because C89 has no hexadecimal floating constants.
    limits: [&'static str; 4],
}

const HALF: Format = Format {
    precision: 11,
    max_exponent: 16,
    limits: ["6.5504e+4", "6.103515625e-5", "9.765625e-4", "5.9604644775390625e-8"],
};
const SINGLE: Format = Format {
    precision: 24,
    max_exponent: 128,
    limits: [
        "3.40282346638528859811704183484516925e+38",
        "1.17549435082228750796873653722224568e-38",
        "1.1920928955078125e-7",
        "1.40129846432481707092372958328991613e-45",
    ],
};
const DOUBLE: Format = Format {
    precision: 53,
    max_exponent: 1024,
    limits: [
        "1.79769313486231570814527423731704357e+308",
        "2.22507385850720138309023271733240406e-308",
        "2.22044604925031308084726333618164062e-16",
        "4.94065645841246544176568792868221372e-324",
    ],
};
const X87: Format = Format {
    precision: 64,
    max_exponent: 16384,
    limits: [
        "1.18973149535723176502126385303097021e+4932",
        "3.36210314311209350626267781732175260e-4932",
        "1.08420217248550443400745280086994171e-19",
        "3.64519953188247460252840593361941982e-4951",
    ],
};
const QUAD: Format = Format {
    precision: 113,
    max_exponent: 16384,
    limits: [
        "1.18973149535723176508575932662800702e+4932",
        "3.36210314311209350626267781732175260e-4932",
        "1.92592994438723585305597794258492732e-34",
        "6.47517511943802511092443895822764655e-4966",
    ],
};

/// Each floating type's macro prefix, constant suffix and format.
const FLOATS: &[(&str, &str, Format)] = &[
    ("FLT", "F", SINGLE),
    ("DBL", "", DOUBLE),
    ("LDBL", "L", X87),
    ("FLT16", "F16", HALF),
    ("FLT32", "F32", SINGLE),
    ("FLT64", "F64", DOUBLE),
    ("FLT128", "F128", QUAD),
    ("FLT32X", "F32x", DOUBLE),
    ("FLT64X", "F64x", X87),
];

struct Definitions(String);

impl Definitions {
    fn define(&mut self, name: impl Display, value: impl Display) {
        let _ = writeln!(self.0, "#define {name} {value}");
    }

    fn define_if(&mut self, holds: bool, names: &str) {
        names.split_ascii_whitespace().filter(|_| holds).for_each(|name| self.define(name, 1));
    }

    /// Defines those of the macros `TYPE`, `MAX`, `WIDTH` and `C` that `parts` names.
    fn integer(&mut self, name: impl Display, bits: u32, is_unsigned: bool, parts: &str) {
        let (ty, suffix) = match (bits, is_unsigned) {
            (8, false) => ("signed char", ""),
            (8, true) => ("unsigned char", ""),
            (16, false) => ("short int", ""),
            (16, true) => ("short unsigned int", ""),
            (32, false) => ("int", ""),
            (32, true) => ("unsigned int", "U"),
            (_, false) => ("long int", "L"),
            (_, true) => ("long unsigned int", "UL"),
        };
        let max = u64::MAX >> (64 - bits + u32::from(!is_unsigned));
        for part in parts.split(' ') {
            match part {
                "TYPE" => self.define(format_args!("__{name}_TYPE__"), ty),
                "MAX" => self.define(format_args!("__{name}_MAX__"), format_args!("{max:#x}{suffix}")),
                "WIDTH" => self.define(format_args!("__{name}_WIDTH__"), bits),
                _ if suffix.is_empty() => self.define(format_args!("__{name}_C(c)"), "c"),
                _ => self.define(format_args!("__{name}_C(c)"), format_args!("c ## {suffix}")),
            }
        }
    }

    fn integers(&mut self) {
        for (name, bits) in [("SCHAR", 8), ("SHRT", 16), ("INT", 32), ("LONG", 64)] {
            self.integer(name, bits, false, "MAX WIDTH");
        }
        self.define("__LONG_LONG_MAX__", "0x7fffffffffffffffLL");
        self.define("__LONG_LONG_WIDTH__", 64);
        let named = [("SIZE", 64, true), ("PTRDIFF", 64, false), ("WCHAR", 32, false), ("WINT", 32, true)];
        for (name, bits, is_unsigned) in named.into_iter().chain([("SIG_ATOMIC", 32, false)]) {
            self.integer(name, bits, is_unsigned, "TYPE MAX WIDTH");
        }
        for (sign, is_unsigned, parts) in [("", false, "TYPE MAX WIDTH"), ("U", true, "TYPE MAX")] {
            self.integer(format_args!("{sign}INTPTR"), 64, is_unsigned, parts);
            self.integer(format_args!("{sign}INTMAX"), 64, is_unsigned, parts);
            self.integer(format_args!("{sign}INTMAX"), 64, is_unsigned, "C");
            for bits in [8, 16, 32, 64] {
                self.integer(format_args!("{sign}INT{bits}"), bits, is_unsigned, "TYPE MAX C");
                self.integer(format_args!("{sign}INT_LEAST{bits}"), bits, is_unsigned, parts);
                self.integer(
                    format_args!("{sign}INT_FAST{bits}"),
                    if bits == 8 { 8 } else { 64 },
                    is_unsigned,
                    parts,
                );
            }
        }
        for name in
            ["BOOL", "CHAR", "CHAR16_T", "CHAR32_T", "WCHAR_T", "SHORT", "INT", "LONG", "LLONG", "POINTER"]
        {
            self.define(format_args!("__GCC_ATOMIC_{name}_LOCK_FREE"), 2);
        }
    }

    fn float(&mut self, name: &str, suffix: &str, format: Format) {
        let decimal = |bits: i32| f64::from(bits) * std::f64::consts::LOG10_2;
        let min_exponent = 3 - format.max_exponent;
        let numbers = [
            ("MANT_DIG", format.precision),
            ("DIG", decimal(format.precision - 1).floor() as i32),
            ("DECIMAL_DIG", decimal(format.precision).ceil() as i32 + 1),
            ("MIN_EXP", min_exponent),
            ("MIN_10_EXP", decimal(min_exponent - 1).ceil() as i32),
            ("MAX_EXP", format.max_exponent),
            ("MAX_10_EXP", decimal(format.max_exponent).floor() as i32),
            ("HAS_DENORM", 1),
            ("HAS_INFINITY", 1),
            ("HAS_QUIET_NAN", 1),
            ("IS_IEC_60559", 2),
        ];
        for (part, value) in numbers {
            let (open, close) = if value < 0 { ("(", ")") } else { ("", "") };
            self.define(format_args!("__{name}_{part}__"), format_args!("{open}{value}{close}"));
        }
        let [max, min, epsilon, subnormal] = format.limits;
        for (part, value) in
            [("MAX", max), ("NORM_MAX", max), ("MIN", min), ("EPSILON", epsilon), ("DENORM_MIN", subnormal)]
        {
            self.define(format_args!("__{name}_{part}__"), format_args!("{value}{suffix}"));
        }
    }

    fn modes(&mut self, options: &Options) {
        let standard = options.standard;
        let date = match standard.version {
            Version::C89 => None,
            Version::C94 => Some("199409L"),
            Version::C99 => Some("199901L"),
            Version::C11 => Some("201112L"),
            Version::C17 => Some("201710L"),
            Version::C23 => Some("202311L"),
        };
        date.into_iter().for_each(|date| self.define("__STDC_VERSION__", date));
        self.define("__STDC_HOSTED__", u8::from(!options.freestanding));
        self.define_if(true, if standard.gnu { "linux unix" } else { "__STRICT_ANSI__" });
        let gnu_inline = options.gnu89_inline || standard.version < Version::C99;
        self.define_if(true, if gnu_inline { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" });
        self.define_if(true, if options.optimize { "__OPTIMIZE__" } else { "__NO_INLINE__" });
        self.define_if(options.optimize_size, "__OPTIMIZE_SIZE__");
        self.define_if(options.unsigned_char, "__CHAR_UNSIGNED__");
        self.define_if(
            options.fast_math,
            "__FAST_MATH__ __NO_MATH_ERRNO__ __ASSOCIATIVE_MATH__ __RECIPROCAL_MATH__ __NO_SIGNED_ZEROS__ \
             __NO_TRAPPING_MATH__",
        );
        self.define("__FINITE_MATH_ONLY__", u8::from(options.fast_math));
        for name in ["__GCC_IEC_559", "__GCC_IEC_559_COMPLEX"] {
            self.define(name, if options.fast_math { 0 } else { 2 });
        }
        // ISO C has no value for evaluating `_Float16` in its own precision.
        let method = if options.half_evaluates_as_half { 16 } else { 0 };
        self.define("__FLT_EVAL_METHOD__", if standard.gnu { method } else { 0 });
        self.define("__FLT_EVAL_METHOD_TS_18661_3__", method);
        let pic: &[&str] = match options.pic {
            Pic::None => &[],
            Pic::Library => &["__pic__", "__PIC__"],
            Pic::Executable => &["__pic__", "__PIC__", "__pie__", "__PIE__"],
        };
        pic.iter().for_each(|name| self.define(name, 2));
        options.openmp.into_iter().for_each(|date| self.define("_OPENMP", date));
        options.openacc.into_iter().for_each(|date| self.define("_OPENACC", date));
        self.define_if(options.openmp.is_some() || options.openacc.is_some(), "_REENTRANT");
    }

    /// Takes what follows `-D`. Only its first line counts.
    fn flag(&mut self, flag: &str) {
        let flag = flag.lines().next().unwrap_or_default();
        let (name, value) = flag.split_once('=').unwrap_or((flag, "1"));
        // The comment keeps a final backslash from joining the next line.
        self.define(
            name,
            format_args!("{value}{}", if value.trim_end().ends_with('\\') { "/**/" } else { "" }),
        );
    }
}

pub(crate) fn text(options: &Options) -> String {
    let mut definitions = Definitions(String::with_capacity(16 << 10));
    definitions.define_if(true, FLAGS);
    VALUES.iter().for_each(|(name, value)| definitions.define(name, value));
    SIZES.iter().for_each(|(name, size)| definitions.define(format_args!("__SIZEOF_{name}__"), size));
    definitions.integers();
    FLOATS.iter().for_each(|&(name, suffix, format)| definitions.float(name, suffix, format));
    definitions.modes(options);
    options.target_macros.iter().for_each(|flag| definitions.flag(flag));
    definitions.0
}

/// `-D` and `-U` as directives.
pub(crate) fn command_line(options: &Options) -> String {
    let mut definitions = Definitions(String::new());
    for flag in &options.macros {
        match flag {
            MacroFlag::Define(text) => definitions.flag(text),
            MacroFlag::Undefine(name) => _ = writeln!(definitions.0, "#undef {name}"),
        }
    }
    definitions.0
}
