//! Reductions with `original(private)`, where each thread of the team has an original of its own.
//!
//! Only the first thread's original keeps its value, and the others start as the identity. After the
//! construct the threads fold their originals into one total, which each then takes.

use ast::Type;
use ast::directive::{Construct, Item, Reduction};
use directives::Clause::*;
use directives::{Leaf, Word};
use preprocess::TokenKind;
use source::Span;

use super::clause::Clauses;
use super::items::is_behind_pointer;
use super::synthesis::{Step, query, term};
use super::worksharing::Work;
use crate::parser::Parser;

impl Parser<'_> {
    /// ("sharing" "=")? ("default" | "private" | "shared")
    pub(super) fn original_is_private(&mut self) -> Option<bool> {
        if self.eat_word("sharing") {
            self.expect(TokenKind::Equal).ok()?;
        }
        let is_private = self.eat_word("private");
        if !is_private && !self.eat_word("shared") && !self.eat_word("default") {
            return self.refuse(self.token.span, "expected 'default', 'private' or 'shared'");
        }
        Some(is_private)
    }

    pub(super) fn private_originals(&mut self, clauses: Clauses, work: &mut Work, span: Span) -> Option<()> {
        let starts_threads = |leaf| matches!(leaf, Leaf::OmpParallel | Leaf::OmpTeams | Leaf::OmpTarget);
        let is_orphan = !self.regions.enclosing().any(|region| starts_threads(region.leaf));
        for clause in clauses.peek(&[OmpReduction]) {
            // Each thread that calls a function has its own automatic variables.
            let is_private = |unit: &ast::Unit, item: &Item| {
                let is_automatic = matches!(unit[item.variable].storage, ast::Storage::Automatic(_));
                (clause.has(Word::Private) && clause.has(Word::Original))
                    || (is_orphan && is_automatic && !is_behind_pointer(unit, item))
            };
            if !clause.items().iter().any(|item| is_private(&self.unit, item)) {
                continue;
            }
            if clauses.peek(&[OmpNowait]).next().is_some()
                || clause.has(Word::Inscan)
                || clause.has(Word::Task)
            {
                return self.refuse(
                    clause.span,
                    "a reduction onto a private original cannot have 'nowait', 'inscan' or 'task'",
                );
            }
            for reduction in self.reductions_of(clause) {
                if !is_private(&self.unit, &reduction.item) {
                    continue;
                }
                if !reduction.item.section.is_empty() {
                    return self.refuse(
                        reduction.item.span,
                        "a section with 'original(private)' is not supported yet",
                    );
                }
                self.private_original(reduction, work, span);
            }
        }
        Some(())
    }

    fn private_original(&mut self, reduction: Reduction, work: &mut Work, span: Span) {
        /// Enough for any type.
        const ALIGNMENT: i128 = 64;
        let (variable, reduction) = (reduction.item.variable, [reduction]);
        let (ty, is_other) = (self.unit[variable].ty, || query("omp_get_thread_num"));
        let own = self.storage(ty, &mut work.before, span);
        let reset = vec![Step::reducing(&reduction, vec![term(own).set(variable)]), term(variable).set(own)];
        work.before.push(is_other().then(reset));

        let (mut sum, size) = (Work::of(Construct::Barrier), self.size_term(ty, span).to(Type::LONG));
        let workspace = sum.workspace(self, (size + ALIGNMENT) / 8 + 1, span);
        let aligned = (term(workspace).to(Type::LONG) + (ALIGNMENT - 1)) / ALIGNMENT * ALIGNMENT;
        let total = aligned.to(self.pointer_to(ty)).pointee();
        let fold = vec![
            term(own).set(variable),
            term(variable).set(total.clone()),
            Step::reducing(&reduction, vec![term(variable).set(own)]),
            total.clone().set(variable),
        ];
        let fold =
            Construct::Critical { body: self.block_of(fold, span), name: Some(self.intern(".original")) };
        let barrier = || Step::construct(Construct::Barrier);
        let steps = vec![
            (!is_other()).then(vec![total.clone().set(variable)]),
            barrier(),
            is_other().then(vec![Step::construct(fold)]),
            barrier(),
            term(variable).set(total),
        ];
        work.after.push(Step::Block([sum.before, steps, sum.after].concat()));
    }
}
