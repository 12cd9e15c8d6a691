//! The part of the CUDA driver's interface that the runtime uses, loaded when a GPU is first wanted.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use super::Result;

/// A `CUresult`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
#[must_use]
pub struct Status(pub c_int);

pub const SUCCESS: Status = Status(0);
pub const OUT_OF_MEMORY: Status = Status(2);
pub const NOT_READY: Status = Status(600);

pub const DEVICE_MULTIPROCESSORS: c_int = 16;
pub const DEVICE_THREADS_PER_MULTIPROCESSOR: c_int = 39;
pub const DEVICE_COMPUTE_MAJOR: c_int = 75;
pub const DEVICE_PAGEABLE_MEMORY_ACCESS: c_int = 88;
pub const FUNCTION_MAX_THREADS: c_int = 0;
pub const LIMIT_HEAP_SIZE: c_int = 2;
pub const JIT_INPUT_PTX: c_int = 1;
pub const JIT_ERROR_LOG: c_int = 5;
pub const JIT_ERROR_LOG_SIZE: c_int = 6;

/// A context, module, function or stream, all of which any thread may use.
pub type Handle = usize;

/// The stream that each host thread has to itself.
pub const THREAD_STREAM: Handle = 2;

macro_rules! driver {
    ($($field:ident = $symbol:literal($($parameter:ty),*);)*) => {
        pub struct Driver {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Driver {
            pub fn load() -> Result<Driver> {
                // SAFETY: the library is never unloaded, and each symbol has the type that CUDA documents.
                unsafe {
                    // Naming `dlopen` to the linker would make it warn about every static program.
                    let open: Option<unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void> =
                        std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"dlopen".as_ptr()));
                    let open = open.ok_or("a statically linked program cannot load the CUDA driver")?;
                    let library = open(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
                    if library.is_null() {
                        return Err("the CUDA driver, libcuda.so.1, cannot be loaded".into());
                    }
                    Ok(Driver {$(
                        $field: std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($parameter),*) -> Status>>(
                            libc::dlsym(library, $symbol.as_ptr()),
                        )
                        .ok_or_else(|| format!("the CUDA driver has no {}", $symbol.to_string_lossy()))?,
                    )*})
                }
            }
        }
    };
}

driver! {
    init = c"cuInit"(c_uint);
    error_string = c"cuGetErrorString"(Status, &mut *const c_char);
    device_count = c"cuDeviceGetCount"(&mut c_int);
    device = c"cuDeviceGet"(&mut c_int, c_int);
    device_attribute = c"cuDeviceGetAttribute"(&mut c_int, c_int, c_int);
    retain_primary_context = c"cuDevicePrimaryCtxRetain"(&mut Handle, c_int);
    set_context = c"cuCtxSetCurrent"(Handle);
    set_limit = c"cuCtxSetLimit"(c_int, usize);
    synchronize = c"cuStreamSynchronize"(Handle);
    query_stream = c"cuStreamQuery"(Handle);
    new_stream = c"cuStreamCreate"(&mut Handle, c_uint);
    device_name = c"cuDeviceGetName"(*mut c_char, c_int, c_int);
    device_uuid = c"cuDeviceGetUuid"(&mut [u8; 16], c_int);
    version = c"cuDriverGetVersion"(&mut c_int);
    memory = c"cuMemGetInfo_v2"(&mut usize, &mut usize);
    allocate = c"cuMemAlloc_v2"(&mut usize, usize);
    free = c"cuMemFree_v2"(usize);
    fill = c"cuMemsetD8Async"(usize, u8, usize, Handle);
    upload = c"cuMemcpyHtoDAsync_v2"(usize, *const u8, usize, Handle);
    download = c"cuMemcpyDtoHAsync_v2"(*mut u8, usize, usize, Handle);
    load_module = c"cuModuleLoadDataEx"(&mut Handle, *const c_char, c_uint, *mut c_int, *mut *mut c_void);
    start_link = c"cuLinkCreate_v2"(c_uint, *mut c_int, *mut *mut c_void, &mut Handle);
    add_to_link = c"cuLinkAddData_v2"(Handle, c_int, *const c_char, usize, *const c_char, c_uint, *mut c_int, *mut *mut c_void);
    finish_link = c"cuLinkComplete"(Handle, &mut *const c_char, &mut usize);
    destroy_link = c"cuLinkDestroy"(Handle);
    variable = c"cuModuleGetGlobal_v2"(&mut usize, &mut usize, Handle, *const c_char);
    function = c"cuModuleGetFunction"(&mut Handle, Handle, *const c_char);
    function_attribute = c"cuFuncGetAttribute"(&mut c_int, c_int, Handle);
    launch = c"cuLaunchKernel"(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    );
}

impl Driver {
    /// `action` completes the sentence "cannot …".
    pub fn check(&self, status: Status, action: &str) -> Result<()> {
        if status == SUCCESS {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: on success the driver gives a constant C string.
        let text = unsafe {
            if (self.error_string)(status, &mut text) == SUCCESS {
                CStr::from_ptr(text)
            } else {
                c"unknown error"
            }
        };
        Err(format!("cannot {action}: {} (CUDA error {})", text.to_string_lossy(), status.0))
    }
}
