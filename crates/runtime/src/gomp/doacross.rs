//! Doacross loops. Each iteration of the shared loop has a word that counts the inner iterations it has posted.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use abi::{Chunk, schedule};

use super::loops::{Bound, DYNAMIC, GUIDED, RUNTIME, STATIC, Space, next, numbered, prepare, start};
use super::reductions::Reductions;
use crate::team::{Member, current};

#[derive(Default)]
pub(super) struct Progress {
    /// Empty outside a doacross loop, and for a member that is alone.
    words: &'static [AtomicU64],
    /// The trip counts of the loops inside the shared one.
    inner: Vec<u64>,
    running: std::ops::Range<usize>,
}

impl Progress {
    /// An iteration that has ended counts as posted, whether or not it said so.
    #[inline]
    pub fn move_to(&mut self, member: &Member, chunk: Option<&Chunk>) {
        if !self.words.is_empty() {
            let next = chunk.map_or(0..0, |chunk| chunk.begin as usize..chunk.end as usize);
            let ended = &self.words[std::mem::replace(&mut self.running, next)];
            ended.iter().for_each(|word| word.store(u64::MAX, Release));
            member.team().signal.notify();
        }
    }

    pub fn leave(&mut self, member: &Member) {
        if !self.words.is_empty() {
            member.leave_workspace(std::mem::take(&mut self.words).as_ptr().addr());
        }
    }

    /// The word of an iteration, and its count once that iteration has posted. With unsigned counters GCC may
    /// name one that does not exist.
    unsafe fn locate(&self, indices: *const u64) -> Option<(&'static AtomicU64, u64)> {
        // SAFETY: the caller passes an index for each loop.
        let index = |depth: usize| unsafe { indices.add(depth).read() };
        let word = self.words.get(index(0) as usize)?;
        let before = (1..).zip(&self.inner).try_fold(0u64, |before, (depth, &count)| {
            (index(depth) < count).then(|| before.saturating_mul(count).saturating_add(index(depth)))
        })?;
        Some((word, before.saturating_add(1)))
    }
}

unsafe extern "C" fn wait(indices: *const u64) {
    let member = current();
    // SAFETY: the caller's guarantee.
    if let Some((word, count)) = unsafe { member.gomp.doacross.borrow().locate(indices) }
        && word.load(Acquire) < count
    {
        member.await_post(word, count);
    }
}

/// Takes an index for each loop as variable arguments, which Rust cannot declare. So the registers are
/// pushed in place of the return address, where they make one array with the arguments on the stack.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_doacross_wait() {
    std::arch::naked_asm!(
        "pop rax", "push r9", "push r8", "push rcx", "push rdx", "push rsi", "push rdi",
        "mov rdi, rsp", "push rax", "push rax",
        "call {}",
        "pop rax", "add rsp, 56", "push rax", "ret",
        sym wait,
    )
}

unsafe fn first(depth: u32, counts: *const u64, schedule: u32, chunk: i64, begin: Bound, end: Bound) -> bool {
    let member = current();
    // SAFETY: the caller passes a count for each loop.
    let counts = unsafe { std::slice::from_raw_parts(counts, depth as usize) };
    if member.team_size() > 1 && !counts.contains(&0) {
        let length = counts[0] as usize;
        let words = std::ptr::with_exposed_provenance(member.enter_workspace(length.saturating_mul(8)));
        // SAFETY: the workspace is zeroed, and lasts until `leave` forgets the words.
        let words = unsafe { std::slice::from_raw_parts(words, length) };
        member.gomp.doacross.replace(Progress { words, inner: counts[1..].to_vec(), running: 0..0 });
    }
    start(member, Space::up_to(counts[0]), schedule | schedule::MONOTONIC, chunk);
    next(member, begin, end)
}

gomp! {
    fn GOMP_loop_doacross_static_start(depth: u32, counts: *const u64, chunk: i64, begin: Bound, end: Bound) -> bool {
        first(depth, counts, STATIC, chunk, begin, end)
    }

    fn GOMP_loop_doacross_dynamic_start(depth: u32, counts: *const u64, chunk: i64, begin: Bound, end: Bound) -> bool {
        first(depth, counts, DYNAMIC, chunk, begin, end)
    }

    fn GOMP_loop_doacross_guided_start(depth: u32, counts: *const u64, chunk: i64, begin: Bound, end: Bound) -> bool {
        first(depth, counts, GUIDED, chunk, begin, end)
    }

    fn GOMP_loop_doacross_runtime_start(depth: u32, counts: *const u64, begin: Bound, end: Bound) -> bool {
        first(depth, counts, RUNTIME, 0, begin, end)
    }

    fn GOMP_loop_doacross_start(
        depth: u32, counts: *const u64, number: i64, chunk: i64, begin: Bound, end: Bound,
        reductions: Option<Reductions>, scratch: Option<&mut usize>,
    ) -> bool {
        prepare(reductions, scratch);
        first(depth, counts, numbered(number), chunk, begin, end)
    }

    fn GOMP_doacross_post(indices: *const u64) {
        let member = current();
        if let Some((word, count)) = member.gomp.doacross.borrow().locate(indices) {
            member.post(word, count);
        }
    }
}
