//! Runs numbered jobs on as many threads as the cores, or `make`, allow.

use std::sync::Mutex;

const STACK_SIZE: usize = 256 << 20;

/// Runs `first` on this thread and `job` for each of `1..count` on any, and gives the results in order.
pub fn run<T: Send>(count: usize, first: impl FnOnce() -> T, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (waiting, results) = (Mutex::new(1..count), Mutex::new(Vec::new()));
    let next = || waiting.lock().expect("no thread panics").next();
    let record = |index, result| results.lock().expect("no thread panics").push((index, result));
    let work = || std::iter::from_fn(next).for_each(|index| record(index, job(index)));
    std::thread::scope(|scope| {
        for token in spare_cores().take(count - 1) {
            // If no thread starts, this one does its work.
            _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                work();
                drop(token);
            });
        }
        record(0, first());
        work();
    });
    let mut results = results.into_inner().expect("no thread panics");
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// One item for each thread that may start. Under a parallel `make`, it holds that thread's job slot.
fn spare_cores() -> impl Iterator<Item = Option<jobserver::Acquired>> {
    // SAFETY: the descriptors are checked to be pipes, and the compiler has opened none itself.
    let server = unsafe { jobserver::Client::from_env_ext(true) }.client;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (1..cores).map_while(move |_| match &server {
        Ok(server) => server.try_acquire().ok()?.map(Some),
        Err(error) => {
            use jobserver::FromEnvErrorKind::{NoEnvVar, NoJobserver};
            matches!(error.kind(), NoEnvVar | NoJobserver).then_some(None)
        }
    })
}
