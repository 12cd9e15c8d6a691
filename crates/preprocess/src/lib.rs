//! The C preprocessor: bytes to expanded tokens.
//!
//! It knows no types and no keywords. [`preprocess`] turns a whole translation unit into one flat vector
//! of 16-byte tokens, so the parser can look ahead or go back at no cost. The pragmas that the parser needs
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

/// A preprocessed translation unit.
#[derive(Debug)]
pub struct Tokens {
    /// Ends with one [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub spellings: Spellings,
    /// In the order first read, without the main file and the built-in headers.
    pub dependencies: Vec<Dependency>,
    /// False after an error, such as a missing header, that leaves nothing worth parsing.
    pub is_complete: bool,
}

/// What `-E` writes.
#[derive(Debug)]
pub struct Text {
    pub text: Vec<u8>,
    pub dependencies: Vec<Dependency>,
}

/// Preprocesses `input` for the parser.
pub fn preprocess(
    input: Input,
    options: &Options,
    features: Features,
    map: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Tokens {
    let mut preprocessor = Preprocessor::new(options, features, map, diagnostics);
    let tokens = preprocessor.run(input);
    Tokens {
        tokens,
        spellings: preprocessor.spellings,
        dependencies: preprocessor.headers.dependencies,
        is_complete: !preprocessor.stopped,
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
    let mut preprocessor = Preprocessor::new(options, features, map, diagnostics);
    preprocessor.keeps_all_pragmas = true;
    let tokens = preprocessor.run(input);
    let text = preprocessor.print(&tokens, format);
    Text { text, dependencies: preprocessor.headers.dependencies }
}
