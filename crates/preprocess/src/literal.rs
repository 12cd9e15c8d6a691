//! The values that numbers, character constants and string literals spell. Their types are the parser's.

use crate::scan::extended_character;
use crate::token::{Spellings, Token, TokenKind};

/// A warning's flag and message.
pub type Problem = (&'static str, String);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Integer {
    pub value: u128,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// How many `l` the suffix has.
    pub longs: u8,
    /// The suffix `wb`.
    pub is_bit_precise: bool,
    pub is_imaginary: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    Integer(Integer),
    Floating {
        /// The decimal or hexadecimal constant, without separators.
        digits: String,
        /// In lower case, without the `i` or `j`.
        suffix: String,
        is_imaginary: bool,
    },
}

/// Reads a preprocessing number.
pub fn number(text: &[u8]) -> Result<Number, String> {
    let without_separators: Vec<u8>;
    let mut text = text;
    if text.contains(&b'\'') {
        without_separators = text.iter().copied().filter(|&byte| byte != b'\'').collect();
        text = &without_separators;
    }
    let (radix, start) = match text {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let end = digits_end(text, start, radix == 16);
    match text.get(end).map(u8::to_ascii_lowercase) {
        Some(b'.' | b'p') if radix == 16 => return floating(text, end, true),
        Some(b'.' | b'e') if radix != 2 => return floating(text, end, false),
        _ => {}
    }
    let mut integer = Integer { is_decimal: radix == 10, ..Integer::default() };
    for &byte in &text[start..end] {
        let digit = char::from(byte).to_digit(radix).ok_or_else(|| {
            let base = if radix == 2 { "binary" } else { "octal" };
            format!("invalid digit '{}' in {base} constant", char::from(byte))
        })?;
        let value = integer.value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
        integer.value = value.ok_or("integer constant is too large for any type")?;
    }
    let mut suffix = &text[end..];
    while !suffix.is_empty() {
        let has_width = integer.longs > 0 || integer.is_bit_precise;
        let mut len = 1;
        match suffix {
            [b'u' | b'U', ..] if !integer.is_unsigned => integer.is_unsigned = true,
            [b'i' | b'I' | b'j' | b'J', ..] if !integer.is_imaginary => integer.is_imaginary = true,
            [b'l', b'l', ..] | [b'L', b'L', ..] if !has_width => (integer.longs, len) = (2, 2),
            [b'l' | b'L', ..] if !has_width => integer.longs = 1,
            [b'w', b'b', ..] | [b'W', b'B', ..] if !has_width => (integer.is_bit_precise, len) = (true, 2),
            _ => return Err(format!("invalid suffix '{}' on integer constant", text[end..].escape_ascii())),
        }
        suffix = &suffix[len..];
    }
    Ok(Number::Integer(integer))
}

fn digits_end(text: &[u8], start: usize, is_hex: bool) -> usize {
    let is_digit = |byte: &&u8| if is_hex { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
    start + text[start..].iter().take_while(is_digit).count()
}

/// `end` is where the whole part's digits end.
fn floating(text: &[u8], mut end: usize, is_hex: bool) -> Result<Number, String> {
    if text[end] == b'.' {
        end = digits_end(text, end + 1, is_hex);
    }
    if is_hex && end == 3 && text[2] == b'.' {
        return Err("hexadecimal floating constant has no digits".into());
    }
    if text.get(end).map(u8::to_ascii_lowercase) == Some(if is_hex { b'p' } else { b'e' }) {
        let digits = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        end = digits_end(text, digits, false);
        if end == digits {
            return Err("exponent has no digits".into());
        }
    } else if is_hex {
        return Err("hexadecimal floating constant needs an exponent".into());
    }
    let whole_suffix = String::from_utf8_lossy(&text[end..]).to_ascii_lowercase();
    let real = whole_suffix.strip_prefix(['i', 'j']).or_else(|| whole_suffix.strip_suffix(['i', 'j']));
    Ok(Number::Floating {
        digits: String::from_utf8_lossy(&text[..end]).into_owned(),
        suffix: real.unwrap_or(&whole_suffix).to_owned(),
        is_imaginary: real.is_some(),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    /// `u8`
    Utf8,
    /// `u`
    Utf16,
    /// `U`
    Utf32,
    /// `L`
    Wide,
}

impl Encoding {
    /// The encoding that a literal's prefix asks for.
    pub fn of(literal: &[u8]) -> Encoding {
        match literal {
            [b'u', b'8', ..] => Encoding::Utf8,
            [b'u', ..] => Encoding::Utf16,
            [b'U', ..] => Encoding::Utf32,
            [b'L', ..] => Encoding::Wide,
            _ => Encoding::Plain,
        }
    }

    /// The bytes in one code unit.
    pub fn width(self) -> usize {
        match self {
            Encoding::Plain | Encoding::Utf8 => 1,
            Encoding::Utf16 => 2,
            Encoding::Utf32 | Encoding::Wide => 4,
        }
    }

    fn push_unit(self, unit: u32, out: &mut Vec<u8>) {
        out.extend_from_slice(&unit.to_le_bytes()[..self.width()]);
    }

    fn push_character(self, character: char, out: &mut Vec<u8>) {
        match self.width() {
            1 => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push_unit(unit.into(), out))
            }
            _ => self.push_unit(character.into(), out),
        }
    }
}

/// What is between the quotes of a string literal or character constant.
pub(crate) fn content(literal: &[u8]) -> &[u8] {
    let open = literal.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    literal.get(open + 1..literal.len().saturating_sub(1)).unwrap_or_default()
}

/// Appends the literal's code units in `encoding`, little-endian and without a terminator. In the narrow
/// encodings the source's bytes pass through unchanged.
pub fn decode(literal: &[u8], encoding: Encoding, out: &mut Vec<u8>) -> Result<Option<Problem>, String> {
    let mut rest = content(literal);
    let mut problem = None;
    while let Some(&byte) = rest.first() {
        let len = match (byte, rest.get(1)) {
            (b'\\', Some(b'u' | b'U')) => {
                let (character, len) = extended_character(rest).ok_or("invalid universal character name")?;
                encoding.push_character(character, out);
                len
            }
            (b'\\', Some(&escape)) => {
                let (unit, len) = escape_value(escape, &rest[1..], &mut problem)?;
                if unit >> (8 * encoding.width()) != 0 {
                    problem = Some(("", "escape sequence is out of range for its character type".into()));
                }
                encoding.push_unit(unit as u32, out);
                len + 1
            }
            (0x80.., _) if encoding.width() > 1 => {
                let (character, len) =
                    extended_character(rest).ok_or("a wide literal must be valid UTF-8")?;
                encoding.push_character(character, out);
                len
            }
            _ => {
                encoding.push_unit(byte.into(), out);
                1
            }
        };
        rest = &rest[len..];
    }
    Ok(problem)
}

/// The value and length of the escape sequence `text`, which starts with `escape` after the backslash.
fn escape_value(escape: u8, text: &[u8], problem: &mut Option<Problem>) -> Result<(u64, usize), String> {
    let digits = |text: &[u8], radix: u32, limit: usize| {
        let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
        // The top bit stays set once the value is too large for any character type.
        digits.fold((0u64, 0), |(value, len), digit| {
            let value = ((value & 0xffff_ffff) * u64::from(radix) + u64::from(digit)) | (value & (1 << 63));
            (if value >> 32 != 0 { value | 1 << 63 } else { value }, len + 1)
        })
    };
    let simple = match escape {
        b'0'..=b'7' => return Ok(digits(text, 8, 3)),
        b'x' => {
            return match digits(&text[1..], 16, usize::MAX) {
                (_, 0) => Err("'\\x' is not followed by a hexadecimal digit".into()),
                (value, len) => Ok((value, len + 1)),
            };
        }
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' | b'E' => 27,
        b'\\' | b'\'' | b'"' | b'?' | b'(' | b'[' | b'{' | b'%' => escape,
        _ => {
            *problem = Some(("", format!("unknown escape sequence '\\{}'", escape.escape_ascii())));
            escape
        }
    };
    Ok((simple.into(), 1))
}

/// The encoding and value of a character constant.
pub fn character(literal: &[u8], unsigned_char: bool) -> Result<(Encoding, i64, Option<Problem>), String> {
    let encoding = Encoding::of(literal);
    let mut bytes = Vec::new();
    let mut problem = decode(literal, encoding, &mut bytes)?;
    let Some(last) = bytes.rchunks(encoding.width()).next() else {
        return Err("empty character constant".into());
    };
    let unit = last.iter().rev().fold(0u32, |value, &byte| value << 8 | u32::from(byte));
    let too_long = "character constant is too long for its type";
    let value = match (encoding, bytes.len() / encoding.width()) {
        (Encoding::Plain, 1) if !unsigned_char => (unit as i8).into(),
        (Encoding::Plain, count @ 2..) => {
            let (flag, message) =
                if count > 4 { ("", too_long) } else { ("multichar", "multi-character constant") };
            problem = Some((flag, message.into()));
            bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)).into()
        }
        (Encoding::Wide, count) => {
            if count > 1 {
                problem = Some(("", too_long.into()));
            }
            (unit as i32).into()
        }
        (_, 1) => unit.into(),
        _ => return Err(too_long.into()),
    };
    Ok((encoding, value, problem))
}

/// The text of a string literal without a prefix, if the token is one.
pub fn plain_string(token: Token, spellings: &Spellings) -> Option<String> {
    let literal = spellings.get(token);
    let mut bytes = Vec::new();
    (token.kind == TokenKind::String && literal.starts_with(b"\"")).then_some(())?;
    decode(literal, Encoding::Plain, &mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The string literal that spells `text`.
pub(crate) fn quote(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            b'\r' => literal.extend(b"\\r"),
            _ => literal.push(byte),
        }
    }
    literal.push(b'"');
    literal
}
