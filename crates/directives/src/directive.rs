//! Leaf and compound directives: finding, splitting and joining them.

use std::fmt;

use smallvec::SmallVec;

use crate::generated_compounds::COMPOUNDS;
use crate::info::Compound;
use crate::{Association, Clause, Language, Leaf, Version};

/// Some leaves of one directive, outermost first.
pub type Leaves = SmallVec<[Leaf; 8]>;

/// A leaf or compound directive. The leaves are numbered first, then the compounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Directive(u16);

impl From<Leaf> for Directive {
    fn from(leaf: Leaf) -> Self {
        Directive(leaf as u16)
    }
}

impl Directive {
    pub fn all() -> impl Iterator<Item = Directive> {
        (0..(Leaf::ALL.len() + COMPOUNDS.len()) as u16).map(Directive)
    }

    /// The directive with the longest name that `words` start with, and how many words that takes.
    pub fn lookup(language: Language, words: &[&str]) -> Option<(Directive, usize)> {
        let (mut leaves, mut taken, mut longest) = (Leaves::new(), 0, None);
        while let Some((leaf, count)) =
            Leaf::lookup(language, &words[taken..]).filter(|(leaf, _)| !leaves.contains(leaf))
        {
            leaves.push(leaf);
            taken += count;
            longest = Directive::join(&leaves).map(|directive| (directive, taken)).or(longest);
        }
        longest
    }

    /// The directive that has exactly these leaves.
    pub fn join(leaves: &[Leaf]) -> Option<Directive> {
        let (&innermost, outer) = leaves.split_last()?;
        outer.iter().rev().try_fold(innermost.into(), |rest: Directive, &outer| rest.inside(outer))
    }

    /// The compound that has `outer` before this directive's leaves.
    pub fn inside(self, outer: Leaf) -> Option<Directive> {
        let index = COMPOUNDS
            .binary_search_by_key(&(self.0, outer as u16), |row| (row.rest, row.outer as u16))
            .ok()?;
        Some(Directive((Leaf::ALL.len() + index) as u16))
    }

    fn compound(self) -> Option<&'static Compound> {
        COMPOUNDS.get(usize::from(self.0).checked_sub(Leaf::ALL.len())?)
    }

    pub fn as_leaf(self) -> Option<Leaf> {
        Leaf::ALL.get(usize::from(self.0)).copied()
    }

    pub fn outermost(self) -> Leaf {
        self.compound().map_or_else(|| Leaf::ALL[usize::from(self.0)], |compound| compound.outer)
    }

    pub fn innermost(self) -> Leaf {
        self.compound().map_or_else(|| self.outermost(), |compound| Directive(compound.rest).innermost())
    }

    pub fn leaves(self) -> Leaves {
        let rest = |directive: &Directive| directive.compound().map(|compound| Directive(compound.rest));
        std::iter::successors(Some(self), rest).map(Directive::outermost).collect()
    }

    /// Whether it is short for one construct nested in another, as `parallel for` is.
    pub fn is_combined(self) -> bool {
        self.compound().is_some_and(|compound| !compound.composite)
    }

    /// Whether its leaves mean something together that nesting them does not, as in `for simd`.
    pub fn is_composite(self) -> bool {
        self.compound().is_some_and(|compound| compound.composite)
    }

    /// A combined directive's outer leaf and the rest.
    pub fn split(self) -> Option<(Leaf, Directive)> {
        self.compound()
            .filter(|compound| !compound.composite)
            .map(|compound| (compound.outer, Directive(compound.rest)))
    }

    /// The constructs that it nests, outermost first: leaves, of which the last may be a composite.
    pub fn constituents(self) -> impl Iterator<Item = Directive> {
        let suffixes = std::iter::successors(Some(self), |directive| directive.split().map(|(_, rest)| rest));
        suffixes.map(|suffix| suffix.split().map_or(suffix, |(outer, _)| outer.into()))
    }

    pub fn language(self) -> Language {
        self.outermost().info().language
    }

    pub fn since(self) -> Version {
        self.compound().map_or(self.outermost().info().since, |compound| compound.since)
    }

    pub fn association(self) -> Association {
        self.innermost().info().association
    }

    /// The clause that `name` means on this directive, if one of its leaves takes it.
    pub fn clause_named(self, name: &str) -> Option<Clause> {
        let mut clauses =
            self.leaves().into_iter().flat_map(|leaf| leaf.info().clauses).map(|taken| taken.clause);
        clauses.find(|clause| clause.is_named(name))
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_leaf() {
            Some(leaf) => leaf.fmt(f),
            // In a compound's name, spaces only separate leaves.
            None => f.write_str(
                &self
                    .leaves()
                    .iter()
                    .map(|leaf| leaf.info().name.replace(' ', "_"))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
        }
    }
}
