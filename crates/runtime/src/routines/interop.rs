//! `omp interop`: handing CUDA's own objects to the program.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::target::omp_get_default_device;
use crate::device::{Device, for_openmp};
use crate::report::fatal;

/// What an `omp_interop_t` points to. Only a CUDA device has a foreign runtime to give access to.
pub struct Interop {
    number: i32,
    device: &'static Device,
    stream: usize,
}

// The values of `omp_interop_property_t` and `omp_interop_rc_t`.
const FOREIGN_ID: i32 = -1;
const FOREIGN_NAME: i32 = -2;
const VENDOR: i32 = -3;
const VENDOR_NAME: i32 = -4;
const DEVICE_NUMBER: i32 = -5;
const TARGET_SYNC: i32 = -9;
const NO_VALUE: i32 = 1;
const EMPTY: i32 = -1;
const OUT_OF_RANGE: i32 = -2;
/// The codes that say what a property's type is.
const INTEGER: i32 = -3;
const POINTER: i32 = -4;
const STRING: i32 = -5;

/// A property's name, and its type's code and name.
fn described(property: i32) -> Option<(&'static CStr, i32, &'static CStr)> {
    let names = [
        c"fr_id",
        c"fr_name",
        c"vendor",
        c"vendor_name",
        c"device_num",
        c"platform",
        c"device",
        c"device_context",
        c"targetsync",
    ];
    let name = *names.get(!property as usize)?;
    Some(match property {
        FOREIGN_ID | VENDOR | DEVICE_NUMBER => (name, INTEGER, c"int"),
        FOREIGN_NAME | VENDOR_NAME => (name, STRING, c"const char *"),
        _ => (name, POINTER, if property == TARGET_SYNC { c"CUstream" } else { c"void *" }),
    })
}

fn property_of(
    object: Option<&Interop>,
    property: i32,
    wanted: i32,
    code: Option<&mut MaybeUninit<i32>>,
) -> usize {
    let found =
        object.ok_or(EMPTY).and_then(|object| match (described(property).ok_or(OUT_OF_RANGE)?.1, property) {
            (ty, _) if ty != wanted => Err(ty),
            // `omp_ifr_cuda_driver`, and NVIDIA's number among the vendors.
            (_, FOREIGN_ID) => Ok(2),
            (_, VENDOR) => Ok(11),
            (_, FOREIGN_NAME) => Ok(c"cuda_driver".as_ptr().expose_provenance()),
            (_, VENDOR_NAME) => Ok(c"nvidia".as_ptr().expose_provenance()),
            (_, DEVICE_NUMBER) => Ok(object.number as usize),
            (_, TARGET_SYNC) => Ok(object.stream),
            _ => Err(NO_VALUE),
        });
    code.map(|code| code.write(found.err().unwrap_or(0)));
    found.unwrap_or(0)
}

export! {
    fn interop_init(number: i32) -> Option<Box<Interop>> {
        let number = if number == abi::DEFAULT_DEVICE { omp_get_default_device() } else { number };
        let with_stream = |device: &'static Device| Ok(device.spare_stream()?.map(|stream| Box::new(Interop { number, device, stream })));
        for_openmp(Some(number)).and_then(|device| device.map_or(Ok(None), with_stream)).unwrap_or_else(|message| fatal(message))
    }

    fn interop_use(object: Option<&Interop>) {
        let finished = object.map(|object| object.device.backend().finish_stream(object.stream, true));
        finished.transpose().unwrap_or_else(|message| fatal(message));
    }

    fn interop_destroy(object: Option<Box<Interop>>) {
        interop_use(object.as_deref());
        object.inspect(|object| object.device.keep_stream(object.stream));
    }

    /// There are none beyond the standard ones.
    fn omp_get_num_interop_properties(_object: usize) -> i32 { 0 }

    fn omp_get_interop_int(object: Option<&Interop>, property: i32, code: Option<&mut MaybeUninit<i32>>) -> usize {
        property_of(object, property, INTEGER, code)
    }

    fn omp_get_interop_ptr(object: Option<&Interop>, property: i32, code: Option<&mut MaybeUninit<i32>>) -> usize {
        property_of(object, property, POINTER, code)
    }

    fn omp_get_interop_str(object: Option<&Interop>, property: i32, code: Option<&mut MaybeUninit<i32>>) -> usize {
        property_of(object, property, STRING, code)
    }

    fn omp_get_interop_name(_object: usize, property: i32) -> *const c_char {
        described(property).map_or(std::ptr::null(), |(name, ..)| name.as_ptr())
    }

    fn omp_get_interop_type_desc(_object: usize, property: i32) -> *const c_char {
        described(property).map_or(std::ptr::null(), |(.., ty)| ty.as_ptr())
    }

    fn omp_get_interop_rc_desc(_object: usize, code: i32) -> *const c_char {
        let texts = [
            c"the property has no value", c"success", c"the object is omp_interop_none", c"there is no such property",
            c"the property is an integer", c"the property is a pointer", c"the property is a string", c"another error",
        ];
        texts.get(NO_VALUE.wrapping_sub(code) as usize).map_or(std::ptr::null(), |text| text.as_ptr())
    }
}
