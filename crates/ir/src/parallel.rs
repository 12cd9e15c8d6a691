//! The operands of the ops that OpenMP and OpenACC directives both become.

use crate::{SymbolId, Value};

keywords! {
    pub enum Language {
        OpenMp = "openmp",
        OpenAcc = "openacc",
    }

    pub enum Bind {
        None = "none",
        Primary = "primary",
        Close = "close",
        Spread = "spread",
    }

    pub enum Schedule {
        /// The target's choice.
        Auto = "auto",
        Static = "static",
        Dynamic = "dynamic",
        Guided = "guided",
        Runtime = "runtime",
    }

    pub enum DependenceKind {
        In = "in",
        Out = "out",
        MutexInOutSet = "mutexinoutset",
        InOutSet = "inoutset",
        AllMemory = "all_memory",
        /// The address of a dependence.
        Object = "object",
        /// A list of dependences that the runtime has built.
        List = "list",
        /// An event, without which the task does not complete.
        Event = "event",
    }

    pub enum Direction {
        Enter = "enter",
        Exit = "exit",
        Update = "update",
        /// The two ends of a data region that is no op's region, because jumps may leave it.
        Begin = "begin",
        End = "end",
    }
}

record! {
    /// Teams are also gangs, and lanes are also workers and vector lanes. Each target maps them.
    #[derive(Copy, Default)]
    pub struct Levels {
        pub team: bool,
        pub thread: bool,
        pub lane: bool,
    }

    /// Counts are `i32`, and 0 is the default.
    pub struct Launch {
        pub language: Language,
        pub levels: Levels,
        /// Exactly this many teams.
        pub teams: Option<Value>,
        /// At most this many threads or lanes in each team.
        pub limit: Option<Value>,
        pub threads: Option<Value>,
        pub bind: Bind,
        /// The functions that the region calls may share loops out over its gangs.
        pub orphans: bool,
        pub reductions: Vec<Reduction>,
    }

    /// A reduction onto `count` (`i64`) elements at `original`.
    #[derive(Copy)]
    pub struct Reduction {
        pub original: Value,
        pub count: Value,
        pub reducer: Reducer,
    }

    #[derive(Copy)]
    pub struct Reducer {
        /// Of one element.
        pub size: u64,
        pub align: u32,
        /// `(element: ptr)` stores the identity.
        pub identity: SymbolId,
        /// `(into: ptr, from: ptr)`
        pub combiner: SymbolId,
    }

    #[derive(Copy)]
    pub struct Partial {
        pub address: Value,
        pub reduction: Reduction,
    }

    pub struct Loop {
        pub levels: Levels,
        /// Outermost first.
        pub dimensions: Vec<Dimension>,
        /// Over threads. Chunks are `i64`.
        pub schedule: Schedule,
        pub chunk: Option<Value>,
        pub monotonic: bool,
        pub ordered: bool,
        pub team_chunk: Option<Value>,
        /// Iterations this far apart or more may depend on each other.
        pub safelen: Option<u32>,
        pub simdlen: Option<u32>,
        /// The region may run once for a strip of iterations. Only its `lanes` ops use the innermost counter,
        /// the logical iteration and the region's `per_lane` slots, or have effects.
        pub strips: bool,
    }

    /// The counter takes the `count` (`i64`) values `start + k * step`, in its own integer type.
    #[derive(Copy)]
    pub struct Dimension {
        pub start: Value,
        pub step: Value,
        pub count: Value,
        /// Stepping the counter, even past its last value, is no signed overflow.
        pub nsw: bool,
    }

    /// The values that the region uses from outside are taken when the task is created.
    pub struct Task {
        /// Memory to copy when the task is created.
        pub copies: Vec<TaskCopy>,
        /// An `i1`; if it is false, the task is undeferred.
        pub condition: Option<Value>,
        pub is_final: Option<Value>,
        /// An `i32`.
        pub priority: Option<Value>,
        pub dependences: Vec<Dependence>,
    }

    #[derive(Copy)]
    pub struct TaskCopy {
        pub address: Value,
        pub size: u64,
        pub align: u32,
    }

    #[derive(Copy)]
    pub struct Dependence {
        pub kind: DependenceKind,
        pub address: Value,
    }

    #[derive(Copy)]
    pub struct Device {
        pub language: Language,
        /// An `i32`.
        pub number: Option<Value>,
        /// An `i1`; if it is false, the device is the host.
        pub condition: Option<Value>,
        /// The `async` value, an `i32`.
        pub queue: Option<Value>,
        /// The device must use the host's memory.
        pub shares_memory: bool,
    }

    /// One item of a data clause.
    pub struct Map {
        pub name: String,
        pub address: Value,
        /// An `i64`.
        pub size: Value,
        /// The address of the pointer that the item was reached through, to attach.
        pub pointer: Option<Value>,
        pub kind: MapKind,
    }

    #[derive(Copy, Default)]
    pub struct MapKind {
        pub to: bool,
        pub from: bool,
        pub always: bool,
        pub present: bool,
        pub no_create: bool,
        pub zero: bool,
        pub finalize: bool,
        pub implicit: bool,
        /// The map stands for `size` items. `address` points to the address, size and pointer of each.
        pub list: bool,
        /// The region gets the values that the item has now, even if it is present or the op is queued.
        pub temporary: bool,
        /// The device uses the host's own storage.
        pub in_place: bool,
        /// The item only spans others, which keep their distances on the device.
        pub cover: bool,
    }

    /// The values that the region uses from outside reach the device as they are.
    pub struct Offload {
        pub device: Device,
        pub maps: Vec<Map>,
        pub translations: Vec<Translation>,
    }

    /// `pointer`, moved as the mapped data that overlaps `size` (`i64`) bytes at `within` was moved.
    #[derive(Copy)]
    pub struct Translation {
        pub pointer: Value,
        pub within: Value,
        pub size: Value,
    }
}

impl Loop {
    /// A loop without any other clause.
    pub fn plain(levels: Levels, dimensions: Vec<Dimension>, schedule: Schedule) -> Loop {
        Loop {
            levels,
            dimensions,
            schedule,
            chunk: None,
            monotonic: true,
            ordered: false,
            team_chunk: None,
            safelen: None,
            simdlen: None,
            strips: false,
        }
    }
}
