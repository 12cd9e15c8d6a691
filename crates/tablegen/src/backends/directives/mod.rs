//! `--gen-directive-decl` and `--gen-directive-impl`: the C++ tables of a directive language, from
//! the classes of LLVM's `DirectiveBase.td`. This file reads and checks the records.

/// Appends a formatted line.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $out.push_str(&line);
        $out.push('\n');
    }};
}

mod declarations;
mod front_ends;
mod functions;

use source::Diagnostic;

use crate::{Description, Error, Record};

type Read<T> = Result<T, Box<Diagnostic>>;

/// The association that is worked out from a directive's leaves and has no enumerator.
const FROM_LEAVES: &str = "FromLeaves";

#[derive(Clone, Copy, PartialEq)]
struct Versions(i64, i64);

/// What directives and clauses have in common.
struct Named<'a> {
    record: Record<'a>,
    spellings: Vec<(&'a str, Versions)>,
    /// The oldest spelling, from which identifiers are made.
    spelling: &'a str,
    enumerator: String,
    is_default: bool,
}

struct Choice<'a> {
    enumerator: &'a str,
    spelling: &'a str,
    value: i64,
    is_default: bool,
}

struct Clause<'a> {
    named: Named<'a>,
    is_implicit: bool,
    /// The enum of the words that the clause takes.
    choice_type: &'a str,
    choices: Vec<Choice<'a>>,
}

/// The fields that list a directive's clauses.
const CLAUSE_SETS: [&str; 4] =
    ["allowedClauses", "allowedOnceClauses", "allowedExclusiveClauses", "requiredClauses"];

struct Directive<'a> {
    named: Named<'a>,
    /// Indices of clauses, for each of `CLAUSE_SETS`.
    sets: Vec<Vec<(usize, Versions)>>,
    /// Indices of directives.
    leaves: Vec<usize>,
}

struct Language<'a> {
    record: Record<'a>,
    name: &'a str,
    namespace: &'a str,
    directives: Vec<Directive<'a>>,
    clauses: Vec<Clause<'a>>,
}

fn fault<T>(record: Record, message: String) -> Read<T> {
    Err(Box::new(Diagnostic::error(record.span(), message)))
}

fn versions(record: Record) -> Read<Versions> {
    Ok(Versions(record.get("minVersion")?, record.get("maxVersion")?))
}

fn position(among: &[Record], record: Record) -> Read<usize> {
    let index = among.iter().position(|&other| other == record);
    index.map_or_else(|| fault(record, format!("'{}' is not part of the language", record.name())), Ok)
}

impl<'a> Named<'a> {
    fn read(record: Record<'a>, prefix: &str) -> Read<Self> {
        let spellings = record.get::<Vec<Record>>("spellings")?.into_iter();
        let spellings: Vec<(&str, _)> =
            spellings.map(|item| Ok((item.get("spelling")?, versions(item)?))).collect::<Read<_>>()?;
        let Some(&(spelling, _)) = spellings.iter().min_by_key(|(_, versions)| versions.0) else {
            return fault(record, format!("'{}' has no spelling", record.name()));
        };
        let enumerator = format!("{prefix}{}", spelling.replace(' ', "_"));
        Ok(Self { record, spellings, spelling, enumerator, is_default: record.get("isDefault")? })
    }
}

impl<'a> Clause<'a> {
    fn read(record: Record<'a>, prefix: &str) -> Read<Self> {
        let choice = |item: Record<'a>| {
            Ok(Choice {
                enumerator: item.name(),
                spelling: item.get("name")?,
                value: item.get("value")?,
                is_default: item.get("isDefault")?,
            })
        };
        let choices = record.get::<Vec<Record>>("allowedClauseValues")?;
        let choice_type: &str = record.get("enumClauseValue")?;
        if choice_type.is_empty() && !choices.is_empty() {
            return fault(record, format!("'{}' has values but no 'enumClauseValue'", record.name()));
        }
        Ok(Self {
            named: Named::read(record, prefix)?,
            is_implicit: record.get("isImplicit")?,
            choice_type,
            choices: choices.into_iter().map(choice).collect::<Read<_>>()?,
        })
    }
}

impl<'a> Directive<'a> {
    fn read(record: Record<'a>, prefix: &str, directives: &[Record], clauses: &[Record]) -> Read<Self> {
        let entry = |item: Record| Ok((position(clauses, item.get("clause")?)?, versions(item)?));
        let set = |field: &&str| record.get::<Vec<Record>>(field)?.into_iter().map(entry).collect();
        let sets: Vec<Vec<_>> = CLAUSE_SETS.iter().map(set).collect::<Read<_>>()?;
        // A required clause may also be one of those allowed once, or one of the exclusive ones.
        for group in [&[0, 1, 2][..], &[0, 3]] {
            let mut seen = vec![false; clauses.len()];
            for &(clause, _) in group.iter().flat_map(|&set| &sets[set]) {
                if std::mem::replace(&mut seen[clause], true) {
                    let (directive, clause) = (record.name(), clauses[clause].name());
                    return fault(record, format!("'{directive}' lists '{clause}' twice"));
                }
            }
        }
        let leaves = record.get::<Vec<Record>>("leafConstructs")?.into_iter();
        let leaves = leaves.map(|leaf| position(directives, leaf)).collect::<Read<_>>()?;
        Ok(Self { named: Named::read(record, prefix)?, sets, leaves })
    }
}

impl<'a> Language<'a> {
    fn read(description: &'a Description, record: Record<'a>) -> Read<Self> {
        let (directives, clauses) =
            (description.derived_from("Directive"), description.derived_from("Clause"));
        let (directive_prefix, clause_prefix) = (record.get("directivePrefix")?, record.get("clausePrefix")?);
        let directive = |&item: &Record<'a>| Directive::read(item, directive_prefix, &directives, &clauses);
        Ok(Self {
            record,
            name: record.get("name")?,
            namespace: record.get("cppNamespace")?,
            directives: directives.iter().map(directive).collect::<Read<_>>()?,
            clauses: clauses.iter().map(|&item| Clause::read(item, clause_prefix)).collect::<Read<_>>()?,
        })
    }

    fn most_leaves(&self) -> usize {
        self.directives.iter().map(|directive| directive.leaves.len()).max().unwrap_or(0)
    }

    fn clauses_with_choices(&self) -> impl Iterator<Item = &Clause<'a>> {
        self.clauses.iter().filter(|clause| !clause.choices.is_empty())
    }
}

/// Text that the including file asks for by defining `name`.
fn section(out: &mut String, name: &str, body: impl FnOnce(&mut String) -> Read<()>) -> Read<()> {
    put!(out, "#ifdef {name}\n#undef {name}\n");
    body(out)?;
    put!(out, "\n#endif // {name}\n");
    Ok(())
}

impl Description {
    /// The C++ header that `--gen-directive-decl` writes.
    pub fn directive_declarations(&self) -> Result<String, Error> {
        self.generate(|language, out| language.declarations(self, out))
    }

    /// The C++ tables and functions that `--gen-directive-impl` writes.
    pub fn directive_implementation(&self) -> Result<String, Error> {
        self.generate(|language, out| {
            language.front_ends(out)?;
            section(out, "GEN_DIRECTIVES_IMPL", |out| language.functions(out))
        })
    }

    fn generate(&self, write: impl Fn(&Language, &mut String) -> Read<()>) -> Result<String, Error> {
        let [record] = self.derived_from("DirectiveLanguage")[..] else {
            return Err(Error::new("exactly one def must derive from 'DirectiveLanguage'"));
        };
        let mut out = String::new();
        let written = Language::read(self, record).and_then(|language| write(&language, &mut out));
        written.map(|()| out).map_err(|diagnostic| self.explain(*diagnostic))
    }
}
