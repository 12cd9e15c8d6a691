//! Expressions.
//!
//! An expression is either a place (an lvalue or a function designator) or a value. Operands are
//! values unless they say otherwise. A value's type is unqualified and never an array or a function.
//! Parentheses, unary `+`, `_Generic`, enumerators and constant `sizeof` leave no node.

use source::Span;

use crate::{Builtin, ExprId, FunctionId, LabelId, List, StmtId, StringId, Type, VariableId};

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// The representation of an integer or floating constant. Bits above the type's width do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Bits(u128);

impl Bits {
    pub fn new(bits: u128) -> Self {
        Bits(bits)
    }

    pub fn get(self) -> u128 {
        self.0
    }
}

// A large file has a million of them.
const _: () = assert!(size_of::<Expr>() == 32);

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Already diagnosed.
    Error,

    // Places.
    Variable(VariableId),
    Function(FunctionId),
    String(StringId),
    /// Defines and initialises this automatic variable. A static compound literal is a `Variable`.
    CompoundLiteral(VariableId),
    /// `*p`. A subscript is a `Deref` of a `PointerAdd`.
    Deref(ExprId),
    /// The field with this index in the record of `base`, which is a place or a struct value (then
    /// held in a temporary). The type is the field's, with the base's qualifiers. A member of an
    /// anonymous struct is reached through two of these.
    Member {
        base: ExprId,
        field: u32,
    },
    /// `__real__` or `__imag__` of a complex place or value.
    Part {
        base: ExprId,
        imaginary: bool,
    },
    /// An element of a vector place or value.
    Lane {
        base: ExprId,
        index: ExprId,
    },

    // Values.
    /// Of an integer, real floating or pointer type.
    Constant(Bits),
    /// The value in a place that is no array or function.
    Load(ExprId),
    /// The address of a place: `&`, and the decay of arrays and functions.
    AddressOf(ExprId),
    LabelAddress(LabelId),
    /// A promotion or usual arithmetic conversion, which keeps excess precision. A `_Float16` literal
    /// is a `Convert` of a `float` constant, unless every operation rounds. A scalar converts to a
    /// vector of its own type by being repeated.
    Convert(ExprId),
    /// A cast, or a conversion as by assignment: to `void`, between scalar types (complex too), or the
    /// reinterpretation of a vector. It drops excess precision, so it stands even between equal types
    /// where those are real or complex `_Float16`.
    Cast(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have the result's type, except that a scalar shift's count has any integer type,
    /// and that one operand of a complex operation may be of the corresponding real type.
    Binary(BinaryOp, ExprId, ExprId),
    /// The operands have one type, or both are pointers. Vectors give a vector of 0 and -1.
    Compare(CompareOp, ExprId, ExprId),
    /// The index has any integer type.
    PointerAdd {
        pointer: ExprId,
        index: ExprId,
        subtract: bool,
    },
    PointerDifference(ExprId, ExprId),
    /// Conditions, here and everywhere, are values of any scalar type.
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// Both arms have the result's type, unless that is `void`.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    /// `value` has the unqualified type of the place `target`.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// Compound assignment, `++` and `--`. It evaluates `operand`, reads the place `target`, and stores
    /// `value`, which is built from conversions and operators over [`Self::Old`] and [`Self::Operand`]
    /// and has the target's unqualified type. For an atomic target `value` may be evaluated many times.
    Update {
        target: ExprId,
        operand: ExprId,
        value: ExprId,
        yields_old: bool,
    },
    /// What the innermost `Update` read from its target.
    Old,
    /// The innermost `Update`'s operand.
    Operand,
    /// `callee` is a pointer to a function. The arguments are converted or promoted.
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Builtin {
        builtin: Builtin,
        arguments: List<ExprId>,
    },
    /// The size of a type of variable length.
    SizeOf(Type),
    /// Defines a hidden variable, as a declaration would, and then gives the value `body`. For the
    /// array lengths of type names, and for `a ?: b`.
    Let {
        variable: VariableId,
        body: ExprId,
    },
    /// `({ statements; value; })`, one scope.
    Statements {
        statements: List<StmtId>,
        value: Option<ExprId>,
    },
}

impl ExprKind {
    /// Whether the expression is a place, and not a value.
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Variable(_)
                | Function(_)
                | String(_)
                | CompoundLiteral(_)
                | Deref(_)
                | Member { .. }
                | Part { .. }
                | Lane { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`, which is conjugation on complex types.
    Complement,
    /// `!`, of any scalar.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}
