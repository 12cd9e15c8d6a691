//! Testing and waiting for activity queues. A `_device` routine names a device of the current type.

use abi::queue::{DEFAULT, NO_VALUE, SYNC};

use super::{check, run};
use crate::device::queue::{self, DEFAULT_QUEUE, Queue};
use crate::device::{self, Result};

/// The queue that `value` names, or every queue for none. The device is the current one for no `number`.
fn chosen(value: Option<i32>, number: Option<i32>) -> Result<Vec<&'static Queue>> {
    let device = device::for_openacc(number)?;
    match value {
        Some(value) => Ok(queue::named(device, value)?.into_iter().collect()),
        None => Ok(queue::in_use(device).collect()),
    }
}

fn test(routine: &str, value: Option<i32>, number: Option<i32>) -> i32 {
    check(routine, chosen(value, number)).into_iter().all(|queue| check(routine, queue.is_idle())).into()
}

/// `waiter` names a queue of the current device.
fn wait(routine: &str, value: Option<i32>, waiter: i32, number: Option<i32>) {
    let waiter = run(routine, |device| queue::named(device, waiter));
    check(routine, chosen(value, number)).into_iter().for_each(|queue| check(routine, queue.hold_up(waiter)));
}

unsafe fn wait_any(routine: &str, count: i32, values: *const i32, number: Option<i32>) -> i32 {
    // SAFETY: the routine's contract.
    let waiting =
        || (0..count).map(|index| (index, unsafe { *values.add(index as usize) })).filter(|it| it.1 != SYNC);
    while waiting().next().is_some() {
        match waiting().find(|&(_, value)| test(routine, Some(value), number) != 0) {
            Some((index, _)) => return index,
            None => std::thread::sleep(std::time::Duration::from_micros(50)),
        }
    }
    -1
}

fn stream(routine: &str, value: i32, given: Option<usize>) -> Option<usize> {
    run(routine, |device| queue::named(device, value)?.map_or(Ok(None), |queue| queue.stream(given)))
}

export! {
    fn acc_async_test(value: i32) -> i32 { test("acc_async_test", Some(value), None) }
    fn acc_async_test_device(value: i32, number: i32) -> i32 { test("acc_async_test_device", Some(value), Some(number)) }
    fn acc_async_test_all() -> i32 { test("acc_async_test_all", None, None) }
    fn acc_async_test_all_device(number: i32) -> i32 { test("acc_async_test_all_device", None, Some(number)) }

    fn acc_wait(value: i32) { wait("acc_wait", Some(value), SYNC, None) }
    fn acc_wait_device(value: i32, number: i32) { wait("acc_wait_device", Some(value), SYNC, Some(number)) }
    fn acc_wait_async(value: i32, waiter: i32) { wait("acc_wait_async", Some(value), waiter, None) }
    fn acc_wait_all() { wait("acc_wait_all", None, SYNC, None) }
    fn acc_wait_all_device(number: i32) { wait("acc_wait_all_device", None, SYNC, Some(number)) }
    fn acc_wait_all_async(waiter: i32) { wait("acc_wait_all_async", None, waiter, None) }

    fn acc_wait_device_async(value: i32, waiter: i32, number: i32) {
        wait("acc_wait_device_async", Some(value), waiter, Some(number));
    }

    fn acc_wait_all_device_async(waiter: i32, number: i32) {
        wait("acc_wait_all_device_async", None, waiter, Some(number));
    }

    @unsafe fn acc_wait_any(count: i32, values: *const i32) -> i32 {
        // SAFETY: the routine's contract.
        unsafe { wait_any("acc_wait_any", count, values, None) }
    }

    @unsafe fn acc_wait_any_device(count: i32, values: *const i32, number: i32) -> i32 {
        // SAFETY: the routine's contract.
        unsafe { wait_any("acc_wait_any_device", count, values, Some(number)) }
    }

    fn acc_get_default_async() -> i32 { DEFAULT_QUEUE.get() }

    fn acc_set_default_async(value: i32) {
        run("acc_set_default_async", |device| queue::named(device, value));
        DEFAULT_QUEUE.set(if matches!(value, NO_VALUE | DEFAULT) { 0 } else { value });
    }

    fn acc_get_cuda_stream(value: i32) -> usize { stream("acc_get_cuda_stream", value, None).unwrap_or(0) }

    fn acc_set_cuda_stream(value: i32, given: usize) -> i32 {
        stream("acc_set_cuda_stream", value, Some(given)).is_some().into()
    }
}
