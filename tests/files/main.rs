//! The runner for every file test. `docs/testing.md` gives the format.

mod case;
mod diagnostics;
mod run;

use std::path::{Path, PathBuf};

use case::Case;
use libtest_mimic::{Arguments, Trial};

fn sources(directory: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter();
    // A folder with a `main.rs` is a test of its own, and its files are that test's.
    let entries = entries.filter_entry(|entry| !entry.path().join("main.rs").exists());
    let paths = entries.map(|entry| entry.expect("tests/ can be read").into_path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|ending| ["c", "pir", "mlir", "td"].iter().any(|known| ending == *known))
        })
        .collect()
}

fn main() {
    let mut paths = [sources("tests".as_ref()), sources("examples".as_ref())].concat();
    // These need `mpicc` and `mpirun`, and `tests/ecosystem` runs them.
    paths.retain(|path| !path.starts_with("examples/mpi"));
    let trials = paths.into_iter().map(|path| {
        let name = path.strip_prefix("tests").unwrap_or(&path).display().to_string();
        Trial::test(name, move || Ok(run::check(&Case::read(path)?)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
