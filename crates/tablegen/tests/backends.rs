//! The back ends. `UPDATE_EXPECT=1` rewrites the expected files in `data`.

use pragmacc_tablegen::{Description, Options};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LANGUAGE: &str = include_str!("data/language.td");
const VALUES: &str = include_str!("data/values.td");

fn parse(text: &str) -> Description {
    Description::parse("values.td", text, &Options::default()).unwrap()
}

fn json(description: &Description) -> String {
    let mut out = Vec::new();
    description.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn expect(name: &str, actual: &str) {
    let path = format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert_eq!(actual, std::fs::read_to_string(path).unwrap());
}

#[test]
fn json_has_every_kind_of_value() {
    expect("values.json", &json(&parse(VALUES)));
}

#[test]
fn enums_are_in_natural_order() {
    let values = parse(VALUES);
    assert_eq!(values.enums("Sized").unwrap(), "A9, A10, anonymous_0, anonymous_1, \n");
    assert_eq!(values.enums("Sizes").unwrap_err().to_string(), "error: there is no class named 'Sizes'");
}

#[test]
fn a_directive_language_becomes_cpp() {
    expect("language.decl.inc", &parse(LANGUAGE).directive_declarations().unwrap());
    expect("language.impl.inc", &parse(LANGUAGE).directive_implementation().unwrap());
}

#[test]
fn a_faulty_directive_language_is_refused() {
    for (from, to, expected) in [
        ("Kitchen : DirectiveLanguage", "Kitchen", "exactly one def"),
        ("[Takes<Heat, 2>]", "[Takes<Heat, 2>, Takes<Heat>]", "'Boil' lists 'Heat' twice"),
        ("[Word<\"lid\">]", "[]", "'Lid' has no spelling"),
        ("\"other\">]> { let isDefault = 1; }", "\"other\">]>;", "no Clause has 'isDefault' set"),
        ("let leafConstructs = [Boil, Stir];", "", "'BoilStir' has no association"),
        ("Category category = Action", "Category category", "unexpected value in 'category'"),
    ] {
        let error = parse(&LANGUAGE.replace(from, to)).directive_implementation().unwrap_err().to_string();
        assert!(error.contains(expected), "expected \"{expected}\", got:\n{error}");
    }
}

#[test]
fn templates_read_the_records() {
    let values = parse(&format!("{VALUES} def B {{ bits<4> Code = 0b1010; list<Sized> Parts = [A9]; }}"));
    for (template, expected) in [
        (
            "{% for d in defs('Sized') %}\n{{ d }}={{ d.Size }};{% endfor %}",
            "A9=2;A10=1;anonymous_0=3;anonymous_1=4;",
        ),
        ("{{ def('B').Code | join }} {{ def('B').Code | number }}\n", "0101 10\n"),
        ("{{ def('B').Parts[-1].NAME }} {{ def('A9') | superclasses | join }}", "A9 Sized"),
        ("{{ defs() | select('a', 'Sized') | sort(attribute='Size') | first }}", "A10"),
        ("{% set p = def('A10').Pattern %}{{ p.operator }} {{ p.name }} {{ p.args[0].value }}", "op root 1"),
        ("{{ 'unset' if def('A10').Open is none }} {{ def('A10').Text[:3] }}", "unset \"é\""),
        ("{{ 'other' if def('op') != def('X_in_0') }} {{ 'in' if def('A9') in def('B').Parts }}", "other in"),
    ] {
        assert_eq!(values.render("t.html", template).unwrap(), expected);
    }
    for (template, expected) in [
        ("\n{{ def('A9').Sise }}", "t.j2:2: error: undefined value"),
        ("{{ defs('Sizes') }}", "there is no class named 'Sizes'"),
        ("{{ def('A10').Encoding | number }}", "is not a known bit"),
        ("{{ fail('too wide') }}", "t.j2:1: error: too wide"),
        ("{% for %}", "t.j2:1: error:"),
    ] {
        let error = values.render("t.j2", template).unwrap_err().to_string();
        assert!(error.contains(expected), "expected \"{expected}\", got:\n{error}");
    }
}

/// Its code blocks are a description, a template, a command and the output.
#[test]
fn the_worked_example_in_the_docs_is_right() {
    let blocks = include_str!("../../../docs/tablegen.md").split("```").skip(1).step_by(2);
    let blocks: Vec<_> = blocks.map(|block| block.split_once('\n').unwrap().1).collect();
    assert_eq!(parse(blocks[0]).render("registers.j2", blocks[1]).unwrap(), blocks[3]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn json_gives_back_the_fields(text in "[^}]{0,20}", numbers in prop::collection::vec(any::<i64>(), 0..4)) {
        let description = parse(&format!("def A {{ code Text = [{{{text}}}]; list<int> Numbers = {numbers:?}; }}"));
        let data: serde_json::Value = serde_json::from_str(&json(&description)).unwrap();
        prop_assert_eq!(&data["A"]["Text"], &serde_json::json!(text));
        prop_assert_eq!(&data["A"]["Numbers"], &serde_json::json!(numbers));
    }
}
