//! MLIR input against MLIR's own tools, and against damage.

use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const PRAGMACC: &str = env!("CARGO_BIN_EXE_pragmacc");

fn sample<T>(strategy: impl Strategy<Value = T>) -> T {
    strategy.new_tree(&mut TestRunner::deterministic()).unwrap().current()
}

fn run(directory: &Path, program: &str, arguments: &str) -> String {
    let output =
        Command::new(program).args(arguments.split_whitespace()).current_dir(directory).output().unwrap();
    assert!(output.status.success(), "{program} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Blocks that pass a value forwards. Each is its edges: how far each goes, and which constant it may pass.
fn region(blocks: &[Vec<(usize, usize)>], end: &str) -> String {
    let mut text = String::from("llvm.br ^b0(%i : i32)\n");
    for (n, edges) in blocks.iter().enumerate() {
        let edge = |&(far, constant): &(usize, usize)| {
            let value = if constant < 2 { format!("%c{}", constant + 2) } else { format!("%m{n}") };
            format!("^b{}({value} : i32)", blocks.len().min(n + far))
        };
        // MLIR cannot translate a region with a block that nothing reaches.
        let edges: Vec<_> = [(1, edges[0].1)].iter().chain(&edges[1..]).map(edge).collect();
        text += &format!(
            "^b{n}(%v{n}: i32):\n%t{n} = llvm.mul %v{n}, %c3 : i32\n%m{n} = llvm.add %t{n}, %i : i32\n"
        );
        text += &format!("%k{n} = llvm.lshr %m{n}, %c2 : i32\n%s{n} = llvm.and %k{n}, %c3 : i32\n");
        text += &match &edges[..] {
            [then, otherwise] => format!(
                "%p{n} = llvm.icmp \"ult\" %s{n}, %c2 : i32\nllvm.cond_br %p{n}, {then}, {otherwise}\n"
            ),
            _ => {
                let cases: Vec<_> =
                    edges[1..].iter().enumerate().map(|(case, to)| format!("{case}: {to}")).collect();
                format!("llvm.switch %s{n} : i32, {} [{}]\n", edges[0], cases.join(", "))
            }
        };
    }
    text + &format!(
        "^b{}(%last: i32):\n%old = llvm.atomicrmw add %sum, %last monotonic : !llvm.ptr, i32\n{end}\n",
        blocks.len()
    )
}

#[test]
fn random_branching_regions_agree_with_mlir() {
    let edges = prop::collection::vec((1..3usize, 0..4usize), 2..5);
    let regions = sample(prop::collection::vec(prop::collection::vec(edges, 1..6), 45));
    let mut text = String::from(
        "llvm.func @printf(!llvm.ptr, ...) -> i32\nllvm.mlir.global internal constant @line(\"%d\\0A\\00\")\n",
    );
    let constants =
        [0, 1, 2, 3, 50].map(|n| format!("%c{n} = llvm.mlir.constant({n} : i32) : i32\n")).concat();
    let mut main = format!(
        "llvm.func @main() -> i32 {{\n{constants}%sum = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr\n"
    );
    main += "llvm.store %c0, %sum : i32, !llvm.ptr\n%line = llvm.mlir.addressof @line : !llvm.ptr\n";
    for (n, blocks) in regions.iter().enumerate() {
        let (parallel, each) = (
            "omp.parallel num_threads(%c3 : i32) {",
            "omp.wsloop { omp.loop_nest (%i) : i32 = (%c0) to (%c50) step (%c1) {",
        );
        let body = match n % 3 {
            0 => format!("%i = llvm.add %c50, %c1 : i32\n{}", region(blocks, "llvm.return")),
            1 => format!(
                "{parallel} {each}\n{}}} }} omp.terminator }} llvm.return",
                region(blocks, "omp.yield")
            ),
            _ => format!(
                "{parallel} {each} omp.critical {{\n{}}} omp.yield }} }} omp.terminator }} llvm.return",
                region(blocks, "omp.terminator")
            ),
        };
        text += &format!("llvm.func @f{n}(%sum: !llvm.ptr) {{\n{constants}{body}\n}}\n");
        main += &format!(
            "llvm.call @f{n}(%sum) : (!llvm.ptr) -> ()\n%r{n} = llvm.load %sum : !llvm.ptr -> i32\n"
        );
        main += &format!(
            "%n{n} = llvm.call @printf(%line, %r{n}) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32\n"
        );
    }
    let scratch = tempfile::tempdir().unwrap();
    let run = |program, arguments| run(scratch.path(), program, arguments);
    std::fs::write(scratch.path().join("a.mlir"), text + &main + "llvm.return %c0 : i32\n}\n").unwrap();

    run("mlir-opt-22", "--llvm-legalize-for-export a.mlir -o legal.mlir");
    // The blocks stand in different orders, so their numbers differ.
    let blocks = |arguments| {
        let text = regex_lite::Regex::new(r"(%|\^bb)\d+")
            .unwrap()
            .replace_all(&run(PRAGMACC, arguments), "$1")
            .into_owned();
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    let ours = blocks("--passes=legalize-for-export --emit=ir a.mlir");
    assert_eq!(ours, blocks("--emit=ir legal.mlir"));
    assert_ne!(ours, blocks("--emit=ir a.mlir"));

    run("mlir-translate-22", "--mlir-to-llvmir legal.mlir -o a.ll");
    run("clang-22", "-w -fopenmp a.ll -o theirs");
    run(PRAGMACC, "-O2 a.mlir -o ours");
    assert_eq!(run("env", "./ours"), run("env", "./theirs"));
}

#[test]
fn a_damaged_module_is_compiled_or_refused_at_a_line() {
    let words: Vec<_> = include_str!("mlir/constructs.mlir").split(' ').collect();
    let scratch = tempfile::tempdir().unwrap();
    for (from, to) in sample(prop::collection::vec((0..words.len(), 0..words.len()), 300)) {
        let mut damaged = words.clone();
        damaged[to] = words[from];
        std::fs::write(scratch.path().join("a.mlir"), damaged.join(" ")).unwrap();
        let output =
            Command::new(PRAGMACC).args(["--emit=llvm", "a.mlir"]).current_dir(&scratch).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() || message.starts_with("a.mlir:"),
            "'{}' for '{}': {message}",
            words[from],
            words[to]
        );
    }
}

#[test]
fn a_carriage_return_ends_a_comment() {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in [("a.mlir", "llvm.func @f(i32)"), ("a.pir", "function @f <> (i32) -> () <>")] {
        std::fs::write(directory.path().join(name), format!("// A comment.\r{text}\r")).unwrap();
        let printed = run(directory.path(), PRAGMACC, &format!("--emit=ir -o - {name}"));
        assert_eq!(printed.trim(), "function @f <> (i32) -> () <>");
    }
}
