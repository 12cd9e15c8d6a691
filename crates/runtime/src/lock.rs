//! The locks behind `critical`, `omp_lock_t` and `omp_nest_lock_t`. All zeroes is an unlocked lock.
//!
//! Releasing a lock that shows no sleeper is a plain store. A thread that falls asleep between that look and the
//! store is not woken, so each sleep ends by itself, after as long again as the thread has waited so far.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::Duration;

use crate::sync::{futex_wait, futex_wake};
use crate::wait::Spinner;

const FREE: u32 = 0;
const HELD: u32 = 1;
const HELD_WITH_SLEEPERS: u32 = 2;

#[derive(Default)]
#[repr(transparent)]
pub struct Lock(AtomicU32);

impl Lock {
    #[inline]
    pub fn on(word: &AtomicU32) -> &Lock {
        // SAFETY: `Lock` is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(word).cast() }
    }

    #[inline]
    pub fn try_acquire(&self) -> bool {
        self.0.compare_exchange(FREE, HELD, Acquire, Relaxed).is_ok()
    }

    #[inline]
    pub fn acquire(&self) {
        if !self.try_acquire() {
            self.contend();
        }
    }

    #[cold]
    fn contend(&self) {
        let mut spinner = Spinner::default();
        // Each look takes the line from the holder, so the looks grow further apart.
        let mut pause = 4;
        while (0..pause).all(|_| spinner.spin()) {
            if self.0.load(Relaxed) == FREE && self.try_acquire() {
                return;
            }
            pause = (pause * 2).min(256);
        }
        let mut nap = Duration::from_millis(1);
        while self.0.swap(HELD_WITH_SLEEPERS, Acquire) != FREE {
            futex_wait(&self.0, HELD_WITH_SLEEPERS, Some(nap));
            nap = (2 * nap).min(Duration::from_secs(1));
        }
    }

    #[inline]
    pub fn release(&self) {
        let has_sleepers = self.0.load(Relaxed) == HELD_WITH_SLEEPERS;
        self.0.store(FREE, Release);
        if has_sleepers {
            futex_wake(&self.0, 1);
        }
    }
}

/// A lock that its owner, a task, may take again.
#[derive(Default)]
#[repr(C)]
pub struct NestLock {
    lock: Lock,
    depth: AtomicU32,
    owner: AtomicUsize,
}

impl NestLock {
    /// Gives the new depth, or 0 if another task holds the lock and `wait` is false.
    pub fn acquire(&self, task: usize, wait: bool) -> u32 {
        if self.owner.load(Relaxed) != task {
            if wait {
                self.lock.acquire();
            } else if !self.lock.try_acquire() {
                return 0;
            }
            self.owner.store(task, Relaxed);
        }
        let depth = self.depth.load(Relaxed) + 1;
        self.depth.store(depth, Relaxed);
        depth
    }

    pub fn release(&self) {
        let depth = self.depth.load(Relaxed).saturating_sub(1);
        self.depth.store(depth, Relaxed);
        if depth == 0 {
            self.owner.store(0, Relaxed);
            self.lock.release();
        }
    }
}
