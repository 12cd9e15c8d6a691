//! The present table, which both languages share: which host bytes have a copy on a device.
//!
//! A directive counts each block of present data once, however many of its items fall inside it.
//!
//! Presence is not storage. The parts of one object that a directive names share one span of storage, so
//! that device code finds all from one address. In OpenACC each has its own counts, and in OpenMP they
//! share theirs. What is later put between them has its own.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

use abi::{Map, map};

use super::storage::{Owner, Spans};
use super::transfer::Transfer;
use super::{Device, Result, Variable};

const POINTER: usize = size_of::<usize>();
#[derive(Default)]
pub struct Table {
    /// Disjoint, by host address.
    blocks: BTreeMap<usize, Block>,
    /// The attach counts of present pointers, by host address.
    attached: BTreeMap<usize, Attachment>,
    spans: Spans,
    /// How many of the program's declared variables are present.
    declared: usize,
    /// The device uses the host's memory, so everything is present at its own address.
    is_unified: bool,
}

#[derive(Default)]
struct Attachment {
    count: u64,
    /// What the device's copy of the pointer holds.
    value: usize,
}

#[derive(Clone, Copy, Default)]
struct Block {
    start: usize,
    end: usize,
    /// From a host address to its device address, wrapping.
    distance: usize,
    owner: Owner,
    structured: u64,
    dynamic: u64,
    /// It has the same counts as the other joint blocks of its span.
    is_joint: bool,
    /// How many jobs the device's queues had been given when the block was made.
    birth: u64,
}

/// A device's table, locked. The methods that take items require that they describe valid host memory.
pub struct Data<'a> {
    pub(super) device: &'a Device,
    pub(super) table: MutexGuard<'a, Table>,
    /// Where transfers are collected, if they are for a queue.
    pub(super) deferred: Option<Vec<Transfer>>,
}

fn extent(item: &Map) -> Range<usize> {
    item.host.addr()..item.host.addr().saturating_add(item.size as usize)
}

/// A section of a null pointer names nothing, whatever its length.
fn is_empty(item: &Map) -> bool {
    item.size == 0 || item.host.is_null()
}

fn has(item: &Map, flags: u32) -> bool {
    item.flags & flags != 0
}

fn describe(item: &Map) -> String {
    // SAFETY: an item's name is null or a constant C string.
    let name = (!item.name.is_null()).then(|| unsafe { CStr::from_ptr(item.name) }.to_string_lossy());
    let name = name.map_or("the data".into(), |name| format!("'{name}'"));
    format!("{name} ({} bytes at {:p})", item.size, item.host)
}

impl Data<'_> {
    unsafe fn transfer(&mut self, transfer: Transfer) -> Result<()> {
        let Some(deferred) = &mut self.deferred else {
            // SAFETY: the caller's guarantee.
            return unsafe { transfer.run(self.device.backend()) };
        };
        deferred.push(transfer);
        Ok(())
    }

    fn reach_host_memory(&self) -> Result<()> {
        let backend = self.device.backend();
        let reaches = backend.properties()?.reaches_host_memory.then(|| backend.share_host_memory());
        reaches.ok_or("the program needs a device that can use the host's memory, and this GPU cannot".into())
    }

    pub fn is_unified(&self) -> bool {
        self.table.is_unified
    }

    pub fn unify(&mut self) -> Result<()> {
        if !self.table.is_unified {
            self.reach_host_memory()?;
        }
        self.table.is_unified = true;
        Ok(())
    }

    fn overlapping(&self, bytes: Range<usize>) -> Option<Block> {
        if self.table.is_unified {
            return Some(Block { end: usize::MAX, ..Block::default() });
        }
        let blocks = &self.table.blocks;
        let before = blocks.range(..=bytes.start).next_back().filter(|(_, block)| block.end > bytes.start);
        before.or_else(|| blocks.range(bytes).next()).map(|(_, block)| *block)
    }

    /// The first block that an item overlaps, if any. An item that lies partly outside its storage is an error.
    fn find(&self, item: &Map) -> Result<Option<Block>> {
        let bytes = extent(item);
        let is_outside = |block: &Block| {
            (bytes.start < block.start || bytes.end > block.end)
                && self.table.spans.around(&bytes).is_none_or(|(owner, _)| owner != block.owner)
        };
        match self.overlapping(bytes.clone()) {
            Some(block) if !has(item, map::IMPLICIT) && is_outside(&block) => {
                let size = block.end - block.start;
                Err(format!(
                    "{} is only partly present on the device, which holds the {size} bytes at {:#x}",
                    describe(item),
                    block.start
                ))
            }
            found => Ok(found),
        }
    }

    /// The items that are present, each with its block.
    fn locate<'m>(&self, items: &'m [Map]) -> Result<Vec<(&'m Map, Block)>> {
        let mut found = Vec::with_capacity(items.len());
        // An empty item is still asked for where presence is all that it is there for.
        let is_probe = |item: &Map| item.flags == map::PRESENT | map::IMPLICIT && !item.host.is_null();
        for item in items.iter().filter(|item| !has(item, map::COVER)) {
            if is_empty(item) && !is_probe(item) {
                let is_counted = has(item, map::POINT) && !has(item, map::IMPLICIT);
                let block = is_counted.then(|| self.overlapping(item.host.addr()..item.host.addr()));
                found.extend(block.flatten().map(|block| (item, block)));
                continue;
            }
            match self.find(item)? {
                Some(block) if has(item, map::IMPLICIT) || extent(item).end <= block.end => {
                    found.push((item, block))
                }
                Some(first) => {
                    found.extend(
                        self.table
                            .blocks
                            .range(first.start..extent(item).end)
                            .map(|(_, &block)| (item, block)),
                    );
                }
                None if has(item, map::PRESENT) => {
                    return Err(format!("{} is not present on the device", describe(item)));
                }
                None => {}
            }
        }
        Ok(found)
    }

    pub fn distance(&self, host: usize, size: usize) -> Option<usize> {
        self.overlapping(host..host.saturating_add(size)).map(|block| block.distance)
    }

    pub fn contains(&self, host: usize, size: usize) -> bool {
        let Some(first) = self.overlapping(host..host) else { return false };
        let next = |last: &Block| {
            self.table.blocks.get(&last.end).filter(|it| it.distance == last.distance).copied()
        };
        std::iter::successors(Some(first), next).any(|block| size <= block.end - host)
    }

    /// As [`Self::distance`], also from an address between present parts of one object.
    pub fn reach(&self, host: usize, size: usize) -> Option<usize> {
        self.distance(host, size)
            .or_else(|| Some(self.table.spans.around(&(host..host.saturating_add(1)))?.1))
    }

    pub fn host_address(&self, device: usize) -> Option<usize> {
        if self.table.is_unified {
            return Some(device);
        }
        self.table.blocks.values().find_map(|block| {
            Some(device.wrapping_sub(block.distance)).filter(|host| (block.start..block.end).contains(host))
        })
    }

    /// Makes the declared variables present, with a count that nothing takes away.
    pub(super) fn declare(&mut self, variables: &[Variable]) -> Result<()> {
        let fresh = &variables[std::mem::replace(&mut self.table.declared, variables.len())..];
        for &Variable { start, size, ref initial, .. } in fresh.iter().filter(|variable| variable.size != 0) {
            // Every object that defines a common variable declares it.
            if self.overlapping(start..start + size).is_none() {
                let address = self
                    .device
                    .backend
                    .allocate(size)?
                    .ok_or("the device has no memory left for the program's variables")?;
                self.device.backend.zero(address, size)?;
                // SAFETY: the bytes are the runtime's own.
                unsafe { self.device.backend.upload(address, initial.as_ptr(), initial.len())? };
                let (distance, owner) = (address.wrapping_sub(start), Owner::Block(address));
                self.table.blocks.insert(
                    start,
                    Block { start, end: start + size, distance, owner, structured: 1, ..Block::default() },
                );
            }
        }
        for &[pointer, value, target] in fresh.iter().flat_map(|variable| &variable.pointers) {
            let target = self.distance(target, 0);
            if let Some((own, value)) = self.distance(pointer, 0).zip(target.map(|it| value.wrapping_add(it)))
            {
                self.table.attached.insert(pointer, Attachment { count: 1, value });
                // SAFETY: it touches no host memory.
                unsafe {
                    self.transfer(Transfer::Write {
                        to: pointer.wrapping_add(own),
                        bytes: value.to_ne_bytes().into(),
                    })?
                };
            }
        }
        Ok(())
    }

    pub unsafe fn enter(&mut self, items: &[Map]) -> Result<()> {
        self.create_absent(items)?;
        let found = self.locate(items)?;
        // `found` holds the counts as they were, so only the blocks made just now have none.
        let is_new = |block: &Block| block.structured + block.dynamic == 0 && block.owner != Owner::User;
        for (item, block) in found.iter().filter(|(item, block)| has(item, map::ZERO) && is_new(block)) {
            let bytes = clip(item, block);
            // SAFETY: it touches no host memory.
            unsafe {
                self.transfer(Transfer::Zero {
                    to: bytes.start.wrapping_add(block.distance),
                    size: bytes.len(),
                })?
            };
        }
        let mut last_copied = 0..0;
        for (item, block) in &found {
            let is_copied = has(item, map::TO) && (is_new(block) || has(item, map::ALWAYS));
            if is_copied && std::mem::replace(&mut last_copied, clip(item, block)) != last_copied {
                // SAFETY: the caller's guarantee.
                unsafe { self.copy(item, block, map::TO)? };
            }
            self.table.blocks.entry(block.start).and_modify(|live| match has(item, map::DYNAMIC) {
                true => live.dynamic = block.dynamic + 1,
                false => live.structured = block.structured + 1,
            });
        }
        self.share_counts(&found);
        for item in items.iter().filter(|item| !item.pointer.is_null()) {
            if let Some(distance) = self.distance(item.host.addr(), item.size as usize) {
                // SAFETY: the caller's guarantee.
                unsafe { self.attach(item.pointer, distance)? };
            }
        }
        Ok(())
    }

    /// Gives the new counts of the joint blocks to those that they are joined with, and returns all of these.
    fn share_counts(&mut self, found: &[(&Map, Block)]) -> Vec<Block> {
        let (Table { blocks, spans, .. }, mut counts) = (&mut *self.table, BTreeMap::new());
        for live in found.iter().filter(|(_, block)| block.is_joint).map(|(_, block)| &blocks[&block.start]) {
            if let Owner::Span(start) = live.owner {
                // A part that was deleted takes the others with it.
                let least = counts.entry(start).or_insert((live.structured, live.dynamic));
                *least = (least.0.min(live.structured), least.1.min(live.dynamic));
            }
        }
        let mut joined = Vec::new();
        for (start, count) in counts {
            for (_, block) in blocks.range_mut(spans.extent(start)).filter(|(_, block)| block.is_joint) {
                (block.structured, block.dynamic) = count;
                joined.push(*block);
            }
        }
        joined
    }

    /// Makes one block, without references, for each run of overlapping absent items.
    fn create_absent(&mut self, items: &[Map]) -> Result<()> {
        let (mut absent, mut covers) = (Vec::new(), Vec::new());
        for item in items.iter().filter(|item| !is_empty(item) && !has(item, map::PRESENT | map::NO_CREATE)) {
            if has(item, map::COVER) {
                covers.extend(Some(extent(item)).filter(|bytes| self.overlapping(bytes.clone()).is_none()));
                continue;
            }
            match self.find(item)? {
                None if has(item, map::SELF) => self.reach_host_memory()?,
                Some(block) if has(item, map::SELF) && block.distance != 0 => {
                    return Err(format!(
                        "{} has a 'self' map, but the device holds a copy of it",
                        describe(item)
                    ));
                }
                None => absent.push((extent(item), item)),
                Some(_) => {}
            }
        }
        join_overlapping(&mut absent);
        let (birth, backend) = (self.device.queues.submitted.load(Relaxed), self.device.backend());
        // A cover and the runs that it touches are one stretch, which needs a span if it holds several runs.
        let mut stretches: Vec<_> = covers.into_iter().map(|bytes| (bytes, ())).collect();
        if !stretches.is_empty() {
            stretches.extend(absent.iter().map(|(bytes, _)| (bytes.clone(), ())));
            join_overlapping(&mut stretches);
        }
        let runs_before = |address| absent.partition_point(|(run, _)| run.start < address);
        let mut new_spans = Vec::new();
        for (bytes @ Range { start, end }, ()) in stretches {
            if runs_before(end) - runs_before(start) > 1 && self.table.spans.add(bytes, backend)? {
                new_spans.push(start);
            }
        }
        for (bytes, item) in absent {
            let Some((owner, distance)) = self.table.spans.place(&bytes, backend)? else {
                return Err(format!("the device has no memory left for {}", describe(item)));
            };
            let is_joint = has(item, map::JOINT)
                && matches!(owner, Owner::Span(start) if new_spans.binary_search(&start).is_ok());
            let Range { start, end } = bytes;
            let block = Block { start, end, distance, owner, is_joint, birth, ..Block::default() };
            self.table.blocks.insert(bytes.start, block);
        }
        Ok(())
    }

    pub unsafe fn exit(&mut self, items: &[Map]) -> Result<()> {
        let found = self.locate(items)?;
        for (item, block) in &found {
            self.table.blocks.entry(block.start).and_modify(|live| {
                if has(item, map::FINALIZE) {
                    live.dynamic = 0;
                } else if has(item, map::DYNAMIC) {
                    live.dynamic = live.dynamic.min(block.dynamic.saturating_sub(1));
                }
                if !has(item, map::DYNAMIC) {
                    live.structured = block.structured.saturating_sub(1);
                }
            });
        }
        let joined = self.share_counts(&found);
        let is_dead = |table: &Table, block: &Block| {
            let live = table.blocks.get(&block.start);
            live.is_some_and(|live| live.structured + live.dynamic == 0 && live.owner != Owner::User)
        };
        // Work that was queued during a block's life may still use it.
        let submitted = self.device.queues.submitted.load(Relaxed);
        let is_in_use = |(_, block): &(&Map, Block)| block.birth != submitted && is_dead(&self.table, block);
        if self.deferred.is_none() && found.iter().any(is_in_use) {
            self.device.queues.finish()?;
        }
        for item in items.iter().filter(|item| !item.pointer.is_null()) {
            if is_empty(item) || self.find(item)?.is_some() {
                // SAFETY: the caller's guarantee.
                unsafe { self.detach(item.pointer, has(item, map::FINALIZE))? };
            }
        }
        for (item, block) in &found {
            if has(item, map::FROM) && (has(item, map::ALWAYS) || is_dead(&self.table, block)) {
                // SAFETY: the caller's guarantee.
                unsafe { self.copy(item, block, map::FROM)? };
            }
        }
        for block in found.iter().map(|(_, block)| block).chain(&joined) {
            if is_dead(&self.table, block) {
                self.remove(block)?;
            }
        }
        Ok(())
    }

    fn remove(&mut self, block: &Block) -> Result<()> {
        self.table.blocks.remove(&block.start);
        let mut bytes = block.start..block.end;
        let unused = self.table.spans.leave(block.owner, &mut bytes);
        self.table.attached.extract_if(bytes, |_, _| true).for_each(drop);
        // SAFETY: it touches no host memory.
        unused.map_or(Ok(()), |address| unsafe { self.transfer(Transfer::Free(address)) })
    }

    /// Drops all present data without copying it back.
    pub fn clear(&mut self) -> Result<()> {
        self.table.declared = 0;
        std::mem::take(&mut self.table.blocks).values().try_for_each(|block| self.remove(block))
    }

    pub unsafe fn update(&mut self, items: &[Map]) -> Result<()> {
        for (item, block) in self.locate(items)? {
            for direction in [map::TO, map::FROM].into_iter().filter(|&direction| has(item, direction)) {
                // SAFETY: the caller's guarantee.
                unsafe { self.copy(item, &block, direction)? };
            }
        }
        Ok(())
    }

    /// Copies around attached pointers, whose two values differ on purpose.
    unsafe fn copy(&mut self, item: &Map, block: &Block, direction: u32) -> Result<()> {
        if block.distance == 0 {
            return Ok(());
        }
        let bytes = clip(item, block);
        crate::profile::copied(Some(item), direction, bytes.len());
        let pointers = self.table.attached.range(bytes.start.saturating_sub(POINTER - 1)..bytes.end);
        let pointers: Vec<_> = pointers.map(|(&pointer, _)| pointer).collect();
        let mut start = bytes.start;
        for end in pointers.into_iter().chain([bytes.end]) {
            if start < end {
                let (host, device) = (item.host.with_addr(start), start.wrapping_add(block.distance));
                let size = end - start;
                // SAFETY: the bytes lie within the item and within its block.
                unsafe {
                    self.transfer(match direction {
                        map::FROM => Transfer::Download { to: host.expose_provenance(), from: device, size },
                        _ if has(item, map::TEMPORARY) && self.deferred.is_some() => Transfer::Write {
                            to: device,
                            bytes: std::slice::from_raw_parts(host, size).to_vec(),
                        },
                        _ => Transfer::Upload { to: device, from: host.expose_provenance(), size },
                    })?;
                }
            }
            start = end.saturating_add(POINTER);
        }
        Ok(())
    }

    /// Points the device copy of a pointer, if it has one, at the device copy of its target.
    pub unsafe fn attach(&mut self, pointer: *mut *mut u8, distance: usize) -> Result<()> {
        let has_copy = self.contains(pointer.addr(), POINTER)
            || self.table.spans.around(&(pointer.addr()..pointer.addr() + POINTER)).is_some();
        if self.table.is_unified || !has_copy {
            return Ok(());
        }
        // SAFETY: the caller's guarantee.
        let value = unsafe { pointer.read_unaligned() }.addr().wrapping_add(distance);
        let attachment = self.table.attached.entry(pointer.addr()).or_default();
        attachment.count += 1;
        if std::mem::replace(&mut attachment.value, value) == value && attachment.count > 1 {
            return Ok(());
        }
        // SAFETY: the caller's guarantee.
        unsafe { self.write_pointer(pointer, distance) }
    }

    pub unsafe fn detach(&mut self, pointer: *mut *mut u8, finalize: bool) -> Result<()> {
        let Some(Attachment { count, .. }) = self.table.attached.get_mut(&pointer.addr()) else {
            return Ok(());
        };
        *count -= 1;
        if *count != 0 && !finalize {
            return Ok(());
        }
        self.table.attached.remove(&pointer.addr());
        // SAFETY: the caller's guarantee.
        unsafe { self.write_pointer(pointer, 0) }
    }

    unsafe fn write_pointer(&mut self, pointer: *mut *mut u8, distance: usize) -> Result<()> {
        let Some(to_device) = self.reach(pointer.addr(), 0) else { return Ok(()) };
        // SAFETY: the pointer is present, so it is valid on both sides.
        unsafe {
            let value = pointer.read_unaligned().addr().wrapping_add(distance).to_ne_bytes();
            self.transfer(Transfer::Write { to: pointer.addr().wrapping_add(to_device), bytes: value.into() })
        }
    }

    /// Makes host bytes present in device storage that the user owns.
    pub fn associate(&mut self, start: usize, size: usize, device: usize) -> Result<()> {
        let (end, distance) = (start.saturating_add(size), device.wrapping_sub(start));
        match self.overlapping(start..end) {
            Some(block) if (block.start, block.distance, block.owner) == (start, distance, Owner::User) => {
                Ok(())
            }
            Some(_) => Err(format!("the data at {start:#x} is already present on the device")),
            None if size == 0 => Ok(()),
            None => {
                let block = Block {
                    start,
                    end,
                    distance,
                    birth: self.device.queues.submitted.load(Relaxed),
                    ..Block::default()
                };
                self.table.blocks.insert(start, block);
                Ok(())
            }
        }
    }

    pub fn disassociate(&mut self, start: usize) -> Result<()> {
        match self.table.blocks.get(&start).copied() {
            Some(block @ Block { owner: Owner::User, structured: 0, .. }) => self.remove(&block),
            Some(Block { owner: Owner::User, .. }) => {
                Err(format!("the data at {start:#x} is in use by a region"))
            }
            _ => Err(format!("the data at {start:#x} was not mapped to the program's own device storage")),
        }
    }
}

/// Sorts the ranges, and lets the first of each overlapping run grow over the others.
fn join_overlapping<T>(ranges: &mut Vec<(Range<usize>, T)>) {
    ranges.sort_by_key(|(bytes, _)| bytes.start);
    ranges.dedup_by(|(next, _), (run, _)| {
        let overlaps = next.start < run.end;
        if overlaps {
            run.end = run.end.max(next.end);
        }
        overlaps
    });
}

/// The part of an item that a block holds.
fn clip(item: &Map, block: &Block) -> Range<usize> {
    let bytes = extent(item);
    bytes.start.max(block.start)..bytes.end.min(block.end)
}
