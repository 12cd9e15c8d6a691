//! The bodies of the functions that the header declares, and the table of leaf constructs.

use super::{Clause, Directive, FROM_LEAVES, Language, Named, Read, Versions, fault};
use crate::Record;

const ALL_VERSIONS: Versions = Versions(0, i32::MAX as i64);

impl Language<'_> {
    pub(super) fn functions(&self, out: &mut String) -> Read<()> {
        put!(out, "#include \"llvm/Frontend/Directive/Spelling.h\"");
        put!(out, "#include \"llvm/Support/ErrorHandling.h\"\n#include <utility>");
        let directives: Vec<_> = self.directives.iter().map(|item| (&item.named, false)).collect();
        let clauses = self.clauses.iter().map(|item| (&item.named, item.is_implicit)).collect();
        for (kind, items) in [("Directive", directives), ("Clause", clauses)] {
            self.kind_by_name(out, kind, &items)?;
            self.name_by_kind(out, kind, &items);
        }
        self.clauses_with_choices().try_for_each(|clause| self.choices(out, clause))?;
        self.allowed_clauses(out);
        self.property(out, ["Association", "Association", "Dir", " (Dir)"], |directive| {
            Ok(vec![self.association(directive)?])
        })?;
        self.property(out, ["Category", "Category", "Dir", " (Dir)"], |directive| {
            Ok(vec![directive.named.record.get::<Record>("category")?.get("name")?])
        })?;
        self.property(out, ["SourceLanguage", "Languages", "D", "(D)"], |directive| {
            let languages: Vec<Record> = directive.named.record.get("languages")?;
            languages.into_iter().map(|language| language.get("name")).collect()
        })?;
        self.leaf_table(out);
        Ok(())
    }

    /// Each item comes with whether it is implicit, and so cannot be named.
    fn kind_by_name(&self, out: &mut String, kind: &str, items: &[(&Named, bool)]) -> Read<()> {
        let Self { name, namespace, .. } = self;
        let Some((default, _)) = items.iter().find(|(item, _)| item.is_default) else {
            return fault(self.record, format!("no {kind} has 'isDefault' set"));
        };
        let result = format!("std::pair<llvm::{namespace}::{kind}, llvm::directive::VersionRange>");
        put!(out, "\n{result} llvm::{namespace}::get{name}{kind}KindAndVersions(llvm::StringRef Str) {{");
        put!(out, "  directive::VersionRange All; // Default-initialized to \"all versions\"");
        put!(out, "  return StringSwitch<std::pair<{kind}, directive::VersionRange>>(Str)");
        for (item, is_implicit) in items {
            let enumerator = &if *is_implicit { default } else { item }.enumerator;
            for &(spelling, versions @ Versions(first, last)) in &item.spellings {
                let range =
                    if versions == ALL_VERSIONS { "All".into() } else { format!("{{{first}, {last}}}") };
                put!(out, "    .Case(\"{spelling}\", {{{enumerator}, {range}}})");
            }
        }
        put!(out, "    .Default({{{}, All}});\n}}", default.enumerator);
        Ok(())
    }

    fn name_by_kind(&self, out: &mut String, kind: &str, items: &[(&Named, bool)]) {
        let (name, space) = (self.name, format!("llvm::{}", self.namespace));
        put!(
            out,
            "\nllvm::StringRef {space}::get{name}{kind}Name({space}::{kind} Kind, unsigned Version) {{"
        );
        put!(out, "  switch (Kind) {{");
        for (Named { enumerator, spellings, spelling, .. }, _) in items {
            if spellings.len() == 1 {
                put!(out, "    case {enumerator}:\n      return \"{spelling}\";");
                continue;
            }
            put!(out, "    case {enumerator}: {{");
            put!(out, "      static constexpr llvm::directive::Spelling {enumerator}_spellings[] = {{");
            let mut spellings = spellings.clone();
            spellings.sort_by_key(|&(_, Versions(first, last))| (first, last));
            for (spelling, Versions(first, last)) in spellings {
                put!(out, "          {{\"{spelling}\", {{{first}, {last}}}}},");
            }
            put!(out, "      }};\n      return llvm::directive::FindName({enumerator}_spellings, Version);");
            put!(out, "    }}");
        }
        self.end_switch(out, kind);
    }

    fn end_switch(&self, out: &mut String, kind: &str) {
        put!(out, "  }}\n  llvm_unreachable(\"Invalid {} {kind} kind\");\n}}", self.name);
    }

    fn choices(&self, out: &mut String, clause: &Clause) -> Read<()> {
        let (name, space, kind) = (self.name, format!("llvm::{}", self.namespace), clause.choice_type);
        let Some(default) = clause.choices.iter().find(|choice| choice.is_default) else {
            return fault(clause.named.record, format!("no value of '{kind}' has 'isDefault' set"));
        };
        put!(out, "\n{space}::{kind} {space}::get{kind}(llvm::StringRef Str) {{");
        put!(out, "  return StringSwitch<{kind}>(Str)");
        for choice in &clause.choices {
            put!(out, "    .Case(\"{}\",{})", choice.spelling, choice.enumerator);
        }
        put!(out, "    .Default({});\n}}", default.enumerator);
        put!(out, "\nllvm::StringRef {space}::get{name}{kind}Name({space}::{kind} x) {{\n  switch (x) {{");
        for choice in &clause.choices {
            put!(out, "    case {}:\n      return \"{}\";", choice.enumerator, choice.spelling);
        }
        self.end_switch(out, kind);
        Ok(())
    }

    fn allowed_clauses(&self, out: &mut String) {
        let space = format!("llvm::{}", self.namespace);
        let parameters = format!("{space}::Directive D, {space}::Clause C, unsigned Version");
        put!(out, "\nbool {space}::isAllowedClauseForDirective({parameters}) {{");
        put!(out, "  assert(unsigned(D) <= Directive_enumSize);\n  assert(unsigned(C) <= Clause_enumSize);");
        put!(out, "  switch (D) {{");
        for directive in &self.directives {
            put!(out, "    case {}:", directive.named.enumerator);
            if directive.sets.iter().all(Vec::is_empty) {
                put!(out, "      return false;\n      break;");
                continue;
            }
            put!(out, "      switch (C) {{");
            let mut seen = hashbrown::HashSet::new();
            for &(clause, Versions(first, last)) in directive.sets.iter().flatten() {
                let enumerator = &self.clauses[clause].named.enumerator;
                if seen.insert(enumerator) {
                    put!(out, "        case {enumerator}:");
                    put!(out, "          return {first} <= Version && {last} >= Version;");
                }
            }
            put!(out, "        default:\n          return false;\n      }}\n      break;");
        }
        self.end_switch(out, "Directive");
    }

    /// A function from a directive to the union of some enumerators of `kind`.
    fn property<'a>(
        &'a self,
        out: &mut String,
        [kind, name, parameter, comment]: [&str; 4],
        values: impl Fn(&'a Directive) -> Read<Vec<&'a str>>,
    ) -> Read<()> {
        let space = format!("llvm::{}", self.namespace);
        put!(out, "\n{space}::{kind} {space}::getDirective{name}({space}::Directive {parameter}) {{");
        put!(out, "  switch ({parameter}) {{");
        for directive in &self.directives {
            let values: Vec<_> = values(directive)?.iter().map(|value| format!("{kind}::{value}")).collect();
            put!(out, "  case {}:\n    return {};", directive.named.enumerator, values.join(" | "));
        }
        put!(out, "  }} // switch{comment}\n  llvm_unreachable(\"Unexpected directive\");\n}}");
        Ok(())
    }

    /// Among a directive's leaves, `None` gives way to anything, and `Block` to a loop.
    fn association<'a>(&'a self, directive: &'a Directive) -> Read<&'a str> {
        let (record, mut result) = (directive.named.record, "None");
        let (mut pending, mut seen) = (vec![directive], vec![false; self.directives.len()]);
        while let Some(Directive { named, leaves, .. }) = pending.pop() {
            result = match (result, named.record.get::<Record>("association")?.get("name")?) {
                (_, FROM_LEAVES) if leaves.is_empty() => {
                    return fault(named.record, format!("'{}' has no association", named.record.name()));
                }
                (_, FROM_LEAVES) => {
                    let fresh = leaves.iter().filter(|&&leaf| !std::mem::replace(&mut seen[leaf], true));
                    pending.extend(fresh.map(|&leaf| &self.directives[leaf]));
                    continue;
                }
                ("None", other) | (other, "None") => other,
                ("Block", other @ ("LoopNest" | "LoopSeq")) | (other @ ("LoopNest" | "LoopSeq"), "Block") => {
                    other
                }
                (a, b) if a == b => a,
                (a, b) => {
                    return fault(record, format!("the leaves of '{}' join {a} and {b}", record.name()));
                }
            };
        }
        Ok(result)
    }

    /// The rows are in order of their leaves, for a binary search, with the `end` directives last.
    fn leaf_table(&self, out: &mut String) {
        let (space, width) = (format!("llvm::{}", self.namespace), self.most_leaves());
        let is_end = |index: usize| self.directives[index].named.spelling.starts_with("end ");
        let mut rows: Vec<usize> = (0..self.directives.len()).collect();
        rows.sort_by_key(|&index| (is_end(index), &self.directives[index].leaves));
        let qualifiers = "[[maybe_unused]] static";
        put!(out, "\nstatic_assert(sizeof({space}::Directive) == sizeof(int));");
        put!(out, "{qualifiers} const {space}::Directive LeafConstructTable[][{}] = {{", width + 2);
        let named = |index: usize| format!("{space}::{},", self.directives[index].named.enumerator);
        let number = |number: i64| format!("static_cast<{space}::Directive>({number}),");
        let mut places = vec![0; rows.len()];
        for (place, &index) in rows.iter().enumerate() {
            let leaves = &self.directives[index].leaves;
            let mut cells = vec![named(index), number(leaves.len() as i64)];
            cells.extend(leaves.iter().map(|&leaf| named(leaf)));
            cells.resize(width + 2, number(-1));
            put!(out, "    {{{}}},", cells.join(" "));
            places[index] = place;
        }
        let first_end = rows.partition_point(|&index| !is_end(index));
        put!(
            out,
            "}};\n\n{qualifiers} auto LeafConstructTableEndDirective = LeafConstructTable + {first_end};"
        );
        let places: String = places.iter().map(|place| format!(" {place},")).collect();
        put!(out, "\n{qualifiers} const int LeafConstructTableOrdering[] = {{\n   {places}\n}};");
    }
}
