use std::path::Path;

use pragmacc_preprocess::{
    Features, Input, MacroFlag, Options, Progress, Stream, TextFormat, TokenKind, preprocess_to_text,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use source::{Diagnostics, SourceMap};

/// The parser's view: spellings joined by spaces, with pragmas in brackets. Then the diagnostics.
fn run(path: &Path, text: &[u8], options: &Options) -> (String, String) {
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let input = Input { path: path.into(), bytes: text.into() };
    let ((mut stream, mut spellings), mut tokens) = (Stream::new(input, options, Features::NONE), Vec::new());
    while stream.read(&mut tokens, &mut spellings, &mut map, &mut diagnostics) == Progress::Paused {}
    let words = tokens.iter().map(|&token| match token.kind {
        TokenKind::OmpPragma => "<omp".into(),
        TokenKind::AccPragma => "<acc".into(),
        TokenKind::Pragma => "<pragma".into(),
        TokenKind::PragmaEnd => "end>".into(),
        _ => spellings.display(token),
    });
    (words.collect::<Vec<_>>().join(" ").trim_end().into(), diagnostics.render(&map))
}

fn openmp() -> Options {
    Options { openmp: Some(201511), ..Options::default() }
}

fn to_text(text: &[u8], format: TextFormat) -> Vec<u8> {
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let input = Input { path: "a.c".into(), bytes: text.into() };
    preprocess_to_text(input, &openmp(), Features::NONE, format, &mut map, &mut diagnostics).text
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(run(Path::new("a.c"), text.as_bytes(), &openmp()), (expected.into(), String::new()));
    let printed = to_text(text.as_bytes(), TextFormat::LineMarkers);
    let options = Options { preprocessed: true, ..openmp() };
    assert_eq!(run(Path::new("a.i"), &printed, &options).0, expected, "{}", printed.escape_ascii());
}

#[test]
fn rescanning_stops_at_active_macros() {
    check("#define a a b\n#define b a\na b", "a a a b");
    check("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g");
    check("#define id(x) x\n#define m id(m\nm) id(id)(1) id\n(2) id", "m id ( 1 ) 2 id");
    check(
        "#define e\n#define later(m) m e\n#define go(x) x\n#define one() 1\nlater(one)() go(later(one)())",
        "one ( ) 1",
    );
}

#[test]
fn pasting_and_stringifying() {
    check(
        "#define j(a,b,c) a##b##c\nj(1,2,3) j(,4,5) j(6,,7) j(,,) j(<,<,=) j(L,,'x')",
        "123 45 67 <<= L'x'",
    );
    check("#define s(x) #x\ns( a  +\n\"b\\n\" '\"' ) s() s(<:)", r#""a + \"b\\n\" '\"'" "" "<:""#);
    check(
        "#define s(x) #x\n#define t(x) s(x)\n#define h # ## #\n#define n 1\nt(a h n) t(-n)",
        r#""a ## 1" "-1""#,
    );
    check("#define m -\n#define d .\n-m m- d.d /d 1 d", "- - - - . . . / . 1 .");
}

#[test]
fn variable_arguments() {
    check("#define f(a, ...) g(a, ## __VA_ARGS__)\nf(1) f(1,) f(1,2,3)", "g ( 1 ) g ( 1 , ) g ( 1 , 2 , 3 )");
    check("#define f(rest...) g(0, ##rest)\nf() f(1)", "g ( 0 ) g ( 0 , 1 )");
    check(
        "#define e\n#define f(a, ...) a __VA_OPT__(, a##a) #__VA_OPT__(x a)\nf(1) f(1,e) f(1,2)",
        "1 \"\" 1 \"\" 1 , 11 \"x 1\"",
    );
}

#[test]
fn conditions() {
    check("#if -1 > 0u && (2 || 1/0) && 'a' == 97 && '\\377' < 0 && 1 << 63 < 0\nyes\n#endif", "yes");
    check(
        "#if 0\ndon't \"/*\"\n#if 1\n#else\n#bad\n#endif\n/*\n#else */\n#elifdef __LINE__\nyes\n#elif 1/0\n#endif",
        "yes",
    );
    check("#define d defined(x) || defined d\n#if d\nyes\n#endif", "yes");
    check(
        "#if __has_include(<stddef.h>) && !__has_include(<linux/none.h>) && __has_c_attribute(nodiscard)\nyes\n#endif",
        "yes",
    );
}

#[test]
fn files_as_people_save_them() {
    check(
        "\u{feff}in\\\r\nt a\\ \t\nb +\\\n= \"x\\\r\ny\" .\\\n..\r/\\\n* *\\\n/ c // \\\nd",
        "int ab += \"xy\" ... c",
    );
    check("gr\\u00f6\u{df}e\x0c\n\t#\tdefine \u{3c0} 3\n\\u03c0", "gr\u{f6}\u{df}e 3");
    check("__LINE__\n#line 70 \"b c.c\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__", "1 70 \"b c.c\" 0 1");
}

#[test]
fn pragmas_are_bracketed() {
    check(
        "#define N 4\n#pragma omp simd simdlen(N)\n#pragma acc loop\n#pragma other\nx",
        "<omp simd simdlen ( 4 ) end> x",
    );
    check(
        "#define P(x) _Pragma(#x)\n#define T(x) x x\na T(P(omp barrier)) b",
        "a <omp barrier end> <omp barrier end> b",
    );
    check("#define id(x) x\nid(a\n#pragma omp flush(a), b\nc)", "a <omp flush ( a ) , b end> c");
    check(
        "#define x 1\n#pragma push_macro(\"x\")\n#undef x\nx\n#pragma pop_macro(\"x\")\nx\n#pragma pack(x)",
        "x 1 <pragma pack ( x ) end>",
    );
}

#[test]
fn headers_are_found_in_order_and_read_once() {
    let root = tempfile::tempdir().unwrap();
    let files = [
        ("a/h.h", "a\n#include_next <h.h>\n"),
        ("b/h.h", "b __INCLUDE_LEVEL__"),
        ("guarded.h", "/* */\n#if !defined(G)\n#define G\nguarded\n#endif\n"),
        ("open.h", "#ifndef O\n#define O\n#endif\nopen\n"),
        ("once.h", "#pragma once\nonce"),
        ("data", "AB"),
    ];
    for (name, text) in files {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let options = Options {
        user_dirs: ["a", "a/../a", "b"].map(|dir| root.path().join(dir)).into(),
        macros: vec![MacroFlag::Define("H(x)=<x.h>".into()), MacroFlag::Undefine("linux".into())],
        ..Options::default()
    };
    let twice = "#include \"guarded.h\"\n#include \"open.h\"\n#include \"once.h\"\n";
    let text = format!("#include H(h)\n{twice}{twice}#undef G\n{twice}linux\n#embed \"data\" suffix(,0)\n");
    let expected = "a b 2 guarded open once open guarded open linux 65 , 66 , 0";
    assert_eq!(run(&root.path().join("m.c"), text.as_bytes(), &options), (expected.into(), String::new()));
}

#[test]
fn macros_are_listed() {
    let text = to_text(b"#define f(a, ...) #a x ## a __VA_OPT__(, __VA_ARGS__)", TextFormat::Macros);
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("#define f(a,...) #a x ## a __VA_OPT__(, __VA_ARGS__)\n"));
    assert!(text.contains("#define __DBL_MIN_10_EXP__ (-307)\n"));
}

const FRAGMENTS: &[&str] = &[
    "\n#define ",
    "\n#define f(",
    "\n#define g(x, ...) ",
    "\n#if ",
    "\n#else",
    "\n#endif",
    "\n#elif ",
    "\n#undef ",
    "\n#pragma omp ",
    "\n#pragma ",
    "\n#line ",
    "\n#include ",
    "\n# 1 ",
    "f",
    "g",
    "x",
    "f(",
    "g(",
    "(",
    ")",
    ",",
    "...",
    "#",
    "##",
    " ",
    " ",
    "\n",
    "\r",
    "\\\n",
    "\\",
    "\"",
    "'",
    "\"s\"",
    "/*",
    "*/",
    "//",
    "/",
    "1",
    "0x",
    ".",
    "__VA_ARGS__",
    "__VA_OPT__(",
    "_Pragma(",
    "\"omp for\"",
    "defined",
    "__has_include(",
    "__LINE__",
    "<",
    ">",
    "%:",
    "%",
    "-",
    "?",
    ":",
    "\u{e9}",
    "\\u00e9",
    "L",
    "GCC ",
    "diagnostic ",
    "push_macro(",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_ends_with_balanced_pragmas(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..60)) {
        let text = parts.concat();
        let (tokens, diagnostics) = run(Path::new("a.c"), text.as_bytes(), &openmp());
        if !diagnostics.contains("error") {
            prop_assert_eq!(tokens.matches("<omp").count() + tokens.matches("<pragma").count(), tokens.matches("end>").count());
        }
        prop_assert!(to_text(text.as_bytes(), TextFormat::LineMarkers).starts_with(b"# 1 \"a.c\"\n"));
    }

    #[test]
    fn a_line_splice_changes_nothing(at in prop::collection::vec(0..96usize, 1..6)) {
        let text = "#define f(a) a##a #a /* c */\n#if 0\n'\"' \"/*\"\n#else // d\nf(x) 1.e+5 ... <<= %:%: L\"\\\\\\n\" \\u00e9\n#endif";
        let mut spliced = text.as_bytes().to_vec();
        let mut at = at;
        at.sort_unstable();
        for &at in at.iter().rev() {
            spliced.splice(at..at, *b"\\\r\n");
        }
        prop_assert_eq!(run(Path::new("a.c"), &spliced, &openmp()), run(Path::new("a.c"), text.as_bytes(), &openmp()));
    }
}
