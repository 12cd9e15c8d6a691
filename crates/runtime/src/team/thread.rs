//! What belongs to an OS thread: its current member, the teams that it keeps, and their workers.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::{Member, Region, Team};
use crate::settings::settings;
use crate::wait::AWAKE_WORKERS;

/// A stack of idle teams. Regions nest, so the outermost one always gets the same team.
type Idle = Cell<Option<&'static Team>>;

struct Thread {
    current: Cell<Option<&'static Member>>,
    with_workers: Idle,
    serial: Idle,
}

thread_local! {
    // It has no destructor, because one would also run when a thread calls `exit` inside a region.
    static THREAD: Thread =
        const { Thread { current: Cell::new(None), with_workers: Cell::new(None), serial: Cell::new(None) } };
}

/// The teams of threads that have ended, without workers. Lock-free, so that `fork` cannot catch it held.
static SPARE: AtomicPtr<Team> = AtomicPtr::new(std::ptr::null_mut());

#[inline]
pub fn current() -> &'static Member {
    THREAD.with(|thread| thread.current.get()).unwrap_or_else(adopt)
}

#[inline]
pub(super) fn set_current(member: &'static Member) {
    THREAD.with(|thread| thread.current.set(Some(member)));
}

/// Gives a thread that the program started its initial task.
#[cold]
fn adopt() -> &'static Member {
    let team = take_team(1);
    let member = team.primary();
    let icvs = settings().initial;
    team.prepare(Region { size: 1, width: 1, icvs, initial: Some(member), ..Region::default() });
    member.begin(0);
    watch_exit(Some(team));
    member
}

#[inline]
pub(super) fn take_team(size: u32) -> &'static Team {
    THREAD.with(|thread| {
        let idle = if size == 1 { &thread.serial } else { &thread.with_workers };
        let Some(team) = idle.get() else { return spare_team() };
        idle.set(team.owner.next_idle.get());
        team
    })
}

#[inline]
pub(super) fn keep_team(team: &'static Team) {
    THREAD.with(|thread| {
        let idle = if team.region().size == 1 { &thread.serial } else { &thread.with_workers };
        team.owner.next_idle.set(idle.replace(Some(team)));
    });
}

#[cold]
fn spare_team() -> &'static Team {
    // Taking the whole list and giving back the rest avoids the ABA problem of popping one.
    // SAFETY: teams are never freed.
    let Some(team) = (unsafe { SPARE.swap(std::ptr::null_mut(), AcqRel).as_ref() }) else {
        return Team::new();
    };
    give_away(team.owner.next_idle.take());
    team
}

fn give_away(mut teams: Option<&'static Team>) {
    while let Some(team) = teams {
        teams = team.owner.next_idle.get();
        team.stop_workers();
        let _ = SPARE.fetch_update(Release, Acquire, |head| {
            // SAFETY: teams are never freed.
            team.owner.next_idle.set(unsafe { head.as_ref() });
            Some(std::ptr::from_ref(team).cast_mut())
        });
    }
}

/// Ends the workers of the calling thread's idle teams.
pub fn dismiss_workers() {
    give_away(THREAD.with(|thread| thread.with_workers.take()));
}

/// Arranges for the calling thread's teams to be given away when it ends.
pub(super) fn watch_exit(initial: Option<&'static Team>) {
    static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();
    let key = *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: both handlers live as long as the runtime.
        unsafe {
            if libc::pthread_key_create(&mut key, Some(on_exit)) != 0 {
                crate::report::fatal("the process has no thread-specific key left");
            }
            libc::pthread_atfork(None, None, Some(in_forked_child));
        }
        key
    });
    if let Some(team) = initial {
        team.owner.next_idle.set(None);
    }
    // A null value would not run the destructor, so `SPARE` stands for "no initial team".
    let value = initial.map_or((&raw const SPARE).cast(), |team| std::ptr::from_ref(team).cast());
    // SAFETY: the key was created above.
    unsafe { libc::pthread_setspecific(key, value) };
}

unsafe extern "C" fn on_exit(value: *mut c_void) {
    THREAD.with(|thread| {
        thread.current.set(None);
        give_away(thread.with_workers.take());
        give_away(thread.serial.take());
    });
    if value.cast_const() != (&raw const SPARE).cast() {
        // SAFETY: `watch_exit` stored a team.
        give_away(unsafe { value.cast::<Team>().as_ref() });
    }
}

/// The workers do not exist in the child, so it starts over with new teams.
extern "C" fn in_forked_child() {
    THREAD.with(|thread| thread.with_workers.set(None));
    AWAKE_WORKERS.store(0, Relaxed);
}

/// Whether the caller is in the first half of its thread's stack.
pub fn has_spare_stack() -> bool {
    thread_local!(static FIRST_HALF: Cell<Option<(usize, usize)>> = const { Cell::new(None) });
    let (low, high) = FIRST_HALF.get().unwrap_or_else(|| {
        let (mut base, mut size) = (std::ptr::null_mut(), 0);
        // SAFETY: the attributes are read only if the first call has filled them in.
        unsafe {
            let mut attributes = std::mem::zeroed();
            if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
                libc::pthread_attr_getstack(&attributes, &mut base, &mut size);
                libc::pthread_attr_destroy(&mut attributes);
            }
        }
        // A stack without a limit reaches to the next mapping.
        let top = base.addr() + size;
        (top - (size / 2).min(32 << 20), top)
    });
    FIRST_HALF.set(Some((low, high)));
    (low..high).contains(&(&raw const low).addr())
}

/// As much as the main thread has, since the same code runs on both.
pub fn worker_stack_size() -> usize {
    const AT_LEAST: usize = 16 << 20;
    const IF_UNLIMITED: usize = 512 << 20;
    let usable = settings().stack_size.unwrap_or_else(|| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is valid for writing.
        unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
        if limit.rlim_cur == libc::RLIM_INFINITY {
            IF_UNLIMITED
        } else {
            AT_LEAST.max(limit.rlim_cur as usize)
        }
    });
    usable.max(64 << 10).saturating_add(thread_local_bytes())
}

/// The C library takes `threadprivate` variables out of a new thread's stack.
fn thread_local_bytes() -> usize {
    unsafe extern "C" fn add(object: *mut libc::dl_phdr_info, _: usize, total: *mut c_void) -> i32 {
        // SAFETY: the loader describes one object, and `total` is the caller's counter.
        unsafe {
            let headers = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            for header in headers.iter().filter(|header| header.p_type == libc::PT_TLS) {
                *total.cast::<usize>() += (header.p_memsz + header.p_align) as usize;
            }
        }
        0
    }
    let mut total = 0usize;
    // SAFETY: `add` expects this counter.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut total).cast()) };
    total
}
