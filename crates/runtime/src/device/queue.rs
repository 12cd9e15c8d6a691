//! OpenACC's activity queues. Each is a host thread that runs its jobs in order: regions on the cores, or
//! transfers and kernels for a GPU.
//!
//! A job only ever waits for jobs that were submitted before it. So `async` values can share a queue without
//! deadlock, which bounds the number of threads however many values a program uses.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Condvar, Mutex, Once, PoisonError};

use abi::queue::{DEFAULT, NO_VALUE, SYNC};

use super::{Device, Result, lock};
use crate::report::fatal;

/// How many queues of a device the numbered `async` values share.
const NUMBERED: usize = 16;

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    /// The queue of an `async` clause without a value.
    pub static DEFAULT_QUEUE: Cell<i32> = const { Cell::new(0) };
    static HAS_SUBMITTED: Cell<bool> = const { Cell::new(false) };
}

/// How many `fork` calls lie between the first process and this one. A child has no queue's thread.
static GENERATION: AtomicU32 = AtomicU32::new(0);
static HOST: Queues = Queues::new();

/// One device's queues, each made at its first use.
pub struct Queues {
    made: Mutex<[Option<&'static Queue>; NUMBERED]>,
    /// How many jobs they have been given in all.
    pub(super) submitted: AtomicU64,
}

#[derive(Default)]
pub struct Queue {
    device: Option<&'static Device>,
    index: usize,
    generation: u32,
    state: Mutex<State>,
    has_work: Condvar,
    has_finished: Condvar,
    finished: AtomicU64,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: u64,
    /// The least count of finished jobs that some thread is waiting for.
    awaited: Option<u64>,
    /// The CUDA stream that the program puts work of its own on. That work may come at any time, so from
    /// then on each job runs before its submission returns.
    stream: Option<usize>,
}

fn queues(device: Option<&'static Device>) -> &'static Queues {
    device.map_or(&HOST, |device| &device.queues)
}

impl Queues {
    pub const fn new() -> Queues {
        Queues { made: Mutex::new([None; NUMBERED]), submitted: AtomicU64::new(0) }
    }

    fn in_use(&self) -> impl Iterator<Item = &'static Queue> + use<> {
        let made = *lock(&self.made);
        made.into_iter().flatten().filter(|queue| queue.generation == GENERATION.load(Relaxed))
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.in_use().try_for_each(Queue::finish)
    }
}

/// The queues of a device, or of the cores, that have ever been used.
pub fn in_use(device: Option<&'static Device>) -> impl Iterator<Item = &'static Queue> {
    queues(device).in_use()
}

/// The queue that an `async` value names, or none if it asks for synchronous work.
pub fn named(device: Option<&'static Device>, value: i32) -> Result<Option<&'static Queue>> {
    let index = match if value == NO_VALUE { DEFAULT_QUEUE.get() } else { value } {
        SYNC => return Ok(None),
        DEFAULT => 0,
        number @ 0.. => number as usize % NUMBERED,
        other => return Err(format!("{other} is not the number of a queue")),
    };
    let (slot, generation) = (&mut lock(&queues(device).made)[index], GENERATION.load(Relaxed));
    if slot.is_none_or(|queue| queue.generation != generation) {
        *slot = Some(Box::leak(Box::new(Queue { device, index, generation, ..Queue::default() })));
        watch_process();
    }
    Ok(*slot)
}

fn watch_process() {
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Relaxed);
    }
    // Work that is still queued may print, or use what other exit handlers destroy. A thread that calls
    // `exit` inside a job has submitted nothing, and must not wait for itself.
    extern "C" fn at_exit() {
        if HAS_SUBMITTED.get() {
            let devices = super::gpus().unwrap_or_default().iter().map(Some);
            devices.chain([None]).flat_map(in_use).for_each(|queue| queue.wait_for(queue.ticket()));
        }
    }
    // Exit handlers run in reverse order, and the profiler's must see the queues' work.
    crate::profile::is_on();
    static WATCHING: Once = Once::new();
    // SAFETY: both handlers live as long as the runtime.
    WATCHING.call_once(|| unsafe {
        libc::pthread_atfork(None, None, Some(in_child));
        libc::atexit(at_exit);
    });
}

impl Queue {
    pub fn submit(&'static self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        let mut state = lock(&self.state);
        if state.stream.is_some() {
            drop(state);
            return self.finish().map(|()| job());
        }
        if state.submitted == 0 {
            let thread = std::thread::Builder::new().stack_size(crate::team::worker_stack_size());
            thread
                .spawn(|| self.serve())
                .map_err(|error| format!("cannot start a queue's thread: {error}"))?;
        }
        state.submitted += 1;
        state.jobs.push_back(Box::new(job));
        let was_idle = state.jobs.len() == 1;
        drop(state);
        queues(self.device).submitted.fetch_add(1, Relaxed);
        HAS_SUBMITTED.set(true);
        was_idle.then(|| self.has_work.notify_one());
        Ok(())
    }

    fn serve(&self) {
        let kind = if self.device.is_some() { "GPU" } else { "host" };
        crate::profile::name_thread(format_args!("{kind} queue {}", self.index));
        let mut state = lock(&self.state);
        loop {
            let Some(job) = state.jobs.pop_front() else {
                state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(state);
            job();
            state = lock(&self.state);
            let finished = self.finished.fetch_add(1, Release) + 1;
            if state.awaited.take_if(|awaited| *awaited <= finished).is_some() {
                self.has_finished.notify_all();
            }
        }
    }

    /// The count of finished jobs at which all that has been submitted so far is done.
    fn ticket(&self) -> u64 {
        lock(&self.state).submitted
    }

    fn wait_for(&self, ticket: u64) {
        let mut state = lock(&self.state);
        while self.finished.load(Acquire) < ticket {
            state.awaited = Some(state.awaited.map_or(ticket, |other| other.min(ticket)));
            state = self.has_finished.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn finish_stream(&self, waits: bool) -> Result<bool> {
        let stream = self.device.zip(lock(&self.state).stream);
        stream.map_or(Ok(true), |(device, stream)| device.backend().finish_stream(stream, waits))
    }

    pub fn finish(&self) -> Result<()> {
        self.wait_for(self.ticket());
        self.finish_stream(true).map(drop)
    }

    pub fn is_idle(&self) -> Result<bool> {
        Ok(self.ticket() <= self.finished.load(Acquire) && self.finish_stream(false)?)
    }

    /// Makes later work on `waiter`, or the caller if there is none, wait for what this queue holds now.
    pub fn hold_up(&'static self, waiter: Option<&'static Queue>) -> Result<()> {
        match waiter {
            Some(waiter) if std::ptr::eq(waiter, self) || self.is_idle()? => Ok(()),
            Some(waiter) => {
                let ticket = self.ticket();
                waiter.submit(move || {
                    self.wait_for(ticket);
                    self.finish_stream(true).unwrap_or_else(|message| fatal(message));
                })
            }
            None => self.finish(),
        }
    }

    /// The stream that is ordered with this queue, which is `given`, or else made at the first request.
    pub fn stream(&self, given: Option<usize>) -> Result<Option<usize>> {
        let (Some(device), known) = (self.device, lock(&self.state).stream) else { return Ok(None) };
        if known.is_some() && given.is_none() {
            return Ok(known);
        }
        self.finish()?;
        let stream = if given.is_some() { given } else { device.backend().new_stream()? };
        lock(&self.state).stream = stream;
        Ok(stream)
    }
}
