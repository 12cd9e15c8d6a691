//! A module that is compiled in parts on several threads behaves like one that is not.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const PRELUDE: &str = r#"#include <stdio.h>
typedef unsigned step(unsigned);
static unsigned start, hidden, reached, *route, grid[64];
static _Thread_local unsigned calls;
unsigned tentative;
static const unsigned table[4] = {3, 5, 7, 11};
static step *steps[];
extern step absent __attribute__((weak));
__attribute__((weak)) unsigned replaced(unsigned x) { return x; }
__attribute__((constructor)) static void begin(void) { start += 5, route = &reached; }
static const char *label(void) { return "one\0object"; }
static const char *first_label;
static unsigned tiny(unsigned x) { static unsigned seen; return x + ++seen; }
static step *first_tiny;
static unsigned labs(unsigned x) { return x ^ 9; }
static inline __attribute__((always_inline)) unsigned forced(unsigned x) { return x * 3 + hidden; }
static inline __attribute__((always_inline)) unsigned held(unsigned x) { return x + 1; }
static unsigned a[4], b[4], c[4], d[4], e[4];
static __attribute__((noinline)) unsigned scatter(unsigned x, unsigned n, unsigned k) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; i++) {
    unsigned j = i % 4;
    switch ((x >> i) % 8) {
    case 0: a[j] = i; break;
    case 1: b[j] = i; break;
    case 2: c[j] = i; break;
    case 3: d[j] = i; break;
    case 4: a[j] = i; break;
    default: e[j] = i;
    }
    sum += a[k] + b[k] + c[k] + d[k] + e[k];
  }
  return sum;
}
static unsigned f0(unsigned x) { return x + start; }
"#;

const OTHER: &str = "unsigned hidden = 1234;\nunsigned replaced(unsigned x) { return 77; }\n";

const STATEMENTS: &[&str] = &[
    "x += hidden++;",
    "reached = x, *route += 1, x = reached;",
    "x += calls++ + tentative++;",
    "x *= table[x % 4] + table[2];",
    "x += absent ? 1 : replaced(x);",
    "x += first_label == label(), first_label = label();",
    "x = tiny(x);",
    "x += first_tiny == tiny, first_tiny = tiny;",
    "x += (x % 2 ? held : labs)(x) + held(x);",
    "x = forced(labs(x));",
    "for (int i = 0; i < x % 64; i++) grid[i] += hidden;\n x += grid[x % 64];",
    "x += steps[x % 2](x);",
    "x = x * 1.5 / 2.25 + 0.125f;",
];

/// Each function calls about `sharing` percent of the time into a few that all others call too.
fn program(seed: u8, count: u32, sharing: u32) -> String {
    let (mut text, mut rng) = (PRELUDE.to_owned(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let mut below = |limit: u32| rng.next_u32() % limit;
    for n in 1..=count {
        let linkage = if below(4) == 0 { "" } else { "static" };
        _ = writeln!(text, "{linkage} unsigned f{n}(unsigned x) {{");
        for _ in 0..2 + below(8) {
            _ = writeln!(text, " {}", STATEMENTS[below(STATEMENTS.len() as u32) as usize]);
        }
        let callee = if below(100) < sharing { below(n.min(6)) } else { 0 };
        _ = writeln!(text, " return f{callee}(x);\n}}");
    }
    text += "static step *steps[] = {f0, tiny};\nint main(void) {\n unsigned x = 1;\n";
    (1..=count).for_each(|n| _ = writeln!(text, " {{ step *volatile next = f{n}; x = next(x); }}"));
    text + " printf(\"%u \", x);\n for (int i = 0; i < 50; i++) x = x * 77 + scatter(x, x % 30, x / 7 % 4);\n printf(\"%u\", x);\n}\n"
}

fn run(directory: &Path, line: &str) -> String {
    let line = line.replace("pragmacc", env!("CARGO_BIN_EXE_pragmacc"));
    let output = Command::new("sh").args(["-ec", &line]).current_dir(directory).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{line}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn check(text: &str, flags: &str) -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    let run = |line: &str| run(scratch.path(), line);
    std::fs::write(scratch.path().join("parts.c"), text).unwrap();
    std::fs::write(scratch.path().join("other.c"), OTHER).unwrap();
    run(&format!(
        "pragmacc -w -c {flags} parts.c; MAKEFLAGS=--jobserver-auth=-1,-1 pragmacc -w -c {flags} parts.c -o alone.o"
    ));
    run("cmp parts.o alone.o");
    assert!(run("readelf -sW parts.o").matches("parts.c").count() > 1, "{flags}: it is in several parts");
    run("gcc -w -fno-builtin -fcommon -c parts.c -o whole.o; gcc -g -c other.c");
    let globals = |object| run(&format!("nm -g --defined-only -j {object}"));
    assert_eq!(globals("parts.o"), globals("whole.o"), "{flags}");
    let result = |object| run(&format!("gcc -Wl,--gc-sections other.o {object}; ./a.out"));
    assert_eq!(result("whole.o"), result("parts.o"), "{flags}");
    scratch
}

#[test]
fn without_optimization() {
    check(&program(1, 300, 50), "-O0 -fcommon");
    check(&program(2, 300, 50), "-O0 -fPIC -fcf-protection -ffunction-sections -fdata-sections");
}

#[test]
fn before_and_after_inlining() {
    let flags = ["-O2", "-O1 -fcommon", "-O3 -fPIC", "-Os -ffunction-sections -fdata-sections"];
    for (seed, flags) in (0..).zip(flags) {
        check(&program(seed, 40, 0), flags);
        check(&program(seed, 40, 90), flags);
    }
}

#[test]
fn a_debugger_finds_the_variables_from_the_last_part() {
    for (count, flags) in [(300, "-O0 -g"), (40, "-O2 -g")] {
        let text = program(3, count, 0);
        let scratch = check(&text, flags);
        let session = "gdb -q -batch -ex 'break main' -ex run -ex 'print reached' -ex 'print table' -ex 'print hidden' a.out 2>&1";
        let shown = run(scratch.path(), session);
        assert!(shown.ends_with("$1 = 0\n$2 = {3, 5, 7, 11}\n$3 = 0\n"), "{flags}: {shown}");
    }
}
