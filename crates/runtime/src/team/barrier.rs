//! The barrier, and the constructs that pick one thread or hear from one.
//!
//! A member arrives at the barrier only when all tasks below its implicit task are done, so no team-wide count of
//! tasks exists.

use std::sync::atomic::Ordering::Relaxed;

use super::Member;
use super::counters::Pending;

impl Member {
    #[inline]
    pub fn barrier(&'static self) {
        self.finish_descendants();
        if self.team_size() > 1 {
            let team = self.team();
            let wait = |pending: Pending| self.work_until(|| pending.is_over() || team.is_cancelled());
            team.barrier.get().arrive(self.number(), self.team_size(), &team.signal, &wait);
            self.outbox_busy.set(false);
        }
    }

    /// The team counts the `single` constructs that have been claimed, and each member those it has met.
    #[inline]
    pub fn claim_single(&self) -> bool {
        let met = self.singles.replace(self.singles.get() + 1);
        if self.team_size() == 1 {
            return true;
        }
        let claimed = &self.team().barrier.get().0[0].singles;
        claimed.load(Relaxed) == met && claimed.compare_exchange(met, met + 1, Relaxed, Relaxed).is_ok()
    }

    /// The cell is written before this barrier and read before the next one.
    pub fn broadcast(&'static self, data: usize) -> usize {
        let cell = &self.team().broadcast;
        if data != 0 {
            cell.set(data);
        }
        self.barrier();
        cell.get()
    }
}
