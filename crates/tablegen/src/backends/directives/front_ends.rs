//! The sections that Flang and Clang include: sets of clauses, parse-tree classes and parsers.

use super::{CLAUSE_SETS, Clause, Language, Named, Read, section};

/// The classes for which Flang has a parser under the same name, starting in lower case.
const NAMED_PARSERS: [&str; 5] =
    ["Name", "ScalarExpr", "ScalarIntConstantExpr", "ScalarIntExpr", "ScalarLogicalExpr"];

/// `text` without `separators`, and with a capital in front and after each.
fn camel_case(text: &str, separators: &[char]) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect::<String>()
    };
    text.split(separators).map(capitalised).collect()
}

fn clang_name(named: &Named) -> String {
    if named.spelling == "unknown" { "Invalid".into() } else { camel_case(named.spelling, &[' ', '_']) }
}

/// A clause as Flang's parse tree holds it.
struct Node<'a> {
    clause: &'a Named<'a>,
    name: String,
    /// The class of the argument, if there is one.
    class: &'a str,
    is_optional: bool,
    is_list: bool,
}

impl<'a> Node<'a> {
    fn read(Clause { named, .. }: &'a Clause) -> Read<Self> {
        Ok(Self {
            clause: named,
            name: camel_case(named.spelling, &['_']),
            class: named.record.get("flangClass")?,
            is_optional: named.record.get("isValueOptional")?,
            is_list: named.record.get("isValueList")?,
        })
    }

    fn declaration(&self) -> String {
        if self.class.is_empty() {
            return format!("EMPTY_CLASS({});", self.name);
        }
        let class = wrap(self.is_list, "std::list<", self.class.into(), ">");
        format!("WRAPPER_CLASS({}, {});", self.name, wrap(self.is_optional, "std::optional<", class, ">"))
    }

    fn unparser(&self, out: &mut String, base: &str) -> Read<()> {
        let (record, name, word) =
            (self.clause.record, &self.name, self.clause.spelling.to_ascii_uppercase());
        if record.get("skipFlangUnparser")? {
            return Ok(());
        }
        if self.class.is_empty() {
            put!(out, "void Before(const {base}::{name} &) {{ Word(\"{word}\"); }}");
            return Ok(());
        }
        put!(out, "void Unparse(const {base}::{name} &x) {{\n  Word(\"{word}\");");
        let walk = if self.is_list { "Walk(x.v, \",\");" } else { "Walk(x.v);" };
        match (self.is_optional, record.get("defaultValue")?) {
            (true, "") => put!(out, "  Walk(\"(\", x.v, \")\");"),
            (true, default) => {
                put!(out, "  Put(\"(\");\n  if (x.v.has_value())\n    {walk}");
                put!(out, "  else\n    Put(\"{default}\");\n  Put(\")\");");
            }
            (false, _) => put!(out, "  Put(\"(\");\n  {walk}\n  Put(\")\");"),
        }
        put!(out, "}}");
        Ok(())
    }

    fn argument_parser(&self) -> Read<String> {
        let (record, class) = (self.clause.record, self.class);
        let value = match class {
            "" => return Ok(String::new()),
            _ if NAMED_PARSERS.contains(&class) => class[..1].to_ascii_lowercase() + &class[1..],
            _ => format!("Parser<{class}>{{}}"),
        };
        let item = match record.get("prefix")? {
            "" => value,
            prefix if record.get("isPrefixOptional")? => format!("\"{prefix}:\" >> {value} || {value}"),
            prefix => format!("\"{prefix}:\" >> {value}"),
        };
        let argument = format!("parenthesized({})", wrap(self.is_list, "nonemptyList(", item, ")"));
        Ok(wrap(self.is_optional, "maybe(", argument, ")"))
    }
}

fn wrap(applies: bool, open: &str, text: String, close: &str) -> String {
    if applies { [open, &text, close].concat() } else { text }
}

impl Language<'_> {
    pub(super) fn front_ends(&self, out: &mut String) -> Read<()> {
        self.clause_sets(
            out,
            ["FLANG", "llvm"],
            |directive| format!("llvm::{}::Directive::{}", self.namespace, directive.enumerator),
            |clause| Ok(format!("Clause::{}", clause.enumerator)),
        )?;
        self.parse_tree(out)?;
        // Only Clang's OpenACC checks its directives against these sets.
        if self.name == "OpenACC" {
            self.clause_sets(
                out,
                ["CLANG", "clang"],
                |directive| format!("clang::OpenACCDirectiveKind::{}", clang_name(directive)),
                |clause| match clause.record.get("clangAccSpelling")? {
                    "" => Ok(format!("OpenACCClauseKind::{}", clang_name(clause))),
                    given => Ok(format!("OpenACCClauseKind::{given}")),
                },
            )?;
        }
        section(out, "GEN_CLANG_CLAUSE_CLASS", |out| self.clause_macros(out))
    }

    fn clause_sets(
        &self,
        out: &mut String,
        [front_end, outer]: [&str; 2],
        directive_name: impl Fn(&Named) -> String,
        clause_name: impl Fn(&Named) -> Read<String>,
    ) -> Read<()> {
        let class: &str = self.record.get("clauseEnumSetClass")?;
        let space = format!("{outer}::{}", self.namespace);
        section(out, &format!("GEN_{front_end}_DIRECTIVE_CLAUSE_SETS"), |out| {
            let space = space.trim_end_matches(':');
            put!(out, "namespace {space} {{\n");
            for directive in &self.directives {
                put!(out, "// Sets for {}", directive.named.spelling);
                for (set, clauses) in CLAUSE_SETS.iter().zip(&directive.sets) {
                    put!(out, "\nstatic {class} {set}_{} {{", directive.named.enumerator);
                    for &(clause, _) in clauses {
                        put!(out, "  {},", clause_name(&self.clauses[clause].named)?);
                    }
                    put!(out, "}};");
                }
            }
            put!(out, "\n}} // namespace {space}");
            Ok(())
        })?;
        section(out, &format!("GEN_{front_end}_DIRECTIVE_CLAUSE_MAP"), |out| {
            put!(out, "{{");
            for directive in &self.directives {
                put!(out, "  {{{},\n    {{", directive_name(&directive.named));
                for set in CLAUSE_SETS {
                    put!(out, "      {space}::{set}_{},", directive.named.enumerator);
                }
                put!(out, "    }}\n  }},");
            }
            put!(out, "}}");
            Ok(())
        })
    }

    fn parse_tree(&self, out: &mut String) -> Read<()> {
        let base: &str = self.record.get("flangClauseBaseClass")?;
        let nodes: Vec<_> = self.clauses.iter().map(Node::read).collect::<Read<_>>()?;
        let lines = |out: &mut String, name, separator, line: &dyn Fn(&Node) -> String| {
            section(out, name, |out| {
                put!(out, "{}", nodes.iter().map(line).collect::<Vec<_>>().join(separator));
                Ok(())
            })
        };
        lines(out, "GEN_FLANG_CLAUSE_PARSER_CLASSES", "\n", &|node| node.declaration())?;
        lines(out, "GEN_FLANG_CLAUSE_PARSER_CLASSES_LIST", "\n, ", &|node| node.name.clone())?;
        lines(out, "GEN_FLANG_DUMP_PARSE_TREE_CLAUSES", "\n", &|node| {
            format!("NODE({base}, {})", node.name)
        })?;
        section(out, "GEN_FLANG_CLAUSE_UNPARSE", |out| {
            nodes.iter().try_for_each(|node| node.unparser(out, base))
        })?;
        lines(out, "GEN_FLANG_CLAUSE_CHECK_ENTER", "\n", &|node| {
            format!("void Enter(const parser::{base}::{} &);", node.name)
        })?;
        section(out, "GEN_FLANG_CLAUSE_PARSER_KIND_MAP", |out| {
            for node in &nodes {
                put!(out, "if constexpr (std::is_same_v<A, parser::{base}::{}>)", node.name);
                put!(out, "  return llvm::{}::Clause::{};", self.namespace, node.clause.enumerator);
            }
            put!(out, "llvm_unreachable(\"Invalid {} Parser clause\");", self.name);
            Ok(())
        })?;
        section(out, "GEN_FLANG_CLAUSES_PARSER", |out| {
            let mut words = Vec::new();
            for node in &nodes {
                words.extend(node.clause.spellings.iter().map(|&(word, _)| (word, node)));
            }
            // Backwards, so that a word is tried before any word that it starts with.
            words.sort_by_key(|&(word, _)| std::cmp::Reverse(word));
            let alternative = |&(word, node): &(&str, &Node)| {
                let (name, argument) = (&node.name, node.argument_parser()?);
                Ok(format!("  \"{word}\" >> construct<{base}>(construct<{base}::{name}>({argument}))"))
            };
            let alternatives: Vec<_> = words.iter().map(alternative).collect::<Read<_>>()?;
            put!(out, "TYPE_PARSER(\n{}\n)", alternatives.join(" ||\n"));
            Ok(())
        })
    }

    fn clause_macros(&self, out: &mut String) -> Read<()> {
        let prefix: &str = self.record.get("clausePrefix")?;
        let hooks = [("CLAUSE", ", Implicit"), ("CLAUSE_CLASS", ", Class"), ("CLAUSE_NO_CLASS", "")];
        for (hook, more) in hooks {
            put!(out, "#ifndef {hook}\n#define {hook}(Enum, Str{more})\n#endif");
        }
        out.push('\n');
        // Indexed by whether a clause is implicit, and then by whether it lacks a class.
        let helpers =
            [["__CLAUSE", "__CLAUSE_NO_CLASS"], ["__IMPLICIT_CLAUSE_CLASS", "__IMPLICIT_CLAUSE_NO_CLASS"]];
        for (is_implicit, helpers) in [false, true].into_iter().zip(helpers) {
            let (parameter, text, pad) =
                if is_implicit { (", Str", "Str", "   ") } else { ("", "#Name", "") };
            for (helper, (hook, class)) in helpers.into_iter().zip(&hooks[1..]) {
                put!(out, "{:<51}\\", format!("#define {helper}(Name{parameter}{class})"));
                put!(out, "  CLAUSE({prefix}##Name, {text}, /* Implicit */ {is_implicit}){pad} \\");
                put!(out, "  {hook}({prefix}##Name, {text}{class})");
            }
        }
        out.push('\n');
        for clause in &self.clauses {
            let class: &str = clause.named.record.get("clangClass")?;
            let name = &clause.named.enumerator[prefix.len()..];
            let text = if clause.is_implicit { format!(", \"{name}\"") } else { String::new() };
            let helper = helpers[usize::from(clause.is_implicit)][usize::from(class.is_empty())];
            put!(out, "{helper}({name}{text}{})", wrap(!class.is_empty(), ", ", class.into(), ""));
        }
        out.push('\n');
        for name in hooks.iter().map(|(hook, _)| hook).chain(helpers.as_flattened()).rev() {
            put!(out, "#undef {name}");
        }
        Ok(())
    }
}
