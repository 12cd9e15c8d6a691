//! Variables, functions and their initial values. Redeclarations share one id.

use source::{Span, Symbol};

use crate::{BitField, ExprId, FunctionId, LabelId, StmtId, StringId, Type, VariableId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

/// How the linker sees a function or a variable of static or thread storage duration.
#[derive(Clone, Debug, Default)]
pub struct Linkage {
    /// False for internal linkage and for none.
    pub external: bool,
    /// From an `asm` label.
    pub symbol: Option<Symbol>,
    /// The symbol that this one is another name for.
    pub alias: Option<Symbol>,
    pub section: Option<Symbol>,
    pub visibility: Option<Visibility>,
    pub weak: bool,
    /// Emit it even if nothing refers to it.
    pub used: bool,
    /// From `declare target`, `routine` or `declare`: every device has it too. For a variable that means
    /// always present, starting with its initial value.
    pub device: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// None for compound literals, unnamed parameters and hidden variables.
    pub name: Option<Symbol>,
    pub span: Span,
    /// The composite type, completed by the initialiser.
    pub ty: Type,
    /// From `_Alignas` or the `aligned` attribute.
    pub align: Option<u32>,
    pub storage: Storage,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// A local, parameter, block-scope compound literal or hidden temporary.
    Automatic(Automatic),
    /// The hidden `size_t` that holds a variable array length, and the expression that sets it. It is
    /// defined by [`crate::StmtKind::Declare`] or [`crate::ExprKind::Let`] before the type is used. No
    /// data-sharing list names it.
    Length(ExprId),
    /// At file or block scope.
    Static(Box<Static>),
}

#[derive(Clone, Debug, Default)]
pub struct Automatic {
    pub initializer: Option<Initializer>,
    /// From the `cleanup` attribute: the call to make when the variable's scope is left.
    pub cleanup: Option<ExprId>,
    /// From `register … asm("name")`.
    pub register: Option<Symbol>,
}

#[derive(Clone, Debug, Default)]
pub struct Static {
    pub linkage: Linkage,
    /// `_Thread_local` or `threadprivate`.
    pub thread_local: bool,
    pub definition: Definition,
}

#[derive(Clone, Debug, Default)]
pub enum Definition {
    /// Defined in another unit, or by an alias.
    #[default]
    None,
    /// Defined without an initialiser.
    Tentative,
    Data(StaticData),
}

/// The evaluated initialiser of a static object.
#[derive(Clone, Debug, Default)]
pub struct StaticData {
    /// The object's first bytes; the rest is zero. With a flexible array member it is longer than the type.
    pub bytes: Vec<u8>,
    /// In order of offset. Each replaces some of the `bytes`.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub target: Address,
    pub addend: i64,
    /// A label whose address is subtracted.
    pub origin: Option<LabelId>,
    /// In bytes: 8, unless this is the difference of two labels.
    pub size: u8,
}

impl Relocation {
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Variable(VariableId),
    Function(FunctionId),
    String(StringId),
    Label(LabelId),
}

/// The initialiser of an automatic object.
#[derive(Clone, Debug)]
pub enum Initializer {
    /// One value of the object's unqualified type, converted as by assignment. Never an array.
    Value(ExprId),
    /// The object is zeroed, and then each item is stored in order.
    Items(Vec<InitializerItem>),
    /// A constant aggregate, to copy.
    Data(StaticData),
}

#[derive(Clone, Copy, Debug)]
pub struct InitializerItem {
    pub offset: u64,
    pub bits: Option<BitField>,
    /// A value of the subobject's unqualified type; or a [`crate::ExprKind::String`] whose array type
    /// says how many bytes to copy.
    pub value: ExprId,
    /// How many consecutive elements get the value, which is evaluated once.
    pub repeat: u64,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    pub span: Span,
    /// The composite type.
    pub ty: Type,
    pub linkage: Linkage,
    pub attributes: FunctionAttributes,
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionAttributes {
    /// Some declaration says `inline`.
    pub inline: bool,
    /// The body is an inline definition, under C99's or GNU's rules: the symbol is defined elsewhere.
    pub inline_only: bool,
    pub always_inline: bool,
    pub noinline: bool,
    pub noreturn: bool,
    pub returns_twice: bool,
    /// The `const` attribute.
    pub constant: bool,
    pub pure: bool,
    pub malloc: bool,
    pub cold: bool,
    pub hot: bool,
    pub align: Option<u32>,
    /// With its priority; 65535 by default.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// The `target` attribute's comma-separated list.
    pub target: Option<Symbol>,
    /// From `declare simd`: what a `simd` loop may call instead, under their names in the vector ABI.
    pub vector_variants: Vec<FunctionId>,
    pub strictness: Strictness,
}

/// What the `optimize` attribute and pragmas take away from the optimiser in one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strictness {
    pub wraps: bool,
    pub aliases_freely: bool,
    pub never_fuses: bool,
    pub no_fast_math: bool,
}

impl std::ops::BitOrAssign for Strictness {
    fn bitor_assign(&mut self, other: Strictness) {
        self.wraps |= other.wraps;
        self.aliases_freely |= other.aliases_freely;
        self.never_fuses |= other.never_fuses;
        self.no_fast_math |= other.no_fast_math;
    }
}

#[derive(Clone, Debug)]
pub struct Body {
    pub parameters: Vec<Parameter>,
    /// A block. It starts by declaring the array lengths of the parameters' types.
    pub statement: StmtId,
    /// The closing brace.
    pub end: Span,
    /// Every label that the body defines.
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    /// The type that the caller passes: the promoted one in an old-style definition.
    pub passed_as: Type,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: Symbol,
    pub span: Span,
    pub address_taken: bool,
}
