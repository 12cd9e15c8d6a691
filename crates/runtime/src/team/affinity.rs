//! Binds threads to CPUs when `OMP_PROC_BIND` asks. Each CPU of the initial affinity mask is one place.

use std::cell::Cell;
use std::sync::OnceLock;

use super::Region;
use crate::settings::Bind;

/// Consecutive places, as the first one and their number.
type Partition = (usize, usize);

thread_local! {
    static BOUND_TO: Cell<Option<usize>> = const { Cell::new(None) };
}

fn places() -> &'static [usize] {
    static PLACES: OnceLock<Vec<usize>> = OnceLock::new();
    PLACES.get_or_init(|| {
        // SAFETY: an all-zero set is valid, and the size is the set's own. A failure leaves it empty.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&set), &mut set);
            (0..libc::CPU_SETSIZE as usize).filter(|&cpu| libc::CPU_ISSET(cpu, &set)).collect()
        }
    })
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

#[cold]
pub(super) fn bind(region: &Region, number: usize) {
    let places = places();
    if places.is_empty() {
        return;
    }
    let (place, _) = locate(region, number, places.len());
    if BOUND_TO.replace(Some(place)) != Some(place) {
        // SAFETY: an all-zero set is valid, and the CPU came from a set of the same size.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(places[place], &mut set);
            libc::sched_setaffinity(0, size_of_val(&set), &set);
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
