//! The OpenMP routines that identify a device, and that read and set its control variables from the host.

use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering::Relaxed;

use super::control::{omp_get_max_teams, omp_set_num_teams};
use super::omp::{at_least, omp_get_teams_thread_limit, omp_set_teams_thread_limit};
use super::target::omp_get_num_devices;
use crate::device::{Device, HOST, HOST_UID, INVALID, for_openmp};
use crate::report::fatal;

/// None for the host.
fn numbered(number: i32, routine: &str) -> Option<&'static Device> {
    for_openmp(Some(number)).unwrap_or_else(|message| fatal(format_args!("{routine}: {message}")))
}

fn uid(number: i32) -> Option<&'static CStr> {
    let count = omp_get_num_devices();
    if number == HOST || number == count {
        return Some(HOST_UID);
    }
    (0..count)
        .contains(&number)
        .then(|| for_openmp(Some(number)).ok()?.map(|device| device.backend().uid()))?
}

export! {
    fn omp_get_uid_from_device(number: i32) -> *const c_char { uid(number).map_or(std::ptr::null(), CStr::as_ptr) }

    @unsafe fn omp_get_device_from_uid(wanted: *const c_char) -> i32 {
        // SAFETY: the routine's contract.
        let wanted = (!wanted.is_null()).then(|| unsafe { CStr::from_ptr(wanted) });
        (0..=omp_get_num_devices()).find(|&number| uid(number) == wanted).unwrap_or(INVALID)
    }

    fn omp_get_max_progress_width(number: i32) -> u32 {
        numbered(number, "omp_get_max_progress_width").map_or(1, |_| abi::WARP_SIZE)
    }

    fn omp_get_device_num_teams(number: i32) -> u32 {
        let device = numbered(number, "omp_get_device_num_teams");
        device.map_or_else(|| omp_get_max_teams(), |device| device.icvs().teams.load(Relaxed))
    }

    fn omp_set_device_num_teams(teams: i32, number: i32) {
        const ROUTINE: &str = "omp_set_device_num_teams";
        match (numbered(number, ROUTINE), at_least(1, teams, ROUTINE)) {
            (_, None) => {}
            (None, _) => omp_set_num_teams(teams),
            (Some(device), Some(teams)) => device.icvs().teams.store(teams, Relaxed),
        }
    }

    fn omp_get_device_teams_thread_limit(number: i32) -> u32 {
        let device = numbered(number, "omp_get_device_teams_thread_limit");
        device.map_or_else(|| omp_get_teams_thread_limit(), |device| device.icvs().teams_thread_limit.load(Relaxed))
    }

    fn omp_set_device_teams_thread_limit(limit: i32, number: i32) {
        const ROUTINE: &str = "omp_set_device_teams_thread_limit";
        match (numbered(number, ROUTINE), at_least(1, limit, ROUTINE)) {
            (_, None) => {}
            (None, _) => omp_set_teams_thread_limit(limit),
            (Some(device), Some(limit)) => device.icvs().teams_thread_limit.store(limit, Relaxed),
        }
    }
}
