//! The entries that stand in the plain code of a directive. `abi::Entry` says what each one does.

use std::alloc::Layout;
use std::ffi::{CStr, c_char};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use abi::Dependence;

use crate::allocator;
use crate::report::{fatal, print, stop};
use crate::settings::{THREAD_COUNTS, settings};
use crate::task::{self, Event, Reduction};
use crate::team::current;

export! {
    fn default_teams() -> u32 {
        crate::routines::control::omp_get_max_teams()
    }

    fn thread_counts(count: i32, rest: u32) -> u32 {
        THREAD_COUNTS.intern((count.max(1) as u32, rest))
    }

    fn use_thread_counts(list: u32) {
        current().change_icvs(|icvs| (icvs.threads, icvs.nested_threads) = THREAD_COUNTS.get(list));
    }

    fn workspace_enter(size: usize) -> usize {
        current().enter_workspace(size)
    }

    fn workspace_leave(workspace: usize) {
        current().leave_workspace(workspace);
    }

    fn doacross_post(word: &AtomicU64, count: u64) {
        current().post(word, count);
    }

    fn doacross_wait(word: &AtomicU64, count: u64) {
        current().await_post(word, count);
    }

    fn cancel_flag() -> usize {
        if settings().cancellation { workspace_enter(size_of::<AtomicU64>()) } else { 0 }
    }

    fn cancel(construct: u32, flag: Option<&AtomicU64>, request: i32) -> i32 {
        if !settings().cancellation {
            return 0;
        }
        let team = current().team();
        match (construct, flag) {
            (abi::cancel::TASKGROUP, _) => return current().cancel_taskgroup(request != 0).into(),
            _ if request == 0 => {}
            (_, Some(flag)) => flag.store(1, Release),
            (_, None) => team.cancel(),
        }
        (team.is_cancelled() || flag.is_some_and(|flag| flag.load(Acquire) != 0)).into()
    }

    @unsafe fn dependence_append(list: *mut Vec<Dependence>, address: *const u8, kind: u32) -> *mut Vec<Dependence> {
        // SAFETY: the entry's contract.
        unsafe { task::append(list, Dependence { address, kind }) }
    }

    fn event_create() -> usize {
        Event::create().as_ptr().expose_provenance()
    }

    @unsafe fn reduction_offer(
        original: *mut u8, alias: *mut u8, count: usize, size: usize, align: usize,
        initializer: abi::Combiner, combiner: abi::Combiner,
    ) {
        let element = Layout::from_size_align(size, align).unwrap_or_else(|_| fatal("a task reduction is too large"));
        // SAFETY: the entry's contract.
        unsafe { current().offer_reduction(Reduction { original, alias, count, element, initializer, combiner }) }
    }

    fn reduction_join(address: *mut u8) -> *mut u8 {
        current().join_reduction(address)
    }

    @unsafe fn allocate_with(size: usize, align: usize, handle: usize) -> *mut u8 {
        // SAFETY: the entry's contract.
        let storage = unsafe { allocator::allocate(size.max(1), align, handle) };
        if storage.is_null() {
            fatal(format_args!("the allocator has no room for a variable of {size} bytes"));
        }
        storage
    }

    @unsafe fn release_with(storage: *mut u8) {
        // SAFETY: the entry's contract.
        unsafe { allocator::free(storage) }
    }

    fn group_copy(variable: usize, size: usize, align: usize) -> usize {
        crate::groupprivate::copy_of(variable, size, align)
    }

    @unsafe fn message(origin: *const c_char, text: *const c_char, is_fatal: i32) {
        // SAFETY: the entry's contract.
        let [origin, text] = [origin, text].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
        print(&origin, if is_fatal != 0 { "error" } else { "warning" }, &text);
        if is_fatal != 0 {
            stop();
        }
    }
}
