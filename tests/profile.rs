//! `PRAGMACC_PROFILE`: the table and the trace of real programs.

use std::process::Command;

use serde_json::Value;

/// Gives the program's standard error, and its trace if it wrote one.
fn profile(source: &str, flags: &[&str], value: &str) -> (String, Option<Value>) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.c"), source).unwrap();
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_pragmacc"));
    assert!(compiler.args(flags).arg("a.c").current_dir(&directory).status().unwrap().success());
    let mut program = Command::new(directory.path().join("a.out"));
    let output = program.env("PRAGMACC_PROFILE", value).current_dir(&directory).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    let trace = std::fs::read(directory.path().join("trace.json")).ok();
    (messages, trace.map(|bytes| serde_json::from_slice(&bytes).unwrap()))
}

/// Calls, imbalance, bytes to and from the device, and kind.
fn row<'a>(table: &'a str, place: &str) -> [&'a str; 5] {
    let line = table.lines().find(|line| line.ends_with(place)).unwrap_or_else(|| panic!("{table}"));
    let words: Vec<_> = line.split_whitespace().collect();
    [0, 2, 3, 4, 5].map(|index| words[index])
}

fn names<'a>(trace: &'a Value, phase: &str, pointer: &str) -> Vec<&'a str> {
    let events = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == phase);
    events.map(|event| event.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

const HOST: &str = r#"#include <unistd.h>
int main(void) {
  int sum = 0;
  for (int step = 0; step < 3; step++)
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 2; i++) sum += i ? usleep(50000) + 1 : 0;
#line 20 "q\"uo\\te.c"
#pragma omp parallel num_threads(2)
#pragma omp task
  usleep(1);
  return sum != 3;
}
"#;

const DEVICE: &str = "double a[100];
int main(void) {
  for (int step = 0; step < 20; step++)
#pragma acc parallel loop copy(a)
    for (int i = 0; i < 100; i++) a[i]++;
#pragma acc data copyin(a)
  for (int step = 0; step < 20; step++) {
#pragma acc parallel loop async(3)
    for (int i = 0; i < 100; i++) a[i]++;
#pragma acc update self(a[0:10]) async(3)
#pragma acc wait
  }
  return a[0] != 40;
}
";

#[test]
fn regions_show_calls_and_imbalance() {
    let (table, trace) = profile(HOST, &["-fopenmp"], "trace.json");
    let [calls, imbalance, _, _, kind] = row(&table, "a.c:5");
    assert_eq!([calls, kind], ["3", "region"]);
    assert!((25..=50).contains(&imbalance.trim_end_matches('%').parse().unwrap()), "{table}");
    assert_eq!(row(&table, "te.c:20")[..2], ["1", "-"]);
    let trace = trace.unwrap();
    assert_eq!(names(&trace, "M", "/args/name"), ["thread 0", "thread 1"]);
    assert!(names(&trace, "X", "/name").contains(&"region q\"uo\\te.c:20"));
}

const INSIDE: &str = "#include <unistd.h>
int count, next;
int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}
int main(void) {
#pragma omp parallel num_threads(2)
  for (int step = 0; step < 3; step++) {
#pragma omp for
    for (int i = 0; i < 2; i++) if (i) usleep(30000);
#pragma omp sections
    { next = 0; }
#pragma omp single nowait
    if (fibonacci(15) != 610) _exit(1);
#pragma omp masked
#pragma omp taskloop num_tasks(4)
    for (int i = 0; i < 4; i++) usleep(1000);
#pragma omp critical
    count++;
#pragma omp barrier
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 5; i++)
#pragma omp ordered
      next++;
#pragma omp taskgroup
    ;
  }
  return count != 6 || next != 5;
}
";

#[test]
fn every_construct_in_a_region_has_a_row() {
    for level in ["-O0", "-O2"] {
        let (table, trace) = profile(INSIDE, &["-fopenmp", level], "trace.json");
        let rows = "6 2958 task, 9 2958 taskwait, 13 1 region, 15 3 loop, 17 3 sections, 19 3 single, 21 3 masked, \
                    22 3 taskloop, 24 6 critical, 26 3 barrier, 27 3 loop, 29 15 ordered, 31 6 taskgroup";
        for expected in rows.split(", ") {
            let (line, expected) = expected.split_once(' ').unwrap();
            let [calls, _, _, _, kind] = row(&table, &format!("a.c:{line}"));
            assert_eq!(format!("{calls} {kind}"), expected, "{table}");
        }
        assert_eq!(table.lines().count(), 2 + rows.split(", ").count(), "{table}");
        assert!(
            (25..=50).contains(&row(&table, "a.c:15")[1].trim_end_matches('%').parse().unwrap()),
            "{table}"
        );
        assert!(names(&trace.unwrap(), "X", "/name").contains(&"task a.c:22"));
    }
}

#[test]
fn devices_show_bytes_and_repeated_copies() {
    let (table, trace) = profile(DEVICE, &["-fopenacc", "--offload=sim"], "trace.json");
    assert_eq!(row(&table, "a.c:4"), ["20", "-", "16000", "16000", "kernel"]);
    assert_eq!(row(&table, "a.c:6"), ["1", "-", "800", "0", "data"]);
    assert_eq!(row(&table, "a.c:8"), ["20", "-", "0", "0", "kernel"]);
    assert_eq!(row(&table, "a.c:10"), ["20", "-", "0", "1600", "data"]);
    assert!(table.contains("a.c:4: hint: 'a' was copied 20 times") && table.matches("hint").count() == 1);
    assert!(names(&trace.unwrap(), "M", "/args/name").contains(&"GPU queue 3"));
}

#[test]
fn only_a_json_path_gives_a_trace() {
    assert_eq!(profile(HOST, &["-fopenmp"], "0"), (String::new(), None));
    assert!(matches!(profile(HOST, &["-fopenmp"], "1"), (table, None) if table.contains("a.c:5")));
    assert!(profile(HOST, &["-fopenmp"], "yes").0.contains("warning: PRAGMACC_PROFILE must be"));
}
