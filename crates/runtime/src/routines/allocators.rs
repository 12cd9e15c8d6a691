//! The OpenMP routines for allocators and memory spaces.

use crate::allocator::{self, SPACES, Trait};
use crate::settings::ALLOCATORS;
use crate::team::current;

export! {
    @unsafe fn omp_init_allocator(space: usize, count: i32, traits: *const Trait) -> usize {
        let space = if space == super::spaces::NO_SPACE { 0 } else { space };
        // SAFETY: the routine's contract.
        if space < SPACES { unsafe { allocator::create(space, crate::entries::slice(traits, count)) } } else { 0 }
    }

    @unsafe fn omp_destroy_allocator(handle: usize) {
        // SAFETY: the routine's contract.
        unsafe { allocator::destroy(handle) }
    }

    fn omp_get_default_allocator() -> usize { allocator::default_handle() }

    fn omp_set_default_allocator(handle: usize) {
        current().change_icvs(|icvs| icvs.allocator = if handle == 0 { 0 } else { ALLOCATORS.intern(handle) });
    }

    @unsafe fn omp_alloc(size: usize, handle: usize) -> *mut u8 {
        // SAFETY: the routine's contract.
        unsafe { allocator::allocate(size, 1, handle) }
    }

    @unsafe fn omp_aligned_alloc(align: usize, size: usize, handle: usize) -> *mut u8 {
        // SAFETY: the routine's contract.
        unsafe { allocator::allocate(size, align, handle) }
    }

    @unsafe fn omp_calloc(count: usize, size: usize, handle: usize) -> *mut u8 {
        // SAFETY: the routine's contract.
        unsafe { omp_aligned_calloc(1, count, size, handle) }
    }

    @unsafe fn omp_aligned_calloc(align: usize, count: usize, size: usize, handle: usize) -> *mut u8 {
        let size = count.saturating_mul(size);
        // SAFETY: the routine's contract, and the block has `size` bytes.
        unsafe {
            let block = allocator::allocate(size, align, handle);
            if !block.is_null() {
                block.write_bytes(0, size);
            }
            block
        }
    }

    @unsafe fn omp_realloc(block: *mut u8, size: usize, handle: usize, _own_handle: usize) -> *mut u8 {
        // SAFETY: the routine's contract.
        unsafe { allocator::reallocate(block, size, handle) }
    }

    @unsafe fn omp_free(block: *mut u8, _handle: usize) {
        // SAFETY: the routine's contract.
        unsafe { allocator::free(block) }
    }

    /// Each space is one resource: the heap.
    fn omp_get_memspace_num_resources(space: usize) -> i32 { (space < SPACES).into() }

    fn omp_get_memspace_pagesize(_space: usize) -> usize {
        // SAFETY: it only asks.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
    }

    @unsafe fn omp_get_submemspace(space: usize, count: i32, resources: *const i32) -> usize {
        // SAFETY: the routine's contract.
        if unsafe { crate::entries::slice(resources, count) } == [0] { space } else { usize::MAX }
    }
}
