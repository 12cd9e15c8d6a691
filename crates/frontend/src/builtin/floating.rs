//! The builtins behind `math.h`, `complex.h` and `tgmath.h`.

use ast::{Address, Bits, Builtin, CompareOp, ExprId, ExprKind, FloatKind, Type, UnaryOp, float_class};
use preprocess::literal::{self, Number};
use source::Span;

use super::Call;
use super::table::Floating;
use crate::constant::{Real, Value};
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn floating_builtin(&mut self, builtin: Floating, call: &Call) -> Option<ExprId> {
        let span = call.span;
        let constant = |p: &mut Self, real: Real, kind| {
            p.add(ExprKind::Constant(Bits::new(real.bits)), Type::float(kind), span)
        };
        Some(match builtin {
            Floating::Infinity(kind) => {
                let [] = self.exactly(call)?;
                constant(self, Real::infinity(kind.format()), kind)
            }
            Floating::Nan { kind, is_signalling } => {
                let [text] = self.exactly(call)?;
                let payload = self.nan_payload(text);
                self.require(
                    payload.is_some(),
                    call,
                    text,
                    "a string literal that is empty or holds an integer",
                )?;
                constant(self, Real::nan(kind.format(), payload?, is_signalling), kind)
            }
            Floating::Class(classes) => {
                let value = self.only_real_argument(call)?;
                self.float_test(Builtin::FloatClass(classes), value, span)
            }
            Floating::SignBit => {
                let value = self.only_real_argument(call)?;
                self.float_test(Builtin::SignBit, value, span)
            }
            Floating::InfinitySign => {
                let value = self.only_real_argument(call)?;
                self.with_temporary(value, span, |p, read| {
                    let [is_infinite, is_negative] =
                        [Builtin::FloatClass(float_class::INFINITE), Builtin::SignBit].map(|test| {
                            let value = read(p);
                            p.float_test(test, value, span)
                        });
                    let [minus, plus, zero] = [-1, 1, 0].map(|value| p.integer(value, Type::INT, span));
                    let sign = p.conditional(is_negative, minus, plus, span);
                    p.conditional(is_infinite, sign, zero, span)
                })
            }
            Floating::Classify => self.classify(call)?,
            Floating::Compare(op) => {
                let [a, b] = self.real_pair(call)?;
                self.compare(op, a, b, span)
            }
            Floating::Unordered => {
                let operands = self.real_pair(call)?;
                self.builtin(Builtin::Unordered, &operands, Type::INT, span)
            }
            Floating::LessOrGreater => {
                let [a, b] = self.real_pair(call)?;
                self.with_temporary(a, span, |p, read_a| {
                    p.with_temporary(b, span, |p, read_b| {
                        let [less, greater] = [CompareOp::Less, CompareOp::Greater].map(|op| {
                            let (a, b) = (read_a(p), read_b(p));
                            p.compare(op, a, b, span)
                        });
                        p.logical(false, less, greater, span)
                    })
                })
            }
            Floating::Complex => {
                let [real, imaginary] = self.exactly(call)?;
                let ty = self.plain(self.type_of(real));
                self.require(self.is_float(ty), call, real, "a real floating value")?;
                self.require(
                    self.plain(self.type_of(imaginary)) == ty,
                    call,
                    imaginary,
                    "of the same type as the first",
                )?;
                let complex = self.complex_of(ty);
                self.builtin(Builtin::Complex, &[real, imaginary], complex, span)
            }
            Floating::Part { kind, imaginary } => {
                let value = self.converted(call, "RC", kind)?.0[0];
                let part = self.part(value, imaginary, span);
                self.value(part)
            }
            Floating::Conjugate(kind) => {
                let value = self.converted(call, "CC", kind)?.0[0];
                self.unary(Some(UnaryOp::Complement), value, span)
            }
            Floating::IntegerPower(kind, helper) => {
                let (name, signature) = (self.intern(helper), self.signature_of("RRi", kind));
                let ty = self.unit.types.function(signature);
                let callee = self.library_callee(name, ty, span);
                self.call(callee, &mut call.arguments.to_vec(), span)
            }
            Floating::TypeGeneric => self.type_generic(call)?,
        })
    }

    fn nan_payload(&self, text: ExprId) -> Option<u128> {
        let Value::Address(Address::String(id), 0) = self.evaluate(text)? else { return None };
        match self.unit.strings[id].split_last()?.1 {
            [] => Some(0),
            digits @ [b'0'..=b'9', ..] if let Ok(Number::Integer(integer)) = literal::number(digits) => {
                Some(integer.value)
            }
            _ => None,
        }
    }

    /// Without its excess precision.
    fn real_argument(&mut self, call: &Call, value: ExprId) -> Option<ExprId> {
        let ty = self.type_of(value);
        self.require(self.is_float(ty), call, value, "a real floating value")?;
        Some(self.coerce(value, ty))
    }

    fn only_real_argument(&mut self, call: &Call) -> Option<ExprId> {
        let [value] = self.exactly(call)?;
        self.real_argument(call, value)
    }

    /// Two arguments, converted to their common floating type.
    fn real_pair(&mut self, call: &Call) -> Option<[ExprId; 2]> {
        let operands: [ExprId; 2] = self.exactly(call)?;
        let [a, b] = operands.map(|operand| self.promote(operand));
        for operand in [a, b] {
            self.require(self.is_real(self.type_of(operand)), call, operand, "a real value")?;
        }
        let ty = self.common_real_type(self.type_of(a), self.type_of(b));
        self.require(self.is_float(ty), call, a, "a real floating value")?;
        Some([a, b].map(|operand| self.convert(operand, ty)))
    }

    fn float_test(&mut self, test: Builtin, value: ExprId, span: Span) -> ExprId {
        let node = self.builtin(test, &[value], Type::INT, span);
        self.folded(node, false)
    }

    /// `(if NaN, if infinite, if normal, if subnormal, if zero, value)`
    fn classify(&mut self, call: &Call) -> Option<ExprId> {
        use float_class::{INFINITE, NAN, NORMAL, SUBNORMAL};
        let [results @ .., zero, value]: [ExprId; 6] = self.exactly(call)?;
        let value = self.real_argument(call, value)?;
        Some(self.with_temporary(value, call.span, |p, read| {
            let cases = [NAN, INFINITE, NORMAL, SUBNORMAL].into_iter().zip(results);
            cases.rev().fold(zero, |otherwise, (class, result)| {
                let value = read(p);
                let holds = p.float_test(Builtin::FloatClass(class), value, call.span);
                p.conditional(holds, result, otherwise, call.span)
            })
        }))
    }

    /// `__builtin_tgmath(function..., argument...)`. The parameters whose types differ among the functions
    /// are generic, and their arguments choose the function.
    fn type_generic(&mut self, call: &Call) -> Option<ExprId> {
        let arguments = self.count_between(call, 3, usize::MAX)?;
        let parameters_of = |p: &Self, function: ExprId| {
            let signature = p.unit.types.signature(p.unit.types.pointee(p.type_of(function))?)?;
            Some(signature.parameters.iter().map(|&ty| p.plain(ty)).collect::<Vec<Type>>())
        };
        let arity = parameters_of(self, arguments[0])
            .map(|list| list.len())
            .filter(|arity| (1..arguments.len() - 1).contains(arity));
        self.require(
            arity.is_some(),
            call,
            arguments[0],
            "a function with fewer parameters than there are arguments",
        )?;
        let (functions, values) = arguments.split_at(arguments.len() - arity?);
        let mut lists = Vec::new();
        for &function in functions {
            let list = parameters_of(self, function).filter(|list| list.len() == values.len());
            self.require(list.is_some(), call, function, "a function with as many parameters as the first")?;
            lists.push(list?);
        }
        let generic: Vec<usize> = (0..values.len())
            .filter(|&index| lists.iter().any(|list| list[index] != lists[0][index]))
            .collect();
        let (mut real, mut is_complex) = (None, false);
        for &index in &generic {
            let ty = self.type_of(values[index]);
            self.require(self.is_arithmetic(ty), call, values[index], "a number")?;
            is_complex |= self.is_complex(ty);
            let part =
                if self.is_float(self.real_type(ty)) { self.plain(self.real_type(ty)) } else { Type::DOUBLE };
            real = Some(real.map_or(part, |real| self.common_real_type(real, part)));
        }
        let real = real.unwrap_or(Type::float(FloatKind::Double));
        // The narrowest function that can take the arguments: the exact type first, and real before complex.
        let fit = |index: usize| {
            let ty = lists[index][*generic.first()?];
            let format = self
                .unit
                .types
                .float(self.real_type(ty))
                .filter(|&format| Some(format) >= self.unit.types.float(real))?;
            (self.is_complex(ty) || !is_complex).then_some((
                format,
                self.real_type(ty) != real,
                self.is_complex(ty),
                index,
            ))
        };
        let Some((.., chosen)) = (0..functions.len()).filter_map(fit).min() else {
            return Some(
                self.reject(call.span, "no function of this type-generic family takes these arguments"),
            );
        };
        Some(self.call(functions[chosen], &mut values.to_vec(), call.span))
    }
}
