//! Loop transformations. Each writes new canonical loops over the numbers of the old ones' iterations.

use ast::{ExprId, LoopHints, StmtId, StmtKind, Type};
use directives::Clause::*;
use directives::{Association, Leaf};
use preprocess::TokenKind;
use source::Span;

use super::header::Header;
use super::nest::{Counted, Nest, Setting};
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use ast::shapes::statements;

pub(super) fn is_transformation(leaf: Leaf) -> bool {
    use Leaf::*;
    matches!(leaf, OmpTile | OmpStripe | OmpSplit | OmpUnroll | OmpInterchange | OmpFuse | OmpReverse)
}

/// A generated loop without its body.
struct Level {
    counter: ast::VariableId,
    range: [Term; 3],
    hints: LoopHints,
}

/// The directives of `apply` clauses, each with the number of the generated loop that it applies to.
type Applied = Vec<(usize, Header)>;

impl Parser<'_> {
    /// The statement that `statement` becomes.
    pub(super) fn transform(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let result = match header.directive.outermost() {
            Leaf::OmpTile => self.tile(header, statement, false),
            Leaf::OmpStripe => self.tile(header, statement, true),
            Leaf::OmpUnroll => self.unroll(header, statement),
            Leaf::OmpInterchange => self.interchange(header, statement),
            Leaf::OmpReverse => self.reverse(header, statement),
            Leaf::OmpSplit => self.split(header, statement),
            Leaf::OmpFuse => self.fuse(header, statement),
            _ => {
                let applied = self.applied(header, &[("identity", 1)])?;
                self.apply(&applied, 0, statement)
            }
        };
        result.inspect(|_| self.refuse_unused_clauses(header))
    }

    fn measured_nest(
        &mut self,
        header: &Header,
        statement: StmtId,
        depth: usize,
    ) -> Option<(Nest, Vec<Counted>)> {
        let mut nest = self.loop_nest(header, statement, depth)?;
        self.require_regular(&nest, header.directive)?;
        let loops = self.measure(&mut nest, header.span);
        Some((nest, loops))
    }

    fn level(&mut self, range: [Term; 3], span: Span) -> Level {
        Level { counter: self.new_counter(span), range, hints: LoopHints::default() }
    }

    /// Sets an old counter in the body of a generated loop.
    fn entry(&mut self, old: Counted, position: impl Into<Term>, span: Span) -> Step {
        let statement = self.statement_of(old.enter(position), span);
        self.openmp.entries.insert(statement, old.counter);
        Step::Node(statement)
    }

    fn level_over(&mut self, count: impl Into<Term>, span: Span) -> Level {
        self.level([term(0), count.into(), term(1)], span)
    }

    /// Nests `body` in the levels, which are the generated loops from number `first` on.
    fn nested_in(
        &mut self,
        levels: Vec<Level>,
        body: Vec<Step>,
        applied: &Applied,
        first: usize,
        span: Span,
    ) -> Option<StmtId> {
        let mut statement = self.block_of(body, span);
        for (index, Level { counter, range, hints }) in levels.into_iter().enumerate().rev() {
            statement =
                self.statement_of(Step::For(counter, range, hints, vec![Step::Node(statement)]), span);
            statement = self.apply(applied, first + index, statement)?;
        }
        Some(statement)
    }

    fn apply(&mut self, applied: &Applied, index: usize, statement: StmtId) -> Option<StmtId> {
        match applied.iter().find(|(to, _)| *to == index) {
            Some((_, header)) => self.transform(header, statement),
            None => Some(statement),
        }
    }

    /// The statement that runs generated loops. A directive around it takes the loops apart again.
    fn in_setting(&mut self, header: &Header, setting: Setting, loops: StmtId) -> StmtId {
        let (mut steps, mut own) = (setting.prelude.clone(), Vec::new());
        steps.push(Step::Node(loops));
        for (counter, finish) in &setting.counters {
            if header.start.precedes(*counter) {
                own.push(self.implicit_copy(*counter, header.span, false));
            } else {
                steps.push(finish.clone());
            }
        }
        let statement = self.statement_of(Step::with_privates(own, vec![Step::Block(steps)]), header.span);
        self.openmp.generated.insert(statement, (setting, loops));
        statement
    }

    fn generate(
        &mut self,
        header: &Header,
        nest: Nest,
        levels: Vec<Level>,
        mut body: Vec<Step>,
        applied: &Applied,
    ) -> Option<StmtId> {
        body.push(Step::Node(nest.body));
        let loops = self.nested_in(levels, body, applied, 0, header.span)?;
        Some(self.in_setting(header, nest.setting, loops))
    }

    /// `tile` has the grid outside, and `stripe` the offsets.
    fn tile(&mut self, header: &Header, statement: StmtId, stripes: bool) -> Option<StmtId> {
        let (sizes, span) = (header.all().get(OmpSizes)?.values(), header.span);
        let names = if stripes { ["offsets", "grid"] } else { ["grid", "intratile"] };
        let applied = self.applied(header, &names.map(|name| (name, sizes.len())))?;
        let (mut nest, loops) = self.measured_nest(header, statement, sizes.len())?;
        let (mut outer, mut inner, mut body) = (Vec::new(), Vec::new(), Vec::new());
        for (each, &size) in loops.iter().zip(sizes) {
            let size = self.held(term(size).to(Type::LONG), &mut nest.setting.prelude, span);
            let size = self.held(term(size).max(1), &mut nest.setting.prelude, span);
            let (around, within) = if stripes {
                self.stripe_levels(each.count, size, span)
            } else {
                self.tile_levels(each.count, size, span)
            };
            body.push(self.entry(*each, within.counter, span));
            outer.push(around);
            inner.push(within);
        }
        outer.extend(inner);
        self.generate(header, nest, outer, body, &applied)
    }

    fn tile_levels(&mut self, count: ExprId, size: ExprId, span: Span) -> (Level, Level) {
        let grid = self.level([term(0), term(count), term(size)], span);
        let is_even = self.fold_integer(count).zip(self.fold_integer(size)).is_some_and(|(a, b)| a % b == 0);
        let end = term(grid.counter) + size;
        let tile =
            self.level([term(grid.counter), if is_even { end } else { end.min(count) }, term(1)], span);
        (grid, tile)
    }

    fn stripe_levels(&mut self, count: ExprId, size: ExprId, span: Span) -> (Level, Level) {
        let offsets = self.level_over(size, span);
        let grid = self.level([term(offsets.counter), term(count), term(size)], span);
        (offsets, grid)
    }

    fn unroll(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        /// More copies than this only cost time to compile.
        const MOST_COPIES: i128 = 1024;
        let (clauses, span) = (header.all(), header.span);
        let is_partial = clauses.get(OmpPartial).is_some();
        let applied = self.applied(header, &[("unrolled", is_partial.into())])?;
        let (nest, loops) = self.measured_nest(header, statement, 1)?;
        let hints = |copies: i128| LoopHints {
            unroll: Some(copies.clamp(1, MOST_COPIES) as u16),
            independent: false,
        };
        if is_partial {
            let factor = clauses.value(OmpPartial).and_then(|factor| self.fold_integer(factor)).unwrap_or(2);
            let (size, whole) = (self.long(factor, span), self.level_over(loops[0].count, span));
            let (grid, tile) = self.tile_levels(loops[0].count, size, span);
            let (setting, body) =
                (nest.setting.clone(), vec![loops[0].enter(whole.counter), Step::Node(nest.body)]);
            let enter = vec![self.entry(loops[0], tile.counter, span)];
            let tiled = self.generate(
                header,
                nest,
                vec![grid, Level { hints: hints(factor), ..tile }],
                enter,
                &applied,
            )?;
            if !applied.is_empty() {
                return Some(tiled);
            }
            // Unless a directive needs the generated loop, the optimiser does better with a hint on one loop.
            let hinted =
                self.nested_in(vec![Level { hints: hints(factor), ..whole }], body, &applied, 0, span)?;
            let hinted = self.in_setting(header, setting, hinted);
            self.openmp.generated.insert(hinted, self.openmp.generated[&tiled].clone());
            return Some(hinted);
        }
        let (count, mut level) = (self.fold_integer(loops[0].count), self.level_over(loops[0].count, span));
        if self.flag(clauses, OmpFull) {
            let Some(count) = count else {
                return self.refuse(span, "'full' needs a loop with a constant number of iterations");
            };
            level.hints = hints(count);
        }
        let enter = vec![loops[0].enter(level.counter)];
        let unrolled = self.generate(header, nest, vec![level], enter, &applied)?;
        // No loop is left for another directive.
        self.openmp.generated.remove(&unrolled);
        Some(unrolled)
    }

    fn constants(&self, values: &[ExprId]) -> Vec<usize> {
        values.iter().filter_map(|&value| usize::try_from(self.fold_integer(value)?).ok()).collect()
    }

    fn interchange(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let order =
            header.all().get(OmpPermutation).map_or(vec![2, 1], |clause| self.constants(clause.values()));
        if order.len() < 2 || !(1..=order.len()).all(|number| order.contains(&number)) {
            return self.refuse(
                header.span,
                "'permutation' lists each number from 1 to its length, which is at least 2",
            );
        }
        let applied = self.applied(header, &[("interchanged", order.len())])?;
        let (nest, loops) = self.measured_nest(header, statement, order.len())?;
        let levels: Vec<_> =
            order.iter().map(|&number| self.level_over(loops[number - 1].count, header.span)).collect();
        let body = order
            .iter()
            .zip(&levels)
            .map(|(&number, level)| self.entry(loops[number - 1], level.counter, header.span))
            .collect();
        self.generate(header, nest, levels, body, &applied)
    }

    fn reverse(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let applied = self.applied(header, &[("reversed", 1)])?;
        let (nest, loops) = self.measured_nest(header, statement, 1)?;
        let level = self.level_over(loops[0].count, header.span);
        let body = vec![self.entry(loops[0], term(loops[0].count) - 1 - level.counter, header.span)];
        self.generate(header, nest, vec![level], body, &applied)
    }

    /// counts := (integer | "omp_fill") ("," …)*
    fn split(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let (clause, span) = (header.all().get(OmpCounts)?, header.span);
        let counts = self.reread(&clause.argument, |p| {
            p.comma_list(|p| match p.eat_word("omp_fill") {
                true => Some(None),
                false => p.clause_value(OmpCounts, directives::Value::NonNegative).map(Some),
            })
        })?;
        if counts.iter().filter(|count| count.is_none()).count() != 1 {
            return self.refuse(clause.span, "'counts' needs 'omp_fill' exactly once");
        }
        let applied = self.applied(header, &[("split", counts.len())])?;
        let (mut nest, loops) = self.measured_nest(header, statement, 1)?;
        let repeated = self.repeatable(nest.body);
        let prelude = &mut nest.setting.prelude;
        let counts: Vec<_> = counts
            .into_iter()
            .map(|it| it.map(|it| self.held(term(it).to(Type::LONG), prelude, span)))
            .collect();
        let (fixed, count) = (counts.iter().flatten().fold(term(0), |sum, &it| sum + it), loops[0].count);
        let (mut begin, mut parts) = (self.long(0, span), Vec::new());
        for (index, length) in counts.into_iter().enumerate() {
            let length = length.map_or((term(count) - fixed.clone()).max(0), term);
            let end = self.held((term(begin) + length).min(count), &mut nest.setting.prelude, span);
            let level = self.level([term(std::mem::replace(&mut begin, end)), term(end), term(1)], span);
            let body = vec![self.entry(loops[0], level.counter, span), Step::Node(repeated)];
            parts.push(Step::Node(self.nested_in(vec![level], body, &applied, index, span)?));
        }
        let sequence = self.statement_of(Step::Block(parts), span);
        Some(self.in_setting(header, nest.setting, sequence))
    }

    /// Appends the loops of a sequence.
    fn loop_sequence(
        &mut self,
        statement: StmtId,
        setting: &mut Setting,
        loops: &mut Vec<StmtId>,
    ) -> Option<()> {
        if let Some((own, inner)) = self.generated(statement).cloned() {
            setting.add(own);
            return self.loop_sequence(inner, setting, loops);
        }
        match self.unit[statement].kind {
            _ if self.for_parts(statement).is_some() => loops.push(statement),
            StmtKind::Block(_) => {
                for inner in statements(&self.unit, statement) {
                    self.loop_sequence(inner, setting, loops)?;
                }
            }
            _ if self.has_invalid_part(statement) => return None,
            _ => {
                return self
                    .refuse(self.unit[statement].span, "'fuse' needs a block that holds only 'for' loops");
            }
        }
        Some(())
    }

    fn fuse(&mut self, header: &Header, statement: StmtId) -> Option<StmtId> {
        let (mut setting, mut sequence, span) = (Setting::default(), Vec::new(), header.span);
        self.loop_sequence(statement, &mut setting, &mut sequence)?;
        let range =
            header.all().get(OmpLooprange).map_or(vec![1, sequence.len()], |it| self.constants(it.values()));
        let range = match range[..] {
            [first, count] if (1..=sequence.len().saturating_sub(first - 1)).contains(&count) => {
                first - 1..first - 1 + count
            }
            [_, _] => {
                return self
                    .refuse(span, format!("'fuse' asks for more loops than the {} here", sequence.len()));
            }
            _ => return self.refuse(span, "'looprange' takes the number of the first loop, and a count"),
        };
        let applied = self.applied(header, &[("fused", 1)])?;
        // A loop before the fused ones may set their bounds, unless a directive around needs all bounds first.
        let (mut own, counter) = (Setting::default(), self.new_counter(span));
        let (mut longest, mut body) = (self.long(0, span), Vec::new());
        for &each in &sequence[range.clone()] {
            let (nest, loops) = self.measured_nest(header, each, 1)?;
            own.add(nest.setting);
            longest = self.held(term(longest).max(loops[0].count), &mut own.prelude, span);
            body.push(
                term(counter)
                    .below(loops[0].count)
                    .then(vec![loops[0].enter(counter), Step::Once(nest.body)]),
            );
        }
        let level = Level { counter, range: [term(0), term(longest), term(1)], hints: LoopHints::default() };
        let fused = self.nested_in(vec![level], body, &applied, 0, span)?;
        sequence.splice(range, [self.in_setting(header, own, fused)]);
        let sequence = self.block_of(sequence.into_iter().map(Step::Node).collect(), span);
        Some(self.in_setting(header, setting, sequence))
    }

    /// apply := (group ("(" number ("," number)* ")")? ":")? directive ("," directive)*
    ///
    /// `groups` name the generated loops in order, each with how many it has.
    fn applied(&mut self, header: &Header, groups: &[(&str, usize)]) -> Option<Applied> {
        let mut applied = Applied::new();
        for clause in header.all().each(&[OmpApply]) {
            self.reread(&clause.argument, |p| {
                let named =
                    groups.iter().position(|(name, _)| p.word() == *name && p.argument_extent().1 > 0);
                let group = match named {
                    Some(group) => group,
                    None if groups.len() == 1 && p.argument_extent().1 == 0 => 0,
                    None => {
                        let names: Vec<_> = groups.iter().map(|(name, _)| format!("'{name}:'")).collect();
                        return p.refuse(p.token.span, format!("expected {} here", names.join(" or ")));
                    }
                };
                let mut numbers: Vec<_> = (1..=groups[group].1 as i128).collect();
                if named.is_some() {
                    p.advance();
                    if p.at(TokenKind::LeftParen) {
                        let number =
                            |p: &mut Self| p.clause_constant(OmpApply, directives::Value::PositiveConstant);
                        numbers = p.directive_parentheses(|p| p.comma_list(number))?;
                    }
                    p.expect(TokenKind::Colon).ok()?;
                }
                let headers = p.comma_list(|p| p.inner_header(p.position()..p.end_of_argument(true)))?;
                if headers.len() != numbers.len() || numbers.iter().any(|&it| it > groups[group].1 as i128) {
                    return p.refuse(
                        clause.span,
                        "'apply' needs one directive for each generated loop that it names",
                    );
                }
                let first: usize = groups[..group].iter().map(|group| group.1).sum();
                for (number, mut inner) in numbers.into_iter().zip(headers) {
                    let (leaf, index) = (inner.directive.outermost(), first + number as usize - 1);
                    if !is_transformation(leaf) && leaf != Leaf::OmpNothing {
                        let is_loop = inner.directive.association() == Association::Loop;
                        let problem =
                            if is_loop { "is no loop transformation" } else { "applies to no loop" };
                        return p.refuse(inner.span, format!("'{}' {problem}", inner.directive));
                    }
                    if applied.iter().any(|(other, _)| *other == index) {
                        return p.refuse(inner.span, "this generated loop already has a directive");
                    }
                    inner.start = header.start;
                    applied.push((index, inner));
                }
                Some(())
            })?;
        }
        Some(applied)
    }
}
