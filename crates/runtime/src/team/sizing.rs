//! How many threads a new team gets, and the control variables that its members start with.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Member, Region};
use crate::settings::{Bind, THREAD_COUNTS, UNLIMITED_THREADS, settings};

/// Threads that leagues inside other teams are using. They share one machine's worth between them.
static NESTED_LEAGUE_THREADS: AtomicU32 = AtomicU32::new(0);

/// Takes up to `wanted` from what `limit` leaves of a shared budget.
fn reserve(used: &AtomicU32, limit: u32, wanted: u32) -> u32 {
    let mut granted = 0;
    let _ = used.fetch_update(Relaxed, Relaxed, |used| {
        granted = wanted.min(limit.saturating_sub(used));
        Some(used + granted)
    });
    granted
}

impl Member {
    /// Decides the new team's size and ICVs, and gives the budget that its workers were taken from.
    #[inline]
    pub(super) fn plan(&'static self, threads: u32, flags: u32) -> (Region, Option<&'static AtomicU32>) {
        let settings = settings();
        let mut region = Region { parent: Some(self), icvs: self.icvs(), ..self.team().region() };
        let icvs = &mut region.icvs;
        region.bind = match flags >> abi::fork::BIND_SHIFT & 3 {
            _ if icvs.bind == Bind::False => Bind::False,
            1 => Bind::Primary,
            2 => Bind::Close,
            3 => Bind::Spread,
            _ => icvs.bind,
        };
        let mut size = if threads == 0 { icvs.threads } else { threads };
        let mut budget = None;
        if flags & abi::fork::LEAGUE != 0 {
            size = size.min(icvs.threads);
            if region.width > 1 {
                size = 1 + reserve(&NESTED_LEAGUE_THREADS, icvs.threads - 1, size - 1);
                budget = Some(&NESTED_LEAGUE_THREADS);
            }
            icvs.threads /= size;
        } else {
            if region.active_level >= icvs.max_active_levels.into() {
                size = 1;
            } else if icvs.dynamic {
                size = size.min((settings.cpus / region.width).max(1));
            }
            if let Some(initial) = region.initial.filter(|_| icvs.thread_limit != UNLIMITED_THREADS) {
                let used = &*initial.team().extra_threads;
                size =
                    1 + reserve(used, icvs.thread_limit.min(settings.structured_thread_limit) - 1, size - 1);
                budget = Some(used);
            }
            region.level += 1;
            region.active_level += u32::from(size > 1);
            icvs.threads = settings.threads.get(region.level as usize).copied().unwrap_or(icvs.threads);
            if icvs.nested_threads != 0 {
                (icvs.threads, icvs.nested_threads) = THREAD_COUNTS.get(icvs.nested_threads);
            }
            icvs.bind = settings.bind.get(region.level as usize).copied().unwrap_or(icvs.bind);
        }
        region.size = size;
        region.width = region.width.saturating_mul(size);
        (region, budget)
    }
}
