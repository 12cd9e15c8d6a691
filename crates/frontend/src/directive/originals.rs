//! Reductions that need their originals in ways that a launch or a loop does not offer.
//!
//! Where each thread of a team has an original of its own, the construct reduces onto copies that start as the
//! identity. The threads then sum those up, and each folds the total into its original.

use ast::StmtId;
use ast::directive::{Construct, Item, Range, Reduction, ReductionOp, Scope, Sharing};
use directives::Clause::*;
use directives::Word;
use preprocess::TokenKind;
use source::Span;

use super::clause::{Clauses, ParsedClause};
use super::elements::Row;
use super::header::Header;
use super::items::is_behind_pointer;
use super::synthesis::{Step, Term, query, term};
use super::worksharing::Work;
use crate::parser::Parser;

impl Parser<'_> {
    /// ("sharing" "=")? ("default" | "private" | "shared"). None for the default.
    pub(super) fn original_sharing(&mut self) -> Option<Option<Word>> {
        if self.eat_word("sharing") {
            self.expect(TokenKind::Equal).ok()?;
        }
        match [Word::Private, Word::Shared, Word::Default]
            .into_iter()
            .find(|word| self.eat_word(word.spelling()))
        {
            Some(word) => Some(Some(word).filter(|&word| word != Word::Default)),
            None => self.refuse(self.token.span, "expected 'default', 'private' or 'shared'"),
        }
    }

    /// Whether a worksharing construct may reduce onto a variable that the region around it makes private.
    pub(super) fn allows_private_originals(&self, clause: &ParsedClause) -> bool {
        clause.kind == OmpReduction && !clause.has(Word::Shared) && self.has_openmp_6()
    }

    /// The reductions of a worksharing construct that is being built, for which each thread has its own original.
    pub(super) fn private_originals(
        &self,
        header: &Header,
        clauses: Clauses,
        is_scanned: bool,
    ) -> Vec<Reduction> {
        let Some(innermost) = self.regions.current.filter(|_| header.leaves.len() == clauses.leaves.len())
        else {
            return Vec::new();
        };
        let around = self.regions.all[innermost + 1 - header.leaves.len()].parent;
        let mut found = Vec::new();
        for clause in clauses.peek(&[OmpReduction]).filter(|clause| clause.has(Word::Inscan) == is_scanned) {
            let is_private = |item: &Item| {
                let is_known =
                    !is_behind_pointer(&self.unit, item) && !self.is_shared_by_team(item.variable, around);
                clause.has(Word::Private) || (is_known && !clause.has(Word::Shared))
            };
            found.extend(self.reductions_of(clause).into_iter().filter(|it| is_private(&it.item)));
        }
        found
    }

    /// The steps of a construct, after which each thread's original has had the whole team's result folded in.
    pub(super) fn onto_private_originals(
        &mut self,
        reductions: Vec<Reduction>,
        mut steps: Vec<Step>,
        span: Span,
    ) -> Vec<Step> {
        if reductions.is_empty() {
            return steps;
        }
        let (mut sum, barrier) = (Work::of(Construct::Barrier), || Step::construct(Construct::Barrier));
        let [mut start, mut add, mut take] = [const { Vec::new() }; 3];
        let mut totals = Vec::new();
        for Reduction { item, op } in &reductions {
            let elements = self.elements_of(item, &mut sum.before);
            let pointer = self.team_row(&elements, &mut sum);
            let (total, section) =
                (Row::Many(term(pointer)), Range { start: self.long(0, span), length: elements.count });
            totals.push(Reduction {
                item: Item { section: vec![section], ..self.whole_item(pointer, span) },
                op: *op,
            });
            start.push(self.copy_row(&elements, &total, &elements.own));
            add.push(self.copy_row(&elements, &total, &elements.own));
            take.push(self.copy_row(&elements, &elements.own, &total));
        }
        let is_other = || query("omp_get_thread_num");
        let adding = Scope {
            sharing: Sharing { reductions: totals, ..Sharing::default() },
            over_threads: true,
            ..Scope::around(self.statement_of(is_other().then(add), span))
        };
        let meet =
            vec![(!is_other()).then(start), barrier(), Step::construct(Construct::Scope(adding)), barrier()];
        steps.extend([sum.before, meet, take, sum.after].concat());
        vec![Step::reducing(&reductions, steps)]
    }

    /// `body` with the copy for a reduction over teams whose initializer reads `omp_orig`. Teams cannot wait for
    /// each other, so each starts from the value that `before` keeps, and folds its result in under a lock.
    pub(super) fn reduced_in_turn(
        &mut self,
        reduction: &Reduction,
        body: StmtId,
        before: &mut Vec<Step>,
    ) -> StmtId {
        let ReductionOp::Declared { combiner, initializer: Some(initializer), .. } = reduction.op else {
            return body;
        };
        let (elements, span) = (self.elements_of(&reduction.item, before), reduction.item.span);
        let (original, kept) = (self.original_row(&elements, before), self.spare_row(&elements, before));
        before.push(self.copy_row(&elements, &kept, &elements.own));
        let [start, fold] = [(initializer, [&elements.own, &kept]), (combiner, [&original, &elements.own])]
            .map(|(function, rows)| {
                self.each_element(&elements, |p, index| {
                    let operands = rows.map(|row| row.at(index).address()).into();
                    vec![Step::Do(Term::Call(Box::new(p.function_term(function, span)), operands))]
                })
            });
        let fold =
            Construct::Critical { body: self.statement_of(fold, span), name: Some(self.intern(".original")) };
        let steps = vec![start, Step::Node(body), Step::construct(fold)];
        self.statement_of(
            Step::with_privates(vec![elements.private(false, false)], steps),
            self.unit[body].span,
        )
    }
}
