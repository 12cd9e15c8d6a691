//! Device memory and kernel launches.

use core::ffi::{c_char, c_void};

/// The `language` argument of [`crate::Entry::Device`]: whose variables choose the default device.
pub mod language {
    pub const OPENMP: u32 = 0;
    pub const OPENACC: u32 = 1;
    /// A flag beside either: from now on the device uses the host's memory, at the host's addresses.
    pub const SHARES_MEMORY: u32 = 2;
}

/// The `number` argument of [`crate::Entry::Device`] when the directive names no device.
pub const DEFAULT_DEVICE: i32 = i32::MIN;

/// The `async` values that are no queue's number, as in `openacc.h`.
pub mod queue {
    pub const NO_VALUE: i32 = -1;
    pub const SYNC: i32 = -2;
    /// The queue that `NO_VALUE` means until the program chooses another.
    pub const DEFAULT: i32 = -3;
}

/// One of the items that a [`Map`] with [`map::LIST`] stands for.
#[repr(C)]
pub struct MapPart {
    pub host: *mut u8,
    pub size: u64,
    pub pointer: *mut *mut u8,
}

/// One item of a data clause. An item of size 0 moves nothing and counts nothing, but still attaches.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Map {
    pub host: *mut u8,
    pub size: u64,
    /// Null, or the host address of the pointer that the item was reached through. Where that pointer
    /// is itself present, its device copy is attached on entry and detached on exit.
    pub pointer: *mut *mut u8,
    /// The item as the user wrote it.
    pub name: *const c_char,
    /// A set of [`map`] flags.
    pub flags: u32,
}

pub mod map {
    /// Copy to the device when the item becomes present, or in an update.
    pub const TO: u32 = 1;
    /// Copy to the host when the item stops being present, or in an update.
    pub const FROM: u32 = 2;
    /// Copy whatever the reference counts are.
    pub const ALWAYS: u32 = 4;
    /// It is an error if the item is absent.
    pub const PRESENT: u32 = 8;
    /// If the item is absent, leave it absent.
    pub const NO_CREATE: u32 = 16;
    /// New device memory is zeroed.
    pub const ZERO: u32 = 32;
    /// On exit, drop every dynamic reference.
    pub const FINALIZE: u32 = 64;
    /// Use the dynamic reference count, not the structured one.
    pub const DYNAMIC: u32 = 128;
    /// No clause named the item. If a part of it is present, that part serves for the whole.
    pub const IMPLICIT: u32 = 256;
    /// `host` points to `size` [`super::MapPart`] records, which all have the other flags.
    pub const LIST: u32 = 512;
    /// The bytes are a temporary copy, which a queue cannot read later.
    pub const TEMPORARY: u32 = 1024;
    /// The device is to use the host's own storage.
    pub const SELF: u32 = 2048;
    /// The item only spans others. It does not become present, but the parts of it that do keep their distances.
    pub const COVER: u32 = 4096;
    /// The parts of one object that become present together have one reference count.
    pub const JOINT: u32 = 8192;
    /// If the item is empty, it still counts as a reference to the data that it points into.
    pub const POINT: u32 = 16384;
}

/// Some bytes of the host's memory.
#[repr(C)]
pub struct Extent {
    pub start: *const u8,
    pub size: u64,
}

/// One object file's device code. Writable data, registered at start-up.
#[repr(C)]
pub struct Image {
    /// PTX text with a final NUL. It is empty if there is none.
    pub ptx: *const c_char,
    /// The static variables and functions that device code refers to. Before a launch the runtime puts
    /// each one's address in the table: on the device if it is present there, and else on the host.
    pub links: *const Extent,
    /// For the simulated GPU: the device code's own constants and shared memory.
    pub statics: *const Extent,
    /// The table's name in the PTX.
    pub table_name: *const c_char,
    /// The table itself, for the simulated GPU.
    pub table: *mut usize,
    pub link_count: u32,
    pub static_count: u32,
    /// A set of [`image`] flags.
    pub flags: u32,
}

// SAFETY: only the table is ever written, by the one launch that is running on a simulated GPU.
#[allow(unsafe_code)]
unsafe impl Sync for Image {}

/// The routines whose answers reach device code through the table of links. The link of the one at `index`
/// has the size `!index`. The last two give what the variables ask for, or 0.
pub const DEVICE_QUERIES: [&str; 8] = [
    "omp_get_device_num",
    "omp_get_num_devices",
    "omp_get_initial_device",
    "omp_get_default_device",
    "omp_get_max_teams",
    "omp_get_teams_thread_limit",
    "omp_get_max_threads",
    "omp_get_thread_limit",
];

pub mod image {
    pub const SIMULATED: u32 = 1;
    /// It calls device functions of other objects.
    pub const IMPORTS: u32 = 2;
    /// Other objects may call its device functions.
    pub const EXPORTS: u32 = 4;
    /// It calls `malloc`.
    pub const USES_HEAP: u32 = 8;
}

/// Takes the array of pointers to the kernel's parameters.
pub type SimulatedKernel = unsafe extern "C" fn(parameters: *const *mut c_void);

/// One kernel of an image. Writable data.
#[repr(C)]
pub struct Kernel {
    pub image: *const Image,
    pub name: *const c_char,
    pub entry: Option<SimulatedKernel>,
    /// The scratch bytes that each block needs for its partial results, or 0.
    pub scratch_per_block: u64,
}

/// A kernel's scratch memory starts with this many bytes, which are zero before and after each launch
/// and begin with a `u32` that counts finished blocks. The blocks' own parts follow.
pub const SCRATCH_HEADER: u64 = 16;

/// The number of threads that execute in step, and that every block size is a multiple of.
pub const WARP_SIZE: u32 = 32;

/// The shape of a launch: a one-dimensional grid of one-dimensional blocks. Kernels stride over their
/// iterations, so any shape within `most_blocks` gives the right result.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Geometry {
    /// How many iterations the grid shares, or 0 where that is unknown.
    pub iterations: u64,
    /// The number of blocks that the user asked for, or 0.
    pub blocks: u32,
    /// The most threads in a block that the user asked for, or 0.
    pub threads: u32,
    /// Whether each block, not each thread, takes an iteration.
    pub iteration_per_block: u32,
    /// The grid must have no more blocks than this, unless it is 0.
    pub most_blocks: u32,
}
