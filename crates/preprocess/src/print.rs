//! Tokens as text, for `-E`.

use std::io::Write;

use source::{Position, Span};

use crate::define::{Macro, MacroKind};
use crate::literal::quote;
use crate::scan::scan;
use crate::state::Preprocessor;
use crate::token::{LINE_START, PASTE_NEXT, STRINGIFY, Token, TokenKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextFormat {
    /// `-E`.
    #[default]
    LineMarkers,
    /// `-E -P`.
    Plain,
    /// `-E -dM`: only the macros that are defined at the end.
    Macros,
}

/// Up to this many empty lines are written in place of a line marker.
const MAX_GAP: u32 = 8;

struct Printer<'a> {
    out: Vec<u8>,
    has_markers: bool,
    /// Where a compiler that read `out` would think it is.
    file: &'a str,
    line: u32,
    is_system: bool,
}

impl<'a> Printer<'a> {
    fn end_line(&mut self) {
        if self.out.last().is_some_and(|&byte| byte != b'\n') {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self) {
        let _ = write!(self.out, "# {} ", self.line);
        // ccache reads every file that a marker names, unless the whole name is in angle brackets.
        let built_in = self.file.strip_prefix("<built-in>/").map(|name| format!("<built-in/{name}>"));
        self.out.extend(quote(built_in.as_deref().unwrap_or(self.file).as_bytes()));
        self.out.extend(if self.is_system { &b" 3\n"[..] } else { b"\n" });
    }

    fn start_line(&mut self, at: Position<'a>, is_system: bool) {
        self.end_line();
        if !self.has_markers {
            return;
        }
        match at.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_GAP) if at.file == self.file && is_system == self.is_system => {
                self.out.extend((0..gap).map(|_| b'\n'));
                self.line = at.line;
            }
            _ => {
                (self.file, self.line, self.is_system) = (at.file, at.line, is_system);
                self.marker();
            }
        }
    }
}

impl Preprocessor<'_> {
    pub(crate) fn print(&self, tokens: &[Token], format: TextFormat) -> Vec<u8> {
        if format == TextFormat::Macros {
            return self.print_macros();
        }
        let has_markers = format == TextFormat::LineMarkers;
        let mut printer =
            Printer { out: Vec::new(), has_markers, file: &self.main_file_name, line: 1, is_system: false };
        if has_markers {
            printer.marker();
        }
        let (mut in_pragma, mut after_pragma) = (false, false);
        // Where the run of tokens with no space between them starts, keeping at most the last two.
        let mut touching = [0, 0];
        for &token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
            let starts_line =
                !in_pragma && (after_pragma || token.has(LINE_START) || token.kind.opens_pragma());
            let text = match token.kind {
                TokenKind::OmpPragma => b"#pragma omp ",
                TokenKind::AccPragma => b"#pragma acc ",
                TokenKind::Pragma => &b"#pragma "[..],
                _ => self.spellings.get(token),
            };
            if starts_line {
                self.start_line(&mut printer, token.span, !token.kind.opens_pragma());
            }
            let out = &mut printer.out;
            let is_separated = matches!(out.last(), None | Some(b' ' | b'\n'));
            let start = out.len();
            out.extend_from_slice(text);
            if is_separated || text.is_empty() {
                touching = [start, start];
            } else if token.has_space_before() || self.merges(out, touching, start) {
                out.insert(start, b' ');
                touching = [start + 1, start + 1];
            } else {
                touching = [touching[1], start];
            }
            after_pragma = token.kind == TokenKind::PragmaEnd;
            in_pragma = (in_pragma || token.kind.opens_pragma()) && !after_pragma;
        }
        printer.end_line();
        printer.out
    }

    fn start_line<'a>(&'a self, printer: &mut Printer<'a>, span: Span, indents: bool) {
        let Some(at) = self.map.position(span) else { return printer.end_line() };
        printer.start_line(at, self.map.is_system_header(self.map.outermost(span)));
        if indents {
            printer.out.extend((1..at.column.min(200)).map(|_| b' '));
        }
    }

    /// Whether the token written at `start` would be read as a part of one of the two before it.
    fn merges(&self, out: &[u8], touching: [usize; 2], start: usize) -> bool {
        touching.iter().any(|&from| from < start && from + scan(&out[from..], true).len > start)
    }

    fn print_macros(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (name, definition) in self.macros.iter() {
            if matches!(definition.kind, MacroKind::Dynamic(_)) {
                continue;
            }
            let _ = write!(out, "#define {}", self.spellings.names.get(name));
            if let MacroKind::Function { is_variadic } = definition.kind {
                let names: Vec<_> =
                    self.macros.parameters(definition).iter().map(|&name| self.word(name)).collect();
                let names = names.join(",");
                let dots = if is_variadic { "..." } else { "" };
                let _ = write!(out, "({}{dots})", names.strip_suffix("__VA_ARGS__").unwrap_or(&names));
            }
            out.push(b' ');
            self.print_replacement(definition, self.macros.body(definition), &mut out);
            out.push(b'\n');
        }
        out
    }

    fn print_replacement(&self, definition: &Macro, mut list: &[Token], out: &mut Vec<u8>) {
        while let Some((&token, rest)) = list.split_first() {
            list = rest;
            out.extend(token.has_space_before().then_some(b' '));
            out.extend(token.has(STRINGIFY).then_some(b'#'));
            match token.kind {
                TokenKind::Parameter => {
                    out.extend(self.spellings.get(self.macros.parameters(definition)[token.value as usize]));
                }
                TokenKind::VaOpt => {
                    let content;
                    (content, list) = list.split_at(token.value as usize);
                    out.extend(b"__VA_OPT__(");
                    self.print_replacement(definition, content, out);
                    out.push(b')');
                }
                _ => out.extend(self.spellings.get(token)),
            }
            if token.has(PASTE_NEXT) {
                out.extend(b" ##");
            }
        }
    }
}
