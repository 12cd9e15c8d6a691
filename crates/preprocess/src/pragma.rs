//! `#pragma` and `_Pragma`: obeys the pragmas that are the preprocessor's, and passes on the parser's.

use source::{Diagnostic, Span, WarningLevel};

use crate::define::parenthesized;
use crate::dynamic::Dynamic;
use crate::lexer::Lexer;
use crate::literal;
use crate::state::Preprocessor;
use crate::token::{LINE_START, PAINTED, Token, TokenKind};

impl Preprocessor<'_> {
    /// `_Pragma` `(` string-literal `)`
    pub(crate) fn pragma_operator(&mut self, name: Token) {
        let Some(operand) = self.operand(name) else { return };
        let string = match self.expand_all(&operand)[..] {
            [string] if string.kind == TokenKind::String => string,
            _ => return self.error(name.span, "'_Pragma' takes one string literal"),
        };
        let mut text = Vec::new();
        let mut content = literal::content(self.spellings.get(string));
        while let [b'\\', byte @ (b'\\' | b'"'), rest @ ..] | [byte, rest @ ..] = content {
            text.push(*byte);
            content = rest;
        }
        let mut lexer = Lexer::new(text.into(), 0, self.is_c23());
        let tokens = std::iter::repeat_with(|| lexer.next(&mut self.spellings));
        let line: Vec<Token> = tokens
            .take_while(|token| token.kind != TokenKind::End)
            .map(|token| Token { span: string.span, flags: token.flags & !LINE_START, ..token })
            .collect();
        self.pragma(name.span, &line);
    }

    /// `line` holds the tokens after the word `pragma`.
    pub(crate) fn pragma(&mut self, span: Span, line: &[Token]) {
        let Some((&first, rest)) = line.split_first() else { return };
        let second = rest.first().map_or("", |&token| self.word(token));
        match (self.word(first), second) {
            ("omp", _) if self.options.openmp.is_some() || self.options.openmp_simd => {
                return self.pass_expanded(TokenKind::OmpPragma, span.to(first.span), rest);
            }
            ("acc", _) if self.options.openacc.is_some() => {
                return self.pass_expanded(TokenKind::AccPragma, span.to(first.span), rest);
            }
            ("GCC", "unroll") | ("unroll" | "redefine_extname", _) => {
                let words = if self.word(first) == "GCC" { 2 } else { 1 };
                let tokens = [&line[..words], &self.expand_all(&line[words..])].concat();
                return self.pass(TokenKind::Pragma, span, &tokens);
            }
            ("pack" | "weak" | "STDC" | "nounroll" | "scalar_storage_order", _)
            | ("GCC", "visibility" | "ivdep" | "novector" | "optimize") => {
                return self.pass(TokenKind::Pragma, span, line);
            }
            ("GCC", "target" | "push_options" | "pop_options" | "reset_options") => {
                self.update_target_macros(rest[0], &rest[1..]);
                return self.pass(TokenKind::Pragma, span, line);
            }
            ("once", _) => {
                if let Some(header) = self.files.last().and_then(|file| file.header) {
                    self.headers.get_mut(header).is_once_only = true;
                }
                return;
            }
            ("push_macro" | "pop_macro", _) => return self.push_or_pop_macro(first, rest),
            ("GCC", "system_header") => return self.mark_system_header(span),
            ("GCC", "warning" | "error") => return self.user_diagnostic(rest[0], &rest[1..]),
            ("GCC", "poison") => {
                let names = rest[1..].iter().filter_map(|token| token.identifier());
                return names.for_each(|name| self.define_dynamic(name, Dynamic::Poisoned));
            }
            ("GCC", "diagnostic") => self.diagnostic_pragma(rest[0], &rest[1..]),
            ("message", _) if !self.keeps_all_pragmas => self.user_diagnostic(first, rest),
            ("region" | "endregion", _) => {}
            _ if self.keeps_all_pragmas => {}
            (word, _) => {
                let warning =
                    Diagnostic::warning(first.span, "unknown-pragmas", format!("ignoring '#pragma {word}'"));
                let warning = match word {
                    "omp" => warning.help("turn OpenMP on with '-fopenmp'"),
                    "acc" => warning.help("turn OpenACC on with '-fopenacc'"),
                    _ => warning,
                };
                self.report(warning);
            }
        }
        if self.keeps_all_pragmas {
            self.pass(TokenKind::Pragma, span, line);
        }
    }

    /// Keeps macros such as `__AVX2__` in step with `#pragma GCC target`.
    fn update_target_macros(&mut self, word: Token, rest: &[Token]) {
        let kept = match self.word(word) {
            "push_options" => return self.pushed_targets.push(self.target_macros.len()),
            "pop_options" => self.pushed_targets.pop().unwrap_or(0),
            "reset_options" => 0,
            _ => usize::MAX,
        };
        for name in self.target_macros.drain(kept.min(self.target_macros.len())..) {
            self.macros.bind(name, None);
        }
        let targets: Vec<_> =
            rest.iter().filter_map(|&token| literal::plain_string(token, &self.spellings)).collect();
        let Some(macros_of) = self.options.macros_of_target else { return };
        // Any predefined macro with the value 1 has the definition that these need.
        let one = self.spellings.names.intern("__STDC__");
        for name in targets.iter().flat_map(|target| macros_of(target)) {
            let name = self.spellings.names.intern(&name);
            if self.macros.lookup(name).is_none() {
                self.macros.bind(name, self.macros.lookup(one));
                self.target_macros.push(name);
            }
        }
    }

    fn pass_expanded(&mut self, kind: TokenKind, span: Span, tokens: &[Token]) {
        let tokens = self.expand_all(tokens);
        self.pass(kind, span, &tokens);
        self.recycle(tokens);
    }

    /// Puts a bracketed pragma next in the stream. Nothing in it is expanded further.
    fn pass(&mut self, kind: TokenKind, span: Span, tokens: &[Token]) {
        let end = tokens.last().map_or(span, |token| token.span).hi;
        self.pending.push(Token::new(TokenKind::PragmaEnd, 0, Span { lo: end, hi: end }));
        self.pending
            .extend(tokens.iter().rev().map(|&token| Token { flags: token.flags | PAINTED, ..token }));
        self.pending.push(Token::new(kind, 0, span));
    }

    /// ( `push_macro` | `pop_macro` ) `(` string-literal `)`
    fn push_or_pop_macro(&mut self, word: Token, rest: &[Token]) {
        let string = parenthesized(rest).and_then(|operand| operand.first());
        let Some(name) = string.and_then(|&string| literal::plain_string(string, &self.spellings)) else {
            return self
                .error(word.span, format!("'{}' takes a macro's name as a string literal", self.word(word)));
        };
        let name = self.spellings.names.intern(&name);
        let pushes = self.word(word) == "push_macro";
        let stack = self.pushed_macros.entry(name).or_default();
        if pushes {
            stack.push(self.macros.lookup(name));
        } else if let Some(id) = stack.pop() {
            self.macros.bind(name, id);
        }
    }

    fn mark_system_header(&mut self, span: Span) {
        let [_, .., file] = &mut self.files[..] else {
            return self.warn(span, "pragmas", "'#pragma GCC system_header' has no effect in the main file");
        };
        file.is_system = true;
        let offset = self.lexer.offset;
        if let Some(line) = self.map.position(self.map.span(file.id, offset..offset)).map(|at| at.line) {
            self.map.add_line_marker(file.id, offset, line, None, Some(true));
        }
    }

    /// ( `message` | `GCC` `warning` | `GCC` `error` ) string-literal+, with optional parentheses
    fn user_diagnostic(&mut self, word: Token, rest: &[Token]) {
        let tokens = self.expand_all(parenthesized(rest).unwrap_or(rest));
        let text: Option<String> =
            tokens.iter().map(|&token| literal::plain_string(token, &self.spellings)).collect();
        match (self.word(word), text) {
            (name, None) => {
                self.warn(word.span, "pragmas", format!("expected a string literal after '{name}'"))
            }
            ("error", Some(text)) => self.error(word.span, text),
            ("warning", Some(text)) => self.warn(word.span, "cpp", text),
            (_, Some(text)) => self.report(Diagnostic::remark(word.span, format!("#pragma message: {text}"))),
        }
    }

    /// `GCC` `diagnostic` ( `push` | `pop` | ( `ignored` | `warning` | `error` ) string-literal )
    fn diagnostic_pragma(&mut self, word: Token, rest: &[Token]) {
        let level = match rest.first().map_or("", |&token| self.word(token)) {
            "push" => return self.diagnostics.pragma_push(),
            "pop" => return self.diagnostics.pragma_pop(&self.map, word.span),
            "ignored" => WarningLevel::Ignored,
            "warning" => WarningLevel::Warning,
            "error" => WarningLevel::Error,
            _ => {
                return self.warn(
                    word.span,
                    "pragmas",
                    "expected 'push', 'pop', 'ignored', 'warning' or 'error'",
                );
            }
        };
        let flag = rest.get(1).and_then(|&token| literal::plain_string(token, &self.spellings));
        match flag.as_deref().and_then(|flag| flag.strip_prefix("-W")) {
            Some(name) => self.diagnostics.pragma_set(&self.map, word.span, name, level),
            None => self.warn(word.span, "pragmas", "expected a warning flag such as \"-Wunused\""),
        }
    }
}
