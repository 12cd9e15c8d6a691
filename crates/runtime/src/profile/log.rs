//! What one thread has recorded.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use abi::Timed;

use super::Origin;

/// A thread's trace ends after this many events. The table stays exact.
const EVENT_LIMIT: usize = 500_000;
/// How many distinct pieces of data a directive's copies are counted for.
const COPY_LIMIT: usize = 256;

macro_rules! activities {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Of the activities on one source line, the first here gives the line's kind.
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        pub enum Activity {
            $($(#[$doc])* $variant,)*
        }

        impl Activity {
            pub const ALL: &[Activity] = &[$(Activity::$variant),*];
            pub const NAMES: &[&str] = &[$($name),*];
        }
    };
}

activities! {
    Kernel = "kernel",
    Region = "region",
    Enter = "enter data",
    Exit = "exit data",
    Update = "update",
    /// A directive's transfers, in their turn on a queue.
    Transfer = "transfer",
    Loop = "loop",
    Sections = "sections",
    Single = "single",
    Masked = "masked",
    Taskgroup = "taskgroup",
    Task = "task",
    Taskwait = "taskwait",
    Critical = "critical",
    Ordered = "ordered",
    Barrier = "barrier",
    /// One thread's stretch of a region.
    Work = "work",
}

impl Activity {
    /// Whether every thread of a team takes part in one call.
    pub fn is_collective(self) -> bool {
        matches!(self, Activity::Loop | Activity::Sections | Activity::Barrier)
    }
}

impl From<Timed> for Activity {
    fn from(construct: Timed) -> Activity {
        match construct {
            Timed::Loop => Activity::Loop,
            Timed::Sections => Activity::Sections,
            Timed::Single => Activity::Single,
            Timed::Masked => Activity::Masked,
            Timed::Critical => Activity::Critical,
            Timed::Ordered => Activity::Ordered,
            Timed::Barrier => Activity::Barrier,
            Timed::Taskgroup => Activity::Taskgroup,
        }
    }
}

/// The totals of one directive.
#[derive(Default)]
pub struct Row {
    /// A copy, since the directive's library may be unloaded before the exit.
    pub file: String,
    pub line: u32,
    /// By [`Activity`].
    pub calls: [u64; Activity::NAMES.len()],
    pub time: [Duration; Activity::NAMES.len()],
    pub has_tasks: bool,
    pub bytes_to: u64,
    pub bytes_from: u64,
    /// An item's name and how often it was copied, by address, size and direction.
    pub copies: BTreeMap<(usize, usize, u32), (String, u64)>,
}

impl Row {
    pub fn place(&self) -> String {
        match self.line {
            0 if self.calls[Activity::Work as usize] > 0 => "(code from GCC)".into(),
            0 => "(routines)".into(),
            line => format!("{}:{line}", self.file),
        }
    }

    pub fn count_copy(&mut self, key: (usize, usize, u32), name: &CStr) {
        if self.copies.len() < COPY_LIMIT || self.copies.contains_key(&key) {
            self.copies.entry(key).or_insert_with(|| (name.to_string_lossy().into_owned(), 0)).1 += 1;
        }
    }
}

pub struct Event {
    /// In [`Log::rows`].
    pub row: usize,
    pub activity: Activity,
    pub start: Instant,
    pub time: Duration,
}

#[derive(Default)]
pub struct Log {
    pub name: Option<String>,
    /// By the address of the site.
    pub rows: BTreeMap<usize, Row>,
    pub events: Vec<Event>,
    pub is_cut_short: bool,
}

static LOGS: Mutex<Vec<&'static Mutex<Log>>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn own() -> MutexGuard<'static, Log> {
    thread_local! {
        static OWN: OnceCell<&'static Mutex<Log>> = const { OnceCell::new() };
    }
    let new = || {
        let log = &*Box::leak(Box::default());
        lock(&LOGS).push(log);
        log
    };
    lock(OWN.with(|own| *own.get_or_init(new)))
}

pub fn take_all() -> Vec<Log> {
    lock(&LOGS).iter().map(|log| std::mem::take(&mut *lock(log))).collect()
}

fn key(origin: Origin) -> usize {
    origin.map_or(0, |site| std::ptr::from_ref(site).addr())
}

impl Log {
    pub fn row(&mut self, origin: Origin) -> &mut Row {
        self.rows.entry(key(origin)).or_insert_with(|| {
            let Some(site) = origin else { return Row::default() };
            // SAFETY: a site's file is a constant C string.
            let file = unsafe { CStr::from_ptr(site.file) }.to_string_lossy().into_owned();
            Row { file, line: site.line, ..Row::default() }
        })
    }

    /// Records an activity that ends now.
    pub fn add(&mut self, origin: Origin, activity: Activity, start: Instant) {
        let time = start.elapsed();
        self.count(origin, activity, 1, time);
        self.trace(origin, activity, start, time);
    }

    pub fn count(&mut self, origin: Origin, activity: Activity, calls: u64, time: Duration) {
        let row = self.row(origin);
        row.calls[activity as usize] += calls;
        row.time[activity as usize] += time;
    }

    pub fn trace(&mut self, origin: Origin, activity: Activity, start: Instant, time: Duration) {
        if super::session().is_some_and(|session| session.trace.is_some()) {
            self.is_cut_short = self.events.len() == EVENT_LIMIT;
            if !self.is_cut_short {
                self.events.push(Event { row: key(origin), activity, start, time });
            }
        }
    }
}
