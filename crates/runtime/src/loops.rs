//! Loops whose chunks the runtime hands out.
//!
//! Nothing is set up or torn down per loop, so `nowait` lets a thread run any number of loops ahead.
//! Shared counters only grow: every member adds up the iterations of the loops that it has met, and so
//! knows which stretch of a counter belongs to its current loop.
//!
//! A non-monotonic dynamic loop shares no counter. Each member has a [`Range`] of chunks, takes from its
//! front, and when it is empty steals the back half of another's. The last chunk is in no range. It goes
//! to the first member that finds nothing to steal, since its thread may get no chunk after it.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use abi::{Chunk, schedule};

use crate::Padded;
use crate::team::Member;

/// A team's part.
#[derive(Default)]
pub struct Shared {
    /// Iterations handed out in all counted loops.
    claimed: Padded<AtomicU64>,
    /// Iterations that have had their turn in all ordered loops.
    turn: Padded<AtomicU64>,
    /// Stealing loops whose last chunk has been handed out.
    ended: Padded<AtomicU64>,
}

/// A member's part.
#[derive(Default)]
pub struct Local {
    plan: Cell<Plan>,
    count: Cell<u64>,
    chunk: Cell<u64>,
    /// Where the current loop ends on the shared counters.
    claimed_end: Cell<u64>,
    turn_end: Cell<u64>,
    stealing_loops: Cell<u64>,
    ordered: Cell<bool>,
    /// The current chunk's stretch of `turn`, until the turn is passed on.
    turn: Cell<Option<(u64, u64)>>,
    ordered_regions: Cell<u64>,
    /// Stolen chunks that could not be put on offer.
    kept: Cell<(u64, u64)>,
    range: Padded<AtomicU64>,
    /// `stealing_loops`, published every [`LAP`] loops.
    lap: AtomicU64,
}

#[derive(Clone, Copy, Default)]
enum Plan {
    #[default]
    Done,
    Block {
        begin: u64,
        end: u64,
    },
    Cyclic {
        next: u64,
    },
    Counted {
        guided: bool,
    },
    Stealing {
        /// The number of the last chunk.
        last: u64,
    },
}

/// Chunks `begin..end` of the stealing loop numbered `tag`, packed into one word. An empty range of the
/// loop before stands for the member's untouched share, so a late member's work can be stolen too.
#[derive(Clone, Copy)]
struct Range {
    tag: u16,
    begin: u64,
    end: u64,
}

const MAX_CHUNKS: u64 = (1 << 24) - 1;
/// Members stay within two laps of each other, so tags cannot be confused when they wrap around.
const LAP: u64 = 1 << 13;

impl Range {
    fn pack(self) -> u64 {
        u64::from(self.tag) << 48 | self.end << 24 | self.begin
    }

    fn unpack(word: u64) -> Range {
        Range { tag: (word >> 48) as u16, begin: word & MAX_CHUNKS, end: word >> 24 & MAX_CHUNKS }
    }
}

/// The block of `0..count` that member `number` of `size` gets.
fn share(count: u64, number: u64, size: u64) -> (u64, u64) {
    let (each, extra) = (count / size, count % size);
    let begin = number * each + number.min(extra);
    (begin, begin + each + u64::from(number < extra))
}

impl Shared {
    pub fn reset(&self) {
        for counter in [&self.claimed, &self.turn, &self.ended] {
            counter.store(0, Relaxed);
        }
    }
}

impl Local {
    pub fn reset(&self) {
        for count in [&self.claimed_end, &self.turn_end, &self.stealing_loops] {
            count.set(0);
        }
        self.range.store(0, Relaxed);
        self.lap.store(0, Relaxed);
    }
}

impl Member {
    pub fn start_loop(&self, mut kind: u32, count: u64, mut chunk: u64) {
        let local = &self.loops;
        let (number, size) = (self.number() as u64, self.team_size() as u64);
        if kind & schedule::KIND_MASK == schedule::RUNTIME {
            let icvs = self.icvs();
            kind = kind & !schedule::KIND_MASK | icvs.schedule;
            chunk = icvs.chunk.into();
        }
        local.ordered.set(kind & schedule::ORDERED != 0 && size > 1);
        if local.ordered.get() {
            local.turn_end.update(|end| end.wrapping_add(count));
        }
        let in_order = kind & (schedule::MONOTONIC | schedule::ORDERED) != 0;
        let blocked = chunk == 0;
        chunk = chunk.clamp(1, count.max(1));
        let plan = match kind & schedule::KIND_MASK {
            _ if size == 1 => Plan::Block { begin: 0, end: count },
            // With only a few chunks each, looking for victims costs more than the counter does.
            schedule::DYNAMIC if !in_order && count / chunk > 4 * size => {
                chunk *= count.div_ceil(chunk).div_ceil(MAX_CHUNKS);
                self.count_stealing_loop();
                Plan::Stealing { last: (count - 1) / chunk }
            }
            kind @ (schedule::DYNAMIC | schedule::GUIDED) => {
                local.claimed_end.update(|end| end.wrapping_add(count));
                Plan::Counted { guided: kind == schedule::GUIDED }
            }
            schedule::STATIC if !blocked => Plan::Cyclic { next: number.saturating_mul(chunk) },
            _ => {
                let (begin, end) = share(count, number, size);
                Plan::Block { begin, end }
            }
        };
        local.count.set(count);
        local.chunk.set(chunk);
        local.plan.set(plan);
    }

    fn count_stealing_loop(&self) {
        let loops = self.loops.stealing_loops.get() + 1;
        self.loops.stealing_loops.set(loops);
        if loops.is_multiple_of(LAP) {
            let team = self.team();
            self.loops.lap.store(loops, Relaxed);
            team.signal.notify();
            for member in team.members() {
                team.wait_until(|| member.loops.lap.load(Relaxed) + LAP >= loops);
            }
        }
    }

    /// Only `entries::loop_next` calls it. A second caller would stop it being inlined, at half the speed.
    #[inline]
    pub fn next_chunk(&self) -> Option<Chunk> {
        let local = &self.loops;
        if let Plan::Stealing { last } = local.plan.get() {
            let index = self.take_own(last).or_else(|| self.steal_chunks(last))?;
            let begin = index * local.chunk.get();
            let end = if index == last { local.count.get() } else { begin + local.chunk.get() };
            return Some(Chunk { begin, end });
        }
        self.next_in_order()
    }

    fn next_in_order(&self) -> Option<Chunk> {
        let local = &self.loops;
        let (count, chunk) = (local.count.get(), local.chunk.get());
        self.pass_turn();
        let (begin, end) = match local.plan.get() {
            Plan::Done | Plan::Stealing { .. } => return None,
            Plan::Block { begin, end } => {
                local.plan.set(Plan::Done);
                (begin, end)
            }
            Plan::Cyclic { next } => {
                let stride = chunk.saturating_mul(self.team_size() as u64);
                local.plan.set(Plan::Cyclic { next: next.saturating_add(stride) });
                (next, next.saturating_add(chunk).min(count))
            }
            Plan::Counted { guided } => self.claim(guided)?,
        };
        if begin >= end {
            return None;
        }
        if local.ordered.get() {
            let base = local.turn_end.get().wrapping_sub(count);
            local.turn.set(Some((base.wrapping_add(begin), base.wrapping_add(end))));
            local.ordered_regions.set(0);
        }
        Some(Chunk { begin, end })
    }

    fn claim(&self, guided: bool) -> Option<(u64, u64)> {
        let local = &self.loops;
        let (count, chunk) = (local.count.get(), local.chunk.get());
        let base = local.claimed_end.get().wrapping_sub(count);
        let mut taken = (0, 0);
        let step = |claimed: u64| {
            let begin = claimed.wrapping_sub(base);
            let left = count.checked_sub(begin).filter(|&left| left > 0)?;
            let wanted = if guided { chunk.max(left.div_ceil(self.team_size() as u64)) } else { chunk };
            taken = (begin, begin + wanted.min(left));
            Some(base.wrapping_add(taken.1))
        };
        self.team().loops.claimed.fetch_update(Relaxed, Relaxed, step).ok().map(|_| taken)
    }

    /// What `word`, read from `owner`'s range, offers of this member's current loop.
    #[inline]
    fn on_offer(&self, owner: usize, word: u64, last: u64) -> Option<Range> {
        let tag = self.loops.stealing_loops.get() as u16;
        let mut range = Range::unpack(word);
        if range.tag == tag.wrapping_sub(1) && range.begin == range.end {
            let (begin, end) = share(last, owner as u64, self.team_size() as u64);
            range = Range { tag, begin, end };
        }
        (range.tag == tag && range.begin < range.end).then_some(range)
    }

    #[inline]
    fn take_own(&self, last: u64) -> Option<u64> {
        let mut index = 0;
        let step = |word| {
            let range = self.on_offer(self.number(), word, last)?;
            index = range.begin;
            Some(range.pack() + 1)
        };
        self.loops.range.fetch_update(Relaxed, Relaxed, step).ok().map(|_| index)
    }

    fn steal_chunks(&self, last: u64) -> Option<u64> {
        let local = &self.loops;
        let (begin, end) = local.kept.get();
        if begin < end {
            local.kept.set((begin + 1, end));
            return Some(begin);
        }
        let (team, number) = (self.team(), self.number());
        let members = team.members();
        for victim in (number + 1..members.len()).chain(0..number) {
            let mut loot = None;
            let halve = |word| {
                let range = self.on_offer(victim, word, last)?;
                let middle = (range.begin + range.end) / 2;
                loot = Some(Range { begin: middle, ..range });
                Some(Range { end: middle, ..range }.pack())
            };
            let stolen = members[victim].loops.range.fetch_update(Relaxed, Relaxed, halve).is_ok();
            if let Some(loot) = loot.filter(|_| stolen) {
                let rest = Range { begin: loot.begin + 1, ..loot };
                // A member that is already in the next loop may have opened this member's share of it.
                let offer = |word| (Range::unpack(word).tag == rest.tag).then_some(rest.pack());
                if local.range.fetch_update(Relaxed, Relaxed, offer).is_err() {
                    local.kept.set((rest.begin, rest.end));
                }
                return Some(loot.begin);
            }
        }
        local.plan.set(Plan::Done);
        let (ended, loops) = (&team.loops.ended, local.stealing_loops.get());
        let first = ended.load(Relaxed) < loops && ended.fetch_max(loops, Relaxed) < loops;
        first.then_some(last)
    }

    pub fn enter_ordered(&self) {
        if let Some((begin, _)) = self.loops.turn.get() {
            let team = self.team();
            team.wait_until(|| team.loops.turn.load(Acquire) == begin);
        }
    }

    /// An iteration has at most one ordered region, so a chunk's last one can pass the turn on early.
    pub fn leave_ordered(&self) {
        let local = &self.loops;
        local.ordered_regions.update(|regions| regions + 1);
        if local.turn.get().is_some_and(|(begin, end)| end.wrapping_sub(begin) == local.ordered_regions.get())
        {
            self.pass_turn();
        }
    }

    fn pass_turn(&self) {
        self.enter_ordered();
        if let Some((_, end)) = self.loops.turn.take() {
            self.team().loops.turn.store(end, Release);
            self.team().signal.notify();
        }
    }
}
