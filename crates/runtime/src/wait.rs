//! How a thread waits: it spins, then yields, then sleeps on a [`Signal`].

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::Padded;
use crate::settings::{WaitPolicy, settings};
pub use crate::signal::Signal;

/// Workers that are in a region or still spinning after one. It changes only when a worker goes to
/// sleep between regions or wakes, so it stays in every cache.
pub static AWAKE_WORKERS: Padded<AtomicU32> = Padded(AtomicU32::new(0));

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
