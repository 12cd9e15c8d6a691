//! Device memory that is kept for reuse, because the driver takes far longer to allocate than to launch.

use hashbrown::HashMap;

/// Beyond this much, unused memory goes back, since CUDA libraries in the program may need it.
const MOST_KEPT: usize = 1 << 30;

#[derive(Default)]
pub struct Pool {
    /// Of the allocations that are in use.
    sizes: HashMap<usize, usize>,
    /// By size.
    spare: HashMap<usize, Vec<usize>>,
    kept: usize,
}

impl Pool {
    /// One of sixteen sizes between two powers of two, and at least 512 bytes.
    pub fn rounded(size: usize) -> usize {
        let step = 1 << size.max(1 << 13).ilog2().saturating_sub(4);
        size.max(1).checked_next_multiple_of(step).unwrap_or(size)
    }

    pub fn note(&mut self, address: usize, size: usize) {
        self.sizes.insert(address, size);
    }

    pub fn reuse(&mut self, size: usize) -> Option<usize> {
        let address = self.spare.get_mut(&size)?.pop()?;
        self.kept -= size;
        self.note(address, size);
        Some(address)
    }

    /// Takes an allocation back, and gives those that must go to the driver.
    pub fn keep(&mut self, address: usize) -> Vec<usize> {
        let Some(size) = self.sizes.remove(&address).filter(|&size| size <= MOST_KEPT) else {
            return vec![address];
        };
        let surplus = if self.kept + size > MOST_KEPT { self.drain() } else { Vec::new() };
        self.kept += size;
        self.spare.entry(size).or_default().push(address);
        surplus
    }

    pub fn drain(&mut self) -> Vec<usize> {
        self.kept = 0;
        self.spare.drain().flat_map(|(_, addresses)| addresses).collect()
    }
}
