//! Walks an expression to find its constant value.

use std::cell::Cell;

use ast::{
    Address, Builtin, Definition, Expr, ExprId, ExprKind, Initializer, Qualifiers, StaticData, Storage, Type,
    TypeKind, Unit, VariableId,
};
use cranelift_entity::SecondaryMap;
use source::Interner;

use super::{Value, bit_operation, called_function, holds, wrap};
use crate::decl::entity::VariableFacts;
use crate::parser::Parser;

/// How many automatic variables one evaluation may look through. Their initialisers can refer to
/// themselves, or to each other many times over.
const LOOKUP_LIMIT: u32 = 256;

pub(super) struct Evaluator<'a> {
    pub(super) unit: &'a Unit,
    names: &'a Interner,
    facts: &'a SecondaryMap<VariableId, VariableFacts>,
    /// `_Float16` is computed as `float`.
    pub(super) has_excess_precision: bool,
    is_required: bool,
    /// `__builtin_constant_p` cannot wait for the optimiser.
    pub(super) is_final: bool,
    lookups: Cell<u32>,
}

/// What a place is a part of.
#[derive(Clone, Copy)]
enum Base {
    Absolute,
    Symbol(Address),
    Automatic(VariableId),
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(parser: &'a Parser, is_required: bool) -> Self {
        Evaluator {
            unit: &parser.unit,
            names: &parser.spellings.names,
            facts: &parser.variable_facts,
            has_excess_precision: !parser.options.half_evaluates_as_half,
            is_required,
            is_final: is_required,
            lookups: Cell::new(0),
        }
    }

    /// Starts the evaluation of an independent expression.
    pub(super) fn restart(&self) {
        self.lookups.set(0);
    }

    fn condition(&self, expr: ExprId) -> Option<bool> {
        self.truth(&self.value(expr)?)
    }

    fn integer(&self, expr: ExprId) -> Option<i128> {
        if let Value::Integer(number) = self.value(expr)? { Some(number) } else { None }
    }

    pub(super) fn value(&self, expr: ExprId) -> Option<Value> {
        let Expr { kind, ty, .. } = self.unit[expr];
        let types = &self.unit.types;
        let truth = |holds: bool| Some(Value::Integer(holds.into()));
        match kind {
            ExprKind::Constant(bits) => self.scalar(bits.get(), ty),
            ExprKind::Load(place) => self.load(place, ty),
            ExprKind::AddressOf(place) => match self.place(place)? {
                (Base::Absolute, offset) => Some(Value::Integer((offset as u64).into())),
                (Base::Symbol(address), offset) => Some(Value::Address(address, offset)),
                (Base::Automatic(_), _) => None,
            },
            ExprKind::LabelAddress(label) => Some(Value::Address(Address::Label(label), 0)),
            ExprKind::Convert(operand) => {
                self.convert(self.value(operand)?, self.unit[operand].ty, ty, false)
            }
            ExprKind::Cast(operand) => self.convert(self.value(operand)?, self.unit[operand].ty, ty, true),
            ExprKind::Unary(op, operand) => self.unary(op, self.value(operand)?, ty),
            ExprKind::Binary(op, left, right) => self.binary(op, self.value(left)?, self.value(right)?, ty),
            ExprKind::Compare(op, left, right) => {
                truth(holds(op, self.order(&self.value(left)?, &self.value(right)?, self.unit[left].ty)?))
            }
            ExprKind::PointerAdd { pointer, index, subtract } => {
                let bytes =
                    (self.integer(index)? as i64).wrapping_mul(types.size_of(types.pointee(ty)?)? as i64);
                let (base, offset) = self.pointer(pointer)?;
                let offset = if subtract { offset.wrapping_sub(bytes) } else { offset.wrapping_add(bytes) };
                Some(if let Base::Symbol(address) = base {
                    Value::Address(address, offset)
                } else {
                    Value::Integer((offset as u64).into())
                })
            }
            ExprKind::PointerDifference(left, right) => {
                let size = types.size_of(types.pointee(self.unit[left].ty)?)?;
                let bytes =
                    self.binary(ast::BinaryOp::Subtract, self.value(left)?, self.value(right)?, ty)?;
                self.binary(ast::BinaryOp::Divide, bytes, Value::Integer(size.into()), ty)
            }
            ExprKind::And(left, right) => truth(self.condition(left)? && self.condition(right)?),
            ExprKind::Or(left, right) => truth(self.condition(left)? || self.condition(right)?),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.value(if self.condition(condition)? { then } else { otherwise })
            }
            ExprKind::Let { variable, body } => match &self.unit[variable].storage {
                Storage::Automatic(ast::Automatic {
                    initializer: Some(Initializer::Value(value)), ..
                }) => self.value(*value).and_then(|_| self.value(body)),
                _ => None,
            },
            ExprKind::Builtin { builtin, arguments } => self.builtin(builtin, &self.unit[arguments], ty),
            ExprKind::Call { callee, arguments } => self.library_call(callee, &self.unit[arguments], ty),
            _ => None,
        }
    }

    /// The integer, pointer or real floating value that has these bits.
    pub(super) fn scalar(&self, bits: u128, ty: Type) -> Option<Value> {
        match self.unit.types.float(ty) {
            Some(format) => Some(Value::Real(super::Real { format, bits })),
            None => Some(Value::Integer(wrap(bits as i128, super::representation(&self.unit.types, ty)?))),
        }
    }

    fn pointer(&self, expr: ExprId) -> Option<(Base, i64)> {
        match self.value(expr)? {
            Value::Integer(address) => Some((Base::Absolute, address as i64)),
            Value::Address(address, offset) => Some((Base::Symbol(address), offset)),
            _ => None,
        }
    }

    fn place(&self, expr: ExprId) -> Option<(Base, i64)> {
        let inside =
            |base, by: u64| self.place(base).map(|(base, offset)| (base, offset.wrapping_add(by as i64)));
        let size = || self.unit.types.size_of(self.unit[expr].ty);
        match self.unit[expr].kind {
            ExprKind::Variable(id) | ExprKind::CompoundLiteral(id) => match &self.unit[id].storage {
                Storage::Static(data) => {
                    (!data.thread_local).then_some((Base::Symbol(Address::Variable(id)), 0))
                }
                _ => Some((Base::Automatic(id), 0)),
            },
            ExprKind::Function(id) => Some((Base::Symbol(Address::Function(id)), 0)),
            ExprKind::String(id) => Some((Base::Symbol(Address::String(id)), 0)),
            ExprKind::Deref(pointer) => self.pointer(pointer),
            ExprKind::Member { base, field } => {
                let field = self.unit.types.record(self.unit[base].ty)?.fields[field as usize];
                inside(base, field.offset).filter(|_| field.bits.is_none())
            }
            ExprKind::Part { base, imaginary } => inside(base, size()? * u64::from(imaginary)),
            ExprKind::Lane { base, index } => inside(base, size()?.wrapping_mul(self.integer(index)? as u64)),
            _ => None,
        }
    }

    fn load(&self, place: ExprId, ty: Type) -> Option<Value> {
        if let ExprKind::Part { base, imaginary } = self.unit[place].kind
            && let Some(Value::Complex(parts)) = self.value(base)
        {
            return Some(parts[usize::from(imaginary)].clone());
        }
        if self.unit[place].ty.is(Qualifiers::VOLATILE) {
            return None;
        }
        let (base, offset) = self.place(place)?;
        let (offset, size) = (u64::try_from(offset).ok()?, self.unit.types.size_of(ty)?);
        let id = match base {
            Base::Symbol(Address::String(id)) => {
                let bytes = self.unit.strings[id].get(offset as usize..)?.get(..size as usize)?;
                return self.read(&StaticData { bytes: bytes.into(), relocations: Vec::new() }, 0, ty);
            }
            Base::Symbol(Address::Variable(id)) | Base::Automatic(id) => id,
            _ => return None,
        };
        let variable = &self.unit[id];
        let is_constant =
            variable.name.is_none() || self.unit.types.innermost_element(variable.ty).is(Qualifiers::CONST);
        let may_read = self.facts[id].is_constexpr || (self.is_required && is_constant);
        if !may_read || offset + size > self.unit.types.size_of(variable.ty)? {
            return None;
        }
        match &variable.storage {
            Storage::Static(data) if !data.linkage.weak => match &data.definition {
                Definition::Data(data) => self.read(data, offset, ty),
                _ => None,
            },
            Storage::Automatic(automatic) if self.lookups.replace(self.lookups.get() + 1) < LOOKUP_LIMIT => {
                self.read(&self.data(automatic.initializer.as_ref()?, false).ok()?, offset, ty)
            }
            _ => None,
        }
    }

    fn builtin(&self, builtin: Builtin, arguments: &[ExprId], ty: Type) -> Option<Value> {
        let real = |expr| if let Value::Real(real) = self.value(expr)? { Some(real) } else { None };
        let truth = |holds: bool| Value::Integer(holds.into());
        Some(match (builtin, arguments) {
            (Builtin::Expect, &[value, expected]) => self.value(expected).and_then(|_| self.value(value))?,
            (Builtin::IsConstant, &[value]) if self.is_final => truth(self.value(value).is_some()),
            (Builtin::Complex, &[real, imaginary]) => {
                Value::Complex(Box::new([self.value(real)?, self.value(imaginary)?]))
            }
            (Builtin::FloatClass(classes), &[value]) => truth(real(value)?.class() & classes != 0),
            (Builtin::SignBit, &[value]) => truth(real(value)?.is_negative()),
            (Builtin::Unordered, &[a, b]) => {
                truth(self.order(&self.value(a)?, &self.value(b)?, self.unit[a].ty)?.is_none())
            }
            (Builtin::Bits(operation), &[value]) => {
                let bits = self.unit.types.integer(self.unit[value].ty)?.bits;
                self.scalar(bit_operation(operation, self.integer(value)?, bits) as u128, ty)?
            }
            _ => return None,
        })
    }

    /// The few library functions that headers and programs expect to be folded.
    fn library_call(&self, callee: ExprId, arguments: &[ExprId], ty: Type) -> Option<Value> {
        let function = &self.unit[called_function(self.unit, callee)?];
        if function.body.is_some() || !function.linkage.external {
            return None;
        }
        let name = self.names.get(function.name);
        let is_folded = ["strlen", "fabs", "copysign", "abs", "labs", "llabs"]
            .iter()
            .any(|known| name.starts_with(known));
        let values: Vec<Value> = is_folded
            .then(|| arguments.iter().map(|&argument| self.value(argument)).collect::<Option<_>>())??;
        let is_real = matches!(self.unit.types.kind(ty), TypeKind::Float(_));
        match (name, &values[..]) {
            ("strlen", &[Value::Address(Address::String(id), offset)]) if !is_real => {
                let text = self.unit.strings[id].get(usize::try_from(offset).ok()?..)?;
                self.scalar(text.iter().position(|&byte| byte == 0)? as u128, ty)
            }
            ("abs" | "labs" | "llabs", &[Value::Integer(number)]) if !is_real => {
                self.scalar(number.unsigned_abs(), ty)
            }
            ("fabs" | "fabsf" | "fabsl" | "fabsf128", &[Value::Real(real)]) if is_real => {
                Some(Value::Real(real.with_sign(false)))
            }
            (
                "copysign" | "copysignf" | "copysignl" | "copysignf128",
                &[Value::Real(real), Value::Real(sign)],
            ) if is_real => Some(Value::Real(real.with_sign(sign.is_negative()))),
            _ => None,
        }
    }
}
