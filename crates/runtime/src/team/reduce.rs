//! Reductions: each member folds its children's results into its own, in order, and posts the sum.
//!
//! A small result travels in the same cache line as the word that announces it, and its sender moves
//! on at once. A large one is read in place while its sender waits.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Member;

const INLINE_BYTES: usize = 8 * super::fork::INLINE_WORDS;

#[repr(C)]
pub(super) struct Outbox {
    /// How many partial results have been posted, not counting those that came with a join.
    posted: AtomicU32,
    data: UnsafeCell<[MaybeUninit<u128>; INLINE_BYTES / 16]>,
}

impl Default for Outbox {
    fn default() -> Self {
        Outbox { posted: 0.into(), data: [MaybeUninit::uninit(); _].into() }
    }
}

impl Member {
    /// # Safety
    /// `partial` must be `size` bytes that `combine` accepts, and the whole team must pass the same
    /// `size`, `combine` and `flags`.
    pub unsafe fn reduce(
        &'static self,
        partial: *mut u8,
        size: usize,
        combine: abi::Combiner,
        flags: u32,
    ) -> bool {
        let copied = size <= INLINE_BYTES && flags & abi::reduce::BORROWS == 0;
        let at_join = copied && flags & abi::reduce::AT_JOIN != 0;
        let (team, signal) = (self.team(), &self.team().signal);
        // What a cancelled region reduces is undefined, but nothing that is gone may be read.
        let hold = || (!copied && crate::settings::settings().cancellation).then(|| team.workspaces());
        let fold = |child: &Member| {
            let _held = hold();
            if team.is_cancelled() {
                return;
            }
            let data = child.result(at_join);
            // SAFETY: the child has posted its result in this form and leaves it alone until it is taken.
            unsafe { combine(partial, if copied { data } else { data.cast::<*const u8>().read() }) }
        };
        if at_join {
            self.gather(fold);
        } else {
            for child in self.children() {
                let next = child.taken.load(Relaxed).wrapping_add(1);
                self.await_partial(flags, || child.outbox.posted.load(Acquire) == next);
                fold(child);
                child.taken.store(next, Release);
                signal.notify();
            }
        }
        if self.number() == 0 {
            self.joined.set(at_join);
            return true;
        }

        let taken = || self.taken.load(Acquire) == self.outbox.posted.load(Relaxed);
        if !at_join && self.outbox_busy.replace(copied) {
            team.wait_until(taken);
        }
        if team.is_cancelled() {
            return false;
        }
        let data = self.result(at_join);
        // SAFETY: the parent has read the last result, and a copied one fits.
        unsafe {
            if copied {
                data.copy_from_nonoverlapping(partial, size);
            } else {
                data.cast::<*const u8>().write(partial);
            }
        }
        if at_join {
            self.report_joined();
        } else {
            self.outbox.posted.store(self.outbox.posted.load(Relaxed).wrapping_add(1), Release);
            signal.notify();
            if !copied {
                self.await_partial(flags, taken);
                drop(hold());
            }
        }
        false
    }

    #[inline]
    fn result(&self, at_join: bool) -> *mut u8 {
        if at_join { self.mailbox.data.get().cast() } else { self.outbox.data.get().cast() }
    }

    pub(super) fn forget_partials(&self) {
        self.taken.store(self.outbox.posted.load(Relaxed), Relaxed);
    }

    /// Only the end of a region is a point where tasks may run.
    fn await_partial(&'static self, flags: u32, ready: impl Fn() -> bool) {
        if flags & abi::reduce::AT_JOIN != 0 {
            self.work_until(|| ready() || self.team().is_cancelled())
        } else {
            self.team().wait_until(ready)
        }
    }
}
