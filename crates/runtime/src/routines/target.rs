//! OpenMP's routines for devices and their memory.

use std::alloc::Layout;

use super::memory::{self, Location};
use crate::device::{self, Device, Result, for_openmp};
use crate::report::fatal;
use crate::task::Request;
use crate::team::current;

fn status(result: Result<()>) -> i32 {
    if result.is_ok() { 0 } else { libc::EINVAL }
}

fn location(address: usize, offset: usize, number: i32) -> Result<Location> {
    Ok((for_openmp(Some(number))?, address.wrapping_add(offset)))
}

unsafe fn slice<'a, T>(items: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller passes `count` items; the pointer may be null only without any.
    if count > 0 { unsafe { std::slice::from_raw_parts(items, count as usize) } } else { &[] }
}

type Work = Box<dyn FnOnce() -> Result<()>>;

/// Does some work as a task, with the dependences of some `omp_depend_t` objects.
unsafe fn as_task(work: Result<Work>, count: i32, dependences: *const abi::Dependence) -> i32 {
    unsafe extern "C" fn body(_: *mut abi::Context, arguments: *mut u8) {
        // SAFETY: the task owns its arguments, and runs once.
        unsafe { arguments.cast::<Work>().read()() }.unwrap_or_else(|message| fatal(message));
    }
    status(work.map(|work| {
        let mut work = std::mem::ManuallyDrop::new(work);
        let (arguments, layout) = ((&raw mut work).cast(), Layout::new::<Work>());
        // SAFETY: the caller vouches for the objects, and `body` takes these arguments.
        unsafe {
            current().create_task(Request {
                body,
                arguments,
                layout,
                flags: 0,
                dependences: slice(dependences, count),
            })
        }
    }))
}

unsafe fn copying(to: Result<Location>, from: Result<Location>, size: usize) -> Result<Work> {
    let (to, from) = (to?, from?);
    // SAFETY: the caller's guarantee, which lasts until the work is done.
    Ok(Box::new(move || unsafe { memory::copy(to, from, size) }))
}

/// One end of a copy of a block: an array with its offsets and dimensions, and its device.
type Array = (usize, *const usize, *const usize, i32);

unsafe fn copying_block(ends: [Array; 2], size: usize, rank: i32, volume: *const usize) -> Result<Work> {
    if rank < 1 || ends.iter().any(|end| end.0 == 0) {
        return Err("there is no block to copy".into());
    }
    // SAFETY: each of these arrays has `rank` numbers.
    let numbers = |array| unsafe { slice(array, rank) };
    let mut volume = numbers(volume).to_vec();
    let [to, from] = ends.map(|(address, offsets, dimensions, number)| {
        let mut strides = vec![size; volume.len()];
        for index in (1..volume.len()).rev() {
            strides[index - 1] = strides[index].wrapping_mul(numbers(dimensions)[index]);
        }
        let offset =
            numbers(offsets).iter().zip(&strides).map(|(offset, stride)| offset.wrapping_mul(*stride));
        location(address, offset.fold(0, usize::wrapping_add), number).map(|start| (start, strides))
    });
    let (ends, mut run) = ([to?, from?], size);
    // The innermost dimensions that leave no gaps at either end move as one.
    while let Some(last) =
        volume.len().checked_sub(1).filter(|&last| ends.iter().all(|end| end.1[last] == run))
    {
        run = run.wrapping_mul(volume.remove(last));
    }
    Ok(Box::new(move || {
        (0..volume.iter().product()).try_for_each(|row: usize| {
            let [to, from] = ends.each_ref().map(|((device, start), strides)| {
                let step = |(rest, address): (usize, usize), (count, stride): (&usize, &usize)| {
                    (rest / count, address + rest % count * stride)
                };
                (*device, volume.iter().zip(strides).rev().fold((row, *start), step).1)
            });
            // SAFETY: the caller's guarantee, which lasts until the work is done.
            unsafe { memory::copy(to, from, run) }
        })
    }))
}

unsafe fn filling(address: usize, byte: i32, size: usize, number: i32) -> Result<Work> {
    let (device, bytes) = (for_openmp(Some(number))?, vec![byte as u8; size.min(1 << 20)]);
    Ok(Box::new(move || {
        (0..size).step_by(bytes.len().max(1)).try_for_each(|offset| {
            let from = (None, bytes.as_ptr().expose_provenance());
            // SAFETY: the caller's guarantee, which lasts until the work is done.
            unsafe { memory::copy((device, address + offset), from, bytes.len().min(size - offset)) }
        })
    }))
}

// These run on the host; the compiler answers for itself in device code.
export! {
    fn omp_get_num_devices() -> i32 { device::openmp_device_count() as i32 }
    fn omp_get_initial_device() -> i32 { omp_get_num_devices() }
    fn omp_get_device_num() -> i32 { omp_get_initial_device() }
    fn omp_is_initial_device() -> i32 { 1 }
    fn omp_get_default_device() -> i32 { current().icvs().default_device }
    fn omp_set_default_device(number: i32) { current().change_icvs(|icvs| icvs.default_device = number) }

    fn omp_target_alloc(size: usize, number: i32) -> usize {
        for_openmp(Some(number)).and_then(|device| memory::allocate(device, size)).unwrap_or(0)
    }

    @unsafe fn omp_target_free(address: usize, number: i32) {
        // SAFETY: the routine's contract.
        let freed = for_openmp(Some(number)).and_then(|device| unsafe { memory::free(device, address) });
        freed.unwrap_or_else(|message| fatal(format_args!("omp_target_free: {message}")));
    }

    fn omp_target_is_present(host: usize, number: i32) -> i32 {
        let present = |device: &Device| device.data().contains(host, 0);
        for_openmp(Some(number)).is_ok_and(|device| device.is_none_or(present)).into()
    }

    fn omp_target_is_accessible(_host: usize, _size: usize, number: i32) -> i32 {
        for_openmp(Some(number)).is_ok_and(|device| device.is_none_or(|device| device.data().is_unified())).into()
    }

    fn omp_get_mapped_ptr(host: usize, number: i32) -> usize {
        match for_openmp(Some(number)) {
            Ok(Some(device)) => device.data().distance(host, 0).map_or(0, |distance| host.wrapping_add(distance)),
            Ok(None) => host,
            Err(_) => 0,
        }
    }

    fn omp_target_associate_ptr(host: usize, address: usize, size: usize, offset: usize, number: i32) -> i32 {
        let Ok(Some(device)) = for_openmp(Some(number)) else { return libc::EINVAL };
        status(device.data().associate(host, size, address.wrapping_add(offset)))
    }

    fn omp_target_disassociate_ptr(host: usize, number: i32) -> i32 {
        let Ok(Some(device)) = for_openmp(Some(number)) else { return libc::EINVAL };
        status(device.data().disassociate(host))
    }

    @unsafe fn omp_target_memcpy(
        to: usize, from: usize, size: usize, to_offset: usize, from_offset: usize, to_number: i32, from_number: i32,
    ) -> i32 {
        let (to, from) = (location(to, to_offset, to_number), location(from, from_offset, from_number));
        // SAFETY: the routine's contract.
        status(unsafe { copying(to, from, size) }.and_then(|work| work()))
    }

    #[allow(clippy::too_many_arguments)]
    @unsafe fn omp_target_memcpy_async(
        to: usize, from: usize, size: usize, to_offset: usize, from_offset: usize, to_number: i32, from_number: i32,
        count: i32, dependences: *const abi::Dependence,
    ) -> i32 {
        let (to, from) = (location(to, to_offset, to_number), location(from, from_offset, from_number));
        // SAFETY: the routine's contract.
        unsafe { as_task(copying(to, from, size), count, dependences) }
    }

    /// Without arrays it gives the most dimensions that it takes.
    #[allow(clippy::too_many_arguments)]
    @unsafe fn omp_target_memcpy_rect(
        to: usize, from: usize, size: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_dimensions: *const usize, from_dimensions: *const usize, to_number: i32,
        from_number: i32,
    ) -> i32 {
        let ends = [(to, to_offsets, to_dimensions, to_number), (from, from_offsets, from_dimensions, from_number)];
        // SAFETY: the routine's contract.
        if to | from == 0 { i32::MAX } else { status(unsafe { copying_block(ends, size, rank, volume) }.and_then(|work| work())) }
    }

    #[allow(clippy::too_many_arguments)]
    @unsafe fn omp_target_memcpy_rect_async(
        to: usize, from: usize, size: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_dimensions: *const usize, from_dimensions: *const usize, to_number: i32,
        from_number: i32, count: i32, dependences: *const abi::Dependence,
    ) -> i32 {
        let ends = [(to, to_offsets, to_dimensions, to_number), (from, from_offsets, from_dimensions, from_number)];
        // SAFETY: the routine's contract.
        if to | from == 0 { i32::MAX } else { unsafe { as_task(copying_block(ends, size, rank, volume), count, dependences) } }
    }

    @unsafe fn omp_target_memset(address: usize, byte: i32, size: usize, number: i32) -> usize {
        // SAFETY: the routine's contract.
        unsafe { filling(address, byte, size, number) }.and_then(|work| work()).map_or(0, |()| address)
    }

    @unsafe fn omp_target_memset_async(
        address: usize, byte: i32, size: usize, number: i32, count: i32, dependences: *const abi::Dependence,
    ) -> usize {
        // SAFETY: the routine's contract.
        if unsafe { as_task(filling(address, byte, size, number), count, dependences) } == 0 { address } else { 0 }
    }
}
