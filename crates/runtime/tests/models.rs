//! The runtime's own sleep protocol, barrier and deque, compiled with `loom`'s atomics and run in every
//! interleaving of a few preemptions. A lost wake-up shows as a deadlock, and a missing ordering as a race on a cell.

#[path = "../src/team/counters.rs"]
mod counters;
#[path = "../src/task/queue.rs"]
mod queue;
#[path = "../src/signal.rs"]
mod signal;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use loom::cell::Cell;
use loom::sync::Arc;
use loom::thread;

use crate::counters::{Counters, Pending};
use crate::queue::Queue;
use crate::record::TaskRef;
use crate::signal::Signal;
use crate::sync::{AtomicBool, AtomicU32};

type Padded<T> = Box<T>;

mod sync {
    use std::sync::atomic::Ordering::Relaxed;

    use loom::sync::Condvar;
    pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, fence};
    pub use loom::sync::{Mutex, MutexGuard};

    loom::lazy_static! {
        pub static ref KERNEL: (Mutex<()>, Condvar) = Default::default();
    }

    pub use std::convert::identity as claim;

    pub fn futex_wait(word: &AtomicU32, expected: u32, _: Option<()>) {
        let kernel = KERNEL.0.lock().unwrap();
        if word.load(Relaxed) == expected {
            drop(KERNEL.1.wait(kernel));
        }
    }

    pub fn futex_wake(_: &AtomicU32, _: i32) {
        let _kernel = KERNEL.0.lock().unwrap();
        KERNEL.1.notify_all();
    }
}

mod wait {
    /// It goes to sleep at once.
    #[derive(Default)]
    pub struct Spinner(());

    impl Spinner {
        pub fn spin(&mut self) -> bool {
            loom::thread::yield_now();
            false
        }
    }
}

mod record {
    use std::cell::Cell;

    pub struct Task {
        pub stamp: Cell<u64>,
        pub created_in: u32,
    }

    impl Task {
        pub fn descends_from(&self, ancestor: TaskRef) -> bool {
            self.created_in == ancestor.created_in + 1
        }
    }

    pub type TaskRef = &'static Task;
}

/// Runs `member` on each of several threads with fresh state, and then `check`.
fn model<T: 'static>(threads: usize, new: fn() -> T, member: fn(&T, usize), check: fn(&T)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(5 - threads);
    model.check(move || {
        let (state, _) = (Arc::new(new()), &*sync::KERNEL);
        let start = |number| {
            let state = state.clone();
            thread::spawn(move || member(&state, number))
        };
        let others: Vec<_> = (1..threads).map(start).collect();
        member(&state, 0);
        others.into_iter().for_each(|other| other.join().unwrap());
        check(&state);
    });
}

#[test]
fn a_sleeper_sees_the_condition_or_is_woken() {
    let member = |(signal, ready, data): &(Signal, AtomicBool, Cell<u32>), number| {
        if number == 0 {
            signal.wait_until(|| ready.load(Acquire));
            data.set(data.get() + 1);
        } else {
            data.set(1);
            ready.store(true, Release);
            signal.notify();
        }
    };
    model(2, Default::default, member, |state| assert_eq!(state.2.get(), 2));
}

type Team = (Counters<2>, Signal, Cell<usize>);

/// A different thread writes before each barrier.
fn take_turns<const THREADS: usize, const TURNS: usize>((counters, signal, data): &Team, number: usize) {
    for turn in 0..TURNS {
        if turn == number {
            data.set(data.get() + 1);
        }
        counters.arrive(number, THREADS, signal, &|pending: Pending| signal.wait_until(|| pending.is_over()));
    }
    assert_eq!(data.get(), TURNS);
}

#[test]
fn a_barrier_orders_its_generations() {
    let new = || (Counters::new(2), Signal::default(), Cell::new(0));
    model(2, new, take_turns::<2, 2>, |team| {
        assert_eq!((team.0.0[0].counter.load(Relaxed), team.0.0[0].singles.load(Relaxed)), (0x200, 0))
    });
}

#[test]
fn a_barrier_of_two_levels_releases_every_thread() {
    let new = || (Counters::new(3), Signal::default(), Cell::new(0));
    let check = |team: &Team| assert!(team.0.0.iter().all(|line| line.counter.load(Relaxed) == 0x100));
    model(3, new, take_turns::<3, 1>, check);
}

#[test]
fn a_task_runs_once_and_a_drained_queue_stops_inlining() {
    let member = |(queue, limit, runs): &(Queue, AtomicU32, AtomicU32), number| {
        let run = |task: TaskRef| runs.fetch_add(1 << (4 * task.stamp.get()), Relaxed);
        if number == 0 {
            let new = |stamp: u64| &*Box::leak(Box::new(record::Task { stamp: stamp.into(), created_in: 0 }));
            queue.push(&[0, 1, 2].map(new), 0, 2);
            queue.raise(limit, 64);
            queue.pop(0, limit).map(run);
        } else {
            queue.steal(None, limit).into_iter().flatten().for_each(|task| _ = run(task));
        }
    };
    model(2, Default::default, member, |(queue, limit, runs)| {
        assert_eq!(limit.load(Relaxed) != 0, queue.len() == 2);
        let left = std::iter::from_fn(|| queue.pop(0, limit)).map(|task| 1 << (4 * task.stamp.get()));
        assert_eq!(runs.load(Relaxed) + left.sum::<u32>(), 0x111);
    });
}
