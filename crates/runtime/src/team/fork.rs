//! Starting and ending regions.
//!
//! A parent writes the body and its arguments into each child's mailbox, and the child answers in the same
//! cache line. Whoever waits claims the line as it looks, so it can answer without fetching it again,
//! and a region costs one transfer each way. A member joins only after every task that descends from its
//! implicit task has finished, so a complete join means that no task is left.
//!
//! A worker that has joined is idle and must not touch the team, which may be in its next region
//! already. So a region's first deferred task rings every worker's doorbell, which recalls it to run
//! tasks after its join, and only such a region pays for dismissing the workers a second time.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU64, fence};

use super::{Member, Region, Team, thread};
use crate::report::fatal_at;
use crate::settings::Bind;
use crate::sync::claim;
use crate::wait::{AWAKE_WORKERS, Signal, Spinner};

pub(super) const INLINE_WORDS: usize = 14;
/// The size in a ticket whose mailbox holds the arguments' address instead.
const BY_ADDRESS: u64 = 0xff;
/// The size in the ticket of a child that has finished the region, with all below it.
const JOINED: u64 = 0xfe;

#[repr(C)]
pub(super) struct Mailbox {
    /// The region's number times 256, plus the size of the arguments. Publishes the other fields.
    ticket: AtomicU64,
    /// None tells the worker to end.
    body: Cell<Option<abi::Body>>,
    /// The arguments, and then a result that comes with the join.
    pub data: UnsafeCell<[MaybeUninit<u64>; INLINE_WORDS]>,
}

impl Default for Mailbox {
    fn default() -> Self {
        let data = [MaybeUninit::uninit(); INLINE_WORDS].into();
        Mailbox { ticket: AtomicU64::new(0), body: Cell::new(None), data }
    }
}

#[derive(Default)]
pub(super) struct Doorbell {
    /// Where the worker sleeps between regions.
    signal: Signal,
    /// The last region that has deferred a task.
    recall: AtomicU64,
    /// The last such region that this worker and all below it have left.
    left: AtomicU64,
}

impl Member {
    /// # Safety
    /// `body` must accept `arguments`, which are `size` readable bytes.
    pub unsafe fn fork(
        &'static self,
        site: Option<&abi::Site>,
        body: abi::Body,
        arguments: *mut u8,
        size: usize,
        threads: i32,
        flags: u32,
    ) {
        let Ok(threads) = u32::try_from(threads) else {
            fatal_at(site, format_args!("the number of threads must be positive, but it is {threads}"))
        };
        let (region, budget) = self.plan(threads, flags);
        let team = thread::take_team(region.size);
        team.prepare(region);
        team.start_workers(site);
        let number = team.owner.regions.get() + 1;
        team.owner.regions.set(number);
        let primary = team.primary();
        let size = if size <= INLINE_WORDS * 8 { size as u64 } else { BY_ADDRESS };
        // SAFETY: the caller's guarantee.
        unsafe { primary.run(number << 8 | size, body, arguments) };
        if team.tasking.load(Relaxed) {
            primary.dismiss_helpers();
        }
        if team.is_cancelled() {
            team.recover();
        }
        if let Some(budget) = budget {
            budget.fetch_sub(region.size - 1, Relaxed);
        }
        thread::keep_team(team);
        thread::set_current(self);
    }

    /// Starts the children, runs this member's implicit task and joins.
    #[inline]
    unsafe fn run(&'static self, ticket: u64, body: abi::Body, arguments: *mut u8) {
        let children = self.children();
        for child in children {
            let slot = child.mailbox.data.get();
            // SAFETY: the child is idle, so its mailbox is the parent's, and the ticket's size fits it.
            unsafe {
                match ticket & 0xff {
                    BY_ADDRESS => slot.cast::<*mut u8>().write(arguments),
                    0 => {}
                    size => slot.cast::<u8>().copy_from_nonoverlapping(arguments, size as usize),
                }
            }
            child.mailbox.body.set(Some(body));
            child.mailbox.ticket.store(ticket, Release);
        }
        self.begin(ticket >> 8);
        if !children.is_empty() {
            fence(SeqCst);
            children.iter().for_each(|child| child.doorbell.signal.notify_fenced());
        }
        // SAFETY: the guarantee of `fork`'s caller.
        unsafe { body(self.as_context(), arguments) };
        if !self.joined.get() {
            self.gather(|_| {});
            self.report_joined();
        } else if self.number() == 0 {
            self.finish_descendants();
        }
    }

    #[inline]
    pub(super) fn begin(&'static self, number: u64) {
        let region = self.team().region();
        self.context.team_size.set(region.size);
        self.region.set(number);
        self.joined.set(false);
        self.outbox_busy.set(false);
        self.begin_implicit_task(region.icvs);
        thread::set_current(self);
        if region.bind != Bind::False || region.icvs.displays_affinity {
            self.settle();
        }
    }

    /// Waits for this member's tasks and then for each child in order.
    #[inline]
    pub(super) fn gather(&'static self, mut visit: impl FnMut(&Member)) {
        self.finish_descendants();
        for child in self.children() {
            self.work_until(|| claim(&child.mailbox.ticket).load(Acquire) == self.region.get() << 8 | JOINED);
            visit(child);
        }
    }

    #[inline]
    pub(super) fn report_joined(&self) {
        self.joined.set(true);
        if self.number() != 0 {
            self.mailbox.ticket.store(self.region.get() << 8 | JOINED, Release);
            self.team().signal.notify();
        }
    }

    /// Called for a region's first deferred task.
    #[cold]
    pub fn recall_workers(&self) {
        let team = self.team();
        if !team.tasking.swap(true, Relaxed) {
            for worker in &team.members()[1..] {
                worker.doorbell.recall.store(self.region.get(), Release);
                worker.doorbell.signal.notify();
            }
        }
    }

    /// A worker's whole life. `ticket` is what its mailbox held when it was started.
    fn serve(&'static self, mut ticket: u64) {
        thread::watch_exit(None);
        AWAKE_WORKERS.fetch_add(1, Relaxed);
        // The region that this worker may yet be recalled to.
        let mut open = None;
        loop {
            let recalled = || open == Some(self.doorbell.recall.load(Acquire));
            let called = || claim(&self.mailbox.ticket).load(Acquire) >> 8 != ticket >> 8 || recalled();
            let mut spinner = Spinner::default();
            while !called() {
                if !spinner.spin() {
                    AWAKE_WORKERS.fetch_sub(1, Relaxed);
                    self.doorbell.signal.sleep_unless(called);
                    AWAKE_WORKERS.fetch_add(1, Relaxed);
                }
            }
            if recalled() {
                open = None;
                self.help_until_dismissed();
                continue;
            }
            ticket = self.mailbox.ticket.load(Acquire);
            open = Some(ticket >> 8);
            let Some(body) = self.mailbox.body.get() else { break };
            let slot = self.mailbox.data.get();
            // SAFETY: the parent filled the mailbox as the ticket says, and leaves it alone until the join.
            unsafe {
                let arguments =
                    if ticket & 0xff == BY_ADDRESS { slot.cast::<*mut u8>().read() } else { slot.cast() };
                self.run(ticket, body, arguments);
            }
        }
        AWAKE_WORKERS.fetch_sub(1, Relaxed);
    }

    fn help_until_dismissed(&'static self) {
        let team = self.team();
        self.work_until(|| team.dismissed.load(Acquire) == self.region.get());
        self.await_leavers();
        self.doorbell.left.store(self.region.get(), Release);
        team.signal.notify();
    }

    fn await_leavers(&self) {
        for child in self.children() {
            self.team().signal.wait_until(|| child.doorbell.left.load(Acquire) == self.region.get());
        }
    }

    #[cold]
    fn dismiss_helpers(&self) {
        let team = self.team();
        team.dismissed.store(self.region.get(), Release);
        team.signal.notify();
        self.await_leavers();
        team.tasking.store(false, Relaxed);
    }

    /// Becomes the initial thread of one team of a league.
    pub fn enter_team(&'static self, team_num: u32, teams: u32, thread_limit: u32) -> &'static Member {
        let outer = self.team().region();
        let mut icvs = self.icvs();
        if outer.active_level > 0 {
            icvs.threads = (icvs.threads / outer.width).max(1);
        }
        if thread_limit != 0 {
            icvs.thread_limit = thread_limit;
        }
        let team = thread::take_team(1);
        let member = team.primary();
        let (parent, initial, width) = (Some(self), Some(member), outer.width);
        team.prepare(Region { size: 1, width, team_num, teams, icvs, parent, initial, ..Region::default() });
        member.begin(0);
        member
    }

    pub fn leave_team(&'static self) {
        let team = self.team();
        self.finish_descendants();
        team.tasking.store(false, Relaxed);
        thread::keep_team(team);
        if let Some(parent) = team.region().parent {
            thread::set_current(parent);
        }
    }
}

impl Team {
    #[inline]
    pub(super) fn prepare(&'static self, region: Region) {
        let last = self.region();
        if last != region {
            self.grow(region.size as usize);
            self.region.set(region);
            if last.size != region.size {
                self.restart_counts();
            }
        }
    }

    /// Members count constructs in step, so those that sat out a region would be behind.
    pub(super) fn restart_counts(&self) {
        self.barrier.get().0.iter().take(1).for_each(|line| line.singles.store(0, Relaxed));
        self.loops.reset();
        for member in self.members() {
            member.singles.set(0);
            member.workspaces.set(0);
            member.loops.reset();
        }
    }

    #[inline]
    fn start_workers(&self, site: Option<&abi::Site>) {
        let mut workers = self.owner.workers.borrow_mut();
        for &member in self.members().iter().skip(workers.len() + 1) {
            let ticket = member.mailbox.ticket.load(Relaxed);
            let builder = std::thread::Builder::new().stack_size(thread::worker_stack_size());
            workers.push(builder.spawn(move || member.serve(ticket)).unwrap_or_else(|error| {
                let (number, size) = (member.number(), self.region().size);
                fatal_at(site, format_args!("cannot start thread {number} of a team of {size}: {error}"))
            }));
            workers.last().into_iter().for_each(move_off_this_cpu);
        }
    }

    pub(super) fn stop_workers(&self) {
        let number = self.owner.regions.get() + 1;
        self.owner.regions.set(number);
        for (worker, member) in self.owner.workers.take().into_iter().zip(&self.members.get()[1..]) {
            member.mailbox.body.set(None);
            member.mailbox.ticket.store(number << 8, Release);
            member.doorbell.signal.notify();
            let _ = worker.join();
        }
    }
}

/// Linux may queue a new thread behind its busy creator for many milliseconds. The thread must not have been
/// bound yet.
fn move_off_this_cpu(worker: &std::thread::JoinHandle<()>) {
    let (worker, size) =
        (std::os::unix::thread::JoinHandleExt::as_pthread_t(worker), size_of::<libc::cpu_set_t>());
    // SAFETY: a set is plain bits, and the thread has not been joined. A call that fails changes nothing.
    unsafe {
        let (mut allowed, here) = (std::mem::zeroed(), libc::sched_getcpu() as usize);
        if here < 8 * size && libc::pthread_getaffinity_np(worker, size, &mut allowed) == 0 {
            let mut others = allowed;
            libc::CPU_CLR(here, &mut others);
            libc::pthread_setaffinity_np(worker, size, &others);
            libc::pthread_setaffinity_np(worker, size, &allowed);
        }
    }
}
