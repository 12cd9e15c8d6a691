//! An NVIDIA GPU, through its primary context, which CUDA libraries in the same program share. Each host
//! thread works on a stream of its own, so the threads that carry `async` queues run side by side.

use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::{Mutex, OnceLock};

use abi::{Geometry, Image, Kernel, SCRATCH_HEADER, image};
use hashbrown::HashMap;

use super::driver::{self, Driver, Handle, THREAD_STREAM};
use super::pool::Pool;
use super::{Backend, Limits, Properties, Result, images, lock};

/// The compiler writes PTX for `sm_70`.
const OLDEST_COMPUTE_MAJOR: c_int = 7;
/// Device code that calls `malloc` gets one part in this many of the memory.
const HEAP_SHARE: usize = 8;

pub struct Gpu {
    driver: &'static Driver,
    device: c_int,
    /// As `nvidia-smi` shows it.
    uid: CString,
    /// How many threads the device runs at once.
    capacity: u64,
    context: OnceLock<Result<Handle>>,
    /// The device's name and the driver's version.
    names: OnceLock<[&'static CStr; 2]>,
    code: Mutex<Code>,
    pool: Mutex<Pool>,
    /// Scratch memory that no launch is using, each with its size.
    scratch: Mutex<Vec<(usize, usize)>>,
}

/// What has been loaded. The keys are the addresses of images and kernels, which are never unloaded.
#[derive(Default)]
struct Code {
    modules: HashMap<usize, Module>,
    /// Each with the most threads that its blocks can have.
    functions: HashMap<usize, (Handle, u32)>,
}

/// An image, linked with those whose functions it may call.
struct Module {
    handle: Handle,
    /// The images that have links, each with its table's address and contents.
    tables: Vec<(&'static Image, usize, Vec<usize>)>,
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
                let mut uuid = [0; 16];
                driver.check((driver.device_uuid)(&mut uuid, device), "query the GPUs")?;
                let digits = format!("{:032x}", u128::from_be_bytes(uuid));
                let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
                gpus.push(Gpu {
                    driver,
                    device,
                    uid: CString::new(format!("GPU-{}", groups.join("-"))).unwrap_or_default(),
                    capacity,
                    context: OnceLock::new(),
                    names: OnceLock::new(),
                    code: Mutex::default(),
                    pool: Mutex::default(),
                    scratch: Mutex::default(),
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

impl Gpu {
    /// Makes the context current. That is done for every operation, since the program may have changed it.
    fn enter(&self) -> Result<&'static Driver> {
        let driver = self.driver;
        let context = self.context.get_or_init(|| {
            let (mut context, mut free, mut total) = (0, 0, 0);
            // SAFETY: the device came from the driver, and the calls write only to these integers.
            unsafe {
                driver.check((driver.retain_primary_context)(&mut context, self.device), "open the GPU")?;
                if images().iter().any(|each| each.flags & image::USES_HEAP != 0) {
                    driver.check((driver.set_context)(context), "select the GPU")?;
                    driver.check((driver.memory)(&mut free, &mut total), "query the GPU's memory")?;
                    driver.check(
                        (driver.set_limit)(driver::LIMIT_HEAP_SIZE, free / HEAP_SHARE),
                        "make a heap on the GPU",
                    )?;
                }
            }
            Ok(context)
        });
        // SAFETY: the context is never released.
        driver.check(unsafe { (driver.set_context)(context.clone()?) }, "select the GPU")?;
        Ok(driver)
    }

    /// Waits for what the calling thread has just started.
    fn finish(&self, started: driver::Status, action: &str) -> Result<()> {
        self.driver.check(started, action)?;
        // SAFETY: the stream always exists.
        self.driver.check(unsafe { (self.driver.synchronize)(THREAD_STREAM) }, action)
    }

    fn load(&self, image: &'static Image) -> Result<Module> {
        let driver = self.driver;
        let mut parts = images();
        parts.retain(|&other| {
            std::ptr::eq(other, image)
                || (image.flags & image::IMPORTS != 0 && other.flags & image::EXPORTS != 0)
        });
        let mut log = vec![0u8; 16 << 10];
        let mut options = [driver::JIT_ERROR_LOG, driver::JIT_ERROR_LOG_SIZE];
        // A size is passed in the place of a pointer. The log's last byte stays zero.
        let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len() - 1)];
        let (options, values, none) = (options.as_mut_ptr(), values.as_mut_ptr(), std::ptr::null_mut());
        let check = |status| driver.check(status, "load the program's GPU code");
        let mut handle = 0;
        // SAFETY: each image is NUL-terminated text, both arrays have two entries and outlive the link, and
        // the linked code lives until the link is destroyed.
        let mut load = || unsafe {
            if parts.len() == 1 {
                return check((driver.load_module)(&mut handle, image.ptx, 2, options, values));
            }
            let (mut link, mut code, mut size) = (0, std::ptr::null(), 0);
            check((driver.start_link)(2, options, values, &mut link))?;
            for part in &parts {
                let size = CStr::from_ptr(part.ptx).count_bytes() + 1;
                check((driver.add_to_link)(
                    link,
                    driver::JIT_INPUT_PTX,
                    part.ptx,
                    size,
                    c"object".as_ptr(),
                    0,
                    none,
                    none.cast(),
                ))?;
            }
            check((driver.finish_link)(link, &mut code, &mut size))?;
            check((driver.load_module)(&mut handle, code, 0, none, none.cast()))?;
            check((driver.destroy_link)(link))
        };
        load().map_err(|message| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            format!("{message}\n{log}").trim_end().to_owned()
        })?;
        let table = |part: &'static Image| {
            let (mut address, mut size) = (0, 0);
            // SAFETY: the name is a C string, and the module is loaded.
            check(unsafe { (driver.variable)(&mut address, &mut size, handle, part.table_name) })
                .map(|()| (part, address, Vec::new()))
        };
        Ok(Module {
            handle,
            tables: parts
                .into_iter()
                .filter(|part| part.link_count != 0)
                .map(table)
                .collect::<Result<_>>()?,
        })
    }

    /// Loads a kernel if it is new, and brings its tables of links up to date.
    unsafe fn prepare(&self, kernel: &Kernel, links: &dyn Fn(&Image) -> Vec<usize>) -> Result<(Handle, u32)> {
        let (driver, code) = (self.driver, &mut *lock(&self.code));
        // SAFETY: a kernel points to its image, which is static data.
        let image = unsafe { &*kernel.image };
        let module = match code.modules.entry(kernel.image.addr()) {
            hashbrown::hash_map::Entry::Occupied(entry) => entry.into_mut(),
            hashbrown::hash_map::Entry::Vacant(entry) => entry.insert(self.load(image)?),
        };
        for (image, address, contents) in &mut module.tables {
            let wanted = links(image);
            if *contents != wanted {
                // SAFETY: the bytes are the vector's.
                unsafe { self.upload(*address, wanted.as_ptr().cast(), size_of_val(&wanted[..]))? };
                *contents = wanted;
            }
        }
        let key = std::ptr::from_ref(kernel).addr();
        if let Some(&function) = code.functions.get(&key) {
            return Ok(function);
        }
        let (mut function, mut most_threads) = (0, 0);
        // SAFETY: a kernel points to its name, and the handles come from the driver.
        unsafe {
            driver.check(
                (driver.function)(&mut function, module.handle, kernel.name),
                "find the region's kernel",
            )?;
            let status =
                (driver.function_attribute)(&mut most_threads, driver::FUNCTION_MAX_THREADS, function);
            driver.check(status, "query the region's kernel")?;
        }
        Ok(*code.functions.entry(key).or_insert((function, most_threads as u32)))
    }

    fn take_scratch(&self, size: usize) -> Result<(usize, usize)> {
        let spare = lock(&self.scratch).pop();
        match spare {
            Some(spare @ (_, held)) if held >= size => return Ok(spare),
            Some((address, _)) => self.free(address)?,
            None => {}
        }
        let size = size.max(1 << 16);
        let address = self.allocate(size)?.ok_or("the device has no memory left for partial results")?;
        self.zero(address, SCRATCH_HEADER as usize).map(|()| (address, size))
    }

    fn release(&self, addresses: Vec<usize>) -> Result<()> {
        for address in addresses {
            // SAFETY: the driver checks device addresses.
            self.driver.check(unsafe { (self.enter()?.free)(address) }, "free GPU memory")?;
        }
        Ok(())
    }
}

impl Backend for Gpu {
    fn initialise(&self) -> Result<()> {
        self.enter().map(drop)
    }

    fn properties(&self) -> Result<Properties> {
        let (driver, mut name) = (self.enter()?, [0u8; 256]);
        let (mut free, mut memory, mut pageable, mut version) = (0, 0, 0, 0);
        // SAFETY: the calls write only to these variables, and the name's last byte stays zero.
        let statuses = unsafe {
            [
                (driver.memory)(&mut free, &mut memory),
                (driver.device_attribute)(&mut pageable, driver::DEVICE_PAGEABLE_MEMORY_ACCESS, self.device),
                (driver.device_name)(name.as_mut_ptr().cast(), name.len() as c_int - 1, self.device),
                (driver.version)(&mut version),
            ]
        };
        statuses.into_iter().try_for_each(|status| driver.check(status, "query the GPU"))?;
        let [name, driver] = *self.names.get_or_init(|| {
            let version = CString::new(format!("CUDA {}.{}", version / 1000, version % 1000 / 10));
            [CStr::from_bytes_until_nul(&name).unwrap_or_default().into(), version.unwrap_or_default()]
                .map(|text: CString| &*Box::leak(text.into_boxed_c_str()))
        });
        Ok(Properties {
            memory,
            free_memory: free,
            reaches_host_memory: pageable != 0,
            name,
            vendor: c"NVIDIA",
            driver,
        })
    }

    fn uid(&self) -> &CStr {
        &self.uid
    }

    fn new_stream(&self) -> Result<Option<usize>> {
        let mut stream = 0;
        // SAFETY: the call only writes the handle.
        self.driver.check(unsafe { (self.enter()?.new_stream)(&mut stream, 0) }, "make a stream")?;
        Ok(Some(stream))
    }

    fn finish_stream(&self, stream: usize, waits: bool) -> Result<bool> {
        let driver = self.enter()?;
        // SAFETY: the stream came from the driver, or the program vouches for it.
        match unsafe { if waits { (driver.synchronize)(stream) } else { (driver.query_stream)(stream) } } {
            driver::NOT_READY => Ok(false),
            status => driver.check(status, "wait for a stream").map(|()| true),
        }
    }

    fn allocate(&self, size: usize) -> Result<Option<usize>> {
        let (pool, size) = (&mut *lock(&self.pool), Pool::rounded(size));
        if let Some(address) = pool.reuse(size) {
            return Ok(Some(address));
        }
        let (driver, mut address) = (self.enter()?, 0);
        for _ in 0..2 {
            // SAFETY: the call only writes the address.
            match unsafe { (driver.allocate)(&mut address, size) } {
                driver::OUT_OF_MEMORY => self.release(pool.drain())?,
                status => {
                    driver.check(status, "allocate GPU memory")?;
                    pool.note(address, size);
                    return Ok(Some(address));
                }
            }
        }
        Ok(None)
    }

    fn free(&self, address: usize) -> Result<()> {
        self.release(lock(&self.pool).keep(address))
    }

    fn zero(&self, address: usize, size: usize) -> Result<()> {
        // SAFETY: the driver checks device addresses.
        self.finish(unsafe { (self.enter()?.fill)(address, 0, size, THREAD_STREAM) }, "clear GPU memory")
    }

    unsafe fn upload(&self, to: usize, from: *const u8, size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the host bytes.
        self.finish(unsafe { (self.enter()?.upload)(to, from, size, THREAD_STREAM) }, "copy to the GPU")
    }

    unsafe fn download(&self, to: *mut u8, from: usize, size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the host bytes.
        self.finish(unsafe { (self.enter()?.download)(to, from, size, THREAD_STREAM) }, "copy from the GPU")
    }

    unsafe fn launch(
        &self,
        kernel: &Kernel,
        parameters: &[*mut c_void],
        geometry: &Geometry,
        links: &dyn Fn(&Image) -> Vec<usize>,
    ) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the caller vouches for the kernel.
        let (function, most_threads) = unsafe { self.prepare(kernel, links)? };
        let (limits, has_scratch) = (
            Limits { default_threads: 256, most_threads, wave: self.capacity, most_waves: 256 },
            kernel.scratch_per_block != 0,
        );
        let (blocks, threads) = limits.shape(geometry, has_scratch);
        let size = kernel.scratch_per_block.saturating_mul(blocks.into()).saturating_add(SCRATCH_HEADER);
        let mut scratch = has_scratch.then(|| self.take_scratch(size as usize)).transpose()?;
        let mut parameters: smallvec::SmallVec<[_; 16]> = parameters.into();
        parameters.extend(scratch.as_mut().map(|(address, _)| std::ptr::from_mut(address).cast()));
        let none = std::ptr::null_mut();
        let parameters = if parameters.is_empty() { none } else { parameters.as_mut_ptr() };
        // SAFETY: the caller vouches for the parameters, which the driver copies during the call.
        let started = unsafe {
            (driver.launch)(function, blocks, 1, 1, threads, 1, 1, 0, THREAD_STREAM, parameters, none)
        };
        self.finish(started, "run the region on the GPU")?;
        lock(&self.scratch).extend(scratch);
        Ok(())
    }
}
