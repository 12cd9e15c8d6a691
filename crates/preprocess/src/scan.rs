//! Finds where one preprocessing token ends. It knows nothing of line splices: see `lexer`.

use crate::token::TokenKind;

pub(crate) struct Scanned {
    pub(crate) kind: TokenKind,
    pub(crate) len: usize,
    /// A digraph, or an identifier with a character outside ASCII.
    pub(crate) is_unusual: bool,
}

pub(crate) static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// Scans the token at the start of `text`, which is not empty and does not start with white space.
#[inline(always)]
pub(crate) fn scan(text: &[u8], is_c23: bool) -> Scanned {
    use TokenKind::*;
    let at = |index: usize| text.get(index).copied().unwrap_or(0);
    let plain = |kind, len| Scanned { kind, len, is_unusual: false };
    let digraph = |kind, len| Scanned { kind, len, is_unusual: true };
    let or_assign = |kind, assign| if at(1) == b'=' { plain(assign, 2) } else { plain(kind, 1) };
    match at(0) {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => word(text, is_c23),
        b'0'..=b'9' => plain(Number, number(text, is_c23)),
        b'"' | b'\'' => quoted(text, 0),
        b'(' => plain(LeftParen, 1),
        b')' => plain(RightParen, 1),
        b'[' => plain(LeftBracket, 1),
        b']' => plain(RightBracket, 1),
        b'{' => plain(LeftBrace, 1),
        b'}' => plain(RightBrace, 1),
        b',' => plain(Comma, 1),
        b';' => plain(Semicolon, 1),
        b'~' => plain(Tilde, 1),
        b'?' => plain(Question, 1),
        b'.' if at(1).is_ascii_digit() => plain(Number, number(text, is_c23)),
        b'.' if at(1) == b'.' && at(2) == b'.' => plain(Ellipsis, 3),
        b'.' => plain(Dot, 1),
        b'-' if at(1) == b'>' => plain(Arrow, 2),
        b'-' if at(1) == b'-' => plain(MinusMinus, 2),
        b'-' => or_assign(Minus, MinusEqual),
        b'+' if at(1) == b'+' => plain(PlusPlus, 2),
        b'+' => or_assign(Plus, PlusEqual),
        b'&' if at(1) == b'&' => plain(AmpAmp, 2),
        b'&' => or_assign(Amp, AmpEqual),
        b'|' if at(1) == b'|' => plain(PipePipe, 2),
        b'|' => or_assign(Pipe, PipeEqual),
        b'*' => or_assign(Star, StarEqual),
        b'^' => or_assign(Caret, CaretEqual),
        b'!' => or_assign(Bang, BangEqual),
        b'=' => or_assign(Equal, EqualEqual),
        b'/' if at(1) == b'*' => plain(BlockComment, 2),
        b'/' if at(1) == b'/' => plain(LineComment, 2),
        b'/' => or_assign(Slash, SlashEqual),
        b'%' if at(1) == b'>' => digraph(RightBrace, 2),
        b'%' if text.starts_with(b"%:%:") => digraph(HashHash, 4),
        b'%' if at(1) == b':' => digraph(Hash, 2),
        b'%' => or_assign(Percent, PercentEqual),
        b'<' if at(1) == b'<' && at(2) == b'=' => plain(ShiftLeftEqual, 3),
        b'<' if at(1) == b'<' => plain(ShiftLeft, 2),
        b'<' if at(1) == b':' => digraph(LeftBracket, 2),
        b'<' if at(1) == b'%' => digraph(LeftBrace, 2),
        b'<' => or_assign(Less, LessEqual),
        b'>' if at(1) == b'>' && at(2) == b'=' => plain(ShiftRightEqual, 3),
        b'>' if at(1) == b'>' => plain(ShiftRight, 2),
        b'>' => or_assign(Greater, GreaterEqual),
        b':' if at(1) == b'>' => digraph(RightBracket, 2),
        b':' => plain(Colon, 1),
        b'#' if at(1) == b'#' => plain(HashHash, 2),
        b'#' => plain(Hash, 1),
        _ => match extended_character(text) {
            Some((character, _)) if is_extended_letter(character) => extended_word(text, 0),
            Some((_, len)) => plain(Invalid, len),
            None => plain(Invalid, 1),
        },
    }
}

/// An identifier, or a literal with an encoding prefix.
#[inline(always)]
fn word(text: &[u8], is_c23: bool) -> Scanned {
    let len = text.iter().position(|&byte| !IS_WORD[byte as usize]).unwrap_or(text.len());
    match (text.get(len), &text[..len]) {
        (Some(b'"' | b'\''), b"L" | b"u" | b"U") | (Some(b'"'), b"u8") => quoted(text, len),
        (Some(b'\''), b"u8") if is_c23 => quoted(text, len),
        (Some(b'\\' | 0x80..), _) => extended_word(text, len),
        _ => Scanned { kind: TokenKind::Identifier, len, is_unusual: false },
    }
}

#[cold]
fn extended_word(text: &[u8], mut len: usize) -> Scanned {
    let mut is_unusual = false;
    loop {
        match extended_character(&text[len..]) {
            Some((character, width)) if is_extended_letter(character) => {
                len += width;
                is_unusual = true;
            }
            _ if text.get(len).is_some_and(|&byte| IS_WORD[byte as usize]) => len += 1,
            _ => return Scanned { kind: TokenKind::Identifier, len, is_unusual },
        }
    }
}

/// The universal character name or multi-byte UTF-8 character that starts `text`, and its length.
pub(crate) fn extended_character(text: &[u8]) -> Option<(char, usize)> {
    let len = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        [0x80..=0xff, ..] => {
            let character = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            return Some((character, character.len_utf8()));
        }
        _ => return None,
    };
    let digit = |code: u32, &byte: &u8| Some(code << 4 | char::from(byte).to_digit(16)?);
    Some((char::from_u32(text.get(2..len)?.iter().try_fold(0, digit)?)?, len))
}

/// C23 takes Unicode's identifier characters; C11 also allows the planes above the first.
fn is_extended_letter(character: char) -> bool {
    !character.is_ascii() && (unicode_ident::is_xid_continue(character) || character > '\u{ffff}')
}

/// The identifier in UTF-8, whichever way its characters are written.
pub(crate) fn normalize_identifier(mut text: &[u8]) -> String {
    let mut name = String::new();
    while let Some(&byte) = text.first() {
        let (character, len) = extended_character(text).unwrap_or((char::from(byte), 1));
        name.push(character);
        text = &text[len..];
    }
    name
}

/// pp-number: `.`? digit (digit | letter | `.` | [eEpP] sign | `'` digit-or-letter)*
#[inline]
fn number(text: &[u8], is_c23: bool) -> usize {
    let mut len = 1;
    while let Some(&byte) = text.get(len) {
        let continues = match byte {
            b'.' => true,
            b'+' | b'-' => matches!(text[len - 1], b'e' | b'E' | b'p' | b'P'),
            b'\'' => is_c23 && text.get(len + 1).is_some_and(u8::is_ascii_alphanumeric),
            _ => IS_WORD[byte as usize],
        };
        if !continues {
            break;
        }
        len += 1;
    }
    len
}

/// A string or character literal whose quote is at `open`. One that is not closed runs to the line's end
/// or to its first line splice.
fn quoted(text: &[u8], open: usize) -> Scanned {
    let quote = text[open];
    let mut len = open + 1;
    loop {
        match text.get(len) {
            None | Some(b'\n' | b'\r') => break,
            Some(b'\\') if splice_len(&text[len..]).is_some() => break,
            Some(b'\\') if splice_len(&text[len + 1..]).is_some() => break,
            Some(b'\\') => len = text.len().min(len + 2),
            Some(&byte) if byte == quote => {
                let kind = if quote == b'"' { TokenKind::String } else { TokenKind::Character };
                return Scanned { kind, len: len + 1, is_unusual: false };
            }
            Some(_) => len += 1,
        }
    }
    Scanned { kind: TokenKind::Invalid, len, is_unusual: false }
}

/// The length of the backslash, blanks and line end that start `text`, if they do.
#[inline]
pub(crate) fn splice_len(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"\\")?;
    let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c))?;
    match rest[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        _ => None,
    }
}
