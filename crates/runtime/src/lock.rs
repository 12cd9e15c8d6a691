//! The locks behind `critical`, `omp_lock_t` and `omp_nest_lock_t`. All zeroes is an unlocked lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::wait::{Spinner, futex_wait, futex_wake};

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
            pause = (pause * 2).min(64);
        }
        while self.0.swap(HELD_WITH_SLEEPERS, Acquire) != FREE {
            futex_wait(&self.0, HELD_WITH_SLEEPERS);
        }
    }

    #[inline]
    pub fn release(&self) {
        if self.0.swap(FREE, Release) == HELD_WITH_SLEEPERS {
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
