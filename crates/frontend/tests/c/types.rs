//! Programs whose static assertions hold under GCC.

use crate::{accept, compile_as};

#[test]
fn expressions_have_the_standard_types() {
    accept(include_str!("programs/types.c"));
}

#[test]
fn records_have_the_system_layout() {
    accept(include_str!("programs/layout.c"));
}

#[test]
fn gnu_extensions_are_accepted() {
    accept(include_str!("programs/extensions.c"));
}

#[test]
fn c23_is_accepted() {
    assert_eq!(compile_as("c23", include_str!("programs/c23.c")).messages, "");
}

#[test]
fn c89_is_accepted() {
    let text = "f(a, b) char b; { int inline = a??!b, restrict; return g(inline); } static n;";
    assert_eq!(compile_as("c89", text).messages, "");
}

#[test]
fn inline_definitions_follow_the_dialect() {
    let text = "inline void a(void) {} extern inline void b(void) {} inline void c(void) {} void c(void);
        static inline void d(void) {}";
    let inline_only = |standard| {
        let unit = compile_as(standard, text).unit;
        unit.functions.values().map(|function| function.attributes.inline_only).collect::<Vec<_>>()
    };
    assert_eq!(inline_only("gnu17"), [true, false, false, false]);
    assert_eq!(inline_only("gnu89"), [false, true, false, false]);
}
