//! The flags and the files of `pragmacc-tblgen`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

/// Standard output, or after a failure standard error.
fn tblgen(folder: &Path, words: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pragmacc-tblgen"));
    let output = command.current_dir(folder).args(words.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inc")).unwrap();
    for (name, text) in [
        ("inc/base class.td", "class Reg;"),
        ("main.td", "include \"base class.td\"\ndef A : Reg;\n#ifdef MORE\ndef B : Reg;\n#endif"),
        ("names.j2", "{{ defs('Reg') | join('+') }}"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn flags_take_one_dash_or_two() {
    let folder = project();
    let run = |words| tblgen(folder.path(), &format!("main.td {words}"));
    assert_eq!(run("-Iinc -print-enums -class=Reg").unwrap(), "A, \n");
    assert_eq!(run("--I=inc -D MORE --print-enums --class Reg").unwrap(), "A, B, \n");
    assert!(run("-I inc -dump-json").unwrap().starts_with(r#"{"!instanceof":{"Reg":["A"]}"#));
    for (words, expected) in [
        ("--gen-instr-info", "the back end '--gen-instr-info' is not supported"),
        ("-d out.d", "'-d' needs '-o'"),
        ("--dump-json=yes", "'--dump-json' takes no value"),
        ("-Iinc --gen-directive-decl", "exactly one def must derive from 'DirectiveLanguage'"),
    ] {
        assert_eq!(run(words).unwrap_err(), format!("pragmacc-tblgen: error: {expected}\n"));
    }
}

#[test]
fn a_build_learns_the_inputs_and_keeps_an_unchanged_output() {
    let folder = project();
    let run = |words| tblgen(folder.path(), &format!("main.td -Iinc -o out -d out.d {words}"));
    let (output, long_ago) = (folder.path().join("out"), SystemTime::UNIX_EPOCH);
    run("--template names.j2").unwrap();
    let rule = fs::read_to_string(folder.path().join("out.d")).unwrap();
    assert_eq!(rule, "out: inc/base\\ class.td names.j2\n");

    File::options().write(true).open(&output).unwrap().set_modified(long_ago).unwrap();
    run("--template names.j2 --write-if-changed").unwrap();
    run("--print-enums --class Missing").unwrap_err();
    assert_eq!(fs::metadata(&output).unwrap().modified().unwrap(), long_ago);
    run("--template names.j2 --write-if-changed -DMORE").unwrap();
    assert_eq!(fs::read_to_string(output).unwrap(), "A+B");
}
