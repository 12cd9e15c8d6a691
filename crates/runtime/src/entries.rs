//! The entry points that compiled code calls. `abi::Entry` says what each one does.

use std::alloc::Layout;
use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

use abi::{Chunk, Context, Site};

use crate::device::{self, Device, Origin};
use crate::lock::Lock;
use crate::profile::{self, Activity};
use crate::report::{fatal, fatal_at};
use crate::task::Request;
use crate::team::{Member, current};

/// A context that the runtime handed out, which is the start of a member.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ContextRef(&'static Member);

impl ContextRef {
    pub unsafe fn from_raw(context: *mut Context) -> Self {
        // SAFETY: the caller got the pointer from the runtime, and members are never freed.
        ContextRef(unsafe { &*context.cast() })
    }
}

/// One lock for the whole process, whichever library or compiler a construct comes from.
pub(crate) static UNNAMED_CRITICAL: abi::CriticalLock = abi::CriticalLock([const { AtomicU32::new(0) }; 16]);

pub(crate) unsafe fn slice<'a, T>(items: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller passes `count` items; the pointer may be null only without any.
    if count > 0 { unsafe { std::slice::from_raw_parts(items, count as usize) } } else { &[] }
}

fn check<T>(site: Option<&Site>, result: device::Result<T>) -> T {
    result.unwrap_or_else(|message| fatal_at(site, message))
}

/// Defines the entries that apply an array of maps.
macro_rules! data_entries {
    ($($name:ident = $action:ident as $activity:ident;)*) => {
        export! {$(
            @unsafe fn $name(
                site: Option<&'static Site>, device: Option<&'static Device>, maps: *const abi::Map, count: i32,
                queue: i32,
            ) {
                if let Some(device) = device {
                    // SAFETY: the entry's contract.
                    let apply = || device.on_queue(Origin(site), queue, |data| unsafe {
                        data.$action(&device::flatten(slice(maps, count)))
                    });
                    check(site, profile::timed(site, Activity::$activity, apply));
                }
            }
        )*}
    };
}

data_entries! {
    data_enter = enter as Enter;
    data_exit = exit as Exit;
    data_update = update as Update;
}

export! {
    fn context() -> *mut Context {
        current().as_context()
    }

    @unsafe fn fork(
        site: Option<&'static Site>, body: abi::Body, arguments: *mut u8, size: usize, threads: i32, flags: u32,
    ) {
        // SAFETY: the entry's contract.
        let start = move |body, arguments, size| unsafe { current().fork(site, body, arguments, size, threads, flags) };
        if profile::is_on() { profile::region(site, body, arguments, start) } else { start(body, arguments, size) }
    }

    fn team_enter(context: ContextRef, team: u32, teams: u32, thread_limit: i32) -> *mut Context {
        let limit = u32::try_from(thread_limit).ok().filter(|&limit| limit > 0);
        context.0.enter_team(team, teams, limit.unwrap_or_else(crate::routines::teams_thread_limit)).as_context()
    }

    fn team_leave(context: ContextRef) {
        context.0.leave_team();
    }

    fn barrier(context: ContextRef) {
        profile::waiting(|| context.0.barrier());
    }

    @unsafe fn reduce(context: ContextRef, partial: *mut u8, size: usize, combiner: abi::Combiner, flags: u32) -> i32 {
        // SAFETY: the entry's contract.
        profile::waiting(|| unsafe { context.0.reduce(partial, size, combiner, flags) }).into()
    }

    fn loop_start(context: ContextRef, schedule: u32, count: u64, chunk: i64) {
        context.0.start_loop(schedule, count, chunk.max(0) as u64);
    }

    fn loop_next(context: ContextRef, chunk: &mut std::mem::MaybeUninit<Chunk>) -> i32 {
        context.0.next_chunk().map(|next| chunk.write(next)).is_some().into()
    }

    fn ordered_enter(context: ContextRef) {
        context.0.enter_ordered();
    }

    fn ordered_leave(context: ContextRef) {
        context.0.leave_ordered();
    }

    fn single(context: ContextRef) -> i32 {
        context.0.claim_single().into()
    }

    fn broadcast(context: ContextRef, data: *mut u8) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(profile::waiting(|| context.0.broadcast(data.expose_provenance())))
    }

    fn critical_enter(context: ContextRef, lock: Option<&abi::CriticalLock>) {
        Lock::on(&lock.unwrap_or(&UNNAMED_CRITICAL).0[0]).acquire();
        context.0.lock_taken();
    }

    fn critical_leave(context: ContextRef, lock: Option<&abi::CriticalLock>) {
        Lock::on(&lock.unwrap_or(&UNNAMED_CRITICAL).0[0]).release();
        context.0.lock_released();
    }

    #[allow(clippy::too_many_arguments)]
    @unsafe fn task(
        context: ContextRef, body: abi::Body, arguments: *mut u8, size: usize, align: usize, flags: u32,
        dependences: *const abi::Dependence, dependence_count: i32, site: Option<&'static Site>,
    ) {
        let Ok(layout) = Layout::from_size_align(size, align.max(1)) else {
            fatal("a task's private variables are too large")
        };
        // SAFETY: the entry's contract.
        unsafe {
            let dependences = slice(dependences, dependence_count);
            let request = Request { body, arguments, layout, flags, dependences };
            if profile::is_on() { profile::task(context.0, site, request) } else { context.0.create_task(request) }
        }
    }

    fn task_retire(context: ContextRef) {
        context.0.retire_task();
    }

    fn taskwait(context: ContextRef, site: Option<&'static Site>) {
        profile::construct(site, Activity::Taskwait, || context.0.taskwait());
    }

    fn taskyield(context: ContextRef) {
        context.0.taskyield();
    }

    fn taskgroup_enter(context: ContextRef) {
        context.0.enter_taskgroup();
    }

    fn taskgroup_leave(context: ContextRef) {
        context.0.leave_taskgroup();
    }

    fn profile_enter(site: Option<&'static Site>, construct: abi::Timed) {
        if profile::is_on() {
            profile::enter(site, construct.into());
        }
    }

    fn profile_leave(site: Option<&'static Site>) {
        if profile::is_on() {
            profile::leave(site);
        }
    }

    fn allocate(size: usize) -> *mut c_void {
        let mut storage = std::ptr::null_mut();
        // SAFETY: `storage` is valid for writing.
        if unsafe { libc::posix_memalign(&mut storage, 64, size.max(1)) } != 0 {
            fatal(format_args!("out of memory for a private copy of {size} bytes"));
        }
        storage
    }

    @unsafe fn release(storage: *mut c_void) {
        // SAFETY: the storage came from `allocate`.
        unsafe { libc::free(storage) }
    }

    fn register_image(image: &'static abi::Image) {
        device::register_image(image);
    }

    @unsafe fn register_variable(variable: *const u8, size: usize, initialised: usize) {
        // SAFETY: the entry's contract.
        device::register_variable(variable.addr(), size, unsafe { std::slice::from_raw_parts(variable, initialised) });
    }

    @unsafe fn register_pointer(pointer: *const usize, target: usize) {
        // SAFETY: the entry's contract.
        device::register_pointer(pointer.addr(), unsafe { pointer.read_unaligned() }, target);
    }

    fn device(site: Option<&Site>, language: u32, number: i32) -> Option<&'static Device> {
        let number = (number != abi::DEFAULT_DEVICE).then_some(number);
        let is_acc = language & abi::language::OPENACC != 0;
        let device = check(site, if is_acc { device::for_openacc(number) } else { device::for_openmp(number) });
        if let Some(device) = device.filter(|_| language & abi::language::SHARES_MEMORY != 0) {
            check(site, device.data().unify());
        }
        device
    }

    fn device_address(device: Option<&Device>, pointer: usize, within: usize, size: usize) -> usize {
        let Some(data) = device.map(Device::data) else { return pointer };
        // A pointer may stand just past the end of its array.
        let before = || data.distance(within.checked_sub(1).filter(|_| size == 0)?, 0);
        pointer.wrapping_add(data.reach(within, size).or_else(before).unwrap_or(0))
    }

    @unsafe fn launch(
        site: Option<&'static Site>, device: &Device, kernel: Option<&abi::Kernel>, parameters: *const *mut c_void,
        count: i32, geometry: Option<&abi::Geometry>,
    ) {
        let (Some(kernel), Some(geometry)) = (kernel, geometry) else {
            fatal_at(site, "this region has no code for the GPU; compile its file with the same --offload")
        };
        // SAFETY: the entry's contract.
        let launch = || unsafe { device.launch(kernel, slice(parameters, count), geometry) };
        check(site, profile::timed(site, Activity::Kernel, launch));
    }

    @unsafe fn queue_launch(
        site: Option<&'static Site>, device: &'static Device, kernel: &'static abi::Kernel,
        parameters: *const abi::Extent, count: i32, geometry: &abi::Geometry, queue: i32,
    ) {
        // SAFETY: the entry's contract.
        check(site, unsafe {
            let parameters = slice(parameters, count);
            match check(site, device::queue::named(Some(device), queue)) {
                Some(queue) => device.launch_on((Origin(site), queue), kernel, parameters, *geometry),
                None => {
                    let parameters: Vec<_> = parameters.iter().map(|each| each.start.cast_mut().cast()).collect();
                    profile::timed(site, Activity::Kernel, || device.launch(kernel, &parameters, geometry))
                }
            }
        });
    }

    @unsafe fn queue_region(site: Option<&Site>, body: abi::Body, arguments: *mut u8, size: usize, queue: i32) {
        // SAFETY: the entry's contract.
        check(site, unsafe { device::run_on_host(queue, body, arguments, size) });
    }
}
