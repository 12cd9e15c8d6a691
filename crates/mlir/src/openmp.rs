//! The `omp` dialect's constructs.

use ir::{Access, BinaryOp, Levels, OpKind, Ordering, Predicate, Schedule, Value};

use crate::clauses::Clauses;
use crate::region::Exit;
use crate::symbols::Declaration;
use crate::types::Type;
use crate::{Reader, Result};

const THREADS: Levels = Levels { team: false, thread: true, lane: false };

fn sequential_loop(dimensions: Vec<ir::Dimension>) -> ir::Loop {
    ir::Loop::plain(Levels::default(), dimensions, Schedule::Static)
}

impl<'s> Reader<'s> {
    pub fn openmp_op(&mut self, word: &str) -> Result<()> {
        let kind = match word {
            "omp.parallel" => self.parallel()?,
            "omp.task" => self.task()?,
            "omp.barrier" => OpKind::Barrier {},
            "omp.taskwait" if matches!(self.peek(), "depend" | "nowait") => return self.unsupported(),
            "omp.taskwait" => OpKind::Taskwait {},
            "omp.taskyield" => OpKind::Taskyield {},
            "omp.taskgroup" => {
                OpKind::Taskgroup { body: self.clauses("").and_then(|_| self.plain_region())? }
            }
            "omp.ordered.region" => {
                OpKind::Ordered { body: self.clauses("").and_then(|_| self.plain_region())? }
            }
            "omp.flush" => {
                _ = (self.peek() == "(").then(|| self.skip());
                OpKind::Fence { ordering: Ordering::SequentiallyConsistent, signal: false }
            }
            "omp.critical" => {
                let mut name = String::new();
                if self.peek() == "(" {
                    name.extend(self.text_at(self.at + 1).chars().skip(1));
                    let declaration = self.parenthesized(Self::declaration)?;
                    self.require(
                        matches!(declaration, Declaration::Critical),
                        "the symbol is no 'omp.critical.declare'",
                    )?;
                }
                OpKind::Critical { name, body: self.plain_region()? }
            }
            "omp.wsloop" | "omp.simd" => return self.wrapper(word, sequential_loop(Vec::new()), false),
            "omp.sections" => return self.sections(),
            "omp.single" => {
                let clauses = self.clauses("nowait private")?;
                let is_chosen = self.b.value(OpKind::Single {}, ir::Type::I1);
                self.only_if(is_chosen, &clauses)?;
                return self.end_worksharing(&clauses);
            }
            "omp.master" | "omp.masked" => {
                let clauses = self.clauses(if word == "omp.masked" { "filter" } else { "" })?;
                let (own, filter) = (
                    self.b.value(OpKind::ThreadNumber {}, ir::Type::I32),
                    clauses.number.unwrap_or_else(|| self.b.i32(0)),
                );
                let is_chosen = self.b.compare(Predicate::Eq, own, filter);
                return self.only_if(is_chosen, &clauses);
            }
            "omp.atomic.read" | "omp.atomic.write" | "omp.atomic.update" => return self.atomic(word),
            "omp.atomic.capture" => return self.capture(),
            _ => return self.refuse(format!("the op '{word}' is not supported here")),
        };
        self.b.effect(kind);
        self.attributes(&[]).map(drop)
    }

    fn plain_region(&mut self) -> Result<ir::Region> {
        self.b.open_region(&[]);
        self.region(&[], &[], Exit::Yield)?;
        Ok(self.b.close_region())
    }

    /// The region of an op with private copies, which may have to be freed after it.
    fn region_with_privates(&mut self, clauses: &Clauses<'s>, given: &[Value]) -> Result<ir::Region> {
        let is_last = clauses.privates.iter().all(|private| private.0.dealloc.is_none());
        self.with_privates(clauses, given, |this| {
            if is_last { this.region(&[], &[], Exit::Yield) } else { this.inline(&[], &[]).map(drop) }
        })?;
        Ok(self.b.close_region())
    }

    fn only_if(&mut self, condition: Value, clauses: &Clauses<'s>) -> Result<()> {
        let after = self.b.when(condition);
        self.with_privates(clauses, &[], |this| this.inline(&[], &[]).map(drop))?;
        self.b.start(after);
        Ok(())
    }

    fn end_worksharing(&mut self, clauses: &Clauses) -> Result<()> {
        if !clauses.nowait {
            self.b.effect(OpKind::Barrier {});
        }
        self.attributes(&[]).map(drop)
    }

    fn parallel(&mut self) -> Result<OpKind> {
        let clauses = self.clauses("if num_threads proc_bind private private_barrier reduction")?;
        let (b, defined) = (&mut self.b, self.defined.len());
        let threads = clauses.condition.map_or(clauses.number, |condition| {
            let (then, otherwise) = (clauses.number.unwrap_or_else(|| b.i32(0)), b.i32(1));
            Some(b.select(condition, then, otherwise))
        });
        let partials = b.open_region(&vec![ir::Type::PTR; clauses.reductions.len()]);
        clauses
            .reductions
            .iter()
            .zip(partials)
            .try_for_each(|(each, partial)| self.define(each.1, self.scalar(partial)))?;
        let body = self.region_with_privates(&clauses, &[])?;
        self.forget_since(defined);
        let launch = ir::Launch {
            language: ir::Language::OpenMp,
            levels: THREADS,
            teams: None,
            limit: None,
            threads,
            bind: clauses.bind.unwrap_or(ir::Bind::None),
            orphans: false,
            reductions: clauses.reductions.iter().map(|each| each.0).collect(),
        };
        Ok(OpKind::Launch { launch: Box::new(launch), body })
    }

    fn task(&mut self) -> Result<OpKind> {
        let (clauses, mut copies) =
            (self.clauses("if final depend priority untied mergeable private")?, Vec::new());
        for (privatizer, original, _) in &clauses.privates {
            self.require(
                privatizer.init.is_none(),
                "a task's private copy with an 'init' region is not supported",
            )?;
            let address = self.private_copy(privatizer, *original)?;
            copies.push(ir::TaskCopy {
                address,
                size: privatizer.ty.size(),
                align: privatizer.ty.align() as u32,
            });
        }
        let given = self.b.open_region(&vec![ir::Type::PTR; copies.len()]);
        let body = self.region_with_privates(&clauses, &given)?;
        let Clauses { condition, is_final, number: priority, dependences, .. } = clauses;
        Ok(OpKind::Task {
            task: Box::new(ir::Task { copies, condition, is_final, priority, dependences }),
            body,
        })
    }

    /// `omp.wsloop` or `omp.simd`, each of which adds to the loop inside it.
    fn wrapper(&mut self, word: &str, mut nest: ir::Loop, has_copies: bool) -> Result<()> {
        let is_shared = word == "omp.wsloop";
        let clauses = self.clauses(match is_shared {
            true => "nowait ordered schedule order private private_barrier reduction",
            false => "safelen simdlen aligned nontemporal order private reduction",
        })?;
        let has_copies = has_copies || !clauses.privates.is_empty() || !clauses.reductions.is_empty();
        if is_shared {
            (nest.levels, nest.ordered, nest.chunk) = (THREADS, clauses.ordered, clauses.chunk);
            nest.schedule = clauses.schedule.unwrap_or(Schedule::Static);
            nest.monotonic = clauses.monotonic || clauses.ordered || nest.schedule == Schedule::Static;
        } else {
            // The lanes would share the copies.
            (nest.levels.lane, nest.safelen, nest.simdlen) =
                (!has_copies && !nest.ordered, clauses.safelen, clauses.simdlen);
        }
        self.with_copies(&clauses, Levels { thread: is_shared, ..Levels::default() }, |this, _| {
            this.expect("{")?;
            this.b.span = this.span();
            match is_shared && this.eat("omp.simd") {
                true => this.wrapper("omp.simd", nest, has_copies)?,
                false => this.expect("omp.loop_nest").and_then(|()| this.loop_nest(nest))?,
            }
            this.skip_location();
            this.expect("}")
        })?;
        self.end_worksharing(&Clauses { nowait: clauses.nowait || !is_shared, ..clauses })
    }

    fn dimension(&mut self, [start, end, step]: [Value; 3], is_inclusive: bool) -> Result<ir::Dimension> {
        let (first, last, stride) = (self.wide(start, true)?, self.wide(end, true)?, self.wide(step, true)?);
        let (b, extra) = (&mut self.b, i64::from(!is_inclusive));
        let (falls, zero) = (b.compare_to(Predicate::SLt, stride, 0), b.i64(0));
        let negated = b.binary(BinaryOp::Sub, zero, stride);
        let (low, high, stride) =
            (b.select(falls, last, first), b.select(falls, first, last), b.select(falls, negated, stride));
        let runs = b.compare(if is_inclusive { Predicate::SLe } else { Predicate::SLt }, low, high);
        let distance = b.binary(BinaryOp::Sub, high, low);
        let distance = b.binary_by(BinaryOp::Sub, distance, extra);
        let steps = b.binary(BinaryOp::UDiv, distance, stride);
        let count = b.binary_by(BinaryOp::Add, steps, 1);
        Ok(ir::Dimension { start, step, count: b.select(runs, count, zero), nsw: false })
    }

    fn loop_nest(&mut self, nest: ir::Loop) -> Result<()> {
        let names = self.list("()", |this| this.name('%'))?;
        let ty = self.expect(":").and_then(|()| self.scalar_type())?;
        let bounds = |this: &mut Self, word| {
            let values = this.expect(word).and_then(|()| this.list("()", Self::value))?;
            let fits = values.len() == names.len()
                && values.iter().all(|&value| this.b.ty(value) == ty)
                && ty.bits() <= 64;
            this.require(fits, "each counter needs a bound of its own type, of at most 64 bits")
                .map(|()| values)
        };
        let (starts, ends, is_inclusive, steps) =
            (bounds(self, "=")?, bounds(self, "to")?, self.eat("inclusive"), bounds(self, "step")?);
        let collapsed = if self.eat("collapse") { self.parenthesized(Self::integer)? } else { 1 };
        self.require((1..=names.len()).contains(&collapsed), "'collapse' needs that many loops")?;
        let dimensions =
            (0..names.len()).map(|at| self.dimension([starts[at], ends[at], steps[at]], is_inclusive));
        let mut dimensions = dimensions.collect::<Result<Vec<_>>>()?;
        let inner = sequential_loop(dimensions.split_off(collapsed));
        let mut loops = vec![ir::Loop { dimensions, ..nest }, inner];
        loops.retain(|each| !each.dimensions.is_empty());
        let mut counters = Vec::new();
        for each in &loops {
            let arguments =
                self.b.open_region(&[vec![ty; each.dimensions.len()], vec![ir::Type::I64]].concat());
            counters.extend(arguments[..each.dimensions.len()].iter().map(|&counter| self.scalar(counter)));
        }
        self.region(&names, &counters, Exit::Yield)?;
        loops.into_iter().rev().for_each(|each| self.close_loop(each));
        Ok(())
    }

    fn close_loop(&mut self, nest: ir::Loop) {
        let body = self.b.close_region();
        self.b.value(OpKind::Loop { nest: Box::new(nest), body }, ir::Type::I1);
    }

    fn sections(&mut self) -> Result<()> {
        let clauses = self.clauses("nowait private reduction")?;
        self.with_copies(&clauses, THREADS, |this, partials| {
            let partials: Vec<_> = partials.iter().map(|&partial| this.scalar(partial)).collect();
            let (number, mut count) = (this.b.open_region(&[ir::Type::I64; 2])[0], 0);
            this.expect("{")?;
            while this.eat("omp.section") {
                let is_chosen = this.b.compare_to(Predicate::Eq, number, count);
                let after = this.b.when(is_chosen);
                this.inline(&partials, &[])?;
                this.b.start(after);
                this.skip_location();
                count += 1;
            }
            this.expect("omp.terminator")?;
            this.skip_location();
            let [start, step, count] = [0, 1, count as u64].map(|value| this.b.i64(value));
            let nest = sequential_loop(vec![ir::Dimension { start, step, count, nsw: false }]);
            this.close_loop(ir::Loop { levels: THREADS, schedule: Schedule::Dynamic, ..nest });
            this.expect("}")
        })?;
        self.end_worksharing(&clauses)
    }

    fn atomic_ordering(&mut self) -> Result<Ordering> {
        Ok(self.clauses("hint memory_order")?.ordering.unwrap_or(Ordering::Relaxed))
    }

    fn atomic(&mut self, word: &str) -> Result<()> {
        if word == "omp.atomic.update" {
            return self.atomic_update(None).map(drop);
        }
        let (to, from, ordering) = self.atomic_assignment()?;
        let ty = if word == "omp.atomic.read" {
            self.expect(",").and_then(|()| self.scalar_type())?
        } else {
            self.b.ty(from)
        };
        let access = Access { ordering, ..Access::aligned(ty.size() as u32) };
        if word == "omp.atomic.write" {
            self.b.store(from, to, access);
        } else {
            let value = self.b.load(ty, from, access);
            self.b.store_aligned(value, to);
        }
        Ok(())
    }

    /// `%to = %from clauses : types`
    fn atomic_assignment(&mut self) -> Result<(Value, Value, Ordering)> {
        let (to, from, ordering) =
            (self.value()?, self.expect("=").and_then(|()| self.value())?, self.atomic_ordering()?);
        self.types_of(&[to, from]).map(|()| (to, from, ordering))
    }

    /// Gives the address, and the old and new values.
    fn atomic_update(&mut self, outer: Option<Ordering>) -> Result<(Value, [Value; 2])> {
        let mut ordering = outer.unwrap_or(Ordering::Relaxed);
        while !self.peek().starts_with('%') {
            match self.choice(&[("hint", false), ("memory_order", true)])? {
                true => ordering = self.parenthesized(|this| this.choice(crate::memory::ORDERINGS))?,
                false => _ = self.skip(),
            }
        }
        let address = self.typed_value()?;
        // The region's argument has the type.
        let ty = self.reading_at(self.at, |this| {
            this.expect("{")?;
            this.name('^').and_then(|_| this.expect("(")).and_then(|()| this.name('%'))?;
            this.expect(":").and_then(|()| this.scalar_type())
        })?;
        let access = Access { ordering, ..Access::aligned(ty.size() as u32) };
        let values = self.update(ty, address, access, |this, old| {
            Ok(this.inline(&[this.scalar(old)], &[Type::Scalar(ty)])?[0].scalars[0])
        })?;
        Ok((address, values))
    }

    /// A read and then an update or a write, or an update and then a read.
    fn capture(&mut self) -> Result<()> {
        let ordering = self.atomic_ordering()?;
        let read = |this: &mut Self| {
            let (to, from, _) = this.expect("omp.atomic.read").and_then(|()| this.atomic_assignment())?;
            let ty = this.expect(",").and_then(|()| this.scalar_type())?;
            this.skip_location();
            Ok((to, from, ty))
        };
        self.expect("{")?;
        let early = (self.peek() == "omp.atomic.read").then(|| read(self)).transpose()?;
        let (address, [old, new]) = if early.is_some() && self.eat("omp.atomic.write") {
            let (address, value, _) = self.atomic_assignment()?;
            let (ty, access) =
                (self.b.ty(value), Access { ordering, ..Access::aligned(self.b.ty(value).size() as u32) });
            (address, self.update(ty, address, access, |_, _| Ok(value))?)
        } else {
            self.expect("omp.atomic.update").and_then(|()| self.atomic_update(Some(ordering)))?
        };
        self.skip_location();
        let (to, from, ty): (_, _, ir::Type) = early.map_or_else(|| read(self), Result::Ok)?;
        self.require(from == address && ty == self.b.ty(old), "both ops must be on one variable")?;
        self.b.store_aligned(if early.is_some() { old } else { new }, to);
        self.eat("omp.terminator");
        self.expect("}")
    }
}
