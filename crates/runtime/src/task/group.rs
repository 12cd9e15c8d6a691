//! What a taskgroup has besides its tasks: reductions, and whether it is cancelled.
//!
//! Each member gets one copy of a reduction when its first task joins it. Tasks are tied, so they share
//! that copy without a lock. The end of the group folds the copies in the order of the members.

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::record::TaskRef;
use crate::report::fatal;
use crate::team::Member;

pub struct Reduction {
    pub original: *mut u8,
    pub alias: *mut u8,
    pub count: usize,
    pub element: Layout,
    /// Starts a copy of an element from its original.
    pub initializer: abi::Combiner,
    pub combiner: abi::Combiner,
}

/// One of a group's reductions. Only `copies` changes while the group has tasks.
pub struct Offered {
    reduction: Reduction,
    copies: Box<[AtomicPtr<u8>]>,
    next: Option<NonNull<Offered>>,
}

impl Reduction {
    /// A copy shares no cache line with another.
    fn layout(&self) -> Layout {
        let layout =
            Layout::from_size_align((self.element.size() * self.count).max(1), self.element.align().max(128));
        layout.unwrap_or_else(|_| fatal("a task reduction is too large")).pad_to_align()
    }

    unsafe fn apply(&self, function: abi::Combiner, to: *mut u8, from: *mut u8) {
        for offset in (0..self.count).map(|index| index * self.element.size()) {
            // SAFETY: the caller passes two arrays of `count` elements.
            unsafe { function(to.add(offset), from.add(offset)) };
        }
    }
}

impl Member {
    /// The groups that the running task is in, innermost first.
    fn groups(&self) -> impl Iterator<Item = TaskRef> {
        std::iter::successors(Some(self.recorded().scope()), |scope| scope.created_in)
            .filter(|scope| scope.is_group)
    }

    /// # Safety
    /// The reduction must be as `abi::Entry::ReductionOffer` says, and the group have no task yet.
    pub unsafe fn offer_reduction(&self, reduction: Reduction) {
        let (group, copies) =
            (self.recorded().scope(), (0..self.team_size()).map(|_| AtomicPtr::default()).collect());
        let offered = Box::new(Offered { reduction, copies, next: group.reductions.get() });
        group.reductions.set(Some(Box::leak(offered).into()));
    }

    fn offered(&self) -> impl Iterator<Item = &Offered> {
        // SAFETY: a group outlives its tasks, and its reductions are freed only at its end.
        let borrow = |offered: Option<NonNull<Offered>>| offered.map(|offered| unsafe { offered.as_ref() });
        self.groups().flat_map(move |group| {
            std::iter::successors(borrow(group.reductions.get()), move |it| borrow(it.next))
        })
    }

    /// The reductions that the running task may join, innermost first.
    pub fn offered_reductions(&self) -> impl Iterator<Item = &Reduction> {
        self.offered().map(|offered| &offered.reduction)
    }

    pub fn join_reduction(&self, address: *mut u8) -> *mut u8 {
        for Offered { reduction, copies, .. } in self.offered() {
            let mut names = [reduction.original, reduction.alias]
                .into_iter()
                .chain(copies.iter().map(|copy| copy.load(Relaxed)));
            let size = (reduction.element.size() * reduction.count).max(1);
            let Some(offset) = names.find_map(|start| {
                address.addr().checked_sub(start.addr()).filter(|&it| it < size && !start.is_null())
            }) else {
                continue;
            };
            let own = &copies[self.number()];
            if own.load(Relaxed).is_null() {
                // SAFETY: the layout is not empty, and has room for the elements.
                unsafe {
                    let copy = NonNull::new(std::alloc::alloc(reduction.layout()))
                        .unwrap_or_else(|| fatal("out of memory for a task reduction"));
                    reduction.apply(reduction.initializer, copy.as_ptr(), reduction.original);
                    own.store(copy.as_ptr(), Relaxed);
                }
            }
            return own.load(Relaxed).wrapping_add(offset);
        }
        fatal("no construct around this task has a reduction that its 'in_reduction' matches")
    }

    /// For a group whose tasks have all finished.
    #[inline]
    pub(super) fn end_reductions(&self, group: TaskRef) {
        while let Some(offered) = group.reductions.get() {
            // SAFETY: it was leaked by `offer_reduction`, and each copy was made by `join_reduction`.
            unsafe {
                let Offered { reduction, copies, next } = *Box::from_raw(offered.as_ptr());
                group.reductions.set(next);
                for copy in copies.into_iter().map(AtomicPtr::into_inner).filter(|copy| !copy.is_null()) {
                    reduction.apply(reduction.combiner, reduction.original, copy);
                    std::alloc::dealloc(copy, reduction.layout());
                }
            }
        }
    }

    /// Cancels the innermost group if asked to, and says whether the running task is cancelled.
    pub fn cancel_taskgroup(&self, request: bool) -> bool {
        if let Some(group) = self.groups().next().filter(|_| request) {
            group.is_cancelled.store(true, Release);
        }
        request || self.team().is_cancelled() || self.groups().any(|group| group.is_cancelled.load(Acquire))
    }
}
