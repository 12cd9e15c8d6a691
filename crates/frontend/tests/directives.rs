//! What the front end decides about directives and no run on the host can show: levels and captures.

use ast::directive::{Construct, Sharing};
use ast::{Node, StmtKind, Unit, VariableId};
use directives::{Clause, Directive, Language, Word};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use source::{Diagnostics, Interner, SourceMap};

const VARIABLES: &str = "int i, j, n = 9; double s, t, a[9], *p = a; struct { int k; double *q; } r;";

/// One word for each construct in the function with this body, or the errors.
fn constructs(body: &str) -> Result<String, String> {
    let bytes = format!("void f(void) {{ {VARIABLES}\n{body}\n}}").into_bytes();
    let options = preprocess::Options { openmp: Some(202411), openacc: Some(202506), ..Default::default() };
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let input = preprocess::Input { path: "test.c".into(), bytes };
    let pragmacc_frontend::Translation { unit, names, .. } =
        pragmacc_frontend::parse(input, &options, &mut map, &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(diagnostics.render(&map));
    }
    let mut words = Vec::new();
    for body in unit.functions.values().filter_map(|function| function.body.as_ref()) {
        unit.walk(Node::Stmt(body.statement), &mut |node| {
            if let Node::Stmt(statement) = node
                && let StmtKind::Directive(construct) = &unit[statement].kind
            {
                words.push(describe(construct, &unit, &names));
            }
            true
        });
    }
    Ok(words.join(" "))
}

fn describe(construct: &Construct, unit: &Unit, names: &Interner) -> String {
    let name = |variable: VariableId| names.get(unit[variable].name.unwrap());
    let copies = |sharing: &Sharing| {
        let privates = sharing.privates.iter().map(|private| {
            let (first, last) = (if private.first { ">" } else { "" }, if private.last { ">" } else { "" });
            format!("{first}{}{last}", private.item.text)
        });
        let reductions = sharing.reductions.iter().map(|reduction| format!("+{}", reduction.item.text));
        privates.chain(reductions).collect::<Vec<_>>().join(",")
    };
    let levels = |levels: [bool; 3]| {
        let named = ["team", "thread", "lane"].into_iter().zip(levels).filter(|level| level.1);
        named.map(|level| level.0).collect::<Vec<_>>().join(",")
    };
    match construct {
        Construct::Offload(offload) => {
            let captures =
                offload.captures.iter().map(|&(variable, how)| format!("{}:{how:?}", name(variable)));
            let mut captures: Vec<_> = captures.collect();
            captures.sort();
            format!("offload({})", captures.join(","))
        }
        Construct::Launch(launch) => {
            let levels = levels([launch.teams.is_some(), launch.threads.is_some(), false]);
            format!("launch<{levels}>({})", copies(&launch.sharing))
        }
        Construct::Loop(nest) => {
            let levels = levels([nest.levels.team, nest.levels.thread, nest.levels.lane]);
            format!("loop<{levels}>({})", copies(&nest.sharing))
        }
        Construct::Task(task) => {
            format!("task({})", copies(&Sharing { privates: task.privates.clone(), reductions: Vec::new() }))
        }
        _ => "other".into(),
    }
}

/// Each `|` starts a line.
#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(
        constructs(&body.replace('|', "\n").replace('#', "#pragma ")).as_deref(),
        Ok(expected),
        "{body}"
    );
}

#[test]
fn compounds_split_and_hand_out_their_clauses() {
    check(
        "#omp target teams distribute parallel for simd reduction(+:s) private(t) firstprivate(n) \
         |for (i = 0; i < 9; i++) { t = p[i] * n; s += t + a[j]; }",
        "offload(a:Mapped,i:Mapped,j:Value,n:Value,p:Pointer,s:Mapped,t:Private) launch<team,thread>(+s) \
         loop<team,thread,lane>(t,>n,i>)",
    );
    check(
        "#omp teams|#omp distribute parallel for lastprivate(t)|for (i = 0; i < n; i++) t = i;",
        "launch<team>() launch<thread>() loop<team,thread>(t>)",
    );
    check(
        "#omp target teams loop|for (int k = 0; k < 9; k++) r.k = k;",
        "offload(r:Mapped) launch<team,thread>() loop<team,thread>()",
    );
    check("#omp parallel single task firstprivate(t)|s = t;", "launch<thread>() other task(>t)");
    check("#omp parallel default(private) shared(s)|s = t = 1;", "launch<thread>(t)");
}

#[test]
fn a_task_copies_what_its_team_does_not_share() {
    check("static int g;|#omp task shared(s)|s = t + g;", "task(>t)");
    check(
        "#omp parallel private(t)|#omp for|for (i = 0; i < n; i++) { int own = 1;|#omp task|a[i] = t + own + n; }",
        "launch<thread>(t) loop<thread>() task(>i,>t,>own)",
    );
    check("#omp parallel|#omp task firstprivate(t)|#omp task|s = t;", "launch<thread>() task(>t) task(>t)");
}

#[test]
fn openacc_loops_get_levels_that_are_safe() {
    let nest = |clauses: &str, inner: &str| {
        format!("#acc parallel loop {clauses}|for (i = 0; i < 9; i++) {{|{inner} }}")
    };
    let inner = |clauses: &str, body: &str| format!("#acc loop {clauses}|for (j = 0; j < 9; j++) {body}");
    check(
        &nest("", "t = i, a[i] = t;"),
        "offload(a:Mapped,i:Private,t:Value) launch<team>(>t) loop<team,lane>(>t)",
    );
    // The inner loop carries on the reduction that it does not name.
    check(
        &nest("reduction(+:s)", &inner("", "s += j;")),
        "offload(i:Private,j:Private,s:Mapped) launch<team>(+s) loop<team>() loop<lane>(+s)",
    );
    // The inner loop's sum is read after it, so only the outer one can have lanes.
    check(
        &nest("", &format!("t = 0;|{} a[i] = t;", inner("", "t += j;"))),
        "offload(a:Mapped,i:Private,j:Private,t:Value) launch<team>(>t) loop<team,lane>(>t) loop<>()",
    );
    check(
        &nest("worker", &inner("vector", "a[j] = i;")),
        "offload(a:Mapped,i:Private,j:Private) launch<team>() loop<>() loop<lane>()",
    );
    check(
        &nest("", &inner("gang", "a[j] = i;")),
        "offload(a:Mapped,i:Private,j:Private) launch<team>() loop<>() loop<team>()",
    );
    check(
        "#acc data copy(s, p[:n])|#acc serial|s = t + *p;",
        "other offload(p:Pointer,s:Mapped,t:Value) launch<team>(>t,>p)",
    );
}

/// A directive's line with clauses of its own and of other directives, well or badly filled in.
fn line() -> impl Strategy<Value = String> {
    let common = |directive: &Directive| directive.leaves().len() < 3 || directive.since().0 < 60;
    let operands =
        ["n", "s", "a", "p", "r", "i", "2", "0", "-1", "a[1:]", "p[:n]", "r.q[:n]", "*p", "a[", "f", "*"];
    let prefix = prop_oneof![
        4 => Just(String::new()),
        1 => Just("+:".to_owned()),
        2 => select(Word::ALL).prop_map(|word| format!("{word}:")),
    ];
    let argument = prop_oneof![
        2 => Just(String::new()),
        1 => select(Word::ALL).prop_map(|word| format!("({word})")),
        6 => (prefix, select(operands.to_vec())).prop_map(|(prefix, operand)| format!("({prefix}{operand})")),
    ];
    let clauses = prop::collection::vec((any::<prop::sample::Index>(), argument), 0..3);
    (select(Directive::all().filter(common).collect::<Vec<_>>()), clauses).prop_map(|(directive, clauses)| {
        let own =
            directive.leaves().into_iter().flat_map(|leaf| leaf.info().clauses).map(|taken| taken.clause);
        let kinds: Vec<_> = own.chain([Clause::OmpNowait]).collect();
        let clauses = clauses.iter().map(|(index, argument)| format!(" {}{argument}", index.get(&kinds)));
        let language = if directive.language() == Language::OpenMp { "omp" } else { "acc" };
        format!("#pragma {language} {directive}{}\n", clauses.collect::<String>())
    })
}

/// These only declare something, or become plain C.
const BUILD_NO_CONSTRUCT: &[&str] = &[
    "nothing",
    "routine",
    "acc init",
    "acc shutdown",
    "acc set",
    "acc wait",
    "omp assume",
    "omp error",
    "omp metadirective",
    "omp unroll",
    "omp reverse",
    "omp tile",
    "omp stripe",
    "omp fuse",
    "omp split",
    "omp interop",
    "omp depobj",
    "omp declare",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_directive_is_built_or_refused(line in line()) {
        match constructs(&format!("{line}for (i = 0; i < n; i++) s += a[i];")) {
            Ok(built) => prop_assert!(!built.is_empty() || BUILD_NO_CONSTRUCT.iter().any(|name| line.contains(name))),
            Err(errors) => prop_assert!(errors.starts_with("test.c:"), "{errors}"),
        }
    }
}
