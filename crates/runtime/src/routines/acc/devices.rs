//! Choosing, starting and describing devices.

use std::ffi::c_char;
use std::sync::Once;

use super::{check, on_device};
use crate::device::{self, ACC_NUMBER, ACC_TYPE, Device, Properties, queue};
use crate::report::{fatal, warn};
use crate::settings::DeviceType;

// The values of `acc_device_t`.
const NONE: i32 = 0;
const DEFAULT: i32 = 1;
const HOST: i32 = 2;
const NOT_HOST: i32 = 4;
const NVIDIA: i32 = 5;
const CURRENT: i32 = -1;

// The values of `acc_device_property_t`.
const MEMORY: i32 = 1;
const FREE_MEMORY: i32 = 2;
const SHARED_MEMORY_SUPPORT: i32 = 3;
const NAME: i32 = 0x10001;
const VENDOR: i32 = 0x10002;
const DRIVER: i32 = 0x10003;

fn device_type(value: i32) -> Option<DeviceType> {
    match value {
        HOST => Some(DeviceType::Host),
        NOT_HOST | NVIDIA => Some(DeviceType::Nvidia),
        DEFAULT => Some(device::default_acc_type()),
        CURRENT => Some(device::acc_type()),
        _ => None,
    }
}

/// Makes a type the current one, and says whether it is. Programs written for a GPU ask for one as a
/// matter of course, and still run where there is none.
fn select(routine: &str, value: i32) -> bool {
    let Some(chosen) = device_type(value) else {
        fatal(format_args!("{routine}: there is no device type {value}"))
    };
    if chosen == DeviceType::Nvidia
        && let Err(reason) = device::gpus()
    {
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            warn(format_args!("{routine}: there is no GPU, so regions run on the cores: {reason}"))
        });
        return false;
    }
    ACC_TYPE.set(Some(chosen));
    true
}

/// The devices of a type, where none stands for the host.
fn devices(kind: i32) -> Vec<Option<&'static Device>> {
    match device_type(kind) {
        Some(DeviceType::Host) => vec![None],
        Some(DeviceType::Nvidia) => device::gpus().unwrap_or_default().iter().map(Some).collect(),
        None => Vec::new(),
    }
}

fn shut_down(routine: &str, device: Option<&'static Device>) {
    check(routine, queue::in_use(device).try_for_each(queue::Queue::finish));
    check(routine, device.map_or(Ok(()), |device| device.data().clear()));
}

/// The size of the pages that `sysconf` counts under this name.
fn bytes_of_pages(name: i32) -> usize {
    // SAFETY: the calls only read the system's configuration.
    unsafe { libc::sysconf(name) * libc::sysconf(libc::_SC_PAGESIZE) }.try_into().unwrap_or(0)
}

fn properties(routine: &str, number: i32, kind: i32) -> Option<Properties> {
    Some(match *devices(kind).get(number as usize)? {
        Some(device) => check(routine, device.backend().properties()),
        None => Properties {
            memory: bytes_of_pages(libc::_SC_PHYS_PAGES),
            free_memory: bytes_of_pages(libc::_SC_AVPHYS_PAGES),
            reaches_host_memory: true,
            name: c"host",
            vendor: c"Pragmacc",
            driver: c"threads",
        },
    })
}

export! {
    fn acc_get_num_devices(kind: i32) -> i32 { devices(kind).len() as i32 }
    fn acc_set_device_type(kind: i32) { select("acc_set_device_type", kind); }
    fn acc_get_device_type() -> i32 { if device::acc_type() == DeviceType::Host { HOST } else { NVIDIA } }

    fn acc_set_device_num(number: i32, kind: i32) {
        let is_selected = select("acc_set_device_num", if kind == NONE { CURRENT } else { kind });
        if kind == NONE || (is_selected && device::acc_type() != DeviceType::Host) {
            ACC_NUMBER.set(number.try_into().ok());
        }
        on_device("acc_set_device_num", |_| Ok(()));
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
        if select("acc_init", kind) {
            on_device("acc_init", |device| device.backend().initialise());
        }
    }

    fn acc_init_device(number: i32, kind: i32) {
        acc_set_device_num(number, kind);
        acc_init(CURRENT);
    }

    fn acc_shutdown(kind: i32) { devices(kind).into_iter().for_each(|device| shut_down("acc_shutdown", device)) }

    fn acc_shutdown_device(number: i32, kind: i32) {
        devices(kind).get(number as usize).inspect(|&&device| shut_down("acc_shutdown_device", device));
    }

    fn acc_get_property(number: i32, kind: i32, property: i32) -> usize {
        properties("acc_get_property", number, kind).map_or(0, |known| match property {
            MEMORY => known.memory,
            FREE_MEMORY => known.free_memory,
            SHARED_MEMORY_SUPPORT => known.reaches_host_memory.into(),
            _ => 0,
        })
    }

    fn acc_get_property_string(number: i32, kind: i32, property: i32) -> *const c_char {
        let text = properties("acc_get_property_string", number, kind).and_then(|known| match property {
            NAME => Some(known.name),
            VENDOR => Some(known.vendor),
            DRIVER => Some(known.driver),
            _ => None,
        });
        text.map_or(std::ptr::null(), |text| text.as_ptr())
    }
}
