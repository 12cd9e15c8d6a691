//! A function's body: flat tables of values, ops, blocks and regions.
//!
//! A region is a list of blocks, the first of which is its entry and no op's successor. A value is
//! defined before its uses both in that order and on every path. Table entries that no region reaches
//! are dead.

use cranelift_entity::{EntityRef, PrimaryMap};
use source::Span;

use crate::{Block, OpId, OpKind, Part, Region, SymbolId, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Result(OpId),
    Argument(Block),
    /// The bits of a scalar, zero-extended; in a vector, of every lane. Like the kinds below, it needs
    /// no op and is valid anywhere in the body.
    Constant(u128),
    /// Any value, though not poison.
    Undefined,
    /// The address of a symbol that is not thread-local.
    Symbol(SymbolId),
    /// The address of this function's block with this label.
    Label(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub ty: Type,
    pub kind: ValueKind,
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: OpKind,
    pub span: Span,
    first_result: u32,
    result_count: u32,
}

impl Op {
    pub fn results(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (self.first_result..self.first_result + self.result_count).map(Value::from_u32)
    }

    /// The first result of an op that has one.
    pub fn result(&self) -> Value {
        debug_assert!(self.result_count > 0);
        Value::from_u32(self.first_result)
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub arguments: Vec<Value>,
    /// The last is a terminator, and no other is.
    pub ops: Vec<OpId>,
    /// Set if the block's address is taken. Labels are unique in the module.
    pub label: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub values: PrimaryMap<Value, ValueData>,
    pub ops: PrimaryMap<OpId, Op>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub regions: PrimaryMap<Region, Vec<Block>>,
    /// The addresses that hold the source's variables. This is no use of a value.
    pub variables: std::collections::BTreeSet<(Value, crate::debug::LocalId)>,
}

impl Default for Body {
    fn default() -> Body {
        let regions = [Vec::new()].into_iter().collect();
        let (values, ops, blocks, variables) = Default::default();
        Body { values, ops, blocks, regions, variables }
    }
}

impl Body {
    /// The function's own region. The arguments of its entry are the parameters.
    pub const ROOT: Region = Region(0);

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn constant(&self, value: Value) -> Option<u128> {
        match self.values[value].kind {
            ValueKind::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn symbol(&self, value: Value) -> Option<SymbolId> {
        match self.values[value].kind {
            ValueKind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Whether the value is valid anywhere in the body.
    pub fn is_immediate(&self, value: Value) -> bool {
        !matches!(self.values[value].kind, ValueKind::Result(_) | ValueKind::Argument(_))
    }

    pub fn defining_op(&self, value: Value) -> Option<&OpKind> {
        match self.values[value].kind {
            ValueKind::Result(op) => Some(&self.ops[op].kind),
            _ => None,
        }
    }

    pub fn arguments(&self, region: Region) -> &[Value] {
        &self.blocks[self.regions[region][0]].arguments
    }

    pub fn terminator(&self, block: Block) -> Option<OpId> {
        self.blocks[block].ops.last().copied().filter(|&op| self.ops[op].kind.is_terminator())
    }

    /// Makes a block that is in no region yet.
    pub fn add_block(&mut self, arguments: &[Type]) -> Block {
        let block = self.blocks.push(BlockData::default());
        for &ty in arguments {
            self.add_argument(block, ty);
        }
        block
    }

    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push(ValueData { ty, kind: ValueKind::Argument(block) });
        self.blocks[block].arguments.push(value);
        value
    }

    /// Makes an op that is in no block yet.
    pub fn add_op(&mut self, kind: OpKind, results: &[Type], span: Span) -> OpId {
        let first_result = self.values.next_key().index() as u32;
        let op = self.ops.push(Op { kind, span, first_result, result_count: results.len() as u32 });
        for &ty in results {
            self.values.push(ValueData { ty, kind: ValueKind::Result(op) });
        }
        op
    }

    /// The ops that stand directly in a region, in order.
    pub fn ops_in(&self, region: Region) -> impl Iterator<Item = (OpId, &Op)> {
        self.regions[region].iter().flat_map(|&block| &self.blocks[block].ops).map(|&op| (op, &self.ops[op]))
    }

    /// Visits every op of a region at any depth, each before the ops that it holds.
    pub fn walk(&self, region: Region, visit: &mut impl FnMut(OpId, &Op)) {
        for (id, op) in self.ops_in(region) {
            visit(id, op);
            if let Some(inner) = op.kind.region() {
                self.walk(inner, visit);
            }
        }
    }

    /// Whether any op of a region, at any depth, passes the test.
    pub fn any(&self, region: Region, test: &mut impl FnMut(&OpKind) -> bool) -> bool {
        self.ops_in(region)
            .any(|(_, op)| test(&op.kind) || op.kind.region().is_some_and(|inner| self.any(inner, test)))
    }

    /// The values that a region uses but does not define, without immediates, in order of first use.
    pub fn captures(&self, region: Region) -> Vec<Value> {
        let mut known = hashbrown::HashSet::new();
        let mut captures = Vec::new();
        let arguments_in =
            |region| self.regions[region].iter().flat_map(|&block| &self.blocks[block].arguments);
        known.extend(arguments_in(region).copied());
        self.walk(region, &mut |_, op| {
            op.kind.parts(&mut |part| match part {
                Part::Value(value) if !self.is_immediate(value) && known.insert(value) => {
                    captures.push(value)
                }
                Part::Region(inner) => known.extend(arguments_in(inner).copied()),
                _ => {}
            });
            known.extend(op.results());
        });
        captures
    }
}
