//! What follows from the tables of `spec/`: every compound runs, and `docs/support.md` lists them all.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

use directives::{Association, Directive, Language, Leaf};

fn compile(directory: &Path, source: &str, flags: &[&str]) -> Output {
    std::fs::write(directory.join("a.c"), source).unwrap();
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_pragmacc"));
    compiler.current_dir(directory).args(["-fopenmp", "-fopenacc", "a.c"]).args(flags).output().unwrap()
}

fn compounds(language: Language) -> impl Iterator<Item = Directive> {
    Directive::all()
        .filter(move |directive| directive.as_leaf().is_none() && directive.language() == language)
}

/// The directives around a statement that counts how often each cell is reached.
fn nest(lines: &[Directive]) -> String {
    let (mut text, innermost) = (String::from("{\n"), lines[lines.len() - 1].innermost());
    if lines[0].outermost() == Leaf::OmpDistribute {
        text += "#pragma omp teams\n";
    }
    for (index, line) in lines.iter().enumerate() {
        let clause = |leaf: Leaf| match leaf {
            Leaf::OmpTargetUpdate => " to(moved)",
            Leaf::OmpTargetData | Leaf::OmpTargetEnterData | Leaf::OmpTargetExitData => " map(moved)",
            _ => "",
        };
        let mut clauses: Vec<_> = line.leaves().into_iter().map(clause).collect();
        clauses.dedup();
        let is_last = index + 1 == lines.len();
        writeln!(text, "{}\n#pragma omp {line}{}", if is_last { "{" } else { "" }, clauses.concat()).unwrap();
    }
    text + match innermost.info().association {
        Association::Loop => "for (int i = 0; i < 7; i++) hit(i);\n}}",
        _ if innermost == Leaf::OmpSections => "{ hit(0);\n#pragma omp section\nhit(1); }}}",
        Association::Block => "hit(0);\n}}",
        _ => "}}",
    }
}

#[test]
fn every_compound_does_what_its_leaves_do() {
    let mut source = String::from(
        "#include <stdio.h>\n#include <string.h>\nstatic int cells[7], kept[7], moved, wrong;\n\
         static void hit(int i) { __atomic_fetch_add(&cells[i], 1, __ATOMIC_RELAXED); }\n\
         static void keep(void) { memcpy(kept, cells, sizeof cells), memset(cells, 0, sizeof cells); }\n\
         static void compare(const char *name, int has_body) {\n\
           if (memcmp(kept, cells, sizeof cells) || !cells[0] == has_body) wrong = puts(name);\n keep();\n}\n",
    );
    let (mut calls, mut refused) = (String::new(), Vec::new());
    for (number, compound) in compounds(Language::OpenMp).enumerate() {
        let parts: Vec<_> = compound.constituents().collect();
        let leaves = compound.leaves();
        let mut offloaded = leaves.iter().skip_while(|&&leaf| leaf != Leaf::OmpTarget).skip(1);
        if offloaded.any(|leaf| leaf.info().name.starts_with("target")) {
            refused.push(format!("void f{number}(int moved) {}\n", nest(&[compound])));
            continue;
        }
        let has_body = u8::from(compound.association() != Association::Standalone);
        let (whole, apart) = (nest(&[compound]), nest(&parts));
        writeln!(
            source,
            "void f{number}(void) {{ {whole} keep(); {apart} compare(\"{compound}\", {has_body}); }}"
        )
        .unwrap();
        write!(calls, "f{number}();").unwrap();
    }
    writeln!(source, "int main(void) {{ {calls} return wrong; }}").unwrap();
    let directory = tempfile::tempdir().unwrap();
    let compiled = compile(directory.path(), &source, &["-o", "a"]);
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let ran = Command::new(directory.path().join("a")).env("OMP_NUM_THREADS", "3").output().unwrap();
    assert!(
        ran.status.success(),
        "{}{}",
        String::from_utf8_lossy(&ran.stdout),
        String::from_utf8_lossy(&ran.stderr)
    );

    // A device directive inside `target` means nothing that the specification defines.
    let errors = compile(directory.path(), &refused.concat(), &["-c"]).stderr;
    assert_eq!(
        String::from_utf8_lossy(&errors).matches("has no defined meaning inside 'target'").count(),
        refused.len()
    );
}

fn support_of(language: Language, pragma: &str, directory: &Path) -> String {
    let leaves = || Leaf::ALL.iter().filter(|leaf| leaf.info().language == language);
    let probe = |(number, leaf)| {
        format!("void f{number}(void) {{\n#pragma {pragma} {leaf}\n{{}}\nint g(void);\n}}\n")
    };
    let errors = compile(directory, &leaves().enumerate().map(probe).collect::<String>(), &["-c"]).stderr;
    let errors = String::from_utf8_lossy(&errors);
    let mut text =
        format!("\n## {language}\n\n| Directive | Since | Implemented | Clauses |\n|---|---|---|---|\n");
    for leaf in leaves() {
        let is_missing = errors.contains(&format!("the {language} directive '{leaf}' is not supported"));
        let mut clauses: Vec<_> =
            leaf.info().clauses.iter().map(|taken| format!("`{}`", taken.clause)).collect();
        clauses.sort();
        let (since, state) = (leaf.info().since, if is_missing { "No" } else { "Yes" });
        writeln!(text, "| `{leaf}` | {since} | {state} | {} |", clauses.join(", ")).unwrap();
    }
    let count = compounds(language).count();
    writeln!(
        text,
        "\nThere are {count} compound directives.\n\n| First leaf | What may follow it |\n|---|---|"
    )
    .unwrap();
    for &outer in leaves() {
        let follows =
            |&&next: &&Leaf| compounds(language).any(|compound| compound.leaves()[..2] == [outer, next]);
        let next: Vec<_> = leaves().filter(follows).map(|next| format!("`{next}`")).collect();
        if !next.is_empty() {
            writeln!(text, "| `{outer}` | {} |", next.join(", ")).unwrap();
        }
    }
    text
}

#[test]
fn the_support_table_is_fresh() {
    let directory = tempfile::tempdir().unwrap();
    let text = format!(
        "# Directives and clauses\n\nThis page is generated from `spec/` and from what the compiler accepts, by\n\
         `UPDATE_EXPECT=1 cargo test --test directives`. The forms of a clause that are not implemented are errors,\n\
         and each language's page lists them.\n{}{}",
        support_of(Language::OpenMp, "omp", directory.path()),
        support_of(Language::OpenAcc, "acc", directory.path()),
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/support.md");
    if std::env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1") {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).is_ok_and(|old| old == text),
        "run UPDATE_EXPECT=1 cargo test --test directives"
    );
}
