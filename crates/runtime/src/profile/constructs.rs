//! Timing the constructs inside a region.
//!
//! A thread may run tasks anywhere in a construct. They have rows of their own, so their time is taken out
//! of the construct's.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{Activity, Origin, WORKING, log, stop_working};
use crate::report::fatal;
use crate::task::Request;
use crate::team::{Member, current};

struct Open {
    origin: Origin,
    activity: Activity,
    start: Instant,
    /// What `IN_TASKS` was at the start.
    in_tasks: Duration,
    /// The region whose work stops during a barrier.
    paused: Option<Origin>,
}

thread_local! {
    /// Innermost last. It is never dropped, since a destructor of the program's may have constructs too.
    static OPEN: ManuallyDrop<RefCell<Vec<Open>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    /// All the time that this thread has spent in tasks that have ended.
    static IN_TASKS: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub fn enter(origin: Origin, activity: Activity) {
    let paused = if activity == Activity::Barrier { stop_working() } else { None };
    let open = Open { origin, activity, start: Instant::now(), in_tasks: IN_TASKS.get(), paused };
    OPEN.with(|stack| stack.borrow_mut().push(open));
}

/// Also drops the constructs inside it that a cancellation has left open.
pub fn leave(origin: Origin) {
    let is_it = |open: &Open| open.origin.map(std::ptr::from_ref) == origin.map(std::ptr::from_ref);
    let Some(open) = OPEN.with(|stack| {
        let mut stack = stack.borrow_mut();
        let position = stack.iter().rposition(is_it)?;
        stack.drain(position..).next()
    }) else {
        return;
    };
    let (time, in_tasks) = (open.start.elapsed(), IN_TASKS.get() - open.in_tasks);
    let own = time.saturating_sub(in_tasks);
    if open.activity == Activity::Task {
        IN_TASKS.set(IN_TASKS.get() + own);
    }
    let calls = u64::from(!open.activity.is_collective() || current().number() == 0);
    let mut log = log::own();
    log.count(origin, open.activity, calls, own);
    log.trace(origin, open.activity, open.start, time);
    if let Some(region) = open.paused {
        WORKING.set(Some((region, Instant::now())));
    }
}

/// Creates a task that times itself. Compiled code is kept from running tasks and skipping `taskwait`
/// without a word, by an `inline_limit` of 0 and by a record for each task.
///
/// # Safety
/// As for [`Member::create_task`].
#[cold]
pub unsafe fn task(member: &'static Member, origin: Origin, request: Request) {
    /// It stands before the task's own arguments, which are at the offset.
    type Header = (Origin, abi::Body, usize);
    unsafe extern "C" fn timed(context: *mut abi::Context, block: *mut u8) {
        // SAFETY: a context is the start of a member, and the block is a copy of the one below.
        unsafe {
            let (member, (origin, body, offset)) =
                (&*context.cast::<Member>(), block.cast::<Header>().read());
            member.task_identity();
            member.context.inline_limit.store(0, Relaxed);
            enter(origin, Activity::Task);
            body(context, block.add(offset));
            leave(origin);
        }
    }
    super::note_tasks();
    let Ok((layout, offset)) = Layout::new::<Header>().extend(request.layout) else {
        fatal("a task's private variables are too large")
    };
    let mut storage = smallvec::SmallVec::<[u8; 256]>::with_capacity(layout.size() + layout.align());
    // SAFETY: the storage has room for the layout wherever it starts, and the rest is the caller's guarantee.
    unsafe {
        let block = storage.as_mut_ptr().add(storage.as_ptr().align_offset(layout.align()));
        block.cast::<Header>().write((origin, request.body, offset));
        if request.layout.size() != 0 {
            block.add(offset).copy_from_nonoverlapping(request.arguments, request.layout.size());
        }
        member.create_task(Request { body: timed, arguments: block, layout, ..request });
    }
    member.context.inline_limit.store(0, Relaxed);
}
