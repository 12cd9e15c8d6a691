//! Running a grid: its blocks one after another, and a block's threads as coroutines.
//!
//! Each thread runs until it has to wait. The order is shuffled, the same way in every run, so that code
//! which relies on an order that a GPU does not promise tends to go wrong.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;

use abi::WARP_SIZE;
use abi::sim::Place;
use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::fault;
use super::memory::Memory;
use crate::report::fatal;

const STACK_SIZE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Wait {
    /// Only for the others to have a turn.
    Turn,
    /// With the thread's flag. A barrier without a place joins in any other.
    Barrier(Option<&'static Place>, bool),
    /// With the word to hand over, and the distance to take one from.
    Shuffle(u32, u32),
}

/// The thread that is running.
pub struct Running<'m> {
    pub memory: &'m mut Memory,
    /// Its thread, the block's size, its block, and the grid's size.
    pub registers: [u32; 4],
    pub stack: Range<usize>,
    yielder: *const Yielder<u32, Wait>,
}

thread_local! {
    static RUNNING: Cell<*mut Running<'static>> = const { Cell::new(std::ptr::null_mut()) };
    static STACKS: Cell<Vec<DefaultStack>> = const { Cell::new(Vec::new()) };
}

#[inline]
pub fn with<T>(action: impl FnOnce(&mut Running) -> T) -> T {
    // SAFETY: `run` keeps the state alive while device code runs, and no action switches threads.
    action(
        unsafe { RUNNING.get().as_mut() }
            .unwrap_or_else(|| fatal("the host has called a function of the simulated GPU")),
    )
}

pub fn wait(reason: Wait) -> u32 {
    let yielder = with(|running| running.yielder);
    // SAFETY: this is the running coroutine's own yielder.
    let answer = unsafe { &*yielder }.suspend(reason);
    with(|running| running.yielder = yielder);
    answer
}

#[derive(Clone, Copy)]
enum State {
    /// With the answer to what it waited for.
    Ready(u32),
    Waiting(Wait),
    Finished,
}

/// # Safety
/// `entry` must accept `parameters`.
pub unsafe fn run(
    memory: &mut Memory,
    entry: abi::SimulatedKernel,
    parameters: *const *mut c_void,
    blocks: u32,
    threads: u32,
) {
    let mut running =
        Running { memory, registers: [0, threads, 0, blocks], stack: 0..0, yielder: std::ptr::null() };
    RUNNING.set((&raw mut running).cast());
    let (mut random, mut stacks) = (fastrand::Rng::with_seed(1), STACKS.take());
    let mut order: Vec<_> = (0..threads as usize).collect();
    let first = random.u32(..blocks);
    for block in
        (0..blocks).map(|step| ((u64::from(first) + u64::from(blocks - step)) % u64::from(blocks)) as u32)
    {
        let start = |_| {
            let stack = stacks
                .pop()
                .or_else(|| DefaultStack::new(STACK_SIZE).ok())
                .unwrap_or_else(|| fatal("no memory is left for the simulated GPU's threads"));
            let extent = stack.limit().get()..stack.base().get();
            let body = move |yielder: &Yielder<u32, Wait>, _| {
                with(|running| running.yielder = yielder);
                // SAFETY: the caller's guarantee.
                unsafe { entry(parameters) }
            };
            (Coroutine::with_stack(stack, body), extent)
        };
        let mut coroutines: Vec<_> = (0..threads).map(start).collect();
        let mut states = vec![State::Ready(0); coroutines.len()];
        while states.iter().any(|state| !matches!(state, State::Finished)) {
            random.shuffle(&mut order);
            for &thread in &order {
                let State::Ready(answer) = states[thread] else { continue };
                let (coroutine, stack) = &mut coroutines[thread];
                with(|running| {
                    (running.registers[0], running.registers[2], running.stack) =
                        (thread as u32, block, stack.clone())
                });
                states[thread] = match coroutine.resume(answer) {
                    CoroutineResult::Yield(Wait::Turn) => State::Ready(0),
                    CoroutineResult::Yield(reason) => State::Waiting(reason),
                    CoroutineResult::Return(()) => State::Finished,
                };
            }
            release(&mut states);
        }
        stacks.extend(coroutines.into_iter().map(|(coroutine, _)| coroutine.into_stack()));
    }
    STACKS.set(stacks);
    RUNNING.set(std::ptr::null_mut());
}

/// Lets the threads go on whose shuffle or barrier is complete.
fn release(states: &mut [State]) {
    for warp in states.chunks_mut(WARP_SIZE as usize) {
        let offer = |state: &State| {
            if let State::Waiting(Wait::Shuffle(word, distance)) = *state {
                Some((word, distance))
            } else {
                None
            }
        };
        if let Some(offers) = warp.iter().map(offer).collect::<Option<Vec<_>>>() {
            for (lane, &(word, distance)) in offers.iter().enumerate() {
                warp[lane] =
                    State::Ready(offers.get(lane + distance as usize).map_or(word, |theirs| theirs.0));
            }
        }
    }
    if states.iter().any(|state| matches!(state, State::Ready(_)))
        || states.iter().all(|state| matches!(state, State::Finished))
    {
        return;
    }
    let barrier = |state: &State| {
        if let State::Waiting(Wait::Barrier(place, flag)) = *state { Some((place, flag)) } else { None }
    };
    let waiting: Vec<_> = states.iter().filter_map(barrier).collect();
    // The barrier that ends a region has the flag, so one without it is the user's own.
    let blamed =
        waiting.iter().filter_map(|&(place, flag)| Some((place?, flag))).min_by_key(|&(_, flag)| flag);
    let agrees = |&(place, flag): &(Option<&Place>, bool)| {
        place.zip(blamed).is_none_or(|(own, (other, its))| std::ptr::eq(own, other) && flag == its)
    };
    if waiting.len() < states.len() || !waiting.iter().all(agrees) {
        let help = "every thread of a team must pass the same barriers and worksharing constructs, in the same order";
        fault(
            blamed.map(|(place, _)| place),
            format_args!("is a barrier that some of the team's threads do not reach\n  = help: {help}"),
        );
    }
    states.fill(State::Ready(waiting.iter().any(|&(_, flag)| flag).into()));
}
