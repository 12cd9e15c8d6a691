//! Conversions and operators on constant values.

use std::cmp::Ordering;

use ast::{Address, BinaryOp, FloatFormat, Storage, Type, TypeKind, UnaryOp, float_class};

use super::evaluate::Evaluator;
use super::{Real, Value, integer_operation, representation, wrap};

/// None where the result is undefined or does not fit.
fn exact_operation(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::Divide => a.checked_div(b),
        BinaryOp::Remainder => a.checked_rem(b),
        BinaryOp::ShiftLeft => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
        _ => integer_operation(op, a, b, ast::IntKind::Int128.integer()),
    }
}

impl Evaluator<'_> {
    /// Whether this is a `_BitInt` of more than 128 bits. Its values are constants only while they fit in 128.
    pub(super) fn is_wide(&self, ty: Type) -> bool {
        self.unit.types.integer(ty).is_some_and(|integer| integer.bits > 128)
    }

    fn exact(&self, number: Option<i128>, ty: Type) -> Option<Value> {
        let is_signed = self.unit.types.integer(ty)?.signed;
        number.filter(|&number| is_signed || number >= 0).map(Value::Integer)
    }

    /// Whether a value differs from zero. The address of a weak symbol may not.
    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        Some(match value {
            Value::Integer(number) => *number != 0,
            Value::Real(real) => real.class() != float_class::ZERO,
            Value::Complex(parts) => self.truth(&parts[0])? || self.truth(&parts[1])?,
            Value::Address(Address::Function(id), _) if self.unit[*id].linkage.weak => return None,
            Value::Address(Address::Variable(id), _) => match &self.unit[*id].storage {
                Storage::Static(data) if !data.linkage.weak => true,
                _ => return None,
            },
            Value::Address(..) => true,
            Value::Bytes(_) | Value::Distance(..) => return None,
        })
    }

    /// Converts a value of type `from`. Unless it `rounds`, the result has the precision that operators
    /// on `to` compute in.
    pub(super) fn convert(&self, value: Value, from: Type, to: Type, rounds: bool) -> Option<Value> {
        let types = &self.unit.types;
        let part_of = |ty| if let TypeKind::Complex(part) = types.kind(ty) { part } else { ty };
        Some(match (value, types.kind(to)) {
            (value, TypeKind::Bool) => Value::Integer(self.truth(&value)?.into()),
            (Value::Complex(parts), TypeKind::Complex(part)) => {
                let [real, imaginary] = parts.map(|value| self.convert(value, part_of(from), part, rounds));
                Value::Complex(Box::new([real?, imaginary?]))
            }
            (value, TypeKind::Complex(part)) => {
                let zero = self.convert(Value::Integer(0), Type::INT, part, rounds)?;
                Value::Complex(Box::new([self.convert(value, from, part, rounds)?, zero]))
            }
            (Value::Complex(parts), _) => self.convert(parts[0].clone(), part_of(from), to, rounds)?,
            (value, TypeKind::Float(kind)) => {
                let has_excess = kind.format() == FloatFormat::Half && self.has_excess_precision && !rounds;
                let format = if has_excess { FloatFormat::Single } else { kind.format() };
                Value::Real(match value {
                    Value::Real(real) => real.convert(format),
                    Value::Integer(number) => Real::from_integer(number, types.integer(from)?.signed, format),
                    _ => return None,
                })
            }
            (Value::Bytes(data), TypeKind::Vector(..)) => Value::Bytes(data),
            (Value::Bytes(data), _) => self.read(&data, 0, to)?,
            (value, TypeKind::Vector(..)) if rounds => {
                let mut data = ast::StaticData::default();
                self.write(&mut data, 0, None, from, value).then_some(Value::Bytes(data))?
            }
            (Value::Integer(number), _) if self.is_wide(to) => {
                let is_exact = number >= 0 || types.integer(from)?.signed;
                self.exact(is_exact.then_some(number), to)?
            }
            (Value::Integer(number), _) => Value::Integer(wrap(number, representation(types, to)?)),
            (Value::Real(real), _) => {
                Value::Integer(real.to_integer(types.integer(to).filter(|_| !self.is_wide(to))?))
            }
            (distance @ Value::Distance(..), TypeKind::Int(_))
                if types.size_of(to) <= types.size_of(from) =>
            {
                distance
            }
            (address, _) => (representation(types, to)?.bits == 64).then_some(address)?,
        })
    }

    pub(super) fn unary(&self, op: UnaryOp, value: Value, ty: Type) -> Option<Value> {
        Some(match (op, value, self.unit.types.kind(ty)) {
            (UnaryOp::Not, value, _) => Value::Integer((!self.truth(&value)?).into()),
            (_, Value::Complex(parts), TypeKind::Complex(part)) => {
                let [real, imaginary] = *parts;
                let real = if op == UnaryOp::Negate { self.unary(op, real, part)? } else { real };
                Value::Complex(Box::new([real, self.unary(UnaryOp::Negate, imaginary, part)?]))
            }
            (_, Value::Real(real), _) => Value::Real(real.with_sign(!real.is_negative())),
            (_, Value::Integer(number), _) if self.is_wide(ty) => {
                self.exact(if op == UnaryOp::Negate { number.checked_neg() } else { Some(!number) }, ty)?
            }
            (_, Value::Integer(number), _) => {
                let result = if op == UnaryOp::Negate { number.wrapping_neg() } else { !number };
                Value::Integer(wrap(result, self.unit.types.integer(ty)?))
            }
            _ => return None,
        })
    }

    /// An operator whose result has the type `ty`.
    pub(super) fn binary(&self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        if let TypeKind::Complex(part) = self.unit.types.kind(ty) {
            return self.complex_binary(op, left, right, part).map(|parts| Value::Complex(Box::new(parts)));
        }
        Some(match (op, left, right) {
            (_, Value::Integer(a), Value::Integer(b)) if self.is_wide(ty) => {
                self.exact(exact_operation(op, a, b), ty)?
            }
            (_, Value::Integer(a), Value::Integer(b)) => {
                Value::Integer(integer_operation(op, a, b, self.unit.types.integer(ty)?)?)
            }
            (_, Value::Real(a), Value::Real(b)) => {
                let format = self.operation_format(a, b);
                Value::Real(a.convert(format).operate(op, b.convert(format))?)
            }
            (BinaryOp::Add, Value::Address(base, offset), Value::Integer(number))
            | (BinaryOp::Add, Value::Integer(number), Value::Address(base, offset)) => {
                Value::Address(base, offset.wrapping_add(number as i64))
            }
            (BinaryOp::Subtract, Value::Address(base, offset), Value::Integer(number)) => {
                Value::Address(base, offset.wrapping_sub(number as i64))
            }
            (BinaryOp::Subtract, Value::Address(a, x), Value::Address(b, y)) if a == b => {
                Value::Integer(wrap(x.wrapping_sub(y).into(), self.unit.types.integer(ty)?))
            }
            (
                BinaryOp::Subtract,
                Value::Address(Address::Label(a), x),
                Value::Address(Address::Label(b), y),
            ) => Value::Distance(a, x.wrapping_sub(y), b),
            (BinaryOp::Divide, distance @ Value::Distance(..), Value::Integer(1)) => distance,
            _ => return None,
        })
    }

    fn operation_format(&self, a: Real, b: Real) -> FloatFormat {
        a.format.max(b.format).max(if self.has_excess_precision {
            FloatFormat::Single
        } else {
            FloatFormat::Half
        })
    }

    /// A real operand takes part as it is, which keeps the signs of zeros and the infinities right.
    fn complex_binary(&self, op: BinaryOp, left: Value, right: Value, part: Type) -> Option<[Value; 2]> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let apply = |op, a: &Value, b: &Value| self.binary(op, a.clone(), b.clone(), part);
        Some(match (op, left, right) {
            (Add | Subtract, Value::Complex(x), Value::Complex(y)) => {
                [apply(op, &x[0], &y[0])?, apply(op, &x[1], &y[1])?]
            }
            (Multiply, Value::Complex(x), Value::Complex(y)) => {
                let product = |i: usize, j: usize| apply(Multiply, &x[i], &y[j]);
                [
                    apply(Subtract, &product(0, 0)?, &product(1, 1)?)?,
                    apply(Add, &product(0, 1)?, &product(1, 0)?)?,
                ]
            }
            (Divide, Value::Complex(x), Value::Complex(y)) => self.complex_quotient(&x, &y, part)?,
            (Divide, real, complex @ Value::Complex(_)) => {
                let zero = self.convert(Value::Integer(0), Type::INT, part, false)?;
                self.complex_binary(op, Value::Complex(Box::new([real, zero])), complex, part)?
            }
            (Add | Subtract, Value::Complex(x), real) => [apply(op, &x[0], &real)?, x[1].clone()],
            (_, Value::Complex(x), real) => [apply(op, &x[0], &real)?, apply(op, &x[1], &real)?],
            (Add, real, Value::Complex(y)) => [apply(op, &real, &y[0])?, y[1].clone()],
            (Subtract, real, Value::Complex(y)) => {
                [apply(op, &real, &y[0])?, self.unary(UnaryOp::Negate, y[1].clone(), part)?]
            }
            (_, real, Value::Complex(y)) => [apply(op, &real, &y[0])?, apply(op, &real, &y[1])?],
            _ => return None,
        })
    }

    /// Floating parts are divided in the widest format, so that the squares neither overflow nor round.
    fn complex_quotient(&self, x: &[Value; 2], y: &[Value; 2], part: Type) -> Option<[Value; 2]> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let wide =
            if self.unit.types.float(part).is_some() { Type::float(ast::FloatKind::Float128) } else { part };
        let widen = |value: &Value| self.convert(value.clone(), part, wide, false);
        let apply = |op, a: Value, b: Value| self.binary(op, a, b, wide);
        let product = |a: &Value, b: &Value| apply(Multiply, widen(a)?, widen(b)?);
        let norm = apply(Add, product(&y[0], &y[0])?, product(&y[1], &y[1])?)?;
        let real = apply(Add, product(&x[0], &y[0])?, product(&x[1], &y[1])?)?;
        let imaginary = apply(Subtract, product(&x[1], &y[0])?, product(&x[0], &y[1])?)?;
        let quotient = |value| self.convert(apply(Divide, value, norm.clone())?, wide, part, false);
        Some([quotient(real)?, quotient(imaginary)?])
    }

    /// How two values of type `ty` compare. The inner `None` is for values that differ but have no order.
    pub(super) fn order(&self, left: &Value, right: &Value, ty: Type) -> Option<Option<Ordering>> {
        Some(match (left, right) {
            (Value::Integer(a), Value::Integer(b)) => match representation(&self.unit.types, ty) {
                Some(integer) if !integer.signed => Some((*a as u128).cmp(&(*b as u128))),
                _ => Some(a.cmp(b)),
            },
            (Value::Real(a), Value::Real(b)) => {
                let format = self.operation_format(*a, *b);
                a.convert(format).compare(b.convert(format))
            }
            (Value::Complex(x), Value::Complex(y)) => {
                let equal =
                    |index: usize| Some(self.order(&x[index], &y[index], ty)? == Some(Ordering::Equal));
                (equal(0)? && equal(1)?).then_some(Ordering::Equal)
            }
            (Value::Address(a, x), Value::Address(b, y)) if a == b => Some(x.cmp(y)),
            (Value::Address(..), Value::Integer(0)) => self.truth(left).map(|_| Some(Ordering::Greater))?,
            (Value::Integer(0), Value::Address(..)) => self.truth(right).map(|_| Some(Ordering::Less))?,
            _ => return None,
        })
    }
}
