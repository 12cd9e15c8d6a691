//! Teams, loops and tasks on the host.

use core::sync::atomic::AtomicU32;

/// The part of an implicit task's state that compiled code uses directly. The runtime keeps its own
/// state behind it. One pointer serves a thread for the whole of a region and for the tasks that it
/// runs there; outlined code is handed that pointer, and other code asks [`crate::Entry::Context`].
///
/// A task without dependences is a plain call while its thread has enough work on offer:
///
/// ```text
/// if (context->task_depth < context->inline_limit) {
///   context->task_depth++;
///   body(context, arguments);
///   if (context->record_depth == context->task_depth) task_retire(context);
///   context->task_depth--;
/// } else
///   task(context, body, arguments, ...);
/// ```
///
/// Such a task has no record until it needs one, as for its first deferred child. A `taskwait` calls
/// the runtime only if `record_depth == task_depth`.
#[repr(C)]
pub struct Context {
    /// Constant during a region.
    pub thread_num: u32,
    /// Constant during a region.
    pub team_size: u32,
    /// How many explicit tasks are running on this context, one inside the other.
    pub task_depth: u32,
    /// The `task_depth` of the innermost running task that has a record.
    pub record_depth: u32,
    /// Zero while new tasks should be deferred. Any thread of the team may write it.
    pub inline_limit: AtomicU32,
    /// Constant. If it is 0, [`crate::Entry::ProfileEnter`] and its end may be left out.
    pub is_profiled: u32,
}

/// An outlined region or task. A region only reads its arguments; a task owns them.
pub type Body = unsafe extern "C" fn(context: *mut Context, arguments: *mut u8);

/// Folds the partial result at `from` into the one at `into`.
pub type Combiner = unsafe extern "C" fn(into: *mut u8, from: *const u8);

/// Flags of [`crate::Entry::Fork`].
pub mod fork {
    /// The threads carry gangs or teams. Their number is at most the one asked for and at most the
    /// default team size, and the fork does not count as an OpenMP nesting level.
    pub const LEAGUE: u32 = 1;
    /// The two bits above `LEAGUE` hold `proc_bind`: 0 none, 1 primary, 2 close, 3 spread.
    pub const BIND_SHIFT: u32 = 1;
}

/// Flags of [`crate::Entry::Reduce`].
pub mod reduce {
    /// The partial result points into its thread's storage, so the thread must wait until it is used.
    pub const BORROWS: u32 = 1;
    /// On every thread but the first, the region's body returns right after the call, so the
    /// reduction and the join may share one exchange.
    pub const AT_JOIN: u32 = 2;
}

/// The `schedule` argument of [`crate::Entry::LoopStart`]: one kind, with any of the flags.
pub mod schedule {
    /// With a chunk of 0, thread `t` of `n` gets `count / n` iterations in thread order, and one more
    /// if `t < count % n`, exactly as the inline schedule does.
    pub const STATIC: u32 = 1;
    pub const DYNAMIC: u32 = 2;
    pub const GUIDED: u32 = 3;
    /// Kind and chunk come from `OMP_SCHEDULE` or `omp_set_schedule`.
    pub const RUNTIME: u32 = 5;
    pub const KIND_MASK: u32 = 0xff;
    /// Each thread gets its chunks in increasing order.
    pub const MONOTONIC: u32 = 0x100;
    /// The loop has `ordered` regions. Implies `MONOTONIC`.
    pub const ORDERED: u32 = 0x200;
}

/// The logical iterations `begin..end`.
#[repr(C)]
pub struct Chunk {
    pub begin: u64,
    pub end: u64,
}

/// The lock of one `critical` name: zeroed common storage that the linker merges across objects.
#[repr(C, align(64))]
pub struct CriticalLock(pub [AtomicU32; 16]);

/// Flags of [`crate::Entry::Task`].
pub mod task {
    /// The `if` clause was false: the task finishes before the call returns.
    pub const UNDEFERRED: u32 = 1;
    /// The `final` clause was true.
    pub const FINAL: u32 = 2;
    /// The bits from this one up hold the priority.
    pub const PRIORITY_SHIFT: u32 = 8;
    pub const MAX_PRIORITY: u32 = u32::MAX >> PRIORITY_SHIFT;
}

/// One item of a `depend` clause.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dependence {
    pub address: *const u8,
    /// One of [`dependence`].
    pub kind: u32,
}

pub mod dependence {
    pub const IN: u32 = 0;
    /// Both `out` and `inout`.
    pub const OUT: u32 = 1;
    pub const MUTEXINOUTSET: u32 = 2;
    pub const INOUTSET: u32 = 3;
    /// `inout` on every address.
    pub const ALL_MEMORY: u32 = 4;
    /// The address is that of an `omp_depend_t`, which is a [`super::Dependence`].
    pub const OBJECT: u32 = 5;
    /// The address is null or comes from [`crate::Entry::DependenceAppend`]. The task uses the list up.
    pub const LIST: u32 = 6;
    /// The address comes from [`crate::Entry::EventCreate`]: the task is detached.
    pub const EVENT: u32 = 7;
    /// In an `omp_depend_t` that holds no dependence any more.
    pub const DESTROYED: u32 = 8;
}

/// The constructs that [`crate::Entry::Cancel`] acts on.
pub mod cancel {
    pub const PARALLEL: u32 = 0;
    /// A loop or `sections`.
    pub const WORK: u32 = 1;
    pub const TASKGROUP: u32 = 2;
}

/// The constructs that [`crate::Entry::ProfileEnter`] times.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Timed {
    Loop,
    Sections,
    Single,
    Masked,
    Critical,
    Ordered,
    Barrier,
    Taskgroup,
}
