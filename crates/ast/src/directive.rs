//! OpenMP and OpenACC constructs, in one vocabulary.
//!
//! The front end splits a compound directive, hands out its clauses and nests the results: the body of
//! one construct is a [`crate::StmtKind::Directive`] that holds the next.
//!
//! | Directive | Constructs |
//! |---|---|
//! | `omp parallel` | `Launch` of threads |
//! | `omp teams` | `Launch` of teams |
//! | `omp for`, `simd`, `distribute`, `for simd`, `distribute simd` | one `Loop`, with those levels |
//! | `omp distribute parallel for` | `Launch` of threads, `Loop` over teams and threads |
//! | `omp teams distribute parallel for` | one `Launch` of teams and threads, `Loop` over both |
//! | `omp target` | `Offload` |
//! | `acc parallel`, `acc serial` | `Offload`, `Launch` of teams (gangs; one for `serial`) |
//! | `acc loop` | `Loop`: gang is team, worker and vector are lane, `seq` and `auto` have no level |
//!
//! Where one directive holds both a `Launch` and the `Loop` or `Sections` that all its members share, the
//! reductions stand on the `Launch` alone and the inner construct is `nowait`.
//!
//! The front end also chooses the levels of an `acc loop` that names none: the outermost that can be
//! is a gang loop, and the innermost a vector loop. A lone `worker` or `vector` loop that no gang loop
//! encloses or could enclose stays as it is, and its `Launch` defaults to one gang, as does any that
//! has no gang loop.
//!
//! Clause expressions are evaluated just outside their own construct. Counts have any integer type.

use crate::{CompareOp, ExprId, FunctionId, LabelId, StmtId, VariableId};
use source::{Span, Symbol};

#[derive(Clone, Debug)]
pub enum Construct {
    Launch(Launch),
    Loop(Loop),
    /// Runs `body` for each iteration of the strip that the enclosing vector loop is at.
    Lanes {
        body: StmtId,
    },
    Sections {
        sections: Vec<StmtId>,
        sharing: Sharing,
        nowait: bool,
    },
    Single {
        body: StmtId,
        sharing: Sharing,
        copyprivate: Vec<VariableId>,
        nowait: bool,
    },
    Scope(Scope),
    /// From here to the end of its scope, an automatic variable lives at `address`.
    Relocate {
        variable: VariableId,
        address: ExprId,
        /// It keeps the value that it was initialised with.
        has_value: bool,
    },
    /// `master` too.
    Masked {
        body: StmtId,
        filter: Option<ExprId>,
    },
    Critical {
        body: StmtId,
        name: Option<Symbol>,
    },
    Ordered {
        body: StmtId,
    },
    Atomic(Atomic),
    Barrier,
    Flush(MemoryOrder),
    Task(Task),
    /// With `depend` clauses, a `taskwait` is an undeferred `Task` with an empty body.
    Taskwait,
    Taskyield,
    Taskgroup {
        body: StmtId,
    },
    Offload(Offload),
    /// `acc data`, `omp target data`.
    Data {
        device: Device,
        maps: Vec<Map>,
        body: StmtId,
    },
    /// `acc declare` in a block, where it stands directly: the data is present for the rest of the block.
    ScopeData {
        device: Device,
        maps: Vec<Map>,
    },
    /// In `body` each item's variable is the device's copy (`Mapped`) or points into it (`Pointer`).
    UseDevice {
        device: Device,
        items: Vec<(Item, Capture)>,
        body: StmtId,
    },
    EnterData {
        device: Device,
        maps: Vec<Map>,
    },
    ExitData {
        device: Device,
        maps: Vec<Map>,
    },
    Update {
        device: Device,
        maps: Vec<Map>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    OpenMp,
    OpenAcc,
}

/// A variable, member, element or array section in a clause.
#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    /// As the user wrote it.
    pub text: String,
    /// The variable that `base` starts from.
    pub variable: VariableId,
    /// A place: the item itself, or the array or pointer that `section` applies to.
    pub base: ExprId,
    /// One range for each dimension, with omitted bounds filled in. Only the first may apply to a
    /// pointer. The item's storage runs from the first element to the last.
    pub section: Vec<Range>,
    /// No clause names it.
    pub is_implicit: bool,
    /// Where a private copy is stored, if an `allocate` clause says.
    pub allocation: Option<Allocation>,
    /// The item stands for one item for each value of these variables, outermost first. Only in a [`Map`].
    pub binders: Vec<Binder>,
    /// For `a[0:n][0:m]` on pointers to pointers: the pointers `a[0:n]`, until they have a map of their own.
    pub rows: Option<Box<Item>>,
    /// It is, or was, such an item.
    pub is_row: bool,
    /// The section has no length, and its array none either. It counts as empty.
    pub has_assumed_size: bool,
}

impl Item {
    /// The part that the variable itself holds or points to, if the item is rows behind pointers.
    pub fn outermost(&self) -> &Item {
        self.rows.as_deref().map_or(self, Item::outermost)
    }
}

/// An automatic variable that no statement declares.
#[derive(Clone, Debug)]
pub enum Binder {
    /// An integer that takes `count` values. The three are `long`.
    Counter { variable: VariableId, start: ExprId, count: ExprId, step: ExprId },
    /// A mapper's variable, which names each element of an item that has no binders of its own.
    Element { variable: VariableId, of: Box<Item> },
}

#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    /// An `omp_allocator_handle_t`, or none for the default.
    pub allocator: Option<ExprId>,
    pub align: u32,
}

/// Copies that last for one statement, with no barrier.
#[derive(Clone, Debug)]
pub struct Scope {
    pub body: StmtId,
    pub sharing: Sharing,
    /// Every thread of the team meets it, and they reduce together. Otherwise the originals are the caller's.
    pub over_threads: bool,
    /// Reductions that the innermost taskgroup offers to its tasks.
    pub offered: Vec<Reduction>,
    /// The offered reductions that the running task takes part in.
    pub joined: Vec<Reduction>,
    /// Groupprivate variables, which in the body mean the copies of the running thread's contention group.
    pub grouped: Vec<VariableId>,
    /// The labels of a body that stands in the tree more than once.
    pub labels: Vec<LabelId>,
}

impl Scope {
    pub fn around(body: StmtId) -> Scope {
        Scope {
            body,
            sharing: Sharing::default(),
            over_threads: false,
            offered: Vec::new(),
            joined: Vec::new(),
            grouped: Vec::new(),
            labels: Vec::new(),
        }
    }
}

/// Both are `long` values.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub start: ExprId,
    pub length: ExprId,
}

/// The variables of which a construct makes copies, whether by a clause or by the language's implicit
/// rules (as a task's `firstprivate` ones). Every other variable is shared.
///
/// An item here is a whole variable, or a section or element (as a section of length 1) whose `base` is
/// the variable itself. A variable appears at most once in the two lists together.
#[derive(Clone, Debug, Default)]
pub struct Sharing {
    pub privates: Vec<Private>,
    pub reductions: Vec<Reduction>,
}

#[derive(Clone, Debug)]
pub struct Private {
    pub item: Item,
    /// The copy starts with the original's value.
    pub first: bool,
    /// The original gets the value from the last iteration or section.
    pub last: bool,
    /// The `long` step of a `linear` integer or pointer, which is also `first` and `last`.
    pub linear: Option<ExprId>,
}

/// Of an arithmetic type or one that the operator is declared for, or of arrays of that.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub item: Item,
    pub op: ReductionOp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReductionOp {
    /// `-` too.
    Add,
    Multiply,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    /// Each function takes two pointers: to `omp_out` and `omp_in`, or to `omp_priv` and `omp_orig`.
    Declared {
        combiner: FunctionId,
        /// Without one, a copy starts as zero.
        initializer: Option<FunctionId>,
        /// The initializer uses `omp_orig`. No `Launch` has such a reduction.
        reads_original: bool,
    },
}

/// Runs `body` on each member of a new league of teams, a new team of threads, or both.
#[derive(Clone, Debug)]
pub struct Launch {
    pub language: Language,
    pub teams: Option<Teams>,
    pub threads: Option<Threads>,
    pub sharing: Sharing,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Teams {
    /// `num_teams` or `num_gangs`.
    pub count: Option<ExprId>,
    /// `thread_limit` or `vector_length`: an upper bound on what each team uses.
    pub limit: Option<ExprId>,
    /// The gangs call routines that share loops out among them.
    pub orphans: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Threads {
    pub count: Option<ExprId>,
    pub condition: Option<ExprId>,
    pub bind: Option<Bind>,
    pub copyin: Vec<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    Primary,
    Close,
    Spread,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    pub team: bool,
    pub thread: bool,
    pub lane: bool,
}

/// A loop nest whose iterations are shared out over `levels`.
///
/// Counters are private without being listed. One is in `sharing` only if it has an allocation or is `last`
/// (never `linear`). A `last` one gets the value that it has after the sequential loop.
///
/// The reduction of a gang loop on a variable that is not private to the gang takes effect at the end
/// of the compute construct, which maps that variable.
#[derive(Clone, Debug)]
pub struct Loop {
    pub language: Language,
    pub levels: Levels,
    /// Outermost first. No bound or step refers to a counter of the nest.
    pub nest: Vec<CanonicalLoop>,
    /// The innermost loop's body. It may `continue`, but not `break`.
    pub body: StmtId,
    pub sharing: Sharing,
    /// Over threads.
    pub schedule: Schedule,
    /// The chunk of `dist_schedule` or `gang(static:)`.
    pub team_chunk: Option<ExprId>,
    pub ordered: bool,
    /// Matters only with the thread level.
    pub nowait: bool,
    pub safelen: Option<u32>,
    pub simdlen: Option<u32>,
    /// A `long` that no statement declares, and that holds the number of the iteration.
    pub logical: Option<VariableId>,
    /// Set if the body runs once for a strip of iterations. It is then made of [`Construct::Lanes`] and of
    /// loops around more of them, and these are the scalars that a lane keeps from one to another.
    pub strips: Option<Vec<VariableId>>,
}

impl Loop {
    /// A loop with no level and no clause.
    pub fn sequential(language: Language, nest: Vec<CanonicalLoop>, body: StmtId) -> Loop {
        Loop {
            language,
            levels: Levels::default(),
            nest,
            body,
            sharing: Sharing::default(),
            schedule: Schedule::default(),
            team_chunk: None,
            ordered: false,
            nowait: false,
            safelen: None,
            simdlen: None,
            logical: None,
            strips: None,
        }
    }
}

/// `for (counter = start; counter test bound; counter += step)`
#[derive(Clone, Copy, Debug)]
pub struct CanonicalLoop {
    /// An automatic or static variable of an integer or pointer type. No statement declares it if the
    /// loop itself does.
    pub counter: VariableId,
    /// Of the counter's type.
    pub start: ExprId,
    /// With the counter on the left. Never `Equal`; `NotEqual` only with a `Constant` step of 1 or -1.
    pub test: CompareOp,
    /// Of the type in which the comparison is made.
    pub bound: ExprId,
    /// A `long` that is negative for a loop that counts down; in elements for a pointer.
    pub step: ExprId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Schedule {
    pub kind: ScheduleKind,
    pub chunk: Option<ExprId>,
    pub monotonic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScheduleKind {
    /// No clause, or `auto`.
    #[default]
    Auto,
    Static,
    Dynamic,
    Guided,
    Runtime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    /// A `Load`, `Assign` or `Update` whose place, a scalar, is accessed atomically. `x = x op e` and
    /// the like are an `Update`; so is a swap, whose value is the `Operand`.
    pub access: ExprId,
    /// For `read` and `capture`: an `Assign` to the captured place whose value is `access`, converted.
    /// It is then the expression to evaluate.
    pub capture: Option<ExprId>,
    pub order: MemoryOrder,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub body: StmtId,
    pub privates: Vec<Private>,
    pub condition: Option<ExprId>,
    pub is_final: Option<ExprId>,
    pub priority: Option<ExprId>,
    pub dependences: Vec<(DependenceKind, Item)>,
}

/// In the order of the runtime's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependenceKind {
    In,
    /// `inout` too.
    Out,
    MutexInOutSet,
    InOutSet,
    /// `inout` on `omp_all_memory`.
    AllMemory,
    /// The item is an `omp_depend_t`.
    Object,
    /// The item's address is a list of dependences that the runtime has built.
    List,
    /// The item's address is the event of `detach`.
    Event,
}

#[derive(Clone, Copy, Debug)]
pub struct Device {
    pub language: Language,
    pub number: Option<ExprId>,
    /// If it is false, the directive acts on the host.
    pub condition: Option<ExprId>,
    /// The `async` value.
    pub queue: Option<ExprId>,
    /// The device must use the host's memory.
    pub shares_memory: bool,
}

/// Runs `body` on a device.
#[derive(Clone, Debug)]
pub struct Offload {
    pub device: Device,
    /// The clauses' items, and then the implicit ones.
    pub maps: Vec<Map>,
    /// Each variable from outside that the body or its constructs' clauses name, once.
    pub captures: Vec<(VariableId, Capture)>,
    pub body: StmtId,
}

/// How a variable reaches an offloaded region. An OpenACC gang's own copy is a matter of the `Launch`
/// inside, which lists each `Value` and `Pointer` variable as `first` private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    /// The region uses the device's copy of the variable, all or part of which is mapped.
    Mapped,
    /// The region has its own copy of the value: `firstprivate`, `deviceptr`, `is_device_ptr`.
    Value,
    /// The region has its own copy of the pointer, turned to the device's copy of what it points to.
    Pointer,
    /// The region has its own copy, with no value.
    Private,
}

/// `omp target update` and `acc update` use `to`, `from` and `present`.
#[derive(Clone, Debug)]
pub struct Map {
    pub item: Item,
    pub kind: MapKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MapKind {
    pub to: bool,
    pub from: bool,
    pub always: bool,
    /// Absence is an error.
    pub present: bool,
    pub no_create: bool,
    pub zero: bool,
    /// `finalize`, or OpenMP's `delete`.
    pub finalize: bool,
    pub implicit: bool,
    /// The item is there for the pointer that it is reached through.
    pub attach: bool,
    /// Another map holds the storage of these rows, and attaches its pointer.
    pub rows_of_section: bool,
    /// The device gets the host's values even if the item is present, for a `firstprivate` section.
    pub temporary: bool,
    /// OpenMP's `self`.
    pub in_place: bool,
}

impl MapKind {
    pub fn without_motion(self) -> MapKind {
        MapKind { to: false, from: false, always: false, zero: false, ..self }
    }
}
