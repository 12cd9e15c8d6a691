//! The OpenACC routines. On the host all data is present, at its own address.

pub mod data;
pub mod devices;
pub mod queues;

use crate::device::{self, Device, Result};
use crate::report::fatal;

fn check<T>(routine: &str, result: Result<T>) -> T {
    result.unwrap_or_else(|message| fatal(format_args!("{routine}: {message}")))
}

/// Runs a routine on the current device, or on the host for none.
fn run<T>(routine: &str, action: impl FnOnce(Option<&'static Device>) -> Result<T>) -> T {
    check(routine, device::for_openacc(None).and_then(action))
}

fn on_device(routine: &str, action: impl FnOnce(&'static Device) -> Result<()>) {
    run(routine, |device| device.map_or(Ok(()), action));
}
