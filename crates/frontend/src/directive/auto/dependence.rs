//! Whether two iterations of a loop can touch the same memory, one of them to write it.
//!
//! Each test comes down to polynomials that must not be negative. Those that are constant are decided here,
//! and the rest at run time. For two accesses to one array, with `i` the loop's counter:
//!
//! - **Own part:** both are `c * i + rest`, and all values of the rests lie within less than `c`.
//! - **Own column:** the same holds modulo a larger stride, as for `a[j * n + i]`.
//! - **Apart:** their ranges over the whole loop do not meet.
//!
//! One dimension of an array of arrays is enough. Accesses to different arrays must be apart, unless the
//! language promises that.

use ast::{Qualifiers, Storage, Unit};

use super::Obstacle;
use super::accesses::{Access, Accesses, Base, Meaning};
use super::polynomial::{Polynomial, Symbol};

/// Values that must all be at least zero.
pub type All = Vec<Polynomial>;
/// Each entry needs one of its alternatives to hold.
pub type Conditions = Vec<Vec<All>>;

/// More run-time tests than this would cost more than a loop is likely to gain.
const MOST_CONDITIONS: usize = 64;

impl Accesses {
    fn is_counter(&self, symbol: Symbol) -> bool {
        matches!(self.symbols[symbol], Meaning::Counter(_))
    }

    fn has_counter(&self, value: &Polynomial) -> bool {
        value.mentions(|symbol| self.is_counter(symbol))
    }

    /// The sign that a coefficient is taken to have, which `needed` then has to confirm.
    fn sign(&self, coefficient: &Polynomial, needed: &mut All) -> Option<i64> {
        let sign = coefficient
            .terms()
            .max_by_key(|(symbols, _)| symbols.len())
            .map_or(1, |(_, factor)| factor.signum());
        needed.push(coefficient.scaled(sign).filter(|_| !self.has_counter(coefficient))?);
        Some(sign)
    }

    /// The greatest value over all counters, or with a `direction` of -1 the least.
    fn extreme(&self, value: &Polynomial, direction: i64, needed: &mut All) -> Option<Polynomial> {
        let mut value = value.clone();
        for (symbol, meaning) in self.symbols.iter().enumerate().rev() {
            if let (Meaning::Counter(range), true) = (meaning, value.mentions(|other| other == symbol)) {
                let (coefficient, rest) = value.split(symbol)?;
                let end = &range.as_ref()?[usize::from(self.sign(&coefficient, needed)? == direction)];
                value = rest.plus(&coefficient.times(end)?)?;
            }
        }
        Some(value)
    }

    /// Requires that `a + size` never exceeds `b + gap`.
    fn stays_below(
        &self,
        (a, size): (&Polynomial, i64),
        b: &Polynomial,
        gap: &Polynomial,
        needed: &mut All,
    ) -> Option<()> {
        let (most, least) = (self.extreme(a, 1, needed)?, self.extreme(b, -1, needed)?);
        needed.push(least.plus(gap)?.minus(&most)?.offset(-size)?);
        Some(())
    }

    /// Requires that two accesses are less than `gap` apart, either way.
    fn stay_within(&self, [a, b]: [(&Polynomial, i64); 2], gap: &Polynomial, needed: &mut All) -> Option<()> {
        self.stays_below(a, b.0, gap, needed)?;
        self.stays_below(b, a.0, gap, needed)
    }

    fn own_part(&self, [a, b]: [(&Polynomial, i64); 2], step: i64, mut needed: All) -> Option<All> {
        let ((coefficient, a_rest), (other, b_rest)) = (a.0.split(0)?, b.0.split(0)?);
        let gap = coefficient
            .scaled(self.sign(&coefficient, &mut needed)? * step)
            .filter(|_| coefficient == other)?;
        let before = needed.len();
        self.stay_within([(&a_rest, a.1), (&b_rest, b.1)], &gap, &mut needed)?;
        // A constant gap is not likely to exceed what an inner loop of unknown length covers.
        let is_likely = gap.as_constant().is_none()
            || needed[before..]
                .iter()
                .all(|value| value.as_constant().is_some() || value.terms().all(|(_, factor)| factor > 0));
        is_likely.then_some(needed)
    }

    fn own_column(&self, [a, b]: [(&Polynomial, i64); 2], step: i64, counter: Symbol) -> Option<All> {
        let (mut needed, stride) = (All::new(), a.0.split(counter)?.0);
        let modulus = stride
            .scaled(self.sign(&stride, &mut needed)?)
            .filter(|modulus| modulus.as_constant() != Some(0))?;
        let [a_rest, b_rest] =
            [a, b].map(|(offset, _)| offset.without_multiples_of(&modulus, |symbol| self.is_counter(symbol)));
        let rests = [(&a_rest?, a.1), (&b_rest?, b.1)];
        self.stay_within(rests, &modulus, &mut needed)?;
        self.own_part(rests, step, needed)
    }

    fn apart(&self, [a, b]: [(&Polynomial, i64); 2]) -> Vec<All> {
        let below = |(low, high): ((&Polynomial, i64), &Polynomial)| {
            let mut needed = All::new();
            self.stays_below(low, high, &Polynomial::default(), &mut needed).map(|()| needed)
        };
        [(a, b.0), (b, a.0)].into_iter().filter_map(below).collect()
    }

    /// The ways in which two positions in one array, or in one of its dimensions, may be independent.
    fn ways(&self, pair: [(&Polynomial, i64); 2], step: i64) -> Vec<All> {
        let mut ways: Vec<_> = self.own_part(pair, step, All::new()).into_iter().collect();
        let inner = (1..self.symbols.len()).filter(|&symbol| self.is_counter(symbol));
        ways.extend(inner.filter_map(|counter| self.own_column(pair, step, counter)));
        let difference = pair[0].0.minus(pair[1].0);
        let is_shifted = difference
            .as_ref()
            .is_some_and(|difference| difference.mentions(|symbol| !self.is_counter(symbol)));
        let is_decided = |way: &All| way.iter().all(|value| value.as_constant().is_some());
        ways.extend(self.apart(pair).into_iter().filter(|way| is_shifted || is_decided(way)));
        // As `a[2 * i]` and `a[2 * i + 3]`, which are never in one class of remainders.
        let factors =
            pair.iter().flat_map(|(offset, _)| offset.terms()).filter(|(symbols, _)| !symbols.is_empty());
        let divisor = factors.fold(0, |divisor, (_, factor)| greatest_common_divisor(divisor, factor.abs()));
        let constant = |offset: &Polynomial| {
            offset.terms().find(|(symbols, _)| symbols.is_empty()).map_or(0, |(_, factor)| factor)
        };
        if divisor > 0
            && (pair[1].1..=divisor - pair[0].1)
                .contains(&(constant(pair[0].0) - constant(pair[1].0)).rem_euclid(divisor))
        {
            ways.push(All::new());
        }
        ways
    }

    fn ways_in_one_array(&self, a: &Access, b: &Access, step: i64) -> Vec<All> {
        let mut ways = Vec::new();
        // Inner subscripts stay within their dimensions, as long as both accesses see the same shape.
        let alike = a.subscripts.iter().zip(&b.subscripts).take_while(|(a, b)| {
            a.1 == b.1 && a.1.as_ref().is_some_and(|stride| stride.as_constant() != Some(0))
        });
        for ((a, _), (b, _)) in alike {
            ways.extend(
                a.as_ref().zip(b.as_ref()).into_iter().flat_map(|(a, b)| self.ways([(a, 1), (b, 1)], step)),
            );
        }
        ways
    }

    fn ways_in_two_arrays(&self, a: &Access, b: &Access) -> Vec<All> {
        let address = |access: &Access| match access.base {
            Base::Object(_, symbol) | Base::Pointer(symbol) => {
                access.offset()?.plus(&Polynomial::symbol(symbol))
            }
            Base::Unknown => None,
        };
        address(a)
            .zip(address(b))
            .map_or(Vec::new(), |(from, to)| self.apart([(&from, a.size), (&to, b.size)]))
    }

    /// Whether C promises that two different bases are different objects.
    fn are_distinct(
        &self,
        unit: &Unit,
        a: Base,
        b: Base,
        is_parameter: &impl Fn(ast::VariableId) -> bool,
    ) -> bool {
        let pointer = |base| match base {
            Base::Pointer(symbol) if let Meaning::Invariant(expr) = self.symbols[symbol] => {
                ast::shapes::loaded_place(unit, expr)
            }
            _ => None,
        };
        let is_restrict = |base| pointer(base).is_some_and(|place| unit[place].ty.is(Qualifiers::RESTRICT));
        let is_object = |base| {
            matches!(base, Base::Object(variable, _)
            if !matches!(&unit[variable].storage, Storage::Static(data) if data.linkage.alias.is_some() || data.linkage.symbol.is_some()))
        };
        let is_unrelated = |base| {
            is_object(base)
                || is_restrict(base)
                || pointer(base)
                    .and_then(|place| ast::shapes::named_variable(unit, place))
                    .is_some_and(is_parameter)
        };
        (is_object(a) && is_object(b))
            || (is_restrict(a) && is_unrelated(b))
            || (is_restrict(b) && is_unrelated(a))
    }

    /// What has to hold at run time for the loop's iterations to be independent. With
    /// `are_apart`, different bases are known to be.
    pub fn conditions(
        &self,
        unit: &Unit,
        are_apart: bool,
        is_parameter: impl Fn(ast::VariableId) -> bool,
        text: impl Fn(&Access) -> String,
    ) -> Result<Conditions, Obstacle> {
        let mut conditions = Conditions::new();
        let mut require = |mut ways: Vec<All>| {
            ways.retain(|way| way.iter().all(|value| value.as_constant().is_none_or(|value| value >= 0)));
            for way in &mut ways {
                way.retain(|value| value.as_constant().is_none());
                way.dedup();
            }
            let is_possible = !ways.is_empty();
            if ways.iter().all(|way| !way.is_empty()) && !conditions.contains(&ways) {
                conditions.push(ways);
            }
            is_possible && conditions.len() <= MOST_CONDITIONS
        };
        for (index, write) in self.list.iter().enumerate().filter(|(_, access)| access.is_write) {
            let others = self.list.iter().enumerate().filter(|&(at, access)| !access.is_write || at > index);
            for other in [write].into_iter().chain(others.map(|(_, access)| access)) {
                let is_known = write.base != Base::Unknown && other.base != Base::Unknown;
                let (ways, hint) = match write.base == other.base {
                    true if write.is_private => continue,
                    true if is_known => (self.ways_in_one_array(write, other, self.step), ""),
                    false
                        if is_known
                            && (are_apart
                                || self.are_distinct(unit, write.base, other.base, &is_parameter)) =>
                    {
                        continue;
                    }
                    _ => (
                        self.ways_in_two_arrays(write, other),
                        "; 'restrict' or 'independent' would say that they do not",
                    ),
                };
                if !require(ways) {
                    let (write_text, other_text) = (text(write), text(other));
                    let why = match std::ptr::eq(write, other) {
                        true => format!("several iterations may write the same '{write_text}'"),
                        false => format!(
                            "'{write_text}' and '{other_text}' may be the same memory in different iterations{hint}"
                        ),
                    };
                    return Err(Obstacle { span: write.span, why });
                }
            }
        }
        for (value, least, most) in
            self.ranges.iter().filter(|_| self.list.iter().any(|access| access.is_write))
        {
            let fits = || {
                let mut needed = All::new();
                let (low, high) =
                    (self.extreme(value, -1, &mut needed)?, self.extreme(value, 1, &mut needed)?);
                needed.extend([low.offset(-least)?, high.scaled(-1)?.offset(*most)?]);
                Some(needed)
            };
            if !require(fits().into_iter().collect()) {
                return Err(Obstacle { span: Default::default(), why: "a subscript may wrap around".into() });
            }
        }
        Ok(conditions)
    }

    /// Whether no test could show that two accesses to one array are independent.
    pub fn must_meet(&self, a: &Access, b: &Access) -> bool {
        let is_possible =
            |way: &All| way.iter().all(|value| value.as_constant().is_none_or(|value| value >= 0));
        !self.ways_in_one_array(a, b, self.step).iter().any(is_possible)
    }

    /// Whether an inner loop jumps through an array that this loop walks along.
    pub fn has_strided_inner_loop(&self) -> bool {
        let jumps =
            |access: &Access| {
                let offset = access.offset().filter(|offset| offset.mentions(|symbol| symbol == 0))?;
                let strides = (1..self.symbols.len())
                    .filter(|&symbol| self.is_counter(symbol))
                    .filter_map(|counter| offset.split(counter));
                Some(strides.into_iter().any(|(stride, _)| {
                    stride.as_constant().is_none_or(|stride| stride.abs() > 4 * access.size)
                }))
            };
        self.list.iter().any(|access| jumps(access) == Some(true))
    }

    /// Whether every access stays where it is from one iteration to the next, or moves to a neighbour.
    pub fn is_contiguous(&self) -> bool {
        let stride = |access: &Access| access.offset()?.split(0)?.0.as_constant();
        self.list.iter().all(|access| {
            access.offset().is_none() || stride(access).is_some_and(|stride| stride.abs() <= 4 * access.size)
        })
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
