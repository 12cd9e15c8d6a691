//! Lowering by copying: a pass walks the regions of a source body and builds a new, flat one.
//!
//! Inlining a region, outlining it, and copying it once for each target are all the same walk.

use hashbrown::HashMap;
use ir::{Block, Body, Builder, OpId, OpKind, Region, Remap, Type, Value};
use source::Span;

/// A body under construction, and what each source value has become in it.
pub struct Rewriter<'s> {
    pub source: &'s Body,
    pub b: Builder,
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Remap for Rewriter<'_> {
    fn value(&mut self, value: Value) -> Value {
        match self.source.is_immediate(value) {
            true => self.b.body.values.push(self.source.values[value]),
            false => self.values[&value],
        }
    }

    fn block(&mut self, block: Block) -> Block {
        self.blocks[&block]
    }
}

impl<'s> Rewriter<'s> {
    pub fn new(source: &'s Body, parameters: &[Type], span: Span) -> Self {
        Rewriter { source, b: Builder::new(parameters, span), values: HashMap::new(), blocks: HashMap::new() }
    }

    pub fn map(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
        let held = self.source.variables.range((from, ir::debug::LocalId::from_u32(0))..);
        let held = held.take_while(|(address, _)| *address == from);
        self.b.body.variables.extend(held.map(|&(_, local)| (to, local)));
    }

    pub fn map_results(&mut self, op: OpId, results: impl IntoIterator<Item = Value>) {
        self.source.ops[op].results().zip(results).for_each(|(from, to)| self.map(from, to));
    }

    /// Emits `kind` with the result types of the source op `op`, in its place.
    pub fn keep(&mut self, op: OpId, kind: OpKind) {
        let types: Vec<_> = self.source.ops[op].results().map(|result| self.source.ty(result)).collect();
        let results = if let OpKind::Alloca { .. } = kind {
            let slot = self.b.at_entry(kind, &types);
            self.b.body.ops[slot].results()
        } else {
            self.b.op(kind, &types).results()
        };
        self.map_results(op, results);
    }
}

pub trait Lowering<'s> {
    fn rewriter(&mut self) -> &mut Rewriter<'s>;

    fn b<'r>(&'r mut self) -> &'r mut Builder
    where
        's: 'r,
    {
        &mut self.rewriter().b
    }

    /// Emits what stands for the source op `op`. The operands of `kind` are already the new ones; its
    /// region is still the source's.
    fn lower(&mut self, op: OpId, kind: OpKind);

    /// Copies a region to the current position, and goes on where it yields.
    fn inline(&mut self, region: Region, arguments: &[Value]) {
        let rewriter = self.rewriter();
        let (source, span) = (rewriter.source, rewriter.b.span);
        let blocks = &source.regions[region];
        source.arguments(region).iter().zip(arguments).for_each(|(&from, &to)| rewriter.map(from, to));
        for &block in &blocks[1..] {
            let copy = rewriter.b.block();
            rewriter.b.body.blocks[copy].label = source.blocks[block].label;
            rewriter.blocks.insert(block, copy);
            for &argument in &source.blocks[block].arguments {
                let copied = rewriter.b.body.add_argument(copy, source.ty(argument));
                rewriter.map(argument, copied);
            }
        }
        let after = (region != Body::ROOT).then(|| rewriter.b.block());
        for &block in blocks {
            if block != blocks[0] {
                let copy = self.rewriter().block(block);
                self.b().start(copy);
            }
            for &op in &source.blocks[block].ops {
                self.b().span = source.ops[op].span;
                match (&source.ops[op].kind, after) {
                    (OpKind::Yield {}, Some(after)) => self.b().jump(after, &[]),
                    (kind, _) => {
                        let mut kind = kind.clone();
                        kind.remap(self.rewriter());
                        self.lower(op, kind);
                    }
                }
            }
        }
        self.b().span = span;
        if let Some(after) = after {
            self.b().start(after);
        }
    }

    /// Like [`Self::inline`], for a pass that has more to do around an op's region.
    fn run(&mut self, region: Region, arguments: &[Value]) {
        self.inline(region, arguments);
    }

    /// Copies a function's own region into a body with the same parameters.
    fn copy_function(&mut self) {
        let parameters = self.b().body.arguments(Body::ROOT).to_vec();
        self.inline(Body::ROOT, &parameters);
    }
}

pub fn parameter_types(body: &Body) -> Vec<Type> {
    body.arguments(Body::ROOT).iter().map(|&parameter| body.ty(parameter)).collect()
}

/// Ends a body that returns nothing and adds it to the module as an internal function.
pub fn add_procedure(
    module: &mut ir::Module,
    name: &str,
    mut b: Builder,
    attributes: ir::FunctionAttributes,
) -> ir::SymbolId {
    b.effect(OpKind::Return { values: Vec::new() });
    let signature = module.signature(ir::Signature::direct(&parameter_types(&b.body), &[]));
    let linkage = if attributes.kernel { ir::Linkage::External } else { ir::Linkage::Internal };
    let function = ir::Function { signature, attributes, body: Some(Box::new(b.body)) };
    module.add_internal(name, b.span, linkage, ir::Definition::Function(function))
}
