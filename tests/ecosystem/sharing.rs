//! One runtime for a process, whichever way its parts were built and loaded.

use crate::programs;

/// `part.c` as a library whose functions end in its name.
fn library(compiler: &str, name: &str, directory: &str) -> String {
    format!(
        "mkdir -p {directory}; {compiler} -O1 -fopenmp -fPIC -shared -DNAME={name} part.c -o {directory}/lib{name}.so"
    )
}

#[test]
fn an_executable_shares_with_the_libraries_that_it_links_or_loads() {
    let project = programs();
    for compiler in ["pragmacc", "gcc"] {
        project.run(&library(compiler, "part", "."));
        for flags in ["-L. -lpart -Wl,-rpath,.", "-lgomp -L. -lpart -Wl,-rpath,.", "-DLOADS"] {
            project.run(&format!("pragmacc -fopenmp host.c {flags}"));
            assert_eq!(project.run("./a.out"), "shared\n", "{compiler} {flags}");
        }
    }
}

#[test]
fn an_executable_shares_with_gccs_objects() {
    let project = programs();
    project.run("gcc -c -fopenmp -DNAME=part part.c; pragmacc -c -fopenmp host.c");
    for flags in ["", "-static", "-static -lgomp", "$(gcc -print-file-name=libgomp.so)"] {
        assert_eq!(project.run(&format!("pragmacc host.o part.o {flags}; ./a.out")), "shared\n", "{flags}");
    }
}

#[test]
fn a_serial_executable_gives_its_libraries_one_runtime() {
    let project = programs();
    project.write(
        "main.c",
        "int visit_a(int (*)(void)), number_b(void);\nint main(void) { return visit_a(number_b) != 7; }",
    );
    project.run(&format!("{}; {}", library("pragmacc", "a", "."), library("gcc", "b", ".")));
    project.run("pragmacc main.c -L. -lb -la -Wl,-rpath,.; ./a.out");
}

#[test]
fn an_executable_that_is_alone_is_small_and_exports_nothing() {
    let project = programs();
    project.write(
        "main.c",
        "int visit_a(int (*)(void)), number_a(void);\nint main(void) { return visit_a(number_a) != 7; }",
    );
    project.run("pragmacc -fopenmp -DNAME=a main.c part.c -lm; ./a.out");
    let symbols = project.run("nm -C a.out");
    assert!(!symbols.contains("GOMP_") && !symbols.contains("device::cuda"), "{symbols}");
    assert!(!project.run("nm -D a.out").contains(abi::PREFIX));
}

/// The stand-in has the name and the symbol version of Clang's runtime.
#[test]
fn code_for_libomp_keeps_its_own_routines() {
    let project = programs();
    project.write("omp.c", "int omp_get_thread_num(void) { return 42; }");
    project.write("omp.map", "VERSION { omp_*; };");
    project.write(
        "theirs.c",
        "int omp_get_thread_num(void);\nint theirs(void) { return omp_get_thread_num(); }",
    );
    project.write("main.c", "#include <omp.h>\nint theirs(void);\nint main(void) { return theirs() - omp_get_thread_num() != 42; }");
    project.run("gcc -shared omp.c -Wl,--version-script=omp.map -o libomp.so; gcc -c -fPIC theirs.c");
    project.run("gcc -shared theirs.o -L. -lomp -o libtheirs.so");
    for inputs in ["-L. -ltheirs", "theirs.o -L. -lomp", "theirs.o ./libomp.so"] {
        project.run(&format!("export LD_LIBRARY_PATH=.; pragmacc main.c {inputs}; ./a.out"));
    }
}

#[test]
fn a_program_may_have_its_own_routines_and_version_script() {
    let project = programs();
    project.write("stub.c", "int omp_get_max_threads(void) { return 42; }");
    project.write(
        "main.c",
        "int omp_get_max_threads(void);\nint main(void) { return omp_get_max_threads() != 42; }",
    );
    project.write("own.map", "{ local: *; };");
    project.run("gcc -c stub.c main.c; pragmacc -c -fopenmp -DNAME=part part.c");
    for flags in ["", "-Wl,--version-script=own.map"] {
        project.run(&format!("pragmacc main.o stub.o part.o {flags}; ./a.out"));
    }
}

#[test]
fn libgomp_does_not_take_cpus_away_by_binding() {
    let project = programs();
    project.write(
        "cpus.c",
        "#include <omp.h>\n#include <stdio.h>\nint main(void) { printf(\"%d\", omp_get_num_places()); }",
    );
    project.run("pragmacc cpus.c -o alone; pragmacc cpus.c -Wl,--no-as-needed -lgomp -o beside");
    assert_eq!(project.run("OMP_PROC_BIND=true ./beside"), project.run("OMP_PROC_BIND=true ./alone"));
}

#[test]
fn openblas_runs_on_our_threads() {
    let project = programs();
    let directory = "/usr/lib/x86_64-linux-gnu/openblas-openmp";
    project.run(&format!("pragmacc -O1 -fopenmp blas.c -L{directory} -Wl,-rpath,{directory} -lopenblas"));
    let profile = project.run("OMP_NUM_THREADS=2 PRAGMACC_PROFILE=1 ./a.out 2>&1");
    assert!(profile.starts_with("2 threads\n") && profile.contains("(code from GCC)"), "{profile}");
}

#[test]
fn libraries_in_python_share_one_runtime_wherever_they_go() {
    let project = programs();
    project.run(&format!("{}; {}", library("pragmacc", "a", "one"), library("pragmacc", "b", "two")));
    assert!(project.run("readelf -d one/liba.so").contains("[libpragmacc.so.1]"));
    let python = |paths: &str| {
        let script = "import ctypes, sys; a, b = map(ctypes.CDLL, sys.argv[1:]); \
                      print(a.visit_a(b.number_b), b.visit_b(a.number_a), a.threads_a())";
        assert_eq!(project.run(&format!("python3 -c '{script}' {paths}")), "7 7 3\n", "{paths}");
    };
    project.run("mkdir moved; cp one/liba.so two/libb.so moved");
    python("moved/liba.so moved/libb.so");
    project.run("rm -r home");
    python("one/liba.so two/libb.so");
}

#[test]
fn what_a_copy_of_the_compiler_builds_outlives_it() {
    let project = programs();
    project.run(&format!(
        r#"mkdir bin; cp "$(command -v pragmacc)" bin; cp "$CHECKOUT"/examples/heat.c .; export PATH="$PWD/bin:/usr/bin:/bin"
           {}; pragmacc -fopenmp -DLOADS host.c -o host; pragmacc -fopenacc --offload=sim heat.c -lm -o heat"#,
        library("pragmacc", "part", ".")
    ));
    assert!(!project.run("ldd bin/pragmacc").contains("LLVM"));
    assert!(project.run("rm -r bin home; ./host; ./heat 9 1").starts_with("shared\n18 steps"));
}

#[test]
fn first_builds_side_by_side_give_the_same_bytes() {
    let project = programs();
    project.run(
        "pragmacc -c -fopenmp -fPIC -DNAME=a part.c
         seq 6 | xargs -P6 -I@ pragmacc -shared part.o -o @.so
         for n in 2 3 4 5 6; do cmp 1.so $n.so; done
         cmp libpragmacc.so.1 home/.local/share/pragmacc/*/libpragmacc.so.1",
    );
    assert_eq!(project.run("find . -name '.pragmacc*'"), "");
    assert!(project.run("ldd -r 1.so").contains("./libpragmacc.so.1"));
}

#[test]
fn a_serial_library_has_no_trace_of_the_runtime() {
    let project = programs();
    project.write("serial.c", "int one(void) { return 1; }");
    let entries = project.run("pragmacc -fopenmp -fPIC -shared serial.c -o serial.so; readelf -d serial.so");
    assert!(!entries.contains("pragmacc") && !entries.contains("PATH"), "{entries}");
    assert_eq!(project.read("libpragmacc.so.1"), None);
}

#[test]
fn a_library_is_built_without_a_home() {
    let project = programs();
    project.run(&format!("export HOME=/dev/null; {}", library("pragmacc", "part", ".")));
    assert!(project.fail("HOME=/dev/null pragmacc --print-link-flags").contains("cannot make /dev/null"));
    assert_eq!(
        project.run("gcc -fopenmp host.c -L. -lpart -Wl,-rpath,. $(pragmacc --print-link-flags); ./a.out"),
        "shared\n"
    );
}

#[test]
fn objects_link_under_gpp_and_gfortran() {
    let project = programs();
    project.run("pragmacc -c -O1 -fopenmp -fPIC -DNAME=part part.c");
    for line in [
        "g++ -fopenmp -x c++ host.c -x none part.o $(pragmacc --print-link-flags)",
        "g++ $(pragmacc --print-link-flags) -fopenmp -x c++ host.c -x none part.o",
        "g++ -fopenmp -x c++ host.c -x none part.o -lgomp $(pragmacc --print-link-flags)",
        "gfortran -fopenmp host.f90 part.o $(pragmacc --print-link-flags)",
    ] {
        assert_eq!(project.run(&format!("{line}; rm -r home; ./a.out")), "shared\n", "{line}");
    }
    project.run("g++ -shared part.o $(pragmacc --print-link-flags) -o with-its-own-runtime.so");
    project.run("g++ -shared part.o $(pragmacc -shared --print-link-flags) -o libpart.so");
    assert_eq!(project.run("pragmacc -fopenmp -DLOADS host.c; ./a.out"), "shared\n");
}
