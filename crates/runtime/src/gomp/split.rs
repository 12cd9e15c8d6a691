//! The regions of GCC before 4.9, whose caller runs the primary thread's part between two calls.
//!
//! Our fork is one call. So it runs as a coroutine, which goes back to the caller in place of that part.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use corosensei::Coroutine;
use corosensei::stack::DefaultStack;

use super::Function;
use super::loops::{DYNAMIC, GUIDED, RUNTIME, STATIC, Space, start};
use super::regions::fork;
use crate::report::fatal;
use crate::team::worker_stack_size;

struct Open {
    fork: Coroutine<(), (), ()>,
    outer: Option<Box<Open>>,
}

thread_local! {
    /// It is not dropped, since a thread may call `exit` inside a region.
    static OPEN: Cell<ManuallyDrop<Option<Box<Open>>>> = const { Cell::new(ManuallyDrop::new(None)) };
    static SPARE_STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

unsafe fn open(function: Function, data: *mut u8, threads: u32, work: Option<(Space, u32, i64)>) {
    // The tasks that are left at the join run on this stack.
    let stack = SPARE_STACK.take().or_else(|| DefaultStack::new(worker_stack_size()).ok());
    let stack = stack.unwrap_or_else(|| fatal("out of memory for a region's stack"));
    let mut fork = Coroutine::with_stack(stack, move |caller, ()| {
        fork(threads, 0, move |member| {
            if let Some((space, schedule, chunk)) = work {
                start(member, space, schedule, chunk);
            }
            // SAFETY: the caller passes a function with its data.
            if member.number() == 0 { caller.suspend(()) } else { unsafe { function(data) } }
        })
    });
    fork.resume(());
    let outer = ManuallyDrop::into_inner(OPEN.take());
    OPEN.set(ManuallyDrop::new(Some(Box::new(Open { fork, outer }))));
}

macro_rules! loop_regions {
    ($($name:ident = $schedule:ident;)*) => {gomp! {$(
        fn $name(function: Function, data: *mut u8, threads: u32, from: i64, to: i64, step: i64, chunk: i64) {
            open(function, data, threads, Some((Space::signed(from, to, step), $schedule, chunk)));
        }
    )*}};
}

loop_regions! {
    GOMP_parallel_loop_static_start = STATIC;
    GOMP_parallel_loop_dynamic_start = DYNAMIC;
    GOMP_parallel_loop_guided_start = GUIDED;
}

gomp! {
    fn GOMP_parallel_start(function: Function, data: *mut u8, threads: u32) { open(function, data, threads, None) }

    fn GOMP_parallel_loop_runtime_start(function: Function, data: *mut u8, threads: u32, from: i64, to: i64, step: i64) {
        open(function, data, threads, Some((Space::signed(from, to, step), RUNTIME, 0)));
    }

    fn GOMP_parallel_sections_start(function: Function, data: *mut u8, threads: u32, count: u32) {
        open(function, data, threads, Some((Space::up_to(count.into()), DYNAMIC, 1)));
    }

    fn GOMP_parallel_end() {
        if let Some(mut open) = ManuallyDrop::into_inner(OPEN.take()) {
            OPEN.set(ManuallyDrop::new(open.outer));
            open.fork.resume(());
            SPARE_STACK.set(Some(open.fork.into_stack()));
        }
    }
}
