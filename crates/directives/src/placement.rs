//! Which leaves of a compound directive a clause applies to.

use crate::Leaf::*;
use crate::{Clause, Directive, Leaf, Leaves, Placement};

impl Directive {
    /// The leaves that receive `clause`, outermost first; none if it fits no leaf. A directive-name
    /// modifier, `named`, keeps the clause to the leaves of that constituent.
    ///
    /// What follows for single variables is the caller's to add: on a `target` leaf, one that is also
    /// `lastprivate` or mapped is not `firstprivate`, and one that a leaf inside reduces or writes back
    /// is shared by the leaves around it and mapped both ways.
    pub fn leaves_for(self, clause: Clause, named: Option<Directive>) -> Leaves {
        let mut takers = self.leaves();
        if let Some(named) = named.map(Directive::leaves) {
            if !takers.windows(named.len()).any(|run| *run == *named) {
                return Leaves::new();
            }
            takers = named;
        }
        takers.retain(|leaf| leaf.takes(clause).is_some());
        let next_is =
            |index: usize, leaves: &[Leaf]| takers.get(index + 1).is_some_and(|next| leaves.contains(next));
        let receives = |&(index, leaf): &(usize, &Leaf)| match (clause.info().placement, leaf) {
            (Placement::Innermost, _) => index + 1 == takers.len(),
            (Placement::Outermost, _) => index == 0,
            // The construct that shares out the work makes the copies, from a shared original.
            (Placement::LikeFirstprivate, OmpTeams) => !next_is(index, &[OmpDistribute]),
            (Placement::LikeFirstprivate, OmpParallel) => {
                !next_is(index, &[OmpFor, OmpSections, OmpSingle, OmpTaskloop])
            }
            (Placement::LikeReduction, OmpTeams) => !next_is(index, &[OmpLoop]),
            (Placement::LikeReduction, OmpParallel) => {
                !next_is(index, &[OmpFor, OmpSections, OmpLoop, OmpTaskloop])
            }
            _ => true,
        };
        takers.iter().enumerate().filter(receives).map(|(_, &leaf)| leaf).collect()
    }
}
