//! `#embed` and `__has_embed`.

use std::io::Read;
use std::path::PathBuf;

use crate::Dependency;
use crate::define::parenthesized;
use crate::include::{HeaderName, WrittenName};
use crate::state::Preprocessor;
use crate::token::{LINE_START, Token, TokenKind};

/// Each byte becomes two tokens, so a larger resource would exhaust memory.
const SIZE_LIMIT: u64 = 1 << 27;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown: Option<Token>,
}

impl Preprocessor<'_> {
    /// `#` `embed` header-name ( identifier ( `(` tokens `)` )? )*
    pub(crate) fn embed(&mut self, directive: Token, written: Option<WrittenName>, line: &[Token]) {
        let Some((name, rest)) = self.header_name(directive, written, line) else { return };
        let parameters = self.embed_parameters(&rest);
        if let Some(token) = parameters.unknown {
            return self.error(
                token.span,
                format!("unknown '#embed' parameter '{}'", self.spellings.display(token)),
            );
        }
        let limit = parameters.limit.unwrap_or(u64::MAX).min(SIZE_LIMIT + 1);
        let (path, bytes) = match self.read_resource(&name, limit) {
            Ok((_, bytes)) if bytes.len() as u64 > SIZE_LIMIT => {
                return self.fatal(name.span, "'#embed' takes at most 128 MiB");
            }
            Ok(resource) => resource,
            Err(error) => {
                return self.fatal(name.span, format!("cannot read '{}': {error}", name.path.display()));
            }
        };
        let dependency = Dependency { path, is_system: false };
        if !self.headers.dependencies.contains(&dependency) {
            self.headers.dependencies.push(dependency);
        }
        let mut tokens = parameters.if_empty;
        if !bytes.is_empty() {
            let number =
                |byte: u8| self.spellings.token(TokenKind::Number, byte.to_string().as_bytes(), name.span);
            let numbers: Vec<Token> = (0..=u8::MAX).map(number).collect();
            let comma = Token::new(TokenKind::Comma, 0, name.span);
            tokens = parameters.prefix;
            tokens.extend(bytes.iter().flat_map(|&byte| [numbers[usize::from(byte)], comma]));
            tokens.pop();
            tokens.extend(parameters.suffix);
        }
        if let Some(first) = tokens.first_mut().filter(|first| first.kind != TokenKind::Hash) {
            first.flags |= LINE_START;
        }
        self.pending.extend(tokens.iter().rev());
    }

    /// 0 if the resource cannot be embedded, 1 if it can, 2 if it is empty.
    pub(crate) fn has_embed(&mut self, operator: Token, operand: &[Token]) -> u64 {
        let Some((name, rest)) = self.header_name(operator, None, operand) else { return 0 };
        let parameters = self.embed_parameters(&rest);
        match self.read_resource(&name, parameters.limit.unwrap_or(1).min(1)) {
            Ok((_, bytes)) if parameters.unknown.is_none() => 1 + u64::from(bytes.is_empty()),
            _ => 0,
        }
    }

    fn read_resource(&self, name: &HeaderName, limit: u64) -> std::io::Result<(PathBuf, Vec<u8>)> {
        let beside = self.files.last().filter(|_| !name.is_angled).map(|file| file.dir.as_path());
        let path = self.headers.find_resource(&name.path, beside).ok_or(std::io::ErrorKind::NotFound)?;
        let mut bytes = Vec::new();
        std::fs::File::open(&path)?.take(limit).read_to_end(&mut bytes)?;
        Ok((path, bytes))
    }

    fn embed_parameters(&mut self, mut rest: &[Token]) -> Parameters {
        let mut parameters = Parameters::default();
        while let Some((&name, after)) = rest.split_first() {
            match (self.word(name).trim_matches('_'), parenthesized(after)) {
                ("prefix", Some(clause)) => parameters.prefix = clause.to_vec(),
                ("suffix", Some(clause)) => parameters.suffix = clause.to_vec(),
                ("if_empty", Some(clause)) => parameters.if_empty = clause.to_vec(),
                ("limit", Some(clause)) => match self.evaluate_condition(name, clause).map(u64::try_from) {
                    Some(Err(_)) => self.error(name.span, "the limit of '#embed' is negative"),
                    limit => parameters.limit = limit.and_then(Result::ok),
                },
                _ => return Parameters { unknown: Some(name), ..parameters },
            }
            rest = &after[parenthesized(after).map_or(0, |clause| clause.len() + 2)..];
        }
        parameters
    }
}
