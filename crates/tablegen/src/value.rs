//! Values and unevaluated expressions. Both are immutable nodes, interned by the store.

use crate::record::RecordId;
use crate::types::TypeId;

/// An interned node: equal values have equal ids. A name is the id of its string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct ValueId(pub u32);

impl ValueId {
    pub const UNSET: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const TRUE: Self = Self(2);
    /// The string `NAME`.
    pub const NAME: Self = Self(3);

    pub fn bit(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

/// A run of values in the store's pool.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Items {
    pub start: u32,
    pub len: u32,
}

impl Items {
    pub fn len(self) -> usize {
        self.len as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    Unset,
    Bit(bool),
    /// Least significant first.
    Bits(Items),
    Int(i64),
    /// A range of the store's text; `code` for `[{ … }]`.
    String {
        start: u32,
        len: u32,
        code: bool,
    },
    /// `anonymous_N` while a clash can still renumber it.
    AnonymousName(u32),
    List(Items, TypeId),
    Def(RecordId),
    /// Pairs of a value and its name (`?` for none); the first pair is the operator.
    Dag(Items),
    Var(ValueId, TypeId),
    BitOf(ValueId, u32),
    /// `Class<…>`: pairs of a key (a position or a qualified name) and a value.
    Instance(RecordId, Items, TypeId),
    FieldOf(ValueId, ValueId, TypeId),
    /// An operator that waits for its operands. The type is the result's, or for `!isa` and
    /// `!exists` the one tested for.
    Op(Op, Items, TypeId),
}

impl Node {
    pub fn items(self) -> Option<Items> {
        match self {
            Self::Bits(items)
            | Self::List(items, _)
            | Self::Dag(items)
            | Self::Instance(_, items, _)
            | Self::Op(_, items, _) => Some(items),
            _ => None,
        }
    }
}

macro_rules! operators {
    ($($op:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[allow(clippy::enum_variant_names, reason = "the names are the language's")]
        pub(crate) enum Op {
            $($op,)*
            /// `list[index]`
            Element,
            /// `list[indices]`
            Slice,
            /// `first...last` inside a slice.
            ClosedRange,
        }

        impl Op {
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$op),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)*
                    Self::Element | Self::Slice | Self::ClosedRange => "",
                }
            }
        }
    };
}

operators! {
    Add "add", And "and", Cast "cast", Con "con", Cond "cond", Dag "dag", Div "div", Empty "empty",
    Eq "eq", Exists "exists", Filter "filter", Find "find", Foldl "foldl", Foreach "foreach", Ge "ge",
    GetDagArg "getdagarg", GetDagName "getdagname", GetDagOp "getdagop", GetDagOpName "getdagopname",
    Gt "gt", Head "head", If "if", Initialized "initialized", Instances "instances",
    Interleave "interleave", Isa "isa", Le "le", ListConcat "listconcat", ListFlatten "listflatten",
    ListRemove "listremove", ListSplat "listsplat", LogTwo "logtwo", Lt "lt", Match "match", Mul "mul",
    Ne "ne", Not "not", Or "or", Range "range", Repr "repr", SetDagArg "setdagarg",
    SetDagName "setdagname", SetDagOp "setdagop", SetDagOpName "setdagopname", Shl "shl", Size "size",
    Sra "sra", Srl "srl", StrConcat "strconcat", Sub "sub", Subst "subst", Substr "substr", Tail "tail",
    ToLower "tolower", ToUpper "toupper", Xor "xor",
}
