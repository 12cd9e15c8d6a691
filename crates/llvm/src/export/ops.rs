//! The ops that are no terminators.

use ir::{
    Access, AtomicOp, BinaryOp, CastKind, Flags, Intrinsic, Op, OpKind, Ordering, Predicate, Type, Value,
};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMAttributeFunctionIndex, LLVMOpcode};
use llvm_sys::{LLVMFastMathAll, LLVMFastMathAllowContract, LLVMFastMathAllowReassoc};
use smallvec::{SmallVec, smallvec};

use super::UNNAMED;
use super::body::{Function, not_lowered};
use crate::{Result, c_string, error};

impl Function<'_, '_> {
    pub fn op(&mut self, op: &Op) -> Result<()> {
        let (builder, exporter) = (self.builder, &*self.exporter);
        // SAFETY: valid handles.
        let instruction = unsafe {
            match op.kind {
                OpKind::Alloca { size, align, .. } => self.stack_slot(size, align),
                OpKind::DynamicAlloca { size, align } => {
                    let slot =
                        LLVMBuildArrayAlloca(builder, exporter.ty(Type::I8), self.value(size), UNNAMED);
                    LLVMSetAlignment(slot, align.max(exporter.stack_align));
                    slot
                }
                OpKind::ThreadLocal { symbol } => self.call_intrinsic(
                    op,
                    "threadlocal.address",
                    &[Type::PTR],
                    &mut [exporter.symbols[symbol]],
                )?,
                OpKind::Offset { base, index, stride, inbounds } => {
                    let element =
                        if stride == 1 { exporter.ty(Type::I8) } else { exporter.bytes_type(stride) };
                    let build = if inbounds { LLVMBuildInBoundsGEP2 } else { LLVMBuildGEP2 };
                    build(builder, element, self.value(base), &mut self.value(index), 1, UNNAMED)
                }
                OpKind::Load { address, access } => {
                    let load =
                        LLVMBuildLoad2(builder, self.type_of(op.result()), self.value(address), UNNAMED);
                    self.accessing(load, &access)
                }
                OpKind::Store { value, address, access } => {
                    self.accessing(LLVMBuildStore(builder, self.value(value), self.value(address)), &access)
                }
                OpKind::Copy { to, from, size, align, volatile } => {
                    let copy = LLVMBuildMemCpy(
                        builder,
                        self.value(to),
                        align,
                        self.value(from),
                        align,
                        self.value(size),
                    );
                    self.volatile_if(volatile, copy)
                }
                OpKind::Fill { to, byte, size, align, volatile } => {
                    let fill =
                        LLVMBuildMemSet(builder, self.value(to), self.value(byte), self.value(size), align);
                    self.volatile_if(volatile, fill)
                }
                OpKind::AtomicModify { op, address, value, access } => {
                    let (address, value, order) =
                        (self.value(address), self.value(value), atomic(access.ordering));
                    self.accessing(
                        LLVMBuildAtomicRMW(builder, atomic_op(op), address, value, order, 0),
                        &access,
                    )
                }
                OpKind::CompareExchange { address, expected, new, access, failure, weak } => {
                    let [address, expected, new] = [address, expected, new].map(|value| self.value(value));
                    let (success, failure) = (atomic(access.ordering), atomic(without_release(failure)));
                    let exchange =
                        LLVMBuildAtomicCmpXchg(builder, address, expected, new, success, failure, 0);
                    LLVMSetWeak(exchange, weak.into());
                    self.accessing(exchange, &access)
                }
                OpKind::Fence { ordering: Ordering::NotAtomic | Ordering::Relaxed, .. } => return Ok(()),
                OpKind::Fence { ordering, signal } => {
                    LLVMBuildFence(builder, atomic(ordering), signal.into(), UNNAMED)
                }
                OpKind::Binary { op, left, right, flags } => self.binary(op, left, right, flags),
                OpKind::Negate { value, flags } => {
                    self.with_float_flags(LLVMBuildFNeg(builder, self.value(value), UNNAMED), flags)
                }
                OpKind::Compare { predicate, left, right, flags } => {
                    self.with_float_flags(self.compare(predicate, left, right), flags)
                }
                OpKind::Cast { kind, value } => {
                    LLVMBuildCast(builder, cast(kind), self.value(value), self.type_of(op.result()), UNNAMED)
                }
                OpKind::Select { condition, then, otherwise } => {
                    let [condition, then, otherwise] =
                        [condition, then, otherwise].map(|value| self.value(value));
                    self.relaxed(LLVMBuildSelect(builder, condition, then, otherwise, UNNAMED))
                }
                OpKind::Extract { vector, index } => {
                    LLVMBuildExtractElement(builder, self.value(vector), self.value(index), UNNAMED)
                }
                OpKind::Insert { vector, element, index } => LLVMBuildInsertElement(
                    builder,
                    self.value(vector),
                    self.value(element),
                    self.value(index),
                    UNNAMED,
                ),
                OpKind::Shuffle { left, right, ref lanes } => {
                    let index = |&lane: &i32| match u128::try_from(lane) {
                        Ok(lane) => exporter.constant(Type::I32, lane),
                        Err(_) => LLVMGetPoison(exporter.ty(Type::I32)),
                    };
                    let mut mask: Vec<_> = lanes.iter().map(index).collect();
                    let mask = LLVMConstVector(mask.as_mut_ptr(), mask.len() as u32);
                    LLVMBuildShuffleVector(builder, self.value(left), self.value(right), mask, UNNAMED)
                }
                OpKind::Call { callee, ref arguments, signature, flags } => {
                    let call = self.call(op, callee, arguments, signature)?;
                    if let Some(variants) =
                        self.body.symbol(callee).and_then(|it| self.exporter.vector_variants(it, flags.lanes))
                    {
                        LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, variants);
                    }
                    self.with_float_flags(call, flags)
                }
                OpKind::Intrinsic { intrinsic, ref arguments, flags } => {
                    let call = self.intrinsic(op, intrinsic, arguments)?;
                    if matches!(intrinsic, Intrinsic::MinNumber | Intrinsic::MaxNumber) {
                        LLVMSetFastMathFlags(call, llvm_sys::LLVMFastMathNoSignedZeros);
                    }
                    self.with_float_flags(call, flags)
                }
                OpKind::Target { ref name, ref arguments } => self.target_instruction(op, name, arguments)?,
                OpKind::Asm { ref asm } => return self.asm(op, asm, None),
                _ => return not_lowered(op),
            }
        };
        self.define_results(op, instruction);
        Ok(())
    }

    fn accessing(&mut self, instruction: LLVMValueRef, access: &Access) -> LLVMValueRef {
        // SAFETY: valid handles; the instruction is a load, a store or an atomic operation.
        unsafe {
            LLVMSetAlignment(instruction, access.align.max(1));
            LLVMSetVolatile(instruction, access.volatile.into());
            if access.ordering != Ordering::NotAtomic {
                // An ordering that means nothing for the access is dropped to what does.
                match LLVMGetInstructionOpcode(instruction) {
                    LLVMOpcode::LLVMLoad => {
                        LLVMSetOrdering(instruction, atomic(without_release(access.ordering)))
                    }
                    LLVMOpcode::LLVMStore => {
                        LLVMSetOrdering(instruction, atomic(without_acquire(access.ordering)))
                    }
                    _ => {}
                }
            }
        }
        self.exporter.metadata.describe_access(instruction, access);
        instruction
    }

    fn volatile_if(&self, volatile: bool, call: LLVMValueRef) -> LLVMValueRef {
        if volatile {
            // SAFETY: valid handles; this is the fourth operand of both `memcpy` and `memset`.
            unsafe { LLVMSetOperand(call, 3, self.exporter.constant(Type::I1, 1)) };
        }
        call
    }

    /// Selects and phi nodes have no flags in the IR, but LLVM needs them to vectorise a minimum.
    pub fn relaxed(&self, value: LLVMValueRef) -> LLVMValueRef {
        self.with_float_flags(value, Flags { fast: self.exporter.options.fast_math, ..Flags::NONE })
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value, flags: Flags) -> LLVMValueRef {
        use LLVMOpcode::*;
        let opcode = match op {
            BinaryOp::Add => LLVMAdd,
            BinaryOp::Sub => LLVMSub,
            BinaryOp::Mul => LLVMMul,
            BinaryOp::SDiv => LLVMSDiv,
            BinaryOp::UDiv => LLVMUDiv,
            BinaryOp::SRem => LLVMSRem,
            BinaryOp::URem => LLVMURem,
            BinaryOp::Shl => LLVMShl,
            BinaryOp::LShr => LLVMLShr,
            BinaryOp::AShr => LLVMAShr,
            BinaryOp::And => LLVMAnd,
            BinaryOp::Or => LLVMOr,
            BinaryOp::Xor => LLVMXor,
            BinaryOp::FAdd => LLVMFAdd,
            BinaryOp::FSub => LLVMFSub,
            BinaryOp::FMul => LLVMFMul,
            BinaryOp::FDiv => LLVMFDiv,
        };
        // SAFETY: valid handles. Each flag goes only on an instruction that can have it.
        unsafe {
            let result = LLVMBuildBinOp(self.builder, opcode, self.value(left), self.value(right), UNNAMED);
            match opcode {
                _ if flags == Flags::NONE || LLVMIsAInstruction(result).is_null() => {}
                LLVMAdd | LLVMSub | LLVMMul | LLVMShl => {
                    LLVMSetNSW(result, flags.nsw.into());
                    LLVMSetNUW(result, flags.nuw.into());
                }
                LLVMSDiv | LLVMUDiv | LLVMLShr | LLVMAShr => LLVMSetExact(result, flags.exact.into()),
                _ => return self.with_float_flags(result, flags),
            }
            result
        }
    }

    fn compare(&self, predicate: Predicate, left: Value, right: Value) -> LLVMValueRef {
        use llvm_sys::LLVMIntPredicate::*;
        use llvm_sys::LLVMRealPredicate::*;
        let (builder, left, right) = (self.builder, self.value(left), self.value(right));
        // SAFETY: valid handles.
        let integer = |predicate| unsafe { LLVMBuildICmp(builder, predicate, left, right, UNNAMED) };
        // SAFETY: valid handles.
        let float = |predicate| unsafe { LLVMBuildFCmp(builder, predicate, left, right, UNNAMED) };
        match predicate {
            Predicate::Eq => integer(LLVMIntEQ),
            Predicate::Ne => integer(LLVMIntNE),
            Predicate::SLt => integer(LLVMIntSLT),
            Predicate::SLe => integer(LLVMIntSLE),
            Predicate::SGt => integer(LLVMIntSGT),
            Predicate::SGe => integer(LLVMIntSGE),
            Predicate::ULt => integer(LLVMIntULT),
            Predicate::ULe => integer(LLVMIntULE),
            Predicate::UGt => integer(LLVMIntUGT),
            Predicate::UGe => integer(LLVMIntUGE),
            Predicate::FEq => float(LLVMRealOEQ),
            Predicate::FNe => float(LLVMRealUNE),
            Predicate::FLt => float(LLVMRealOLT),
            Predicate::FLe => float(LLVMRealOLE),
            Predicate::FGt => float(LLVMRealOGT),
            Predicate::FGe => float(LLVMRealOGE),
            Predicate::FUnordered => float(LLVMRealUNO),
        }
    }

    fn call(
        &mut self,
        op: &Op,
        callee: Value,
        arguments: &[Value],
        signature: ir::SignatureId,
    ) -> Result<LLVMValueRef> {
        let signature = self.exporter.signature(signature, op.span)?;
        let (callee, mut arguments) = (self.value(callee), self.values(arguments));
        // SAFETY: valid handles.
        unsafe {
            let count = arguments.len() as u32;
            let call =
                LLVMBuildCall2(self.builder, signature.ty, callee, arguments.as_mut_ptr(), count, UNNAMED);
            for &(index, attribute) in &signature.attributes {
                LLVMAddCallSiteAttribute(call, index, attribute);
            }
            if self.exporter.on_device {
                LLVMAddCallSiteAttribute(
                    call,
                    LLVMAttributeFunctionIndex,
                    self.exporter.attribute("convergent", 0),
                );
            }
            Ok(call)
        }
    }

    fn with_float_flags(&self, value: LLVMValueRef, flags: Flags) -> LLVMValueRef {
        let bits = [
            (flags.fast, LLVMFastMathAll),
            (flags.contract, LLVMFastMathAllowContract),
            (flags.reassociate, LLVMFastMathAllowReassoc),
        ];
        let bits = bits.iter().filter(|(set, _)| *set).fold(0, |all, (_, bit)| all | bit);
        let bits = if self.may_fuse { bits } else { bits & !LLVMFastMathAllowContract };
        // SAFETY: valid handles, and the flags go only on an instruction that can have them.
        unsafe {
            if bits != 0 && !LLVMIsAInstruction(value).is_null() && LLVMCanValueUseFastMathFlags(value) != 0 {
                LLVMSetFastMathFlags(value, bits);
            }
        }
        value
    }

    fn intrinsic(&self, op: &Op, intrinsic: Intrinsic, arguments: &[Value]) -> Result<LLVMValueRef> {
        if let (Intrinsic::MultiplyAdd, &[a, b, c], &OpKind::Intrinsic { flags, .. }, false) =
            (intrinsic, arguments, &op.kind, self.may_fuse)
        {
            let [a, b, c] = [a, b, c].map(|value| self.value(value));
            // SAFETY: valid handles.
            return Ok(unsafe {
                let product = self.with_float_flags(LLVMBuildFMul(self.builder, a, b, UNNAMED), flags);
                LLVMBuildFAdd(self.builder, product, c, UNNAMED)
            });
        }
        let first = arguments.first().map(|&argument| self.body.ty(argument));
        let result = op.results().next().map(|result| self.body.ty(result));
        let overloads: SmallVec<[Type; 2]> = match intrinsic {
            Intrinsic::ObjectSize => result.into_iter().chain(first).collect(),
            Intrinsic::StackSave | Intrinsic::FrameAddress | Intrinsic::ReturnAddress => smallvec![Type::PTR],
            _ => first.into_iter().collect(),
        };
        self.call_intrinsic(op, intrinsic.name(), &overloads, &mut self.values(arguments))
    }

    /// `overloads` counts only if LLVM's intrinsic is overloaded.
    fn call_intrinsic(
        &self,
        op: &Op,
        name: &str,
        overloads: &[Type],
        arguments: &mut [LLVMValueRef],
    ) -> Result<LLVMValueRef> {
        let id = intrinsic_id(op, name)?;
        let mut types: SmallVec<[_; 2]> = overloads.iter().map(|&ty| self.exporter.ty(ty)).collect();
        // SAFETY: valid handles, and an overloaded intrinsic gets its types.
        unsafe {
            let count = if LLVMIntrinsicIsOverloaded(id) != 0 { types.len() } else { 0 };
            if LLVMIntrinsicIsOverloaded(id) != 0 && count == 0 {
                return error(op.span, format!("'{name}' needs an operand"));
            }
            let callee = LLVMGetIntrinsicDeclaration(self.exporter.module, id, types.as_mut_ptr(), count);
            self.call_checked(op, name, callee, arguments)
        }
    }

    fn target_instruction(&self, op: &Op, name: &str, arguments: &[Value]) -> Result<LLVMValueRef> {
        intrinsic_id(op, name)?;
        let full_name = c_string(&format!("llvm.{name}"));
        let mut types: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let result = self.exporter.result_type(op.results().map(|result| self.body.ty(result)));
        // SAFETY: valid handles. A function with an intrinsic's name is that intrinsic.
        unsafe {
            let mut callee = LLVMGetNamedFunction(self.exporter.module, full_name.as_ptr());
            if callee.is_null() {
                let ty = LLVMFunctionType(result, types.as_mut_ptr(), types.len() as u32, 0);
                callee = LLVMAddFunction(self.exporter.module, full_name.as_ptr(), ty);
            }
            self.call_checked(op, name, callee, &mut self.values(arguments))
        }
    }

    /// The IR's verifier does not know the types of LLVM's intrinsics.
    fn call_checked(
        &self,
        op: &Op,
        name: &str,
        callee: LLVMValueRef,
        arguments: &mut [LLVMValueRef],
    ) -> Result<LLVMValueRef> {
        // SAFETY: valid handles, and the call is built only if its types are the callee's.
        unsafe {
            let mut types: SmallVec<[_; 4]> =
                arguments.iter().map(|&argument| LLVMTypeOf(argument)).collect();
            let result = self.exporter.result_type(op.results().map(|result| self.body.ty(result)));
            let ty = LLVMFunctionType(result, types.as_mut_ptr(), types.len() as u32, 0);
            if ty != LLVMGlobalGetValueType(callee) {
                let expected = crate::take_message(LLVMPrintTypeToString(LLVMGlobalGetValueType(callee)));
                return error(
                    op.span,
                    format!("the operands or results of '{name}' do not fit its type, {expected}"),
                );
            }
            Ok(LLVMBuildCall2(
                self.builder,
                ty,
                callee,
                arguments.as_mut_ptr(),
                arguments.len() as u32,
                UNNAMED,
            ))
        }
    }
}

fn intrinsic_id(op: &Op, name: &str) -> Result<u32> {
    let full_name = format!("llvm.{name}");
    // SAFETY: the name comes with its length.
    match unsafe { LLVMLookupIntrinsicID(full_name.as_ptr().cast(), full_name.len()) } {
        0 => error(op.span, format!("there is no instruction '{name}'")),
        id => Ok(id),
    }
}

fn without_release(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Acquire,
        other => other,
    }
}

fn without_acquire(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Acquire => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Release,
        other => other,
    }
}

fn atomic(ordering: Ordering) -> LLVMAtomicOrdering {
    use LLVMAtomicOrdering::*;
    match ordering {
        Ordering::NotAtomic | Ordering::Relaxed => LLVMAtomicOrderingMonotonic,
        Ordering::Acquire => LLVMAtomicOrderingAcquire,
        Ordering::Release => LLVMAtomicOrderingRelease,
        Ordering::AcquireRelease => LLVMAtomicOrderingAcquireRelease,
        Ordering::SequentiallyConsistent => LLVMAtomicOrderingSequentiallyConsistent,
    }
}

fn atomic_op(op: AtomicOp) -> LLVMAtomicRMWBinOp {
    use LLVMAtomicRMWBinOp::*;
    match op {
        AtomicOp::Exchange => LLVMAtomicRMWBinOpXchg,
        AtomicOp::Add => LLVMAtomicRMWBinOpAdd,
        AtomicOp::Sub => LLVMAtomicRMWBinOpSub,
        AtomicOp::And => LLVMAtomicRMWBinOpAnd,
        AtomicOp::Or => LLVMAtomicRMWBinOpOr,
        AtomicOp::Xor => LLVMAtomicRMWBinOpXor,
        AtomicOp::Nand => LLVMAtomicRMWBinOpNand,
        AtomicOp::FAdd => LLVMAtomicRMWBinOpFAdd,
        AtomicOp::FSub => LLVMAtomicRMWBinOpFSub,
    }
}

fn cast(kind: CastKind) -> LLVMOpcode {
    use LLVMOpcode::*;
    match kind {
        CastKind::Truncate => LLVMTrunc,
        CastKind::ZeroExtend => LLVMZExt,
        CastKind::SignExtend => LLVMSExt,
        CastKind::FloatTruncate => LLVMFPTrunc,
        CastKind::FloatExtend => LLVMFPExt,
        CastKind::FloatToSigned => LLVMFPToSI,
        CastKind::FloatToUnsigned => LLVMFPToUI,
        CastKind::SignedToFloat => LLVMSIToFP,
        CastKind::UnsignedToFloat => LLVMUIToFP,
        CastKind::PointerToInt => LLVMPtrToInt,
        CastKind::IntToPointer => LLVMIntToPtr,
        CastKind::Bits => LLVMBitCast,
    }
}
