//! The builtins that need code of their own.
//!
//! One that mirrors a library function (`__builtin_memcpy`, `__builtin_sqrt`) is a call to that
//! function, and the front end folds or rewrites any other that plain C can express.

use source::Symbol;

use crate::BinaryOp;

/// The result has the expression's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(list)`, where each list is a pointer to the `va_list`'s one element.
    VaStart,
    /// `(list)`
    VaEnd,
    /// `(to, from)`
    VaCopy,
    /// `(list)`
    VaArg,
    /// `()`: `__builtin_va_arg_pack` and `__builtin_va_arg_pack_len`. An inline-only body that holds one
    /// is not used, so calls go to the external function.
    VaArgPack,
    /// `(size)`
    Alloca,
    /// `(value, expected)`, both `long`.
    Expect,
    /// `()`
    Unreachable,
    /// `()`
    Trap,
    /// `(address)`
    Prefetch {
        write: bool,
        locality: u8,
    },
    /// `(value)`, a real scalar without side effects: whether optimisation makes it a constant.
    IsConstant,
    /// `(pointer)`, without side effects.
    ObjectSize {
        minimum: bool,
        dynamic: bool,
    },
    /// `(pointer)`
    AssumeAligned(u32),
    /// `()`
    FrameAddress(u32),
    /// `()`
    ReturnAddress(u32),
    /// `(buffer)`
    SetJump,
    /// `(buffer)`
    LongJump,
    /// `(integer)`, at the argument's width.
    Bits(BitOperation),
    /// `(a, b, pointer)`, of any three integer types: stores the wrapped result, gives whether it wrapped.
    Overflow(BinaryOp),
    /// `(real)`: 1 if the value is in one of the [`float_class`]es.
    FloatClass(u16),
    /// `(real)`
    SignBit,
    /// `(a, b)`, of one floating type.
    Unordered,
    /// `(real, imaginary)`
    Complex,
    /// `(a, b, indices)`: two vectors of one type and an integer vector as long as the result, taken
    /// modulo twice the length of `a`.
    Shuffle,
    /// `(a, b, index…)`: two vectors of one type and an `int` `Constant` for each lane of the result; -1 is any lane.
    ShuffleConstant,
    /// `(vector)`, lane by lane.
    ConvertVector,
    /// `(element…)`: a vector with these lanes.
    BuildVector,
    /// A target instruction, by its name in the back end.
    Target(Symbol),
    /// `(value, pointer)`: a store that need not stay in the caches.
    StreamStore,
    /// `()`
    CpuInit,
    /// `()`: whether the CPU has the feature with this number in libgcc's table.
    CpuSupports(u8),
    Atomic(AtomicOperation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOperation {
    LeadingZeros,
    TrailingZeros,
    LeadingSignBits,
    FirstSet,
    Population,
    Parity,
    SwapBytes,
}

pub mod float_class {
    pub const NAN: u16 = 0x3;
    pub const INFINITE: u16 = 0x204;
    pub const NORMAL: u16 = 0x108;
    pub const SUBNORMAL: u16 = 0x90;
    pub const ZERO: u16 = 0x60;
}

/// `object` points to the atomic object, and each `value` has that object's unqualified type, which may
/// be any type. An `order` is an `int`; unless it is a `Constant`, it counts as sequentially consistent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOperation {
    /// `(object, order)`
    Load,
    /// `(object, value, order)`
    Store,
    /// `(object, value, order)`
    Exchange,
    /// `(object, pointer to expected, value, order, failure order)`
    CompareExchange { weak: bool },
    /// `(object, value, order)`, on an integer; or on a pointer, with a `long` value in bytes.
    Modify { op: AtomicOp, yields_old: bool },
    /// `(order)`
    Fence,
    /// `(order)`
    SignalFence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Nand,
}
