//! Errors, bounds and the back ends' API. What is evaluated is tested by the files in `tests/tablegen`.

use pragmacc_tablegen::{Dag, Options, Record, Records, evaluate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use source::{Diagnostics, SourceMap};

fn run(text: &str, options: &Options) -> Result<Records, String> {
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = map.add_file("test.td", text.as_bytes());
    evaluate(&mut map, file, options, &mut diagnostics).ok_or_else(|| diagnostics.render(&map))
}

#[test]
fn errors_name_their_place_and_cause() {
    let deep_dag = format!("def op; def A {{ dag D = {}{}; }}", "(op ".repeat(9000), ")".repeat(9000));
    let diamond = |n| format!("class L{n} : C{n}; class R{n} : C{n}; class C{} : L{n}, R{n};", n + 1);
    let diamonds = format!("class C0; {}", (0..60).map(diamond).collect::<String>());
    for (text, expected) in [
        ("def A;\ndef A;", "test.td:2:5: error: there is already a def named 'A'"),
        ("def A { int X = \"s\"; }", "test.td:1:17: error: 'X' has type 'int' and cannot hold"),
        ("def A { bits<2> X = 9; }", "could not be fully resolved"),
        ("def A { int X = [1][3]; }", "could not be fully resolved: [1][3]"),
        ("class C<int n>; def A : C;", "1:25: error: no value is given for 'C:n'"),
        ("class C<int n>; def A : C<1, 2>;", "has no such template argument"),
        ("class C { int X; } def A : C { let Y = 1; }", "'A' has no field 'Y'"),
        ("class C; def A { C X = !cast<C>(\"B\"); }", "there is no def named 'B'"),
        ("def A { int X = !div(1, 0); }", "division by zero"),
        ("def A { int X = !add(1, \"2\"); }", "expected type 'int'"),
        ("assert !eq(1, 2), \"no\";", "1:8: error: assertion failed: no"),
        ("#ifdef X\ndef A;", "1:1: error: this conditional has no #endif"),
        ("include \"missing.td\"", "cannot find the included file"),
        ("class C : C;", "cannot derive from itself"),
        ("class C<int n> { int V = C<!add(n, 1)>.V; } def A : C<0>;", "nesting is too deep"),
        ("class C<int n> { int V = 0; int W = C<!add(n, 1)>.V; } def A : C<0>;", "nesting is too deep"),
        ("defvar x = !range(1000000000000);", "the length of a value"),
        ("def op; defvar x = !foldl((op), !range(9000), d, i, (op d));", "nested too deeply"),
        (&diamonds, "at most 4000 superclasses"),
        (&deep_dag, "nesting is too deep"),
    ] {
        let error = run(text, &Options::default()).err().unwrap_or_default();
        assert!(error.contains(expected), "expected \"{expected}\", got:\n{error}");
    }
}

#[test]
fn errors_show_what_led_to_them() {
    let inherited = "class Base<int n> { int Q = !div(12, n); }
        class Mid<int m> : Base<m>;
        multiclass M<int k> { foreach j = [0, 1] in def _#j : Mid<!sub(k, j)>; }
        foreach i = [5, 1] in defm X#i : M<i>;";
    let asserted = "class Even<int n> { assert !not(!and(n, 1)), \"odd\"; }
        multiclass M<int k> { def a { Even E = Even<k>; } }
        defm X : M<k = 3>;";
    let inherited_chain = [
        "in the expression !div(12, !sub(i, 1))",
        "in field 'Q'",
        "in class Base, at test.td:1:7",
        "in class Mid, at test.td:2:15",
        "in def X1_1, at test.td:3:57",
        "in the loop with j = 1, at test.td:3:39",
        "in multiclass M<k = i>, at test.td:4:42",
        "in the loop with i = 1, at test.td:4:17",
    ];
    let asserted_chain = [
        "in class Even<n = 3>, at test.td:2:48",
        "in def Xa, at test.td:2:35",
        "in multiclass M<k = 3>, at test.td:3:18",
    ];
    for (text, expected) in [(inherited, &inherited_chain[..]), (asserted, &asserted_chain)] {
        let error = run(text, &Options::default()).err().unwrap();
        let chain: Vec<_> = error.lines().filter_map(|line| Some(line.split_once("= note: ")?.1)).collect();
        assert_eq!(chain, expected);
    }
}

#[test]
fn a_shared_part_is_resolved_once() {
    let doublings: String = (0..60).map(|n| format!("defvar v{} = !add(v{n}, v{n});", n + 1)).collect();
    let text = format!("class C<int v0> {{ {doublings} int V = v60; }} def A : C<1>;");
    let records = run(&text, &Options::default()).unwrap();
    assert_eq!(records.def("A").unwrap().get::<u64>("V").unwrap(), 1 << 60);
}

#[test]
fn a_file_cannot_include_itself() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let text = "include \"endless.td\"";
    std::fs::write(format!("{folder}/endless.td"), text).unwrap();
    let error = run(text, &Options { include_dirs: vec![folder.into()], defines: Vec::new() }).err().unwrap();
    assert!(error.contains("does 'endless.td' include itself?"), "{error}");
}

#[test]
fn back_ends_read_typed_fields() {
    let text = "class Reg; def R10 : Reg; def R9 : Reg;
        #ifdef WIDE
        def Use { list<Reg> Regs = [R9]; string Note = ?; bits<2> Flags = 2; dag Ops = (R9 R10:$a); }
        #endif";
    let records = run(text, &Options { include_dirs: Vec::new(), defines: vec!["WIDE".into()] }).unwrap();
    let (regs, user) = (records.derived_from("Reg"), records.def("Use").unwrap());
    assert_eq!(regs.iter().map(|reg| reg.name()).collect::<Vec<_>>(), ["R9", "R10"]);
    assert_eq!(user.get::<Vec<Record>>("Regs").unwrap(), regs[..1]);
    assert_eq!(user.get::<Option<&str>>("Note").unwrap(), None);
    assert_eq!(user.get::<Vec<bool>>("Flags").unwrap(), [false, true]);
    assert_eq!(user.get::<Dag>("Ops").unwrap().arguments[0].1, Some("a"));
    assert_eq!(user.get::<i64>("Regs").unwrap_err().message, "'Use' has an unexpected value in 'Regs': [R9]");
}

const SAMPLE: &str = include_str!("../../../tests/tablegen/operators.td");

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// An operator gives one result whether its operands are known at once or only in a def.
    #[test]
    fn delay_does_not_change_a_result(a in -99i64..99, b in 1i64..9, op in "add|sub|mul|div|and|or|xor|shl|sra|lt") {
        let text = format!(
            "class C<int a> {{ int B = 1; int Late = !{op}(a, B); int Early = !{op}({a}, {b}); }}
             foreach a = [{a}] in def D : C<a> {{ let B = {b}; }}"
        );
        let records = run(&text, &Options::default()).unwrap();
        let def = records.def("D").unwrap();
        prop_assert_eq!(def.get::<i64>("Late").unwrap(), def.get::<i64>("Early").unwrap());
    }

    #[test]
    fn a_damaged_file_gives_records_or_an_error(start in 0..SAMPLE.len(), cut in 0..12usize, from in 0..SAMPLE.len()) {
        let piece = |start: usize, length: usize| &SAMPLE[start.min(SAMPLE.len())..(start + length).min(SAMPLE.len())];
        let text = [piece(0, start), piece(from, cut / 2), piece(start + cut, SAMPLE.len())].concat();
        if let Err(error) = run(&text, &Options::default()) {
            prop_assert!(error.starts_with("test.td:"), "{error}");
        }
    }
}
