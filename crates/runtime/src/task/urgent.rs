//! A team's ready tasks that have a priority. Every member looks here first.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::record::TaskRef;

#[derive(Default)]
pub struct Urgent {
    /// By priority. Among equals the newest runs first, which keeps a recursion's tasks few.
    tasks: Mutex<BTreeMap<u32, Vec<TaskRef>>>,
    has_any: AtomicBool,
}

impl Urgent {
    pub fn push(&self, task: TaskRef) {
        let mut tasks = self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        tasks.entry(task.priority).or_default().push(task);
        self.has_any.store(true, Relaxed);
    }

    /// The most urgent task that descends from `ancestor`, or of all if there is none.
    #[inline]
    pub fn take(&self, ancestor: Option<TaskRef>) -> Option<TaskRef> {
        if self.has_any.load(Relaxed) { self.search(ancestor) } else { None }
    }

    #[cold]
    fn search(&self, ancestor: Option<TaskRef>) -> Option<TaskRef> {
        let mut tasks = self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        let may_run = |task: &TaskRef| ancestor.is_none_or(|ancestor| task.descends_from(ancestor));
        let task = tasks
            .values_mut()
            .rev()
            .find_map(|equals| Some(equals.remove(equals.iter().rposition(may_run)?)))?;
        if tasks[&task.priority].is_empty() {
            tasks.remove(&task.priority);
        }
        self.has_any.store(!tasks.is_empty(), Relaxed);
        Some(task)
    }
}
