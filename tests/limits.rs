//! Hard input and hard conditions: large sources, sources past the limits, failed writes and interruptions.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

/// Runs a shell script beside `a.c`, under a 4 GB cap and with temporary files in the same directory.
fn shell(directory: &Path, source: impl AsRef<[u8]>, script: &str) -> Output {
    std::fs::write(directory.join("a.c"), source).unwrap();
    Command::new("sh")
        .args(["-c", &format!("ulimit -v 4000000; {script}"), env!("CARGO_BIN_EXE_pragmacc")])
        .env("TMPDIR", directory)
        .current_dir(directory)
        .output()
        .unwrap()
}

fn names_in(directory: &Path) -> Vec<String> {
    let entries = directory.read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn assert_fails(source: impl AsRef<[u8]>, script: &str, message: &str) {
    let directory = tempfile::tempdir().unwrap();
    let output = shell(directory.path(), source, script);
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{messages}");
    assert!(messages.contains(message), "{messages}");
    assert_eq!(names_in(directory.path()), ["a.c"]);
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn large_generated_sources_run() {
    let source = [
        format!("int table[] = {{{}}};", each(100_000, |i| format!("{i},"))),
        format!("struct wide {{{}}} wide = {{.m999 = 7}};", each(1000, |i| format!("int m{i};"))),
        each(1000, |i| format!("int f{i}(void) {{ return {i}; }}\n")),
        format!(
            "int pick(int x) {{ switch (x) {{{}}} }}",
            each(1000, |i| format!("case {i}: return f{i}();"))
        ),
        format!(
            "int chain(int x) {{{} return 0; }}",
            each(1000, |i| format!("if (x == {i}) return -x; else "))
        ),
        format!("int sum(void) {{ return 0{}; }}", each(2000, |i| format!("+ table[{i}]"))),
        format!("int deep(int x) {{{}return x;{}}}", "if (x++) {".repeat(250), "}".repeat(250)),
        format!(
            "int n; void regions(void) {{{}}}",
            "\n#pragma omp parallel num_threads(1)\nn++;".repeat(100)
        ),
        r#"int printf(const char *, ...);
        int main(void) {
          regions();
          printf("%d %d %d %d %d %d %d", table[99999], wide.m999, pick(998), chain(997), sum(), deep(1), n);
        }"#
        .into(),
    ];
    let directory = tempfile::tempdir().unwrap();
    let output = shell(directory.path(), source.concat(), "$0 -fopenmp a.c && ./a.out");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "99999 7 998 -997 1999000 251 100", "{messages}");
}

#[test]
fn huge_functions_run_when_optimized() {
    let source = format!(
        "int pick(int x) {{ switch (x) {{{}}} return 0; }}
        long sum(volatile int *x) {{ long a[2] = {{1, 2}}; return a[*x % 2]{}; }}
        int main(void) {{ volatile int x = 3; return pick(x * 5000) != 45000 || sum(&x) != 2 + 3 * 4498500; }}",
        each(17_000, |i| format!("case {i}: return x * 2 + {i};")),
        each(3000, |i| format!("+ *x * {i}")),
    );
    let directory = tempfile::tempdir().unwrap();
    let output = shell(directory.path(), source, "$0 -O2 a.c && ./a.out");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn headers_nest_deeply() {
    let source = "#if __INCLUDE_LEVEL__ < 500\n#include \"a.c\"\n#else\n__INCLUDE_LEVEL__\n#endif\n";
    let directory = tempfile::tempdir().unwrap();
    let output = shell(directory.path(), source, "$0 -E -P a.c");
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "500");
}

#[test]
fn a_macro_that_doubles_is_an_error() {
    let calls = format!("{}x{}", "D(".repeat(40), ")".repeat(40));
    let chain = each(40, |i| format!("#define A{} A{i} A{i}\n", i + 1));
    for source in [
        format!("#define A0 {}\n{chain}A40", "1,".repeat(500)),
        format!("#define D(x) x x\n{calls}"),
        format!("#define S(x) #x\n#define D(x) S(x)\n{calls}"),
        format!("#define P(x) x##x\n#define D(x) P(x)\n{calls}"),
    ] {
        assert_fails(source, "$0 -c a.c", "macro expansion produces");
    }
}

#[test]
fn endless_and_binary_sources_are_errors() {
    assert_fails("#include \"a.c\"\n#include \"a.c\"\n", "$0 -c a.c", "'#include' is nested more than");
    assert_fails(format!("int x = {}", "(".repeat(200_000)), "$0 -c a.c", "nested more than");
    assert_fails((0..=255).cycle().take(10_000).collect::<Vec<u8>>(), "$0 -c a.c", "error");
}

#[test]
fn failed_writes_and_links_leave_nothing() {
    assert_fails("char a[99999] = {[99998] = 1};", "ulimit -f 8; $0 -c a.c", "cannot write a.o");
    assert_fails("int f(void); int main(void) { return f(); }", "$0 a.c", "undefined");
}

#[test]
fn an_interrupted_link_leaves_nothing() {
    let (directory, tools) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let linker = tools.path().join("cc");
    let script = "#!/bin/sh\necho half | tee a.out >$TMPDIR/own; exec >&- 2>&-; kill $PPID; while kill -0 $PPID; do sleep 0.1; done";
    std::fs::write(&linker, script).unwrap();
    std::fs::set_permissions(&linker, std::fs::Permissions::from_mode(0o755)).unwrap();
    let script = format!("PATH={}:$PATH exec $0 a.c", tools.path().display());
    let output = shell(directory.path(), "int main(void) {}", &script);
    assert_eq!(output.status.signal(), Some(15));
    assert_eq!(names_in(directory.path()), ["a.c"]);
}
