//! Random loop nests in `kernels` regions leave exactly what they leave without the directive, whether or
//! not their pointers overlap.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const NESTS: usize = 160;

fn place(counters: &'static [&'static str]) -> impl Strategy<Value = String> {
    let term = || {
        (select(&["", "", "", "2 * ", "n * ", "n * ", "-"][..]), select(counters))
            .prop_map(|(by, counter)| format!("{by}{counter}"))
    };
    let shift = select(&["", "", "", "", " + 1", " - 1", " + n", " + m", " + t"][..]);
    let flat = (select(&["p", "p", "q", "r"][..]), prop::collection::vec(term(), 1..3), shift);
    let row = || {
        (select(counters), select(&["", "", "", " + 1", " + m"][..]))
            .prop_map(|(counter, shift)| format!("{counter}{shift}"))
    };
    prop_oneof![
        4 => flat.prop_map(|(array, terms, shift)| format!("{array}[{}{shift}]", terms.join(" + "))),
        2 => (row(), row()).prop_map(|(row, column)| format!("grid[{row}][{column}]")),
        1 => (row(), select(&["x", "y"][..])).prop_map(|(row, member)| format!("pairs[{row}].{member}")),
    ]
}

fn statement(counters: &'static [&'static str]) -> impl Strategy<Value = String> {
    let forms = [
        "A = B + 1;",
        "A = B + 1;",
        "A += B;",
        "A = 3 * A + I;",
        "s += B;",
        "s = B - s;",
        "if (B > s) s = B;",
        "u = B; A = u;",
    ];
    let rare = [
        "if (B & 1) u = I;",
        "A = u;",
        "t = I & 1;",
        "if (B & 1) continue;",
        "if (B == 7) break;",
        "{ int at = I + 1; p[at] = B; }",
        "p[B & 3] = I;",
    ];
    let form = prop_oneof![4 => select(forms.to_vec()), 1 => select(rare.to_vec())];
    (form, place(counters), place(counters), select(counters))
        .prop_map(|(form, a, b, i)| form.replace('A', &a).replace('B', &b).replace('I', i))
}

fn nest() -> impl Strategy<Value = String> {
    let outer = select(
        &["i = 0; i < n; i++", "i = 1; i <= m; i++", "i = n - 1; i >= 0; i--", "i = 0; i < n; i += 2"][..],
    );
    let inner = select(
        &[
            "j = 0; j < n; j++",
            "j = 0; j < n; j++",
            "j = 0; j < m; j++",
            "j = 0; j < i; j++",
            "j = i; j <= n; j++",
        ][..],
    );
    let body = |counters, count| {
        prop::collection::vec(statement(counters), count).prop_map(|statements| statements.join(" "))
    };
    let inner = prop::option::weighted(0.6, (inner, body(&["i", "j"], 1..3)));
    (outer, body(&["i"], 0..2), inner, select(&["", "+ i", "+ u", "+ j + t"][..])).prop_map(
        |(outer, first, inner, used)| {
            let inner = inner.map_or(String::new(), |(header, body)| format!("for ({header}) {{ {body} }}"));
            format!("  for ({outer}) {{ {first} {inner} }}\n  return s {used};\n")
        },
    )
}

const MAIN: &str = r#"
int main(void) {
  for (unsigned nest = 0; nest < sizeof nests / sizeof *nests; nest++)
    for (int round = 0; round < 12; round++) {
      for (int k = 0; k < 3000; k++) cells[k] = k * 7 % 11;
      for (int k = 0; k < 1024; k++) grid[k / 32][k % 32] = pairs[k % 32].x = pairs[k % 32].y = k % 13;
      unsigned *p = cells + 500, hash;
#pragma acc data copy(cells, grid, pairs)
      hash = nests[nest](round % 2 ? 9 : 6, (int[]){0, 4, 12}[round % 3], p, p + (int[]){1000, 1, -3, 0}[round / 3], p + 2000);
      for (int k = 0; k < 3000; k++) hash = hash * 31 + cells[k];
      for (int k = 0; k < 1024; k++) hash = hash * 31 + grid[k / 32][k % 32] + 3 * pairs[k % 32].x + 5 * pairs[k % 32].y;
      __builtin_printf("nest%u round %d: %u\n", nest, round, hash);
    }
}
"#;

#[test]
fn random_nests_give_the_sequential_result() {
    let mut runner = TestRunner::deterministic();
    let nests: Vec<_> = (0..NESTS).map(|_| nest().new_tree(&mut runner).unwrap().current()).collect();
    let mut source =
        String::from("unsigned cells[3000], grid[32][32];\nstruct { unsigned x, y; } pairs[32];\n");
    let parameters = "(int n, int m, unsigned *p, unsigned *q, unsigned *restrict r)";
    for (number, nest) in nests.iter().enumerate() {
        source += &format!(
            "unsigned nest{number}{parameters} {{\n  int i = 0, j = 0, t = 0;\n  unsigned s = 1, u = 2;\n#pragma acc kernels\n{nest}}}\n"
        );
    }
    let names: Vec<_> = (0..NESTS).map(|number| format!("nest{number}")).collect();
    source += &format!("unsigned (*nests[]){parameters} = {{{}}};\n{MAIN}", names.join(", "));
    let scratch = tempfile::tempdir().unwrap();
    let (path, program) = (scratch.path().join("nests.c"), scratch.path().join("nests"));
    std::fs::write(&path, source).unwrap();
    let run = |flags: &[&str]| {
        let built = Command::new(env!("CARGO_BIN_EXE_pragmacc"))
            .arg(&path)
            .args(flags)
            .arg("-o")
            .arg(&program)
            .output()
            .unwrap();
        let (remarks, ran) = (
            String::from_utf8(built.stderr).unwrap(),
            Command::new(&program).env("OMP_NUM_THREADS", "3").output().unwrap(),
        );
        assert!(
            built.status.success() && ran.status.success(),
            "{remarks}{}",
            String::from_utf8_lossy(&ran.stderr)
        );
        (String::from_utf8(ran.stdout).unwrap(), remarks)
    };
    let (sequential, _) = run(&["-w"]);
    // The simulated GPU runs the iterations in a shuffled order, so it shows any dependence that was missed.
    for flags in [&["-fopenacc", "-fopt-info", "-O2"][..], &["-fopenacc", "-fopt-info", "--offload=sim"]] {
        let (parallel, remarks) = run(flags);
        for (index, (want, got)) in sequential.lines().zip(parallel.lines()).enumerate() {
            assert_eq!(want, got, "with {flags:?}:\n{}", nests[index / 12]);
        }
        assert_eq!(sequential.len(), parallel.len());
        assert!(remarks.matches("is shared by gangs").count() > NESTS / 3, "too few loops are parallel");
    }
}
