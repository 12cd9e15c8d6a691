//! The OpenMP routines that find a memory space or an allocator by device.
//!
//! Every space is the host's heap, so asking for the host too changes nothing, and a GPU has a space only
//! where it shares the host's memory.

use super::target::{omp_get_num_devices, omp_target_is_accessible};
use crate::allocator::SPACES;
use crate::device::HOST;
use crate::entries::slice;

/// `omp_null_mem_space`
pub(super) const NO_SPACE: usize = usize::MAX;

fn common_space(devices: &[i32], space: usize) -> usize {
    let reaches = |&number: &i32| {
        (HOST..=omp_get_num_devices()).contains(&number) && omp_target_is_accessible(0, 0, number) != 0
    };
    if space < SPACES && !devices.is_empty() && devices.iter().all(reaches) { space } else { NO_SPACE }
}

/// The predefined allocators start, after the null one, in the order of their spaces.
fn allocator_of(space: usize) -> usize {
    if space == NO_SPACE { 0 } else { space + 1 }
}

export! {
    @unsafe fn omp_get_devices_memspace(count: i32, devices: *const i32, space: usize) -> usize {
        // SAFETY: the routine's contract.
        common_space(unsafe { slice(devices, count) }, space)
    }

    @unsafe fn omp_get_devices_and_host_memspace(count: i32, devices: *const i32, space: usize) -> usize {
        // SAFETY: the routine's contract.
        common_space(&[unsafe { slice(devices, count) }, &[HOST]].concat(), space)
    }

    fn omp_get_device_memspace(device: i32, space: usize) -> usize { common_space(&[device], space) }

    fn omp_get_device_and_host_memspace(device: i32, space: usize) -> usize { common_space(&[device, HOST], space) }

    fn omp_get_devices_all_memspace(space: usize) -> usize {
        common_space(&Vec::from_iter(0..=omp_get_num_devices()), space)
    }

    @unsafe fn omp_get_devices_allocator(count: i32, devices: *const i32, space: usize) -> usize {
        // SAFETY: the routine's contract.
        allocator_of(unsafe { omp_get_devices_memspace(count, devices, space) })
    }

    @unsafe fn omp_get_devices_and_host_allocator(count: i32, devices: *const i32, space: usize) -> usize {
        // SAFETY: the routine's contract.
        allocator_of(unsafe { omp_get_devices_and_host_memspace(count, devices, space) })
    }

    fn omp_get_device_allocator(device: i32, space: usize) -> usize { allocator_of(omp_get_device_memspace(device, space)) }

    fn omp_get_device_and_host_allocator(device: i32, space: usize) -> usize {
        allocator_of(omp_get_device_and_host_memspace(device, space))
    }

    fn omp_get_devices_all_allocator(space: usize) -> usize { allocator_of(omp_get_devices_all_memspace(space)) }
}
