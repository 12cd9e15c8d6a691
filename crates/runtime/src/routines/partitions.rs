//! Memory partitioners. Every space has one resource, so each part that a partitioner can ask for lies there.
//!
//! Whatever the lifetime, each allocation has a partition of its own, from when it is made until it is freed.

use std::mem::MaybeUninit;

use super::allocators::omp_get_memspace_pagesize;

type Compute = unsafe extern "C" fn(space: usize, size: usize, argument: usize, partition: *mut Partition);
type Release = unsafe extern "C" fn(partition: *mut Partition);

/// What an `omp_mempartitioner_t` points to.
#[repr(C)]
pub struct Partitioner {
    /// Its own address, so that a handle and the address of a handle both lead here in one step.
    own: *const Partitioner,
    compute: Option<Compute>,
    release: Option<Release>,
}

/// `omp_mempartition_t`
#[derive(Default)]
#[repr(C)]
pub struct Partition {
    parts: usize,
    user_data: usize,
}

/// A partitioner, as one allocator uses it.
#[derive(Clone, Copy)]
pub(crate) struct Partitioning {
    compute: Option<Compute>,
    release: Option<Release>,
    space: usize,
    argument: usize,
}

impl Partitioning {
    /// `named` is a live handle, or the address of one.
    pub unsafe fn new(named: usize, space: usize, argument: usize) -> Self {
        // SAFETY: the caller's guarantee.
        let &Partitioner { compute, release, .. } =
            unsafe { &**std::ptr::with_exposed_provenance::<*const Partitioner>(named) };
        Partitioning { compute, release, space, argument }
    }

    pub fn compute(&self, size: usize) -> *mut Partition {
        let partition = Box::into_raw(Box::default());
        // SAFETY: the program gave the procedure for this.
        self.compute.inspect(|compute| unsafe { compute(self.space, size, self.argument, partition) });
        partition
    }

    /// `partition` came from [`Self::compute`].
    pub unsafe fn release(&self, partition: *mut Partition) {
        // SAFETY: as in `compute`, and the caller's guarantee.
        unsafe {
            self.release.inspect(|release| release(partition));
            drop(Box::from_raw(partition));
        }
    }
}

export! {
    fn omp_init_mempartitioner(
        handle: &mut MaybeUninit<*mut Partitioner>, _lifetime: u32, compute: Option<Compute>, release: Option<Release>,
    ) {
        let made = Box::into_raw(Box::new(Partitioner { own: std::ptr::null(), compute, release }));
        // SAFETY: it was allocated just now.
        unsafe { (*made).own = made };
        handle.write(made);
    }

    @unsafe fn omp_destroy_mempartitioner(handle: &*mut Partitioner) {
        // SAFETY: the routine's contract.
        drop(unsafe { Box::from_raw(*handle) });
    }

    fn omp_init_mempartition(partition: &mut MaybeUninit<Partition>, parts: usize, user_data: usize) {
        partition.write(Partition { parts, user_data });
    }

    /// A partition owns nothing.
    fn omp_destroy_mempartition(_partition: &Partition) {}

    /// Only the last part may end inside a page.
    fn omp_mempartition_set_part(partition: &Partition, part: usize, resource: i32, size: usize) -> i32 {
        let fits = || part + 1 == partition.parts || size.is_multiple_of(omp_get_memspace_pagesize(0));
        if part < partition.parts && resource == 0 && fits() { 0 } else { -1 }
    }

    fn omp_mempartition_get_user_data(partition: &Partition) -> usize { partition.user_data }
}
