//! Detached tasks, and the dependences that compiled code can only point to.
//!
//! A detached task completes when its body has ended and its event is fulfilled, whichever is later. Any
//! thread may fulfil it, so the task is left on a list of its team, for a waiting member to complete.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, PoisonError};

use abi::{Dependence, dependence};

use super::Request;
use super::record::TaskRef;
use crate::report::fatal;
use crate::team::{Member, Team, current};

pub struct Event {
    /// The end of the body and the fulfilment, less those that have happened.
    awaited: AtomicU32,
    /// Set before the body's end is counted.
    task: Cell<Option<(TaskRef, &'static Team)>>,
}

/// A team's part.
#[derive(Default)]
pub struct Fulfilled {
    any: AtomicBool,
    tasks: Mutex<Vec<TaskRef>>,
}

impl Event {
    pub fn create() -> NonNull<Event> {
        Box::leak(Box::new(Event { awaited: 2.into(), task: None.into() })).into()
    }

    /// Counts one of the two happenings. The second frees the event, and gives its task.
    unsafe fn count(event: NonNull<Event>) -> Option<(TaskRef, &'static Team)> {
        // SAFETY: the event lives until both have been counted.
        unsafe {
            (event.as_ref().awaited.fetch_sub(1, AcqRel) == 1)
                .then(|| Box::from_raw(event.as_ptr()).task.get())?
        }
    }

    /// # Safety
    /// The event must come from [`Event::create`], and be fulfilled only once.
    pub unsafe fn fulfil(event: NonNull<Event>) {
        // SAFETY: the caller's guarantee.
        let Some((task, team)) = (unsafe { Event::count(event) }) else { return };
        let mut tasks = team.fulfilled.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        tasks.push(task);
        team.fulfilled.any.store(true, Release);
        drop(tasks);
        team.signal.notify();
        // Outside any region no barrier would run the task's successors.
        let member = current();
        if std::ptr::eq(member.team(), team) && team.region().parent.is_none() {
            while let Some(ready) = member.find_task(Some(member.recorded()), false) {
                member.run_deferred(ready);
            }
        }
    }
}

/// # Safety
/// `list` must be null or come from this function.
pub unsafe fn append(list: *mut Vec<Dependence>, item: Dependence) -> *mut Vec<Dependence> {
    let list = if list.is_null() { Box::into_raw(Box::default()) } else { list };
    // SAFETY: the caller's guarantee.
    unsafe { (*list).push(item) };
    list
}

/// Adds what `items` stand for to `plain`.
unsafe fn expand(items: &[Dependence], plain: &mut Vec<Dependence>, event: &mut Option<NonNull<Event>>) {
    for &item in items {
        // SAFETY: each kind says what its address is.
        unsafe {
            match item.kind {
                ..=dependence::ALL_MEMORY => plain.push(item),
                dependence::OBJECT => match item.address.cast::<Dependence>().read() {
                    object @ Dependence { kind: ..=dependence::ALL_MEMORY, .. } => plain.push(object),
                    _ => fatal("a 'depobj' in a 'depend' clause is not initialised"),
                },
                dependence::LIST if item.address.is_null() => {}
                dependence::LIST => {
                    expand(&Box::from_raw(item.address.cast_mut().cast::<Vec<_>>()), plain, event)
                }
                _ => *event = NonNull::new(item.address.cast_mut().cast()),
            }
        }
    }
}

impl Member {
    #[cold]
    pub(super) unsafe fn create_indirect_task(&'static self, request: Request) {
        let (mut dependences, mut event) = (Vec::new(), None);
        // SAFETY: the guarantee of `create_task`'s caller.
        unsafe {
            expand(request.dependences, &mut dependences, &mut event);
            let request = Request { dependences: &dependences, ..request };
            if event.is_none() {
                return self.create_task(request);
            }
            let is_undeferred = self.recorded().is_final || request.flags & abi::task::UNDEFERRED != 0;
            if is_undeferred {
                self.await_predecessors(&dependences);
            }
            match self.add_child(&request, event) {
                Some(task) if is_undeferred || self.team().region().parent.is_none() => {
                    self.run_deferred(task)
                }
                Some(task) => self.offer(&[task], 1),
                None => {}
            }
        }
    }

    /// At the end of a detached task's body, says whether the task is complete.
    #[cold]
    pub(super) fn end_detached(&self, task: TaskRef, event: NonNull<Event>) -> bool {
        // SAFETY: this is the one end of the body, and nothing reads the cell before it is counted.
        unsafe {
            event.as_ref().task.set(Some((task, self.team())));
            Event::count(event).is_some()
        }
    }

    #[inline]
    pub(super) fn complete_fulfilled(&self) {
        let fulfilled = &self.team().fulfilled;
        if fulfilled.any.load(Acquire) {
            let mut tasks = fulfilled.tasks.lock().unwrap_or_else(PoisonError::into_inner);
            fulfilled.any.store(false, Release);
            let ended = std::mem::take(&mut *tasks);
            drop(tasks);
            ended.into_iter().for_each(|task| self.complete(task));
        }
    }
}
