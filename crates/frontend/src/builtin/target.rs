//! The builtins that speak of the CPU.

use ast::{Address, Builtin, ExprId, Type};
use preprocess::TokenKind;
use source::Span;

use super::Call;
use crate::constant::Value;
use crate::parser::{Parsed, Parser};

/// In the order of their bits in libgcc's `__cpu_model`.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 \
                        aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma \
                        avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2";

impl Parser<'_> {
    /// string-literal `,` type-name ( `,` assignment-expression )*
    ///
    /// The string is the back end's name for an instruction. If it ends in a dot, the type completes it.
    pub(super) fn target_instruction(&mut self, start: Span) -> Parsed<ExprId> {
        let mut name = self.plain_string()?;
        self.expect(TokenKind::Comma)?;
        let ty = self.unevaluated_type_name()?.unqualified();
        let is_register = |p: &Self, ty| p.is_real(ty) || p.is_pointer(ty) || p.vector(ty).is_some();
        let (mut operands, mut fits) = (Vec::new(), self.is_void(ty) || is_register(self, ty));
        while self.eat(TokenKind::Comma) {
            let operand = self.assignment_expression()?;
            let operand = self.value(operand);
            if self.is_invalid(operand) {
                return Ok(operand);
            }
            fits &= is_register(self, self.type_of(operand));
            operands.push(self.folded(operand, false));
        }
        let span = self.span_from(start);
        if !fits {
            return Ok(self.reject(span, "an instruction takes and gives only numbers, pointers and vectors"));
        }
        if name.ends_with('.') {
            let (lanes, element) =
                self.vector(ty).map_or((String::new(), ty), |(of, n)| (format!("v{n}"), of));
            let (kind, size) =
                (if self.is_float(element) { 'f' } else { 'i' }, self.unit.types.size_of(element));
            name += &format!("{lanes}{kind}{}", 8 * size.unwrap_or(0));
        }
        let name = self.intern(&name);
        Ok(self.builtin(Builtin::Target(name), &operands, ty, span))
    }

    /// `(value, pointer)`
    pub(super) fn stream_store(&mut self, call: &Call) -> Option<ExprId> {
        let [value, pointer] = self.exactly(call)?;
        let target = self.unit.types.pointee(self.type_of(pointer));
        let target = target.filter(|&ty| self.is_real(ty) || self.vector(ty).is_some());
        self.require(target.is_some(), call, pointer, "a pointer to a number or a vector")?;
        let value = self.pass(value, target?.unqualified(), 0);
        Some(self.builtin(Builtin::StreamStore, &[value, pointer], Type::VOID, call.span))
    }

    /// `("feature")`
    pub(super) fn cpu_supports(&mut self, call: &Call) -> Option<ExprId> {
        let [name] = self.exactly(call)?;
        let text = match self.evaluate(name) {
            Some(Value::Address(Address::String(id), 0)) => self.unit.strings[id].strip_suffix(&[0]),
            _ => None,
        };
        let feature = FEATURES.split_whitespace().position(|known| Some(known.as_bytes()) == text);
        self.require(feature.is_some(), call, name, "the name of a feature that it knows, such as \"avx2\"")?;
        Some(self.builtin(Builtin::CpuSupports(feature? as u8), &[], Type::INT, call.span))
    }
}
