//! Finds a place to go on from after a syntax error.

use preprocess::TokenKind;
use source::Span;

use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};

impl Parser<'_> {
    /// A `;` that is missing at the end of a line or before `}` is reported, and taken to be there.
    #[inline]
    pub(crate) fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Parsed<()> {
        let previous = self.map.outermost(self.previous_span());
        let end = Span { lo: previous.hi, hi: previous.hi };
        let line = |span| self.map.position(span).map(|position| (position.file, position.line));
        let ends_line = line(end) != line(self.token.span) && !self.at(TokenKind::LeftBrace);
        if !(ends_line || self.at(TokenKind::RightBrace)) || self.at(TokenKind::Invalid) {
            return Err(self.expected("';'"));
        }
        self.error(end, "expected ';'");
        Ok(())
    }

    /// Moves past the end of the pragma that the cursor is in or at.
    pub(crate) fn skip_pragma(&mut self) {
        while !matches!(self.advance().kind, TokenKind::PragmaEnd | TokenKind::End) {}
    }

    /// Moves past the `(`, `[` or `{` at the cursor, and all up to its match.
    pub(crate) fn skip_balanced(&mut self) -> Parsed<()> {
        let mut depth = 0usize;
        loop {
            match self.token.kind {
                TokenKind::LeftParen | TokenKind::LeftBracket | TokenKind::LeftBrace => depth += 1,
                TokenKind::RightParen | TokenKind::RightBracket | TokenKind::RightBrace => {
                    depth = depth.saturating_sub(1);
                }
                TokenKind::End | TokenKind::PragmaEnd => return Err(self.expected("')'")),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Runs `parse` on one statement, declaration or member. After a syntax error it moves to the next.
    #[inline]
    pub(crate) fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (start, lengths) = (self.position(), self.lengths.len());
        if parse(self).is_err() {
            self.lengths.truncate(lengths);
            self.skip_item(start);
        }
    }

    /// Reads the item again from `start`, to know which brackets are open at the error, and stops at the
    /// first end of an item from there on. It does not pass the `}` of the enclosing block.
    #[cold]
    fn skip_item(&mut self, start: usize) {
        let error = self.position();
        if self.at(TokenKind::End) {
            return;
        }
        self.seek(start);
        // The semicolons of a `for` do not end it, and neither do braces other than a block's.
        let (mut braces, mut parentheses, mut for_semicolons) = (0usize, 0usize, 0u8);
        let (mut in_block, mut in_pragma) = (true, false);
        let mut previous = TokenKind::Semicolon;
        loop {
            let (token, is_past_error) = (self.token, self.position() >= error);
            let mut ends = false;
            match token.kind {
                TokenKind::End => return,
                TokenKind::PragmaEnd => (in_pragma, ends) = (false, braces == 0),
                _ if in_pragma => {}
                kind if kind.opens_pragma() => {
                    if braces == 0 && is_past_error && self.position() > start {
                        return;
                    }
                    in_pragma = true;
                }
                TokenKind::RightBrace if braces == 0 && self.position() > start => return,
                TokenKind::RightBrace => {
                    braces = braces.saturating_sub(1);
                    ends = braces == 0 && in_block;
                }
                TokenKind::LeftBrace => {
                    if braces == 0 {
                        let is_body =
                            self.function.is_some() || self.peek_after_braces() != TokenKind::Semicolon;
                        in_block = !matches!(previous, TokenKind::Equal | TokenKind::LeftParen) && is_body;
                    }
                    braces += 1;
                }
                _ if braces > 0 => {}
                TokenKind::LeftParen => parentheses += 1,
                TokenKind::RightParen => parentheses = parentheses.saturating_sub(1),
                TokenKind::Semicolon if parentheses > 0 && for_semicolons > 0 => for_semicolons -= 1,
                TokenKind::Semicolon => ends = true,
                // A quote that is not closed has swallowed the rest of its line.
                TokenKind::Invalid => ends = self.spellings.get(token).trim_ascii_end().ends_with(b";"),
                _ if self.keyword() == Some(Keyword::For) => for_semicolons = 2,
                _ => {}
            }
            previous = self.advance().kind;
            if ends && is_past_error && self.keyword() != Some(Keyword::Else) {
                return;
            }
        }
    }

    /// The kind of token that follows the `}` which matches the `{` at the cursor, after any declarator's name.
    fn peek_after_braces(&self) -> TokenKind {
        let mut depth = 0usize;
        let rest = &self.tokens[self.position()..];
        let close = rest.iter().position(|token| {
            depth += usize::from(token.kind == TokenKind::LeftBrace);
            depth -= usize::from(token.kind == TokenKind::RightBrace);
            depth == 0
        });
        let after = close.map_or(rest.len(), |close| close + 1);
        self.peek(after + usize::from(self.identifier_of(self.peek(after)).is_some())).kind
    }
}
