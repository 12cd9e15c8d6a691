//! Devices with memory of their own, and which one a directive means. The host is not one of them.

mod cuda;
mod driver;
mod grid;
mod pool;
mod present;
pub mod queue;
mod selection;
mod sim;
mod storage;
#[cfg(test)]
mod tests;
mod transfer;
mod variables;

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use self::grid::Limits;
use self::present::{Data, Table};
use self::queue::Queues;
use self::selection::available;
pub use self::selection::parse_default;
pub use self::transfer::{Origin, flatten, run_on_host};
use self::variables::Icvs;
use crate::settings::{DeviceType, Offload, settings, variable};

/// `omp_initial_device`
pub const HOST: i32 = -1;
/// `omp_invalid_device`
pub const INVALID: i32 = -4;
pub const HOST_UID: &CStr = c"HOST";

/// An error is a message for the user. The caller adds the place and stops the program.
pub type Result<T> = std::result::Result<T, String>;

/// What one kind of device can do. Every operation is complete when it returns, as far as the host and
/// later operations can tell. Device addresses are plain numbers.
pub trait Backend: Send + Sync {
    /// Does now what the first operation would otherwise have to.
    fn initialise(&self) -> Result<()>;
    /// Storage aligned to at least 64 bytes, or none if the device is full.
    fn allocate(&self, size: usize) -> Result<Option<usize>>;
    fn free(&self, address: usize) -> Result<()>;
    fn zero(&self, address: usize, size: usize) -> Result<()>;
    unsafe fn upload(&self, to: usize, from: *const u8, size: usize) -> Result<()>;
    unsafe fn download(&self, to: *mut u8, from: usize, size: usize) -> Result<()>;
    /// `links` gives the contents of an image's table of links.
    unsafe fn launch(
        &self,
        kernel: &abi::Kernel,
        parameters: &[*mut c_void],
        geometry: &abi::Geometry,
        links: &dyn Fn(&abi::Image) -> Vec<usize>,
    ) -> Result<()>;
    fn properties(&self) -> Result<Properties>;
    /// A name that no other device has, and that is the same in every run.
    fn uid(&self) -> &CStr;

    /// Lets kernels use the host's memory, which [`Properties::reaches_host_memory`] says they can.
    fn share_host_memory(&self) {}

    /// A stream for the program's own CUDA work, if the device has streams.
    fn new_stream(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Whether a stream has no work left, after waiting for that if `waits` is set.
    fn finish_stream(&self, _stream: usize, _waits: bool) -> Result<bool> {
        Ok(true)
    }
}

pub struct Properties {
    pub memory: usize,
    /// Zero if it is not known.
    pub free_memory: usize,
    pub reaches_host_memory: bool,
    pub name: &'static CStr,
    pub vendor: &'static CStr,
    pub driver: &'static CStr,
}

pub struct Device {
    backend: Box<dyn Backend>,
    table: Mutex<Table>,
    queues: Queues,
    /// The streams that the program has finished with.
    streams: Mutex<Vec<usize>>,
    icvs: OnceLock<Icvs>,
}

impl Device {
    fn new(backend: impl Backend + 'static) -> Device {
        Device {
            backend: Box::new(backend),
            table: Mutex::default(),
            queues: Queues::new(),
            streams: Mutex::default(),
            icvs: OnceLock::new(),
        }
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub(crate) fn icvs(&self) -> &Icvs {
        self.icvs.get_or_init(|| Icvs::read(available().iter().position(|&gpu| std::ptr::eq(gpu, self))))
    }

    pub(crate) fn spare_stream(&self) -> Result<Option<usize>> {
        lock(&self.streams).pop().map_or_else(|| self.backend.new_stream(), |stream| Ok(Some(stream)))
    }

    pub(crate) fn keep_stream(&self, stream: usize) {
        lock(&self.streams).push(stream);
    }

    /// Locks the present table, so that each directive's clauses act as one step.
    pub(crate) fn data(&self) -> Data<'_> {
        let mut data = Data { device: self, table: lock(&self.table), deferred: None };
        data.declare(&lock(&VARIABLES)).unwrap_or_else(|message| crate::report::fatal(message));
        data
    }

    pub(crate) unsafe fn launch(
        &self,
        kernel: &abi::Kernel,
        parameters: &[*mut c_void],
        geometry: &abi::Geometry,
    ) -> Result<()> {
        // SAFETY: the caller's guarantee.
        unsafe { self.backend.launch(kernel, parameters, geometry, &|image| self.links(image)) }
    }

    /// What an image's table of links is to hold.
    fn links(&self, image: &abi::Image) -> Vec<usize> {
        // SAFETY: an image has as many links as it says.
        let links = unsafe { std::slice::from_raw_parts(image.links, image.link_count as usize) };
        let on_device = |link: &abi::Extent| match abi::DEVICE_QUERIES.get(!link.size as usize) {
            Some(query) => self.icvs().answer(query),
            None => link
                .start
                .addr()
                .wrapping_add(self.data().distance(link.start.addr(), link.size as usize).unwrap_or(0)),
        };
        links.iter().map(on_device).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A variable that is always present.
pub struct Variable {
    start: usize,
    size: usize,
    /// Its first bytes at start-up. The rest was zero.
    initial: Box<[u8]>,
    /// For each pointer in it: its address, its value at start-up, and the variable that it points into or past.
    pointers: Vec<[usize; 3]>,
}

static IMAGES: Mutex<Vec<&'static abi::Image>> = Mutex::new(Vec::new());
static VARIABLES: Mutex<Vec<Variable>> = Mutex::new(Vec::new());
/// The flags of all images.
static IMAGE_FLAGS: AtomicU32 = AtomicU32::new(0);
/// Only registering an image names [`discover`], so a program without one links neither back end.
static DISCOVER: OnceLock<fn() -> Result<Vec<Device>>> = OnceLock::new();

pub fn register_image(image: &'static abi::Image) {
    lock(&IMAGES).push(image);
    IMAGE_FLAGS.fetch_or(image.flags, Relaxed);
    DISCOVER.get_or_init(|| discover);
}

pub fn register_variable(start: usize, size: usize, initial: &[u8]) {
    lock(&VARIABLES).push(Variable { start, size, initial: initial.into(), pointers: Vec::new() });
}

pub fn register_pointer(address: usize, value: usize, target: usize) {
    let holds =
        |variable: &&mut Variable| (variable.start..variable.start + variable.size).contains(&address);
    lock(&VARIABLES)
        .iter_mut()
        .rfind(holds)
        .into_iter()
        .for_each(|holder| holder.pointers.push([address, value, target]));
}

fn images() -> Vec<&'static abi::Image> {
    lock(&IMAGES).clone()
}

fn discover() -> Result<Vec<Device>> {
    if IMAGE_FLAGS.load(Relaxed) & abi::image::SIMULATED == 0 {
        return Ok(cuda::discover()?.into_iter().map(Device::new).collect());
    }
    let parse = |text: &str| text.parse().ok().filter(|count| (1..=64).contains(count));
    let count = variable("PRAGMACC_SIM_DEVICES", "a number from 1 to 64", parse).unwrap_or(1);
    Ok((0..count).map(|number| Device::new(sim::Simulator::new(number))).collect())
}

/// The GPUs, or why there is none.
pub fn gpus() -> std::result::Result<&'static [Device], &'static str> {
    static GPUS: OnceLock<Result<Vec<Device>>> = OnceLock::new();
    let discover = DISCOVER.get().ok_or("the program was compiled without --offload")?;
    GPUS.get_or_init(discover).as_deref().map_err(String::as_str)
}

pub fn openmp_device_count() -> usize {
    if settings().offload == Offload::Disabled { 0 } else { available().len() }
}

fn no_such_device(number: i32, count: usize) -> String {
    format!("there is no device {number}: the GPUs are numbered 0 to {}", count - 1)
}

/// The default device where no variable names one. Without a GPU, device 0 is the host.
pub fn first_device(offload: Offload) -> i32 {
    if offload == Offload::Mandatory && available().is_empty() { INVALID } else { 0 }
}

/// OpenMP numbers the host both -1 and one past the last device.
pub fn for_openmp(number: Option<i32>) -> Result<Option<&'static Device>> {
    let offload = settings().offload;
    let chosen = number.unwrap_or_else(|| crate::team::current().icvs().default_device);
    if (offload == Offload::Disabled && chosen != INVALID) || chosen == HOST {
        return Ok(None);
    }
    let any = |_| Some(available()).filter(|all| !all.is_empty()).ok_or("OMP_AVAILABLE_DEVICES leaves none");
    match gpus().and_then(any) {
        Err(reason) if offload == Offload::Mandatory && chosen != 0 => {
            Err(format!("OMP_TARGET_OFFLOAD is mandatory, but there is no GPU: {reason}"))
        }
        _ if chosen == INVALID => Err("the device is 'omp_invalid_device'".into()),
        Ok(gpus) if chosen as usize == gpus.len() => Ok(None),
        Ok(gpus) => {
            gpus.get(chosen as usize).map(|&gpu| Some(gpu)).ok_or_else(|| no_such_device(chosen, gpus.len()))
        }
        Err(_) => Ok(None),
    }
}

thread_local! {
    /// What this thread has chosen through the OpenACC routines, in place of the variables.
    pub static ACC_TYPE: Cell<Option<DeviceType>> = const { Cell::new(None) };
    pub static ACC_NUMBER: Cell<Option<u32>> = const { Cell::new(None) };
}

pub fn default_acc_type() -> DeviceType {
    settings()
        .acc_device_type
        .unwrap_or_else(|| if gpus().is_ok() { DeviceType::Nvidia } else { DeviceType::Host })
}

pub fn acc_type() -> DeviceType {
    ACC_TYPE.get().unwrap_or_else(default_acc_type)
}

pub fn acc_number() -> u32 {
    ACC_NUMBER.get().unwrap_or(settings().acc_device_num)
}

pub fn for_openacc(number: Option<i32>) -> Result<Option<&'static Device>> {
    if acc_type() == DeviceType::Host {
        return Ok(None);
    }
    let gpus =
        gpus().map_err(|reason| format!("the device type is nvidia, but there is no GPU: {reason}"))?;
    let number = number.unwrap_or(acc_number() as i32);
    gpus.get(number as usize).map(Some).ok_or_else(|| no_such_device(number, gpus.len()))
}
