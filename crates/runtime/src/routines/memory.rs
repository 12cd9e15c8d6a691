//! Raw storage on a device or on the host, for the routines of both languages.

use crate::device::{Device, Result};

/// An address on a device, or on the host for none.
pub type Location = (Option<&'static Device>, usize);

/// Zero if the size is, or if there is no memory left.
pub fn allocate(device: Option<&Device>, size: usize) -> Result<usize> {
    match device {
        _ if size == 0 => Ok(0),
        Some(device) => Ok(device.backend().allocate(size)?.unwrap_or(0)),
        // SAFETY: any size may be asked for.
        None => Ok(unsafe { libc::malloc(size) }.expose_provenance()),
    }
}

pub unsafe fn free(device: Option<&Device>, address: usize) -> Result<()> {
    match device {
        Some(device) if address != 0 => return device.backend().free(address),
        // SAFETY: the address is null or came from `allocate`.
        _ => unsafe { libc::free(std::ptr::with_exposed_provenance_mut(address)) },
    }
    Ok(())
}

pub unsafe fn copy(to: Location, from: Location, size: usize) -> Result<()> {
    let host = std::ptr::with_exposed_provenance_mut::<u8>;
    for (device, direction) in [(to.0, abi::map::TO), (from.0, abi::map::FROM)] {
        if device.is_some() {
            crate::profile::copied(None, direction, size);
        }
    }
    // SAFETY: the caller vouches for both stretches of memory.
    unsafe {
        match (to.0, from.0) {
            _ if size == 0 => {}
            (None, None) => host(to.1).copy_from(host(from.1), size),
            (Some(device), None) => device.backend().upload(to.1, host(from.1), size)?,
            (None, Some(device)) => device.backend().download(host(to.1), from.1, size)?,
            (Some(target), Some(source)) => {
                let mut buffer = vec![0; size.min(4 << 20)];
                for offset in (0..size).step_by(buffer.len()) {
                    let length = buffer.len().min(size - offset);
                    source.backend().download(buffer.as_mut_ptr(), from.1 + offset, length)?;
                    target.backend().upload(to.1 + offset, buffer.as_ptr(), length)?;
                }
            }
        }
    }
    Ok(())
}
