//! Text to tokens, following `include` and the preprocessor's `#define` and `#ifdef`.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use source::{FileId, SourceMap, Span};

use crate::store::Store;
use crate::value::{Op, ValueId};
use crate::{Message, Options, Result};

const MAX_INCLUDE_DEPTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Token {
    End,
    /// One of `-+[]{}()<>:;,.=?#`.
    Punct(u8),
    Ellipsis,
    Keyword(Keyword),
    Bang(Op),
    Name(ValueId),
    /// `$name`
    DagName(ValueId),
    Int(i64),
    /// A `0b` number or a `[{ … }]` string.
    Literal(ValueId),
    String(ValueId),
}

macro_rules! keywords {
    ($($keyword:ident $text:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Debug)]
        pub(crate) enum Keyword { $($keyword,)* }

        fn keyword(word: &str) -> Option<Keyword> {
            match word {
                $($text => Some(Keyword::$keyword),)*
                _ => None,
            }
        }
    };
}

keywords! {
    Assert "assert", Bit "bit", Bits "bits", Class "class", Code "code", Dag "dag", Def "def",
    Defm "defm", Defset "defset", Deftype "deftype", Defvar "defvar", Dump "dump", Else "else",
    False "false", Field "field", Foreach "foreach", If "if", In "in", Int "int", Let "let",
    List "list", Multiclass "multiclass", String "string", Then "then", True "true",
}

pub(crate) type Tokens = Vec<(Token, Span)>;

struct Lexer<'a> {
    map: &'a mut SourceMap,
    store: &'a mut Store,
    include_dirs: &'a [PathBuf],
    defined: HashSet<String>,
    tokens: Tokens,
    depth: usize,
}

/// An open `#ifdef` or `#ifndef`.
struct Conditional {
    span: Span,
    holds: bool,
    in_else: bool,
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    base: u32,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !keep(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn span_from(&self, start: usize) -> Span {
        Span { lo: self.base + start as u32, hi: self.base + self.at as u32 }
    }

    fn fail<T>(&self, start: usize, text: impl Into<String>) -> Result<T> {
        Err(Message::boxed(self.span_from(start), text))
    }

    /// Skips blanks and comments, and says whether a line ended outside a comment.
    fn skip_space(&mut self) -> Result<bool> {
        let mut line_ended = false;
        loop {
            line_ended |=
                self.take_while(|byte| byte.is_ascii_whitespace() || byte == 0).contains(['\n', '\r']);
            let start = self.at;
            if self.eat("//") {
                self.skip_line();
            } else if self.eat("/*") {
                let mut open = 1;
                while open > 0 {
                    self.take_while(|byte| byte != b'*' && byte != b'/');
                    if self.eat("*/") {
                        open -= 1;
                    } else if self.eat("/*") {
                        open += 1;
                    } else if !self.eat("*") && !self.eat("/") {
                        self.at = start + 2;
                        return self.fail(start, "this comment is never closed");
                    }
                }
            } else {
                return Ok(line_ended);
            }
        }
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr2(b'\n', b'\r', self.rest().as_bytes()).unwrap_or(self.rest().len());
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Result<String> {
        let (start, mut text) = (self.at - 1, String::new());
        loop {
            text.push_str(self.take_while(|byte| !b"\"\\\n\r".contains(&byte)));
            if self.eat("\"") {
                return Ok(text);
            }
            if !self.eat("\\") {
                return self.fail(start, "this string is never closed");
            }
            text.push(match self.rest().bytes().next() {
                Some(b'n') => '\n',
                Some(b't') => '\t',
                Some(byte @ (b'\\' | b'\'' | b'"')) => byte.into(),
                _ => return self.fail(self.at - 1, "invalid escape in a string"),
            });
            self.at += 1;
        }
    }
}

pub(crate) fn tokenize(
    map: &mut SourceMap,
    file: FileId,
    options: &Options,
    store: &mut Store,
) -> Result<Tokens> {
    let defined = options.defines.iter().cloned().collect();
    let mut lexer =
        Lexer { map, store, include_dirs: &options.include_dirs, defined, tokens: Vec::new(), depth: 0 };
    lexer.file(file)?;
    let end = lexer.map.bytes(file).trim_ascii_end().len();
    lexer.tokens.push((Token::End, lexer.map.span(file, end..end)));
    Ok(lexer.tokens)
}

impl Lexer<'_> {
    fn file(&mut self, file: FileId) -> Result<()> {
        let bytes = self.map.bytes(file).clone();
        let text = String::from_utf8_lossy(&bytes);
        let mut cursor = Cursor { text: &text, at: 0, base: self.map.span(file, 0..0).lo };
        cursor.eat("\u{feff}");
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut starts_line = true;
        loop {
            starts_line |= cursor.skip_space()?;
            let start = cursor.at;
            if cursor.rest().is_empty() {
                break;
            }
            if std::mem::take(&mut starts_line) && self.directive(&mut cursor, &mut conditionals)? {
                starts_line = true;
            } else if conditionals.iter().any(|open| open.holds == open.in_else) {
                cursor.skip_line();
            } else if let Some(token) = self.token(&mut cursor)? {
                self.tokens.push((token, cursor.span_from(start)));
            }
        }
        conditionals
            .pop()
            .map_or(Ok(()), |open| Err(Message::boxed(open.span, "this conditional has no #endif")))
    }

    /// Reads a preprocessor line, if one starts here.
    fn directive(&mut self, cursor: &mut Cursor, conditionals: &mut Vec<Conditional>) -> Result<bool> {
        let start = cursor.at;
        let directive = if cursor.eat("#") { cursor.word() } else { "" };
        match directive {
            "define" | "ifdef" | "ifndef" => {
                cursor.take_while(|byte| byte == b' ' || byte == b'\t');
                let name = cursor.word();
                if name.is_empty() {
                    return cursor.fail(start, format!("expected a macro's name after #{directive}"));
                }
                if directive != "define" {
                    let holds = self.defined.contains(name) == (directive == "ifdef");
                    conditionals.push(Conditional { span: cursor.span_from(start), holds, in_else: false });
                } else if conditionals.iter().all(|open| open.holds != open.in_else) {
                    self.defined.insert(name.to_owned());
                }
            }
            "else" => match conditionals.last_mut() {
                Some(open) if !open.in_else => open.in_else = true,
                _ => return cursor.fail(start, "#else without #ifdef or #ifndef"),
            },
            "endif" if conditionals.pop().is_none() => {
                return cursor.fail(start, "#endif without #ifdef or #ifndef");
            }
            "endif" => {}
            _ => {
                cursor.at = start;
                return Ok(false);
            }
        }
        if !cursor.skip_space()? && !cursor.rest().is_empty() {
            return cursor.fail(cursor.at, format!("only a comment can follow #{directive}"));
        }
        Ok(true)
    }

    /// The next token, or `None` after an `include`.
    fn token(&mut self, cursor: &mut Cursor) -> Result<Option<Token>> {
        let (start, bytes) = (cursor.at, cursor.rest().as_bytes());
        let token = match *bytes {
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => self.number(cursor)?,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => match cursor.word() {
                "include" => return self.include(cursor).map(|()| None),
                word => keyword(word).map_or_else(|| Token::Name(self.store.string(word)), Token::Keyword),
            },
            _ if cursor.eat("\"") => Token::String(self.store.string(&cursor.string()?)),
            _ if cursor.eat("...") => Token::Ellipsis,
            _ if cursor.eat("[{") => {
                let Some((code, _)) = cursor.rest().split_once("}]") else {
                    return cursor.fail(start, "this code block is never closed");
                };
                cursor.at += code.len() + 2;
                Token::Literal(self.store.string_or_code(code, true))
            }
            _ if cursor.eat("$") => match cursor.word() {
                "" => return cursor.fail(start, "expected a name after '$'"),
                name => Token::DagName(self.store.string(name)),
            },
            _ if cursor.eat("!") => {
                let name = cursor.take_while(|byte| byte.is_ascii_alphabetic());
                let Some(op) = Op::from_name(name) else {
                    return cursor.fail(start, format!("unknown operator '!{name}'"));
                };
                Token::Bang(op)
            }
            [byte, ..] if b"-+[]{}()<>:;,.=?#".contains(&byte) => {
                cursor.at += 1;
                Token::Punct(byte)
            }
            _ => return cursor.fail(start, "unexpected character"),
        };
        Ok(Some(token))
    }

    /// A number, or a name that starts with digits, such as `8bit`.
    fn number(&mut self, cursor: &mut Cursor) -> Result<Token> {
        let start = cursor.at;
        let is_signed = cursor.eat("-") || cursor.eat("+");
        let is_zero = cursor.take_while(|byte| byte.is_ascii_digit()) == "0" && !is_signed;
        let number = match *cursor.rest().as_bytes() {
            [b'b', b'0' | b'1', ..] if is_zero => {
                cursor.at += 1;
                let digits = cursor.take_while(|byte| byte == b'0' || byte == b'1');
                let bits: Vec<_> = digits.bytes().rev().map(|digit| ValueId::bit(digit == b'1')).collect();
                return Ok(Token::Literal(self.store.bits(&bits)));
            }
            [b'x', digit, ..] if is_zero && digit.is_ascii_hexdigit() => {
                cursor.at += 1;
                u64::from_str_radix(cursor.take_while(|byte| byte.is_ascii_hexdigit()), 16)
                    .map(|bits| bits as i64)
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] if !is_signed => {
                cursor.at = start;
                return Ok(Token::Name(self.store.string(cursor.word())));
            }
            _ => {
                let text = &cursor.text[start..cursor.at];
                text.parse::<i64>().or_else(|_| text.parse::<u64>().map(|bits| bits as i64))
            }
        };
        number.map(Token::Int).or_else(|_| cursor.fail(start, "this number does not fit in 64 bits"))
    }

    fn include(&mut self, cursor: &mut Cursor) -> Result<()> {
        cursor.skip_space()?;
        let start = cursor.at;
        if !cursor.eat("\"") {
            return cursor.fail(start, "expected a file name in quotes after 'include'");
        }
        let name = cursor.string()?;
        if self.depth == MAX_INCLUDE_DEPTH {
            return cursor
                .fail(start, format!("includes are nested too deeply; does '{name}' include itself?"));
        }
        let dirs = std::iter::once(Path::new("")).chain(self.include_dirs.iter().map(PathBuf::as_path));
        let Some(path) = dirs.map(|dir| dir.join(&name)).find(|path| path.is_file()) else {
            return cursor.fail(start, format!("cannot find the included file '{name}'"));
        };
        let bytes = std::fs::read(&path)
            .or_else(|error| cursor.fail(start, format!("cannot read '{name}': {error}")))?;
        if !self.map.has_room_for(bytes.len()) {
            return cursor.fail(start, "the included files are too large");
        }
        let file = self.map.add_included_file(&path.to_string_lossy(), bytes, cursor.span_from(start), false);
        self.store.includes.insert(path.to_string_lossy().into_owned());
        self.depth += 1;
        self.file(file)?;
        self.depth -= 1;
        Ok(())
    }
}
