//! The pragmas other than OpenMP's and OpenACC's.

use ast::{LoopHints, Strictness, Visibility};
use hashbrown::HashMap;
use preprocess::TokenKind;
use source::{Span, Symbol};

use crate::decl::attribute::visibility_named;
use crate::parser::{Parsed, Parser};

#[derive(Default)]
pub(crate) struct Pragmas {
    /// The greatest alignment of a member.
    pub(crate) pack: Option<u32>,
    pushed_packs: Vec<(Option<Symbol>, Option<u32>)>,
    pub(crate) visibility: Vec<Visibility>,
    /// The `target` attribute that function definitions get.
    pub(crate) target: Option<Symbol>,
    /// And their `optimize` attribute.
    pub(crate) strictness: Strictness,
    pushed_options: Vec<(Option<Symbol>, Strictness)>,
    /// `STDC FP_CONTRACT OFF` holds at file scope.
    pub(crate) never_fuses: bool,
    /// For the next loop.
    pub(crate) hints: LoopHints,
    /// Each weak name, and what it is an alias of.
    pub(crate) weak: Vec<(Symbol, Option<Symbol>)>,
    pub(crate) renamed: HashMap<Symbol, Symbol>,
}

impl Parser<'_> {
    /// At [`TokenKind::Pragma`]. Moves past the pragma's end whatever it holds.
    pub(crate) fn pragma(&mut self) {
        self.advance();
        if self.pragma_body().is_ok() && !self.at(TokenKind::PragmaEnd) {
            self.warn(self.token.span, "pragmas", "extra tokens at the end of the pragma");
        }
        self.skip_pragma();
    }

    fn pragma_body(&mut self) -> Parsed<()> {
        if self.word() == "GCC" {
            self.advance();
        }
        let (word, span) = (self.word().to_owned(), self.token.span);
        if !self.eat(TokenKind::Identifier) {
            return Err(self.expected("the name of a pragma"));
        }
        match word.as_str() {
            "pack" => self.in_parentheses(Self::pack)?,
            "weak" => {
                let (name, _) = self.expect_identifier()?;
                let target =
                    if self.eat(TokenKind::Equal) { Some(self.expect_identifier()?.0) } else { None };
                self.pragmas.weak.push((name, target));
            }
            "redefine_extname" => {
                let ((name, _), (symbol, _)) = (self.expect_identifier()?, self.expect_identifier()?);
                self.pragmas.renamed.insert(name, symbol);
            }
            "visibility" => self.visibility_pragma()?,
            "unroll" | "nounroll" | "ivdep" | "novector" => self.loop_pragma(&word, span)?,
            "push_options" => {
                self.pragmas.pushed_options.push((self.pragmas.target, self.pragmas.strictness))
            }
            "pop_options" => {
                (self.pragmas.target, self.pragmas.strictness) =
                    self.pragmas.pushed_options.pop().unwrap_or_default()
            }
            "reset_options" => (self.pragmas.target, self.pragmas.strictness) = Default::default(),
            "target" => {
                let old = self.pragmas.target.map(|list| self.name(list).to_owned());
                let list: Vec<String> = old.into_iter().chain(self.pragma_strings()?).collect();
                self.pragmas.target = Some(self.intern(&list.join(",")));
            }
            "optimize" => {
                let options = self.pragma_strings()?.join(",");
                let strictness = self.strictness(&options, span);
                self.pragmas.strictness |= strictness;
            }
            "STDC" => self.standard_pragma()?,
            "scalar_storage_order" if matches!(self.word(), "default" | "little") => self.seek_pragma_end(),
            _ => return Err(self.fail(span, format!("'#pragma {word}' is not implemented"))),
        }
        Ok(())
    }

    fn seek_pragma_end(&mut self) {
        while !matches!(self.token.kind, TokenKind::PragmaEnd | TokenKind::End) {
            self.advance();
        }
    }

    /// The string literals in the rest of the pragma.
    fn pragma_strings(&mut self) -> Parsed<Vec<String>> {
        let mut strings = Vec::new();
        loop {
            match self.token.kind {
                TokenKind::String => strings.push(self.plain_string()?),
                TokenKind::LeftParen | TokenKind::RightParen | TokenKind::Comma | TokenKind::Number => {
                    self.advance();
                }
                _ => return Ok(strings),
            }
        }
    }

    /// `pack` `(` number? `)` | `pack` `(` ( `push` | `pop` ) ( `,` identifier )? ( `,` number )? `)`
    fn pack(&mut self) -> Parsed<()> {
        let (pushes, pops) = (self.word() == "push", self.word() == "pop");
        if !pushes && !pops {
            self.pragmas.pack = if self.at(TokenKind::RightParen) { None } else { self.pack_alignment()? };
            return Ok(());
        }
        let span = self.advance().span;
        let (mut label, old) = (None, self.pragmas.pack);
        while self.eat(TokenKind::Comma) {
            match self.eat_identifier() {
                Some((name, _)) => label = Some(name),
                None => self.pragmas.pack = self.pack_alignment()?,
            }
        }
        let stack = &mut self.pragmas.pushed_packs;
        if pushes {
            stack.push((label, old));
        } else if let Some(index) = stack.iter().rposition(|entry| label.is_none() || entry.0 == label) {
            self.pragmas.pack = stack[index].1;
            stack.truncate(index);
        } else {
            self.warn(span, "pragmas", "'#pragma pack(pop)' has no matching push");
        }
        Ok(())
    }

    fn pack_alignment(&mut self) -> Parsed<Option<u32>> {
        let span = self.token.span;
        match self.integer_constant_expression("the alignment")? {
            Some(0) | None => Ok(None),
            Some(align @ (1 | 2 | 4 | 8 | 16)) => Ok(Some(align as u32)),
            Some(_) => Err(self.fail(span, "the alignment of '#pragma pack' must be 1, 2, 4, 8 or 16")),
        }
    }

    /// `visibility` ( `push` `(` identifier `)` | `pop` )
    fn visibility_pragma(&mut self) -> Parsed<()> {
        match self.word() {
            "pop" => {
                self.advance();
                self.pragmas.visibility.pop();
                Ok(())
            }
            "push" => {
                self.advance();
                self.in_parentheses(|p| {
                    let visibility = visibility_named(p.word()).ok_or_else(|| p.expected("a visibility"))?;
                    p.advance();
                    p.pragmas.visibility.push(visibility);
                    Ok(())
                })
            }
            _ => Err(self.expected("'push' or 'pop'")),
        }
    }

    /// `unroll` constant-expression? | `nounroll` | `ivdep` | `novector`
    fn loop_pragma(&mut self, word: &str, span: Span) -> Parsed<()> {
        match word {
            "ivdep" => self.pragmas.hints.independent = true,
            "nounroll" => self.pragmas.hints.unroll = Some(1),
            "unroll" if !self.at(TokenKind::PragmaEnd) => {
                match self.integer_constant_expression("the unroll count")?.map(u16::try_from) {
                    Some(Err(_)) => self.error(span, "the unroll count must be between 0 and 65535"),
                    count => self.pragmas.hints.unroll = count.and_then(Result::ok).map(|count| count.max(1)),
                }
            }
            // These two only advise the optimiser, which is left to choose.
            _ => {}
        }
        Ok(())
    }

    /// `STDC` identifier ( `ON` | `OFF` | `DEFAULT` )
    fn standard_pragma(&mut self) -> Parsed<()> {
        let (name, span) = self.expect_identifier()?;
        if self.name(name) == "FP_CONTRACT" {
            // Fusing is never required, so a block that forbids it may do so for its whole function.
            let is_off = self.word() == "OFF";
            match &self.function {
                Some(function) => {
                    self.unit.functions[function.id].attributes.strictness.never_fuses |= is_off
                }
                None => self.pragmas.never_fuses = is_off,
            }
        }
        // `CX_LIMITED_RANGE` only permits.
        let is_honoured = matches!(
            (self.name(name), self.word()),
            ("CX_LIMITED_RANGE", _) | (_, "DEFAULT") | ("FP_CONTRACT", "ON" | "OFF") | ("FENV_ACCESS", "OFF")
        );
        if !is_honoured {
            let message =
                format!("'#pragma STDC {} {}' has no effect, as in GCC", self.name(name), self.word());
            self.warn(span, "pragmas", message);
        }
        self.seek_pragma_end();
        Ok(())
    }
}
