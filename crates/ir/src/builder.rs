//! Appending ops to a body.

use source::Span;

use crate::{
    Access, BinaryOp, Block, Body, CastKind, Flags, Intrinsic, LoopHints, Op, OpId, OpKind, Predicate,
    Region, SignatureId, Successor, SymbolId, Type, Value, ValueData, ValueKind, fold,
};

/// Builds a body in layout order, folding integer constants.
///
/// After a terminator there is no current block, and the next op opens an unreachable one.
pub struct Builder {
    pub body: Body,
    /// Given to each new op.
    pub span: Span,
    region: Region,
    block: Option<Block>,
    /// Where to go on when each open region ends.
    outer: Vec<(Region, Block)>,
}

impl Builder {
    pub fn new(parameters: &[Type], span: Span) -> Builder {
        let mut builder =
            Builder { body: Body::default(), span, region: Body::ROOT, block: None, outer: Vec::new() };
        let entry = builder.body.add_block(parameters);
        builder.start(entry);
        builder
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// An argument of the current region.
    pub fn argument(&self, index: usize) -> Value {
        self.body.arguments(self.region)[index]
    }

    // Blocks and regions.

    pub fn block(&mut self) -> Block {
        self.body.add_block(&[])
    }

    /// Places a block next and makes it current. An open block falls through to it.
    pub fn start(&mut self, block: Block) {
        self.jump(block, &[]);
        self.body.regions[self.region].push(block);
        self.block = Some(block);
    }

    /// Starts a block that takes one argument, and gives the argument.
    pub fn start_with_argument(&mut self, block: Block) -> Value {
        self.start(block);
        self.body.blocks[block].arguments[0]
    }

    /// Whether control may fall through to the next op.
    pub fn is_open(&self) -> bool {
        self.block.is_some()
    }

    fn current(&mut self) -> Block {
        self.block.unwrap_or_else(|| {
            let block = self.block();
            self.start(block);
            block
        })
    }

    /// Goes on in a new region, until [`Self::close_region`].
    pub fn open_region(&mut self, arguments: &[Type]) -> Vec<Value> {
        let block = self.current();
        self.outer.push((self.region, block));
        self.region = self.body.regions.push(Vec::new());
        self.block = None;
        let entry = self.body.add_block(arguments);
        self.start(entry);
        self.body.blocks[entry].arguments.clone()
    }

    pub fn close_region(&mut self) -> Region {
        if self.is_open() {
            self.effect(OpKind::Yield {});
        }
        let (outer, block) = self.outer.pop().expect("a region is open");
        self.block = Some(block);
        std::mem::replace(&mut self.region, outer)
    }

    // Ops of any kind.

    pub fn op(&mut self, kind: OpKind, results: &[Type]) -> &Op {
        let block = self.current();
        if kind.is_terminator() {
            self.block = None;
        }
        let op = self.body.add_op(kind, results, self.span);
        self.body.blocks[block].ops.push(op);
        &self.body.ops[op]
    }

    pub fn value(&mut self, kind: OpKind, ty: Type) -> Value {
        self.op(kind, &[ty]).result()
    }

    pub fn effect(&mut self, kind: OpKind) {
        self.op(kind, &[]);
    }

    /// Adds an op to the current region's entry block, where it comes before all that is still to be built.
    pub fn at_entry(&mut self, kind: OpKind, results: &[Type]) -> OpId {
        let op = self.body.add_op(kind, results, self.span);
        let entry = self.body.regions[self.region][0];
        let at = self.body.blocks[entry].ops.len() - usize::from(self.body.terminator(entry).is_some());
        self.body.blocks[entry].ops.insert(at, op);
        op
    }

    // Immediates.

    pub fn immediate(&mut self, ty: Type, kind: ValueKind) -> Value {
        self.body.values.push(ValueData { ty, kind })
    }

    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.immediate(ty, ValueKind::Constant(fold::truncate(bits, ty.bits())))
    }

    /// An integer of any width.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        if ty.bits() > 128 && value < 0 {
            let narrow = self.int(Type::I64, value);
            return self.cast(CastKind::SignExtend, narrow, ty);
        }
        self.constant(ty, value as u128)
    }

    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    pub fn i64(&mut self, value: u64) -> Value {
        self.constant(Type::I64, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::I1, value.into())
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(ty, 0)
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.immediate(ty, ValueKind::Undefined)
    }

    pub fn address_of(&mut self, symbol: SymbolId) -> Value {
        self.immediate(Type::PTR, ValueKind::Symbol(symbol))
    }

    // Memory.

    pub fn alloca(&mut self, size: u64, align: u32) -> Value {
        let op = self.at_entry(OpKind::Alloca { size, align, per_lane: false }, &[Type::PTR]);
        self.body.ops[op].result()
    }

    /// A slot that holds `value`.
    pub fn spill(&mut self, value: Value) -> Value {
        let size = self.ty(value).size();
        let slot = self.alloca(size, size as u32);
        self.store_aligned(value, slot);
        slot
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.value(OpKind::Load { address, access }, ty)
    }

    pub fn store(&mut self, value: Value, address: Value, access: Access) {
        self.effect(OpKind::Store { value, address, access });
    }

    /// A load at the type's own alignment.
    pub fn load_aligned(&mut self, ty: Type, address: Value) -> Value {
        self.load(ty, address, Access::aligned(ty.size() as u32))
    }

    pub fn store_aligned(&mut self, value: Value, address: Value) {
        self.store(value, address, Access::aligned(self.ty(value).size() as u32));
    }

    /// `base + index * stride`, within one object.
    pub fn element(&mut self, base: Value, index: Value, stride: u64) -> Value {
        if self.body.constant(index) == Some(0) {
            return base;
        }
        self.value(OpKind::Offset { base, index, stride, inbounds: true }, Type::PTR)
    }

    pub fn field(&mut self, base: Value, offset: u64) -> Value {
        if offset == 0 {
            return base;
        }
        let index = self.i64(offset);
        self.element(base, index, 1)
    }

    /// `base + bytes`, wherever that lies.
    pub fn displace(&mut self, base: Value, bytes: Value) -> Value {
        if self.body.constant(bytes) == Some(0) {
            return base;
        }
        self.value(OpKind::Offset { base, index: bytes, stride: 1, inbounds: false }, Type::PTR)
    }

    pub fn copy(&mut self, to: Value, from: Value, size: u64, align: u32) {
        let size = self.i64(size);
        self.effect(OpKind::Copy { to, from, size, align, volatile: false });
    }

    // Arithmetic.

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.binary_with(op, left, right, Flags::NONE)
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: Value, flags: Flags) -> Value {
        let ty = self.ty(left);
        match (op, self.foldable(left), self.foldable(right)) {
            (_, Some(a), Some(b)) if let Some(bits) = fold::binary(op, a, b, ty.bits()) => {
                self.constant(ty, bits)
            }
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shl | BinaryOp::LShr | BinaryOp::Or, _, Some(0))
            | (BinaryOp::Mul | BinaryOp::UDiv, _, Some(1)) => left,
            (BinaryOp::Add, Some(0), _) | (BinaryOp::Mul, Some(1), _) => right,
            _ => self.value(OpKind::Binary { op, left, right, flags }, ty),
        }
    }

    /// `left op right`, for a constant of the same type.
    pub fn binary_by(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.compare_with(predicate, left, right, Flags::NONE)
    }

    pub fn compare_with(&mut self, predicate: Predicate, left: Value, right: Value, flags: Flags) -> Value {
        let ty = self.ty(left);
        match (self.foldable(left), self.foldable(right)) {
            (Some(a), Some(b)) => self.bool(fold::compare(predicate, a, b, ty.bits())),
            _ => self.value(OpKind::Compare { predicate, left, right, flags }, Type::I1.with_lanes(ty.lanes)),
        }
    }

    pub fn compare_to(&mut self, predicate: Predicate, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.compare(predicate, left, right)
    }

    pub fn cast(&mut self, kind: CastKind, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        match (kind, self.foldable(value)) {
            _ if from == to => value,
            (CastKind::Truncate | CastKind::ZeroExtend, Some(bits)) => self.constant(to, bits),
            (CastKind::IntToPointer | CastKind::PointerToInt, Some(bits)) => self.constant(to, bits),
            (CastKind::SignExtend, Some(bits)) if to.bits() <= 128 => {
                self.constant(to, fold::signed(bits, from.bits()) as u128)
            }
            _ => self.value(OpKind::Cast { kind, value }, to),
        }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let kind = match (to.bits() < self.ty(value).bits(), signed) {
            (true, _) => CastKind::Truncate,
            (false, true) => CastKind::SignExtend,
            (false, false) => CastKind::ZeroExtend,
        };
        self.cast(kind, value, to)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        match self.foldable(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.value(OpKind::Select { condition, then, otherwise }, self.ty(then)),
        }
    }

    fn foldable(&self, value: Value) -> Option<u128> {
        let ty = self.ty(value);
        self.body.constant(value).filter(|_| !ty.is_float() && !ty.is_vector() && ty.bits() <= 128)
    }

    // Calls.

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value], results: &[Type]) -> &Op {
        self.op(OpKind::Intrinsic { intrinsic, arguments: arguments.to_vec(), flags: Flags::NONE }, results)
    }

    /// An intrinsic whose one result has the type of its first operand.
    pub fn apply(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.intrinsic(intrinsic, arguments, &[self.ty(arguments[0])]).result()
    }

    pub fn call(
        &mut self,
        callee: SymbolId,
        signature: SignatureId,
        arguments: &[Value],
        results: &[Type],
    ) -> &Op {
        let callee = self.address_of(callee);
        self.op(
            OpKind::Call { callee, arguments: arguments.to_vec(), signature, flags: Flags::NONE },
            results,
        )
    }

    /// Gives 1 or 0, as `i32`, for a feature by its number in libgcc, which sets a bit for each at start-up.
    pub fn cpu_supports(&mut self, module: &mut crate::Module, feature: u8) -> Value {
        let (name, offset) = match u64::from(feature / 32) {
            0 => ("__cpu_model", 12),
            word => ("__cpu_features2", 4 * (word - 1)),
        };
        let words = module.lookup(name).unwrap_or_else(|| {
            let variable = crate::Definition::Variable(crate::Variable { align: 4, ..Default::default() });
            module.add_internal(name, self.span, crate::Linkage::External, variable)
        });
        let words = self.address_of(words);
        let word = self.field(words, offset);
        let word = self.load_aligned(Type::I32, word);
        let shifted = self.binary_by(BinaryOp::LShr, word, (feature % 32).into());
        self.binary_by(BinaryOp::And, shifted, 1)
    }

    // Control.

    /// Does nothing where control cannot be.
    pub fn jump(&mut self, block: Block, arguments: &[Value]) {
        self.jump_with(block, arguments, LoopHints::default());
    }

    pub fn jump_with(&mut self, block: Block, arguments: &[Value], hints: LoopHints) {
        if self.is_open() {
            self.effect(OpKind::Jump { to: Successor { block, arguments: arguments.to_vec() }, hints });
        }
    }

    pub fn branch(&mut self, condition: Value, then: impl Into<Successor>, otherwise: impl Into<Successor>) {
        let (then, otherwise, hints) = (then.into(), otherwise.into(), LoopHints::default());
        self.effect(match self.foldable(condition) {
            Some(0) => OpKind::Jump { to: otherwise, hints },
            Some(_) => OpKind::Jump { to: then, hints },
            None => OpKind::Branch { condition, then, otherwise, hints },
        });
    }

    /// Goes on in code that runs only if `condition` holds. Starting the returned block ends that code.
    #[must_use]
    pub fn when(&mut self, condition: Value) -> Block {
        let (then, after) = (self.block(), self.block());
        self.branch(condition, then, after);
        self.start(then);
        after
    }

    /// Builds `for (index = begin; index < end; index += 1) body(index)`, on unsigned values.
    pub fn for_each(&mut self, begin: Value, end: Value, body: impl FnOnce(&mut Builder, Value)) {
        let step = self.int(self.ty(begin), 1);
        let open = self.open_loop(begin, end, step);
        body(self, open.index);
        self.close_loop(open);
    }

    /// Goes on in the body of `for (index = begin; index < end; index += step)`, on unsigned values.
    pub fn open_loop(&mut self, begin: Value, end: Value, step: Value) -> OpenLoop {
        let header = self.body.add_block(&[self.ty(begin)]);
        self.jump(header, &[begin]);
        let index = self.start_with_argument(header);
        let more = self.compare(Predicate::ULt, index, end);
        OpenLoop { index, step, header, exit: self.when(more) }
    }

    pub fn close_loop(&mut self, open: OpenLoop) {
        let next = self.binary(BinaryOp::Add, open.index, open.step);
        self.jump_with(open.header, &[next], LoopHints { progress: true, ..LoopHints::default() });
        self.start(open.exit);
    }
}

#[must_use]
pub struct OpenLoop {
    pub index: Value,
    step: Value,
    header: Block,
    exit: Block,
}
