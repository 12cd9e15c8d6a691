//! Parallel regions, and the constructs that synchronise or cancel a team.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::Function;
use crate::entries::{self, UNNAMED_CRITICAL};
use crate::lock::Lock;
use crate::profile;
use crate::settings::settings;
use crate::team::{Member, current};

const CANCEL_PARALLEL: i32 = 1;
const CANCEL_TASKGROUP: i32 = 8;

/// For the `atomic` constructs and reductions that no instruction can do.
static ATOMIC: AtomicU32 = AtomicU32::new(0);

/// Runs a copy of `body` on each member of a new team. `flags` has the `proc_bind` clause.
pub(super) fn fork<F: Fn(&'static Member) + Copy>(threads: u32, flags: u32, mut body: F) {
    unsafe extern "C" fn run<F: Fn(&'static Member) + Copy>(context: *mut abi::Context, body: *mut u8) {
        // SAFETY: a context is the start of a member, and the arguments are a copy of the closure.
        let (member, body) = unsafe { (&*context.cast::<Member>(), body.cast::<F>().read()) };
        body(member);
        // GCC leaves out the barrier of a loop that ends its region, but that is where a cancellation ends.
        if settings().cancellation {
            barrier(member);
        }
    }
    const { assert!(align_of::<F>() <= 8) };
    let bind = (flags & 7).saturating_sub(1) << abi::fork::BIND_SHIFT;
    // SAFETY: `run` takes the closure, which outlives the region.
    unsafe { entries::fork(None, run::<F>, (&raw mut body).cast(), size_of::<F>(), threads as i32, bind) }
}

fn work_cancellation(member: &Member) -> &'static AtomicBool {
    &member.team().members()[0].gomp.is_work_cancelled
}

/// GCC runs a static loop without a word to the runtime, so only its barrier can end its cancellation. The
/// second barrier keeps the next loop's cancellation from being wiped out with it.
#[inline]
pub(super) fn barrier(member: &'static Member) {
    profile::waiting(|| {
        member.barrier();
        if settings().cancellation {
            work_cancellation(member).store(false, Release);
            member.barrier();
        }
    });
}

fn enter(word: &AtomicU32) {
    Lock::on(word).acquire();
    current().lock_taken();
}

fn leave(word: &AtomicU32) {
    Lock::on(word).release();
    current().lock_released();
}

gomp! {
    fn GOMP_parallel(function: Function, data: *mut u8, threads: u32, flags: u32) {
        fork(threads, flags, move |_| function(data));
    }

    fn GOMP_barrier() { barrier(current()) }

    fn GOMP_barrier_cancel() -> bool {
        GOMP_barrier();
        current().team().is_cancelled()
    }

    fn GOMP_single_start() -> bool { current().claim_single() }

    /// Null on the member that runs the construct, and its data on the others.
    fn GOMP_single_copy_start() -> usize {
        if GOMP_single_start() { 0 } else { profile::waiting(|| current().broadcast(0)) }
    }

    fn GOMP_single_copy_end(data: usize) { profile::waiting(|| current().broadcast(data)); }

    fn GOMP_critical_start() { enter(&UNNAMED_CRITICAL.0[0]) }
    fn GOMP_critical_end() { leave(&UNNAMED_CRITICAL.0[0]) }
    fn GOMP_critical_name_start(lock: &AtomicU32) { enter(lock) }
    fn GOMP_critical_name_end(lock: &AtomicU32) { leave(lock) }
    fn GOMP_atomic_start() { Lock::on(&ATOMIC).acquire() }
    fn GOMP_atomic_end() { Lock::on(&ATOMIC).release() }
    fn GOMP_ordered_start() { current().enter_ordered() }
    fn GOMP_ordered_end() { current().leave_ordered() }

    fn GOMP_cancellation_point(construct: i32) -> bool { GOMP_cancel(construct, false) }

    fn GOMP_cancel(construct: i32, request: bool) -> bool {
        if !settings().cancellation {
            return false;
        }
        let (member, team) = (current(), current().team());
        match construct {
            CANCEL_TASKGROUP => return member.cancel_taskgroup(request),
            CANCEL_PARALLEL if request => team.cancel(),
            CANCEL_PARALLEL => {}
            _ => {
                // Alone, a member has no one to tell, and outside a region no barrier to forget it at.
                if request && member.team_size() > 1 {
                    work_cancellation(member).store(true, Release);
                }
                return request || work_cancellation(member).load(Acquire);
            }
        }
        team.is_cancelled()
    }
}
