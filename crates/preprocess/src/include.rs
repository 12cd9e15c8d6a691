//! `#include`, and the stack of open files.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use source::{Bytes, FileId, Span};

use crate::Input;
use crate::lexer::Lexer;
use crate::search::{Found, HeaderId, Start};
use crate::state::Preprocessor;
use crate::token::{Token, TokenKind};

const DEPTH_LIMIT: usize = 1024;

pub(crate) struct OpenFile {
    pub(crate) id: FileId,
    pub(crate) header: Option<HeaderId>,
    /// Where `"name"` is looked for first.
    pub(crate) dir: PathBuf,
    /// The search directory that the file was found in.
    found_in: Option<usize>,
    pub(crate) is_system: bool,
    pub(crate) first_token: u32,
    /// How many conditionals were open when the file was entered.
    pub(crate) outer_conditionals: usize,
    /// The lexer of the including file.
    suspended: Lexer,
}

/// The operand of `#include`, as the lexer reads it: the name, whether it is in angle brackets, its span.
pub(crate) type WrittenName = (Vec<u8>, bool, Span);

pub(crate) struct HeaderName {
    pub(crate) path: PathBuf,
    pub(crate) is_angled: bool,
    pub(crate) span: Span,
}

impl Preprocessor<'_> {
    fn enter(&mut self, name: &str, mut bytes: Bytes, at: Span, is_system: bool) -> &mut OpenFile {
        if !self.map.has_room_for(bytes.len()) {
            self.fatal(at, format!("'{name}' makes the translation unit larger than 2 GiB"));
        }
        if self.stopped {
            bytes = Bytes::new();
        }
        let id = self.map.add_included_file(name, bytes.clone(), at, is_system);
        let mut lexer = Lexer::new(bytes, self.map.span(id, 0..0).lo, self.is_c23());
        lexer.skip_space();
        self.files.push_mut(OpenFile {
            id,
            header: None,
            dir: PathBuf::new(),
            found_in: None,
            is_system,
            first_token: lexer.position(),
            outer_conditionals: self.conditionals.len(),
            suspended: std::mem::replace(&mut self.lexer, lexer),
        })
    }

    pub(crate) fn enter_text(&mut self, name: &str, text: String, is_system: bool) {
        self.enter(name, text.into(), Span::NONE, is_system);
    }

    pub(crate) fn enter_main_file(&mut self, input: Input) {
        let header = self.headers.add_main_file(&input.path, input.bytes);
        self.enter_header(Found { header, path: input.path, dir: None, is_system: false }, Span::NONE);
    }

    /// Enters the C library's own predefined macros. Returns false if it has none.
    pub(crate) fn enter_library_predefines(&mut self) -> bool {
        let found = self.headers.find(Path::new("stdc-predef.h"), Start::Angled);
        found.ok().flatten().is_some_and(|found| self.enter_header(found, Span::NONE))
    }

    /// Obeys `-include`. Returns whether a file was entered.
    pub(crate) fn enter_forced_include(&mut self, path: &Path) -> bool {
        let name = HeaderName { path: path.to_owned(), is_angled: false, span: Span::NONE };
        self.require_header(&name, false).is_some_and(|found| self.enter_header(found, Span::NONE))
    }

    /// Returns false if including the header again would have no effect.
    fn enter_header(&mut self, found: Found, at: Span) -> bool {
        self.headers.list(&found);
        let header = self.headers.get_mut(found.header);
        let is_guarded = header.guard.is_some_and(|guard| self.macros.lookup(guard).is_some());
        if is_guarded || (header.is_once_only && header.was_entered) {
            return false;
        }
        header.was_entered = true;
        let bytes = header.bytes.clone();
        let is_system = found.is_system || self.files.last().is_some_and(|file| file.is_system);
        let file = self.enter(&found.path.to_string_lossy(), bytes, at, is_system);
        file.header = Some(found.header);
        file.found_in = found.dir;
        file.dir = found.path;
        file.dir.pop();
        true
    }

    pub(crate) fn leave_file(&mut self) {
        if let Some(span) = self.lexer.unclosed_comment {
            self.error(span, "unterminated comment");
        }
        let Some(file) = self.files.pop() else { return };
        for conditional in self.conditionals.split_off(file.outer_conditionals) {
            self.error(conditional.span, "this conditional has no '#endif'");
        }
        if !self.stopped {
            self.lexer = file.suspended;
        }
    }

    /// `#` `include` ( `<` name `>` | `"` name `"` | tokens that expand to either )
    pub(crate) fn include(
        &mut self,
        directive: Token,
        written: Option<WrittenName>,
        line: &[Token],
        next: bool,
        once: bool,
    ) {
        let Some((name, rest)) = self.header_name(directive, written, line) else { return };
        self.expect_line_end(directive, &rest);
        if self.files.len() >= DEPTH_LIMIT {
            return self.fatal(name.span, format!("'#include' is nested more than {DEPTH_LIMIT} deep"));
        }
        if let Some(found) = self.require_header(&name, next) {
            self.headers.get_mut(found.header).is_once_only |= once;
            self.enter_header(found, name.span);
        }
    }

    /// The header's name and the tokens after it.
    pub(crate) fn header_name(
        &mut self,
        directive: Token,
        written: Option<WrittenName>,
        line: &[Token],
    ) -> Option<(HeaderName, Vec<Token>)> {
        let mut rest = line.to_vec();
        let written = written.or_else(|| self.take_header_name(&mut rest)).or_else(|| {
            rest = self.expand_all(line);
            self.take_header_name(&mut rest)
        });
        let Some((name, is_angled, span)) = written.filter(|written| !written.0.is_empty()) else {
            let span = line.first().unwrap_or(&directive).span;
            self.error(span, format!("'{}' expects \"file\" or <file>", self.word(directive)));
            return None;
        };
        Some((HeaderName { path: OsString::from_vec(name).into(), is_angled, span }, rest))
    }

    /// Removes the tokens that spell a header's name from the front of `tokens`.
    fn take_header_name(&self, tokens: &mut Vec<Token>) -> Option<WrittenName> {
        let first = *tokens.first()?;
        let (name, last) = match (first.kind, self.spellings.get(first)) {
            (TokenKind::String, [b'"', name @ .., b'"']) => (name.to_vec(), 0),
            (TokenKind::Less, _) => {
                let close = tokens.iter().position(|token| token.kind == TokenKind::Greater)?;
                (self.spellings.join(&tokens[1..close]), close)
            }
            _ => return None,
        };
        let span = first.span.to(tokens[last].span);
        tokens.drain(..=last);
        Some((name, first.kind == TokenKind::Less, span))
    }

    fn find_header(&mut self, name: &HeaderName, next: bool) -> std::io::Result<Option<Found>> {
        let start = match self.files.last() {
            Some(OpenFile { found_in: Some(index), .. }) if next => Start::After(*index),
            Some(_) if next && self.files.len() > 1 => Start::Angled,
            _ if name.is_angled => Start::Angled,
            Some(file) => Start::Beside { dir: &file.dir, is_system: file.is_system },
            None => Start::Beside { dir: Path::new(""), is_system: false },
        };
        self.headers.find(&name.path, start)
    }

    fn require_header(&mut self, name: &HeaderName, next: bool) -> Option<Found> {
        match self.find_header(name, next) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => self.fatal(name.span, format!("{}: No such file or directory", name.path.display())),
            Err(error) => self.fatal(name.span, format!("cannot read '{}': {error}", name.path.display())),
        }
        None
    }

    pub(crate) fn has_include(&mut self, operator: Token, operand: &[Token], next: bool) -> bool {
        let name = self.header_name(operator, None, operand);
        name.is_some_and(|(name, _)| !matches!(self.find_header(&name, next), Ok(None)))
    }
}
