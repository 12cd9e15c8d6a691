//! Calls of builtins. Each becomes a constant, plain C, a call to the library, or one `Builtin` node.

mod atomic;
mod floating;
mod library;
mod special;
mod table;
mod target;
mod vector;

use ast::{BinaryOp, Builtin, ExprId, ExprKind, FloatKind, Qualifiers, Type, TypeKind};
use preprocess::TokenKind;
use preprocess::literal::Encoding;
use smallvec::SmallVec;
use source::{Span, Symbol};

use self::table::Kind;
use crate::constant::Value;
use crate::parser::{Parsed, Parser};

pub(crate) fn is_builtin(name: &str) -> bool {
    table::find(name).is_some()
}

/// Whether evaluating the builtin has no effect but its result.
pub(crate) fn is_pure(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Expect
            | IsConstant
            | ObjectSize { .. }
            | AssumeAligned(_)
            | Bits(_)
            | FloatClass(_)
            | SignBit
            | Unordered
            | Complex
            | Shuffle
            | ShuffleConstant
            | ConvertVector
            | BuildVector
    )
}

/// A call of a builtin. The functions that check one return `None` after reporting an error.
struct Call<'c> {
    name: Symbol,
    /// Values, none of which has an error.
    arguments: &'c [ExprId],
    span: Span,
}

impl Parser<'_> {
    pub(crate) fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], ty: Type, span: Span) -> ExprId {
        let arguments = self.unit.expr_list(arguments);
        self.add(ExprKind::Builtin { builtin, arguments }, ty, span)
    }

    /// After the identifier `name`. Returns `None` if it is no builtin.
    #[inline]
    pub(crate) fn builtin_expression(&mut self, name: Symbol, start: Span) -> Parsed<Option<ExprId>> {
        let is_declared = self.scopes.lookup(name).is_some();
        match table::find(self.name(name)) {
            Some(Kind::Library) => Ok(Some(self.library_builtin(name, start))),
            Some(kind) if self.at(TokenKind::LeftParen) => self.builtin_call(kind, name, start).map(Some),
            _ if is_declared => Ok(None),
            Some(_) if self.name(name) != "alloca" => {
                Err(self.fail(start, format!("the builtin '{}' can only be called", self.name(name))))
            }
            _ if ["__builtin_", "__atomic_", "__sync_"]
                .iter()
                .any(|prefix| self.name(name).starts_with(prefix)) =>
            {
                Err(self.fail(start, format!("the builtin '{}' is not implemented", self.name(name))))
            }
            _ => Ok(None),
        }
    }

    fn library_builtin(&mut self, name: Symbol, span: Span) -> ExprId {
        let plain = self.name(name).trim_start_matches("__builtin_").to_owned();
        let name = self.intern(&plain);
        match self.library_type(name) {
            Some(ty) => self.library_callee(name, ty, span),
            None => self.invalid(span),
        }
    }

    /// The library function `name` with the type `ty`, whatever type the program gives it.
    fn library_callee(&mut self, name: Symbol, ty: Type, span: Span) -> ExprId {
        let id = self.library_function(name, ty, span);
        let is_noreturn = matches!(self.name(name), "abort" | "exit" | "_exit" | "_Exit");
        self.unit.functions[id].attributes.noreturn |= is_noreturn && self.unit[id].linkage.external;
        self.function_facts[id].is_used = true;
        let function = self.add(ExprKind::Function(id), self.unit[id].ty, span);
        let (address, pointer) = (self.value(function), self.pointer_to(ty));
        self.coerce(address, pointer)
    }

    fn builtin_call(&mut self, kind: Kind, name: Symbol, start: Span) -> Parsed<ExprId> {
        if let Kind::Special(special) = kind {
            return self.in_parentheses(|p| p.special_builtin(special, start));
        }
        let mut arguments = self.arguments()?;
        let span = self.span_from(start);
        arguments.iter_mut().for_each(|argument| *argument = self.value(*argument));
        let is_valid = !arguments.iter().any(|&argument| self.is_invalid(argument));
        let result = is_valid
            .then(|| self.checked_builtin(kind, &Call { name, arguments: &arguments, span }))
            .flatten();
        Ok(result.unwrap_or_else(|| self.invalid(span)))
    }

    /// The arguments, if there are `N` of them.
    fn exactly<const N: usize>(&mut self, call: &Call) -> Option<[ExprId; N]> {
        self.count_between(call, N, N)?.try_into().ok()
    }

    fn count_between<'c>(&mut self, call: &Call<'c>, least: usize, most: usize) -> Option<&'c [ExprId]> {
        let given = call.arguments.len();
        if !(least..=most).contains(&given) {
            let amount = if given < least { "few" } else { "many" };
            self.error(call.span, format!("too {amount} arguments for '{}'", self.name(call.name)));
            return None;
        }
        Some(call.arguments)
    }

    /// Reports that an argument must be `what` unless it `holds`.
    fn require(&mut self, holds: bool, call: &Call, argument: ExprId, what: &str) -> Option<()> {
        if !holds {
            let (name, ty) = (self.name(call.name), self.quote(self.type_of(argument)));
            self.error(
                self.span_of(argument),
                format!("this argument of '{name}' must be {what}; its type is {ty}"),
            );
        }
        holds.then_some(())
    }

    fn constant_argument(&mut self, call: &Call, argument: ExprId, most: u32) -> Option<u32> {
        let value = self
            .fold_integer(argument)
            .and_then(|value| u32::try_from(value).ok())
            .filter(|&value| value <= most);
        self.require(value.is_some(), call, argument, &format!("a constant from 0 to {most}"))?;
        value
    }

    /// The arguments converted to the parameters of a signature, and its result.
    fn converted(
        &mut self,
        call: &Call,
        letters: &str,
        kind: FloatKind,
    ) -> Option<(SmallVec<[ExprId; 4]>, Type)> {
        let signature = self.signature_of(letters, kind);
        let count = signature.parameters.len();
        let arguments =
            self.count_between(call, count, if signature.variadic { usize::MAX } else { count })?;
        let mut converted = SmallVec::new();
        for (index, (&argument, &parameter)) in arguments.iter().zip(&signature.parameters).enumerate() {
            converted.push(match self.unit.types.pointee(parameter) == Some(self.va_list_tag) {
                true => self.va_list(argument)?,
                false => self.pass(argument, parameter, index),
            });
        }
        (!converted.iter().any(|&argument| self.is_invalid(argument)))
            .then_some((converted, signature.result))
    }

    /// A `va_list` as the pointer that it decays to.
    fn va_list(&mut self, expr: ExprId) -> Option<ExprId> {
        let value = self.value(expr);
        let ty = self.type_of(value);
        if self.unit.types.pointee(ty).is_some_and(|to| self.plain(to) == self.va_list_tag) {
            return Some(value);
        }
        if !self.is_error(ty) {
            self.error(self.span_of(value), format!("expected a 'va_list', not {}", self.quote(ty)));
        }
        None
    }

    /// Evaluates those of `hints` that have side effects before `value`.
    fn after(&mut self, hints: &[ExprId], value: ExprId) -> ExprId {
        hints.iter().rev().fold(value, |value, &hint| match self.has_side_effects(hint) {
            true => self.add(ExprKind::Comma(hint, value), self.type_of(value), self.span_of(value)),
            false => value,
        })
    }

    fn checked_builtin(&mut self, kind: Kind, call: &Call) -> Option<ExprId> {
        let span = call.span;
        let node = |p: &mut Self, builtin, letters: &str, count: usize| {
            let (arguments, result) = p.converted(call, letters, FloatKind::Double)?;
            let node = p.builtin(builtin, &arguments[..count.min(arguments.len())], result, span);
            let are_constant = arguments.iter().all(|&argument| p.constant_value(argument).is_some());
            Some(if are_constant { p.folded(node, false) } else { node })
        };
        Some(match kind {
            Kind::Node(Builtin::LongJump, letters) => node(self, Builtin::LongJump, letters, 1)?,
            Kind::Node(builtin, letters) => node(self, builtin, letters, usize::MAX)?,
            Kind::ExpectWithProbability => node(self, Builtin::Expect, "llld", 2)?,
            Kind::Identity(letters) => self.converted(call, letters, FloatKind::Double)?.0[0],
            Kind::Atomic(atomic) => self.atomic_builtin(atomic, call)?,
            Kind::Floating(floating) => self.floating_builtin(floating, call)?,
            Kind::Overflow(op, letters) => self.overflow(op, letters, call)?,
            Kind::OverflowPredicate(op) => self.overflow_predicate(op, call)?,
            Kind::VaStart => {
                if !self.function.as_ref().is_some_and(|function| function.is_variadic) {
                    return Some(
                        self.reject(span, "'va_start' can only be used in a function that takes '...'"),
                    );
                }
                node(self, Builtin::VaStart, "va.", 1)?
            }
            Kind::IsConstant => {
                let [value] = self.exactly(call)?;
                self.is_constant(value, span)
            }
            Kind::ClassifyType => {
                let [value] = self.exactly(call)?;
                self.integer(self.type_class(self.type_of(value)), Type::INT, span)
            }
            Kind::ObjectSize { dynamic } => {
                let (arguments, _) = self.converted(call, "zPi", FloatKind::Double)?;
                let minimum = self.constant_argument(call, arguments[1], 3)? >= 2;
                match self.has_side_effects(arguments[0]) {
                    true => self.integer(if minimum { 0 } else { -1 }, Type::ULONG, span),
                    false => self.builtin(
                        Builtin::ObjectSize { minimum, dynamic },
                        &arguments[..1],
                        Type::ULONG,
                        span,
                    ),
                }
            }
            Kind::Prefetch => {
                let arguments = self.count_between(call, 1, 3)?;
                let mut hint = |index: usize, most, default| {
                    arguments
                        .get(index)
                        .map_or(Some(default), |&hint| self.constant_argument(call, hint, most))
                };
                let (write, locality) = (hint(1, 1, 0)? == 1, hint(2, 3, 3)? as u8);
                node(self, Builtin::Prefetch { write, locality }, "vP.", 1)?
            }
            Kind::AssumeAligned => {
                let arguments = self.count_between(call, 2, 3)?;
                let pointer = self.converted(call, "pP.", FloatKind::Double)?.0[0];
                let ty = self.pointer_to(Type::VOID);
                let pointer = self.coerce(pointer, ty);
                // An alignment that is not constant, or has an offset, is a hint that can be dropped.
                let align = self.fold_integer(arguments[1]).and_then(|align| u32::try_from(align).ok());
                match align.filter(|align| align.is_power_of_two() && arguments.len() == 2) {
                    Some(align) => self.builtin(Builtin::AssumeAligned(align), &[pointer], ty, span),
                    None => self.after(&arguments[1..], pointer),
                }
            }
            Kind::AllocaWithAlign => {
                let [_, bits] = self.exactly(call)?;
                self.constant_argument(call, bits, 128)?;
                node(self, Builtin::Alloca, "pzz", 1)?
            }
            Kind::Frame { is_return_address } => {
                let [level] = self.exactly(call)?;
                let level = self.constant_argument(call, level, u16::MAX.into())?;
                let builtin = if is_return_address {
                    Builtin::ReturnAddress(level)
                } else {
                    Builtin::FrameAddress(level)
                };
                node(self, builtin, "pu", 0)?
            }
            Kind::Instruction(name, letters) => {
                let name = self.intern(name);
                node(self, Builtin::Target(name), letters, usize::MAX)?
            }
            Kind::StreamStore => self.stream_store(call)?,
            Kind::Cpu { is_test: true } => self.cpu_supports(call)?,
            Kind::Cpu { is_test: false } => node(self, Builtin::CpuInit, "v", 0)?,
            Kind::Shuffle => self.shuffle(call)?,
            Kind::ShuffleConstant => self.shuffle_constant(call)?,
            Kind::Line | Kind::File | Kind::Function => {
                let [] = self.exactly(call)?;
                let (file, line) =
                    self.map.position(span).map_or(("", 0), |position| (position.file, position.line));
                let place = match kind {
                    Kind::Line => self.integer(line.into(), Type::INT, span),
                    Kind::File => self.string(file.into(), Encoding::Plain, span),
                    _ => self.function_name(span),
                };
                self.value(place)
            }
            Kind::Library | Kind::Special(_) => return None,
        })
    }

    /// `__builtin_constant_p`. What is not a constant yet may become one when optimising.
    fn is_constant(&mut self, value: ExprId, span: Span) -> ExprId {
        let is_known = matches!(
            self.evaluate(value),
            Some(
                Value::Integer(_)
                    | Value::Real(_)
                    | Value::Complex(_)
                    | Value::Address(ast::Address::String(_), 0)
            )
        );
        let may_become =
            self.options.optimize && self.function.is_some() && self.is_real(self.type_of(value));
        if !is_known && may_become && !self.has_side_effects(value) {
            return self.builtin(Builtin::IsConstant, &[value], Type::INT, span);
        }
        self.integer(is_known.into(), Type::INT, span)
    }

    /// GCC's numbers for the kinds of promoted type.
    fn type_class(&self, ty: Type) -> i128 {
        match self.kind(ty) {
            TypeKind::Void => 0,
            TypeKind::Pointer(_) | TypeKind::NullPointer => 5,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) => 12 + i128::from(self.unit.types.records[id].is_union),
            TypeKind::BitInt(_) => 18,
            TypeKind::Vector(..) => -1,
            _ => 1,
        }
    }

    fn overflow(&mut self, op: BinaryOp, letters: Option<&str>, call: &Call) -> Option<ExprId> {
        let [mut a, mut b, mut pointer] = self.exactly(call)?;
        if let Some(letters) = letters {
            let ty = self.signature_of(letters, FloatKind::Double).parameters[0];
            let pointer_type = self.pointer_to(ty);
            (a, b, pointer) = (self.pass(a, ty, 0), self.pass(b, ty, 1), self.pass(pointer, pointer_type, 2));
            [a, b, pointer].iter().all(|&argument| !self.is_invalid(argument)).then_some(())?;
        }
        for operand in [a, b] {
            self.require(self.is_integer(self.type_of(operand)), call, operand, "an integer")?;
        }
        let result = self.unit.types.pointee(self.type_of(pointer));
        let is_valid = result.is_some_and(|ty| {
            matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::BitInt(_)) && !ty.is(Qualifiers::CONST)
        });
        self.require(is_valid, call, pointer, "a pointer to a modifiable integer")?;
        Some(self.builtin(Builtin::Overflow(op), &[a, b, pointer], Type::BOOL, call.span))
    }

    /// The third argument gives only the result's type, or its width if it is a bit-field.
    fn overflow_predicate(&mut self, op: BinaryOp, call: &Call) -> Option<ExprId> {
        let [a, b, sample] = self.exactly(call)?;
        for operand in [a, b, sample] {
            self.require(self.is_integer(self.type_of(operand)), call, operand, "an integer")?;
        }
        let (mut ty, span) = (self.type_of(sample), call.span);
        let mut integer = self.unit.types.integer(ty)?;
        if let Some(field) = self.bit_field(sample) {
            integer.bits = field.width;
            ty = self.unit.types.intern(TypeKind::BitInt(integer));
        }
        let is_narrow =
            |expr| self.representation(self.type_of(expr)).is_some_and(|integer| integer.bits <= 64);
        let known = self
            .constant_value(a)
            .zip(self.constant_value(b))
            .filter(|_| [a, b, sample].into_iter().all(is_narrow));
        let result = if let Some((a, b)) = known {
            let exact = match op {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Subtract => a.checked_sub(b),
                _ => a.checked_mul(b),
            };
            self.integer(
                exact.is_none_or(|exact| crate::constant::wrap(exact, integer) != exact).into(),
                Type::BOOL,
                span,
            )
        } else {
            let variable = self.hidden_variable(ty, None, span);
            let place = self.add(ExprKind::Variable(variable), ty, span);
            let pointer = self.address_of(place, span);
            let body = self.builtin(Builtin::Overflow(op), &[a, b, pointer], Type::BOOL, span);
            self.add(ExprKind::Let { variable, body }, Type::BOOL, span)
        };
        Some(self.after(&[sample], result))
    }
}
