//! The builtins on vectors.

use ast::{Builtin, ExprId, ExprKind, Type, TypeKind};
use source::Span;

use super::Call;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn convert_vector(&mut self, vector: ExprId, to: Type, span: Span) -> ExprId {
        let value = self.value(vector);
        let lanes = |ty| self.vector(ty).map(|vector| vector.1);
        if self.is_invalid(value) || self.is_error(to) {
            self.invalid(span)
        } else if lanes(to).is_none() || lanes(to) != lanes(self.type_of(value)) {
            self.reject(span, "'__builtin_convertvector' needs a vector and a vector type of the same length")
        } else {
            self.builtin(Builtin::ConvertVector, &[value], to.unqualified(), span)
        }
    }

    /// The element type and length of two vectors of one type.
    fn vector_pair(&mut self, call: &Call, a: ExprId, b: ExprId) -> Option<(Type, u16)> {
        let vector = self.vector(self.type_of(a));
        self.require(vector.is_some(), call, a, "a vector")?;
        self.require(
            self.plain(self.type_of(a)) == self.plain(self.type_of(b)),
            call,
            b,
            "of the same type as the first",
        )?;
        vector
    }

    /// `(a, indices)` or `(a, b, indices)`
    pub(super) fn shuffle(&mut self, call: &Call) -> Option<ExprId> {
        let arguments = self.count_between(call, 2, 3)?;
        let (a, b, indices) = (arguments[0], arguments[arguments.len() - 2], arguments[arguments.len() - 1]);
        let (_, count) = self.vector_pair(call, a, b)?;
        let fits = self
            .vector(self.type_of(indices))
            .is_some_and(|(index, lanes)| self.is_integer(index) && lanes == count);
        self.require(fits, call, indices, "an integer vector as long as the first")?;
        let (ty, span) = (self.type_of(a), call.span);
        if arguments.len() == 3 {
            return Some(self.builtin(Builtin::Shuffle, &[a, b, indices], ty, span));
        }
        Some(self.with_temporary(a, span, |p, read| {
            let (a, b) = (read(p), read(p));
            p.builtin(Builtin::Shuffle, &[a, b, indices], ty, span)
        }))
    }

    /// `(a, b, index...)`
    pub(super) fn shuffle_constant(&mut self, call: &Call) -> Option<ExprId> {
        let mut arguments = self.count_between(call, 3, 2 + (1 << 15))?.to_vec();
        let (element, count) = self.vector_pair(call, arguments[0], arguments[1])?;
        for argument in &mut arguments[2..] {
            let index =
                self.fold_integer(*argument).filter(|index| (-1..2 * i128::from(count)).contains(index));
            self.require(index.is_some(), call, *argument, "the constant index of a lane, or -1")?;
            *argument = self.add(ExprKind::Constant(ast::Bits::new(index? as u128)), Type::INT, call.span);
        }
        let lanes = (arguments.len() - 2) as u16;
        if !lanes.is_power_of_two() {
            return Some(self.reject(call.span, "the number of indices must be a power of two"));
        }
        let ty = self.unit.types.intern(TypeKind::Vector(element, lanes));
        Some(self.builtin(Builtin::ShuffleConstant, &arguments, ty, call.span))
    }
}
