use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use abi::schedule::*;
use pragmacc_runtime::entries;
use pragmacc_runtime::routines::omp::omp_set_schedule;
use proptest::prelude::*;

use crate::SIZES;
use crate::compiled::parallel;

fn any_loop() -> impl Strategy<Value = (u32, u64, i64)> {
    let kinds = vec![STATIC, DYNAMIC, DYNAMIC, DYNAMIC | MONOTONIC, GUIDED, RUNTIME];
    (prop::sample::select(kinds), 0..400u64, prop_oneof![0..4i64, Just(i64::MAX)])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn loops_without_barriers_run_each_iteration_once(size in 1..8u32, loops in prop::collection::vec(any_loop(), 1..30)) {
        omp_set_schedule(DYNAMIC, 2);
        let runs: Vec<Vec<_>> = loops.iter().map(|&(_, count, _)| (0..count).map(|_| AtomicU64::new(0)).collect()).collect();
        parallel(size, |thread| {
            for (&(kind, count, chunk), runs) in loops.iter().zip(&runs) {
                let mut last_end = 0;
                for range in thread.chunks(kind, count, chunk) {
                    assert!(last_end < count && (kind == DYNAMIC || kind == RUNTIME || range.start >= last_end));
                    last_end = range.end;
                    range.for_each(|i| _ = runs[i as usize].fetch_add(1, Relaxed));
                }
            }
        });
        prop_assert!(runs.iter().flatten().all(|count| count.load(Relaxed) == 1));
    }

    #[test]
    fn ordered_regions_run_in_order(size in 1..6u32, loops in prop::collection::vec(any_loop(), 1..4)) {
        for skipped in [3, 1000] {
            let logs: Vec<_> = loops.iter().map(|_| Mutex::new(Vec::new())).collect();
            parallel(size, |thread| {
                for (&(kind, count, chunk), log) in loops.iter().zip(&logs) {
                    for i in thread.chunks(kind | ORDERED, count / 8, chunk).flatten().filter(|i| i % skipped != 2) {
                        entries::ordered_enter(thread.context());
                        log.lock().unwrap().push(i);
                        entries::ordered_leave(thread.context());
                    }
                }
            });
            for (&(_, count, _), log) in loops.iter().zip(logs) {
                prop_assert!(log.into_inner().unwrap().into_iter().eq((0..count / 8).filter(|i| i % skipped != 2)));
            }
        }
    }
}

#[test]
fn static_schedules_are_the_documented_ones() {
    parallel(3, |thread| {
        let blocks: Vec<_> = thread.chunks(STATIC, 11, 0).collect();
        assert_eq!(blocks, [[0..4, 4..8, 8..11][thread.number() as usize].clone()]);
        assert!(thread.chunks(STATIC, 20, 2).flatten().all(|i| i / 2 % 3 == thread.number().into()));
    });
}

#[test]
fn a_late_thread_s_share_is_stolen() {
    for size in SIZES {
        let done = AtomicU64::new(0);
        parallel(size, |thread| {
            while thread.number() != 0 && done.load(Relaxed) < 1000 {
                std::thread::yield_now();
            }
            done.fetch_add(thread.chunks(DYNAMIC, 1000, 1).flatten().count() as u64, Relaxed);
        });
        assert_eq!(done.into_inner(), 1000);
    }
}

#[test]
fn a_thread_may_be_more_loops_ahead_than_there_are_tags() {
    let total = AtomicU64::new(0);
    parallel(2, |thread| {
        if thread.number() == 1 {
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        let sum: u64 = (0..70_000).flat_map(|_| thread.chunks(DYNAMIC, 10, 1)).flatten().sum();
        total.fetch_add(sum, Relaxed);
    });
    assert_eq!(total.into_inner(), 70_000 * 45);
}

#[test]
fn counts_may_fill_64_bits() {
    for (kind, chunk) in [(STATIC, 0), (STATIC, i64::MAX), (GUIDED, 1), (DYNAMIC, 1 << 58)] {
        let total = AtomicU64::new(0);
        parallel(3, |thread| {
            total.fetch_add(
                thread.chunks(kind, u64::MAX, chunk).map(|range| range.end - range.start).sum(),
                Relaxed,
            );
        });
        assert_eq!(total.into_inner(), u64::MAX);
    }
}
