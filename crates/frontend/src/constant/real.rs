//! Exact arithmetic in each floating format, whatever the host has.

use std::cmp::Ordering;

use ast::{BinaryOp, FloatFormat, Integer, float_class};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Real {
    pub(crate) format: FloatFormat,
    pub(crate) bits: u128,
}

/// Evaluates `$body` with `$F` as the type of `$format`.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatFormat::Half => {
                type $F = Half;
                $body
            }
            FloatFormat::Single => {
                type $F = Single;
                $body
            }
            FloatFormat::Double => {
                type $F = Double;
                $body
            }
            FloatFormat::X87 => {
                type $F = X87DoubleExtended;
                $body
            }
            FloatFormat::Quad => {
                type $F = Quad;
                $body
            }
        }
    };
}

impl Real {
    /// A decimal or hexadecimal constant, correctly rounded.
    pub(crate) fn parse(digits: &str, format: FloatFormat) -> Option<Real> {
        let fast = match format {
            FloatFormat::Single => digits.parse::<f32>().ok().map(|value| value.to_bits().into()),
            FloatFormat::Double => digits.parse::<f64>().ok().map(|value| value.to_bits().into()),
            _ => None,
        };
        let exact = || in_format!(format, F => F::from_str_r(digits, Round::NearestTiesToEven).ok().map(|result| result.value.to_bits()));
        fast.or_else(exact).map(|bits| Real { format, bits })
    }

    pub(crate) fn from_integer(value: i128, signed: bool, format: FloatFormat) -> Real {
        let bits = in_format!(format, F => if signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits());
        Real { format, bits }
    }

    pub(crate) fn infinity(format: FloatFormat) -> Real {
        Real { format, bits: in_format!(format, F => F::INFINITY.to_bits()) }
    }

    pub(crate) fn nan(format: FloatFormat, payload: u128, is_signalling: bool) -> Real {
        let bits = in_format!(format, F => if is_signalling { F::snan(Some(payload)) } else { F::qnan(Some(payload)) }.to_bits());
        Real { format, bits }
    }

    pub(crate) fn convert(self, format: FloatFormat) -> Real {
        if format == self.format {
            return self;
        }
        let bits = in_format!(self.format, F => in_format!(format, G => {
            let converted: G = F::from_bits(self.bits).convert(&mut false).value;
            converted.to_bits()
        }));
        Real { format, bits }
    }

    /// Truncates. A value out of range gives the nearest one in range, as in GCC.
    pub(crate) fn to_integer(self, integer: Integer) -> i128 {
        let width = integer.bits.into();
        in_format!(self.format, F => match F::from_bits(self.bits) {
            value if integer.signed => value.to_i128_r(width, Round::TowardZero, &mut false).value,
            value => value.to_u128_r(width, Round::TowardZero, &mut false).value as i128,
        })
    }

    /// Both operands have one format.
    pub(crate) fn operate(self, op: BinaryOp, other: Real) -> Option<Real> {
        let bits = in_format!(self.format, F => {
            let (a, b) = (F::from_bits(self.bits), F::from_bits(other.bits));
            match op {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                BinaryOp::Multiply => a * b,
                BinaryOp::Divide => a / b,
                _ => return None,
            }
            .value
            .to_bits()
        });
        Some(Real { bits, ..self })
    }

    pub(crate) fn compare(self, other: Real) -> Option<Ordering> {
        in_format!(self.format, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    fn sign_bit(self) -> u128 {
        1 << (in_format!(self.format, F => F::BITS) - 1)
    }

    pub(crate) fn is_negative(self) -> bool {
        self.bits & self.sign_bit() != 0
    }

    pub(crate) fn with_sign(self, is_negative: bool) -> Real {
        Real {
            bits: if is_negative { self.bits | self.sign_bit() } else { self.bits & !self.sign_bit() },
            ..self
        }
    }

    /// One of the masks in [`float_class`].
    pub(crate) fn class(self) -> u16 {
        in_format!(self.format, F => match F::from_bits(self.bits) {
            value if value.is_nan() => float_class::NAN,
            value if value.is_infinite() => float_class::INFINITE,
            value if value.is_zero() => float_class::ZERO,
            value if value.is_denormal() => float_class::SUBNORMAL,
            _ => float_class::NORMAL,
        })
    }

    pub(crate) fn is_infinite(self) -> bool {
        self.class() == float_class::INFINITE
    }
}
