//! The header: an enum for each kind of thing, and the prototypes of the functions over them.

use super::{FROM_LEAVES, Language, Read, fault};
use crate::Records;

fn enum_size(out: &mut String, name: &str, size: usize) {
    put!(out, "}};\n\nstatic constexpr std::size_t {name}_enumSize = {size};\n");
}

fn plain_enum(out: &mut String, name: &str, enumerators: &[&str]) {
    put!(out, "enum class {name} {{");
    for (index, enumerator) in enumerators.iter().enumerate() {
        put!(out, "  {enumerator},");
        if index == 0 {
            put!(out, "  First_ = {enumerator},");
        }
    }
    if let Some(last) = enumerators.last() {
        put!(out, "  Last_ = {last},");
    }
    enum_size(out, name, enumerators.len());
}

/// Makes the enumerators usable without the enum's name.
fn export<'a>(out: &mut String, name: &str, enumerators: impl IntoIterator<Item = &'a str>) {
    for enumerator in enumerators {
        put!(out, "constexpr auto {enumerator} = {name}::{enumerator};");
    }
    out.push('\n');
}

impl Language<'_> {
    pub(super) fn declarations(&self, records: &Records, out: &mut String) -> Read<()> {
        let Self { name, namespace, .. } = self;
        let has_bitmasks: bool = self.record.get("enableBitmaskEnumInNamespace")?;
        put!(out, "#ifndef LLVM_{name}_INC\n#define LLVM_{name}_INC\n");
        let headers = ["ADT/ArrayRef", "ADT/BitmaskEnum", "ADT/Sequence", "ADT/StringRef"];
        for header in headers.into_iter().chain(["Frontend/Directive/Spelling", "Support/Compiler"]) {
            if has_bitmasks || header != "ADT/BitmaskEnum" {
                put!(out, "#include \"llvm/{header}.h\"");
            }
        }
        put!(out, "#include <cstddef>\n#include <utility>\n\nnamespace llvm {{\n");
        if !namespace.is_empty() {
            put!(out, "namespace {namespace} {{\n");
        }
        if has_bitmasks {
            put!(out, "LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();\n");
        }
        self.enums(records, out)?;
        self.prototypes(out)?;
        if !namespace.is_empty() {
            put!(out, "\n}} // namespace {namespace}");
        }
        for kind in ["Association", "Category", "Directive", "Clause"] {
            put!(out, "\ntemplate <> struct enum_iteration_traits<{namespace}::{kind}> {{");
            put!(out, "  static constexpr bool is_iterable = true;\n}};");
        }
        put!(out, "\n}} // namespace llvm\n\n#endif // LLVM_{name}_INC\n");
        Ok(())
    }

    fn enums(&self, records: &Records, out: &mut String) -> Read<()> {
        let exports: bool = self.record.get("makeEnumAvailableInNamespace")?;
        let names = |class| -> Read<Vec<&str>> {
            records.derived_from(class).into_iter().map(|record| record.get("name")).collect()
        };
        let mut associations = names("Association")?;
        associations.retain(|&association| association != FROM_LEAVES);
        plain_enum(out, "Association", &associations);
        plain_enum(out, "Category", &names("Category")?);

        let languages = names("SourceLanguage")?;
        let (Some(last), ..=32) = (languages.last(), languages.len()) else {
            return fault(self.record, "there must be between 1 and 32 source languages".into());
        };
        put!(out, "enum class SourceLanguage : uint32_t {{");
        for (index, language) in languages.iter().enumerate() {
            put!(out, "  {language} = {}U,", 1u32 << index);
        }
        put!(out, "  LLVM_MARK_AS_BITMASK_ENUM(/*LargestValue=*/{last})");
        enum_size(out, "SourceLanguage", languages.len());

        let directives: Vec<&str> = self.directives.iter().map(|item| &*item.named.enumerator).collect();
        let clauses = self.clauses.iter().map(|item| &*item.named.enumerator).collect();
        for (name, enumerators) in [("Directive", directives), ("Clause", clauses)] {
            plain_enum(out, name, &enumerators);
            if exports {
                export(out, name, enumerators);
            }
        }
        for clause in self.clauses_with_choices() {
            put!(out, "enum class {} {{", clause.choice_type);
            for choice in &clause.choices {
                put!(out, "  {}={},", choice.enumerator, choice.value);
            }
            put!(out, "}};");
            if exports {
                out.push('\n');
                export(out, clause.choice_type, clause.choices.iter().map(|choice| choice.enumerator));
            }
        }
        Ok(())
    }

    fn prototypes(&self, out: &mut String) -> Read<()> {
        let name = self.name;
        put!(out, "// Enumeration helper functions");
        for (kind, letter, gap) in [("Directive", 'D', ""), ("Clause", 'C', "\n")] {
            let lookup = format!("get{name}{kind}KindAndVersions");
            put!(out, "LLVM_ABI std::pair<{kind}, directive::VersionRange> {lookup}(StringRef Str);{gap}");
            put!(out, "inline {kind} get{name}{kind}Kind(StringRef Str) {{");
            put!(out, "  return {lookup}(Str).first;\n}}\n");
            put!(out, "LLVM_ABI StringRef get{name}{kind}Name({kind} {letter}, unsigned Ver = 0);\n");
        }
        put!(out, r"/// Return true if \p C is a valid clause for \p D in version \p Version.");
        put!(out, "LLVM_ABI bool isAllowedClauseForDirective(Directive D, Clause C, unsigned Version);\n");
        put!(out, "constexpr std::size_t getMaxLeafCount() {{ return {}; }}", self.most_leaves());
        put!(out, "LLVM_ABI Association getDirectiveAssociation(Directive D);");
        put!(out, "LLVM_ABI Category getDirectiveCategory(Directive D);");
        put!(out, "LLVM_ABI SourceLanguage getDirectiveLanguages(Directive D);");
        if self.record.get("makeEnumAvailableInNamespace")? {
            for kind in self.clauses_with_choices().map(|clause| clause.choice_type) {
                put!(out, "LLVM_ABI {kind} get{kind}(StringRef Str);");
                put!(out, "LLVM_ABI StringRef get{name}{kind}Name({kind} x);");
            }
        }
        Ok(())
    }
}
