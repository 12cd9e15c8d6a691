//! Conversions: of places to values, promotions, casts, and conversion as by assignment.

use ast::{
    BitField, Expr, ExprId, ExprKind, FloatFormat, Initializer, InitializerItem, Qualifiers, Type, TypeKind,
};
use source::Span;

use crate::constant::wrap;
use crate::parser::Parser;

/// Why a value is converted as by assignment.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// With the argument's index.
    Argument(usize),
}

impl std::fmt::Display for Purpose {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Purpose::Assignment => f.write_str("assignment"),
            Purpose::Initialization => f.write_str("initialization"),
            Purpose::Return => f.write_str("return"),
            Purpose::Argument(index) => write!(f, "argument {}", index + 1),
        }
    }
}

impl Parser<'_> {
    /// Reads a place, or lets an array or function decay. A value stays as it is.
    #[inline]
    pub(crate) fn value(&mut self, expr: ExprId) -> ExprId {
        if self.unit[expr].kind.is_place() { self.value_of_place(expr) } else { expr }
    }

    fn value_of_place(&mut self, place: ExprId) -> ExprId {
        let Expr { kind, ty, span } = self.unit[place];
        let pointee = match (self.kind(ty), kind) {
            (TypeKind::Array(element, _), _) => element,
            (TypeKind::Function(_), _) => ty,
            (TypeKind::Error, _) => return self.invalid(span),
            (TypeKind::Void, ExprKind::Deref(pointer)) => {
                return self.add(ExprKind::Cast(pointer), Type::VOID, span);
            }
            _ if !self.is_complete(ty) => {
                return self.reject(span, format!("the value has the incomplete type {}", self.quote(ty)));
            }
            (_, ExprKind::Variable(id))
                if ty.is(Qualifiers::CONST) && self.variable_facts[id].is_constexpr =>
            {
                let load = self.add(ExprKind::Load(place), ty.unqualified(), span);
                return self.folded(load, false);
            }
            _ => return self.add(ExprKind::Load(place), ty.unqualified(), span),
        };
        let pointer = self.pointer_to(pointee);
        self.add(ExprKind::AddressOf(place), pointer, span)
    }

    /// The value of an expression that is evaluated only for its side effects.
    pub(crate) fn discarded(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        if let ExprKind::Assign { target, .. } = self.unit[value].kind
            && let ExprKind::Variable(id) = self.unit[self.whole_object(target)].kind
        {
            let facts = &mut self.variable_facts[id];
            (facts.reads, facts.is_set) = (facts.reads.saturating_sub(1), true);
        }
        if let ExprKind::Call { callee, .. } = self.unit[value].kind
            && let Some(id) = self.called_function(callee)
            && self.function_facts[id].must_use_result
            && !self.is_void(self.type_of(value))
        {
            let message = format!("the result of '{}' should not be ignored", self.name(self.unit[id].name));
            self.warn(self.span_of(value), "unused-result", message);
        }
        value
    }

    /// A value that is compared with zero.
    pub(crate) fn condition(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        let ty = self.type_of(value);
        if self.is_scalar(ty) || self.is_error(ty) {
            return value;
        }
        self.reject(
            self.span_of(value),
            format!("a condition must have a scalar type, not {}", self.quote(ty)),
        )
    }

    /// The bit-field that a place is, or that a value was read from or stored in.
    #[inline]
    pub(crate) fn bit_field(&self, mut expr: ExprId) -> Option<BitField> {
        loop {
            expr = match self.unit[expr].kind {
                ExprKind::Load(inner) | ExprKind::Comma(_, inner) => inner,
                ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => target,
                ExprKind::Member { base, field } => {
                    return self.unit.types.record(self.type_of(base))?.fields[field as usize].bits;
                }
                _ => return None,
            };
        }
    }

    /// The type that `ty` promotes to when it is the declared type of `bits`.
    pub(super) fn promoted_field_type(&self, ty: Type, bits: Option<BitField>) -> Type {
        match (bits, self.kind(ty)) {
            (None, _) | (_, TypeKind::BitInt(_)) => self.promoted_type(ty),
            (Some(BitField { width: ..32, .. }), _) => Type::INT,
            (Some(BitField { width: 32, .. }), _) => match self.unit.types.integer(ty) {
                Some(integer) if !integer.signed => Type::UINT,
                _ => Type::INT,
            },
            _ => self.promoted_type(ty),
        }
    }

    /// The value after the integer promotions.
    #[inline]
    pub(crate) fn promote(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        let ty = self.promoted_field_type(self.type_of(value), self.bit_field(value));
        self.convert(value, ty)
    }

    /// The value after the default argument promotions.
    pub(crate) fn promote_argument(&mut self, expr: ExprId) -> ExprId {
        let value = self.promote(expr);
        let ty = self.type_of(value);
        if self.is_void(ty) {
            return self.reject(self.span_of(value), "an argument cannot have the type 'void'");
        }
        self.coerce(value, self.argument_type(ty))
    }

    /// Converts an arithmetic value as an operator does, keeping any excess precision.
    #[inline]
    pub(crate) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.plain(self.type_of(value)) == self.plain(to) {
            return value;
        }
        self.conversion(ExprKind::Convert(value), value, to, self.span_of(value))
    }

    /// Converts a value, with no checks, as a cast or an assignment does.
    #[inline]
    pub(crate) fn coerce(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.plain(self.type_of(value)) == self.plain(to) && !self.is_half(to) {
            return value;
        }
        self.conversion(ExprKind::Cast(value), value, to, self.span_of(value))
    }

    #[inline]
    fn is_half(&self, ty: Type) -> bool {
        self.unit.types.float(self.real_type(ty)) == Some(FloatFormat::Half)
    }

    fn conversion(&mut self, kind: ExprKind, value: ExprId, to: Type, span: Span) -> ExprId {
        let to = to.unqualified();
        if self.is_invalid(value) || self.is_error(to) {
            return self.invalid(span);
        }
        let Some(integer) =
            self.representation(to).filter(|_| matches!(self.unit[value].kind, ExprKind::Constant(_)))
        else {
            return self.add(kind, to, span);
        };
        match self.constant_value(value) {
            Some(number) if self.kind(to) == TypeKind::Bool => self.integer((number != 0).into(), to, span),
            Some(number) => self.integer(wrap(number, integer), to, span),
            None => {
                let conversion = self.add(kind, to, span);
                self.folded(conversion, false)
            }
        }
    }

    pub(crate) fn is_null_pointer_constant(&self, value: ExprId) -> bool {
        let ty = self.type_of(value);
        match self.kind(ty) {
            TypeKind::NullPointer => true,
            TypeKind::Pointer(to) if self.unit.types.canonical(to) != Type::VOID => false,
            _ => self.constant_value(value) == Some(0),
        }
    }

    /// An explicit cast.
    pub(crate) fn cast(&mut self, operand: ExprId, to: Type, span: Span) -> ExprId {
        use TypeKind::*;
        let value = self.value(operand);
        let (from, to) = (self.type_of(value), to.unqualified());
        let size = |ty| self.unit.types.size_of(ty);
        let is_valid = match (self.kind(from), self.kind(to)) {
            (Error, _) | (_, Error) => return self.invalid(span),
            (_, Void) => true,
            _ if !self.is_complete(to) => false,
            (Record(a), Record(b)) if a == b => return value,
            (_, Record(id)) if self.unit.types.records[id].is_union => {
                let fits = |field: &ast::Field| self.compatible(field.ty.unqualified(), from);
                match self.unit.types.records[id].fields.iter().position(fits) {
                    Some(index) => return self.union_of(to, index, value, span),
                    None => false,
                }
            }
            (Vector(..), Vector(..) | Int(_)) | (Int(_), Vector(..)) => size(from) == size(to),
            (Pointer(_) | NullPointer, Pointer(_) | Bool) => true,
            (_, NullPointer) => self.is_null_pointer_constant(value),
            (Pointer(_), _) if self.is_integer(to) => {
                if size(to) < size(from) && self.constant_value(value).is_none() {
                    self.warn(
                        span,
                        "pointer-to-int-cast",
                        format!("cast from a pointer to the narrower type {}", self.quote(to)),
                    );
                }
                true
            }
            (_, Pointer(_)) if self.is_integer(from) => {
                if size(from) < size(to) && self.constant_value(value).is_none() {
                    self.warn(
                        span,
                        "int-to-pointer-cast",
                        format!("cast to a pointer from the narrower type {}", self.quote(from)),
                    );
                }
                true
            }
            _ => self.is_arithmetic(from) && self.is_arithmetic(to),
        };
        if !is_valid {
            return self.reject(span, format!("cannot cast {} to {}", self.quote(from), self.quote(to)));
        }
        if from == to && !self.is_half(to) && self.bit_field(value).is_none() {
            return value;
        }
        self.conversion(ExprKind::Cast(value), value, to, span)
    }

    /// A union whose field `index` holds `value`.
    pub(super) fn union_of(&mut self, union: Type, index: usize, value: ExprId, span: Span) -> ExprId {
        let Some(field) = self.unit.types.record(union).map(|record| record.fields[index]) else {
            return self.invalid(span);
        };
        let value = self.coerce(value, field.ty);
        let items = vec![InitializerItem { offset: 0, bits: field.bits, value, repeat: 1 }];
        let variable = self.hidden_variable(union, Some(Initializer::Items(items)), span);
        let place = self.add(ExprKind::CompoundLiteral(variable), union, span);
        self.value(place)
    }

    /// Converts as by assignment to an object of type `to`.
    #[inline]
    pub(crate) fn assignment_conversion(&mut self, expr: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let value = self.value(expr);
        if self.plain(self.type_of(value)) == self.plain(to) && !self.is_void(to) {
            return self.coerce(value, to);
        }
        self.changing_assignment_conversion(value, to.unqualified(), purpose)
    }

    fn changing_assignment_conversion(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        use TypeKind::*;
        let Expr { ty: from, span, .. } = self.unit[value];
        let problem = match (self.kind(from), self.kind(to)) {
            (Error, _) | (_, Error) => return self.invalid(span),
            _ if self.is_arithmetic(from) && self.is_arithmetic(to) => self.constant_overflow(value, to),
            (Pointer(from), Pointer(to)) => self.pointer_mismatch(from, to),
            (_, Pointer(_) | NullPointer) if self.is_null_pointer_constant(value) => None,
            (Pointer(_) | NullPointer, Bool) => None,
            (_, Pointer(_)) if self.is_integer(from) => {
                Some(("int-conversion", "makes a pointer from an integer without a cast"))
            }
            (Pointer(_), _) if self.is_integer(to) => {
                Some(("int-conversion", "makes an integer from a pointer without a cast"))
            }
            (Vector(a, m), Vector(b, n))
                if m == n
                    && self.is_integer(a)
                    && self.is_integer(b)
                    && self.unit.types.size_of(a) == self.unit.types.size_of(b) =>
            {
                None
            }
            (Void, _) => {
                return self.reject(
                    span,
                    format!("{purpose} needs a value, but the expression has the type 'void'"),
                );
            }
            _ => {
                let message = format!(
                    "incompatible types in {purpose}: cannot convert {} to {}",
                    self.quote(from),
                    self.quote(to)
                );
                return self.reject(span, message);
            }
        };
        if let Some((flag, what)) = problem.filter(|problem| self.diagnostics.may_warn(problem.0)) {
            self.warn(
                span,
                flag,
                format!("{purpose} {what}, converting {} to {}", self.quote(from), self.quote(to)),
            );
        }
        self.coerce(value, to)
    }

    /// Whether a constant fits neither the signed nor the unsigned type as wide as `to`.
    fn constant_overflow(&self, value: ExprId, to: Type) -> Option<(&'static str, &'static str)> {
        let (number, bits) = (self.constant_value(value)?, self.unit.types.integer(to)?.bits);
        let number = wrap(number, ast::Integer { signed: true, ..self.representation(self.type_of(value))? });
        let fits =
            [true, false].into_iter().any(|signed| wrap(number, ast::Integer { bits, signed }) == number);
        let fits = fits || wrap(!number, ast::Integer { bits, signed: false }) == !number;
        (!fits && !self.is_unevaluated && self.kind(to) != TypeKind::Bool)
            .then_some(("overflow", "changes the constant's value"))
    }

    /// The warning, if any, for converting a pointer to `from` into a pointer to `to`.
    pub(super) fn pointer_mismatch(&self, from: Type, to: Type) -> Option<(&'static str, &'static str)> {
        let integer_size =
            |ty| matches!(self.kind(ty), TypeKind::Int(_)).then(|| self.unit.types.size_of(ty));
        let dropped = self.qualifiers_of(from).without(self.qualifiers_of(to)).without(Qualifiers::ATOMIC);
        let is_compatible = self.is_void(from) || self.is_void(to) || self.compatible_pointees(from, to);
        let signedness = |ty| self.unit.types.integer(ty).map(|integer| (integer.signed, integer.bits == 8));
        if !is_compatible {
            let differs_in_sign =
                signedness(from) != signedness(to) || signedness(from) == Some((true, true));
            if integer_size(from).is_none() || integer_size(from) != integer_size(to) || !differs_in_sign {
                return Some(("incompatible-pointer-types", "has an incompatible pointer type"));
            }
        }
        if dropped != Qualifiers::NONE {
            return Some(("discarded-qualifiers", "discards a qualifier"));
        }
        (!is_compatible).then_some(("pointer-sign", "changes the signedness of the target"))
    }

    /// Whether two types are compatible but for their own qualifiers, or those of their elements.
    pub(super) fn compatible_pointees(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Array(a, m), TypeKind::Array(b, n)) => {
                use ast::ArrayLength::Fixed;
                !matches!((m, n), (Fixed(m), Fixed(n)) if m != n) && self.compatible_pointees(a, b)
            }
            _ => {
                a.is(Qualifiers::ATOMIC) == b.is(Qualifiers::ATOMIC)
                    && self.compatible(a.unqualified(), b.unqualified())
            }
        }
    }
}
