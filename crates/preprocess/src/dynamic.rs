//! The macros whose replacement is computed: `__LINE__`, `__has_include`, `_Pragma` and the like.

use chrono::{DateTime, Local};
use source::{Span, Symbol};

use crate::define::{Macro, MacroKind};
use crate::literal::quote;
use crate::state::Preprocessor;
use crate::token::{SPACING, Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dynamic {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    /// With its `strftime` format.
    Clock(&'static str),
    Pragma,
    HasInclude {
        next: bool,
    },
    HasEmbed,
    HasAttribute {
        standard: bool,
    },
    HasBuiltin,
    /// A name that `#pragma GCC poison` forbids.
    Poisoned,
}

const NAMES: &[(&str, Dynamic)] = &[
    ("__FILE__", Dynamic::File),
    ("__FILE_NAME__", Dynamic::FileName),
    ("__BASE_FILE__", Dynamic::BaseFile),
    ("__LINE__", Dynamic::Line),
    ("__COUNTER__", Dynamic::Counter),
    ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
    ("__DATE__", Dynamic::Clock("%b %e %Y")),
    ("__TIME__", Dynamic::Clock("%T")),
    ("__TIMESTAMP__", Dynamic::Clock("%a %b %e %T %Y")),
    ("_Pragma", Dynamic::Pragma),
    ("__has_include", Dynamic::HasInclude { next: false }),
    ("__has_include_next", Dynamic::HasInclude { next: true }),
    ("__has_embed", Dynamic::HasEmbed),
    ("__has_attribute", Dynamic::HasAttribute { standard: false }),
    ("__has_cpp_attribute", Dynamic::HasAttribute { standard: false }),
    ("__has_c_attribute", Dynamic::HasAttribute { standard: true }),
    ("__has_builtin", Dynamic::HasBuiltin),
];

const STANDARD_ATTRIBUTES: &[(&str, u32)] = &[
    ("deprecated", 201904),
    ("fallthrough", 201910),
    ("maybe_unused", 202106),
    ("nodiscard", 202003),
    ("noreturn", 202202),
    ("_Noreturn", 202202),
    ("reproducible", 202207),
    ("unsequenced", 202207),
];

/// The date of the attribute, if C itself has it.
pub fn standard_attribute(name: &str) -> Option<u32> {
    STANDARD_ATTRIBUTES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

impl Preprocessor<'_> {
    pub(crate) fn define_dynamic_macros(&mut self) {
        for &(name, dynamic) in NAMES {
            let name = self.spellings.names.intern(name);
            self.define_dynamic(name, dynamic);
        }
    }

    pub(crate) fn define_dynamic(&mut self, name: Symbol, dynamic: Dynamic) {
        let definition = Macro {
            kind: MacroKind::Dynamic(dynamic),
            name_span: Span::NONE,
            body_span: Span::NONE,
            start: 0,
            body: 0,
            end: 0,
            is_plain: true,
            is_active: false,
        };
        self.macros.add(name, definition);
    }

    /// Returns false if `name` stands for itself.
    pub(crate) fn expand_dynamic(&mut self, name: Token, dynamic: Dynamic) -> bool {
        let number = |value: u64| (TokenKind::Number, value.to_string().into_bytes());
        let string = |text: &str| (TokenKind::String, quote(text.as_bytes()));
        let file = || self.map.position(name.span).map_or("", |position| position.file);
        let (kind, text) = match dynamic {
            Dynamic::File => string(&self.options.macro_paths.apply(file())),
            Dynamic::FileName => string(file().rsplit('/').next().unwrap_or_default()),
            Dynamic::BaseFile => string(&self.options.macro_paths.apply(&self.main_file_name)),
            Dynamic::Line => number(self.map.position(name.span).map_or(0, |position| position.line).into()),
            Dynamic::IncludeLevel => number(self.files.len().saturating_sub(1) as u64),
            Dynamic::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Dynamic::Clock(format) => string(&self.clock(name, format)),
            // In an argument it waits for the rescan, so that the pragma lands where the argument does.
            Dynamic::Pragma if self.nesting > 0 => return false,
            Dynamic::Pragma => {
                self.pragma_operator(name);
                return true;
            }
            Dynamic::Poisoned => {
                // A macro that was defined before the pragma may still use the name.
                if !self.map.is_from_macro(name.span) && self.nesting == 0 {
                    self.error(name.span, format!("'{}' is poisoned", self.word(name)));
                }
                return false;
            }
            Dynamic::HasInclude { next } => {
                let operand = self.operand(name);
                number(operand.is_some_and(|tokens| self.has_include(name, &tokens, next)).into())
            }
            Dynamic::HasEmbed => number(self.operand(name).map_or(0, |tokens| self.has_embed(name, &tokens))),
            Dynamic::HasAttribute { standard } => {
                number(self.has_attribute(name, standard).unwrap_or(0).into())
            }
            Dynamic::HasBuiltin => number(self.has_builtin(name).unwrap_or(false).into()),
        };
        let token = self.spellings.token(kind, &text, name.span);
        self.pending.push(token);
        self.inherited_spacing = name.flags & SPACING;
        true
    }

    /// `SOURCE_DATE_EPOCH` fixes the time, for reproducible builds.
    fn clock(&self, name: Token, format: &str) -> String {
        let epoch = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
        if let Some(time) = epoch.and_then(|seconds| DateTime::from_timestamp(seconds, 0)) {
            return time.format(format).to_string();
        }
        let file = self.files.last().filter(|_| self.word(name) == "__TIMESTAMP__");
        let modified = file.and_then(|file| std::fs::metadata(self.map.name(file.id)).ok()?.modified().ok());
        modified.map_or_else(Local::now, DateTime::from).format(format).to_string()
    }

    /// The unexpanded tokens in the parentheses after an operator's name.
    pub(crate) fn operand(&mut self, name: Token) -> Option<Vec<Token>> {
        if !self.is_at_left_paren() {
            self.error(name.span, format!("expected '(' after '{}'", self.word(name)));
            return None;
        }
        self.next_unexpanded();
        let (mut tokens, mut depth) = (Vec::new(), 0usize);
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    self.error(name.span, format!("the operand of '{}' has no closing ')'", self.word(name)));
                    return None;
                }
                TokenKind::RightParen if depth == 0 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::LeftParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// `__has_attribute` `(` ( identifier `::` )? identifier `)`
    fn has_attribute(&mut self, name: Token, standard: bool) -> Option<u32> {
        let operand = self.operand(name)?;
        let operand = self.expand_all(&operand);
        let plain = |token: Token| {
            let word = self.word(token);
            word.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(word)
        };
        let is_gnu = |token: Token| u32::from((self.features.has_attribute)(plain(token)));
        match operand[..] {
            [word] if word.kind == TokenKind::Identifier => {
                Some(standard_attribute(plain(word)).unwrap_or(if standard { 0 } else { is_gnu(word) }))
            }
            [vendor, a, b, word] if a.kind == TokenKind::Colon && b.kind == TokenKind::Colon => {
                Some(if plain(vendor) == "gnu" { is_gnu(word) } else { 0 })
            }
            _ => {
                self.error(name.span, format!("'{}' takes the name of an attribute", self.word(name)));
                None
            }
        }
    }

    /// `__has_builtin` `(` identifier `)`
    fn has_builtin(&mut self, name: Token) -> Option<bool> {
        let operand = self.operand(name)?;
        if let [word] = self.expand_all(&operand)[..]
            && word.kind == TokenKind::Identifier
        {
            return Some((self.features.has_builtin)(self.word(word)));
        }
        self.error(name.span, "'__has_builtin' takes an identifier");
        None
    }
}
