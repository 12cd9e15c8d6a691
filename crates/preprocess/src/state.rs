//! The preprocessor's state and its main loop.

use hashbrown::HashMap;
use source::{Diagnostic, Diagnostics, SourceMap, Span, Symbol};

use crate::budget::Usage;
use crate::define::{MacroId, Macros};
use crate::directive::Conditional;
use crate::include::OpenFile;
use crate::lexer::Lexer;
use crate::search::Headers;
use crate::token::{LINE_START, Spellings, Token, TokenKind};
use crate::{Features, Input, Options, Version};

/// After this many errors the rest of the input is not worth reading.
const ERROR_LIMIT: usize = 500;

/// Names that the preprocessor compares with often.
pub(crate) struct Known {
    pub(crate) defined: Symbol,
    pub(crate) va_args: Symbol,
    pub(crate) va_opt: Symbol,
}

pub(crate) struct Preprocessor<'a> {
    pub(crate) options: &'a Options,
    pub(crate) features: Features,
    /// This and the next two are the caller's, and are here only while tokens are being read.
    pub(crate) map: SourceMap,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) spellings: Spellings,
    pub(crate) known: Known,
    pub(crate) macros: Macros,
    pub(crate) headers: Headers,

    /// The lexer of the last of `files`.
    pub(crate) lexer: Lexer,
    pub(crate) files: Vec<OpenFile>,
    pub(crate) conditionals: Vec<Conditional>,

    /// The tokens to read before the file's, the next one last.
    pub(crate) pending: Vec<Token>,
    /// Empty vectors to reuse, so that expansion does not allocate.
    pub(crate) spare: Vec<Vec<Token>>,
    /// The spacing of a macro name, which the next token inherits.
    pub(crate) inherited_spacing: u8,
    /// How many arguments, operands and directive lines are being expanded, one inside another.
    pub(crate) nesting: u32,
    /// How many tokens the macro calls whose arguments are being expanded hold.
    pub(crate) held_tokens: usize,
    pub(crate) usage: Usage,

    pub(crate) main_file_name: String,
    pub(crate) counter: u64,
    pub(crate) pushed_macros: HashMap<Symbol, Vec<Option<MacroId>>>,
    /// The macros that `#pragma GCC target` has defined, and how many there were at each `push_options`.
    pub(crate) target_macros: Vec<Symbol>,
    pub(crate) pushed_targets: Vec<usize>,
    pub(crate) keeps_all_pragmas: bool,
    /// After a fatal error every source of tokens is at its end.
    pub(crate) stopped: bool,
}

impl<'a> Preprocessor<'a> {
    pub(crate) fn new(options: &'a Options, features: Features) -> Preprocessor<'a> {
        let mut spellings = Spellings::default();
        let known = Known {
            defined: spellings.names.intern("defined"),
            va_args: spellings.names.intern("__VA_ARGS__"),
            va_opt: spellings.names.intern("__VA_OPT__"),
        };
        Preprocessor {
            options,
            features,
            map: SourceMap::new(),
            diagnostics: Diagnostics::new(),
            spellings,
            known,
            macros: Macros::default(),
            headers: Headers::new(options),
            lexer: Lexer::default(),
            files: Vec::new(),
            conditionals: Vec::new(),
            pending: Vec::new(),
            spare: Vec::new(),
            inherited_spacing: 0,
            nesting: 0,
            held_tokens: 0,
            usage: Usage::default(),
            main_file_name: String::new(),
            counter: 0,
            pushed_macros: HashMap::new(),
            target_macros: Vec::new(),
            pushed_targets: Vec::new(),
            keeps_all_pragmas: false,
            stopped: false,
        }
    }

    /// Runs `read` with the caller's map and diagnostics in place.
    pub(crate) fn with<T>(
        &mut self,
        map: &mut SourceMap,
        diagnostics: &mut Diagnostics,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut exchange = |this: &mut Self| {
            std::mem::swap(&mut this.map, map);
            std::mem::swap(&mut this.diagnostics, diagnostics);
        };
        exchange(self);
        let result = read(self);
        exchange(self);
        result
    }

    /// Reads all that precedes the main file, and enters that.
    pub(crate) fn start(&mut self, input: Input, out: &mut Vec<Token>) {
        self.main_file_name = input.path.display().to_string();
        self.define_dynamic_macros();
        if !self.options.preprocessed {
            self.enter_text("<built-in>", crate::predefined::text(self.options), true);
            self.read_file(out);
            self.enter_text("<command-line>", crate::predefined::command_line(self.options), false);
            self.read_file(out);
            if !self.options.freestanding && self.enter_library_predefines() {
                self.read_file(out);
            }
            for path in &self.options.includes {
                if self.enter_forced_include(path) {
                    self.read_file(out);
                }
            }
        }
        self.enter_main_file(input);
    }

    /// Reads the one open file and all that it includes. Returns its end.
    pub(crate) fn read_file(&mut self, out: &mut Vec<Token>) -> Token {
        loop {
            if let Some(end) = self.read_declaration(out) {
                return end;
            }
        }
    }

    /// Reads past a `;` or a function's `}` that no braces enclose. Or returns the end of the outermost file.
    pub(crate) fn read_declaration(&mut self, out: &mut Vec<Token>) -> Option<Token> {
        let (mut braces, mut is_function) = (0usize, false);
        loop {
            let token = self.next_expanded();
            if token.kind == TokenKind::End {
                self.leave_file();
                if self.files.is_empty() {
                    return Some(token);
                }
                continue;
            }
            self.count_output(token.span);
            if token.kind == TokenKind::LeftBrace && braces == 0 {
                is_function = out.last().is_some_and(|last| last.kind == TokenKind::RightParen);
            }
            out.push(token);
            braces = (braces + usize::from(token.kind == TokenKind::LeftBrace))
                .saturating_sub(usize::from(token.kind == TokenKind::RightBrace));
            if braces == 0
                && (token.kind == TokenKind::Semicolon
                    || (token.kind == TokenKind::RightBrace && is_function))
            {
                return None;
            }
        }
    }

    /// The next token of the current file, after obeying any directives before it.
    #[inline(always)]
    pub(crate) fn next_from_file(&mut self) -> Token {
        let token = self.lexer.next(&mut self.spellings);
        if token.kind == TokenKind::Hash && token.has(LINE_START) {
            self.next_after_directives(token)
        } else {
            token
        }
    }

    #[inline(never)]
    fn next_after_directives(&mut self, mut token: Token) -> Token {
        while token.kind == TokenKind::Hash && token.has(LINE_START) {
            self.directive(token);
            // A pragma or `#embed` leaves tokens behind.
            token = self.pending.pop().unwrap_or_else(|| self.lexer.next(&mut self.spellings));
        }
        token
    }

    pub(crate) fn is_c23(&self) -> bool {
        self.options.standard.version >= Version::C23
    }

    pub(crate) fn take_buffer(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    pub(crate) fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare.push(buffer);
    }

    /// The name of an identifier; empty for any other token.
    pub(crate) fn word(&self, token: Token) -> &str {
        token.identifier().map_or("", |name| self.spellings.names.get(name))
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        let span = diagnostic.span;
        self.diagnostics.report(&self.map, diagnostic);
        if self.diagnostics.error_count() >= ERROR_LIMIT {
            self.fatal(span, "too many errors; stopping here");
        }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    pub(crate) fn warn(&mut self, span: Span, flag: &'static str, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, flag, message));
    }

    /// Reports an error after which nothing more is read.
    pub(crate) fn fatal(&mut self, span: Span, message: impl Into<String>) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.diagnostics.push(Diagnostic::error(span, message));
        }
        self.pending.clear();
        self.lexer = Lexer::default();
    }
}
