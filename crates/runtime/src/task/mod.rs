//! Explicit tasks: when to defer one, how to run one, and what to do while waiting.
//!
//! A task is a plain call while its member's queue is saturated (see `abi::Context`). Tasks are tied: a
//! member that waits inside a task runs only that task's descendants, and any task at a barrier.

mod dependence;
mod event;
mod group;
mod pace;
mod queue;
mod record;
mod urgent;

use std::alloc::Layout;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, Release};

use abi::Dependence;

use self::dependence::Node;
pub use self::event::{Event, Fulfilled, append};
pub use self::group::Reduction;
use self::queue::{Batch, Queue};
use self::record::{CHILD, Pool, REFERENCE, Task, TaskRef};
pub use self::urgent::Urgent;
use crate::Padded;
use crate::settings::Icvs;
use crate::team::Member;
use crate::wait::Spinner;

/// Compiled code runs tasks in place for this many levels before the runtime looks at the stack again. Once half of
/// that is used, tasks are deferred, so that a chain of them unwinds it.
const INLINE_LEVELS: u32 = 64;
/// A parent with this many unfinished children stops creating more until half are done.
const MAX_CHILDREN: u32 = 16384;

/// A member's part.
#[derive(Default)]
pub struct Local {
    /// The innermost running explicit task that has a record.
    running: Cell<Option<TaskRef>>,
    locks_held: Cell<u32>,
    pushes: Cell<u64>,
    last_victim: Cell<usize>,
    pace: pace::Pace,
    implicit: Padded<Task>,
    pool: Pool,
    queue: Padded<Queue>,
}

/// What compiled code asks for.
pub struct Request<'a> {
    pub body: abi::Body,
    pub arguments: *mut u8,
    pub layout: Layout,
    pub flags: u32,
    pub dependences: &'a [Dependence],
}

impl Request<'_> {
    #[inline]
    fn priority(&self) -> u32 {
        match self.flags >> abi::task::PRIORITY_SHIFT {
            0 => 0,
            asked => asked.min(crate::settings::settings().max_task_priority),
        }
    }
}

impl Member {
    #[inline]
    pub fn begin_implicit_task(&self, icvs: Icvs) {
        let implicit = &self.tasks.implicit;
        implicit.counts.store(REFERENCE, Relaxed);
        implicit.icvs.set(icvs);
        implicit.burst.set(0);
        implicit.table.take();
        self.tasks.locks_held.set(0);
        self.context.inline_limit.store(0, Relaxed);
    }

    /// The innermost running task that has a record.
    #[inline]
    fn recorded(&self) -> TaskRef {
        self.tasks.running.get().unwrap_or_else(|| {
            // SAFETY: members are never freed.
            unsafe { &*std::ptr::from_ref(&*self.tasks.implicit) }.into()
        })
    }

    #[inline]
    fn has_record(&self) -> bool {
        self.context.record_depth.get() == self.context.task_depth.get()
    }

    /// The running task's record, which it gets now if it has none.
    #[inline]
    fn record(&'static self) -> TaskRef {
        if self.has_record() { self.recorded() } else { self.promote(false) }
    }

    fn promote(&'static self, is_final: bool) -> TaskRef {
        let outer_depth = self.context.record_depth.replace(self.context.task_depth.get());
        let task = Task { outer_depth, ..self.child_of(self.recorded(), is_final, 0) };
        let task = self.tasks.pool.allocate(task, Layout::new::<()>());
        self.tasks.running.set(Some(task));
        task
    }

    /// Counts a new record in its parent's scope, and as `children` unfinished children of its parent.
    #[inline]
    fn child_of(&self, parent: TaskRef, is_final: bool, children: u64) -> Task {
        let scope = parent.scope();
        if scope == parent {
            scope.counts.fetch_add(REFERENCE + children, Relaxed);
        } else {
            scope.counts.fetch_add(REFERENCE, Relaxed);
            parent.counts.fetch_add(children, Relaxed);
        }
        Task {
            parent: Some(parent),
            created_in: Some(scope),
            level: scope.level + 1,
            is_final: is_final || parent.is_final,
            stamp: self.tasks.pushes.clone(),
            icvs: parent.icvs.clone(),
            ..Task::default()
        }
    }

    /// Ends a task that ran in place and has a record. Its scope is on this thread's stack, so nobody
    /// can be waiting for it.
    pub fn retire_task(&self) {
        let task = self.recorded();
        self.tasks.running.set(task.parent);
        self.context.record_depth.set(task.outer_depth);
        self.leave_final(task);
        task.release(&self.tasks.pool);
    }

    #[inline]
    fn leave_final(&self, task: TaskRef) {
        if task.is_final {
            self.context.inline_limit.store(0, Relaxed);
        }
    }

    #[inline]
    pub fn icvs(&self) -> Icvs {
        self.recorded().icvs.get()
    }

    pub fn change_icvs(&'static self, change: impl FnOnce(&mut Icvs)) {
        let task = self.record();
        let mut icvs = task.icvs.get();
        change(&mut icvs);
        task.icvs.set(icvs);
    }

    pub fn in_final(&self) -> bool {
        self.recorded().is_final
    }

    /// A number that no other live task has.
    pub fn task_identity(&'static self) -> usize {
        self.record().address()
    }

    /// A task that ran in place might need the lock that its creator holds.
    #[inline]
    pub fn lock_taken(&self) {
        self.tasks.locks_held.update(|count| count + 1);
        self.context.inline_limit.store(0, Relaxed);
    }

    #[inline]
    pub fn lock_released(&self) {
        self.tasks.locks_held.update(|count| count.saturating_sub(1));
    }

    /// # Safety
    /// The body must accept the arguments, or any copy of them with their layout.
    pub unsafe fn create_task(&'static self, request: Request) {
        if request.dependences.iter().any(|item| item.kind > abi::dependence::ALL_MEMORY) {
            // SAFETY: the caller's guarantee.
            return unsafe { self.create_indirect_task(request) };
        }
        let recorded = self.recorded();
        // Outside any region no barrier would ever run a deferred task. Only an event can hold one up there.
        let included = recorded.is_final || self.team().region().parent.is_none();
        if included {
            self.context.inline_limit.store(u32::MAX, Relaxed);
        }
        if recorded.is_final || request.flags & abi::task::UNDEFERRED != 0 {
            self.await_predecessors(request.dependences);
        } else if (!included && (request.priority() != 0 || !self.has_enough_on_offer()))
            || self.blocker(request.dependences).is_some()
        {
            // SAFETY: the caller's guarantee.
            return unsafe { self.defer(request) };
        }

        // The task ends before any later sibling starts, so its dependences need no entry.
        let depth = &self.context.task_depth;
        depth.update(|depth| depth + 1);
        if request.flags & abi::task::FINAL != 0 && !recorded.is_final {
            self.promote(true);
        }
        // SAFETY: the caller's guarantee.
        unsafe { (request.body)(self.as_context(), request.arguments) };
        if self.has_record() {
            self.retire_task();
        }
        self.return_to(depth.get() - 1);
    }

    #[inline]
    fn await_predecessors(&self, dependences: &[Dependence]) {
        while let Some(node) = self.blocker(dependences) {
            self.schedule_until(Some(self.recorded()), || node.is_finished());
        }
    }

    /// One unfinished sibling that a new task with these dependences has to follow.
    fn blocker(&self, dependences: &[Dependence]) -> Option<std::sync::Arc<Node>> {
        if dependences.is_empty() || !self.has_record() {
            return None;
        }
        self.recorded().table.borrow().as_ref()?.blockers(dependences).next().cloned()
    }

    /// Also tells compiled code, until a lock or a thief says otherwise.
    fn has_enough_on_offer(&self) -> bool {
        let (queue, depth) = (&self.tasks.queue, self.context.task_depth.get());
        let is_enough = queue.is_saturated()
            && self.tasks.locks_held.get() == 0
            && (depth < INLINE_LEVELS || crate::team::has_spare_stack());
        let limit = (depth + 1).next_multiple_of(INLINE_LEVELS);
        if is_enough && self.context.inline_limit.load(Relaxed) != limit {
            queue.raise(&self.context.inline_limit, limit);
        }
        is_enough
    }

    /// Back at this depth, the next descent has to ask about the stack again.
    #[inline]
    fn return_to(&self, depth: u32) {
        self.context.task_depth.set(depth);
        if depth != 0 && depth.is_multiple_of(INLINE_LEVELS) {
            self.context.inline_limit.fetch_min(depth, Relaxed);
        }
    }

    /// Makes the record of a child of the running task, and gives it if it is ready.
    #[inline]
    unsafe fn add_child(
        &'static self,
        request: &Request,
        event: Option<std::ptr::NonNull<Event>>,
    ) -> Option<TaskRef> {
        if !self.team().tasking.load(Relaxed) {
            self.recall_workers();
        }
        let parent = self.record();
        let is_final = request.flags & abi::task::FINAL != 0;
        let task = Task {
            body: Some(request.body),
            event,
            priority: request.priority(),
            ..self.child_of(parent, is_final, CHILD)
        };
        let task = self.tasks.pool.allocate(task, request.layout);
        if request.layout.size() != 0 {
            // SAFETY: the record has room for this layout.
            unsafe { task.arguments().copy_from_nonoverlapping(request.arguments, request.layout.size()) };
        }
        parent.burst.update(|burst| burst.saturating_add(1));
        if request.dependences.is_empty() {
            Some(task)
        } else {
            let node = Node::new(task);
            task.node.set(Some(node.clone()));
            parent.table.borrow_mut().get_or_insert_default().add(&node, request.dependences);
            node.unblock()
        }
    }

    unsafe fn defer(&'static self, request: Request) {
        // SAFETY: the guarantee of `create_task`'s caller.
        let (ready, parent) = (unsafe { self.add_child(&request, None) }, self.recorded());
        if let Some(task) = ready {
            self.offer(&[task], parent.burst.get() as usize);
        }
        if parent.unfinished_children() >= MAX_CHILDREN && self.tasks.locks_held.get() == 0 {
            self.schedule_until(Some(parent), || parent.unfinished_children() <= MAX_CHILDREN / 2);
        }
    }

    fn offer(&self, tasks: &[TaskRef], burst: usize) {
        for task in tasks {
            task.stamp.set(self.tasks.pushes.replace(self.tasks.pushes.get() + 1));
        }
        if tasks.iter().all(|task| task.priority == 0) {
            self.tasks.queue.push(tasks, burst, self.team_size());
        } else {
            let (plain, urgent): (Batch, Batch) = tasks.iter().copied().partition(|task| task.priority == 0);
            urgent.into_iter().for_each(|task| self.team().urgent.push(task));
            self.tasks.queue.push(&plain, burst, self.team_size());
        }
        self.team().signal.notify();
    }

    fn run_deferred(&self, task: TaskRef) {
        let context = &self.context;
        let depth = context.task_depth.replace(context.task_depth.get() + 1);
        let outer = (self.tasks.running.replace(Some(task)), context.record_depth.replace(depth + 1));
        task.stamp.set(self.tasks.pushes.get());
        if let Some(body) = task.body {
            // SAFETY: the guarantee of `create_task`'s caller.
            unsafe { body(self.as_context(), task.arguments()) };
        }
        self.tasks.running.set(outer.0);
        context.record_depth.set(outer.1);
        self.return_to(depth);
        self.leave_final(task);
        if task.event.is_none_or(|event| self.end_detached(task, event)) {
            self.complete(task);
        }
    }

    #[inline]
    fn complete(&self, task: TaskRef) {
        if let Some(node) = task.node.take() {
            let ready: Batch = node.finish().collect();
            if !ready.is_empty() {
                self.offer(&ready, usize::MAX);
            }
        }
        if let Some(parent) = task.parent {
            parent.counts.fetch_sub(CHILD, Release);
        }
        task.release(&self.tasks.pool);
        self.team().signal.notify();
    }

    /// A ready task that descends from `ancestor`, or any if there is none.
    fn find_task(&self, ancestor: Option<TaskRef>, paced: bool) -> Option<TaskRef> {
        let local = &self.tasks;
        self.complete_fulfilled();
        let since = ancestor.map_or(0, |task| task.stamp.get());
        let own = || local.queue.pop(since, &self.context.inline_limit);
        if let Some(task) = self.team().urgent.take(ancestor).or_else(own) {
            return Some(task);
        }
        if paced && !local.pace.is_due() {
            return None;
        }
        let members = self.team().members();
        let start = local.last_victim.get().min(members.len());
        let mut batch =
            (start..members.len()).chain(0..start).filter(|&n| n != self.number()).find_map(|n| {
                let batch = members[n].tasks.queue.steal(ancestor, &members[n].context.inline_limit)?;
                local.last_victim.set(n);
                Some(batch)
            })?;
        local.pace.stole(batch.len());
        // The owner works from the back, so this keeps the batch in the order of its creation.
        batch.reverse();
        let task = batch.pop();
        if !batch.is_empty() {
            self.offer(&batch, batch.len());
        }
        task
    }

    #[inline]
    fn schedule_until(&self, ancestor: Option<TaskRef>, done: impl Fn() -> bool) {
        let team = self.team();
        let find = |paced| if team.tasking.load(Relaxed) { self.find_task(ancestor, paced) } else { None };
        let mut spinner = Spinner::default();
        while !done() {
            let mut task = find(true);
            if task.is_none() && !spinner.spin() {
                team.signal.sleep_unless(|| {
                    task = find(false);
                    task.is_some() || done()
                });
            }
            if let Some(task) = task {
                self.run_deferred(task);
                spinner = Spinner::default();
            }
        }
    }

    /// Waits at a barrier, running any of the team's tasks meanwhile.
    #[inline]
    pub fn work_until(&self, done: impl Fn() -> bool) {
        self.schedule_until(None, done);
    }

    /// Waits at a barrier until every task below the implicit task is done.
    #[inline]
    pub fn finish_descendants(&self) {
        let task = self.recorded();
        if task.has_descendants() {
            self.work_until(|| {
                // A barrier may stand inside taskgroups. Each open one is a reference to the scope around it.
                let mut scopes =
                    std::iter::successors(task.group.get(), |group| group.group.get()).chain([task]);
                scopes.next().is_some_and(|scope| scope.references() == 1)
                    && scopes.all(|scope| scope.references() == 2)
            });
        }
        task.burst.set(0);
    }

    pub fn taskwait(&self) {
        if self.has_record() {
            let task = self.recorded();
            self.schedule_until(Some(task), || task.unfinished_children() == 0);
            task.burst.set(0);
            task.table.take();
        }
    }

    pub fn taskyield(&self) {
        if self.has_record()
            && self.team().tasking.load(Relaxed)
            && let Some(task) = self.find_task(Some(self.recorded()), false)
        {
            self.run_deferred(task);
        }
    }

    pub fn enter_taskgroup(&'static self) {
        let task = self.record();
        let group = Task { group: task.group.clone(), is_group: true, ..self.child_of(task, false, 0) };
        task.group.set(Some(self.tasks.pool.allocate(group, Layout::new::<()>())));
    }

    pub fn leave_taskgroup(&self) {
        let task = self.recorded();
        if let Some(group) = task.group.get() {
            self.schedule_until(Some(task), || !group.has_descendants());
            self.end_reductions(group);
            task.group.set(group.group.get());
            task.burst.set(0);
            group.release(&self.tasks.pool);
        }
    }
}
