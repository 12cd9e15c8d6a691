//! The sleep protocol.
//!
//! A [`Signal`] is one word whose low bit says that someone may be asleep.
//! - A sleeper sets the bit, fences, tests its condition once more and sleeps if the word is unchanged.
//! - A waker makes the condition true, fences, and reads the word. If the bit is set it adds one, which
//!   clears the bit and changes the word, and wakes everyone.
//!
//! The two fences order each side's write before its read, so either the sleeper sees the condition or
//! the waker sees the bit. Without a sleeper, a waker writes nothing.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::sync::{AtomicU32, fence, futex_wait, futex_wake};
use crate::wait::Spinner;

#[derive(Default)]
pub struct Signal(AtomicU32);

impl Signal {
    #[inline]
    pub fn wait_until(&self, mut ready: impl FnMut() -> bool) {
        let mut spinner = Spinner::default();
        while !ready() {
            if !spinner.spin() {
                self.sleep_unless(&mut ready);
            }
        }
    }

    /// Sleeps at most once, and may wake for no reason.
    #[cold]
    pub fn sleep_unless(&self, ready: impl FnOnce() -> bool) {
        let word = self.0.fetch_or(1, Relaxed) | 1;
        fence(SeqCst);
        if !ready() {
            futex_wait(&self.0, word, None);
        }
    }

    /// Call after making true what someone may be waiting for.
    #[inline]
    pub fn notify(&self) {
        fence(SeqCst);
        self.notify_fenced();
    }

    /// Like `notify`, where one fence by the caller serves several signals.
    #[inline]
    pub fn notify_fenced(&self) {
        let word = self.0.load(Relaxed);
        if word & 1 != 0 && self.0.compare_exchange(word, word.wrapping_add(1), Relaxed, Relaxed).is_ok() {
            futex_wake(&self.0, i32::MAX);
        }
    }
}
