//! What each builtin's name stands for.

use ast::{AtomicOp, BinaryOp, BitOperation, Builtin, CompareOp, FloatKind, float_class};

use super::library;

/// A builtin whose operands are not all expressions, or not all evaluated.
#[derive(Clone, Copy)]
pub(super) enum Special {
    VaArg,
    Offsetof,
    TypesCompatible,
    ChooseExpr,
    ConvertVector,
    Target,
}

/// A builtin of the `__atomic` and `__sync` families.
#[derive(Clone, Copy)]
pub(super) enum Atomic {
    /// These four take their values through pointers if the flag is set.
    Load(bool),
    Store(bool),
    Exchange(bool),
    CompareExchange(bool),
    /// With `scales`, a pointer's operand counts elements.
    Modify {
        op: AtomicOp,
        yields_old: bool,
        scales: bool,
    },
    TestAndSet,
    Clear,
    Fence {
        is_signal: bool,
    },
    IsLockFree,
    SyncModify {
        op: AtomicOp,
        yields_old: bool,
    },
    SyncCompareAndSwap {
        yields_old: bool,
    },
    SyncLock,
    SyncRelease,
    SyncFence,
}

/// A builtin that takes or gives any floating type.
#[derive(Clone, Copy)]
pub(super) enum Floating {
    Infinity(FloatKind),
    Nan {
        kind: FloatKind,
        is_signalling: bool,
    },
    Class(u16),
    InfinitySign,
    SignBit,
    Classify,
    Compare(CompareOp),
    LessOrGreater,
    Unordered,
    Complex,
    Part {
        kind: FloatKind,
        imaginary: bool,
    },
    Conjugate(FloatKind),
    /// `__builtin_powi` and its family, by the name of the helper in the compiler's support library.
    IntegerPower(FloatKind, &'static str),
    TypeGeneric,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// One node of the tree, with a signature in the letters of [`library`].
    Node(Builtin, &'static str),
    /// It gives its first argument; the rest are hints.
    Identity(&'static str),
    Library,
    Special(Special),
    Atomic(Atomic),
    Floating(Floating),
    /// With the letter of the one type that it works on, if it is not generic.
    Overflow(BinaryOp, Option<&'static str>),
    OverflowPredicate(BinaryOp),
    VaStart,
    ExpectWithProbability,
    IsConstant,
    ClassifyType,
    ObjectSize {
        dynamic: bool,
    },
    Prefetch,
    AssumeAligned,
    AllocaWithAlign,
    Frame {
        is_return_address: bool,
    },
    /// The back end's name for it, and its signature.
    Instruction(&'static str, &'static str),
    StreamStore,
    Cpu {
        is_test: bool,
    },
    Shuffle,
    ShuffleConstant,
    Line,
    File,
    Function,
}

pub(super) fn find(name: &str) -> Option<Kind> {
    let Some(name) = name.strip_prefix("__") else {
        return (name == "alloca").then_some(Kind::Node(Builtin::Alloca, "pz"));
    };
    if let Some(name) = name.strip_prefix("builtin_") {
        let library = || library::find(name).map(|_| Kind::Library);
        return plain(name)
            .or_else(|| bits(name))
            .or_else(|| overflow(name))
            .or_else(|| floating(name).map(Kind::Floating))
            .or_else(library);
    }
    let atomic = match name.split_once('_')? {
        ("atomic", name) => atomic(name),
        ("sync", name) => sync(name),
        ("c11", "atomic_fetch_add") => {
            Some(Atomic::Modify { op: AtomicOp::Add, yields_old: true, scales: true })
        }
        ("c11", "atomic_fetch_sub") => {
            Some(Atomic::Modify { op: AtomicOp::Subtract, yields_old: true, scales: true })
        }
        _ => None,
    };
    atomic.map(Kind::Atomic)
}

fn plain(name: &str) -> Option<Kind> {
    use Kind::*;
    Some(match name {
        "alloca" => Node(Builtin::Alloca, "pz"),
        "expect" => Node(Builtin::Expect, "lll"),
        "unreachable" => Node(Builtin::Unreachable, "v"),
        "trap" => Node(Builtin::Trap, "v"),
        "va_end" => Node(Builtin::VaEnd, "va"),
        "va_copy" => Node(Builtin::VaCopy, "vaa"),
        "va_arg_pack" | "va_arg_pack_len" => Node(Builtin::VaArgPack, "i"),
        "setjmp" => Node(Builtin::SetJump, "ip"),
        "longjmp" => Node(Builtin::LongJump, "vpi"),
        "bswap16" => Node(Builtin::Bits(BitOperation::SwapBytes), "hh"),
        "bswap32" => Node(Builtin::Bits(BitOperation::SwapBytes), "uu"),
        "bswap64" => Node(Builtin::Bits(BitOperation::SwapBytes), "zz"),
        "bswap128" => Node(Builtin::Bits(BitOperation::SwapBytes), "XX"),
        "extract_return_addr" | "frob_return_addr" => Identity("pp"),
        "va_arg" => Special(self::Special::VaArg),
        "offsetof" => Special(self::Special::Offsetof),
        "types_compatible_p" => Special(self::Special::TypesCompatible),
        "choose_expr" => Special(self::Special::ChooseExpr),
        "convertvector" => Special(self::Special::ConvertVector),
        "target" => Special(self::Special::Target),
        "nontemporal_store" => StreamStore,
        "ia32_pause" => Instruction("x86.sse2.pause", "v"),
        "ia32_rdtsc" => Instruction("x86.rdtsc", "Q"),
        "ia32_sfence" => Instruction("x86.sse.sfence", "v"),
        "ia32_lfence" => Instruction("x86.sse2.lfence", "v"),
        "ia32_mfence" => Instruction("x86.sse2.mfence", "v"),
        "cpu_init" => Cpu { is_test: false },
        "cpu_supports" => Cpu { is_test: true },
        "va_start" | "c23_va_start" => VaStart,
        "expect_with_probability" => ExpectWithProbability,
        "constant_p" => IsConstant,
        "classify_type" => ClassifyType,
        "object_size" => ObjectSize { dynamic: false },
        "dynamic_object_size" => ObjectSize { dynamic: true },
        "prefetch" => Prefetch,
        "assume_aligned" => AssumeAligned,
        "alloca_with_align" => AllocaWithAlign,
        "frame_address" => Frame { is_return_address: false },
        "return_address" => Frame { is_return_address: true },
        "shuffle" => Shuffle,
        "shufflevector" => ShuffleConstant,
        "LINE" => Line,
        "FILE" => File,
        "FUNCTION" => Function,
        _ => return None,
    })
}

fn bits(name: &str) -> Option<Kind> {
    const UNSIGNED: [&str; 3] = ["iu", "iz", "iQ"];
    const SIGNED: [&str; 3] = ["ii", "il", "iq"];
    let stem = name.trim_end_matches('l');
    let (operation, signatures) = match stem {
        "clz" => (BitOperation::LeadingZeros, UNSIGNED),
        "ctz" => (BitOperation::TrailingZeros, UNSIGNED),
        "popcount" => (BitOperation::Population, UNSIGNED),
        "parity" => (BitOperation::Parity, UNSIGNED),
        "clrsb" => (BitOperation::LeadingSignBits, SIGNED),
        "ffs" => (BitOperation::FirstSet, SIGNED),
        _ => return None,
    };
    Some(Kind::Node(Builtin::Bits(operation), signatures.get(name.len() - stem.len())?))
}

fn overflow(name: &str) -> Option<Kind> {
    let op = |name: &str| match name {
        "add" => Some(BinaryOp::Add),
        "sub" => Some(BinaryOp::Subtract),
        "mul" => Some(BinaryOp::Multiply),
        _ => None,
    };
    if let Some(name) = name.strip_suffix("_overflow_p") {
        return op(name).map(Kind::OverflowPredicate);
    }
    let name = name.strip_suffix("_overflow")?;
    let typed = || {
        let letters = match (name.get(..1)?, name.get(4..)?) {
            ("s", "") => "bii",
            ("s", "l") => "bll",
            ("s", "ll") => "bqq",
            ("u", "") => "buu",
            ("u", "l") => "bzz",
            ("u", "ll") => "bQQ",
            _ => return None,
        };
        Some(Kind::Overflow(op(name.get(1..4)?)?, Some(letters)))
    };
    op(name).map(|op| Kind::Overflow(op, None)).or_else(typed)
}

fn floating(name: &str) -> Option<Floating> {
    use Floating::*;
    use float_class::{INFINITE, NAN, NORMAL, SUBNORMAL, ZERO};
    Some(match name {
        "isnan" | "isnanf" | "isnanl" => Class(NAN),
        "isinf" | "isinff" | "isinfl" => Class(INFINITE),
        "isfinite" | "finite" | "finitef" | "finitel" => Class(NORMAL | SUBNORMAL | ZERO),
        "isnormal" => Class(NORMAL),
        "isinf_sign" => InfinitySign,
        "signbit" | "signbitf" | "signbitl" => SignBit,
        "fpclassify" => Classify,
        "isgreater" => Compare(CompareOp::Greater),
        "isgreaterequal" => Compare(CompareOp::GreaterEqual),
        "isless" => Compare(CompareOp::Less),
        "islessequal" => Compare(CompareOp::LessEqual),
        "islessgreater" => LessOrGreater,
        "isunordered" => Unordered,
        "complex" => Complex,
        "tgmath" => TypeGeneric,
        "powi" => IntegerPower(FloatKind::Double, "__powidf2"),
        "powif" => IntegerPower(FloatKind::Float, "__powisf2"),
        "powil" => IntegerPower(FloatKind::LongDouble, "__powixf2"),
        "infq" | "huge_valq" => Infinity(FloatKind::Float128),
        "nanq" | "nansq" => Nan { kind: FloatKind::Float128, is_signalling: name == "nansq" },
        _ => library::family_members(name).find_map(|(family, kind)| match family {
            "inf" | "huge_val" => Some(Infinity(kind)),
            "nan" | "nans" => Some(Nan { kind, is_signalling: family == "nans" }),
            "creal" | "cimag" => Some(Part { kind, imaginary: family == "cimag" }),
            "conj" => Some(Conjugate(kind)),
            _ => None,
        })?,
    })
}

fn atomic_op(name: &str) -> Option<AtomicOp> {
    Some(match name {
        "add" => AtomicOp::Add,
        "sub" => AtomicOp::Subtract,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "nand" => AtomicOp::Nand,
        _ => return None,
    })
}

/// The operator of a name such as `fetch_add` or `add_fetch`, and whether it gives the old value.
fn modification(name: &str, prefix: &str, suffix: &str) -> Option<(AtomicOp, bool)> {
    Some((
        atomic_op(name.strip_prefix(prefix).or_else(|| name.strip_suffix(suffix))?)?,
        name.starts_with(prefix),
    ))
}

/// The name without the size in bytes that its variants have.
fn without_size(name: &str) -> &str {
    ["_1", "_2", "_4", "_8", "_16"].iter().find_map(|size| name.strip_suffix(size)).unwrap_or(name)
}

fn atomic(name: &str) -> Option<Atomic> {
    let stem = name.strip_suffix("_n").unwrap_or(without_size(name));
    let by_pointer = stem == name;
    Some(match stem {
        "load" => Atomic::Load(by_pointer),
        "store" => Atomic::Store(by_pointer),
        "exchange" => Atomic::Exchange(by_pointer),
        "compare_exchange" => Atomic::CompareExchange(by_pointer),
        "test_and_set" => Atomic::TestAndSet,
        "clear" => Atomic::Clear,
        "thread_fence" => Atomic::Fence { is_signal: false },
        "signal_fence" => Atomic::Fence { is_signal: true },
        "always_lock_free" | "is_lock_free" => Atomic::IsLockFree,
        _ => modification(stem, "fetch_", "_fetch").map(|(op, yields_old)| Atomic::Modify {
            op,
            yields_old,
            scales: false,
        })?,
    })
}

fn sync(name: &str) -> Option<Atomic> {
    Some(match without_size(name) {
        "bool_compare_and_swap" => Atomic::SyncCompareAndSwap { yields_old: false },
        "val_compare_and_swap" => Atomic::SyncCompareAndSwap { yields_old: true },
        "lock_test_and_set" => Atomic::SyncLock,
        "lock_release" => Atomic::SyncRelease,
        "synchronize" => Atomic::SyncFence,
        name => modification(name, "fetch_and_", "_and_fetch")
            .map(|(op, yields_old)| Atomic::SyncModify { op, yields_old })?,
    })
}
