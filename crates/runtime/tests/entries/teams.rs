use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use abi::reduce::{AT_JOIN, BORROWS};
use pragmacc_runtime::entries;
use pragmacc_runtime::routines::omp::*;

use crate::SIZES;
use crate::compiled::{Thread, fork, parallel};

#[test]
fn barriers_keep_a_team_in_step() {
    for size in SIZES.into_iter().chain([70]) {
        let reached: Vec<_> = (0..size).map(|_| AtomicU64::new(0)).collect();
        parallel(size, |thread| {
            for round in 1..=200 {
                reached[thread.number() as usize].store(round, Relaxed);
                thread.barrier();
                assert!(reached.iter().all(|other| other.load(Relaxed) == round));
                thread.barrier();
            }
        });
    }
}

#[test]
fn arguments_of_any_size_arrive_and_threads_keep_their_numbers() {
    let ids = Mutex::new(std::collections::HashMap::new());
    let (small, large) = ([7u64; 12], [9u64; 40]);
    for size in SIZES.repeat(20) {
        let ids = &ids;
        parallel(size, move |_| assert_eq!(small, [7; 12]));
        parallel(size, move |thread| {
            assert_eq!(large, [9; 40]);
            let id = std::thread::current().id();
            assert_eq!(*ids.lock().unwrap().entry(thread.number()).or_insert(id), id);
        });
    }
    assert_eq!(ids.lock().unwrap().len(), 20);
}

#[test]
fn reductions_need_no_barrier_between_them() {
    for size in SIZES.repeat(10) {
        let (n, totals) = (u64::from(size), AtomicU64::new(0));
        parallel(size, |thread| {
            let check = |total: Option<u64>, expected| {
                assert_eq!(total, (thread.number() == 0).then_some(expected));
                totals.fetch_add(total.is_some().into(), Relaxed);
            };
            for round in 0..10 {
                check(thread.sum([round], 0).map(|total| total[0]), round * n);
                check(thread.sum([1; 14], 0).map(|total| total[13]), n);
                check(thread.sum([round; 50], 0).map(|total| total[49]), round * n);
                check(thread.sum([2], if round % 2 == 0 { BORROWS } else { 0 }).map(|total| total[0]), 2 * n);
            }
            if let Some([total]) = thread.sum([thread.number().into()], AT_JOIN) {
                check(Some(total), n * (n - 1) / 2);
            }
        });
        assert_eq!(totals.into_inner(), 41);
    }
}

#[test]
fn single_critical_and_broadcast() {
    static LOCK: abi::CriticalLock = abi::CriticalLock([const { std::sync::atomic::AtomicU32::new(0) }; 16]);
    for size in SIZES {
        let (singles, guarded) = (AtomicU64::new(0), AtomicU64::new(0));
        parallel(size, |thread| {
            for _ in 0..2000 {
                singles.fetch_add(thread.single().into(), Relaxed);
                entries::critical_enter(thread.context(), Some(&LOCK));
                guarded.store(guarded.load(Relaxed) + 1, Relaxed);
                entries::critical_leave(thread.context(), Some(&LOCK));
            }
            for round in 1..20 {
                let data = std::ptr::without_provenance_mut(if thread.single() { round } else { 0 });
                assert_eq!(entries::broadcast(thread.context(), data).addr(), round);
                thread.barrier();
            }
        });
        assert_eq!((singles.into_inner(), guarded.into_inner()), (2000, 2000 * u64::from(size)));
    }
}

#[test]
fn nesting_follows_the_control_variables() {
    parallel(2, |_| parallel(2, |_| assert_eq!((omp_get_num_threads(), omp_get_level()), (1, 2))));
    omp_set_max_active_levels(2);
    let seen = AtomicU64::new(0);
    parallel(2, |outer| {
        omp_set_num_threads(3);
        let outer = outer.number();
        parallel(0, |inner| {
            assert_eq!((omp_get_ancestor_thread_num(1), omp_get_team_size(2)), (outer as i32, 3));
            assert_eq!((omp_get_ancestor_thread_num(3), omp_get_team_size(-1)), (-1, -1));
            seen.fetch_add(1 << (outer * 3 + inner.number()), Relaxed);
        });
        assert_eq!(omp_get_thread_num(), outer);
    });
    assert_eq!(seen.into_inner(), 0b111111);
}

#[test]
fn a_league_is_no_nesting_level_and_limits_its_teams() {
    omp_set_num_threads(2);
    let threads = AtomicU64::new(0);
    fork(100, abi::fork::LEAGUE, |thread| {
        assert_eq!(omp_get_level(), 0);
        let number = thread.number();
        let team = Thread::new(entries::team_enter(thread.context(), number, 2, 3));
        parallel(8, |_| {
            assert_eq!((omp_get_team_num(), omp_get_num_teams(), omp_get_level()), (number, 2, 1));
            threads.fetch_add(1, Relaxed);
        });
        entries::team_leave(team.context());
    });
    assert_eq!(threads.into_inner(), 6);
}

#[test]
fn threads_that_come_and_go_get_teams_of_their_own() {
    for _ in 0..10 {
        let callers = [2, 3, 5].map(|size| {
            std::thread::spawn(move || {
                let members = AtomicU64::new(0);
                (0..50).for_each(|_| parallel(size, |_| _ = members.fetch_add(1, Relaxed)));
                members.into_inner()
            })
        });
        assert_eq!(callers.map(|caller| caller.join().unwrap()), [100, 150, 250]);
    }
}

#[test]
fn sleepers_are_woken() {
    let nap = || std::thread::sleep(std::time::Duration::from_millis(15));
    for round in 0..6 {
        let total = AtomicU64::new(0);
        parallel(6, |thread| {
            if thread.number() == round {
                nap();
            }
            thread.barrier();
            if thread.number() == round {
                nap();
            }
            thread.sum([1], AT_JOIN).inspect(|sum| total.store(sum[0], Relaxed));
        });
        assert_eq!(total.into_inner(), 6);
        nap();
    }
}
