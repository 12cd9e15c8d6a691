//! The texts that describe the control variables and a thread's affinity.

use std::cell::RefCell;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use abi::schedule;

use crate::places;
use crate::settings::{Offload, Settings, WaitPolicy, settings};
use crate::team::Member;

/// None until a routine sets it.
static FORMAT: Mutex<Option<String>> = Mutex::new(None);

pub fn affinity_format() -> String {
    let set = FORMAT.lock().unwrap_or_else(PoisonError::into_inner).clone();
    set.unwrap_or_else(|| settings().affinity_format.clone())
}

pub fn set_affinity_format(format: String) {
    *FORMAT.lock().unwrap_or_else(PoisonError::into_inner) = Some(format);
}

/// One write keeps the lines of different threads apart. A closed stream is no reason to stop.
pub fn show(text: &str) {
    let _ = std::io::stderr().write_all(format!("{text}\n").as_bytes());
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

pub fn environment(settings: &Settings) {
    let (icvs, upper) = (settings.initial, |value: &dyn std::fmt::Debug| format!("{value:?}").to_uppercase());
    let kind = ["STATIC", "DYNAMIC", "GUIDED", "AUTO"][(icvs.schedule & schedule::KIND_MASK) as usize - 1];
    let modifier = if icvs.schedule & schedule::MONOTONIC != 0 { "MONOTONIC:" } else { "" };
    let allocator =
        crate::allocator::PREDEFINED.get(settings.allocator - 1).map(|name| format!("omp_{name}_mem_alloc"));
    let offload = [(Offload::Mandatory, "MANDATORY"), (Offload::Disabled, "DISABLED")]
        .into_iter()
        .find(|it| it.0 == settings.offload);
    let variables = [
        ("DYNAMIC", upper(&icvs.dynamic)),
        ("NUM_THREADS", joined(&settings.threads)),
        (
            "SCHEDULE",
            format!(
                "{modifier}{kind}{}",
                if icvs.chunk == 0 { String::new() } else { format!(",{}", icvs.chunk) }
            ),
        ),
        ("PROC_BIND", joined(settings.bind.iter().map(|bind| upper(bind)))),
        ("PLACES", joined(settings.places.iter().map(|place| format!("{{{}}}", joined(place))))),
        ("STACKSIZE", settings.stack_size.map_or(String::new(), |size| format!("{size}B"))),
        ("WAIT_POLICY", if settings.wait_policy == WaitPolicy::Active { "ACTIVE" } else { "PASSIVE" }.into()),
        ("THREAD_LIMIT", icvs.thread_limit.to_string()),
        (
            "THREADS_RESERVE",
            format!(
                "free_agent({})",
                icvs.thread_limit - settings.structured_thread_limit.min(icvs.thread_limit)
            ),
        ),
        ("MAX_ACTIVE_LEVELS", icvs.max_active_levels.to_string()),
        ("NUM_TEAMS", settings.teams.to_string()),
        ("TEAMS_THREAD_LIMIT", settings.teams_thread_limit.to_string()),
        ("CANCELLATION", upper(&settings.cancellation)),
        ("DEFAULT_DEVICE", icvs.default_device.to_string()),
        ("MAX_TASK_PRIORITY", settings.max_task_priority.to_string()),
        ("DISPLAY_AFFINITY", upper(&icvs.displays_affinity)),
        ("AFFINITY_FORMAT", settings.affinity_format.clone()),
        ("ALLOCATOR", allocator.unwrap_or_else(|| std::env::var("OMP_ALLOCATOR").unwrap_or_default())),
        ("TARGET_OFFLOAD", offload.map_or("DEFAULT", |it| it.1).into()),
    ];
    let lines = variables.map(|(name, value)| format!("  [host] OMP_{name} = '{value}'\n")).concat();
    show(&format!(
        "OPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP = '202411'\n{lines}OPENMP DISPLAY ENVIRONMENT END"
    ));
}

fn field(member: &'static Member, name: &str) -> String {
    let region = member.team().region();
    match name {
        "t" | "team_num" => region.team_num.to_string(),
        "T" | "num_teams" => region.teams.max(1).to_string(),
        "L" | "nesting_level" => region.level.to_string(),
        "n" | "thread_num" => member.number().to_string(),
        "N" | "num_threads" => member.team_size().to_string(),
        "a" | "ancestor_tnum" => {
            member.ancestor(region.level.wrapping_sub(1)).map_or(-1, |it| it.number() as i64).to_string()
        }
        "H" | "host" => {
            std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
        }
        "P" | "process_id" => std::process::id().to_string(),
        // SAFETY: it only asks.
        "i" | "native_thread_id" => unsafe { libc::gettid() }.to_string(),
        "A" | "thread_affinity" => joined(places::allowed()),
        _ => "undefined".into(),
    }
}

/// field := "%" (("0"? ".")? width)? (letter | "{" name "}")
pub fn affinity(member: &'static Member, mut format: &str) -> String {
    let mut text = String::new();
    while let Some((before, rest)) = format.split_once('%') {
        text += before;
        let (flags, rest) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(rest.len()));
        let name;
        (name, format) = match rest.strip_prefix('{') {
            Some(long) => long.split_once('}').unwrap_or((long, "")),
            None => rest.split_at(rest.chars().next().map_or(0, char::len_utf8)),
        };
        let width =
            flags.rsplit('.').next().and_then(|width| width.parse::<u16>().ok()).map_or(0, usize::from);
        let value = if name == "%" { name.into() } else { field(member, name) };
        text += &match value.parse::<i64>() {
            Ok(number) if flags.starts_with("0.") => format!("{number:0width$}"),
            _ if flags.contains('.') => format!("{value:>width$}"),
            _ => format!("{value:width$}"),
        };
    }
    text + format
}

/// For `OMP_DISPLAY_AFFINITY`: a thread speaks when it has something new to say of a nesting level.
#[cold]
pub fn changed_affinity(member: &'static Member) {
    thread_local! {
        static SHOWN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    }
    let Some(level) = (member.team().region().level as usize).checked_sub(1) else { return };
    let text = affinity(member, &affinity_format());
    let _ = SHOWN.try_with(|shown| {
        let mut shown = shown.borrow_mut();
        let length = shown.len().max(level + 1);
        shown.resize(length, String::new());
        if shown[level] != text {
            show(&text);
            shown[level] = text;
        }
    });
}
