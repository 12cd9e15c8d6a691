//! What the sleep protocol, the barrier's counters and the deque are built on. `tests/models.rs` compiles their
//! files with `loom` in place of this one.

pub use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, fence};
pub use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

/// Asks for a word's cache line in order to write it, before a look at the word would fetch it only to be read.
#[inline]
pub fn claim<T>(word: &T) -> &T {
    // SAFETY: it is only a hint.
    unsafe { std::arch::asm!("prefetchw [{}]", in(reg) word, options(nostack, readonly, preserves_flags)) };
    word
}

pub fn futex_wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    let timeout = timeout
        .map(|time| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos().into() });
    let timeout = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: the kernel only reads the word. The program's `errno` must survive an early return.
    unsafe {
        let errno = *libc::__errno_location();
        libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, timeout);
        *libc::__errno_location() = errno;
    }
}

pub fn futex_wake(word: &AtomicU32, count: i32) {
    // SAFETY: the kernel uses only the address.
    unsafe {
        libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, count)
    };
}
