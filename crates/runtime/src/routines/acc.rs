//! The OpenACC routines. On the host all data is present, at its own address.

use abi::map::{DYNAMIC, FINALIZE, FROM, PRESENT, TO};

use super::memory;
use crate::device::{self, ACC_NUMBER, ACC_TYPE, Device, Result};
use crate::report::fatal;
use crate::settings::DeviceType;

// The values of `acc_device_t`.
const NONE: i32 = 0;
const DEFAULT: i32 = 1;
const HOST: i32 = 2;
const NOT_HOST: i32 = 4;
const NVIDIA: i32 = 5;
const CURRENT: i32 = -1;

fn device_type(value: i32) -> Option<DeviceType> {
    match value {
        HOST => Some(DeviceType::Host),
        NOT_HOST | NVIDIA => Some(DeviceType::Nvidia),
        DEFAULT | CURRENT => Some(device::acc_type()),
        _ => None,
    }
}

/// Runs a routine on the current device, or on the host for none.
fn run<T>(routine: &str, action: impl FnOnce(Option<&Device>) -> Result<T>) -> T {
    device::for_openacc(None)
        .and_then(action)
        .unwrap_or_else(|message| fatal(format_args!("{routine}: {message}")))
}

fn on_device(routine: &str, action: impl FnOnce(&Device) -> Result<()>) {
    run(routine, |device| device.map_or(Ok(()), action));
}

fn select(routine: &str, value: i32) {
    if value == DEFAULT {
        ACC_TYPE.set(None);
    }
    let Some(chosen) = device_type(value) else {
        fatal(format_args!("{routine}: there is no device type {value}"))
    };
    ACC_TYPE.set(Some(chosen));
    on_device(routine, |_| Ok(()));
}

fn item(host: *mut u8, size: usize, flags: u32) -> [abi::Map; 1] {
    let size = if host.is_null() { 0 } else { size as u64 };
    [abi::Map { host, size, pointer: std::ptr::null_mut(), name: std::ptr::null(), flags }]
}

unsafe fn enter(routine: &str, host: *mut u8, size: usize, flags: u32) -> usize {
    // SAFETY: the routine's contract.
    on_device(routine, |device| unsafe { device.data().enter(&item(host, size, flags | DYNAMIC)) });
    acc_deviceptr(host.addr())
}

unsafe fn detach(routine: &str, pointer: *mut *mut u8, finalize: bool) {
    // SAFETY: the routine's contract.
    on_device(routine, |device| unsafe { device.data().detach(pointer, finalize) });
}

/// Routines that apply one data clause to `size` bytes.
macro_rules! clauses {
    ($($name:ident = $action:ident($flags:expr);)*) => {
        export! {$(
            @unsafe fn $name(host: *mut u8, size: usize) {
                // SAFETY: the routine's contract.
                on_device(stringify!($name), |device| unsafe { device.data().$action(&item(host, size, $flags)) });
            }
        )*}
    };
}

clauses! {
    acc_copyout = exit(FROM | DYNAMIC);
    acc_copyout_finalize = exit(FROM | DYNAMIC | FINALIZE);
    acc_delete = exit(DYNAMIC);
    acc_delete_finalize = exit(DYNAMIC | FINALIZE);
    acc_update_device = update(TO | PRESENT);
    acc_update_self = update(FROM | PRESENT);
}

// Devices.
export! {
    fn acc_get_num_devices(kind: i32) -> i32 {
        match device_type(kind) {
            Some(DeviceType::Host) => 1,
            Some(DeviceType::Nvidia) => device::gpu_count() as i32,
            None => 0,
        }
    }

    fn acc_set_device_type(kind: i32) { select("acc_set_device_type", kind) }
    fn acc_get_device_type() -> i32 { if device::acc_type() == DeviceType::Host { HOST } else { NVIDIA } }

    fn acc_set_device_num(number: i32, kind: i32) {
        if device_type(kind) != Some(DeviceType::Host) {
            ACC_NUMBER.set(number.try_into().ok());
        }
        select("acc_set_device_num", if kind == NONE { CURRENT } else { kind });
    }

    fn acc_get_device_num(kind: i32) -> i32 {
        match device_type(kind) {
            Some(DeviceType::Host) => 0,
            Some(DeviceType::Nvidia) => device::acc_number() as i32,
            None => -1,
        }
    }

    /// This runs on the host; the compiler answers for itself in device code.
    fn acc_on_device(kind: i32) -> i32 { (kind == HOST).into() }

    fn acc_init(kind: i32) {
        select("acc_init", kind);
        on_device("acc_init", |device| device.backend().initialise());
    }

    fn acc_shutdown(kind: i32) {
        if device_type(kind) == Some(device::acc_type()) {
            on_device("acc_shutdown", |device| device.data().clear());
        }
    }
}

// Data.
export! {
    fn acc_malloc(size: usize) -> usize { run("acc_malloc", |device| memory::allocate(device, size)) }

    @unsafe fn acc_free(address: usize) {
        // SAFETY: the routine's contract.
        run("acc_free", |device| unsafe { memory::free(device, address) });
    }

    @unsafe fn acc_copyin(host: *mut u8, size: usize) -> usize {
        // SAFETY: the routine's contract.
        unsafe { enter("acc_copyin", host, size, TO) }
    }

    @unsafe fn acc_create(host: *mut u8, size: usize) -> usize {
        // SAFETY: the routine's contract.
        unsafe { enter("acc_create", host, size, 0) }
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

    @unsafe fn acc_memcpy_to_device(to: usize, from: usize, size: usize) {
        // SAFETY: the routine's contract.
        run("acc_memcpy_to_device", |device| unsafe { memory::copy((device, to), (None, from), size) });
    }

    @unsafe fn acc_memcpy_from_device(to: usize, from: usize, size: usize) {
        // SAFETY: the routine's contract.
        run("acc_memcpy_from_device", |device| unsafe { memory::copy((None, to), (device, from), size) });
    }

    @unsafe fn acc_memcpy_device(to: usize, from: usize, size: usize) {
        // SAFETY: the routine's contract.
        run("acc_memcpy_device", |device| unsafe { memory::copy((device, to), (device, from), size) });
    }

    @unsafe fn acc_attach(pointer: *mut *mut u8) {
        on_device("acc_attach", |device| {
            let mut data = device.data();
            // SAFETY: the routine's contract.
            unsafe { data.distance(pointer.read().addr(), 0).map_or(Ok(()), |distance| data.attach(pointer, distance)) }
        });
    }

    @unsafe fn acc_detach(pointer: *mut *mut u8) {
        // SAFETY: the routine's contract.
        unsafe { detach("acc_detach", pointer, false) }
    }

    @unsafe fn acc_detach_finalize(pointer: *mut *mut u8) {
        // SAFETY: the routine's contract.
        unsafe { detach("acc_detach_finalize", pointer, true) }
    }
}
