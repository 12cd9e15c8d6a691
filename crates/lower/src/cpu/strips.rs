//! Vector loops that hold sequential loops.
//!
//! A vectoriser takes only innermost loops. So the loop's body runs once for a strip of iterations, its
//! sequential loops included, and each `lanes` op in it is an innermost loop over the strip. A variable that
//! lanes carry from one such op to another becomes an array.

use ir::{BinaryOp, Intrinsic, LoopHints, OpKind, Region, Value};

use super::Cpu;
use crate::loops::{Range, Row};
use crate::rewrite::Lowering;

/// Long enough to repay a vector loop's start, and short enough to stay in the first-level cache.
const WIDTH: u64 = 512;

#[derive(Clone)]
pub struct Strip {
    row: Row,
    hints: LoopHints,
    /// The loop's region.
    body: Region,
    /// The source's carried slots, each with its array and its size.
    arrays: Vec<(Value, Value, u64)>,
}

impl Cpu<'_, '_> {
    pub(super) fn run_strips(&mut self, row: Row, hints: LoopHints, body: Region) {
        let (source, b) = (self.source(), self.b());
        let array = |(_, op): (_, &ir::Op)| match op.kind {
            OpKind::Alloca { size, align, per_lane: true } => {
                Some((op.result(), b.alloca(size * WIDTH, align.max(64)), size))
            }
            _ => None,
        };
        let arrays = source.ops_in(body).filter_map(array).collect();
        let width = b.i64(WIDTH);
        let each = b.open_loop(row.range.begin, row.range.end, width);
        let (done, left) = (
            b.binary(BinaryOp::Sub, each.index, row.range.begin),
            b.binary(BinaryOp::Sub, row.range.end, each.index),
        );
        let (position, len) =
            (b.binary(BinaryOp::Add, row.position, done), b.apply(Intrinsic::UnsignedMin, &[left, width]));
        let row = Row {
            position,
            range: Range { begin: each.index, end: b.binary(BinaryOp::Add, each.index, len) },
            ..row
        };
        // Nothing outside a `lanes` op uses the innermost counter.
        let arguments = [&row.outer[..], &[row.dimension.start, each.index]].concat();
        let outer = self.frame.strip.replace(Strip { row, hints, body, arrays });
        self.inline(body, &arguments);
        self.frame.strip = outer;
        self.b().close_loop(each);
    }

    pub(super) fn lanes(&mut self, region: Region) {
        let Some(strip) = self.frame.strip.clone() else { return self.inline(region, &[]) };
        let outer = std::mem::replace(&mut self.frame.group, strip.hints.group);
        strip.row.run(self, strip.hints, |this, arguments| {
            for (&argument, &value) in this.source().arguments(strip.body).iter().zip(arguments) {
                this.rewriter().map(argument, value);
            }
            let lane = this.b().binary(BinaryOp::Sub, arguments[arguments.len() - 1], strip.row.range.begin);
            for &(slot, array, size) in &strip.arrays {
                let element = this.b().element(array, lane, size);
                this.rewriter().map(slot, element);
            }
            this.inline(region, &[]);
        });
        self.frame.group = outer;
    }
}
