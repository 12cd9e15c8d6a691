//! The keywords, and the dialects that have them.

use ast::{FloatKind, Qualifiers};
use preprocess::{Standard, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StorageClass {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// The keywords that combine into the name of an arithmetic type or `void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeWord {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Int128,
    Signed,
    Unsigned,
    Float(FloatKind),
    Complex,
    BitInt,
    /// The decimal floating types and `_Imaginary`.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Storage(StorageClass),
    ThreadLocal,
    Constexpr,
    Inline,
    Noreturn,
    Type(TypeWord),
    Qualifier(Qualifiers),
    Struct,
    Union,
    Enum,
    Typeof { unqualified: bool },
    AutoType,
    Alignas,
    Attribute,

    Alignof,
    Asm,
    Boolean(bool),
    Break,
    Case,
    Continue,
    Default,
    Do,
    Else,
    Extension,
    For,
    FunctionName,
    Generic,
    Goto,
    If,
    Label,
    Nullptr,
    Part { imaginary: bool },
    Return,
    Sizeof,
    StaticAssert,
    Switch,
    While,
}

impl Keyword {
    pub(crate) fn starts_type_name(self) -> bool {
        use Keyword::*;
        matches!(self, Type(_) | Qualifier(_) | Struct | Union | Enum | Typeof { .. } | Alignas | Attribute)
    }

    pub(crate) fn starts_declaration(self) -> bool {
        use Keyword::*;
        self.starts_type_name()
            || matches!(
                self,
                Storage(_) | ThreadLocal | Constexpr | Inline | Noreturn | AutoType | StaticAssert
            )
    }
}

/// Each keyword with its spellings in every dialect.
const ALWAYS: &[(&str, Keyword)] = {
    use Keyword::*;
    &[
        ("typedef", Storage(StorageClass::Typedef)),
        ("extern", Storage(StorageClass::Extern)),
        ("static", Storage(StorageClass::Static)),
        ("auto", Storage(StorageClass::Auto)),
        ("register", Storage(StorageClass::Register)),
        ("_Thread_local __thread", ThreadLocal),
        ("__inline __inline__", Inline),
        ("_Noreturn", Noreturn),
        ("void", Type(TypeWord::Void)),
        ("_Bool", Type(TypeWord::Bool)),
        ("char", Type(TypeWord::Char)),
        ("short", Type(TypeWord::Short)),
        ("int", Type(TypeWord::Int)),
        ("long", Type(TypeWord::Long)),
        ("__int128 __int128__", Type(TypeWord::Int128)),
        ("signed __signed __signed__", Type(TypeWord::Signed)),
        ("unsigned", Type(TypeWord::Unsigned)),
        ("float", Type(TypeWord::Float(FloatKind::Float))),
        ("double", Type(TypeWord::Float(FloatKind::Double))),
        ("_Float16", Type(TypeWord::Float(FloatKind::Float16))),
        ("_Float32", Type(TypeWord::Float(FloatKind::Float32))),
        ("_Float32x", Type(TypeWord::Float(FloatKind::Float32x))),
        ("_Float64", Type(TypeWord::Float(FloatKind::Float64))),
        ("_Float64x", Type(TypeWord::Float(FloatKind::Float64x))),
        ("_Float128", Type(TypeWord::Float(FloatKind::Float128))),
        ("_Complex __complex __complex__", Type(TypeWord::Complex)),
        ("_BitInt", Type(TypeWord::BitInt)),
        ("_Decimal32 _Decimal64 _Decimal128 _Float128x _Imaginary", Type(TypeWord::Unsupported)),
        ("const __const __const__", Qualifier(Qualifiers::CONST)),
        ("volatile __volatile __volatile__", Qualifier(Qualifiers::VOLATILE)),
        ("__restrict __restrict__", Qualifier(Qualifiers::RESTRICT)),
        ("_Atomic", Qualifier(Qualifiers::ATOMIC)),
        ("struct", Struct),
        ("union", Union),
        ("enum", Enum),
        ("__typeof __typeof__", Typeof { unqualified: false }),
        ("__typeof_unqual __typeof_unqual__", Typeof { unqualified: true }),
        ("__auto_type", AutoType),
        ("_Alignas", Alignas),
        ("__attribute __attribute__", Attribute),
        ("_Alignof __alignof __alignof__", Alignof),
        ("__asm __asm__", Asm),
        ("break", Break),
        ("case", Case),
        ("continue", Continue),
        ("default", Default),
        ("do", Do),
        ("else", Else),
        ("__extension__", Extension),
        ("for", For),
        ("__func__ __FUNCTION__ __PRETTY_FUNCTION__", FunctionName),
        ("_Generic", Generic),
        ("goto", Goto),
        ("if", If),
        ("__label__", Label),
        ("__real __real__", Part { imaginary: false }),
        ("__imag __imag__", Part { imaginary: true }),
        ("return", Return),
        ("sizeof", Sizeof),
        ("_Static_assert", StaticAssert),
        ("switch", Switch),
        ("while", While),
    ]
};

pub(crate) fn keywords(standard: Standard) -> impl Iterator<Item = (&'static str, Keyword)> {
    use Keyword::*;
    let (gnu, c99, c23) = (standard.gnu, standard.version >= Version::C99, standard.version >= Version::C23);
    let optional = [
        (gnu, "asm", Asm),
        (gnu || c99, "inline", Inline),
        (c99, "restrict", Qualifier(Qualifiers::RESTRICT)),
        (gnu || c23, "typeof", Typeof { unqualified: false }),
        (c23, "typeof_unqual", Typeof { unqualified: true }),
        (c23, "alignas", Alignas),
        (c23, "alignof", Alignof),
        (c23, "bool", Type(TypeWord::Bool)),
        (c23, "constexpr", Constexpr),
        (c23, "false", Boolean(false)),
        (c23, "true", Boolean(true)),
        (c23, "nullptr", Nullptr),
        (c23, "static_assert", StaticAssert),
        (c23, "thread_local", ThreadLocal),
    ];
    let always =
        ALWAYS.iter().flat_map(|&(names, keyword)| names.split(' ').map(move |name| (name, keyword)));
    always.chain(optional.into_iter().filter(|entry| entry.0).map(|entry| (entry.1, entry.2)))
}
