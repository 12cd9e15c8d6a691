//! OpenMP's allocators. Every memory space is the heap, so an allocator is its traits.
//!
//! A handle is a small number for a predefined allocator, and else the address of an [`Allocator`]. A
//! header before each block says where it came from, so freeing needs no handle.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::report::fatal;
use crate::routines::partitions::{Partition, Partitioning};
use crate::settings::{ALLOCATORS, settings};
use crate::team::current;

/// In the order of their handles, from 1.
pub const PREDEFINED: [&str; 8] =
    ["default", "large_cap", "const", "high_bw", "low_lat", "cgroup", "pteam", "thread"];
pub const SPACES: usize = 5;
const DEFAULT: usize = 1;
/// `omp_atv_default`
const UNSET: usize = usize::MAX;
const PAGE: usize = 4096;

/// The names of `omp_alloctrait_key_t` from 1, and of `omp_alloctrait_value_t` from 0.
const KEYS: &str = "sync_hint alignment access pool_size fallback fb_data pinned partition pin_device \
                    preferred_device device_access target_access atomic_scope part_size partitioner \
                    partitioner_arg";
const VALUES: &str = "false true - contended uncontended serialized private device thread pteam cgroup \
                      default_mem_fb null_fb abort_fb allocator_fb environment nearest blocked interleaved all \
                      single multiple memspace partitioner";

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Trait {
    key: u32,
    value: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Fallback {
    Null,
    Abort,
    Allocator(usize),
}

pub struct Allocator {
    align: usize,
    pool: Option<usize>,
    used: AtomicUsize,
    fallback: Fallback,
    is_pinned: bool,
    partitioning: Option<Partitioning>,
}

static PLAIN: Allocator = Allocator {
    align: 1,
    pool: None,
    used: AtomicUsize::new(0),
    fallback: Fallback::Null,
    is_pinned: false,
    partitioning: None,
};

struct Header {
    start: *mut u8,
    size: usize,
    handle: usize,
    /// Null without a partitioner.
    partition: *mut Partition,
}

/// The null handle if the traits cannot be met.
///
/// # Safety
/// A partitioner among the traits must be live.
pub unsafe fn create(space: usize, traits: &[Trait]) -> usize {
    let mut made = Allocator { used: 0.into(), fallback: Fallback::Allocator(DEFAULT), ..PLAIN };
    let given = |name| {
        traits.iter().rfind(|it| Some(it.key) == key_named(name)).map(|it| it.value).filter(|&it| it != UNSET)
    };
    let named = |name| given(name).map(|value| VALUES.split(' ').nth(value).unwrap_or_default());
    (made.align, made.pool, made.is_pinned) =
        (given("alignment").unwrap_or(1), given("pool_size"), named("pinned") == Some("true"));
    made.fallback = match (named("fallback"), given("fb_data")) {
        (None | Some("default_mem_fb"), _) => made.fallback,
        (Some("null_fb"), _) => Fallback::Null,
        (Some("abort_fb"), _) => Fallback::Abort,
        (Some("allocator_fb"), Some(handle @ 1..)) => Fallback::Allocator(handle),
        _ => return 0,
    };
    if named("partition") == Some("partitioner") {
        let Some(partitioner @ 1..) = given("partitioner") else { return 0 };
        // SAFETY: the caller's guarantee.
        made.partitioning =
            Some(unsafe { Partitioning::new(partitioner, space, given("partitioner_arg").unwrap_or(0)) });
    }
    let is_known = |it: &Trait| (1..=KEYS.split(' ').count() as u32).contains(&it.key);
    if !made.align.is_power_of_two() || !traits.iter().all(is_known) {
        return 0;
    }
    Box::into_raw(Box::new(made)).expose_provenance()
}

fn key_named(name: &str) -> Option<u32> {
    KEYS.split(' ').position(|key| key == name).map(|index| index as u32 + 1)
}

/// The value of `OMP_ALLOCATOR`: a predefined allocator, or a memory space with traits.
pub fn parse(text: &str) -> Option<usize> {
    let (name, traits) = text.split_once(':').unwrap_or((text, ""));
    let (name, kind) = name.trim().strip_prefix("omp_")?.rsplit_once("_mem_")?;
    let index = PREDEFINED.iter().position(|it| *it == name)?;
    let each = |text: &str| {
        let (key, value) = text.split_once('=').map(|(key, value)| (key.trim(), value.trim()))?;
        let value =
            value.parse().ok().or(VALUES.split(' ').position(|it| it == value)).or_else(|| parse(value))?;
        Some(Trait { key: key_named(key).filter(|_| key != "partitioner")?, value })
    };
    match kind {
        "alloc" if traits.is_empty() => Some(index + 1),
        "space" if index < SPACES => {
            let traits = traits.split_terminator(',').map(each).collect::<Option<Vec<_>>>()?;
            // SAFETY: a text names no partitioner.
            Some(unsafe { create(index, &traits) }).filter(|&it| it != 0)
        }
        _ => None,
    }
}

pub fn default_handle() -> usize {
    match current().icvs().allocator {
        0 => settings().allocator,
        set => ALLOCATORS.get(set),
    }
}

unsafe fn allocator<'a>(handle: usize) -> &'a Allocator {
    // SAFETY: the caller passes a live handle.
    if handle <= PREDEFINED.len() { &PLAIN } else { unsafe { &*std::ptr::with_exposed_provenance(handle) } }
}

/// # Safety
/// Here and below, a handle must be null, predefined or live, and a block must be null or live.
pub unsafe fn destroy(handle: usize) {
    if handle > PREDEFINED.len() {
        // SAFETY: it came from `create`.
        drop(unsafe { Box::<Allocator>::from_raw(std::ptr::with_exposed_provenance_mut(handle)) });
    }
}

pub unsafe fn allocate(size: usize, align: usize, handle: usize) -> *mut u8 {
    if size == 0 || !align.is_power_of_two() {
        return std::ptr::null_mut();
    }
    let handle = if handle == 0 { default_handle() } else { handle };
    // SAFETY: the caller's guarantee, which covers the handle of a fallback too.
    unsafe {
        let own = allocator(handle);
        let align = align.max(own.align);
        let has_room = |pool| {
            own.used
                .fetch_update(Relaxed, Relaxed, |used| used.checked_add(size).filter(|&it| it <= pool))
                .is_ok()
        };
        if own.pool.is_none_or(has_room) {
            if let Some(block) = own.block(size, align, handle) {
                return block;
            }
            own.give_back(size);
        }
        match own.fallback {
            Fallback::Null => std::ptr::null_mut(),
            Fallback::Abort => {
                fatal(format_args!("an allocator with 'abort_fb' has no room for {size} bytes"))
            }
            Fallback::Allocator(next) => allocate(size, align, next),
        }
    }
}

impl Allocator {
    /// A pinned block has its pages to itself, since locks on pages do not count up.
    fn block(&self, size: usize, align: usize, handle: usize) -> Option<*mut u8> {
        let (align, length) = if self.is_pinned {
            (align.max(PAGE), size.checked_next_multiple_of(PAGE)?)
        } else {
            (align.max(16), size)
        };
        // SAFETY: the memory has room for the header, the padding and the block.
        unsafe {
            let start =
                std::ptr::NonNull::new(libc::malloc(length.checked_add(align + size_of::<Header>())?))?
                    .cast::<u8>()
                    .as_ptr();
            let block = start.map_addr(|address| (address + size_of::<Header>()).next_multiple_of(align));
            if self.is_pinned && libc::mlock(block.cast(), size) != 0 {
                libc::free(start.cast());
                return None;
            }
            let partition = self.partitioning.as_ref().map_or(std::ptr::null_mut(), |it| it.compute(size));
            block.cast::<Header>().sub(1).write(Header { start, size, handle, partition });
            Some(block)
        }
    }

    fn give_back(&self, size: usize) {
        if self.pool.is_some() {
            self.used.fetch_sub(size, Relaxed);
        }
    }
}

pub unsafe fn free(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: the caller's guarantee.
        unsafe {
            let Header { start, size, handle, partition } = block.cast::<Header>().sub(1).read();
            allocator(handle).partitioning.iter().for_each(|it| it.release(partition));
            allocator(handle).give_back(size);
            if allocator(handle).is_pinned {
                libc::munlock(block.cast(), size);
            }
            libc::free(start.cast());
        }
    }
}

/// With a null handle, the block's own allocator. If there is no room, the block stays.
pub unsafe fn reallocate(block: *mut u8, size: usize, handle: usize) -> *mut u8 {
    // SAFETY: the caller's guarantee.
    unsafe {
        if block.is_null() {
            return allocate(size, 1, handle);
        }
        let old = block.cast::<Header>().sub(1).read();
        // The new block may have the old one's share of a pool.
        let own = allocator(old.handle);
        own.give_back(old.size);
        let new = allocate(size, 1, if handle == 0 { old.handle } else { handle });
        own.give_back(old.size.wrapping_neg());
        if !new.is_null() {
            new.copy_from_nonoverlapping(block, size.min(old.size));
        }
        if !new.is_null() || size == 0 {
            free(block);
        }
        new
    }
}
