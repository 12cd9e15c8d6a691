//! Macro expansion.
//!
//! A macro's replacement is pushed on the stack of pending tokens, above an `EndOfMacro` marker, and the
//! macro is active until that marker is popped. A name read while its macro is active is painted, and is
//! never expanded afterwards. To expand an argument or a directive's line alone, its tokens are pushed
//! above an `End` token, which stops every reader as the end of the file would.

use std::ops::Range;

use source::{Diagnostic, Span};

use crate::define::{Macro, MacroId, MacroKind};
use crate::lexer::make_token;
use crate::scan::scan;
use crate::state::Preprocessor;
use crate::token::{LINE_START, PAINTED, PASTE_NEXT, SPACE_BEFORE, SPACING, STRINGIFY, Token, TokenKind};

/// How deep macro calls may be nested in each other's arguments.
const NESTING_LIMIT: u32 = 1024;
/// How many tokens the arguments of calls inside one another may hold, each counted once for every call.
const HELD_LIMIT: usize = 1 << 24;

/// A call of a function-like macro.
struct Call {
    definition: Macro,
    /// The arguments as written, and after them those that have been expanded.
    tokens: Vec<Token>,
    arguments: smallvec::SmallVec<[Argument; 4]>,
    /// The variable arguments are left out, comma and all.
    omits_variadic: bool,
    /// What turns a position in the definition into one in this expansion.
    delta: u32,
}

#[derive(Clone, Default)]
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    /// The next token, unexpanded.
    #[inline(always)]
    pub(crate) fn next_unexpanded(&mut self) -> Token {
        loop {
            match self.pending.pop() {
                None => return self.next_from_file(),
                Some(token) if token.kind == TokenKind::EndOfMacro => {
                    self.macros.definitions[token.value as usize].is_active = false;
                }
                Some(token) => return token,
            }
        }
    }

    /// The next token that is not a macro to expand.
    #[inline(always)]
    pub(crate) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            token.flags |= std::mem::take(&mut self.inherited_spacing);
            let Some(id) = self.expandable(&mut token) else { return token };
            if !self.expand(token, id) {
                return token;
            }
        }
    }

    /// The macro that `token` names, unless the token is painted or must be painted now.
    #[inline(always)]
    fn expandable(&self, token: &mut Token) -> Option<MacroId> {
        let id = self.macros.lookup(token.identifier()?)?;
        if self.macros.definitions[id.index()].is_active {
            token.flags |= PAINTED;
        }
        (!token.has(PAINTED)).then_some(id)
    }

    /// Makes `tokens` the whole input, until their end has been read and [`Self::end_isolated`] is called.
    pub(crate) fn begin_isolated(&mut self, tokens: &[Token], end: Span) {
        self.nesting += 1;
        if self.nesting > NESTING_LIMIT {
            self.fatal(end, format!("macro calls are nested more than {NESTING_LIMIT} deep"));
        }
        if !self.stopped {
            self.pending.push(Token::new(TokenKind::End, 0, end));
            self.pending.extend(tokens.iter().rev());
        }
    }

    pub(crate) fn end_isolated(&mut self) {
        self.nesting -= 1;
        self.inherited_spacing = 0;
    }

    /// Expands `tokens` as if nothing followed them.
    pub(crate) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut out = self.take_buffer();
        self.begin_isolated(tokens, tokens.last().map_or(Span::NONE, |token| token.span));
        self.read_isolated(&mut out);
        out
    }

    fn read_isolated(&mut self, out: &mut Vec<Token>) {
        loop {
            let token = self.next_expanded();
            if token.kind == TokenKind::End {
                return self.end_isolated();
            }
            out.push(token);
            self.check_length(out.len(), token.span);
        }
    }

    /// Whether `(` comes next. Directives before it are not obeyed, and count as something else.
    pub(crate) fn is_at_left_paren(&mut self) -> bool {
        while let Some(&token) = self.pending.last() {
            if token.kind != TokenKind::EndOfMacro {
                return token.kind == TokenKind::LeftParen;
            }
            self.macros.definitions[token.value as usize].is_active = false;
            self.pending.pop();
        }
        self.lexer.is_at_left_paren()
    }

    /// Replaces `name`, and its arguments if it takes any. Returns false if it stands for itself.
    #[inline(never)]
    fn expand(&mut self, name: Token, id: MacroId) -> bool {
        let definition = self.macros.definitions[id.index()];
        let mut call = match definition.kind {
            MacroKind::Dynamic(dynamic) => return self.expand_dynamic(name, dynamic),
            MacroKind::Function { .. } if !self.is_at_left_paren() => return false,
            _ => {
                let (tokens, arguments) = (self.take_buffer(), Default::default());
                Call { definition, tokens, arguments, omits_variadic: false, delta: 0 }
            }
        };
        let site = match definition.kind {
            MacroKind::Function { is_variadic } => self.collect_arguments(name, is_variadic, &mut call),
            _ => Some(name.span),
        };
        if let Some(site) = site.filter(|_| definition.body < definition.end) {
            match self.map.add_expansion(definition.name_span, definition.body_span, site) {
                Some(delta) => {
                    call.delta = delta;
                    self.push_replacement(id, &mut call);
                }
                None => self.fatal(name.span, "macro expansion produces too much text"),
            }
        }
        self.count_expansion(call.tokens.len() + (definition.end - definition.body) as usize, name.span);
        self.recycle(call.tokens);
        self.inherited_spacing = name.flags & SPACING;
        true
    }

    fn push_replacement(&mut self, id: MacroId, call: &mut Call) {
        let marker = Token::new(TokenKind::EndOfMacro, id.index() as u32, Span::NONE);
        if call.definition.is_plain {
            self.pending.push(marker);
            let body = self.macros.body(&call.definition);
            self.pending.extend(body.iter().rev().map(|&token| relocate(token, call.delta)));
        } else {
            let mut out = self.take_buffer();
            self.substitute(call.definition.body as usize..call.definition.end as usize, call, &mut out);
            self.pending.push(marker);
            self.pending.extend(out.iter().rev());
            self.recycle(out);
        }
        self.macros.definitions[id.index()].is_active = true;
        if self.stopped {
            self.pending.clear();
        }
    }

    /// Reads from `(` to `)`. Returns the span of the call, or `None` after reporting an error.
    fn collect_arguments(&mut self, name: Token, is_variadic: bool, call: &mut Call) -> Option<Span> {
        let wanted = call.definition.parameter_count();
        let (mut depth, mut start) = (0usize, 0);
        self.next_unexpanded();
        let close = loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    self.error(
                        name.span,
                        format!("the call of macro '{}' has no closing ')'", self.word(name)),
                    );
                    return None;
                }
                TokenKind::RightParen if depth == 0 => break token,
                TokenKind::Comma if depth == 0 && !(is_variadic && call.arguments.len() + 1 == wanted) => {
                    call.arguments.push(Argument { written: start..call.tokens.len(), expanded: None });
                    start = call.tokens.len();
                    continue;
                }
                TokenKind::RightParen | TokenKind::PragmaEnd => depth = depth.saturating_sub(1),
                kind if kind == TokenKind::LeftParen || kind.opens_pragma() => depth += 1,
                _ => _ = self.expandable(&mut token),
            }
            token.flags &= !LINE_START;
            call.tokens.push(token);
        };
        let is_empty = call.arguments.is_empty() && call.tokens.is_empty();
        if !(is_empty && wanted == 0) {
            call.arguments.push(Argument { written: start..call.tokens.len(), expanded: None });
        }
        let given = call.arguments.len();
        if is_variadic && given + 1 == wanted {
            call.arguments.push(Argument::default());
            call.omits_variadic = true;
        } else if given != wanted {
            let (least, wanted) = if is_variadic { ("at least ", wanted - 1) } else { ("", wanted) };
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!(
                "macro '{}' takes {least}{wanted} argument{plural}, but is given {given}",
                self.word(name)
            );
            let error = Diagnostic::error(name.span.to(close.span), message);
            self.report(error.label(call.definition.name_span, "defined here"));
            return None;
        }
        call.omits_variadic |= is_variadic && is_empty && self.options.standard.gnu;
        Some(name.span.to(close.span))
    }

    /// Where the fully expanded form of an argument is in `call.tokens`.
    fn expanded_argument(&mut self, call: &mut Call, index: usize) -> Range<usize> {
        let Argument { written, expanded } = call.arguments[index].clone();
        if let Some(expanded) = expanded {
            return expanded;
        }
        let tokens = &call.tokens[written.clone()];
        let is_macro =
            |token: &Token| token.identifier().is_some_and(|name| self.macros.lookup(name).is_some());
        let mut expanded = written;
        if tokens.iter().any(is_macro) {
            let (start, end) = (call.tokens.len(), tokens[tokens.len() - 1].span);
            if self.held_tokens > HELD_LIMIT {
                self.fatal(end, "nested macro calls have too many tokens in their arguments");
            }
            self.held_tokens += start;
            self.begin_isolated(tokens, end);
            self.read_isolated(&mut call.tokens);
            self.held_tokens -= start;
            expanded = start..call.tokens.len();
        }
        call.arguments[index].expanded = Some(expanded.clone());
        expanded
    }

    /// Appends a part of the replacement list to `out`, with arguments put in and `#` and `##` applied.
    fn substitute(&mut self, mut items: Range<usize>, call: &mut Call, out: &mut Vec<Token>) {
        let is_variadic = call.definition.kind == MacroKind::Function { is_variadic: true };
        let last_parameter = call.arguments.len().wrapping_sub(1);
        // Whether `##` precedes the item, and whether its left operand is a token and not a placemarker.
        let (mut pastes, mut has_left) = (false, false);
        let mut space = 0;
        while let Some(at) = items.next() {
            let item = relocate(self.macros.tokens[at], call.delta);
            self.check_length(out.len() + self.pending.len(), item.span);
            let mut start = out.len();
            match item.kind {
                TokenKind::Parameter => {
                    let index = item.value as usize;
                    let range = if pastes || item.has(PASTE_NEXT | STRINGIFY) {
                        call.arguments[index].written.clone()
                    } else {
                        self.expanded_argument(call, index)
                    };
                    // GNU: `, ## __VA_ARGS__` pastes nothing, and drops the comma with the arguments.
                    let follows_comma = pastes && self.macros.tokens[at - 1].kind == TokenKind::Comma;
                    if follows_comma && is_variadic && index == last_parameter && !item.has(STRINGIFY) {
                        if call.omits_variadic && has_left {
                            out.pop();
                            start = out.len();
                        }
                        out.extend_from_slice(&call.tokens[range]);
                        (pastes, has_left) = (item.has(PASTE_NEXT), out.len() > start);
                        continue;
                    }
                    out.extend_from_slice(&call.tokens[range]);
                }
                TokenKind::VaOpt => {
                    let content = items.start..items.start + item.value as usize;
                    items.start = content.end;
                    if !self.expanded_argument(call, last_parameter).is_empty() {
                        self.substitute(content, call, out);
                    }
                }
                _ => out.push(Token { flags: item.flags & !PASTE_NEXT, ..item }),
            }
            if self.stopped {
                return out.clear();
            }
            if item.has(STRINGIFY) {
                let string = self.stringify(&out[start..], item.span);
                out.truncate(start);
                out.push(string);
            }
            if !pastes {
                space |= item.flags & SPACE_BEFORE;
            }
            let is_empty = out.len() == start;
            if !is_empty {
                out[start].flags = out[start].flags & !SPACING | std::mem::take(&mut space);
                if pastes
                    && has_left
                    && let Some(pasted) = self.paste(out[start - 1], out[start], item.span)
                {
                    out[start - 1] = pasted;
                    out.remove(start);
                }
            }
            has_left = !is_empty || (pastes && has_left);
            pastes = item.has(PASTE_NEXT);
        }
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Token {
        let mut text = vec![b'"'];
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.has_space_before() {
                text.push(b' ');
            }
            let is_quoted = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for &byte in self.spellings.get(token) {
                if byte == b'"' || (is_quoted && byte == b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            self.warn(span, "", "the final '\\' of a stringified argument is dropped");
            text.pop();
        }
        text.push(b'"');
        if text.len() > 1 << 24 || !self.spellings.has_room_for(text.len()) {
            self.fatal(span, "macro expansion produces too much text");
            text = b"\"\"".to_vec();
        }
        self.spellings.token(TokenKind::String, &text, span)
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Option<Token> {
        let mut text = smallvec::SmallVec::<[u8; 64]>::from_slice(self.spellings.get(left));
        text.extend_from_slice(self.spellings.get(right));
        if text.len() > 1 << 20 || !self.spellings.has_room_for(text.len()) {
            self.fatal(span, "macro expansion produces too much text");
            return None;
        }
        let is_token =
            |kind| !matches!(kind, TokenKind::LineComment | TokenKind::BlockComment | TokenKind::Invalid);
        let is_spelled = !self.spellings.get(left).is_empty() && !self.spellings.get(right).is_empty();
        let scanned = is_spelled.then(|| scan(&text, self.is_c23()));
        let Some(scanned) = scanned.filter(|scanned| scanned.len == text.len() && is_token(scanned.kind))
        else {
            let (left, right) = (self.spellings.display(left), self.spellings.display(right));
            self.error(span, format!("pasting '{left}' and '{right}' does not give a valid token"));
            return None;
        };
        let mut token = make_token(&mut self.spellings, &scanned, &text, span);
        token.flags |= left.flags & SPACING;
        Some(token)
    }
}

#[inline]
fn relocate(token: Token, delta: u32) -> Token {
    Token {
        span: Span { lo: token.span.lo.wrapping_add(delta), hi: token.span.hi.wrapping_add(delta) },
        ..token
    }
}
