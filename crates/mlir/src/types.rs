//! The `llvm` dialect's types with their x86-64 layout, and constants of them.

use std::rc::Rc;

use ir::Scalar;
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::{Reader, Result};

/// Bytes in a type, and scalars in a value.
const LARGEST_TYPE: u64 = 1 << 40;
const LARGEST_VALUE: u64 = 1 << 16;

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(ir::Type),
    Aggregate(Rc<Aggregate>),
}

#[derive(PartialEq)]
pub struct Aggregate {
    /// With their offsets. An array has its element once.
    members: Vec<(Type, u64)>,
    /// None for a struct.
    pub length: Option<u64>,
    size: u64,
    align: u64,
    scalars: u64,
}

pub const POINTER: Type = Type::Scalar(ir::Type::PTR);

impl Type {
    pub fn structure(fields: Vec<Type>, is_packed: bool) -> Type {
        let (mut size, mut align, mut scalars) = (0u64, 1, 0u64);
        let place = |field: Type| {
            let own = if is_packed { 1 } else { field.align() };
            let offset = size.next_multiple_of(own);
            (size, align) = ((offset + field.size()).min(2 * LARGEST_TYPE), align.max(own));
            scalars = scalars.saturating_add(field.scalar_count());
            (field, offset)
        };
        let members = fields.into_iter().map(place).collect();
        Type::Aggregate(Rc::new(Aggregate {
            members,
            length: None,
            size: size.next_multiple_of(align),
            align,
            scalars,
        }))
    }

    pub fn array(element: Type, length: u64) -> Type {
        let (size, align) = (element.size().saturating_mul(length), element.align());
        let scalars = element.scalar_count().saturating_mul(length);
        Type::Aggregate(Rc::new(Aggregate {
            members: vec![(element, 0)],
            length: Some(length),
            size,
            align,
            scalars,
        }))
    }

    pub fn size(&self) -> u64 {
        match self {
            Type::Scalar(ty) => ty.size(),
            Type::Aggregate(aggregate) => aggregate.size,
        }
    }

    pub fn align(&self) -> u64 {
        match self {
            Type::Scalar(ty) if !ty.is_vector() => ty.size().min(16),
            Type::Scalar(ty) => ty.size(),
            Type::Aggregate(aggregate) => aggregate.align,
        }
    }

    pub fn scalar_count(&self) -> u64 {
        if let Type::Aggregate(aggregate) = self { aggregate.scalars } else { 1 }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Type::Aggregate(aggregate) if aggregate.length.is_some())
    }

    /// A member's type, its offset, and the number of scalars before it.
    pub fn member(&self, index: u64) -> Option<(Type, u64, u64)> {
        let Type::Aggregate(aggregate) = self else { return None };
        let Some(length) = aggregate.length else {
            let ((ty, offset), before) = aggregate.members.get(..=index as usize)?.split_last()?;
            return Some((ty.clone(), *offset, before.iter().map(|member| member.0.scalar_count()).sum()));
        };
        let element = self.element()?;
        (index < length).then(|| (element.clone(), index * element.size(), index * element.scalar_count()))
    }

    pub fn element(&self) -> Option<Type> {
        match self {
            Type::Aggregate(aggregate) if self.is_array() => Some(aggregate.members[0].0.clone()),
            _ => None,
        }
    }

    fn add_scalars(&self, offset: u64, list: &mut Vec<(ir::Type, u64)>) {
        match self {
            Type::Scalar(ty) => list.push((*ty, offset)),
            Type::Aggregate(aggregate) => {
                for index in (0..aggregate.length.unwrap_or(1)).take_while(|_| aggregate.scalars > 0) {
                    for (ty, start) in &aggregate.members {
                        ty.add_scalars(offset + start + index * ty.size(), list);
                    }
                }
            }
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct FunctionType {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub is_variadic: bool,
}

fn scalar_named(name: &str) -> Option<ir::Type> {
    Some(match name {
        "f16" => ir::Type::F16,
        "f32" => ir::Type::F32,
        "f64" => ir::Type::F64,
        "f80" => ir::Type::F80,
        "f128" => ir::Type::F128,
        "ptr" | "!llvm.ptr" => ir::Type::PTR,
        _ => ir::Type::int(name.strip_prefix('i')?.parse().ok().filter(|bits| (1..=128).contains(bits))?),
    })
}

impl Reader<'_> {
    pub fn ty(&mut self) -> Result<Type> {
        let word = self.peek();
        if let Some(scalar) = scalar_named(word) {
            self.advance();
            self.require(self.peek() != "<", "address spaces are not supported")?;
            return Ok(Type::Scalar(scalar));
        }
        let kind = word.strip_prefix("!llvm.").unwrap_or(word);
        if !matches!(kind, "array" | "struct" | "vector") {
            return self.expected("a supported type");
        }
        self.advance();
        self.expect("<")?;
        let ty = self.nested(|this| {
            if kind == "struct" {
                if this.peek().starts_with('"') {
                    this.advance();
                    this.expect(",")?;
                }
                let is_packed = this.eat("packed");
                return Ok(Type::structure(this.list("()", Self::ty)?, is_packed));
            }
            let length: u64 = this.integer()?;
            // The lexer leaves `4xf32` as a number and one word.
            match this.peek().strip_prefix('x') {
                Some("") => _ = this.advance(),
                Some(rest) => this.tokens[this.at].text = rest,
                None if this.tokens[this.at - 1].span.hi == this.span().lo => {}
                None => return this.expected("'x'"),
            }
            match (kind, this.ty()?) {
                ("array", element) => Ok(Type::array(element, length)),
                (_, Type::Scalar(element)) if !element.is_vector() && (1..=1024).contains(&length) => {
                    Ok(Type::Scalar(element.with_lanes(length as u16)))
                }
                _ => this.refuse("a vector holds from 1 to 1024 scalars"),
            }
        })?;
        self.require(ty.size() <= LARGEST_TYPE, "this type is too large")?;
        self.expect(">").map(|()| ty)
    }

    pub fn scalar_type(&mut self) -> Result<ir::Type> {
        match self.ty()? {
            Type::Scalar(ty) => Ok(ty),
            Type::Aggregate(_) => self.refuse("an aggregate type is not allowed here"),
        }
    }

    /// `(T, …) -> R`
    pub fn function_type(&mut self) -> Result<FunctionType> {
        let parameters = self.list("()", Self::ty)?;
        self.expect("->")?;
        let mut results = if self.peek() == "(" { self.list("()", Self::ty)? } else { vec![self.ty()?] };
        self.require(results.len() <= 1, "there can be only one result")?;
        Ok(FunctionType { parameters, result: results.pop(), is_variadic: false })
    }

    /// The scalars of a value, with their offsets.
    pub fn layout(&self, ty: &Type) -> Result<Vec<(ir::Type, u64)>> {
        self.require(ty.scalar_count() <= LARGEST_VALUE, "a value cannot have more than 65,536 scalars")?;
        let mut list = Vec::new();
        ty.add_scalars(0, &mut list);
        Ok(list)
    }

    pub fn flat_types<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Result<Vec<ir::Type>> {
        let layouts = types.into_iter().map(|ty| self.layout(ty)).collect::<Result<Vec<_>>>()?;
        Ok(layouts.into_iter().flatten().map(|(ty, _)| ty).collect())
    }

    /// The bits of a number. Like MLIR, it rounds a decimal fraction to `f64` first.
    pub fn number(&mut self, ty: ir::Type) -> Result<u128> {
        fn rounded<F: Float>(value: Double) -> u128
        where
            Double: FloatConvert<F>,
        {
            value.convert(&mut false).value.to_bits()
        }
        if ty.is_float() && !self.peek().starts_with("0x") {
            let Ok(value) = self.peek().parse::<f64>() else { return self.expected("a number") };
            self.advance();
            let value = Double::from_bits(value.to_bits().into());
            return Ok(match ty.scalar {
                Scalar::F16 => rounded::<Half>(value),
                Scalar::F32 => rounded::<Single>(value),
                Scalar::F80 => rounded::<X87DoubleExtended>(value),
                Scalar::F128 => rounded::<Quad>(value),
                _ => value.to_bits(),
            });
        }
        let (value, unused) = (self.integer::<i128>()?, 128 - u32::from(ty.bits()));
        let bits = (value as u128) << unused >> unused;
        let fits = bits == value as u128 || value << unused >> unused == value;
        self.require(fits && ty != ir::Type::PTR, "this number does not fit its type").map(|()| bits)
    }

    /// The element type and the elements of a number, a string or `dense<…>` that has the type `ty`.
    /// One element stands for all.
    pub fn elements(&mut self, ty: &Type) -> Result<(ir::Type, Vec<u128>)> {
        let Some(Type::Scalar(scalar)) = std::iter::successors(Some(ty.clone()), Type::element).last() else {
            return self.refuse("a struct constant must be built with 'llvm.insertvalue'");
        };
        let (count, element) = (ty.scalar_count() * u64::from(scalar.lanes.max(1)), scalar.element());
        let mut elements = Vec::new();
        if self.peek().starts_with('"') {
            elements.extend(self.string()?.into_iter().map(u128::from));
            self.require(
                element == ir::Type::I8 && elements.len() as u64 == count,
                "the string does not fit its type",
            )?;
        } else if self.eat("dense") {
            self.expect("<")?;
            while !self.eat(">") {
                if !(self.eat("[") || self.eat("]") || self.eat(",")) {
                    elements.push(self.number(element)?);
                }
            }
        } else {
            self.require(*ty == Type::Scalar(element), "this type needs 'dense<…>'")?;
            elements.push(self.number(element)?);
        }
        self.require(
            elements.len() == 1 || elements.len() as u64 == count,
            "the elements do not fit their type",
        )?;
        Ok((element, elements))
    }
}
