//! The directives and clauses of OpenMP and OpenACC, as tables generated from `spec/`.
//!
//! It says which directives exist, what they are made of, which clauses they take, and to which leaf of
//! a compound a clause applies. It knows nothing of C's syntax or of the IR.

mod directive;
#[rustfmt::skip]
mod generated;
#[rustfmt::skip]
mod generated_compounds;
mod info;
mod placement;

use std::fmt;

pub use directive::{Directive, Leaves};
use generated::{ALL_CLAUSE, ALL_LEAF, ALL_WORD, CLAUSES, LEAVES, WORDS};
pub use generated::{Clause, Leaf, Word};
pub use info::{
    Association, ClauseInfo, ClauseUse, Language, LeafInfo, Operand, Placement, Shape, Value, Version,
    WordInfo,
};

impl Leaf {
    pub const ALL: &[Leaf] = &ALL_LEAF;

    pub fn info(self) -> &'static LeafInfo {
        &LEAVES[self as usize]
    }

    /// How this leaf takes the clause, if it does.
    pub fn takes(self, clause: Clause) -> Option<&'static ClauseUse> {
        self.info().clauses.iter().find(|taken| taken.clause == clause)
    }

    /// The leaf with the longest name that `words` start with, and how many words that takes.
    pub fn lookup(language: Language, words: &[&str]) -> Option<(Leaf, usize)> {
        let candidates = Leaf::ALL.iter().filter(|leaf| leaf.info().language == language);
        candidates
            .filter_map(|&leaf| Some((leaf, leaf.words_matched(words)?)))
            .max_by_key(|&(_, count)| count)
    }

    /// OpenMP also takes underscores for the spaces in a name.
    fn words_matched(self, words: &[&str]) -> Option<usize> {
        let LeafInfo { language, name, .. } = self.info();
        let mut rest = name.as_bytes();
        for (index, word) in words.iter().enumerate() {
            let (head, tail) = rest.split_at_checked(word.len())?;
            let same = |(&ours, theirs)| {
                ours == theirs || (ours, theirs, *language) == (b' ', b'_', Language::OpenMp)
            };
            if !head.iter().zip(word.bytes()).all(same) {
                return None;
            }
            if tail.is_empty() {
                return Some(index + 1);
            }
            rest = tail.strip_prefix(b" ")?;
        }
        None
    }
}

impl Clause {
    pub const ALL: &[Clause] = &ALL_CLAUSE;

    pub fn info(self) -> &'static ClauseInfo {
        &CLAUSES[self as usize]
    }

    pub fn is_named(self, name: &str) -> bool {
        self.info().name == name || self.info().aliases.contains(&name)
    }

    /// Whether any directive of the language has such a clause. [`Directive::clause_named`] says which
    /// clause a name means on one directive.
    pub fn exists(language: Language, name: &str) -> bool {
        Clause::ALL.iter().any(|clause| clause.info().language == language && clause.is_named(name))
    }
}

impl Word {
    pub const ALL: &[Word] = &ALL_WORD;

    pub fn spelling(self) -> &'static str {
        WORDS[self as usize]
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.info().name)
    }
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.info().name)
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.spelling())
    }
}
