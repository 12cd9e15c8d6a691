//! The shape of a launch's grid.

use abi::{Geometry, WARP_SIZE};

pub struct Limits {
    pub default_threads: u32,
    pub most_threads: u32,
    /// How many threads the device runs at once.
    pub wave: u64,
    pub most_waves: u64,
}

impl Limits {
    /// The number of blocks and of threads in each.
    pub fn shape(&self, geometry: &Geometry, has_scratch: bool) -> (u32, u32) {
        let wanted = match geometry.threads {
            0 if geometry.iteration_per_block != 0 => self.default_threads.min(128),
            0 => self.default_threads,
            threads => threads.min(self.most_threads).next_multiple_of(WARP_SIZE),
        };
        let threads = (wanted.min(self.most_threads) / WARP_SIZE).max(1) * WARP_SIZE;
        let wave = (self.wave / u64::from(threads)).max(1);
        let per_block = if geometry.iteration_per_block != 0 { 1 } else { threads.into() };
        // One block combines the partial results of all the others, so a kernel with scratch gets few.
        let most = wave * if has_scratch { 2 } else { self.most_waves };
        let blocks = match (geometry.blocks, geometry.iterations) {
            (0, 0) => wave,
            (0, iterations) => iterations.div_ceil(per_block),
            (blocks, _) => blocks.into(),
        };
        let allowed = if geometry.most_blocks == 0 { most } else { most.min(geometry.most_blocks.into()) };
        (blocks.min(allowed) as u32, threads)
    }
}

#[test]
fn shapes_follow_the_request_within_the_limits() {
    let shape = |iterations, blocks, threads, iteration_per_block, most_blocks, scratch| {
        let geometry = Geometry { iterations, blocks, threads, iteration_per_block, most_blocks };
        Limits { default_threads: 256, most_threads: 640, wave: 2048 * 10, most_waves: 256 }
            .shape(&geometry, scratch)
    };
    assert_eq!(shape(1000, 0, 0, 0, 0, false), (4, 256));
    assert_eq!(shape(1000, 0, 100, 1, 0, false), (1000, 128));
    assert_eq!(shape(1 << 40, 0, 0, 0, 0, true), (160, 256));
    assert_eq!(shape(0, 0, 1024, 0, 0, false), (32, 640));
    assert_eq!(shape(5, 7, 1, 0, 0, true), (7, 32));
    assert_eq!(shape(0, 7, 0, 0, 1, false), (1, 256));
}
