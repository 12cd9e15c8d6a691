//! What a debugger is told of the source program.
//!
//! It stands beside the code and not in it, so no pass can behave differently because of it. A body only
//! says which addresses hold which [`Local`]s, and an op's scope follows from its span. Like spans, none
//! of it is in the text form.

use cranelift_entity::{PrimaryMap, entity_impl};
use source::Span;

use crate::SymbolId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);
entity_impl!(TypeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(u32);
entity_impl!(LocalId);

#[derive(Clone, Debug, Default)]
pub struct Info {
    pub types: PrimaryMap<TypeId, Type>,
    /// An array's length comes before the array, and a private copy after what it hides.
    pub locals: PrimaryMap<LocalId, Local>,
    /// The blocks and directives that have variables of their own, apart from functions' bodies.
    pub scopes: Vec<Span>,
    pub globals: Vec<Global>,
}

/// A function, or a variable of static or thread storage duration.
#[derive(Clone, Debug)]
pub struct Global {
    pub symbol: SymbolId,
    pub name: String,
    pub ty: TypeId,
    /// The function that a static variable is local to.
    pub owner: Option<SymbolId>,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// None for an array's length.
    pub name: Option<String>,
    /// A place in the variable's scope: its declaration, or the directive that copies it.
    pub span: Span,
    pub ty: TypeId,
    /// A parameter's number, from 1.
    pub parameter: Option<u32>,
}

/// Sizes and offsets are in bits.
#[derive(Clone, Debug)]
pub enum Type {
    Void,
    Base {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    Pointer(TypeId),
    Qualified(Qualifier, TypeId),
    Typedef(String, TypeId),
    Array {
        element: TypeId,
        length: Length,
        size: u64,
    },
    Vector {
        element: TypeId,
        lanes: u16,
        size: u64,
    },
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
        variadic: bool,
        prototype: bool,
    },
    /// Without members if it is incomplete.
    Record {
        name: String,
        span: Span,
        is_union: bool,
        size: u64,
        members: Option<Vec<Member>>,
    },
    Enum {
        name: String,
        span: Span,
        size: u64,
        underlying: TypeId,
        signed: bool,
        values: Vec<(String, i64)>,
    },
}

/// With DWARF's numbers.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Boolean = 0x02,
    Complex = 0x03,
    Float = 0x04,
    Signed = 0x05,
    SignedChar = 0x06,
    Unsigned = 0x07,
    UnsignedChar = 0x08,
    /// GNU's extension.
    ComplexInteger = 0x80,
}

/// With DWARF's numbers.
#[derive(Clone, Copy, Debug)]
pub enum Qualifier {
    Const = 0x26,
    Volatile = 0x35,
    Restrict = 0x37,
    Atomic = 0x47,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    Fixed(u64),
    Variable(LocalId),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub span: Span,
    pub ty: TypeId,
    pub offset: u64,
    pub size: u64,
    pub is_bit_field: bool,
}
