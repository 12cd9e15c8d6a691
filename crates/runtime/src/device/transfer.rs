//! Work for a device, which is done at once or handed to a queue.
//!
//! The present table always changes at once, so later directives see an `async` one's effect on it. Only
//! the transfers and kernels wait their turn.

use std::ffi::c_void;

use abi::{Geometry, Kernel, Map, Site, map};

use super::present::Data;
use super::queue::{self, Queue};
use super::{Backend, Device, Result, images};
use crate::profile::{self, Activity};
use crate::report::fatal_at;

/// All addresses are numbers, the host's with their provenance exposed.
pub enum Transfer {
    Zero {
        to: usize,
        size: usize,
    },
    Upload {
        to: usize,
        from: usize,
        size: usize,
    },
    /// Bytes that the host does not keep until a queue gets to them.
    Write {
        to: usize,
        bytes: Vec<u8>,
    },
    Download {
        to: usize,
        from: usize,
        size: usize,
    },
    Free(usize),
}

impl Transfer {
    pub unsafe fn run(&self, backend: &dyn Backend) -> Result<()> {
        let host = std::ptr::with_exposed_provenance_mut::<u8>;
        // SAFETY: the caller vouches for the host bytes.
        unsafe {
            match *self {
                Transfer::Zero { to, size } => backend.zero(to, size),
                Transfer::Upload { to, from, size } => backend.upload(to, host(from), size),
                Transfer::Write { to, ref bytes } => backend.upload(to, bytes.as_ptr(), bytes.len()),
                Transfer::Download { to, from, size } => backend.download(host(to), from, size),
                Transfer::Free(address) => backend.free(address),
            }
        }
    }
}

/// A directive's place, which is constant data.
#[derive(Clone, Copy)]
pub struct Origin(pub Option<&'static Site>);

// SAFETY: a site and its file's name are never written.
unsafe impl Send for Origin {}

impl Origin {
    fn timed<T>(self, activity: Activity, action: impl FnOnce() -> T) -> T {
        profile::timed(self.0, activity, action)
    }

    /// Queued work has no caller to report to.
    pub fn check<T>(self, result: Result<T>) -> T {
        result.unwrap_or_else(|message| fatal_at(self.0, message))
    }
}

/// The items with each list replaced by its parts, of which neighbours behind the same pointer are joined.
pub unsafe fn flatten(items: &[Map]) -> std::borrow::Cow<'_, [Map]> {
    if items.iter().all(|item| item.flags & map::LIST == 0) {
        return items.into();
    }
    let mut all: Vec<Map> = Vec::new();
    for item in items {
        if item.flags & map::LIST == 0 {
            all.push(*item);
            continue;
        }
        let first = all.len();
        // SAFETY: a list has as many parts as it says.
        let parts =
            unsafe { std::slice::from_raw_parts(item.host.cast::<abi::MapPart>(), item.size as usize) };
        for part in parts {
            let goes_on = |last: &Map| {
                last.pointer == part.pointer && last.host.wrapping_add(last.size as usize) == part.host
            };
            match all[first..].last_mut() {
                Some(last) if goes_on(last) => last.size += part.size,
                // A null row names nothing, whatever its length.
                _ if part.host.is_null() => {}
                _ => all.push(Map { host: part.host, size: part.size, pointer: part.pointer, ..*item }),
            }
        }
    }
    all.into()
}

impl Device {
    /// Changes the present table, with the transfers on the queue that `value` names.
    pub(crate) fn on_queue<T>(
        &'static self,
        origin: Origin,
        value: i32,
        change: impl FnOnce(&mut Data) -> Result<T>,
    ) -> Result<T> {
        let (queue, mut data) = (queue::named(Some(self), value)?, self.data());
        data.deferred = queue.map(|_| Vec::new());
        let result = change(&mut data)?;
        if let Some((queue, transfers)) = queue.zip(data.deferred.take().filter(|all| !all.is_empty())) {
            // SAFETY: the program keeps the host bytes until it has waited for the queue.
            let run = move |each: &Transfer| origin.check(unsafe { each.run(self.backend()) });
            queue.submit(move || origin.timed(Activity::Transfer, || transfers.iter().for_each(run)))?;
        }
        Ok(result)
    }

    /// Queues a kernel with its parameters and the addresses of static variables as they are now.
    pub(crate) unsafe fn launch_on(
        &'static self,
        (origin, queue): (Origin, &'static Queue),
        kernel: &'static Kernel,
        parameters: &[abi::Extent],
        geometry: Geometry,
    ) -> Result<()> {
        let copy = |parameter: &abi::Extent| {
            let mut value = vec![0u128; (parameter.size as usize).div_ceil(size_of::<u128>())];
            // SAFETY: the caller vouches for the parameter, and the copy is large enough.
            unsafe { parameter.start.copy_to(value.as_mut_ptr().cast(), parameter.size as usize) };
            value
        };
        let mut values: Vec<_> = parameters.iter().map(copy).collect();
        let key = |image: &abi::Image| std::ptr::from_ref(image).addr();
        let tables: Vec<_> = images().into_iter().map(|image| (key(image), self.links(image))).collect();
        let kernel = std::ptr::from_ref(kernel).expose_provenance();
        queue.submit(move || {
            let parameters: Vec<*mut c_void> =
                values.iter_mut().map(|value| value.as_mut_ptr().cast()).collect();
            let links = |image: &abi::Image| match tables.iter().find(|(known, _)| *known == key(image)) {
                Some((_, table)) => table.clone(),
                // The kernel cannot call into a library that was loaded after it was queued.
                None => vec![0; image.link_count as usize],
            };
            // SAFETY: the kernel is static data, and the parameters are copies of the caller's.
            let launch = || unsafe {
                self.backend().launch(
                    &*std::ptr::with_exposed_provenance(kernel),
                    &parameters,
                    &geometry,
                    &links,
                )
            };
            origin.check(origin.timed(Activity::Kernel, launch));
        })
    }
}

/// Runs an outlined region on the cores. It is queued only if the cores are the current device.
pub unsafe fn run_on_host(value: i32, body: abi::Body, arguments: *mut u8, size: usize) -> Result<()> {
    let device = super::for_openacc(None)?;
    match queue::named(device, value)? {
        Some(queue) if device.is_none() => {
            let mut copy = vec![std::mem::MaybeUninit::<u64>::uninit(); size.div_ceil(size_of::<u64>())];
            // SAFETY: the caller vouches for the region and its arguments, and the copy is large enough.
            unsafe {
                arguments.copy_to(copy.as_mut_ptr().cast(), size);
                queue.submit(move || body(crate::team::current().as_context(), copy.as_mut_ptr().cast()))
            }
        }
        // SAFETY: as above.
        queue => queue
            .map_or(Ok(()), Queue::finish)
            .map(|()| unsafe { body(crate::team::current().as_context(), arguments) }),
    }
}
