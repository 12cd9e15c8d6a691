//! The macro table, `#define` and `#undef`.

use std::num::NonZeroU32;

use hashbrown::HashMap;
use source::{Diagnostic, Span, Symbol};

use crate::dynamic::Dynamic;
use crate::state::Preprocessor;
use crate::token::{PASTE_NEXT, SPACE_BEFORE, SPACING, STRINGIFY, Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MacroId(NonZeroU32);

impl MacroId {
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MacroKind {
    Object,
    /// A variadic macro's last parameter takes the variable arguments.
    Function {
        is_variadic: bool,
    },
    Dynamic(Dynamic),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Macro {
    pub(crate) kind: MacroKind,
    pub(crate) name_span: Span,
    pub(crate) body_span: Span,
    /// In [`Macros::tokens`], the parameters are at `start..body` and the replacement list at `body..end`.
    pub(crate) start: u32,
    pub(crate) body: u32,
    pub(crate) end: u32,
    /// The replacement list has no parameter and no operator.
    pub(crate) is_plain: bool,
    /// The macro's replacement is being rescanned.
    pub(crate) is_active: bool,
}

impl Macro {
    pub(crate) fn parameter_count(&self) -> usize {
        (self.body - self.start) as usize
    }
}

#[derive(Default)]
pub(crate) struct Macros {
    /// By symbol.
    bindings: Vec<Option<MacroId>>,
    pub(crate) definitions: Vec<Macro>,
    pub(crate) tokens: Vec<Token>,
}

impl Macros {
    #[inline]
    pub(crate) fn lookup(&self, name: Symbol) -> Option<MacroId> {
        self.bindings.get(name.index()).copied().flatten()
    }

    pub(crate) fn bind(&mut self, name: Symbol, id: Option<MacroId>) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize(name.index() + 1, None);
        }
        self.bindings[name.index()] = id;
    }

    pub(crate) fn add(&mut self, name: Symbol, definition: Macro) {
        let id = MacroId(NonZeroU32::MIN.saturating_add(self.definitions.len() as u32));
        self.definitions.push(definition);
        self.bind(name, Some(id));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Symbol, &Macro)> {
        let bound = self.bindings.iter().zip(0..);
        bound.filter_map(|(id, name)| Some((Symbol::from_u32(name), &self.definitions[(*id)?.index()])))
    }

    pub(crate) fn parameters(&self, definition: &Macro) -> &[Token] {
        &self.tokens[definition.start as usize..definition.body as usize]
    }

    pub(crate) fn body(&self, definition: &Macro) -> &[Token] {
        &self.tokens[definition.body as usize..definition.end as usize]
    }
}

type Parsed<T> = Result<T, (Span, String)>;

/// The index of each parameter, by name.
type Parameters = HashMap<Symbol, u32>;

impl Preprocessor<'_> {
    /// The name that a directive such as `#define` or `#ifdef` starts with.
    pub(crate) fn macro_name(&mut self, directive: Token, line: &[Token]) -> Option<Symbol> {
        match line.first() {
            None => {
                self.error(directive.span, format!("expected a macro name after '#{}'", self.word(directive)))
            }
            Some(token) => match token.identifier() {
                Some(name) if name != self.known.defined || self.word(directive).contains("if") => {
                    return Some(name);
                }
                Some(_) => self.error(token.span, "'defined' cannot be used as a macro name"),
                None => self.error(token.span, "a macro name must be an identifier"),
            },
        }
        None
    }

    /// `#` `define` identifier ( `(` parameters `)` )? replacement-list
    pub(crate) fn define(&mut self, directive: Token, line: &[Token]) {
        let Some(name) = self.macro_name(directive, line) else { return };
        match self.definition(line) {
            Ok(definition) => {
                self.check_redefinition(name, &definition);
                self.macros.add(name, definition);
            }
            Err((span, message)) => self.error(span, message),
        }
    }

    fn definition(&mut self, line: &[Token]) -> Parsed<Macro> {
        let start = self.macros.tokens.len() as u32;
        let mut parameters = Parameters::new();
        let (kind, list) = match line.get(1) {
            Some(open) if open.kind == TokenKind::LeftParen && !open.has(SPACE_BEFORE) => {
                self.parameter_list(open.span, &line[2..], &mut parameters)?
            }
            _ => (MacroKind::Object, &line[1..]),
        };
        let body = self.macros.tokens.len() as u32;
        self.replacement_list(kind, list, &parameters, false)?;
        let tokens = &self.macros.tokens[body as usize..];
        let is_operand = |token: &Token| {
            token.has(PASTE_NEXT) || matches!(token.kind, TokenKind::Parameter | TokenKind::VaOpt)
        };
        Ok(Macro {
            kind,
            name_span: line[0].span,
            body_span: list
                .first()
                .zip(list.last())
                .map_or(Span::NONE, |(first, last)| first.span.to(last.span)),
            start,
            body,
            end: self.macros.tokens.len() as u32,
            is_plain: !tokens.iter().any(is_operand),
            is_active: false,
        })
    }

    /// parameters: ( identifier `,` )* ( identifier | identifier? `...` ), or nothing
    fn parameter_list<'t>(
        &mut self,
        mut previous: Span,
        mut rest: &'t [Token],
        parameters: &mut Parameters,
    ) -> Parsed<(MacroKind, &'t [Token])> {
        let kind_at =
            |rest: &[Token], index: usize| rest.get(index).map_or(TokenKind::End, |token| token.kind);
        let mut is_variadic = false;
        while !(parameters.is_empty() && kind_at(rest, 0) == TokenKind::RightParen) {
            let span = rest.first().map_or(previous, |token| token.span);
            let name = match (kind_at(rest, 0), kind_at(rest, 1)) {
                (TokenKind::Ellipsis, _) => {
                    is_variadic = true;
                    self.known.va_args
                }
                (TokenKind::Identifier, next) => {
                    let name = Symbol::from_u32(rest[0].value);
                    is_variadic = next == TokenKind::Ellipsis;
                    rest = &rest[usize::from(is_variadic)..];
                    name
                }
                _ => return Err((span, "expected a macro parameter name".into())),
            };
            if parameters.insert(name, parameters.len() as u32).is_some() {
                return Err((
                    span,
                    format!("duplicate macro parameter '{}'", self.spellings.names.get(name)),
                ));
            }
            self.macros.tokens.push(Token::new(TokenKind::Identifier, name.as_u32(), span));
            rest = &rest[1..];
            previous = rest.first().map_or(span, |token| token.span);
            match kind_at(rest, 0) {
                TokenKind::RightParen => break,
                TokenKind::Comma if !is_variadic => rest = &rest[1..],
                _ => return Err((previous, "expected ')' to close the macro's parameter list".into())),
            }
        }
        Ok((MacroKind::Function { is_variadic }, &rest[1..]))
    }

    /// Stores `list` with its parameters numbered, and with `#` and `##` as flags on their operands.
    fn replacement_list(
        &mut self,
        kind: MacroKind,
        list: &[Token],
        parameters: &Parameters,
        in_va_opt: bool,
    ) -> Parsed<()> {
        let mut last_operand: Option<usize> = None;
        let mut index = 0;
        while let Some(&first) = list.get(index) {
            index += 1;
            let mut token = first;
            if first.kind == TokenKind::HashHash {
                let Some(left) = last_operand.filter(|_| index < list.len()) else {
                    return Err((first.span, "'##' cannot be at either end of a macro's replacement".into()));
                };
                self.macros.tokens[left].flags |= PASTE_NEXT;
                continue;
            }
            let stringifies = first.kind == TokenKind::Hash && kind != MacroKind::Object;
            if stringifies && let Some(&operand) = list.get(index) {
                index += 1;
                token = Token {
                    flags: first.flags & SPACING | STRINGIFY,
                    span: first.span.to(operand.span),
                    ..operand
                };
            }
            if last_operand.is_none() {
                token.flags &= !SPACING;
            }
            if let Some(name) = token.identifier() {
                if let Some(&number) = parameters.get(&name) {
                    (token.kind, token.value) = (TokenKind::Parameter, number);
                } else if name == self.known.va_opt && kind == (MacroKind::Function { is_variadic: true }) {
                    token.kind = TokenKind::VaOpt;
                } else if name == self.known.va_args {
                    self.warn(token.span, "", "'__VA_ARGS__' only has a meaning in a macro that takes '...'");
                }
            }
            if stringifies && !matches!(token.kind, TokenKind::Parameter | TokenKind::VaOpt) {
                return Err((first.span, "'#' is not followed by a macro parameter".into()));
            }
            let slot = self.macros.tokens.len();
            last_operand = Some(slot);
            self.macros.tokens.push(token);
            if token.kind == TokenKind::VaOpt {
                if in_va_opt {
                    return Err((token.span, "'__VA_OPT__' cannot be nested".into()));
                }
                let Some(content) = parenthesized(&list[index..]) else {
                    return Err((
                        token.span,
                        "'__VA_OPT__' must be followed by tokens in parentheses".into(),
                    ));
                };
                index += content.len() + 2;
                self.replacement_list(kind, content, parameters, true)?;
                self.macros.tokens[slot].value = (self.macros.tokens.len() - slot - 1) as u32;
            }
        }
        Ok(())
    }

    fn check_redefinition(&mut self, name: Symbol, new: &Macro) {
        let Some(old) = self.macros.lookup(name).map(|id| self.macros.definitions[id.index()]) else {
            return;
        };
        let same = |a: &Token, b: &Token| {
            let same_value = if a.kind.is_literal() {
                self.spellings.get(*a) == self.spellings.get(*b)
            } else {
                a.value == b.value
            };
            a.kind == b.kind && a.flags == b.flags && same_value
        };
        let all =
            |definition: &Macro| &self.macros.tokens[definition.start as usize..definition.end as usize];
        let (before, after) = (all(&old), all(new));
        let same_shape = old.kind == new.kind && old.parameter_count() == new.parameter_count();
        if same_shape && before.len() == after.len() && before.iter().zip(after).all(|(a, b)| same(a, b)) {
            return;
        }
        let is_dynamic = matches!(old.kind, MacroKind::Dynamic(_));
        let flag = if is_dynamic { "builtin-macro-redefined" } else { "macro-redefined" };
        let message = format!("macro '{}' redefined", self.spellings.names.get(name));
        self.report(
            Diagnostic::warning(new.name_span, flag, message).label(old.name_span, "previous definition"),
        );
    }

    /// `#` `undef` identifier
    pub(crate) fn undefine(&mut self, directive: Token, line: &[Token]) {
        if let Some(name) = self.macro_name(directive, line) {
            self.macros.bind(name, None);
            self.expect_line_end(directive, &line[1..]);
        }
    }
}

/// What is between the `(` that starts `tokens` and its `)`.
pub(crate) fn parenthesized(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::LeftParen => depth += 1,
            _ if depth == 0 => return None,
            TokenKind::RightParen if depth == 1 => return Some(&tokens[1..index]),
            TokenKind::RightParen => depth -= 1,
            _ => {}
        }
    }
    None
}
