//! The runtime's protocols, restated with `loom`'s atomics and run in every interleaving of up to three
//! preemptions.
//!
//! Each model has the operations and orderings of the code that it names, and changes together with it. A
//! lost wake-up shows as a deadlock, and a missing ordering as a race on a cell.

use loom::cell::Cell;
use loom::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use loom::sync::atomic::{AtomicBool, AtomicU32, fence};
use loom::sync::{Arc, Condvar, Mutex};
use loom::thread;

/// `wait::Signal`, on a futex made of a condition variable.
#[derive(Default)]
struct Signal {
    word: AtomicU32,
    kernel: Mutex<()>,
    sleepers: Condvar,
}

impl Signal {
    fn wait_until(&self, ready: impl Fn() -> bool) {
        while !ready() {
            thread::yield_now();
            let word = self.word.fetch_or(1, Relaxed) | 1;
            fence(SeqCst);
            if !ready() {
                let kernel = self.kernel.lock().unwrap();
                if self.word.load(Relaxed) == word {
                    drop(self.sleepers.wait(kernel));
                }
            }
        }
    }

    fn notify(&self) {
        fence(SeqCst);
        let word = self.word.load(Relaxed);
        if word & 1 != 0 && self.word.compare_exchange(word, word + 1, Relaxed, Relaxed).is_ok() {
            let _kernel = self.kernel.lock().unwrap();
            self.sleepers.notify_all();
        }
    }
}

/// Runs `member` as thread 0 and as thread 1 on fresh state, and then `check`.
fn pair<T: Default + 'static>(member: fn(&T, usize), check: fn(&T)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let state = Arc::new(T::default());
        let theirs = state.clone();
        let other = thread::spawn(move || member(&theirs, 1));
        member(&state, 0);
        other.join().unwrap();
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
    pair(member, |state| assert_eq!(state.2.get(), 2));
}

/// One counter of `team::barrier`.
#[test]
fn a_barrier_orders_its_generations() {
    const ARRIVALS: u32 = 0xff;
    let member = |(signal, node, data): &(Signal, AtomicU32, Cell<usize>), number| {
        for turn in 0..2 {
            if turn == number {
                data.set(data.get() * 10 + number + 1);
            }
            let before = node.fetch_add(1, AcqRel);
            if before & ARRIVALS == 0 {
                signal.wait_until(|| (node.load(Acquire) ^ before) & !ARRIVALS != 0);
            } else {
                node.store((before | ARRIVALS) + 1, Release);
                signal.notify();
            }
        }
        assert_eq!(data.get(), 12);
    };
    pair(member, |state| assert_eq!(state.1.load(Relaxed), 2 << 8));
}

/// `task::queue`, and `has_enough_on_offer` beside it.
#[derive(Default)]
struct Queue {
    tasks: Mutex<Vec<u32>>,
    is_saturated: AtomicBool,
    inline_limit: AtomicU32,
    runs: AtomicU32,
}

/// `loom` orders only fences totally, so a fence follows each sequentially consistent store.
#[test]
fn a_task_runs_once_and_a_drained_queue_stops_inlining() {
    let member = |queue: &Queue, number| {
        if number == 0 {
            let mut tasks = queue.tasks.lock().unwrap();
            tasks.push(1);
            queue.is_saturated.store(true, Relaxed);
            drop(tasks);
            queue.inline_limit.swap(256, SeqCst);
            fence(SeqCst);
            if !queue.is_saturated.load(SeqCst) {
                queue.inline_limit.swap(0, Relaxed);
            }
        }
        let mut tasks = queue.tasks.lock().unwrap();
        if let Some(task) = tasks.pop() {
            queue.is_saturated.store(false, SeqCst);
            fence(SeqCst);
            queue.inline_limit.swap(0, SeqCst);
            queue.runs.fetch_add(task, Relaxed);
        }
    };
    pair(member, |queue| assert_eq!((queue.runs.load(Relaxed), queue.inline_limit.load(Relaxed)), (1, 0)));
}
