//! The C preprocessor: bytes to expanded tokens.
//!
//! It knows no types and no keywords. A [`Stream`] appends 16-byte tokens to the parser's vector, a
//! declaration at a time, so the parser can look ahead or go back at no cost. The pragmas that the parser needs
//! stay in that vector, between an opening token and [`TokenKind::PragmaEnd`].

mod budget;
mod condition;
mod define;
mod directive;
mod dynamic;
mod embed;
mod expand;
mod include;
mod lexer;
pub mod literal;
mod options;
mod pragma;
mod predefined;
mod print;
mod scan;
mod search;
mod state;
mod token;

use std::path::PathBuf;

use source::{Diagnostics, SourceMap};

pub use dynamic::standard_attribute;
pub use options::{Features, MacroFlag, Options, Pic, Standard, Version};
pub use print::TextFormat;
pub use token::{Spellings, Token, TokenKind};

use state::Preprocessor;

/// The main file of a translation unit.
#[derive(Clone, Debug)]
pub struct Input {
    /// The path as the user wrote it, or a name such as `<stdin>`.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// A file on disk that the translation unit includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    pub is_system: bool,
}

/// How far a [`Stream`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// After a `;` or a function's `}` at file scope.
    Paused,
    /// The tokens end with one [`TokenKind::End`].
    Finished,
    /// Likewise, after an error such as a missing header, which leaves the new tokens not worth parsing.
    Failed,
}

/// What `-E` writes.
#[derive(Debug)]
pub struct Text {
    pub text: Vec<u8>,
    pub dependencies: Vec<Dependency>,
}

/// A translation unit's tokens, for the parser.
pub struct Stream<'a> {
    preprocessor: Preprocessor<'a>,
    /// Until the first read.
    input: Option<Input>,
}

impl<'a> Stream<'a> {
    /// Also gives the store of spellings that each read takes.
    pub fn new(input: Input, options: &'a Options, features: Features) -> (Stream<'a>, Spellings) {
        let mut preprocessor = Preprocessor::new(options, features);
        let spellings = std::mem::take(&mut preprocessor.spellings);
        (Stream { preprocessor, input: Some(input) }, spellings)
    }

    /// Appends about one declaration. It may be called again after [`Progress::Paused`].
    pub fn read(
        &mut self,
        tokens: &mut Vec<Token>,
        spellings: &mut Spellings,
        map: &mut SourceMap,
        diagnostics: &mut Diagnostics,
    ) -> Progress {
        self.preprocessor.with(map, diagnostics, |preprocessor| {
            std::mem::swap(&mut preprocessor.spellings, spellings);
            if let Some(input) = self.input.take() {
                preprocessor.start(input, tokens);
            }
            let end = preprocessor.read_declaration(tokens);
            tokens.extend(end);
            std::mem::swap(&mut preprocessor.spellings, spellings);
            match end {
                None => Progress::Paused,
                Some(_) if preprocessor.stopped => Progress::Failed,
                Some(_) => Progress::Finished,
            }
        })
    }

    /// In the order first read, without the main file and the built-in headers.
    pub fn dependencies(self) -> Vec<Dependency> {
        self.preprocessor.headers.dependencies
    }
}

/// Preprocesses `input` to text that compiles to the same program.
pub fn preprocess_to_text(
    input: Input,
    options: &Options,
    features: Features,
    format: TextFormat,
    map: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Text {
    let mut preprocessor = Preprocessor::new(options, features);
    preprocessor.keeps_all_pragmas = true;
    let text = preprocessor.with(map, diagnostics, |preprocessor| {
        let mut tokens = Vec::with_capacity(input.bytes.len() / 8);
        preprocessor.start(input, &mut tokens);
        let end = preprocessor.read_file(&mut tokens);
        tokens.push(end);
        preprocessor.print(&tokens, format)
    });
    Text { text, dependencies: preprocessor.headers.dependencies }
}
