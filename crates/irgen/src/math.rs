//! The functions of `math.h` and `complex.h` that become instructions, or are known to have no effects.

use ast::{ExprId, FloatFormat, FunctionId, Type};
use ir::{Flags, Intrinsic, OpKind};

use crate::function::{Emitter, Rvalue};
use crate::symbols::Generator;
use crate::types::Class;

/// Each with its number of operands. They never set `errno`.
const EXACT: &[(&str, Intrinsic, usize)] = &[
    ("fabs", Intrinsic::Abs, 1),
    ("copysign", Intrinsic::CopySign, 2),
    ("fmin", Intrinsic::Min, 2),
    ("fmax", Intrinsic::Max, 2),
    ("floor", Intrinsic::Floor, 1),
    ("ceil", Intrinsic::Ceil, 1),
    ("trunc", Intrinsic::Trunc, 1),
    ("round", Intrinsic::Round, 1),
    ("rint", Intrinsic::Rint, 1),
    ("nearbyint", Intrinsic::NearbyInt, 1),
    ("fma", Intrinsic::FusedMultiplyAdd, 3),
];

/// Their only effect is on `errno`.
const SET_ERRNO: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp10",
    "exp2",
    "expm1",
    "fdim",
    "fmod",
    "hypot",
    "ldexp",
    "log",
    "log10",
    "log1p",
    "log2",
    "pow",
    "remainder",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tgamma",
];

pub fn has_instruction(name: &str) -> bool {
    name == "sqrt" || EXACT.iter().any(|each| each.0 == name)
}

impl<'a> Generator<'a> {
    /// The name of a library function with a floating result, without the suffix for that type.
    pub fn math_name(&self, id: FunctionId) -> Option<&'a str> {
        let (function, types) = (&self.unit[id], &self.unit.types);
        if !self.options.builtins || function.body.is_some() || function.linkage.symbol.is_some() {
            return None;
        }
        let result = types.signature(function.ty)?.result;
        let real = if let ast::TypeKind::Complex(part) = types.kind(result) { part } else { result };
        self.names.get(function.name).strip_suffix(match types.float(real)? {
            FloatFormat::Half => "f16",
            FloatFormat::Single => "f",
            FloatFormat::Double => "",
            FloatFormat::X87 => "l",
            FloatFormat::Quad => "f128",
        })
    }

    /// Whether a second call with the same arguments gives the same result and has no further effect.
    pub fn is_repeatable(&self, id: FunctionId) -> bool {
        self.math_name(id)
            .is_some_and(|name| SET_ERRNO.contains(&name) || EXACT.iter().any(|each| each.0 == name))
    }

    pub fn is_pure_math(&self, id: FunctionId) -> bool {
        !self.options.math_errno && self.math_name(id).is_some_and(|name| SET_ERRNO.contains(&name))
    }
}

impl Emitter<'_, '_> {
    /// `abs` and its family. Their names are reserved, so as in GCC a definition makes no difference.
    fn integer_magnitude(&mut self, id: FunctionId, arguments: &[ExprId], result: Type) -> Option<ir::Value> {
        let (function, types) = (&self.unit[id], &self.unit.types);
        let ty = match self.generator.names.get(function.name) {
            "abs" => Type::INT,
            "labs" | "imaxabs" => Type::LONG,
            "llabs" => Type::int(ast::IntKind::LongLong),
            _ => return None,
        };
        let &[argument] = arguments else { return None };
        let is_standard =
            self.generator.options.builtins && function.linkage.external && function.linkage.symbol.is_none();
        if !is_standard || types.canonical(result) != ty || types.canonical(self.ty(argument)) != ty {
            return None;
        }
        let value = self.scalar(argument);
        let negated = self.negate(value, self.generator.number(ty));
        let is_negative = self.b.compare_to(ir::Predicate::SLt, value, 0);
        Some(self.b.select(is_negative, negated, value))
    }

    /// Emits a call as instructions, if it is of a function that has them.
    pub fn math_call(&mut self, function: FunctionId, arguments: &[ExprId], result: Type) -> Option<Rvalue> {
        if let Some(value) = self.integer_magnitude(function, arguments, result) {
            return Some(Rvalue::Scalar(value));
        }
        let name = self.generator.math_name(function)?;
        let number = self.generator.number(result);
        let takes = |class, count| {
            arguments.len() == count
                && arguments.iter().all(|&argument| self.generator.class(self.ty(argument)) == class)
        };
        if matches!(name, "creal" | "cimag" | "conj") && takes(Class::Complex(number), 1) {
            let Rvalue::Complex(real, imaginary) = self.value(arguments[0]) else {
                unreachable!("it is complex")
            };
            return Some(match name {
                "creal" => Rvalue::Scalar(real),
                "cimag" => Rvalue::Scalar(imaginary),
                _ => Rvalue::Complex(real, self.negate(imaginary, number)),
            });
        }
        // Devices have no `errno`, so offloaded code cannot rely on it.
        let without_errno = !self.generator.options.math_errno
            || self.directives.offloaded
            || self.directives.negative_root.is_some();
        let sqrt = without_errno.then_some(&("sqrt", Intrinsic::Sqrt, 1));
        let &(_, intrinsic, count) = EXACT.iter().chain(sqrt).find(|(known, ..)| *known == name)?;
        if !takes(Class::Scalar(number), count) {
            return None;
        }
        // For the other types, these would be calls of functions that older C libraries lack.
        let intrinsic = match (intrinsic, number.ty) {
            (Intrinsic::Min, ir::Type::F32 | ir::Type::F64) => Intrinsic::MinNumber,
            (Intrinsic::Max, ir::Type::F32 | ir::Type::F64) => Intrinsic::MaxNumber,
            _ => intrinsic,
        };
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        if intrinsic == Intrinsic::Sqrt {
            self.note_root(arguments[0]);
        }
        let flags = Flags { contract: false, ..self.flags(number) };
        Some(Rvalue::Scalar(self.b.value(OpKind::Intrinsic { intrinsic, arguments, flags }, number.ty)))
    }
}
