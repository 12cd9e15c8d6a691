//! A member's deque of ready tasks, and the rule for when it holds enough.
//!
//! The owner works at the back and thieves take batches from the front. Most tasks are plain calls and
//! never come here, so the deque can afford a lock, which lets a thief inspect a task before taking it.
//! Idle members read only `length`.

use std::collections::VecDeque;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use smallvec::SmallVec;

use super::record::TaskRef;
use crate::sync::{AtomicBool, AtomicU32, AtomicUsize, Mutex, MutexGuard, fence};

/// A recursion has enough on offer with this many tasks from outer levels, which are its large ones.
const OUTER_TASKS: usize = 3;
/// In a lopsided tree those are no larger than the rest, and thieves keep coming back. So each steal puts one more
/// on offer, up to the first number, until the owner has had to run the second number of tasks itself.
const MOST_EXTRA: usize = 24;
const POPS_PER_STEAL: usize = 16;
const MAX_BATCH: usize = 16;

pub type Batch = SmallVec<[TaskRef; MAX_BATCH]>;

#[derive(Default)]
pub struct Queue {
    inner: Mutex<Inner>,
    length: AtomicUsize,
    saturated: AtomicBool,
}

#[derive(Default)]
struct Inner {
    tasks: VecDeque<TaskRef>,
    /// The length under which a saturated queue wants tasks again. The gap keeps a recursion from
    /// deferring at its leaves.
    refill_below: usize,
    /// The extra tasks to offer, times [`POPS_PER_STEAL`].
    demand: usize,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length.load(Relaxed)
    }

    #[inline]
    pub fn is_saturated(&self) -> bool {
        self.saturated.load(Relaxed)
    }

    /// For the owner. It raises the limit and then reads the flag, and a thief clears the flag and then lowers the
    /// limit, so the limit does not stay raised over a queue that has run low.
    pub fn raise(&self, inline_limit: &AtomicU32, depth: u32) {
        inline_limit.swap(depth, Relaxed);
        fence(SeqCst);
        if !self.is_saturated() {
            inline_limit.swap(0, Relaxed);
        }
    }

    /// `burst` is how many tasks in a row the same parent has created, these included.
    pub fn push(&self, tasks: &[TaskRef], burst: usize, team_size: usize) {
        let mut inner = self.lock();
        inner.tasks.extend(tasks);
        let length = inner.tasks.len();
        self.length.store(length, Relaxed);
        // A loop that creates tasks has to feed the whole team while it runs one itself.
        let plenty = (16 * team_size).min(512);
        let extra = inner.demand / POPS_PER_STEAL;
        if length >= plenty || length >= burst.saturating_add(OUTER_TASKS + extra) {
            inner.refill_below = if length >= plenty { plenty / 2 } else { OUTER_TASKS - 1 + extra / 4 };
            self.saturated.store(true, Relaxed);
        }
    }

    /// Takes the newest task if its stamp is at least `since`.
    pub fn pop(&self, since: u64, inline_limit: &AtomicU32) -> Option<TaskRef> {
        if self.len() == 0 {
            return None;
        }
        let mut inner = self.lock();
        let task = inner.tasks.pop_back_if(|task| task.stamp.get() >= since)?;
        inner.demand = inner.demand.saturating_sub(1);
        self.shrunk(&inner, inline_limit);
        Some(task)
    }

    /// Takes the oldest task and up to half of the queue with it, as long as they are its siblings.
    pub fn steal(&self, ancestor: Option<TaskRef>, inline_limit: &AtomicU32) -> Option<Batch> {
        if self.len() == 0 {
            return None;
        }
        let mut inner = self.lock();
        let oldest = *inner.tasks.front()?;
        if ancestor.is_some_and(|ancestor| !oldest.descends_from(ancestor)) {
            return None;
        }
        let most = (inner.tasks.len() / 2).clamp(1, MAX_BATCH);
        let count =
            inner.tasks.iter().take(most).take_while(|task| task.created_in == oldest.created_in).count();
        inner.demand = (inner.demand + POPS_PER_STEAL).min(MOST_EXTRA * POPS_PER_STEAL);
        let batch = inner.tasks.drain(..count).collect();
        self.shrunk(&inner, inline_limit);
        Some(batch)
    }

    fn shrunk(&self, inner: &Inner, inline_limit: &AtomicU32) {
        self.length.store(inner.tasks.len(), Relaxed);
        if inner.tasks.len() < inner.refill_below && self.saturated.load(Relaxed) {
            self.saturated.store(false, Relaxed);
            fence(SeqCst);
            inline_limit.swap(0, Relaxed);
        }
    }
}
