//! Dependences between sibling tasks.
//!
//! For each address the parent remembers the latest *set* of tasks that may run together, such as a run
//! of readers or a single writer, and the set before it. A new task either joins the latest set and
//! follows the one before, or starts a new set and follows the latest. `mutexinoutset` is ordered like
//! `inout`, which is one of the orders that it allows.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abi::{Dependence, dependence};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::record::TaskRef;

type Set = SmallVec<[Arc<Node>; 2]>;

/// A deferred task's place in the graph. It may outlive the task's record.
pub struct Node {
    /// Unfinished predecessors, plus one while the task is being created.
    blockers: AtomicU32,
    /// Set under the lock.
    finished: AtomicBool,
    links: Mutex<Links>,
}

struct Links {
    task: TaskRef,
    successors: Set,
}

impl Node {
    pub fn new(task: TaskRef) -> Arc<Node> {
        let links = Mutex::new(Links { task, successors: Set::new() });
        Arc::new(Node { blockers: 1.into(), finished: false.into(), links })
    }

    fn links(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_finished(&self) -> bool {
        self.finished.load(Acquire)
    }

    fn precede(&self, successor: &Arc<Node>) {
        if self.is_finished() || std::ptr::eq(self, &**successor) {
            return;
        }
        let mut links = self.links();
        if !self.is_finished() {
            successor.blockers.fetch_add(1, Relaxed);
            links.successors.push(successor.clone());
        }
    }

    /// Removes one blocker, and gives the task if it was the last.
    pub fn unblock(&self) -> Option<TaskRef> {
        (self.blockers.fetch_sub(1, AcqRel) == 1).then(|| self.links().task)
    }

    /// Gives the tasks that are ready now.
    pub fn finish(&self) -> impl Iterator<Item = TaskRef> + use<> {
        let mut links = self.links();
        self.finished.store(true, Release);
        std::mem::take(&mut links.successors).into_iter().filter_map(|successor| successor.unblock())
    }
}

#[derive(Default)]
struct History {
    kind: u32,
    latest: Set,
    before: Set,
}

impl History {
    fn admits(&self, kind: u32) -> bool {
        kind == self.kind && matches!(kind, dependence::IN | dependence::INOUTSET)
    }

    fn predecessors(&self, kind: u32) -> &Set {
        if self.admits(kind) { &self.before } else { &self.latest }
    }
}

fn names_everything(items: &[Dependence]) -> bool {
    items.iter().any(|item| item.kind == dependence::ALL_MEMORY)
}

/// Only the parent's thread uses it.
#[derive(Default)]
pub struct Table {
    addresses: HashMap<usize, History>,
    /// The latest task that named `omp_all_memory`. It follows all that came before it.
    everything: Option<Arc<Node>>,
    prune_at: usize,
}

impl Table {
    /// The unfinished tasks that a task with these dependences has to follow.
    pub fn blockers(&self, items: &[Dependence]) -> impl Iterator<Item = &Arc<Node>> {
        items
            .iter()
            .filter_map(|item| Some(self.addresses.get(&item.address.addr())?.predecessors(item.kind)))
            .flatten()
            .chain(&self.everything)
            .chain(names_everything(items).then(|| self.latest()).into_iter().flatten())
            .filter(|node| !node.is_finished())
    }

    fn latest(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.addresses.values().flat_map(|history| &history.latest)
    }

    pub fn add(&mut self, node: &Arc<Node>, items: &[Dependence]) {
        self.everything.iter().for_each(|predecessor| predecessor.precede(node));
        if names_everything(items) {
            self.latest().for_each(|predecessor| predecessor.precede(node));
            *self = Table { everything: Some(node.clone()), ..Table::default() };
            return;
        }
        // Forgetting finished tasks whenever a collection has doubled keeps a flood in bounded memory.
        if self.addresses.len() >= self.prune_at {
            self.addresses.retain(|_, history| history.latest.iter().any(|node| !node.is_finished()));
            self.prune_at = 2 * self.addresses.len() + 1024;
        }
        for item in items {
            let history = self.addresses.entry(item.address.addr()).or_default();
            history.predecessors(item.kind).iter().for_each(|predecessor| predecessor.precede(node));
            if !history.admits(item.kind) {
                history.kind = item.kind;
                history.before = std::mem::take(&mut history.latest);
            } else if history.latest.len() == history.latest.capacity() {
                history.latest.retain(|node| !node.is_finished());
                history.latest.reserve(history.latest.len());
            }
            history.latest.push(node.clone());
        }
    }
}
