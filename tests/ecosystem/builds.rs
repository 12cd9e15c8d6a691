//! Build systems and wrappers, with no setting but the compiler's name.

use crate::programs;

const ACC: &str = "#include <openacc.h>
int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 10; i++) sum += i;
  return sum != 45 || _OPENACC < 201711 || acc_get_device_type() == acc_device_none;
}";

#[test]
fn cmake_finds_openmp_and_openacc_and_installs_a_library() {
    let project = programs();
    project.write("acc.c", ACC);
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(demo C)
         find_package(OpenMP REQUIRED)
         find_package(OpenACC REQUIRED)
         find_library(MATHS m REQUIRED)
         add_library(part SHARED part.c)
         target_compile_definitions(part PRIVATE NAME=part)
         target_link_libraries(part PUBLIC OpenMP::OpenMP_C)
         add_executable(host host.c)
         target_link_libraries(host part)
         add_executable(acc acc.c)
         target_link_libraries(acc OpenACC::OpenACC_C)
         install(TARGETS part host)",
    );
    project.run("CC=pragmacc cmake -B build; cmake --build build; build/acc");
    assert_eq!(project.run("build/host"), "shared\n");
    assert!(project.run("readelf -d build/libpart.so").contains("[libpragmacc.so.1]"));
    project.run("cmake --install build --prefix prefix; rm -r build");
    assert_eq!(project.run("LD_LIBRARY_PATH=prefix/lib prefix/bin/host"), "shared\n");
}

#[test]
fn cmake_links_c_and_cpp_with_one_runtime() {
    let project = programs();
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(demo C CXX)
         find_package(OpenMP REQUIRED)
         add_compile_definitions(NAME=part)
         add_executable(serial serial.cpp serial.c)
         link_libraries(OpenMP::OpenMP_CXX OpenMP::OpenMP_C)
         add_executable(host host.cpp part.c)
         add_library(part SHARED part.c serial.cpp)",
    );
    project.write("serial.c", "int one(void) { return 1; }");
    project.write("serial.cpp", "int main() {}");
    project.run("mv host.c host.cpp; CC=pragmacc cmake -B build; cmake --build build; rm -r home");
    assert_eq!(project.run("build/serial; build/host"), "shared\n");
}

/// Older releases of Meson know no OpenMP after 5.0.
#[test]
fn meson_finds_openmp() {
    let project = programs();
    project.write(
        "meson.build",
        "project('demo', 'c', default_options: ['warning_level=2'])
         openmp = dependency('openmp')
         part = shared_library('part', 'part.c', c_args: '-DNAME=part', dependencies: openmp)
         executable('host', 'host.c', link_with: part, dependencies: openmp)",
    );
    project.run("CC='pragmacc -fopenmp-version=5.0' meson setup build; ninja -C build");
    assert_eq!(project.run("build/host"), "shared\n");
}

#[test]
fn autoconf_finds_openmp() {
    let project = programs();
    project.write("configure.ac", "AC_INIT([demo], [1])\nAC_PROG_CC\nAC_OPENMP\nAC_CHECK_FUNCS([qsort nonesuch])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
    project.write("Makefile.in", "host:\n\t@CC@ @CFLAGS@ @OPENMP_CFLAGS@ -DNAME=part host.c part.c -o $@\n");
    let log = project.run("autoconf; ./configure CC=pragmacc; make; ./host");
    for line in ["OpenMP... -fopenmp\n", "qsort... yes\n", "nonesuch... no\n", "shared\n"] {
        assert!(log.contains(line), "{log}");
    }
}

#[test]
fn ccache_hits_and_tells_flags_and_directives_apart() {
    let project = programs();
    let build = "ccache pragmacc -c -g -O1 -MD -DNAME=part part.c";
    let counts =
        || project.run("ccache --print-stats | grep -E '^(cache_miss|direct_cache_hit)' | cut -f2 | xargs");
    // ccache does not trust a file that has just been written.
    project.run("touch -d yesterday *; mkdir home; ccache -o sloppiness=include_file_ctime");
    project.run(&format!("{build} -fopenmp; mv part.o first.o; {build} -fopenmp; cmp part.o first.o"));
    assert_eq!(counts(), "1 1\n");
    project.run(&format!("{build}; sed -i 's/num_threads(3)/num_threads(4)/' part.c; {build} -fopenmp"));
    assert_eq!(counts(), "3 1\n");
    assert_eq!(project.run("pragmacc -fopenmp host.c first.o; ./a.out"), "shared\n");
}

const MPIRUN: &str = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca plm isolated";

#[test]
fn two_mpi_ranks_give_the_serial_result() {
    let project = programs();
    let build = |flags| format!(r#"OMPI_CC=pragmacc mpicc -O2 {flags} "$CHECKOUT"/examples/mpi/halo.c -lm"#);
    let serial = project.run(&format!("{}; {MPIRUN} -n 1 ./a.out 33 60", build("")));
    assert_eq!(serial, "60 steps, last change 0.39793448261301023, total 10570.971320375498\n");
    for flags in ["-fopenacc", "-fopenacc --offload=sim"] {
        assert_eq!(project.run(&format!("{}; {MPIRUN} -n 2 ./a.out 33 60", build(flags))), serial, "{flags}");
    }
    let tables = project.run(&format!("PRAGMACC_PROFILE=trace.json {MPIRUN} -n 2 ./a.out 33 2 2>&1"));
    for rank in 0..2 {
        assert!(tables.contains(&format!("rank {rank}: profile")), "{tables}");
        assert!(project.read(&format!("trace.{rank}.json")).unwrap().contains("kernel "));
    }
}
