//! Loops and `sections`. Signed and unsigned bounds differ only in how their iterations are counted.

use std::mem::MaybeUninit;

use abi::{Chunk, schedule};

use super::Function;
use super::reductions::{self, Reductions};
use super::regions::{GOMP_barrier_cancel, barrier, fork};
use crate::entries::{ContextRef, loop_next};
use crate::team::{Member, current};

pub(super) const STATIC: u32 = schedule::STATIC;
pub(super) const DYNAMIC: u32 = schedule::DYNAMIC | schedule::MONOTONIC;
pub(super) const GUIDED: u32 = schedule::GUIDED;
pub(super) const RUNTIME: u32 = schedule::RUNTIME | schedule::MONOTONIC;

/// Where a chunk's first value or its limit goes.
pub(super) type Bound<'a> = &'a mut MaybeUninit<u64>;

/// The values of a loop's variable, in wrapping arithmetic.
#[derive(Clone, Copy, Default)]
pub(super) struct Space {
    from: u64,
    to: u64,
    step: u64,
    pub count: u64,
}

impl Space {
    fn new(is_up: bool, is_empty: bool, from: u64, to: u64, step: u64) -> Space {
        let (distance, stride) =
            if is_up { (to.wrapping_sub(from), step) } else { (from.wrapping_sub(to), step.wrapping_neg()) };
        Space { from, to, step, count: if is_empty || stride == 0 { 0 } else { distance.div_ceil(stride) } }
    }

    pub fn signed(from: i64, to: i64, step: i64) -> Space {
        Space::new(
            step > 0,
            if step > 0 { from >= to } else { from <= to },
            from as u64,
            to as u64,
            step as u64,
        )
    }

    pub fn unsigned(is_up: bool, from: u64, to: u64, step: u64) -> Space {
        Space::new(is_up, if is_up { from >= to } else { from <= to }, from, to, step)
    }

    pub fn up_to(count: u64) -> Space {
        Space { from: 0, to: count, step: 1, count }
    }

    /// The variable's value in a logical iteration, or its limit after the last.
    pub fn value(&self, iteration: u64) -> u64 {
        if iteration == self.count {
            self.to
        } else {
            self.from.wrapping_add(iteration.wrapping_mul(self.step))
        }
    }
}

/// The schedule that the entries of OpenMP 5.0 take as a number.
pub(super) fn numbered(number: i64) -> u32 {
    let order = if number & 1 << 31 != 0 { schedule::MONOTONIC } else { 0 };
    match number & 7 {
        1 => STATIC,
        2 => schedule::DYNAMIC | order,
        3 => GUIDED,
        _ => schedule::RUNTIME | order,
    }
}

pub(super) fn start(member: &Member, space: Space, schedule: u32, chunk: i64) {
    member.gomp.space.set(space);
    member.gomp.sections.take();
    member.start_loop(schedule, space.count, chunk.max(0) as u64);
}

fn next_chunk(member: &Member) -> Option<Chunk> {
    let mut chunk = MaybeUninit::uninit();
    // SAFETY: a member is a context, and the entry stores a chunk if it gives 1.
    unsafe {
        (loop_next(ContextRef::from_raw(member.as_context()), &mut chunk) != 0).then(|| chunk.assume_init())
    }
}

#[inline(never)]
pub(super) fn next(member: &Member, from: Bound, to: Bound) -> bool {
    let space = member.gomp.space.get();
    let chunk = next_chunk(member);
    if space.count != 0 {
        member.gomp.doacross.borrow_mut().move_to(member, chunk.as_ref());
    }
    let Some(Chunk { begin, end }) = chunk else {
        member.gomp.space.take();
        return false;
    };
    from.write(space.value(begin));
    to.write(space.value(end));
    true
}

fn first(space: Space, schedule: u32, chunk: i64, from: Bound, to: Bound) -> bool {
    let member = current();
    start(member, space, schedule, chunk);
    next(member, from, to)
}

/// Starts a construct's task reductions, and swaps the size in `scratch` for as many shared, zeroed bytes.
pub(super) unsafe fn prepare(reductions: Option<Reductions>, scratch: Option<&mut usize>) {
    let member = current();
    if let Some(reductions) = reductions {
        // SAFETY: the caller's guarantee.
        unsafe { reductions::share(member, reductions) };
    }
    if let Some(scratch) = scratch {
        *scratch = member.enter_workspace(*scratch);
        member.gomp.scratch.set(*scratch);
    }
}

fn fork_loop(function: Function, data: *mut u8, team: (u32, u32), space: Space, schedule: u32, chunk: i64) {
    fork(team.0, team.1, move |member| {
        start(member, space, schedule, chunk);
        // SAFETY: every caller passes a function with its data.
        unsafe { function(data) };
        finish(member);
    });
}

/// After a cancellation the chunks that are left are taken and dropped, so the team's counters stay in step.
fn finish(member: &Member) {
    while member.gomp.space.get().count != 0
        && next(member, &mut MaybeUninit::uninit(), &mut MaybeUninit::uninit())
    {}
}

/// Defines the entries of each schedule: for signed bounds, for unsigned ones, and with a region.
macro_rules! schedules {
    ($($schedule:expr, $chunk:tt => $signed:ident $unsigned:ident $($region:ident)?;)*) => {$(
        schedules!(@loops $schedule, $chunk $signed $unsigned);
        $(schedules!(@region $schedule, $chunk $region);)?
    )*};
    (@loops $schedule:expr, [$($chunk:ident)?] $signed:ident $unsigned:ident) => {gomp! {
        fn $signed(from: i64, to: i64, step: i64, $($chunk: i64,)? begin: Bound, end: Bound) -> bool {
            first(Space::signed(from, to, step), $schedule, 0 $(| $chunk)?, begin, end)
        }

        fn $unsigned(is_up: bool, from: u64, to: u64, step: u64, $($chunk: i64,)? begin: Bound, end: Bound) -> bool {
            first(Space::unsigned(is_up, from, to, step), $schedule, 0 $(| $chunk)?, begin, end)
        }
    }};
    (@region $schedule:expr, [$($chunk:ident)?] $name:ident) => {gomp! {
        fn $name(
            function: Function, data: *mut u8, threads: u32, from: i64, to: i64, step: i64, $($chunk: i64,)? flags: u32,
        ) {
            fork_loop(function, data, (threads, flags), Space::signed(from, to, step), $schedule, 0 $(| $chunk)?);
        }
    }};
}

schedules! {
    STATIC, [chunk] => GOMP_loop_static_start GOMP_loop_ull_static_start;
    DYNAMIC, [chunk] => GOMP_loop_dynamic_start GOMP_loop_ull_dynamic_start GOMP_parallel_loop_dynamic;
    GUIDED, [chunk] => GOMP_loop_guided_start GOMP_loop_ull_guided_start GOMP_parallel_loop_guided;
    RUNTIME, [] => GOMP_loop_runtime_start GOMP_loop_ull_runtime_start GOMP_parallel_loop_runtime;
    schedule::DYNAMIC, [chunk] => GOMP_loop_nonmonotonic_dynamic_start GOMP_loop_ull_nonmonotonic_dynamic_start
        GOMP_parallel_loop_nonmonotonic_dynamic;
    schedule::RUNTIME, [] => GOMP_loop_nonmonotonic_runtime_start GOMP_loop_ull_nonmonotonic_runtime_start
        GOMP_parallel_loop_nonmonotonic_runtime;
    STATIC | schedule::ORDERED, [chunk] => GOMP_loop_ordered_static_start GOMP_loop_ull_ordered_static_start;
    DYNAMIC | schedule::ORDERED, [chunk] => GOMP_loop_ordered_dynamic_start GOMP_loop_ull_ordered_dynamic_start;
    GUIDED | schedule::ORDERED, [chunk] => GOMP_loop_ordered_guided_start GOMP_loop_ull_ordered_guided_start;
    RUNTIME | schedule::ORDERED, [] => GOMP_loop_ordered_runtime_start GOMP_loop_ull_ordered_runtime_start;
}

/// Defines the entries of OpenMP 5.0. Without a place for the bounds, GCC shares the loop out itself.
macro_rules! general {
    ($($name:ident($($bound:ident: $ty:ty),*) = $space:ident, $flags:expr;)*) => {gomp! {$(
        fn $name(
            $($bound: $ty,)* number: i64, chunk: i64, begin: Option<Bound>, end: Option<Bound>,
            reductions: Option<Reductions>, scratch: Option<&mut usize>,
        ) -> bool {
            prepare(reductions, scratch);
            let (Some(begin), Some(end)) = (begin, end) else { return true };
            first(Space::$space($($bound),*), numbered(number) | $flags, chunk, begin, end)
        }
    )*}};
}

general! {
    GOMP_loop_start(from: i64, to: i64, step: i64) = signed, 0;
    GOMP_loop_ordered_start(from: i64, to: i64, step: i64) = signed, schedule::ORDERED;
    GOMP_loop_ull_start(is_up: bool, from: u64, to: u64, step: u64) = unsigned, 0;
    GOMP_loop_ull_ordered_start(is_up: bool, from: u64, to: u64, step: u64) = unsigned, schedule::ORDERED;
}

gomp! {
    /// The function may share the loop out itself, and then nobody asks for its chunks.
    fn GOMP_parallel_loop_static(
        function: Function, data: *mut u8, threads: u32, from: i64, to: i64, step: i64, chunk: i64, _flags: u32,
    ) {
        fork_loop(function, data, (threads, 0), Space::signed(from, to, step), STATIC, chunk);
    }

    fn GOMP_loop_runtime_next(begin: Bound, end: Bound) -> bool { next(current(), begin, end) }

    fn GOMP_loop_end_nowait() {
        let member = current();
        finish(member);
        member.gomp.doacross.borrow_mut().leave(member);
        member.leave_workspace(member.gomp.scratch.take());
    }

    fn GOMP_loop_end() {
        GOMP_loop_end_nowait();
        barrier(current());
    }

    fn GOMP_loop_end_cancel() -> bool {
        GOMP_loop_end_nowait();
        GOMP_barrier_cancel()
    }

    fn GOMP_parallel_sections(function: Function, data: *mut u8, threads: u32, count: u32, flags: u32) {
        fork_loop(function, data, (threads, flags), Space::up_to(count.into()), DYNAMIC, 1);
    }

    fn GOMP_sections_start(count: u32) -> u32 { GOMP_sections2_start(count, None, None) }

    fn GOMP_sections2_start(count: u32, reductions: Option<Reductions>, scratch: Option<&mut usize>) -> u32 {
        prepare(reductions, scratch);
        start(current(), Space::up_to(count.into()), DYNAMIC, 1);
        GOMP_sections_next()
    }

    /// Sections count from 1, and 0 ends them. A member that is alone gets them all as one chunk.
    fn GOMP_sections_next() -> u32 {
        let member = current();
        let kept = Some(member.gomp.sections.get()).filter(|(begin, end)| begin < end);
        let Some((begin, end)) = kept.or_else(|| next_chunk(member).map(|chunk| (chunk.begin, chunk.end))) else {
            member.gomp.space.take();
            return 0;
        };
        member.gomp.sections.set((begin + 1, end));
        begin as u32 + 1
    }
}

#[cfg(test)]
mod tests {
    use super::Space;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(9),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn a_space_has_the_values_of_its_loop(from: i64, to: i64, shift in 54..63u32, odd: u16, is_up: bool) {
            let step = ((1 << shift) + i64::from(odd)) * if is_up { 1 } else { -1 };
            let values = std::iter::successors(Some(i128::from(from)), |value| Some(value + i128::from(step)))
                .take_while(|&value| if is_up { value < to.into() } else { value > to.into() });
            let expected: Vec<_> = values.map(|value| value as u64).chain([to as u64]).collect();
            let all = |space: Space| (0..=space.count).map(move |iteration| space.value(iteration));
            assert!(all(Space::signed(from, to, step)).eq(expected.clone()));
            // Flipping the sign bit keeps the order.
            let flip = |value: u64| value ^ 1 << 63;
            assert!(all(Space::unsigned(is_up, flip(from as u64), flip(to as u64), step as u64)).map(flip).eq(expected));
        }
    }
}
