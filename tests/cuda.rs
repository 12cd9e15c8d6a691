//! The NVIDIA path, as far as it can go without a GPU: the driver calls, against a mock, and what `ptxas`
//! makes of the benchmark kernels.

use std::path::Path;
use std::process::Command;

const DOT: &str = r#"#include <stdlib.h>
int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  double *a = calloc(n, sizeof *a), sum = 7;
  for (int round = 0; round < 2; round++) {
#pragma acc parallel loop copyin(a[0 : n]) reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[i];
  }
  return sum != 7;
}
"#;

/// Gives what the command printed.
fn expect(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{text}");
    text
}

fn pragmacc(directory: &Path, line: &str) -> String {
    expect(Command::new(env!("CARGO_BIN_EXE_pragmacc")).current_dir(directory).args(line.split(' ')), 0)
}

/// A folder with the mock driver and the given sources.
fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().chain(&[("mock.c", include_str!("cuda/mock_driver.h"))]) {
        std::fs::write(project.path().join(name), text).unwrap();
    }
    pragmacc(project.path(), "-shared -fPIC mock.c -o libcuda.so.1");
    project
}

fn with_mock(project: &Path) -> Command {
    let mut program = Command::new(project.join("a.out"));
    program.env_clear().env("LD_LIBRARY_PATH", project);
    program
}

#[test]
fn a_region_moves_its_data_and_launches() {
    let project = project(&[("dot.c", DOT)]);
    pragmacc(project.path(), "-O2 -fopenacc --offload=nvptx dot.c");
    let log = expect(with_mock(project.path()).arg("1000").env("ACC_DEVICE_NUM", "1"), 0);
    let round = ["upload 8000", "upload 8", "launch 4 x 256: device device 1000 device", "download 8"];
    let (allocations, steps): (Vec<_>, Vec<_>) = log.lines().partition(|line| line.starts_with("allocate"));
    assert_eq!(steps, [&["device 1"][..], &round, &round].concat());
    // The second round takes the array, the sum and the scratch memory from the pool.
    assert_eq!(allocations.len(), 3, "{log}");
    assert_eq!(expect(with_mock(project.path()).arg("1000").env("ACC_DEVICE_TYPE", "host"), 0), "");
}

#[test]
fn a_driver_error_names_the_directive() {
    let project = project(&[("dot.c", DOT)]);
    pragmacc(project.path(), "-fopenacc --offload=nvptx dot.c");
    let full = expect(with_mock(project.path()).arg("1000000"), 1);
    assert!(full.contains("dot.c:6:13: error: the device has no memory left for 'a[0"), "{full}");
    let fault = expect(with_mock(project.path()).arg("10").env("MOCK_FAULT", "1"), 1);
    assert!(
        fault.contains("dot.c:6:13: error: cannot run the region on the GPU: mock error (CUDA error 700)"),
        "{fault}"
    );
}

#[test]
fn the_benchmark_kernels_stay_in_registers() {
    let (scratch, root) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let ptx = scratch.path().join("kernels.ptx");
    std::fs::write(&ptx, pragmacc(&root.join("benches/gpu"), "-O2 -fopenacc --emit=ptx kernels.c")).unwrap();
    let ptxas =
        Path::new(&std::env::var_os("CUDA_HOME").expect("'make test' sets CUDA_HOME")).join("bin/ptxas");
    let report = expect(Command::new(ptxas).args(["-arch=sm_90", "-v", "-o", "/dev/null"]).arg(ptx), 0);
    let frames: Vec<_> = report.lines().map(str::trim).filter(|line| line.contains("stack frame")).collect();
    assert_eq!(frames, ["0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"; 8], "{report}");
}

#[test]
fn device_functions_link_across_objects_and_libraries() {
    let scale = "#pragma omp begin declare target\nint factor = 3;\nint scale(int x) { return factor * x; }\n\
                 #pragma omp end declare target\n";
    let shift = "#pragma acc routine seq\nint shift(int x) { return x + 1; }\n";
    let main = r#"#include <stdio.h>
int scale(int), shift(int);
#pragma omp declare target enter(scale)
#pragma acc routine(shift) seq
int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100; i++)
    sum += scale(shift(i));
  printf("sum %d\n", sum);
}
"#;
    let project = project(&[("scale.c", scale), ("shift.c", shift), ("main.c", main)]);
    let run = |gpu: &str| {
        let flags = format!("-fopenmp -fopenacc --offload={gpu}");
        pragmacc(project.path(), &format!("{flags} -c scale.c"));
        expect(Command::new("ar").args(["rcs", "libscale.a", "scale.o"]).current_dir(&project), 0);
        pragmacc(project.path(), &format!("{flags} -shared -fPIC shift.c -o libshift.so"));
        pragmacc(project.path(), &format!("{flags} main.c -L. -lscale -lshift"));
        expect(with_mock(project.path()).env("OMP_TARGET_OFFLOAD", "mandatory"), 0)
    };
    assert_eq!(run("sim"), "sum 15150\n");
    let log = run("nvptx");
    assert_eq!((log.matches("link\n").count(), log.matches("launch").count()), (3, 1), "{log}");
}
