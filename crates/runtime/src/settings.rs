//! The environment variables and the internal control variables (ICVs) that they initialise.

use std::sync::{Mutex, OnceLock, PoisonError};

use abi::schedule;

use crate::places::{self, Place};
use crate::report::warn;

pub const SUPPORTED_ACTIVE_LEVELS: u8 = u8::MAX;
pub const UNLIMITED_THREADS: u32 = i32::MAX as u32;
/// `omp_sched_auto`, which compiled code never passes.
pub const SCHEDULE_AUTO: u32 = 4;

/// The values of `omp_proc_bind_t`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bind {
    #[default]
    False,
    True,
    Primary,
    Close,
    Spread,
}

/// The ICVs that each task has its own copy of.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Icvs {
    pub threads: u32,
    pub thread_limit: u32,
    pub default_device: i32,
    /// A kind of [`abi::schedule`], with or without `MONOTONIC`.
    pub schedule: u32,
    /// Zero for the kind's default.
    pub chunk: u32,
    pub max_active_levels: u8,
    pub dynamic: bool,
    pub bind: Bind,
    pub displays_affinity: bool,
    /// In [`ALLOCATORS`], or 0 for `OMP_ALLOCATOR`.
    pub allocator: u32,
    /// In [`THREAD_COUNTS`], or 0 for `OMP_NUM_THREADS`.
    pub nested_threads: u32,
}

/// Numbers the values of an ICV that is rarely set, from 1, so that every task has less to copy.
pub struct Rare<T>(Mutex<Vec<T>>);

pub static ALLOCATORS: Rare<usize> = Rare(Mutex::new(Vec::new()));
/// A team's size, and the list for the levels inside it.
pub static THREAD_COUNTS: Rare<(u32, u32)> = Rare(Mutex::new(Vec::new()));

impl<T: Copy + PartialEq> Rare<T> {
    pub fn intern(&self, value: T) -> u32 {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = values.iter().position(|&other| other == value).unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        });
        index as u32 + 1
    }

    #[cold]
    pub fn get(&self, number: u32) -> T {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[number as usize - 1]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum WaitPolicy {
    SpinBriefly,
    Active,
    Passive,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offload {
    Default,
    Mandatory,
    Disabled,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DeviceType {
    Host,
    Nvidia,
}

pub struct Settings {
    /// The CPUs that the affinity mask and the container's quota allow.
    pub cpus: u32,
    pub initial: Icvs,
    /// One entry for each nesting level.
    pub threads: Vec<u32>,
    pub bind: Vec<Bind>,
    pub stack_size: Option<usize>,
    pub wait_policy: WaitPolicy,
    pub places: Vec<Place>,
    pub affinity_format: String,
    pub cancellation: bool,
    pub allocator: usize,
    /// Zero for no preference.
    pub teams: u32,
    pub teams_thread_limit: u32,
    /// What `OMP_THREAD_LIMIT` leaves for teams, after the threads that are reserved for free agents.
    pub structured_thread_limit: u32,
    pub max_task_priority: u32,
    pub offload: Offload,
    pub acc_device_type: Option<DeviceType>,
    pub acc_device_num: u32,
}

/// Read at first use, so that a program may still set its affinity and variables in `main`.
pub fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Settings> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let settings = read();
        let is_asked = |text: &str| boolean(text).or((text == "verbose").then_some(true));
        if variable("OMP_DISPLAY_ENV", "true, false or verbose", is_asked) == Some(true) {
            crate::display::environment(&settings);
        }
        settings
    })
}

pub const POSITIVE: &str = "a positive integer, or a count such as n_cores";
pub const POSITIVES: &str = "a list of positive integers";

fn read() -> Settings {
    const NATURAL: &str = "a non-negative integer";
    for name in ["OMP_TOOL_LIBRARIES", "OMP_TOOL_VERBOSE_INIT", "OMP_DEBUG"] {
        if std::env::var(name).is_ok_and(|value| !value.is_empty() && !value.eq_ignore_ascii_case("disabled"))
        {
            warn(format_args!("{name} has no effect, because there is no interface for tools"));
        }
    }
    crate::gomp::undo_binding();
    let cpus = std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
    let threads =
        variable("OMP_NUM_THREADS", POSITIVES, |text| list(text, count)).unwrap_or_else(|| vec![cpus]);
    let allowed = places::allowed();
    let places = variable("OMP_PLACES", "a name such as cores, or a list such as {0:2},{2:2}", |text| {
        places::parse(text, &allowed)
    });
    let bind = variable("OMP_PROC_BIND", "true, false or a list of primary, close and spread", parse_bind)
        .unwrap_or_else(|| vec![if places.is_some() { Bind::True } else { Bind::False }]);
    let nested =
        variable("OMP_NESTED", "true or false", boolean).unwrap_or(threads.len() > 1 || bind.len() > 1);
    let max_active_levels = variable("OMP_MAX_ACTIVE_LEVELS", NATURAL, natural)
        .map(|levels| u8::try_from(levels).unwrap_or(SUPPORTED_ACTIVE_LEVELS))
        .unwrap_or(if nested { SUPPORTED_ACTIVE_LEVELS } else { 1 });
    let (schedule, chunk) =
        variable("OMP_SCHEDULE", "[modifier:]static|dynamic|guided|auto[,chunk]", parse_schedule)
            .unwrap_or((schedule::STATIC, 0));
    let default_device = variable(
        "OMP_DEFAULT_DEVICE",
        "a list of numbers, initial, invalid, default, and traits such as kind(gpu)",
        crate::device::parse_default,
    );
    let thread_limit = variable("OMP_THREAD_LIMIT", POSITIVE, count).unwrap_or(UNLIMITED_THREADS);
    let for_free_agents = variable(
        "OMP_THREADS_RESERVE",
        "a number, or structured(n),free_agent(n) within the thread limit",
        |text| parse_reserve(text, thread_limit),
    );
    let offload = variable("OMP_TARGET_OFFLOAD", "default, mandatory or disabled", |text| match text {
        "default" => Some(Offload::Default),
        "mandatory" => Some(Offload::Mandatory),
        "disabled" => Some(Offload::Disabled),
        _ => None,
    })
    .unwrap_or(Offload::Default);
    let initial = Icvs {
        threads: threads[0],
        thread_limit,
        default_device: default_device.unwrap_or_else(|| crate::device::first_device(offload)),
        schedule,
        chunk,
        max_active_levels,
        dynamic: variable("OMP_DYNAMIC", "true or false", boolean).unwrap_or(false),
        bind: bind[0],
        displays_affinity: variable("OMP_DISPLAY_AFFINITY", "true or false", boolean).unwrap_or(false),
        ..Icvs::default()
    };
    Settings {
        cpus,
        initial,
        threads,
        bind,
        places: places.unwrap_or_else(|| allowed.iter().map(|&cpu| [cpu].into()).collect()),
        affinity_format: std::env::var("OMP_AFFINITY_FORMAT")
            .unwrap_or_else(|_| "level %L thread %n of %N: CPUs %A".into()),
        cancellation: variable("OMP_CANCELLATION", "true or false", boolean).unwrap_or(false),
        allocator: variable(
            "OMP_ALLOCATOR",
            "an allocator, or a memory space with traits",
            crate::allocator::parse,
        )
        .unwrap_or(1),
        teams: variable("OMP_NUM_TEAMS", POSITIVE, count).unwrap_or(0),
        stack_size: variable("OMP_STACKSIZE", "a size such as 64M", parse_size),
        wait_policy: variable("OMP_WAIT_POLICY", "active or passive", |text| match text {
            "active" => Some(WaitPolicy::Active),
            "passive" => Some(WaitPolicy::Passive),
            _ => None,
        })
        .unwrap_or(WaitPolicy::SpinBriefly),
        teams_thread_limit: variable("OMP_TEAMS_THREAD_LIMIT", POSITIVE, count).unwrap_or(0),
        structured_thread_limit: match for_free_agents {
            Some(reserved @ 1..) if thread_limit != UNLIMITED_THREADS => thread_limit - reserved,
            _ => UNLIMITED_THREADS,
        },
        max_task_priority: variable("OMP_MAX_TASK_PRIORITY", NATURAL, natural).unwrap_or(0),
        offload,
        acc_device_type: variable(
            "ACC_DEVICE_TYPE",
            "host, multicore, nvidia or default",
            |text| match text {
                "host" | "multicore" => Some(Some(DeviceType::Host)),
                "nvidia" | "not_host" => Some(Some(DeviceType::Nvidia)),
                "default" => Some(None),
                _ => None,
            },
        )
        .flatten(),
        acc_device_num: variable("ACC_DEVICE_NUM", NATURAL, natural).unwrap_or(0),
    }
}

/// The host's value. `NAME_ALL` is for every device.
pub fn variable<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    first_variable(name, &["", "_ALL"], expected, parse)
}

/// The value for the GPU with this number.
pub fn device_variable<T>(
    name: &str,
    number: usize,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    first_variable(name, &[&format!("_DEV_{number}"), "_DEV", "_ALL"], expected, parse)
}

/// Values ignore case and surrounding space. An empty one counts as unset.
fn first_variable<T>(
    name: &str,
    suffixes: &[&str],
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    let (suffix, value) = suffixes.iter().find_map(|suffix| {
        Some((suffix, std::env::var_os([name, suffix].concat()).filter(|value| !value.is_empty())?))
    })?;
    let value = value.to_string_lossy();
    let parsed = parse(value.to_ascii_lowercase().trim());
    if parsed.is_none() {
        warn(format_args!("ignoring {name}{suffix}='{value}': expected {expected}"));
    }
    parsed
}

/// A positive number, or how many places of a kind there are.
pub fn count(text: &str) -> Option<u32> {
    match text.strip_prefix("n_") {
        Some(kind) if kind.starts_with(char::is_alphabetic) => {
            Some(places::parse(kind, &places::allowed())?.len() as u32)
        }
        _ => positive(text),
    }
}

/// How many threads are reserved for free agents. One always stays for teams.
fn parse_reserve(text: &str, limit: u32) -> Option<u32> {
    let mut reserved = [None; 2];
    match text {
        "structured" => {}
        "free_agent" => reserved[1] = Some(limit),
        _ if let Some(number) = natural(text) => reserved[0] = Some(number),
        _ => {
            for (kind, number) in list(text, |item| {
                let (kind, number) = item.strip_suffix(')')?.split_once('(')?;
                Some((
                    ["structured", "free_agent"].iter().position(|&it| it == kind.trim())?,
                    natural(number)?,
                ))
            })? {
                reserved[kind].replace(number).is_none().then_some(())?;
            }
        }
    }
    let [structured, free] = reserved.map(|number| number.unwrap_or(0));
    (structured + free <= limit).then_some(free.min(limit - 1))
}

fn natural(text: &str) -> Option<u32> {
    text.trim().parse::<i32>().ok()?.try_into().ok()
}

fn positive(text: &str) -> Option<u32> {
    natural(text).filter(|&number| number > 0)
}

fn boolean(text: &str) -> Option<bool> {
    text.parse().ok()
}

pub fn list<T>(text: &str, item: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    text.split(',').map(|part| item(part.trim())).collect()
}

fn parse_bind(text: &str) -> Option<Vec<Bind>> {
    match boolean(text) {
        Some(bound) => Some(vec![if bound { Bind::True } else { Bind::False }]),
        None => list(text, |policy| match policy {
            "primary" | "master" => Some(Bind::Primary),
            "close" => Some(Bind::Close),
            "spread" => Some(Bind::Spread),
            _ => None,
        }),
    }
}

fn parse_schedule(text: &str) -> Option<(u32, u32)> {
    let (modifier, rest) = text.split_once(':').unwrap_or(("nonmonotonic", text));
    let modifier = match modifier.trim() {
        "monotonic" => schedule::MONOTONIC,
        "nonmonotonic" => 0,
        _ => return None,
    };
    let (kind, chunk) = match rest.split_once(',') {
        Some((kind, chunk)) => (kind, positive(chunk)?),
        None => (rest, 0),
    };
    let kind = match kind.trim() {
        "static" => schedule::STATIC,
        "dynamic" => schedule::DYNAMIC,
        "guided" => schedule::GUIDED,
        "auto" => SCHEDULE_AUTO,
        _ => return None,
    };
    Some((kind | modifier, chunk))
}

fn parse_size(text: &str) -> Option<usize> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit: usize = match &text[number.len()..] {
        "b" => 1,
        "" | "k" => 1 << 10,
        "m" => 1 << 20,
        "g" => 1 << 30,
        _ => return None,
    };
    number.trim().parse::<usize>().ok().filter(|&size| size > 0)?.checked_mul(unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules() {
        assert_eq!(parse_schedule("guided, 4"), Some((schedule::GUIDED, 4)));
        assert_eq!(parse_schedule("monotonic : dynamic"), Some((schedule::DYNAMIC | schedule::MONOTONIC, 0)));
        for bad in ["", "fast", "static,0", "static,-1", "simd:static", "static,1,2"] {
            assert_eq!(parse_schedule(bad), None, "{bad}");
        }
    }

    #[test]
    fn sizes() {
        assert_eq!(parse_size("10"), Some(10 << 10));
        assert_eq!(parse_size("3 m"), Some(3 << 20));
        assert_eq!(parse_size("2000500b"), Some(2_000_500));
        for bad in ["m", "0", "-4k", "4t", "99999999999999g"] {
            assert_eq!(parse_size(bad), None, "{bad}");
        }
    }

    #[test]
    fn reservations() {
        for (text, reserved) in
            [("4", 0), ("structured", 0), ("free_agent", 7), ("free_agent(2), structured (6)", 2)]
        {
            assert_eq!(parse_reserve(text, 8), Some(reserved), "{text}");
        }
        for bad in [
            "9",
            "structured(5),free_agent(4)",
            "free_agent(1),free_agent(1)",
            "structured,free_agent",
            "x(1)",
        ] {
            assert_eq!(parse_reserve(bad, 8), None, "{bad}");
        }
    }

    #[test]
    fn lists() {
        assert_eq!(list("4, 2", positive), Some(vec![4, 2]));
        assert_eq!(list("4,,2", positive), None);
        assert_eq!(parse_bind("spread,close"), Some(vec![Bind::Spread, Bind::Close]));
        assert_eq!(parse_bind("true,close"), None);
    }
}
