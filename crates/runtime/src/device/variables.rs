//! The OpenMP control variables that each GPU has for itself.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::settings::{POSITIVE, POSITIVES, count, device_variable, list};

/// Zero stands for no preference, or no limit.
#[derive(Default)]
pub struct Icvs {
    number: usize,
    pub teams: AtomicU32,
    pub teams_thread_limit: AtomicU32,
    threads: u32,
    thread_limit: u32,
}

impl Icvs {
    /// A GPU that only OpenACC can use has no number.
    pub(super) fn read(number: Option<usize>) -> Icvs {
        let Some(number) = number else { return Icvs::default() };
        let positive = |name| device_variable(name, number, POSITIVE, count).unwrap_or(0);
        let threads = device_variable("OMP_NUM_THREADS", number, POSITIVES, |text| list(text, count));
        Icvs {
            number,
            teams: positive("OMP_NUM_TEAMS").into(),
            teams_thread_limit: positive("OMP_TEAMS_THREAD_LIMIT").into(),
            threads: threads.map_or(0, |levels| levels[0]),
            thread_limit: positive("OMP_THREAD_LIMIT"),
        }
    }

    /// What device code is told for one of [`abi::DEVICE_QUERIES`].
    pub(super) fn answer(&self, query: &str) -> usize {
        match query {
            "omp_get_device_num" | "omp_get_default_device" => self.number,
            "omp_get_max_teams" => self.teams.load(Relaxed) as usize,
            "omp_get_teams_thread_limit" => self.teams_thread_limit.load(Relaxed) as usize,
            "omp_get_max_threads" => self.threads as usize,
            "omp_get_thread_limit" => self.thread_limit as usize,
            _ => super::available().len(),
        }
    }
}
