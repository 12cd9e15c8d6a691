//! Allocation, the `error` directive, and living in one process with libgomp itself.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::places;
use crate::report::{print, stop};

/// `omp_default_mem_alloc`
pub(super) const PLAIN_ALLOCATOR: usize = 1;

/// The Fortran variables that an `allocators` construct gave their storage.
fn from_allocators() -> MutexGuard<'static, BTreeSet<usize>> {
    static ADDRESSES: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    ADDRESSES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A length of all ones stands for a C string.
unsafe fn report(severity: &str, text: *const c_char, length: usize) {
    // SAFETY: the caller passes null or such a text.
    let bytes = unsafe {
        match length {
            _ if text.is_null() => b"the program reached an 'error' directive",
            usize::MAX => CStr::from_ptr(text).to_bytes(),
            _ => std::slice::from_raw_parts(text.cast(), length),
        }
    };
    print("pragmacc", severity, &String::from_utf8_lossy(bytes));
}

gomp! {
    fn GOMP_alloc(align: usize, size: usize, allocator: usize) -> *mut u8 {
        crate::services::allocate_with(size, align, allocator)
    }

    fn GOMP_add_alloc(address: usize) { from_allocators().extend((address != 0).then_some(address)) }
    fn GOMP_is_alloc(address: usize) -> bool { from_allocators().remove(&address) }
    fn GOMP_warning(text: *const c_char, length: usize) { report("warning", text, length) }

    fn GOMP_error(text: *const c_char, length: usize) {
        report("error", text, length);
        stop()
    }
}

/// A library from GCC still brings libgomp into the process. If `OMP_PROC_BIND` or `OMP_PLACES` is set,
/// libgomp binds the thread that loads it to one place, which would leave our teams with those CPUs alone.
/// This gives the calling thread all of libgomp's places back.
pub fn undo_binding() {
    type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
    type Count = unsafe extern "C" fn(place: i32) -> i32;
    type List = unsafe extern "C" fn(place: i32, cpus: *mut i32);
    unsafe fn find<F>(library: *mut c_void, name: &CStr) -> Option<F> {
        // SAFETY: the caller gives the function's type.
        unsafe {
            Some(libc::dlsym(library, name.as_ptr()))
                .filter(|it| !it.is_null())
                .map(|it| std::mem::transmute_copy(&it))
        }
    }
    // SAFETY: each function has the type that its specification gives.
    let bound = || unsafe {
        // Naming `dlopen` to the linker would make it warn about every static program.
        let library = find::<Open>(libc::RTLD_DEFAULT, c"dlopen")?(
            c"libgomp.so.1".as_ptr(),
            libc::RTLD_LAZY | libc::RTLD_NOLOAD,
        );
        // This runtime may itself have been loaded under that name.
        let ours = || find::<Count>(library, c"__pragmacc1_context").is_some();
        if library.is_null() || ours() {
            return None;
        }
        let count = find::<Count>(library, c"omp_get_place_num_procs")?;
        let list = find::<List>(library, c"omp_get_place_proc_ids")?;
        let cpus = |place| {
            let mut cpus = vec![0; count(place) as usize];
            list(place, cpus.as_mut_ptr());
            cpus.into_iter()
                .map(|cpu| cpu as usize)
                .filter(|&cpu| cpu < libc::CPU_SETSIZE as usize)
                .collect::<Vec<_>>()
        };
        Some((0..).map(cpus).take_while(|cpus| !cpus.is_empty()).flatten().collect::<places::Place>())
    };
    let may_bind = ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"].map(std::env::var_os);
    if may_bind.iter().any(Option::is_some)
        && let Some(all) = bound().filter(|all| !all.is_empty())
    {
        places::bind_to(&all);
    }
}
