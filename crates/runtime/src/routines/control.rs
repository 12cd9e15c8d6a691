//! The OpenMP routines for leagues, events, places, displays and resources.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::omp::at_least;
use crate::display;
use crate::settings::settings;
use crate::task::Event;
use crate::team::{current, dismiss_workers};

/// Zero until a routine sets it.
static TEAMS: AtomicU32 = AtomicU32::new(0);
/// `omp_control_tool_notool`
const NO_TOOL: i32 = -2;

unsafe fn text(string: *const c_char) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: the caller passes null or a C string.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

/// Stores as much of `text` as fits with a terminator, and gives its whole length.
unsafe fn store(text: &str, buffer: *mut u8, size: usize) -> usize {
    if size > 0 && !buffer.is_null() {
        let length = text.len().min(size - 1);
        // SAFETY: the caller's buffer has `size` bytes.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr(), length);
            buffer.add(length).write(0);
        }
    }
    text.len()
}

unsafe fn store_all(numbers: impl IntoIterator<Item = usize>, array: *mut i32) {
    for (index, number) in numbers.into_iter().enumerate() {
        // SAFETY: the caller's array has room for all.
        unsafe { array.add(index).write(number as i32) };
    }
}

unsafe fn affinity(format: *const c_char) -> String {
    // SAFETY: the caller passes null or a C string.
    let format = Some(unsafe { text(format) }).filter(|format| !format.is_empty());
    display::affinity(current(), &format.unwrap_or_else(display::affinity_format))
}

export! {
    fn omp_get_max_teams() -> u32 {
        Some(TEAMS.load(Relaxed)).filter(|&teams| teams != 0).unwrap_or_else(|| settings().teams)
    }

    fn omp_set_num_teams(teams: i32) {
        at_least(1, teams, "omp_set_num_teams").into_iter().for_each(|teams| TEAMS.store(teams, Relaxed));
    }

    fn omp_get_cancellation() -> i32 { settings().cancellation.into() }

    @unsafe fn omp_fulfill_event(event: Option<NonNull<Event>>) {
        // SAFETY: the routine's contract.
        event.into_iter().for_each(|event| unsafe { Event::fulfil(event) });
    }

    /// Only the threads of its team ever run a task.
    fn omp_is_free_agent() -> i32 { 0 }
    fn omp_ancestor_is_free_agent(_level: i32) -> i32 { 0 }
    fn omp_control_tool(_command: i32, _modifier: i32, _argument: usize) -> i32 { NO_TOOL }

    /// A soft pause keeps `threadprivate` variables, and so the workers, which sleep anyway.
    fn omp_pause_resource_all(kind: i32) -> i32 {
        let is_possible = current().team().region().parent.is_none() && (1..=3).contains(&kind);
        if is_possible && kind != 1 {
            dismiss_workers();
        }
        if is_possible { 0 } else { -1 }
    }

    fn omp_pause_resource(kind: i32, device: i32) -> i32 {
        match crate::device::for_openmp(Some(device)) {
            Ok(None) => omp_pause_resource_all(kind),
            _ => -1,
        }
    }

    fn omp_get_num_places() -> i32 { settings().places.len() as i32 }
    fn omp_get_place_num() -> i32 { current().place().map_or(-1, |(place, _)| place as i32) }
    fn omp_get_place_num_procs(place: i32) -> i32 { settings().places.get(place as usize).map_or(0, |it| it.len() as i32) }
    fn omp_get_partition_num_places() -> i32 { current().partition().len() as i32 }

    @unsafe fn omp_get_place_proc_ids(place: i32, numbers: *mut i32) {
        // SAFETY: the routine's contract.
        unsafe { store_all(settings().places.get(place as usize).into_iter().flatten().copied(), numbers) }
    }

    @unsafe fn omp_get_partition_place_nums(numbers: *mut i32) {
        // SAFETY: the routine's contract.
        unsafe { store_all(current().partition(), numbers) }
    }

    fn omp_display_env(_verbose: i32) { display::environment(settings()) }

    @unsafe fn omp_set_affinity_format(format: *const c_char) {
        // SAFETY: the routine's contract.
        display::set_affinity_format(unsafe { text(format) });
    }

    @unsafe fn omp_get_affinity_format(buffer: *mut u8, size: usize) -> usize {
        // SAFETY: the routine's contract.
        unsafe { store(&display::affinity_format(), buffer, size) }
    }

    @unsafe fn omp_display_affinity(format: *const c_char) {
        // SAFETY: the routine's contract.
        display::show(&unsafe { affinity(format) });
    }

    @unsafe fn omp_capture_affinity(buffer: *mut u8, size: usize, format: *const c_char) -> usize {
        // SAFETY: the routine's contract.
        unsafe { store(&affinity(format), buffer, size) }
    }
}
