//! The back ends, each a method of `Description`.

mod directives;
mod json;
mod template;

use std::fmt::Write;

use crate::{Description, Error};

impl Description {
    /// The names of the defs that derive from `class`, as `--print-enums` lists them.
    pub fn enums(&self, class: &str) -> Result<String, Error> {
        self.class(class).ok_or_else(|| Error::new(format!("there is no class named '{class}'")))?;
        let mut text = String::new();
        for def in self.derived_from(class) {
            let _ = write!(text, "{}, ", def.name());
        }
        Ok(text + "\n")
    }
}
