//! How a thread waits: it spins, then yields, then sleeps on a futex.
//!
//! The sleep protocol. A [`Signal`] is one word whose low bit says that someone may be asleep.
//! - A sleeper sets the bit, fences, tests its condition once more and sleeps if the word is unchanged.
//! - A waker makes the condition true, fences, and reads the word. If the bit is set it adds one, which
//!   clears the bit and changes the word, and wakes everyone.
//!
//! The two fences order each side's write before its read, so either the sleeper sees the condition or
//! the waker sees the bit. Without a sleeper, a waker writes nothing.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, fence};
use std::time::{Duration, Instant};

use crate::Padded;
use crate::settings::{WaitPolicy, settings};

/// Workers that are in a region or still spinning after one. It changes only when a worker goes to
/// sleep between regions or wakes, so it stays in every cache.
pub static AWAKE_WORKERS: Padded<AtomicU32> = Padded(AtomicU32::new(0));

pub fn futex_wait(word: &AtomicU32, expected: u32) {
    let (operation, forever) =
        (libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG, std::ptr::null::<libc::timespec>());
    // SAFETY: the kernel only reads the word. The program's `errno` must survive an early return.
    unsafe {
        let errno = *libc::__errno_location();
        libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, forever);
        *libc::__errno_location() = errno;
    }
}

pub fn futex_wake(word: &AtomicU32, count: i32) {
    // SAFETY: the kernel uses only the address.
    unsafe {
        libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, count)
    };
}

/// The busy part of one wait.
#[derive(Default)]
pub struct Spinner {
    rounds: u32,
    deadline: Option<Instant>,
}

impl Spinner {
    /// Rounds that cost nothing but a pause, before any setting is looked at.
    const EAGER: u32 = 8;
    /// Rounds between two offers of the CPU to another process.
    const BURST: u32 = 1024;

    /// Passes a moment. Returns false when it is time to sleep instead.
    #[inline]
    pub fn spin(&mut self) -> bool {
        self.rounds = self.rounds.wrapping_add(1);
        if self.rounds % Self::BURST != Self::EAGER {
            std::hint::spin_loop();
            return true;
        }
        self.end_burst()
    }

    fn end_burst(&mut self) -> bool {
        let settings = settings();
        let crowded = AWAKE_WORKERS.load(Relaxed) >= settings.cpus;
        let patience = match settings.wait_policy {
            WaitPolicy::Passive => Duration::ZERO,
            _ if crowded => Duration::from_millis(1),
            WaitPolicy::SpinBriefly => Duration::from_millis(4),
            WaitPolicy::Active => Duration::from_secs(60),
        };
        if self.rounds == Self::EAGER && !crowded && !patience.is_zero() {
            return true;
        }
        let now = Instant::now();
        let expired = now >= *self.deadline.get_or_insert(now + patience);
        if crowded || expired {
            // The next round ends a burst as well.
            self.rounds -= 1;
        }
        if !expired {
            std::thread::yield_now();
        }
        !expired
    }
}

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
            futex_wait(&self.0, word);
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
