//! Statements.

use source::Span;

use crate::directive::Construct;
use crate::{Bits, ExprId, LabelId, List, StmtId, VariableId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// Labels are statements of their own that mark a position, so a run of cases does not nest. Where a
/// labelled statement is the body of another, a `Block` holds the labels and the statement.
#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    /// A scope.
    Block(List<StmtId>),
    /// Defines and initialises an automatic or length variable. It stands directly in a `Block` or in
    /// [`crate::ExprKind::Statements`]. For a static local it only marks the scope.
    Declare(VariableId),
    /// A value, which is discarded.
    Expr(ExprId),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `while` and `do` too. The first clause of a `for` stands before it, in a `Block` around both.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        test_first: bool,
        hints: LoopHints,
    },
    /// The value is promoted.
    Switch {
        value: ExprId,
        body: StmtId,
    },
    /// The inclusive range of a `case` of the innermost `Switch`, in that value's type. Never empty.
    Case(Bits, Bits),
    Default,
    Label(LabelId),
    Goto(LabelId),
    IndirectGoto(ExprId),
    Break,
    Continue,
    /// The value has the function's result type. It may be `void`, and old code may leave it out.
    Return(Option<ExprId>),
    Asm(Box<Asm>),
    Directive(Box<Construct>),
}

/// From `#pragma GCC unroll` and `#pragma GCC ivdep`.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopHints {
    pub unroll: Option<u16>,
    pub independent: bool,
}

#[derive(Clone, Debug)]
pub struct Asm {
    /// In GCC's syntax, with `%[name]` replaced by the operand's number.
    pub template: String,
    /// Basic `asm`, in which `%` means nothing.
    pub basic: bool,
    pub volatile: bool,
    /// Places.
    pub outputs: Vec<AsmOperand>,
    /// Places where the constraint allows only memory, else values; a `Constant` where one is known.
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    pub constraint: String,
    pub expr: ExprId,
}
