//! The least time between two steals by one member.
//!
//! Tasks that are over sooner cost their creator more to hand over than to run, and leaving them queued makes it
//! run the next ones in place. The time grows while whole batches turn out to be that small.

use std::cell::Cell;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_micros(3);
const MOST_DOUBLINGS: u32 = 5;
/// A batch of at least this many tasks is a loop's, so the next one will be like it.
const TELLING_BATCH: usize = 8;
const TINY_TASK: Duration = Duration::from_nanos(500);

#[derive(Default)]
pub struct Pace {
    last_steal: Cell<Option<Instant>>,
    /// The size of the last batch, until the member has run out of work again.
    batch: Cell<Option<usize>>,
    doublings: Cell<u32>,
}

impl Pace {
    pub fn stole(&self, tasks: usize) {
        self.last_steal.set(Some(Instant::now()));
        self.batch.set(Some(tasks));
    }

    /// For a member that has nothing to run.
    #[inline]
    pub fn is_due(&self) -> bool {
        let Some(elapsed) = self.last_steal.get().map(|time| time.elapsed()) else { return true };
        if let Some(tasks) = self.batch.take() {
            let were_tiny = tasks >= TELLING_BATCH && elapsed < TINY_TASK * tasks as u32;
            self.doublings.update(|doublings| if were_tiny { MOST_DOUBLINGS.min(doublings + 1) } else { 0 });
        }
        let is_due = elapsed >= INTERVAL * (1 << self.doublings.get());
        if is_due {
            self.last_steal.set(None);
        }
        is_due
    }
}
