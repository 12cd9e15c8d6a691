//! The rows of the generated tables. `spec/base.td` says what each field means in the specifications.

use std::fmt;

use crate::{Clause, Leaf, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    OpenMp,
    OpenAcc,
}

/// Ten times a specification's number: 52 is 5.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

impl Language {
    /// The version that a value of `_OPENMP` or `_OPENACC`, a year and a month, stands for.
    pub fn version_at(self, date: u32) -> Version {
        #[rustfmt::skip]
        let releases: &[(u32, u8)] = match self {
            Language::OpenMp => &[
                (200203, 20), (200505, 25), (200805, 30), (201107, 31), (201307, 40), (201511, 45),
                (201811, 50), (202011, 51), (202111, 52), (202411, 60),
            ],
            Language::OpenAcc => &[
                (201306, 20), (201510, 25), (201711, 26), (201811, 27), (201911, 30), (202011, 31),
                (202111, 32), (202211, 33), (202506, 34),
            ],
        };
        Version(releases.iter().rfind(|release| release.0 <= date).map_or(10, |release| release.1))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Language::OpenMp { "OpenMP" } else { "OpenACC" })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// What follows a directive in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Association {
    /// Nothing: it is a statement of its own.
    Standalone,
    Block,
    Loop,
    /// A function's declaration or definition.
    Declaration,
    /// Nothing: it stands among declarations.
    Declarative,
    /// It opens or closes a range of declarations.
    Delimiter,
    /// It divides the block of the enclosing construct.
    Separator,
}

/// What stands between the parentheses of a clause or directive, apart from modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Nothing,
    Expression,
    Expressions,
    Keyword,
    /// The expression may be left out.
    KeywordAndExpression,
    /// Whole variables.
    Variables,
    /// Also members, elements and array sections.
    Items,
    Name,
    /// Names, or `*`.
    Names,
    /// Expressions or `*`, each after an optional `keyword:`.
    Labelled,
    /// A grammar of its own.
    Special,
}

/// What the expressions of a clause must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Anything,
    Condition,
    ConstantCondition,
    Integer,
    NonNegative,
    Positive,
    NonNegativeConstant,
    PositiveConstant,
}

/// A modifier that is no fixed word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    No,
    /// A reduction identifier.
    Operator,
    Expression,
}

/// Which of the leaves of a compound that accept a clause receive it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Every,
    Innermost,
    Outermost,
    LikeFirstprivate,
    LikeReduction,
}

/// A modifier or keyword as one clause takes it.
#[derive(Debug)]
pub struct WordInfo {
    pub word: Word,
    /// Two modifiers of one group exclude each other. Empty for none.
    pub group: &'static str,
    pub since: Version,
    pub takes_arguments: bool,
}

#[derive(Debug)]
pub struct ClauseInfo {
    pub language: Language,
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub since: Version,
    pub shape: Shape,
    pub value: Value,
    pub optional_argument: bool,
    pub keywords: &'static [WordInfo],
    /// Modifiers before the argument, ended by a colon.
    pub before: &'static [WordInfo],
    /// Modifiers after the argument and a colon.
    pub after: &'static [WordInfo],
    pub operand_before: Operand,
    pub operand_after: Operand,
    pub placement: Placement,
    pub may_follow_device_type: bool,
}

/// A clause as one leaf takes it.
#[derive(Debug)]
pub struct ClauseUse {
    pub clause: Clause,
    pub once: bool,
    /// When the leaf gained the clause, if that was after both existed.
    pub since: Version,
    /// The clause's modifiers and keywords that this leaf does not take.
    pub refused: &'static [Word],
}

#[derive(Debug)]
pub struct LeafInfo {
    pub language: Language,
    pub name: &'static str,
    pub since: Version,
    pub association: Association,
    /// The parenthesised argument after the name.
    pub argument: Shape,
    pub optional_argument: bool,
    pub clauses: &'static [ClauseUse],
    /// At most one clause of each set may appear.
    pub exclusive: &'static [&'static [Clause]],
    /// At least one clause of each set must appear.
    pub required: &'static [&'static [Clause]],
}

pub(crate) struct Compound {
    pub outer: Leaf,
    /// The number of the directive that the other leaves make.
    pub rest: u16,
    pub since: Version,
    pub composite: bool,
}

pub(crate) const fn word(word: Word, group: &'static str, since: u8, takes_arguments: bool) -> WordInfo {
    WordInfo { word, group, since: Version(since), takes_arguments }
}

pub(crate) const fn clause(language: Language, name: &'static str, since: u8, shape: Shape) -> ClauseInfo {
    ClauseInfo {
        language,
        name,
        aliases: &[],
        since: Version(since),
        shape,
        value: Value::Anything,
        optional_argument: false,
        keywords: &[],
        before: &[],
        after: &[],
        operand_before: Operand::No,
        operand_after: Operand::No,
        placement: Placement::Every,
        may_follow_device_type: false,
    }
}

pub(crate) const fn leaf(
    language: Language,
    name: &'static str,
    since: u8,
    association: Association,
) -> LeafInfo {
    LeafInfo {
        language,
        name,
        since: Version(since),
        association,
        argument: Shape::Nothing,
        optional_argument: false,
        clauses: &[],
        exclusive: &[],
        required: &[],
    }
}

pub(crate) const fn allowed(clause: Clause) -> ClauseUse {
    ClauseUse { clause, once: false, since: Version(0), refused: &[] }
}

pub(crate) const fn once(clause: Clause) -> ClauseUse {
    ClauseUse { once: true, ..allowed(clause) }
}

impl ClauseUse {
    pub(crate) const fn from(self, since: u8) -> Self {
        Self { since: Version(since), ..self }
    }

    pub(crate) const fn without(self, refused: &'static [Word]) -> Self {
        Self { refused, ..self }
    }
}

pub(crate) const fn combined(outer: Leaf, rest: u16, since: u8) -> Compound {
    Compound { outer, rest, since: Version(since), composite: false }
}

pub(crate) const fn composite(outer: Leaf, rest: u16, since: u8) -> Compound {
    Compound { composite: true, ..combined(outer, rest, since) }
}
