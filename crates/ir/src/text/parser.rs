//! Parsing a module. The result still has to be verified.

use std::ops::Range;
use std::str::FromStr;

use hashbrown::HashMap;
use source::{Diagnostic, FileId, SourceMap, Span};

use super::Text;
use crate::{
    Block, Body, Definition, Function, Linkage, Module, OpKind, Region, SymbolId, Type, Value, ValueData,
    ValueKind, Variable, fold,
};

pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

const MAX_REGION_DEPTH: usize = 256;

pub fn parse(sources: &SourceMap, file: FileId) -> Result<Module, Box<Diagnostic>> {
    let text = String::from_utf8_lossy(sources.bytes(file));
    let mut parser = Parser {
        sources,
        file,
        text: &text,
        token: 0..0,
        previous: 0..0,
        module: Module::default(),
        body: Body::default(),
        values: HashMap::new(),
        blocks: Vec::new(),
    };
    // Symbols are numbered in order of definition and may be used before it, so find them first.
    parser.advance();
    while !parser.peek().is_empty() {
        if matches!(parser.advance(), "function" | "variable" | "alias") && parser.peek() == "@" {
            let name = parser.symbol_name()?;
            if parser.module.lookup(&name).is_some() {
                return Err(parser.error_behind(format!("'@{name}' is defined twice")));
            }
            let (span, placeholder) = (parser.span_behind(), Definition::Variable(Variable::default()));
            parser.module.add_internal(&name, span, Linkage::External, placeholder);
        }
    }
    parser.token = 0..0;
    parser.advance();
    while !parser.peek().is_empty() {
        parser.item()?;
    }
    Ok(parser.module)
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

struct NamedBlock {
    block: Block,
    first_use: Span,
    defined: bool,
}

pub(crate) struct Parser<'a> {
    sources: &'a SourceMap,
    file: FileId,
    text: &'a str,
    token: Range<usize>,
    previous: Range<usize>,
    pub module: Module,
    body: Body,
    values: HashMap<&'a str, Value>,
    /// For each open region.
    blocks: Vec<HashMap<&'a str, NamedBlock>>,
}

impl<'a> Parser<'a> {
    // Tokens: words, numbers, strings, `->` and single characters.

    /// Empty at the end.
    pub fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    fn advance(&mut self) -> &'a str {
        let taken = self.peek();
        let mut rest = self.text[self.token.end..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once(['\n', '\r']).map_or("", |(_, after)| after).trim_start();
        }
        let length = match rest.as_bytes() {
            [] => 0,
            [b'-', b'>', ..] => 2,
            [b'"', ..] => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            [first, more @ ..] if is_word_byte(*first) || *first == b'-' => {
                1 + more.iter().take_while(|&&byte| is_word_byte(byte)).count()
            }
            _ => rest.ceil_char_boundary(1),
        };
        let start = self.text.len() - rest.len();
        self.previous = std::mem::replace(&mut self.token, start..start + length);
        taken
    }

    fn span_of(&self, range: &Range<usize>) -> Span {
        let end = self.sources.bytes(self.file).len();
        self.sources.span(self.file, range.start.min(end)..range.end.min(end))
    }

    fn span_behind(&self) -> Span {
        self.span_of(&self.previous)
    }

    /// An error at the token that was just taken.
    pub fn error_behind(&self, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.span_behind(), message))
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.span_of(&self.token), format!("expected {what}")))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        if self.peek().bytes().next().is_some_and(is_word_byte) {
            Ok(self.advance())
        } else {
            Err(self.expected("a name"))
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let number = self.peek().parse().map_err(|_| self.expected("a number in range"))?;
        self.advance();
        Ok(number)
    }

    /// A string in which `\` starts two hexadecimal digits.
    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let quoted = self.peek().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let mut pieces = quoted.ok_or_else(|| self.expected("a string"))?.split('\\');
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let escaped = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            bytes.push(escaped.ok_or_else(|| self.expected("two hexadecimal digits after each '\\'"))?);
            bytes.extend(&piece.as_bytes()[2..]);
        }
        self.advance();
        Ok(bytes)
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn operand<T: Text>(&mut self, first: &mut bool) -> Parsed<T> {
        if !std::mem::take(first) {
            self.expect(",")?;
        }
        T::parse(self)
    }

    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        let mut types = Vec::new();
        while self.eat(if types.is_empty() { ":" } else { "," }) {
            types.push(Type::parse(self)?);
        }
        Ok(types)
    }

    /// ```text
    /// item: 'assembly' string | 'alias_type' '!' number record | 'alias' symbol link symbol
    ///     | 'variable' symbol link record | 'function' symbol link signature record region?
    /// ```
    fn item(&mut self) -> Parsed<()> {
        match self.advance() {
            "assembly" => {
                let text = String::parse(self)?;
                self.module.assembly.push(text);
            }
            "alias_type" => {
                self.expect("!")?;
                self.expect(&self.module.alias_types.len().to_string())?;
                let data = Text::parse(self)?;
                self.module.alias_types.push(data);
            }
            keyword @ ("alias" | "variable" | "function") => {
                let symbol = self.symbol()?;
                self.module[symbol].link = Text::parse(self)?;
                self.module[symbol].definition = match keyword {
                    "alias" => Definition::Alias(self.symbol()?),
                    "variable" => Definition::Variable(Text::parse(self)?),
                    _ => Definition::Function(self.function()?),
                };
            }
            _ => {
                return Err(
                    self.error_behind("expected 'function', 'variable', 'alias', 'alias_type' or 'assembly'")
                );
            }
        }
        Ok(())
    }

    fn function(&mut self) -> Parsed<Function> {
        let (signature, attributes, mut body) = (Text::parse(self)?, Text::parse(self)?, None);
        if self.peek() == "{" {
            self.values.clear();
            self.blocks_of(Body::ROOT)?;
            body = Some(Box::new(std::mem::take(&mut self.body)));
        }
        Ok(Function { signature, attributes, body })
    }

    fn symbol_name(&mut self) -> Parsed<String> {
        self.expect("@")?;
        if self.peek().starts_with('"') { String::parse(self) } else { self.word().map(String::from) }
    }

    pub(super) fn symbol(&mut self) -> Parsed<SymbolId> {
        let name = self.symbol_name()?;
        self.module.lookup(&name).ok_or_else(|| self.error_behind(format!("'@{name}' is not defined")))
    }

    pub(super) fn region(&mut self) -> Parsed<Region> {
        let region = self.body.regions.push(Vec::new());
        self.blocks_of(region)?;
        Ok(region)
    }

    /// `region: '{' block* '}'`
    fn blocks_of(&mut self, region: Region) -> Parsed<()> {
        self.expect("{")?;
        if self.blocks.len() == MAX_REGION_DEPTH {
            return Err(self.error_behind(format!("regions nest more than {MAX_REGION_DEPTH} deep")));
        }
        self.blocks.push(HashMap::new());
        while !self.eat("}") {
            let block = self.block()?;
            self.body.regions[region].push(block);
        }
        let undefined = self.blocks.pop().into_iter().flatten().filter(|(_, named)| !named.defined);
        match undefined.min_by_key(|(_, named)| named.block) {
            Some((name, named)) => Err(Box::new(Diagnostic::error(
                named.first_use,
                format!("'^{name}' is not a block of this region"),
            ))),
            None => Ok(()),
        }
    }

    fn named_block(&mut self) -> Parsed<&mut NamedBlock> {
        self.expect("^")?;
        let (name, first_use) = (self.word()?, self.span_behind());
        let scope = self.blocks.last_mut().expect("blocks are named only in regions");
        Ok(scope.entry(name).or_insert_with(|| NamedBlock {
            block: self.body.add_block(&[]),
            first_use,
            defined: false,
        }))
    }

    pub(super) fn successor(&mut self) -> Parsed<Block> {
        Ok(self.named_block()?.block)
    }

    /// `block: '^' name ('(' (value ':' type),* ')')? ('label' number)? ':' op*`
    fn block(&mut self) -> Parsed<Block> {
        let named = self.named_block()?;
        let block = named.block;
        if std::mem::replace(&mut named.defined, true) {
            return Err(self.error_behind("the block is defined twice"));
        }
        if self.eat("(") {
            self.list(")", |parser| {
                let name = parser.value_name()?;
                parser.expect(":")?;
                let ty = Type::parse(parser)?;
                let argument = parser.body.add_argument(block, ty);
                parser.define(name, argument)
            })?;
        }
        if self.eat("label") {
            self.body.blocks[block].label = Some(self.number()?);
        }
        self.expect(":")?;
        while !matches!(self.peek(), "^" | "}") {
            self.op(block)?;
        }
        Ok(block)
    }

    /// `op: (value,+ '=')? name operand,* attributes? (':' type,+)? region?`
    fn op(&mut self, block: Block) -> Parsed<()> {
        let names = if self.peek() == "%" { self.list("=", Self::value_name)? } else { Vec::new() };
        let span = self.span_of(&self.token);
        let (kind, types) = OpKind::parse(self)?;
        if names.len() != types.len() {
            return Err(Box::new(Diagnostic::error(span, "each result needs one name and one type")));
        }
        let op = self.body.add_op(kind, &types, span);
        self.body.blocks[block].ops.push(op);
        names
            .into_iter()
            .zip(self.body.ops[op].results())
            .try_for_each(|(name, result)| self.define(name, result))
    }

    fn value_name(&mut self) -> Parsed<(&'a str, Span)> {
        self.expect("%")?;
        Ok((self.word()?, self.span_behind()))
    }

    fn define(&mut self, (name, span): (&'a str, Span), value: Value) -> Parsed<()> {
        match self.values.insert(name, value) {
            Some(_) => Err(Box::new(Diagnostic::error(span, format!("'%{name}' is defined twice")))),
            None => Ok(()),
        }
    }

    /// `value: '%' name | symbol | 'label' number | type (number | 'undefined')`
    pub(super) fn value(&mut self) -> Parsed<Value> {
        let (ty, kind) = match self.peek() {
            "%" => {
                let (name, _) = self.value_name()?;
                return self
                    .values
                    .get(name)
                    .copied()
                    .ok_or_else(|| self.error_behind(format!("'%{name}' is not defined")));
            }
            "@" => (Type::PTR, ValueKind::Symbol(self.symbol()?)),
            _ if self.eat("label") => (Type::PTR, ValueKind::Label(self.number()?)),
            _ => {
                let ty = Type::parse(self)?;
                (
                    ty,
                    if self.eat("undefined") {
                        ValueKind::Undefined
                    } else {
                        ValueKind::Constant(self.bits(ty)?)
                    },
                )
            }
        };
        Ok(self.body.values.push(ValueData { ty, kind }))
    }

    fn bits(&mut self, ty: Type) -> Parsed<u128> {
        let bits = match self.peek().strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16).ok(),
            None if ty.is_float() => None,
            None => self.peek().parse::<i128>().ok().map(|value| value as u128),
        };
        let bits = bits.ok_or_else(|| self.expected("an integer, or a constant's bits in hexadecimal"))?;
        self.advance();
        Ok(fold::truncate(bits, ty.bits()))
    }
}
