//! The parser's state, its cursor over the tokens, and how it reports.

use ast::{EnumId, ExprId, FunctionId, IntKind, RecordId, StmtId, Type, Unit, VariableId};
use cranelift_entity::SecondaryMap;
use hashbrown::{HashMap, HashSet};
use preprocess::{Input, Options, Progress, Spellings, Stream, Token, TokenKind, Version};
use source::{Diagnostic, Diagnostics, SourceMap, Span, Symbol};

use crate::decl::entity::{FunctionFacts, VariableFacts};
use crate::decl::function::FunctionState;
use crate::directive::{OpenMp, Regions};
use crate::keyword::{Keyword, keywords};
use crate::pragma::Pragmas;
use crate::scope::{Entity, Scopes};

/// How deep expressions, statements, declarators and initialisers may nest, all counted together.
const DEPTH_LIMIT: u32 = 12_000;
/// After this many errors the rest of the input is not worth reading.
const ERROR_LIMIT: usize = 500;

/// A syntax error that has been reported. The tokens after it have not been skipped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Parsed<T> = Result<T, Reported>;

pub(crate) struct Parser<'a> {
    pub(crate) options: &'a Options,
    pub(crate) map: &'a mut SourceMap,
    pub(crate) diagnostics: &'a mut Diagnostics,
    pub(crate) spellings: Spellings,
    pub(crate) unit: Unit,
    /// Whether function bodies are needed after they have been checked.
    pub(crate) keeps_code: bool,

    pub(crate) stream: Stream<'a>,
    progress: Progress,
    /// At least to the end of any open braces. Directives refer to distant tokens, so with them it has all.
    pub(crate) tokens: Vec<Token>,
    /// The index of `token`.
    position: usize,
    pub(crate) token: Token,
    depth: u32,
    /// After a fatal error the cursor stays at the end and nothing more is reported.
    stopped: bool,

    pub(crate) scopes: Scopes,
    /// The function whose body is being parsed.
    pub(crate) function: Option<FunctionState>,
    pub(crate) pragmas: Pragmas,
    pub(crate) regions: Regions,
    pub(crate) openmp: OpenMp,
    pub(crate) variable_facts: SecondaryMap<VariableId, VariableFacts>,
    pub(crate) function_facts: SecondaryMap<FunctionId, FunctionFacts>,
    /// The field that has a name, or the anonymous field that holds it.
    pub(crate) members: HashMap<(RecordId, Symbol), u32>,
    /// The enumerations with a fixed underlying type, which their enumerators have too.
    pub(crate) fixed_enums: HashSet<EnumId>,
    /// The records whose braces are open.
    pub(crate) open_records: Vec<RecordId>,
    /// The records with a `const` member at any depth, which cannot be assigned.
    pub(crate) read_only_records: HashSet<RecordId>,
    /// What to say when a `deprecated` or `unavailable` entity is used, and whether that is an error.
    pub(crate) discouraged: HashMap<Entity, (String, bool)>,
    /// The undeclared names that have been reported in this function.
    pub(crate) undeclared: HashSet<Symbol>,

    /// The statements of the open blocks, innermost last.
    pub(crate) items: Vec<StmtId>,
    /// The array lengths that declarators have made and that nothing defines yet.
    pub(crate) lengths: Vec<VariableId>,
    /// The expression that was last closed by a parenthesis.
    pub(crate) parenthesized: Option<ExprId>,
    /// The latest result of a binary operator, and that operator.
    pub(crate) last_operator: Option<(ExprId, TokenKind)>,
    /// How many operators the outermost expression has so far, and how many expressions are open.
    pub(crate) operators: u32,
    pub(crate) open_expressions: u32,
    /// The operand being parsed is never evaluated, so what it would do needs no warning.
    pub(crate) is_unevaluated: bool,
    /// Whether the latest function has statements inside an expression.
    pub(crate) has_statement_expression: bool,

    /// Plain `char`.
    pub(crate) char_type: Type,
    /// The one element of a `va_list`.
    pub(crate) va_list_tag: Type,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(
        input: Input,
        options: &'a Options,
        map: &'a mut SourceMap,
        diagnostics: &'a mut Diagnostics,
    ) -> Parser<'a> {
        let mut unit = Unit::default();
        // Room that is never used costs nothing, and growth would copy.
        let size = input.bytes.len().min(1 << 25);
        unit.exprs.reserve(size / 8);
        unit.stmts.reserve(size / 32);
        unit.variables.reserve(size / 128);
        unit.functions.reserve(size / 1024);
        let (stream, spellings) = Stream::new(input, options, crate::FEATURES);
        let mut parser = Parser {
            options,
            map,
            diagnostics,
            scopes: Scopes::default(),
            spellings,
            unit,
            keeps_code: true,
            stream,
            progress: Progress::Paused,
            token: Token::END,
            tokens: Vec::new(),
            position: 0,
            depth: 0,
            stopped: false,
            function: None,
            pragmas: Pragmas::default(),
            regions: Regions::default(),
            openmp: OpenMp::default(),
            variable_facts: SecondaryMap::new(),
            function_facts: SecondaryMap::new(),
            members: HashMap::new(),
            fixed_enums: HashSet::new(),
            open_records: Vec::new(),
            read_only_records: HashSet::new(),
            discouraged: HashMap::new(),
            undeclared: HashSet::new(),
            items: Vec::new(),
            lengths: Vec::new(),
            parenthesized: None,
            last_operator: None,
            operators: 0,
            open_expressions: 0,
            is_unevaluated: false,
            has_statement_expression: false,
            char_type: if options.unsigned_char { Type::int(IntKind::UChar) } else { Type::CHAR },
            va_list_tag: Type::ERROR,
        };
        for (name, keyword) in keywords(options.standard) {
            let name = parser.intern(name);
            parser.scopes.set_keyword(name, keyword);
        }
        parser.declare_builtin_types();
        parser.read_tokens();
        while parser.has_directives() && parser.progress == Progress::Paused {
            parser.read_tokens();
        }
        parser.seek(0);
        parser
    }

    pub(crate) fn has_directives(&self) -> bool {
        self.options.openmp.or(self.options.openacc).is_some() || self.options.openmp_simd
    }

    pub(crate) fn is_at_least(&self, version: Version) -> bool {
        self.options.standard.version >= version
    }

    pub(crate) fn intern(&mut self, name: &str) -> Symbol {
        self.spellings.names.intern(name)
    }

    pub(crate) fn name(&self, name: Symbol) -> &str {
        self.spellings.names.get(name)
    }

    // The cursor.

    fn read_tokens(&mut self) {
        self.progress = self.stream.read(&mut self.tokens, &mut self.spellings, self.map, self.diagnostics);
        self.stopped |= self.progress == Progress::Failed;
    }

    /// Between two declarations at file scope, drops the tokens that are behind, but for the last one.
    pub(crate) fn drop_parsed_tokens(&mut self) {
        if self.progress == Progress::Paused && self.position > self.tokens.len() / 2 {
            self.tokens.drain(..self.position - 1);
            self.position = 1;
        }
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// Moves the cursor to a token's index, forwards or back.
    #[inline]
    pub(crate) fn seek(&mut self, position: usize) {
        let last = self.tokens.len() - 1;
        self.position = if self.stopped { last } else { position.min(last) };
        self.token = self.tokens[self.position];
    }

    /// Returns the token that it moves past.
    #[inline]
    pub(crate) fn advance(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.position + 1) {
            self.position += 1;
            self.token = next;
        } else {
            self.advance_past_pause();
        }
        token
    }

    #[cold]
    fn advance_past_pause(&mut self) {
        if self.progress == Progress::Paused {
            self.read_tokens();
            self.seek(self.position + 1);
        }
    }

    /// The token `ahead` places after the current one.
    #[inline]
    pub(crate) fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(crate) fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: TokenKind) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance().span) } else { Err(self.expected_token(kind)) }
    }

    /// Parses `(`, then `parse`, then `)`.
    pub(crate) fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(TokenKind::LeftParen)?;
        let result = parse(self)?;
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    #[inline]
    pub(crate) fn keyword_of(&self, token: Token) -> Option<Keyword> {
        self.scopes.keyword(token.identifier()?)
    }

    #[inline]
    pub(crate) fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.token)
    }

    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.keyword() == Some(keyword);
        if is_there {
            self.advance();
        }
        is_there
    }

    /// The token's name, if it is an identifier and no keyword.
    #[inline]
    pub(crate) fn identifier_of(&self, token: Token) -> Option<Symbol> {
        token.identifier().filter(|&name| self.scopes.keyword(name).is_none())
    }

    pub(crate) fn eat_identifier(&mut self) -> Option<(Symbol, Span)> {
        self.identifier_of(self.token).map(|name| (name, self.advance().span))
    }

    pub(crate) fn expect_identifier(&mut self) -> Parsed<(Symbol, Span)> {
        self.eat_identifier().ok_or_else(|| self.expected("an identifier"))
    }

    /// The text of the current identifier or keyword; empty for any other token.
    pub(crate) fn word(&self) -> &str {
        self.token.identifier().map_or("", |name| self.name(name))
    }

    #[inline]
    pub(crate) fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// From `start` to the last token consumed.
    #[inline]
    pub(crate) fn span_from(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    /// Runs a rule that can recurse.
    #[inline]
    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEPTH_LIMIT {
            return Err(
                self.stop(self.token.span, &format!("the program is nested more than {DEPTH_LIMIT} deep"))
            );
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    // Reporting.

    #[cold]
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        let span = diagnostic.span;
        self.diagnostics.report(self.map, diagnostic);
        if self.diagnostics.error_count() >= ERROR_LIMIT {
            self.stop(span, "too many errors; stopping here");
        }
    }

    #[cold]
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    #[cold]
    pub(crate) fn warn(&mut self, span: Span, flag: &'static str, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, flag, message));
    }

    /// Reports an error after which the current construct cannot be parsed further.
    #[cold]
    pub(crate) fn fail(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.error(span, message);
        Reported
    }

    /// Reports an error after which nothing more is parsed.
    #[cold]
    pub(crate) fn stop(&mut self, span: Span, message: &str) -> Reported {
        if !std::mem::replace(&mut self.stopped, true) {
            self.diagnostics.push(Diagnostic::error(span, message));
        }
        if std::mem::replace(&mut self.progress, Progress::Failed) == Progress::Paused {
            self.tokens.push(Token::END);
        }
        self.seek(usize::MAX);
        Reported
    }

    /// Reports that `what` should stand at the current token.
    #[cold]
    pub(crate) fn expected(&mut self, what: &str) -> Reported {
        let text = self.spellings.get(self.token);
        let message = match self.token.kind {
            TokenKind::End => {
                return self.stop(self.previous_span(), &format!("expected {what} at the end of the input"));
            }
            TokenKind::PragmaEnd => format!("expected {what} at the end of the directive"),
            kind if kind.opens_pragma() => format!("expected {what} before '#pragma'"),
            TokenKind::Invalid => match text.iter().find(|byte| matches!(byte, b'"' | b'\'')) {
                Some(&quote) => format!("missing terminating {} character", char::from(quote)),
                None => match str::from_utf8(text) {
                    Ok(text) if !text.contains(char::is_control) => format!("stray '{text}' in the program"),
                    _ => format!("stray '{}' in the program", text.escape_ascii()),
                },
            },
            TokenKind::String => format!("expected {what} before a string literal"),
            _ => format!("expected {what} before '{}'", self.spellings.display(self.token)),
        };
        self.fail(self.token.span, message)
    }

    #[cold]
    fn expected_token(&mut self, kind: TokenKind) -> Reported {
        match kind {
            TokenKind::PragmaEnd => self.expected("the end of the directive"),
            _ => self.expected(&format!("'{}'", kind.text())),
        }
    }
}
