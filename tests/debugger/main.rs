//! `-g`, as gdb sees it. A program's `// gdb:` comments are commands, in which `@NAME` is the line marked
//! `// @NAME`. Its `// shows:` comments are what gdb must print, in order.

use std::path::{Path, PathBuf};
use std::process::Command;

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/debugger").join(name)
}

fn compile(name: &str, flags: &str, output: &Path) {
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_pragmacc"));
    assert!(
        compiler.args(flags.split(' ')).arg(source(name)).arg("-o").arg(output).status().unwrap().success()
    );
}

fn debug(name: &str, flags: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let (program, text) = (scratch.path().join("program"), std::fs::read_to_string(source(name)).unwrap());
    compile(name, flags, &program);
    let line_of =
        |mark: &str| 1 + text.lines().position(|line| line.ends_with(&format!("// @{mark}"))).unwrap();
    let comments = |prefix| text.lines().filter_map(move |line| line.strip_prefix(prefix));
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx"]).arg(&program).env_remove("DEBUGINFOD_URLS");
    for command in comments("// gdb: ") {
        gdb.arg("-ex").arg(match command.split_once('@') {
            Some((before, mark)) => format!("{before}{name}:{}", line_of(mark)),
            None => command.into(),
        });
    }
    let output = gdb.output().expect("the tests need gdb");
    let (shown, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let mut rest = &*shown;
    for wanted in comments("// shows: ") {
        rest = rest
            .split_once(wanted)
            .unwrap_or_else(|| panic!("no '{wanted}' in its place:\n{shown}\n{errors}"))
            .1;
    }
}

#[test]
fn variables_have_their_types_and_scopes() {
    debug("variables.c", "-g");
    debug("variables.c", "-gdwarf-4");
}

#[test]
fn stepping_follows_the_source() {
    debug("steps.c", "-g");
}

#[test]
fn optimized_code_has_backtraces_with_inlined_frames() {
    debug("optimized.c", "-g -O2");
}

#[test]
fn regions_keep_the_names_of_shared_and_private_variables() {
    debug("regions.c", "-g -fopenmp");
}

#[test]
fn a_worker_shows_its_variables_and_backtraces_cross_the_runtime() {
    debug("threads.c", "-g -fopenmp");
}

#[test]
fn perf_and_backtraces_name_a_region_by_function_and_line() {
    let scratch = tempfile::tempdir().unwrap();
    compile("names.c", "-O2 -fopenmp -no-pie", &scratch.path().join("program"));
    let run = |line: &str| {
        let output = Command::new("sh").args(["-ec", line]).current_dir(&scratch).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let callers = run("./program | addr2line -fe program");
    let places = ["main.task.20", "main.parallel.18", "\nmain\n"].map(|name| callers.find(name));
    assert!(places.is_sorted() && places[0].is_some(), "{callers}");
    let report =
        run("perf record -qN -e cpu-clock:u ./program >/dev/null; perf report -q --stdio --sort symbol");
    assert!(report.lines().next().unwrap().contains("main.parallel.15"), "{report}");
}

#[test]
fn describing_a_program_does_not_change_its_code() {
    let scratch = tempfile::tempdir().unwrap();
    let (object, code) = (scratch.path().join("a.o"), scratch.path().join("text"));
    for name in ["variables.c", "steps.c", "optimized.c", "regions.c"] {
        for level in ["-O0", "-O2"] {
            let [with, without] = ["-g", "-g0"].map(|debug| {
                compile(name, &format!("-c -fopenmp {level} {debug}"), &object);
                let mut objcopy = Command::new("objcopy");
                assert!(
                    objcopy.args(["-Obinary", "-j.text"]).args([&object, &code]).status().unwrap().success()
                );
                std::fs::read(&code).unwrap()
            });
            assert!(!with.is_empty() && with == without, "{name} at {level}");
        }
    }
}
