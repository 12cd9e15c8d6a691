//! Tasks, taskloops and dependences.

use std::alloc::Layout;
use std::mem::{MaybeUninit, offset_of};
use std::sync::atomic::Ordering::Relaxed;

use abi::{Context, Dependence, dependence};
use smallvec::SmallVec;

use super::Function;
use super::loops::Space;
use super::reductions::{self, GOMP_taskgroup_reduction_register};
use crate::profile;
use crate::report::fatal;
use crate::settings::settings;
use crate::task::{Event, Request};
use crate::team::{Member, current};

const FINAL: u32 = 1 << 1;
const DEPEND: u32 = 1 << 3;
const PRIORITY: u32 = 1 << 4;
const UP: u32 = 1 << 8;
const GRAINSIZE: u32 = 1 << 9;
const IF: u32 = 1 << 10;
const NOGROUP: u32 = 1 << 11;
const REDUCTION: u32 = 1 << 12;
const DETACH: u32 = 1 << 13;
const STRICT: u32 = 1 << 14;

/// A taskloop's tasks for each member that has a CPU, unless a clause says otherwise.
const TASKS_EACH: u64 = 4;

/// Builds a task's data from its creator's, for types that a copy of the bytes does not serve.
type Constructor = unsafe extern "C" fn(to: *mut u8, from: *mut u8);
type Dependences = SmallVec<[Dependence; 8]>;

/// An `omp_depend_t` as GCC fills it.
pub(super) type Object = [usize; 2];

fn on(address: usize, kind: u32) -> Dependence {
    let kind = if address == 0 && kind == dependence::OUT { dependence::ALL_MEMORY } else { kind };
    Dependence { address: std::ptr::with_exposed_provenance(address), kind }
}

pub(super) fn of_object(&[address, kind]: &Object) -> Dependence {
    match kind {
        1 => on(address, dependence::IN),
        2 | 3 => on(address, dependence::OUT),
        4 => on(address, dependence::MUTEXINOUTSET),
        5 => on(address, dependence::INOUTSET),
        _ => fatal("a 'depobj' in a 'depend' clause is not initialised"),
    }
}

/// The list is null, or counts and then addresses by kind, in one of two forms:
/// `total, out, addresses...` or `0, total, out, mutexinoutset, in, addresses..., objects...`.
pub(super) unsafe fn dependences(list: *const usize) -> Dependences {
    // SAFETY: the caller passes such a list.
    let word = |index: usize| unsafe { list.add(index).read() };
    let (start, total, [out, exclusive, read]) = match () {
        () if list.is_null() || word(0) | word(1) == 0 => return Dependences::new(),
        () if word(0) != 0 => (2, word(0), [word(1), 0, word(0) - word(1)]),
        () => (5, word(1), [word(2), word(3), word(4)]),
    };
    let item = |index: usize| match word(start + index) {
        address if index < out => on(address, dependence::OUT),
        address if index < out + exclusive => on(address, dependence::MUTEXINOUTSET),
        address if index < out + exclusive + read => on(address, dependence::IN),
        // SAFETY: the rest are objects.
        address => of_object(unsafe { &*std::ptr::with_exposed_provenance(address) }),
    };
    (0..total).map(item).collect()
}

/// Makes a task of a closure, which the task owns.
pub(super) fn spawn<F: FnOnce(&'static Member)>(flags: u32, dependences: &[Dependence], work: F) {
    unsafe extern "C" fn body<F: FnOnce(&'static Member)>(context: *mut Context, work: *mut u8) {
        // SAFETY: a context is the start of a member, and a task runs once.
        unsafe { work.cast::<F>().read()(&*context.cast()) }
    }
    let (mut work, layout) = (std::mem::ManuallyDrop::new(work), Layout::new::<F>());
    let arguments = (&raw mut work).cast();
    // SAFETY: `body` takes the closure, wherever it has moved.
    unsafe { current().create_task(Request { body: body::<F>, arguments, layout, flags, dependences }) }
}

#[inline]
fn is_cancelled(member: &Member) -> bool {
    settings().cancellation && member.cancel_taskgroup(false)
}

/// The arguments of a task whose data may move, cut off after that data.
#[repr(C, align(16))]
struct Block {
    function: Function,
    may_be_discarded: bool,
    data: Data,
}

#[repr(C, align(16))]
struct Data(MaybeUninit<[u8; 512]>);

#[derive(Clone, Copy)]
struct Task {
    function: Function,
    data: *mut u8,
    constructor: Option<Constructor>,
    size: usize,
    align: usize,
    priority: i32,
}

impl Task {
    /// `first_words` take the place of those in the task's copy of the data.
    #[inline]
    unsafe fn submit(self, is_deferrable: bool, flags: u32, dependences: &[Dependence], first_words: &[u64]) {
        unsafe extern "C" fn body(context: *mut Context, block: *mut u8) {
            let block = block.cast::<Block>();
            // SAFETY: a context is the start of a member, and the block has the function's data.
            unsafe {
                if !((*block).may_be_discarded && is_cancelled(&*context.cast())) {
                    ((*block).function)((&raw mut (*block).data).cast());
                }
            }
        }
        if profile::is_on() {
            profile::note_tasks();
        }
        let Task { function, data, constructor, size, align, priority } = self;
        // A task with a constructor also has a destructor to run, and a detached one may fulfil its own event.
        let may_be_discarded = constructor.is_none() && flags & DETACH == 0;
        let flags = if is_deferrable { 0 } else { abi::task::UNDEFERRED }
            | if flags & FINAL != 0 { abi::task::FINAL } else { 0 }
            | (priority.max(0) as u32).min(abi::task::MAX_PRIORITY) << abi::task::PRIORITY_SHIFT;
        // SAFETY: the caller passes a function with `size` bytes of data, and each place has room for those.
        unsafe {
            let fill = |place: *mut u8| {
                match constructor {
                    Some(construct) => construct(place, data),
                    None if size == 0 => {}
                    None => place.copy_from_nonoverlapping(data, size),
                }
                first_words
                    .iter()
                    .enumerate()
                    .for_each(|(index, &word)| place.cast::<u64>().add(index).write(word));
            };
            if constructor.is_none() && size <= size_of::<Data>() && align <= align_of::<Data>() {
                let mut block = Block { function, may_be_discarded, data: Data(MaybeUninit::uninit()) };
                fill((&raw mut block.data).cast());
                let layout =
                    Layout::from_size_align_unchecked(offset_of!(Block, data) + size, align_of::<Block>());
                let arguments = (&raw mut block).cast();
                return current().create_task(Request { body, arguments, layout, flags, dependences });
            }
            let place = crate::services::allocate_with(size, align, super::services::PLAIN_ALLOCATOR);
            fill(place);
            spawn(flags, dependences, move |member| {
                if !(may_be_discarded && is_cancelled(member)) {
                    function(place);
                }
                crate::services::release_with(place);
            });
        }
    }

    /// The data starts with each task's bounds, and then the description of the reductions.
    unsafe fn split(self, flags: u32, clause: u64, space: Space) {
        let (member, count) = (current(), space.count);
        // SAFETY: the caller's guarantee.
        unsafe {
            let reductions =
                (flags & REDUCTION != 0).then(|| self.data.add(16).cast::<reductions::Reductions>().read());
            if count == 0 {
                return reductions.into_iter().for_each(|reductions| reductions::leave_unused(reductions));
            }
            let is_exact = flags & (GRAINSIZE | STRICT) == GRAINSIZE | STRICT;
            let tasks = match clause {
                0 => TASKS_EACH * u64::from(settings().cpus.min(member.team_size() as u32)),
                grain if is_exact => count.div_ceil(grain),
                grain if flags & GRAINSIZE != 0 => count / grain,
                tasks => tasks,
            };
            let tasks = tasks.clamp(1, count);
            let (each, extra) =
                if is_exact && clause != 0 { (clause, 0) } else { (count / tasks, count % tasks) };
            let bound =
                |task: u64| space.value(task.saturating_mul(each).saturating_add(task.min(extra)).min(count));
            if flags & NOGROUP == 0 {
                member.enter_taskgroup();
            }
            reductions.into_iter().for_each(|reductions| GOMP_taskgroup_reduction_register(reductions));
            for task in 0..tasks {
                self.submit(flags & IF != 0, flags, &[], &[bound(task), bound(task + 1)]);
            }
            if flags & NOGROUP == 0 {
                member.leave_taskgroup();
            }
        }
    }

    #[inline(never)]
    unsafe fn submit_with(self, is_deferrable: bool, flags: u32, list: *const usize, event: *mut u64) {
        // SAFETY: the caller passes the list and the event that the flags promise.
        unsafe {
            let mut dependences = if flags & DEPEND != 0 { dependences(list) } else { Dependences::new() };
            if flags & DETACH == 0 {
                return self.submit(is_deferrable, flags, &dependences, &[]);
            }
            let handle = Event::create().as_ptr().expose_provenance();
            dependences.push(on(handle, dependence::EVENT));
            event.write(handle as u64);
            // The task's own copy of the handle leads its data.
            if self.size != 0 {
                self.data.cast::<usize>().write(handle);
            }
            self.submit(is_deferrable, flags, &dependences, &[]);
        }
    }
}

gomp! {
    /// Older compilers pass fewer arguments, so those after `flags` are read only if it says so.
    fn GOMP_task(
        function: Function, data: *mut u8, constructor: Option<Constructor>, size: usize, align: usize,
        is_deferrable: bool, flags: u32, list: *const usize, priority: i32, event: *mut u64,
    ) {
        let member = current();
        let (context, depth) = (&member.context, member.context.task_depth.get());
        let is_plain = constructor.is_none() && flags & (FINAL | DEPEND | PRIORITY | DETACH) == 0;
        if !is_plain || depth >= context.inline_limit.load(Relaxed) || settings().cancellation {
            let priority = if flags & PRIORITY != 0 { priority } else { 0 };
            return Task { function, data, constructor, size, align, priority }.submit_with(is_deferrable, flags, list, event);
        }
        // The plain call of `abi::Context`.
        context.task_depth.set(depth + 1);
        function(data);
        if context.record_depth.get() == depth + 1 {
            member.retire_task();
        }
        context.task_depth.set(depth);
    }

    fn GOMP_taskloop(
        function: Function, data: *mut u8, constructor: Option<Constructor>, size: usize, align: usize, flags: u32,
        clause: u64, priority: i32, from: i64, to: i64, step: i64,
    ) {
        Task { function, data, constructor, size, align, priority }.split(flags, clause, Space::signed(from, to, step));
    }

    fn GOMP_taskloop_ull(
        function: Function, data: *mut u8, constructor: Option<Constructor>, size: usize, align: usize, flags: u32,
        clause: u64, priority: i32, from: u64, to: u64, step: u64,
    ) {
        let space = Space::unsigned(flags & UP != 0, from, to, step);
        Task { function, data, constructor, size, align, priority }.split(flags, clause, space);
    }

    fn GOMP_taskwait() { current().taskwait() }
    fn GOMP_taskyield() { current().taskyield() }
    fn GOMP_taskgroup_start() { current().enter_taskgroup() }
    fn GOMP_taskgroup_end() { current().leave_taskgroup() }
    fn GOMP_taskwait_depend(list: *const usize) { spawn(abi::task::UNDEFERRED, &dependences(list), |_| {}) }
    fn GOMP_taskwait_depend_nowait(list: *const usize) { spawn(0, &dependences(list), |_| {}) }
}
