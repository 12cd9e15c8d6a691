//! Tokens, and the store of their spellings.

use source::{Interner, Span, Symbol};

macro_rules! token_kinds {
    (other { $($(#[$doc:meta])* $other:ident,)* } punctuators { $($name:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            $($(#[$doc])* $other,)*
            $($name,)*
        }

        impl TokenKind {
            /// The spelling of a punctuator; empty for the other kinds.
            pub fn text(self) -> &'static str {
                match self {
                    $(TokenKind::$name => $text,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    other {
        /// Keywords too.
        Identifier,
        /// A preprocessing number.
        Number,
        Character,
        String,
        /// A stray byte, or a quote that is not closed on its line.
        Invalid,
        /// `#pragma omp`; the directive's expanded tokens follow.
        OmpPragma,
        /// `#pragma acc`; the directive's expanded tokens follow.
        AccPragma,
        /// `#pragma`; its tokens follow, from the first word on.
        Pragma,
        PragmaEnd,
        End,
        /// Only in a replacement list: the value is the parameter's index.
        Parameter,
        /// Only in a replacement list: the value is how many of the following tokens are its content.
        VaOpt,
        /// Only among pending tokens: the value is the macro that may be expanded again from here.
        EndOfMacro,
        /// Only from the scanner: the opening of a comment.
        LineComment,
        /// Only from the scanner: the opening of a comment.
        BlockComment,
    }
    punctuators {
        LeftParen = "(", RightParen = ")", LeftBracket = "[", RightBracket = "]", LeftBrace = "{",
        RightBrace = "}", Dot = ".", Arrow = "->", PlusPlus = "++", MinusMinus = "--", Amp = "&", Star = "*",
        Plus = "+", Minus = "-", Tilde = "~", Bang = "!", Slash = "/", Percent = "%", ShiftLeft = "<<",
        ShiftRight = ">>", Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=",
        EqualEqual = "==", BangEqual = "!=", Caret = "^", Pipe = "|", AmpAmp = "&&", PipePipe = "||",
        Question = "?", Colon = ":", Semicolon = ";", Ellipsis = "...", Equal = "=", StarEqual = "*=",
        SlashEqual = "/=", PercentEqual = "%=", PlusEqual = "+=", MinusEqual = "-=", ShiftLeftEqual = "<<=",
        ShiftRightEqual = ">>=", AmpEqual = "&=", CaretEqual = "^=", PipeEqual = "|=", Comma = ",",
        Hash = "#", HashHash = "##",
    }
}

impl TokenKind {
    /// Whether the token opens a pragma that [`TokenKind::PragmaEnd`] closes.
    #[inline]
    pub fn opens_pragma(self) -> bool {
        matches!(self, TokenKind::OmpPragma | TokenKind::AccPragma | TokenKind::Pragma)
    }

    #[inline]
    pub(crate) fn is_literal(self) -> bool {
        matches!(self, TokenKind::Number | TokenKind::Character | TokenKind::String | TokenKind::Invalid)
    }
}

/// The token is the first on its line.
pub(crate) const LINE_START: u8 = 1;
pub(crate) const SPACE_BEFORE: u8 = 2;
pub(crate) const SPACING: u8 = LINE_START | SPACE_BEFORE;
/// The identifier was met inside its own macro's expansion, and is never expanded.
pub(crate) const PAINTED: u8 = 4;
pub(crate) const DIGRAPH: u8 = 8;
/// In a replacement list, `#` precedes the token.
pub(crate) const STRINGIFY: u8 = 16;
/// In a replacement list, `##` follows the token.
pub(crate) const PASTE_NEXT: u8 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u8,
    /// An identifier's symbol, or where a literal's spelling is stored.
    pub(crate) value: u32,
    pub span: Span,
}

impl Token {
    /// The end of the input, at no place.
    pub const END: Token = Token { kind: TokenKind::End, flags: 0, value: 0, span: Span::NONE };

    #[inline]
    pub(crate) fn new(kind: TokenKind, value: u32, span: Span) -> Token {
        Token { kind, flags: 0, value, span }
    }

    /// The name, if the token is an identifier or a keyword.
    #[inline]
    pub fn identifier(self) -> Option<Symbol> {
        (self.kind == TokenKind::Identifier).then_some(Symbol::from_u32(self.value))
    }

    #[inline]
    pub fn has_space_before(self) -> bool {
        self.has(SPACE_BEFORE)
    }

    #[inline]
    pub(crate) fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Debug, Default)]
pub struct Spellings {
    pub names: Interner,
    /// Each literal's length as four bytes, then its bytes, which need not be UTF-8.
    literals: Vec<u8>,
}

impl Spellings {
    /// A token of `kind` that is spelled `text`.
    #[inline(always)]
    pub(crate) fn token(&mut self, kind: TokenKind, text: &[u8], span: Span) -> Token {
        let mut token = Token::new(kind, 0, span);
        if kind == TokenKind::Identifier {
            token.value = self.names.intern_bytes(text).as_u32();
        } else if kind.is_literal() {
            token.value = self.literals.len() as u32;
            self.literals.extend_from_slice(&(text.len() as u32).to_le_bytes());
            self.literals.extend_from_slice(text);
        }
        token
    }

    /// Whether one more spelling of `len` bytes can be addressed.
    pub(crate) fn has_room_for(&self, len: usize) -> bool {
        self.literals.len() + len < 1 << 30
    }

    #[inline]
    pub fn get(&self, token: Token) -> &[u8] {
        if let Some(name) = token.identifier() {
            return self.names.get(name).as_bytes();
        }
        if token.kind.is_literal() {
            let stored = self.literals[token.value as usize..].split_first_chunk();
            return stored.map_or(&[], |(len, text)| &text[..u32::from_le_bytes(*len) as usize]);
        }
        match token.kind {
            kind if !token.has(DIGRAPH) => kind.text().as_bytes(),
            TokenKind::LeftBracket => b"<:",
            TokenKind::RightBracket => b":>",
            TokenKind::LeftBrace => b"<%",
            TokenKind::RightBrace => b"%>",
            TokenKind::Hash => b"%:",
            _ => b"%:%:",
        }
    }

    /// The spelling, for a message.
    pub fn display(&self, token: Token) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.get(token))
    }

    /// The tokens' spellings, with a space wherever the source has white space between them.
    pub(crate) fn join(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.has_space_before() {
                text.push(b' ');
            }
            text.extend_from_slice(self.get(token));
        }
        text
    }
}
