//! The barrier's tree of counters, one for every `GROUP` arrivals. A small team needs just one.
//!
//! The last to arrive at a counter goes on to the level above, and on its return moves the counter to the next
//! generation, which releases the others. At the top, the arrivals themselves add up to a generation, so the last
//! one writes the line once. Arrivals are acquire-release, so the last one carries all earlier writes upwards, and
//! the release carries them back down.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::Padded;
use crate::signal::Signal;
use crate::sync::{AtomicU32, AtomicU64, claim};

/// The low bits of a counter count arrivals, and the rest is its generation.
const GENERATION: u32 = 0x100;

/// Level after level.
#[derive(Clone, Copy, Default)]
pub struct Counters<const GROUP: usize>(pub &'static [Padded<Line>]);

#[derive(Default)]
pub struct Line {
    pub counter: AtomicU32,
    /// In the first line, the team's count of `single` constructs. A thread that leaves a barrier has it at hand.
    pub singles: AtomicU64,
}

/// The generation of a counter that an arrival waits to see the end of.
pub struct Pending {
    counter: &'static AtomicU32,
    generation: u32,
    /// No other thread waits here, so this one takes the line for its next arrival as it looks.
    is_alone: bool,
}

impl Pending {
    #[inline]
    pub fn is_over(&self) -> bool {
        let counter = if self.is_alone { claim(self.counter) } else { self.counter };
        counter.load(Acquire) / GENERATION != self.generation
    }
}

impl<const GROUP: usize> Counters<GROUP> {
    /// Enough for any team up to `size`.
    pub fn new(size: usize) -> Self {
        let above = |&count: &usize| (count > 1).then(|| count.div_ceil(GROUP));
        let count = std::iter::successors(Some(size), above).skip(1).sum();
        Counters((0..count).map(|_| Padded::default()).collect::<Vec<_>>().leak())
    }

    /// Passes the barrier as arrival `index` of `count`.
    pub fn arrive(self, index: usize, count: usize, signal: &Signal, wait: &impl Fn(Pending)) {
        let (group, groups) = (index / GROUP, count.div_ceil(GROUP));
        let (counter, others) = (&self.0[group].counter, GROUP.min(count - group * GROUP) as u32 - 1);
        let step = if groups == 1 && index == 0 { GENERATION - others } else { 1 };
        let before = counter.fetch_add(step, AcqRel);
        let total = if groups == 1 { GENERATION } else { others + 1 };
        if before % GENERATION + step < total {
            return wait(Pending { counter, generation: before / GENERATION, is_alone: others == 1 });
        }
        if groups > 1 {
            Self(&self.0[groups..]).arrive(group, groups, signal, wait);
            counter.store((before - others).wrapping_add(GENERATION), Release);
        }
        signal.notify();
    }
}
