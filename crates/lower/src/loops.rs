//! Dividing a loop's logical iterations, and running a range of them. Every target uses these.

use ir::{
    BinaryOp, Builder, Dimension, Flags, Intrinsic, LoopHints, OpKind, OpenLoop, Predicate, Region, Successor,
};
use ir::{Type, Value};

use crate::rewrite::Lowering;

/// One of `count` teams or threads. Both are `i64`.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: Value,
    pub count: Value,
}

impl Member {
    pub fn alone(b: &mut Builder) -> Member {
        Member { index: b.i64(0), count: b.i64(1) }
    }

    /// The position of `inner` among all those of every member like this one.
    pub fn around(self, b: &mut Builder, inner: Member) -> Member {
        let before = b.binary(BinaryOp::Mul, self.index, inner.count);
        Member {
            index: b.binary(BinaryOp::Add, before, inner.index),
            count: b.binary(BinaryOp::Mul, self.count, inner.count),
        }
    }

    pub fn from_i32(b: &mut Builder, index: Value, count: Value) -> Member {
        Member { index: b.resize(index, Type::I64, false), count: b.resize(count, Type::I64, false) }
    }
}

/// The logical iterations `begin..end`.
#[derive(Clone, Copy)]
pub struct Range {
    pub begin: Value,
    pub end: Value,
}

impl Range {
    pub fn whole(b: &mut Builder, dimensions: &[Dimension]) -> Range {
        let one = b.i64(1);
        Range {
            begin: b.i64(0),
            end: dimensions.iter().fold(one, |total, each| b.binary(BinaryOp::Mul, total, each.count)),
        }
    }

    pub fn len(self, b: &mut Builder) -> Value {
        b.binary(BinaryOp::Sub, self.end, self.begin)
    }

    /// A member's part of the range: one block, with the first members taking one iteration more.
    pub fn block(self, b: &mut Builder, member: Member) -> Range {
        if b.body.constant(member.count) == Some(1) {
            return self;
        }
        let len = self.len(b);
        let (each, extra) =
            (b.binary(BinaryOp::UDiv, len, member.count), b.binary(BinaryOp::URem, len, member.count));
        let (before, extra_before) = (
            b.binary(BinaryOp::Mul, each, member.index),
            b.apply(Intrinsic::UnsignedMin, &[member.index, extra]),
        );
        let skipped = b.binary(BinaryOp::Add, before, extra_before);
        let begin = b.binary(BinaryOp::Add, self.begin, skipped);
        let takes_extra = b.compare(Predicate::ULt, member.index, extra);
        let takes_extra = b.resize(takes_extra, Type::I64, false);
        let own = b.binary(BinaryOp::Add, each, takes_extra);
        Range { begin, end: b.binary(BinaryOp::Add, begin, own) }
    }

    /// A member's part under a static schedule. With a chunk, the code that follows runs once for each of
    /// the member's chunks, until the loop that this adds to `open` is closed.
    pub fn share(
        self,
        b: &mut Builder,
        member: Member,
        chunk: Option<Value>,
        open: &mut Vec<OpenLoop>,
    ) -> Range {
        let Some(chunk) = chunk else { return self.block(b, member) };
        // Counting chunks, not iterations, cannot overflow.
        let len = self.len(b);
        let (full, rest) = (b.binary(BinaryOp::UDiv, len, chunk), b.binary(BinaryOp::URem, len, chunk));
        let has_rest = b.compare_to(Predicate::Ne, rest, 0);
        let has_rest = b.resize(has_rest, Type::I64, false);
        let chunks = b.binary(BinaryOp::Add, full, has_rest);
        let each = b.open_loop(member.index, chunks, member.count);
        let skipped = b.binary(BinaryOp::Mul, each.index, chunk);
        open.push(each);
        let (begin, left) =
            (b.binary(BinaryOp::Add, self.begin, skipped), b.binary(BinaryOp::Sub, len, skipped));
        let own = b.apply(Intrinsic::UnsignedMin, &[chunk, left]);
        Range { begin, end: b.binary(BinaryOp::Add, begin, own) }
    }
}

pub fn close_all(b: &mut Builder, open: Vec<OpenLoop>) {
    open.into_iter().rev().for_each(|each| b.close_loop(each));
}

/// The position in each dimension of a logical iteration.
fn positions(b: &mut Builder, dimensions: &[Dimension], mut logical: Value) -> Vec<Value> {
    let mut positions = Vec::new();
    for dimension in dimensions[1..].iter().rev() {
        positions.push(b.binary(BinaryOp::URem, logical, dimension.count));
        logical = b.binary(BinaryOp::UDiv, logical, dimension.count);
    }
    positions.push(logical);
    positions.reverse();
    positions
}

fn counter(b: &mut Builder, dimension: &Dimension, position: Value) -> Value {
    let position = b.resize(position, b.ty(dimension.start), false);
    let distance = b.binary(BinaryOp::Mul, position, dimension.step);
    b.binary(BinaryOp::Add, dimension.start, distance)
}

/// Runs one logical iteration.
pub fn run_one<'s>(lowering: &mut impl Lowering<'s>, dimensions: &[Dimension], logical: Value, body: Region) {
    let b = lowering.b();
    let positions = positions(b, dimensions, logical);
    let counters =
        dimensions.iter().zip(positions).map(|(dimension, position)| counter(b, dimension, position));
    let arguments: Vec<_> = counters.chain([logical]).collect();
    lowering.run(body, &arguments);
}

/// Runs a range of iterations in order, and sets the `i1` slot `ran_last` if it ends at `total`.
///
/// A collapsed nest divides once, for the range's start, and then runs row by row, so that its innermost
/// loop is as simple as the one that the user wrote.
pub fn run_range<'s, L: Lowering<'s>>(
    lowering: &mut L,
    dimensions: &[Dimension],
    range: Range,
    (total, ran_last): (Value, Value),
    run_row: impl FnOnce(&mut L, Row),
) {
    let b = lowering.b();
    let has_work = b.compare(Predicate::ULt, range.begin, range.end);
    let done = b.when(has_work);
    let is_last = b.compare(Predicate::Eq, range.end, total);
    b.store_aligned(is_last, ran_last);
    let (innermost, outer) = dimensions.split_last().expect("a loop has a dimension");
    let first = positions(b, dimensions, range.begin);
    if outer.is_empty() {
        run_row(lowering, Row { dimension: *innermost, outer: Vec::new(), position: first[0], range });
        return lowering.b().start(done);
    }

    let row = b.body.add_block(&vec![Type::I64; dimensions.len() + 1]);
    b.jump(row, &[&first[..], &[range.begin]].concat());
    b.start(row);
    let mut state = b.body.blocks[row].arguments.clone();
    let (position, begin) = (state[outer.len()], state[dimensions.len()]);
    let (in_row, in_range) =
        (b.binary(BinaryOp::Sub, innermost.count, position), b.binary(BinaryOp::Sub, range.end, begin));
    let len = b.apply(Intrinsic::UnsignedMin, &[in_row, in_range]);
    let end = b.binary(BinaryOp::Add, begin, len);
    let counters: Vec<_> =
        outer.iter().zip(&state).map(|(dimension, &position)| counter(b, dimension, position)).collect();
    run_row(lowering, Row { dimension: *innermost, outer: counters, position, range: Range { begin, end } });

    let b = lowering.b();
    let (zero, mut carry) = (b.i64(0), b.i64(1));
    (state[outer.len()], state[dimensions.len()]) = (zero, end);
    for (position, dimension) in state.iter_mut().zip(outer).rev() {
        let next = b.binary(BinaryOp::Add, *position, carry);
        let wraps = b.compare(Predicate::Eq, next, dimension.count);
        (*position, carry) = (b.select(wraps, zero, next), b.resize(wraps, Type::I64, false));
    }
    let more = b.compare(Predicate::Ne, end, range.end);
    b.branch(more, Successor { block: row, arguments: state }, done);
    b.start(done);
}

/// A range that is not empty and lies in one row, which it enters at `position`.
#[derive(Clone)]
pub struct Row {
    pub dimension: Dimension,
    /// The counters of the outer dimensions.
    pub outer: Vec<Value>,
    pub position: Value,
    pub range: Range,
}

impl Row {
    /// `each` gets the arguments of the loop's region.
    pub fn run<'s, L: Lowering<'s>>(
        &self,
        lowering: &mut L,
        hints: LoopHints,
        each: impl FnOnce(&mut L, &[Value]),
    ) {
        let &Row { ref dimension, ref outer, position, range } = self;
        let b = lowering.b();
        let first = counter(b, dimension, position);
        let (header, after) = (b.body.add_block(&[b.ty(first), Type::I64]), b.block());
        b.jump(header, &[first, range.begin]);
        b.start(header);
        let state = b.body.blocks[header].arguments.clone();
        each(lowering, &[&outer[..], &state].concat());
        let b = lowering.b();
        let (one, flags) = (b.i64(1), Flags { nsw: dimension.nsw, ..Flags::NONE });
        let next = vec![
            b.binary_with(BinaryOp::Add, state[0], dimension.step, flags),
            b.binary_with(BinaryOp::Add, state[1], one, Flags::NUW),
        ];
        let condition = b.compare(Predicate::Ne, next[1], range.end);
        let (then, hints) =
            (Successor { block: header, arguments: next }, LoopHints { progress: true, ..hints });
        b.effect(OpKind::Branch { condition, then, otherwise: after.into(), hints });
        b.start(after);
    }
}
