//! A function's blocks, values and control flow. Block arguments become phi nodes.

use std::ptr::null_mut;

use hashbrown::HashMap;
use ir::{Block, Body, Op, OpKind, Successor, Value, ValueKind};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use smallvec::SmallVec;

use super::{Exporter, UNNAMED};
use crate::{Result, error};

pub struct Function<'a, 'm> {
    pub exporter: &'a mut Exporter<'m>,
    pub body: &'a Body,
    pub builder: LLVMBuilderRef,
    pub may_fuse: bool,
    vectors: Option<ir::Vectors>,
    /// By `Value`; null until known.
    values: Vec<LLVMValueRef>,
    /// By `Block`; null for one outside the function's region.
    blocks: Vec<LLVMBasicBlockRef>,
    /// The results of an `AsmJump`, as fields of its struct. No instruction can follow it in its block,
    /// so each use takes its own.
    pub fields: HashMap<Value, (LLVMValueRef, u32)>,
    last_alloca: LLVMValueRef,
    /// The source's variables, by their addresses.
    variables: HashMap<Value, Vec<super::debug::Declaration>>,
}

pub fn export<'m>(exporter: &mut Exporter<'m>, id: ir::SymbolId, body: &'m Body) -> Result<()> {
    exporter.metadata.groups.clear();
    let (symbol, start) = (exporter.symbols[id], exporter.ir[id].span);
    let variables = exporter.debug.as_mut().map(|debug| debug.begin_function(id, symbol, body));
    let mut function = Function {
        variables: variables.unwrap_or_default(),
        builder: exporter.builder,
        may_fuse: exporter.ir[id].function().is_some_and(|function| exporter.may_fuse(function)),
        vectors: exporter.ir[id].function().and_then(|function| function.attributes.vectors),
        exporter,
        body,
        values: vec![null_mut(); body.values.len()],
        blocks: vec![null_mut(); body.blocks.len()],
        fields: HashMap::new(),
        last_alloca: null_mut(),
    };
    function.locate(None);
    function.create_blocks(symbol);
    for (value, data) in body.values.iter() {
        if let ValueKind::Label(label) = data.kind {
            // A dead value may name a label that is gone.
            let address = function.exporter.labels.get(&label).copied();
            function.define(value, address.unwrap_or_else(|| function.exporter.constant(data.ty, 1)));
        }
    }
    let mut in_prologue = true;
    for &block in &body.regions[Body::ROOT] {
        // SAFETY: valid handles.
        unsafe { LLVMPositionBuilderAtEnd(function.builder, function.block(block)) };
        function.declare_variables(body.blocks[block].arguments.iter().copied());
        for op in body.blocks[block].ops.iter().map(|&op| &body.ops[op]) {
            // A debugger stops at a function's first instruction that has a place. A call must have one.
            let (is_call, is_slot) =
                (matches!(op.kind, OpKind::Call { .. }), matches!(op.kind, OpKind::Alloca { .. }));
            in_prologue &= is_slot || (op.span == start && !is_call && !op.kind.is_terminator());
            function.locate((is_call || !(in_prologue || is_slot || op.span.is_none())).then_some(op.span));
            function.exporter.names_instructions |= matches!(&op.kind, OpKind::Target { arguments, .. } if arguments.len() + op.results().count() > 0);
            if op.kind.is_terminator() {
                function.terminator(op)?;
            } else {
                function.op(op)?;
                function.declare_variables(op.results());
            }
        }
    }
    Ok(())
}

impl Function<'_, '_> {
    /// Sets the place of the next instructions.
    fn locate(&mut self, span: Option<source::Span>) {
        if let Some(debug) = &mut self.exporter.debug {
            let location = span.map_or(null_mut(), |span| debug.location(span));
            // SAFETY: valid handles.
            unsafe { LLVMSetCurrentDebugLocation2(self.builder, location) }
        }
    }

    fn declare_variables(&self, addresses: impl Iterator<Item = Value>) {
        let Some(debug) = &self.exporter.debug else { return };
        for address in addresses {
            for &declaration in self.variables.get(&address).into_iter().flatten() {
                // SAFETY: valid handles.
                debug.declare(declaration, self.value(address), unsafe { LLVMGetInsertBlock(self.builder) });
            }
        }
    }

    fn create_blocks(&mut self, function: LLVMValueRef) {
        let body = self.body;
        for (position, &id) in body.regions[Body::ROOT].iter().enumerate() {
            // SAFETY: valid handles; the entry's arguments are the function's parameters.
            unsafe {
                let block = LLVMAppendBasicBlockInContext(self.exporter.context, function, UNNAMED);
                self.blocks[id.as_u32() as usize] = block;
                if let Some(label) = body.blocks[id].label.filter(|_| position != 0) {
                    self.exporter.labels.insert(label, LLVMBlockAddress(function, block));
                }
                LLVMPositionBuilderAtEnd(self.builder, block);
                for (index, &argument) in (0..).zip(&body.blocks[id].arguments) {
                    let value = match position {
                        0 => LLVMGetParam(function, index),
                        _ => self.relaxed(LLVMBuildPhi(self.builder, self.type_of(argument), UNNAMED)),
                    };
                    self.define(argument, value);
                }
            }
        }
    }

    pub fn block(&self, block: Block) -> LLVMBasicBlockRef {
        self.blocks[block.as_u32() as usize]
    }

    pub fn type_of(&self, value: Value) -> LLVMTypeRef {
        self.exporter.ty(self.body.ty(value))
    }

    pub fn define(&mut self, value: Value, exported: LLVMValueRef) {
        self.values[value.as_u32() as usize] = exported;
    }

    pub fn value(&self, value: Value) -> LLVMValueRef {
        let known = self.values[value.as_u32() as usize];
        if !known.is_null() {
            return known;
        }
        // SAFETY: valid handles.
        unsafe {
            match (self.body.values[value].kind, self.fields.get(&value)) {
                (ValueKind::Constant(bits), _) => self.exporter.constant(self.body.ty(value), bits),
                (ValueKind::Symbol(symbol), _) => self.exporter.symbols[symbol],
                (_, Some(&(results, index))) => LLVMBuildExtractValue(self.builder, results, index, UNNAMED),
                (kind, None) => {
                    debug_assert_eq!(kind, ValueKind::Undefined, "a value is used before its definition");
                    LLVMGetUndef(self.type_of(value))
                }
            }
        }
    }

    pub fn values(&self, values: &[Value]) -> SmallVec<[LLVMValueRef; 8]> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// Defines an op's results from an instruction that gives nothing, the one result, or a struct.
    pub fn define_results(&mut self, op: &Op, instruction: LLVMValueRef) {
        let several = op.results().len() > 1;
        for (index, result) in (0..).zip(op.results()) {
            // SAFETY: valid handles.
            let field =
                several.then(|| unsafe { LLVMBuildExtractValue(self.builder, instruction, index, UNNAMED) });
            self.define(result, field.unwrap_or(instruction));
        }
    }

    /// LLVM promotes and allocates a slot statically only at the start of the function.
    pub fn stack_slot(&mut self, size: u64, align: u32) -> LLVMValueRef {
        // SAFETY: valid handles.
        unsafe {
            let current = LLVMGetInsertBlock(self.builder);
            let entry = self.block(self.body.regions[Body::ROOT][0]);
            let last = self.last_alloca;
            let next =
                if last.is_null() { LLVMGetFirstInstruction(entry) } else { LLVMGetNextInstruction(last) };
            LLVMPositionBuilder(self.builder, entry, next);
            self.last_alloca = LLVMBuildAlloca(self.builder, self.exporter.bytes_type(size), UNNAMED);
            LLVMSetAlignment(self.last_alloca, align.max(1));
            LLVMPositionBuilderAtEnd(self.builder, current);
        }
        self.last_alloca
    }

    /// Passes a successor its arguments. Call it before building the terminator.
    fn edge(&self, to: &Successor) -> LLVMBasicBlockRef {
        for (&parameter, &argument) in self.body.blocks[to.block].arguments.iter().zip(&to.arguments) {
            // SAFETY: valid handles; a block's argument is a phi node.
            unsafe {
                LLVMAddIncoming(
                    self.value(parameter),
                    &mut self.value(argument),
                    &mut LLVMGetInsertBlock(self.builder),
                    1,
                )
            };
        }
        self.block(to.block)
    }

    fn terminator(&mut self, op: &Op) -> Result<()> {
        let builder = self.builder;
        // SAFETY: valid handles.
        unsafe {
            match &op.kind {
                OpKind::Jump { to, hints } => {
                    let jump = LLVMBuildBr(builder, self.edge(to));
                    self.exporter.metadata.describe_loop(jump, hints, self.vectors);
                }
                OpKind::Branch { condition, then, otherwise, hints } => {
                    let branch = LLVMBuildCondBr(
                        builder,
                        self.value(*condition),
                        self.edge(then),
                        self.edge(otherwise),
                    );
                    self.exporter.metadata.describe_loop(branch, hints, self.vectors);
                }
                OpKind::Switch { value, default, cases } => {
                    let targets: Vec<_> = cases.iter().map(|case| self.edge(&case.to)).collect();
                    let switch =
                        LLVMBuildSwitch(builder, self.value(*value), self.edge(default), cases.len() as u32);
                    for (case, target) in cases.iter().zip(targets) {
                        LLVMAddCase(switch, self.value(case.value), target);
                    }
                }
                OpKind::IndirectJump { address, targets } => {
                    let jump = LLVMBuildIndirectBr(builder, self.value(*address), targets.len() as u32);
                    targets.iter().for_each(|&target| LLVMAddDestination(jump, self.block(target)));
                }
                OpKind::AsmJump { asm, next, targets } => self.asm(op, asm, Some((*next, targets)))?,
                OpKind::Return { values } => {
                    let mut values = self.values(values);
                    match values[..] {
                        [] => LLVMBuildRetVoid(builder),
                        [one] => LLVMBuildRet(builder, one),
                        _ => LLVMBuildAggregateRet(builder, values.as_mut_ptr(), values.len() as u32),
                    };
                }
                OpKind::Unreachable {} => drop(LLVMBuildUnreachable(builder)),
                _ => return not_lowered(op),
            }
        }
        Ok(())
    }
}

pub fn not_lowered<T>(op: &Op) -> Result<T> {
    error(op.span, "this operation has not been lowered, so no code can be generated for it")
}
