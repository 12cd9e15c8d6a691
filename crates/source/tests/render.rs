use pragmacc_source::{Diagnostic, Diagnostics, Interner, SourceMap, Span, WarningLevel};

#[test]
fn an_error_shows_both_places_and_the_fix() {
    let mut map = SourceMap::new();
    let file = map.add_file("a.c", &b"\nint caf\xe9 = x + y;\n"[..]);
    let mut diagnostics = Diagnostics::new();
    let (x, y) = (map.span(file, 12..13), map.span(file, 16..17));
    diagnostics.push(Diagnostic::error(y, "bad").label(y, "here").label(x, "").help("fix it"));
    let expected = "a.c:2:16: error: bad\n  |\n2 | int caf? = x + y;\n  |            -   ^ here\n  |\n  = help: fix it\n";
    assert_eq!(diagnostics.render(&map), expected);
}

#[test]
fn positions_follow_expansions_and_line_markers() {
    let mut map = SourceMap::new();
    let file = map.add_file("a.c", &b"#define M 1+1\r\n#line 40\r\n\r\n  M\r\n"[..]);
    map.add_line_marker(file, 25, 40, Some("b.c"), None);
    let body = map.span(file, 10..13);
    let delta = map.add_expansion(map.span(file, 8..9), body, map.span(file, 29..30)).unwrap();
    let plus = Span { lo: (body.lo + 1).wrapping_add(delta), hi: (body.lo + 2).wrapping_add(delta) };
    assert_eq!(map.position(plus).unwrap().to_string(), "b.c:41:3");
    let mut diagnostics = Diagnostics::new();
    diagnostics.push(Diagnostic::error(plus, "bad"));
    assert!(diagnostics.render(&map).contains("a.c:1:12: note: expanded from macro 'M'"));
}

#[test]
fn the_policy_depends_on_the_place() {
    let mut map = SourceMap::new();
    let main = map.add_file("a.c", &b"0123456789"[..]);
    let header = map.add_included_file("h.h", &b"012"[..], map.span(main, 1..2), false);
    let system = map.add_included_file("s.h", &b"012"[..], map.span(main, 2..3), true);
    let mut diagnostics = Diagnostics::new();
    assert_eq!(diagnostics.level_at(&map, map.span(main, 0..1), "unused-variable"), WarningLevel::Ignored);
    assert!(diagnostics.policy_mut().apply_flag("-Wall"));
    diagnostics.pragma_push();
    diagnostics.pragma_set(&map, map.span(header, 1..2), "unused", WarningLevel::Error);
    diagnostics.pragma_pop(&map, map.span(main, 6..7));
    let level = |file, at: usize| diagnostics.level_at(&map, map.span(file, at..at + 1), "unused-variable");
    assert_eq!(level(header, 0), WarningLevel::Warning);
    assert_eq!(level(system, 0), WarningLevel::Ignored);
    assert_eq!(level(main, 4), WarningLevel::Error);
    assert_eq!(level(main, 8), WarningLevel::Warning);
}

#[test]
fn a_name_is_interned_once() {
    let mut names = Interner::new();
    let symbols: Vec<_> = (0..1000).map(|n| names.intern(&format!("n{n}"))).collect();
    assert_eq!(names.intern_bytes(b"n500"), symbols[500]);
    assert_eq!(names.get(symbols[0]), "n0");
    assert_eq!(names.lookup("n1000"), None);
}
