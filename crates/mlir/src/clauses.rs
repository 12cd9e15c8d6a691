//! The `omp` dialect's clauses, and the private copies that they ask for.

use ir::{Bind, DependenceKind, OpKind, Ordering, Schedule, Value};

use crate::memory::ORDERINGS;
use crate::symbols::{Declaration, Privatizer};
use crate::types::POINTER;
use crate::{Reader, Result};

#[derive(Default)]
pub struct Clauses<'s> {
    pub condition: Option<Value>,
    pub is_final: Option<Value>,
    /// Of `num_threads`, `filter` or `priority`, as `i32`.
    pub number: Option<Value>,
    pub bind: Option<Bind>,
    pub nowait: bool,
    pub ordered: bool,
    pub schedule: Option<Schedule>,
    pub chunk: Option<Value>,
    pub monotonic: bool,
    pub safelen: Option<u32>,
    pub simdlen: Option<u32>,
    pub ordering: Option<Ordering>,
    pub dependences: Vec<ir::Dependence>,
    /// Each with the original's address, and the name of the copy's.
    pub privates: Vec<(Privatizer, Value, &'s str)>,
    pub has_private_barrier: bool,
    pub reductions: Vec<(ir::Reduction, &'s str)>,
}

impl<'s> Reader<'s> {
    /// The clauses that spaces separate in `allowed`, up to a region or the types.
    pub fn clauses(&mut self, allowed: &str) -> Result<Clauses<'s>> {
        let (mut clauses, mut seen) = (Clauses::default(), Vec::new());
        while !matches!(self.peek(), "{" | ":") {
            if !allowed.split(' ').any(|name| name == self.peek()) || seen.contains(&self.peek()) {
                return self.unsupported();
            }
            let name = self.advance();
            seen.push(name);
            match name {
                "nowait" => clauses.nowait = true,
                "private_barrier" => clauses.has_private_barrier = true,
                "untied" | "mergeable" => {}
                "hint" | "order" | "nontemporal" | "aligned" => _ = self.skip(),
                _ => self.parenthesized(|this| this.clause(name, &mut clauses))?,
            }
        }
        Ok(clauses)
    }

    fn clause(&mut self, name: &str, clauses: &mut Clauses<'s>) -> Result<()> {
        match name {
            "if" => clauses.condition = Some(self.condition()?),
            "final" => clauses.is_final = Some(self.condition()?),
            "num_threads" | "filter" | "priority" => {
                let number = self.typed_value().and_then(|value| self.wide(value, true))?;
                clauses.number = Some(self.b.resize(number, ir::Type::I32, true));
            }
            "proc_bind" => {
                let kinds = [
                    ("primary", Bind::Primary),
                    ("master", Bind::Primary),
                    ("close", Bind::Close),
                    ("spread", Bind::Spread),
                ];
                clauses.bind = Some(self.choice(&kinds)?);
            }
            "ordered" => clauses.ordered = self.choice(&[("0", true)])?,
            "safelen" => clauses.safelen = Some(self.integer()?),
            "simdlen" => clauses.simdlen = Some(self.integer()?),
            "memory_order" => clauses.ordering = Some(self.choice(ORDERINGS)?),
            "schedule" => {
                use Schedule::*;
                clauses.schedule = Some(
                    self.choice(&[Static, Dynamic, Guided, Auto, Runtime].map(|kind| (kind.name(), kind)))?,
                );
                if self.eat("=") {
                    clauses.chunk = Some(self.typed_value().and_then(|value| self.wide(value, true))?);
                }
                while self.eat(",") {
                    clauses.monotonic |= self.choice(&[
                        ("monotonic", true),
                        ("nonmonotonic", false),
                        ("none", false),
                        ("simd", false),
                    ])?;
                }
            }
            "depend" => {
                use DependenceKind::*;
                let kinds = [
                    ("taskdependin", In),
                    ("taskdependout", Out),
                    ("taskdependinout", Out),
                    ("taskdependmutexinoutset", MutexInOutSet),
                    ("taskdependinoutset", InOutSet),
                ];
                clauses.dependences = self.commas(|this| {
                    let kind = this.choice(&kinds)?;
                    Ok(ir::Dependence { kind, address: this.expect("->").and_then(|()| this.typed_value())? })
                })?;
            }
            _ => self.copies(name == "private", clauses)?,
        }
        Ok(())
    }

    fn condition(&mut self) -> Result<Value> {
        let value = self.value()?;
        self.require(self.b.ty(value) == ir::Type::I1, "a condition must be an 'i1'").map(|()| value)
    }

    /// `@declaration %original -> %copy, … : types`
    fn copies(&mut self, is_private: bool, clauses: &mut Clauses<'s>) -> Result<()> {
        let originals = self.commas(|this| {
            if !this.peek().starts_with('@') {
                return this.unsupported();
            }
            let (declaration, original) = (this.declaration()?, this.operand()?);
            this.require(original.ty == POINTER, "the variable must be a pointer")?;
            let (original, name) = (original.scalars[0], this.expect("->").and_then(|()| this.name('%'))?);
            match declaration {
                Declaration::Private(privatizer) if is_private => {
                    clauses.privates.push((privatizer, original, name))
                }
                Declaration::Reduction(reducer) if !is_private => {
                    clauses
                        .reductions
                        .push((ir::Reduction { original, count: this.b.i64(1), reducer }, name));
                }
                _ => return this.refuse("the symbol is not a declaration of this clause's kind"),
            }
            Ok(original)
        })?;
        self.types_of(&originals)
    }

    /// Reads `inside` with the private copies named. `given` are those that exist already.
    pub fn with_privates(
        &mut self,
        clauses: &Clauses<'s>,
        given: &[Value],
        inside: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (defined, mut copies) = (self.defined.len(), given.to_vec());
        for (index, (privatizer, original, name)) in clauses.privates.iter().enumerate() {
            if index == copies.len() {
                copies.push(self.private_copy(privatizer, *original)?);
            }
            self.define(name, self.scalar(copies[index]))?;
        }
        if clauses.has_private_barrier {
            self.b.effect(OpKind::Barrier {});
        }
        inside(self)?;
        self.forget_since(defined);
        clauses
            .privates
            .iter()
            .zip(copies)
            .try_for_each(|(private, copy)| self.run_declared(private.0.dealloc, &[copy], &[]).map(drop))
    }

    /// Reads `inside` with private copies and partial results, which it then folds over `levels`.
    pub fn with_copies(
        &mut self,
        clauses: &Clauses<'s>,
        levels: ir::Levels,
        inside: impl FnOnce(&mut Self, &[Value]) -> Result<()>,
    ) -> Result<()> {
        self.with_privates(clauses, &[], |this| {
            let mut partials = Vec::new();
            for &(reduction, name) in &clauses.reductions {
                let ir::Reducer { size, align, identity, .. } = reduction.reducer;
                let (address, signature) = (
                    this.b.alloca(size, align),
                    this.module[identity].function().expect("it is a function").signature,
                );
                this.b.call(identity, signature, &[address], &[]);
                this.define(name, this.scalar(address))?;
                partials.push(ir::Partial { address, reduction });
            }
            inside(this, &partials.iter().map(|partial| partial.address).collect::<Vec<_>>())?;
            if !partials.is_empty() {
                this.b.effect(OpKind::Reduce { partials, levels });
            }
            Ok(())
        })
    }
}
