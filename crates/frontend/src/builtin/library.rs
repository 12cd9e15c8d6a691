//! The library functions that the compiler knows: `__builtin_NAME` calls one, and so does an undeclared `NAME`.
//!
//! A signature is one letter for the result and one for each parameter, with `.` for `...`:
//!
//! | Letters | Types |
//! |---|---|
//! | `v` `b` `h` | `void`, `_Bool`, `unsigned short` |
//! | `i` `l` `q` | `int`, `long`, `long long` |
//! | `u` `z` `Q` `X` | `unsigned`, `unsigned long`, `unsigned long long`, `unsigned __int128` |
//! | `d` `D` | `double`, `long double` |
//! | `p` `P` `s` `S` | `void *`, `const void *`, `char *`, `const char *` |
//! | `I` `a` | `int *`, `va_list` |
//! | `R` `C` `r` | a family's real type, its complex type, and a pointer to the real type |

use ast::{FloatKind, IntKind, Qualifiers, Signature, Type};
use source::Symbol;

use crate::parser::Parser;

/// Each signature with the functions that have it.
const FUNCTIONS: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("vp", "free"),
    ("pz", "malloc"),
    ("pzz", "calloc aligned_alloc"),
    ("ppz", "realloc"),
    ("ipzz", "posix_memalign"),
    ("i", "fork fegetround"),
    (
        "ii",
        "abs putchar putchar_unlocked toupper tolower toascii isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit feclearexcept feraiseexcept fetestexcept fesetround",
    ),
    ("ll", "labs imaxabs"),
    ("qq", "llabs"),
    ("ppPz", "memcpy memmove mempcpy"),
    ("ppiz", "memset"),
    ("iPPz", "memcmp bcmp"),
    ("pPiz", "memchr"),
    ("vpz", "bzero"),
    ("vPpz", "bcopy"),
    ("vpp", "__clear_cache"),
    ("zS", "strlen"),
    ("zSz", "strnlen"),
    ("ssS", "strcpy stpcpy strcat"),
    ("ssSz", "strncpy stpncpy strncat"),
    ("iSS", "strcmp strcasecmp"),
    ("iSSz", "strncmp strncasecmp"),
    ("sSi", "strchr strrchr index rindex"),
    ("sSS", "strstr strpbrk"),
    ("zSS", "strspn strcspn"),
    ("sS", "strdup"),
    ("sSz", "strndup"),
    ("iS", "puts puts_unlocked"),
    ("iS.", "printf scanf"),
    ("ipS.", "fprintf fscanf"),
    ("isS.", "sprintf"),
    ("iszS.", "snprintf"),
    ("iSS.", "sscanf"),
    ("iSa", "vprintf vscanf"),
    ("ipSa", "vfprintf vfscanf"),
    ("isSa", "vsprintf"),
    ("iszSa", "vsnprintf"),
    ("iSSa", "vsscanf"),
    ("iip", "fputc putc fputc_unlocked putc_unlocked"),
    ("iSp", "fputs fputs_unlocked"),
    ("zPzzp", "fwrite fwrite_unlocked"),
    ("ppPzz", "__memcpy_chk __memmove_chk __mempcpy_chk"),
    ("ppizz", "__memset_chk"),
    ("ssSz", "__strcpy_chk __stpcpy_chk __strcat_chk"),
    ("ssSzz", "__strncpy_chk __stpncpy_chk __strncat_chk"),
    ("iiS.", "__printf_chk"),
    ("ipiS.", "__fprintf_chk"),
    ("isizS.", "__sprintf_chk"),
    ("iszizS.", "__snprintf_chk"),
    ("iiSa", "__vprintf_chk"),
    ("ipiSa", "__vfprintf_chk"),
    ("isizSa", "__vsprintf_chk"),
    ("iszizSa", "__vsnprintf_chk"),
];

/// The mathematical functions, each of which has a member for every floating type.
const FAMILIES: &[(&str, &str)] = &[
    (
        "RR",
        "fabs sqrt sin cos tan exp log floor ceil acos acosh asin asinh atan atanh cbrt cosh erf erfc exp10 exp2 expm1 gamma j0 j1 lgamma log10 log1p log2 logb nearbyint rint round roundeven significand sinh tanh tgamma trunc y0 y1",
    ),
    ("RRR", "pow atan2 copysign drem fdim fmax fmin fmod hypot nextafter remainder scalb"),
    ("RRRR", "fma"),
    ("RRD", "nexttoward"),
    ("RRi", "ldexp scalbn"),
    ("RRl", "scalbln"),
    ("RiR", "jn yn"),
    ("RRI", "frexp"),
    ("RRr", "modf"),
    ("RRRI", "remquo"),
    ("vRrr", "sincos"),
    ("iR", "ilogb"),
    ("lR", "lrint lround"),
    ("qR", "llrint llround"),
    ("RC", "cabs carg cimag creal"),
    (
        "CC",
        "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh",
    ),
    ("CCC", "cpow"),
];

const SUFFIXES: &[(&str, FloatKind)] = &[
    ("", FloatKind::Double),
    ("f", FloatKind::Float),
    ("l", FloatKind::LongDouble),
    ("f16", FloatKind::Float16),
    ("f32", FloatKind::Float32),
    ("f64", FloatKind::Float64),
    ("f128", FloatKind::Float128),
    ("f32x", FloatKind::Float32x),
    ("f64x", FloatKind::Float64x),
];

/// Each way to read `name` as a family's name and a type's suffix.
pub(super) fn family_members(name: &str) -> impl Iterator<Item = (&str, FloatKind)> {
    SUFFIXES.iter().filter_map(move |&(suffix, kind)| Some((name.strip_suffix(suffix)?, kind)))
}

/// The function's signature, and the floating type that it is for.
pub(super) fn find(name: &str) -> Option<(&'static str, FloatKind)> {
    let lookup = |table: &'static [(&str, &str)], name: &str| {
        table
            .iter()
            .find(|entry| entry.1.contains(name) && entry.1.split(' ').any(|known| known == name))
            .map(|entry| entry.0)
    };
    let member = || family_members(name).find_map(|(family, kind)| Some((lookup(FAMILIES, family)?, kind)));
    // The C library has no functions for `_Float16`.
    lookup(FUNCTIONS, name)
        .map(|signature| (signature, FloatKind::Double))
        .or_else(member)
        .filter(|found| found.1 != FloatKind::Float16)
}

impl Parser<'_> {
    pub(crate) fn library_type(&mut self, name: Symbol) -> Option<Type> {
        let (letters, kind) = find(self.name(name))?;
        let signature = self.signature_of(letters, kind);
        Some(self.unit.types.function(signature))
    }

    pub(super) fn signature_of(&mut self, letters: &str, kind: FloatKind) -> Signature {
        let mut types = letters
            .trim_end_matches('.')
            .bytes()
            .map(|letter| self.type_of_letter(letter, Type::float(kind)));
        let result = types.next().unwrap_or(Type::VOID);
        Signature { result, parameters: types.collect(), variadic: letters.ends_with('.'), prototype: true }
    }

    fn type_of_letter(&mut self, letter: u8, real: Type) -> Type {
        let pointee = match letter {
            b'v' => return Type::VOID,
            b'b' => return Type::BOOL,
            b'h' => return Type::int(IntKind::UShort),
            b'i' => return Type::INT,
            b'l' => return Type::LONG,
            b'q' => return Type::int(IntKind::LongLong),
            b'u' => return Type::UINT,
            b'z' => return Type::ULONG,
            b'Q' => return Type::int(IntKind::ULongLong),
            b'X' => return Type::int(IntKind::UInt128),
            b'd' => return Type::DOUBLE,
            b'D' => return Type::float(FloatKind::LongDouble),
            b'R' => return real,
            b'C' => return self.complex_of(real),
            b'p' => Type::VOID,
            b'P' => Type::VOID.with(Qualifiers::CONST),
            b's' => self.char_type,
            b'S' => self.char_type.with(Qualifiers::CONST),
            b'I' => Type::INT,
            b'a' => self.va_list_tag,
            _ => real,
        };
        self.pointer_to(pointee)
    }
}
