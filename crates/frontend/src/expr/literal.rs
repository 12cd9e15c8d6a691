//! Numbers, character constants and string literals, and their types.

use ast::{
    ArrayLength, Bits, Builtin, ExprId, ExprKind, FloatFormat, FloatKind, IntKind, Integer, Type, TypeKind,
};
use preprocess::literal::{self, Encoding, Number};
use preprocess::{TokenKind, Version};
use source::Span;

use crate::constant::Real;
use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    pub(super) fn number(&mut self) -> ExprId {
        let token = self.advance();
        let (text, span) = (self.spellings.get(token), token.span);
        if let [digit @ b'0'..=b'9'] = text {
            return self.integer((digit - b'0').into(), Type::INT, span);
        }
        let (real, is_imaginary) = match literal::number(text) {
            Ok(Number::Integer(integer)) => (self.integer_constant(integer, span), integer.is_imaginary),
            Ok(Number::Floating { digits, suffix, is_imaginary }) => {
                (self.floating_constant(&digits, &suffix, span), is_imaginary)
            }
            Err(message) => return self.reject(span, message),
        };
        if !is_imaginary || self.is_invalid(real) {
            return real;
        }
        let ty = self.type_of(real);
        let (zero, complex) = (self.integer(0, ty, span), self.complex_of(ty));
        self.builtin(Builtin::Complex, &[zero, real], complex, span)
    }

    fn integer_constant(&mut self, integer: literal::Integer, span: Span) -> ExprId {
        use IntKind::*;
        let bits = (u128::BITS - integer.value.leading_zeros()) as u16;
        if integer.is_bit_precise && bits < 128 + u16::from(integer.is_unsigned) {
            let signed = !integer.is_unsigned;
            let ty = self
                .unit
                .types
                .intern(TypeKind::BitInt(Integer { bits: bits.max(1) + u16::from(signed), signed }));
            return self.integer(integer.value as i128, ty, span);
        }
        let may_be_unsigned = integer.is_unsigned || !integer.is_decimal || !self.is_at_least(Version::C99);
        let fits = |kind: &&IntKind| match kind.integer() {
            Integer { signed: true, bits: width } => !integer.is_unsigned && bits < width,
            Integer { signed: false, bits: width } => may_be_unsigned && bits <= width,
        };
        let kind = match [Int, UInt, Long, ULong, LongLong, ULongLong][2 * usize::from(integer.longs)..]
            .iter()
            .find(fits)
        {
            Some(&kind) => kind,
            None if bits > 64 => return self.reject(span, "integer constant is too large for any type"),
            None => {
                self.warn(
                    span,
                    "",
                    "integer constant is too large for 'long long', so its type is '__int128'",
                );
                Int128
            }
        };
        self.integer(integer.value as i128, Type::int(kind), span)
    }

    fn floating_constant(&mut self, digits: &str, suffix: &str, span: Span) -> ExprId {
        let kind = match suffix {
            "" | "d" => FloatKind::Double,
            "f" => FloatKind::Float,
            "l" | "w" => FloatKind::LongDouble,
            "f16" => FloatKind::Float16,
            "f32" => FloatKind::Float32,
            "f32x" => FloatKind::Float32x,
            "f64" => FloatKind::Float64,
            "f64x" => FloatKind::Float64x,
            "f128" | "q" => FloatKind::Float128,
            "df" | "dd" | "dl" => return self.reject(span, "decimal floating constants are not supported"),
            _ => return self.reject(span, format!("invalid suffix '{suffix}' on floating constant")),
        };
        let has_excess = kind.format() == FloatFormat::Half && !self.options.half_evaluates_as_half;
        let evaluated = if has_excess { FloatKind::Float } else { kind };
        let Some(real) = Real::parse(digits, evaluated.format()) else {
            return self.reject(span, "invalid floating constant");
        };
        if real.is_infinite() {
            self.warn(
                span,
                "overflow",
                format!("floating constant exceeds the range of {}", self.quote(Type::float(kind))),
            );
        }
        let constant = self.add(ExprKind::Constant(Bits::new(real.bits)), Type::float(evaluated), span);
        self.convert(constant, Type::float(kind))
    }

    fn code_unit_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.is_at_least(Version::C23) => Type::int(IntKind::UChar),
            Encoding::Plain | Encoding::Utf8 => self.char_type,
            Encoding::Utf16 => Type::int(IntKind::UShort),
            Encoding::Utf32 => Type::UINT,
            Encoding::Wide => Type::INT,
        }
    }

    pub(super) fn character(&mut self) -> ExprId {
        let token = self.advance();
        match literal::character(self.spellings.get(token), self.options.unsigned_char) {
            Ok((encoding, value, problem)) => {
                problem.into_iter().for_each(|(flag, message)| self.warn(token.span, flag, message));
                let ty = if encoding == Encoding::Plain { Type::INT } else { self.code_unit_type(encoding) };
                self.integer(value.into(), ty, token.span)
            }
            Err(message) => self.reject(token.span, message),
        }
    }

    /// string-literal+, joined, without a terminator.
    pub(crate) fn string_bytes(&mut self) -> Parsed<(Vec<u8>, Encoding)> {
        let count = (0..).take_while(|&ahead| self.peek(ahead).kind == TokenKind::String).count();
        if count == 0 {
            return Err(self.expected("a string literal"));
        }
        let (mut encoding, mut length) = (Encoding::Plain, 0);
        for ahead in 0..count {
            let text = self.spellings.get(self.peek(ahead));
            length += text.len();
            match Encoding::of(text) {
                Encoding::Plain => {}
                other if encoding == Encoding::Plain || encoding == other => encoding = other,
                _ => self
                    .error(self.peek(ahead).span, "string literals with different prefixes cannot be joined"),
            }
        }
        let mut bytes = Vec::with_capacity(length * encoding.width());
        for _ in 0..count {
            let token = self.advance();
            match literal::decode(self.spellings.get(token), encoding, &mut bytes) {
                Ok(None) => {}
                Ok(Some((flag, message))) => self.warn(token.span, flag, message),
                Err(message) => self.error(token.span, message),
            }
        }
        Ok((bytes, encoding))
    }

    /// string-literal+ without a prefix, as text.
    pub(crate) fn plain_string(&mut self) -> Parsed<String> {
        let start = self.token.span;
        match self.string_bytes()? {
            (bytes, Encoding::Plain) => {
                Ok(String::from_utf8_lossy(&bytes).split('\0').next().unwrap_or_default().into())
            }
            _ => Err(self.fail(start, "this string literal cannot have a prefix")),
        }
    }

    pub(super) fn string_literal(&mut self) -> Parsed<ExprId> {
        let start = self.token.span;
        let (bytes, encoding) = self.string_bytes()?;
        Ok(self.string(bytes, encoding, self.span_from(start)))
    }

    /// The string literal of these code units, which have no terminator yet.
    pub(crate) fn string(&mut self, mut bytes: Vec<u8>, encoding: Encoding, span: Span) -> ExprId {
        bytes.resize(bytes.len() + encoding.width(), 0);
        let ty = self.array_of(
            self.code_unit_type(encoding),
            ArrayLength::Fixed((bytes.len() / encoding.width()) as u64),
        );
        let id = self.unit.strings.push(bytes.into());
        self.add(ExprKind::String(id), ty, span)
    }
}
