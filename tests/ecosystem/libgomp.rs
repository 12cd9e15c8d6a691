//! GCC's programs on our runtime. Each checks itself, and must pass on libgomp too.

use std::collections::BTreeSet;

use crate::programs;

const RUNTIME: &str = "$(pragmacc -print-file-name=libpragmacc.so.1)";

fn passes_on_both(build: &str) {
    let project = programs();
    project.run(&format!("{build} -O1 -fopenmp"));
    for settings in ["OMP_NUM_THREADS=1", "OMP_NUM_THREADS=2", "OMP_NUM_THREADS=5 OMP_CANCELLATION=true"] {
        project.run(&format!("{settings} OMP_WAIT_POLICY=passive ./a.out"));
        project.run(&format!("{settings} LD_PRELOAD={RUNTIME} ./a.out"));
    }
    let profile = project.run(&format!("PRAGMACC_PROFILE=1 LD_PRELOAD={RUNTIME} ./a.out 2>&1"));
    assert!(profile.contains("(code from GCC)"), "{profile}");
}

#[test]
fn c_loops() {
    passes_on_both("gcc gomp_loops.c");
}

#[test]
fn c_tasks() {
    passes_on_both("gcc gomp_tasks.c");
}

#[test]
fn cpp() {
    passes_on_both("g++ gomp.cpp");
}

#[test]
fn fortran() {
    passes_on_both("gfortran gomp.f90");
    passes_on_both("gfortran -fdefault-integer-8 gomp.f90");
}

#[test]
fn every_host_symbol_is_there_under_its_version() {
    let project = programs();
    let symbols = |library: &str| -> BTreeSet<String> {
        project.run(&format!("nm -D --defined-only -j {library}")).lines().map(String::from).collect()
    };
    let (ours, theirs) = (symbols(RUNTIME), symbols("$(gcc -print-file-name=libgomp.so.1)"));
    let is_for_host = |name: &&String| {
        (name.contains("@@OMP_") || name.contains("@@GOMP_"))
            && !name.contains("GOMP_offload_")
            && !name.contains("PLUGIN")
    };
    assert!(theirs.iter().filter(is_for_host).count() > 250);
    assert_eq!(theirs.difference(&ours).filter(is_for_host).collect::<Vec<_>>(), [""; 0]);
}
