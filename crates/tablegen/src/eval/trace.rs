//! How evaluation got to an error: the chain of classes, multiclasses and loop values.
//!
//! Classes join the chain as the error passes through them. Loops and multiclasses cannot, because a
//! def is finished after the expansions that made it, so each copy of a prototype keeps its `Origin`.

use std::fmt::{self, Display, Write};

use source::Span;

use super::Evaluator;
use crate::record::RecordId;
use crate::store::Store;
use crate::value::{Items, ValueId};
use crate::{Message, Result};

/// The most bytes of one value that a message shows.
const BRIEF_BYTES: usize = 200;

/// A run of expansions, innermost first.
#[derive(Clone, Copy, PartialEq, Default)]
pub(crate) struct Origin(u32);

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A multiclass that a `defm` or another multiclass names, with its keys and arguments. JSON lists a
    /// `defm` as a place of each def that it makes, unless a loop of the multiclass stands between them.
    Multiclass {
        span: Span,
        record: RecordId,
        arguments: Items,
        is_a_place: bool,
    },
    Loop {
        span: Span,
        variable: ValueId,
        value: ValueId,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Link {
    Step(Step, Origin),
    Join(Origin, Origin),
    /// The same steps, seen from inside a loop that they expand.
    Looped(Origin),
}

impl Store {
    pub fn link(&mut self, link: Link) -> Origin {
        match link {
            Link::Join(Origin(0), only) | Link::Join(only, Origin(0)) | Link::Looped(only @ Origin(0)) => {
                only
            }
            _ => {
                self.links.push(link);
                Origin(self.links.len() as u32)
            }
        }
    }

    pub fn steps(&self, origin: Origin) -> impl Iterator<Item = Step> {
        let mut pending = vec![(origin, false)];
        std::iter::from_fn(move || {
            loop {
                let (origin, is_looped) = pending.pop()?;
                let Some(index) = origin.0.checked_sub(1) else { continue };
                match self.links[index as usize] {
                    Link::Step(mut step, outer) => {
                        pending.push((outer, is_looped));
                        if let Step::Multiclass { is_a_place, .. } = &mut step {
                            *is_a_place &= !is_looped;
                        }
                        return Some(step);
                    }
                    Link::Join(inner, outer) => pending.extend([(outer, is_looped), (inner, is_looped)]),
                    Link::Looped(outer) => pending.push((outer, true)),
                }
            }
        })
    }

    /// `Name<arguments>`, from pairs of a key and a value.
    fn reference(&self, owner: RecordId, arguments: &[ValueId]) -> String {
        brief(fmt::from_fn(|f| {
            f.write_str(self.text(self[owner].name))?;
            for (index, pair) in arguments.chunks(2).enumerate() {
                let name = self.as_str(pair[0]).unwrap_or(self.text(self[owner].parameters[index].name));
                let name = name.rsplit(':').next().unwrap_or(name);
                write!(f, "{}{name} = {}", if index == 0 { "<" } else { ", " }, self.show(pair[1]))?;
            }
            f.write_str(if arguments.is_empty() { "" } else { ">" })
        }))
    }
}

/// The start of a text that may be huge: values share their parts, so text can outgrow memory.
pub(crate) fn brief(item: impl Display) -> String {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let end = text.floor_char_boundary(BRIEF_BYTES - self.0.len());
            self.0.push_str(&text[..end]);
            if end == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }
    let mut text = Bounded(String::new());
    if write!(text, "{item}").is_ok() { text.0 } else { text.0 + "…" }
}

/// Each of these adds to the outer end of an error's chain.
impl Evaluator {
    /// Runs `body`, and has `link` add to its error and to those of the assertions that failed in it.
    pub(super) fn within<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<T>,
        link: impl Fn(&Self, Box<Message>) -> Box<Message>,
    ) -> Result<T> {
        let earlier = self.failures.len();
        let result = body(self);
        if self.failures.len() > earlier {
            for error in self.failures.split_off(earlier) {
                self.failures.push(*link(self, error.into()));
            }
        }
        result.map_err(|error| link(self, error))
    }

    /// Only the innermost expression is shown.
    #[cold]
    pub(super) fn in_expression(&self, mut error: Box<Message>, written: ValueId) -> Box<Message> {
        if error.chain.is_empty() {
            error.chain.push((None, format!("in the expression {}", brief(self.store.show(written)))));
        }
        error
    }

    /// Also names the classes through which the record has the field.
    #[cold]
    pub(super) fn in_field(&self, mut error: Box<Message>, record: RecordId, name: ValueId) -> Box<Message> {
        let store = &self.store;
        let heir = |&owner: &RecordId| {
            store[owner].parents.iter().rev().copied().find(|&parent| store[parent].field(name).is_some())
        };
        let classes: Vec<_> = std::iter::successors(heir(&record), heir).collect();
        error.chain.push((None, format!("in field '{}'", store.text(name))));
        for &class in classes.iter().rev() {
            error
                .chain
                .push((Some(store[class].span), format!("in class {}", store.text(store[class].name))));
        }
        error
    }

    #[cold]
    pub(super) fn in_class(
        &self,
        mut error: Box<Message>,
        span: Span,
        class: RecordId,
        arguments: &[ValueId],
    ) -> Box<Message> {
        error.chain.push((Some(span), format!("in class {}", self.store.reference(class, arguments))));
        error
    }

    #[cold]
    pub(super) fn in_def(&self, mut error: Box<Message>, record: RecordId) -> Box<Message> {
        let record = &self.store[record];
        error.chain.push((Some(record.span), format!("in def {}", brief(self.store.unquoted(record.name)))));
        self.in_origin(error, record.origin)
    }

    #[cold]
    pub(super) fn in_origin(&self, mut error: Box<Message>, origin: Origin) -> Box<Message> {
        let store = &self.store;
        error.chain.extend(store.steps(origin).map(|step| match step {
            Step::Multiclass { span, record, arguments, .. } => {
                (Some(span), format!("in multiclass {}", store.reference(record, &store[arguments])))
            }
            Step::Loop { span, variable, value } => (
                Some(span),
                format!("in the loop with {} = {}", store.text(variable), brief(store.show(value))),
            ),
        }));
        error
    }
}
