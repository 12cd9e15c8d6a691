//! Inputs that are very deep or very long.

use crate::{accept, compile};

#[test]
fn deep_nesting_is_one_clear_error() {
    let deep = |open: &str, inner: &str, close: &str| {
        [open.repeat(20_000), inner.into(), close.repeat(20_000)].concat()
    };
    let cases = [
        (format!("int x = {};", deep("(", "1", ")")), "nested more than"),
        (format!("int x = {};", deep("{", "1", "}")), "nested more than"),
        (format!("int {};", deep("(", "x", ")")), "nested more than"),
        (format!("void f(void) {{ {} }}", deep("if (1) ", ";", "")), "nested more than"),
        (deep("struct {", "int x;", "} s;"), "nested more than"),
        (format!("#if {}\n#endif", deep("(", "1", ")")), "nested more than"),
        (format!("int {};", deep("*", "x", "")), "the type has more than"),
        (format!("int f(int a) {{ return {}a; }}", "a + ".repeat(100_001)), "more than 100000 operators"),
        (format!("#define f(x) x\nint x = {}1{};", "f(".repeat(1100), ")".repeat(1100)), "nested more than"),
    ];
    for (text, message) in cases {
        let messages = compile(&text).messages;
        assert!(
            messages.contains(message) && messages.matches("error").count() == 1,
            "{}: {messages}",
            &text[..20]
        );
    }
}

#[test]
fn long_flat_lists_are_accepted() {
    let cases: String = (0..20_000).map(|value| format!("case {value}:")).collect();
    let unit = accept(&format!("void f(int n) {{ switch (n) {{ {cases}; }} }}")).unit;
    assert!(unit.stmts.len() > 20_000);
    accept(&format!("_Static_assert({}0 == 200000, \"\");", "1 + ".repeat(200_000)));
}
