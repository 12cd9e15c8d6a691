//! Directives as closures, expanded the way that `abi` describes.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use pragmacc_runtime::entries::{self, ContextRef};

#[derive(Clone, Copy)]
pub struct Thread(*mut abi::Context);

pub fn fork<F: Fn(Thread) + Sync + Copy>(threads: u32, flags: u32, mut body: F) {
    unsafe extern "C" fn outlined<F: Fn(Thread)>(context: *mut abi::Context, arguments: *mut u8) {
        // SAFETY: the arguments are a copy of the closure.
        unsafe { arguments.cast::<F>().read()(Thread(context)) }
    }
    // SAFETY: `outlined` takes an `F`.
    unsafe {
        entries::fork(None, outlined::<F>, (&raw mut body).cast(), size_of::<F>(), threads as i32, flags)
    }
}

pub fn parallel(threads: u32, body: impl Fn(Thread) + Sync + Copy) {
    fork(threads, 0, body);
}

impl Thread {
    pub fn new(context: *mut abi::Context) -> Thread {
        Thread(context)
    }

    pub fn context(self) -> ContextRef {
        // SAFETY: the runtime gave the pointer.
        unsafe { ContextRef::from_raw(self.0) }
    }

    pub fn number(self) -> u32 {
        // SAFETY: the runtime gave the pointer.
        unsafe { (*self.0).thread_num }
    }

    pub fn barrier(self) {
        entries::barrier(self.context());
    }

    pub fn single(self) -> bool {
        entries::single(self.context()) == 1
    }

    /// Adds up arrays, giving the total on thread 0.
    pub fn sum<const N: usize>(self, values: [u64; N], flags: u32) -> Option<[u64; N]> {
        #[repr(align(16))]
        struct Partial<const N: usize>([u64; N]);
        unsafe extern "C" fn add<const N: usize>(into: *mut u8, from: *const u8) {
            // SAFETY: both are partial results.
            let (into, from) = unsafe { (&mut *into.cast::<Partial<N>>(), &*from.cast::<Partial<N>>()) };
            into.0.iter_mut().zip(from.0).for_each(|(total, part)| *total += part);
        }
        let mut partial = Partial(values);
        // SAFETY: `add` takes this type.
        let first =
            unsafe { entries::reduce(self.context(), (&raw mut partial).cast(), N * 8, add::<N>, flags) };
        (first == 1).then_some(partial.0)
    }

    pub fn chunks(self, schedule: u32, count: u64, chunk: i64) -> impl Iterator<Item = Range<u64>> {
        entries::loop_start(self.context(), schedule, count, chunk);
        std::iter::from_fn(move || {
            let mut chunk = MaybeUninit::uninit();
            // SAFETY: a result of 1 means that the chunk was stored.
            let chunk = (entries::loop_next(self.context(), &mut chunk) == 1)
                .then(|| unsafe { chunk.assume_init() })?;
            Some(chunk.begin..chunk.end)
        })
    }

    /// What `body` borrows must outlive the task.
    pub fn task(self, body: impl FnOnce(Thread)) {
        // SAFETY: this is the sequence in the documentation of `abi::Context`.
        unsafe {
            if (*self.0).task_depth >= (*self.0).inline_limit.load(Relaxed) {
                return self.task_with(0, &[], body);
            }
            (*self.0).task_depth += 1;
            body(self);
            if (*self.0).record_depth == (*self.0).task_depth {
                entries::task_retire(self.context());
            }
            (*self.0).task_depth -= 1;
        }
    }

    pub fn task_with<F: FnOnce(Thread)>(self, flags: u32, depend: &[(usize, u32)], body: F) {
        unsafe extern "C" fn outlined<F: FnOnce(Thread)>(context: *mut abi::Context, arguments: *mut u8) {
            // SAFETY: the arguments are the closure, which the task owns.
            unsafe { arguments.cast::<F>().read()(Thread(context)) }
        }
        let item =
            |&(address, kind)| abi::Dependence { address: std::ptr::without_provenance(address), kind };
        let items: Vec<_> = depend.iter().map(item).collect();
        let mut body = ManuallyDrop::new(body);
        let (arguments, size, align) = ((&raw mut body).cast(), size_of::<F>(), align_of::<F>());
        // SAFETY: `outlined` takes an `F`.
        unsafe {
            entries::task(
                self.context(),
                outlined::<F>,
                arguments,
                size,
                align,
                flags,
                items.as_ptr(),
                items.len() as i32,
                None,
            )
        }
    }

    pub fn taskwait(self) {
        // SAFETY: the runtime gave the pointer.
        if unsafe { (*self.0).record_depth == (*self.0).task_depth } {
            entries::taskwait(self.context(), None);
        }
    }

    pub fn taskgroup(self, body: impl FnOnce()) {
        entries::taskgroup_enter(self.context());
        body();
        entries::taskgroup_leave(self.context());
    }
}
