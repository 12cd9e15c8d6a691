//! Teams and their members.
//!
//! A [`Team`] outlives its regions: the thread that forked it keeps it, workers included, for its next
//! region, so a thread number stays on one OS thread. Teams and members are never freed, only reused.

mod affinity;
mod barrier;
mod counters;
mod fork;
mod reduce;
mod sizing;
mod thread;
mod workspace;

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::offset_of;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::thread::JoinHandle;

pub use thread::{current, dismiss_workers, has_spare_stack, worker_stack_size};

use crate::settings::{Bind, Icvs};
use crate::wait::Signal;
use crate::{Padded, loops, task};

/// How many children a member has in the tree that forks, joins and reduces.
const FAN_OUT: usize = 4;

/// What a region's members have in common. It is written only when it differs from the team's last
/// region, so workers usually find it in their caches.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Region {
    pub size: u32,
    pub level: u32,
    pub active_level: u32,
    /// The product of the sizes of this team and those around it.
    pub width: u32,
    pub team_num: u32,
    /// Zero outside `teams`.
    pub teams: u32,
    pub bind: Bind,
    pub icvs: Icvs,
    /// The member that met the construct; none for a thread's initial task.
    pub parent: Option<&'static Member>,
    /// The initial task whose `thread_limit` these threads count against.
    pub initial: Option<&'static Member>,
}

#[derive(Default)]
pub struct Team {
    region: Cell<Region>,
    /// Every member so far; a region uses the first `size`.
    members: Cell<&'static [&'static Member]>,
    barrier: Cell<counters::Counters<8>>,
    /// Whether this region has deferred a task. Until it has, no wait looks for one.
    pub tasking: AtomicBool,
    cancelled: AtomicBool,
    pub urgent: Padded<task::Urgent>,
    pub fulfilled: Padded<task::Fulfilled>,
    workspaces: Padded<Mutex<Vec<workspace::Workspace>>>,
    /// Every wait inside a region sleeps here.
    pub signal: Padded<Signal>,
    pub loops: loops::Shared,
    broadcast: Padded<Cell<usize>>,
    /// The last region whose recalled workers may leave.
    dismissed: Padded<AtomicU64>,
    /// Threads beyond the first in the contention group that this team starts, if it has a limit.
    extra_threads: Padded<AtomicU32>,
    owner: Padded<Owner>,
}

/// The part of a team that only its primary thread touches.
#[derive(Default)]
struct Owner {
    regions: Cell<u64>,
    workers: RefCell<Vec<JoinHandle<()>>>,
    next_idle: Cell<Option<&'static Team>>,
}

/// `abi::Context`, with the fields that change as cells.
#[derive(Default)]
#[repr(C)]
pub struct Context {
    pub thread_num: u32,
    pub team_size: Cell<u32>,
    pub task_depth: Cell<u32>,
    pub record_depth: Cell<u32>,
    pub inline_limit: AtomicU32,
    pub is_profiled: u32,
}

const _: () = assert!(
    offset_of!(Context, thread_num) == offset_of!(abi::Context, thread_num)
        && offset_of!(Context, team_size) == offset_of!(abi::Context, team_size)
        && offset_of!(Context, task_depth) == offset_of!(abi::Context, task_depth)
        && offset_of!(Context, record_depth) == offset_of!(abi::Context, record_depth)
        && offset_of!(Context, inline_limit) == offset_of!(abi::Context, inline_limit)
        && offset_of!(Context, is_profiled) == offset_of!(abi::Context, is_profiled)
        && size_of::<Context>() == size_of::<abi::Context>()
);

/// One thread's place in a team. Compiled code holds it as an `abi::Context`.
#[derive(Default)]
#[repr(C)]
pub struct Member {
    pub context: Context,
    team: OnceCell<&'static Team>,
    /// The number of the region that this member is in, or was in last.
    region: Cell<u64>,
    /// Whether a reduction has already served as this region's join.
    joined: Cell<bool>,
    /// Whether the parent may still have to read `outbox`.
    outbox_busy: Cell<bool>,
    singles: Cell<u64>,
    workspaces: Cell<u64>,
    /// The addresses of doacross rows, each with its last known progress.
    rows_seen: [Cell<(usize, u64)>; 4],
    pub tasks: task::Local,
    pub loops: loops::Local,
    pub gomp: crate::gomp::Local,
    mailbox: Padded<fork::Mailbox>,
    doorbell: Padded<fork::Doorbell>,
    outbox: Padded<reduce::Outbox>,
    /// How many partial results the parent has read from `outbox`.
    taken: Padded<AtomicU32>,
}

// SAFETY: during a region a member's cells belong to its own thread and the team's cells are read-only,
// except where a module states a protocol. Between regions all belong to the primary thread. The fork
// and the join order the two phases.
unsafe impl Sync for Member {}
// SAFETY: as for `Member`.
unsafe impl Sync for Team {}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Team {
    fn new() -> &'static Team {
        let team: &'static Team = Box::leak(Box::default());
        team.grow(1);
        team
    }

    fn grow(&'static self, size: usize) {
        let old = self.members.get();
        if old.len() >= size {
            return;
        }
        let new = (old.len()..size.next_power_of_two()).map(|number| {
            let member: &mut Member = Box::leak(Box::default());
            member.context.thread_num = number as u32;
            member.context.is_profiled = crate::profile::is_on().into();
            member.team = self.into();
            &*member
        });
        self.members.set(old.iter().copied().chain(new).collect::<Vec<_>>().leak());
        self.barrier.set(counters::Counters::new(size.next_power_of_two()));
    }

    #[inline]
    pub fn region(&self) -> Region {
        self.region.get()
    }

    /// The members of the current region.
    #[inline]
    pub fn members(&self) -> &'static [&'static Member] {
        &self.members.get()[..self.region().size as usize]
    }

    fn primary(&self) -> &'static Member {
        self.members.get()[0]
    }
}

impl Member {
    #[inline]
    pub fn team(&self) -> &'static Team {
        self.team.get().expect("`grow` gives every member its team")
    }

    #[inline]
    pub fn number(&self) -> usize {
        self.context.thread_num as usize
    }

    #[inline]
    pub fn team_size(&self) -> usize {
        self.context.team_size.get() as usize
    }

    #[inline]
    pub fn as_context(&self) -> *mut abi::Context {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    #[inline]
    fn children(&self) -> &'static [&'static Member] {
        let members = self.team().members();
        let first = (self.number() * FAN_OUT + 1).min(members.len());
        &members[first..(first + FAN_OUT).min(members.len())]
    }

    /// The member that this one descends from at a nesting level.
    pub fn ancestor(&'static self, level: u32) -> Option<&'static Member> {
        let mut member = self;
        while member.team().region().level > level {
            member = member.team().region().parent?;
        }
        (member.team().region().level == level).then_some(member)
    }
}
