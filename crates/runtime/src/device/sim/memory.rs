//! The simulated GPU's memory: which bytes a kernel may touch, and which of them have a value.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use abi::Image;
use abi::sim::{READ, WRITE};

use crate::device::Result;

/// Unused address space on each side of an allocation, in which an access counts as having run past it.
const MARGIN: usize = 1 << 20;
const CACHED: usize = 8;

struct Allocation {
    size: usize,
    /// One flag for each byte.
    written: Box<[bool]>,
}

#[derive(Default)]
pub struct Memory {
    allocations: BTreeMap<usize, Allocation>,
    /// The start, size and flags of some recent allocations.
    cache: [(usize, usize, usize); CACHED],
    next_cached: usize,
    /// The ends of the device code's constants and shared memory, by their starts.
    statics: BTreeMap<usize, usize>,
    images_seen: usize,
    /// Kernels may touch the host's memory.
    pub reaches_host: bool,
}

pub enum Mistake {
    Null,
    Host(usize),
    /// With the access's offset in an allocation, and that allocation's size.
    Outside(isize, usize),
    Unwritten,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (what, help) = match *self {
            Mistake::Null => (
                "goes through a null pointer on the device".into(),
                "set the pointer before the region, and map what it points to",
            ),
            Mistake::Host(address) => (
                format!("touches host memory, at {address:#x}, which a GPU cannot reach"),
                "name the data in a 'copyin', 'copy' or 'map' clause; what a mapped pointer points to needs an item of its own",
            ),
            Mistake::Outside(offset, size) => (
                format!("runs past a mapped section: it touches byte {offset} of {size} bytes on the device"),
                "make the section in the data clause cover every element that the region uses",
            ),
            Mistake::Unwritten => (
                "reads device memory that nothing wrote".into(),
                "copy the data to the device with 'copyin', 'map(to:)' or an update, where it is now only created",
            ),
        };
        write!(out, "{what}\n  = help: {help}")
    }
}

impl Memory {
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        let (length, flags) = (size.checked_add(2 * MARGIN)?, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping touches nothing else.
        let mapping = unsafe {
            libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
        };
        let start = (mapping != libc::MAP_FAILED).then(|| mapping.expose_provenance() + MARGIN)?;
        self.allocations.insert(start, Allocation { size, written: vec![false; size].into() });
        Some(start)
    }

    pub fn allocated(&self) -> usize {
        self.allocations.values().map(|each| each.size).sum()
    }

    pub fn free(&mut self, start: usize) -> Result<()> {
        let allocation = self
            .allocations
            .remove(&start)
            .ok_or_else(|| format!("{start:#x} is freed, but is no device allocation"))?;
        self.cache = Default::default();
        // SAFETY: this is the whole mapping, and nothing refers to it any more.
        unsafe {
            libc::munmap(std::ptr::with_exposed_provenance_mut(start - MARGIN), allocation.size + 2 * MARGIN)
        };
        Ok(())
    }

    pub fn learn_statics(&mut self, images: &[&Image]) {
        for image in &images[std::mem::replace(&mut self.images_seen, images.len())..] {
            // SAFETY: an image has as many extents as it says.
            let extents = unsafe { std::slice::from_raw_parts(image.statics, image.static_count as usize) };
            self.statics.extend(
                extents
                    .iter()
                    .map(|extent| (extent.start.addr(), extent.start.addr() + extent.size as usize)),
            );
        }
    }

    /// The flags of some bytes, or none for memory that is not tracked.
    #[inline]
    fn flags(
        &mut self,
        stack: &Range<usize>,
        address: usize,
        size: usize,
    ) -> std::result::Result<Option<&mut [bool]>, Mistake> {
        if stack.contains(&address) || size == 0 {
            return Ok(None);
        }
        let holds = |&(start, length, _): &(usize, usize, usize)| {
            address.wrapping_sub(start) < length && size <= length - (address - start)
        };
        let (start, _, flags) = match self.cache.iter().copied().find(holds) {
            Some(cached) => cached,
            None if self
                .statics
                .range(..=address)
                .next_back()
                .is_some_and(|(_, &end)| address.saturating_add(size) <= end) =>
            {
                return Ok(None);
            }
            None => {
                let near = self.allocations.range_mut(..=address.saturating_add(MARGIN)).next_back();
                let found = match near.filter(|(start, each)| address < *start + each.size + MARGIN) {
                    Some((&start, each)) => (start, each.size, each.written.as_mut_ptr().expose_provenance()),
                    None if self.reaches_host && address >= 4096 => return Ok(None),
                    None => return Err(if address < 4096 { Mistake::Null } else { Mistake::Host(address) }),
                };
                if !holds(&found) {
                    return Err(Mistake::Outside(address.wrapping_sub(found.0) as isize, found.1));
                }
                self.next_cached = (self.next_cached + 1) % CACHED;
                self.cache[self.next_cached] = found;
                found
            }
        };
        // SAFETY: the cache holds only live allocations, and the bytes lie within this one.
        Ok(Some(unsafe {
            std::slice::from_raw_parts_mut(
                std::ptr::with_exposed_provenance_mut(flags + (address - start)),
                size,
            )
        }))
    }

    /// A read is a mistake only if none of its bytes has a value, since the others may be padding.
    #[inline]
    pub fn access(
        &mut self,
        stack: &Range<usize>,
        address: usize,
        size: usize,
        kind: u32,
    ) -> std::result::Result<(), Mistake> {
        match self.flags(stack, address, size)? {
            Some(written) if kind & READ != 0 && !written.contains(&true) => return Err(Mistake::Unwritten),
            Some(written) if kind & WRITE != 0 => written.fill(true),
            _ => {}
        }
        Ok(())
    }

    /// A copy between allocations takes along which bytes have a value.
    pub fn copy(
        &mut self,
        stack: &Range<usize>,
        to: usize,
        from: usize,
        size: usize,
    ) -> std::result::Result<(), Mistake> {
        let source = self.flags(stack, from, size)?.map(|written| written.to_vec());
        match (self.flags(stack, to, size)?, source) {
            (Some(written), Some(source)) => written.copy_from_slice(&source),
            (Some(written), None) => written.fill(true),
            (None, _) => {}
        }
        Ok(())
    }

    pub fn host_access(&mut self, address: usize, size: usize, writes: bool) -> Result<()> {
        let result = self.access(&(0..0), address, size, if writes { WRITE } else { 0 });
        result.map_err(|_| {
            format!("the {size} bytes at {address:#x} are not within one allocation on the device")
        })
    }
}
