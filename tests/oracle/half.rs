//! Expressions of `_Float16` and `_Complex _Float16`, bit for bit, at run time and as constants.

use std::fmt::Write;

use crate::{ORACLE, OURS, Random, Scratch, assert_same_lines};

const VARIABLES: usize = 6;

const PRELUDE: &str = r#"
#include <stdio.h>
#include <string.h>
typedef _Float16 H;
typedef _Complex _Float16 C;
static int bits(H value) { unsigned short n; memcpy(&n, &value, 2); return value != value ? -1 : n; }
static void show(const char *name, C value) { printf("%s %x %x\n", name, bits(__real__ value), bits(__imag__ value)); }
__attribute__((noinline)) H through(H value) { return value; }
"#;

struct Generator {
    random: Random,
    /// The expression must be a constant one.
    is_constant: bool,
}

impl Generator {
    fn number(&mut self) -> String {
        format!("{}.{:03}", self.random.below(12), 1 + self.random.below(999))
    }

    fn real(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.below(12) {
                0 => format!("{}f16", self.number()),
                1 => (1 + self.random.below(3000)).to_string() + " * h0",
                _ => format!("h{}", self.random.below(VARIABLES)),
            };
        };
        let (a, b) = (self.real(depth), self.real(depth));
        match self.random.below(if self.is_constant { 16 } else { 19 }) {
            0 => format!("(H)({a})"),
            1 => format!("{}({a})", self.random.pick(&["-", "+"])),
            2 => format!("(({a}) {} ({b}) ? {a} : {b})", self.random.pick(&["<", ">=", "=="])),
            3 => format!("{}(C)({})", self.random.pick(&["__real__ ", "__imag__ "]), self.complex(depth)),
            4 => format!("(H)(({a}) * {}{})", self.number(), self.random.pick(&["", "f"])),
            16 => format!("through({a})"),
            17 => format!("({{ H t = {a}; t {}= {b}; t; }})", self.random.pick(&["+", "-", "*", "/"])),
            18 => format!("(through(h0), {a})"),
            _ => format!("(({a}) {} ({b}))", self.random.pick(&["+", "-", "*", "/"])),
        }
    }

    fn complex(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return format!("z{}", self.random.below(VARIABLES)) };
        let a = self.complex(depth);
        // A constant product or quotient of two complex numbers is exact, and a run-time one is not.
        let operators: &[&str] = if self.is_constant { &["+", "-"] } else { &["+", "-", "*", "/"] };
        match self.random.below(8) {
            0 => format!("(C)({a})"),
            1 => format!("-({a})"),
            2 | 3 => format!("(({a}) {} ({}))", self.random.pick(&["+", "-", "*", "/"]), self.real(depth)),
            _ => format!("(({a}) {} ({}))", self.random.pick(operators), self.complex(depth)),
        }
    }

    fn expression(&mut self) -> String {
        let depth = 1 + self.random.below(3);
        if self.random.below(3) == 0 { self.complex(depth) } else { self.real(depth) }
    }
}

/// The constant expressions are printed twice: computed from variables, and then folded.
fn program(seed: u64) -> String {
    let mut generator = Generator { random: Random::new(seed), is_constant: false };
    let (mut text, mut constants) = (PRELUDE.to_owned(), String::new());
    for n in 0..VARIABLES {
        let [real, x, y] =
            [(); 3].map(|()| format!("(H){}{}", generator.random.pick(&["", "-"]), generator.number()));
        writeln!(text, "H h{n} = {real}; C z{n} = __builtin_complex({x}, {y});").unwrap();
        writeln!(constants, "#define h{n} ({real})\n#define z{n} __builtin_complex({x}, {y})").unwrap();
    }
    let (mut computed, mut folded) = (String::new(), String::new());
    for n in 0..300 {
        generator.is_constant = n % 2 == 0;
        let expression = generator.expression();
        if generator.is_constant {
            writeln!(folded, "{{ static const C value = {expression}; show(\"folded {n}\", value); }}")
                .unwrap();
        }
        writeln!(computed, "show(\"{n}\", {expression});").unwrap();
    }
    format!("{text}int main(void) {{\n{computed}#ifdef FOLDED\n{constants}{folded}#endif\n}}\n")
}

fn check(seed: u64, mode: &str) {
    let scratch = Scratch::with(&[("half.c", &program(seed))]);
    let expected = scratch.output_of(ORACLE, &format!("{mode} half.c"));
    let folded: String = expected.lines().step_by(2).map(|line| format!("folded {line}\n")).collect();
    // With FMA at hand, half expressions must still not fuse.
    for level in ["-O0", if is_x86_feature_detected!("fma") { "-O2 -mfma -mf16c" } else { "-O2" }] {
        let ours = scratch.output_of(OURS, &format!("{mode} {level} -DFOLDED half.c"));
        assert_same_lines(&ours, &format!("{expected}{folded}"), &format!("{mode} {level}"));
    }
}

#[test]
fn an_expression_rounds_once() {
    check(1, "-fexcess-precision=standard");
}

#[test]
fn each_operation_rounds() {
    check(2, "-fexcess-precision=16");
}
