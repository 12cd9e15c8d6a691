//! Moving a region into a function of its own, which takes a context and a block of arguments.

use ir::{Access, OpId, Region, Remap, SymbolId, Type, Value};

use super::{Context, Cpu, Frame};
use crate::rewrite::{Lowering, Rewriter, add_procedure};

/// What the runtime promises for a copy of the arguments.
const ALIGN: u64 = 8;

/// The values that cross into an outlined function.
#[derive(Default)]
pub struct Arguments {
    /// In the caller, each with its offset.
    values: Vec<(Value, u64)>,
    /// The source values that the first of `values` stand for, each with whether it is a slot's content.
    captures: Vec<(Value, bool)>,
    pub size: u64,
}

impl Arguments {
    pub fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.next_multiple_of(align);
        self.size = offset + size;
        offset
    }
}

fn access(ty: Type) -> Access {
    Access::aligned(ty.size().min(ALIGN) as u32)
}

impl Cpu<'_, '_> {
    /// The region's captures, followed by the `extra` values of the caller.
    pub(super) fn arguments(&mut self, op: OpId, region: Region, extra: &[Value]) -> Arguments {
        let mut arguments = Arguments::default();
        let mut values = Vec::new();
        for capture in self.source().captures(region) {
            let (value, content) = (self.rewriter().value(capture), self.slots.by_value(capture, op));
            arguments.captures.push((capture, content.is_some()));
            values.push(content.map_or(value, |ty| self.b().load(ty, value, Access::aligned(1))));
        }
        values.extend(extra);
        arguments.values = values.into_iter().map(|value| (value, 0)).collect();
        // The widest go first, so that small blocks fit the cache line that wakes a worker.
        let body = &self.frame.rewriter.b.body;
        let mut order: Vec<_> = (0..arguments.values.len())
            .filter(|&index| !body.is_immediate(arguments.values[index].0))
            .collect();
        order.sort_by_key(|&index| std::cmp::Reverse(body.ty(arguments.values[index].0).size()));
        for index in order {
            let size = body.ty(arguments.values[index].0).size();
            arguments.values[index].1 = arguments.reserve(size, size.min(ALIGN));
        }
        arguments
    }

    /// Fills a new block of arguments.
    pub(super) fn pack(&mut self, arguments: &Arguments, align: u32) -> Value {
        let b = self.b();
        let block = b.alloca(arguments.size.next_multiple_of(ALIGN), align.max(ALIGN as u32));
        for &(value, offset) in &arguments.values {
            if !b.body.is_immediate(value) {
                let address = b.field(block, offset);
                b.store(value, address, access(b.ty(value)));
            }
        }
        block
    }

    /// Builds the function. `build` gets the block of arguments and the extra values.
    pub(super) fn outline(
        &mut self,
        kind: &str,
        arguments: &Arguments,
        build: impl FnOnce(&mut Self, Value, &[Value]),
    ) -> SymbolId {
        let span = self.b().span;
        let inner = Frame::new(Rewriter::new(self.source(), &[Type::PTR; 2], span));
        let outer = std::mem::replace(&mut self.frame, inner);
        let (b, caller) = (&mut self.frame.rewriter.b, &outer.rewriter.b.body);
        let (context, block) = (b.argument(0), b.argument(1));
        let unpack = |&(value, offset): &(Value, u64)| {
            if caller.is_immediate(value) {
                return b.body.values.push(caller.values[value]);
            }
            let address = b.field(block, offset);
            b.load(caller.ty(value), address, access(caller.ty(value)))
        };
        let values: Vec<_> = arguments.values.iter().map(unpack).collect();
        for (&(capture, is_content), &value) in arguments.captures.iter().zip(&values) {
            let value = match self.source().defining_op(capture) {
                Some(&ir::OpKind::Alloca { size, align, .. }) if is_content => {
                    let slot = self.b().alloca(size, align);
                    self.b().store(value, slot, Access::aligned(align));
                    slot
                }
                _ => value,
            };
            self.rewriter().map(capture, value);
        }
        self.frame.context = Context::Known(context);
        build(self, block, &values[arguments.captures.len()..]);

        let inner = std::mem::replace(&mut self.frame, outer);
        let parent = &self.module[self.function];
        let line = self.shared.constants.sources.position(span).map_or(0, |position| position.line);
        let name = format!("{}.{kind}.{line}", parent.name);
        let target = parent.function().and_then(|function| function.attributes.target.clone());
        let attributes = ir::FunctionAttributes { target, ..Default::default() };
        let function = add_procedure(self.module, &name, inner.rewriter.b, attributes);
        self.shared.parallel.extend(inner.is_parallel.then_some(function));
        function
    }
}
