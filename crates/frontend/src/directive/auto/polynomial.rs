//! Integer polynomials over loop counters and values that a loop does not change.

use std::collections::BTreeMap;

/// A counter or an invariant value, by its number in the analysis.
pub type Symbol = usize;

/// Beyond these, arithmetic gives up, which keeps the analysis quick and its constants within `long`.
const MOST_TERMS: usize = 32;
const LARGEST: i64 = 1 << 48;

/// Each term is a sorted product of symbols with a factor that is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(BTreeMap<Vec<Symbol>, i64>);

impl Polynomial {
    fn from_terms(terms: impl IntoIterator<Item = (Vec<Symbol>, i64)>) -> Option<Polynomial> {
        let mut sum = BTreeMap::<_, i64>::new();
        for (mut symbols, factor) in terms {
            symbols.sort_unstable();
            let total = sum.entry(symbols).or_default();
            *total = total.checked_add(factor).filter(|total| (-LARGEST..LARGEST).contains(total))?;
        }
        sum.retain(|_, factor| *factor != 0);
        (sum.len() <= MOST_TERMS).then_some(Polynomial(sum))
    }

    pub fn constant(value: i64) -> Option<Polynomial> {
        Polynomial::from_terms([(Vec::new(), value)])
    }

    pub fn symbol(symbol: Symbol) -> Polynomial {
        Polynomial([(vec![symbol], 1)].into())
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Symbol], i64)> {
        self.0.iter().map(|(symbols, &factor)| (&symbols[..], factor))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms().try_fold(0, |_, (symbols, factor)| symbols.is_empty().then_some(factor))
    }

    pub fn mentions(&self, test: impl Fn(Symbol) -> bool) -> bool {
        self.0.keys().flatten().any(|&symbol| test(symbol))
    }

    pub fn plus(&self, other: &Polynomial) -> Option<Polynomial> {
        Polynomial::from_terms(self.0.clone().into_iter().chain(other.0.clone()))
    }

    pub fn minus(&self, other: &Polynomial) -> Option<Polynomial> {
        self.plus(&other.scaled(-1)?)
    }

    pub fn offset(&self, by: i64) -> Option<Polynomial> {
        self.plus(&Polynomial::constant(by)?)
    }

    pub fn scaled(&self, by: i64) -> Option<Polynomial> {
        self.times(&Polynomial::constant(by)?)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let products = self
            .terms()
            .flat_map(|(a, x)| other.terms().map(move |(b, y)| Some(([a, b].concat(), x.checked_mul(y)?))));
        Polynomial::from_terms(products.collect::<Option<Vec<_>>>()?)
    }

    /// The `(coefficient, rest)` of `coefficient * symbol + rest`, if the symbol occurs only linearly.
    pub fn split(&self, symbol: Symbol) -> Option<(Polynomial, Polynomial)> {
        let (mut coefficient, mut rest) = (Polynomial::default(), Polynomial::default());
        for (symbols, factor) in self.terms() {
            let others: Vec<_> = symbols.iter().copied().filter(|&other| other != symbol).collect();
            match symbols.len() - others.len() {
                0 => rest.0.insert(others, factor),
                1 => coefficient.0.insert(others, factor),
                _ => return None,
            };
        }
        Some((coefficient, rest))
    }

    /// What is left when the terms that are plainly multiples of `modulus` are taken away.
    pub fn without_multiples_of(
        &self,
        modulus: &Polynomial,
        is_counter: impl Fn(Symbol) -> bool,
    ) -> Option<Polynomial> {
        let mut rest = self.clone();
        if let [(symbols, factor)] = modulus.terms().collect::<Vec<_>>()[..] {
            let count = |among: &[Symbol], symbol| among.iter().filter(|&&other| other == symbol).count();
            rest.0.retain(|own, by| {
                *by % factor != 0 || symbols.iter().any(|&symbol| count(own, symbol) < count(symbols, symbol))
            });
            return Some(rest);
        }
        for &counter in self.0.keys().flatten().filter(|&&symbol| is_counter(symbol)) {
            if let Some((_, without)) = rest.split(counter).filter(|(coefficient, _)| coefficient == modulus)
            {
                rest = without;
            }
        }
        Some(rest)
    }
}
