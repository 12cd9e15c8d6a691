use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use abi::dependence::{IN, INOUTSET, MUTEXINOUTSET, OUT};
use pragmacc_runtime::entries;
use pragmacc_runtime::routines::omp::*;
use proptest::prelude::*;

use crate::SIZES;
use crate::compiled::{Thread, parallel};

fn fibonacci(thread: Thread, n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (mut a, mut b) = (0, 0);
    thread.task(|thread| a = fibonacci(thread, n - 1));
    thread.task(|thread| b = fibonacci(thread, n - 2));
    thread.taskwait();
    a + b
}

/// Counts a tree's nodes without ever waiting for one.
fn spread(thread: Thread, depth: u32, width: u32, nodes: &AtomicU64) {
    nodes.fetch_add(1, Relaxed);
    for _ in 0..if depth > 0 { width } else { 0 } {
        thread.task(move |thread| spread(thread, depth - 1, width, nodes));
    }
}

#[test]
fn recursion_with_taskwait() {
    assert_eq!(fibonacci(Thread::new(entries::context()), 15), 610);
    for size in SIZES.repeat(5) {
        parallel(size, |thread| {
            if thread.number() < 2 {
                assert_eq!(fibonacci(thread, 22), 17711);
            }
        });
    }
}

#[test]
fn barriers_groups_and_joins_wait_for_all_descendants() {
    for size in SIZES.repeat(10) {
        let counts @ [before_barrier, in_group, before_join] = &[const { AtomicU64::new(0) }; 3];
        parallel(size, |thread| {
            thread.taskgroup(|| {
                spread(thread, 4, 3, before_barrier);
                thread.barrier();
                assert_eq!(before_barrier.load(Relaxed), 121 * u64::from(size));
            });
            if thread.single() {
                thread.task(|thread| {
                    thread.taskgroup(|| spread(thread, 9, 2, in_group));
                    assert_eq!(in_group.load(Relaxed), 1023);
                    spread(thread, 9, 2, before_join);
                });
            }
            thread.sum([1], abi::reduce::AT_JOIN);
        });
        assert_eq!(counts[2].load(Relaxed), 1023);
    }
}

#[test]
fn long_chains_and_floods_finish() {
    for size in [1, 2, 5] {
        let nodes = AtomicU64::new(0);
        parallel(size, |thread| {
            if thread.single() {
                thread.taskgroup(|| spread(thread, 50_000, 1, &nodes));
                spread(thread, 1, 50_000, &nodes);
                for i in 0..40_000 {
                    let nodes = &nodes;
                    thread.task_with(0, &[(8, OUT), (16 + i, OUT), (12, IN)], move |_| {
                        _ = nodes.fetch_add(1, Relaxed)
                    });
                }
            }
        });
        assert_eq!(nodes.into_inner(), 140_002);
    }
}

#[test]
fn workers_that_have_joined_come_back_for_tasks() {
    for creator in [0, 1] {
        let flag = &AtomicBool::new(false);
        parallel(2, |thread| {
            if thread.number() == creator {
                std::thread::sleep(std::time::Duration::from_millis(20));
                thread.task(|_| flag.store(true, Release));
                while !flag.load(Acquire) {
                    std::thread::yield_now();
                }
            }
        });
        assert!(flag.load(Relaxed));
    }
}

#[test]
fn large_and_aligned_arguments_are_copied() {
    #[derive(Clone, Copy)]
    #[repr(align(256))]
    struct Payload([u64; 100]);
    let total = &AtomicU64::new(0);
    parallel(3, |thread| {
        for i in 0..100 {
            let payload = Payload([i; 100]);
            thread.task(move |_| _ = total.fetch_add(std::hint::black_box(&payload).0[99], Relaxed));
        }
    });
    assert_eq!(total.load(Relaxed), 3 * 4950);
}

#[test]
fn tasks_have_their_own_identity() {
    let mut storage = (MaybeUninit::uninit(), MaybeUninit::uninit());
    omp_init_lock(&mut storage.0);
    omp_init_nest_lock(&mut storage.1);
    // SAFETY: both were just initialised.
    let (lock, nest_lock) = unsafe { (storage.0.assume_init_ref(), storage.1.assume_init_ref()) };
    let ran = &AtomicU64::new(0);
    parallel(2, |thread| {
        if !thread.single() {
            return;
        }
        omp_set_num_threads(5);
        omp_set_nest_lock(nest_lock);
        assert_eq!(omp_test_nest_lock(nest_lock), 2);
        thread.task_with(abi::task::UNDEFERRED, &[], |_| assert_eq!(omp_test_nest_lock(nest_lock), 0));
        (0..2).for_each(|_| omp_unset_nest_lock(nest_lock));
        for held in [false, true] {
            held.then(|| omp_set_lock(lock));
            for _ in 0..200 {
                thread.task(|_| {
                    assert_eq!(omp_get_max_threads(), 5);
                    omp_set_num_threads(9);
                    omp_set_lock(lock);
                    ran.fetch_add(1, Relaxed);
                    omp_unset_lock(lock);
                });
            }
            held.then(|| omp_unset_lock(lock));
        }
        thread.task_with(abi::task::FINAL, &[], |thread| {
            let mut included = 0;
            thread.task(|_| included = omp_in_final());
            assert_eq!(included, 1);
        });
        assert_eq!((omp_get_max_threads(), omp_in_final()), (5, 0));
    });
    assert_eq!(ran.load(Relaxed), 400);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_task_starts_after_every_earlier_one_that_it_conflicts_with(
        size in 1..5u32,
        tasks in prop::collection::vec(
            (prop::bool::weighted(0.05), prop::collection::vec((1..12usize, prop::sample::select(vec![IN, IN, OUT, INOUTSET, MUTEXINOUTSET])), 0..4)),
            1..150,
        ),
    ) {
        let (tasks, done) = (&tasks, &tasks.iter().map(|_| AtomicBool::new(false)).collect::<Vec<_>>());
        parallel(size, |thread| {
            for (index, (undeferred, items)) in tasks.iter().enumerate().filter(|_| thread.number() == 0) {
                thread.task_with(if *undeferred { abi::task::UNDEFERRED } else { 0 }, items, move |_| {
                    for ((_, earlier), done) in tasks[..index].iter().zip(done) {
                        let conflicts = |a: &(usize, u32)| items.iter().any(|b| a.0 == b.0 && (a.1 != b.1 || a.1 == OUT));
                        assert!(done.load(Relaxed) || !earlier.iter().any(conflicts));
                    }
                    done[index].store(true, Relaxed);
                });
                assert!(!undeferred || done[index].load(Relaxed));
            }
        });
        prop_assert!(done.iter().all(|done| done.load(Relaxed)));
    }
}
