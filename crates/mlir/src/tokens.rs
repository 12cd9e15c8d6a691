//! Tokens, and the syntax that every op shares: lists, numbers, strings and attributes.

use source::{FileId, SourceMap, Span};

use crate::{Reader, Result, error};

#[derive(Clone, Copy)]
pub struct Token<'s> {
    /// Empty at the end of the file.
    pub text: &'s str,
    pub span: Span,
    /// For an opening bracket, the position of its partner. For any other token, its own.
    pub end: usize,
}

fn length(rest: &[u8]) -> Option<usize> {
    let run = |from: usize, also: &[u8]| {
        from + rest[from..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || also.contains(byte))
            .count()
    };
    let digits = |from: usize| from + rest[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    Some(match rest {
        [b'-', b'>', ..] => 2,
        [b'.', b'.', b'.', ..] => 3,
        [b'@', b'"', ..] | [b'-', b'0'..=b'9', ..] => 1 + length(&rest[1..])?,
        [b'"', ..] => {
            let mut at = 1;
            while *rest.get(at).filter(|&&byte| byte != b'\n')? != b'"' {
                at += if rest[at] == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        [b'0', b'x', ..] => run(2, b""),
        [b'0'..=b'9', ..] => match &rest[digits(0)..] {
            [b'.', ..] => match (digits(digits(0) + 1), &rest[digits(digits(0) + 1)..]) {
                (at, [b'e' | b'E', _, ..]) => digits(at + 2),
                (at, _) => at,
            },
            _ => digits(0),
        },
        [b'%' | b'^', ..] => run(1, b"_$.-"),
        [b'@' | b'!' | b'#' | b'_' | b'a'..=b'z' | b'A'..=b'Z', ..] => run(1, b"_$."),
        [byte, ..] if byte.is_ascii_punctuation() => 1,
        _ => return None,
    })
}

pub fn split(sources: &SourceMap, file: FileId) -> Result<Vec<Token<'_>>> {
    let (bytes, mut tokens, mut open, mut at) = (sources.bytes(file), Vec::<Token>::new(), Vec::new(), 0);
    loop {
        at = bytes.len() - bytes[at..].trim_ascii_start().len();
        let rest = &bytes[at..];
        if rest.starts_with(b"//") {
            at += rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
            continue;
        }
        let length = if rest.is_empty() { Some(0) } else { length(rest) };
        let Some(text) = length.and_then(|length| str::from_utf8(rest.get(..length)?).ok()) else {
            return error(sources.span(file, at..at + 1), "this is no token of MLIR");
        };
        let (span, index) = (sources.span(file, at..at + text.len()), tokens.len());
        tokens.push(Token { text, span, end: index });
        at += text.len();
        match text {
            "(" | "[" | "{" | "<" => open.push(index),
            ")" | "]" | "}" | ">" | "" => match open.pop() {
                None if text.is_empty() => return Ok(tokens),
                Some(first)
                    if matches!(
                        (tokens[first].text, text),
                        ("(", ")") | ("[", "]") | ("{", "}") | ("<", ">")
                    ) =>
                {
                    tokens[first].end = index;
                }
                first => {
                    return error(
                        first.map_or(span, |first| tokens[first].span),
                        "this bracket has no partner",
                    );
                }
            },
            _ => {}
        }
    }
}

/// Attributes that only permit or suggest something.
const HINTS: &str = "alias_scopes always_inline branch_weights convergent dso_local fastmathFlags inline_hint \
    invariant llvm.align llvm.dereferenceable llvm.noalias llvm.nocapture llvm.nonnull llvm.noundef llvm.readonly \
    llvm.writeonly loop_annotation memory_effects no_inline no_unwind noalias_scopes nontemporal omp.composite \
    sym_visibility tbaa will_return";

/// The position of each value in a dictionary.
pub struct Attributes<'s>(Vec<(&'s str, usize)>);

impl Attributes<'_> {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl<'s> Reader<'s> {
    pub fn peek(&self) -> &'s str {
        self.text_at(self.at)
    }

    pub fn text_at(&self, position: usize) -> &'s str {
        self.tokens.get(position).map_or("", |token| token.text)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    pub fn advance(&mut self) -> &'s str {
        let text = self.peek();
        self.at += usize::from(!text.is_empty());
        text
    }

    /// Passes a token, or all of a bracket. Gives where it starts.
    pub fn skip(&mut self) -> usize {
        let start = self.at;
        self.at = self.tokens[start].end;
        self.advance();
        start
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && !self.advance().is_empty()
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        error(self.span(), format!("expected {what}, but found '{}'", self.peek()))
    }

    /// Takes the tokens that spaces separate in `texts`.
    pub fn expect(&mut self, texts: &str) -> Result<()> {
        texts
            .split(' ')
            .try_for_each(|text| if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) })
    }

    pub fn unsupported<T>(&self) -> Result<T> {
        error(self.span(), format!("'{}' is not supported here", self.peek()))
    }

    pub fn keyword<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let word = self.peek().trim_matches('"');
        let found = choices.iter().find(|choice| choice.0 == word)?;
        self.advance();
        Some(found.1)
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.keyword(choices).map_or_else(|| self.unsupported(), Ok)
    }

    /// A name that starts with `sigil`, without it.
    pub fn name(&mut self, sigil: char) -> Result<&'s str> {
        match self.peek().strip_prefix(sigil).filter(|name| !name.is_empty()) {
            Some(_) => Ok(self.advance()[1..].trim_matches('"')),
            None => self.expected(&format!("a name with '{sigil}'")),
        }
    }

    pub fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list, which may be empty, between the two `brackets`.
    pub fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.expect(open)?;
        let items = if self.peek() == close { Vec::new() } else { self.commas(item)? };
        self.expect(close).map(|()| items)
    }

    pub fn parenthesized<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let item = item(self)?;
        self.expect(")").map(|()| item)
    }

    /// Reads at another position, and comes back.
    pub fn reading_at<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = std::mem::replace(&mut self.at, position);
        let result = read(self);
        self.at = here;
        result
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let value = match self.peek() {
            "true" => Some(1),
            "false" => Some(0),
            text => match text.strip_prefix("0x") {
                Some(digits) => u128::from_str_radix(digits, 16).ok().map(|bits| bits as i128),
                None => text.parse().ok(),
            },
        };
        let Some(value) = value.and_then(|value| value.try_into().ok()) else {
            return self.expected("an integer in range");
        };
        self.advance();
        Ok(value)
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        let Some(text) = self.peek().strip_prefix('"') else { return self.expected("a string") };
        let (mut rest, mut bytes) = (&text.as_bytes()[..text.len() - 1], Vec::new());
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        while let Some(&first) = rest.first() {
            let (byte, length) = match rest {
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    ((high * 16 + low) as u8, 3)
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'\\' | b'"'), ..] => (*byte, 2),
                [b'\\', ..] => return error(self.span(), "this string has an unknown escape"),
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.advance();
        Ok(bytes)
    }

    /// An optional dictionary, which may hold hints and the attributes that are `known`.
    pub fn attributes(&mut self, known: &[&str]) -> Result<Attributes<'s>> {
        let entry = |this: &mut Self| {
            if !known.iter().copied().chain(HINTS.split(' ')).any(|name| name == this.peek()) {
                return this.unsupported();
            }
            let name = this.advance();
            this.eat("=");
            let value = this.at;
            while !matches!(this.peek(), "," | "}") {
                this.skip();
            }
            Ok((name, value))
        };
        Ok(Attributes(if self.peek() == "{" { self.list("{}", entry)? } else { Vec::new() }))
    }

    /// The `alignment` attribute, or else `natural`.
    pub fn alignment(&mut self, attributes: &Attributes, natural: u64) -> Result<u32> {
        attributes.get("alignment").map_or(Ok(natural as u32), |at| self.reading_at(at, Self::integer))
    }

    pub fn skip_location(&mut self) {
        if self.eat("loc") {
            self.skip();
        }
    }
}
