//! The standard's questions about types: their categories, compatibility and composites.

mod display;

use ast::{
    Alias, ArrayLength, Field, FloatKind, IntKind, Integer, Qualifiers, Record, Signature, Type, TypeKind,
};
use source::Span;

use crate::parser::Parser;
use crate::scope::Entity;

/// The standard integer type of a size in bytes.
pub(crate) fn integer_of_size(size: u64, signed: bool) -> Option<Type> {
    use IntKind::*;
    let kinds = match size {
        1 => [UChar, SChar],
        2 => [UShort, Short],
        4 => [UInt, Int],
        8 => [ULong, Long],
        16 => [UInt128, Int128],
        _ => return None,
    };
    Some(Type::int(kinds[usize::from(signed)]))
}

impl Parser<'_> {
    pub(crate) fn declare_builtin_types(&mut self) {
        let pointer = self.pointer_to(Type::VOID);
        let fields = [
            ("gp_offset", Type::UINT, 0),
            ("fp_offset", Type::UINT, 4),
            ("overflow_arg_area", pointer, 8),
            ("reg_save_area", pointer, 16),
        ];
        let fields = fields.map(|(name, ty, offset)| {
            let (name, align) = (Some(self.intern(name)), self.unit.types.align_of(ty));
            Field { name, span: Span::NONE, ty, offset, align, bits: None }
        });
        let name = Some(self.intern("__va_list_tag"));
        let record =
            Record { name, complete: true, fields: fields.into(), size: 24, align: 8, ..Record::default() };
        let id = self.unit.types.records.push(record);
        self.members
            .extend(fields.iter().zip(0..).filter_map(|(field, index)| Some(((id, field.name?), index))));
        self.va_list_tag = self.unit.types.intern(TypeKind::Record(id));
        let va_list = self.array_of(self.va_list_tag, ArrayLength::Fixed(1));
        for (name, of) in [
            ("__builtin_va_list", va_list),
            ("__builtin_sysv_va_list", va_list),
            ("__int128_t", Type::int(IntKind::Int128)),
            ("__uint128_t", Type::int(IntKind::UInt128)),
            ("__float80", Type::float(FloatKind::LongDouble)),
            ("__float128", Type::float(FloatKind::Float128)),
        ] {
            let name = self.intern(name);
            let ty = self.unit.types.add_alias(Alias { name: Some(name), of, align: None, may_alias: false });
            self.scopes.bind(name, Entity::Typedef(ty), Span::NONE);
        }
    }

    #[inline]
    pub(crate) fn kind(&self, ty: Type) -> TypeKind {
        self.unit.types.kind(ty)
    }

    #[inline]
    pub(crate) fn pointer_to(&mut self, to: Type) -> Type {
        self.unit.types.pointer(to)
    }

    pub(crate) fn array_of(&mut self, element: Type, length: ArrayLength) -> Type {
        self.unit.types.intern(TypeKind::Array(element, length))
    }

    pub(crate) fn complex_of(&mut self, part: Type) -> Type {
        self.unit.types.intern(TypeKind::Complex(part))
    }

    /// The type without typedef names and without its own qualifiers.
    #[inline]
    pub(crate) fn plain(&self, ty: Type) -> Type {
        self.unit.types.canonical(ty).unqualified()
    }

    #[inline]
    pub(crate) fn is_error(&self, ty: Type) -> bool {
        self.kind(ty) == TypeKind::Error
    }

    #[inline]
    pub(crate) fn is_void(&self, ty: Type) -> bool {
        self.kind(ty) == TypeKind::Void
    }

    #[inline]
    pub(crate) fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Bool | TypeKind::Enum(_) | TypeKind::BitInt(_))
    }

    /// A real floating type.
    #[inline]
    pub(crate) fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_))
    }

    #[inline]
    pub(crate) fn is_real(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_float(ty)
    }

    #[inline]
    pub(crate) fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Complex(_))
    }

    #[inline]
    pub(crate) fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || self.is_complex(ty)
    }

    #[inline]
    pub(crate) fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    #[inline]
    pub(crate) fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPointer)
    }

    pub(crate) fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    pub(crate) fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    /// The element type and lane count of a vector.
    pub(crate) fn vector(&self, ty: Type) -> Option<(Type, u16)> {
        match self.kind(ty) {
            TypeKind::Vector(element, count) => Some((element, count)),
            _ => None,
        }
    }

    /// The corresponding real type of a complex type; any other type itself.
    #[inline]
    pub(crate) fn real_type(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Complex(part) => part,
            _ => ty,
        }
    }

    /// Whether the type is a complete object type.
    #[inline]
    pub(crate) fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, ArrayLength::Unknown) => false,
            TypeKind::Record(id) => self.unit.types.records[id].complete,
            TypeKind::Enum(id) => self.unit.types.enums[id].complete,
            _ => true,
        }
    }

    /// Whether the type's size is not a constant.
    pub(crate) fn has_variable_length(&self, mut ty: Type) -> bool {
        while let TypeKind::Array(element, length) = self.kind(ty) {
            if matches!(length, ArrayLength::Variable(_) | ArrayLength::Unspecified) {
                return true;
            }
            ty = element;
        }
        false
    }

    pub(crate) fn is_variably_modified(&self, mut ty: Type) -> bool {
        loop {
            ty = match self.kind(ty) {
                TypeKind::Array(_, ArrayLength::Variable(_) | ArrayLength::Unspecified) => return true,
                TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => inner,
                _ => match self.unit.types.signature(ty) {
                    Some(signature) => signature.result,
                    None => return false,
                },
            };
        }
    }

    /// The type with each variable length replaced by `[*]`, as a function's signature holds it.
    pub(crate) fn without_lengths(&mut self, ty: Type) -> Type {
        if !self.is_variably_modified(ty) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Pointer(to) => {
                let to = self.without_lengths(to);
                self.pointer_to(to).with(ty.qualifiers())
            }
            TypeKind::Array(element, length) => {
                let element = self.without_lengths(element);
                let is_variable = matches!(length, ArrayLength::Variable(_));
                self.array_of(element, if is_variable { ArrayLength::Unspecified } else { length })
            }
            _ => ty,
        }
    }

    /// The qualifiers of a type, or of an array's elements.
    pub(crate) fn qualifiers_of(&self, ty: Type) -> Qualifiers {
        self.unit.types.innermost_element(ty).qualifiers()
    }

    /// The type without its qualifiers, or an array without those of its elements.
    pub(crate) fn unqualified(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Array(element, length) if self.qualifiers_of(ty) != Qualifiers::NONE => {
                let element = self.unqualified(element);
                self.array_of(element, length)
            }
            _ => ty.unqualified(),
        }
    }

    /// The type after the integer promotions.
    #[inline]
    pub(crate) fn promoted_type(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Bool => Type::INT,
            TypeKind::Int(kind) if kind.integer().bits < 32 => Type::INT,
            TypeKind::Enum(id) => self.promoted_type(self.unit.types.enums[id].underlying),
            _ => ty.unqualified(),
        }
    }

    /// The type after the default argument promotions.
    pub(crate) fn argument_type(&self, ty: Type) -> Type {
        if self.plain(ty) == Type::FLOAT { Type::DOUBLE } else { self.promoted_type(ty) }
    }

    /// The common real type of two promoted arithmetic types.
    pub(crate) fn common_real_type(&self, a: Type, b: Type) -> Type {
        let (a, b) = (self.plain(self.real_type(a)), self.plain(self.real_type(b)));
        if a == b {
            return a;
        }
        let rank = |ty| match self.kind(ty) {
            TypeKind::Float(kind) => (1, kind as u16, 0),
            TypeKind::Int(kind) => (0, kind.integer().bits, 1 + (kind as u8).div_ceil(2)),
            _ => (0, self.unit.types.integer(ty).map_or(0, |integer| integer.bits), 0),
        };
        let signed = |ty| self.unit.types.integer(ty).is_none_or(|integer| integer.signed);
        let (high, low) = if (rank(a), !signed(a)) >= (rank(b), !signed(b)) { (a, b) } else { (b, a) };
        match self.kind(high) {
            // The signed type of higher rank cannot hold all values of the unsigned one.
            TypeKind::Int(kind) if signed(high) && !signed(low) && rank(high).1 == rank(low).1 => {
                Type::int(IntKind::ALL[(kind as usize + 1).max(IntKind::UChar as usize)])
            }
            _ => high,
        }
    }

    /// The width and signedness of an integer type, or of the integer that represents a pointer.
    #[inline]
    pub(crate) fn representation(&self, ty: Type) -> Option<Integer> {
        crate::constant::representation(&self.unit.types, ty)
    }

    pub(crate) fn compatible(&self, a: Type, b: Type) -> bool {
        let types = &self.unit.types;
        if types.canonical(a) == types.canonical(b) || self.is_error(a) || self.is_error(b) {
            return true;
        }
        a.qualifiers() == b.qualifiers()
            && match (self.kind(a), self.kind(b)) {
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.compatible(a, b),
                (TypeKind::Array(a, m), TypeKind::Array(b, n)) => {
                    let differ = matches!((m, n), (ArrayLength::Fixed(m), ArrayLength::Fixed(n)) if m != n);
                    !differ && self.compatible(a, b)
                }
                (TypeKind::Enum(id), other @ (TypeKind::Int(_) | TypeKind::Bool))
                | (other @ (TypeKind::Int(_) | TypeKind::Bool), TypeKind::Enum(id)) => {
                    self.kind(types.enums[id].underlying) == other
                }
                _ => types
                    .signature(a)
                    .zip(types.signature(b))
                    .is_some_and(|(a, b)| self.compatible_signatures(a, b)),
            }
    }

    fn compatible_signatures(&self, a: &Signature, b: &Signature) -> bool {
        // A transparent union stands for any of its members.
        let holds = |union: Type, member: Type| {
            let record = self.unit.types.record(union).filter(|record| record.transparent);
            record.is_some_and(|record| {
                record.fields.iter().any(|field| self.compatible(field.ty.unqualified(), member))
            })
        };
        self.compatible(a.result, b.result)
            && if a.prototype && b.prototype {
                let fit = |(&a, &b)| self.compatible(a, b) || holds(a, b) || holds(b, a);
                a.variadic == b.variadic
                    && a.parameters.len() == b.parameters.len()
                    && a.parameters.iter().zip(&b.parameters).all(fit)
            } else {
                let prototype = if a.prototype { a } else { b };
                !prototype.variadic
                    && prototype.parameters.iter().all(|&ty| self.compatible(ty, self.argument_type(ty)))
            }
    }

    /// The composite of two compatible types.
    pub(crate) fn composite(&mut self, a: Type, b: Type) -> Type {
        if self.unit.types.canonical(a) == self.unit.types.canonical(b) {
            return a;
        }
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Pointer(x), TypeKind::Pointer(y)) => {
                let to = self.composite(x, y);
                self.pointer_to(to).with(a.qualifiers())
            }
            (TypeKind::Array(x, m), TypeKind::Array(y, n)) => {
                let knowledge = |length| match length {
                    ArrayLength::Unknown => 0,
                    ArrayLength::Unspecified => 1,
                    ArrayLength::Variable(_) => 2,
                    ArrayLength::Fixed(_) => 3,
                };
                let element = self.composite(x, y);
                self.array_of(element, if knowledge(m) >= knowledge(n) { m } else { n })
            }
            _ => match (self.unit.types.signature(a).cloned(), self.unit.types.signature(b).cloned()) {
                (Some(x), Some(y)) => {
                    let (mut signature, other) = if x.prototype { (x, y) } else { (y, x) };
                    signature.result = self.composite(signature.result, other.result);
                    for (mine, &theirs) in signature.parameters.iter_mut().zip(&other.parameters) {
                        *mine = self.composite(*mine, theirs);
                    }
                    self.unit.types.function(signature)
                }
                _ => a,
            },
        }
    }
}
