//! Seeded property tests.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::data::data_of;
use crate::{accept, compile_as};

const PROGRAMS: &[&str] = &[
    include_str!("programs/types.c"),
    include_str!("programs/layout.c"),
    include_str!("programs/extensions.c"),
    include_str!("programs/c23.c"),
    include_str!("../../../../tests/diagnostics/attributes_and_builtins.c"),
    include_str!("../../../../tests/diagnostics/declarations.c"),
    include_str!("../../../../tests/diagnostics/expressions.c"),
    include_str!("../../../../tests/diagnostics/initializers.c"),
    include_str!("../../../../tests/diagnostics/records.c"),
    include_str!("../../../../tests/diagnostics/statements.c"),
];

/// Words and single characters, which join to the text again.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.as_bytes()
        .chunk_by(|a, b| is_word(a) && is_word(b))
        .map(|piece| str::from_utf8(piece).unwrap())
        .collect()
}

/// An expression's text, whether its type is `unsigned long` and not `int`, and its value.
fn integer_expression() -> impl Strategy<Value = (String, bool, i128)> {
    let leaf = prop_oneof![
        (-1000..1000i128).prop_map(|value| (format!("({value})"), false, value)),
        any::<u64>().prop_map(|value| (format!("{value}ul"), true, value.into())),
    ];
    leaf.prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), select(&["+", "-", "*", "/", "%", "&", "^", "<", "&&"][..]), inner).prop_map(
            |(a, op, b)| {
                let is_unsigned = a.1 || b.1;
                let wrap = |value: i128| {
                    if is_unsigned { i128::from(value as u64) } else { i128::from(value as i32) }
                };
                let (x, y) = (wrap(a.2), wrap(b.2));
                let text = format!("({} {op} {})", a.0, b.0);
                let value = match op {
                    "<" => return (text, false, (x < y).into()),
                    "&&" => return (text, false, (x != 0 && y != 0).into()),
                    "/" | "%" if y == 0 => return a,
                    "+" => x + y,
                    "-" => x - y,
                    "*" => x.wrapping_mul(y),
                    "/" => x / y,
                    "%" => x % y,
                    "&" => x & y,
                    _ => x ^ y,
                };
                (text, is_unsigned, wrap(value))
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_mutated_program_gets_located_diagnostics(
        program in select(PROGRAMS),
        standard in select(&["gnu17", "gnu23", "gnu89"][..]),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), any::<bool>()), 1..40),
    ) {
        let original = pieces(program);
        let mut mutated = original.clone();
        for (at, from, deletes) in edits {
            mutated[at.index(original.len())] = if deletes { " " } else { original[from.index(original.len())] };
        }
        let messages = compile_as(standard, &mutated.concat()).messages;
        prop_assert!(!messages.contains("pragmacc: "), "{}", messages);
    }

    #[test]
    fn integer_folding_agrees_with_a_model((text, _, value) in integer_expression()) {
        prop_assert_eq!(data_of(&accept(&format!("__int128 x = {text};"))).bytes, value.to_le_bytes());
    }

    #[test]
    fn designators_store_in_source_order(stores in prop::collection::vec((0..4usize, 0..4usize, 0..100u8), 1..20)) {
        let mut expected = [[0u8; 3]; 4];
        let mut text = String::from("char x[4][3] = {");
        for (row, column, value) in stores {
            if column == 3 {
                expected[row] = [value, 0, 0];
                text += &format!("[{row}] = {{{value}}},");
            } else {
                expected[row][column] = value;
                text += &format!("[{row}][{column}] = {value},");
            }
        }
        prop_assert_eq!(data_of(&accept(&(text + "};"))).bytes, expected.concat());
    }
}
