//! The present table against a device whose memory is ordinary allocations.

use std::collections::BTreeMap;
use std::sync::Arc;

use abi::Map;
use abi::map::*;
use proptest::prelude::*;

use super::*;

#[derive(Clone, Default)]
struct Memory(Arc<Mutex<BTreeMap<usize, Vec<u8>>>>);

impl Memory {
    fn with<T>(&self, address: usize, size: usize, access: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let mut allocations = self.0.lock().unwrap();
        let (start, bytes) = allocations.range_mut(..=address).next_back().ok_or("wild address")?;
        Ok(access(bytes.get_mut(address - start..address - start + size).ok_or("out of bounds")?))
    }
}

impl Backend for Memory {
    fn initialise(&self) -> Result<()> {
        Ok(())
    }

    fn uid(&self) -> &CStr {
        c"test"
    }

    fn allocate(&self, size: usize) -> Result<Option<usize>> {
        let mut allocations = self.0.lock().unwrap();
        let address = allocations.last_key_value().map_or(0, |(start, _)| *start) + (1 << 20);
        allocations.insert(address, vec![0xAA; size]);
        Ok(Some(address))
    }

    fn free(&self, address: usize) -> Result<()> {
        self.0.lock().unwrap().remove(&address).map(drop).ok_or("bad free".into())
    }

    fn zero(&self, address: usize, size: usize) -> Result<()> {
        self.with(address, size, |bytes| bytes.fill(0))
    }

    unsafe fn upload(&self, to: usize, from: *const u8, size: usize) -> Result<()> {
        // SAFETY: the caller's guarantee.
        self.with(to, size, |bytes| unsafe { from.copy_to(bytes.as_mut_ptr(), size) })
    }

    unsafe fn download(&self, to: *mut u8, from: usize, size: usize) -> Result<()> {
        // SAFETY: the caller's guarantee.
        self.with(from, size, |bytes| unsafe { to.copy_from(bytes.as_ptr(), size) })
    }

    unsafe fn launch(
        &self,
        _: &abi::Kernel,
        _: &[*mut c_void],
        _: &abi::Geometry,
        _: &dyn Fn(&abi::Image) -> Vec<usize>,
    ) -> Result<()> {
        Err("this device has only memory".into())
    }

    fn properties(&self) -> Result<Properties> {
        Err("this device has only memory".into())
    }
}

/// A device and 64 host bytes that hold their own offsets.
struct Bench {
    memory: Memory,
    device: Device,
    host: Box<[Cell<u8>; 64]>,
}

type Item = (std::ops::Range<usize>, u32);

impl Bench {
    fn new() -> Bench {
        let memory = Memory::default();
        let host = Box::new(std::array::from_fn(|offset| Cell::new(offset as u8)));
        Bench { device: Device::new(memory.clone()), memory, host }
    }

    fn at(&self, offset: usize) -> *mut u8 {
        self.host.as_ptr().cast::<u8>().cast_mut().wrapping_add(offset)
    }

    fn maps(&self, items: &[Item]) -> Vec<Map> {
        let map = |(bytes, flags): &Item| Map {
            host: self.at(bytes.start),
            size: bytes.len() as u64,
            pointer: std::ptr::null_mut(),
            name: c"a".as_ptr(),
            flags: *flags,
        };
        items.iter().map(map).collect()
    }

    fn enter(&self, items: &[Item]) -> Result<()> {
        // SAFETY: the items lie in `host`.
        unsafe { self.device.data().enter(&self.maps(items)) }
    }

    fn exit(&self, items: &[Item]) {
        // SAFETY: the items lie in `host`.
        unsafe { self.device.data().exit(&self.maps(items)) }.unwrap();
    }

    fn address(&self, offset: usize) -> Option<usize> {
        let host = self.at(offset).addr();
        self.device.data().distance(host, 0).map(|distance| host.wrapping_add(distance))
    }

    fn read(&self, offset: usize) -> u8 {
        self.memory.with(self.address(offset).unwrap(), 1, |bytes| bytes[0]).unwrap()
    }

    fn write(&self, offset: usize, value: u8) {
        self.memory.with(self.address(offset).unwrap(), 1, |bytes| bytes[0] = value).unwrap();
    }

    fn is_empty(&self) -> bool {
        self.memory.0.lock().unwrap().is_empty()
    }
}

#[test]
fn only_the_last_reference_copies_back() {
    let bench = Bench::new();
    bench.enter(&[(0..32, TO | DYNAMIC)]).unwrap();
    bench.host[9].set(0);
    bench.enter(&[(8..16, TO | FROM)]).unwrap();
    assert_eq!(bench.read(9), 9);
    bench.write(9, 99);
    bench.exit(&[(0..32, FROM | DYNAMIC)]);
    bench.exit(&[(0..32, FROM | DYNAMIC)]);
    assert_eq!(bench.host[9].get(), 0);
    bench.exit(&[(8..16, TO | FROM)]);
    assert_eq!(bench.host[9].get(), 99);
    assert!(bench.is_empty());
}

#[test]
fn always_zero_and_finalize() {
    let bench = Bench::new();
    bench.enter(&[(0..8, ZERO | DYNAMIC)]).unwrap();
    assert_eq!(bench.read(5), 0);
    bench.enter(&[(4..6, TO | ALWAYS | DYNAMIC)]).unwrap();
    assert_eq!((bench.read(3), bench.read(5)), (0, 5));
    bench.exit(&[(0..8, DYNAMIC | FINALIZE)]);
    assert!(bench.is_empty());
}

#[test]
fn absent_and_partly_present_items() {
    let bench = Bench::new();
    assert!(bench.enter(&[(0..8, PRESENT)]).unwrap_err().contains("'a' (8 bytes"));
    bench.enter(&[(0..8, NO_CREATE), (20..20, TO | PRESENT)]).unwrap();
    assert!(bench.is_empty());
    bench.enter(&[(8..16, TO)]).unwrap();
    assert!(bench.enter(&[(0..12, TO)]).unwrap_err().contains("partly present"));
    bench.enter(&[(0..64, TO | FROM | IMPLICIT)]).unwrap();
    assert_eq!(bench.address(0), None);
    bench.exit(&[(8..16, 0)]);
    bench.write(8, 80);
    bench.exit(&[(0..64, TO | FROM | IMPLICIT)]);
    assert_eq!((bench.host[7].get(), bench.host[8].get()), (7, 80));
}

#[test]
fn attached_pointers_keep_both_values() {
    let bench = Bench::new();
    let pointer = bench.at(8).cast::<*mut u8>();
    let mut maps = bench.maps(&[(36..48, TO), (0..24, TO | FROM)]);
    maps[0].pointer = pointer;
    let on_device = || bench.memory.with(bench.address(8).unwrap(), 8, |bytes| bytes.to_vec()).unwrap();
    // SAFETY: the items and the pointer lie in `host`.
    unsafe {
        pointer.write_unaligned(bench.at(32));
        bench.device.data().enter(&maps).unwrap();
        bench.device.data().update(&maps[1..]).unwrap();
        assert_eq!(on_device(), (bench.address(36).unwrap() - 4).to_ne_bytes());
        assert_eq!(pointer.read_unaligned(), bench.at(32));
        bench.device.data().exit(&maps).unwrap();
        assert_eq!(pointer.read_unaligned(), bench.at(32));
    }
    assert!(bench.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn overlapping_items_add_up(items in prop::collection::vec((0..48usize, 1..16usize, 0..4u32), 1..6)) {
        let bench = Bench::new();
        let items: Vec<Item> = items.iter().map(|&(start, size, flags)| (start..start + size, flags)).collect();
        let covers = |offset, flag| items.iter().any(|(bytes, flags)| bytes.contains(&offset) && flags & flag == flag);
        bench.enter(&items).unwrap();
        for offset in 0..64 {
            prop_assert_eq!(bench.address(offset).is_some(), covers(offset, 0));
            if covers(offset, 0) {
                prop_assert_eq!(bench.address(offset).unwrap() % 16, bench.at(offset).addr() % 16);
                prop_assert_eq!(bench.read(offset), if covers(offset, TO) { offset as u8 } else { 0xAA });
                bench.write(offset, 200);
            }
        }
        bench.exit(&items);
        for offset in 0..64 {
            prop_assert_eq!(bench.host[offset].get(), if covers(offset, FROM) { 200 } else { offset as u8 });
        }
        prop_assert!(bench.is_empty());
    }
}
