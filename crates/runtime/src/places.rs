//! The places that threads are bound to, and the syntax of `OMP_PLACES`.

use std::collections::BTreeSet;

/// The numbers of its CPUs.
pub type Place = BTreeSet<usize>;

const CPUS: usize = libc::CPU_SETSIZE as usize;

/// The CPUs that the calling thread may run on.
pub fn allowed() -> Place {
    // SAFETY: an all-zero set is valid, and the size is the set's own. A failure leaves it empty.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        (0..CPUS).filter(|&cpu| libc::CPU_ISSET(cpu, &set)).collect()
    }
}

pub fn bind_to(place: &Place) {
    // SAFETY: an all-zero set is valid, and each CPU came from a set of the same size.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        place.iter().for_each(|&cpu| libc::CPU_SET(cpu, &mut set));
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

/// Leaves out the CPUs that are not `allowed`, and the places that this empties.
pub fn parse(text: &str, allowed: &Place) -> Option<Vec<Place>> {
    let text: String = text.split_whitespace().collect();
    let places = if text.starts_with(char::is_alphabetic) { named(&text, allowed)? } else { listed(&text)? };
    let usable: Vec<Place> =
        places.iter().map(|place| place & allowed).filter(|place| !place.is_empty()).collect();
    (!usable.is_empty()).then_some(usable)
}

/// name ("(" count (":" stride)? ")")?
fn named(text: &str, allowed: &Place) -> Option<Vec<Place>> {
    let (name, limits) = text
        .strip_suffix(')')
        .map_or(Some((text, None)), |text| text.split_once('(').map(|(name, it)| (name, Some(it))))?;
    // What the CPUs of one place have in common.
    let key = |cpu: usize| {
        let directory = format!("/sys/devices/system/cpu/cpu{cpu}");
        let read = |file: &str| std::fs::read_to_string(format!("{directory}/{file}")).ok();
        let found = match name {
            "threads" => Some(cpu.to_string()),
            "cores" => read("topology/thread_siblings_list").or(Some(cpu.to_string())),
            "sockets" => read("topology/physical_package_id"),
            "ll_caches" => {
                (0..8).rev().find_map(|level| read(&format!("cache/index{level}/shared_cpu_list")))
            }
            "numa_domains" => {
                let entries = std::fs::read_dir(&directory).into_iter().flatten().flatten();
                entries
                    .map(|entry| entry.file_name().to_string_lossy().into_owned())
                    .find(|name| name.starts_with("node"))
            }
            _ => return None,
        };
        Some(found.unwrap_or_default())
    };
    let mut places: Vec<(String, Place)> = Vec::new();
    for &cpu in allowed {
        let key = key(cpu)?;
        match places.iter_mut().find(|(other, _)| *other == key) {
            Some((_, place)) => _ = place.insert(cpu),
            None => places.push((key, [cpu].into())),
        }
    }
    let (count, stride) = limits.map_or(Some((CPUS, 1)), repetition)?;
    Some(
        places
            .into_iter()
            .map(|(_, place)| place)
            .step_by(usize::try_from(stride).ok().filter(|&it| it > 0)?)
            .take(count)
            .collect(),
    )
}

/// count (":" stride)?
fn repetition(text: &str) -> Option<(usize, isize)> {
    let (count, stride) = text.split_once(':').unwrap_or((text, "1"));
    Some((
        count.parse().ok().filter(|count| (1..=CPUS).contains(count))?,
        stride.parse::<i32>().ok()? as isize,
    ))
}

/// item ("," item)*, where an item is "!" unit, or unit (":" count (":" stride)?)?
fn repeated(text: &str, unit: impl Fn(&str) -> Option<Place>) -> Option<Vec<Place>> {
    let (mut found, mut depth) = (Vec::new(), 0);
    let is_separator = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    };
    for item in text.split(is_separator) {
        if let Some(excluded) = item.strip_prefix('!') {
            let excluded = unit(excluded)?;
            found.retain(|place| *place != excluded);
            continue;
        }
        let (first, rest) =
            item.split_at(item.find('}').map(|brace| brace + 1).or(item.find(':')).unwrap_or(item.len()));
        let (first, (count, stride)) =
            (unit(first)?, if rest.is_empty() { (1, 1) } else { repetition(rest.strip_prefix(':')?)? });
        for distance in (0..count as isize).map(|index| index * stride) {
            found.push(first.iter().map(|cpu| cpu.checked_add_signed(distance)).collect::<Option<_>>()?);
        }
    }
    Some(found)
}

fn listed(text: &str) -> Option<Vec<Place>> {
    let cpu = |text: &str| Some(Place::from([text.parse().ok()?]));
    repeated(text, |place| match place.strip_prefix('{') {
        Some(inner) => Some(repeated(inner.strip_suffix('}')?, cpu)?.into_iter().flatten().collect()),
        None => cpu(place),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(text: &str) -> Option<Vec<Vec<usize>>> {
        parse(text, &(0..8).collect()).map(|places| places.into_iter().map(Vec::from_iter).collect())
    }

    #[test]
    fn lists_and_names() {
        assert_eq!(places("{0, 1}, {2:2}"), Some(vec![vec![0, 1], vec![2, 3]]));
        assert_eq!(places("{0:2:4}:3:2"), Some(vec![vec![0, 4], vec![2, 6], vec![4]]));
        assert_eq!(places("{0:4,!1},5:2:-1,!4"), Some(vec![vec![0, 2, 3], vec![5]]));
        assert_eq!(places("threads(2:3)"), Some(vec![vec![0], vec![3]]));
        for bad in ["", "{", "{0}:0", "{9}", "0:3:-1", "rooms", "cores(0)", "{0}x"] {
            assert_eq!(places(bad), None, "{bad}");
        }
    }
}
