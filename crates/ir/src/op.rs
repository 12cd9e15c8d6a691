//! The ops.

use crate::field::Field;
use crate::text::{Parsed, Parser, Printer, Text};
use crate::{
    Access, Block, Device, Direction, Launch, Levels, Loop, Map, Offload, Ordering, Parameter, Part, Partial,
    Region, Remap, SignatureId, SymbolId, Task, Translation, Type, Value,
};

ops! {
    // Memory.

    /// A stack slot. It stands in the entry block of a region and is fresh each time the region runs.
    /// `per_lane` marks a copy that each lane of a vector loop inside the region has to itself.
    Alloca "alloca" () {size: u64, align: u32, per_lane: bool};
    /// Stack memory that lasts until [`Intrinsic::StackRestore`] or the function's end. `size` is `i64`.
    DynamicAlloca "dynamic_alloca" (size: Value) {align: u32};
    /// The address of this thread's copy of a variable.
    ThreadLocal "thread_local" (symbol: SymbolId);
    /// `base + index * stride`, for an `i64` index. With `inbounds`, it stays within one object.
    Offset "offset" (base: Value, index: Value) {stride: u64, inbounds: bool};
    Load "load" (address: Value) {access: Access};
    Store "store" (value: Value, address: Value) {access: Access};
    /// Copies `size` (`i64`) bytes between ranges that are equal or disjoint, and both aligned to `align`.
    Copy "copy" (to: Value, from: Value, size: Value) {align: u32, volatile: bool};
    /// Sets `size` (`i64`) bytes to `byte` (`i8`).
    Fill "fill" (to: Value, byte: Value, size: Value) {align: u32, volatile: bool};
    /// Gives the old value.
    AtomicModify "atomic" (op: AtomicOp, address: Value, value: Value) {access: Access};
    /// Of integers or pointers. Gives the old value, and an `i1` that is true if it was replaced.
    CompareExchange "compare_exchange" (address: Value, expected: Value, new: Value)
        {access: Access, failure: Ordering, weak: bool};
    /// With `signal`, it orders only against this thread's signal handlers.
    Fence "fence" (ordering: Ordering) {signal: bool};

    // Arithmetic, on scalars and vectors.

    Binary "binary" (op: BinaryOp, left: Value, right: Value) {flags: Flags};
    /// Of a floating value.
    Negate "negate" (value: Value) {flags: Flags};
    /// Gives `i1`, or a vector of it.
    Compare "compare" (predicate: Predicate, left: Value, right: Value) {flags: Flags};
    /// To the result's type.
    Cast "cast" (kind: CastKind, value: Value);
    Select "select" (condition: Value, then: Value, otherwise: Value);
    Extract "extract" (vector: Value, index: Value);
    Insert "insert" (vector: Value, element: Value, index: Value);
    /// Picks lanes from the two vectors joined; -1 is any lane.
    Shuffle "shuffle" (left: Value, right: Value, lanes: Vec<i32>);

    // Calls.

    /// The signature is the call's own, and may differ from the callee's.
    Call "call" (callee: Value, arguments: Vec<Value>) {signature: SignatureId, flags: Flags};
    Intrinsic "intrinsic" (intrinsic: Intrinsic, arguments: Vec<Value>) {flags: Flags};
    /// A target's instruction, by LLVM's name without `llvm.`, as `nvvm.shfl.sync.down.i32`. Overloaded
    /// ones have their type suffixes. Operands and results have exactly the types that it takes.
    Target "target" (name: String, arguments: Vec<Value>);
    /// Gives the outputs that are not in memory.
    Asm "asm" (asm: Box<Asm>);
    /// Not exportable. Takes the next variadic argument: gives a scalar, or copies an aggregate `into`.
    VaArg "va_arg" (list: Value) {parameter: Box<Parameter>, into: Option<Value>};

    // Terminators.

    Jump "jump" (to: Successor) {hints: LoopHints};
    Branch "branch" (condition: Value, then: Successor, otherwise: Successor) {hints: LoopHints};
    Switch "switch" (value: Value, default: Successor, cases: Vec<Case>);
    /// The targets take no arguments.
    IndirectJump "indirect_jump" (address: Value, targets: Vec<Block>);
    /// An `Asm` that goes on to `next` or jumps to a target. None of them takes arguments.
    AsmJump "asm_jump" (asm: Box<Asm>, next: Block, targets: Vec<Block>);
    /// Only in the function's own region.
    Return "return" (values: Vec<Value>);
    Unreachable "unreachable" ();
    /// Not exportable, like every op below. Leaves an op's region.
    Yield "yield" ();

    // Parallelism.

    /// Runs the region on each member of a new league or team. The region takes one address for each
    /// reduction: storage that starts as the identity, and that no two running members share.
    Launch "launch" (launch: Box<Launch>) [body];
    /// Shares a loop nest out, with no barrier. The region takes the counters and then the logical
    /// iteration (`i64`). Gives whether the caller ran the last iteration.
    Loop "loop" (nest: Box<Loop>) [body];
    /// Runs the region for each iteration of the strip that the enclosing loop is at.
    Lanes "lanes" () [body];
    /// Folds each partial result into its original. With the thread level, every thread of the team
    /// takes part, with no barrier after it; otherwise the caller has the originals to itself.
    Reduce "reduce" (partials: Vec<Partial>) {levels: Levels};
    Barrier "barrier" ();
    /// Gives the caller's number in its team, as `i32`.
    ThreadNumber "thread_number" ();
    /// Gives true on one thread of the team, with no barrier.
    Single "single" ();
    /// A barrier that gives every thread the one address that was not null.
    Broadcast "broadcast" (address: Value);
    Critical "critical" (name: String) [body];
    Ordered "ordered" () [body];
    /// The region takes the address of each of the task's copies.
    Task "task" (task: Box<Task>) [body];
    Taskwait "taskwait" ();
    Taskyield "taskyield" ();
    Taskgroup "taskgroup" () [body];
    /// Storage for a private copy of `size` (`i64`) bytes, too large or too variable for the stack.
    Allocate "allocate" (size: Value) {per_lane: bool};
    Release "release" (address: Value);

    // Devices.

    /// Runs the region on a device. The region takes the device's address for each translation.
    Offload "offload" (offload: Box<Offload>) [body];
    /// The data is present while the region runs.
    Data "data" (device: Device, maps: Vec<Map>) [body];
    Move "move" (direction: Direction, device: Device, maps: Vec<Map>);
    /// Gives the host the device's address for a translation.
    DeviceAddress "device_address" (device: Device, translation: Translation);
}

impl OpKind {
    pub fn is_terminator(&self) -> bool {
        use OpKind::*;
        matches!(
            self,
            Jump { .. }
                | Branch { .. }
                | Switch { .. }
                | IndirectJump { .. }
                | AsmJump { .. }
                | Return { .. }
                | Unreachable {}
                | Yield {}
        )
    }

    /// Whether the op is part of a directive, and needs a runtime or a device to give it meaning.
    pub fn is_directive(&self) -> bool {
        use OpKind::*;
        self.region().is_some()
            || matches!(
                self,
                Reduce { .. }
                    | Barrier {}
                    | ThreadNumber {}
                    | Single {}
                    | Broadcast { .. }
                    | Taskwait {}
                    | Taskyield {}
                    | Allocate { .. }
                    | Release { .. }
                    | Move { .. }
                    | DeviceAddress { .. }
            )
    }

    /// Whether a back end takes the op as it is.
    pub fn is_exportable(&self) -> bool {
        !self.is_directive() && !matches!(self, OpKind::VaArg { .. } | OpKind::Yield {})
    }

    /// The successors that can take arguments, in order.
    pub fn successors(&self) -> Vec<&Successor> {
        match self {
            OpKind::Jump { to, .. } => vec![to],
            OpKind::Branch { then, otherwise, .. } => vec![then, otherwise],
            OpKind::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.iter().map(|c| &c.to)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn successors_mut(&mut self) -> Vec<&mut Successor> {
        match self {
            OpKind::Jump { to, .. } => vec![to],
            OpKind::Branch { then, otherwise, .. } => vec![then, otherwise],
            OpKind::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.iter_mut().map(|case| &mut case.to)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Once a module is legal for export, a terminator names a block that takes arguments at most once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Successor {
    pub block: Block,
    pub arguments: Vec<Value>,
}

impl From<Block> for Successor {
    fn from(block: Block) -> Successor {
        Successor { block, arguments: Vec::new() }
    }
}

impl Field for Successor {
    fn parts(&self, visit: &mut impl FnMut(Part)) {
        self.block.parts(visit);
        self.arguments.parts(visit);
    }

    fn remap(&mut self, map: &mut impl Remap) {
        self.block.remap(map);
        self.arguments.remap(map);
    }
}

impl Text for Successor {
    fn print(&self, printer: &mut Printer) {
        self.block.print(printer);
        if !self.arguments.is_empty() {
            printer.list("(", &self.arguments, ")");
        }
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let block = Block::parse(parser)?;
        let arguments = if parser.eat("(") { parser.list(")", Value::parse)? } else { Vec::new() };
        Ok(Successor { block, arguments })
    }
}

record! {
    pub struct Case {
        /// A constant.
        pub value: Value,
        pub to: Successor,
    }

    /// What an operation may assume or do.
    #[derive(Copy, Default)]
    pub struct Flags {
        /// It does not overflow as a signed operation.
        pub nsw: bool,
        pub nuw: bool,
        /// The division leaves no remainder.
        pub exact: bool,
        /// It may fuse with a neighbour that may, too.
        pub contract: bool,
        pub reassociate: bool,
        /// Everything that `-ffast-math` allows.
        pub fast: bool,
        /// It is a call in a loop whose iterations are independent, so a vector variant may stand for it.
        pub lanes: bool,
    }

    /// On a loop's back edge.
    #[derive(Copy, Default)]
    pub struct LoopHints {
        /// The loop ends or has side effects.
        pub progress: bool,
        /// Vectorise it, in whatever order that puts its reductions.
        pub vectorize: bool,
        pub width: Option<u32>,
        /// See [`Access::group`].
        pub group: Option<u32>,
        /// 1 forbids unrolling.
        pub unroll: Option<u32>,
    }

    /// Inline assembly in GCC's terms. Operands are numbered through the outputs, the inputs and then
    /// the targets, as the user wrote them.
    pub struct Asm {
        pub template: String,
        /// `%` and braces mean nothing in the template.
        pub basic: bool,
        pub volatile: bool,
        pub outputs: Vec<AsmOperand>,
        pub inputs: Vec<AsmOperand>,
        pub clobbers: Vec<String>,
    }

    pub struct AsmOperand {
        /// GCC's, with its `=`, `+` and `&`. A register variable's is `{name}`.
        pub constraint: String,
        /// The input, or the address if `memory` is set. For an output in a register: its earlier value
        /// if the constraint has `+`, else none.
        pub value: Option<Value>,
        /// The size of an operand in memory.
        pub memory: Option<u64>,
    }
}

impl Flags {
    pub const NONE: Flags = Flags {
        nsw: false,
        nuw: false,
        exact: false,
        contract: false,
        reassociate: false,
        fast: false,
        lanes: false,
    };
    pub const NSW: Flags = Flags { nsw: true, ..Flags::NONE };
    pub const NUW: Flags = Flags { nuw: true, ..Flags::NONE };
}

keywords! {
    pub enum BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        SDiv = "sdiv",
        UDiv = "udiv",
        SRem = "srem",
        URem = "urem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
    }

    /// Floating comparisons are false for a NaN, except `FNe` and `FUnordered`.
    pub enum Predicate {
        Eq = "eq",
        Ne = "ne",
        SLt = "slt",
        SLe = "sle",
        SGt = "sgt",
        SGe = "sge",
        ULt = "ult",
        ULe = "ule",
        UGt = "ugt",
        UGe = "uge",
        FEq = "feq",
        FNe = "fne",
        FLt = "flt",
        FLe = "fle",
        FGt = "fgt",
        FGe = "fge",
        FUnordered = "funordered",
    }

    pub enum CastKind {
        Truncate = "truncate",
        ZeroExtend = "zero_extend",
        SignExtend = "sign_extend",
        FloatTruncate = "float_truncate",
        FloatExtend = "float_extend",
        FloatToSigned = "float_to_signed",
        FloatToUnsigned = "float_to_unsigned",
        SignedToFloat = "signed_to_float",
        UnsignedToFloat = "unsigned_to_float",
        PointerToInt = "pointer_to_int",
        IntToPointer = "int_to_pointer",
        Bits = "bits",
    }

    pub enum AtomicOp {
        Exchange = "exchange",
        Add = "add",
        Sub = "sub",
        And = "and",
        Or = "or",
        Xor = "xor",
        Nand = "nand",
        FAdd = "fadd",
        FSub = "fsub",
    }

    /// Each takes the operands, and gives the results, of LLVM's intrinsic of the same name. One that
    /// gives a struct there has several results here.
    pub enum Intrinsic {
        Trap = "trap",
        Assume = "assume",
        Expect = "expect",
        IsConstant = "is.constant",
        ObjectSize = "objectsize",
        Prefetch = "prefetch",
        /// Of an `Alloca`, which is the only operand.
        LifetimeStart = "lifetime.start",
        LifetimeEnd = "lifetime.end",
        StackSave = "stacksave",
        StackRestore = "stackrestore",
        FrameAddress = "frameaddress",
        ReturnAddress = "returnaddress",
        SetJump = "eh.sjlj.setjmp",
        LongJump = "eh.sjlj.longjmp",
        VaStart = "va_start",
        VaEnd = "va_end",
        VaCopy = "va_copy",
        LeadingZeros = "ctlz",
        TrailingZeros = "cttz",
        Population = "ctpop",
        SwapBytes = "bswap",
        SignedAddOverflow = "sadd.with.overflow",
        SignedSubOverflow = "ssub.with.overflow",
        SignedMulOverflow = "smul.with.overflow",
        UnsignedAddOverflow = "uadd.with.overflow",
        UnsignedSubOverflow = "usub.with.overflow",
        UnsignedMulOverflow = "umul.with.overflow",
        UnsignedMin = "umin",
        UnsignedMax = "umax",
        FloatClass = "is.fpclass",
        /// `a * b + c`, fused if that is faster.
        MultiplyAdd = "fmuladd",
        FusedMultiplyAdd = "fma",
        Abs = "fabs",
        CopySign = "copysign",
        Min = "minnum",
        Max = "maxnum",
        /// As `Min`, but it passes over a signalling NaN too, which lets a reduction be reordered. Of two
        /// zeros it gives either.
        MinNumber = "minimumnum",
        MaxNumber = "maximumnum",
        Sqrt = "sqrt",
        Floor = "floor",
        Ceil = "ceil",
        Trunc = "trunc",
        Round = "round",
        Rint = "rint",
        NearbyInt = "nearbyint",
    }
}
