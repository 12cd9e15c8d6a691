//! `PRAGMACC_PROFILE`: where the time and the bytes go, by directive.
//!
//! Each thread writes to a log of its own, and an exit handler merges the logs. While the profiler is off,
//! each hook is one load and one branch.
//!
//! A thread's work in a region is logged in stretches, each just before the thread waits for its team. So
//! all work is in the logs by the time the region is joined, even where a reduction carries the join.

mod constructs;
mod log;
mod table;
mod trace;

use std::cell::Cell;
use std::ffi::CStr;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use abi::{Context, Map, Site, map};

pub use constructs::{enter, leave, task};
pub use log::Activity;

struct Session {
    start: Instant,
    trace: Option<PathBuf>,
    /// Of a process that MPI or Slurm has started.
    rank: Option<u32>,
}

static SESSION: OnceLock<Option<Session>> = OnceLock::new();
/// Set once the profiler is known to be off.
static IS_OFF: AtomicBool = AtomicBool::new(false);

/// A directive, or none for a library routine.
type Origin = Option<&'static Site>;

thread_local! {
    /// The region that this thread is working in, and the start of the stretch that is not logged yet.
    static WORKING: Cell<Option<(Origin, Instant)>> = const { Cell::new(None) };
    /// The directive that this thread's transfers belong to.
    static ACTING: Cell<Option<(Origin, Activity)>> = const { Cell::new(None) };
}

#[inline]
pub fn is_on() -> bool {
    !IS_OFF.load(Relaxed) && session().is_some()
}

#[cold]
fn session() -> Option<&'static Session> {
    extern "C" fn in_child() {
        IS_OFF.store(true, Relaxed);
    }
    let start = || {
        let value = PathBuf::from(std::env::var_os("PRAGMACC_PROFILE").unwrap_or_default());
        let is_trace = value.extension().is_some_and(|extension| extension == "json");
        if !is_trace && value.as_os_str() != "1" {
            if value.as_os_str() != "" && value.as_os_str() != "0" {
                crate::report::warn("PRAGMACC_PROFILE must be 0, 1 or a path that ends in .json");
            }
            IS_OFF.store(true, Relaxed);
            return None;
        }
        // SAFETY: both handlers live as long as the runtime.
        unsafe {
            libc::pthread_atfork(None, None, Some(in_child));
            libc::atexit(at_exit);
        }
        let launchers = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"];
        let rank = launchers.into_iter().find_map(|name| std::env::var(name).ok()?.parse::<u32>().ok());
        let path = rank.map_or(value.clone(), |rank| value.with_extension(format!("{rank}.json")));
        // The program may change its directory before it ends.
        let trace = is_trace.then(|| std::path::absolute(&path).unwrap_or(path));
        Some(Session { start: Instant::now(), trace, rank })
    };
    SESSION.get_or_init(start).as_ref()
}

extern "C" fn at_exit() {
    let Some(session) = session().filter(|_| is_on()) else { return };
    let logs = log::take_all();
    // SAFETY: what the program has printed goes before the table.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let _ =
        std::io::stderr().write_all(table::render(&logs, session.start.elapsed(), session.rank).as_bytes());
    if let Some(path) = &session.trace
        && let Err(error) = trace::write(path, &logs, session.start)
    {
        crate::report::warn(format_args!("cannot write the trace {}: {error}", path.display()));
    }
}

/// Runs `action` as a part of a directive.
#[inline]
pub fn timed<T>(origin: Origin, activity: Activity, action: impl FnOnce() -> T) -> T {
    if !is_on() {
        return action();
    }
    let (outer, start) = (ACTING.replace(Some((origin, activity))), Instant::now());
    let result = action();
    log::own().add(origin, activity, start);
    ACTING.set(outer);
    result
}

/// Runs `action` as a construct inside a region.
#[inline]
pub fn construct(origin: Origin, activity: Activity, action: impl FnOnce()) {
    let is_on = is_on();
    if is_on {
        enter(origin, activity);
    }
    action();
    if is_on {
        leave(origin);
    }
}

/// Runs `wait`, in which the thread waits for the rest of its team.
#[inline]
pub fn waiting<T>(wait: impl FnOnce() -> T) -> T {
    let paused = if is_on() { stop_working() } else { None };
    let result = wait();
    if let Some(origin) = paused {
        WORKING.set(Some((origin, Instant::now())));
    }
    result
}

#[cold]
fn stop_working() -> Option<Origin> {
    let (origin, start) = WORKING.take()?;
    log::own().add(origin, Activity::Work, start);
    Some(origin)
}

/// Calls `start` with a body and arguments that stand for the given ones and log each thread's work.
#[cold]
pub fn region(
    origin: Origin,
    body: abi::Body,
    arguments: *mut u8,
    start: impl FnOnce(abi::Body, *mut u8, usize),
) {
    type Call = (Origin, abi::Body, *mut u8);
    unsafe extern "C" fn work(context: *mut Context, call: *mut u8) {
        // SAFETY: the argument is the `Call` below, and its body accepts its arguments.
        unsafe {
            let (origin, body, arguments) = call.cast::<Call>().read();
            let outer = WORKING.replace(Some((origin, Instant::now())));
            body(context, arguments);
            stop_working();
            WORKING.set(outer);
        }
    }
    let mut call: Call = (origin, body, arguments);
    let run = || start(work, (&raw mut call).cast(), size_of::<Call>());
    let line = |origin: Origin| origin.map(|site| (site.file, site.line));
    match WORKING.get() {
        // A compound directive forks its teams and then their threads, which is one call.
        Some((outer @ Some(_), _)) if line(outer) == line(origin) => waiting(run),
        _ => timed(origin, Activity::Region, run),
    }
}

/// Notes that the running region has tasks, which its threads also run while they wait.
#[cold]
pub fn note_tasks() {
    if let Some((origin, _)) = WORKING.get() {
        log::own().row(origin).has_tasks = true;
    }
}

/// Counts `size` bytes that go in `direction`, for a clause's `item` if there is one.
pub fn copied(item: Option<&Map>, direction: u32, size: usize) {
    if !is_on() {
        return;
    }
    let (origin, activity) = ACTING.get().unwrap_or((None, Activity::Update));
    let mut log = log::own();
    let row = log.row(origin);
    *if direction == map::TO { &mut row.bytes_to } else { &mut row.bytes_from } += size as u64;
    // A copy that the program asks for outright is not one that a data region would save.
    let is_avoidable =
        |item: &&Map| activity != Activity::Update && item.flags & (map::ALWAYS | map::TEMPORARY) == 0;
    // The host usually needs a scalar, such as a reduction's result, each time.
    if let Some(item) = item.filter(is_avoidable).filter(|item| size > 16 && !item.name.is_null()) {
        // SAFETY: an item's name is a constant C string.
        row.count_copy((item.host.addr(), size, direction), unsafe { CStr::from_ptr(item.name) });
    }
}

/// Names the calling thread's track in the trace.
pub fn name_thread(name: std::fmt::Arguments) {
    if is_on() {
        log::own().name = Some(name.to_string());
    }
}
