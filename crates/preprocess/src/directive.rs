//! Recognises directives, and obeys the conditional and line-control ones.

use source::{Diagnostic, Span, Symbol};

use crate::literal;
use crate::state::Preprocessor;
use crate::token::{Token, TokenKind};

/// An `#if` whose `#endif` has not been reached.
pub(crate) struct Conditional {
    pub(crate) span: Span,
    /// One of its groups has been included.
    is_taken: bool,
    else_span: Option<Span>,
    /// The macro that it tests, if it opens its file and could be an include guard.
    guard: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    NotDefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include {
        next: bool,
        once: bool,
    },
    Embed,
    Line,
    LineMarker,
    Error,
    Warning,
    Pragma,
    /// `#ident`, `#sccs` and a lone `#`, which do not affect the program.
    Null,
    Unknown,
}

impl Preprocessor<'_> {
    fn classify(&self, name: Token) -> Directive {
        match self.word(name) {
            "define" => Directive::Define,
            "if" => Directive::If(Test::Expression),
            "ifdef" => Directive::If(Test::Defined),
            "ifndef" => Directive::If(Test::NotDefined),
            "elif" => Directive::Elif(Test::Expression),
            "elifdef" => Directive::Elif(Test::Defined),
            "elifndef" => Directive::Elif(Test::NotDefined),
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "undef" => Directive::Undef,
            "include" => Directive::Include { next: false, once: false },
            "include_next" => Directive::Include { next: true, once: false },
            "import" => Directive::Include { next: false, once: true },
            "embed" => Directive::Embed,
            "line" => Directive::Line,
            "error" => Directive::Error,
            "warning" => Directive::Warning,
            "pragma" => Directive::Pragma,
            "ident" | "sccs" => Directive::Null,
            _ if name.kind == TokenKind::End => Directive::Null,
            _ if name.kind == TokenKind::Number => Directive::LineMarker,
            _ => Directive::Unknown,
        }
    }

    /// Obeys the directive that `hash` starts, and skips the groups that it excludes.
    pub(crate) fn directive(&mut self, hash: Token) {
        self.lexer.in_directive = true;
        let name = self.lexer.next(&mut self.spellings);
        let directive = self.classify(name);
        let header = match directive {
            Directive::Include { .. } | Directive::Embed => self.lexer.header_name(),
            _ => None,
        };
        let line = self.rest_of_line();
        match directive {
            Directive::If(test) => self.open_conditional(hash, name, test, &line),
            Directive::Elif(_) | Directive::Else | Directive::Endif => {
                if !self.continue_conditional(name, directive, &line) {
                    self.skip_groups();
                }
            }
            Directive::Define => self.define(name, &line),
            Directive::Undef => self.undefine(name, &line),
            Directive::Include { next, once } => self.include(name, header, &line, next, once),
            Directive::Embed => self.embed(name, header, &line),
            Directive::Line => {
                let line = self.expand_all(&line);
                match line.split_first() {
                    Some((&number, rest)) => self.line_control(name, number, rest),
                    None => self.error(name.span, "expected a line number after '#line'"),
                }
            }
            Directive::LineMarker => self.line_control(name, name, &line),
            Directive::Error | Directive::Warning => {
                let text = self.spellings.join(&line);
                let message = format!("#{} {}", self.word(name), String::from_utf8_lossy(&text));
                match directive {
                    Directive::Error => self.error(name.span, message.trim_end()),
                    _ => self.warn(name.span, "cpp", message.trim_end()),
                }
            }
            Directive::Pragma => self.pragma(hash.span.to(name.span), &line),
            Directive::Null => {}
            Directive::Unknown => {
                let message = format!("unknown preprocessing directive '#{}'", self.spellings.display(name));
                self.error(name.span, message);
            }
        }
        self.recycle(line);
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = self.take_buffer();
        loop {
            let token = self.lexer.next(&mut self.spellings);
            if token.kind == TokenKind::End {
                self.lexer.in_directive = false;
                return line;
            }
            line.push(token);
        }
    }

    pub(crate) fn expect_line_end(&mut self, directive: Token, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let word = self.word(directive);
            let flag = if matches!(word, "else" | "endif") { "endif-labels" } else { "" };
            self.warn(extra.span, flag, format!("extra tokens at the end of '#{word}'"));
        }
    }

    fn test(&mut self, name: Token, test: Test, line: &[Token]) -> bool {
        if test == Test::Expression {
            return self.evaluate_condition(name, line).is_some_and(|value| value != 0);
        }
        let Some(symbol) = self.macro_name(name, line) else { return false };
        self.expect_line_end(name, &line[1..]);
        self.macros.lookup(symbol).is_some() == (test == Test::Defined)
    }

    fn open_conditional(&mut self, hash: Token, name: Token, test: Test, line: &[Token]) {
        let is_defined = |token: &Token| token.identifier() == Some(self.known.defined);
        let guard = match (test, line) {
            _ if self.files.last().is_none_or(|file| file.first_token != hash.span.lo) => None,
            (Test::NotDefined, [guard]) => guard.identifier(),
            (Test::Expression, [not, defined, guard] | [not, defined, _, guard, _])
                if not.kind == TokenKind::Bang && is_defined(defined) =>
            {
                guard.identifier().filter(|_| line.len() == 3 || line[2].kind == TokenKind::LeftParen)
            }
            _ => None,
        };
        let is_taken = self.test(name, test, line);
        self.conditionals.push(Conditional {
            span: hash.span.to(name.span),
            is_taken,
            else_span: None,
            guard,
        });
        if !is_taken {
            self.skip_groups();
        }
    }

    /// Obeys `#elif`, `#else` or `#endif`. Returns whether the text after it is included.
    fn continue_conditional(&mut self, name: Token, directive: Directive, line: &[Token]) -> bool {
        let outer = self.files.last().map_or(0, |file| file.outer_conditionals);
        let innermost = if self.conditionals.len() > outer { self.conditionals.pop() } else { None };
        let Some(mut conditional) = innermost else {
            self.error(name.span, format!("'#{}' without '#if'", self.word(name)));
            return true;
        };
        if directive == Directive::Endif {
            self.expect_line_end(name, line);
            if let Some(guard) = conditional.guard
                && !self.lexer.skip_space()
                && let Some(header) = self.files.last().and_then(|file| file.header)
            {
                self.headers.get_mut(header).guard = Some(guard);
            }
            return true;
        }
        if let Some(previous) = conditional.else_span {
            let error = Diagnostic::error(name.span, format!("'#{}' after '#else'", self.word(name)));
            self.report(error.label(previous, "the '#else' is here"));
        }
        let includes = match directive {
            Directive::Elif(test) => !conditional.is_taken && self.test(name, test, line),
            _ => {
                self.expect_line_end(name, line);
                conditional.else_span = Some(name.span);
                !conditional.is_taken
            }
        };
        conditional.is_taken |= includes;
        conditional.guard = None;
        self.conditionals.push(conditional);
        includes
    }

    /// Skips text up to the next group that is included, or the conditional's end.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while self.lexer.skip_to_directive(&mut self.spellings) {
            let name = self.lexer.next(&mut self.spellings);
            match self.classify(name) {
                Directive::If(_) => depth += 1,
                Directive::Endif if depth > 0 => depth -= 1,
                directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif) if depth == 0 => {
                    let line = self.rest_of_line();
                    let includes = self.continue_conditional(name, directive, &line);
                    self.recycle(line);
                    if includes {
                        return;
                    }
                }
                _ => {}
            }
            self.lexer.skip_line();
        }
    }

    /// `#` `line` digits string? | `#` digits ( string flag* )?
    fn line_control(&mut self, directive: Token, number: Token, rest: &[Token]) {
        let Ok(line) = self.spellings.display(number).replace('\'', "").parse::<u32>() else {
            return self
                .error(number.span, format!("'{}' is not a line number", self.spellings.display(number)));
        };
        let (mut name, mut is_system) = (None, None);
        if let Some((&string, flags)) = rest.split_first() {
            let Some(text) = literal::plain_string(string, &self.spellings) else {
                return self.error(string.span, "expected a file name in quotes after the line number");
            };
            name = Some(text);
            if directive.kind == TokenKind::Number {
                is_system = Some(flags.iter().any(|&flag| self.spellings.get(flag) == b"3"));
            } else {
                self.expect_line_end(directive, flags);
            }
        }
        if let Some(file) = self.files.last().filter(|_| !self.stopped) {
            self.map.add_line_marker(
                file.id,
                self.lexer.next_line_offset(),
                line,
                name.as_deref(),
                is_system,
            );
        }
    }
}
