//! The simulated GPU: kernels run on the calling thread, with memory of their own.
//!
//! `memory` checks each access that a kernel makes, and `grid` runs a block's threads as coroutines in a
//! shuffled order. A mistake stops the program with the source line that made it.

mod grid;
mod memory;

use std::ffi::{CStr, CString, c_void};
use std::sync::{Mutex, MutexGuard};

use abi::sim::Place;
use abi::{Geometry, Image, Kernel, SCRATCH_HEADER};

use self::memory::Memory;
use super::{Backend, Limits, Properties, Result, images, lock};
use crate::report::fatal_at;

/// A small grid keeps the simulation quick, and still has several blocks of several warps.
const LIMITS: Limits = Limits { default_threads: 64, most_threads: 1024, wave: 256, most_waves: 2 };

/// What a simulated GPU says that it has.
const MEMORY: usize = 16 << 30;

/// All simulated GPUs take turns, because they share the objects' static device memory.
static TURN: Mutex<()> = Mutex::new(());

pub struct Simulator {
    memory: Mutex<Memory>,
    uid: CString,
}

fn fault(place: Option<&Place>, message: impl std::fmt::Display) -> ! {
    // SAFETY: a place points to a constant site and a constant C string.
    let (site, text) = place
        .map_or((None, c"the kernel"), |place| unsafe { (place.site.as_ref(), CStr::from_ptr(place.text)) });
    fatal_at(site, format_args!("'{}' {message}", text.to_string_lossy()))
}

impl Simulator {
    pub fn new(number: u32) -> Self {
        Simulator { memory: Mutex::default(), uid: CString::new(format!("SIM-{number}")).unwrap_or_default() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }
}

impl Backend for Simulator {
    fn initialise(&self) -> Result<()> {
        Ok(())
    }

    fn properties(&self) -> Result<Properties> {
        Ok(Properties {
            memory: MEMORY,
            free_memory: MEMORY.saturating_sub(self.memory().allocated()),
            reaches_host_memory: true,
            name: c"simulated GPU",
            vendor: c"Pragmacc",
            driver: c"simulator",
        })
    }

    fn uid(&self) -> &CStr {
        &self.uid
    }

    fn share_host_memory(&self) {
        self.memory().reaches_host = true;
    }

    fn allocate(&self, size: usize) -> Result<Option<usize>> {
        Ok(self.memory().allocate(size))
    }

    fn free(&self, address: usize) -> Result<()> {
        self.memory().free(address)
    }

    fn zero(&self, address: usize, size: usize) -> Result<()> {
        self.memory().host_access(address, size, true)?;
        // SAFETY: the bytes are in one of the simulator's allocations.
        unsafe { std::ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(0, size) };
        Ok(())
    }

    unsafe fn upload(&self, to: usize, from: *const u8, size: usize) -> Result<()> {
        self.memory().host_access(to, size, true)?;
        // SAFETY: as in `zero`, and the caller vouches for the host bytes.
        unsafe { from.copy_to(std::ptr::with_exposed_provenance_mut(to), size) };
        Ok(())
    }

    unsafe fn download(&self, to: *mut u8, from: usize, size: usize) -> Result<()> {
        self.memory().host_access(from, size, false)?;
        // SAFETY: as in `upload`.
        unsafe { to.copy_from(std::ptr::with_exposed_provenance(from), size) };
        Ok(())
    }

    unsafe fn launch(
        &self,
        kernel: &Kernel,
        parameters: &[*mut c_void],
        geometry: &Geometry,
        links: &dyn Fn(&Image) -> Vec<usize>,
    ) -> Result<()> {
        let entry = kernel
            .entry
            .ok_or("this region has no code for the simulated GPU; compile its file with --offload=sim")?;
        let (images, (blocks, threads)) = (images(), LIMITS.shape(geometry, kernel.scratch_per_block != 0));
        let tables: Vec<_> = images.iter().map(|image| links(image)).collect();
        let _turn = lock(&TURN);
        let memory = &mut *self.memory();
        for (image, table) in images.iter().zip(tables).filter(|(image, _)| !image.table.is_null()) {
            // SAFETY: the table has an entry for each link.
            unsafe { image.table.copy_from(table.as_ptr(), table.len()) };
        }
        memory.learn_statics(&images);
        let size = kernel.scratch_per_block.saturating_mul(blocks.into()).saturating_add(SCRATCH_HEADER);
        let mut scratch =
            memory.allocate(size as usize).ok_or("the device has no memory left for partial results")?;
        memory.host_access(scratch, SCRATCH_HEADER as usize, true)?;
        let parameters = [parameters, &[(&raw mut scratch).cast()]].concat();
        // SAFETY: the caller vouches for the kernel and its parameters.
        unsafe { grid::run(memory, entry, parameters.as_ptr(), blocks, threads) };
        memory.free(scratch)
    }
}

export! {
    fn sim_register(register: u32) -> u32 {
        grid::with(|running| running.registers[register as usize % 4])
    }

    fn sim_barrier(place: Option<&'static Place>, flag: u32) -> u32 {
        grid::wait(grid::Wait::Barrier(place, flag != 0))
    }

    fn sim_shuffle(_place: Option<&Place>, word: u32, distance: u32) -> u32 {
        grid::wait(grid::Wait::Shuffle(word, distance))
    }

    fn sim_access(place: Option<&Place>, address: usize, size: usize, flags: u32) {
        if flags & abi::sim::YIELD != 0 {
            grid::wait(grid::Wait::Turn);
        }
        if let Err(mistake) = grid::with(|running| running.memory.access(&running.stack, address, size, flags)) {
            fault(place, mistake);
        }
    }

    fn sim_copy(place: Option<&Place>, to: usize, from: usize, size: usize) {
        if let Err(mistake) = grid::with(|running| running.memory.copy(&running.stack, to, from, size)) {
            fault(place, mistake);
        }
    }

    fn sim_clock() -> u64 {
        (crate::routines::omp::omp_get_wtime() * 1e9) as u64
    }

    fn sim_trap(place: Option<&Place>) {
        fault(place, "stopped the kernel");
    }

    fn sim_allocate(size: usize) -> usize {
        grid::with(|running| running.memory.allocate(size)).unwrap_or(0)
    }

    fn sim_free(address: usize) {
        if address != 0 && let Err(message) = grid::with(|running| running.memory.free(address)) {
            crate::report::fatal(message);
        }
    }
}
