//! The routines as gfortran calls them: arguments by address, a text's length after the others, and a second
//! form, ending in `_8_`, for 8-byte integers and logicals.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use crate::allocator::Trait;
use crate::routines::omp::{Lock, NestLock};
use crate::routines::{allocators, control, devices, interop, omp, target};

macro_rules! queries {
    ($($module:ident: $result:ty { $($name:ident)* })*) => {$($(
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), "_"))]
            extern "C" fn form() -> $result {
                $module::$name() as $result
            }
        };
    )*)*};
}

queries! {
    omp: i32 {
        omp_get_num_threads omp_get_max_threads omp_get_thread_num omp_get_num_procs omp_get_dynamic omp_get_nested
        omp_in_parallel omp_get_level omp_get_active_level omp_get_thread_limit omp_get_max_active_levels omp_in_final
        omp_get_proc_bind omp_get_num_teams omp_get_team_num omp_get_max_task_priority omp_get_supported_active_levels
        omp_get_teams_thread_limit omp_in_explicit_task
    }
    omp: f64 { omp_get_wtime omp_get_wtick }
    control: i32 {
        omp_get_cancellation omp_get_num_places omp_get_place_num omp_get_partition_num_places omp_get_max_teams
    }
    target: i32 {
        omp_get_default_device omp_get_num_devices omp_is_initial_device omp_get_initial_device omp_get_device_num
    }
    allocators: usize { omp_get_default_allocator }
}

fn narrow(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// Defines both forms of the routines that take one integer or logical.
macro_rules! with_integer {
    ($($module:ident::$name:ident $(-> $result:ty)?;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), "_"))]
            extern "C" fn form(value: &i32) $(-> $result)? {
                $module::$name(*value)
            }

            #[unsafe(export_name = concat!(stringify!($name), "_8_"))]
            extern "C" fn wide_form(value: &i64) $(-> $result)? {
                $module::$name(narrow(*value))
            }
        };
    )*};
}

with_integer! {
    omp::omp_set_num_threads;
    omp::omp_set_dynamic;
    omp::omp_set_nested;
    omp::omp_set_max_active_levels;
    omp::omp_set_teams_thread_limit;
    omp::omp_get_team_size -> i32;
    omp::omp_get_ancestor_thread_num -> i32;
    control::omp_set_num_teams;
    control::omp_display_env;
    control::omp_get_place_num_procs -> i32;
    target::omp_set_default_device;
}

/// Has `fill` write `count` narrow numbers, and stores them as wide ones.
unsafe fn widen(count: i32, numbers: *mut i64, fill: impl FnOnce(*mut i32)) {
    let mut narrow = vec![0; count as usize];
    fill(narrow.as_mut_ptr());
    // SAFETY: the caller's array has room for all.
    narrow
        .into_iter()
        .enumerate()
        .for_each(|(index, number)| unsafe { numbers.add(index).write(number.into()) });
}

unsafe fn text(start: *const u8, length: usize) -> CString {
    // SAFETY: the caller passes `length` bytes.
    CString::new(unsafe { crate::entries::slice(start, length as i32) }).unwrap_or_default()
}

/// Has `get` write a C string, stores it padded with blanks, and gives its whole length.
unsafe fn padded(buffer: *mut u8, size: usize, get: impl FnOnce(*mut u8, usize) -> usize) -> i32 {
    let mut text = vec![0; size + 1];
    let length = get(text.as_mut_ptr(), size + 1);
    text[length.min(size)..].fill(b' ');
    if size != 0 {
        // SAFETY: the caller's buffer has `size` bytes.
        unsafe { buffer.copy_from_nonoverlapping(text.as_ptr(), size) };
    }
    length as i32
}

/// Defines the routines whose result is a pointer to text, which comes back with its length.
macro_rules! texts {
    ($($name:ident($($parameter:ident: $ty:ty),*) = $text:expr;)*) => {gomp! {$(
        fn $name(result: *mut *const c_char, length: *mut usize, $($parameter: $ty),*) {
            let text = $text;
            result.write(text);
            length.write(if text.is_null() { 0 } else { libc::strlen(text) });
        }
    )*}};
}

texts! {
    omp_get_uid_from_device_(device: i32) = devices::omp_get_uid_from_device(device);
    omp_get_uid_from_device_8_(device: i64) = devices::omp_get_uid_from_device(narrow(device));
    omp_get_interop_name_(object: usize, property: i32) = interop::omp_get_interop_name(object, property);
    omp_get_interop_type_desc_(object: usize, property: i32) = interop::omp_get_interop_type_desc(object, property);
    omp_get_interop_rc_desc_(object: usize, code: i32) = interop::omp_get_interop_rc_desc(object, code);
    omp_get_interop_str_(object: Option<&interop::Interop>, property: i32, code: Option<&mut MaybeUninit<i32>>) =
        std::ptr::with_exposed_provenance::<c_char>(interop::omp_get_interop_str(object, property, code));
}

gomp! {
    fn omp_get_device_from_uid_(uid: *const u8, length: usize) -> i32 {
        devices::omp_get_device_from_uid(text(uid, length).as_ptr())
    }

    fn omp_init_lock_(lock: &mut MaybeUninit<Lock>) { omp::omp_init_lock(lock) }
    fn omp_destroy_lock_(lock: &Lock) { omp::omp_destroy_lock(lock) }
    fn omp_set_lock_(lock: &Lock) { omp::omp_set_lock(lock) }
    fn omp_unset_lock_(lock: &Lock) { omp::omp_unset_lock(lock) }
    fn omp_test_lock_(lock: &Lock) -> i32 { omp::omp_test_lock(lock) }

    /// A nestable lock is too large for its Fortran variable, which holds its address.
    fn omp_init_nest_lock_(lock: &mut MaybeUninit<Box<NestLock>>) { lock.write(Box::default()); }
    fn omp_destroy_nest_lock_(lock: &mut Option<Box<NestLock>>) { *lock = None }
    fn omp_set_nest_lock_(lock: &&NestLock) { omp::omp_set_nest_lock(lock) }
    fn omp_unset_nest_lock_(lock: &&NestLock) { omp::omp_unset_nest_lock(lock) }
    fn omp_test_nest_lock_(lock: &&NestLock) -> u32 { omp::omp_test_nest_lock(lock) }

    fn omp_set_schedule_(kind: &u32, chunk: &i32) { omp::omp_set_schedule(*kind, *chunk) }
    fn omp_set_schedule_8_(kind: &u32, chunk: &i64) { omp::omp_set_schedule(*kind, narrow(*chunk)) }

    /// gfortran's kinds have no bit for `monotonic`.
    fn omp_get_schedule_(kind: &mut MaybeUninit<u32>, chunk: &mut MaybeUninit<u32>) {
        omp::omp_get_schedule(kind, chunk);
        *kind.assume_init_mut() &= i32::MAX as u32;
    }

    fn omp_get_schedule_8_(kind: &mut MaybeUninit<u32>, chunk: *mut i64) {
        widen(1, chunk, |chunk| omp_get_schedule_(kind, &mut *chunk.cast()));
    }

    fn omp_get_place_proc_ids_(place: &i32, numbers: *mut i32) { control::omp_get_place_proc_ids(*place, numbers) }
    fn omp_get_partition_place_nums_(numbers: *mut i32) { control::omp_get_partition_place_nums(numbers) }

    fn omp_get_place_proc_ids_8_(place: &i64, numbers: *mut i64) {
        let place = narrow(*place);
        widen(control::omp_get_place_num_procs(place), numbers, |numbers| omp_get_place_proc_ids_(&place, numbers));
    }

    fn omp_get_partition_place_nums_8_(numbers: *mut i64) {
        widen(control::omp_get_partition_num_places(), numbers, |numbers| omp_get_partition_place_nums_(numbers));
    }

    fn omp_set_affinity_format_(format: *const u8, length: usize) {
        control::omp_set_affinity_format(text(format, length).as_ptr());
    }

    fn omp_get_affinity_format_(buffer: *mut u8, size: usize) -> i32 {
        padded(buffer, size, |buffer, size| control::omp_get_affinity_format(buffer, size))
    }

    fn omp_display_affinity_(format: *const u8, length: usize) {
        control::omp_display_affinity(text(format, length).as_ptr());
    }

    fn omp_capture_affinity_(buffer: *mut u8, format: *const u8, size: usize, length: usize) -> i32 {
        padded(buffer, size, |buffer, size| control::omp_capture_affinity(buffer, size, text(format, length).as_ptr()))
    }

    fn omp_pause_resource_(kind: &i32, device: &i32) -> i32 { control::omp_pause_resource(*kind, *device) }
    fn omp_pause_resource_all_(kind: &i32) -> i32 { control::omp_pause_resource_all(*kind) }

    fn omp_init_allocator_(space: &usize, count: &i32, traits: *const Trait) -> usize {
        allocators::omp_init_allocator(*space, *count, traits)
    }

    fn omp_init_allocator_8_(space: &usize, count: &i64, traits: *const Trait) -> usize {
        allocators::omp_init_allocator(*space, narrow(*count), traits)
    }

    fn omp_destroy_allocator_(allocator: &usize) { allocators::omp_destroy_allocator(*allocator) }
    fn omp_set_default_allocator_(allocator: &usize) { allocators::omp_set_default_allocator(*allocator) }
}
