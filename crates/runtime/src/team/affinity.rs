//! Binds threads to places when `OMP_PROC_BIND` or `OMP_PLACES` asks.

use std::cell::Cell;

use super::{Member, Region};
use crate::places;
use crate::settings::{Bind, settings};

/// Consecutive places, as the first one and their number.
type Partition = (usize, usize);

thread_local! {
    static BOUND_TO: Cell<Option<usize>> = const { Cell::new(None) };
}

/// A member's place and partition, which follow from those of its parent.
fn locate(region: &Region, number: usize, places: usize) -> (usize, Partition) {
    let Some(parent) = region.parent else { return (0, (0, places)) };
    let (place, (first, length)) = locate(&parent.team().region(), parent.number(), places);
    assign(region.bind, number, region.size as usize, place, (first, length))
}

fn assign(bind: Bind, number: usize, size: usize, place: usize, partition: Partition) -> (usize, Partition) {
    let (first, length) = partition;
    let after = |steps: usize| first + (place - first + steps) % length;
    match bind {
        Bind::False | Bind::Primary => (place, partition),
        Bind::Close if size <= length => (after(number), partition),
        Bind::Close => (after(number * length / size), partition),
        Bind::True | Bind::Spread if size > length => {
            let place = after(number * length / size);
            (place, (place, 1))
        }
        Bind::True | Bind::Spread => {
            // The primary thread stays in the part that holds its place; the others take the next parts.
            let part = (((place - first + 1) * size - 1) / length + number) % size;
            let (begin, end) = (first + part * length / size, first + (part + 1) * length / size);
            (if number == 0 { place } else { begin }, (begin, end - begin))
        }
    }
}

impl Member {
    /// None for a thread that is not bound.
    pub fn place(&self) -> Option<(usize, Partition)> {
        let (region, places) = (self.team().region(), settings().places.len());
        (region.icvs.bind != Bind::False && places > 0).then(|| locate(&region, self.number(), places))
    }

    pub fn partition(&self) -> std::ops::Range<usize> {
        self.place().map_or(0..settings().places.len(), |(_, (first, length))| first..first + length)
    }

    #[cold]
    pub(super) fn settle(&'static self) {
        if let Some((place, _)) = self.place()
            && BOUND_TO.replace(Some(place)) != Some(place)
        {
            places::bind_to(&settings().places[place]);
        }
        if self.icvs().displays_affinity {
            crate::display::changed_affinity(self);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn team(bind: Bind, size: usize, place: usize) -> Vec<usize> {
        (0..size).map(|number| assign(bind, number, size, place, (0, 8)).0).collect()
    }

    #[test]
    fn policies() {
        assert_eq!(team(Bind::Primary, 3, 2), [2, 2, 2]);
        assert_eq!(team(Bind::Close, 3, 6), [6, 7, 0]);
        assert_eq!(team(Bind::Spread, 4, 0), [0, 2, 4, 6]);
        assert_eq!(team(Bind::Spread, 2, 5), [5, 0]);
        assert_eq!(team(Bind::Close, 16, 0)[..4], [0, 0, 1, 1]);
    }
}
