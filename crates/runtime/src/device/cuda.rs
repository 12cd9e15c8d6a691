//! An NVIDIA GPU. Everything runs on the default stream of the device's primary context, which CUDA
//! libraries in the same program share.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use abi::{Geometry, Kernel, SCRATCH_HEADER, WARP_SIZE};
use hashbrown::HashMap;

use super::driver::{self, Driver, Handle};
use super::{Backend, Result};

/// The compiler writes PTX for `sm_70`.
const OLDEST_COMPUTE_MAJOR: c_int = 7;
const DEFAULT_BLOCK_SIZE: u32 = 256;

pub struct Gpu {
    driver: &'static Driver,
    device: c_int,
    /// How many threads the device runs at once.
    capacity: u64,
    context: OnceLock<Result<Handle>>,
    /// Held for the whole of a launch, which owns the scratch memory.
    launcher: Mutex<Launcher>,
}

#[derive(Default)]
struct Launcher {
    modules: HashMap<usize, Handle>,
    /// Each with the most threads that its blocks can have.
    functions: HashMap<usize, (Handle, u32)>,
    /// Address and size.
    scratch: Option<(usize, usize)>,
}

/// The usable GPUs: at least one, or else the reason.
pub fn discover() -> Result<Vec<Gpu>> {
    let driver: &'static Driver = Box::leak(Box::new(Driver::load()?));
    let query = |call: &dyn Fn(&mut c_int) -> driver::Status| {
        let mut value = 0;
        driver.check(call(&mut value), "query the GPUs").map(|()| value)
    };
    let mut gpus = Vec::new();
    // SAFETY: the calls only write to the integers that they are given.
    unsafe {
        driver.check((driver.init)(0), "start the CUDA driver")?;
        for ordinal in 0..query(&|count| (driver.device_count)(count))? {
            let device = query(&|device| (driver.device)(device, ordinal))?;
            let attribute = |which| query(&|value| (driver.device_attribute)(value, which, device));
            if attribute(driver::DEVICE_COMPUTE_MAJOR)? >= OLDEST_COMPUTE_MAJOR {
                let capacity = attribute(driver::DEVICE_MULTIPROCESSORS)? as u64
                    * attribute(driver::DEVICE_THREADS_PER_MULTIPROCESSOR)? as u64;
                gpus.push(Gpu {
                    driver,
                    device,
                    capacity,
                    context: OnceLock::new(),
                    launcher: Mutex::default(),
                });
            }
        }
    }
    if gpus.is_empty() {
        Err("the CUDA driver has no device of compute capability 7.0 or later".into())
    } else {
        Ok(gpus)
    }
}

/// A number for an image or a kernel. Its address would not do, as another library may be loaded there.
fn identity(state: &AtomicPtr<c_void>) -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    let assign =
        |id: *mut c_void| id.is_null().then(|| std::ptr::without_provenance_mut(NEXT.fetch_add(1, Relaxed)));
    let _ = state.fetch_update(Relaxed, Relaxed, assign);
    state.load(Relaxed).addr()
}

/// The number of blocks and of threads in each.
pub(super) fn shape(geometry: &Geometry, max_threads: u32, capacity: u64, has_scratch: bool) -> (u32, u32) {
    let wanted = if geometry.threads == 0 { DEFAULT_BLOCK_SIZE } else { geometry.threads };
    let threads = (wanted.min(max_threads) / WARP_SIZE).max(1) * WARP_SIZE;
    let wave = (capacity / u64::from(threads)).max(1);
    let per_block = if geometry.iteration_per_block != 0 { 1 } else { threads.into() };
    // One block combines the partial results of all the others, so a kernel with scratch gets few.
    let waves = if has_scratch { 2 } else { 256 };
    let blocks = match (geometry.blocks, geometry.iterations) {
        (0, 0) => wave,
        (0, iterations) => iterations.div_ceil(per_block).min(wave * waves),
        (blocks, _) => blocks.into(),
    };
    (blocks.min(i32::MAX as u64) as u32, threads)
}

impl Gpu {
    /// Makes the context current. That is done for every operation, since the program may have changed it.
    fn enter(&self) -> Result<&'static Driver> {
        let driver = self.driver;
        let context = self.context.get_or_init(|| {
            let mut context = 0;
            // SAFETY: the device came from the driver.
            let status = unsafe { (driver.retain_primary_context)(&mut context, self.device) };
            driver.check(status, "open the GPU").map(|()| context)
        });
        // SAFETY: the context is never released.
        driver.check(unsafe { (driver.set_context)(context.clone()?) }, "select the GPU")?;
        Ok(driver)
    }

    unsafe fn load_module(&self, image: &abi::Image) -> Result<Handle> {
        let mut log = vec![0u8; 16 << 10];
        let mut options = [driver::JIT_ERROR_LOG, driver::JIT_ERROR_LOG_SIZE];
        // A size is passed in the place of a pointer. The log's last byte stays zero.
        let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len() - 1)];
        let mut module = 0;
        // SAFETY: the image is NUL-terminated text, and both arrays have two entries.
        let status = unsafe {
            (self.driver.load_module)(&mut module, image.ptx, 2, options.as_mut_ptr(), values.as_mut_ptr())
        };
        self.driver.check(status, "load the program's GPU code").map(|()| module).map_err(|message| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            format!("{message}\n{log}").trim_end().into()
        })
    }

    unsafe fn function(&self, launcher: &mut Launcher, kernel: &Kernel) -> Result<(Handle, u32)> {
        let driver = self.driver;
        if let Some(&function) = launcher.functions.get(&identity(&kernel.state)) {
            return Ok(function);
        }
        let (mut function, mut max_threads) = (0, 0);
        // SAFETY: a kernel points to its image and to its name, and the handles come from the driver.
        unsafe {
            let image = &*kernel.image;
            let module = match launcher.modules.entry(identity(&image.state)) {
                hashbrown::hash_map::Entry::Occupied(entry) => *entry.get(),
                hashbrown::hash_map::Entry::Vacant(entry) => *entry.insert(self.load_module(image)?),
            };
            driver
                .check((driver.function)(&mut function, module, kernel.name), "find the region's kernel")?;
            let status =
                (driver.function_attribute)(&mut max_threads, driver::FUNCTION_MAX_THREADS, function);
            driver.check(status, "query the region's kernel")?;
        }
        launcher.functions.insert(identity(&kernel.state), (function, max_threads as u32));
        Ok((function, max_threads as u32))
    }

    fn scratch(&self, launcher: &mut Launcher, size: usize) -> Result<usize> {
        if let Some((address, _)) = launcher.scratch.take_if(|&mut (_, held)| held < size) {
            self.free(address)?;
        }
        if let Some((address, _)) = launcher.scratch {
            return Ok(address);
        }
        let size = size.max(1 << 16);
        let address = self.allocate(size)?.ok_or("the device has no memory left for partial results")?;
        self.zero(address, SCRATCH_HEADER as usize)?;
        launcher.scratch = Some((address, size));
        Ok(address)
    }
}

impl Backend for Gpu {
    fn initialise(&self) -> Result<()> {
        self.enter().map(drop)
    }

    fn allocate(&self, size: usize) -> Result<Option<usize>> {
        let (driver, mut address) = (self.enter()?, 0);
        // SAFETY: the call only writes the address.
        match unsafe { (driver.allocate)(&mut address, size) } {
            driver::OUT_OF_MEMORY => Ok(None),
            status => driver.check(status, "allocate GPU memory").map(|()| Some(address)),
        }
    }

    fn free(&self, address: usize) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the driver checks device addresses.
        driver.check(unsafe { (driver.free)(address) }, "free GPU memory")
    }

    fn zero(&self, address: usize, size: usize) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the driver checks device addresses.
        driver.check(unsafe { (driver.fill)(address, 0, size) }, "clear GPU memory")
    }

    unsafe fn upload(&self, to: usize, from: *const u8, size: usize) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the caller vouches for the host bytes.
        driver.check(unsafe { (driver.upload)(to, from, size) }, "copy to the GPU")
    }

    unsafe fn download(&self, to: *mut u8, from: usize, size: usize) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the caller vouches for the host bytes.
        driver.check(unsafe { (driver.download)(to, from, size) }, "copy from the GPU")
    }

    unsafe fn launch(&self, kernel: &Kernel, parameters: &[*mut c_void], geometry: &Geometry) -> Result<()> {
        let driver = self.enter()?;
        let launcher = &mut *self.launcher.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller vouches for the kernel.
        let (function, max_threads) = unsafe { self.function(launcher, kernel)? };
        let has_scratch = kernel.scratch_per_block != 0;
        let (blocks, threads) = shape(geometry, max_threads, self.capacity, has_scratch);
        let mut parameters = parameters.to_vec();
        let mut scratch;
        if has_scratch {
            let size = kernel.scratch_per_block.saturating_mul(blocks.into()).saturating_add(SCRATCH_HEADER);
            scratch = self.scratch(launcher, size as usize)?;
            parameters.push((&raw mut scratch).cast());
        }
        let none = std::ptr::null_mut();
        let parameters = if parameters.is_empty() { none } else { parameters.as_mut_ptr() };
        // SAFETY: the caller vouches for the parameters, which the driver copies during the call.
        unsafe {
            let status = (driver.launch)(function, blocks, 1, 1, threads, 1, 1, 0, 0, parameters, none);
            driver.check(status, "launch the region on the GPU")?;
            driver.check((driver.synchronize)(), "finish the region on the GPU")
        }
    }
}
