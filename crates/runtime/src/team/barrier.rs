//! The barrier, and the constructs that pick one thread or hear from one.
//!
//! The barrier is a tree of counters, one per [`GROUP`] arrivals; a small team needs just one. The last
//! to arrive at a counter goes on to the level above, and on its return moves the counter to the next
//! generation, which releases the others. Arrivals are acquire-release, so the last one carries all
//! earlier writes upwards, and the release carries them back down. A member arrives only when all tasks
//! below its implicit task are done, so no team-wide count of tasks exists.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Member;
use crate::Padded;

const GROUP: usize = 8;
/// The low bits of a counter count arrivals, and the rest is its generation.
const ARRIVALS: u32 = 0xff;

/// Enough counters for any team up to `size`, stored level after level.
pub(super) fn nodes(size: usize) -> &'static [Padded<AtomicU32>] {
    let above = |&count: &usize| (count > 1).then(|| count.div_ceil(GROUP));
    let count = std::iter::successors(Some(size), above).skip(1).sum();
    (0..count).map(|_| Padded::default()).collect::<Vec<_>>().leak()
}

impl Member {
    #[inline]
    pub fn barrier(&'static self) {
        self.finish_descendants();
        if self.team_size() > 1 {
            self.arrive(self.team().barrier.get(), self.number(), self.team_size());
            self.outbox_busy.set(false);
        }
    }

    /// Passes one level, as arrival `index` of `count`.
    fn arrive(&'static self, nodes: &[Padded<AtomicU32>], index: usize, count: usize) {
        let (group, groups) = (index / GROUP, count.div_ceil(GROUP));
        let node = &nodes[group];
        let before = node.fetch_add(1, AcqRel);
        if (before & ARRIVALS) as usize + 1 < GROUP.min(count - group * GROUP) {
            return self
                .work_until(|| (node.load(Acquire) ^ before) & !ARRIVALS != 0 || self.team().is_cancelled());
        }
        if groups > 1 {
            self.arrive(&nodes[groups..], group, groups);
        }
        node.store((before | ARRIVALS).wrapping_add(1), Release);
        self.team().signal.notify();
    }

    /// The team counts the `single` constructs that have been claimed, and each member those it has met.
    #[inline]
    pub fn claim_single(&self) -> bool {
        let met = self.singles.replace(self.singles.get() + 1);
        let claimed = &self.team().singles;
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
