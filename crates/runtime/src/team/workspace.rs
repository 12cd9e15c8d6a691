//! Memory that a team shares for one construct, and cancelling a region.
//!
//! Members meet constructs in the same order, so each finds a workspace by counting. The first to arrive
//! makes it and the last to leave frees it, so `nowait` needs no barrier.
//!
//! In a cancelled region the members no longer keep in step. So every wait for another member ends early,
//! and the counts start afresh after the join.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{MutexGuard, PoisonError};

use super::{Member, Team};
use crate::report::fatal;

pub(super) struct Workspace {
    number: u64,
    /// The members that have not left.
    users: usize,
    address: usize,
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // SAFETY: it came from `calloc`, and every member has left.
        unsafe { libc::free(std::ptr::with_exposed_provenance_mut(self.address)) }
    }
}

const CATCH_UP_PAUSES: u32 = 16;

impl Team {
    /// In a cancelled region its holder also keeps a member from leaving while its storage is being read.
    pub(super) fn workspaces(&self) -> MutexGuard<'_, Vec<Workspace>> {
        self.workspaces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Acquire)
    }

    /// Waits for what another member will do.
    #[inline]
    pub fn wait_until(&self, ready: impl Fn() -> bool) {
        self.signal.wait_until(|| ready() || self.is_cancelled());
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Release);
        self.signal.notify();
    }

    #[cold]
    pub(super) fn recover(&self) {
        self.restart_counts();
        self.workspaces().clear();
        self.barrier.get().0.iter().for_each(|line| line.counter.store(0, Relaxed));
        self.members().iter().for_each(|member| member.forget_partials());
        self.cancelled.store(false, Relaxed);
    }
}

impl Member {
    pub fn enter_workspace(&self, size: usize) -> usize {
        if size == 0 {
            return 0;
        }
        self.workspaces.update(|count| count + 1);
        self.rows_seen.iter().for_each(|seen| seen.set((0, 0)));
        let (mut open, number) = (self.team().workspaces(), self.workspaces.get());
        if let Some(made) = open.iter().rfind(|workspace| workspace.number == number) {
            return made.address;
        }
        // SAFETY: any size may be asked for.
        let address = unsafe { libc::calloc(size, 1) }.expose_provenance();
        if address == 0 {
            fatal(format_args!("out of memory for the {size} bytes that a loop needs"));
        }
        open.push(Workspace { number, users: self.team_size(), address });
        address
    }

    pub fn leave_workspace(&self, address: usize) {
        if address != 0 {
            self.team().workspaces().retain_mut(|workspace| {
                workspace.users -= usize::from(workspace.address == address);
                workspace.users > 0
            });
        }
    }

    pub fn post(&self, word: &AtomicU64, count: u64) {
        word.store(count, Release);
        self.team().signal.notify();
    }

    /// Each look at a row that is in progress takes its cache line from the thread that works on it. So a member
    /// remembers how far a row had come, and lets one that it has caught up with get ahead again.
    #[inline]
    pub fn await_post(&self, word: &AtomicU64, count: u64) {
        let address = std::ptr::from_ref(word).addr();
        let seen = &self.rows_seen[address / 64 % self.rows_seen.len()];
        if seen.get().0 == address && seen.get().1 >= count {
            return;
        }
        if count > 1 && seen.get().0 == address {
            (0..CATCH_UP_PAUSES).for_each(|_| std::hint::spin_loop());
        }
        self.team().wait_until(|| {
            seen.set((address, word.load(Acquire)));
            seen.get().1 >= count
        });
    }
}
