//! The TableGen back end that turns `spec/` into `src/generated*.rs`, and the test that they are fresh.

use std::collections::BTreeSet;
use std::path::Path;

use source::{Diagnostics, SourceMap};
use tablegen::{FromValue, Options, Record, Records};

const HEADER: &str =
    "// Generated from spec/ by `UPDATE_EXPECT=1 cargo test -p pragmacc-directives`. Do not edit.\n";

fn get<'a, T: FromValue<'a>>(record: Record<'a>, field: &str) -> T {
    record.get(field).unwrap_or_else(|error| panic!("{}", error.message))
}

fn camel_case(spelling: &str) -> String {
    let name: String = spelling.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect();
    if name == "Self" { "Self_".into() } else { name }
}

fn slice<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> String) -> String {
    format!("&[{}]", items.into_iter().map(each).collect::<Vec<_>>().join(", "))
}

/// `OmpNumThreads` as `C::OmpNumThreads`, and so on. The variant is the field's def's name.
fn variant(prefix: &str, record: Record, field: &str) -> String {
    format!("{prefix}::{}", get::<Record>(record, field).name().trim_end_matches(prefix))
}

fn enumeration(name: &str, doc: &str, variants: &[String]) -> String {
    let lines = |prefix: &str| -> String {
        let line =
            |names: &[String]| names.iter().map(|name| format!(" {prefix}{name},")).collect::<String>();
        variants.chunks(5).map(|names| format!("   {}\n", line(names))).collect()
    };
    format!(
        "\n/// {doc}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum {name} {{\n{}}}\n\n\
         pub(crate) const ALL_{}: [{name}; {}] = [\n{}];\n",
        lines(""),
        name.to_uppercase(),
        variants.len(),
        lines(&format!("{}::", &name[..1])),
    )
}

fn table(name: &str, row_type: &str, rows: Vec<String>) -> String {
    let body: String = rows.iter().map(|row| format!("    {row},\n")).collect();
    format!("\npub(crate) static {name}: [{row_type}; {}] = [\n{body}];\n", rows.len())
}

fn clause_row(clause: Record) -> String {
    let word = |word: Record| {
        let (name, group) = (camel_case(get(word, "spelling")), get::<&str>(word, "group"));
        let (since, call) = (get::<i64>(word, "since"), get::<bool>(word, "takesArguments"));
        format!("word(W::{name}, {group:?}, {since}, {call})")
    };
    let mut fields =
        vec![format!("aliases: {}", slice(get::<Vec<&str>>(clause, "aliases"), |name| format!("{name:?}")))];
    for field in ["keywords", "before", "after"] {
        fields.push(format!("{field}: {}", slice(get::<Vec<Record>>(clause, field), word)));
    }
    fields.extend([
        format!("value: {}", variant("Value", clause, "value")),
        format!("optional_argument: {}", get::<bool>(clause, "optionalArgument")),
        format!("operand_before: {}", variant("Operand", clause, "operandBefore")),
        format!("operand_after: {}", variant("Operand", clause, "operandAfter")),
        format!("placement: {}", variant("Placement", clause, "placement")),
        format!("may_follow_device_type: {}", get::<bool>(clause, "mayFollowDeviceType")),
    ]);
    row("ClauseInfo", "clause", clause, &variant("Shape", clause, "shape"), fields)
}

fn leaf_row<'a>(leaf: Record<'a>) -> String {
    let entry = |field, clause| {
        get::<Vec<Record>>(leaf, field).into_iter().find(|&it| get::<Record>(it, "clause") == clause)
    };
    let taken = |(kind, clause): (&str, Record<'a>)| {
        let mut text = format!("{kind}(C::{})", clause.name());
        if let Some(later) = entry("later", clause) {
            text += &format!(".from({})", get::<i64>(later, "since"));
        }
        if let Some(without) = entry("without", clause) {
            let words = slice(get::<Vec<&str>>(without, "words"), |word| format!("W::{}", camel_case(word)));
            text += &format!(".without({words})");
        }
        text
    };
    let uses = ["allowed", "once"]
        .map(|kind| get::<Vec<Record>>(leaf, kind).into_iter().map(move |clause| (kind, clause)));
    let sets = |field| {
        slice(get::<Vec<Vec<Record>>>(leaf, field), |set| {
            slice(set, |clause| format!("C::{}", clause.name()))
        })
    };
    let fields = vec![
        format!("argument: {}", variant("Shape", leaf, "argument")),
        format!("optional_argument: {}", get::<bool>(leaf, "optionalArgument")),
        format!("clauses: {}", slice(uses.into_iter().flatten(), taken)),
        format!("exclusive: {}", sets("exclusive")),
        format!("required: {}", sets("required")),
    ];
    row("LeafInfo", "leaf", leaf, &variant("Association", leaf, "association"), fields)
}

/// A struct that names only the fields that differ from what `constructor` gives them.
fn row(name: &str, constructor: &str, record: Record, kind: &str, mut fields: Vec<String>) -> String {
    let defaults = [": &[]", ": false", "::Anything", "::No", "::Every", "::Nothing"];
    fields.retain(|field| !defaults.iter().any(|default| field.ends_with(default)));
    let (language, text) = (get::<Record>(record, "language").name(), get::<&str>(record, "name"));
    let base = format!("{constructor}({language}, {text:?}, {}, {kind})", get::<i64>(record, "since"));
    if fields.is_empty() { base } else { format!("{name} {{ {}, ..{base} }}", fields.join(", ")) }
}

fn tables(records: &Records) -> String {
    let (leaves, clauses) = (records.derived_from("Leaf"), records.derived_from("Clause"));
    let words: BTreeSet<&str> =
        records.derived_from("Word").into_iter().map(|word| get(word, "spelling")).collect();
    let names =
        |records: &[Record]| records.iter().map(|record| record.name().to_owned()).collect::<Vec<_>>();
    [
        HEADER,
        "\nuse self::{Clause as C, Leaf as L, Word as W};\nuse crate::Language::{OpenAcc, OpenMp};\nuse crate::info::*;\n",
        &enumeration("Leaf", "A directive that is not made of others.", &names(&leaves)),
        &enumeration("Clause", "A clause of one language.", &names(&clauses)),
        &enumeration("Word", "A modifier or keyword in a clause.", &words.iter().map(|word| camel_case(word)).collect::<Vec<_>>()),
        &table("WORDS", "&str", words.iter().map(|word| format!("{word:?}")).collect()),
        &table("CLAUSES", "ClauseInfo", clauses.into_iter().map(clause_row).collect()),
        &table("LEAVES", "LeafInfo", leaves.into_iter().map(leaf_row).collect()),
    ]
    .concat()
}

/// Directives are numbered leaves first, then compounds by length, rest and outer leaf. So the rows
/// are in order of `(rest, outer)`, which is what joining searches by.
fn compounds(records: &Records) -> String {
    let (mut numbered, mut waiting) = (records.derived_from("Leaf"), records.derived_from("Compound"));
    let mut rows = Vec::new();
    while !waiting.is_empty() {
        let number =
            |compound, field| numbered.iter().position(|&known| known == get::<Record>(compound, field));
        let mut ready: Vec<_> =
            waiting.extract_if(.., |&mut compound| number(compound, "rest").is_some()).collect();
        ready.sort_by_cached_key(|&compound| (number(compound, "rest"), number(compound, "outer")));
        rows.extend(ready.iter().map(|&compound| {
            let kind = if get(compound, "composite") { "composite" } else { "combined" };
            let (outer, rest) = (get::<Record>(compound, "outer").name(), number(compound, "rest").unwrap());
            format!("{kind}({outer}, {rest}, {})", get::<i64>(compound, "since"))
        }));
        numbered.extend(ready);
    }
    let body: String = rows.chunks(4).map(|rows| format!("    {},\n", rows.join(", "))).collect();
    format!(
        "{HEADER}\nuse crate::Leaf::*;\nuse crate::info::{{Compound, combined, composite}};\n\n\
         pub(crate) static COMPOUNDS: [Compound; {}] = [\n{body}];\n",
        rows.len()
    )
}

#[test]
fn the_generated_files_are_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let spec = root.join("../../spec");
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = map.add_file("directives.td", std::fs::read(spec.join("directives.td")).unwrap());
    let options = Options { include_dirs: vec![spec], defines: Vec::new() };
    let records = tablegen::evaluate(&mut map, file, &options, &mut diagnostics);
    let records = records.unwrap_or_else(|| panic!("{}", diagnostics.render(&map)));
    for (name, text) in [("generated.rs", tables(&records)), ("generated_compounds.rs", compounds(&records))]
    {
        let path = root.join("src").join(name);
        if std::fs::read_to_string(&path).unwrap() != text {
            let may_update = std::env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1");
            assert!(may_update, "{name} is stale: run UPDATE_EXPECT=1 cargo test -p pragmacc-directives");
            std::fs::write(path, text).unwrap();
        }
    }
}
