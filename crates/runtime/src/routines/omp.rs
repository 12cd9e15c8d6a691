//! The OpenMP routines.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use abi::schedule;

pub use crate::lock::{Lock, NestLock};
use crate::report::warn;
use crate::settings::{SCHEDULE_AUTO, SUPPORTED_ACTIVE_LEVELS, settings};
use crate::team::current;

/// `omp_sched_monotonic`.
const MONOTONIC: u32 = 1 << 31;

/// Zero until a routine sets it.
static TEAMS_THREAD_LIMIT: AtomicU32 = AtomicU32::new(0);

/// Zero for no limit.
pub(crate) fn teams_thread_limit() -> u32 {
    match TEAMS_THREAD_LIMIT.load(Relaxed) {
        0 => settings().teams_thread_limit,
        limit => limit,
    }
}

pub(super) fn at_least(least: i32, value: i32, routine: &str) -> Option<u32> {
    if value < least {
        warn(format_args!("ignoring {routine}({value}): the argument must be at least {least}"));
    }
    (value >= least).then_some(value as u32)
}

fn seconds(read: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32) -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both clock functions only write the time.
    unsafe { read(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

// Teams and levels.
export! {
    fn omp_get_thread_num() -> u32 { current().context.thread_num }
    fn omp_get_num_threads() -> u32 { current().context.team_size.get() }
    fn omp_get_num_procs() -> u32 { settings().cpus }
    fn omp_in_parallel() -> i32 { (current().team().region().active_level > 0).into() }
    fn omp_get_level() -> u32 { current().team().region().level }
    fn omp_get_active_level() -> u32 { current().team().region().active_level }
    fn omp_get_team_num() -> u32 { current().team().region().team_num }
    fn omp_get_num_teams() -> u32 { current().team().region().teams.max(1) }
    fn omp_in_final() -> i32 { current().in_final().into() }
    fn omp_in_explicit_task() -> i32 { (current().context.task_depth.get() > 0).into() }

    fn omp_get_ancestor_thread_num(level: i32) -> i32 {
        current().ancestor(level as u32).map_or(-1, |member| member.number() as i32)
    }

    fn omp_get_team_size(level: i32) -> i32 {
        current().ancestor(level as u32).map_or(-1, |member| member.team_size() as i32)
    }

    fn omp_get_wtime() -> f64 { seconds(libc::clock_gettime) }
    fn omp_get_wtick() -> f64 { seconds(libc::clock_getres) }
}

// Control variables.
export! {
    fn omp_get_max_threads() -> u32 {
        let icvs = current().icvs();
        icvs.threads.min(icvs.thread_limit).min(settings().structured_thread_limit)
    }

    fn omp_get_thread_limit() -> u32 { current().icvs().thread_limit }
    fn omp_get_dynamic() -> i32 { current().icvs().dynamic.into() }
    fn omp_set_dynamic(dynamic: i32) { current().change_icvs(|icvs| icvs.dynamic = dynamic != 0) }
    fn omp_get_nested() -> i32 { (omp_get_max_active_levels() > omp_get_active_level().max(1)).into() }
    fn omp_get_max_active_levels() -> u32 { current().icvs().max_active_levels.into() }
    fn omp_get_supported_active_levels() -> u32 { SUPPORTED_ACTIVE_LEVELS.into() }
    fn omp_get_proc_bind() -> u32 { current().icvs().bind as u32 }
    fn omp_get_max_task_priority() -> u32 { settings().max_task_priority }
    fn omp_get_teams_thread_limit() -> u32 { teams_thread_limit() }

    fn omp_set_num_threads(threads: i32) {
        if let Some(threads) = at_least(1, threads, "omp_set_num_threads") {
            current().change_icvs(|icvs| icvs.threads = threads);
        }
    }

    fn omp_set_nested(nested: i32) {
        current().change_icvs(|icvs| {
            icvs.max_active_levels = if nested != 0 { SUPPORTED_ACTIVE_LEVELS } else { icvs.max_active_levels.min(1) }
        });
    }

    fn omp_set_max_active_levels(levels: i32) {
        if let Some(levels) = at_least(0, levels, "omp_set_max_active_levels") {
            let levels = levels.try_into().unwrap_or(SUPPORTED_ACTIVE_LEVELS);
            current().change_icvs(|icvs| icvs.max_active_levels = levels);
        }
    }

    fn omp_set_teams_thread_limit(limit: i32) {
        if let Some(limit) = at_least(1, limit, "omp_set_teams_thread_limit") {
            TEAMS_THREAD_LIMIT.store(limit, Relaxed);
        }
    }

    fn omp_set_schedule(kind: u32, chunk: i32) {
        let base = kind & !MONOTONIC;
        if !(schedule::STATIC..=SCHEDULE_AUTO).contains(&base) {
            return warn(format_args!("ignoring omp_set_schedule({base}, {chunk}): there is no such kind"));
        }
        current().change_icvs(|icvs| {
            icvs.schedule = base | if kind & MONOTONIC != 0 { schedule::MONOTONIC } else { 0 };
            icvs.chunk = chunk.max(0) as u32;
        });
    }

    fn omp_get_schedule(kind: &mut MaybeUninit<u32>, chunk: &mut MaybeUninit<u32>) {
        let icvs = current().icvs();
        let base = icvs.schedule & schedule::KIND_MASK;
        kind.write(base | if icvs.schedule & schedule::MONOTONIC != 0 { MONOTONIC } else { 0 });
        chunk.write(icvs.chunk.max(matches!(base, schedule::DYNAMIC | schedule::GUIDED).into()));
    }
}

// Locks. They own no resource, and one kind serves every hint.
export! {
    fn omp_init_lock(lock: &mut MaybeUninit<Lock>) { lock.write(Lock::default()); }
    fn omp_init_lock_with_hint(lock: &mut MaybeUninit<Lock>, _hint: u32) { omp_init_lock(lock) }
    fn omp_destroy_lock(_lock: &Lock) {}
    fn omp_init_nest_lock(lock: &mut MaybeUninit<NestLock>) { lock.write(NestLock::default()); }
    fn omp_init_nest_lock_with_hint(lock: &mut MaybeUninit<NestLock>, _hint: u32) { omp_init_nest_lock(lock) }
    fn omp_destroy_nest_lock(_lock: &NestLock) {}

    fn omp_set_lock(lock: &Lock) {
        current().lock_taken();
        lock.acquire();
    }

    fn omp_test_lock(lock: &Lock) -> i32 {
        lock.try_acquire().then(|| current().lock_taken()).is_some().into()
    }

    fn omp_unset_lock(lock: &Lock) {
        lock.release();
        current().lock_released();
    }

    fn omp_set_nest_lock(lock: &NestLock) {
        current().lock_taken();
        lock.acquire(current().task_identity(), true);
    }

    fn omp_test_nest_lock(lock: &NestLock) -> u32 {
        let depth = lock.acquire(current().task_identity(), false);
        if depth != 0 {
            current().lock_taken();
        }
        depth
    }

    fn omp_unset_nest_lock(lock: &NestLock) {
        lock.release();
        current().lock_released();
    }
}
