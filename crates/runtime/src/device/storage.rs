//! The device memory that present data lies in.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Backend, Result};

/// A copy keeps its host address modulo this, since code may rely on the alignment of the whole object
/// when only a part of it is mapped.
const KEPT_ALIGNMENT: usize = 16;

/// Whose storage a block of present data lies in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Owner {
    /// The user supplied it, and only the user removes the block.
    #[default]
    User,
    /// The block's own allocation.
    Block(usize),
    /// That of the span with this start.
    Span(usize),
}

/// Storage for several parts of one object, and for all that lies between them.
struct Span {
    end: usize,
    allocation: usize,
    distance: usize,
    blocks: usize,
}

/// Disjoint, by host address.
#[derive(Default)]
pub struct Spans(BTreeMap<usize, Span>);

/// An allocation for some host bytes, and the distance from those to their copy.
fn allocate(bytes: &Range<usize>, backend: &dyn Backend) -> Result<Option<(usize, usize)>> {
    let padding = bytes.start % KEPT_ALIGNMENT;
    let address = backend.allocate(bytes.len().saturating_add(padding))?;
    Ok(address.map(|address| (address, (address + padding).wrapping_sub(bytes.start))))
}

impl Spans {
    /// The span that holds all the bytes, and its distance.
    pub fn around(&self, bytes: &Range<usize>) -> Option<(Owner, usize)> {
        let (&start, span) = self.0.range(..=bytes.start).next_back()?;
        (bytes.end <= span.end).then_some((Owner::Span(start), span.distance))
    }

    pub fn extent(&self, start: usize) -> Range<usize> {
        start..self.0.get(&start).map_or(start, |span| span.end)
    }

    /// The caller then places blocks in it. If there is no room for all the bytes, the result is false, and each
    /// block gets its own.
    pub fn add(&mut self, bytes: Range<usize>, backend: &dyn Backend) -> Result<bool> {
        let is_free = self.0.range(..bytes.end).next_back().is_none_or(|(_, span)| span.end <= bytes.start);
        if is_free && let Some((allocation, distance)) = allocate(&bytes, backend)? {
            self.0.insert(bytes.start, Span { end: bytes.end, allocation, distance, blocks: 0 });
            return Ok(true);
        }
        Ok(false)
    }

    /// Storage for a new block, and its distance. None if the device is full.
    pub fn place(&mut self, bytes: &Range<usize>, backend: &dyn Backend) -> Result<Option<(Owner, usize)>> {
        let Some(found @ (Owner::Span(start), _)) = self.around(bytes) else {
            return Ok(allocate(bytes, backend)?.map(|(address, distance)| (Owner::Block(address), distance)));
        };
        self.0.entry(start).and_modify(|span| span.blocks += 1);
        Ok(Some(found))
    }

    /// The allocation to free, now that a block has gone. `bytes` grows to all that goes with it.
    pub fn leave(&mut self, owner: Owner, bytes: &mut Range<usize>) -> Option<usize> {
        match owner {
            Owner::User => None,
            Owner::Block(address) => Some(address),
            Owner::Span(start) => {
                let span = self.0.get_mut(&start)?;
                span.blocks -= 1;
                let span = (span.blocks == 0).then(|| self.0.remove(&start))??;
                *bytes = start..span.end;
                Some(span.allocation)
            }
        }
    }
}
