//! Loop constructs, and `sections`, which is a loop over its sections.

use ast::directive::{CanonicalLoop, Loop, ScheduleKind, Sharing};
use ast::{CompareOp, StmtId, Type};
use ir::{BinaryOp, CastKind, Dimension, Flags, Intrinsic, Levels, OpKind, Predicate, Schedule, Value};

use super::sharing::Copies;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};

/// One loop of a nest. A pointer counter is `base` plus the dimension's counter.
#[derive(Clone, Copy)]
struct Counter {
    dimension: Dimension,
    base: Option<Value>,
}

/// A loop that runs in strips: its innermost level, that counter's value, and the carried variables.
#[derive(Clone)]
pub struct Strip {
    level: CanonicalLoop,
    counter: Counter,
    value: Value,
    pub carried: Vec<ast::VariableId>,
}

impl Emitter<'_, '_> {
    pub(super) fn lanes(&mut self, body: StmtId) {
        let Strip { level, counter, value, .. } =
            self.directives.strip.clone().expect("lanes are in a strip");
        let body = self.region(&[], |this, _| {
            let slot = this.slot_for(level.counter);
            this.set_counter(&level, counter, value, slot);
            this.bind(level.counter, slot);
            this.statement(body);
        });
        self.b.effect(OpKind::Lanes { body });
    }

    pub(super) fn directive_loop(&mut self, source: &Loop) {
        let levels =
            Levels { team: source.levels.team, thread: source.levels.thread, lane: source.levels.lane };
        let counters: Vec<_> = source.nest.iter().map(|level| self.counter(level)).collect();
        let nest = ir::Loop {
            levels,
            dimensions: counters.iter().map(|counter| counter.dimension).collect(),
            schedule: match source.schedule.kind {
                ScheduleKind::Auto => Schedule::Auto,
                ScheduleKind::Static => Schedule::Static,
                ScheduleKind::Dynamic => Schedule::Dynamic,
                ScheduleKind::Guided => Schedule::Guided,
                ScheduleKind::Runtime => Schedule::Runtime,
            },
            chunk: source.schedule.chunk.map(|chunk| self.chunk(chunk)),
            monotonic: source.schedule.monotonic,
            ordered: source.ordered,
            team_chunk: source.team_chunk.map(|chunk| self.chunk(chunk)),
            safelen: source.safelen,
            simdlen: source.simdlen,
            strips: source.strips.is_some(),
        };
        let steps: Vec<_> =
            source.sharing.privates.iter().map(|each| each.linear.map(|step| self.scalar(step))).collect();
        let emit = |this: &mut Self| {
            let copies = this.privatize(&source.sharing, levels);
            let mut linear = Vec::new();
            for (private, step) in source.sharing.privates.iter().zip(steps) {
                if let Some(step) = step {
                    let (address, ty) =
                        (this.variable(private.item.variable), this.unit[private.item.variable].ty);
                    linear.push((address, ty, this.load_plain(Place::Memory(address), ty).scalar(), step));
                }
            }
            let types: Vec<_> =
                counters.iter().map(|each| this.b.ty(each.dimension.start)).chain([ir::Type::I64]).collect();
            let body = this.region(&types, |this, arguments| {
                for ((level, &counter), &value) in source.nest.iter().zip(&counters).zip(arguments) {
                    let mut copies = source.sharing.privates.iter().map(|private| &private.item);
                    let is_placed =
                        copies.any(|item| item.variable == level.counter && item.allocation.is_some());
                    let slot =
                        if is_placed { this.variable(level.counter) } else { this.slot_for(level.counter) };
                    this.set_counter(level, counter, value, slot);
                    this.bind(level.counter, slot);
                }
                if let Some(logical) = source.logical {
                    let slot = this.b.spill(arguments[counters.len()]);
                    this.bind(logical, Address::new(slot, 8));
                }
                for &(address, ty, start, step) in &linear {
                    let distance = this.b.binary(BinaryOp::Mul, arguments[counters.len()], step);
                    let value = this.advanced(start, distance, ty);
                    this.store_plain(Rvalue::Scalar(value), Place::Memory(address), ty);
                }
                let Some(carried) = &source.strips else { return this.loop_body(source.body) };
                for &variable in carried {
                    let storage = this.storage_for(variable, true, &mut Copies::default());
                    this.bind(variable, storage);
                }
                let last = counters.len() - 1;
                let strip = Strip {
                    level: source.nest[last],
                    counter: counters[last],
                    value: arguments[last],
                    carried: carried.clone(),
                };
                let outer = this.directives.strip.replace(strip);
                this.statement(source.body);
                this.directives.strip = outer;
            });
            let ran_last = this.b.value(OpKind::Loop { nest: Box::new(nest), body }, ir::Type::I1);
            this.finish_counters(source, &counters, &copies);
            this.end_private_copies(copies, Some(ran_last), levels);
        };
        self.with_late_errno(source.body, |this| this.with_bindings(emit));
        if levels.thread && !levels.team && !source.nowait {
            self.b.effect(OpKind::Barrier {});
        }
    }

    /// A chunk that is not positive counts as 1.
    fn chunk(&mut self, chunk: ast::ExprId) -> Value {
        let (chunk, one) = (self.integer(chunk, ir::Type::I64), self.b.i64(1));
        let is_valid = self.b.compare(Predicate::SGt, chunk, one);
        self.b.select(is_valid, chunk, one)
    }

    /// An integer or pointer of type `ty`, plus an `i64`.
    fn advanced(&mut self, start: Value, distance: Value, ty: Type) -> Value {
        if let Some(pointee) = self.unit.types.pointee(ty) {
            return self.index(Address::new(start, 1), distance, pointee).pointer;
        }
        let distance = self.b.resize(distance, self.b.ty(start), true);
        self.b.binary(BinaryOp::Add, start, distance)
    }

    fn set_counter(&mut self, level: &CanonicalLoop, counter: Counter, value: Value, slot: Address) {
        let ty = self.unit[level.counter].ty;
        let value = counter.base.map_or(value, |base| self.advanced(base, value, ty));
        self.store_plain(Rvalue::Scalar(value), Place::Memory(slot), ty);
    }

    /// Gives each counter that is handed back the value that it has after the sequential loop.
    fn finish_counters(&mut self, source: &Loop, counters: &[Counter], copies: &Copies) {
        for (index, (level, &counter)) in source.nest.iter().zip(counters).enumerate() {
            let Some(&(_, original, storage)) =
                copies.last.iter().find(|(private, ..)| private.item.variable == level.counter)
            else {
                continue;
            };
            let Dimension { start, step, count, .. } = counter.dimension;
            let count = self.b.resize(count, self.b.ty(step), false);
            let distance = self.b.binary(BinaryOp::Mul, count, step);
            let end = self.b.binary(BinaryOp::Add, start, distance);
            // A loop that one thread runs sets its outermost counter even if it has no iteration.
            let is_alone = index == 0 && !source.levels.team && !source.levels.thread;
            for slot in [storage].into_iter().chain(is_alone.then_some(original.start)) {
                self.set_counter(level, counter, end, slot);
            }
        }
    }

    fn counter(&mut self, level: &CanonicalLoop) -> Counter {
        let (ty, compared_as) = (self.unit[level.counter].ty, self.ty(level.bound));
        let (start, bound, step) =
            (self.value(level.start), self.scalar(level.bound), self.scalar(level.step));
        let first = self.cast(start, ty, compared_as).scalar();
        let counts_up = match level.test {
            CompareOp::NotEqual => self.b.body.constant(step) == Some(1),
            test => matches!(test, CompareOp::Less | CompareOp::LessEqual),
        };
        let zero = self.b.i64(0);
        let magnitude = if counts_up { step } else { self.b.binary(BinaryOp::Sub, zero, step) };
        let number = self.generator.number(ty);
        let (stride, base, start, step) = match self.unit.types.pointee(ty) {
            Some(pointee) => {
                let size = self.size_of(pointee);
                (self.b.binary(BinaryOp::Mul, magnitude, size), Some(start.scalar()), zero, step)
            }
            // An unsigned counter can count down by adding a large step.
            None => (
                self.b.resize(magnitude, number.ty, false),
                None,
                start.scalar(),
                self.b.resize(step, number.ty, true),
            ),
        };
        let count = self.trip_count(level.test, [first, bound], counts_up, stride, compared_as);
        Counter {
            dimension: Dimension { start, step, count, nsw: base.is_some() || self.flags(number).nsw },
            base,
        }
    }

    /// The distance between the ends is unsigned, so it cannot overflow.
    fn trip_count(
        &mut self,
        test: CompareOp,
        ends: [Value; 2],
        counts_up: bool,
        stride: Value,
        ty: Type,
    ) -> Value {
        let number = self.generator.number(ty);
        let runs = self.compare_numbers(test, ends[0], ends[1], number);
        let unsigned = ir::Type::int(number.ty.bits());
        let [first, bound] = ends.map(|end| self.b.cast(CastKind::PointerToInt, end, unsigned));
        let (high, low) = if counts_up { (bound, first) } else { (first, bound) };
        let distance = self.b.binary(BinaryOp::Sub, high, low);
        let wide = ir::Type::int(unsigned.bits().max(64));
        let (distance, mut stride) =
            (self.b.resize(distance, wide, false), self.b.resize(stride, wide, false));
        let is_inclusive = matches!(test, CompareOp::LessEqual | CompareOp::GreaterEqual);
        if self.b.body.constant(stride).is_none_or(|stride| stride == 0) {
            let one = self.b.int(wide, 1);
            stride = self.b.apply(Intrinsic::UnsignedMax, &[stride, one]);
        }
        let count = if self.b.body.constant(stride) == Some(1) && !is_inclusive {
            distance
        } else {
            let last = self.b.binary_by(BinaryOp::Sub, distance, (!is_inclusive).into());
            let (steps, one) = (self.b.binary(BinaryOp::UDiv, last, stride), self.b.int(wide, 1));
            self.b.binary_with(BinaryOp::Add, steps, one, Flags::NONE)
        };
        let (count, zero) = (self.b.resize(count, ir::Type::I64, false), self.b.i64(0));
        self.b.select(runs, count, zero)
    }

    pub(super) fn sections(&mut self, sections: &[StmtId], sharing: &Sharing, nowait: bool) {
        let levels = Levels { thread: true, ..Levels::default() };
        let (start, step, count) = (self.b.i32(0), self.b.i32(1), self.b.i64(sections.len() as u64));
        let nest =
            ir::Loop::plain(levels, vec![Dimension { start, step, count, nsw: true }], Schedule::Dynamic);
        self.with_bindings(|this| {
            let copies = this.privatize(sharing, levels);
            let body = this.region(&[ir::Type::I32, ir::Type::I64], |this, arguments| {
                let (blocks, after): (Vec<_>, _) =
                    (sections.iter().map(|_| this.b.block()).collect(), this.b.block());
                let cases = (0..)
                    .zip(&blocks)
                    .map(|(index, &block)| ir::Case { value: this.b.i32(index), to: block.into() });
                let switch =
                    OpKind::Switch { value: arguments[0], default: after.into(), cases: cases.collect() };
                this.b.effect(switch);
                for (block, &section) in blocks.into_iter().zip(sections) {
                    this.b.start(block);
                    this.statement(section);
                    this.b.jump(after, &[]);
                }
                this.b.start(after);
            });
            let ran_last = this.b.value(OpKind::Loop { nest: Box::new(nest), body }, ir::Type::I1);
            this.end_private_copies(copies, Some(ran_last), levels);
        });
        if !nowait {
            self.b.effect(OpKind::Barrier {});
        }
    }
}
