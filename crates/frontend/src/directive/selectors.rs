//! Context selectors, and choosing among the things that have one.
//!
//! One tree serves the host and the device. Where they choose differently, the choice is a test of
//! `omp_is_initial_device()`, which each side's lowering folds.

use ast::{CompareOp, ExprId};
use directives::Clause::OmpMatch;
use directives::{Language, Leaf, Value};
use preprocess::TokenKind;
use source::Span;

use super::regions::{Detail, Region};
use super::synthesis::{Term, query, term};
use crate::parser::Parser;

/// For the host, and for the device.
type Sides = [bool; 2];

#[derive(Clone)]
struct Trait {
    /// Its set, name and properties, for comparing selectors.
    text: String,
    holds: Sides,
    /// What must also be true when the program runs.
    condition: Option<Term>,
    score: u128,
    /// For `kind`, `arch` and `isa`: it scores this power of two, above all the constructs.
    rank: Option<usize>,
    /// The string that `uid` names.
    uid: Option<ExprId>,
}

impl Trait {
    fn plain(text: String, holds: Sides) -> Trait {
        Trait { text, holds, condition: None, score: 0, rank: None, uid: None }
    }
}

#[derive(Clone, Default)]
pub(super) struct Selector {
    constructs: Vec<Leaf>,
    /// What the `simdlen` of the `simd` loop around must be a multiple of.
    simdlen: Option<i128>,
    /// Where the properties of `simd` stand.
    pub simd_properties: Option<Span>,
    traits: Vec<Trait>,
}

impl Selector {
    pub fn and(mut self, other: &Selector) -> Selector {
        self.constructs.extend(&other.constructs);
        self.simdlen = self.simdlen.max(other.simdlen);
        self.traits.extend(other.traits.iter().cloned());
        self
    }

    pub fn can_hold(&self) -> bool {
        (0..2).any(|side| self.traits.iter().all(|each| each.holds[side]))
    }

    pub fn has(&self, construct: Leaf) -> bool {
        self.constructs.contains(&construct)
    }

    pub fn keep_to_host(&mut self) {
        self.traits.push(Trait::plain(String::new(), [true, false]));
    }

    fn score(&self, side: usize, context: &[Leaf]) -> Option<u128> {
        let power = |exponent: usize| 1u128 << exponent.min(100);
        let (mut score, mut end) = (1, context.len());
        for construct in self.constructs.iter().rev() {
            end = context[..end].iter().rposition(|leaf| leaf == construct)?;
            score += power(end);
        }
        let each = |each: &Trait| {
            each.holds[side].then(|| each.rank.map_or(each.score, |rank| power(context.len() + rank)))
        };
        Some(score + self.traits.iter().map(each).sum::<Option<u128>>()?)
    }

    fn is_within(&self, other: &Selector) -> bool {
        self.constructs.iter().all(|leaf| other.constructs.contains(leaf))
            && self
                .traits
                .iter()
                .all(|each| each.text.is_empty() || other.traits.iter().any(|its| its.text == each.text))
    }

    fn condition(&self) -> Option<Term> {
        self.traits.iter().filter_map(|each| each.condition.clone()).reduce(Term::and)
    }
}

pub(super) enum Choice {
    /// The candidate with this index, or none.
    Made(Option<usize>),
    Test(Term, Box<[Choice; 2]>),
}

impl Choice {
    pub fn includes(&self, wanted: &impl Fn(Option<usize>) -> bool) -> bool {
        match self {
            Choice::Made(made) => wanted(*made),
            Choice::Test(_, choices) => choices.iter().any(|choice| choice.includes(wanted)),
        }
    }
}

/// The candidates that can hold, best first, up to the first that always does.
fn ranking(selectors: &[&Selector], side: usize, context: &[Leaf], lanes: i128) -> Vec<usize> {
    let fitting =
        (0..selectors.len()).filter(|&it| selectors[it].simdlen.is_none_or(|wanted| lanes % wanted == 0));
    let holding: Vec<_> = fitting.filter_map(|it| Some((it, selectors[it].score(side, context)?))).collect();
    let is_outdone = |own: &Selector| {
        holding.iter().any(|&(it, _)| own.is_within(selectors[it]) && !selectors[it].is_within(own))
    };
    let mut ranked = holding.clone();
    ranked.sort_by_key(|&(it, score)| std::cmp::Reverse(if is_outdone(selectors[it]) { 0 } else { score }));
    let sure = ranked.iter().position(|&(it, _)| selectors[it].condition().is_none());
    ranked.iter().take(sure.map_or(ranked.len(), |sure| sure + 1)).map(|&(it, _)| it).collect()
}

impl Parser<'_> {
    pub(super) fn choose(&self, selectors: &[&Selector], in_dispatch: bool) -> Choice {
        let mut context: Vec<_> = in_dispatch.then_some(Leaf::OmpDispatch).into_iter().collect();
        context.extend(
            self.regions.enclosing().map(|region| region.leaf).take_while(|&leaf| leaf != Leaf::OmpTarget),
        );
        let is_offloaded = self.regions.enclosing().any(|region| region.leaf == Leaf::OmpTarget);
        context.push(Leaf::OmpTarget);
        context.reverse();
        let simdlen =
            |region: &Region| if let Detail::Simd(lanes) = region.detail { Some(lanes) } else { None };
        let lanes = self.regions.enclosing().find_map(simdlen).unwrap_or(1);
        let host = ranking(selectors, 0, &context[usize::from(!is_offloaded)..], lanes);
        let device = ranking(selectors, 1, &context, lanes);
        let chain = |ranked: &[usize]| {
            ranked.iter().rev().fold(Choice::Made(None), |rest, &index| match selectors[index].condition() {
                Some(condition) => Choice::Test(condition, Box::new([Choice::Made(Some(index)), rest])),
                None => Choice::Made(Some(index)),
            })
        };
        if host == device {
            return chain(&host);
        }
        Choice::Test(query("omp_is_initial_device"), Box::new([chain(&host), chain(&device)]))
    }

    /// selector := set "=" "{" trait ("," trait)* "}" ("," …)*
    pub(super) fn selector(&mut self) -> Option<Selector> {
        let (mut selector, mut sets) = (Selector::default(), Vec::new());
        self.comma_list(|p| {
            let (set, span) = (p.word().to_owned(), p.token.span);
            if !matches!(&*set, "construct" | "device" | "target_device" | "implementation" | "user") {
                return p.refuse(
                    span,
                    "expected 'construct', 'device', 'target_device', 'implementation' or 'user'",
                );
            }
            if sets.contains(&set) {
                return p.refuse(span, format!("'{set}' can appear only once in a selector"));
            }
            p.advance();
            p.expect(TokenKind::Equal).and_then(|_| p.expect(TokenKind::LeftBrace)).ok()?;
            if set == "construct" {
                selector.constructs = p.comma_list(|p| p.construct_trait(&mut selector))?;
            } else {
                let mut device = None;
                let mut traits = p.comma_list(|p| p.context_trait(&set, &mut device))?;
                if set == "target_device" {
                    traits.iter_mut().for_each(|each| on_target_device(each, device));
                }
                selector.traits.extend(traits);
            }
            sets.push(set);
            p.expect(TokenKind::RightBrace).ok()
        })?;
        Some(selector)
    }

    fn construct_trait(&mut self, selector: &mut Selector) -> Option<Leaf> {
        let found = Leaf::lookup(Language::OpenMp, &[self.word()]);
        let (leaf, _) = found.or_else(|| self.refuse(self.token.span, "expected the name of a construct"))?;
        self.advance();
        if self.at(TokenKind::LeftParen) {
            if leaf != Leaf::OmpSimd {
                return self.refuse(self.token.span, format!("'{leaf}' has no properties in a selector"));
            }
            selector.simd_properties = Some(self.token.span);
            self.directive_parentheses(|p| {
                while !p.at(TokenKind::RightParen) {
                    p.simd_property(selector)?;
                    p.eat(TokenKind::Comma);
                }
                Some(())
            })?;
        }
        Some(leaf)
    }

    /// A clause of `declare simd`. A call in a `simd` loop has no mask, and promises nothing of its arguments.
    fn simd_property(&mut self, selector: &mut Selector) -> Option<()> {
        let (first, span, name) = (self.position(), self.token.span, self.word().to_owned());
        if !matches!(&*name, "simdlen" | "notinbranch" | "inbranch" | "uniform" | "linear" | "aligned") {
            return self.refuse(span, "expected a clause of 'declare simd'");
        }
        self.advance();
        if name == "simdlen" {
            selector.simdlen =
                Some(self.directive_parentheses(|p| p.clause_constant(OmpMatch, Value::PositiveConstant))?);
        } else {
            self.skip_parentheses();
        }
        let holds = matches!(&*name, "simdlen" | "notinbranch");
        selector.traits.push(Trait::plain(self.text_of(first..self.position()), [holds; 2]));
        Some(())
    }

    /// name ("(" ("score" "(" constant ")" ":")? property ("," property)* ")")?
    fn context_trait(&mut self, set: &str, device: &mut Option<ExprId>) -> Option<Trait> {
        let (first, name, span) = (self.position(), self.word().to_owned(), self.token.span);
        self.expect_identifier().ok()?;
        let rank = ["kind", "arch", "isa"].iter().position(|it| *it == name);
        let mut found = Trait { rank, ..Trait::plain(String::new(), [true; 2]) };
        if set == "implementation" && !self.at(TokenKind::LeftParen) {
            found.holds = [self.openmp.requirements.contains(&name); 2];
        } else {
            self.directive_parentheses(|p| {
                if p.peek(1).kind == TokenKind::LeftParen && p.eat_word("score") {
                    let score =
                        p.directive_parentheses(|p| p.clause_constant(OmpMatch, Value::NonNegativeConstant))?;
                    found.score = score.min(u64::MAX.into()) as u128;
                    p.expect(TokenKind::Colon).ok()?;
                }
                match (set, &*name) {
                    ("user", "condition") => {
                        let condition = p.directive_expression()?;
                        let condition = p.condition(condition);
                        let known = p.fold_integer(condition);
                        (found.holds, found.condition) =
                            ([known != Some(0); 2], known.is_none().then_some(term(condition)));
                    }
                    ("target_device", "device_num") => {
                        *device = Some(p.clause_value(OmpMatch, Value::Integer)?)
                    }
                    ("target_device", "uid") => {
                        let uid = p.property_text().into_bytes();
                        found.uid = Some(p.string(uid, preprocess::literal::Encoding::Plain, span));
                    }
                    _ => {
                        for holds in p.comma_list(|p| p.property(set, &name, span))? {
                            found.holds = [0, 1].map(|side| found.holds[side] && holds[side]);
                        }
                    }
                }
                Some(())
            })?;
        }
        found.text = format!("{set} {}", self.text_of(first..self.position()).replace('"', ""));
        Some(found)
    }

    pub(super) fn text_of(&self, tokens: std::ops::Range<usize>) -> String {
        self.tokens
            .get(tokens)
            .unwrap_or_default()
            .iter()
            .map(|&token| self.spellings.display(token))
            .collect()
    }

    fn property_text(&mut self) -> String {
        let (first, end) = (self.position(), self.end_of_argument(true));
        self.seek(end);
        self.text_of(first..end).replace('"', "")
    }

    fn property(&mut self, set: &str, name: &str, span: Span) -> Option<Sides> {
        let property = self.property_text();
        let is_required = |text: String| [self.openmp.requirements.contains(&text); 2];
        Some(match (set.trim_start_matches("target_"), name, &*property) {
            (.., "") => return self.refuse(span, format!("'{name}' needs a property")),
            ("device", "kind", kind) => {
                [matches!(kind, "any" | "host" | "cpu"), matches!(kind, "any" | "nohost" | "gpu")]
            }
            ("device", "arch", arch) => {
                [matches!(arch, "x86" | "x86_64"), matches!(arch, "nvptx" | "nvptx64")]
            }
            ("device", "isa", isa) => {
                let name = format!("__{}__", isa.to_uppercase().replace(['.', '-'], "_"));
                [
                    self.options.target_macros.iter().any(|it| it.split('=').next() == Some(&name)),
                    isa == "sm_70",
                ]
            }
            ("implementation", "vendor", vendor) => [vendor == "pragmacc"; 2],
            ("implementation", "extension", _) => [false; 2],
            ("implementation", "requires", _) => is_required(property),
            ("implementation", "atomic_default_mem_order", _) => is_required(format!("{name}({property})")),
            _ => return self.refuse(span, format!("'{name}' is not a trait of '{set}'")),
        })
    }
}

/// The trait describes the device that a `target` construct would use, which is known only at run time.
fn on_target_device(each: &mut Trait, device: Option<ExprId>) {
    let (number, count) =
        (device.map_or(query("omp_get_default_device"), term), query("omp_get_num_devices"));
    if let Some(uid) = each.uid {
        let named = Term::Routine("omp_get_device_from_uid", ast::Type::INT, vec![term(uid)]);
        let is_valid = number.clone().compare(CompareOp::GreaterEqual, -1);
        each.condition = Some(is_valid.and(named.equals(number.clone().equals(-1).select(count, number))));
        return;
    }
    let is_device =
        number.clone().compare(CompareOp::GreaterEqual, 0).and(number.clone().below(count.clone()));
    let exists =
        number.clone().compare(CompareOp::GreaterEqual, -1).and(number.compare(CompareOp::LessEqual, count));
    each.condition = match each.holds {
        [true, false] => Some(exists.and(!is_device)),
        [false, true] => Some(is_device),
        _ => device.map(|_| exists),
    };
    each.holds = [each.holds.contains(&true); 2];
}
