//! Device memory, and the data clauses as calls.

use abi::map::{DYNAMIC, FINALIZE, FROM, PRESENT, TO};
use abi::queue::SYNC;

use super::{check, on_device, run};
use crate::device::{self, Device, Origin, queue};
use crate::routines::memory::{self, Location};

fn bytes(host: *mut u8, size: usize, flags: u32) -> [abi::Map; 1] {
    let size = if host.is_null() { 0 } else { size as u64 };
    [abi::Map { host, size, pointer: std::ptr::null_mut(), name: std::ptr::null(), flags }]
}

/// An item that only attaches or detaches.
unsafe fn target(pointer: *mut *mut u8, flags: u32) -> [abi::Map; 1] {
    // SAFETY: the caller's guarantee.
    let host = unsafe { pointer.as_ref() }.map_or(std::ptr::null_mut(), |&host| host);
    [abi::Map { host, size: 0, pointer, name: std::ptr::null(), flags }]
}

/// Defines each routine's `_async` form, and its synchronous form unless that has a result.
macro_rules! clauses {
    ($($($name:ident)?, $queued:ident $parameters:tt = $action:ident($items:expr);)*) => {$(
        clauses!(@queued $queued $parameters $action $items);
        $(clauses!(@plain $name $queued $parameters);)?
    )*};
    (@queued $queued:ident ($($parameter:ident: $ty:ty),*) $action:ident $items:expr) => {
        export! {
            @unsafe fn $queued($($parameter: $ty,)* value: i32) {
                let routine = stringify!($queued);
                let routine = if value == SYNC { routine.trim_end_matches("_async") } else { routine };
                // SAFETY: the routine's contract.
                on_device(routine, |device| device.on_queue(Origin(None), value, |data| unsafe { data.$action(&$items) }));
            }
        }
    };
    (@plain $name:ident $queued:ident ($($parameter:ident: $ty:ty),*)) => {
        export! {
            // SAFETY: the routine's contract.
            @unsafe fn $name($($parameter: $ty),*) { unsafe { $queued($($parameter,)* SYNC) } }
        }
    };
}

clauses! {
    , acc_copyin_async(host: *mut u8, size: usize) = enter(bytes(host, size, TO | DYNAMIC));
    , acc_create_async(host: *mut u8, size: usize) = enter(bytes(host, size, DYNAMIC));
    acc_copyout, acc_copyout_async(host: *mut u8, size: usize) = exit(bytes(host, size, FROM | DYNAMIC));
    acc_copyout_finalize, acc_copyout_finalize_async(host: *mut u8, size: usize) =
        exit(bytes(host, size, FROM | DYNAMIC | FINALIZE));
    acc_delete, acc_delete_async(host: *mut u8, size: usize) = exit(bytes(host, size, DYNAMIC));
    acc_delete_finalize, acc_delete_finalize_async(host: *mut u8, size: usize) =
        exit(bytes(host, size, DYNAMIC | FINALIZE));
    acc_update_device, acc_update_device_async(host: *mut u8, size: usize) = update(bytes(host, size, TO | PRESENT));
    acc_update_self, acc_update_self_async(host: *mut u8, size: usize) = update(bytes(host, size, FROM | PRESENT));
    acc_attach, acc_attach_async(pointer: *mut *mut u8) = enter(target(pointer, DYNAMIC));
    acc_detach, acc_detach_async(pointer: *mut *mut u8) = exit(target(pointer, DYNAMIC));
    acc_detach_finalize, acc_detach_finalize_async(pointer: *mut *mut u8) = exit(target(pointer, DYNAMIC | FINALIZE));
}

/// Copies between the places that `ends` gives for the current device, on the queue that `value` names.
unsafe fn copy(
    routine: &str,
    size: usize,
    value: i32,
    ends: impl FnOnce(Option<&'static Device>) -> [Location; 2],
) {
    run(routine, |device| {
        let [to, from] = ends(device);
        // SAFETY: the caller's guarantee, which lasts until it has waited for the queue.
        let copy = move || unsafe { memory::copy(to, from, size) };
        match queue::named(device, value)? {
            Some(queue) => queue.submit(move || Origin(None).check(copy())),
            None => copy(),
        }
    });
}

/// Where some present host bytes are on a device of the current type.
fn present_at(host: usize, size: usize, number: i32) -> Location {
    let Some(device) = check("acc_memcpy_d2d", device::for_openacc(Some(number))) else {
        return (None, host);
    };
    let data = device.data();
    let distance = data.distance(host, 0).filter(|_| data.contains(host, size));
    let absent = || format!("the {size} bytes at {host:#x} are not present on device {number}");
    (Some(device), host.wrapping_add(check("acc_memcpy_d2d", distance.ok_or_else(absent))))
}

macro_rules! copies {
    ($($name:ident, $queued:ident($($parameter:ident: $ty:ty),*) = $size:ident, $ends:expr;)*) => {
        export! {$(
            // SAFETY: the routine's contract.
            @unsafe fn $name($($parameter: $ty),*) { unsafe { copy(stringify!($name), $size, SYNC, $ends) } }
            // SAFETY: the routine's contract.
            @unsafe fn $queued($($parameter: $ty,)* value: i32) { unsafe { copy(stringify!($queued), $size, value, $ends) } }
        )*}
    };
}

copies! {
    acc_memcpy_to_device, acc_memcpy_to_device_async(to: usize, from: usize, size: usize) =
        size, |device| [(device, to), (None, from)];
    acc_memcpy_from_device, acc_memcpy_from_device_async(to: usize, from: usize, size: usize) =
        size, |device| [(None, to), (device, from)];
    acc_memcpy_device, acc_memcpy_device_async(to: usize, from: usize, size: usize) =
        size, |device| [(device, to), (device, from)];
    acc_memcpy_d2d, acc_memcpy_d2d_async(to: usize, from: usize, size: usize, to_number: i32, from_number: i32) =
        size, |_| [present_at(to, size, to_number), present_at(from, size, from_number)];
}

export! {
    fn acc_malloc(size: usize) -> usize { run("acc_malloc", |device| memory::allocate(device, size)) }

    @unsafe fn acc_free(address: usize) {
        run("acc_free", |device| {
            // Queued work may still use it.
            queue::in_use(device).try_for_each(queue::Queue::finish)?;
            // SAFETY: the routine's contract.
            unsafe { memory::free(device, address) }
        });
    }

    @unsafe fn acc_copyin(host: *mut u8, size: usize) -> usize {
        // SAFETY: the routine's contract.
        unsafe { acc_copyin_async(host, size, SYNC) };
        acc_deviceptr(host.addr())
    }

    @unsafe fn acc_create(host: *mut u8, size: usize) -> usize {
        // SAFETY: the routine's contract.
        unsafe { acc_create_async(host, size, SYNC) };
        acc_deviceptr(host.addr())
    }

    fn acc_is_present(host: usize, size: usize) -> i32 {
        run("acc_is_present", |device| Ok(device.is_none_or(|device| device.data().contains(host, size)))).into()
    }

    fn acc_deviceptr(host: usize) -> usize {
        let distance = run("acc_deviceptr", |device| Ok(device.map_or(Some(0), |device| device.data().distance(host, 0))));
        distance.map_or(0, |distance| host.wrapping_add(distance))
    }

    fn acc_hostptr(address: usize) -> usize {
        run("acc_hostptr", |device| Ok(device.map_or(address, |device| device.data().host_address(address).unwrap_or(0))))
    }

    fn acc_map_data(host: usize, address: usize, size: usize) {
        on_device("acc_map_data", |device| device.data().associate(host, size, address));
    }

    fn acc_unmap_data(host: usize) { on_device("acc_unmap_data", |device| device.data().disassociate(host)) }
}
