//! Function types. `irgen` describes aggregates, and `lower` applies a calling convention to them.

use crate::Type;

keywords! {
    pub enum Passing {
        Direct = "direct",
        /// A narrow integer, extended to a register.
        Signed = "signed",
        Unsigned = "unsigned",
        /// Not exportable. The address of an aggregate that is passed by value. The callee gets the
        /// address of a copy of its own.
        Aggregate = "aggregate",
        /// Not exportable. The first parameter: where to put an aggregate result. Nothing else that the
        /// callee can reach refers to that memory.
        Result = "result",
        /// The address of `size` bytes that the call copies to the stack, as LLVM's `byval`.
        Stack = "stack",
        /// The first parameter: the hidden address of a result in memory, as LLVM's `sret`.
        Hidden = "hidden",
    }
}

record! {
    pub struct Parameter {
        pub ty: Type,
        pub passing: Passing,
        /// For the passings by address.
        pub layout: Option<Layout>,
        /// As C's `restrict`. On a result, as the `malloc` attribute.
        pub noalias: bool,
    }

    pub struct Layout {
        pub size: u64,
        pub align: u32,
        /// Every scalar in an aggregate of at most [`Layout::DESCRIBED`] bytes. A bit-field counts as bytes.
        pub scalars: Vec<LayoutScalar>,
        /// A complex number, and no struct of two reals.
        pub complex: bool,
    }

    pub struct LayoutScalar {
        pub offset: u64,
        pub ty: Type,
    }

    #[derive(Default)]
    pub struct Signature {
        /// A call's signature lists every argument, the variadic ones too.
        pub parameters: Vec<Parameter>,
        /// More than one come back as a struct in registers.
        pub results: Vec<Parameter>,
        /// The number of fixed parameters of a variadic function.
        pub variadic: Option<u32>,
    }
}

impl Layout {
    pub const DESCRIBED: u64 = 64;
}

impl Parameter {
    pub fn direct(ty: Type) -> Parameter {
        Parameter { ty, passing: Passing::Direct, layout: None, noalias: false }
    }

    pub fn by_address(passing: Passing, layout: Layout) -> Parameter {
        Parameter { ty: Type::PTR, passing, layout: Some(layout), noalias: false }
    }
}

impl Signature {
    pub fn direct(parameters: &[Type], results: &[Type]) -> Signature {
        let list = |types: &[Type]| types.iter().copied().map(Parameter::direct).collect();
        Signature { parameters: list(parameters), results: list(results), variadic: None }
    }
}
