//! The bodies of loops and multiclasses, and their expansion.

use source::Span;

use super::records::Pairs;
use super::{Bindings, Context, Evaluator, Link, Origin, Step, brief};
use crate::Result;
use crate::record::{Check, RecordId};
use crate::value::{Node, Op, ValueId};

/// A statement that waits for a loop variable or the arguments of a multiclass.
pub(crate) enum Entry {
    Record(RecordId),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or one arm of an `if`, which loops once or not at all and has no variable.
pub(crate) struct Loop {
    pub span: Span,
    pub variable: Option<ValueId>,
    pub list: ValueId,
    pub body: Vec<Entry>,
    pub origin: Origin,
}

impl Entry {
    /// Calls `each` on the prototype records at any depth.
    pub fn for_each_record(&self, each: &mut dyn FnMut(RecordId) -> Result<()>) -> Result<()> {
        match self {
            Self::Record(record) => each(*record),
            Self::Loop(inner) => inner.body.iter().try_for_each(|entry| entry.for_each_record(each)),
            Self::Check(_) => Ok(()),
        }
    }
}

impl Evaluator {
    /// Carries out an entry that is inside no loop or multiclass.
    pub fn run_entry(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Record(record) => self.finish_def(record),
            Entry::Loop(body) => self.consume_loop(body, None),
            Entry::Check(check) => {
                let failure = self.run_check(check);
                self.failures.extend(failure.map(|error| *error));
                Ok(())
            }
        }
    }

    /// Expands a loop that is in no other, and frees its prototypes. `out` is an open multiclass's body.
    pub fn consume_loop(&mut self, source: Loop, out: Option<&mut Vec<Entry>>) -> Result<()> {
        self.expand_loop(&source, &mut Pairs::new(), out.is_none(), out)?;
        Entry::Loop(source).for_each_record(&mut |prototype| {
            self.store[prototype].fields = Vec::new();
            Ok(())
        })
    }

    /// Copies `entries` with `pairs` substituted, into `out` or else as finished defs. Unless
    /// `is_final`, a loop whose list is not known yet is kept as a loop.
    pub fn expand(
        &mut self,
        entries: &[Entry],
        pairs: &mut Pairs,
        is_final: bool,
        mut out: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        self.enter()?;
        self.check_size()?;
        for entry in entries {
            let copy = match entry {
                Entry::Loop(inner) => {
                    self.expand_loop(inner, pairs, is_final, out.as_deref_mut())?;
                    continue;
                }
                Entry::Check(check) => {
                    let origin = self.store.link(Link::Join(check.origin, self.origin));
                    let check = self.resolve_check(*check, &mut Bindings::new(pairs), Context::default());
                    Entry::Check(Check { origin, ..check.map_err(|error| self.in_origin(error, origin))? })
                }
                Entry::Record(prototype) => {
                    let record = self.store.add_record(self.store[*prototype].clone());
                    let outer = std::mem::replace(&mut self.at, self.store[record].span);
                    self.store[record].origin =
                        self.store.link(Link::Join(self.store[record].origin, self.origin));
                    self.within(
                        |this| {
                            this.resolve_record(record, &mut Bindings::new(pairs), Context::of(Some(record)))
                        },
                        |this, error| this.in_def(error, record),
                    )?;
                    self.at = outer;
                    Entry::Record(record)
                }
            };
            match &mut out {
                Some(out) => out.push(copy),
                None => self.run_entry(copy)?,
            }
        }
        self.leave();
        Ok(())
    }

    /// The list that a loop runs over, as far as it is known.
    fn loop_list(&mut self, source: &Loop, pairs: &Pairs, is_final: bool) -> Result<ValueId> {
        let mut bindings = Bindings::new(pairs);
        let mut list = self.resolve(source.list, &mut bindings, Context::default())?;
        if let (true, Node::Op(Op::If, operands, ty)) = (is_final, self.store.node(list)) {
            // The condition may test for a def (`!exists`), which must be answered now.
            let mut operands = self.store.values(operands);
            operands[0] =
                self.resolve(operands[0], &mut bindings, Context { is_final, ..Context::default() })?;
            list = self.apply(Op::If, &operands, ty, Context::default())?;
        }
        if is_final && self.store.as_list(list).is_none() {
            return self.fail(format!("'{}' could not be fully resolved", brief(self.store.show(list))));
        }
        Ok(list)
    }

    fn expand_loop(
        &mut self,
        source: &Loop,
        pairs: &mut Pairs,
        is_final: bool,
        mut out: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        let (outer, around) = (std::mem::replace(&mut self.at, source.span), self.origin);
        let looped = self.store.link(Link::Looped(around));
        self.origin = looped;
        let origin = self.store.link(Link::Join(source.origin, looped));
        let list = self.loop_list(source, pairs, is_final).map_err(|error| self.in_origin(error, origin))?;
        match (self.store.as_list(list), &mut out) {
            (Some(items), _) => {
                let depth = pairs.len();
                for index in 0..items.len() {
                    if let Some(variable) = source.variable {
                        let (span, value) = (source.span, self.store[items][index]);
                        pairs.push((variable, value));
                        self.origin =
                            self.store.link(Link::Step(Step::Loop { span, variable, value }, looped));
                    }
                    self.expand(&source.body, pairs, is_final, out.as_deref_mut())?;
                    pairs.truncate(depth);
                }
            }
            (None, out) => {
                let mut body = Vec::new();
                self.expand(&source.body, pairs, false, Some(&mut body))?;
                if let Some(out) = out {
                    out.push(Entry::Loop(Loop { list, body, origin, ..*source }));
                }
            }
        }
        (self.at, self.origin) = (outer, around);
        Ok(())
    }
}
