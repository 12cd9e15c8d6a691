//! One file's bytes as tokens.
//!
//! The file is never rewritten, so spans are true to what the user saved. A token is first scanned as if
//! there were no line splices. Only if a backslash then stands at its end is it scanned again, from a copy
//! with the splices removed.

use memchr::{memchr, memchr2};
use source::{Bytes, Span};

use crate::scan::{Scanned, normalize_identifier, scan, splice_len};
use crate::token::{DIGRAPH, LINE_START, SPACE_BEFORE, SPACING, Spellings, Token, TokenKind};

/// The bytes that end a line, or start something in which a line's end counts differently.
static MAY_END_LINE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'\n' | b'\r' | b'/' | b'\\' | b'"' | b'\'');
        byte += 1;
    }
    table
};

#[derive(Clone, Default)]
pub(crate) struct Lexer {
    bytes: Bytes,
    pub(crate) offset: usize,
    /// The position of the first byte.
    base: u32,
    /// The spacing flags that the next token gets.
    spacing: u8,
    is_c23: bool,
    /// The line's end is the end of the input.
    pub(crate) in_directive: bool,
    pub(crate) unclosed_comment: Option<Span>,
}

impl Lexer {
    pub(crate) fn new(bytes: Bytes, base: u32, is_c23: bool) -> Lexer {
        let offset = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        Lexer { bytes, offset, base, spacing: LINE_START, is_c23, ..Lexer::default() }
    }

    #[inline]
    fn span(&self, start: usize, end: usize) -> Span {
        Span { lo: self.base + start as u32, hi: self.base + end as u32 }
    }

    /// The position of the next byte.
    pub(crate) fn position(&self) -> u32 {
        self.base + self.offset as u32
    }

    #[inline(always)]
    pub(crate) fn next(&mut self, spellings: &mut Spellings) -> Token {
        if !self.skip_space() {
            return Token::new(TokenKind::End, 0, self.span(self.offset, self.offset));
        }
        let start = self.offset;
        let text = &self.bytes[start..];
        let scanned = scan(text, self.is_c23);
        // `..` and `%:%` are the two prefixes of a token that are not tokens themselves.
        let may_be_spliced = match text.get(scanned.len) {
            Some(b'\\') => true,
            Some(b'.' | b'%') => text.get(scanned.len + 1) == Some(&b'\\'),
            _ => false,
        };
        if may_be_spliced || scanned.is_unusual || scanned.kind == TokenKind::Invalid {
            return self.next_slowly(spellings);
        }
        self.offset += scanned.len;
        let mut token = spellings.token(scanned.kind, &text[..scanned.len], self.span(start, self.offset));
        token.flags = std::mem::take(&mut self.spacing);
        token
    }

    #[cold]
    fn next_slowly(&mut self, spellings: &mut Spellings) -> Token {
        let start = self.offset;
        let (scanned, text, end) = self.scan_spliced();
        self.offset = end;
        let mut token = make_token(spellings, &scanned, &text, self.span(start, end));
        token.flags |= std::mem::take(&mut self.spacing);
        token
    }

    /// Scans the next token with splices removed. Returns its spelling and its end in the file too.
    #[cold]
    fn scan_spliced(&self) -> (Scanned, Vec<u8>, usize) {
        /// More than the scanner ever looks past the end of a token.
        const LOOKAHEAD: usize = 12;
        let (mut text, mut ends) = (Vec::new(), Vec::new());
        let (mut at, mut window) = (self.offset, 32);
        loop {
            while text.len() < window && at < self.bytes.len() {
                match splice_len(&self.bytes[at..]) {
                    Some(len) => at += len,
                    None => {
                        text.push(self.bytes[at]);
                        at += 1;
                        ends.push(at);
                    }
                }
            }
            let scanned = scan(&text, self.is_c23);
            if scanned.len + LOOKAHEAD < text.len() || at == self.bytes.len() {
                text.truncate(scanned.len);
                let end = ends[scanned.len - 1];
                return (scanned, text, end);
            }
            window *= 2;
        }
    }

    /// Moves to the next token. Returns false at the end of the file or of a directive's line.
    #[inline(always)]
    pub(crate) fn skip_space(&mut self) -> bool {
        loop {
            // In locals, the loop over white space stores nothing.
            let (bytes, mut offset, mut spacing) = (&self.bytes[..], self.offset, self.spacing);
            let next = loop {
                match bytes.get(offset) {
                    Some(b' ' | b'\t' | 0x0b | 0x0c | 0) => spacing |= SPACE_BEFORE,
                    Some(b'\n' | b'\r') if self.in_directive => break None,
                    Some(b'\n' | b'\r') => spacing = SPACING,
                    other => break other.copied(),
                }
                offset += 1;
            };
            (self.offset, self.spacing) = (offset, spacing);
            if !(matches!(next, Some(b'/' | b'\\')) && self.skip_comment_or_splice()) {
                return next.is_some();
            }
        }
    }

    fn skip_comment_or_splice(&mut self) -> bool {
        let start = self.offset;
        if self.bytes[start] == b'\\' {
            let len = splice_len(&self.bytes[start..]);
            self.offset += len.unwrap_or(0);
            return len.is_some();
        }
        let second = self.after_splices(start + 1);
        self.offset = match self.bytes.get(second) {
            Some(b'/') => self.logical_line_end(second),
            Some(b'*') => self.block_comment_end(second + 1).unwrap_or_else(|| {
                self.unclosed_comment = Some(self.span(start, second + 1));
                self.bytes.len()
            }),
            _ => return false,
        };
        self.spacing |= SPACE_BEFORE;
        true
    }

    fn after_splices(&self, mut at: usize) -> usize {
        while let Some(len) = splice_len(&self.bytes[at..]) {
            at += len;
        }
        at
    }

    /// If the line end at `at` belongs to a splice that starts after `floor`, where that splice starts.
    fn splice_ending_at(&self, floor: usize, at: usize) -> Option<usize> {
        let line = &self.bytes[floor..at];
        let line = if self.bytes[at] == b'\n' { line.strip_suffix(b"\r").unwrap_or(line) } else { line };
        let last = line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c))?;
        (line[last] == b'\\').then_some(floor + last)
    }

    fn logical_line_end(&self, start: usize) -> usize {
        let mut at = start;
        while let Some(found) = memchr2(b'\n', b'\r', &self.bytes[at..]) {
            at += found;
            if self.splice_ending_at(start, at).is_none() {
                return at;
            }
            at += 1;
        }
        self.bytes.len()
    }

    fn block_comment_end(&self, body: usize) -> Option<usize> {
        let mut at = body;
        loop {
            at += memchr(b'/', &self.bytes[at..])?;
            let mut end = at;
            while end > body && matches!(self.bytes[end - 1], b'\n' | b'\r') {
                let Some(splice) = self.splice_ending_at(body, end - 1) else { break };
                end = splice;
            }
            at += 1;
            if end > body && self.bytes[end - 1] == b'*' {
                return Some(at);
            }
        }
    }

    /// Whether the next token is `(`. Only white space is consumed.
    #[inline]
    pub(crate) fn is_at_left_paren(&mut self) -> bool {
        self.skip_space() && self.bytes[self.offset] == b'('
    }

    /// Reads `<name>` or `"name"`, in which nothing is an escape or a comment. Returns the name, whether
    /// the brackets are angles, and the span.
    pub(crate) fn header_name(&mut self) -> Option<(Vec<u8>, bool, Span)> {
        if !self.skip_space() {
            return None;
        }
        let close = match self.bytes[self.offset] {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let (start, mut at, mut name) = (self.offset, self.offset, Vec::new());
        loop {
            at = self.after_splices(at + 1);
            match *self.bytes.get(at)? {
                b'\n' | b'\r' => return None,
                byte if byte == close => break,
                byte => name.push(byte),
            }
        }
        self.offset = at + 1;
        Some((name, close == b'>', self.span(start, self.offset)))
    }

    /// Moves to the end of the line without making tokens.
    pub(crate) fn skip_line(&mut self) {
        loop {
            let rest = &self.bytes[self.offset..];
            self.offset += rest.iter().position(|&byte| MAY_END_LINE[byte as usize]).unwrap_or(rest.len());
            match self.bytes.get(self.offset) {
                None | Some(b'\n' | b'\r') => return,
                Some(b'\'') if self.is_at_digit_separator() => self.offset += 1,
                Some(b'"' | b'\'') => {
                    let scanned = scan(&self.bytes[self.offset..], self.is_c23);
                    let is_closed = scanned.kind != TokenKind::Invalid;
                    self.offset = if is_closed { self.offset + scanned.len } else { self.scan_spliced().2 };
                }
                Some(_) => {
                    if !self.skip_comment_or_splice() {
                        self.offset += 1;
                    }
                }
            }
        }
    }

    fn is_at_digit_separator(&self) -> bool {
        let before = &self.bytes[..self.offset];
        self.is_c23 && before.last().is_some_and(u8::is_ascii_hexdigit) && !before.ends_with(b"u8")
    }

    /// From the end of a line, moves past the `#` of the next directive. Returns false if there is none.
    pub(crate) fn skip_to_directive(&mut self, spellings: &mut Spellings) -> bool {
        self.in_directive = false;
        while self.skip_space() {
            if matches!(self.bytes[self.offset], b'#' | b'%') && self.next(spellings).kind == TokenKind::Hash
            {
                self.in_directive = true;
                return true;
            }
            self.skip_line();
        }
        false
    }

    /// From the end of a line, the offset of the next line.
    pub(crate) fn next_line_offset(&self) -> usize {
        let len = if self.bytes[self.offset..].starts_with(b"\r\n") { 2 } else { 1 };
        self.bytes.len().min(self.offset + len)
    }
}

pub(crate) fn make_token(spellings: &mut Spellings, scanned: &Scanned, text: &[u8], span: Span) -> Token {
    match scanned.kind {
        kind if !scanned.is_unusual => spellings.token(kind, text, span),
        TokenKind::Identifier => spellings.token(scanned.kind, normalize_identifier(text).as_bytes(), span),
        kind => Token { flags: DIGRAPH, ..Token::new(kind, 0, span) },
    }
}

/// Replaces trigraphs, which only the ISO modes before C23 have. Lines keep their numbers.
pub(crate) fn replace_trigraphs(bytes: Vec<u8>) -> Vec<u8> {
    let (mut out, mut copied) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'?', &bytes) {
        if let [b'?', b'?', third, ..] = bytes[at..]
            && let Some(index) = memchr(third, b"=(/)'<!>-")
        {
            out.extend_from_slice(&bytes[copied..at]);
            out.push(b"#[\\]^{|}~"[index]);
            copied = at + 3;
        }
    }
    if copied == 0 {
        return bytes;
    }
    out.extend_from_slice(&bytes[copied..]);
    out
}
