//! How C types are represented in the IR.

use ast::{ArrayLength, FloatFormat, Qualifiers, Type, TypeKind};
use ir::{Layout, LayoutScalar, Parameter, Passing, Signature};

use crate::symbols::Generator;

/// An integer, real, pointer or vector value's IR type and signedness. `_Bool` is `i1`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub ty: ir::Type,
    pub signed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Void,
    Scalar(Number),
    Complex(Number),
    Aggregate,
}

impl Generator<'_> {
    pub fn class(&self, ty: Type) -> Class {
        let types = &self.unit.types;
        let unsigned = |ty| Class::Scalar(Number { ty, signed: false });
        if let Some(integer) = types.integer(ty) {
            return Class::Scalar(Number { ty: ir::Type::int(integer.bits), signed: integer.signed });
        }
        match types.kind(ty) {
            TypeKind::Float(kind) => unsigned(match kind.format() {
                FloatFormat::Half => ir::Type::F16,
                FloatFormat::Single => ir::Type::F32,
                FloatFormat::Double => ir::Type::F64,
                FloatFormat::X87 => ir::Type::F80,
                FloatFormat::Quad => ir::Type::F128,
            }),
            TypeKind::Pointer(_) | TypeKind::NullPointer => unsigned(ir::Type::PTR),
            TypeKind::Complex(part) => Class::Complex(self.number(part)),
            TypeKind::Vector(element, lanes) => {
                let element = self.number(element);
                Class::Scalar(Number { ty: element.ty.with_lanes(lanes), ..element })
            }
            TypeKind::Array(..) | TypeKind::Record(_) => Class::Aggregate,
            _ => Class::Void,
        }
    }

    /// Of a scalar or vector type, or of a complex type's parts.
    pub fn number(&self, ty: Type) -> Number {
        match self.class(ty) {
            Class::Scalar(number) | Class::Complex(number) => number,
            Class::Void | Class::Aggregate => unreachable!("the front end gave an operand a non-scalar type"),
        }
    }

    /// The format in which operations on a type are carried out: `float` for `_Float16`.
    pub fn evaluated(&self, number: Number) -> Number {
        let widens = number.ty == ir::Type::F16 && self.options.excess_precision;
        if widens { Number { ty: ir::Type::F32, ..number } } else { number }
    }

    /// The size of a type whose length is not variable.
    pub fn size(&self, ty: Type) -> u64 {
        self.unit.types.size_of(ty).unwrap_or(0)
    }

    pub fn align(&self, ty: Type) -> u32 {
        self.unit.types.align_of(ty)
    }

    /// The type that holds a scalar in memory, where odd widths are padded.
    pub fn stored(&self, ty: Type) -> ir::Type {
        match self.number(ty).ty {
            value if value.is_int() && !value.is_vector() => ir::Type::int(self.size(ty) as u16 * 8),
            value => value,
        }
    }

    pub fn parameter(&self, ty: Type) -> Parameter {
        match self.class(ty) {
            Class::Scalar(Number { ty, signed }) if ty.is_int() && !ty.is_vector() && ty.bits() < 32 => {
                Parameter {
                    passing: if signed { Passing::Signed } else { Passing::Unsigned },
                    ..Parameter::direct(ty)
                }
            }
            Class::Scalar(number) => Parameter::direct(number.ty),
            _ => Parameter::by_address(Passing::Aggregate, self.layout(ty)),
        }
    }

    pub fn signature(
        &self,
        result: Type,
        parameters: impl Iterator<Item = Type>,
        fixed: Option<usize>,
    ) -> Signature {
        let mut signature = Signature::default();
        match self.class(result) {
            Class::Void => {}
            Class::Scalar(_) => signature.results.push(self.parameter(result)),
            _ => signature.parameters.push(Parameter::by_address(Passing::Result, self.layout(result))),
        }
        signature.variadic = fixed.map(|fixed| (fixed + signature.parameters.len()) as u32);
        signature.parameters.extend(parameters.map(|ty| self.parameter(ty)));
        signature
    }

    pub fn function_signature(&self, function: &ast::Function) -> Signature {
        let declared = self.unit.types.signature(function.ty).expect("a function has a function type");
        let Some(body) = &function.body else {
            let fixed = (declared.variadic || !declared.prototype).then_some(declared.parameters.len());
            return self.signature(declared.result, declared.parameters.iter().copied(), fixed);
        };
        let types = body.parameters.iter().map(|parameter| parameter.passed_as);
        let mut signature =
            self.signature(declared.result, types, declared.variadic.then_some(body.parameters.len()));
        for (parameter, source) in signature.parameters.iter_mut().rev().zip(body.parameters.iter().rev()) {
            let restricted = self.unit[source.variable].ty.is(Qualifiers::RESTRICT);
            parameter.noalias = restricted && parameter.passing == Passing::Direct;
        }
        signature
    }

    fn layout(&self, ty: Type) -> Layout {
        let (size, mut scalars) = (self.size(ty), Vec::new());
        if size <= Layout::DESCRIBED {
            self.collect_scalars(ty, 0, &mut scalars);
        }
        // A typedef's alignment does not change how its type is passed.
        let align = self.align(self.unit.types.canonical(ty));
        Layout { size, align, scalars, complex: matches!(self.class(ty), Class::Complex(_)) }
    }

    fn collect_scalars(&self, ty: Type, offset: u64, scalars: &mut Vec<LayoutScalar>) {
        match self.unit.types.kind(ty) {
            _ if self.size(ty) == 0 => {}
            TypeKind::Complex(part) => self.collect_elements(part, 2, offset, scalars),
            TypeKind::Array(element, ArrayLength::Fixed(count)) => {
                self.collect_elements(element, count, offset, scalars)
            }
            TypeKind::Record(id) => {
                for field in &self.unit.types.records[id].fields {
                    let offset = offset + field.offset;
                    match field.bits {
                        // In a union, GCC takes it for the smallest integer that holds it, even without any bits.
                        Some(bits) if self.unit.types.records[id].is_union => {
                            let ty = ir::Type::int(8 * bit_field_bytes(bits).next_power_of_two());
                            scalars.push(LayoutScalar { offset, ty });
                        }
                        Some(bits) => {
                            self.collect_elements(Type::CHAR, bit_field_bytes(bits).into(), offset, scalars)
                        }
                        None => self.collect_scalars(field.ty, offset, scalars),
                    }
                }
            }
            _ if self.class(ty) == Class::Void => {}
            _ => scalars.push(LayoutScalar { offset, ty: self.stored(ty) }),
        }
    }

    fn collect_elements(&self, element: Type, count: u64, offset: u64, scalars: &mut Vec<LayoutScalar>) {
        for index in 0..count {
            self.collect_scalars(element, offset + index * self.size(element), scalars);
        }
    }
}

/// How many bytes a bit-field touches.
pub fn bit_field_bytes(bits: ast::BitField) -> u16 {
    if bits.width == 0 { 0 } else { (u16::from(bits.shift) + bits.width).div_ceil(8) }
}
