//! The short way from a file to its records, for programs and build scripts.

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use source::{Diagnostic, Diagnostics, SourceMap};

use crate::{Options, Records, evaluate};

/// An evaluated file: its [`Records`], to which it dereferences, and the sources behind them.
pub struct Description {
    records: Records,
    pub(crate) map: SourceMap,
    dumps: String,
}

/// Why a file has no records, or a back end no output. `Debug` shows the same text as `Display`, so
/// that `main` can return it.
pub struct Error(pub(crate) String);

impl Description {
    /// Reads and evaluates the file at `path`.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let name = path.as_ref().to_string_lossy();
        match std::fs::read(&path) {
            Ok(bytes) => Self::parse(&name, bytes, options),
            Err(error) => Err(Error::new(format!("cannot read '{name}': {error}"))),
        }
    }

    /// Evaluates `text`, which messages call `name`.
    pub fn parse(name: &str, text: impl Into<Vec<u8>>, options: &Options) -> Result<Self, Error> {
        let (mut map, mut diagnostics, text) = (SourceMap::new(), Diagnostics::new(), text.into());
        if !map.has_room_for(text.len()) {
            return Err(Error::new(format!("'{name}' is too large")));
        }
        let file = map.add_file(name, text);
        let records = evaluate(&mut map, file, options, &mut diagnostics);
        let messages = diagnostics.render(&map);
        match records {
            Some(records) => Ok(Self { records, map, dumps: messages }),
            None => Err(Error(messages.trim_end().to_owned())),
        }
    }

    /// What the `dump` statements said, ready to print.
    pub fn dumps(&self) -> &str {
        &self.dumps
    }

    /// A back end's complaint, such as one from [`Record::get`](crate::Record::get), with its place
    /// and an excerpt.
    pub fn explain(&self, diagnostic: Diagnostic) -> Error {
        let mut diagnostics = Diagnostics::new();
        diagnostics.push(diagnostic);
        Error(diagnostics.render(&self.map).trim_end().to_owned())
    }
}

impl Deref for Description {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl Error {
    /// An error that has no place in a file.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }
}

impl From<Box<Diagnostic>> for Error {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::new(diagnostic.message)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
