//! Task records: their counts, their lifetime and their pool.
//!
//! Records form a tree. Each one holds a reference to the *scope* that it was created in, which is its
//! parent's record or the parent's innermost `taskgroup`, and keeps it until it is freed itself. So a
//! scope has no unfinished descendant exactly when its own reference is the only one left, and every
//! ancestor of a live record is live.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use super::dependence::{Node, Table};
use super::event::Event;
use super::group::Offered;
use crate::Padded;
use crate::report::fatal;
use crate::settings::Icvs;

/// The units of [`Task::counts`].
pub const CHILD: u64 = 1;
pub const REFERENCE: u64 = 1 << 32;

const BLOCK: Layout = Layout::new::<Padded<[u8; 384]>>();

/// The cells belong to the thread that creates the task and then to the one that runs it.
#[derive(Default)]
pub struct Task {
    /// References in the high half, and unfinished deferred children in the low half.
    pub counts: AtomicU64,
    pub body: Option<abi::Body>,
    /// The task whose `taskwait` waits for this one. For a task that runs in place, the one to go back to.
    pub parent: Option<TaskRef>,
    pub created_in: Option<TaskRef>,
    /// The innermost open `taskgroup`. In the record of a group, the one around it.
    pub group: Cell<Option<TaskRef>>,
    /// The length of the chain of scopes above this record.
    pub level: u32,
    /// For a task that runs in place, the `record_depth` to go back to.
    pub outer_depth: u32,
    /// Children deferred since the last `taskwait`.
    pub burst: Cell<u32>,
    pub priority: u32,
    pub is_final: bool,
    pub is_group: bool,
    /// Of a group. Any of its tasks may set it.
    pub is_cancelled: AtomicBool,
    pub reductions: Cell<Option<NonNull<Offered>>>,
    pub event: Option<NonNull<Event>>,
    /// While queued, its place in the order of its queue's pushes; while running, the number of pushes
    /// before it started. Whatever its thread queues later descends from it.
    pub stamp: Cell<u64>,
    pub icvs: Cell<Icvs>,
    /// The dependences among its children.
    pub table: RefCell<Option<Box<Table>>>,
    pub node: Cell<Option<Arc<Node>>>,
    pub storage: Storage,
}

#[derive(Default)]
pub struct Storage {
    /// None if the record is too large for a pool's block.
    pool: Option<&'static Pool>,
    size: usize,
    align: u32,
    /// Where the arguments start.
    offset: u32,
}

/// A pointer to a record. Its holder must own a reference to the record or to one below it.
#[derive(Clone, Copy, PartialEq)]
pub struct TaskRef(NonNull<Task>);

// SAFETY: a record changes threads only through a queue's lock or a dependence's counter.
unsafe impl Send for TaskRef {}

impl std::ops::Deref for TaskRef {
    type Target = Task;

    #[inline]
    fn deref(&self) -> &Task {
        // SAFETY: the holder's reference keeps the record alive.
        unsafe { self.0.as_ref() }
    }
}

impl From<&'static Task> for TaskRef {
    #[inline]
    fn from(task: &'static Task) -> Self {
        TaskRef(task.into())
    }
}

impl TaskRef {
    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    pub fn arguments(self) -> *mut u8 {
        self.0.as_ptr().cast::<u8>().wrapping_add(self.storage.offset as usize)
    }

    /// Where this task's next child is created.
    #[inline]
    pub fn scope(self) -> TaskRef {
        self.group.get().unwrap_or(self)
    }

    #[inline]
    pub fn unfinished_children(self) -> u32 {
        self.counts.load(Acquire) as u32
    }

    #[inline]
    pub fn references(self) -> u64 {
        self.counts.load(Acquire) / REFERENCE
    }

    /// For a scope that is still open, and so holds a reference to itself.
    #[inline]
    pub fn has_descendants(self) -> bool {
        self.references() > 1
    }

    pub fn descends_from(self, ancestor: TaskRef) -> bool {
        std::iter::successors(Some(self), |task| task.created_in)
            .find(|task| task.level <= ancestor.level)
            .is_some_and(|task| task == ancestor)
    }

    /// Drops a reference, and frees each record up the chain that this leaves without one.
    pub fn release(self, pool: &Pool) {
        let mut next = Some(self);
        while let Some(task) = next {
            // Only the holder of a reference adds one, so a sole holder needs no atomic update.
            if task.counts.load(Acquire) != REFERENCE && task.counts.fetch_sub(REFERENCE, AcqRel) != REFERENCE
            {
                return;
            }
            next = task.created_in;
            // SAFETY: that was the last reference. An implicit task never drops its own.
            unsafe { pool.free(task) };
        }
    }
}

struct FreeBlock {
    next: *mut FreeBlock,
}

/// One member's spare blocks. A block always goes back to the pool that it came from, so a producer's
/// pool is as large as its peak of live tasks and no larger.
#[derive(Default)]
pub struct Pool {
    free: Cell<*mut FreeBlock>,
    /// Blocks that other members have freed. The owner takes them all at once.
    returned: Padded<AtomicPtr<FreeBlock>>,
}

impl Pool {
    /// Stores a record with one reference and with room for `arguments` behind it.
    #[inline]
    pub fn allocate(&'static self, task: Task, arguments: Layout) -> TaskRef {
        let Ok((layout, offset)) = Layout::new::<Task>().extend(arguments) else {
            fatal("a task's private variables are too large")
        };
        let pooled = layout.size() <= BLOCK.size() && layout.align() <= BLOCK.align();
        let mut block = std::ptr::null_mut();
        if pooled {
            block = self.free.get();
            if block.is_null() && !self.returned.load(Relaxed).is_null() {
                block = self.returned.swap(std::ptr::null_mut(), Acquire);
            }
        }
        // SAFETY: a listed block is free and starts with its link; neither layout is empty.
        let memory = unsafe {
            if block.is_null() {
                std::alloc::alloc(if pooled { BLOCK } else { layout })
            } else {
                self.free.set((*block).next);
                block.cast()
            }
        };
        let Some(record) = NonNull::new(memory.cast::<Task>()) else { fatal("out of memory for a task") };
        let (size, align) = (layout.size(), layout.align() as u32);
        let storage = Storage { pool: pooled.then_some(self), size, align, offset: offset as u32 };
        // SAFETY: the memory is new and fits the layout.
        unsafe { record.write(Task { counts: REFERENCE.into(), storage, ..task }) };
        TaskRef(record)
    }

    unsafe fn free(&self, task: TaskRef) {
        let block = task.0.as_ptr().cast::<FreeBlock>();
        // SAFETY: nobody else refers to the record, and `storage` says how it was allocated.
        unsafe {
            let Storage { pool, size, align, .. } = task.0.read().storage;
            match pool {
                None => {
                    std::alloc::dealloc(block.cast(), Layout::from_size_align_unchecked(size, align as usize))
                }
                Some(pool) if std::ptr::eq(pool, self) => (*block).next = self.free.replace(block),
                Some(pool) => drop(pool.returned.fetch_update(Release, Relaxed, |head| {
                    (*block).next = head;
                    Some(block)
                })),
            }
        }
    }
}
