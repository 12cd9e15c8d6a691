//! The loop constructs: their levels, schedules and counters.

use ast::directive::{CanonicalLoop, Language, Loop, Private, Sharing};
use ast::{CompareOp, StmtId, StmtKind, Type};
use directives::Clause::*;
use directives::{Leaf, Word};

use super::canonical::{Found, not_canonical};
use super::clause::{Argument, Clauses};
use super::header::Header;
use super::nest::Nest;
use crate::parser::Parser;
use ast::shapes::statements;

impl Parser<'_> {
    /// A loop with no level yet, over the nest that `statement` is.
    fn bare_loop(
        &mut self,
        header: &Header,
        clauses: Clauses,
        statement: StmtId,
        language: Language,
    ) -> Option<Loop> {
        let collapse = self.small_constant(clauses, AccCollapse);
        // The loops of a tile are shared out together, in their own order.
        let tiled = match clauses.get(AccTile).map(|clause| &clause.argument) {
            Some(Argument::Labelled(sizes)) => sizes.len(),
            _ => 1,
        };
        let mut depth = tiled.max(collapse.unwrap_or(1) as usize);
        // With code between the loops, those that are perfectly nested are shared out, and the others run whole.
        if clauses.get(AccCollapse).is_some_and(|clause| clause.has(Word::Force)) {
            self.check_forced_nest(statement, depth).then_some(())?;
            depth =
                (2..=depth).rfind(|&depth| self.perfect_nest(header, statement, depth).is_ok()).unwrap_or(1);
        }
        let (nest, body) = match self.perfect_nest(header, statement, depth) {
            Ok(found) => found,
            Err(_) if self.has_invalid_part(statement) => return None,
            // An OpenACC `seq` loop need not be canonical, but `break` cannot leave a compute construct.
            Err(_) if clauses.get(AccSeq).is_some() && self.is_for_loop(statement) => {
                if header.leaves.len() > 1
                    && let Some(last) = statements(&self.unit, statement).pop()
                    && let StmtKind::Loop { body, .. } = self.unit[last].kind
                    && let Err(error) = self.check_body(header, &[], body)
                {
                    self.report(*error);
                }
                (vec![self.single_iteration(header)], statement)
            }
            Err(error) => {
                self.report(*error);
                return None;
            }
        };
        Some(Loop { sharing: self.explicit_sharing(clauses), ..Loop::sequential(language, nest, body) })
    }

    /// The loops and the innermost body of a nest that OpenACC can share out.
    fn perfect_nest(
        &mut self,
        header: &Header,
        whole: StmtId,
        depth: usize,
    ) -> Found<(Vec<CanonicalLoop>, StmtId)> {
        match self.find_nest(header, whole, depth)? {
            Nest { skew: Some(span), .. } => {
                not_canonical(span, "a collapsed loop cannot depend on an outer counter")
            }
            Nest { gap: Some(span), .. } => {
                not_canonical(span, "code between collapsed loops needs 'collapse(force:)'")
            }
            Nest { setting, .. } if !setting.counters.is_empty() => not_canonical(
                self.unit[whole].span,
                "an OpenMP loop transformation cannot give OpenACC its loops",
            ),
            Nest { loops, body, .. } => Ok((loops, body)),
        }
    }

    fn is_for_loop(&self, statement: StmtId) -> bool {
        let last = statements(&self.unit, statement).pop();
        last.is_some_and(|last| matches!(self.unit[last].kind, StmtKind::Loop { .. }))
    }

    /// A loop that runs once, to hold the private variables of one that is not canonical.
    fn single_iteration(&mut self, header: &Header) -> CanonicalLoop {
        let counter = self.hidden_variable(Type::LONG, None, header.span);
        let (start, one) = (self.long(0, header.span), self.long(1, header.span));
        CanonicalLoop { counter, start, test: CompareOp::Less, bound: one, step: one }
    }

    /// Takes the counters out of the lists, where they stay only to be written back or allocated.
    pub(super) fn separate_counters(&mut self, header: &Header, nest: &mut Loop, keeps_last: bool) {
        for level in &nest.nest {
            let copy = self.separate_counter(header, &mut nest.sharing, level.counter, keeps_last);
            nest.sharing
                .privates
                .extend(Some(copy).filter(|copy| copy.last || copy.item.allocation.is_some()));
        }
    }

    /// Gives the copy that the counter needs.
    pub(super) fn separate_counter(
        &mut self,
        header: &Header,
        sharing: &mut Sharing,
        counter: ast::VariableId,
        keeps_last: bool,
    ) -> Private {
        let Sharing { privates, reductions } = sharing;
        let listed =
            privates.iter().position(|it| it.item.variable == counter).map(|index| privates.remove(index));
        let reduced = reductions.iter().map(|it| &it.item).find(|item| item.variable == counter);
        let copied_in = listed.iter().find(|it| it.first && it.linear.is_none()).map(|it| &it.item);
        if let Some(item) = reduced.or(copied_in) {
            self.error(
                item.span,
                format!("'{}' is a loop counter, which can only be private or lastprivate", item.text),
            );
        }
        let mut copy = self.implicit_copy(counter, header.span, false);
        copy.last =
            listed.as_ref().map_or(keeps_last && !header.start.precedes(counter), |listed| listed.last);
        copy.item.allocation = listed.and_then(|listed| listed.item.allocation);
        copy
    }

    /// `acc loop`. Its levels are chosen when the compute construct ends.
    pub(super) fn acc_loop(&mut self, header: &Header, statement: StmtId) -> Option<Loop> {
        let clauses = header.of(&[Leaf::AccLoop]);
        let mut nest = self.bare_loop(header, clauses, statement, Language::OpenAcc)?;
        self.separate_counters(header, &mut nest, false);
        clauses.allow(&[AccSeq, AccAuto, AccIndependent]);
        for clause in clauses.each(&[AccGang, AccWorker, AccVector]) {
            clause.allow(&[Word::Num, Word::Length]);
            if let Argument::Labelled(sizes) = &clause.argument {
                nest.team_chunk =
                    sizes.iter().find(|(label, _)| *label == Some(Word::Static)).and_then(|&(_, size)| size);
            }
        }
        Some(nest)
    }
}
